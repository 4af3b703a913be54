//! Verifies the uploads for one event, and decides which of their runs are fair.

use super::ranking::{Exclusion, LeftOut, RankBy, RankedRun, Ranking};
use super::{FileName, verify_files};
use crate::replay::{CarResult, MatchReport, PeerKey, Report, Rulebook, Source, Verdict, Verifier};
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
/// finished, and none of its laps is invalid. Of recordings that end in the same state, the one added first counts.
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
    computer_cars: Vec<u16>,
    /// How many laps finish the event.
    laps: usize,
    trusted: BTreeSet<PeerKey>,
    only_car: Option<u16>,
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

/// Why a file or one of its cars does not count.
struct Refusal {
    why: Exclusion,
    reason: String,
}

impl Refusal {
    fn new(why: Exclusion, reason: impl Into<String>) -> Self {
        Self { why, reason: reason.into() }
    }
}

impl Leaderboard {
    /// An empty board for the event that `rulebook` describes. `verifier` brings the limits and the game's components.
    pub fn new(verifier: Verifier, rulebook: Rulebook) -> Self {
        Self {
            computer_cars: rulebook.computer_cars().to_vec(),
            laps: rulebook.definitions().content().course.as_ref().map_or(0, |course| course.laps.into()),
            verifier: verifier.against(rulebook),
            trusted: BTreeSet::new(),
            only_car: None,
            runs: Vec::new(),
            originals: BTreeMap::new(),
            left_out: Vec::new(),
        }
    }

    /// Believes the rosters that these peers sign, in the recordings that are added from now on.
    ///
    /// In a match, players may drive cars that the event gives to the computer, and pick models as they join. Anyone
    /// can make up such a match to get an easier race, so it counts only if it is signed, and by trusted keys alone.
    #[must_use]
    pub fn trusting(mut self, signers: impl IntoIterator<Item = PeerKey>) -> Self {
        self.trusted.extend(signers);
        self
    }

    /// Ranks only the car in this slot, in the recordings that are added from now on.
    #[must_use]
    pub fn only_car(self, slot: u16) -> Self {
        Self { only_car: Some(slot), ..self }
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
        Ranking::new(by, self.runs.clone(), self.left_out.clone())
    }

    fn enter(&mut self, file: PathBuf, report: &Report) {
        if let Err(Refusal { why, reason }) = self.enter_runs(&file, report) {
            self.left_out.push(LeftOut { file, why, reason, verdict: report.verdict, limit: report.limit });
        }
    }

    /// Enters each fair run of a recording. It fails if there is none.
    fn enter_runs(&mut self, file: &Path, report: &Report) -> Result<(), Refusal> {
        let (Verdict::Verified, Some(checksum)) = (report.verdict, report.checksum) else {
            let at = report.tick.map(|tick| format!(" at tick {tick}")).unwrap_or_default();
            let reason = format!("{}{at}: {}", report.verdict, report.reason.as_deref().unwrap_or_default());
            return Err(Refusal::new(Exclusion::NotVerified, reason));
        };
        if let Some(tick) = report.from_state {
            let reason =
                format!("it lacks the race before tick {tick}; rank the recording of a peer that has the start");
            return Err(Refusal::new(Exclusion::NotVerified, reason));
        }
        if let Some(peers) = &report.peers {
            self.check_roster(peers)?;
        }
        let runs_before = self.runs.len();
        let mut refusals = Vec::new();
        for car in &report.cars {
            if !self.is_entrant(car, report.peers.as_ref()) {
                continue;
            }
            let id = RunId { checksum: checksum.0, car: car.car };
            match self.fair_run(file, id, car, report.peers.as_ref()) {
                Ok(run) => {
                    self.originals.insert(id, self.runs.len());
                    self.runs.push(run);
                }
                Err(refusal) => refusals.push(refusal),
            }
        }
        if self.runs.len() > runs_before {
            return Ok(());
        }
        // Every car of a copy is refused for that, or as it was in the original.
        if let Some(copy) = refusals.iter().position(|refusal| refusal.why == Exclusion::Copy) {
            return Err(refusals.swap_remove(copy));
        }
        let Some(first) = refusals.first() else { return Err(self.no_entrant()) };
        let reasons: Vec<&str> = refusals.iter().map(|refusal| refusal.reason.as_str()).collect();
        Err(Refusal::new(first.why, reasons.join("; ")))
    }

    fn no_entrant(&self) -> Refusal {
        let reason = match self.only_car {
            Some(slot) => format!("car {slot} is not a player's car in the race"),
            None => "no player has a car in the race; the event may give all of them to the computer".into(),
        };
        Refusal::new(Exclusion::NoPlayer, reason)
    }

    fn check_roster(&self, peers: &MatchReport) -> Result<(), Refusal> {
        let (what, slots) = match (&peers.taken_over[..], &peers.picked[..]) {
            ([], []) => return Ok(()),
            ([], picked) => ("picked the model of", picked),
            (taken_over, _) => ("took over the computer's", taken_over),
        };
        let problem = match peers.signed.iter().find(|signer| !self.trusted.contains(&signer.key)) {
            Some(signer) => format!("the key of its signer {} is not trusted", signer.key),
            None if peers.signed.is_empty() => "nobody signed it".into(),
            None => return Ok(()),
        };
        let cars: Vec<String> = slots.iter().map(u16::to_string).collect();
        let noun = if cars.len() == 1 { "car" } else { "cars" };
        let reason = format!("its roster {what} {noun} {}, and {problem}", cars.join(", "));
        Err(Refusal::new(Exclusion::UntrustedRoster, reason))
    }

    /// Whether a car takes part in the race, and a player drove it.
    fn is_entrant(&self, car: &CarResult, peers: Option<&MatchReport>) -> bool {
        let is_players = match peers {
            Some(peers) => cars_of_members(peers).any(|slot| slot == car.car),
            None => !self.computer_cars.contains(&car.car),
        };
        is_players && car.place.is_some() && self.only_car.is_none_or(|slot| slot == car.car)
    }

    fn fair_run(
        &self,
        file: &Path,
        id: RunId,
        car: &CarResult,
        peers: Option<&MatchReport>,
    ) -> Result<RankedRun, Refusal> {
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
        if let Some(&original) = self.originals.get(&id) {
            let reason = format!("it is a copy of {}", FileName(&self.runs[original].file));
            return Err(Refusal::new(Exclusion::Copy, reason));
        }
        let signer = peers.and_then(|peers| peers.signed.iter().find(|signer| signer.cars.contains(&slot)));
        Ok(RankedRun {
            place: 0,
            file: file.into(),
            time: total_time,
            total_time,
            best_lap,
            car: slot,
            model: car.model.clone(),
            signer: signer.cloned(),
        })
    }
}

fn cars_of_members(peers: &MatchReport) -> impl Iterator<Item = u16> {
    peers.signed.iter().chain(&peers.unsigned).chain(&peers.left).flat_map(|member| member.cars.iter().copied())
}
