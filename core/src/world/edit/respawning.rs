//! Finding a place for a car that respawns: on the ground, and clear of props.

use super::editor::Editor;
use super::placing::{on_the_ground, upright_pose};
use crate::body::{BodyKind, SettingsState};
use crate::fx;
use crate::geometry::Ray;
use crate::math::{Fx, Pose, Vec3};
use crate::vehicle::CarDef;
use crate::work::price;
use crate::world::query::{self, Body, RayHit};
use crate::world::race::RespawnPlace;

/// The room that it keeps to props, in m: beside and behind it, and ahead, to drive off.
const CLEARANCE: Fx = fx!(0.3);
const ROOM_AHEAD: Fx = fx!(5);
/// It tries these places across the road, in widths of the car, in each of so many rows.
const COLUMNS: [i32; 5] = [0, 1, -1, 2, -2];
const ROWS: i32 = 6;
/// It looks for ground in steps of this length, in m, and takes at most so many.
const STEP: Fx = fx!(2);
const MOST_STEPS: i32 = 250;

/// At or behind its last checkpoint; or without one, upright where it is.
pub(crate) fn respawn_pose(editor: &mut Editor<'_>, slot: usize) -> Pose {
    let position = editor.state.chassis(slot).pose.position;
    let Editor { definitions, state, events, work } = editor;
    let marshal = definitions.marshal(state.header.tick);
    work.charge(definitions.content().course.as_ref().map_or(0, |course| course.checkpoints.len()), price::AXIS);
    let on_the_course =
        marshal.and_then(|marshal| marshal.respawn(&mut state.racers, slot, position, &mut events.race_reporter()));
    let editor = &*editor;
    let car = &editor.state.model(editor.definitions, slot).def;
    let own = SettingsState::find(&editor.state.settings, editor.state.cars[slot].body);
    let (layers, mask) = own.map_or((car.chassis.layers, car.chassis.mask), |row| (row.layers, row.mask));
    let search = Search { editor, car, slot, layers, mask };
    let RespawnPlace { pose, half_width, setback } = on_the_course.unwrap_or_else(|| RespawnPlace {
        pose: search.off_the_course(),
        half_width: Fx::MAX,
        setback: Fx::ZERO,
    });
    let pose = search.back_from(search.grounded(pose).unwrap_or(pose), setback);
    search.clear_place_near(pose, half_width).unwrap_or(pose)
}

struct Search<'a> {
    editor: &'a Editor<'a>,
    car: &'a CarDef,
    slot: usize,
    /// The layers that the car is on, and those that it meets.
    layers: u16,
    mask: u16,
}

impl Search<'_> {
    fn cast(&self, ray: &Ray) -> Option<RayHit> {
        let Editor { definitions, state, work, .. } = self.editor;
        query::cast_ray(definitions, state, ray, work, |body| body.is_platform())
    }

    fn grounded(&self, pose: Pose) -> Option<Pose> {
        on_the_ground(pose, self.car, |ray| self.cast(ray))
    }

    /// On the ground at a shift from a pose, in m to the left and forward, unless a wall stands between.
    fn moved(&self, from: Pose, shift: Vec3) -> Option<Pose> {
        /// Walls are looked for at this height, in m.
        const BUMPER: Fx = fx!(0.6);
        let to = self.grounded(from.then(&Pose::at(shift)))?;
        let size = self.car.chassis.size;
        let far_corner =
            to.to_world(Vec3::new(size.x.half() * shift.x.signum(), BUMPER, size.z.half() * shift.z.signum()));
        let start = from.to_world(Vec3::Y * BUMPER);
        let (direction, length) = (far_corner - start).direction_and_length()?;
        self.cast(&Ray::new(start, direction, length)).is_none().then_some(to)
    }

    /// As far behind a pose as the ground goes, up to a distance in m.
    fn back_from(&self, mut pose: Pose, distance: Fx) -> Pose {
        let steps = (-(-distance / STEP).floor()).min(MOST_STEPS);
        for _ in 0..steps {
            let Some(further) = self.moved(pose, Vec3::Z * -STEP) else { break };
            pose = further;
        }
        pose
    }

    /// Upright where it is. One that has fallen off the level gets the first ground on the way to the origin.
    fn off_the_course(&self) -> Pose {
        /// In so many steps the way to the origin is searched.
        const TRIES: i32 = 64;
        /// The ray down starts this far up, in m, since the pose may lie exactly on the ground.
        const LIFT: Fx = fx!(0.1);
        let upright = upright_pose(self.editor, self.slot);
        let below = Ray::new(upright.position + Vec3::Y * LIFT, -Vec3::Y, Pose::RANGE * 2);
        let from_the_sky = |step: i32| {
            let sky = Vec3 { y: Pose::RANGE, ..upright.position * (Fx::from_int(TRIES - step) / TRIES) };
            let top = self.cast(&Ray::new(sky, -Vec3::Y, Pose::RANGE * 2))?;
            self.grounded(Pose { position: top.point, ..upright })
        };
        if self.cast(&below).is_some() { upright } else { (0..=TRIES).find_map(from_the_sky).unwrap_or(upright) }
    }

    fn clear_place_near(&self, mut pose: Pose, half_width: Fx) -> Option<Pose> {
        let size = self.car.chassis.size;
        let spacing = size.x + CLEARANCE * 2;
        for _ in 0..ROWS {
            let offsets =
                COLUMNS.into_iter().map(|column| spacing * column).filter(|side| side.abs() < half_width - size.x / 4);
            let place = |side: Fx| if side.is_zero() { Some(pose) } else { self.moved(pose, Vec3::X * side) };
            if let Some(clear) = offsets.filter_map(place).find(|&place| self.is_clear(place)) {
                return Some(clear);
            }
            pose = self.moved(pose, Vec3::Z * -size.z.half().max(STEP))?;
        }
        None
    }

    fn is_clear(&self, pose: Pose) -> bool {
        let Editor { definitions, state, work, .. } = self.editor;
        let chassis = &self.car.chassis;
        let middle = (self.car.axle[0].offset + self.car.axle[self.car.axle.len() - 1].offset).half();
        let axes = pose.rotation.basis();
        let half_size = chassis.size.map(Fx::half) + Vec3::splat(CLEARANCE);
        let room = [
            (axes.x, -half_size.x, half_size.x),
            (axes.y, chassis.clearance.half(), chassis.clearance + chassis.size.y),
            (axes.z, middle - half_size.z, middle + half_size.z + ROOM_AHEAD),
        ];
        let is_in_the_way = |body: Body<'_>| {
            let meets_it = body.layers() & self.mask != 0 && body.mask() & self.layers != 0;
            let mut parts = body.figures(pose.position).take_while(|part| work.spend(3 * part.span_dots(), price::DOT));
            body.kind() != BodyKind::Car
                && meets_it
                && parts.any(|part| {
                    room.iter().all(|&(axis, least, most)| {
                        let (low, high) = part.span(axis);
                        low < most && high > least
                    })
                })
        };
        work.spend(state.bodies.len(), price::SHAPE_PAIR) && !query::bodies(definitions, state).any(is_in_the_way)
    }
}
