//! What the AI remembers.

use crate::math::Fx;
use bytemuck::{Pod, Zeroable};

/// An [`Fx`] kept in 16 bits, `FRACTION` of them after the point. Storing rounds to nearest and saturates.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Short<const FRACTION: u32>(i16);

impl<const FRACTION: u32> Short<FRACTION> {
    const DROPPED: u32 = 32 - FRACTION;

    #[inline]
    pub(super) const fn get(self) -> Fx {
        Fx::from_bits((self.0 as i64) << Self::DROPPED)
    }

    #[inline]
    pub(super) fn set(&mut self, number: Fx) {
        let rounded = ((number.to_bits() >> (Self::DROPPED - 1)) + 1) >> 1;
        self.0 = rounded.clamp(-i64::from(i16::MAX), i16::MAX.into()) as i16;
    }
}

/// All zeros at first. It may come from a peer, so any bytes must be safe.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Mind {
    /// One more than the index of the route's point last passed; 0 while that is unknown.
    pub(super) point: u32,
    /// The index of the lane that it is in, or moving to.
    pub(super) lane: u8,
    /// Whether the last plan had it where it should be, and wanted all the speed that there is.
    pub(super) has_arrived: u8,
    pub(super) is_flat_out: u8,
    /// For how many plans the traffic has allowed much more than the slowing that it holds to.
    pub(super) clear_plans: u8,
    /// The move to that lane: how far left of it that began, in m, at what slope and with what curvature; its length,
    /// and how much of that is done, in m.
    pub(super) change_offset: Short<10>,
    pub(super) change_slope: Short<15>,
    pub(super) change_curvature: Short<18>,
    pub(super) change_length: Short<6>,
    pub(super) change_done: Short<6>,
    /// How far left of that path it keeps for now, in m.
    pub(super) nudge: Short<11>,
    /// Of the last plan, in m/s².
    pub(super) acceleration: Short<8>,
    /// How far below any that matters the traffic has lately held its acceleration, in m/s².
    pub(super) restraint: Short<8>,
    /// How much it wants to pass the car that holds it up, from 0 to 1.
    pub(super) keenness: Short<14>,
    /// The share of its grip that it has learnt not to count on.
    pub(super) caution: Short<15>,
    /// The steering that the car has proved to need beyond the model's, in rad: at the limit of cornering, and always.
    pub(super) understeer: Short<18>,
    pub(super) steering_bias: Short<19>,
    /// The shares of throttle and brake held back against spinning and locking wheels.
    pub(super) throttle_cut: Short<14>,
    pub(super) brake_cut: Short<14>,
    /// How long it has stood while wanting to move, in s.
    pub(super) stuck: Short<12>,
    /// How long it has been backing up, in s; 0 when it is not.
    pub(super) reversing: Short<12>,
    /// How long it has got nowhere, in s, and how far it has come along the route in that time, in points.
    pub(super) time_without_progress: Short<10>,
    pub(super) progress: Short<8>,
    /// What the tyres have lately pushed it with, in m/s².
    pub(super) push: Short<8>,
    pub(super) padding: u16,
}
