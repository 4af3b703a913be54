//! Sharing one impact among the parts near it.

use super::state::{FURTHEST, LOOSE, WHOLE};
use super::{DamageState, Dent, dent};
use crate::fx;
use crate::math::{Fx, PackedVec3, Vec3};
use crate::vehicle::{Components, DamageRule, Setup, WheelState};

/// What each m/s of an impact's severity does at the contact: metres of dent, strength of a panel, metres at a wheel.
const DENT_DEPTH: Fx = fx!(0.02);
const PANEL_HARM: Fx = fx!(4);
const WHEEL_PUSH: Fx = fx!(0.035);
/// A lamp loses strength this many times as fast as a panel.
const LIGHT_FRAILTY: i32 = 20;

/// One contact's blow to one car. Places and directions are the car's own.
pub(crate) struct Impact<'a> {
    /// The corners of the patch that was struck.
    pub(crate) points: &'a [Vec3],
    /// The way that the body was pushed.
    pub(crate) direction: Vec3,
    /// The impulse over the car's mass, in m/s.
    pub(crate) speed_change: Fx,
    /// How fast the two were closing, in m/s.
    pub(crate) closing: Fx,
}

/// Something that has given way, by its index on the car.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Breakage {
    PanelLoose(u8),
    PanelOff(u8),
    WheelOff(u8),
    LightBroken(u8),
}

impl DamageState {
    pub(crate) fn apply_impact(
        &mut self,
        impact: &Impact<'_>,
        setup: &Setup<'_>,
        wheels: &mut [WheelState],
        report: &mut dyn FnMut(Breakage),
    ) {
        let (car, def) = (setup.def, &setup.def.damage);
        let Some(&first) = impact.points.first().filter(|_| impact.closing > def.least_speed) else { return };
        // The bodywork springs back from the first part of any impact.
        let severity =
            impact.speed_change.min(impact.closing * 2).min(fx!(500)) * (Fx::ONE - def.least_speed / impact.closing);
        let (low, high) = impact.points.iter().fold((first, first), |(low, high), &at| (low.min(at), high.max(at)));
        // What reaches a part with a given half size: all of it within the patch, and nothing at the rule's radius.
        let felt = |rule: &DamageRule, usual_radius: Fx, place: Vec3, half_size: Vec3| {
            let distance = (place - place.max(low - half_size).min(high + half_size)).length();
            severity * rule.multiplier * (Fx::ONE - distance.ramp(Fx::ZERO, rule.radius.unwrap_or(usual_radius)))
        };

        if setup.running.contains(Components::DENTS) {
            let (radius, deepest) =
                (def.dent_radius(), if def.dent_limit.is_zero() { FURTHEST } else { def.dent_limit });
            let push = impact.direction * (severity * def.dents.multiplier * DENT_DEPTH).min(deepest);
            let middle = (low + high).map(Fx::half);
            // A broad patch gets a dent at each end too, pulled in so that together they cover it.
            let ends = impact.points.iter().filter(|point| !(**point - middle).shorter_than(radius));
            dent::add(&mut self.dents, Dent { centre: middle, push }, radius / 3, deepest);
            for centre in ends.map(|&end| end.lerp(middle, fx!(0.2))) {
                dent::add(&mut self.dents, Dent { centre, push: push * fx!(0.7) }, radius / 3, deepest);
            }
        }
        for (index, panel) in car.panel.iter().enumerate().filter(|_| setup.running.contains(Components::PANELS)) {
            let (before, weight) =
                (self.panel_strength(index, panel), if def.weigh_panels { panel.kind.weight() } else { Fx::ONE });
            let harm = felt(&def.panels, Fx::ONE, panel.position, panel.size / 4) * weight * PANEL_HARM;
            self.panels[index].set((self.panels[index].get() + harm).min(WHOLE));
            let after = self.panel_strength(index, panel);
            if before > LOOSE && after <= LOOSE {
                report(Breakage::PanelLoose(index as u8));
            }
            if after.is_zero() && panel.detachable && self.panels_off >> index & 1 == 0 {
                self.panels_off |= 1 << index;
                report(Breakage::PanelOff(index as u8));
            }
        }
        for (index, wheel) in wheels
            .iter_mut()
            .enumerate()
            .take(self.wheels.len())
            .filter(|_| setup.running.contains(Components::WHEEL_DAMAGE))
        {
            let place = setup.hub(index) + Vec3::Y * car.chassis.mass_height;
            // The suspension takes what comes from below.
            let push =
                Vec3 { y: Fx::ZERO, ..impact.direction } * (felt(&def.wheels, fx!(2), place, Vec3::ZERO) * WHEEL_PUSH);
            let shift = self.wheels[index].get() + push;
            self.wheels[index] = PackedVec3::new(shift.limit(def.wheel_limit));
            if wheel.lost == 0 && def.wheels_detach && push != Vec3::ZERO && !shift.shorter_than(def.wheel_limit) {
                wheel.lost = 1;
                report(Breakage::WheelOff(index as u8));
            }
        }
        for (index, light) in car.light.iter().enumerate().filter(|_| setup.running.contains(Components::LIGHT_DAMAGE))
        {
            if !light.unbreakable {
                let (was_broken, felt) =
                    (self.is_light_broken(index), felt(&def.lights, fx!(0.75), light.position, Vec3::ZERO));
                self.lights[index].set((self.lights[index].get() + felt * PANEL_HARM * LIGHT_FRAILTY).min(WHOLE));
                if !was_broken && self.is_light_broken(index) {
                    report(Breakage::LightBroken(index as u8));
                }
            }
        }
    }
}
