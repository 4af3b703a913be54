//! Drag and downforce.

use super::Vehicle;
use super::components::Components;
use crate::definition::definition;
use crate::fx;
use crate::math::{Fx, Vec3};

/// Half the density of air, in kg/m³.
const HALF_AIR: Fx = fx!(0.6125);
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
    }
}

impl Vehicle<'_> {
    pub(crate) fn aerodynamics(&mut self) {
        if !self.on(Components::AERO) {
            return;
        }
        let (aero, model, fitted, velocity) =
            (&self.setup.def.aero, self.setup.model, &self.setup.fitted, self.velocity);
        let per_area = HALF_AIR * model.inverse_mass;
        // However light the car, drag cannot take more than half its speed in a tick.
        let drag = ((aero.drag_area + fitted.spoiler.drag_area) * fitted.drag * velocity.length() * per_area)
            .min(self.clock.rate.half());
        let pressure = velocity.z.squared() * per_area;
        let [body, spoiler] =
            [aero.downforce_area, fitted.spoiler.downforce_area].map(|area| (area * pressure).limit(MOST_DOWNFORCE));
        let [front, rear] = model.axle_span;
        let centre = aero.balance.map_or(Fx::ZERO, |balance| rear.lerp(front, balance));
        // Downforce is at right angles to the air, not to the floor, so it does no work when the car pitches.
        let climb = if (body + spoiler).is_zero() { Fx::ZERO } else { velocity.y.div_within(velocity.z, Fx::ONE) };
        self.rig.push -= velocity * drag + Vec3::new(Fx::ZERO, Fx::ONE, -climb) * (body + spoiler);
        self.rig.twist.x += (body * centre + spoiler * rear) * model.inverse_inertia.x;
    }
}
