//! Turns a demand into steering, pedals and gears, without sliding.

use super::{Decision, Demand};
use crate::body::GRAVITY;
use crate::drivers::cruise::Pedals;
use crate::fx;
use crate::math::Fx;
use crate::vehicle::{Components, Gear, GearboxMode, Input, RPM};
use crate::world::Wheel;

/// The share of a yaw rate's error that is steered against at once.
const YAW_GAIN: Fx = fx!(0.8);
/// Above this speed, in m/s, the angle for each rad/s of error falls no further, since a car's own yaw damping fades.
const YAW_GAIN_SPEED: Fx = fx!(16);
/// The rear tyres' slip beyond this share of their best is steered against, angle for angle.
const COUNTER_STEER_FROM: Fx = fx!(0.45);
/// How fast its estimate of the understeer gradient changes, in rad per m/s² each second.
const LEARNING: Fx = fx!(0.002);
/// The largest understeer gradient that it believes, in rad per m/s².
const MOST_UNDERSTEER: Fx = fx!(0.02);
/// The fastest that it turns the road wheels, in rad/s.
const STEERING_RATE: Fx = fx!(2.5);
/// Steering and pedals move in steps of this many units, finer than matters and far cheaper to record.
const STEER_STEP: i16 = 32;
const PEDAL_STEP: u8 = 5;
/// It gives full throttle for this much acceleration, in m/s².
const FULL_THROTTLE: Fx = fx!(2.85);
/// It opens the throttle no faster than this, per second.
const THROTTLE_RATE: Fx = fx!(3);
/// Without traction control it drives with this share of the tyres' grip.
const TRACTION_SHARE: Fx = fx!(0.8);
/// The throttle that the engine's own drag takes.
const ENGINE_DRAG: Fx = fx!(0.12);
/// The engine and the air slow the car by about this much, in m/s², so the brakes are for more.
const COASTING: Fx = fx!(0.5);
/// How fast a pedal is held back while tyres slide, per second.
const CUTTING: Fx = fx!(5);
/// How fast it is given back, per second.
const RESTORING: Fx = fx!(1);
/// The largest share of the throttle that is held back against wheelspin.
const MOST_THROTTLE_CUT: Fx = fx!(0.9);
/// The largest share of the brake that is held back against locking.
const MOST_BRAKE_CUT: Fx = fx!(0.6);
/// It starts to lift when the rear tyres' slip angle is this share of their best.
const OVERSTEER_FROM: Fx = fx!(0.55);
/// It has lifted fully at this share.
const OVERSTEER_FULL: Fx = fx!(1.1);
/// At this share it has spun, and only brakes.
const SPUN: Fx = fx!(4);
/// Below this speed, in m/s, it holds the car on the brake unless it wants to move off.
const STOPPING_SPEED: Fx = fx!(0.7);
/// Steering is worked out as for at least this speed, in m/s, where its feedback starts to fade in.
const FEEDBACK_FROM: Fx = fx!(3);
/// The speed at which that feedback is whole, in m/s.
const FEEDBACK_FULL: Fx = fx!(10);
/// It asks for no tighter a path than this many times what the tyres can hold.
const CURVATURE_HEADROOM: Fx = fx!(1.25);
/// Drift assistance loosens the tyres when throttle and steering both pass a little more than this.
const DRIFT_TRIGGER: Fx = fx!(0.28);
/// A manual gearbox goes up at this share of the engine's top speed.
const UPSHIFT: Fx = fx!(0.93);
/// It goes down if the lower gear would leave the engine below this share.
const DOWNSHIFT: Fx = fx!(0.75);

impl Decision<'_> {
    pub(super) fn controls_for(&mut self, demand: &Demand) -> Input {
        let steer = self.steering(demand);
        let Pedals { mut throttle, brake } = self.pedals(demand);
        if steer.abs() > DRIFT_TRIGGER && self.motion.speed > fx!(5) && self.car.is_enabled(Components::DRIFT) {
            throttle = throttle.min(DRIFT_TRIGGER);
        }
        let [throttle, brake] = [throttle, brake].map(|pedal| Input::pedal_from(pedal) / PEDAL_STEP * PEDAL_STEP);
        let steer = Input::steer_from(steer) / STEER_STEP * STEER_STEP;
        Input { steer, throttle, brake, gear: self.gear().code(), ..Input::default() }
    }

    /// From −1 (full left) to 1.
    fn steering(&mut self, demand: &Demand) -> Fx {
        let motion = self.motion;
        let ability = &self.ability;
        let speed = motion.speed.max(FEEDBACK_FROM);
        let wheelbase = ability.wheelbase;
        let most =
            ability.cornering_limit.div_within(speed.squared(), Fx::ONE) + ability.friction * ability.downforce * 2;
        let curvature = demand.curvature.limit(most * CURVATURE_HEADROOM);
        let cornering = curvature * speed.squared();
        let shortfall = curvature - motion.yaw_rate / speed;
        let moving = motion.speed.ramp(FEEDBACK_FROM, FEEDBACK_FULL);

        let understeer = self.memory.understeer.get().clamp(Fx::ZERO, MOST_UNDERSTEER);
        let correction = (shortfall * speed.squared()).limit(Fx::ONE) * (cornering / ability.cornering).limit(Fx::ONE);
        self.memory.understeer.set(understeer + correction * moving * LEARNING * self.seconds);

        let mut angle = (wheelbase * curvature).atan2(Fx::ONE) + understeer * cornering;
        let slide = motion.slip_angle_at(ability.rear);
        let counter_steer = slide - slide.limit(ability.peak_slip_angle * COUNTER_STEER_FROM);
        angle += (wheelbase * shortfall * YAW_GAIN * (speed / YAW_GAIN_SPEED).max(Fx::ONE) + counter_steer) * moving;
        // Past their best slip angle the front tyres give less. In a slide this is what steers into it.
        let travel = motion.slip_angle_at(ability.front);
        let slack = ability.peak_slip_angle * fx!(1.2) + Fx::ONE - moving;
        angle = angle.clamp(travel - slack, travel + slack);

        let lock = self.car.steering_lock().max(fx!(0.01));
        let before = Input::steer_value(self.memory.input.steer);
        before.approach(-angle.div_within(lock, Fx::ONE), STEERING_RATE * self.seconds / lock)
    }

    fn pedals(&mut self, demand: &Demand) -> Pedals {
        let motion = self.motion;
        let ability = &self.ability;
        let rolling_back = motion.speed < fx!(-1);
        let stopping = motion.speed < STOPPING_SPEED && (demand.arrived || !demand.acceleration.is_positive());
        if rolling_back || stopping {
            let brake = (ability.braking_limit / ability.brakes).clamp(fx!(0.3), Fx::ONE);
            return Pedals { throttle: Fx::ZERO, brake };
        }
        let mut spinning = Fx::ZERO;
        let mut locking = Fx::ZERO;
        let mut drag = Fx::ZERO;
        let surfaces = &self.world.definitions().content().surfaces;
        for wheel in self.car.wheels() {
            let Some(surface) = wheel.surface.and_then(|index| surfaces.get(usize::from(index))) else { continue };
            drag += surface.damping / wheel.radius.squared();
            let slip = wheel.spin * wheel.radius - motion.speed;
            spinning = spinning.max(slip);
            locking = locking.max(-slip);
        }
        // The ground's damping fades out with throttle. On small wheels it brakes harder than the tyres can bear.
        let drag = (drag / self.car.def().chassis.mass).min(fx!(100)) * motion.speed.max(Fx::ZERO);
        let least = Fx::ONE - ability.braking.div_within(drag, Fx::ONE);
        // In a bend the outer wheels go faster than the car, and the inner ones slower.
        let allowed =
            ability.peak_slip_ratio * motion.speed.max(fx!(6)) * fx!(1.3) + motion.yaw_rate.abs() * ability.half_width;
        let sliding =
            motion.slip_angle_at(ability.rear).abs() / ability.peak_slip_angle * motion.speed.ramp(fx!(2), fx!(6));
        let oversteer = sliding.ramp(OVERSTEER_FROM, OVERSTEER_FULL);

        let hold_back = |cut: Fx, excess: Fx, most: Fx| {
            let rate = if excess.is_positive() { CUTTING * excess.clamp(fx!(0.3), Fx::ONE) } else { -RESTORING };
            (cut + rate * self.seconds).clamp(Fx::ZERO, most)
        };
        let throttle_cut = hold_back(self.memory.throttle_cut.get(), spinning / allowed - Fx::ONE, MOST_THROTTLE_CUT);
        let brake_cut =
            hold_back(self.memory.brake_cut.get(), locking / (allowed * fx!(1.5)) - Fx::ONE, MOST_BRAKE_CUT);
        self.memory.throttle_cut.set(throttle_cut);
        self.memory.brake_cut.set(brake_cut);

        let push = demand.acceleration + GRAVITY * motion.climb;
        let before = Input::pedal_value(self.memory.input.throttle);
        let most = (Fx::ONE - throttle_cut).min(Fx::HALF + ability.pace.half()) * (Fx::ONE - oversteer);
        let cornering = (motion.yaw_rate * motion.speed / ability.cornering_limit).limit(Fx::ONE);
        let most = most.min(self.traction(cornering));
        let throttle = (push + COASTING + drag) / (FULL_THROTTLE + drag);
        let throttle = throttle.min(most).min(before + THROTTLE_RATE * self.seconds).max(least);

        let spare = (Fx::ONE - cornering.squared()).max(fx!(0.25)) * (Fx::ONE - oversteer * fx!(0.7));
        let hardest = ability.braking_limit * if sliding > SPUN { Fx::ONE } else { spare * (Fx::ONE - brake_cut) };
        let brake = ((-push - COASTING).min(hardest) - drag * (Fx::ONE - least)) / ability.brakes;
        Pedals { throttle: throttle.clamp_unit(), brake: brake.clamp_unit() }
    }

    /// The most throttle that the driven tyres can take while `cornering` uses that share of their grip.
    fn traction(&self, cornering: Fx) -> Fx {
        let def = self.car.def();
        let setup = self.car.setup();
        let ratio = usize::try_from(self.car.gear() - 1).ok().and_then(|index| def.gearbox.ratios.get(index));
        let Some(&ratio) = ratio.filter(|_| !setup.running.contains(Components::TCS)) else { return Fx::ONE };
        let is_driven = |wheel: &Wheel| def.differential.iter().any(|each| each.axle == wheel.axle);
        let load: Fx = self.car.wheels().filter(is_driven).map(|wheel| wheel.load).sum();
        let holds = load * self.ability.forward_grip * TRACTION_SHARE * (Fx::ONE - cornering.squared()).max(fx!(0.1));
        let leverage = ratio * setup.output_rpm(Fx::ONE) / RPM;
        ENGINE_DRAG + holds.div_within(def.engine.torque.at(self.car.rpm()) * leverage, Fx::ONE)
    }

    fn gear(&self) -> Gear {
        let def = self.car.def();
        if def.gearbox.mode != GearboxMode::Manual || !def.is_powered() {
            return Gear::Drive;
        }
        // The engine's own speed misleads during a shift and in wheelspin, so it goes by the road's.
        let ratios = &def.gearbox.ratios;
        let output = self.car.setup().output_rpm(self.motion.speed);
        let revs = |gear: usize| output * ratios[gear - 1] / def.engine.max_rpm;
        let gear = usize::try_from(self.car.gear()).unwrap_or(1).clamp(1, ratios.len());
        let up = gear < ratios.len() && revs(gear) > UPSHIFT;
        let down = gear > 1 && revs(gear - 1) < DOWNSHIFT;
        Gear::Number((gear + usize::from(up) - usize::from(down)) as u8)
    }
}
