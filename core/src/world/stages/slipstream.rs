//! The wakes that cars leave in the air.

use crate::body::Ghost;
use crate::fx;
use crate::math::Fx;
use crate::world::definitions::Definitions;
use crate::world::state::State;

/// A wake is as long as its car goes in this time, in s, and at most this long, in m.
const WAKE_TIME: Fx = fx!(0.8);
const LONGEST_WAKE: Fx = fx!(100);

/// How deep the car in a slot is in the strongest wake, from 0 to 1.
///
/// A wake lies along the way that its car has come. It is whole right behind that car's tail, and fades evenly to its
/// end, and to either side until the two cars no longer overlap. A car smaller than the follower shelters only part of it.
pub(super) fn shelter(definitions: &Definitions, state: &State, slot: usize) -> Fx {
    let (own, own_size) = (state.chassis(slot), state.model(definitions, slot).def.chassis.size);
    let behind = |other: usize| {
        let leader = state.chassis(other);
        let apart = leader.pose.position - own.pose.position;
        if apart.largest() > LONGEST_WAKE || leader.ghost != Ghost::NO || leader.is_taken_out() {
            return None;
        }
        let (heading, speed) = leader.velocity.direction_and_length()?;
        let size = state.model(definitions, other).def.chassis.size;
        let along = apart.dot(heading);
        let gap = (along - (size.z + own_size.z).half()).max(Fx::ZERO);
        let lengthwise = Fx::ONE - gap.div_within((speed * WAKE_TIME).min(LONGEST_WAKE), Fx::ONE);
        let sideways = Fx::ONE - (apart - heading * along).length().div_within((size.x + own_size.x).half(), Fx::ONE);
        let covered = (size.x * size.y).div_within(own_size.x * own_size.y, Fx::ONE);
        (along.is_positive() && own.velocity.dot(heading).is_positive()).then(|| lengthwise * sideways * covered)
    };
    let others = (0..state.cars.len()).filter(|&other| other != slot && state.cars[other].exists());
    others.filter_map(behind).max().unwrap_or_default()
}
