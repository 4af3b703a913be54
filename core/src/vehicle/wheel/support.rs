//! A body that a wheel stands on: how it carries the wheel, and how the wheel pushes it.

use super::Joining;
use super::batch::{Member, Speeds, bundle_of, small_turn, within_reach};
use super::bundle::Bundle;
use super::suspension::MOST_MOUNT_SPEED;
use crate::body::MAX_SPEED;
use crate::collision::{Ground, Scene};
use crate::fx;
use crate::math::{Basis, CoarseBasis, Fx, Vec3};
use crate::solver::{Motion, Substep};

/// The tyres' springs on one body may swing it through this much, squared, in a substep: in rad².
const MOST_SWING: Fx = fx!(1);
/// The most that a body adds to a tyre's mobility.
const MOST_MOBILITY: Fx = fx!(400);

/// A body is light if the car has this many times its mass.
const LIGHT: i32 = 30;
/// A wheel drives a light body away no faster than this, in m/s, beyond the speed of its own mount.
const MOST_PARTING: Fx = fx!(2);

/// A body that both moves and turns faster than this, in m/s and rad/s, is tumbling: nothing holds it in place.
const TUMBLING: Fx = fx!(1);
/// The cosines of the slopes at which the level begins to carry a wheel through such a body, and carries all of it.
const CARRYING: [Fx; 2] = [fx!(0.7), fx!(0.9)];

/// Up to this spin, in rad/s, a ground is a deck that turns under the whole car. What is beyond it only moves the ground's
/// surface past the contact point, as a log's or a roller's does: a deck that turned so far within a tick would throw the car.
const MOST_DECK_SPIN: Fx = fx!(4);
/// The same as an angle within one tick, in radians.
const MOST_DECK_TURN: Fx = fx!(0.14);

/// One wheel on one body.
#[derive(Clone, Debug)]
pub(super) struct Support {
    pub(super) lane: usize,
    /// The slots of the car's body and of the one under it, and their axes.
    pub(super) car: usize,
    pub(super) ground: usize,
    car_basis: Basis,
    ground_basis: Basis,
    /// The car's centre of mass and the contact point, from the ground's centre of mass along the world's axes.
    offset: Vec3,
    arm: Vec3,
    /// The ground's normal, along the world's axes.
    normal: Vec3,
    /// The hub at rest, from the car's centre of mass along its own axes.
    hub: Vec3,
    /// The tyre's spring, per unit of the car's mass.
    tyre_spring: Fx,
    /// The car's mass over the ground's; 0 for a platform.
    mass_ratio: Fx,
    /// The same, cut to what is stable. The ground gets this many times the car's change of speed.
    share: Fx,
    /// The speed that a unit impulse along the normal gives the ground's contact point.
    normal_mobility: Fx,
    /// The share in this substep, which [`Support::soften`] may have cut further.
    share_now: Fx,
}

impl Support {
    /// For the wheel on a lane, which stands on a `ground` that is not the level.
    #[cold]
    pub(super) fn new(
        lane: usize,
        member: &Member,
        car: &Joining<'_>,
        wheel: usize,
        ground: &Ground,
        scene: &Scene<'_>,
    ) -> Self {
        let place = &car.contacts[wheel].place;
        let slot = usize::from(ground.body);
        let offset = scene.bodies[member.body].pose.position - scene.bodies[slot].pose.position;
        let car_basis = scene.placements[member.body].basis;
        let hub = car_basis.to_world(place.hub + Vec3::Y * car.wheels[wheel].travel.get());
        Self {
            lane,
            car: member.body,
            ground: slot,
            car_basis,
            ground_basis: scene.placements[slot].basis,
            offset,
            arm: offset + hub - ground.normal * place.radius,
            normal: ground.normal,
            hub: place.hub,
            tyre_spring: car.setup.model.corners[car.setup.model.mounts[wheel].axle].tyre_spring,
            mass_ratio: Fx::ZERO,
            share: Fx::ZERO,
            normal_mobility: Fx::ZERO,
            share_now: Fx::ZERO,
        }
    }

    /// Works out how hard the wheel may push, as one of `count` on its ground. A body so light that the tyre would
    /// shake it loose in one substep is pushed as if the car were lighter.
    pub(super) fn weigh(&mut self, bundles: &mut [Bundle], motions: &[Motion], count: i32, substep: &Substep) {
        /// These only keep the products below in range. The arm is in m.
        const MOST_ARM: Fx = fx!(100);
        const MOST_TURNING: Fx = fx!(10000);
        const MOST_MASS_RATIO: Fx = fx!(1000000);
        let ground = &motions[self.ground];
        if ground.mass.is_zero() {
            return;
        }
        let turning = |direction: Vec3| {
            let moment = self.ground_basis.to_local(self.arm.cross(direction)).map(|part| part.limit(MOST_ARM));
            moment.scale(ground.inverse_inertia).dot(moment).min(MOST_TURNING)
        };
        let [first, second] = self.normal.perpendiculars();
        self.normal_mobility = Fx::ONE + turning(self.normal);
        let upward = self.normal_mobility * count;
        let along = (Fx::ONE + turning(first) + turning(second)) * count;
        let swing = self.tyre_spring * substep.seconds * substep.seconds * upward;
        let most = MOST_SWING.div_within(swing, MOST_MOBILITY).min(MOST_MOBILITY / along);
        self.mass_ratio = motions[self.car].mass.div_within(ground.mass, MOST_MASS_RATIO);
        self.share = self.mass_ratio.min(most);
        bundle_of(bundles, self.lane).geometry.support_mobility.set(self.lane, self.share * along);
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
        let (of_deck, of_point) = self.carry(ground.spin, MOST_DECK_SPIN, lever);
        let carried = (ground.velocity + of_point).map(|part| part.limit(MAX_SPEED));
        let ground_spin = self.car_basis.to_local(of_deck);
        let axes = CoarseBasis::new(&self.car_basis);
        let relative = Speeds { velocity: own.velocity - carried, spin: own.spin - ground_spin }.along(&axes);

        let body = &mut bundle_of(bundles, self.lane).body;
        body.velocity.set(self.lane, relative.velocity);
        body.spin.set(self.lane, relative.spin);
        let rise = own.along(&axes).rise_at(self.hub) - relative.rise_at(self.hub);
        body.ground_rise.set(self.lane, rise.limit(MOST_MOUNT_SPEED));
    }

    /// Writes how far the car has moved and turned over this ground.
    pub(super) fn write_distances(&self, bundles: &mut [Bundle], motions: &[Motion]) {
        let (own, ground) = (&motions[self.car], &motions[self.ground]);
        let (turned, carried) = self.carry(ground.turned, MOST_DECK_TURN, self.offset);
        let moved = self.car_basis.to_local(own.moved - ground.moved - carried);
        let body = &mut bundle_of(bundles, self.lane).body;
        body.moved.set(self.lane, within_reach(moved));
        body.turned.set(self.lane, small_turn(own.turned - self.car_basis.to_local(turned)));
    }

    /// Splits the ground's spin or turn, about its own axes, at `most`. Gives the deck's part about the world's axes, and how
    /// both parts together move a car at the end of `lever`.
    fn carry(&self, turning: Vec3, most: Fx, lever: Vec3) -> (Vec3, Vec3) {
        let turning = self.ground_basis.to_world(turning);
        let of_deck = turning.map(|part| part.limit(most));
        (of_deck, of_deck.cross(lever) + (turning - of_deck).cross(self.arm))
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
        let kick = bundle_of(bundles, self.lane).hub.load.get(self.lane) * self.normal_mobility;
        if kick * self.share > room {
            self.share_now = room / kick;
        }
    }

    /// Gives the ground the opposite of what it has just given the car.
    ///
    /// A softened or tumbling body gets less than its due. The level under it can stand in for the part along gravity,
    /// so the car keeps that. Nothing could take the rest, so it is taken back from the car. On a steep face all of the
    /// shortfall is taken back, since lifting the car there would not end the load.
    pub(super) fn push_back(&self, bundles: &mut [Bundle], motions: &mut [Motion]) {
        let push = &bundle_of(bundles, self.lane).push;
        let on_car = push.linear.get(self.lane) - Vec3::Y * push.lift.get(self.lane);
        let on_car = self.car_basis.to_world(on_car);
        let ground = &motions[self.ground];
        let is_tumbling = ground.mass.is_positive() && ground.velocity.largest().min(ground.spin.largest()) > TUMBLING;
        let due = if is_tumbling { self.mass_ratio } else { self.share };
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
