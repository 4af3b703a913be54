//! The starting grid of a `[course]`.

use super::ground::Ground;
use crate::drivers::{Route, level};
use crate::fx;
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::world::race::Checkpoint;
use std::vec::Vec;

/// From one slot of a grid to the next, along the road, in m.
const GRID_SPACING: Fx = fx!(6);
/// The furthest that a slot stands from the middle of the road, in m.
const SIDE_OFFSET: Fx = fx!(2.2);
/// The grid follows a route only if that passes the start line within 45° of straight, of which this is the cosine.
const LEAST_ALIGNMENT: Fx = fx!(0.7);

/// A slot of a straight, staggered grid behind a gate.
pub(super) fn straight_slot(gate: &Checkpoint, slot: i32) -> Pose {
    gate.pose.then(&Pose::at(Vec3::new(side_of(gate, slot), Fx::ZERO, -GRID_SPACING * (slot + 1))))
}

/// How far left of the middle a slot of the grid stands, in m.
fn side_of(gate: &Checkpoint, slot: i32) -> Fx {
    SIDE_OFFSET.min(gate.width / 4) * (1 - slot % 2 * 2)
}

/// Walks back from a start line along the ground.
pub(super) struct Grid {
    gate: Checkpoint,
    /// The middle of the road behind the gate, if that is known. It leads away from the gate.
    way: std::iter::Peekable<std::vec::IntoIter<Vec3>>,
    /// Where the walk has got to, and which way the road leads from there to the gate.
    place: Vec3,
    forward: Vec3,
    slots: i32,
}

impl Grid {
    pub(super) fn behind(gate: &Checkpoint, route: Option<&Route>) -> Self {
        let Pose { position, rotation } = gate.pose;
        let forward = rotation.basis().z;
        let way = route.map(Route::road).and_then(|road| {
            let first = road.follow(road.nearest(position, forward), position).index;
            let start = &road.points()[first];
            let leads_through_it = level(start.centre - position)
                .shorter_than(gate.width.half().max(Route::SPACING * 2))
                && start.forward().dot(forward) > LEAST_ALIGNMENT;
            let back = (0..road.points().len() as i32).map(|steps| road.points()[road.step(first, -steps)].centre);
            leads_through_it.then(|| back.collect::<Vec<_>>())
        });
        Self {
            gate: gate.clone(),
            way: way.unwrap_or_default().into_iter().peekable(),
            place: position,
            forward,
            slots: 0,
        }
    }

    pub(super) fn next_slot(&mut self, ground: &Ground<'_>) -> Pose {
        /// It walks from one slot to the next in so many steps, and finds ground within this of the last, in m.
        const STEPS: i32 = 6;
        const REACH: Fx = fx!(2);
        for _ in 0..STEPS {
            while self.way.next_if(|point| level(*point - self.place).shorter_than(GRID_SPACING)).is_some() {}
            let toward = self.way.peek().and_then(|point| level(self.place - *point).normalized());
            self.forward = toward.unwrap_or(self.forward);
            let place = self.place - self.forward * (GRID_SPACING / STEPS);
            self.place = ground.near(place, REACH).map_or(place, |hit| hit.point);
        }
        self.slots += 1;
        let middle = Pose::new(self.place, Quat::from_axis_angle(Vec3::Y, self.forward.x.atan2(self.forward.z)));
        middle.then(&Pose::at(Vec3::X * side_of(&self.gate, self.slots - 1)))
    }
}
