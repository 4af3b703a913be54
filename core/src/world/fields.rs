//! The state by name, for finding where two worlds differ.

use super::race::{Lap, Racer};
use super::round::{EndingRow, SeatRow, SideRow};
use super::snapshot::Snapshot;
use super::state::{Header, State};
use crate::body::{BodyKind, BodyState, SettingsState, TargetState};
use crate::collision::{ManifoldState, Overlap, TriggerState};
use crate::damage::DamageState;
use crate::frozen::physics1::ContactState;
use crate::math::Vec3;
use crate::solver::{DriveState, JointState};
use crate::vehicle::{CarState, HubState, RetarderState, TyreState, WheelState};
use alloc::vec::Vec;
use serde::Serialize;

#[derive(Serialize)]
struct CarFields<'a, G> {
    #[serde(flatten)]
    car: &'a CarState,
    chassis: Option<&'a BodyState>,
    wheels: &'a [WheelState],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    hubs: &'a [HubState],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    tyres: &'a [TyreState],
    #[serde(skip_serializing_if = "Option::is_none")]
    retarder: Option<&'a RetarderState>,
    damage: Option<DamageState>,
    race: Option<&'a Racer>,
    #[serde(flatten)]
    game: G,
}

#[derive(Serialize)]
struct Fields<'a, G> {
    #[serde(flatten)]
    header: &'a Header,
    cars: Vec<Option<CarFields<'a, G>>>,
    /// Without the cars' own, which stand with them.
    bodies: Vec<Option<&'a BodyState>>,
    contacts: &'a [ContactState],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    manifolds: &'a [ManifoldState],
    joints: &'a [JointState],
    overlaps: &'a [Overlap],
    laps: &'a [Lap],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    settings: &'a [SettingsState],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    drives: &'a [DriveState],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    changed_gravity: &'a [Vec3],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    targets: &'a [TargetState],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    triggers: &'a [TriggerState],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    seats: &'a [SeatRow],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    lobby_data: &'a [u8],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    ending: &'a [EndingRow],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    sides: &'a [SideRow],
    #[serde(flatten)]
    game: G,
}

impl Snapshot {
    /// The state as nested, named fields, such as `cars[2].wheels[1].spin`. Readable formats get numbers in SI units.
    /// The names are for people: they may change between releases.
    pub fn fields(&self) -> impl Serialize + '_ {
        let state = &self.state;
        let State {
            header,
            bodies,
            cars,
            wheels,
            contacts,
            manifolds,
            joints,
            overlaps,
            damage: _,
            further_wheels: _,
            racers,
            laps,
            game,
            hubs,
            tyres,
            retarders,
            settings,
            drives,
            changed_gravity,
            targets,
            triggers,
            seats,
            lobby_data,
            ending,
            sides,
        } = state;
        let car = |(slot, car): (usize, &'_ CarState)| {
            let next = cars[slot + 1..].iter().find(|next| next.exists());
            let end = next.map_or(wheels.len(), |next| next.first_wheel.into());
            car.exists().then(|| CarFields {
                car: &cars[slot],
                chassis: bodies.get(usize::from(car.body)),
                wheels: &wheels[car.first_wheel.into()..end],
                hubs: hubs.get(car.first_wheel.into()..end).unwrap_or_default(),
                tyres: &tyres[state.tyre_rows(slot)],
                retarder: retarders[state.retarder_rows(slot)].first(),
                damage: state.damage_of(slot),
                race: racers.get(slot),
                game: self.components.fields(game, Some(slot)),
            })
        };
        Fields {
            header,
            cars: cars.iter().enumerate().map(car).collect(),
            bodies: bodies.iter().map(|body| (body.exists() && !body.is(BodyKind::Car)).then_some(body)).collect(),
            contacts,
            manifolds,
            joints,
            overlaps,
            laps,
            settings,
            drives,
            changed_gravity,
            targets,
            triggers,
            seats,
            lobby_data,
            ending,
            sides,
            game: self.components.fields(game, None),
        }
    }
}
