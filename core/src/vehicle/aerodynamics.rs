//! Drag and downforce.

use super::{Acceleration, Components, Context};
use crate::definition::definition;
use crate::fx;
use crate::math::{Fx, Vec3};

/// Half the density of air, in kg/m³.
pub(super) const HALF_AIR: Fx = fx!(0.6125);
/// The most downforce, in m/s²: about 30 times a car's weight.
const MOST_DOWNFORCE: Fx = fx!(300);

definition! {
    /// Each force is ½ρ · area · v², with ρ = 1.225 kg/m³.
    pub struct AeroDef {
        /// The drag coefficient times the frontal area.
        drag_area: Fx = fx!(0.7) => [0, 50, "m²"],
        /// The same for downforce; negative for lift.
        downforce_area: Fx = fx!(0) => [-20, 50, "m²"],
        /// The share of the downforce on the first axle, the rest being on the last. By default it is shared like the weight.
        balance: Option<Fx> = None => [0, 1, ""],
        /// The share of its drag and downforce that it loses right behind another car.
        slipstream: Fx = fx!(0) => [0, 1, ""],
    }
}

/// What the air does to the body. `shelter` is how deep it is in another car's wake, from 0 to 1.
#[inline]
pub(super) fn drag_and_downforce(car: &Context<'_>, shelter: Fx) -> Acceleration {
    if !car.runs(Components::AERO) {
        return Acceleration::NONE;
    }
    let (aero, model, fitted) = (&car.setup.def.aero, car.setup.model, &car.setup.fitted);
    let velocity = car.motion.velocity;
    let air = if shelter.is_zero() { HALF_AIR } else { HALF_AIR * (Fx::ONE - aero.slipstream * shelter) };
    let per_area = air * model.inverse_mass;
    let drag_area = (aero.drag_area + fitted.spoiler.drag_area) * fitted.drag;
    // However light the car, drag cannot take more than half its speed in a tick.
    let drag = (drag_area * velocity.length() * per_area).min(car.clock.rate.half());
    let pressure = velocity.z.squared() * per_area;
    let body = (aero.downforce_area * pressure).limit(MOST_DOWNFORCE);
    let spoiler = (fitted.spoiler.downforce_area * pressure).limit(MOST_DOWNFORCE);
    let centre = aero.balance.map_or(Fx::ZERO, |balance| model.rear_offset.lerp(model.front_offset, balance));
    // Downforce is at right angles to the air, not to the floor, so it does no work when the car pitches.
    let climb = if (body + spoiler).is_zero() { Fx::ZERO } else { velocity.y.div_within(velocity.z, Fx::ONE) };
    let pitch = (body * centre + spoiler * model.rear_offset) * model.inverse_inertia.x;
    Acceleration {
        linear: -(velocity * drag + Vec3::new(Fx::ZERO, Fx::ONE, -climb) * (body + spoiler)),
        angular: Vec3::new(pitch, Fx::ZERO, Fx::ZERO),
    }
}
