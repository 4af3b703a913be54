//! Handing the driven wheels to the drivetrain, and its torque back to them.

use super::batch::{Batch, Tread, bundle_of};
use super::bundle::{Bundle, FORWARD, MOST_DRIVE};
use crate::math::Fx;
use crate::solver::Substep;
use crate::vehicle::{CarDemand, Catalogue, Drive, Shaft};

/// Steps the drivetrain of each car without tracks. `demands` are by car slot.
pub(super) fn drive(batch: &mut Batch, catalogue: &Catalogue, demands: &mut [CarDemand], substep: &Substep) {
    let Batch { cars, bundles, treads, .. } = batch;
    let mut shafts = [[Shaft::default(); 2]; Drive::MAX_AXLES];
    for car in &*cars {
        let model = &catalogue.cars[car.model];
        if model.def.tracks.is_some() {
            continue;
        }
        let has_motor = model.def.motor.is_some();
        // An axle's only wheel stands on both sides of its differential, each as half of it.
        let driven = model.def.differential.iter().map(|each| {
            let first = car.first_lane + 2 * usize::from(each.axle);
            [first, first + model.axles[usize::from(each.axle)].wheels.len() - 1]
        });
        for (pair, [left, right]) in shafts.iter_mut().zip(driven.clone()) {
            let bundle = bundle_of(bundles, left);
            *pair = [shaft(bundle, left, &treads[left], has_motor), shaft(bundle, right, &treads[right], has_motor)];
            if left == right {
                pair[0].mobility += pair[0].mobility;
                pair[1] = pair[0];
            }
        }
        let demand = &mut demands[car.slot];
        demand.acting |= demand.drive.solve(&mut shafts, substep.seconds);
        for (pair, [left, right]) in shafts.iter().zip(driven) {
            let impulses =
                if left == right { [pair[0].impulse + pair[1].impulse; 2] } else { pair.map(|each| each.impulse) };
            let drive = &mut bundle_of(bundles, left).rim.drive;
            drive.set(left, (impulses[0] * treads[left].inverse_radius).limit(MOST_DRIVE));
            drive.set(right, (impulses[1] * treads[right].inverse_radius).limit(MOST_DRIVE));
        }
    }
}

#[inline(always)]
fn shaft(Bundle { rim, patch, tyre, .. }: &Bundle, wheel: usize, tread: &Tread, has_motor: bool) -> Shaft {
    let per_radius = tread.inverse_radius;
    // No clutch bounds what a rotor hands on, so a brake that would stop the bare wheel need not stop the two.
    let is_held = rim.held.get(wheel) && (!has_motor || rim.speed.get(wheel).is_zero());
    Shaft {
        spin_before: rim.speed.get(wheel) * per_radius,
        spin: rim.coasting_speed.get(wheel) * per_radius,
        mobility: if is_held { Fx::ZERO } else { rim.give.get(wheel) * per_radius.squared() },
        rolling_spin: patch.speed[FORWARD].get(wheel) * per_radius,
        slip_allowance: tread.slip_threshold * tyre.pace.get(wheel) * per_radius,
        impulse: Fx::ZERO,
    }
}
