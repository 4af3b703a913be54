//! Gravity, and what a game has set for single bodies: mass, damping, speed limits and locked axes.

use crate::body::{BodyState, EARTH, SettingsState};
use crate::math::{Fx, Vec3};
use crate::solver::Motion;
use crate::world::definitions::Definitions;
use crate::world::state::State;

/// Gives the motions that have just been made, which are those in `slots`, their gravity and their mass.
pub(crate) fn apply_gravity_and_mass(definitions: &Definitions, state: &State, slots: &[u16], motions: &mut [Motion]) {
    let gravity = state.gravity(definitions);
    if gravity != EARTH {
        for &slot in slots {
            let motion = &mut motions[usize::from(slot)];
            if !motion.mass.is_zero() {
                motion.acceleration = gravity;
            }
        }
    }
    for row in &state.settings {
        let motion = &mut motions[usize::from(row.body)];
        if !motion.mass.is_zero() {
            motion.acceleration = row.gravity(gravity);
            motion.mass = row.mass().unwrap_or(motion.mass);
        }
    }
}

/// Damps velocities for half a tick, and holds them to their limits and locks.
///
/// It runs on either side of the solver. With the damping split so, both a coasting body's decay and a falling one's
/// terminal speed are right to the second order in the tick's length (Strang splitting).
pub(crate) fn slow_down(definitions: &Definitions, settings: &[SettingsState], bodies: &mut [BodyState]) {
    let seconds = definitions.clock.seconds.half();
    for row in settings {
        let body = &mut bodies[usize::from(row.body)];
        if body.asleep != 0 && body.still_ticks > 0 || body.is_taken_out() {
            continue;
        }
        let velocity = body.velocity * decay(row.damping * seconds);
        let spin = body.spin * decay(row.angular_damping * seconds);
        body.velocity = allowed_travel(row, velocity, Fx::ONE);
        let most_spin = definitions.bodies[usize::from(body.model)].most_spin;
        body.spin = allowed_turn(row, body, spin, Fx::ONE).map(|part| part.limit(most_spin));
    }
}

/// Holds how far the solver has moved and turned each body to its limits and locks, which makes those exact.
pub(crate) fn limit_travel(definitions: &Definitions, state: &State, motions: &mut [Motion]) {
    let seconds = definitions.clock.seconds;
    for row in &state.settings {
        let slot = usize::from(row.body);
        let motion = &mut motions[slot];
        motion.moved = allowed_travel(row, motion.moved, seconds);
        motion.turned = allowed_turn(row, &state.bodies[slot], motion.turned, seconds);
    }
}

/// What its settings leave of a body's travel in so many seconds.
fn allowed_travel(row: &SettingsState, travel: Vec3, seconds: Fx) -> Vec3 {
    let travel = row.locks().free_travel(travel);
    row.speed_limit().map_or(travel, |limit| travel.limit(limit * seconds))
}

/// The same for a turn about its own axes.
fn allowed_turn(row: &SettingsState, body: &BodyState, mut turn: Vec3, seconds: Fx) -> Vec3 {
    if row.locks().locks_turning() {
        let basis = body.pose.rotation.basis();
        turn = basis.to_local(row.locks().free_turn(basis.to_world(turn)));
    }
    row.spin_limit().map_or(turn, |limit| turn.limit(limit * seconds))
}

/// e^−x for x from 0 to 2: the fourth power of the (2, 2) Padé approximant at x / 4, which is within 2 in 10,000.
fn decay(x: Fx) -> Fx {
    if x.is_zero() {
        return Fx::ONE;
    }
    let quarter = x / 4;
    let even = Fx::ONE + quarter.squared() / 12;
    ((even - quarter.half()) / (even + quarter.half())).squared().squared()
}
