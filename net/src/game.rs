//! A world with its computer drivers: all that a tick of a match reads and writes. Every world of a session is made
//! here.

use std::sync::Arc;

use rewheel_core::Invalid;
use rewheel_core::drivers::Drivers;
use rewheel_core::replay::Origin;
use rewheel_core::vehicle::Input;
use rewheel_core::world::{Command, Snapshot, World};

use crate::Setup;
use crate::roster::Epoch;

#[derive(Clone)]
pub(crate) struct Game {
    pub(crate) world: World,
    drivers: Drivers,
    setup: Arc<Setup>,
    /// What the last step applied, by car slot.
    pub(crate) inputs: Vec<Input>,
    pub(crate) commands: Vec<Command>,
}

/// A game's state at one tick.
#[derive(Clone)]
pub(crate) struct Saved {
    pub(crate) snapshot: Snapshot,
    pub(crate) drivers: Drivers,
}

/// A hash of a game's state, for comparing with other peers.
pub(crate) type Check = [u8; 4];

fn check(world: u64, drivers: &Drivers) -> Check {
    let both = world ^ drivers.checksum().rotate_left(1);
    ((both ^ both >> 32) as u32).to_le_bytes()
}

impl Saved {
    pub(crate) fn check(&self) -> Check {
        check(self.snapshot.checksum().0, &self.drivers)
    }
}

impl Game {
    /// The game at tick 0, with the `(slot, model)` pairs that players picked.
    pub(crate) fn at_start(setup: &Arc<Setup>, picks: &[(u16, u16)]) -> Result<(Self, Origin), Invalid> {
        let mut start = setup.start.clone();
        let spawns = start.commands.iter_mut().filter_map(|command| match command {
            Command::SpawnCar(spawn) => Some(spawn),
            _ => None,
        });
        for (slot, spawn) in (0..).zip(spawns) {
            if let Some(&(_, model)) = picks.iter().find(|pick| pick.0 == slot && setup.may_pick(pick.1)) {
                spawn.model = model;
            }
        }
        Self::new(setup, Origin::Start(start), setup.drivers.clone())
    }

    /// The game from a state that another peer sent.
    pub(crate) fn at_state(setup: &Arc<Setup>, state: &[u8], memory: &[u8]) -> Result<(Self, Origin), Invalid> {
        let snapshot = Snapshot::from_bytes(state, &setup.definitions);
        let snapshot = snapshot.map_err(|error| Invalid::new("snapshot", format!("is refused: {error}")))?;
        let mut drivers = setup.drivers.clone();
        drivers.set_memory_bytes(memory)?;
        Self::new(setup, Origin::State(snapshot), drivers)
    }

    fn new(setup: &Arc<Setup>, origin: Origin, drivers: Drivers) -> Result<(Self, Origin), Invalid> {
        let world = origin.world(Arc::clone(&setup.definitions))?;
        Ok((Self { world, drivers, setup: Arc::clone(setup), inputs: Vec::new(), commands: Vec::new() }, origin))
    }

    pub(crate) fn is_over(&self) -> bool {
        self.world.tick() >= self.setup.ticks || self.world.is_over()
    }

    /// Runs a tick. `row` holds an input for each car of the epoch's members, in their order.
    pub(crate) fn step(&mut self, epoch: &Epoch, row: &[Input]) {
        let tick = self.world.tick();
        self.inputs.clear();
        self.inputs.resize(self.world.car_slots(), Input::default());
        self.drivers.inputs(&self.world, &mut self.inputs);
        let stopping = epoch.vacant.iter().map(|vacancy| (vacancy.car, Input::STOPPING));
        for (car, input) in epoch.cars().zip(row.iter().copied()).chain(stopping) {
            if let Some(slot) = self.inputs.get_mut(usize::from(car)) {
                *slot = input;
            }
        }

        self.commands.clear();
        let upcoming = &self.setup.schedule[self.setup.schedule.partition_point(|entry| entry.0 < tick)..];
        self.commands.extend(upcoming.iter().take_while(|entry| entry.0 == tick).map(|entry| entry.1.clone()));
        if tick == epoch.start {
            for &(slot, model) in epoch.picks.iter().filter(|pick| self.setup.may_pick(pick.1)) {
                let car = self.world.car(slot.into()).filter(|car| car.model() != model);
                self.commands.extend(car.map(|car| Command::ChangeCar { car: car.id(), model }));
            }
            self.commands.extend_from_slice(&epoch.commands);
        }
        let wait = self.setup.ticks_in(self.setup.retire_after);
        let overdue = epoch.vacant.iter().filter(|vacancy| vacancy.since.saturating_add(wait) == tick);
        let cars = overdue.filter_map(|vacancy| self.world.car(vacancy.car.into()));
        self.commands.extend(cars.map(|car| Command::Retire(car.id())));

        self.world.step(&self.inputs, &self.commands);
    }

    pub(crate) fn check(&self) -> Check {
        check(self.world.checksum().0, &self.drivers)
    }

    pub(crate) fn save(&self) -> Saved {
        Saved { snapshot: self.world.save(), drivers: self.drivers.clone() }
    }

    pub(crate) fn save_into(&self, saved: &mut Saved) {
        self.world.save_into(&mut saved.snapshot);
        saved.drivers.clone_from(&self.drivers);
    }

    pub(crate) fn restore(&mut self, saved: &Saved) {
        self.world.restore(&saved.snapshot).expect("a world restores what it saved");
        self.drivers.clone_from(&saved.drivers);
    }
}
