//! What a tick has to tell.

use super::command::Command;
use super::race::RaceEvent;
use super::round::Holder;
use crate::Invalid;
use crate::body::{BodyId, BodyKind, BodyState};
use crate::collision::Overlap;
use crate::math::{Fx, Vec3};
use crate::vehicle::{CarState, Notice};
use alloc::vec::Vec;
use serde::Serialize;

/// Something that happened. It serialises as one flat object with `tick`, `kind` and the kind's own fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Event {
    /// The tick that the world reached in the step in which it happened.
    pub tick: u32,
    /// What it was.
    #[serde(flatten)]
    pub kind: EventKind,
}

/// The kinds of [`Event`]. `car` is always a slot; wheels, panels and lamps count as in the car's definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's line explains its fields")]
pub enum EventKind {
    /// A car of the given model has entered the world.
    Spawned { car: u16, model: u16 },
    /// A car has left the world.
    Despawned { car: u16 },
    /// A prop of the given model has entered the world.
    PropSpawned { body: BodyId, model: u16 },
    /// A prop or a piece of debris has left the world.
    PropDespawned { body: BodyId },
    /// A car was swapped for another model.
    CarChanged { car: u16, model: u16 },
    /// A car was put somewhere else by a command.
    Teleported { car: u16 },
    /// A car was put back on the road by its driver.
    Respawned { car: u16 },
    /// The world's preset has changed, or a car's. `preset` is the index now followed; `None` if presets are ignored.
    PresetChanged {
        #[serde(skip_serializing_if = "Option::is_none")]
        car: Option<u16>,
        preset: Option<u8>,
    },
    /// The command at this place among the step's could not be carried out.
    CommandRefused { command: u32 },
    /// A car is taking a gear: −1 for reverse, 0 for neutral or park.
    GearChanged { car: u16, gear: i8 },
    /// An engine has started.
    EngineStarted { car: u16 },
    /// An engine was switched off, has stalled or has run dry.
    EngineStopped { car: u16 },
    /// A tyre has gone flat.
    TyreDeflated { car: u16, wheel: u8 },
    /// A car has taken the trailer in the given slot.
    Hitched { car: u16, trailer: u16 },
    /// A car has let its trailer go.
    Unhitched { car: u16, trailer: u16 },
    /// A car has begun to touch `other_body`, or the level if that is `None`. `normal` points toward the car, `impulse`
    /// is that of this tick in N·s, and `speed` how fast they were closing. Each car in a collision gets its own event.
    Collision {
        car: u16,
        other_car: Option<u16>,
        other_body: Option<BodyId>,
        point: Vec3,
        normal: Vec3,
        impulse: Fx,
        speed: Fx,
    },
    /// Two things that are not cars have struck each other, at 1 m/s or more.
    PropCollision { body: BodyId, other_body: Option<BodyId>, point: Vec3, impulse: Fx, speed: Fx },
    /// An impact has harmed a car; `damage` is its total now, from 0 to 1.
    Damaged { car: u16, damage: Fx },
    /// A panel has come loose.
    PartLoose { car: u16, panel: u8 },
    /// A panel has come off, and is now `body` unless the world was full.
    PartDetached { car: u16, panel: u8, body: Option<BodyId> },
    /// A wheel has come off, and is now `body` unless the world was full.
    WheelDetached { car: u16, wheel: u8, body: Option<BodyId> },
    /// A lamp has broken.
    LightBroken { car: u16, light: u8 },
    /// A repair is done.
    Repaired { car: u16 },
    /// A body has entered the trigger with the given index.
    TriggerEntered {
        trigger: u16,
        body: BodyId,
        #[serde(skip_serializing_if = "Option::is_none")]
        car: Option<u16>,
    },
    /// A body has left a trigger, or the world while it was in one.
    TriggerLeft {
        trigger: u16,
        body: BodyId,
        #[serde(skip_serializing_if = "Option::is_none")]
        car: Option<u16>,
    },
    /// The game's component with this index has announced something, in its own `code` and `value`.
    Game {
        component: u8,
        code: u16,
        #[serde(skip_serializing_if = "Option::is_none")]
        car: Option<u16>,
        value: i64,
    },
    /// A command of the game's component with this index could not be carried out.
    GameCommandRefused { component: u8 },
    /// A prop or a piece of debris was put somewhere else by a command.
    PropTeleported { body: BodyId },
    /// A car was taken out of the world.
    TakenOut { car: u16 },
    /// A car was put back into the world.
    PutBack { car: u16 },
    /// The joint at `point` between a body and another, or the level, has broken under its load.
    JointBroken { body: BodyId, other: Option<BodyId>, point: Vec3 },
    /// A seat has changed hands.
    SeatChanged { seat: u16, holder: Holder },
    /// The game has ended the round; [`World::result`](super::World::result) says how.
    RoundEnded,
    /// Something about the race, which has its own kinds.
    #[serde(untagged)]
    Race(RaceEvent),
}

impl EventKind {
    /// The slot of the car that it is about, if it is about one.
    pub fn car(&self) -> Option<u16> {
        match *self {
            Self::Spawned { car, .. }
            | Self::Despawned { car }
            | Self::CarChanged { car, .. }
            | Self::Teleported { car }
            | Self::Respawned { car }
            | Self::GearChanged { car, .. }
            | Self::EngineStarted { car }
            | Self::EngineStopped { car }
            | Self::TyreDeflated { car, .. }
            | Self::Hitched { car, .. }
            | Self::Unhitched { car, .. }
            | Self::Collision { car, .. }
            | Self::Damaged { car, .. }
            | Self::PartLoose { car, .. }
            | Self::PartDetached { car, .. }
            | Self::WheelDetached { car, .. }
            | Self::LightBroken { car, .. }
            | Self::TakenOut { car }
            | Self::PutBack { car }
            | Self::Repaired { car } => Some(car),
            Self::PresetChanged { car, .. }
            | Self::Game { car, .. }
            | Self::TriggerEntered { car, .. }
            | Self::TriggerLeft { car, .. } => car,
            Self::Race(event) => event.car(),
            Self::PropSpawned { .. }
            | Self::PropDespawned { .. }
            | Self::CommandRefused { .. }
            | Self::GameCommandRefused { .. }
            | Self::PropTeleported { .. }
            | Self::JointBroken { .. }
            | Self::SeatChanged { .. }
            | Self::RoundEnded
            | Self::PropCollision { .. } => None,
        }
    }

    pub(crate) fn trigger_entered(Overlap { body, trigger }: Overlap, bodies: &[BodyState]) -> Self {
        let row = &bodies[usize::from(body)];
        Self::TriggerEntered { trigger, body: row.id(body.into()), car: row.is(BodyKind::Car).then_some(row.car) }
    }

    pub(crate) fn trigger_left(Overlap { body, trigger }: Overlap, bodies: &[BodyState]) -> Self {
        let row = &bodies[usize::from(body)];
        Self::TriggerLeft { trigger, body: row.id(body.into()), car: row.is(BodyKind::Car).then_some(row.car) }
    }

    pub(crate) fn from_notice(car: u16, notice: Notice) -> Self {
        match notice {
            Notice::GearChanged(gear) => Self::GearChanged { car, gear },
            Notice::EngineStarted => Self::EngineStarted { car },
            Notice::EngineStopped => Self::EngineStopped { car },
            Notice::TyreDeflated(wheel) => Self::TyreDeflated { car, wheel },
        }
    }
}

/// A command that could not be carried out, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refusal {
    /// What was reported of it: [`EventKind::CommandRefused`] or [`EventKind::GameCommandRefused`].
    pub event: Event,
    /// The command.
    pub command: Command,
    /// For people. Its wording may change between releases, so the simulation must not depend on it.
    pub reason: Invalid,
}

/// How a body moved at the start of the tick in which it collided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Approach {
    /// The body.
    pub body: BodyId,
    /// Of its centre of mass, in m/s.
    pub velocity: Vec3,
    /// About the world's axes, in rad/s.
    pub angular_velocity: Vec3,
}

/// A collision, with how both sides moved before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Impact {
    /// What was reported of it: [`EventKind::Collision`] or [`EventKind::PropCollision`].
    pub event: Event,
    /// The event's `car` or `body`.
    pub own: Approach,
    /// Its `other_body`; `None` for the level.
    pub other: Option<Approach>,
}

/// The events of one step.
#[derive(Clone, Debug, Default)]
pub(crate) struct EventLog {
    tick: u32,
    list: Vec<Event>,
    pub(super) refusals: Vec<Refusal>,
    pub(super) impacts: Vec<Impact>,
}

impl EventLog {
    /// Forgets the last step's events, and stamps those that follow with a tick.
    pub(crate) fn begin_tick(&mut self, tick: u32) {
        self.tick = tick;
        self.clear();
    }

    pub(crate) fn clear(&mut self) {
        self.list.clear();
        self.refusals.clear();
        self.impacts.clear();
    }

    /// Takes the memory for so many events in all.
    pub(crate) fn reserve(&mut self, count: usize) {
        self.list.reserve(count.saturating_sub(self.list.len()));
        self.impacts.reserve((count / 4).saturating_sub(self.impacts.len()));
    }

    pub(crate) fn list(&self) -> &[Event] {
        &self.list
    }

    pub(crate) fn report(&mut self, kind: EventKind) {
        self.list.push(Event { tick: self.tick, kind });
    }

    pub(crate) fn refuse(&mut self, kind: EventKind, command: Command, reason: Invalid) {
        self.report(kind);
        self.refusals.push(Refusal { event: Event { tick: self.tick, kind }, command, reason });
    }

    /// Notes the velocities that go with the collisions so far. The bodies must not have been moved yet.
    pub(crate) fn note_impacts(&mut self, cars: &[CarState], bodies: &[BodyState]) {
        let approach = |slot: u16| {
            let row = &bodies[usize::from(slot)];
            Approach { body: row.id(slot.into()), velocity: row.velocity, angular_velocity: row.angular_velocity() }
        };
        for &event in &self.list {
            let (own, other) = match event.kind {
                EventKind::Collision { car, other_body, .. } => (cars[usize::from(car)].body, other_body),
                EventKind::PropCollision { body, other_body, .. } => (body.slot, other_body),
                _ => continue,
            };
            self.impacts.push(Impact { event, own: approach(own), other: other.map(|other| approach(other.slot)) });
        }
    }

    /// A callback that reports the race's events.
    pub(crate) fn race_reporter(&mut self) -> impl FnMut(RaceEvent) {
        |event| self.report(EventKind::Race(event))
    }
}
