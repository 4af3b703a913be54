//! A car in one frame: its body, panels, lamps and wheels.

use super::batch::{Batch, Finish, Style};
use super::bodywork::Bodywork;
use super::{matrix, vector};
use macroquad::prelude::*;
use rewheel_core::damage::Fixing;
use rewheel_core::vehicle::{LightKind, PanelKind};
use rewheel_core::view::{CarView, Look, Skin};
use rewheel_core::world::Car;
use std::f32::consts::TAU;

const GLASS: Finish = Finish::glossy([22, 30, 40]);
const DARK: Finish = Finish::matt([26, 26, 28]);
const METAL: Finish = Finish::glossy([92, 95, 102]);
const TRIM: Finish = Finish::matt([48, 49, 53]);
/// An edge is drawn sharp where a face turns away from its corner's normal by more than the angle with this cosine.
const SMOOTH: f32 = 0.85;

pub(super) fn add(batch: &mut Batch, bodywork: &mut Bodywork, car: Car<'_>, view: &CarView) {
    let def = car.def();
    let body = matrix(&view.body);
    let paint = Finish::glossy(view.look.paint);
    bodywork.dent(car);
    let is_open = |panel: usize| view.panels[panel].fixing != Fixing::Locked;
    for (triangle, &(skin, panel)) in bodywork.triangles.iter().zip(&bodywork.skins) {
        let finish = match skin {
            Skin::Paint if !panel.is_some_and(is_open) => paint,
            Skin::Glass => GLASS,
            Skin::Metal => METAL,
            _ => DARK,
        };
        let [a, b, c] = triangle.map(|corner| bodywork.places[corner as usize]);
        let flat = (b - a).cross(c - a).normalize_or_zero();
        batch.triangle(triangle.map(|corner| {
            let normal = bodywork.normals.get(corner as usize).filter(|normal| normal.dot(flat) > SMOOTH);
            let place = body.transform_point3(bodywork.places[corner as usize]);
            finish.vertex(place, body.transform_vector3(normal.copied().unwrap_or(flat)))
        }));
    }

    let (panels, lamps) = bodywork.places[bodywork.first_panel..].split_at(def.panel.len());
    for ((def, view), &place) in def.panel.iter().zip(&view.panels).zip(panels) {
        let frame =
            Mat4::from_translation(body.transform_vector3(place - vector(def.position))) * matrix(&view.transform);
        match (view.fixing, def.kind) {
            (Fixing::Detached, _) => {}
            (_, PanelKind::Bumper) => batch.cuboid(frame, vector(def.size) * vec3(0.98, 0.8, 1.4), TRIM),
            (Fixing::Loose, _) | (_, PanelKind::Other) => batch.cuboid(frame, vector(def.size), paint),
            _ => {}
        }
    }
    for (lamp, &place) in view.lamps.iter().zip(lamps) {
        let colour = lamp_colour(lamp.kind, place.z > 0.0);
        let finish =
            if lamp.lit { Finish::styled(colour, Style::Glowing) } else { Finish::glossy(colour.map(|it| it / 5 * 3)) };
        let width = if matches!(lamp.kind, LightKind::Left | LightKind::Right) { 0.09 } else { 0.15 };
        batch.cuboid(
            body * Mat4::from_translation(place),
            vec3(width * def.chassis.size.x.to_f32() / 2.0, 0.1, 0.05),
            finish,
        );
    }
    if car.upgrades().spoiler > 0 {
        let size = vector(def.chassis.size);
        let last = def.axle[def.axle.len() - 1].offset.to_f32();
        let wing = vec3(0.0, def.chassis.clearance.to_f32() + size.y * 0.85, last - 0.6);
        batch.cuboid(
            body * Mat4::from_translation(wing),
            vec3(size.x * 0.9, 0.03, 0.3),
            Finish::glossy(view.look.spoiler_paint),
        );
        for side in [-0.3, 0.3] {
            let strut = wing + vec3(side * size.x, -0.15 * size.y, 0.0);
            batch.cuboid(body * Mat4::from_translation(strut), vec3(0.03, 0.3 * size.y, 0.15), TRIM);
        }
    }
    super::rider::add(batch, def, view);
    super::tracks::add(batch, def, view);
    let axles = def.axle.iter().flat_map(|axle| std::iter::repeat_n(axle, axle.wheel_count()));
    for (axle, wheel) in axles.zip(&view.wheels).filter(|(_, wheel)| wheel.attached) {
        let width = axle.wheel_width.to_f32();
        add_wheel(batch, matrix(&wheel.transform), wheel.radius, width, &view.look, wheel.blur);
    }
}

pub(super) fn lamp_colour(kind: LightKind, is_in_front: bool) -> [u8; 3] {
    match kind {
        LightKind::Left | LightKind::Right => [255, 168, 30],
        LightKind::Brake => [255, 44, 36],
        LightKind::LowBeam if !is_in_front => [214, 24, 24],
        _ => [255, 252, 236],
    }
}

pub(super) fn add_wheel(batch: &mut Batch, frame: Mat4, radius: f32, width: f32, look: &Look, blur: f32) {
    const SIDES: usize = 20;
    let spokes = [5, 10, 4][usize::from(look.wheel_style) % 3];
    let gap = Finish::matt(look.wheel_paint.map(|part| (20.0_f32.lerp(f32::from(part) * 0.6, blur)) as u8));
    let spoke = Finish::glossy(look.wheel_paint.map(|part| (f32::from(part) * (1.0 - 0.4 * blur)) as u8));
    let point = |side: usize, [x, out]: [f32; 2]| {
        let (sine, cosine) = (TAU * side as f32 / SIDES as f32).sin_cos();
        frame.transform_point3(vec3(x * width / 2.0, sine * out * radius, cosine * out * radius))
    };
    for side in 0..SIDES {
        let between = if (side * spokes % SIDES) < SIDES / 2 { spoke } else { gap };
        // From the middle of the tread round to the hub.
        let profile = [[0.0, 1.0], [0.8, 1.0], [1.0, 0.9], [1.0, 0.68], [0.95, 0.61], [0.9, 0.2], [1.0, 0.0]];
        for (band, finish) in profile.windows(2).zip([DARK, DARK, DARK, spoke, between, spoke]) {
            for face in [1.0, -1.0] {
                let [outer, inner] = [band[0], band[1]].map(|[x, out]| [x * face, out]);
                batch.polygon(
                    &[point(side, outer), point(side + 1, outer), point(side + 1, inner), point(side, inner)],
                    finish,
                );
            }
        }
    }
}
