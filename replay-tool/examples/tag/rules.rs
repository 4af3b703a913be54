//! The rules. One car is "it" until it touches another, and whoever is "it" for the least time wins. A pickup gives a
//! boost to the car that reaches it, and then appears somewhere else.

use bytemuck::{Pod, Zeroable};
use rewheel_core::math::{Fx, Vec3};
use rewheel_core::world::game::{Component, State, Turn};
use rewheel_core::world::{Content, EventKind, World};
use rewheel_core::{Invalid, fx};
use serde::{Deserialize, Serialize};

/// The codes of what the game announces.
pub const TAGGED: u16 = 0;
pub const PICKED_UP: u16 = 1;

/// Pickups appear within this distance of the middle along each axis, and are taken from this near, in m.
const ARENA: Fx = fx!(25);
const REACH: Fx = fx!(4);
/// For how long a boost burns, and nobody can be tagged after a tag, in s.
const BURN: Fx = fx!(1.5);
const TRUCE: Fx = fx!(2);

/// The settings, which a scenario's `[component.tag]` can change.
#[derive(Serialize, Deserialize)]
pub struct Tag {
    /// The force of a boost, in N.
    boost: Fx,
}

impl Default for Tag {
    fn default() -> Self {
        Self { boost: fx!(6000) }
    }
}

#[derive(Clone, Copy, Pod, Zeroable, Serialize)]
#[repr(C)]
pub struct Field {
    pub pickup: Vec3,
    /// The world's time from which a touch counts again.
    pub truce_ends: Fx,
    /// The slot of the car that is "it".
    pub it: u64,
}

#[derive(Clone, Copy, Pod, Zeroable, Serialize)]
#[repr(C)]
pub struct Player {
    /// Seconds of boost in hand. It burns while the first custom byte of the input is not 0.
    pub boost: Fx,
    /// Seconds spent as "it".
    pub time_as_it: Fx,
}

fn somewhere(turn: &mut Turn<'_>) -> Vec3 {
    Vec3::new(turn.random().between(-ARENA, ARENA), Fx::ZERO, turn.random().between(-ARENA, ARENA))
}

impl Component for Tag {
    const NAME: &str = "tag";
    const VERSION: u32 = 1;
    type World = Field;
    type Car = Player;

    fn validate(&self, _: &Content) -> Result<(), Invalid> {
        let is_sound = (Fx::ZERO..=fx!(100000)).contains(&self.boost);
        is_sound.then_some(()).ok_or_else(|| Invalid::new("boost", "must be from 0 to 100000 N"))
    }

    fn start(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {
        state.world().pickup = somewhere(turn);
    }

    fn before(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {
        for car in turn.cars() {
            if turn.input(car).custom[0] != 0 && state.car(car).boost.is_positive() {
                state.car(car).boost -= turn.seconds();
                turn.push(car.body(), car.pose().rotation.rotate(Vec3::Z) * self.boost);
            }
        }
    }

    fn after(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {
        let world = turn.world();
        for event in world.events() {
            if let EventKind::Collision { car, other_car: Some(other), .. } = event.kind
                && u64::from(car) == state.world().it
                && world.time() >= state.world().truce_ends
            {
                (state.world().it, state.world().truce_ends) = (other.into(), world.time() + TRUCE);
                turn.announce(TAGGED, world.car(other.into()), car.into());
            }
        }
        for car in turn.cars() {
            if u64::from(car.id().slot) == state.world().it {
                state.car(car).time_as_it += turn.seconds();
            }
            if (car.pose().position - state.world().pickup).shorter_than(REACH) {
                (state.car(car).boost, state.world().pickup) = (BURN, somewhere(turn));
                turn.announce(PICKED_UP, Some(car), 0);
            }
        }
    }

    fn debug_lines(&self, world: &World, line: &mut dyn FnMut(Vec3, Vec3)) {
        if let Some(field) = world.state_of::<Self>() {
            line(field.pickup, field.pickup + Vec3::Y * REACH);
        }
    }
}
