//! A tracked vehicle's two tracks, link by link.

use super::batch::{Batch, Finish};
use super::matrix;
use macroquad::prelude::*;
use rewheel_core::vehicle::CarDef;
use rewheel_core::view::{CarView, Shell};

const STEEL: [Finish; 2] = [Finish::matt([58, 56, 52]), Finish::matt([36, 35, 34])];
/// The length and thickness of a link, in m.
const LINK: f32 = CarView::TRACK_PERIOD / 24.0;
const THICKNESS: f32 = 0.05;

pub(super) fn add(batch: &mut Batch, def: &CarDef, view: &CarView) {
    let body = matrix(&view.body);
    let to_body = body.inverse();
    for (side, run) in view.tracks.into_iter().flatten().enumerate() {
        // The way that a link goes: backward under the wheels, up round the tail, and forward over the top.
        let wheels = view.wheels.iter().skip(side).step_by(2);
        let under = |wheel: &rewheel_core::view::WheelView| {
            to_body.transform_point3(matrix(&wheel.carrier).w_axis.truncate())
                - Vec3::Y * (wheel.radius - THICKNESS / 2.0)
        };
        let mut way: Vec<Vec3> = wheels.map(under).collect();
        let (first, last, radius) = (way[0], way[way.len() - 1], view.wheels[0].radius);
        let at = |end: Vec3, beyond: f32, share: f32| {
            vec3(end.x, radius * Shell::TRACK_HEIGHT * share, end.z + beyond * radius)
        };
        way.extend([at(last, -2.2, 0.62), at(last, -2.2, 0.85), at(last, -1.7, 1.0)]);
        way.extend([at(first, 1.7, 1.0), at(first, 2.2, 0.85), at(first, 2.2, 0.62), first]);

        let width = def.axle[0].wheel_width.to_f32() * 1.04;
        let mut passed = -run;
        for leg in way.windows(2) {
            let (direction, length) = ((leg[1] - leg[0]).normalize_or_zero(), leg[0].distance(leg[1]));
            let turn = Quat::from_rotation_x((-direction.y).atan2(direction.z));
            for link in (passed / LINK).floor() as i32..=((passed + length) / LINK).floor() as i32 {
                let [from, to] = [link, link + 1].map(|edge| (edge as f32 * LINK - passed).clamp(0.0, length));
                let frame = body * Mat4::from_rotation_translation(turn, leg[0] + direction * (from + to) / 2.0);
                batch.cuboid(frame, vec3(width, THICKNESS, to - from), STEEL[link.rem_euclid(2) as usize]);
            }
            passed += length;
        }
    }
}
