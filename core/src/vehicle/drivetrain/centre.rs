//! The transfer case: the centre differential between driven axles, the locks that a driver switches, and low range.
//!
//! A locked centre is solved as an open one. Its propshafts first exchange the impulses that bring them to one speed.
//! They then stay at one speed if each takes a share of the drive that is inverse to its mobility.

use super::drive::carrier;
use super::{DifferentialKind, Drive, Shaft};
use crate::definition::definition;
use crate::math::Fx;
use crate::vehicle::{Buttons, CarDef, CarState, Components, Context, Switch};
use crate::{Invalid, fx};

/// Low range goes in and out only below this speed, in m/s.
const RANGE_CHANGE_SPEED: Fx = fx!(3);
/// A propshaft that brakes hold counts as having this mobility.
const LEAST_MOBILITY: Fx = fx!(0.01);
/// The most impulse that one propshaft takes from the others in a substep, in N·m·s per kg.
const MOST_TRANSFER: Fx = fx!(10);

definition! {
    /// Ties the driven axles to each other.
    #[doc(alias = "transfer_case")]
    pub struct CentreDifferentialDef {
        /// How. It cannot be `direct`.
        kind: DifferentialKind = DifferentialKind::Open,
        /// How much of the gearbox's torque a limited one moves between axles: their torques differ from their shares by
        /// half of this each.
        lock: Fx = fx!(0.4) => [0, 1, ""],
        /// How much it moves besides, even with no drive.
        preload: Fx = fx!(0) => [0, 100000, "N·m"],
        /// Whether the driver can lock it.
        lockable: bool = false,
    }
}

impl CentreDifferentialDef {
    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        self.check_ranges()?;
        Invalid::unless(self.kind != DifferentialKind::Direct, "kind", "is `direct`; choose open, limited or locked")
    }
}

type ByAxle = [Fx; Drive::MAX_AXLES];

/// A centre differential that is not open, through one tick.
#[derive(Clone, Copy, Debug)]
pub(super) struct Centre {
    is_locked: bool,
    lock: Fx,
    /// Per unit of the car's mass.
    preload: Fx,
    shares: ByAxle,
    final_drives: ByAxle,
}

impl Centre {
    #[inline]
    pub(super) fn of(car: &Context<'_>) -> Option<Self> {
        let (def, model) = (&car.setup.def.centre_differential, car.setup.model);
        let is_locked = def.kind == DifferentialKind::Locked || def.lockable && car.runs(Components::CENTRE_LOCK);
        ((is_locked || def.kind == DifferentialKind::Limited) && car.runs(Components::DIFFERENTIAL)).then(|| {
            let mut final_drives = ByAxle::default();
            final_drives.iter_mut().zip(&car.setup.def.differential).for_each(|(own, def)| *own = def.final_drive);
            let preload = def.preload * model.inverse_mass;
            Self { is_locked, lock: def.lock, preload, shares: model.drivetrain.shares, final_drives }
        })
    }
}

/// The components that a driver's buttons can switch on a car.
fn switchable(def: &CarDef) -> Components {
    Components::LOW_RANGE.when(def.gearbox.low_range.is_some())
        | Components::CENTRE_LOCK.when(def.centre_differential.lockable)
        | Components::AXLE_LOCKS.when(def.differential.iter().any(|each| each.lockable))
}

/// Works the transfer case by the buttons that went down. They act from the next tick.
#[inline]
pub(super) fn press_buttons(car: &Context<'_>, pressed: Buttons, state: &mut CarState) {
    if pressed == Buttons::NONE {
        return;
    }
    let (fitted, on) = (switchable(car.setup.def), car.setup.switches);
    let is_slow = car.motion.velocity.z.abs() < RANGE_CHANGE_SPEED;
    if pressed.contains(Buttons::LOW_RANGE) && fitted.contains(Components::LOW_RANGE) && is_slow {
        state.switches.switch(Components::LOW_RANGE, Switch::Toggle, on);
    }
    let locks = fitted.without(Components::LOW_RANGE);
    if pressed.contains(Buttons::DIFFERENTIAL_LOCK) {
        let is_next = |lock: &Components| locks.contains(*lock) && !on.contains(*lock);
        match [Components::CENTRE_LOCK, Components::AXLE_LOCKS].into_iter().find(is_next) {
            Some(lock) => state.switches.switch(lock, Switch::Enable, on),
            None => state.switches.switch(locks, Switch::Disable, on),
        }
    }
}

impl Drive {
    /// As [`Drive::solve`], through a centre differential that is not open.
    #[inline(never)]
    pub(super) fn solve_tied(&mut self, centre: &Centre, shafts: &mut [[Shaft; 2]], seconds: Fx) -> Components {
        let (weights, transfers) = self.lock_propshafts(centre, shafts);
        let speed_before = self.engine.speed;
        let given_before = self.given.clone();
        let acting = self.solve_shared(centre, &weights, &transfers, shafts, seconds);
        if centre.is_locked {
            return acting;
        }
        // What holding it took, beyond what an open one does.
        let drive = self.given.gearbox - given_before.gearbox;
        let moved: ByAxle =
            core::array::from_fn(|axle| transfers[axle] + (weights[axle] - centre.shares[axle]) * drive);
        let needed = moved.into_iter().map(Fx::abs).fold(Fx::ZERO, Fx::max);
        let most = (centre.preload * seconds + centre.lock * drive.abs()).half();
        if needed <= most {
            return acting;
        }
        // It slips, so the substep is solved again with only what its clutches can move.
        self.engine.speed = speed_before;
        self.given = given_before;
        let held = most / needed;
        self.solve_shared(centre, &centre.shares, &moved.map(|impulse| impulse * held), shafts, seconds)
    }

    /// The shares of the drive that keep the propshafts at one speed, and the impulses that bring them to it.
    fn lock_propshafts(&self, centre: &Centre, shafts: &[[Shaft; 2]]) -> (ByAxle, ByAxle) {
        let (mut speeds, mut mobilities, mut weights, mut transfers): (ByAxle, ByAxle, ByAxle, ByAxle) =
            Default::default();
        let axles = 0..self.axle_count;
        for axle in axles.clone() {
            let [left, right] = &shafts[axle];
            let (spin, mobility) = carrier(left, right, (!self.axles[axle].is_tied()).then_some(Fx::ZERO));
            speeds[axle] = spin * centre.final_drives[axle];
            mobilities[axle] = (mobility * centre.final_drives[axle].squared()).max(LEAST_MOBILITY);
        }
        let firmest = axles.clone().min_by_key(|&axle| mobilities[axle]).unwrap_or(0);
        axles.clone().for_each(|axle| weights[axle] = mobilities[firmest] / mobilities[axle]);
        let per_total = weights.into_iter().sum::<Fx>().recip();
        let weights = weights.map(|weight| weight * per_total);
        let common: Fx = axles.clone().map(|axle| speeds[axle] * weights[axle]).sum();
        for axle in axles.filter(|&axle| axle != firmest) {
            let transfer = (common - speeds[axle]).div_within(mobilities[axle], MOST_TRANSFER);
            transfers[axle] = transfer;
            transfers[firmest] -= transfer;
        }
        (weights, transfers)
    }

    /// Solves it as an open centre with these shares, whose propshafts also get these impulses.
    fn solve_shared(
        &mut self,
        centre: &Centre,
        shares: &ByAxle,
        transfers: &ByAxle,
        shafts: &mut [[Shaft; 2]],
        seconds: Fx,
    ) -> Components {
        let mut pushed = [[Shaft::default(); 2]; Self::MAX_AXLES];
        let at_each_wheel = |axle: usize| (transfers[axle] * centre.final_drives[axle]).half();
        for axle in 0..self.axle_count {
            self.axles[axle].leverage = shares[axle] * centre.final_drives[axle] * self.ratio;
            pushed[axle] = shafts[axle].map(|shaft| shaft.pushed(at_each_wheel(axle)));
        }
        let acting = self.solve_open(0..self.axle_count, Fx::ONE, &mut pushed, seconds);
        for axle in 0..self.axle_count {
            for side in 0..2 {
                shafts[axle][side].impulse = pushed[axle][side].impulse + at_each_wheel(axle);
                self.given.wheels[axle][side] += at_each_wheel(axle);
            }
        }
        acting
    }
}
