//! The results of a run, and the closing chunk that claims them.

use super::Fault;
use super::ticks::Trail;
use crate::math::Fx;
use crate::world::World;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// How one car did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CarResult {
    /// Its slot.
    pub car: u16,
    /// The name of its model at the end.
    pub model: String,
    /// The time of each completed lap, in s.
    pub laps: Vec<Fx>,
    /// The indices of the laps on which it left the road.
    pub invalid_laps: Vec<u32>,
    /// Whether it took the flag.
    pub finished: bool,
    /// The race clock when it did, in s.
    pub time: Option<Fx>,
    /// Its place in the standings, from 1, if it takes part in a race.
    pub place: Option<u16>,
}

impl CarResult {
    /// The results of every car in the world, by slot.
    pub fn all(world: &World) -> Vec<Self> {
        let results = world.cars().map(|car| Self {
            car: car.id().slot,
            model: car.def().name.clone(),
            laps: car.laps().map(|lap| lap.time()).collect(),
            invalid_laps: car.laps().zip(0..).filter(|(lap, _)| !lap.is_valid()).map(|(_, index)| index).collect(),
            finished: car.finished(),
            time: car.racer().and_then(|racer| racer.finish_time()),
            place: car.place().map(|place| place as u16),
        });
        results.collect()
    }

    fn lap(&self, index: usize) -> Option<(Fx, bool)> {
        Some((*self.laps.get(index)?, self.invalid_laps.binary_search(&(index as u32)).is_ok()))
    }
}

/// The payload of the closing chunk.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ending {
    pub tick: u32,
    pub checksum: u64,
    pub trail: u64,
    pub cars: Vec<CarResult>,
}

impl Ending {
    pub(super) fn of(world: &World, trail: Trail) -> Self {
        Self { tick: world.tick(), checksum: world.checksum().0, trail: trail.0, cars: CarResult::all(world) }
    }

    /// Compares this claim with the `truth`. `lap_tick` says when a car slot completed the lap of an index.
    pub(super) fn check(&self, truth: &Self, lap_tick: impl Fn(u16, usize) -> Option<u32>) -> Result<(), Fault> {
        let at_the_end = |reason: &str| Fault::mismatch(reason).at(truth.tick);
        if (self.tick, self.checksum, self.trail) != (truth.tick, truth.checksum, truth.trail) {
            return Err(at_the_end("its last state is not the one that its inputs give"));
        }
        let pairs = || self.cars.iter().zip(&truth.cars);
        let false_laps = pairs().filter_map(|(claim, truth)| {
            let index = (0..claim.laps.len().max(truth.laps.len())).find(|&lap| claim.lap(lap) != truth.lap(lap))?;
            let (claimed, real) = (describe(claim.lap(index)), describe(truth.lap(index)));
            let reason =
                format!("it claims {claimed} for car {}'s lap {}; its inputs give {real}", truth.car, index + 1);
            Some(Fault::mismatch(reason).at(lap_tick(truth.car, index).unwrap_or(self.tick)))
        });
        if let Some(fault) = false_laps.min_by_key(|fault| fault.tick) {
            return Err(fault);
        }
        // Names are no part of the content's hash, so the verifier's may differ.
        let unnamed = |result: &CarResult| CarResult { model: String::new(), ..result.clone() };
        if self.cars.len() != truth.cars.len() || pairs().any(|(claim, truth)| unnamed(claim) != unnamed(truth)) {
            return Err(at_the_end("its standings are not those that its inputs give"));
        }
        Ok(())
    }
}

fn describe(lap: Option<(Fx, bool)>) -> String {
    match lap {
        Some((time, false)) => format!("{time} s"),
        Some((time, true)) => format!("{time} s off the road"),
        None => "no time".into(),
    }
}
