//! Driving a car: a model of what its tyres can do, and the controls that follow from it.

mod bends;
mod pedals;
mod steering;

use super::motion::Motion;
use super::{Demand, Envelope, Mind, Steering};
use crate::body::GRAVITY;
use crate::drivers::route::NO_LIMIT;
use crate::fx;
use crate::math::Fx;
use crate::vehicle::estimates::{Air, Brakes};
use crate::vehicle::{Components, Gear, GearboxMode, Input, Setup, TyreModel};
use crate::world::{Car, World};

/// The shares of the tyres' peak grip that it plans to corner and to brake with. The rest is for corrections.
const CORNERING_SHARE: Fx = fx!(0.9);
const BRAKING_SHARE: Fx = fx!(0.88);
/// The share of the cornering that would tip a rigid car over that it dares.
const TIPPING_SHARE: Fx = fx!(0.68);
/// With a trailer it dares this share of all that.
const TOWING_SHARE: Fx = fx!(0.7);
/// The envelope is exact at the present speed, or at this one if that is more, in m/s.
const LEAST_REFERENCE_SPEED: Fx = fx!(20);
/// From seeing to steering, in s.
const DELAY: Fx = fx!(0.06);
/// Steering and pedals move in steps of this many units, finer than matters and far cheaper to record.
const STEER_STEP: i16 = 32;
const PEDAL_STEP: u8 = 5;
/// Drift assistance loosens the tyres when throttle and steering both pass a little more than this.
const DRIFT_TRIGGER: Fx = fx!(0.28);
/// Below this speed, in m/s, it does not hold the throttle back for that.
const DRIFT_SPEED: Fx = fx!(5);
/// It shifts up at this share of the engine's top speed at the latest, and down only if that leaves it below this one.
const UPSHIFT: Fx = fx!(0.96);
const DOWNSHIFT: Fx = fx!(0.84);
/// It shifts down only for this many times the pull, since a shift takes time.
const WORTH_A_SHIFT: Fx = fx!(1.1);
/// From this pace it shifts an automatic itself, which would go up whenever it lifts and be too late for the exit.
const SHIFTING_PACE: Fx = fx!(0.85);

/// Indices of a car's two ends.
const FRONT: usize = 0;
const REAR: usize = 1;
/// Indices of a tyre's two curves.
const FORWARD: usize = 0;
const SIDEWAYS: usize = 1;

/// A car as its driver feels it now.
#[derive(Clone, Copy)]
pub(super) struct Handling<'a> {
    world: &'a World,
    car: &'a Car<'a>,
    motion: &'a Motion,
    setup: Setup<'a>,
    air: Air,
    /// Not below 0, in m/s.
    speed: Fx,
    /// The slip angle of the line that it turns about, in rad, positive to the left.
    tail_slip: Fx,
    /// The grip of the ground under its wheels.
    ground: Fx,
    /// The first and the last axle.
    ends: [End<'a>; 2],
    brakes: Brakes,
    /// How hard the driver tries, up to 1.
    pace: Fx,
}

/// The axle at one end of a car, at some speed.
#[derive(Clone, Copy)]
struct End<'a> {
    tyre: &'a TyreModel,
    /// What its forward and sideways curve are multiplied by to give the whole car's acceleration in g, on ground of grip 1.
    scale: [Fx; 2],
    /// Its load over that at rest.
    heaviness: Fx,
}

impl End<'_> {
    /// In g, on ground of grip 1.
    fn peak(&self, curve: usize) -> Fx {
        self.tyre.peak_grip[curve] * self.scale[curve]
    }

    /// With so much more load, as a share of that at rest.
    fn loaded(self, more: Fx) -> Self {
        let factor = (Fx::ONE + more * self.heaviness.recip()).clamp(fx!(0.3), fx!(3));
        Self { scale: self.scale.map(|scale| scale * factor), heaviness: self.heaviness * factor, ..self }
    }

    /// The slip angle at which it corners so hard while it also drives or brakes, each in g on ground of grip 1.
    fn slip_for(&self, cornering: Fx, pushing: Fx) -> Fx {
        /// It takes a tyre to this share of its peak at most, since the last of the grip costs much slip.
        const MOST_GRIP: Fx = fx!(0.98);
        let both = cornering.hypot(pushing).max(fx!(0.0001));
        let grip = (both * self.scale[SIDEWAYS].max(fx!(0.01)).recip()).min(self.tyre.peak_grip[SIDEWAYS] * MOST_GRIP);
        self.tyre.curves[SIDEWAYS].first_reaching(grip).min(steering::PEAK_SLIPS[1]) * cornering * both.recip()
    }
}

fn ends_at<'a>(setup: &Setup<'a>, air: &Air, speed_squared: Fx) -> [End<'a>; 2] {
    let axles = setup.end_axles();
    [FRONT, REAR].map(|end| {
        let tyre = setup.tyre(axles[end]);
        let heaviness = setup.heaviness(axles[end], air.downforce[end], speed_squared);
        let transfer = (tyre.peak_grip[SIDEWAYS] * setup.tipping_grip().max(fx!(0.1)).recip()).min(Fx::ONE);
        End { tyre, heaviness, scale: setup.grip_under(axles[end], heaviness, transfer).map(|grip| grip * heaviness) }
    })
}

/// The weaker end decides. In g, on ground of grip 1.
fn cornering_of(ends: &[End<'_>; 2]) -> Fx {
    ends[FRONT].peak(SIDEWAYS).min(ends[REAR].peak(SIDEWAYS)).max(fx!(0.01))
}

impl<'a> Handling<'a> {
    pub(super) fn of(world: &'a World, car: &'a Car<'a>, motion: &'a Motion, pace: Fx) -> Self {
        let mut setup = car.setup();
        if setup.def.tyre.has_condition() {
            setup.fitted.grip *= car.tyre_condition();
        }
        let air = setup.air();
        let speed = motion.speed.clamp(Fx::ZERO, NO_LIMIT);
        let ground = car.ground_grip().unwrap_or(Fx::ONE).max(fx!(0.01));
        let ends = ends_at(&setup, &air, speed.squared());
        let brakes = setup.brakes();
        // At low speed the car turns about a line that is this far ahead of the centre of mass.
        let pivot = setup.model.pivot.min(Fx::ZERO).max(setup.def.axle[setup.end_axles()[REAR]].offset);
        let tail_slip = motion.slip_angle_at(pivot);
        Self { world, car, motion, setup, air, speed, tail_slip, ground, ends, brakes, pace }
    }

    /// For a driver who does not count on this share of the grip.
    pub(super) fn envelope(&self, caution: Fx) -> Envelope<'a> {
        let Self { setup, air, .. } = self;
        let has_downforce = air.downforce != [Fx::ZERO; 2];
        let at = |square: Fx| if has_downforce { ends_at(setup, air, square) } else { self.ends };
        let standing = at(Fx::ZERO);
        let reference = self.speed.max(LEAST_REFERENCE_SPEED).squared();
        let moving = if self.speed < LEAST_REFERENCE_SPEED { at(reference) } else { self.ends };
        let cornering = cornering_of(&standing);
        let trailer = self.car.trailer().and_then(|slot| self.world.car(slot));
        let towing = if trailer.is_some() { TOWING_SHARE } else { Fx::ONE };
        let tipping_grip = trailer.map_or(Fx::MAX, |trailer| trailer.setup().tipping_grip()).min(setup.tipping_grip());
        let daring = self.pace * (Fx::ONE - caution) * towing;
        let envelope = Envelope {
            cornering: cornering * CORNERING_SHARE * daring,
            most_cornering: tipping_grip * TIPPING_SHARE * daring,
            braking: Envelope::GRIPS.map(|grip| self.braking_limit(&standing, grip) * BRAKING_SHARE * daring),
            most_braking: self.brakes.deceleration * BRAKING_SHARE * daring,
            downforce: (cornering_of(&moving) * cornering.recip() - Fx::ONE) * GRAVITY / reference,
            drag: air.drag,
            response: self.response() + DELAY,
            leans: setup.def.rider.is_some(),
            steering: self.steering_reach(&standing, cornering * CORNERING_SHARE * daring),
        };
        self.within_its_bends(envelope, daring)
    }

    /// `cornering` is what it plans with, in g on ground of grip 1.
    fn steering_reach(&self, ends: &[End<'_>; 2], cornering: Fx) -> Steering<'a> {
        /// It plans with this share of the lock.
        const LOCK_SHARE: Fx = fx!(0.94);
        let per_lock = (self.setup.def.steering.lock_deg.to_radians() * LOCK_SHARE).max(fx!(0.01)).recip();
        let [front, rear] = ends.map(|end| end.slip_for(cornering, Fx::ZERO));
        let lock = &self.setup.preset.def.steering.lock;
        Steering {
            lock,
            least_lock: lock.points().map(|[_, share]| share).min().unwrap_or(Fx::ONE),
            per_curvature: self.effective_wheelbase().abs() * per_lock,
            understeer: (front - rear).max(Fx::ZERO) * per_lock,
        }
    }

    /// The steering angle that a bend needs at low speed, over its curvature, in m.
    fn effective_wheelbase(&self) -> Fx {
        self.setup.model.turn.abs().max(fx!(0.02)).recip().times_sign_of(self.setup.model.turn)
    }

    /// The hardest braking in a straight line, in g, with these ends on ground of this grip.
    fn braking_limit(&self, ends: &[End<'_>; 2], ground: Fx) -> Fx {
        let grips = ends.map(|end| end.peak(FORWARD) * ground);
        let without_locking = self.setup.braking_without_locking(self.brakes.front_share, grips);
        // ABS holds one end at its limit while the other goes on to its own.
        if self.setup.running.contains(Components::ABS) {
            (without_locking + grips[FRONT].min(grips[REAR]).max(without_locking)).half()
        } else {
            without_locking
        }
    }

    /// How long the tyres take to build a bend's side force, in s.
    fn response(&self) -> Fx {
        /// Tyres that work hard are this many times as soft as at their first slope.
        const SOFTENING: Fx = fx!(1.25);
        let rear = &self.ends[REAR];
        let stiffness = (rear.scale[SIDEWAYS] * self.ground * GRAVITY).max(fx!(0.1));
        (self.speed * rear.tyre.compliance * SOFTENING * stiffness.recip()).min(fx!(0.5))
    }

    /// The most cornering that it has now, in m/s².
    fn cornering_limit(&self) -> Fx {
        (cornering_of(&self.ends) * self.ground * GRAVITY).max(fx!(0.05))
    }

    /// The input that meets a demand. `before` is the last one, so many seconds ago.
    pub(super) fn controls(&self, demand: &Demand, before: Input, seconds: Fx, mind: &mut Mind) -> Input {
        let on_the_road = Self { ends: self.ends.map(|end| end.loaded(demand.pressing * GRAVITY.recip())), ..*self };
        let pedals = on_the_road.pedals(demand, before, seconds, mind);
        let steer = Input::steer_value(before.steer);
        let steer = match self.setup.asked_bend(self.speed, self.ground) {
            Some(tightest) => self.steering_for_a_bend(demand, tightest, steer, seconds, mind),
            None => on_the_road.steering(demand, pedals.push, steer, seconds, mind),
        };
        let would_drift =
            steer.abs() > DRIFT_TRIGGER && self.speed > DRIFT_SPEED && self.car.is_enabled(Components::DRIFT);
        let throttle = if would_drift { pedals.throttle.min(DRIFT_TRIGGER) } else { pedals.throttle };
        let stepped = |pedal| Input::pedal_from(pedal).saturating_add(PEDAL_STEP / 2) / PEDAL_STEP * PEDAL_STEP;
        Input {
            steer: Input::steer_from(steer) / STEER_STEP * STEER_STEP,
            throttle: stepped(throttle),
            brake: stepped(pedals.brake),
            nitrous: if pedals.nitrous && !would_drift { u8::MAX } else { 0 },
            gear: self.gear().code(),
            ..Input::default()
        }
    }

    /// The gear that pulls hardest.
    fn gear(&self) -> Gear {
        let def = self.setup.def;
        if !def.is_powered() || def.gearbox.mode != GearboxMode::Manual && self.pace < SHIFTING_PACE {
            return Gear::Drive;
        }
        // The engine's own speed misleads during a shift and in wheelspin, so it goes by the road's.
        let ratios = &def.gearbox.ratios;
        let output = self.setup.output_rpm(self.speed);
        let rpm = |gear: usize| output * self.setup.ratio(gear as i8);
        let pull = |gear: usize| def.engine.torque.at(rpm(gear)) * ratios[gear - 1];
        let gear = usize::try_from(self.car.gear()).unwrap_or(1).clamp(1, ratios.len());
        let is_revving = |gear: usize, share: Fx| rpm(gear) > def.engine.max_rpm * share;
        let up = gear < ratios.len()
            && (is_revving(gear, UPSHIFT) || is_revving(gear, DOWNSHIFT) && pull(gear + 1) > pull(gear));
        let is_weak = || pull(gear - 1) > pull(gear) * WORTH_A_SHIFT || !is_revving(gear, Fx::HALF);
        let down = gear > 1 && !is_revving(gear - 1, DOWNSHIFT) && is_weak();
        Gear::Number((gear + usize::from(up) - usize::from(down)) as u8)
    }
}
