//! Paint on a course: edge lines, kerbs, and the start and finish. None of it is solid.

use super::batch::Finish;
use super::level::Level;
use super::matrix;
use macroquad::prelude::*;
use rewheel_core::geometry::Ray;
use rewheel_core::math::{self, Fx, Pose};
use rewheel_core::world::World;
use rewheel_core::world::race::{Checkpoint, Course};

const WHITE_PAINT: Finish = Finish::grainy([232, 232, 228], 0.1);
const RED_PAINT: Finish = Finish::grainy([200, 48, 42], 0.1);
const BLACK_PAINT: Finish = Finish::matt([28, 28, 32]);
/// Paint lies this far above the road, in m.
const LIFT: f32 = 0.012;
/// The length of a kerb's stripe, in m.
const STRIPE: f32 = 2.0;
/// A bend gets kerbs if its radius is below this, in m.
const KERB_RADIUS: f32 = 160.0;

pub(super) fn add(level: &mut Level, course: &Course, world: &World) {
    let road = &course.road;
    let mut stripe = 0;
    let section = |index: usize| [road[index % road.len()].left, road[index % road.len()].right];
    for index in 0..road.len().saturating_sub(usize::from(!course.closed)) {
        let [near, far, beyond] = [0, 1, 2].map(|step| section(index + step).map(|edge| level.shown(edge)));
        let [along, onward] = [[near, far], [far, beyond]].map(|[from, to]| (to[0] + to[1] - from[0] - from[1]) / 2.0);
        let has_kerbs = along.xz().angle_between(onward.xz()).abs() * KERB_RADIUS > along.length();
        let pieces = (along.length() / STRIPE).round().clamp(1.0, 100.0);
        for piece in 0..pieces as usize {
            stripe += 1;
            let (width, finish) =
                if has_kerbs { (0.8, [WHITE_PAINT, RED_PAINT][stripe % 2]) } else { (0.2, WHITE_PAINT) };
            for side in 0..2 {
                let corner = |(step, inset): (usize, f32)| {
                    let [edge, other] =
                        [side, 1 - side].map(|side| near[side].lerp(far[side], (piece + step) as f32 / pieces));
                    on_the_ground(level, world, edge + (other - edge).normalize_or_zero() * inset)
                };
                let corners = [(0, 0.0), (1, 0.0), (1, width), (0, width)].map(corner);
                level.polygon(&corners, finish);
            }
        }
    }
    for (index, gate) in course.checkpoints.iter().enumerate() {
        let width = road.get(gate.section as usize).map_or(gate.width, |it| it.left.distance(it.right)).to_f32();
        if index == 0 || index == course.finish() || road.is_empty() {
            add_gate(level, gate, width.min(60.0), index == 0 || index == course.finish());
        }
    }
}

/// The paved road is thinned out and so may differ a little from the course's.
fn on_the_ground(level: &Level, world: &World, point: Vec3) -> Vec3 {
    let above = (point - level.shown(math::Vec3::ZERO) + Vec3::Y * 0.3).to_array();
    let above = above.map(|part| Fx::from_f64(part.into()).unwrap_or_default());
    let hit = world.cast_ray_where(&Ray::new(above.into(), -math::Vec3::Y, Fx::HALF), |_| false);
    point + Vec3::Y * (hit.map_or(0.0, |hit| 0.3 - hit.distance.to_f32()) + LIFT)
}

fn add_gate(level: &mut Level, gate: &Checkpoint, width: f32, is_chequered: bool) {
    const HEIGHT: f32 = 6.0;
    let turn = matrix(&Pose::new(math::Vec3::ZERO, gate.pose.rotation).into());
    let middle = level.shown(gate.pose.position);
    let frame = |place: Vec3| Mat4::from_translation(middle) * turn * Mat4::from_translation(place);
    let batch = level.batch(&[middle - width, middle + width + Vec3::Y * HEIGHT]);
    for side in [-1.0, 1.0] {
        batch.cuboid(
            frame(vec3(side * (width / 2.0 + 1.2), HEIGHT / 2.0, 0.0)),
            vec3(0.3, HEIGHT + 1.4, 0.3),
            RED_PAINT,
        );
    }
    let squares = (width / 0.7).round().max(1.0) as usize;
    for (column, row) in (0..squares).flat_map(|column| [(column, 0), (column, 1)]).filter(|_| is_chequered) {
        let across = (column as f32 + 0.5) / squares as f32 - 0.5;
        let finish = [WHITE_PAINT, BLACK_PAINT][(column + row) % 2];
        let side = width / squares as f32;
        let row = row as f32 - 0.5;
        batch.cuboid(frame(vec3(across * width, 0.0, row * side)), vec3(side, 2.0 * LIFT, side), finish);
        let banner = (width + 2.1) / squares as f32;
        batch.cuboid(frame(vec3(across * (width + 2.1), HEIGHT + row * 0.7, 0.0)), vec3(banner, 0.7, 0.1), finish);
    }
}
