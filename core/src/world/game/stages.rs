//! Running components in a tick, and reading their state between ticks.

use super::memory::{Fitted, OFF, STARTED};
use super::turn::{MOST_ACCELERATION, Shove};
use super::{Bytes, Component, Stage, Turn};
use crate::Invalid;
use crate::body::{MAX_SPEED, MAX_SPIN};
use crate::math::Vec3;
use crate::vehicle::{Input, Switch};
use crate::world::{Car, Command, Event, EventKind, World};
use core::mem::take;

/// The most commands that are carried out after one turn, with those that they lead to. The rest are refused.
const MOST_COMMANDS: usize = 4 * World::MAX_BODIES;

impl World {
    #[inline]
    pub(in crate::world) fn has_components(&self) -> bool {
        !self.definitions.components.is_empty()
    }

    fn fitted(&self) -> &[Fitted] {
        self.definitions.components.list()
    }

    /// Hands the step's inputs to the components.
    pub(in crate::world) fn offer_inputs(&mut self, inputs: &[Input]) {
        let offered = &mut self.scratch.requests.inputs;
        offered.clear();
        offered.extend(inputs.iter().take(Self::MAX_CARS));
    }

    /// Gives each component that is on its turn; at [`Stage::Start`], only those that have yet to start.
    pub(in crate::world) fn run_components(&mut self, stage: Stage) {
        if stage == Stage::After {
            self.obey_components();
        }
        for index in 0..self.fitted().len() {
            if stage != Stage::Wheels {
                self.start_component(index);
            }
            if stage != Stage::Start && self.state.game[self.fitted()[index].place.flags(None)] == STARTED {
                self.give_turn(index, stage);
            }
            if stage != Stage::Wheels {
                self.obey_components();
            }
        }
        match stage {
            Stage::Before => self.wake_shoved(),
            Stage::Wheels => self.accelerate_shoved(),
            _ => self.kick_shoved(),
        }
    }

    fn start_component(&mut self, index: usize) {
        let place = self.fitted()[index].place;
        if self.state.game[place.flags(None)] == 0 {
            self.state.game[place.flags(None)] = STARTED;
            self.give_turn(index, Stage::Start);
            self.obey_components();
        }
        for slot in 0..self.state.cars.len() {
            let on = self.state.game[place.flags(None)] == STARTED && self.state.cars[slot].exists();
            if on && self.state.game[place.flags(Some(slot))] == 0 {
                self.state.game[place.flags(Some(slot))] = STARTED;
                self.give_turn(index, Stage::StartCar(slot as u16));
            }
        }
    }

    fn give_turn(&mut self, index: usize, stage: Stage) {
        let (mut requests, mut wheels) = (take(&mut self.scratch.requests), take(&mut self.scratch.wheel_rigs));
        let (mut table, mut random) = (take(&mut requests.table), self.state.header.random);
        table.clone_from(&self.state.game);
        let Fitted { code, place, .. } = &self.fitted()[index];
        let mut turn = Turn {
            world: self,
            stage,
            index: index as u8,
            place: *place,
            random: &mut random,
            requests: &mut requests,
            wheels: &mut wheels,
        };
        code.run(stage, &mut turn, Bytes { table: &mut table, place: *place, cars: &self.state.cars });

        self.state.game.copy_from_slice(&table);
        let tick = self.tick();
        self.events.extend(requests.events.drain(..).map(|kind| Event { tick, kind }));
        (requests.table, self.state.header.random) = (table, random);
        (self.scratch.requests, self.scratch.wheel_rigs) = (requests, wheels);
    }

    fn obey_components(&mut self) {
        let mut done = 0;
        while let Some((component, command)) = self.scratch.requests.commands.get(done).cloned() {
            done += 1;
            if done > MOST_COMMANDS || self.obey(&command).is_err() {
                self.report(EventKind::GameCommandRefused { component });
            } else if matches!(command, Command::SpawnCar(_) | Command::SpawnProp(_)) {
                let spawned = self.events.iter().rev().find_map(|event| match event.kind {
                    EventKind::Spawned { car, .. } => self.car(car.into()).map(|car| car.body()),
                    EventKind::PropSpawned { body, .. } => Some(body),
                    _ => None,
                });
                spawned.into_iter().for_each(|body| self.give_turn(component.into(), Stage::Spawned(body)));
            }
        }
        self.scratch.requests.commands.clear();
    }

    /// Forces from before the bodies are placed wait for [`Stage::Wheels`], but must keep those bodies awake.
    fn wake_shoved(&mut self) {
        for Shove { body, .. } in &self.scratch.requests.shoves {
            let row = self.state.bodies.get_mut(usize::from(body.slot));
            row.into_iter().for_each(|row| row.still_ticks = 0);
        }
    }

    /// Hands forces to the solver. A body that sleeps through this tick gets its share when the tick ends.
    fn accelerate_shoved(&mut self) {
        let Self { state, scratch, .. } = self;
        scratch.requests.shoves.retain(|&Shove { body, linear, angular }| {
            let slot = usize::from(body.slot);
            let Some(row) = state.bodies.get(slot).filter(|row| row.id(slot) == body) else { return false };
            if row.asleep == 0 {
                let (motion, within) =
                    (&mut scratch.motions[slot], |part: crate::math::Fx| part.limit(MOST_ACCELERATION));
                motion.acceleration = (motion.acceleration + linear).map(within);
                motion.angular_acceleration = (motion.angular_acceleration + angular).map(within);
            }
            row.asleep != 0
        });
    }

    fn kick_shoved(&mut self) {
        let seconds = self.definitions.clock.seconds;
        for Shove { body, linear, angular } in self.scratch.requests.shoves.drain(..) {
            let slot = usize::from(body.slot);
            if let Some(row) = self.state.bodies.get_mut(slot).filter(|row| row.id(slot) == body) {
                row.velocity = (row.velocity + linear * seconds).map(|part| part.limit(MAX_SPEED));
                row.spin = (row.spin + angular * seconds).map(|part| part.limit(MAX_SPIN));
                row.still_ticks = 0;
            }
        }
    }

    pub(in crate::world) fn switch_component(
        &mut self,
        index: u8,
        car: Option<usize>,
        switch: Switch,
    ) -> Result<(), Invalid> {
        let fitted = self.definitions.components.list().get(usize::from(index));
        let place = fitted.ok_or_else(|| Invalid::new("component", "is not in the content"))?.place;
        place.switch(&mut self.state.game, car, switch);
        Ok(())
    }

    /// The place of a component, if it and the car exist.
    fn place_for(&self, index: u8, car: Option<usize>) -> Option<super::memory::Place> {
        car.map_or(Some(()), |slot| self.car(slot).map(drop))?;
        self.fitted().get(usize::from(index)).map(|fitted| fitted.place)
    }

    /// Whether the component with an index is switched on: for the world, or for it and the car in a slot.
    pub fn is_component_on(&self, index: u8, car: Option<usize>) -> bool {
        let on =
            |place: super::memory::Place| [None, car].iter().all(|&it| self.state.game[place.flags(it)] & OFF == 0);
        self.place_for(index, car).is_some_and(on)
    }

    /// The state of the component with an index as bytes: for the world, or for the car in a slot.
    pub fn component_bytes(&self, index: u8, car: Option<usize>) -> Option<&[u8]> {
        self.place_for(index, car).map(|place| place.state(&self.state.game, car))
    }

    fn typed_state<C: Component, T: bytemuck::Pod>(&self, car: Option<usize>) -> Option<&T> {
        let index = self.definitions.content().components.iter().position(|def| def.is::<C>())?;
        bytemuck::try_from_bytes(self.component_bytes(index as u8, car)?).ok()
    }

    /// A component's state for the whole world, if the content has that component.
    pub fn state_of<C: Component>(&self) -> Option<&C::World> {
        self.typed_state::<C, _>(None)
    }

    /// Gives the ends of the [`Component::debug_lines`] of each component that is on.
    pub fn component_lines(&self, line: &mut dyn FnMut(Vec3, Vec3)) {
        let on = self.fitted().iter().filter(|fitted| self.state.game[fitted.place.flags(None)] == STARTED);
        on.for_each(|fitted| fitted.code.debug_lines(self, line));
    }
}

impl<'a> Car<'a> {
    /// A component's state for this car, if the content has that component.
    pub fn state_of<C: Component>(&self) -> Option<&'a C::Car> {
        self.world.typed_state::<C, _>(Some(self.slot))
    }
}
