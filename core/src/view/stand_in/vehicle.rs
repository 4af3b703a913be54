//! The stand-ins for all that moves.

use super::{Shell, Skin, StandIn, surface_colour};
use crate::body::{BodyId, BodyKind};
use crate::geometry::Part;
use crate::math;
use crate::vehicle::{AxleDef, CarDef};
use crate::view::Look;
use crate::view::space::fixed;
use crate::world::World;
use core::f32::consts::TAU;
use glam::{Vec3, vec3};

const GLASS: [u8; 3] = [22, 30, 40];
const DARK: [u8; 3] = [26, 26, 28];
const METAL: [u8; 3] = [92, 95, 102];
const HELMET: [u8; 3] = [235, 235, 230];
/// Of props with the default surface.
const CRATE: [u8; 3] = [196, 142, 72];

impl StandIn {
    /// A vehicle without its wheels, for [`CarView::body`](crate::view::CarView::body).
    ///
    /// # Panics
    /// It may for a car that is not valid. One of a world always is.
    pub fn body(def: &CarDef, look: &Look) -> Self {
        let shell = Shell::of(def);
        let mut body = Self::default();
        for (triangle, skin) in shell.triangles {
            let colour = match skin {
                Skin::Paint => look.paint,
                Skin::Glass => GLASS,
                Skin::Metal => METAL,
                Skin::Underside => DARK,
            };
            body.polygon(&triangle.map(|corner| shell.vertices[corner as usize].into()), colour);
        }
        let first = &def.axle[0];
        let radius = first.wheel_radius.to_f32();
        if def.rider.is_some() {
            let seat = vec3(0.0, radius * 2.7, first.offset.to_f32() - radius * 1.15 - 0.5);
            body.block(vec3(0.4, 0.5, 0.3), seat + Vec3::Y * 0.25, DARK);
            body.block(Vec3::splat(0.25), seat + vec3(0.0, 0.62, 0.15), HELMET);
        }
        if def.tracks.is_some() {
            let [front, rear] = [first, &def.axle[def.axle.len() - 1]].map(|axle| axle.offset.to_f32());
            let size = vec3(first.wheel_width.to_f32(), 0.05, front - rear + 4.0 * radius);
            for side in [-0.5, 0.5] {
                body.block(
                    size,
                    vec3(side * first.track.to_f32(), radius * Shell::TRACK_HEIGHT, (front + rear) / 2.0),
                    DARK,
                );
            }
        }
        body
    }

    /// The wheel with an index, for [`WheelView::transform`](crate::view::WheelView::transform). It is empty if there is
    /// no such wheel.
    pub fn wheel(def: &CarDef, index: usize, look: &Look) -> Self {
        let mut axles = def.axle.iter().flat_map(|axle| core::iter::repeat_n(axle, axle.wheel_count()));
        axles.nth(index).map(|axle| Self::wheel_of(axle, look)).unwrap_or_default()
    }

    /// A prop or a piece of debris, for [`BodyView::transform`](crate::view::BodyView::transform). It is empty if there
    /// is no such body.
    pub fn loose_body(world: &World, id: BodyId) -> Self {
        let content = world.definitions().content();
        let mut shape = Self::default();
        let Some(body) = world.body(id) else { return shape };
        let look = Look::for_slot(body.car().map_or(0, |car| car.slot));
        if let Some(prop) = body.prop_model().map(|model| &content.props[usize::from(model)]) {
            let surface = &content.surfaces[usize::from(prop.surface)];
            let colour = if prop.surface == 0 { CRATE } else { surface_colour(&surface.name) };
            prop.parts.iter().for_each(|part| shape.part(part, colour));
        } else if let Some((model, axle)) = world.debris_source(id).filter(|_| body.kind() == BodyKind::Wheel) {
            shape = Self::wheel_of(&content.cars[usize::from(model)].axle[axle], &look);
        } else {
            shape.part(&Part::cuboid(body.size(), math::Vec3::ZERO), look.paint);
        }
        shape
    }

    fn block(&mut self, size: Vec3, centre: Vec3, colour: [u8; 3]) {
        self.part(&Part::cuboid(fixed(size), fixed(centre)), colour);
    }

    fn wheel_of(axle: &AxleDef, look: &Look) -> Self {
        const SIDES: usize = 20;
        let [radius, width] = [axle.wheel_radius, axle.wheel_width].map(|length| length.to_f32());
        let point = |side: usize, [x, out]: [f32; 2]| {
            let (sine, cosine) = (TAU * side as f32 / SIDES as f32).sin_cos();
            vec3(x * width / 2.0, sine * out * radius, cosine * out * radius)
        };
        // From one end of the axle over the tread to the other.
        let profile = [[-1.0, 0.0], [-1.0, 0.65], [-1.0, 1.0], [1.0, 1.0], [1.0, 0.65], [1.0, 0.0]];
        let mut wheel = Self::default();
        for side in 0..SIDES {
            let rim = if side % 4 < 2 { look.wheel_paint } else { DARK };
            for (band, colour) in profile.windows(2).zip([rim, DARK, DARK, DARK, rim]) {
                let corners = [(side, band[0]), (side, band[1]), (side + 1, band[1]), (side + 1, band[0])];
                wheel.polygon(&corners.map(|(side, place)| point(side, place)), colour);
            }
        }
        wheel
    }
}
