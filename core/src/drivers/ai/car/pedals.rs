//! Throttle, brake and nitrous for an acceleration, within what the tyres have left from cornering.

use super::steering::PEAK_SLIPS;
use super::{Demand, End, FORWARD, FRONT, Handling, Mind, REAR, SIDEWAYS};
use crate::body::GRAVITY;
use crate::fx;
use crate::math::Fx;
use crate::vehicle::{Components, Input, Pull};

/// It drives with this share of the tyres' grip. Traction control catches what is too much, so with that it asks more.
const TRACTION_SHARE: Fx = fx!(0.88);
const ASSISTED_TRACTION_SHARE: Fx = fx!(1.15);
/// It brakes with at most this share of what locks a wheel, or with ABS this.
const BRAKING_SHARE: Fx = fx!(0.97);
const ASSISTED_BRAKING_SHARE: Fx = fx!(1.2);
/// Whatever its tyres are doing, it may accelerate this much beyond holding its speed, in m/s².
const LEAST_ACCELERATION: Fx = fx!(0.4);
/// It opens the throttle no faster than this, per second.
const THROTTLE_RATE: Fx = fx!(4);
/// It does not move its foot for less than this, in m/s².
const PLAY: Fx = fx!(0.2);
/// Nor does it press on for this much more while it is held up, since it would only have to lift again.
const PLAY_IN_TRAFFIC: Fx = fx!(0.15);
/// How fast a pedal is held back while tyres slide, and how fast it is given back, per second.
const CUTTING: Fx = fx!(4);
const RESTORING: Fx = fx!(0.7);
/// The largest shares of the throttle and the brake that are held back.
const MOST_THROTTLE_CUT: Fx = fx!(0.9);
const MOST_BRAKE_CUT: Fx = fx!(0.6);
/// It starts to lift when the rear tyres' slip angle is this share of their best, and has lifted fully at this.
const OVERSTEER_FROM: Fx = fx!(0.8);
const OVERSTEER_FULL: Fx = fx!(1.5);
/// At this share it has spun, and only brakes.
const SPUN: Fx = fx!(4);
/// Below this speed, in m/s, it holds the car on the brake unless it wants to move off.
const STOPPING_SPEED: Fx = fx!(0.7);
/// It opens the nitrous once the tank is this full, and only from this pace.
const NITROUS_RESERVE: Fx = fx!(0.4);
const NITROUS_PACE: Fx = fx!(0.85);
/// It also waits for this many times the traction that the boost needs.
const NITROUS_TRACTION: Fx = fx!(1.15);
/// A wheel spins from this many times the slip at which it grips best, measured against at least this speed in m/s.
const SPINNING_SLIP: Fx = fx!(1.7);
const LEAST_SLIP_SPEED: Fx = fx!(6);
/// The slip of a wheel that locks counts as this share of that of one that spins.
const LOCKING_WEIGHT: Fx = fx!(0.8);

#[derive(Default)]
pub(super) struct Pedals {
    /// From 0 to 1.
    pub(super) throttle: Fx,
    pub(super) brake: Fx,
    pub(super) nitrous: bool,
    /// What the tyres will then push the car with, in m/s².
    pub(super) push: Fx,
}

/// What the driver feels of the wheels in the last tick.
#[derive(Default)]
struct Feel {
    /// By how much the fastest tread outruns the car, and the slowest lags it, in m/s.
    spinning: Fx,
    locking: Fx,
    /// What soft ground takes, in m/s².
    resistance: Fx,
}

impl Handling<'_> {
    pub(super) fn pedals(&self, demand: &Demand, before: Input, seconds: Fx, mind: &mut Mind) -> Pedals {
        let Self { motion, setup, .. } = self;
        let per_brakes = self.brakes.deceleration.max(fx!(0.1)).recip();
        let is_stopping = motion.speed < STOPPING_SPEED && (demand.has_arrived || !demand.acceleration.is_positive());
        if motion.speed < fx!(-1) || is_stopping {
            let brake = (self.braking_limit(&self.ends, self.ground) * GRAVITY * per_brakes).clamp(fx!(0.3), Fx::ONE);
            return Pedals { brake, ..Pedals::default() };
        }
        let feel = self.feel();
        let [throttle_cut, brake_cut] = self.hold_back(&feel, seconds, mind);
        let rear_peak = self.ends[REAR].tyre.peak_slip[SIDEWAYS].clamp(PEAK_SLIPS[0], PEAK_SLIPS[1]);
        let sliding = self.tail_slip.abs() * rear_peak.recip() * self.speed.ramp(fx!(2), fx!(6));
        let oversteer = sliding.ramp(OVERSTEER_FROM, OVERSTEER_FULL);
        // By the path that is asked for, which is steadier than the yaw rate and comes sooner.
        let cornering = (demand.curvature.limit(Fx::ONE) * self.speed.squared() + GRAVITY * demand.bank).abs();
        let resistance = feel.resistance + self.air.drag * self.speed.squared() + GRAVITY * motion.climb;

        let pull = self.pull();
        let span = (pull.open + pull.shut).max(fx!(0.1));
        let traction = self.traction(cornering, resistance) * (Fx::ONE - throttle_cut);
        let most = traction.min(pull.open * (Fx::ONE + self.pace).half()).lerp(-pull.shut, oversteer);
        let push = demand.acceleration + resistance;
        // A car that cannot turn as it is asked to has that much more grip for braking.
        let turning = cornering.min((motion.yaw_rate * self.speed + GRAVITY * demand.bank).abs() * fx!(1.05));
        let hardest = if push < -pull.shut { self.hardest_braking(turning, sliding > SPUN) } else { pull.shut };
        let hardest = (hardest * (Fx::ONE - brake_cut) * (Fx::ONE - oversteer.half())).max(pull.shut);
        let push = push.min(most).max(-hardest);

        // One scale for both pedals, on which the foot has some play.
        let pedal_for = |push: Fx| (push + pull.shut) * if push < -pull.shut { per_brakes } else { span.recip() };
        let last = Input::pedal_value(before.throttle) - Input::pedal_value(before.brake);
        let patience = PLAY + PLAY_IN_TRAFFIC * mind.keenness.get().clamp_unit();
        let pedal = match pedal_for(push) {
            wanted if wanted >= fx!(0.99) => Fx::ONE,
            wanted if wanted.is_positive() && last.is_negative() => wanted,
            _ => last.clamp(pedal_for(push - patience), pedal_for(push + PLAY)),
        };
        let throttle = pedal.min(last.max(Fx::ZERO) + THROTTLE_RATE * seconds).clamp_unit();
        let boost = setup.def.nitrous.as_ref().map_or(Fx::ZERO, |nitrous| nitrous.boost);
        // It waits for more than it needs to go on, so that the button does not flutter.
        let [reserve, spare] =
            if before.nitrous > 0 { [Fx::ZERO, Fx::ONE] } else { [NITROUS_RESERVE, NITROUS_TRACTION] };
        let nitrous = demand.is_flat_out
            && throttle == Fx::ONE
            && self.pace >= NITROUS_PACE
            && traction > pull.open * (Fx::ONE + boost) * spare
            && self.car.nitrous().is_some_and(|tank| tank > reserve);
        Pedals { throttle, brake: (-pedal).clamp_unit(), nitrous, push }
    }

    /// In the gear that it is in or taking, and at the revs that the road gives.
    fn pull(&self) -> Pull {
        let def = self.setup.def;
        let gear = self.car.gear().max(1);
        if !def.is_powered() {
            return Pull::default();
        }
        let rpm = (self.setup.output_rpm(self.speed) * self.setup.ratio(gear)).min(def.engine.max_rpm);
        // While the clutch slips, the engine runs faster than the wheels and does not brake them.
        let pull = self.setup.pull(gear, rpm.max(self.car.rpm().min(def.engine.max_rpm.half())), self.car.boost());
        if rpm < def.engine.idle_rpm { Pull { shut: Fx::ZERO, ..pull } } else { pull }
    }

    fn feel(&self) -> Feel {
        let surfaces = &self.world.definitions().catalogue.surfaces;
        let mut feel = Feel { resistance: self.setup.def.tyre.rolling_resistance * GRAVITY, ..Feel::default() };
        for (index, wheel) in self.car.wheel_rows().iter().enumerate() {
            let Some(surface) = wheel.surface().and_then(|surface| surfaces.get(usize::from(surface))) else {
                continue;
            };
            let radius = self.setup.radius(index, wheel.flat != 0);
            feel.resistance += surface.rolling_resistance * self.setup.rest_load(index);
            if surface.damping.is_positive() {
                let damping = (surface.damping * self.setup.model.inverse_mass).div_within(radius.squared(), fx!(20));
                feel.resistance += (damping * self.speed).min(GRAVITY);
            }
            let slip = wheel.spin * radius - self.motion.speed;
            feel.spinning = feel.spinning.max(slip);
            feel.locking = feel.locking.max(-slip);
        }
        feel
    }

    /// The shares of the throttle and of the brake to hold back, for wheels that spin or lock although the model says
    /// that they should not.
    fn hold_back(&self, feel: &Feel, seconds: Fx, mind: &mut Mind) -> [Fx; 2] {
        // In a bend the outer wheels go faster than the car, and the inner ones slower.
        let peak = self.ends[REAR].tyre.peak_slip[FORWARD].clamp(PEAK_SLIPS[0], PEAK_SLIPS[1]);
        let turning = self.motion.yaw_rate.abs() * self.setup.def.chassis.size.x.half();
        let per_allowed = (peak * self.speed.max(LEAST_SLIP_SPEED) * SPINNING_SLIP + turning).recip();
        let stepped = |cut: Fx, slip: Fx, most: Fx| {
            let excess = slip * per_allowed - Fx::ONE;
            let rate = if excess.is_positive() { CUTTING * excess.clamp(fx!(0.2), Fx::ONE) } else { -RESTORING };
            (cut + rate * seconds).clamp(Fx::ZERO, most)
        };
        mind.throttle_cut.set(stepped(mind.throttle_cut.get(), feel.spinning, MOST_THROTTLE_CUT));
        mind.brake_cut.set(stepped(mind.brake_cut.get(), feel.locking * LOCKING_WEIGHT, MOST_BRAKE_CUT));
        [mind.throttle_cut.get(), mind.brake_cut.get()]
    }

    /// The share of an end's grip that this much cornering takes.
    fn usage(&self, end: usize, cornering: Fx) -> Fx {
        (cornering * (self.ends[end].peak(SIDEWAYS) * self.ground * GRAVITY).max(fx!(0.05)).recip()).min(Fx::ONE)
    }

    /// The most that the driven tyres should push, in m/s², beside so much cornering and against so much resistance.
    fn traction(&self, cornering: Fx, resistance: Fx) -> Fx {
        let setup = &self.setup;
        let usages = [FRONT, REAR].map(|end| self.usage(end, cornering));
        let lever = setup.def.chassis.mass_height * setup.wheelbase().recip();
        let share = if setup.running.contains(Components::TCS) { ASSISTED_TRACTION_SHARE } else { TRACTION_SHARE };
        let of_axle = |axle: usize| {
            let end = if setup.def.axle[axle].offset.is_positive() { FRONT } else { REAR };
            let usage = usages[end];
            // The help of traction control fades in a bend, where the slip that it allows costs side force.
            let grip = self.ends[end].peak(FORWARD) * self.ground * share.lerp(TRACTION_SHARE, usage);
            let grip = grip * (Fx::ONE - usage.squared()).sqrt();
            // Pushing moves weight to the rear: F = μ·(w·g ± h·F / L).
            let transfer = (grip * lever).min(fx!(0.4));
            let loading = if end == FRONT { Fx::ONE + transfer } else { Fx::ONE - transfer };
            grip * setup.weight_share(axle) * GRAVITY * loading.recip()
        };
        if setup.def.tracks.is_some() {
            return (0..setup.def.axle.len()).map(of_axle).sum::<Fx>().max(resistance + LEAST_ACCELERATION);
        }
        let by_driven: Fx = setup.def.differential.iter().map(|each| of_axle(each.axle.into())).sum();
        // The front tyres need the weight that is left on them to hold the bend.
        let by_steered = (Fx::ONE - usages[FRONT]) * setup.weight_share(0) * GRAVITY * lever.max(fx!(0.02)).recip();
        let holding = resistance.max(Fx::ZERO);
        by_driven.min(holding + by_steered * fx!(1.3)).max(holding.min(GRAVITY / 4) + LEAST_ACCELERATION)
    }

    /// The most that the tyres should brake, in m/s², beside so much cornering.
    fn hardest_braking(&self, cornering: Fx, has_spun: bool) -> Fx {
        /// What it keeps of its braking at the limit of cornering.
        const LEAST_SHARE: Fx = fx!(0.4);
        let share = if self.setup.running.contains(Components::ABS) { ASSISTED_BRAKING_SHARE } else { BRAKING_SHARE };
        let usage = if has_spun { Fx::ZERO } else { self.usage(FRONT, cornering).max(self.usage(REAR, cornering)) };
        let spare = (Fx::ONE - usage.squared()).sqrt().max(LEAST_SHARE);
        // The limit on locking is for a car's own weight, and grows with the downforce.
        let heaviness = self.ends[FRONT].scale[FORWARD].min(self.ends[REAR].scale[FORWARD]).max(fx!(0.05));
        let standing = self.ends.map(|end| End { scale: end.scale.map(|it| it * heaviness.recip()), ..end });
        self.braking_limit(&standing, self.ground) * heaviness * GRAVITY * share.lerp(BRAKING_SHARE, usage) * spare
    }
}
