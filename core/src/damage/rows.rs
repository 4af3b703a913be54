//! How damage is kept in the state. An intact car has no row.

use super::Dent;
use super::dent::DentState;
use super::state::{DamageState, FURTHEST, WHOLE};
use crate::Invalid;
use crate::math::{Fx, Packed, PackedVec3, Vec3};
use crate::vehicle::{CarDef, LightDef, PanelDef};
use alloc::vec::Vec;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// The wheels that a [`DamageRow`] has room for. Its layout is part of every stored checksum, so this cannot grow.
const FIRST_WHEELS: usize = 8;

/// A damaged car's [`DamageState`], with its first wheels. Rows are in order of their cars.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct DamageRow {
    car: u16,
    panels_off: u16,
    dents: [DentState; Dent::MAX_COUNT],
    panels: [Packed<20>; PanelDef::MAX_COUNT],
    lights: [Packed<20>; LightDef::MAX_COUNT],
    wheels: [PackedVec3<20>; FIRST_WHEELS],
}

/// The other wheels of a car that has a [`DamageRow`], if any of those is pushed. Rows are in order of their cars.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct FurtherWheelsRow {
    car: u32,
    wheels: [PackedVec3<20>; CarDef::MAX_WHEELS - FIRST_WHEELS],
}

impl FurtherWheelsRow {
    /// The most rows that cars with so many wheels in all can need.
    pub(crate) fn most_among(wheels: usize) -> usize {
        wheels / (FIRST_WHEELS + 1)
    }
}

/// The state's two tables of damage.
#[derive(Clone, Copy)]
pub(crate) struct DamageTables<'a> {
    pub(crate) rows: &'a [DamageRow],
    pub(crate) further_wheels: &'a [FurtherWheelsRow],
}

impl DamageTables<'_> {
    /// The damage of the car in a slot, unless it is intact.
    #[inline]
    pub(crate) fn of(&self, car: usize) -> Option<DamageState> {
        let index = self.rows.binary_search_by_key(&(car as u16), |row| row.car).ok()?;
        let DamageRow { car, panels_off, dents, panels, lights, wheels: first } = self.rows[index];
        let mut wheels = [PackedVec3::default(); CarDef::MAX_WHEELS];
        wheels[..FIRST_WHEELS].copy_from_slice(&first);
        if let Ok(index) = self.further_wheels.binary_search_by_key(&car.into(), |row| row.car) {
            wheels[FIRST_WHEELS..].copy_from_slice(&self.further_wheels[index].wheels);
        }
        Some(DamageState { car, panels_off, dents, panels, lights, wheels })
    }

    /// Checks state from outside. `has_car` says whether a slot is in use.
    pub(crate) fn validate(&self, has_car: impl Fn(usize) -> bool) -> Result<(), Invalid> {
        let in_range = |push: Vec3| push.validate("", FURTHEST + Fx::ONE, "m");
        let strength_lost = |lost: &Packed<20>| Invalid::range("", lost.get(), Fx::ZERO, WHOLE, "");
        Invalid::unless(self.rows.is_sorted_by(|a, b| a.car < b.car), "damage", "is out of order")?;
        Invalid::each("damage", self.rows, |row| {
            Invalid::unless(has_car(row.car.into()), "car", "does not exist")?;
            Invalid::each("panels", &row.panels, strength_lost)?;
            Invalid::each("lights", &row.lights, strength_lost)?;
            Invalid::each("wheels", &row.wheels, |push| in_range(push.get()))?;
            Invalid::each("dents", &row.dents, |dent| in_range(dent.push.get()))
        })?;
        Invalid::unless(self.further_wheels.is_sorted_by(|a, b| a.car < b.car), "further_wheels", "is out of order")?;
        Invalid::each("further_wheels", self.further_wheels, |further| {
            let is_damaged = self.rows.binary_search_by_key(&further.car, |row| row.car.into()).is_ok();
            Invalid::unless(is_damaged, "car", "has no row of damage")?;
            Invalid::each("wheels", &further.wheels, |push| in_range(push.get()))
        })
    }
}

impl DamageState {
    /// Writes it into the state's tables.
    pub(crate) fn store(&self, rows: &mut Vec<DamageRow>, further_wheels: &mut Vec<FurtherWheelsRow>) {
        let Self { car, panels_off, dents, panels, lights, ref wheels } = *self;
        let first = core::array::from_fn(|index| wheels[index]);
        let row = DamageRow { car, panels_off, dents, panels, lights, wheels: first };
        let place = rows.binary_search_by_key(&car, |row| row.car);
        put(rows, place, (!self.is_intact()).then_some(row));

        let further =
            FurtherWheelsRow { car: car.into(), wheels: core::array::from_fn(|index| wheels[FIRST_WHEELS + index]) };
        let is_pushed = further.wheels.iter().any(|&push| push != PackedVec3::default());
        let place = further_wheels.binary_search_by_key(&further.car, |row| row.car);
        put(further_wheels, place, is_pushed.then_some(further));
    }
}

/// Replaces, inserts or removes the row at the place that a binary search gave.
fn put<T>(table: &mut Vec<T>, place: Result<usize, usize>, row: Option<T>) {
    match (place, row) {
        (Ok(index), Some(row)) => table[index] = row,
        (Ok(index), None) => _ = table.remove(index),
        (Err(index), Some(row)) => table.insert(index, row),
        (Err(_), None) => {}
    }
}
