//! The Magic Formula for pure slip at zero camber, after Pacejka, *Tire and Vehicle Dynamics*, section 4.3.2.
//!
//! For each unit of load, the force at a slip x is `D·sin(C·atan(B·x − E·(B·x − atan(B·x))))`, where `B = K / (C·D)`.
//! The terms that shift a curve, or make its two sides differ, are left out: a car's tyres are mirror images.
//!
//! Everything is fixed point. The ranges of the terms are far wider than any tyre needs, and keep it from overflowing.

use super::properties::{Properties, Unit};
use crate::fx;
use crate::import::ImportError;
use crate::import::error::excerpt;
use crate::math::Fx;
use std::format;
use std::ops::RangeInclusive;

const COEFFICIENT_RANGE: RangeInclusive<Fx> = fx!(-1000)..=fx!(1000);
const SCALE_RANGE: RangeInclusive<Fx> = fx!(0)..=fx!(10);

/// A family of equations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Version {
    /// MF-Tyre 5.0 to 5.2, and PAC2002.
    Five,
    /// MF-Tyre 6.
    Six,
}

/// The force along one axis.
pub(super) struct Axis {
    /// C.
    shape: Fx,
    /// D for each unit of load: at the nominal load, and its change with each further nominal load.
    friction: Fx,
    friction_by_load: Fx,
    /// E at the nominal load.
    curvature: Fx,
    stiffness: Stiffness,
}

/// How K, for each unit of load, depends on the load.
enum Stiffness {
    /// `(nominal + by_load·dfz)·exp(exponent·dfz)`.
    Longitudinal { nominal: Fx, by_load: Fx, exponent: Fx },
    /// `greatest·sin(shape·atan(load / peak_load)) / load`.
    Cornering { greatest: Fx, peak_load: Fx, shape: Fx },
}

impl Axis {
    /// The friction coefficient at the nominal load, for a slip of 0 or more.
    pub fn at(&self, slip: Fx) -> Fx {
        const STEEPEST: Fx = fx!(10000);
        let peak = self.friction.abs();
        let x = self.stiffness(Fx::ONE).abs().div_within(self.shape * peak, STEEPEST) * slip;
        peak * (self.shape * atan(x - self.curvature * (x - atan(x)))).sin()
    }

    /// D for each unit of load, at so many nominal loads. Its sign is the file's convention.
    pub fn friction(&self, load: Fx) -> Fx {
        self.friction + self.friction_by_load * (load - Fx::ONE)
    }

    /// K for each unit of load, at so many nominal loads. Its sign is the file's convention.
    pub fn stiffness(&self, load: Fx) -> Fx {
        match self.stiffness {
            Stiffness::Longitudinal { nominal, by_load, exponent } => {
                let dfz = load - Fx::ONE;
                (nominal + by_load * dfz) * exp(exponent * dfz)
            }
            Stiffness::Cornering { greatest, peak_load, shape } => {
                greatest * (shape * load.atan2(peak_load.abs()).times_sign_of(peak_load)).sin() / load
            }
        }
    }
}

fn atan(slope: Fx) -> Fx {
    slope.atan2(Fx::ONE)
}

/// e to a power, which is held within ±5: a short series for 1/64 of it, squared six times.
fn exp(power: Fx) -> Fx {
    let small = power.limit(fx!(5)) / 64;
    let root = (1..=6).rev().fold(Fx::ONE, |sum, n: i32| Fx::ONE + sum * small / n);
    (0..6).fold(root, |value, _| value.squared())
}

/// A file's terms, with the meaning that its version gives them.
pub(super) struct MagicFormula<'a> {
    file: Properties<'a>,
    pub version: Version,
    /// `FNOMIN · LFZO`, in N.
    pub nominal_load: Fx,
    /// How far the pressure is above the nominal one, as a share of that.
    overpressure: Fx,
}

impl<'a> MagicFormula<'a> {
    pub fn new(file: Properties<'a>) -> Result<Self, ImportError> {
        let version = version(&file)?;
        let Some(rated_load) = file.number("FNOMIN", file.force_unit()?, fx!(10)..=fx!(500000))? else {
            return Err(ImportError::new("has no FNOMIN, so it is no Magic Formula tyre file, or it is cut short"));
        };
        let load_scale = file.number("LFZO", Unit::SI, fx!(0.1)..=fx!(10))?.unwrap_or(Fx::ONE);
        Ok(Self { version, nominal_load: rated_load * load_scale, overpressure: overpressure(&file)?, file })
    }

    /// Driving and braking, unless the file has no such fit.
    pub fn longitudinal(&self) -> Result<Option<Axis>, ImportError> {
        if !self.has_fit(&["PCX1", "PDX1", "PKX1"])? {
            return Ok(None);
        }
        let grip = self.scale("LMUX")? * self.pressure_factor(&["PPX3", "PPX4"])?;
        let slope = self.scale("LKX")? * self.pressure_factor(&["PPX1", "PPX2"])?;
        let axis = Axis {
            shape: self.coefficient("PCX1")? * self.scale("LCX")?,
            friction: self.coefficient("PDX1")? * grip,
            friction_by_load: self.coefficient("PDX2")? * grip,
            curvature: (self.coefficient("PEX1")? * self.scale("LEX")?).min(Fx::ONE),
            stiffness: Stiffness::Longitudinal {
                nominal: self.coefficient("PKX1")? * slope,
                by_load: self.coefficient("PKX2")? * slope,
                exponent: self.coefficient("PKX3")?,
            },
        };
        self.checked(axis, ["PCX1", "PDX1", "PKX1"]).map(Some)
    }

    /// Cornering, unless the file has no such fit.
    pub fn lateral(&self) -> Result<Option<Axis>, ImportError> {
        if !self.has_fit(&["PCY1", "PDY1", "PKY1", "PKY2"])? {
            return Ok(None);
        }
        let grip = self.scale("LMUY")? * self.pressure_factor(&["PPY3", "PPY4"])?;
        let own_shape = if self.version == Version::Six { self.coefficient("PKY4")? } else { Fx::ZERO };
        let axis = Axis {
            shape: self.coefficient("PCY1")? * self.scale("LCY")?,
            friction: self.coefficient("PDY1")? * grip,
            friction_by_load: self.coefficient("PDY2")? * grip,
            curvature: (self.coefficient("PEY1")? * self.scale("LEY")?).min(Fx::ONE),
            stiffness: Stiffness::Cornering {
                greatest: self.coefficient("PKY1")? * self.scale("LKY")? * self.pressure_factor(&["PPY1"])?,
                peak_load: self.coefficient("PKY2")? * self.pressure_factor(&["PPY2"])?,
                shape: if own_shape.is_zero() { fx!(2) } else { own_shape },
            },
        };
        self.checked(axis, ["PCY1", "PDY1", "PKY1"]).map(Some)
    }

    /// The side force toward the lean, for each radian of camber and unit of load, at the nominal load.
    pub fn camber_stiffness(&self, lateral: &Axis) -> Result<Fx, ImportError> {
        let cornering = lateral.stiffness(Fx::ONE);
        let stiffness = match self.version {
            Version::Five => {
                let unscaled =
                    self.coefficient("PHY3")? * cornering + self.coefficient("PVY3")? * self.scale("LMUY")?;
                unscaled * self.scale("LGAY")? * self.scale("LKYG")?
            }
            Version::Six => self.coefficient("PKY6")? * self.scale("LKYC")? * self.pressure_factor(&["PPY5"])?,
        };
        // In both of the usual sign conventions, a tyre that pushes toward its lean has two stiffnesses of one sign.
        Ok(stiffness.times_sign_of(cornering))
    }

    /// The sideways relaxation length at the nominal load in m, if the file has the terms for it.
    pub fn relaxation_length(&self, lateral: &Axis) -> Result<Option<Fx>, ImportError> {
        const LONGEST: Fx = fx!(1000);
        let length_unit = self.file.length_unit()?;
        if self.version == Version::Six {
            let unit = self.file.force_unit()?.per(length_unit);
            let carcass = self.file.number("LATERAL_STIFFNESS", unit, Fx::ZERO..=fx!(1000000000))?;
            if let Some(carcass) = carcass.filter(|stiffness| stiffness.is_positive()) {
                let deflection = self.nominal_load.div_within(carcass, LONGEST) / self.pressure_factor(&["PCFY3"])?;
                return Ok(Some(lateral.stiffness(Fx::ONE).abs() * deflection));
            }
        }
        let greatest = self.coefficient("PTY1")?.abs();
        let peak_load = self.coefficient("PTY2")?.abs();
        if greatest.is_zero() || peak_load.is_zero() {
            return Ok(None);
        }
        let Some(radius) = self.file.number("UNLOADED_RADIUS", length_unit, fx!(0.01)..=fx!(5))? else {
            return Ok(None);
        };
        let share = (Fx::ONE.atan2(peak_load) * 2).sin();
        Ok(Some(greatest * share * radius * self.scale("LFZO")? * self.scale("LSGAL")?))
    }

    /// The force against rolling for each unit of load, at the nominal load and the speed of the measurement.
    pub fn rolling_resistance(&self) -> Result<Option<Fx>, ImportError> {
        let sum = self.coefficient("QSY1")? + self.coefficient("QSY3")? + self.coefficient("QSY4")?;
        Ok((!sum.is_zero()).then_some(sum.abs() * self.scale("LMY")?))
    }

    /// `FZMIN` and `FZMAX` in N, where the file has them.
    pub fn valid_loads(&self) -> Result<[Option<Fx>; 2], ImportError> {
        let unit = self.file.force_unit()?;
        let load = |name| self.file.number(name, unit, Fx::MIN..=Fx::MAX);
        Ok([load("FZMIN")?, load("FZMAX")?])
    }

    fn coefficient(&self, name: &str) -> Result<Fx, ImportError> {
        Ok(self.file.number(name, Unit::SI, COEFFICIENT_RANGE)?.unwrap_or(Fx::ZERO))
    }

    fn scale(&self, name: &str) -> Result<Fx, ImportError> {
        Ok(self.file.number(name, Unit::SI, SCALE_RANGE)?.unwrap_or(Fx::ONE))
    }

    /// `1 + first·dpi + second·dpi²`.
    fn pressure_factor(&self, terms: &[&str]) -> Result<Fx, ImportError> {
        if self.overpressure.is_zero() {
            return Ok(Fx::ONE);
        }
        let mut factor = Fx::ONE;
        let mut power = Fx::ONE;
        for term in terms {
            power *= self.overpressure;
            factor += self.coefficient(term)? * power;
        }
        if (fx!(0.1)..=fx!(10)).contains(&factor) {
            return Ok(factor);
        }
        let cause = format!("{} gives a factor of {factor:.3} at this pressure; set one nearer the nominal", terms[0]);
        Err(self.file.error(terms[0], cause))
    }

    /// Whether an axis has the terms that it cannot do without. Tools write zeros for an axis that they did not fit.
    fn has_fit(&self, essential: &[&str]) -> Result<bool, ImportError> {
        let mut given = None;
        let mut missing = None;
        for &name in essential {
            let found = if self.coefficient(name)?.is_zero() { &mut missing } else { &mut given };
            found.get_or_insert(name);
        }
        match (given, missing) {
            (Some(given), Some(missing)) => {
                Err(self.file.error(missing, format!("has {given}, but {missing} is missing or 0; a curve needs both")))
            }
            _ => Ok(given.is_some()),
        }
    }

    /// Fails for an axis that is no tyre's. `terms` are the main ones of C, D and K.
    fn checked(&self, axis: Axis, terms: [&str; 3]) -> Result<Axis, ImportError> {
        let axis = Axis { shape: axis.shape.abs(), ..axis };
        let factors = [
            ("shape factor", axis.shape, fx!(0.05)..=fx!(5)),
            ("friction coefficient", axis.friction.abs(), fx!(0.01)..=fx!(5)),
            ("stiffness for each unit of load", axis.stiffness(Fx::ONE).abs(), fx!(0.1)..=fx!(1000)),
        ];
        for (term, (what, value, range)) in terms.into_iter().zip(factors) {
            if !range.contains(&value) {
                let (low, high) = range.into_inner();
                let cause =
                    format!("{term} and its scaling give a {what} of {value:.3}; it must be from {low} to {high}");
                return Err(self.file.error(term, cause));
            }
        }
        Ok(axis)
    }
}

/// Other models reuse the names of these terms in other equations, so they are refused and not misread.
fn version(file: &Properties<'_>) -> Result<Version, ImportError> {
    const OTHER_MODELS: [&str; 6] = ["PAC89", "PAC94", "PAC_MC", "FIALA", "UATIRE", "FTIRE"];
    let refuse = |name: &str, value: &str| {
        let cause = format!("{name} is `{}`; only MF-Tyre 5 and 6 and PAC2002 can be read", excerpt(value));
        Err(file.error(name, cause))
    };
    if let Some(format) = file.text("PROPERTY_FILE_FORMAT")?
        && OTHER_MODELS.contains(&format.to_ascii_uppercase().replace('-', "_").as_str())
    {
        return refuse("PROPERTY_FILE_FORMAT", format);
    }
    match file.number("FITTYP", Unit::SI, Fx::ZERO..=fx!(1000))?.map(Fx::round) {
        Some(5 | 6 | 21 | 52) => Ok(Version::Five),
        Some(60..=62 | 70) => Ok(Version::Six),
        Some(other) => refuse("FITTYP", &format!("{other}")),
        None if file.text("PKY6")?.is_some() => Ok(Version::Six),
        None => Ok(Version::Five),
    }
}

/// MF-Tyre and PAC2002 have their own names for the two pressures. Only their ratio matters, so the unit does not.
fn overpressure(file: &Properties<'_>) -> Result<Fx, ImportError> {
    const HIGHEST_RATIO: Fx = fx!(10);
    let pressure = |name| Ok(file.number(name, Unit::SI, Fx::ZERO..=Fx::MAX)?.filter(|value| value.is_positive()));
    for [actual, nominal] in [["INFLPRES", "NOMPRES"], ["IP", "IP_NOM"]] {
        if let (Some(actual), Some(nominal)) = (pressure(actual)?, pressure(nominal)?) {
            return Ok(actual.div_within(nominal, HIGHEST_RATIO) - Fx::ONE);
        }
    }
    Ok(Fx::ZERO)
}
