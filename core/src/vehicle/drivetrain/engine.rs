//! The engine: its torque for the tick, and starting and stopping.

use super::{PER_RPM, RPM};
use crate::definition::definition;
use crate::math::{Curve, Fx, Packed};
use crate::vehicle::{Buttons, Components, Notice, Vehicle};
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
}

impl Vehicle<'_> {
    /// Sets the torque that the engine gives through the tick.
    pub(crate) fn engine(&mut self) {
        self.rig.throttle = Fx::ZERO;
        if !self.setup.def.is_powered() {
            return;
        }
        let (def, model) = (&self.setup.def.engine, &self.setup.model.drivetrain);
        let firing = self.ignition();
        let rpm = self.state.engine.speed * RPM;
        let over_revving = rpm > def.max_rpm - Fx::ONE;
        let cut = over_revving || self.rig.acting.contains(Components::LIMITER) || self.state.gearbox.is_shifting();
        let in_gear = self.state.gearbox.gear != 0 && self.controls.clutch < Fx::ONE && self.on(Components::BRAKES);
        let overridden = if in_gear { self.controls.brake * def.brake_override } else { Fx::ZERO };
        let throttle = if firing && !cut { self.controls.throttle * (Fx::ONE - overridden) } else { Fx::ZERO };
        self.rig.acting |= Components::ENGINE.when(over_revving && firing);

        // A turbo keeps its speed through a shift or a touch of the limiter, as long as the pedal stays down.
        let boost = self.turbo(rpm, if firing { self.controls.throttle } else { Fx::ZERO });
        let gain = (Fx::ONE + boost) * (Fx::ONE + self.nitrous(throttle)) * self.setup.fitted.torque;
        let full = def.torque.at(rpm);
        // A dead engine has its compression to work against at any speed.
        let braking = model.braking_per_rpm * if firing { rpm } else { rpm.max(def.max_rpm.half()) };
        let fired = full * gain * throttle;
        if firing && !cut {
            self.burn_fuel(rpm, fired);
        }
        self.state.engine.load.set(throttle);
        self.rig.throttle = throttle;

        let drive = &mut self.rig.drive;
        drive.engine_speed = self.state.engine.speed;
        drive.firing = fired * model.inverse_inertia;
        drive.braking = braking * model.inverse_inertia;
        drive.throttle = throttle;
        drive.idling = if firing { full.max(model.peak_torque / 4) * model.inverse_inertia } else { Fx::ZERO };
        (drive.idle_speed, drive.top_speed, drive.engine_mobility) =
            (def.idle_rpm * PER_RPM, def.max_rpm * PER_RPM, model.mobility);
    }

    /// Works the key, the starter and stalling, and returns whether the engine fires.
    fn ignition(&mut self) -> bool {
        let (def, enabled, fuelled) = (&self.setup.def.engine, self.on(Components::ENGINE), self.has_fuel());
        let (engine, idle) = (&mut self.state.engine, def.idle_rpm * PER_RPM);
        if !enabled {
            // It keeps its key, and picks up again when it is enabled.
            engine.starter_ticks = engine.starter_ticks.max(engine.running);
            return false;
        }
        let (was_running, turned) = (engine.running != 0, self.controls.pressed.contains(Buttons::IGNITION));
        if turned {
            let starts = !was_running && engine.starter_ticks == 0;
            (engine.running, engine.starter_ticks) = (0, if starts { self.clock.ticks(def.start_time) + 1 } else { 0 });
        }
        if engine.starter_ticks > 0 {
            engine.starter_ticks -= 1;
            engine.running = (engine.starter_ticks == 0).into();
            engine.speed = engine.speed.max(if engine.running != 0 && fuelled { idle } else { idle / 4 });
        }
        let running = engine.running != 0 && fuelled && engine.speed > idle * STALL;
        engine.running = running.into();
        if running != was_running {
            (self.notices)(if running { Notice::EngineStarted } else { Notice::EngineStopped });
        }
        running
    }
}
