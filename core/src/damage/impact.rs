//! Sharing one impact among the parts near it.

use super::state::{FURTHEST, LOOSE, WHOLE};
use super::{DamageState, Dent, dent};
use crate::fx;
use crate::math::{Fx, PackedVec3, Vec3};
use crate::vehicle::{CarDef, Components, DamageRule, Setup, WheelState};

/// The depth of a dent for each m/s of an impact's severity, in m.
const DENT_DEPTH: Fx = fx!(0.02);
/// The strength that a panel loses for each m/s.
const PANEL_HARM: Fx = fx!(4);
/// How far a wheel is pushed for each m/s, in m.
const WHEEL_PUSH: Fx = fx!(0.035);
/// A lamp loses strength this many times as fast as a panel.
const LIGHT_FRAILTY: i32 = 20;
/// How far from the struck patch a panel is still harmed, in m, unless the car gives a radius.
const PANEL_RADIUS: Fx = Fx::ONE;
/// The same for a wheel.
const WHEEL_RADIUS: Fx = fx!(2);
/// The same for a lamp.
const LIGHT_RADIUS: Fx = fx!(0.75);
/// In m/s. It keeps the products below in range.
const MOST_SPEED_CHANGE: Fx = fx!(500);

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

/// How hard an impact was, and the box around the patch that it struck.
struct Blow {
    /// In m/s.
    severity: Fx,
    low: Vec3,
    high: Vec3,
}

impl Blow {
    /// `None` if the impact is too gentle to do harm.
    fn of(impact: &Impact<'_>, least_speed: Fx) -> Option<Self> {
        let &first = impact.points.first().filter(|_| impact.closing > least_speed)?;
        // No bounce changes a speed by more than twice the closing speed. Any more is the car being crushed.
        let speed_change = impact.speed_change.min(impact.closing * 2).min(MOST_SPEED_CHANGE);
        // The bodywork springs back from the first part of any impact.
        let severity = speed_change * (Fx::ONE - least_speed / impact.closing);
        let low = impact.points.iter().copied().fold(first, Vec3::min);
        let high = impact.points.iter().copied().fold(first, Vec3::max);
        Some(Self { severity, low, high })
    }

    /// The severity that reaches a part: all of it within the patch, fading to nothing at the rule's radius.
    fn severity_at(&self, rule: &DamageRule, default_radius: Fx, place: Vec3, half_size: Vec3) -> Fx {
        let nearest = place.max(self.low - half_size).min(self.high + half_size);
        let faded = (place - nearest).length().ramp(Fx::ZERO, rule.radius.unwrap_or(default_radius));
        self.severity * rule.multiplier * (Fx::ONE - faded)
    }
}

impl DamageState {
    /// Damages each kind of part whose component is running, and reports what gives way.
    pub(crate) fn apply_impact(
        &mut self,
        impact: &Impact<'_>,
        setup: &Setup<'_>,
        wheels: &mut [WheelState],
        report: &mut dyn FnMut(Breakage),
    ) {
        let Some(blow) = Blow::of(impact, setup.def.damage.least_speed) else { return };
        if setup.running.contains(Components::DENTS) {
            self.dent_body(impact, &blow, setup.def);
        }
        if setup.running.contains(Components::PANELS) {
            self.damage_panels(&blow, setup.def, report);
        }
        if setup.running.contains(Components::WHEEL_DAMAGE) {
            self.push_wheels(impact.direction, &blow, setup, wheels, report);
        }
        if setup.running.contains(Components::LIGHT_DAMAGE) {
            self.damage_lights(&blow, setup.def, report);
        }
    }

    fn dent_body(&mut self, impact: &Impact<'_>, blow: &Blow, car: &CarDef) {
        /// A dent at the end of a broad patch is drawn this share of the way to its middle, so that the dents overlap.
        const END_INSET: Fx = fx!(0.2);
        /// It has this share of the middle one's depth.
        const END_DEPTH: Fx = fx!(0.7);
        let def = &car.damage;
        let radius = def.dent_radius();
        let merge_within = radius / 3;
        let deepest = if def.dent_limit.is_zero() { FURTHEST } else { def.dent_limit };
        let push = impact.direction * (blow.severity * def.dents.multiplier * DENT_DEPTH).min(deepest);
        let middle = (blow.low + blow.high).map(Fx::half);
        dent::add(&mut self.dents, Dent { centre: middle, push }, merge_within, deepest);
        for &end in impact.points.iter().filter(|&&point| !(point - middle).shorter_than(radius)) {
            let dent = Dent { centre: end.lerp(middle, END_INSET), push: push * END_DEPTH };
            dent::add(&mut self.dents, dent, merge_within, deepest);
        }
    }

    fn damage_panels(&mut self, blow: &Blow, car: &CarDef, report: &mut dyn FnMut(Breakage)) {
        for (index, panel) in car.panel.iter().enumerate() {
            let weight = if car.damage.weigh_panels { panel.kind.weight() } else { Fx::ONE };
            let severity = blow.severity_at(&car.damage.panels, PANEL_RADIUS, panel.position, panel.size / 4);
            let before = self.panel_strength(index, panel);
            self.panels[index].set((self.panels[index].get() + severity * weight * PANEL_HARM).min(WHOLE));
            let after = self.panel_strength(index, panel);
            if before > LOOSE && after <= LOOSE {
                report(Breakage::PanelLoose(index as u8));
            }
            if after.is_zero() && panel.detachable && !self.is_panel_off(index) {
                self.panels_off |= 1 << index;
                report(Breakage::PanelOff(index as u8));
            }
        }
    }

    fn push_wheels(
        &mut self,
        direction: Vec3,
        blow: &Blow,
        setup: &Setup<'_>,
        wheels: &mut [WheelState],
        report: &mut dyn FnMut(Breakage),
    ) {
        let def = &setup.def.damage;
        // The suspension takes what comes from below.
        let direction = Vec3 { y: Fx::ZERO, ..direction };
        for (index, wheel) in wheels.iter_mut().enumerate() {
            let hub = setup.hub(index) + Vec3::Y * setup.def.chassis.mass_height;
            let push = direction * (blow.severity_at(&def.wheels, WHEEL_RADIUS, hub, Vec3::ZERO) * WHEEL_PUSH);
            let shift = self.wheels[index].get() + push;
            self.wheels[index] = PackedVec3::new(shift.limit(def.wheel_limit));
            if wheel.lost == 0 && def.wheels_detach && push != Vec3::ZERO && !shift.shorter_than(def.wheel_limit) {
                wheel.lost = 1;
                report(Breakage::WheelOff(index as u8));
            }
        }
    }

    fn damage_lights(&mut self, blow: &Blow, car: &CarDef, report: &mut dyn FnMut(Breakage)) {
        for (index, light) in car.light.iter().enumerate().filter(|(_, light)| !light.unbreakable) {
            let was_broken = self.is_light_broken(index);
            let severity = blow.severity_at(&car.damage.lights, LIGHT_RADIUS, light.position, Vec3::ZERO);
            self.lights[index].set((self.lights[index].get() + severity * PANEL_HARM * LIGHT_FRAILTY).min(WHOLE));
            if !was_broken && self.is_light_broken(index) {
                report(Breakage::LightBroken(index as u8));
            }
        }
    }
}
