//! The gearbox: which gear is in, and when an automatic changes it.

use super::{EngineDef, EngineState, GearboxState, PER_RPM};
use crate::body::GRAVITY;
use crate::definition::definition;
use crate::math::Fx;
use crate::vehicle::{CarState, Components, Context, Controls, Gear, Notice, Setup};
use crate::{Invalid, fx};
use alloc::vec;
use alloc::vec::Vec;
use serde::{Deserialize, Serialize};

/// Reverse goes in only below this forward speed, in m/s.
const REVERSE_SPEED: Fx = fx!(2);
/// How long an automatic stays in a gear at least, in s, unless the engine runs out of range.
const HOLD_TIME: Fx = fx!(1);
/// How fast the demand follows the pedals up and down, in 1/s. Slowly down, so that a lift brings no upshift.
const DEMAND_RISE: Fx = fx!(3);
const DEMAND_FALL: Fx = fx!(0.5);
/// With no demand and with full demand: the share of the upshift speed at which it shifts up, and the share that the
/// gear below must be under for it to shift down. The gap is wider than the extra throttle that a higher gear needs, so
/// that holding a speed never hunts.
const UP_AT: [Fx; 2] = [fx!(0.45), fx!(1)];
const DOWN_AT: [Fx; 2] = [fx!(0.28), fx!(0.8)];
/// From this slope on, an automatic takes a higher gear only if that can climb a slope steeper by as much again.
const HILL: Fx = fx!(0.03);
/// The demand at full brake, so that an automatic shifts down on the way into a bend.
const BRAKING_DEMAND: Fx = fx!(0.8);
/// How much faster than the road the engine's speed may count. Without it the engine would reach its limiter first.
const COUNTED_SLIP: Fx = fx!(1.1);
/// An early upshift must leave the engine above this many times the downshift speed, or it would be undone at once.
const UPSHIFT_MARGIN: Fx = fx!(1.15);
/// A forced downshift must leave the engine below this share of the upshift speed, for the same reason.
const DOWNSHIFT_MARGIN: Fx = fx!(0.9);
/// A gear with a speed limit of its own is used up at this share of that limit, whatever the engine has left.
const NEAR_GEAR_LIMIT: Fx = fx!(0.97);
/// The demand by which a car that is put down at speed gets its gear.
const STARTING_DEMAND: Fx = fx!(0.4);

/// How gears are chosen. In every mode the driver can ask for any gear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum GearboxMode {
    /// Only by the driver.
    Manual,
    /// By itself; and the brake, pressed anew at a standstill, reverses.
    Automatic,
    /// By itself in D; the direction only by the selector.
    Dnrp,
}

definition! {
    /// A stepped gearbox. During a shift no torque passes, and the engine is brought to the new gear's speed.
    pub struct GearboxDef {
        /// How gears are chosen.
        mode: GearboxMode = GearboxMode::Dnrp,
        /// 1 to 24 forward ratios, each from 0.1 to 30 and lower than the last.
        ratios: Vec<Fx> = vec![fx!(3.4), fx!(2.1), fx!(1.45), fx!(1.1), fx!(0.85)],
        /// The reverse ratio, as a positive number.
        reverse: Fx = fx!(3.2) => [0.1, 30, ""],
        /// The share of the engine's torque that reaches the wheels.
        efficiency: Fx = fx!(0.9) => [0.1, 1, ""],
        /// How long a shift takes.
        shift_time: Fx = fx!(0.25) => [0, 5, "s"],
        /// Where it shifts up at full throttle; by default at 95% of the rev limit.
        upshift_rpm: Option<Fx> = None => [200, 25000, "rpm"],
        /// Where it shifts down whatever the throttle; by default at 1.2 times idle.
        downshift_rpm: Option<Fx> = None => [100, 25000, "rpm"],
        /// What low range multiplies every ratio by. Without it there is no low range.
        low_range: Option<Fx> = None => [1, 10, ""],
        /// Whether an automatic keeps to a low gear downhill while the throttle is off, so that the engine brakes.
        holds_downhill: bool = false,
    }
}

impl GearboxDef {
    /// The most forward gears.
    pub const MAX_GEARS: usize = 24;

    pub(crate) fn validate(&self, engine: &EngineDef) -> Result<(), Invalid> {
        self.check_ranges()?;
        Invalid::unless(!self.ratios.is_empty(), "ratios", "is empty; give at least one gear")?;
        Invalid::count("ratios", self.ratios.len(), Self::MAX_GEARS)?;
        let mut last = None;
        Invalid::each("ratios", &self.ratios, |&ratio| {
            Invalid::range("", ratio, fx!(0.1), fx!(30), "")?;
            let in_order = last.replace(ratio).is_none_or(|last| ratio < last);
            Invalid::unless(in_order, "", "is not lower than the ratio before it; list them from first gear up")
        })?;
        let [down, up] = self.shift_points(engine);
        Invalid::range(
            "upshift_rpm",
            up,
            engine.idle_rpm,
            engine.max_rpm - Fx::ONE,
            "rpm, between idle and the rev limit",
        )?;
        Invalid::unless(down < up, "downshift_rpm", "must be below upshift_rpm")
    }

    /// The rpm at which it must shift down, and up.
    fn shift_points(&self, engine: &EngineDef) -> [Fx; 2] {
        [
            self.downshift_rpm.unwrap_or(engine.idle_rpm * fx!(1.2)),
            self.upshift_rpm.unwrap_or(engine.max_rpm * fx!(0.95)),
        ]
    }
}

impl Setup<'_> {
    fn top_gear(&self) -> i8 {
        self.def.gearbox.ratios.len() as i8
    }

    /// The ratio of a gear; negative in reverse.
    pub(crate) fn ratio(&self, gear: i8) -> Fx {
        let gearbox = &self.def.gearbox;
        let ratio = match gear {
            ..0 => -gearbox.reverse,
            0 => Fx::ZERO,
            _ if gear == self.top_gear() && self.fitted.top_speed > Fx::ONE => {
                gearbox.ratios[gear as usize - 1] / self.fitted.top_speed
            }
            _ => gearbox.ratios[gear as usize - 1],
        };
        gearbox.low_range.filter(|_| self.running.contains(Components::LOW_RANGE)).map_or(ratio, |low| ratio * low)
    }

    /// The gearbox's output rpm at a road speed, were no wheel slipping.
    pub(crate) fn output_rpm(&self, speed: Fx) -> Fx {
        speed * self.model.drivetrain.rpm_per_speed * self.fitted.wheels.radius.recip()
    }

    /// The gear that an automatic takes next, from `gear`, at an output rpm and a demand from 0 to 1. While the last
    /// shift is `held`, it shifts only to keep the engine within its range.
    fn automatic_gear(&self, mut gear: i8, output: Fx, demand: Fx, held: bool) -> i8 {
        let (engine, preset) = (&self.def.engine, &self.preset.def);
        let [lowest, own] = self.def.gearbox.shift_points(engine);
        let by_preset = preset.upshift_rpm.or(preset.upshift.map(|share| share * engine.max_rpm));
        let highest = by_preset.map_or(own, |rpm| rpm.clamp(lowest * fx!(1.2), engine.max_rpm * fx!(0.99)));
        let [up_at, down_at] = [UP_AT, DOWN_AT].map(|[calm, eager]| highest * calm.lerp(eager, demand));
        let rpm = |gear: i8| output * self.ratio(gear);
        // The rpm that counts in a gear: the engine's, or more where the gear nears its speed limit.
        let used = |gear: i8| match self.gear_limit(gear) {
            Some(limit) => rpm(gear).max(highest * output.div_within(self.output_rpm(limit) * NEAR_GEAR_LIMIT, fx!(2))),
            None => rpm(gear),
        };
        let start = gear;
        while gear < self.top_gear()
            && (used(gear) > highest || !held && used(gear) > up_at && rpm(gear + 1) > lowest * UPSHIFT_MARGIN)
        {
            gear += 1;
        }
        while (2..=start).contains(&gear)
            && (!held && used(gear - 1) < down_at || rpm(gear) < lowest && used(gear - 1) < highest * DOWNSHIFT_MARGIN)
        {
            gear -= 1;
        }
        gear
    }

    /// Puts a new or moved car in a gear that suits a speed, with its engine running.
    pub(crate) fn start_rolling(&self, car: &mut CarState, speed: Fx) {
        if !self.def.is_powered() {
            return;
        }
        let output = self.output_rpm(speed);
        let gearbox = &mut car.gearbox;
        gearbox.gear = if speed.is_negative() { -1 } else { self.automatic_gear(1, output, STARTING_DEMAND, false) };
        gearbox.selector = if speed.is_negative() { Gear::Reverse } else { Gear::Drive }.code();
        (gearbox.shift_ticks, gearbox.hold_ticks, gearbox.pedals_swapped) = (0, 0, 0);
        gearbox.demand.set(STARTING_DEMAND);
        car.engine.speed =
            (output * self.ratio(gearbox.gear)).clamp(self.def.engine.idle_rpm, self.def.engine.max_rpm) * PER_RPM;
        (car.engine.running, car.engine.starter_ticks) = (1, 0);
    }
}

impl GearboxState {
    /// Counts down a shift, and begins the next if the driver or the automatic wants another gear.
    #[inline]
    pub(super) fn shift(
        &mut self,
        car: &Context<'_>,
        controls: &Controls,
        engine: &EngineState,
        report: &mut dyn FnMut(Notice),
    ) {
        self.shift_ticks = self.shift_ticks.saturating_sub(1);
        self.hold_ticks = self.hold_ticks.saturating_sub(1);
        let demand = self.demand.get();
        let is_descending =
            car.setup.def.gearbox.holds_downhill && car.motion.slope < -HILL && controls.throttle.is_zero();
        let pedal = controls.throttle.max(if is_descending { BRAKING_DEMAND } else { controls.brake * BRAKING_DEMAND });
        let rate = if pedal < demand { DEMAND_FALL } else { DEMAND_RISE };
        self.demand.set(demand.approach(pedal, rate * car.clock.seconds));
        if !car.runs(Components::GEARBOX) {
            return;
        }
        self.select(controls);
        let gear = self.wanted_gear(car, engine);
        if gear != self.gear {
            let time = car.setup.preset.def.shift_time.unwrap_or(car.setup.def.gearbox.shift_time);
            self.gear = gear;
            self.shift_ticks = if gear == 0 { 0 } else { car.clock.ticks(time) };
            self.hold_ticks = car.clock.ticks(time + HOLD_TIME);
            report(Notice::GearChanged(gear));
        }
    }

    fn wanted_gear(&self, car: &Context<'_>, engine: &EngineState) -> i8 {
        let (setup, speed) = (&car.setup, car.motion.velocity.z);
        let (output, demand) = (setup.output_rpm(speed), self.demand.get());
        match self.selector() {
            Gear::Park | Gear::Neutral => 0,
            Gear::Reverse => -i8::from(self.gear < 0 || speed < REVERSE_SPEED),
            Gear::Number(number) => number.min(setup.top_gear() as u8) as i8,
            Gear::Drive if self.gear <= 0 => setup.automatic_gear(1, output, demand, false),
            Gear::Drive if setup.def.gearbox.mode == GearboxMode::Manual || self.is_shifting() => self.gear,
            Gear::Drive => {
                // The road speed decides, so that spinning or locked wheels bring no shift.
                let by_engine = engine.rpm() * setup.ratio(self.gear).recip();
                let output = by_engine.clamp(output, output * COUNTED_SLIP);
                let next = setup.automatic_gear(self.gear, output, demand, self.hold_ticks > 0);
                let climbs = |&gear: &i8| self.climbs(car, engine, gear, output);
                (self.gear + 1..=next).rev().find(climbs).unwrap_or(next.min(self.gear))
            }
        }
    }

    /// Whether a gear would keep up the car's speed on its slope, as it is being driven. One that would not has to be
    /// given up again, over and over.
    fn climbs(&self, car: &Context<'_>, engine: &EngineState, gear: i8, output: Fx) -> bool {
        let (setup, slope) = (&car.setup, car.motion.slope);
        if slope < HILL {
            return true;
        }
        let (def, model) = (setup.def, setup.model);
        let ratio = setup.ratio(gear);
        let rpm = (output * ratio).min(def.engine.max_rpm);
        let boost = def.turbo.as_ref().map_or(Fx::ZERO, |turbo| turbo.boost * engine.boost.get());
        let full = def.engine.torque.at(rpm) * (Fx::ONE + boost) * setup.fitted.torque;
        let torque = (-model.drivetrain.braking_per_rpm * rpm).lerp(full, self.demand.get()) * def.gearbox.efficiency;
        torque * model.inverse_mass * ratio * setup.output_rpm(PER_RPM) > GRAVITY * (slope + HILL)
    }
}
