//! A wheel on ground that it did not roll onto: it has just been spawned, or a loose body has got under it.

use super::batch::Surroundings;
use super::bundle::{Bundle, MOST_HEIGHT};
use super::{Corner, GroundContact, WheelPlace, WheelState};
use crate::fx;
use crate::math::{Fx, Vec3};

/// How far a wheel's ground, with its normal along the car's axes, would lift a rigid wheel as the tick begins.
#[cold]
pub(super) fn first_rise(contact: &GroundContact, normal: Vec3, around: &Surroundings<'_>) -> Option<Fx> {
    let bump = contact.profile.map_or(Fx::ZERO, |profile| around.profiles[usize::from(profile)].heights[0]);
    let WheelPlace { radius, heading, .. } = contact.place;
    // A wheel that leans reaches less far toward its ground.
    let upright = normal.y.hypot(normal.x * heading.sine + normal.z * heading.cosine);
    Some((radius * upright - contact.ground?.height).div_within(normal.y, MOST_HEIGHT) + bump)
}

/// Lowers a loose body's ground for this tick, if the wheel finds itself further inside that than it can have rolled.
///
/// Only the tread feels a body, so one can slide or be spawned into a wheel from the side. The tyre's spring would then
/// throw both apart with energy that nothing paid for.
#[cold]
pub(super) fn ease_onto(
    bundle: &mut Bundle,
    at: usize,
    contact: &GroundContact,
    state: &WheelState,
    corner: &Corner,
    around: &Surroundings<'_>,
) {
    /// How fast the wheel is let onto it, in m/s.
    const EASING: Fx = fx!(1.2);
    let normal = bundle.geometry.normal.get(at);
    let Some(rise) = first_rise(contact, normal, around) else { return };
    let reached = state.travel.get() + corner.squash_beyond_rest(state.normal_force());
    let excess = (rise - reached - EASING * around.clock.seconds).max(Fx::ZERO);
    let height = bundle.geometry.height.get(at) + excess * normal.y;
    bundle.geometry.height.set(at, height.limit(MOST_HEIGHT));
}
