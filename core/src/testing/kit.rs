//! Running a property on many trials.

use super::failure::write_evidence;
use super::trial::{trials_of, usual_commands};
use super::{Breach, Coverage, Failure, Property, Run, Scene, Trial, inputs, scenes, scenes_in};
use crate::Invalid;
use crate::drivers::Drivers;
use crate::vehicle::Input;
use crate::world::game::Component;
use crate::world::{Content, Definitions, Edition, World};
use core::cell::RefCell;
use core::panic::AssertUnwindSafe;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner, contextualize_config};
use std::boxed::Box;
use std::path::PathBuf;
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;
use std::{format, panic, println};

/// The files that a failure leaves, each with the end of its name.
type Evidence = Vec<(&'static str, Vec<u8>)>;

pub(super) type Bake = dyn Fn(Content) -> Result<Arc<Definitions>, Invalid>;

pub(super) type Bot = dyn Fn(&World, usize) -> Option<Input>;

/// A runner that repeats itself: it tries `cases` cases from a fixed seed, unless `PROPTEST_CASES` or
/// `PROPTEST_RNG_SEED` say otherwise.
pub fn runner(cases: u32) -> TestRunner {
    /// Enough to take apart a trial of a few hundred ticks.
    const SHRINKS: u32 = 1000;
    TestRunner::new(contextualize_config(Config {
        cases,
        rng_seed: RngSeed::Fixed(0),
        max_shrink_iters: SHRINKS,
        failure_persistence: None,
        ..Config::default()
    }))
}

/// Checks properties on random trials.
pub struct Kit {
    bake: Box<Bake>,
    scenes: BoxedStrategy<Scene>,
    inputs: BoxedStrategy<Input>,
    most_commands: Option<usize>,
    drivers: Drivers,
    bot: Box<Bot>,
    must_fire: Vec<String>,
    cases: u32,
    ticks: u32,
    folder: PathBuf,
}

impl Kit {
    /// A kit for the definitions that `bake` makes of each random content. That is where a game puts in its own
    /// components, surfaces, presets or rules.
    ///
    /// `bake` is called again for each world that stands for another machine.
    pub fn new(bake: impl Fn(Content) -> Result<Arc<Definitions>, Invalid> + 'static) -> Self {
        let folder = PathBuf::from("target").join("rewheel-failures");
        let newest = (scenes_in(Edition::NEWEST), prop_oneof![Just(0), 1..=6_u16]).prop_map(|(mut scene, seats)| {
            scene.content.rules.seats = seats;
            scene
        });
        Self {
            bake: Box::new(bake),
            scenes: prop_oneof![scenes(), newest].boxed(),
            inputs: inputs().boxed(),
            most_commands: None,
            drivers: Drivers::default(),
            bot: Box::new(|_, _| None),
            must_fire: Vec::new(),
            cases: 32,
            ticks: 120,
            folder,
        }
    }

    /// A kit that adds one of a game's own components, with these settings, to each random content.
    pub fn for_component<C: Component>(settings: C) -> Self {
        Self::new(move |mut content| {
            content.add_component(&settings);
            Definitions::new(content)
        })
    }

    /// A kit whose trials all happen in a game's own scenario, each with another seed. The scenario's drivers drive,
    /// and every other seat or car gets random inputs. Its timed commands are left out.
    #[cfg(feature = "import")]
    pub fn for_scenario(scenario: &crate::import::Scenario) -> Self {
        let scene = Scene { content: scenario.definitions.content().clone(), start: scenario.start.clone() };
        let seeded = any::<u64>().no_shrink().prop_map(move |seed| {
            let mut scene = scene.clone();
            scene.start.seed = seed;
            scene
        });
        Self::new(Definitions::new).scenes(seeded).drivers(scenario.drivers.clone())
    }

    /// Where the trials happen; by default in [`scenes`], half of them under the newest physics, and half of those
    /// with seats.
    #[must_use]
    pub fn scenes(self, scenes: impl Strategy<Value = Scene> + 'static) -> Self {
        Self { scenes: scenes.boxed(), ..self }
    }

    /// What the random inputs are drawn from; by default [`inputs`].
    #[must_use]
    pub fn inputs(self, inputs: impl Strategy<Value = Input> + 'static) -> Self {
        Self { inputs: inputs.boxed(), ..self }
    }

    /// The most random commands in a trial; by default one for every eight ticks. They teleport, despawn and switch off
    /// at will, so a game that must be played to reach its events wants few.
    #[must_use]
    pub fn commands(self, most: usize) -> Self {
        Self { most_commands: Some(most), ..self }
    }

    /// Lets these drivers, fresh in each trial, give the inputs of their seats or cars.
    #[must_use]
    pub fn drivers(self, drivers: Drivers) -> Self {
        Self { drivers, ..self }
    }

    /// Lets `bot` play. It is asked in each tick for each seat or car slot, and `None` leaves that input as it is. It
    /// runs only in the straight run, so it need not be deterministic.
    #[must_use]
    pub fn bots(self, bot: impl Fn(&World, usize) -> Option<Input> + 'static) -> Self {
        Self { bot: Box::new(bot), ..self }
    }

    /// Makes [`assert_all`](Self::assert_all) fail if one of these events fires in no trial. They are named as in a
    /// [`Coverage`].
    #[must_use]
    pub fn must_fire(mut self, events: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.must_fire.extend(events.into_iter().map(Into::into));
        self
    }

    /// How many trials each property gets, unless `PROPTEST_CASES` is set; 32 by default.
    #[must_use]
    pub fn cases(self, cases: u32) -> Self {
        Self { cases, ..self }
    }

    /// How long each trial is; 120 ticks by default.
    #[must_use]
    pub fn ticks(self, ticks: u32) -> Self {
        Self { ticks, ..self }
    }

    /// Where a failure leaves its files; in `target/rewheel-failures` by default.
    #[must_use]
    pub fn folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), ..self }
    }

    /// Checks every [`Property`], and prints the [`Coverage`] of the trials.
    ///
    /// # Panics
    /// With the first [`Failure`], or if an event that [must fire](Self::must_fire) never did.
    #[track_caller]
    pub fn assert_all(&self) {
        let [first, rest @ ..] = Property::ALL else { return };
        let checked = self.check_counting(first.name(), |run| first.check(run));
        let checked = checked.and_then(|coverage| rest.iter().try_for_each(|&it| self.check(it)).map(|()| coverage));
        let coverage = match checked {
            Ok(coverage) => coverage,
            Err(failure) => panic!("{failure}"),
        };
        println!("{coverage}");
        let missed: Vec<&String> = self.must_fire.iter().filter(|event| coverage.count(event) == 0).collect();
        assert!(
            missed.is_empty(),
            "{missed:?} never fired, so the trials prove nothing there; give the kit scenes, inputs, bots or more \
             ticks that reach it\n{coverage}"
        );
    }

    /// How often each event fires in the trials, which are the same for every property.
    pub fn coverage(&self) -> Result<Coverage, Box<Failure>> {
        self.check_counting("coverage", |_| Ok(()))
    }

    fn check_counting(
        &self,
        name: &str,
        holds: impl Fn(&Run<'_>) -> Result<(), Breach>,
    ) -> Result<Coverage, Box<Failure>> {
        let coverage = RefCell::new(Coverage::default());
        self.check_own(name, |run| holds(run).inspect(|()| coverage.borrow_mut().add(run)))?;
        Ok(coverage.into_inner())
    }

    /// Checks one property.
    pub fn check(&self, property: Property) -> Result<(), Box<Failure>> {
        self.check_own(property.name(), |run| property.check(run))
    }

    /// Checks a property of your own, which is given each trial's straight run. A panic is a breach too.
    ///
    /// # Panics
    /// If the scenes' strategy rejects nearly all that it makes.
    pub fn check_own(&self, name: &str, holds: impl Fn(&Run<'_>) -> Result<(), Breach>) -> Result<(), Box<Failure>> {
        // A fault that depends on the clock need not show again, so the evidence is kept from when it did.
        let smallest = RefCell::new(None);
        let most_commands = self.most_commands.unwrap_or(usual_commands(self.ticks));
        let trials = trials_of(&self.scenes, self.ticks, &self.inputs, most_commands);
        let outcome = runner(self.cases).run(&trials, |trial| {
            self.attempt(&trial, &holds).map_err(|(breach, evidence)| {
                smallest.replace(Some((trial, breach, evidence)));
                TestCaseError::fail("breach")
            })
        });
        let Some((trial, breach, evidence)) = smallest.into_inner() else {
            return outcome.map_err(|error| panic!("no trial could be made: {error}"));
        };
        Err(Box::new(Failure {
            property: name.into(),
            breach,
            trial,
            files: write_evidence(&self.folder, name, &evidence),
        }))
    }

    fn attempt(&self, trial: &Trial, holds: impl Fn(&Run<'_>) -> Result<(), Breach>) -> Result<(), (Breach, Evidence)> {
        let run = caught(|| Run::new(trial, &*self.bake)).unwrap_or_else(|panic| Err(Breach::new(0, panic)));
        let mut run = run.map_err(|breach| (breach, Vec::new()))?;
        let outcome = caught(|| run.simulate(self.drivers.clone(), &*self.bot)).and_then(|()| caught(|| holds(&run)));
        // A panic within the property gets the last tick, and the trial then shrinks to end at it.
        let outcome = outcome.unwrap_or_else(|panic| Err(Breach::new(run.world.tick(), panic)));
        outcome.map_err(|breach| {
            let evidence = caught(|| breach.evidence(&run)).unwrap_or_default();
            (breach, evidence)
        })
    }
}

/// What `work` returns, or what it panicked with.
fn caught<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("a panic: {}", text.unwrap_or("without a message"))
    })
}
