//! What a driver carries from one tick to the next.

use super::ai::Mind;
use crate::math::Packed;
use crate::vehicle::Input;
use crate::world::game::BotMemory;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// All zeros for a driver who has just got in. Every number is kept within ±128, so no bytes can overflow a formula.
///
/// Baked rulebooks hold it field by field, so it cannot change. The fields from `point` on are those of the first AI;
/// a later one, and a game's bot, view the same bytes as their own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Memory {
    /// The last decision, which holds until the next.
    pub(crate) input: Input,
    /// Of the car that this memory is about.
    pub(crate) generation: u16,
    /// The pedal that cruise control has found to hold its speed.
    pub(crate) effort: Packed<24>,
    /// One more than the index of the route's point last passed; 0 while that is unknown.
    pub(crate) point: u32,
    /// The blend of lanes that it follows, from −1 (right) to 1 (left), and the one that it is moving to.
    pub(crate) lane: Packed<24>,
    pub(crate) wanted_lane: Packed<24>,
    /// How far left of that lane it keeps to clear another car, in m.
    pub(crate) nudge: Packed<24>,
    /// The steering that this car has proved to need beyond its geometry, in rad per m/s² of cornering.
    pub(crate) understeer: Packed<24>,
    /// The share of the car's grip that it has learnt not to count on.
    pub(crate) caution: Packed<24>,
    /// The grip of the ground, as felt lately; 0 until a wheel has touched it.
    pub(crate) ground_grip: Packed<24>,
    /// The shares of throttle and brake held back against spinning and locking wheels.
    pub(crate) throttle_cut: Packed<24>,
    pub(crate) brake_cut: Packed<24>,
    /// How long it has stood while wanting to move, in s.
    pub(crate) stuck: Packed<24>,
    /// How long it has been backing up, in s; 0 when it is not.
    pub(crate) reversing: Packed<24>,
    /// How long it has got nowhere, in s, and how far it has come along the route in that time, in points.
    pub(crate) fruitless: Packed<24>,
    pub(crate) headway: Packed<24>,
}

impl Memory {
    pub(super) fn of_the_ai(&mut self) -> &mut Mind {
        const START: usize = core::mem::offset_of!(Memory, point);
        bytemuck::from_bytes_mut(&mut bytemuck::bytes_of_mut(self)[START..START + size_of::<Mind>()])
    }

    pub(crate) fn of_a_bot(&mut self) -> &mut BotMemory {
        const _: () = assert!(size_of::<Memory>() - size_of::<BotMemory>() > core::mem::offset_of!(Memory, point));
        bytemuck::bytes_of_mut(self).last_chunk_mut().expect("the memory is longer than a bot's")
    }
}
