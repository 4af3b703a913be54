//! The engine, clutch and differentials within one substep.
//!
//! Each wheel says how it would answer a torque impulse τ, with its tyre and brake: `spin + mobility · τ`. The clutch is
//! then one equation, solved exactly, however heavy the engine is against the wheels in a low gear:
//!
//! `engine − j · engine_mobility = Σ leverage · (spin + mobility · leverage · efficiency · j)`

use super::DifferentialKind;
use super::clutch::Engagement;
use super::differential::DrivenAxle;
use super::engine::{Crank, FASTEST};
use crate::math::Fx;
use crate::vehicle::Components;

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

/// The drivetrain through one tick.
#[derive(Clone, Debug, Default)]
pub(crate) struct Drive {
    pub(crate) engine: Crank,
    pub(super) clutch: Engagement,
    /// 0 in neutral and during a shift.
    pub(super) ratio: Fx,
    pub(super) efficiency: Fx,
    /// The share of the surface's slip threshold that TCS allows.
    pub(crate) slip_share: Option<Fx>,
    /// The first `count` are the car's differentials, in the order of its definition.
    pub(super) axles: [DrivenAxle; Self::MAX_AXLES],
    pub(super) count: usize,
    pub(crate) given: Given,
}

/// The impulses of a tick so far, for telemetry.
#[derive(Clone, Debug, Default)]
pub(crate) struct Given {
    /// At the gearbox's output.
    pub(crate) gearbox: Fx,
    /// To the left and right wheel of each differential.
    pub(crate) wheels: [[Fx; 2]; Drive::MAX_AXLES],
}

/// An axle's mean spin and its answer to the axle's whole impulse. `moved` goes from the left wheel to the right; with
/// `None`, as much as keeps them turning alike.
#[inline]
fn carrier(left: &Shaft, right: &Shaft, moved: Option<Fx>) -> (Fx, Fx) {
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

/// What the clutch did.
struct Clutched {
    /// The impulse that reaches the gearbox's output side, before its ratio.
    delivered: Fx,
    engine_speed: Fx,
    cut: bool,
}

impl Drive {
    /// The most driven axles.
    pub(crate) const MAX_AXLES: usize = 4;

    pub(crate) fn is_powered(&self) -> bool {
        self.count > 0
    }

    /// Steps the engine, and writes each driven wheel's impulse. `shafts` holds the left and right wheel of each
    /// differential. Returns the aids that stepped in.
    #[inline]
    pub(crate) fn solve(&mut self, shafts: &mut [[Shaft; 2]], seconds: Fx) -> Components {
        if self.count == 0 {
            return Components::NONE;
        }
        let (axles, fired) = (&self.axles[..self.count], self.engine.firing * seconds);
        let free = (self.engine.speed + fired - self.engine.drag() * seconds).max(Fx::ZERO);

        // First as if every limited differential held; then again, with those that cannot slipping.
        let tied = |axle: &DrivenAxle| matches!(axle.kind, DifferentialKind::Locked | DifferentialKind::Limited);
        let mut moved = self.axles.each_ref().map(|axle| (!tied(axle)).then_some(Fx::ZERO));
        let mut clutched = self.clutch(shafts, &moved, free, seconds);
        let mut slips = false;
        for ((axle, pair), moved) in axles.iter().zip(&*shafts).zip(&mut moved) {
            if axle.kind != DifferentialKind::Limited {
                continue;
            }
            let impulse = clutched.delivered * axle.leverage;
            let needed = equaliser(pair, impulse);
            let most = (axle.preload * seconds + axle.lock * impulse.abs()).half();
            if needed.abs() > most {
                (*moved, slips) = (Some(needed.limit(most)), true);
            }
        }
        if slips {
            clutched = self.clutch(shafts, &moved, free, seconds);
        }
        self.given.gearbox += clutched.delivered * self.ratio;
        for (index, ((axle, pair), moved)) in axles.iter().zip(shafts).zip(moved).enumerate() {
            let impulse = clutched.delivered * axle.leverage;
            let moved = match axle.kind {
                DifferentialKind::Direct if self.clutch.capacity.is_positive() => self.decoupler(axle, pair, impulse),
                _ => moved.unwrap_or_else(|| equaliser(pair, impulse)),
            };
            pair[0].impulse = impulse.half() - moved;
            pair[1].impulse = impulse.half() + moved;
            self.given.wheels[index][0] += pair[0].impulse;
            self.given.wheels[index][1] += pair[1].impulse;
        }

        // The rev limiter takes back only what firing gave, and the governor adds only what the engine has.
        let speed = clutched.engine_speed;
        let speed = speed.min(self.engine.top_speed.max(speed - fired));
        self.engine.speed =
            speed.max(self.engine.idle_speed.min(speed + self.engine.idling * seconds)).clamp(Fx::ZERO, FASTEST);
        Components::TCS.when(clutched.cut)
    }

    #[inline]
    fn clutch(&self, shafts: &[[Shaft; 2]], moved: &[Option<Fx>], free: Fx, seconds: Fx) -> Clutched {
        if self.ratio.is_zero() || self.clutch.capacity.is_zero() {
            return Clutched { delivered: Fx::ZERO, engine_speed: free, cut: false };
        }
        // The wheels, as the engine feels them.
        let (mut speed, mut mobility, mut rolling, mut allowance) = (Fx::ZERO, Fx::ZERO, Fx::ZERO, Fx::ZERO);
        for ((axle, [left, right]), &moved) in self.axles[..self.count].iter().zip(shafts).zip(moved) {
            let (spin, answer) = carrier(left, right, moved);
            speed += spin * axle.leverage;
            mobility += answer * axle.leverage.squared();
            rolling += (left.rolling_spin + right.rolling_spin).half() * axle.leverage;
            allowance += (left.slip_allowance + right.slip_allowance).half() * axle.leverage.abs();
        }
        let efficiency = if free > speed { self.efficiency } else { Fx::ONE };
        let mobility = mobility * efficiency;
        let mut impulse = ((free - speed) / (self.engine.mobility + mobility)).limit(self.clutch.capacity * seconds);
        let mut engine_speed = free - impulse * self.engine.mobility;
        if let Some(bite) = self.clutch.bite.filter(|&bite| impulse.is_positive() && engine_speed < bite) {
            engine_speed = bite.min(free);
            impulse = (free - engine_speed) / self.engine.mobility;
        }

        // TCS cuts the torque, so the engine loses what the wheels no longer gain.
        let allowed = self.slip_share.map(|share| rolling.max(Fx::ZERO) + allowance * share);
        let reached = speed + mobility * impulse;
        let cut = impulse.is_positive() && mobility.is_positive() && allowed.is_some_and(|allowed| reached > allowed);
        if let Some(allowed) = allowed.filter(|_| cut) {
            impulse = (allowed - speed).max(Fx::ZERO).div_within(mobility, impulse);
            let slowed = engine_speed - (reached - speed - mobility * impulse);
            engine_speed = slowed.max(self.clutch.bite.unwrap_or_default().min(engine_speed));
        }
        Clutched { delivered: impulse * efficiency, engine_speed, cut }
    }

    /// The impulse between a direct axle's wheels that gives each its own half of the engine's inertia.
    fn decoupler(&self, axle: &DrivenAxle, [left, right]: &[Shaft; 2], impulse: Fx) -> Fx {
        let parting = difference(left, right, impulse) - (left.spin_before - right.spin_before);
        let give = self.engine.mobility.div_within(axle.leverage.half().squared(), crate::fx!(100000000));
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
    let both = left.mobility + right.mobility;
    if both.is_positive() { difference(left, right, impulse).div_within(both, crate::fx!(100)) } else { Fx::ZERO }
}
