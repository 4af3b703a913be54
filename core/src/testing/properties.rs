//! What must hold for a world to be deterministic.

use super::{Breach, Rollback, Run};
use crate::replay::{Limits, Verdict, Verifier};
use crate::world::game::Game;
use crate::world::{Snapshot, World};
use std::vec::Vec;
use std::{format, vec};

/// A claim that a [`Kit`](super::Kit) checks on random trials.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Property {
    /// A second world that is given the same inputs has the same state and events at every tick.
    SameInputs,
    /// Any schedule of wrong predictions and rollbacks equals a straight run.
    Rollback,
    /// Dropping all scratch before every step changes nothing.
    Scratch,
    /// Every state survives bytes and validation, and a fresh world carries on from it alike.
    Snapshot,
    /// A recording of the run verifies.
    Recording,
}

impl Property {
    /// All of them, the most basic first.
    pub const ALL: &[Self] = &[Self::SameInputs, Self::Rollback, Self::Scratch, Self::Snapshot, Self::Recording];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::SameInputs => "same-inputs",
            Self::Rollback => "rollback",
            Self::Scratch => "scratch",
            Self::Snapshot => "snapshot",
            Self::Recording => "recording",
        }
    }

    pub(super) fn check(self, run: &Run<'_>) -> Result<(), Breach> {
        match self {
            Self::SameInputs => again(run, |_| {}),
            Self::Rollback => rollback(run),
            Self::Scratch => again(run, World::drop_scratch),
            Self::Snapshot => snapshot(run),
            Self::Recording => recording(run),
        }
    }
}

fn again(run: &Run<'_>, before_each_step: impl Fn(&mut World)) -> Result<(), Breach> {
    let mut world = run.fresh_world()?;
    run.steps.iter().try_for_each(|_| {
        before_each_step(&mut world);
        run.follow(&mut world)
    })
}

fn rollback(run: &Run<'_>) -> Result<(), Breach> {
    let mut world = run.fresh_world()?;
    // Snapshots are reused, as a game's are, so that anything left in one from before would show.
    let mut ring = vec![Snapshot::default(); Rollback::DEEPEST as usize + 1];
    let place = |tick: u32| (tick % (Rollback::DEEPEST + 1)) as usize;
    for now in 0..run.trial.ticks {
        world.save_into(&mut ring[place(now)]);
        for rollback in run.trial.rollbacks.iter().filter(|rollback| rollback.tick == now) {
            let mut commands: Vec<_> = rollback.order.iter().map(|order| order.command(&world)).collect();
            for _ in 0..rollback.ahead {
                world.step(&vec![rollback.guess; world.input_count()], &core::mem::take(&mut commands));
            }
            let then = now.saturating_sub(rollback.back.min(Rollback::DEEPEST));
            world.restore(&ring[place(then)]).map_err(|error| Breach::new(then, error))?;
            for tick in then + 1..=now {
                run.follow(&mut world)?;
                world.save_into(&mut ring[place(tick)]);
            }
        }
        run.follow(&mut world)?;
    }
    Ok(())
}

fn snapshot(run: &Run<'_>) -> Result<(), Breach> {
    /// Ticks between moves to new definitions, which cost as much as many ticks to bake.
    const STINT: u32 = 32;
    let mut world = run.fresh_world()?;
    for tick in 0..run.trial.ticks {
        let definitions = if tick % STINT == 1 { run.fresh_definitions()? } else { world.definitions().clone() };
        let saved = world.save();
        let read = Snapshot::from_bytes(&saved.to_bytes(), &definitions).map_err(|error| Breach::new(tick, error))?;
        Breach::unless_equal(&saved, &read)?;
        world = World::from_snapshot(definitions, &read).map_err(|error| Breach::new(tick, error))?;
        run.follow(&mut world)?;
    }
    Ok(())
}

fn recording(run: &Run<'_>) -> Result<(), Breach> {
    let game = Game::default().with_those_of(run.world.definitions());
    let report = Verifier::new(Limits::default()).for_game(&game).verify(run.recording());
    if report.verdict == Verdict::Verified {
        return Ok(());
    }
    // The verifier knows only checksums; a second run can name the field.
    again(run, |_| {})?;
    Err(Breach::new(report.tick.unwrap_or(0), format!("the verifier reports {report:?}")))
}
