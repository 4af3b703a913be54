//! One substep of some cars' wheels.

use super::rig::{FORWARD, LEFT, Rig, UP, WheelRig};
use super::tyre::Patch;
use crate::fx;
use crate::math::{Basis, Fx, Vec3, Wide};
use crate::solver::{Motion, Substep, Wheels};
use crate::vehicle::{Catalogue, Components, Drive, MAX_WHEELS, Shaft};

/// The wheels of the cars in one of the solver's groups.
pub(crate) struct Rolling<'a> {
    pub(crate) catalogue: &'a Catalogue,
    /// Slots of cars.
    pub(crate) cars: &'a [u16],
    pub(crate) rigs: &'a mut [Rig],
    pub(crate) wheels: &'a mut [WheelRig],
}

/// A sum of impulses on a car, along its own axes, rounded once at the end.
#[derive(Default)]
struct Total {
    linear: [Wide; 3],
    angular: [Wide; 3],
}

impl Total {
    #[inline(always)]
    fn add(&mut self, wheel: &WheelRig, row: usize, [linear, angular]: [Fx; 2]) {
        for axis in 0..3 {
            self.linear[axis] = self.linear[axis] + wheel.rows[row].linear[axis].wide(linear);
            self.angular[axis] = self.angular[axis] + wheel.rows[row].angular[axis].wide(angular);
        }
    }

    /// The changes of velocity and spin.
    #[inline(always)]
    fn changes(&self, inverse_inertia: Vec3) -> [Vec3; 2] {
        [self.linear.map(Wide::round).into(), Vec3::from(self.angular.map(Wide::round)).scale(inverse_inertia)]
    }
}

/// How far a car has yawed since its rows were built, in radians. A tyre's rows turn with it, about the ground's normal.
///
/// Slip is measured at the end of the substep, and forces act as at its middle. Otherwise a car's sideslip would be off
/// by the yaw of one substep, and its speed in a bend would depend on the tick rate.
#[derive(Clone, Copy)]
struct Yaw {
    middle: Fx,
    end: Fx,
}

impl Yaw {
    #[inline]
    fn new(motion: &Motion, substep: &Substep) -> Self {
        /// Beyond this the turn is no longer small; it only happens in a crash.
        const MOST: Fx = fx!(0.2);
        let step = motion.spin.y * substep.seconds;
        Self { middle: (motion.turned.y + step.half()).limit(MOST), end: (motion.turned.y + step).limit(MOST) }
    }
}

impl WheelRig {
    /// The linear and angular part of how fast, or how far, the wheel goes along a row over its ground.
    #[inline(always)]
    fn along(
        &self,
        row: usize,
        own: [Vec3; 2],
        basis: &Basis,
        motions: &[Motion],
        of: fn(&Motion) -> [Vec3; 2],
    ) -> [Fx; 2] {
        let parts = [self.rows[row].linear.dot(own[0]), self.rows[row].angular.dot(own[1])];
        let Some(ground) = &self.ground else { return parts };
        let theirs = ground.along(row, &self.rows, basis, of(&motions[ground.body]));
        [parts[0] - theirs[0], parts[1] - theirs[1]]
    }

    /// Adds a push along the ground's normal to the car's total, and gives the ground the opposite.
    #[inline(always)]
    fn push_up(&self, impulse: Fx, total: &mut Total, basis: &Basis, motions: &mut [Motion]) {
        total.add(self, UP, [impulse; 2]);
        self.push_ground(UP, [impulse; 2], basis, motions);
    }

    /// The same for the tyre's forward and sideways push.
    #[inline(always)]
    fn push_along(&self, [forward, left]: [Fx; 2], yaw: Yaw, total: &mut Total, basis: &Basis, motions: &mut [Motion]) {
        for (row, parts) in
            [(FORWARD, [forward - yaw.middle * left, forward]), (LEFT, [left + yaw.middle * forward, left])]
        {
            total.add(self, row, parts);
            self.push_ground(row, parts, basis, motions);
        }
    }

    #[inline(always)]
    fn push_ground(&self, row: usize, [linear, angular]: [Fx; 2], basis: &Basis, motions: &mut [Motion]) {
        if let Some(ground) = &self.ground {
            let motion = &mut motions[ground.body];
            motion.velocity -= basis.to_world(self.rows[row].linear) * (linear * ground.share);
            motion.spin -= ground.angular[row].scale(motion.inverse_inertia) * (angular * ground.share);
        }
    }
}

fn speeds(motion: &Motion) -> [Vec3; 2] {
    [motion.velocity, motion.spin]
}

fn distances(motion: &Motion) -> [Vec3; 2] {
    [motion.moved, motion.turned]
}

impl Wheels for Rolling<'_> {
    fn warm_start(&mut self, motions: &mut [Motion], substep: &Substep) {
        for &car in self.cars {
            let rig = &self.rigs[usize::from(car)];
            let (mut total, yaw) = (Total::default(), Yaw::new(&motions[rig.body], substep));
            for wheel in self.wheels[rig.wheels.clone()].iter().filter(|wheel| wheel.surface.is_some()) {
                wheel.push_up(wheel.rows[UP].impulse, &mut total, &rig.basis, motions);
                wheel.push_along(
                    [wheel.rows[FORWARD].impulse, wheel.rows[LEFT].impulse],
                    yaw,
                    &mut total,
                    &rig.basis,
                    motions,
                );
            }
            let motion = &mut motions[rig.body];
            let [linear, angular] = total.changes(motion.inverse_inertia);
            motion.velocity += rig.basis.to_world(linear);
            motion.spin += angular;
        }
    }

    fn solve(&mut self, motions: &mut [Motion], substep: &Substep) {
        for &car in self.cars {
            let rig = &mut self.rigs[usize::from(car)];
            let wheels = &mut self.wheels[rig.wheels.clone()];
            let motion = &motions[rig.body];
            let (before, spin) = (rig.basis.to_local(motion.velocity), motion.spin);
            let sprung = suspend(self.catalogue, rig, wheels, [before, spin], motions, substep);
            let gripped = grip(self.catalogue, rig, wheels, [before + sprung[0], spin + sprung[1]], motions, substep);
            let motion = &mut motions[rig.body];
            motion.velocity += rig.basis.to_world(sprung[0] + gripped[0]);
            motion.spin += sprung[1] + gripped[1];
        }
    }
}

/// Solves one car's suspension, and returns the changes of its velocity and spin.
#[inline]
fn suspend(
    catalogue: &Catalogue,
    rig: &Rig,
    wheels: &mut [WheelRig],
    own: [Vec3; 2],
    motions: &mut [Motion],
    substep: &Substep,
) -> [Vec3; 2] {
    let (model, motion, basis) = (&catalogue.cars[rig.model], &motions[rig.body], &rig.basis);
    let (moved, inverse_inertia) = ([basis.to_local(motion.moved), motion.turned], motion.inverse_inertia);
    let mut approaches = [Fx::ZERO; MAX_WHEELS];
    for (wheel, approach) in wheels.iter_mut().zip(&mut approaches).filter(|(wheel, _)| wheel.surface.is_some()) {
        let [distance, speed] =
            [wheel.along(UP, moved, basis, motions, distances), wheel.along(UP, own, basis, motions, speeds)];
        wheel.suspension.travel = wheel.suspension.first_travel - (distance[0] + distance[1]) * wheel.suspension.lean;
        *approach = -(speed[0] + speed[1]);
    }
    let mut total = Total::default();
    let axles = model.def.axle.iter().zip(&model.axles);
    for ((pair, approaches), (def, axle)) in wheels.chunks_exact_mut(2).zip(approaches.chunks_exact(2)).zip(axles) {
        let reached = [0, 1].map(|side| pair[side].suspension.travel.clamp(-def.droop, def.bump));
        let hubs = [0, 1].map(|side| {
            let hanging = || pair[side].suspension.hanging(reached[1 - side], def, axle);
            if pair[side].rows[UP].impulse.is_positive() { reached[side] } else { reached[side].max(hanging()) }
        });
        for (side, wheel) in pair.iter_mut().enumerate() {
            wheel.shown_travel = hubs[side];
            if wheel.surface.is_some() {
                let impulse =
                    wheel.suspension.impulse(&wheel.rows[UP], approaches[side], hubs[1 - side], (def, axle), substep);
                wheel.push_up(impulse - wheel.rows[UP].impulse, &mut total, basis, motions);
                (wheel.rows[UP].impulse, wheel.carried) = (impulse, wheel.carried + impulse);
            }
        }
    }
    total.changes(inverse_inertia)
}

/// Solves one car's tyres, brakes and drivetrain, and returns the changes of its velocity and spin.
#[inline]
fn grip(
    catalogue: &Catalogue,
    rig: &mut Rig,
    wheels: &mut [WheelRig],
    own: [Vec3; 2],
    motions: &mut [Motion],
    substep: &Substep,
) -> [Vec3; 2] {
    let (model, motion) = (&catalogue.cars[rig.model], &motions[rig.body]);
    let (yaw, inverse_inertia, basis) = (Yaw::new(motion, substep), motion.inverse_inertia, &rig.basis);
    let mut patches = [Patch::default(); MAX_WHEELS];
    for (index, wheel) in wheels.iter_mut().enumerate() {
        let measured = if wheel.surface.is_some() {
            let [forward, left] =
                [wheel.along(FORWARD, own, basis, motions, speeds), wheel.along(LEFT, own, basis, motions, speeds)];
            [forward[0] + yaw.end * left[0] + forward[1], left[0] - yaw.end * forward[0] + left[1]]
        } else {
            [wheel.hub_speed, Fx::ZERO]
        };
        let axle = &model.axles[index / 2];
        patches[index] = wheel.patch(measured, &model.def.tyre, (axle, catalogue.tyre(axle, rig.preset)), substep.rate);
    }
    let mut shafts = [[Shaft::default(); 2]; Drive::MAX_AXLES];
    let lefts = model.def.differential.iter().map(|each| 2 * usize::from(each.axle));
    for (pair, left) in shafts.iter_mut().zip(lefts.clone()) {
        *pair = [wheels[left].shaft(&patches[left]), wheels[left + 1].shaft(&patches[left + 1])];
    }
    rig.acting |= rig.drive.solve(&mut shafts, substep.seconds);
    let mut drives = [Fx::ZERO; MAX_WHEELS];
    for (pair, left) in shafts.iter().zip(lefts) {
        (drives[left], drives[left + 1]) = (pair[0].impulse, pair[1].impulse);
    }
    let mut total = Total::default();
    for (index, wheel) in wheels.iter_mut().enumerate() {
        let tyre = catalogue.tyre(&model.axles[index / 2], rig.preset);
        let ([forward, left], eased) = wheel.roll(&patches[index], drives[index], tyre, substep.seconds);
        rig.acting |= Components::ABS.when(eased);
        if wheel.surface.is_some() {
            let changes = [forward - wheel.rows[FORWARD].impulse, left - wheel.rows[LEFT].impulse];
            wheel.push_along(changes, yaw, &mut total, basis, motions);
            (wheel.rows[FORWARD].impulse, wheel.rows[LEFT].impulse) = (forward, left);
        }
    }
    total.changes(inverse_inertia)
}
