//! Carrying out commands. Each checks everything before it changes anything.

use super::event::race_reporter;
use super::race::Marshal;
use super::{Command, EventKind, World};
use crate::Invalid;
use crate::body::{BodyId, BodyKind, Ghost, LEVEL, MAX_SPEED, MAX_SPIN};
use crate::damage::DamageState;
use crate::math::{Fx, Pose, Vec3};
use crate::solver::{JointSpawn, JointState};
use crate::vehicle::Behavior;

impl World {
    pub(crate) fn obey(&mut self, command: &Command) -> Result<(), Invalid> {
        let slot = command.car().map_or(0, |id| usize::from(id.slot));
        if let Some(id) = command.car() {
            Invalid::unless(self.car(slot).is_some_and(|car| car.id() == id), "car", "does not exist")?;
        }
        let (definitions, car) = (alloc::sync::Arc::clone(&self.definitions), slot as u16);
        let setup = |world: &Self| definitions.catalogue.setup(&world.state.cars[slot], world.preset());
        match *command {
            Command::SpawnCar(ref spawn) => self.spawn_car(spawn)?,
            Command::DespawnCar(_) => self.despawn_car(slot),
            Command::SpawnProp(ref spawn) => self.spawn_prop(spawn)?,
            Command::DespawnProp(body) => {
                let slot = self.slot_of(body, "body")?;
                Invalid::unless(!self.state.bodies[slot].is(BodyKind::Car), "body", "is a car; despawn it as one")?;
                self.despawn_prop(slot);
            }
            Command::Teleport { pose, speed, .. } => {
                super::spawn::check_place(&pose, speed)?;
                self.move_car(slot, &pose, speed);
                self.report(EventKind::Teleported { car });
                if let Some(marshal) = definitions.marshal(self.tick()) {
                    let report = &mut race_reporter(&mut self.events, marshal.tick);
                    marshal.teleport(&mut self.state.racers, slot, pose.position, report);
                }
            }
            Command::SetWorldPreset(preset) => {
                definitions.check_behavior(Behavior::Own(preset))?;
                self.state.header.preset = preset.into();
                self.report(EventKind::PresetChanged { car: None, preset: Some(preset) });
            }
            Command::SetBehavior { behavior, .. } => {
                definitions.check_behavior(behavior)?;
                self.state.cars[slot].behavior = behavior.code();
                let preset = (behavior != Behavior::Ignore).then(|| setup(self).preset_index as u8);
                self.report(EventKind::PresetChanged { car: Some(car), preset });
            }
            Command::Switch { components, switch, .. } => {
                let now = setup(self).switches;
                self.state.cars[slot].switches.switch(components, switch, now);
            }
            Command::SetUpgrades { upgrades, .. } => {
                setup(self).def.upgrades.allows(&upgrades).map_err(|error| error.within("upgrades"))?;
                self.state.cars[slot].upgrades = upgrades;
            }
            Command::ChangeCar { model, .. } => self.change_car(slot, model)?,
            Command::Refuel { litres, .. } => {
                let tank = setup(self).def.fuel.as_ref().ok_or_else(|| Invalid::new("car", "has no fuel tank"))?;
                let used = &mut self.state.cars[slot].fuel_used;
                used.set((used.get() - litres.div_within(tank.capacity, Fx::ONE)).clamp_unit());
            }
            Command::Repair(_) => self.finish_repair(slot),
            Command::Retire(_) => self.retire(slot)?,
            Command::SetDamage { ref damage, .. } => {
                let (setup, mut row) = (setup(self), DamageState::intact(car));
                damage.validate(setup.def).map_err(|error| error.within("damage"))?;
                row.load(damage, setup.def, &mut self.state.wheels[self.state.cars[slot].wheels(setup.model)]);
                self.state.set_damage(row);
            }
            Command::SwitchComponent { component, car, switch } => {
                self.switch_component(component, car.map(|_| slot), switch)?;
            }
            Command::Inflate(_) => self.inflate(slot),
            Command::Join(ref spawn) => self.join(spawn).map(drop)?,
            Command::Unjoin { body, other } => {
                let pair = self.pair_of(body, other)?;
                let between = |joint: &JointState| {
                    joint.hitch == 0 && (joint.bodies == pair || joint.bodies == [pair[1], pair[0]])
                };
                Invalid::unless(self.state.joints.iter().any(between), "body", "is not joined to the other")?;
                self.state.joints.retain(|joint| !between(joint));
                self.wake_all();
            }
            Command::SetMotion { body, velocity, angular_velocity } => {
                let slot = self.slot_of(body, "body")?;
                check_motion(velocity, angular_velocity)?;
                let body = &mut self.state.bodies[slot];
                (body.velocity, body.spin) = (velocity, body.pose.rotation.basis().to_local(angular_velocity));
                body.still_ticks = 0;
            }
        }
        Ok(())
    }

    fn slot_of(&self, body: BodyId, path: &str) -> Result<usize, Invalid> {
        self.body(body).map(|_| body.slot.into()).ok_or_else(|| Invalid::new(path, "does not exist"))
    }

    fn pair_of(&self, body: BodyId, other: Option<BodyId>) -> Result<[u16; 2], Invalid> {
        self.slot_of(body, "body")?;
        Ok([body.slot, other.map_or(Ok(LEVEL), |other| self.slot_of(other, "other").map(|_| other.slot))?])
    }

    pub(super) fn join(&mut self, spawn: &JointSpawn) -> Result<&mut JointState, Invalid> {
        let bodies = self.pair_of(spawn.body, spawn.other)?.map(|slot| self.state.bodies.get(usize::from(slot)));
        let moves = bodies.iter().flatten().any(|body| !self.definitions.bodies[usize::from(body.model)].is_platform());
        Invalid::unless(moves, "body", "cannot be moved, and neither can the other; give one of them a mass")?;
        Invalid::count("joints", self.state.joints.len() + 1, Self::MAX_JOINTS)?;
        let joint = JointState::new(spawn, bodies.map(|body| body.map_or(Pose::IDENTITY, |body| body.pose)))?;
        let index = self.state.joints.len();
        self.state.joints.push(joint);
        Ok(&mut self.state.joints[index])
    }

    fn retire(&mut self, slot: usize) -> Result<(), Invalid> {
        let body = &mut self.state.bodies[usize::from(self.state.cars[slot].body)];
        Invalid::unless(body.ghost != Ghost::RETIRED, "car", "has already retired")?;
        let mut report = race_reporter(&mut self.events, self.state.header.tick);
        if self.state.racers.get(slot).is_some_and(|racer| racer.takes_part()) {
            Invalid::unless(Marshal::retire(&mut self.state.racers, slot, &mut report), "car", "has already finished")?;
        } else {
            report(super::race::RaceEvent::Retired { car: slot as u16, timed_out: false });
        }
        body.ghost = Ghost::RETIRED;
        Ok(())
    }
}

pub(super) fn check_motion(velocity: Vec3, angular_velocity: Vec3) -> Result<(), Invalid> {
    velocity.validate("velocity", MAX_SPEED, "m/s")?;
    angular_velocity.validate("angular_velocity", MAX_SPIN.half(), "rad/s")
}
