//! Checking state from outside, so that no tick can panic or overflow on it.

use super::capacity;
use super::definitions::Definitions;
use super::round::{RoundResult, validate_seats};
use super::state::State;
use crate::Invalid;
use crate::body::{BodyKind, BodyState, Ghost, LEVEL, check_gravity};
use crate::solver::DriveState;
use crate::vehicle::{Behavior, CarState, TyreState};
use bytemuck::Zeroable;

impl State {
    pub(super) fn validate(&self, definitions: &Definitions) -> Result<(), Invalid> {
        Invalid::count("bodies", self.bodies.len(), capacity::BODIES)?;
        Invalid::count("cars", self.cars.len(), capacity::CARS)?;
        Invalid::count("joints", self.joints.len(), capacity::JOINTS)?;
        Invalid::count("contacts", self.contacts.len(), capacity::CONTACTS)?;
        Invalid::count("manifolds", self.manifolds.len(), capacity::MANIFOLDS)?;
        Invalid::count("overlaps", self.overlaps.len(), capacity::CONTACTS)?;
        Invalid::range("preset", self.header.preset, 0, definitions.content().presets.len() as u64 - 1, "")?;
        Invalid::unless(self.bodies.last().is_none_or(BodyState::exists), "bodies", "ends in a free slot")?;
        Invalid::unless(self.cars.last().is_none_or(CarState::exists), "cars", "ends in a free slot")?;

        let mut slots = 0..;
        let mut wheels = 0;
        Invalid::each("cars", &self.cars, |car| {
            self.validate_car(car, slots.next().unwrap_or(0), &mut wheels, definitions)
        })?;
        Invalid::unless(wheels == self.wheels.len(), "wheels", "are not as many as the cars have")?;
        let hubs = wheels * definitions.revision.hubs_per_wheel;
        Invalid::unless(hubs == self.hubs.len(), "hubs", "are not as many as the wheels have")?;
        Invalid::each("wheels", &self.wheels, |wheel| wheel.validate(definitions.content().surfaces.len()))?;
        let mut slots = 0..;
        Invalid::each("bodies", &self.bodies, |body| self.validate_body(body, slots.next().unwrap_or(0), definitions))?;
        self.validate_equipment(definitions)?;
        self.validate_links(definitions)?;
        self.validate_controls(definitions)?;
        validate_seats(&self.seats, definitions.content().rules.seats, self.lobby_data.len())?;
        RoundResult::validate_rows(&self.ending, &self.sides)?;
        (definitions.revision.validate)(self)?;
        definitions.components.validate(&self.game, &self.cars)?;

        let has_car = |slot: usize| self.cars.get(slot).is_some_and(CarState::exists);
        self.damage_tables().validate(has_car)?;
        let entered = self.racers.iter().enumerate().all(|(slot, racer)| !racer.takes_part() || has_car(slot));
        Invalid::unless(entered, "racers", "has a row for a car that does not exist")?;
        match definitions.marshal(self.header.tick) {
            Some(marshal) => marshal.validate(&self.racers, &self.laps),
            None => Invalid::unless(self.racers.is_empty() && self.laps.is_empty(), "racers", "need a course"),
        }
    }

    /// `wheels` counts the wheels of the cars before it.
    fn validate_car(
        &self,
        car: &CarState,
        slot: u16,
        wheels: &mut usize,
        definitions: &Definitions,
    ) -> Result<(), Invalid> {
        if !car.exists() {
            return Invalid::unless(*car == CarState::zeroed(), "", "is free but not zero");
        }
        Invalid::unless(usize::from(car.model) < definitions.catalogue.cars.len(), "model", "is not in the catalogue")?;
        definitions.check_behavior(Behavior::from_code(car.behavior))?;
        let setup = definitions.catalogue.setup(car, self.header.preset as u8);
        Invalid::unless(
            usize::from(car.first_wheel) == *wheels,
            "first_wheel",
            "does not follow the last car's wheels",
        )?;
        *wheels = car.wheels(setup.model).end;
        let is_its_chassis = |body: &BodyState| {
            body.is(BodyKind::Car)
                && (body.car, body.car_generation, body.model)
                    == (slot, car.generation, setup.model.chassis(car.towed_by != 0))
        };
        Invalid::unless(
            self.bodies.get(usize::from(car.body)).is_some_and(is_its_chassis),
            "body",
            "is not its chassis",
        )?;
        if let Some(tower) = car.towed_by.checked_sub(1) {
            let tower = self.cars.get(usize::from(tower)).filter(|tower| tower.exists());
            let joined = |tower: &CarState| {
                self.joints.iter().any(|joint| joint.hitch != 0 && joint.bodies == [car.body, tower.body])
            };
            Invalid::unless(tower.is_some_and(joined), "towed_by", "is not hitched to it")?;
        }
        car.validate(&setup)
    }

    fn validate_body(&self, body: &BodyState, slot: u16, definitions: &Definitions) -> Result<(), Invalid> {
        if !body.exists() {
            return Invalid::unless(*body == BodyState::zeroed(), "", "is free but not zero");
        }
        let model = usize::from(body.model);
        let props = definitions.content().props.len();
        let fits = match body.kind() {
            Some(BodyKind::Car) => {
                body.life == 0
                    && self.cars.get(usize::from(body.car)).is_some_and(|car| car.exists() && car.body == slot)
            }
            Some(BodyKind::Prop) => model < props,
            Some(_) => (props..definitions.bodies.len()).contains(&model),
            None => false,
        };
        Invalid::unless(fits, "kind", "does not fit its model or its car")?;
        Invalid::unless(body.is(BodyKind::Car) || !body.is_taken_out(), "asleep", "marks it as a car that is out")?;
        Invalid::range("ghost", body.ghost, Ghost::NO, Ghost::RETIRED, "")?;
        body.validate(&definitions.bodies[model])
    }

    /// The tables that only some cars have rows in.
    fn validate_equipment(&self, definitions: &Definitions) -> Result<(), Invalid> {
        let cars = (0..self.cars.len()).filter(|&slot| self.cars[slot].exists());
        let cars = cars.map(|slot| (slot as u32, self.model(definitions, slot)));
        let retarders = cars.clone().filter(|(_, model)| model.def.retarder.is_some()).map(|(slot, _)| slot);
        Invalid::unless(retarders.eq(self.retarders.iter().map(|row| row.car)), "retarders", "are not the cars'")?;
        let tyres = cars.filter(|(_, model)| model.def.tyre.has_condition());
        let tyres = tyres.flat_map(|(slot, model)| core::iter::repeat_n(slot, model.mounts.len()));
        Invalid::unless(tyres.eq(self.tyres.iter().map(|row| row.car)), "tyres", "are not the cars'")?;
        Invalid::each("tyres", &self.tyres, TyreState::validate)
    }

    fn validate_links(&self, definitions: &Definitions) -> Result<(), Invalid> {
        let exists = |slot: u16| self.bodies.get(usize::from(slot)).is_some_and(BodyState::exists);
        let pair = |[a, b]: [u16; 2]| Invalid::unless(exists(a) && (b == LEVEL || exists(b)), "bodies", "do not exist");
        Invalid::unless(self.contacts.is_sorted_by_key(|contact| contact.bodies), "contacts", "are out of order")?;
        Invalid::each("contacts", &self.contacts, |contact| pair(contact.bodies))?;
        let is_in_order = self.manifolds.is_sorted_by_key(|manifold| manifold.bodies);
        Invalid::unless(is_in_order, "manifolds", "are out of order")?;
        Invalid::each("manifolds", &self.manifolds, |manifold| {
            pair(manifold.bodies)?;
            manifold.validate(definitions.content().surfaces.len())
        })?;
        Invalid::each("joints", &self.joints, |joint| {
            pair(joint.bodies)?;
            let moves = |slot: u16| {
                slot != LEVEL && !definitions.bodies[usize::from(self.bodies[usize::from(slot)].model)].is_platform()
            };
            Invalid::unless(joint.bodies.into_iter().any(moves), "bodies", "cannot be moved")?;
            let is_out = |slot: u16| self.bodies.get(usize::from(slot)).is_some_and(BodyState::is_taken_out);
            let [first, second] = joint.bodies.map(is_out);
            Invalid::unless(first == second || joint.is_lock(), "bodies", "are not both in the world")?;
            joint.validate()
        })?;
        Invalid::unless(self.overlaps.is_sorted_by(|a, b| a < b), "overlaps", "are out of order")?;
        Invalid::each("overlaps", &self.overlaps, |overlap| {
            let known = exists(overlap.body) && self.has_trigger(definitions, overlap.trigger);
            Invalid::unless(known, "", "names a body or trigger that does not exist")
        })
    }

    /// The tables of what a game's commands have set.
    fn validate_controls(&self, definitions: &Definitions) -> Result<(), Invalid> {
        let model = |slot: usize| {
            let body = self.bodies.get(slot).filter(|body| body.exists());
            let body = body.ok_or_else(|| Invalid::new("body", "does not exist"))?;
            Ok::<_, Invalid>(&definitions.bodies[usize::from(body.model)])
        };
        Invalid::count("changed_gravity", self.changed_gravity.len(), 1)?;
        check_gravity(self.gravity(definitions))?;
        Invalid::unless(self.settings.is_sorted_by(|a, b| a.body < b.body), "settings", "are out of order")?;
        Invalid::each("settings", &self.settings, |row| row.validate(model(row.body.into())?))?;
        Invalid::unless(self.targets.is_sorted_by(|a, b| a.body < b.body), "targets", "are out of order")?;
        Invalid::each("targets", &self.targets, |row| {
            Invalid::unless(model(row.body as usize)?.is_platform(), "body", "is no platform")?;
            row.pose.validate()
        })?;
        Invalid::unless(self.drives.is_sorted_by(|a, b| a.joint < b.joint), "drives", "are out of order")?;
        let has_joint =
            |drive: &DriveState| self.joints.get(usize::from(drive.joint)).is_some_and(|it| it.is_from_command());
        Invalid::unless(self.drives.iter().all(has_joint), "drives", "name a joint that does not exist")?;
        Invalid::each("drives", &self.drives, DriveState::validate)?;

        let fixed = definitions.content().triggers.len();
        Invalid::count("triggers", self.triggers.len(), fixed + capacity::SPAWNED_TRIGGERS)?;
        Invalid::unless(self.triggers.is_sorted_by(|a, b| a.number < b.number), "triggers", "are out of order")?;
        Invalid::each("triggers", &self.triggers, |row| {
            if row.body != LEVEL {
                model(row.body.into())?;
            }
            row.validate(fixed)
        })
    }
}

impl Definitions {
    pub(super) fn check_behavior(&self, behavior: Behavior) -> Result<(), Invalid> {
        let Behavior::Own(preset) = behavior else { return Ok(()) };
        Invalid::range("behavior", preset.into(), 0, self.content().presets.len() - 1, "")
    }
}
