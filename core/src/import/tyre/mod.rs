//! Tyres from Magic Formula property files (`.tir`), as the keys of a car's `[tyre]`.

mod expansion;
mod fit;
mod magic_formula;
mod properties;

pub(super) use expansion::TyreExpansion;

use super::{ImportError, limits, text};
use crate::fx;
use crate::math::{Curve, Fx};
use fit::fit;
use magic_formula::{Axis, MagicFormula};
use properties::Properties;
use serde::Serialize;
use std::format;
use std::path::Path;
use std::vec::Vec;

/// What a tyre file gives.
pub(super) struct TyreFile {
    /// The load at which its curves hold as they are, in N.
    pub nominal_load: Fx,
    pub keys: TyreKeys,
}

/// The keys of `[tyre]` that a file stands for. Those that it has no terms for are left to the car.
#[derive(Default, Serialize)]
pub(super) struct TyreKeys {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forward: Option<Curve>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sideways: Option<Curve>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rolling_resistance: Option<Fx>,
    /// Always 0, since `by_load` does its job.
    load_sensitivity: Fx,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub camber_stiffness: Option<Fx>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relaxation_length: Option<Fx>,
    by_load: LoadKeys,
}

#[derive(Default, Serialize)]
struct LoadKeys {
    #[serde(skip_serializing_if = "Option::is_none")]
    forward_grip: Option<Curve>,
    #[serde(skip_serializing_if = "Option::is_none")]
    forward_stiffness: Option<Curve>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sideways_grip: Option<Curve>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sideways_stiffness: Option<Curve>,
}

impl TyreFile {
    pub fn load(path: &Path, warnings: &mut Vec<ImportError>) -> Result<Self, ImportError> {
        let tyre = Self::parse(&text::read(path, limits::TYRE_BYTES)?).map_err(|error| error.in_file(path))?;
        let axes = [(&tyre.keys.forward, "longitudinal", "forward"), (&tyre.keys.sideways, "lateral", "sideways")];
        for (_, terms, key) in axes.into_iter().filter(|(curve, ..)| curve.is_none()) {
            let cause = format!("has no {terms} coefficients, so the car keeps its own `tyre.{key}`");
            warnings.push(ImportError::new(cause).in_file(path));
        }
        Ok(tyre)
    }

    fn parse(text: &str) -> Result<Self, ImportError> {
        let formula = MagicFormula::new(Properties::parse(text))?;
        let longitudinal = formula.longitudinal()?;
        let lateral = formula.lateral()?;
        if longitudinal.is_none() && lateral.is_none() {
            return Err(ImportError::new("has neither PDX1 nor PDY1, so it gives no grip; it may be cut short"));
        }
        let loads = Loads::of(&formula)?;
        let mut keys = TyreKeys { rolling_resistance: formula.rolling_resistance()?, ..TyreKeys::default() };
        if let Some(axis) = &longitudinal {
            keys.forward = Some(slip_curve(axis));
            keys.by_load.forward_grip = Some(loads.factors(|load| axis.friction(load)));
            keys.by_load.forward_stiffness = Some(loads.factors(|load| axis.stiffness(load)));
        }
        if let Some(axis) = &lateral {
            keys.sideways = Some(slip_curve(axis));
            keys.by_load.sideways_grip = Some(loads.factors(|load| axis.friction(load)));
            keys.by_load.sideways_stiffness = Some(loads.factors(|load| axis.stiffness(load)));
            keys.camber_stiffness = Some(formula.camber_stiffness(axis)?);
            keys.relaxation_length = formula.relaxation_length(axis)?;
        }
        Ok(Self { nominal_load: formula.nominal_load, keys })
    }
}

/// The friction coefficient by slip, at the nominal load.
fn slip_curve(axis: &Axis) -> Curve {
    /// A curve's points can be no closer than one of these steps.
    const STEPS_IN_ONE: i64 = 1000;
    /// By then, every tyre slides with a steady force.
    const MOST_SLIP: i64 = 2;
    let slips = (0..=MOST_SLIP * STEPS_IN_ONE).map(|step| Fx::ratio(step, STEPS_IN_ONE));
    fit(&slips.map(|slip| [slip, axis.at(slip).max(Fx::ZERO)]).collect::<Vec<_>>())
}

/// The loads over which the formula is followed, in nominal loads. Outside them, the factors stay as they were.
struct Loads {
    nominal: Fx,
    least: Fx,
    most: Fx,
}

impl Loads {
    const STEPS_IN_ONE: i32 = 50;
    /// Where a file does not say. The formula's straight lines mean little further out.
    const USUAL_MOST: Fx = fx!(3);
    const MOST: Fx = fx!(5);

    fn of(formula: &MagicFormula<'_>) -> Result<Self, ImportError> {
        let nominal = formula.nominal_load;
        let [least, most] = formula.valid_loads()?.map(|load| load.map(|load| load.div_within(nominal, Self::MOST)));
        // A range that leaves out the nominal load is a placeholder.
        let least = least.filter(|&least| least < Fx::ONE).unwrap_or(Fx::ZERO);
        let most = most.filter(|&most| most > Fx::ONE).unwrap_or(Self::USUAL_MOST);
        Ok(Self { nominal, least, most })
    }

    /// How many times its value at the nominal load a quantity has, by the load in N.
    fn factors(&self, quantity: impl Fn(Fx) -> Fx) -> Curve {
        const LEAST_FACTOR: Fx = fx!(0.1);
        const MOST_FACTOR: Fx = fx!(4);
        let steps = (self.least * Self::STEPS_IN_ONE).round().max(1)..=(self.most * Self::STEPS_IN_ONE).round();
        let sample = |step: i32| {
            let load = Fx::ratio(step.into(), Self::STEPS_IN_ONE.into());
            [load * self.nominal, quantity(load).div_within(quantity(Fx::ONE), MOST_FACTOR).max(LEAST_FACTOR)]
        };
        fit(&steps.map(sample).collect::<Vec<_>>())
    }
}
