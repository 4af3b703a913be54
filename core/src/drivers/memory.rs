//! What a driver carries from one tick to the next.

use crate::math::Packed;
use crate::vehicle::Input;
use crate::world::game::BotMemory;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// All zeros for a driver who has just got in. Every number is kept within ±128, so no bytes can overflow a formula.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(super) struct Memory {
    /// The last decision, which holds until the next.
    pub(super) input: Input,
    /// Of the car that this memory is about.
    pub(super) generation: u16,
    /// The pedal that cruise control has found to hold its speed.
    pub(super) effort: Packed<24>,
    /// One more than the index of the route's point last passed; 0 while that is unknown.
    pub(super) point: u32,
    /// The blend of lanes that it follows, from −1 (right) to 1 (left), and the one that it is moving to.
    pub(super) lane: Packed<24>,
    pub(super) wanted_lane: Packed<24>,
    /// How far left of that lane it keeps to clear another car, in m.
    pub(super) nudge: Packed<24>,
    /// The steering that this car has proved to need beyond its geometry, in rad per m/s² of cornering.
    pub(super) understeer: Packed<24>,
    /// The share of the car's grip that it has learnt not to count on.
    pub(super) caution: Packed<24>,
    /// The grip of the ground, as felt lately; 0 until a wheel has touched it.
    pub(super) ground_grip: Packed<24>,
    /// The shares of throttle and brake held back against spinning and locking wheels.
    pub(super) throttle_cut: Packed<24>,
    pub(super) brake_cut: Packed<24>,
    /// How long it has stood while wanting to move, in s.
    pub(super) stuck: Packed<24>,
    /// How long it has been backing up, in s; 0 when it is not.
    pub(super) reversing: Packed<24>,
    /// How long it has got nowhere, in s, and how far it has come along the route in that time, in points.
    pub(super) fruitless: Packed<24>,
    pub(super) headway: Packed<24>,
}

impl Memory {
    /// A game's bot has no use for the AI's fields, so it gets the bytes of the last of them.
    pub(super) fn of_a_bot(&mut self) -> &mut BotMemory {
        const _: () = assert!(size_of::<Memory>() - size_of::<BotMemory>() > core::mem::offset_of!(Memory, point));
        bytemuck::bytes_of_mut(self).last_chunk_mut().expect("the memory is longer than a bot's")
    }
}
