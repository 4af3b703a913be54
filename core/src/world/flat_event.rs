//! Every kind of event in one struct, for languages without enums.

use super::race::RaceEvent;
use super::{Event, EventKind};
use crate::body::BodyId;
use crate::math::{Fx, Vec3};

/// An [`Event`]'s fields, whatever its kind. Those that the kind lacks have their default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FlatEvent {
    /// As its JSON has it, such as `collision`.
    pub kind: &'static str,
    /// The slot of the car that it is about.
    pub car: Option<u16>,
    /// The other car of a collision.
    pub other_car: Option<u16>,
    /// The body that it is about, or that a part has become.
    pub body: Option<BodyId>,
    /// The other body of a collision or a joint.
    pub other_body: Option<BodyId>,
    /// The kind's `model`, `preset`, `command`, `gear`, `wheel`, `panel`, `light`, `trailer`, `trigger`, `component`,
    /// `seat`, `seconds`, `checkpoint`, `sector` or `place`. None has two of these.
    pub index: Option<i64>,
    /// Counted from 1.
    pub lap: u16,
    /// The kind's `valid`, `active` or `timed_out` as 0 or 1; or its `holder`, from 0 for nobody, a bot and a person.
    pub state: u8,
    /// Of a game's own event.
    pub code: u16,
    /// Of a game's own event.
    pub value: i64,
    /// In the world.
    pub point: Vec3,
    /// Toward the car.
    pub normal: Vec3,
    /// In N·s.
    pub impulse: Fx,
    /// Of closing, in m/s.
    pub speed: Fx,
    /// Of a sector, a lap or a race, in s.
    pub time: Fx,
    /// The car's total, from 0 to 1.
    pub damage: Fx,
}

impl FlatEvent {
    fn named(kind: &'static str) -> Self {
        Self { kind, ..Self::default() }
    }

    fn of_car(kind: &'static str, car: impl Into<Option<u16>>) -> Self {
        Self { car: car.into(), ..Self::named(kind) }
    }

    fn of_body(kind: &'static str, body: BodyId) -> Self {
        Self { body: Some(body), ..Self::named(kind) }
    }

    fn at(self, index: impl Into<i64>) -> Self {
        Self { index: Some(index.into()), ..self }
    }
}

/// No pattern here may have `..` or `_`: a new kind or field then fails to compile until the bindings can read it.
impl From<&Event> for FlatEvent {
    fn from(event: &Event) -> Self {
        use EventKind::*;
        match event.kind {
            Spawned { car, model } => Self::of_car("spawned", car).at(model),
            Despawned { car } => Self::of_car("despawned", car),
            PropSpawned { body, model } => Self::of_body("prop_spawned", body).at(model),
            PropDespawned { body } => Self::of_body("prop_despawned", body),
            CarChanged { car, model } => Self::of_car("car_changed", car).at(model),
            Teleported { car } => Self::of_car("teleported", car),
            Respawned { car } => Self::of_car("respawned", car),
            PresetChanged { car, preset } => {
                Self { index: preset.map(i64::from), ..Self::of_car("preset_changed", car) }
            }
            CommandRefused { command } => Self::named("command_refused").at(command),
            GearChanged { car, gear } => Self::of_car("gear_changed", car).at(gear),
            EngineStarted { car } => Self::of_car("engine_started", car),
            EngineStopped { car } => Self::of_car("engine_stopped", car),
            TyreDeflated { car, wheel } => Self::of_car("tyre_deflated", car).at(wheel),
            Hitched { car, trailer } => Self::of_car("hitched", car).at(trailer),
            Unhitched { car, trailer } => Self::of_car("unhitched", car).at(trailer),
            Collision { car, other_car, other_body, point, normal, impulse, speed } => {
                Self { other_car, other_body, point, normal, impulse, speed, ..Self::of_car("collision", car) }
            }
            PropCollision { body, other_body, point, impulse, speed } => {
                Self { other_body, point, impulse, speed, ..Self::of_body("prop_collision", body) }
            }
            Damaged { car, damage } => Self { damage, ..Self::of_car("damaged", car) },
            PartLoose { car, panel } => Self::of_car("part_loose", car).at(panel),
            PartDetached { car, panel, body } => Self { body, ..Self::of_car("part_detached", car).at(panel) },
            WheelDetached { car, wheel, body } => Self { body, ..Self::of_car("wheel_detached", car).at(wheel) },
            LightBroken { car, light } => Self::of_car("light_broken", car).at(light),
            Repaired { car } => Self::of_car("repaired", car),
            TriggerEntered { trigger, body, car } => Self { car, ..Self::of_body("trigger_entered", body).at(trigger) },
            TriggerLeft { trigger, body, car } => Self { car, ..Self::of_body("trigger_left", body).at(trigger) },
            Game { component, code, car, value } => Self { code, value, ..Self::of_car("game", car).at(component) },
            GameCommandRefused { component } => Self::named("game_command_refused").at(component),
            PropTeleported { body } => Self::of_body("prop_teleported", body),
            TakenOut { car } => Self::of_car("taken_out", car),
            PutBack { car } => Self::of_car("put_back", car),
            JointBroken { body, other, point } => {
                Self { other_body: other, point, ..Self::of_body("joint_broken", body) }
            }
            SeatChanged { seat, holder } => Self { state: holder as u8, ..Self::named("seat_changed").at(seat) },
            RoundEnded => Self::named("round_ended"),
            Race(event) => of_race(event),
        }
    }
}

fn of_race(event: RaceEvent) -> FlatEvent {
    use RaceEvent::*;
    let of_car = |kind, car: u16| FlatEvent::of_car(kind, car);
    match event {
        Countdown { seconds } => FlatEvent::named("countdown").at(seconds),
        Started => FlatEvent::named("started"),
        Checkpoint { car, checkpoint } => of_car("checkpoint", car).at(checkpoint),
        CheckpointMissed { car, checkpoint } => of_car("checkpoint_missed", car).at(checkpoint),
        Sector { car, lap, sector, time } => FlatEvent { lap, time, ..of_car("sector", car).at(sector) },
        Lap { car, lap, time, valid } => FlatEvent { lap, time, state: valid.into(), ..of_car("lap", car) },
        LapInvalidated { car, lap } => FlatEvent { lap, ..of_car("lap_invalidated", car) },
        WrongWay { car, active } => FlatEvent { state: active.into(), ..of_car("wrong_way", car) },
        Finished { car, place, time } => FlatEvent { time, ..of_car("finished", car).at(place) },
        Retired { car, timed_out } => FlatEvent { state: timed_out.into(), ..of_car("retired", car) },
        RaceOver => FlatEvent::named("race_over"),
    }
}
