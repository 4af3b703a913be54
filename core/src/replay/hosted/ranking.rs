//! What a [`Leaderboard`](super::Leaderboard) gives: runs in order, and the files that were left out.

use super::FileName;
use super::csv::text_cell;
use crate::math::Fx;
use crate::replay::{Limit, Member, Verdict};
use serde::{Serialize, Serializer};
use std::format;
use std::path::{Path, PathBuf};
use std::string::{String, ToString};
use std::vec::Vec;

/// What runs are ordered by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RankBy {
    /// From the start to the flag.
    #[default]
    TotalTime,
    /// The run's fastest lap.
    BestLap,
    /// The score in the game's own [`RoundResult`](crate::world::RoundResult), the way round that it says.
    Score,
}

/// An event's results. Serialised, it is what `rewheel rank --json` prints.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Ranking {
    /// What decides.
    pub by: RankBy,
    /// The fair runs, best first. Equal ones share a place, and stand in the order in which they were added.
    pub ranked: Vec<RankedRun>,
    /// The files without a run in `ranked`, in the order in which they were added.
    pub left_out: Vec<LeftOut>,
}

/// One car's fair run, or by score one side's. A recording of a match may have several.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RankedRun {
    /// One more than the number of better runs.
    pub place: u32,
    /// Its recording.
    #[serde(flatten, serialize_with = "file_name")]
    pub file: PathBuf,
    /// The time that it is ranked by, in s: `total_time` or `best_lap`.
    pub time: Fx,
    /// From the start to the flag, in s; by score, the length of the round.
    pub total_time: Fx,
    /// Its fastest lap, in s; 0 by score.
    pub best_lap: Fx,
    /// The car's slot; by score, the side's first seat that a player held.
    pub car: u16,
    /// The name of the car's model; empty by score.
    pub model: String,
    /// By score, the side's score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<Fx>,
    /// By score, the side's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub side: Option<String>,
    /// In a match, the peer who drove the car at the end, if that peer signed the result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signer: Option<Member>,
}

impl RankedRun {
    /// A run that has yet to be placed.
    pub(super) fn new(file: &Path, car: u16, total_time: Fx, best_lap: Fx) -> Self {
        let file = file.into();
        let model = String::new();
        Self {
            place: 0,
            file,
            time: total_time,
            total_time,
            best_lap,
            car,
            model,
            score: None,
            side: None,
            signer: None,
        }
    }
}

/// A file that has no fair run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LeftOut {
    /// The file.
    #[serde(flatten, serialize_with = "file_name")]
    pub file: PathBuf,
    /// The kind of reason. If its cars have several, the first car's.
    pub why: Exclusion,
    /// The reason, for a person. It may quote the file, so escape it for wherever it is shown.
    pub reason: String,
    /// What the verifier said of it.
    pub verdict: Verdict,
    /// The limit that it exceeds, if that is why it is not verified.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<Limit>,
}

/// Why a file is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Exclusion {
    /// It does not verify against the event from its start.
    NotVerified,
    /// It is a match with cars that were taken over or picked, or with a drawn seed, and it is not signed by
    /// trusted keys alone.
    UntrustedRoster,
    /// No player has a car in the race.
    NoPlayer,
    /// The player did not take the flag, or the game gave no result.
    NotFinished,
    /// The player has an invalid lap.
    InvalidLap,
    /// An earlier file ends in the same state.
    Copy,
}

fn file_name<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    FileName(path).serialize(serializer)
}

impl Ranking {
    /// Orders the runs, and fills in their times and places. `lowest_wins` is about scores.
    pub(super) fn new(by: RankBy, lowest_wins: bool, mut ranked: Vec<RankedRun>, left_out: Vec<LeftOut>) -> Self {
        for run in &mut ranked {
            run.time = if by == RankBy::BestLap { run.best_lap } else { run.total_time };
        }
        let order = |a: &RankedRun, b: &RankedRun| match by {
            RankBy::TotalTime | RankBy::BestLap => a.time.cmp(&b.time),
            RankBy::Score if lowest_wins => a.score.cmp(&b.score),
            RankBy::Score => b.score.cmp(&a.score),
        };
        ranked.sort_by(order);
        let mut place = 1;
        for tied in ranked.chunk_by_mut(|a, b| order(a, b).is_eq()) {
            for run in tied.iter_mut() {
                run.place = place;
            }
            place += tied.len() as u32;
        }
        Self { by, ranked, left_out }
    }

    /// A header, a row for each run, and then a row with only `file` and `reason` for each file that was left out.
    /// By score, `score` and `side` stand in place of `best_lap` and `model`. No name can split a row, or run as a
    /// formula in a spreadsheet.
    pub fn to_csv(&self) -> String {
        let file_cell = |path: &Path| text_cell(&FileName(path).to_string());
        let columns = if self.by == RankBy::Score { "score,car,side" } else { "best_lap,car,model" };
        let mut csv = format!("place,file,time,total_time,{columns},signer,signer_key,reason\n");
        for RankedRun { place, file, time, total_time, best_lap, car, model, score, side, signer } in &self.ranked {
            let figure = score.unwrap_or(*best_lap);
            let what = text_cell(side.as_ref().unwrap_or(model));
            let name = signer.as_ref().map(|signer| text_cell(&signer.name)).unwrap_or_default();
            let key = signer.as_ref().map(|signer| signer.key.to_string()).unwrap_or_default();
            let file = file_cell(file);
            csv += &format!("{place},{file},{time},{total_time},{figure},{car},{what},{name},{key},\n");
        }
        for LeftOut { file, reason, .. } in &self.left_out {
            csv += &format!(",{},,,,,,,,{}\n", file_cell(file), text_cell(reason));
        }
        csv
    }
}
