//! The engine or motor, the clutch and the differentials within one substep.
//!
//! Each wheel says how it would answer a torque impulse τ, with its tyre and brake: `spin + mobility · τ`. The clutch is
//! then one equation, solved exactly, however heavy the engine is against the wheels in a low gear:
//!
//! `engine − j · engine_mobility = Σ leverage · (spin + mobility · leverage · efficiency · j)`

use super::DifferentialKind;
use super::centre::Centre;
use super::clutch::Engagement;
use super::differential::DrivenAxle;
use super::engine::{Crank, FASTEST};
use super::motor::Motor;
use crate::fx;
use crate::math::Fx;
use crate::vehicle::{CarState, Components};
use core::ops::Range;

/// One wheel as the drivetrain sees it. Impulses are in N·m·s per kg of car.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Shaft {
    /// Its spin at the start of the substep, in rad/s.
    pub(crate) spin_before: Fx,
    /// Its spin at the end, if it gets no drive.
    pub(crate) spin: Fx,
    /// The spin that a unit impulse adds; 0 while its brake holds it.
    pub(crate) mobility: Fx,
    /// The spin at which it would not slip, and how far from that its surface's slip threshold lies.
    pub(crate) rolling_spin: Fx,
    pub(crate) slip_allowance: Fx,
    /// The drive that it gets.
    pub(crate) impulse: Fx,
}

impl Shaft {
    /// As it is with an impulse that it gets beside its drive.
    pub(super) fn pushed(self, impulse: Fx) -> Self {
        Self { spin: self.spin + (self.mobility * impulse).limit(FASTEST), ..self }
    }
}

/// The drivetrain through one tick.
#[derive(Clone, Debug, Default)]
pub(crate) struct Drive {
    /// With a motor, only its `speed` is used.
    pub(crate) engine: Crank,
    pub(crate) motor: Option<Motor>,
    pub(super) centre: Option<Centre>,
    /// With tracks, how much faster than the left sprocket the right one is to turn, in rad/s.
    pub(super) track_difference: Fx,
    pub(super) clutch: Engagement,
    /// 0 in neutral and during a shift.
    pub(super) ratio: Fx,
    pub(super) efficiency: Fx,
    /// The share of the surface's slip threshold that TCS allows.
    pub(crate) slip_share: Option<Fx>,
    /// The first `axle_count` are the car's differentials, in the order of its definition.
    pub(super) axles: [DrivenAxle; Self::MAX_AXLES],
    pub(super) axle_count: usize,
    pub(crate) given: Given,
}

/// The impulses of a tick so far.
#[derive(Clone, Debug, Default)]
pub(crate) struct Given {
    /// At the gearbox's output.
    pub(crate) gearbox: Fx,
    /// From a motor's field, and what that has taken from the battery, in J/kg.
    pub(crate) motor: Fx,
    pub(super) energy: Fx,
    /// To the left and right wheel of each differential.
    pub(crate) wheels: [[Fx; 2]; Drive::MAX_AXLES],
}

/// An axle's mean spin and its answer to the axle's whole impulse. `moved` goes from the left wheel to the right; with
/// `None`, as much as keeps them turning alike.
#[inline]
pub(super) fn carrier(left: &Shaft, right: &Shaft, moved: Option<Fx>) -> (Fx, Fx) {
    let both = left.mobility + right.mobility;
    match moved {
        None if both.is_positive() => {
            let share = left.mobility / both;
            (left.spin.lerp(right.spin, share), right.mobility * share)
        }
        moved => {
            let shift = (right.mobility - left.mobility) * moved.unwrap_or_default();
            ((left.spin + right.spin + shift).half(), both.half().half())
        }
    }
}

/// The driven wheels as the engine or motor feels them, at its own shaft.
#[derive(Default)]
pub(super) struct Load {
    /// Only for a motor: at the start of the substep.
    pub(super) speed_before: Fx,
    pub(super) speed: Fx,
    pub(super) mobility: Fx,
    /// The speed at which no wheel would slip, and how far from that their surfaces' slip thresholds lie.
    pub(super) rolling: Fx,
    allowance: Fx,
}

impl Load {
    /// Beside more than this, no rotor has any inertia to speak of.
    pub(super) const MOST_MOBILITY: Fx = fx!(100000000);

    #[inline]
    fn of(axles: &[DrivenAxle], shafts: &[[Shaft; 2]], moved: &[Option<Fx>]) -> Self {
        let mut load = Self::default();
        for ((axle, [left, right]), &moved) in axles.iter().zip(shafts).zip(moved) {
            let (spin, answer) = carrier(left, right, moved);
            load.speed += spin * axle.leverage;
            load.mobility += answer * axle.leverage.squared();
            load.rolling += (left.rolling_spin + right.rolling_spin).half() * axle.leverage;
            load.allowance += (left.slip_allowance + right.slip_allowance).half() * axle.leverage.abs();
        }
        load
    }

    /// For a motor that has a `share` of the drive to itself. It acts as a whole one would with more leverage.
    fn of_a_motor(axles: &[DrivenAxle], shafts: &[[Shaft; 2]], moved: &[Option<Fx>], share: Fx) -> Self {
        let Self { speed, mobility, rolling, allowance, .. } = Self::of(axles, shafts, moved);
        let before = |(axle, [left, right]): (&DrivenAxle, &[Shaft; 2])| {
            (left.spin_before + right.spin_before).half() * axle.leverage
        };
        let [speed_before, speed, rolling, allowance] =
            [axles.iter().zip(shafts).map(before).sum(), speed, rolling, allowance].map(|it| it / share);
        Self { speed_before, speed, mobility: mobility.div_within(share, Self::MOST_MOBILITY), rolling, allowance }
    }

    /// The speed that TCS holds it to, given the share of the surfaces' slip thresholds that that allows.
    #[inline]
    fn allowed(&self, slip_share: Option<Fx>) -> Option<Fx> {
        slip_share.map(|share| self.rolling.max(Fx::ZERO) + self.allowance * share)
    }
}

/// What the clutch or the motor did in a substep.
#[derive(Default)]
pub(super) struct Delivery {
    /// What reaches the gearbox's output side, before its ratio.
    pub(super) impulse: Fx,
    /// Of the engine or motor, afterwards.
    pub(super) source_speed: Fx,
    /// A motor's own impulse, and the work that that did.
    pub(super) field: Fx,
    pub(super) work: Fx,
    /// The aids that stepped in.
    pub(super) acting: Components,
}

impl Drive {
    /// The most driven axles.
    pub(crate) const MAX_AXLES: usize = 4;

    pub(crate) fn is_powered(&self) -> bool {
        self.axle_count > 0
    }

    /// Eases the throttle to a share of itself, for an aid.
    pub(crate) fn ease(&mut self, share: Fx) {
        self.engine.ease(share);
        if let Some(motor) = &mut self.motor {
            motor.throttle *= share;
        }
    }

    /// Writes what the tick has done to the engine's speed and the battery.
    #[inline]
    pub(crate) fn store(&self, car: &mut CarState) {
        car.engine.speed = self.engine.speed;
        if let Some(motor) = &self.motor {
            car.fuel_used.set((car.fuel_used.get() + self.given.energy * motor.drain).clamp_unit());
        }
    }

    /// Steps the engine or motor, and writes each driven wheel's impulse. `shafts` holds the left and right wheel of each
    /// differential. Returns the aids that stepped in.
    #[inline]
    pub(crate) fn solve(&mut self, shafts: &mut [[Shaft; 2]], seconds: Fx) -> Components {
        if self.axle_count == 0 {
            return Components::NONE;
        }
        if let Some(centre) = self.centre {
            return self.solve_tied(&centre, shafts, seconds);
        }
        match self.motor.as_ref().and_then(|motor| motor.shares) {
            Some(shares) => self.solve_apart(&shares, shafts, seconds),
            None => self.solve_open(0..self.axle_count, Fx::ONE, shafts, seconds),
        }
    }

    /// With a motor for each axle. The speed that is kept is their mean.
    #[inline(never)]
    fn solve_apart(&mut self, shares: &[Fx], shafts: &mut [[Shaft; 2]], seconds: Fx) -> Components {
        let (mut acting, mut speed) = (Components::NONE, Fx::ZERO);
        for (axle, &share) in shares[..self.axle_count].iter().enumerate() {
            acting |= self.solve_open(axle..axle + 1, share, shafts, seconds);
            speed += self.engine.speed * share;
        }
        self.engine.speed = speed.min(FASTEST);
        acting
    }

    /// Drives some of the axles through an open centre, with a `share` of the motor.
    #[inline]
    pub(super) fn solve_open(
        &mut self,
        driven: Range<usize>,
        share: Fx,
        shafts: &mut [[Shaft; 2]],
        seconds: Fx,
    ) -> Components {
        let (axles, shafts) = (&self.axles[driven.clone()], &mut shafts[driven.clone()]);
        let fired = self.engine.firing * seconds;
        let free = (self.engine.speed + fired - self.engine.drag() * seconds).max(Fx::ZERO);
        let deliver = |shafts: &[[Shaft; 2]], moved: &[Option<Fx>]| match &self.motor {
            _ if self.ratio.is_zero() && self.motor.is_some() => Delivery::default(),
            Some(motor) => {
                let load = Load::of_a_motor(axles, shafts, moved, share);
                motor.deliver(&load, self.efficiency, load.allowed(self.slip_share), seconds)
            }
            None => self.through_clutch(axles, shafts, moved, free, seconds),
        };

        // First as if every limited differential held; then again, with those that cannot slipping.
        let mut moved = [None; Self::MAX_AXLES];
        moved.iter_mut().zip(axles).for_each(|(moved, axle)| *moved = (!axle.is_tied()).then_some(Fx::ZERO));
        let mut delivery = deliver(shafts, &moved);
        let mut slips = false;
        for ((axle, pair), moved) in axles.iter().zip(&*shafts).zip(&mut moved) {
            if axle.kind != DifferentialKind::Limited {
                continue;
            }
            let impulse = delivery.impulse * axle.leverage;
            let needed = equaliser(pair, impulse);
            let most = (axle.preload * seconds + axle.lock * impulse.abs()).half();
            if needed.abs() > most {
                (*moved, slips) = (Some(needed.limit(most)), true);
            }
        }
        if slips {
            delivery = deliver(shafts, &moved);
        }
        for (index, ((axle, pair), moved)) in driven.zip(axles.iter().zip(shafts).zip(moved)) {
            let impulse = delivery.impulse * axle.leverage;
            let moved = match axle.kind {
                DifferentialKind::Direct if self.clutch.capacity.is_positive() => self.decoupler(axle, pair, impulse),
                _ => moved.unwrap_or_else(|| equaliser(pair, impulse)),
            };
            pair[0].impulse = impulse.half() - moved;
            pair[1].impulse = impulse.half() + moved;
            self.given.wheels[index][0] += pair[0].impulse;
            self.given.wheels[index][1] += pair[1].impulse;
        }

        let speed = delivery.source_speed;
        if let Some(motor) = &self.motor {
            self.given.gearbox += delivery.impulse * share * self.ratio;
            self.given.motor += delivery.field * share;
            self.given.energy += motor.energy_for(delivery.work * share);
            self.engine.speed = speed.abs().min(FASTEST);
        } else {
            self.given.gearbox += delivery.impulse * self.ratio;
            // The rev limiter takes back only what firing gave, and the governor adds only what the engine has.
            let speed = speed.min(self.engine.top_speed.max(speed - fired));
            self.engine.speed =
                speed.max(self.engine.idle_speed.min(speed + self.engine.idling * seconds)).clamp(Fx::ZERO, FASTEST);
        }
        delivery.acting
    }

    /// What the clutch passes in a substep. `free` is the speed that the engine would reach by itself.
    #[inline]
    fn through_clutch(
        &self,
        axles: &[DrivenAxle],
        shafts: &[[Shaft; 2]],
        moved: &[Option<Fx>],
        free: Fx,
        seconds: Fx,
    ) -> Delivery {
        if self.ratio.is_zero() || self.clutch.capacity.is_zero() {
            return Delivery { source_speed: free, ..Delivery::default() };
        }
        let load = Load::of(axles, shafts, moved);
        let speed = load.speed;
        let efficiency = if free > speed { self.efficiency } else { Fx::ONE };
        let mobility = load.mobility * efficiency;
        let mut impulse = ((free - speed) / (self.engine.mobility + mobility)).limit(self.clutch.capacity * seconds);
        let mut engine_speed = free - impulse * self.engine.mobility;
        if let Some(bite) = self.clutch.bite.filter(|&bite| impulse.is_positive() && engine_speed < bite) {
            engine_speed = bite.min(free);
            impulse = (free - engine_speed) / self.engine.mobility;
        }

        // TCS cuts the torque, so the engine loses what the wheels no longer gain.
        let allowed = load.allowed(self.slip_share);
        let reached = speed + mobility * impulse;
        let cut = impulse.is_positive() && mobility.is_positive() && allowed.is_some_and(|allowed| reached > allowed);
        if let Some(allowed) = allowed.filter(|_| cut) {
            impulse = (allowed - speed).max(Fx::ZERO).div_within(mobility, impulse);
            let slowed = engine_speed - (reached - speed - mobility * impulse);
            engine_speed = slowed.max(self.clutch.bite.unwrap_or_default().min(engine_speed));
        }
        let acting = Components::TCS.when(cut);
        Delivery { impulse: impulse * efficiency, source_speed: engine_speed, acting, ..Delivery::default() }
    }

    /// The impulse between a direct axle's wheels that gives each its own half of the engine's inertia.
    fn decoupler(&self, axle: &DrivenAxle, [left, right]: &[Shaft; 2], impulse: Fx) -> Fx {
        let parting = difference(left, right, impulse) - (left.spin_before - right.spin_before);
        let give = self.engine.mobility.div_within(axle.leverage.half().squared(), Load::MOST_MOBILITY);
        parting / (give + left.mobility + right.mobility)
    }
}

/// How much faster the left wheel would turn than the right, if they shared `impulse` evenly.
#[inline]
fn difference(left: &Shaft, right: &Shaft, impulse: Fx) -> Fx {
    left.spin - right.spin + (left.mobility - right.mobility) * impulse.half()
}

/// The impulse from an axle's left wheel to its right that makes them turn alike.
#[inline]
fn equaliser([left, right]: &[Shaft; 2], impulse: Fx) -> Fx {
    /// Far more than any wheel can take. It bounds the impulse between two that hardly give way.
    const MOST: Fx = fx!(100);
    let both = left.mobility + right.mobility;
    if both.is_positive() { difference(left, right, impulse).div_within(both, MOST) } else { Fx::ZERO }
}
