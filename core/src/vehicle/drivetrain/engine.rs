//! The engine: its torque for the tick, and starting and stopping.

use super::{GearboxState, PER_RPM, RPM};
use crate::definition::definition;
use crate::math::{Curve, Fx, Packed};
use crate::vehicle::{Buttons, Components, Context, Controls, Notice};
use crate::{Invalid, curve, fx};
use alloc::format;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// Below this share of its idle speed, an engine stalls.
const STALL: Fx = fx!(0.4);
/// The fastest that anything can turn an engine, in rad/s.
pub(super) const FASTEST: Fx = fx!(10000);

definition! {
    /// A combustion engine. Its torque is `throttle · curve − (1 − throttle) · braking`.
    pub struct EngineDef {
        /// Points `[rpm, N·m]` at full throttle.
        torque: Curve = curve![(1000, 150), (4000, 220), (6500, 180)],
        /// The speed that it holds by itself.
        idle_rpm: Fx = fx!(850) => [100, 6000, "rpm"],
        /// The speed at which the rev limiter cuts fuel.
        max_rpm: Fx = fx!(6500) => [500, 25000, "rpm"],
        /// With the flywheel.
        inertia: Fx = fx!(0.18) => [0.002, 200, "kg·m²"],
        /// Engine braking at `max_rpm`, as a share of the peak torque. It falls in proportion to the speed.
        braking: Fx = fx!(0.2) => [0, 1, ""],
        /// The share of the throttle that full brake takes away while in gear. At 0, a strong engine can beat the brakes.
        brake_override: Fx = fx!(1) => [0, 1, ""],
        /// How long the starter takes.
        start_time: Fx = fx!(0.6) => [0, 10, "s"],
    }
}

impl EngineDef {
    pub(crate) fn validate(&self, mass: Fx) -> Result<(), Invalid> {
        self.check_ranges()?;
        self.torque.validate("torque", [fx!(30000), fx!(100000)], ["rpm", "N·m"])?;
        let problem =
            format!("is {}; it must be at least 1.5 times idle_rpm, which is {}", self.max_rpm, self.idle_rpm);
        Invalid::unless(self.max_rpm >= self.idle_rpm * fx!(1.5), "max_rpm", &problem)?;
        let peak = self.torque.peak()[1];
        let problem = format!("peaks at {peak} N·m; for this mass it must be above 0 and at most {}", mass * 10);
        Invalid::unless(peak.is_positive() && peak <= mass * 10, "torque", &problem)?;
        let least = (mass / 1_000_000).max(peak / 100_000);
        Invalid::range("inertia", self.inertia, least, mass / 10, "kg·m² for this mass and torque")
    }

    /// Whether the rev limiter cuts fuel.
    #[inline]
    pub(super) fn is_over_revving(&self, rpm: Fx) -> bool {
        rpm > self.max_rpm - Fx::ONE
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct EngineState {
    /// In rad/s.
    pub(crate) speed: Fx,
    /// The throttle pedal, as the preset has smoothed it.
    pub(crate) pedal: Packed<30>,
    /// The turbo's, from 0 to 1.
    pub(crate) boost: Packed<30>,
    /// The share of its full torque that it gave in the last tick.
    pub(crate) load: Packed<30>,
    /// Ticks until the starter has it running; 0 if the starter is off.
    pub(super) starter_ticks: u16,
    pub(crate) running: u16,
}

impl EngineState {
    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        Invalid::range("speed", self.speed, Fx::ZERO, FASTEST, "rad/s")?;
        Invalid::range("boost", self.boost.get(), Fx::ZERO, Fx::ONE, "")
    }

    /// Works the key, the starter and stalling, and returns whether the engine fires.
    #[inline]
    pub(super) fn ignite(
        &mut self,
        car: &Context<'_>,
        pressed: Buttons,
        fuelled: bool,
        report: &mut dyn FnMut(Notice),
    ) -> bool {
        if !car.runs(Components::ENGINE) {
            // It keeps its key, and picks up again when it is enabled.
            self.starter_ticks = self.starter_ticks.max(self.running);
            return false;
        }
        let def = &car.setup.def.engine;
        let idle = def.idle_rpm * PER_RPM;
        let was_running = self.running != 0;
        if pressed.contains(Buttons::IGNITION) {
            let starts = !was_running && self.starter_ticks == 0;
            self.running = 0;
            self.starter_ticks = if starts { car.clock.ticks(def.start_time) + 1 } else { 0 };
        }
        if self.starter_ticks > 0 {
            self.starter_ticks -= 1;
            self.running = (self.starter_ticks == 0).into();
            self.speed = self.speed.max(if self.running != 0 && fuelled { idle } else { idle / 4 });
        }
        let running = self.running != 0 && fuelled && self.speed > idle * STALL;
        self.running = running.into();
        if running != was_running {
            report(if running { Notice::EngineStarted } else { Notice::EngineStopped });
        }
        running
    }

    pub(super) fn rpm(&self) -> Fx {
        self.speed * RPM
    }
}

/// How far the throttle opens for the pedals. In gear, the brake takes some of it away.
#[inline]
pub(super) fn throttle(car: &Context<'_>, controls: &Controls, gearbox: &GearboxState) -> Fx {
    let in_gear = gearbox.gear != 0 && controls.clutch < Fx::ONE && car.runs(Components::BRAKES);
    let overridden = if in_gear { controls.brake * car.setup.def.engine.brake_override } else { Fx::ZERO };
    controls.throttle * (Fx::ONE - overridden)
}

/// The engine through one tick. Speeds are in rad/s, and torques are over its inertia, in rad/s².
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Crank {
    pub(crate) speed: Fx,
    pub(super) throttle: Fx,
    pub(super) firing: Fx,
    /// With the throttle shut.
    pub(super) braking: Fx,
    /// The most that the governor adds to hold idle; 0 if the engine is dead.
    pub(super) idling: Fx,
    pub(super) idle_speed: Fx,
    pub(super) top_speed: Fx,
    /// The speed that a unit impulse for each kilogram of the car adds.
    pub(super) mobility: Fx,
}

/// What the engine burns to give in one tick, in N·m.
#[derive(Clone, Copy)]
pub(super) struct Combustion {
    /// By its curve alone.
    pub(super) full: Fx,
    /// With the throttle, turbo, nitrous and upgrades.
    pub(super) given: Fx,
}

impl Crank {
    /// What its own friction and pumping slow it by, in rad/s².
    #[inline]
    pub(super) fn drag(&self) -> Fx {
        self.braking * (Fx::ONE - self.throttle)
    }

    /// How fast it would gain speed with the clutch open, in rad/s².
    #[cfg(feature = "std")]
    pub(crate) fn acceleration(&self) -> Fx {
        self.firing - self.drag()
    }

    /// `fires` is false for a dead engine.
    #[inline]
    pub(super) fn new(car: &Context<'_>, state: &EngineState, fires: bool, throttle: Fx, torque: Combustion) -> Self {
        let (def, model) = (&car.setup.def.engine, &car.setup.model.drivetrain);
        // A dead engine has its compression to work against at any speed.
        let braking_rpm = if fires { state.rpm() } else { state.rpm().max(def.max_rpm.half()) };
        Self {
            speed: state.speed,
            throttle,
            firing: torque.given * model.inverse_inertia,
            braking: model.braking_per_rpm * braking_rpm * model.inverse_inertia,
            idling: if fires { torque.full.max(model.peak_torque / 4) * model.inverse_inertia } else { Fx::ZERO },
            idle_speed: def.idle_rpm * PER_RPM,
            top_speed: def.max_rpm * PER_RPM,
            mobility: model.mobility,
        }
    }

    /// Eases the throttle to a share of itself, for an aid.
    pub(super) fn ease(&mut self, share: Fx) {
        self.firing *= share;
        self.throttle *= share;
    }

    /// Brings a running engine toward a speed that it should have in so many ticks.
    pub(super) fn match_revs(&mut self, wanted: Fx, ticks: u16) {
        if self.idling.is_positive() {
            let wanted = wanted.clamp(self.idle_speed, self.top_speed);
            self.speed = (self.speed + (wanted - self.speed) / i32::from(ticks)).min(FASTEST);
        }
    }
}
