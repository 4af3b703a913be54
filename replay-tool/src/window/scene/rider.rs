//! The rider of a two-wheeler.

use super::batch::{Batch, Finish};
use super::matrix;
use macroquad::prelude::*;
use rewheel_core::vehicle::CarDef;
use rewheel_core::view::CarView;

const LEATHERS: Finish = Finish::matt([52, 56, 66]);
const HELMET: Finish = Finish::glossy([235, 235, 230]);
const VISOR: Finish = Finish::glossy([22, 30, 40]);

pub(super) fn add(batch: &mut Batch, def: &CarDef, view: &CarView) {
    let Some(rider) = view.rider.as_ref().map(matrix) else { return };
    let machine = matrix(&view.body);
    let radius = def.axle[0].wheel_radius.to_f32();
    let (seat, bars) = (radius * 2.7, def.axle[0].offset.to_f32() - radius * 1.15);
    let mut limb = |from: Vec3, to: Vec3, [wide, thick]: [f32; 2], finish| {
        let along = (to - from).normalize_or(Vec3::Y);
        let across = rider.x_axis.truncate().reject_from_normalized(along).normalize_or(Vec3::X);
        let axes = [across, along, across.cross(along)].map(|axis| axis.extend(0.0));
        let frame = Mat4::from_cols(axes[0], axes[1], axes[2], from.midpoint(to).extend(1.0));
        batch.cuboid(frame, vec3(wide, from.distance(to), thick), finish);
    };
    // Hands and feet stay on the machine while the body leans.
    let own = |left: f32, above_seat: f32, behind_bars: f32| {
        rider.transform_point3(vec3(left, seat + above_seat, bars - behind_bars))
    };
    let held =
        |left: f32, height: f32, behind_bars: f32| machine.transform_point3(vec3(left, height, bars - behind_bars));
    limb(own(0.0, 0.04, 0.68), own(0.0, 0.46, 0.33), [0.38, 0.22], LEATHERS);
    limb(own(0.0, 0.47, 0.22), own(0.0, 0.72, 0.2), [0.23, 0.27], HELMET);
    limb(own(0.0, 0.56, 0.13), own(0.0, 0.65, 0.125), [0.24, 0.13], VISOR);
    for side in [-1.0, 1.0] {
        let knee = held(side * 0.26, seat * 0.88, 0.28);
        limb(own(side * 0.21, 0.42, 0.35), held(side * 0.29, seat * 1.22, 0.0), [0.09, 0.09], LEATHERS);
        limb(own(side * 0.13, 0.08, 0.66), knee, [0.14, 0.15], LEATHERS);
        limb(knee, held(side * 0.2, seat * 0.45, 0.62), [0.1, 0.11], LEATHERS);
    }
}
