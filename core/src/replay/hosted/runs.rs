//! Which runs of a verified recording are fair: each player's car in a race, or each side of a game's result.

use super::ranking::{Exclusion, RankedRun};
use crate::math::Fx;
use crate::replay::{CarResult, Member, Report};
use crate::world::Side;
use std::format;
use std::path::Path;
use std::string::String;
use std::vec::Vec;

/// Why a file or one of its runs does not count.
#[derive(Clone)]
pub(super) struct Refusal {
    pub why: Exclusion,
    pub reason: String,
}

impl Refusal {
    pub fn new(why: Exclusion, reason: impl Into<String>) -> Self {
        Self { why, reason: reason.into() }
    }
}

/// What an event asks of a run.
#[derive(Clone)]
pub(super) struct Judge {
    pub computer_cars: Vec<u16>,
    /// How many laps finish the event.
    pub laps: usize,
    pub only_car: Option<u16>,
}

/// A recording's runs, each fair or not; or why it has none at all.
pub(super) type Runs = Result<Vec<Result<RankedRun, Refusal>>, Refusal>;

impl Judge {
    /// A run for each car that a player raced.
    pub fn timed_runs(&self, file: &Path, report: &Report) -> Runs {
        let is_wanted = |car: &CarResult| car.place.is_some() && self.only_car.is_none_or(|only| only == car.car);
        let entrants =
            report.cars.iter().filter(|car| is_wanted(car) && self.is_players(report.seat_of(car.car), report));
        self.at_least_one(entrants.map(|car| self.timed_run(file, car, report)).collect())
    }

    /// A run for each side of the game's result that a player was on.
    pub fn scored_runs(&self, file: &Path, report: &Report) -> Runs {
        let unfinished = || Refusal::new(Exclusion::NotFinished, "it stops before the game has given a result");
        let sides = &report.result.as_ref().ok_or_else(unfinished)?.sides;
        let run = |side: &Side| {
            let mut wanted = side.seats.iter().copied().filter(|&seat| self.only_car.is_none_or(|only| only == seat));
            let seat = wanted.find(|&seat| self.is_players(seat, report))?;
            Some(Ok(RankedRun {
                score: Some(side.score),
                side: Some(side.name.clone()),
                signer: side.seats.iter().find_map(|&seat| signer_of(seat, report)),
                ..RankedRun::new(file, seat, report.seconds, Fx::ZERO)
            }))
        };
        self.at_least_one(sides.iter().filter_map(run).collect())
    }

    fn at_least_one(&self, runs: Vec<Result<RankedRun, Refusal>>) -> Runs {
        let reason = match self.only_car {
            _ if !runs.is_empty() => return Ok(runs),
            Some(slot) => format!("car {slot} is not a player's car in the race"),
            None => "no player has a car in the race; the event may give all of them to the computer".into(),
        };
        Err(Refusal::new(Exclusion::NoPlayer, reason))
    }

    fn is_players(&self, seat: u16, report: &Report) -> bool {
        match &report.peers {
            Some(peers) => {
                peers.signed.iter().chain(&peers.unsigned).chain(&peers.left).any(|it| it.cars.contains(&seat))
            }
            None => !self.computer_cars.contains(&seat),
        }
    }

    fn timed_run(&self, file: &Path, car: &CarResult, report: &Report) -> Result<RankedRun, Refusal> {
        let slot = car.car;
        let (Some(total_time), Some(&best_lap)) = (car.time, car.laps.iter().min()) else {
            return Err(Refusal::new(Exclusion::NotFinished, format!("car {slot} did not finish")));
        };
        if let Some(index) = car.invalid_laps.first() {
            let reason = format!("car {slot}'s lap {} is invalid: it left the road or was teleported", index + 1);
            return Err(Refusal::new(Exclusion::InvalidLap, reason));
        }
        if car.laps.len() < self.laps {
            let reason = format!("car {slot}'s last laps may be invalid, since a world cannot keep so many");
            return Err(Refusal::new(Exclusion::InvalidLap, reason));
        }
        let signer = signer_of(report.seat_of(slot), report);
        Ok(RankedRun { model: car.model.clone(), signer, ..RankedRun::new(file, slot, total_time, best_lap) })
    }
}

fn signer_of(seat: u16, report: &Report) -> Option<Member> {
    report.peers.as_ref()?.signed.iter().find(|signer| signer.cars.contains(&seat)).cloned()
}
