//! Running a property on many trials.

use super::failure::leave;
use super::{Breach, Failure, Property, Run, Scene, Trial, scenes, trials};
use crate::Invalid;
use crate::world::game::Component;
use crate::world::{Content, Definitions, Edition};
use core::cell::RefCell;
use core::panic::AssertUnwindSafe;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner, contextualize_config};
use std::boxed::Box;
use std::path::PathBuf;
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;
use std::{format, panic};

/// The files that a failure leaves, each with the end of its name.
type Evidence = Vec<(&'static str, Vec<u8>)>;

pub(super) type Bake = dyn Fn(Content) -> Result<Arc<Definitions>, Invalid>;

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
        let newest = scenes().prop_map(|scene| scene.in_edition(Edition::NEWEST));
        Self { bake: Box::new(bake), scenes: prop_oneof![scenes(), newest].boxed(), cases: 32, ticks: 120, folder }
    }

    /// A kit that adds one of a game's own components, with these settings, to each random content.
    pub fn for_component<C: Component>(settings: C) -> Self {
        Self::new(move |mut content| {
            content.add_component(&settings);
            Definitions::new(content)
        })
    }

    /// Where the trials happen; by default in [`scenes`], half of them under the newest physics.
    #[must_use]
    pub fn scenes(self, scenes: impl Strategy<Value = Scene> + 'static) -> Self {
        Self { scenes: scenes.boxed(), ..self }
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

    /// Checks every [`Property`], and panics with the first [`Failure`].
    #[track_caller]
    pub fn assert_all(&self) {
        if let Err(failure) = Property::ALL.iter().try_for_each(|&property| self.check(property)) {
            panic!("{failure}");
        }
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
        let outcome = runner(self.cases).run(&trials(&self.scenes, self.ticks), |trial| {
            self.attempt(&trial, &holds).map_err(|(breach, evidence)| {
                smallest.replace(Some((trial, breach, evidence)));
                TestCaseError::fail("breach")
            })
        });
        let Some((trial, breach, evidence)) = smallest.into_inner() else {
            return outcome.map_err(|error| panic!("no trial could be made: {error}"));
        };
        Err(Box::new(Failure { property: name.into(), breach, trial, files: leave(&self.folder, name, &evidence) }))
    }

    fn attempt(&self, trial: &Trial, holds: impl Fn(&Run<'_>) -> Result<(), Breach>) -> Result<(), (Breach, Evidence)> {
        let run = caught(|| Run::new(trial, &*self.bake)).unwrap_or_else(|panic| Err(Breach::new(0, panic)));
        let mut run = run.map_err(|breach| (breach, Vec::new()))?;
        let outcome = caught(|| run.simulate()).and_then(|()| caught(|| holds(&run)));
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
