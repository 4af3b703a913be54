//! Tyres: how much they grip at each slip.

use super::{TyreHeatDef, TyreWearDef};
use crate::definition::definition;
use crate::math::{Curve, Fx};
use crate::{Invalid, curve, fx};

definition! {
    /// The tyres. Force is the curve's coefficient, times the surface's grip, times the load.
    pub struct TyreDef {
        /// Points `[slip ratio, friction coefficient]`.
        forward: Curve = curve![(0, 0), (0.04, 0.7), (0.07, 0.92), (0.11, 1), (0.25, 0.96), (0.8, 0.8)],
        /// Points `[tangent of the slip angle, friction coefficient]`.
        sideways: Curve = curve![(0, 0), (0.04, 0.6), (0.08, 0.87), (0.14, 0.95), (0.3, 0.92), (0.9, 0.8)],
        /// The force against rolling, for each unit of load.
        rolling_resistance: Fx = fx!(0.012) => [0, 0.5, ""],
        /// The share of its grip that a tyre loses at twice its load at rest.
        load_sensitivity: Fx = fx!(0) => [0, 0.5, ""],
        /// The side force that leaning gives, for each unit of load. Positive pushes toward the lean.
        camber_stiffness: Fx = fx!(0) => [-5, 5, "1/rad"],
        /// How far it rolls before its side force has made 63% of a change.
        relaxation_length: Fx = fx!(0) => [0, 3, "m"],
        /// How its curves change with its load. A `.tir` file gives these.
        by_load: Option<LoadCurves> = None,
        /// Gives them a temperature, which changes their grip.
        heat: Option<TyreHeatDef> = None,
        /// Makes them wear, which takes their grip.
        wear: Option<TyreWearDef> = None,
    }
}

definition! {
    /// How a tyre's curves change with its load. Each has points `[load in N, factor]`, with factors from 0.1 to 4.
    ///
    /// With the factors G for grip and K for stiffness, the friction coefficient is `G · curve(slip · K / G)`: the
    /// curve's peak is G times as high, and its first slope K times as steep.
    pub struct LoadCurves {
        /// G of the forward curve.
        forward_grip: Curve = curve![(0, 1)],
        /// K of the forward curve.
        forward_stiffness: Curve = curve![(0, 1)],
        /// G of the sideways curve.
        sideways_grip: Curve = curve![(0, 1)],
        /// K of the sideways curve.
        sideways_stiffness: Curve = curve![(0, 1)],
    }
}

impl LoadCurves {
    fn validate(&self) -> Result<(), Invalid> {
        const LEAST: Fx = fx!(0.1);
        const MOST: Fx = fx!(4);
        self.check_ranges()?;
        let curves = [
            ("forward_grip", &self.forward_grip),
            ("forward_stiffness", &self.forward_stiffness),
            ("sideways_grip", &self.sideways_grip),
            ("sideways_stiffness", &self.sideways_stiffness),
        ];
        curves.into_iter().try_for_each(|(path, curve)| {
            curve.validate(path, [fx!(10000000), MOST], ["N", "as a factor"])?;
            curve.points().try_for_each(|[_, factor]| Invalid::range(path, factor, LEAST, MOST, "as a factor"))
        })
    }
}

pub(crate) fn validate_tyre_curve(path: &str, curve: &Curve) -> Result<(), Invalid> {
    curve.validate(path, [fx!(100), fx!(5)], ["of slip", "as a friction coefficient"])?;
    Invalid::unless(curve.peak()[1].is_positive(), path, "gives no grip at any slip; raise a point above 0")
}

impl TyreDef {
    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        self.check_ranges()?;
        self.by_load.as_ref().map_or(Ok(()), LoadCurves::validate).map_err(|error| error.within("by_load"))?;
        self.heat.as_ref().map_or(Ok(()), TyreHeatDef::check_ranges).map_err(|error| error.within("heat"))?;
        self.wear.as_ref().map_or(Ok(()), TyreWearDef::check_ranges).map_err(|error| error.within("wear"))?;
        validate_tyre_curve("forward", &self.forward)?;
        validate_tyre_curve("sideways", &self.sideways)
    }
}

/// A tyre's forward and sideways curve, with their peaks.
#[derive(Clone, Debug)]
pub(crate) struct TyreModel {
    pub(crate) curves: [Curve; 2],
    pub(crate) peak_slip: [Fx; 2],
    pub(crate) peak_grip: [Fx; 2],
    /// Where each curve first begins to fall. A standing tread that was stretched further would chatter for ever.
    pub(crate) holding_slip: [Fx; 2],
    /// One over the first slope of the sideways curve.
    pub(crate) compliance: Fx,
}

impl TyreModel {
    pub(crate) fn new(forward: &Curve, sideways: &Curve) -> Self {
        const SMALL_SLIP: Fx = fx!(0.001);
        const LEAST_PEAK: Fx = fx!(0.01);
        let peaks = [forward.peak(), sideways.peak()];
        let first_peak = |curve: &Curve| {
            let fall = curve.points().zip(curve.points().skip(1)).find(|(point, next)| next[1] < point[1]);
            fall.map_or(Fx::MAX, |(point, _)| point[0]).min(curve.peak()[0])
        };
        Self {
            curves: [forward.clone(), sideways.clone()],
            peak_slip: peaks.map(|peak| peak[0].clamp(LEAST_PEAK, Fx::ONE)),
            holding_slip: [forward, sideways].map(|curve| first_peak(curve).clamp(LEAST_PEAK, Fx::ONE)),
            compliance: SMALL_SLIP.div_within(sideways.at(SMALL_SLIP), Fx::ONE),
            peak_grip: peaks.map(|peak| peak[1]),
        }
    }
}
