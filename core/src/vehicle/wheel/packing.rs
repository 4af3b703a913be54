//! Between the formats in which a wheel's state is stored and those that the substeps work in.

use super::batch::Phase;
use super::bundle::{Bundle, FORWARD, Impulse, LEFT, MOST_GRIP, MOST_SPEED, Ratio, STORED, Seconds, Speed};
use super::patch::CRAWL;
use super::suspension::{MOST_HUB_SPEED, MOST_JOLT};
use crate::math::lanes::{Backend, Cursor, Q};
use crate::solver::Substep;
use crate::vehicle::Clock;

/// Starts a tick from the stored state. That may be anything, so all is brought into range here.
#[inline(always)]
pub(super) fn unpack<B: Backend>(at: Cursor<B>, bundle: &mut Bundle, substep: &Substep) {
    let Bundle { stored, geometry, suspension, hub, tyre, .. } = bundle;
    let seconds: Seconds<B> = at.splat(substep.seconds);
    let travel = at.get(&stored.travel).convert().clamp(-at.get(&suspension.droop), at.get(&suspension.bump));
    let jolt: Speed<B> = at.get(&stored.mount_acceleration).times(seconds);
    at.set(&mut hub.travel, travel);
    at.set(&mut hub.speed, at.get(&stored.hub_speed).convert().limit(MOST_HUB_SPEED));
    at.set(&mut hub.mount_speed, jolt.limit(MOST_JOLT));

    let grounded = at.get(&geometry.grounded);
    for row in [FORWARD, LEFT] {
        let impulse: Impulse<B> = at.get(&stored.grip[row]).times(seconds);
        at.set(&mut tyre.impulse[row], impulse.limit(MOST_GRIP).when(grounded));
        at.set(&mut tyre.anchor[row], at.get(&stored.anchor[row]).convert().limit(CRAWL).when(grounded));
    }
    at.set(&mut tyre.relaxed, at.get(&stored.side_slip).convert().limit(MOST_SPEED).when(grounded));
}

/// Ends a tick of this length. All but the mount's acceleration is written, since that needs the body's last speeds.
pub(super) struct Pack(pub(super) Clock);

impl Phase for Pack {
    #[inline(always)]
    fn run<B: Backend>(&self, at: Cursor<B>, Bundle { stored, hub, tyre, .. }: &mut Bundle, substep: &Substep) {
        let of_substep = &Clock { seconds: substep.seconds, rate: substep.rate };
        at.set(&mut stored.travel, at.get(&hub.travel).convert());
        at.set(&mut stored.hub_speed, at.get(&hub.speed).convert());
        at.set(&mut stored.load, force(at, at.get(&hub.load), of_substep));
        at.set(&mut stored.mean_load, force(at, at.get(&hub.carried), &self.0));
        for row in [FORWARD, LEFT] {
            at.set(&mut stored.grip[row], force(at, at.get(&tyre.impulse[row]), of_substep));
            at.set(&mut stored.anchor[row], at.get(&tyre.anchor[row]).convert());
        }
        at.set(&mut stored.side_slip, at.get(&tyre.relaxed).convert());
    }
}

/// The force that gives an impulse in each beat of a clock, as far as that can be stored.
#[inline(always)]
fn force<B: Backend>(at: Cursor<B>, impulse: Impulse<B>, clock: &Clock) -> Q<B, STORED> {
    /// In m/s².
    const MOST_STORED: i32 = 2047;
    let rate: Ratio<B> = at.splat(clock.rate);
    impulse.limit(clock.seconds * MOST_STORED).times(rate)
}
