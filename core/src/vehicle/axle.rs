//! Axles: how a car file says where the wheels are, how they are sprung, and how hard they brake.

use super::ChassisDef;
use super::tyre::{TyreDef, TyreModel, validate_tyre_curve};
use super::wheel::Alignment;
use crate::body::GRAVITY;
use crate::definition::definition;
use crate::math::{Curve, Fx};
use crate::{Invalid, fx};
use alloc::format;
use alloc::vec::Vec;
use core::ops::Range;

definition! {
    /// Two wheels side by side, or one in the middle. Springs, dampers, brakes and inertia are those of each wheel.
    pub struct AxleDef {
        /// How far it is ahead of the centre of mass; negative if behind.
        offset: Fx = fx!(0) => [-20, 20, "m"],
        /// The distance between its wheels: 0.3 m or more, or 0 for a single wheel.
        track: Fx = fx!(1.55) => [0, 6, "m"],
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
        /// The damper's rate while the wheel rises, in place of `damper`.
        bump_damper: Option<Fx> = None => [0, 2000000, "N·s/m"],
        /// The damper's rate while the wheel drops, in place of `damper`.
        rebound_damper: Option<Fx> = None => [0, 2000000, "N·s/m"],
        /// The unsprung mass of each wheel, which is part of the chassis's mass and inertia. By default it is a tenth
        /// of the mass that the wheel carries.
        wheel_mass: Option<Fx> = None => [0.1, 5000, "kg"],
        /// The tyre's vertical rate, in series with `spring` and `anti_roll`. Without it, those two and the dampers are
        /// taken as the rates of suspension and tyre together, and the tyre is about eight times as stiff as `spring`.
        tyre_spring: Option<Fx> = None => [1000, 20000000, "N/m"],
        /// The height above the ground at which its side force enters the body. The higher, the less the body rolls.
        roll_centre: Fx = fx!(0) => [-1, 2, "m"],
        /// How far the top of each wheel leans outward at rest; negative leans it inward.
        camber_deg: Fx = fx!(0) => [-20, 20, "°"],
        /// How much further it leans outward as the wheel rises.
        camber_gain_deg: Fx = fx!(0) => [-200, 200, "°/m"],
        /// How far the front of each wheel points inward; negative is toe-out.
        toe_deg: Fx = fx!(0) => [-10, 10, "°"],
        /// How far the top of the steering axis leans back. Steering then leans the wheels into the turn and jacks up
        /// the inner corner, and the steering centres itself more strongly.
        caster_deg: Fx = fx!(0) => [-15, 45, "°"],
        /// How far outside the steering axis the tyre meets the ground. It is the lever of the caster's jacking.
        scrub_radius: Fx = fx!(0.04) => [-0.2, 0.3, "m"],
        /// How far the line of its travel leans back, as a telescopic fork's does. Braking then compresses it; at a
        /// negative angle, braking holds it up.
        rake_deg: Fx = fx!(0) => [-30, 45, "°"],
        /// The radius of a round tread, seen from ahead. A wheel that leans rolls onto its shoulder. At most half of
        /// `wheel_radius`.
        crown_radius: Fx = fx!(0) => [0, 0.5, "m"],
    }
}

/// An axle's constants, per unit of the car's mass.
#[derive(Clone, Debug)]
pub(crate) struct AxleModel {
    /// Its wheels among the car's, the left one first.
    pub(crate) wheels: Range<usize>,
    pub(crate) half_track: Fx,
    /// On each wheel at rest, in m/s².
    pub(crate) rest_load: Fx,
    pub(crate) spring: Fx,
    pub(crate) damper: Fx,
    /// The force at a wheel for each metre that it is above its twin.
    pub(super) anti_roll: Fx,
    pub(super) brake: Fx,
    pub(super) handbrake: Fx,
    pub(crate) inertia: Fx,
    pub(crate) alignment: Alignment,
    pub(super) tyre: TyreModel,
    /// Whether it is in the front half of the axles, for presets.
    pub(super) is_front: bool,
    /// The inverse of its distance from the line that the car turns about, times the share of Ackermann.
    pub(super) ackermann: Fx,
}

impl AxleDef {
    /// How many wheels it has.
    pub fn wheel_count(&self) -> usize {
        if self.track.is_zero() { 1 } else { 2 }
    }

    /// `substep_rate` is the least at which its springs are solved.
    pub(super) fn validate(&self, chassis: &ChassisDef, axles: usize, substep_rate: Fx) -> Result<(), Invalid> {
        self.check_ranges()?;
        if self.wheel_count() == 1 {
            Invalid::unless(
                self.anti_roll.is_zero(),
                "anti_roll",
                "needs two wheels to join; remove it, or give a track",
            )?;
        } else {
            Invalid::range("track", self.track, fx!(0.3), fx!(6), "m, or 0 for a single wheel")?;
        }
        Invalid::range("crown_radius", self.crown_radius, Fx::ZERO, self.wheel_radius.half(), "m for this wheel")?;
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
        for (path, damper) in
            [("damper", Some(self.damper)), ("bump_damper", self.bump_damper), ("rebound_damper", self.rebound_damper)]
        {
            Invalid::range(path, damper.unwrap_or_default(), Fx::ZERO, chassis.mass * 100, &for_mass("N·s/m"))?;
        }
        Invalid::range("wheel_inertia", self.wheel_inertia, chassis.mass / 20000, chassis.mass / 4, &for_mass("kg·m²"))
    }

    /// An anti-roll bar's force at each wheel for each metre that it is above its twin, per unit of `mass`.
    pub(super) fn bar_rate(&self, anti_roll: Fx, mass: Fx) -> Fx {
        if self.wheel_count() == 1 { Fx::ZERO } else { anti_roll / mass / self.track.squared() }
    }

    pub(super) fn bake(&self, chassis: &ChassisDef, tyre: &TyreDef, rest_load: Fx, first_wheel: usize) -> AxleModel {
        let mass = chassis.mass;
        AxleModel {
            wheels: first_wheel..first_wheel + self.wheel_count(),
            half_track: self.track.half(),
            rest_load,
            spring: self.spring / mass,
            damper: self.damper / mass,
            anti_roll: self.bar_rate(self.anti_roll, mass),
            brake: self.brake_torque / mass,
            handbrake: self.handbrake_torque / mass,
            inertia: self.wheel_inertia / mass,
            alignment: Alignment::new(self),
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
    let spring = |axle: &AxleDef| if axle.wheel_count() == 1 { axle.spring.half() } else { axle.spring };
    let total: Fx = axles.iter().map(spring).sum();
    let mut supports: Vec<(Fx, Fx)> = axles.iter().map(|axle| (axle.offset, spring(axle) / total)).collect();
    // A trailer with an axle on either side of its weight, well apart, stands by itself and only pulls on its coupling.
    let (front, rear) = (axles[0].offset, axles[axles.len() - 1].offset);
    let stands = front.is_positive() && rear.is_negative();
    supports.extend(coupling.filter(|_| !stands).map(|offset| (offset, Fx::ONE)));
    let weight: Fx = supports.iter().map(|&(_, rate)| rate).sum();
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
    let mut per_wheel = axles.iter().map(|axle| if axle.wheel_count() == 1 { GRAVITY } else { GRAVITY.half() });
    Invalid::collect("axle", &supports[..axles.len()], |support| {
        let problem = "leaves this axle without weight; move it toward the centre of mass or soften the others";
        Invalid::unless(share(support) > fx!(0.005), "offset", problem)?;
        Ok(share(support) * per_wheel.next().unwrap_or_default())
    })
}
