//! Adding, moving and removing bodies and cars.

use super::obey::check_motion;
use super::race::Marshal;
use super::{CarSpawn, EventKind, PropSpawn, World};
use crate::body::{BodyId, BodyKind, BodyState, Ghost};
use crate::damage::DamageState;
use crate::geometry::Ray;
use crate::math::{Fx, Pose, Vec3};
use crate::vehicle::{Behavior, CarState, Upgrades, WheelState};
use crate::{Invalid, fx};
use alloc::sync::Arc;
use alloc::vec::Vec;
use bytemuck::Zeroable;

pub(super) fn check_place(pose: &Pose, speed: Fx) -> Result<(), Invalid> {
    pose.validate()?;
    Invalid::range("speed", speed, fx!(-300), fx!(300), "m/s")
}

/// The lowest slot that is free, unless the table is full.
fn free_slot<T>(table: &[T], exists: impl Fn(&T) -> bool, most: usize) -> Option<usize> {
    table.iter().position(|row| !exists(row)).or(Some(table.len())).filter(|&slot| slot < most)
}

fn put<T: Zeroable + Clone>(table: &mut Vec<T>, slot: usize, row: T) {
    table.resize(table.len().max(slot + 1), T::zeroed());
    table[slot] = row;
}

/// Zeroes a row, and drops the free rows at the table's end.
fn free<T: Zeroable>(table: &mut Vec<T>, slot: usize, exists: impl Fn(&T) -> bool) {
    table[slot] = T::zeroed();
    table.truncate(table.iter().rposition(exists).map_or(0, |last| last + 1));
}

fn next_generation(last: &mut u16) -> u16 {
    *last = last.wrapping_add(1).max(1);
    *last
}

impl World {
    /// Adds a body, unless the world is full.
    pub(super) fn add_body(&mut self, mut body: BodyState) -> Option<BodyId> {
        let slot = free_slot(&self.state.bodies, BodyState::exists, Self::MAX_BODIES)?;
        body.generation = next_generation(&mut self.state.header.bodies_spawned);
        body.pose.position = body.pose.position.map(|part| part.limit(Pose::RANGE));
        put(&mut self.state.bodies, slot, body);
        Some(body.id(slot))
    }

    fn full() -> Invalid {
        Invalid::new(
            "",
            alloc::format!("does not fit: a world holds {} cars and {} bodies", Self::MAX_CARS, Self::MAX_BODIES),
        )
    }

    pub(super) fn spawn_prop(&mut self, spawn: &PropSpawn) -> Result<(), Invalid> {
        Invalid::unless(
            usize::from(spawn.model) < self.definitions.content().props.len(),
            "model",
            "is not in the catalogue",
        )?;
        spawn.pose.validate()?;
        check_motion(spawn.velocity, spawn.angular_velocity)?;
        let pose = Pose { rotation: spawn.pose.rotation.normalized(), ..spawn.pose };
        let pose = pose.then(&Pose::at(self.definitions.bodies[usize::from(spawn.model)].mass_centre));
        let spin = pose.rotation.basis().to_local(spawn.angular_velocity);
        let body = BodyState { velocity: spawn.velocity, spin, ..BodyState::new(BodyKind::Prop, spawn.model, pose) };
        let body = self.add_body(body).ok_or_else(Self::full)?;
        self.report(EventKind::PropSpawned { body, model: spawn.model });
        Ok(())
    }

    pub(super) fn despawn_prop(&mut self, slot: usize) {
        self.report(EventKind::PropDespawned { body: self.state.bodies[slot].id(slot) });
        self.remove_body(slot);
    }

    fn remove_body(&mut self, slot: usize) {
        while let Some(index) = self.state.overlaps.iter().position(|overlap| usize::from(overlap.body) == slot) {
            let overlap = self.state.overlaps.remove(index);
            self.report(self.state.trigger_event(overlap, false));
        }
        self.state.contacts.retain(|contact| !contact.bodies.contains(&(slot as u16)));
        self.state.joints.retain(|joint| !joint.bodies.contains(&(slot as u16)));
        free(&mut self.state.bodies, slot, BodyState::exists);
        self.wake_all();
    }

    pub(super) fn spawn_car(&mut self, spawn: &CarSpawn) -> Result<(), Invalid> {
        let definitions = Arc::clone(&self.definitions);
        let model = definitions.catalogue.cars.get(usize::from(spawn.model));
        let model = model.ok_or_else(|| Invalid::new("model", "is not in the catalogue"))?;
        check_place(&spawn.pose, spawn.speed)?;
        definitions.check_behavior(spawn.behavior)?;
        model.def.upgrades.allows(&spawn.upgrades).map_err(|error| error.within("upgrades"))?;
        spawn.towed_by.map_or(Ok(()), |tower| self.check_towing(tower.into(), &model.def))?;
        let slot = free_slot(&self.state.cars, CarState::exists, Self::MAX_CARS).ok_or_else(Self::full)?;
        let body =
            self.add_body(BodyState::new(BodyKind::Car, model.chassis(false), spawn.pose)).ok_or_else(Self::full)?;

        let mut car = CarState::new(spawn.model, spawn.behavior, spawn.upgrades, spawn.enable, spawn.disable);
        (car.generation, car.body) = (next_generation(&mut self.state.header.cars_spawned), body.slot);
        let chassis = &mut self.state.bodies[usize::from(body.slot)];
        (chassis.car, chassis.car_generation) = (slot as u16, car.generation);
        put(&mut self.state.cars, slot, car);
        definitions.components.reseat(&mut self.state.game, self.state.cars.len(), slot);
        self.fit_wheels(slot, 0);
        self.report(EventKind::Spawned { car: slot as u16, model: spawn.model });
        self.put_down(slot, &spawn.pose, spawn.speed);
        if let Some(tower) = spawn.towed_by {
            self.put_behind(slot, tower.into());
            self.couple(slot, tower.into());
        }
        if let Some(marshal) = definitions.marshal(self.tick()).filter(|_| model.def.is_powered()) {
            marshal.enter(&mut self.state.racers, &mut self.state.laps, slot, spawn.pose.position);
        }
        Ok(())
    }

    /// Gives a slot, which had `old_count` wheels, those of the car that is in it now, and renumbers the later cars'.
    fn fit_wheels(&mut self, slot: usize, old_count: usize) {
        let mut first = 0;
        for (index, car) in self.state.cars.iter_mut().enumerate() {
            let count =
                if car.exists() { 2 * self.definitions.catalogue.cars[usize::from(car.model)].axles.len() } else { 0 };
            if index == slot {
                self.state.wheels.splice(first..first + old_count, core::iter::repeat_n(WheelState::zeroed(), count));
            }
            car.first_wheel = if car.exists() { first as u16 } else { 0 };
            first += count;
        }
    }

    /// Takes a car out of all that depends on its model, and returns how many wheels it had.
    fn strip(&mut self, slot: usize) -> usize {
        self.uncouple(slot);
        self.trailer_of(slot).inspect(|&trailer| self.uncouple(trailer));
        self.state.set_damage(DamageState::intact(slot as u16));
        2 * self.definitions.catalogue.cars[usize::from(self.state.cars[slot].model)].axles.len()
    }

    pub(super) fn despawn_car(&mut self, slot: usize) {
        let wheels = self.strip(slot);
        self.remove_body(self.state.cars[slot].body.into());
        self.state.cars[slot] = CarState::zeroed();
        self.fit_wheels(slot, wheels);
        free(&mut self.state.cars, slot, CarState::exists);
        self.definitions.components.reseat(&mut self.state.game, self.state.cars.len(), slot);
        Marshal::withdraw(&mut self.state.racers, &mut self.state.laps, slot);
        self.report(EventKind::Despawned { car: slot as u16 });
    }

    pub(super) fn change_car(&mut self, slot: usize, model: u16) -> Result<(), Invalid> {
        let new = self.definitions.catalogue.cars.get(usize::from(model));
        let body_model = new.ok_or_else(|| Invalid::new("model", "is not in the catalogue"))?.chassis(false);
        let (pose, speed) = self.ground_pose(slot);
        let (wheels, old) = (self.strip(slot), self.state.cars[slot]);
        let fresh = CarState::new(
            model,
            Behavior::from_code(old.behavior),
            Upgrades::default(),
            old.switches.enabled,
            old.switches.disabled,
        );
        self.state.cars[slot] = CarState { generation: old.generation, body: old.body, input: old.input, ..fresh };
        self.state.bodies[usize::from(old.body)].model = body_model;
        self.fit_wheels(slot, wheels);
        self.put_down(slot, &pose, speed);
        self.report(EventKind::CarChanged { car: slot as u16, model });
        Ok(())
    }

    /// The pose and speed that would spawn a car as it is now.
    pub(super) fn ground_pose(&self, slot: usize) -> (Pose, Fx) {
        let car = &self.state.cars[slot];
        let (body, height) = (
            &self.state.bodies[usize::from(car.body)],
            self.definitions.catalogue.setup(car, self.preset()).rest_height(),
        );
        (body.pose.then(&Pose::at(Vec3::Y * -height)), body.pose.rotation.basis().z.dot(body.velocity).limit(fx!(300)))
    }

    /// Puts a car somewhere else, with all that it tows.
    pub(super) fn move_car(&mut self, mut slot: usize, pose: &Pose, speed: Fx) {
        self.uncouple(slot);
        self.put_down(slot, pose, speed);
        while let Some(trailer) = self.trailer_of(slot) {
            self.put_behind(trailer, slot);
            slot = trailer;
        }
    }

    /// Sets a car rolling at a pose on the ground. Its damage and tanks stay as they are.
    pub(super) fn put_down(&mut self, slot: usize, pose: &Pose, speed: Fx) {
        let car = &mut self.state.cars[slot];
        let setup = self.definitions.catalogue.setup(car, self.state.header.preset as u8);
        let (rotation, body) = (pose.rotation.normalized(), &mut self.state.bodies[usize::from(car.body)]);
        let basis = rotation.basis();
        body.pose =
            Pose::new((pose.position + basis.y * setup.rest_height()).map(|part| part.limit(Pose::RANGE)), rotation);
        (body.velocity, body.spin) = (basis.z * speed, Vec3::ZERO);
        if self.state.header.tick > 0 {
            body.ghost = body.ghost.max(Ghost::UNTIL_CLEAR);
        }
        setup.start_rolling(car, speed);
        for (index, wheel) in self.state.wheels[car.wheels(setup.model)].iter_mut().enumerate() {
            let (flat, lost) = (wheel.flat, wheel.lost);
            *wheel = WheelState::rolling(&setup, index, speed);
            (wheel.flat, wheel.lost) = (flat, lost);
        }
        self.state.contacts.retain(|contact| !contact.bodies.contains(&car.body));
        self.wake_all();
        self.feel_ground(slot);
    }

    /// Notes what the wheels of a car that has just been put down stand on, so that it reads right before its first step.
    pub(super) fn feel_ground(&mut self, slot: usize) {
        let Some(car) = self.state.cars.get(slot).filter(|car| car.exists()).copied() else { return };
        let (setup, pose) =
            (self.definitions.catalogue.setup(&car, self.preset()), self.state.bodies[usize::from(car.body)].pose);
        for (index, row) in car.wheels(setup.model).enumerate() {
            let reach = setup.radius(index, false) + setup.def.axle[index / 2].droop;
            let ray = Ray::new(pose.to_world(setup.hub(index)), -pose.rotation.basis().y, reach);
            let hit = self.cast_ray_where(&ray, |body| body.kind() == BodyKind::Prop);
            self.state.wheels[row].put_on(hit.map(|hit| hit.surface), setup.rest_load(index));
        }
    }
}
