//! A world with its computer drivers: all that a tick of a match reads and writes. Every world of a session is made
//! here.

use std::sync::Arc;

use rewheel_core::Invalid;
use rewheel_core::drivers::Drivers;
use rewheel_core::replay::{Limits, Origin, Writer};
use rewheel_core::runner::{Runner, Saved};
use rewheel_core::vehicle::Input;
use rewheel_core::world::{Command, Holder, Snapshot, Start, World};

use crate::Setup;
use crate::local::Local;
use crate::roster::{Choice, Epoch, RoundStart};
use crate::session::seed_of;
use crate::setup::over_limit;

/// A [`Runner`] that takes its players' inputs and its commands from a match.
#[derive(Clone)]
pub(crate) struct MatchRunner {
    pub(crate) inner: Runner,
    setup: Arc<Setup>,
    /// The commands that all peers derive from the setup and the epoch for the last step.
    agreed_commands: Vec<Command>,
    /// Whether the host has ended the round here.
    pub(crate) is_stopped: bool,
}

/// A hash of a world and its drivers' memory, short enough to go in every heartbeat.
pub(crate) type StateHash = [u8; 4];

fn state_hash(world: u64, drivers: u64) -> StateHash {
    let both = world ^ drivers.rotate_left(1);
    ((both ^ both >> 32) as u32).to_le_bytes()
}

pub(crate) fn hash_of(saved: &Saved) -> StateHash {
    state_hash(saved.snapshot().checksum().0, saved.drivers_checksum())
}

/// The slot of a seat's car, if it has one. In a world without seats, a player keeps a slot even while it is empty.
pub(crate) fn car_slot_of(seat: u16, world: &World) -> Option<u16> {
    world.seat(seat.into()).map_or(Some(seat), |seat| Some(seat.car()?.id().slot))
}

fn is_held_by_a_bot(seat: u16, world: &World) -> bool {
    world.seat(seat.into()).is_some_and(|seat| seat.holder() == Holder::Bot)
}

/// Adds the commands that tell a world that a player has taken a seat, or that it is empty.
fn hand_over(seat: u16, is_taken: bool, choices: &[Choice], commands: &mut Vec<Command>) {
    if let Some(choice) = choices.iter().find(|choice| is_taken && choice.seat == seat) {
        commands.push(Command::SetSeatData { seat, data: choice.data.clone() });
    }
    commands.push(Command::SetHolder { seat, holder: if is_taken { Holder::Person } else { Holder::Nobody } });
}

impl MatchRunner {
    /// The round at tick 0, with its seed, its players and what they chose.
    pub(crate) fn at_start(setup: &Arc<Setup>, round: &RoundStart) -> Result<(Self, Origin), Invalid> {
        let mut start = setup.start.clone();
        if setup.draws_seed {
            start.seed = seed_of(&round.secrets);
        }
        let spawns = start.commands.iter_mut().filter_map(|command| match command {
            Command::SpawnCar(spawn) => Some(spawn),
            _ => None,
        });
        for (slot, spawn) in (0..).zip(spawns) {
            let picked = round.choices.iter().find(|choice| choice.seat == slot).and_then(|choice| choice.model);
            spawn.model = picked.filter(|&model| setup.may_pick(model)).unwrap_or(spawn.model);
        }
        if !round.match_data.is_empty() {
            start.commands.push(Command::SetMatchData(round.match_data.clone()));
        }
        for seat in 0..setup.definitions.content().rules.seats {
            let is_taken = round.members.iter().any(|member| member.cars.contains(&seat));
            if is_taken || setup.start.commands.contains(&Command::SetHolder { seat, holder: Holder::Person }) {
                hand_over(seat, is_taken, &round.choices, &mut start.commands);
            }
        }
        Self::from_start(setup, start)
    }

    pub(crate) fn from_start(setup: &Arc<Setup>, start: Start) -> Result<(Self, Origin), Invalid> {
        Self::new(setup, Origin::Start(start), setup.drivers.clone())
    }

    /// The round from a state that another peer sent.
    pub(crate) fn at_state(setup: &Arc<Setup>, state: &[u8], driver_memory: &[u8]) -> Result<(Self, Origin), Invalid> {
        let snapshot = Snapshot::from_bytes(state, &setup.definitions);
        let snapshot = snapshot.map_err(|error| Invalid::new("snapshot", format!("is refused: {error}")))?;
        let mut drivers = setup.drivers.clone();
        drivers.set_memory_bytes(driver_memory)?;
        Self::new(setup, Origin::State(snapshot), drivers)
    }

    fn new(setup: &Arc<Setup>, origin: Origin, drivers: Drivers) -> Result<(Self, Origin), Invalid> {
        if let Origin::Start(start) = &origin
            && setup.limits != Limits::NONE
        {
            let world = World::new_within(Arc::clone(&setup.definitions), start, setup.limits.load_work);
            world.map_err(|_| over_limit("start", "load_work"))??;
        }
        // A session has two worlds, and gathers the events of both in a feed of its own.
        let inner =
            Runner::from_origin(Arc::clone(&setup.definitions), origin.clone(), drivers, setup.ticks)?.without_news();
        Ok((Self { inner, setup: Arc::clone(setup), agreed_commands: Vec::new(), is_stopped: false }, origin))
    }

    pub(crate) fn world(&self) -> &World {
        self.inner.world()
    }

    pub(crate) fn is_over(&self) -> bool {
        self.is_stopped || self.inner.is_over()
    }

    /// Runs a tick. `row` holds an input for each car of the epoch's members, in their order.
    ///
    /// It gives `false`, then and ever after, once a tick has taken more work than this peer's limit.
    #[must_use]
    pub(crate) fn step(&mut self, epoch: &Epoch, row: &[Input], local: &mut Local) -> bool {
        if local.too_costly.is_some() {
            return false;
        }
        let budget = self.setup.limits.tick_work;
        debug_assert_eq!(row.len(), epoch.cars().count(), "a row has an input for each player");
        self.gather_commands(epoch);
        for command in &self.agreed_commands {
            self.inner.command(command.clone());
        }
        // A car's own driver runs even while a player has the car, so its memory does not depend on the roster.
        self.inner.step_with(&[], |world, inputs, commands| {
            let players = epoch.cars().zip(row.iter().copied());
            let vacant = epoch.vacant.iter().filter(|vacancy| !is_held_by_a_bot(vacancy.car, world));
            let vacant = vacant.map(|vacancy| (vacancy.car, Input::STOPPING));
            for (car, input) in players.chain(vacant) {
                if let Some(slot) = inputs.get_mut(usize::from(car)) {
                    *slot = input;
                }
            }
            local.too_costly = world.step_within(inputs, commands, budget).err().map(|_| world.tick());
        });
        local.too_costly.is_none()
    }

    /// The next step's commands: the schedule's, then a new epoch's handovers, picks and commands, then the retirement of cars
    /// whose players have not come back.
    fn gather_commands(&mut self, epoch: &Epoch) {
        let Self { inner, setup, agreed_commands: commands, .. } = self;
        let world = inner.world();
        let tick = world.tick();
        commands.clear();

        let upcoming = &setup.schedule[setup.schedule.partition_point(|(at, _)| *at < tick)..];
        commands.extend(upcoming.iter().take_while(|(at, _)| *at == tick).map(|(_, command)| command.clone()));

        if tick == epoch.start {
            for &seat in epoch.handovers.iter().filter(|&&seat| world.seat(seat.into()).is_some()) {
                hand_over(seat, epoch.cars().any(|taken| taken == seat), &epoch.choices, commands);
            }
            for &Choice { seat, model, .. } in &epoch.choices {
                if let Some(model) = model.filter(|&model| setup.may_pick(model))
                    && let Some(car) = world.car_of_input(seat.into()).filter(|car| car.model() != model)
                {
                    commands.push(Command::ChangeCar { car: car.id(), model });
                }
            }
            let allowed = epoch.commands.iter().filter(|asked| setup.authority.allows(&asked.request(), world));
            commands.extend(allowed.map(|asked| asked.command.clone()));
        }

        let wait = setup.ticks_in(setup.retire_after);
        let overdue =
            epoch.vacant.iter().filter(|it| it.since.saturating_add(wait) == tick && !is_held_by_a_bot(it.car, world));
        let cars = overdue.filter_map(|vacancy| world.car_of_input(vacancy.car.into()));
        commands.extend(cars.map(|car| Command::Retire(car.id())));
    }

    /// Adds the last step to a recording, as the peers agreed on it.
    pub(crate) fn write_last_step(&self, writer: &mut Writer) {
        writer.tick(self.inner.last_inputs(), &self.agreed_commands, self.world().checksum());
    }

    pub(crate) fn state_hash(&self) -> StateHash {
        state_hash(self.world().checksum().0, self.inner.drivers().checksum())
    }

    pub(crate) fn save(&self) -> Saved {
        let mut saved = Saved::default();
        self.save_into(&mut saved);
        saved
    }

    pub(crate) fn save_into(&self, saved: &mut Saved) {
        self.inner.save_into(saved);
    }

    pub(crate) fn restore(&mut self, saved: &Saved) {
        self.inner.restore(saved).expect("a runner restores what it saved");
    }
}
