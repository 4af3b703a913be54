//! Verifies the uploads for one event, and decides which of their runs are fair.

use super::ranking::{Exclusion, LeftOut, RankBy, RankedRun, Ranking};
use super::runs::{Judge, Refusal, Runs};
use super::{FileName, verify_files};
use crate::replay::{MatchReport, PeerKey, Report, Rulebook, Source, Verdict, Verifier};
use core::convert::Infallible;
use core::num::NonZeroUsize;
use core::ops::ControlFlow;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::format;
use std::path::{Path, PathBuf};
use std::string::{String, ToString};
use std::vec::Vec;

/// Ranks the recordings of one event.
///
/// A *run* is one player's car in one recording. It is fair if the recording verifies against the event, the car
/// finished, and none of its laps is invalid. By [`RankBy::Score`] it is a player's side in the result that the game
/// gave. Of recordings that end in the same state, the one added first counts.
///
/// ```
/// use rewheel_core::import::Scenario;
/// use rewheel_core::replay::{Exclusion, Leaderboard, RankBy, Verifier};
///
/// let mut board = Leaderboard::new(Verifier::default(), Scenario::demo().rulebook());
/// board.add("upload.rwr", &b"<html>"[..]);
/// let ranking = board.ranking(RankBy::TotalTime);
/// assert!(ranking.ranked.is_empty());
/// assert_eq!(ranking.left_out[0].why, Exclusion::NotVerified);
/// ```
#[derive(Clone)]
pub struct Leaderboard {
    verifier: Verifier,
    judge: Judge,
    trusted: BTreeSet<PeerKey>,
    by_time: Table,
    by_score: Table,
    /// Which way round the game's results go.
    lowest_wins: bool,
}

/// The entries for one way of ranking.
#[derive(Clone, Default)]
struct Table {
    /// In the order in which they were added, and not yet placed.
    runs: Vec<RankedRun>,
    /// The index in `runs` of each run, to recognise its copies.
    originals: BTreeMap<RunId, usize>,
    left_out: Vec<LeftOut>,
}

/// The last checksum covers all that was simulated, and nothing of how the file was written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RunId {
    checksum: u64,
    car: u16,
}

impl Leaderboard {
    /// An empty board for the event that `rulebook` describes. `verifier` brings the limits and the game's components.
    pub fn new(verifier: Verifier, rulebook: Rulebook) -> Self {
        let laps = rulebook.definitions().content().course.as_ref().map_or(0, |course| course.laps.into());
        Self {
            judge: Judge { computer_cars: rulebook.computer_cars().to_vec(), laps, only_car: None },
            verifier: verifier.against(rulebook),
            trusted: BTreeSet::new(),
            by_time: Table::default(),
            by_score: Table::default(),
            lowest_wins: false,
        }
    }

    /// Believes the rosters that these peers sign, in the recordings that are added from now on.
    ///
    /// In a match, players may drive cars that the event gives to the computer, pick models as they join, and draw a
    /// seed. Anyone can make up such a match to get an easier race, so it counts only if it is signed, and by trusted
    /// keys alone.
    #[must_use]
    pub fn trusting(mut self, signers: impl IntoIterator<Item = PeerKey>) -> Self {
        self.trusted.extend(signers);
        self
    }

    /// Ranks only the car in this slot, in the recordings that are added from now on.
    #[must_use]
    pub fn only_car(mut self, slot: u16) -> Self {
        self.judge.only_car = Some(slot);
        self
    }

    /// Verifies one recording and enters it under a name, which need not be that of a file.
    pub fn add(&mut self, name: impl Into<PathBuf>, recording: impl Source) {
        let report = self.verifier.verify(recording);
        self.enter(name.into(), &report);
    }

    /// Verifies files on `jobs` threads and enters them in the order given, whichever is ready first. `progress` is as
    /// for [`verify_files`].
    pub fn add_files(&mut self, paths: &[PathBuf], jobs: NonZeroUsize, progress: impl Fn(u64) + Sync) {
        let distinct: BTreeSet<&std::ffi::OsStr> = paths.iter().map(|path| path.as_os_str()).collect();
        let mut reports = BTreeMap::<OsString, Report>::new();
        let keep = |path: &Path, report: Report| {
            reports.insert(path.into(), Report { inputs: Vec::new(), ..report });
            ControlFlow::<Infallible>::Continue(())
        };
        let ControlFlow::Continue(()) =
            verify_files(&self.verifier, distinct.into_iter().map(PathBuf::from), jobs, progress, keep);
        for path in paths {
            self.enter(path.clone(), &reports[path.as_os_str()]);
        }
    }

    /// The fair runs so far in order, and the files that had none.
    pub fn ranking(&self, by: RankBy) -> Ranking {
        let table = if by == RankBy::Score { &self.by_score } else { &self.by_time };
        Ranking::new(by, self.lowest_wins, table.runs.clone(), table.left_out.clone())
    }

    fn enter(&mut self, file: PathBuf, report: &Report) {
        let admitted = self.admit(report);
        if let (Ok(()), Some(result)) = (&admitted, &report.result) {
            self.lowest_wins = result.lowest_wins;
        }
        self.by_time.enter(&file, report, admitted.clone().and_then(|()| self.judge.timed_runs(&file, report)));
        self.by_score.enter(&file, report, admitted.and_then(|()| self.judge.scored_runs(&file, report)));
    }

    /// Fails unless a recording can be believed from its start to its end.
    fn admit(&self, report: &Report) -> Result<(), Refusal> {
        if report.verdict != Verdict::Verified {
            let at = report.tick.map(|tick| format!(" at tick {tick}")).unwrap_or_default();
            let reason = format!("{}{at}: {}", report.verdict, report.reason.as_deref().unwrap_or_default());
            return Err(Refusal::new(Exclusion::NotVerified, reason));
        }
        if let Some(tick) = report.from_state {
            let reason =
                format!("it lacks the race before tick {tick}; rank the recording of a peer that has the start");
            return Err(Refusal::new(Exclusion::NotVerified, reason));
        }
        report.peers.as_ref().map_or(Ok(()), |peers| self.check_roster(peers))
    }

    fn check_roster(&self, peers: &MatchReport) -> Result<(), Refusal> {
        let cars = |slots: &[u16]| {
            let numbers: Vec<String> = slots.iter().map(u16::to_string).collect();
            format!("{} {}", if slots.len() == 1 { "car" } else { "cars" }, numbers.join(", "))
        };
        let liberty = match (&peers.taken_over[..], &peers.picked[..]) {
            ([], []) if peers.drawn_seed => "drew a seed".into(),
            ([], []) => return Ok(()),
            ([], picked) => format!("picked the model of {}", cars(picked)),
            (taken_over, _) => format!("took over the computer's {}", cars(taken_over)),
        };
        let problem = match peers.signed.iter().find(|signer| !self.trusted.contains(&signer.key)) {
            Some(signer) => format!("the key of its signer {} is not trusted", signer.key),
            None if peers.signed.is_empty() => "nobody signed it".into(),
            None => return Ok(()),
        };
        Err(Refusal::new(Exclusion::UntrustedRoster, format!("its roster {liberty}, and {problem}")))
    }
}

impl Table {
    fn enter(&mut self, file: &Path, report: &Report, runs: Runs) {
        let checksum = report.checksum.map_or(0, |checksum| checksum.0);
        if let Err(Refusal { why, reason }) = runs.and_then(|runs| self.enter_fair(checksum, runs)) {
            self.left_out.push(LeftOut {
                file: file.into(),
                why,
                reason,
                verdict: report.verdict,
                limit: report.limit,
            });
        }
    }

    /// Enters each run that is fair and no copy. It fails if there is none. `runs` must not be empty.
    fn enter_fair(&mut self, checksum: u64, runs: Vec<Result<RankedRun, Refusal>>) -> Result<(), Refusal> {
        let count = runs.len();
        let mut refusals: Vec<Refusal> = runs
            .into_iter()
            .filter_map(|run| run.and_then(|run| self.enter_unless_copy(checksum, run)).err())
            .collect();
        if refusals.len() < count {
            return Ok(());
        }
        // Every car of a copy is refused for that, or as it was in the original.
        if let Some(copy) = refusals.iter().position(|refusal| refusal.why == Exclusion::Copy) {
            return Err(refusals.swap_remove(copy));
        }
        let reasons: Vec<&str> = refusals.iter().map(|refusal| refusal.reason.as_str()).collect();
        Err(Refusal::new(refusals[0].why, reasons.join("; ")))
    }

    fn enter_unless_copy(&mut self, checksum: u64, run: RankedRun) -> Result<(), Refusal> {
        let index = *self.originals.entry(RunId { checksum, car: run.car }).or_insert(self.runs.len());
        if let Some(original) = self.runs.get(index) {
            return Err(Refusal::new(Exclusion::Copy, format!("it is a copy of {}", FileName(&original.file))));
        }
        self.runs.push(run);
        Ok(())
    }
}
