//! Cars that were put down among others, and pass through them until they are clear.

use crate::body::{BodyKind, BodyState, Ghost};
use crate::solver::JointState;
use crate::work::{Meter, price};

/// Makes solid again each such car that is now clear of all others but those that it is joined to.
pub(crate) fn clear_ghosts(
    bodies: &mut [BodyState],
    slots: &[u16],
    joints: &[JointState],
    pairs: &[[u16; 2]],
    work: &Meter,
) {
    for &slot in slots {
        let can_be_solid = |slot: u16| {
            let body = &bodies[usize::from(slot)];
            body.is(BodyKind::Car) && body.ghost != Ghost::RETIRED
        };
        let in_the_way = |&[a, b]: &[u16; 2]| {
            (a == slot || b == slot)
                && can_be_solid(a)
                && can_be_solid(b)
                && work.spend(joints.len(), price::ROW)
                && !joints.iter().any(|joint| joint.bodies == [a, b] || joint.bodies == [b, a])
        };
        let body = &bodies[usize::from(slot)];
        let waiting = body.ghost == Ghost::UNTIL_CLEAR && !body.is_taken_out();
        if waiting && work.spend(pairs.len(), price::ROW) && !pairs.iter().any(in_the_way) {
            bodies[usize::from(slot)].ghost = Ghost::NO;
        }
    }
}
