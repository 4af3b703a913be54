//! Tracks, and steering by the difference of their speeds. `wheel/belts.rs` ties their road wheels together.
//!
//! The gearbox sets the tracks' mean speed. A second drive from the engine sets their difference, as in a tank's double
//! differential, so the inner track's braking is not lost but drives the outer one.

use super::{CarDef, Components, Context, Controls, Drive, Setup, WheelState};
use crate::body::GRAVITY;
use crate::definition::definition;
use crate::math::Fx;
use crate::{Invalid, fx};
use alloc::format;

/// The steering drive pushes one track, and holds the other back, with at most this, in m/s².
const STEERING_STRENGTH: Fx = GRAVITY;
/// Below the first of these speeds, in m/s, steering alone speeds the engine up for its power; from the second it does not.
const PIVOT_SPEEDS: [Fx; 2] = [fx!(1), fx!(3)];

definition! {
    /// Lays a track round the wheels of each side, which then turn as one. The differential's axle is the sprocket's.
    #[doc(alias = "tank", alias = "caterpillar")]
    pub struct TracksDef {
        /// How fast full steer turns it on the spot, if the engine has the power.
        turn_rate: Fx = fx!(0.7) => [0.05, 5, "rad/s"],
        /// The cornering that full steer asks for at speed.
        cornering: Fx = fx!(5) => [0.5, 20, "m/s²"],
        /// The tightest that a taut track bends under a road wheel. The larger, the sooner it meets a step, and the
        /// less it sinks into a gap.
        bend_radius: Fx = fx!(1) => [0.08, 3, "m"],
    }
}

impl TracksDef {
    /// Checks that the rest of a car suits tracks. Paths are from the car.
    pub(super) fn validate(&self, car: &CarDef) -> Result<(), Invalid> {
        self.check_ranges().map_err(|error| error.within("tracks"))?;
        let first = &car.axle[0];
        Invalid::each("axle", &car.axle, |axle| {
            let problem = "cannot go with [tracks], which steer by their speeds; remove it, or remove [tracks]";
            Invalid::unless(axle.steer.is_zero(), "steer", problem)?;
            Invalid::unless(axle.wheel_count() == 2, "track", "is 0, but [tracks] need a wheel on each side")?;
            let problem = format!("must be {} m like the first axle's, since [tracks] run straight", first.track);
            Invalid::unless(axle.track == first.track, "track", &problem)
        })?;
        let problem = "must have one entry with [tracks], for the axle of the sprockets; remove the others";
        Invalid::unless(car.differential.len() == 1, "differential", problem)
    }
}

/// The difference of the tracks' speeds that turns a vehicle at 1 rad/s, in m.
///
/// To turn, its ends must skid sideways. The tracks' slip has to make up the moment of that, so the difference is the
/// gauge b times `1 + 4·z² / b²`, where z² is the mean square of the wheels' distances from their middle.
pub(super) fn steering_gauge(car: &CarDef) -> Fx {
    let (count, gauge) = (car.axle.len() as i32, car.axle[0].track);
    let middle = car.axle.iter().map(|axle| axle.offset).sum::<Fx>() / count;
    let spread = car.axle.iter().map(|axle| (axle.offset - middle).squared()).sum::<Fx>() / count;
    gauge + spread * 4 / gauge
}

impl Setup<'_> {
    /// The yaw rate that full steer asks of a tracked vehicle at a speed, in rad/s.
    pub(super) fn fastest_turn(&self, def: &TracksDef, speed: Fx) -> Fx {
        def.cornering.div_within(speed.abs().max(Fx::EPSILON), def.turn_rate)
    }
}

/// Tells the drivetrain how much faster than the left track the right one is to run.
pub(super) fn steer(
    car: &Context<'_>,
    def: &TracksDef,
    controls: &Controls,
    gear: i8,
    wheels: &[WheelState],
    drive: &mut Drive,
) {
    let (setup, speed) = (&car.setup, car.motion.velocity.z);
    let sprockets = setup.model.axles[usize::from(setup.def.differential[0].axle)].wheels.start;
    let radius = setup.radius(sprockets, false);
    // In reverse it turns as a car would.
    let steer = if gear < 0 { controls.steer } else { -controls.steer };
    let difference = steer * setup.fastest_turn(def, speed) * setup.model.steering_gauge / radius;

    let standing = Fx::ONE - speed.abs().ramp(PIVOT_SPEEDS[0], PIVOT_SPEEDS[1]);
    drive.raise_idle(steer.abs() * standing);
    let power = drive.spare_power();
    let strongest = STEERING_STRENGTH * radius;
    if power.is_zero() || !car.runs(Components::STEERING) {
        return drive.steer_tracks(Fx::ZERO, strongest);
    }
    // Only to part the tracks takes power. To hold them together, it has all its strength.
    let parting = (wheels[sprockets + 1].spin - wheels[sprockets].spin) * difference.signum();
    let torque = if parting.is_positive() { power.div_within(parting, strongest) } else { strongest };
    drive.steer_tracks(difference, torque);
}
