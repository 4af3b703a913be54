//! Reading the tyres' curves, one wheel at a time, since each has its own.

use super::batch::{Batch, bundle_of};
use super::patch::LEAST_SLIP;
use crate::fx;
use crate::math::Fx;
use crate::solver::Substep;
use crate::vehicle::{AxleModel, CarModel, Catalogue, TyreModel};

/// Load sensitivity grows up to this many times the load at rest, and leaves at least this share of the grip.
const MOST_OVERLOAD: Fx = fx!(3);
const LEAST_GRIP: Fx = fx!(0.5);

/// What a wheel's load does to one of its curves: `μ = grip · curve(stretch · slip)`.
#[derive(Clone, Copy)]
struct Scale {
    grip: Fx,
    stretch: Fx,
}

/// Writes each loaded wheel's friction coefficients at its slip.
pub(super) fn read(Batch { cars, bundles, .. }: &mut Batch, catalogue: &Catalogue, substep: &Substep) {
    for car in &*cars {
        let model = &catalogue.cars[car.model];
        let feels_load = model.def.tyre.load_sensitivity.is_positive() || model.def.tyre.by_load.is_some();
        for (first, axle) in (car.first_lane..).step_by(2).zip(&model.axles) {
            let tyre = catalogue.tyre(axle, car.preset);
            let bundle = bundle_of(bundles, first);
            for wheel in [first, first + 1] {
                let load = bundle.hub.load.get(wheel);
                if load.is_zero() {
                    continue;
                }
                let slip = bundle.patch.slip.get(wheel).max(LEAST_SLIP);
                let scales = feels_load.then(|| by_load(model, axle, load * substep.rate));
                for row in 0..2 {
                    let [friction, most] = match scales {
                        None => friction(tyre, row, slip),
                        Some(scales) => {
                            friction(tyre, row, slip * scales[row].stretch).map(|own| own * scales[row].grip)
                        }
                    };
                    bundle.patch.friction[row].set(wheel, friction);
                    bundle.patch.most_friction[row].set(wheel, most);
                }
            }
        }
    }
}

/// A curve at a slip, and the most that it can give there: its peak, unless the slip is already past that.
#[inline(always)]
fn friction(tyre: &TyreModel, row: usize, slip: Fx) -> [Fx; 2] {
    let friction = tyre.curves[row].at(slip);
    [friction, if slip < tyre.peak_slip[row] { tyre.peak_grip[row] } else { friction }]
}

/// What a load in m/s² multiplies a tyre's forward and sideways grip by.
pub(crate) fn grip_by_load(model: &CarModel, axle: &AxleModel, load: Fx) -> [Fx; 2] {
    by_load(model, axle, load).map(|scale| scale.grip)
}

/// The forward and the sideways curve's scale at a load in m/s².
fn by_load(model: &CarModel, axle: &AxleModel, load: Fx) -> [Scale; 2] {
    let tyre = &model.def.tyre;
    let overload = load.div_within(axle.rest_load, MOST_OVERLOAD) - Fx::ONE;
    let kept = (Fx::ONE - tyre.load_sensitivity * overload).max(LEAST_GRIP);
    let Some(curves) = &tyre.by_load else { return [Scale { grip: kept, stretch: Fx::ONE }; 2] };
    let newtons = load * model.def.chassis.mass;
    let scale = |grip: Fx, stiffness: Fx| Scale { grip: grip * kept, stretch: stiffness * grip.recip() };
    [
        scale(curves.forward_grip.at(newtons), curves.forward_stiffness.at(newtons)),
        scale(curves.sideways_grip.at(newtons), curves.sideways_stiffness.at(newtons)),
    ]
}
