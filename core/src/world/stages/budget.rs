//! Charging for the stages whose cost is known before they run.

use super::sleep::{Activity, touching_among};
use crate::work::{Meter, price};
use crate::world::definitions::Definitions;
use crate::world::state::State;

/// Pays for what every tick does with each body and car, the state's checksum included.
#[inline]
pub(crate) fn charge_state(state: &State, work: &Meter) {
    /// So many bytes of state are hashed or copied for the price of a row.
    const ROW_BYTES: usize = 32;
    work.charge(1, price::TICK);
    work.charge(state.bodies.len(), price::BODY);
    work.charge(state.cars.len(), price::CAR);
    work.charge(state.byte_len() / ROW_BYTES, price::ROW);
}

/// Pays for solving the bodies in some slots, and so many manifolds and joints. Says whether the budget covers it.
#[inline]
pub(crate) fn afford_solving(
    definitions: &Definitions,
    state: &State,
    slots: &[u16],
    activity: &[Activity],
    constraints: usize,
    work: &Meter,
) -> bool {
    let [rolling, touching] = definitions.substeps.each_ref().map(|substep| substep.count as usize);
    let bodies = touching_among(slots, activity).count();
    work.charge(state.wheels.len() * if bodies == 0 { rolling } else { touching }, price::WHEEL_SUBSTEP);
    if definitions.catalogue.has_slipstream {
        work.charge(state.cars.len() * state.cars.len(), price::RAY_NODE);
    }
    work.charge(bodies * touching, price::BODY_SUBSTEP);
    work.spend(constraints * touching, price::CONSTRAINT_SUBSTEP)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tick_pays_for_the_state_that_its_checksum_reads() {
        let cost = |words: usize| {
            let mut work = Meter::default();
            work.start(u64::MAX);
            charge_state(&State { game: alloc::vec![0; words], ..State::default() }, &work);
            work.spent()
        };
        // Hashing takes about a nanosecond for each 16 bytes.
        assert!(cost(1024) >= cost(0) + 1024 * 8 / 16);
    }
}
