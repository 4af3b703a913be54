//! A car's damage as a game reads it, saves it and puts it back.

use super::dent::DentState;
use super::state::{FURTHEST, LOOSE, WHOLE};
use super::{DamageState, Dent};
use crate::math::{Fx, PackedVec3, Vec3};
use crate::vehicle::{CarDef, WheelState};
use crate::{Invalid, fx};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use serde::{Deserialize, Serialize};

/// How a panel is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[doc(alias = "attachment", alias = "PanelState")]
pub enum Fixing {
    /// Where it belongs.
    Locked,
    /// Swinging on its hinge.
    Loose,
    /// Off the car.
    Detached,
}

/// The condition of one panel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PanelDamage {
    /// From 100 down to 0.
    pub strength: Fx,
    /// How it is held.
    pub fixing: Fixing,
}

/// The condition of one wheel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WheelDamage {
    /// How far it has been pushed along the car's axes, in m.
    pub push: Vec3,
    /// Whether its tyre is flat.
    pub flat: bool,
    /// Whether it has come off.
    pub detached: bool,
}

/// All the damage of one car, in the order of its definition's lists.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Damage {
    /// Tells cars apart by their size and the places of their axles, panels and lamps, but not by their tuning.
    pub layout: String,
    /// Up to 16 dents.
    pub dents: Vec<Dent>,
    /// The condition of each panel.
    pub panels: Vec<PanelDamage>,
    /// The condition of each wheel.
    pub wheels: Vec<WheelDamage>,
    /// Each lamp's strength, from 100 down to 0. Below 35 it is broken.
    pub lights: Vec<Fx>,
}

fn layout(car: &CarDef) -> String {
    let axles = car.axle.iter().map(|axle| Vec3::new(axle.track, Fx::ZERO, axle.offset));
    let parts = car.panel.iter().map(|panel| panel.position).chain(car.light.iter().map(|light| light.position));
    let places: Vec<Vec3> = [car.chassis.size].into_iter().chain(axles).chain(parts).collect();
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(&places)))
}

impl Damage {
    /// Checks that it is the damage of this kind of car, and that its numbers are in range.
    pub fn validate(&self, car: &CarDef) -> Result<(), Invalid> {
        let other = "is that of another kind of car; load it on the car that it was saved from";
        Invalid::unless(self.layout == layout(car), "layout", other)?;
        for (path, found, expected) in [
            ("panels", self.panels.len(), car.panel.len()),
            ("wheels", self.wheels.len(), car.wheel_count()),
            ("lights", self.lights.len(), car.light.len()),
        ] {
            Invalid::unless(found == expected, path, &format!("has {found} entries, but the car has {expected}"))?;
        }
        Invalid::count("dents", self.dents.len(), Dent::MAX_COUNT)?;
        Invalid::each("dents", &self.dents, |dent| {
            dent.centre.validate("centre", fx!(2000), "m").and_then(|()| dent.push.validate("push", FURTHEST, "m"))
        })?;
        Invalid::each("panels", &self.panels, |panel| Invalid::range("strength", panel.strength, Fx::ZERO, WHOLE, ""))?;
        Invalid::each("wheels", &self.wheels, |wheel| wheel.push.validate("push", FURTHEST, "m"))?;
        Invalid::each("lights", &self.lights, |&strength| Invalid::range("", strength, Fx::ZERO, WHOLE, ""))
    }
}

impl DamageState {
    pub(crate) fn panel(&self, index: usize, car: &CarDef) -> PanelDamage {
        let strength = self.panel_strength(index, &car.panel[index]);
        let fixing = match self.is_panel_off(index) {
            true => Fixing::Detached,
            false if strength > LOOSE => Fixing::Locked,
            false => Fixing::Loose,
        };
        PanelDamage { strength, fixing }
    }

    pub(crate) fn report(&self, car: &CarDef, wheels: &[WheelState]) -> Damage {
        let wheel = |(state, push): (&WheelState, &PackedVec3<20>)| WheelDamage {
            push: push.get(),
            flat: state.flat != 0,
            detached: state.lost != 0,
        };
        Damage {
            layout: layout(car),
            dents: self.dents().collect(),
            panels: (0..car.panel.len()).map(|index| self.panel(index, car)).collect(),
            wheels: wheels.iter().zip(&self.wheels).map(wheel).collect(),
            lights: (0..car.light.len()).map(|index| self.light_strength(index)).collect(),
        }
    }

    /// Takes on damage that has been validated for the car.
    pub(crate) fn load(&mut self, damage: &Damage, car: &CarDef, wheels: &mut [WheelState]) {
        debug_assert_eq!(damage.validate(car), Ok(()));
        *self = Self::intact(self.car);
        for (state, &dent) in self.dents.iter_mut().zip(&damage.dents) {
            *state = DentState::new(dent);
        }
        for (lost, &strength) in self.lights.iter_mut().zip(&damage.lights) {
            lost.set(WHOLE - strength);
        }
        for (index, panel) in damage.panels.iter().enumerate() {
            self.panels[index].set((self.panel_strength(index, &car.panel[index]) - panel.strength).max(Fx::ZERO));
            self.panels_off |= u16::from(panel.fixing == Fixing::Detached) << index;
        }
        for ((state, push), wheel) in wheels.iter_mut().zip(&mut self.wheels).zip(&damage.wheels) {
            *push = PackedVec3::new(wheel.push);
            state.flat = wheel.flat.into();
            state.lost = wheel.detached.into();
        }
    }
}
