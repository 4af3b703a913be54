//! A body that a wheel stands on: how it carries the wheel, and how the wheel pushes it.

use super::batch::{Speeds, lane};
use super::bundle::Bundle;
use super::suspension::MOST_MOUNT_SPEED;
use crate::body::MAX_SPEED;
use crate::fx;
use crate::math::{Basis, Fx, Vec3};
use crate::solver::{Motion, Substep};

/// The tyres' springs on one body may swing it through this much, squared, in a substep: in rad².
const MOST_SWING: Fx = fx!(1);
/// The most that a body adds to a tyre's mobility.
const MOST_MOBILITY: Fx = fx!(400);

/// A body is light if the car has this many times its mass. A wheel drives such a one away no faster than this, in m/s,
/// beyond the speed of its own mount.
const LIGHT: i32 = 30;
const MOST_PARTING: Fx = fx!(2);

/// Nothing holds a body that both moves and turns faster than this, in m/s and rad/s.
const TUMBLING: Fx = fx!(1);
/// The cosines of the slopes at which the level begins to carry a wheel through such a body, and carries all of it.
const CARRYING: [Fx; 2] = [fx!(0.7), fx!(0.9)];

/// One wheel on one body.
#[derive(Clone, Debug)]
pub(super) struct Support {
    pub(super) lane: usize,
    /// The slots of the car's body and of the one under it, and their axes.
    pub(super) car: usize,
    pub(super) ground: usize,
    pub(super) car_basis: Basis,
    pub(super) ground_basis: Basis,
    /// The car's centre of mass and the contact point, from the ground's centre of mass along the world's axes.
    pub(super) offset: Vec3,
    pub(super) arm: Vec3,
    /// The ground's normal, along the world's axes.
    pub(super) normal: Vec3,
    /// The hub at rest, from the car's centre of mass along its own axes.
    pub(super) hub: Vec3,
    /// The tyre's spring, per unit of the car's mass.
    pub(super) tyre_spring: Fx,
    /// The car's mass over the ground's; 0 for a platform.
    pub(super) share: Fx,
    /// The speed that a unit impulse along the normal gives the ground's contact point.
    pub(super) normal_mobility: Fx,
    /// The share in this substep.
    pub(super) share_now: Fx,
}

impl Support {
    /// Works out how hard the wheel may push, as one of `count` on its ground. A body so light that the tyre would
    /// shake it loose in one substep is pushed as if the car were lighter.
    pub(super) fn weigh(&mut self, bundles: &mut [Bundle], motions: &[Motion], count: i32, substep: &Substep) {
        const MOST_TURNING: Fx = fx!(10000);
        let ground = &motions[self.ground];
        if ground.mass.is_zero() {
            return;
        }
        let turning = |direction: Vec3| {
            let moment = self.ground_basis.to_local(self.arm.cross(direction)).map(|part| part.limit(fx!(100)));
            moment.scale(ground.inverse_inertia).dot(moment).min(MOST_TURNING)
        };
        let [first, second] = self.normal.perpendiculars();
        self.normal_mobility = Fx::ONE + turning(self.normal);
        let upward = self.normal_mobility * count;
        let along = (Fx::ONE + turning(first) + turning(second)) * count;
        let swing = self.tyre_spring * substep.seconds * substep.seconds * upward;
        let most = MOST_SWING.div_within(swing, MOST_MOBILITY).min(MOST_MOBILITY / along);
        self.share = motions[self.car].mass.div_within(ground.mass, most);
        lane(bundles, self.lane).geometry.support_mobility.set(self.lane, self.share * along);
    }

    /// Writes the car's speeds over this ground. `own` and `ground` are those of the two bodies.
    ///
    /// A turning ground is read where the car is in the middle of the substep. Read at its start, it would carry the
    /// car off along the tangent.
    pub(super) fn write_speeds(
        &self,
        bundles: &mut [Bundle],
        motions: &[Motion],
        [own, ground]: [Speeds; 2],
        substep: &Substep,
    ) {
        let apart = motions[self.car].moved - motions[self.ground].moved;
        let lever = self.offset + apart + (own.velocity - ground.velocity) * substep.seconds.half();
        let ground_spin = self.ground_basis.to_world(ground.spin);
        let carried = (ground.velocity + ground_spin.cross(lever)).map(|part| part.limit(MAX_SPEED));
        let ground_spin = self.car_basis.to_local(ground_spin);
        let relative = Speeds { velocity: own.velocity - carried, spin: own.spin - ground_spin }.along(&self.car_basis);

        let body = &mut lane(bundles, self.lane).body;
        body.velocity.set(self.lane, relative.velocity);
        body.spin.set(self.lane, relative.spin);
        let own = own.along(&self.car_basis);
        body.ground_spin.set(self.lane, own.spin - relative.spin);
        let rise = own.rise_at(self.hub) - relative.rise_at(self.hub);
        body.ground_rise.set(self.lane, rise.limit(MOST_MOUNT_SPEED));
    }

    /// Writes how far the car has moved and turned over this ground.
    pub(super) fn write_distances(&self, bundles: &mut [Bundle], motions: &[Motion]) {
        let (own, ground) = (&motions[self.car], &motions[self.ground]);
        let turned = self.ground_basis.to_world(ground.turned);
        let moved = self.car_basis.to_local(own.moved - ground.moved - turned.cross(self.offset));
        let body = &mut lane(bundles, self.lane).body;
        body.moved.set(self.lane, super::batch::within_reach(moved));
        body.turned.set(self.lane, super::batch::small_turn(own.turned - self.car_basis.to_local(turned)));
    }

    /// Lowers the share for a substep in which the load would shoot a light body out from under the wheel.
    pub(super) fn soften(&mut self, bundles: &mut [Bundle], motions: &[Motion]) {
        let (car, ground) = (&motions[self.car], &motions[self.ground]);
        self.share_now = self.share;
        if ground.mass.is_zero() || ground.mass * LIGHT > car.mass {
            return;
        }
        let of_car = car.velocity + self.car_basis.to_world(car.spin.cross(self.hub));
        let of_ground = ground.velocity + self.ground_basis.to_world(ground.spin).cross(self.arm);
        let room = (MOST_PARTING - (of_car - of_ground).dot(self.normal)).max(Fx::ZERO);
        let kick = lane(bundles, self.lane).hub.load.get(self.lane) * self.normal_mobility;
        if kick * self.share > room {
            self.share_now = room / kick;
        }
    }

    /// Gives the ground the opposite of what it has just given the car.
    ///
    /// Of what a softened or tumbling body is spared, the level under it takes the part along gravity. Nothing could take
    /// the rest, so the car does not get it either. On a steep face it gets none: lifting it there would not end the load.
    pub(super) fn push_back(&self, bundles: &mut [Bundle], motions: &mut [Motion]) {
        const MOST_SHARE: Fx = fx!(1000000);
        let push = &lane(bundles, self.lane).push;
        let on_car = push.linear.get(self.lane) - push.from_hub.get(self.lane);
        let on_car = self.car_basis.to_world(on_car);
        let ground = &motions[self.ground];
        let is_tumbling = ground.mass.is_positive() && ground.velocity.largest().min(ground.spin.largest()) > TUMBLING;
        let due = if is_tumbling { motions[self.car].mass.div_within(ground.mass, MOST_SHARE) } else { self.share };
        if self.share_now < due {
            let down = ground.acceleration.normalized().unwrap_or_default();
            let carried = on_car.dot(down) * (-self.normal.dot(down)).ramp(CARRYING[0], CARRYING[1]);
            let withheld = (on_car - down * carried) * (Fx::ONE - self.share_now / due);
            let car = &mut motions[self.car];
            car.velocity -= withheld;
            car.spin -= self.car_basis.to_local((self.arm - self.offset).cross(withheld)).scale(car.inverse_inertia);
        }
        let impulse = on_car * self.share_now;
        let ground = &mut motions[self.ground];
        ground.velocity -= impulse;
        ground.spin -= self.ground_basis.to_local(self.arm.cross(impulse)).scale(ground.inverse_inertia);
    }
}
