//! The rider of a two-wheeler, who turns the driver's `steer` into a lean, and keeps the machine up.
//!
//! A two-wheeler is an inverted pendulum, in balance when `tan(lean) = v²·κ / g`. The rider steers for the bend that
//! balances the present lean, and further toward the side that the machine must come up from. That is counter-steering,
//! and it is stable by itself from 3 m/s up. The rider's weight helps with a small torque, and at a crawl the feet take
//! over. Leans, bends and angles are positive to the left.

use super::{Acceleration, CarDef, CarDemand, Components, Context, Controls, Demand, Setup, SteeringDef, WheelState};
use crate::body::GRAVITY;
use crate::definition::definition;
use crate::math::{Fx, Vec3};
use crate::{Invalid, fx};

// These gains come from placing the poles of a linear model with tyre slip and relaxation, for three machines from 3 to
// 70 m/s, at 30 and 60 ticks a second.
/// The cornering that it steers for, in m/s², for each radian of lean too much, and each rad/s of roll.
const LEAN_GAIN: Fx = fx!(6.3);
const ROLL_GAIN: Fx = fx!(1.35);
/// The steering that each m/s² of that takes beyond its geometry, in rad.
const SLIP_PER_CORNERING: Fx = fx!(0.015);
/// The steering for each rad/s of yaw too little, in s.
const YAW_GAIN: Fx = fx!(0.05);
/// The share of the rear tyre's slip angle that the front wheel follows, as its trail would make it.
const FOLLOWING: Fx = fx!(0.9);
/// The roll acceleration from the rider's weight: in 1/s² for the lean too much, and in 1/s for the roll rate.
const WEIGHT_STIFFNESS: Fx = fx!(26);
const WEIGHT_DAMPING: Fx = fx!(11);
/// The same from the feet.
const FOOT_STIFFNESS: Fx = fx!(25);
const FOOT_DAMPING: Fx = fx!(8);

/// No error in the lean counts as more than this, in rad, which keeps the roll to about 1.5 rad/s.
const MOST_ERROR: Fx = fx!(0.35);
/// The feet are fully down below this speed, and fully up from this one, in m/s.
const FEET_DOWN_SPEED: Fx = fx!(1.5);
const FEET_UP_SPEED: Fx = fx!(4);
/// Beyond this lean, in rad, the machine is down.
const FALLEN: Fx = fx!(1.1);
/// Once it has nearly stopped, the rider lifts it to this lean, in rad.
const RAISED: Fx = fx!(0.6);
/// While lifting, the rider carries this share of its weight, and rolls it at this speed, in rad/s.
const CARRIED: Fx = fx!(0.8);
const LIFTING_RATE: Fx = fx!(1.4);
/// How fast any other turning dies away then, in 1/s; and the most of it that one tick takes, so as not to overshoot.
const LIFTING_DAMPING: Fx = fx!(24);
const MOST_DAMPED: Fx = fx!(0.8);
/// Far more roll acceleration than any rider gives, in rad/s².
const MOST_ROLLING: Fx = fx!(1000);
/// The share of the furthest cornering that the rider gives up at full brake.
const SITTING_UP: Fx = fx!(0.5);
/// The rider leans for at most this share of the tyres' grip, and steers with this share of the lock.
const GRIP_SHARE: Fx = fx!(0.85);
const LOCK_SHARE: Fx = fx!(0.85);
/// The rider eases off for the pitch that there will be in this time, in s.
const PITCH_FORESIGHT: Fx = fx!(0.3);
/// The same for the lean. Between these angles beyond the furthest lean, in rad, the rider shuts the throttle.
const LEAN_FORESIGHT: Fx = fx!(0.45);
const EASING_LEANS: [Fx; 2] = [fx!(0.02), fx!(0.12)];
/// The share of the slip that ABS and TCS allow upright which is left at the edge of the tyres' grip.
const LEAST_SLIP_SHARE: Fx = fx!(0.12);

definition! {
    /// Makes a vehicle on two single wheels a motorcycle. Under a preset with any aid the rider balances it, and `steer`
    /// asks for a turn. Without, `steer` turns the handlebars, and it can fall.
    #[doc(alias = "motorcycle", alias = "bike")]
    pub struct RiderDef {
        /// The furthest that the rider leans it, where the tyres have the grip.
        lean_deg: Fx = fx!(48) => [5, 55, "°"],
        /// How far to the side the rider can move the whole centre of mass.
        reach: Fx = fx!(0.14) => [0, 1, "m"],
        /// The pitch at which the rider has shut the throttle, once the front wheel is up.
        wheelie_deg: Fx = fx!(20) => [1, 90, "°"],
        /// The pitch at which the rider has let go of the brake, once the rear wheel is up.
        stoppie_deg: Fx = fx!(14) => [1, 90, "°"],
    }
}

impl RiderDef {
    /// Checks that the rest of a car suits a rider. Paths are from the car.
    pub(super) fn validate(&self, car: &CarDef) -> Result<(), Invalid> {
        self.check_ranges().map_err(|error| error.within("rider"))?;
        let problem = "balances only two axles that each have `track = 0`; remove [rider], or give it those";
        Invalid::unless(car.axle.len() == 2 && car.wheel_count() == 2, "rider", problem)?;
        Invalid::unless(car.axle[0].steer == Fx::ONE, "axle[0].steer", "must be 1 for a [rider] to balance by it")?;
        Invalid::unless(car.axle[1].steer.is_zero(), "axle[1].steer", "cannot go with a [rider]; remove it")
    }
}

/// What is baked from a [`RiderDef`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RiderModel {
    /// The cornering at the furthest lean, in g.
    most_cornering: Fx,
    /// The curvature at the most steering that the rider uses, in 1/m.
    tightest_bend: Fx,
}

impl RiderModel {
    pub(super) fn new(def: &RiderDef, steering: &SteeringDef, wheelbase: Fx) -> Self {
        Self {
            most_cornering: def.lean_deg.to_radians().tan(),
            tightest_bend: (steering.lock_deg.to_radians() * LOCK_SHARE).tan() / wheelbase,
        }
    }
}

/// How a two-wheeler stands, along its own axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attitude {
    /// Against gravity, and how strong that is, in m/s².
    pub(crate) up: Vec3,
    pub(crate) gravity: Fx,
    /// The normal of the ground under a wheel.
    pub(crate) ground: Option<Vec3>,
}

/// What the rider does in one tick, beside working the controls.
pub(super) struct Riding {
    /// Of the handlebars, in rad.
    pub(super) angle: Fx,
    /// From the rider's weight, feet and hands.
    push: Acceleration,
    /// The share of their slip that ABS and TCS may allow at this lean.
    slip_share: Fx,
}

impl Setup<'_> {
    /// The most cornering that a rider leans for on ground with a grip, in g.
    pub(super) fn furthest_lean(&self, grip: Fx) -> Fx {
        self.model.rider.most_cornering.min(self.side_grip() * grip * GRIP_SHARE)
    }

    /// That of the weaker tyre, on ground of grip 1.
    fn side_grip(&self) -> Fx {
        self.tyre(0).peak_grip[1].min(self.tyre(1).peak_grip[1]) * self.fitted.grip
    }

    /// The curvature that full steer asks of a rider at a speed, in 1/m, where `cornering` m/s² is the most.
    pub(super) fn tightest_bend(&self, speed: Fx, cornering: Fx) -> Fx {
        cornering.div_within(speed.squared().max(Fx::EPSILON), self.model.rider.tightest_bend)
    }
}

/// One tick's view of the machine.
struct Machine<'a> {
    car: &'a Context<'a>,
    gravity: Fx,
    lean: Fx,
    /// The cornering that balances its lean, in m/s².
    cornering: Fx,
    /// Level, and to its left.
    left: Vec3,
    /// In rad/s.
    roll_rate: Fx,
    yaw_rate: Fx,
    /// Of the ground, times that of the tyres' condition.
    grip: Fx,
}

/// Steers and leans, and eases the pedals in `controls`. `condition` multiplies the tyres' grip.
pub(super) fn ride(
    car: &Context<'_>,
    attitude: &Attitude,
    condition: Fx,
    wheels: &[WheelState],
    controls: &mut Controls,
) -> Option<Riding> {
    let def = car.setup.def.rider.as_ref().filter(|_| car.runs(Components::BALANCE))?;
    let machine = Machine::new(car, attitude, condition, wheels);
    let (velocity, gravity) = (car.motion.velocity, machine.gravity);
    let has_stopped = velocity.shorter_than(FEET_DOWN_SPEED);
    let is_down = machine.lean.abs() > if has_stopped { RAISED } else { FALLEN };
    if is_down {
        controls.throttle = Fx::ZERO;
        controls.brake = Fx::ONE;
        let push = if has_stopped { machine.lift(attitude.up) } else { Acceleration::NONE };
        return Some(Riding { angle: Fx::ZERO, push, slip_share: Fx::ONE });
    }

    // Braking takes the grip that leaning needs, so the rider sits up for it, and brakes harder as the machine rises.
    let furthest = car.setup.furthest_lean(machine.grip) * (Fx::ONE - controls.brake * SITTING_UP);
    let usage = machine.cornering.abs().div_within(car.setup.side_grip() * machine.grip * gravity, Fx::ONE);
    controls.brake = controls.brake.min(machine.most_brake(usage));
    if let Some(ground) = attitude.ground {
        machine.hold_the_pitch(def, ground, wheels, controls);
    }

    let bend = -controls.steer * car.setup.tightest_bend(velocity.z, furthest * gravity);
    let wanted_lean = (bend * velocity.z.squared()).atan2(gravity);
    let error = (machine.lean - wanted_lean).limit(MOST_ERROR);
    // Power takes load off the front tyre, which then cannot stop a fall inward.
    let foreseen = (machine.lean + machine.roll_rate * LEAN_FORESIGHT).abs();
    // `furthest` is a tangent, and its angle is at least two thirds of it. So this test mostly saves the arc tangent.
    if foreseen * 3 > furthest * 2 {
        controls.throttle *= Fx::ONE - (foreseen - furthest.atan2(Fx::ONE)).ramp(EASING_LEANS[0], EASING_LEANS[1]);
    }
    let mut angle = machine.steering(error);
    let mut rolling = machine.weight(def, error);
    let pace = Vec3 { z: velocity.z.max(Fx::ZERO), ..velocity };
    if pace.shorter_than(FEET_UP_SPEED) {
        let feet = Fx::ONE - pace.length().ramp(FEET_DOWN_SPEED, FEET_UP_SPEED);
        angle = angle.lerp((bend * car.setup.wheelbase()).atan2(Fx::ONE), feet);
        rolling = rolling.lerp(machine.feet(error, wheels), feet);
    }
    Some(Riding {
        angle: angle.limit(car.setup.model.lock),
        push: Acceleration { linear: Vec3::ZERO, angular: Vec3::Z * -rolling.limit(MOST_ROLLING) },
        slip_share: (Fx::ONE - usage).max(LEAST_SLIP_SHARE),
    })
}

impl<'a> Machine<'a> {
    fn new(car: &'a Context<'a>, attitude: &Attitude, condition: Fx, wheels: &[WheelState]) -> Self {
        let Attitude { up, gravity, .. } = *attitude;
        let lean = (-up.x).atan2(up.y);
        let left = Vec3::new(up.y, -up.x, Fx::ZERO).normalized().unwrap_or(Vec3::X);
        let gravity = gravity.clamp(GRAVITY / 100, GRAVITY * 10);
        let yaw_rate = car.motion.spin.dot(up);
        let grip_under = |wheel: &WheelState| {
            let grip = car.surfaces[usize::from(wheel.surface()?)].sideways_grip;
            Some(if wheel.flat == 0 { grip } else { grip.half() })
        };
        let grip = wheels.iter().filter_map(grip_under).min().unwrap_or(car.surfaces[0].sideways_grip);
        Self {
            car,
            gravity,
            lean,
            // The rider has no use for it once the machine is down, so its tangent is limited.
            cornering: gravity * left.y.div_within(left.x, fx!(2)),
            left,
            roll_rate: yaw_rate * up.z - car.motion.spin.z,
            yaw_rate,
            grip: grip * condition,
        }
    }

    /// The handlebars' angle that takes away an error in the lean.
    fn steering(&self, error: Fx) -> Fx {
        /// The curve is read at this share of the friction, since near its peak the last of the grip costs much slip.
        const SHORT_OF_PEAK: Fx = fx!(0.97);
        let (setup, motion) = (&self.car.setup, &self.car.motion);
        let per_speed = motion.velocity.z.max(FEET_UP_SPEED - Fx::ONE).recip();
        let geometric = setup.wheelbase() * per_speed.squared();
        let balancing = self.cornering;
        let righting = error * LEAN_GAIN + self.roll_rate * ROLL_GAIN;

        // Camber thrust gives most of the side force, and slip the rest.
        let tyre = setup.tyre(0);
        let friction = (balancing / self.gravity).abs().div_within(self.grip * setup.fitted.grip, tyre.peak_grip[1]);
        let thrust = setup.def.tyre.camber_stiffness * tyre.compliance * self.left.y;
        let slip = tyre.curves[1].first_reaching(friction * SHORT_OF_PEAK).times_sign_of(balancing) - thrust;
        let rear_patch = Vec3::new(Fx::ZERO, -setup.def.chassis.mass_height, setup.model.rear_offset);
        let sliding = (motion.velocity + motion.spin.cross(rear_patch)).dot(self.left) * per_speed;

        let on_the_ground = balancing * geometric
            + slip
            + righting * (geometric + SLIP_PER_CORNERING)
            + (balancing * per_speed - self.yaw_rate) * YAW_GAIN
            + sliding * FOLLOWING;
        // A leaning wheel turns further on the ground than at the handlebars.
        (on_the_ground * self.left.x).atan2(Fx::ONE)
    }

    /// The roll acceleration from the rider's weight. Hanging off inward also makes up for the width of the tyres, on
    /// which the machine would otherwise have to lean further.
    fn weight(&self, def: &RiderDef, error: Fx) -> Fx {
        let setup = &self.car.setup;
        let crown = setup.def.axle.iter().map(|axle| axle.crown_radius).sum::<Fx>().half();
        let correcting = -(error * WEIGHT_STIFFNESS + self.roll_rate * WEIGHT_DAMPING);
        let most = def.reach * self.gravity.hypot(self.cornering);
        let inverse_inertia = setup.model.inverse_inertia.z;
        (crown * self.cornering * inverse_inertia + correcting).limit(most * inverse_inertia)
    }

    /// The roll acceleration from the feet, which carry the machine's lean and turn it about its tyres.
    fn feet(&self, error: Fx, wheels: &[WheelState]) -> Fx {
        let (height, inverse_inertia) =
            (self.car.setup.def.chassis.mass_height, self.car.setup.model.inverse_inertia.z);
        let toppling = (self.gravity * self.left.y - self.yaw_rate * self.car.motion.velocity.z * self.left.x) * height;
        let correcting = -(error * FOOT_STIFFNESS + self.roll_rate * FOOT_DAMPING);
        let is_carried = self.lean.abs() > MOST_ERROR || wheels.iter().any(|wheel| wheel.surface().is_some());
        if is_carried { correcting + (correcting * height.squared() - toppling) * inverse_inertia } else { correcting }
    }

    /// Picking it up: the rider takes most of its weight, and rolls it upright while holding it otherwise still.
    fn lift(&self, up: Vec3) -> Acceleration {
        let motion = &self.car.motion;
        let damping = LIFTING_DAMPING.min(self.car.clock.rate * MOST_DAMPED);
        Acceleration {
            linear: up * (self.gravity * CARRIED) - motion.velocity * (damping / 8),
            angular: (Vec3::Z * LIFTING_RATE.times_sign_of(self.lean) - motion.spin) * damping,
        }
    }

    /// The hardest that the rider presses the brake while the lean takes this share of the tyres' grip.
    ///
    /// The rear tyre must keep that share of its load, and it loses all of it at `g · front offset / height`.
    fn most_brake(&self, usage: Fx) -> Fx {
        /// Of that, the rider uses this share, which leaves some for the engine's braking.
        const DARING: Fx = fx!(0.8);
        /// Below the first of these usages the brake is not limited, and from the second it is fully.
        const UPRIGHT: [Fx; 2] = [fx!(0.03), fx!(0.12)];
        let setup = &self.car.setup;
        let lifting = self.gravity * setup.model.front_offset / setup.def.chassis.mass_height;
        let pedal =
            (lifting * DARING * (GRIP_SHARE - usage).max(fx!(0.05))).div_within(setup.brakes().deceleration, Fx::ONE);
        Fx::ONE.lerp(pedal, usage.ramp(UPRIGHT[0], UPRIGHT[1]))
    }

    /// Eases the throttle in a wheelie, and the brake in a stoppie.
    fn hold_the_pitch(&self, def: &RiderDef, ground: Vec3, wheels: &[WheelState], controls: &mut Controls) {
        /// Leaning over, it needs both wheels, so the rider gives up this share of the pitch.
        const GIVEN_UP_LEANING: Fx = fx!(0.8);
        let [front_is_down, rear_is_down] = [0, 1].map(|end| wheels[end].surface().is_some());
        if front_is_down == rear_is_down {
            return;
        }
        let pitch = ground.z.atan2(ground.x.hypot(ground.y)) - self.car.motion.spin.dot(self.left) * PITCH_FORESIGHT;
        let kept = |pitch: Fx, most_deg: Fx| {
            let most =
                most_deg.to_radians() * (Fx::ONE - self.lean.abs().ramp(Fx::ZERO, MOST_ERROR) * GIVEN_UP_LEANING);
            Fx::ONE - pitch.ramp(most / 4, most)
        };
        if rear_is_down {
            controls.throttle *= kept(pitch, def.wheelie_deg);
        } else {
            controls.brake *= kept(-pitch, def.stoppie_deg);
        }
    }
}

impl Riding {
    /// Adds the rider's push, and holds ABS and TCS to what the lean leaves of the tyres' grip.
    pub(super) fn assist(&self, demand: &mut CarDemand, wheels: &mut [Demand]) {
        demand.push.linear += self.push.linear;
        demand.push.angular += self.push.angular;
        let slips = wheels.iter_mut().map(|wheel| &mut wheel.braking_slip).chain([&mut demand.drive.slip_share]);
        slips.flatten().for_each(|slip| *slip *= self.slip_share);
    }
}
