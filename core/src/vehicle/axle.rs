//! Axles: where the wheels are, how they are sprung, and how hard they brake.

use super::components::Components;
use super::wheel::{TyreDef, TyreModel, validate_tyre_curve};
use super::{ChassisDef, Vehicle};
use crate::body::GRAVITY;
use crate::definition::definition;
use crate::math::{Curve, Fx, Vec3};
use crate::{Invalid, fx};
use alloc::format;
use alloc::vec::Vec;

definition! {
    /// Two wheels side by side. Springs, dampers, brakes and inertia are those of each wheel.
    pub struct AxleDef {
        /// How far it is ahead of the centre of mass; negative if behind.
        offset: Fx = fx!(0) => [-20, 20, "m"],
        /// The distance between its wheels.
        track: Fx = fx!(1.55) => [0.3, 6, "m"],
        /// Its share of the steering angle; negative steers the other way.
        steer: Fx = fx!(0) => [-1, 1, ""],
        /// The spring's rate at the wheel.
        spring: Fx = fx!(30000) => [100, 20000000, "N/m"],
        /// The damper's rate at the wheel.
        damper: Fx = fx!(3000) => [0, 2000000, "N·s/m"],
        /// The anti-roll bar's torque for each radian that the body rolls on this axle.
        anti_roll: Fx = fx!(0) => [0, 50000000, "N·m/rad"],
        /// How far the wheel rises from rest before the bump stop.
        bump: Fx = fx!(0.12) => [0.01, 1, "m"],
        /// How far the wheel drops from rest.
        droop: Fx = fx!(0.12) => [0.01, 1, "m"],
        /// At full pedal.
        brake_torque: Fx = fx!(2000) => [0, 1000000, "N·m"],
        /// At full handbrake.
        handbrake_torque: Fx = fx!(0) => [0, 1000000, "N·m"],
        /// Of the loaded tyre.
        wheel_radius: Fx = fx!(0.32) => [0.08, 1.5, "m"],
        /// Of the tread. It bridges any slot narrower than this.
        wheel_width: Fx = fx!(0.22) => [0.02, 1.5, "m"],
        /// About its axle, with all that turns with it.
        wheel_inertia: Fx = fx!(1.2) => [0.005, 5000, "kg·m²"],
        /// Its own forward curve, in place of the car's.
        forward: Option<Curve> = None,
        /// Its own sideways curve, in place of the car's.
        sideways: Option<Curve> = None,
        /// What a flat tyre multiplies the radius by, left and right: from 0.5 to 1.
        flat_radius: [Fx; 2] = [fx!(0.8); 2],
        /// What a flat tyre multiplies the grip by, left and right: from 0 to 1.
        flat_grip: [Fx; 2] = [fx!(0.5); 2],
    }
}

/// An axle's constants, per unit of the car's mass.
#[derive(Clone, Debug)]
pub(crate) struct AxleModel {
    /// The left hub at rest, from the centre of mass.
    pub(crate) hub: Vec3,
    /// On each wheel at rest, in m/s².
    pub(super) rest_load: Fx,
    pub(super) spring: Fx,
    pub(super) damper: Fx,
    /// The force at a wheel for each metre that it is above its twin.
    pub(super) anti_roll: Fx,
    pub(super) brake: Fx,
    pub(super) handbrake: Fx,
    pub(super) inertia: Fx,
    pub(super) tyre: TyreModel,
    /// Whether it is in the front half of the axles, for presets.
    pub(super) is_front: bool,
    /// The inverse of its distance from the line that the car turns about, times the share of Ackermann.
    pub(super) ackermann: Fx,
}

impl AxleDef {
    /// `substep_rate` is the least at which its springs are solved.
    pub(super) fn validate(&self, chassis: &ChassisDef, axles: usize, substep_rate: Fx) -> Result<(), Invalid> {
        self.check_ranges()?;
        Invalid::each("flat_radius", &self.flat_radius, |&share| Invalid::range("", share, Fx::HALF, Fx::ONE, ""))?;
        Invalid::each("flat_grip", &self.flat_grip, |&share| Invalid::range("", share, Fx::ZERO, Fx::ONE, ""))?;
        for (path, curve) in [("forward", &self.forward), ("sideways", &self.sideways)] {
            curve.as_ref().map_or(Ok(()), |curve| validate_tyre_curve(path, curve))?;
        }
        // A spring that swings through more than half a radian in a substep is no longer followed, only damped.
        let stiffest = (chassis.mass * (substep_rate.squared() / (8 * axles as i32))).min(fx!(20000000));
        let too_stiff = |path: &str, value: Fx, most: Fx, unit: &str| {
            let problem = format!(
                "is {value}, too stiff for this mass at this tick rate; keep it under {} {unit}, or raise tick_rate above 120",
                most.floor()
            );
            if value <= most { Ok(()) } else { Err(Invalid::new(path, problem)) }
        };
        too_stiff("spring", self.spring, stiffest, "N/m")?;
        too_stiff("anti_roll", self.anti_roll, stiffest * self.track.squared(), "N·m/rad")?;
        let for_mass = |unit: &str| format!("{unit} for a mass of {} kg", chassis.mass);
        Invalid::range("damper", self.damper, Fx::ZERO, chassis.mass * 100, &for_mass("N·s/m"))?;
        Invalid::range("wheel_inertia", self.wheel_inertia, chassis.mass / 20000, chassis.mass / 4, &for_mass("kg·m²"))
    }

    /// An anti-roll bar's force at each wheel for each metre that it is above its twin, per unit of `mass`.
    pub(super) fn bar_rate(&self, anti_roll: Fx, mass: Fx) -> Fx {
        anti_roll / mass / self.track.squared()
    }

    pub(super) fn bake(&self, chassis: &ChassisDef, tyre: &TyreDef, rest_load: Fx) -> AxleModel {
        let mass = chassis.mass;
        AxleModel {
            hub: chassis.in_body(Vec3::new(self.track.half(), self.wheel_radius, self.offset)),
            rest_load,
            spring: self.spring / mass,
            damper: self.damper / mass,
            anti_roll: self.bar_rate(self.anti_roll, mass),
            brake: self.brake_torque / mass,
            handbrake: self.handbrake_torque / mass,
            inertia: self.wheel_inertia / mass,
            tyre: TyreModel::new(
                self.forward.as_ref().unwrap_or(&tyre.forward),
                self.sideways.as_ref().unwrap_or(&tyre.sideways),
            ),
            is_front: false,
            ackermann: Fx::ZERO,
        }
    }
}

/// The load on each wheel of each axle, in m/s², that holds the car level. `coupling` is how far ahead a trailer rests
/// on the car that tows it.
///
/// Two supports settle it by balance alone. More share it as springs under a stiff beam do: `load = rate · (a + b · z)`.
pub(super) fn rest_loads(axles: &[AxleDef], coupling: Option<Fx>) -> Result<Vec<Fx>, Invalid> {
    let total: Fx = axles.iter().map(|axle| axle.spring).sum();
    let mut supports: Vec<(Fx, Fx)> = axles.iter().map(|axle| (axle.offset, axle.spring / total)).collect();
    // A trailer with an axle on either side of its weight, well apart, stands by itself and only pulls on its coupling.
    let (front, rear) = (supports[0].0, supports[axles.len() - 1].0);
    let stands = front.is_positive() && rear.is_negative();
    supports.extend(coupling.filter(|_| !stands).map(|offset| (offset, Fx::ONE)));
    let weight: Fx = supports.iter().map(|support| support.1).sum();
    let centre = supports.iter().map(|&(offset, rate)| offset * rate).sum::<Fx>() / weight;
    let spread: Fx = supports.iter().map(|&(offset, rate)| (offset - centre).squared() * rate).sum();
    let share =
        |&(offset, rate): &(Fx, Fx)| rate / weight - (rate * (offset - centre) * centre).div_within(spread, fx!(9));
    let hangs = coupling.is_some_and(Fx::is_positive) && !rear.is_positive();
    if !stands && !hangs {
        let problem = "puts the centre of mass outside the axles, so the car would tip over; \
                       the first offset must be above 0 and the last below 0";
        return Err(Invalid::new(
            format!("axle[{}].offset", if front.is_positive() { axles.len() - 1 } else { 0 }),
            problem,
        ));
    }
    Invalid::collect("axle", &supports[..axles.len()], |support| {
        let problem = "leaves this axle without weight; move it toward the centre of mass or soften the others";
        Invalid::unless(share(support) > fx!(0.005), "offset", problem).map(|()| share(support) * GRAVITY.half())
    })
}

impl Vehicle<'_> {
    /// Writes each wheel's direction and brake demand.
    pub(crate) fn axles(&mut self) {
        let [brake, handbrake] = match self.on(Components::BRAKES) {
            true => [self.controls.brake * self.setup.fitted.brakes, self.controls.handbrake],
            false => [Fx::ZERO; 2],
        };
        let (angle, grip) = (self.state.steering.angle.get(), [self.setup.fitted.grip; 2]);
        let axles = self.setup.def.axle.iter().zip(&self.setup.model.axles);
        for ((def, model), wheels) in axles.zip(self.wheel_rigs.chunks_exact_mut(2)) {
            for (wheel, heading) in wheels.iter_mut().zip(model.headings(angle * def.steer)) {
                wheel.demand = super::wheel::Demand {
                    heading,
                    brake: model.brake * brake,
                    handbrake: model.handbrake * handbrake,
                    grip,
                    ..Default::default()
                };
            }
        }
        // The pawl only drops in at a crawl.
        if self.state.gearbox.is_parked() && self.velocity.z.abs() < fx!(2) {
            for differential in &self.setup.def.differential {
                let wheels = &mut self.wheel_rigs[2 * usize::from(differential.axle)..][..2];
                wheels.iter_mut().for_each(|wheel| wheel.demand.handbrake += GRAVITY * 10);
            }
        }
    }
}

impl AxleModel {
    /// The sine and cosine of the left and right wheel's angle, so that both roll round one centre.
    #[inline]
    pub(crate) fn headings(&self, angle: Fx) -> [(Fx, Fx); 2] {
        if angle.is_zero() {
            return [(Fx::ZERO, Fx::ONE); 2];
        }
        // cot δ at a wheel is cot δ at the middle, less its distance to the left over the wheelbase.
        let (sine, cosine) = angle.sin_cos();
        let inward = sine * self.hub.x * self.ackermann;
        [cosine - inward, cosine + inward].map(|ahead| {
            let heading = Vec3::new(sine, Fx::ZERO, ahead).normalized().unwrap_or(Vec3::Z);
            (heading.x, heading.z)
        })
    }
}
