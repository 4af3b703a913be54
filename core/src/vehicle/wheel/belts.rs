//! The two tracks of a tracked vehicle. Each makes the road wheels of its side run at one speed, and they are driven and
//! braked as one.

use super::batch::{Batch, Member, bundle_of};
use super::bundle::{Bundle, FORWARD, MOST_DRIVE};
use crate::math::Fx;
use crate::math::lanes::LANES;
use crate::solver::Substep;
use crate::vehicle::{CarDemand, Catalogue, Shaft};

/// One vehicle's tracks through a tick. Pairs are left and right.
#[derive(Clone, Debug)]
pub(super) struct Belts {
    /// Its index among the batch's cars.
    car: usize,
    /// The impulse of all the brakes of a side, in a substep.
    brakes: [Fx; 2],
    /// The mean of a side's rolling resistances.
    resistances: [Fx; 2],
}

/// One track in one substep, as a mass at its tread.
struct Belt {
    /// With its treads' grip on the ground, which also resists a change of speed.
    mass: Fx,
    /// Its speed at the end of the substep, with no drive and no friction.
    coasting_speed: Fx,
    /// The most speed that brakes and rolling resistance take from it.
    friction: Fx,
}

fn side_of(car: &Member, side: usize) -> impl ExactSizeIterator<Item = usize> + Clone + use<> {
    (car.first_lane + side..car.lanes().end).step_by(2)
}

fn mass_at(Bundle { rim, patch, .. }: &Bundle, at: usize) -> Fx {
    rim.mass.get(at) + rim.damping.get(at) + patch.stiffness.get(at)
}

impl Belts {
    /// Takes the brakes and rolling resistance off the lanes of the car with an index.
    pub(super) fn new(index: usize, car: &Member, bundles: &mut [Bundle]) -> Self {
        let mut belts = Self { car: index, brakes: [Fx::ZERO; 2], resistances: [Fx::ZERO; 2] };
        for at in car.lanes() {
            let Bundle { brake, tyre, .. } = bundle_of(bundles, at);
            belts.brakes[at % 2] += brake.asked.get(at);
            belts.resistances[at % 2] += tyre.rolling_resistance.get(at) * 2 / car.lane_count as i32;
            brake.asked.set(at, Fx::ZERO);
            tyre.rolling_resistance.set(at, Fx::ZERO);
        }
        belts
    }

    fn belt(&self, car: &Member, side: usize, bundles: &[Bundle]) -> Belt {
        let (mut mass, mut momentum, mut load) = (Fx::ZERO, Fx::ZERO, Fx::ZERO);
        for at in side_of(car, side) {
            let bundle = &bundles[at / LANES];
            mass += mass_at(bundle, at);
            momentum += mass_at(bundle, at) * bundle.rim.coasting_speed.get(at);
            // In the air it keeps a little resistance, so that it runs down.
            load += bundle.hub.load.get(at).max(bundle.suspension.rest_load.get(at) / 10);
        }
        let per_mass = mass.recip();
        let friction = (self.brakes[side] + load * self.resistances[side]) * per_mass;
        Belt { mass, coasting_speed: momentum * per_mass, friction }
    }
}

/// Steps each tracked vehicle's drivetrain, and gives each road wheel the impulse that keeps it with its track.
pub(super) fn drive(batch: &mut Batch, catalogue: &Catalogue, demands: &mut [CarDemand], substep: &Substep) {
    let Batch { cars, bundles, treads, belts, .. } = batch;
    for belts in &*belts {
        let car = &cars[belts.car];
        let sprockets = car.first_lane + 2 * usize::from(catalogue.cars[car.model].def.differential[0].axle);
        let per_radius = treads[sprockets].inverse_radius;
        let pair = [0, 1].map(|side| belts.belt(car, side, bundles));
        let shaft = |side: usize| {
            let (at, Belt { mass, coasting_speed, friction }) = (sprockets + side, &pair[side]);
            let Bundle { rim, patch, tyre, .. } = &bundles[at / LANES];
            Shaft {
                spin_before: rim.speed.get(at) * per_radius,
                spin: (*coasting_speed - coasting_speed.limit(*friction)) * per_radius,
                mobility: per_radius.squared() / *mass,
                rolling_spin: patch.speed[FORWARD].get(at) * per_radius,
                slip_allowance: treads[at].slip_threshold * tyre.pace.get(at) * per_radius,
                impulse: Fx::ZERO,
            }
        };
        let mut shafts = [shaft(0), shaft(1)];
        let demand = &mut demands[car.slot];
        demand.acting |= demand.drive.solve_tracks(&mut shafts, substep.seconds);
        for (side, belt) in pair.iter().enumerate() {
            let driven = belt.coasting_speed + (shafts[side].impulse * per_radius).limit(MOST_DRIVE) / belt.mass;
            let speed = driven - driven.limit(belt.friction);
            for at in side_of(car, side) {
                let bundle = bundle_of(bundles, at);
                let impulse = (speed - bundle.rim.coasting_speed.get(at)) * mass_at(bundle, at);
                bundle.rim.drive.set(at, impulse.limit(MOST_DRIVE));
            }
        }
    }
}

/// Evens out the speeds of each track's wheels, since one that began to slide has run ahead of the rest.
pub(super) fn even_out(Batch { cars, bundles, belts, .. }: &mut Batch) {
    for (belts, side) in belts.iter().flat_map(|belts| [(belts, 0), (belts, 1)]) {
        let (mut mass, mut momentum) = (Fx::ZERO, Fx::ZERO);
        for at in side_of(&cars[belts.car], side) {
            let rim = &bundles[at / LANES].rim;
            mass += rim.mass.get(at);
            momentum += rim.mass.get(at) * rim.speed.get(at);
        }
        let speed = momentum / mass;
        side_of(&cars[belts.car], side).for_each(|at| bundle_of(bundles, at).rim.speed.set(at, speed));
    }
}
