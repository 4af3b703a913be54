//! What crashes do to a car: dents, panels, wheels and lamps.

mod dent;
mod impact;
mod report;
mod rows;
mod state;

pub use dent::Dent;
pub use report::{Damage, Fixing, PanelDamage, WheelDamage};

pub(crate) use impact::{Breakage, Impact};
pub(crate) use rows::{DamageRow, DamageTables, FurtherWheelsRow};
pub(crate) use state::DamageState;
