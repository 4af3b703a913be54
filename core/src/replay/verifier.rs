//! Decides whether a recording's inputs give its result.

use super::referee::Referee;
use super::{Fault, Limits, MatchReport, Origin, PeerKey, Reader, Report, Resimulation, Rulebook, Source};
use crate::math::Fx;
use crate::world::game::Game;
use crate::world::race::RaceEvent;
use crate::world::{Definitions, Event, EventKind};
use alloc::collections::BTreeSet;
use alloc::sync::Arc;
use alloc::vec::Vec;

const TICKS_BETWEEN_PROGRESS: u32 = 1024;

/// Verifies a recording on the content that it carries, within the default limits.
pub fn verify(recording: &[u8]) -> Report {
    Verifier::default().verify(recording)
}

/// Resimulates recordings. Keep one to a thread: it remembers the last content that it baked.
#[derive(Clone, Default)]
pub struct Verifier {
    limits: Limits,
    game: Game,
    rulebook: Option<Arc<Rulebook>>,
    trusted: BTreeSet<PeerKey>,
    /// The last content that a file carried, under the hash of its bytes.
    baked: Option<(blake3::Hash, Arc<Definitions>)>,
}

impl Verifier {
    /// A verifier that takes each recording's own content and start for granted.
    pub fn new(limits: Limits) -> Self {
        Self { limits, ..Self::default() }
    }

    /// Lets the rulebook decide the content, the start and the commands instead, as a leaderboard must.
    #[must_use]
    pub fn against(self, rulebook: Rulebook) -> Self {
        Self { game: self.game.with_those_of(rulebook.definitions()), rulebook: Some(Arc::new(rulebook)), ..self }
    }

    /// Takes these peers' word for the part of a match that a recording lacks.
    ///
    /// A peer that joins late may start from a saved state, which a rulebook cannot check. Its recording is then
    /// unsupported, unless it is signed, and by trusted keys alone. [`Report::from_state`] says where it begins.
    #[must_use]
    pub fn trusting(mut self, signers: impl IntoIterator<Item = PeerKey>) -> Self {
        self.trusted.extend(signers);
        self
    }

    /// Supplies the code of the game's own components. A recording that needs another is unsupported.
    #[must_use]
    pub fn for_game(self, game: &Game) -> Self {
        let mut game = game.clone();
        if let Some(rulebook) = &self.rulebook {
            game = game.with_those_of(rulebook.definitions());
        }
        Self { game, baked: None, ..self }
    }

    /// What it refuses to work on.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The verdict on one recording.
    pub fn verify(&mut self, recording: impl Source) -> Report {
        self.verify_with_progress(recording, &mut |_, _| {})
    }

    /// As [`verify`](Self::verify), and calls `progress` now and then with the ticks done and the ticks in all.
    pub fn verify_with_progress(&mut self, recording: impl Source, progress: &mut dyn FnMut(u32, u32)) -> Report {
        let mut report = Report::blank();
        match self.examine(recording, &mut report, progress) {
            Ok(()) => report,
            Err(fault) => report.failing(fault),
        }
    }

    fn examine(
        &mut self,
        recording: impl Source,
        report: &mut Report,
        progress: &mut dyn FnMut(u32, u32),
    ) -> Result<(), Fault> {
        let mut reader = Reader::open(recording, &self.limits)?.for_game(&self.game);
        let definitions = self.definitions(&mut reader)?;
        let origin = reader.origin(&definitions)?;
        let admit = |rulebook| Referee::admit(rulebook, reader.summary(), &origin, &self.trusted);
        let mut referee = self.rulebook.as_deref().map(admit).transpose()?;
        let mut run = Resimulation::at_origin(reader, definitions, &origin)?;
        let (first, last) = (run.summary().first_tick, run.summary().last_tick);
        let is_unchecked = matches!(origin, Origin::State(_)) && referee.as_ref().is_none_or(Referee::begins_midway);
        report.from_state = is_unchecked.then_some(first);

        report.ticks = first;
        let mut laps = LapTicks::default();
        let outcome = (first..last).try_for_each(|before| {
            if let Some(referee) = &mut referee {
                referee.follow_rosters(before, &run.summary().rosters);
            }
            run.step_if(|world, tick| referee.as_mut().map_or(Ok(()), |referee| referee.allow(world, tick)))?;
            run.departure().map_or(Ok(()), Err)?;
            report.ticks = before + 1;
            laps.note(run.world().events());
            if before.is_multiple_of(TICKS_BETWEEN_PROGRESS) {
                progress(before - first, last - first);
            }
            Ok(())
        });
        let summary = run.summary();
        report.seconds = Fx::ratio((report.ticks - first).into(), summary.tick_rate.into());
        report.work = run.work();
        outcome?;

        summary.cut.clone().map_or(Ok(()), Err)?;
        let truth = run.ending();
        if let Some(claim) = &summary.ending {
            claim.check(&truth, |slot, index| laps.by_car.get(usize::from(slot))?.get(index).copied().flatten())?;
        }
        report.peers = MatchReport::check(summary, run.world())?;
        if let (Some(referee), Some(peers)) = (referee, &mut report.peers) {
            referee.report(&summary.rosters, peers);
        }
        report.checksum = Some(run.world().checksum());
        report.content = Some(summary.content);
        report.cars = truth.cars;
        report.result = run.world().result();
        report.seated = run.world().cars().filter_map(|car| Some((car.id().slot, car.seat()?.number()))).collect();
        report.inputs = summary.inputs.clone();
        report.commands = summary.commands;
        Ok(())
    }

    fn definitions(&mut self, reader: &mut Reader<impl Source>) -> Result<Arc<Definitions>, Fault> {
        reader.preamble.check_supported(&self.game)?;
        let official = self.rulebook.as_ref().map(|book| book.definitions().clone());
        if official.as_ref().is_some_and(|official| !reader.preamble.names(official)) {
            return Err(Fault::mismatch(
                "it was made with other content: the level, a surface, a car or a rule differs",
            ));
        }
        // Content that a file carries is checked even where it is not used, or a verified file might not play.
        let Some(plain) = reader.plain_content()? else { return reader.definitions(official.as_ref()) };
        let key = blake3::hash(&plain);
        let known = self.baked.take().filter(|(known, baked)| *known == key && reader.preamble.names(baked));
        let known = known.or_else(|| self.rulebook.as_ref().map(|book| book.content_key()).filter(|own| own.0 == key));
        let carried = match known {
            Some((_, definitions)) => definitions,
            None => {
                let content = reader.preamble.content(plain, &self.limits)?;
                if official.is_some() {
                    // Baking a stranger's content can be slow, so only the official content, renamed, gets that far.
                    reader.preamble.check_hash(&content)?;
                }
                reader.preamble.definitions(content, &self.limits, &self.game)?
            }
        };
        self.baked = Some((key, carried.clone()));
        Ok(official.unwrap_or(carried))
    }
}

/// The tick in which each lap ended, to say where a false claim begins. Its size does not grow with a recording's length.
#[derive(Default)]
struct LapTicks {
    /// By car slot, and then by lap. Of cars that had a slot one after another, the last counts.
    by_car: Vec<Vec<Option<u32>>>,
}

impl LapTicks {
    fn note(&mut self, events: &[Event]) {
        for event in events {
            if let EventKind::Race(RaceEvent::Lap { car, lap, .. }) = event.kind {
                self.by_car.resize(self.by_car.len().max(usize::from(car) + 1), Vec::new());
                let laps = &mut self.by_car[usize::from(car)];
                laps.resize(usize::from(lap) - 1, None);
                laps.push(Some(event.tick));
            }
        }
    }
}
