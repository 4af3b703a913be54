//! Debug lines.

use crate::{Presentation, ShownWorld};
use bevy::color::palettes::basic::{AQUA, FUCHSIA, LIME, RED, YELLOW};
use bevy::gizmos::GizmoPlugin;
use bevy::prelude::*;
use rewheel_core::view::LineKind;

/// Collision shapes, contacts, tyre forces and the components' own lines. They are off until this group is enabled in
/// the `GizmoConfigStore`.
#[derive(GizmoConfigGroup, Reflect, Default)]
pub struct RewheelGizmos;

pub(crate) fn add_to(app: &mut App) {
    if app.is_plugin_added::<GizmoPlugin>() {
        app.insert_gizmo_config(RewheelGizmos, GizmoConfig { enabled: false, ..default() });
        app.add_systems(PostUpdate, draw);
    }
}

fn draw(mut gizmos: Gizmos<RewheelGizmos>, shown: ShownWorld, presentation: Res<Presentation>) {
    let Some(world) = shown.get().filter(|_| gizmos.config.enabled) else { return };
    for line in presentation.presenter().debug_lines(world) {
        let colour = match line.kind {
            LineKind::Shape => LIME,
            LineKind::Contact => RED,
            LineKind::Load => AQUA,
            LineKind::TyreForce => YELLOW,
            _ => FUCHSIA,
        };
        gizmos.line(Vec3::from_array(line.from.into()), Vec3::from_array(line.to.into()), colour);
    }
}
