//! Reads a recording in bounded memory, trusting none of it.

use super::chunks::{self, Position};
use super::header::Preamble;
use super::origin::StoredOrigin;
use super::statistics::Tally;
use super::ticks::Decoder;
use super::{Fault, Limits, Origin, Source, Summary, Tick, Verdict};
use crate::world::game::Game;
use crate::world::{Command, Definitions};
use alloc::sync::Arc;
use alloc::vec::Vec;

/// A recording whose seals, structure and size have been checked, and a place among its ticks.
#[derive(Clone, Debug)]
pub struct Reader<S> {
    source: S,
    pub(super) limits: Limits,
    game: Game,
    pub(super) preamble: Preamble,
    summary: Summary,
    /// Where the content chunk starts. It is read again when it is wanted, since it may be large.
    content: Option<Position>,
    origin: StoredOrigin,
    pub(super) cursor: Cursor,
    payload: Vec<u8>,
}

/// A place among the ticks, which a playback keeps with each keyframe.
#[derive(Clone, Debug)]
pub(super) struct Cursor {
    position: Position,
    decoder: Decoder,
}

impl<S: Source> Reader<S> {
    /// Goes through the whole file once, which is far quicker than simulating it, so that damage and
    /// exceeded limits are found before any work is done.
    ///
    /// A file that is cut short after its start opens, with [`Summary::cut`] set.
    pub fn open(mut source: S, limits: &Limits) -> Result<Self, Fault> {
        let mut position = Position::first(&mut source)?;
        let preamble = match position.expect(&mut source, &[chunks::HEADER, chunks::BAKED], limits)? {
            (chunks::HEADER, payload) => Preamble::decode(&payload, limits)?,
            _ => return Err(Fault::corrupt("it is baked content, not a recording")),
        };
        // What a newer release wrote may well look malformed to this one.
        let supported = preamble.check_physics();
        Self::scan(source, position, preamble, limits).map_err(|fault| supported.err().unwrap_or(fault))
    }

    fn scan(mut source: S, mut position: Position, preamble: Preamble, limits: &Limits) -> Result<Self, Fault> {
        let format = preamble.format();
        position.format = format;
        let after_header = position;
        let (kind, mut payload) = position.expect(&mut source, &[chunks::CONTENT, chunks::ORIGIN], limits)?;
        let content = (kind == chunks::CONTENT).then_some(after_header);
        if content.is_some() {
            payload = position.expect(&mut source, &[chunks::ORIGIN], limits)?.1;
        }
        let origin = StoredOrigin::unpack(format, &payload, limits)?;
        let mut summary = Summary::new(&preamble, content.is_none());
        match &origin {
            StoredOrigin::Start(start) => summary.spawns = spawns(&start.commands),
            StoredOrigin::State(_) => summary.from_state = true,
        }
        limits.admit_bodies(summary.spawns)?;

        let first = Cursor { position, decoder: Decoder::new(format, preamble.first_tick) };
        let cursor = first.clone();
        let mut reader = Self {
            source,
            limits: *limits,
            game: Game::default(),
            preamble,
            summary,
            content,
            origin,
            cursor,
            payload,
        };
        let mut tallies = Vec::new();
        match reader.scan_ticks(&mut tallies) {
            Err(fault) if fault.verdict == Verdict::Incomplete => reader.summary.cut = Some(fault),
            outcome => outcome?,
        }
        let tick_rate = reader.summary.tick_rate;
        reader.summary.inputs = tallies.into_iter().zip(0..).map(|(tally, car)| tally.finish(car, tick_rate)).collect();
        reader.cursor = first;
        Ok(reader)
    }

    fn scan_ticks(&mut self, tallies: &mut Vec<Tally>) -> Result<(), Fault> {
        let Self { source, limits, summary, cursor: Cursor { position, decoder }, payload, .. } = self;
        while summary.ending.is_none() {
            let offset = position.offset;
            match position.read(source, payload, limits)?.ok_or_else(|| chunks::cut_at(offset))? {
                chunks::TICKS if summary.signatures.is_empty() => decoder.load(payload)?,
                kind => summary.note(kind, payload, offset, position.format, limits)?,
            }
            while decoder.has_more() {
                decoder.advance(limits)?;
                let Tick { number, inputs, commands, .. } = &decoder.tick;
                summary.last_tick = *number;
                summary.commands += commands.len() as u64;
                summary.spawns += spawns(commands);
                limits.admit_ticks(number - summary.first_tick, summary.tick_rate)?;
                limits.admit_bodies(summary.spawns)?;
                tallies.resize_with(tallies.len().max(inputs.len()), Tally::default);
                tallies.iter_mut().zip(inputs).for_each(|(tally, input)| tally.add(*input, summary.tick_rate));
            }
        }
        position.expect_end(source)
    }

    /// Supplies the code of the game's own components, which a recording may need to be simulated.
    #[must_use]
    pub fn for_game(self, game: &Game) -> Self {
        Self { game: game.clone(), ..self }
    }

    /// What the recording says of itself.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// The decompressed content, unless the recording is thin.
    pub(super) fn plain_content(&mut self) -> Result<Option<Vec<u8>>, Fault> {
        let Some(mut position) = self.content else { return Ok(None) };
        let (_, payload) = position.expect(&mut self.source, &[chunks::CONTENT], &self.limits)?;
        chunks::inflate(&payload, &self.limits, "content").map(Some)
    }

    /// Its definitions: `known` if those are the ones that it names, or else those that it carries, validated.
    pub fn definitions(&mut self, known: Option<&Arc<Definitions>>) -> Result<Arc<Definitions>, Fault> {
        let mut game = self.game.clone();
        if let Some(known) = known {
            game = game.with_those_of(known);
        }
        self.preamble.check_supported(&game)?;
        if let Some(known) = known.filter(|known| self.preamble.names(known)) {
            return Ok(known.clone());
        }
        match (self.plain_content()?, known) {
            (Some(plain), _) => {
                self.preamble.definitions(self.preamble.content(plain, &self.limits)?, &self.limits, &game)
            }
            (None, Some(_)) => Err(Fault::unsupported("it is thin, and was made with other content than was supplied")),
            (None, None) => Err(Fault::unsupported("it is thin, so it needs the content that it was made with")),
        }
    }

    /// Where it begins. A saved state is validated against `definitions`.
    pub fn origin(&self, definitions: &Definitions) -> Result<Origin, Fault> {
        let origin = self.origin.validate(definitions)?;
        if origin.tick() != self.summary.first_tick {
            return Err(Fault::corrupt("its first state is not at the tick that its header names"));
        }
        Ok(origin)
    }

    /// Moves on to the next tick, unless the last has been read. It fails only if the source does, or has changed.
    pub fn next_tick(&mut self) -> Result<Option<&Tick>, Fault> {
        let Cursor { position, decoder } = &mut self.cursor;
        if decoder.tick.number == self.summary.last_tick {
            return Ok(None);
        }
        while !decoder.has_more() {
            match position.read(&mut self.source, &mut self.payload, &self.limits)? {
                Some(chunks::TICKS) => decoder.load(&mut self.payload)?,
                Some(_) => {}
                None => return Err(Fault::unreadable("it changed while it was being read")),
            }
        }
        decoder.advance(&self.limits)?;
        Ok(Some(&decoder.tick))
    }

    /// The tick read last. Before the first, it has no inputs.
    pub fn tick(&self) -> &Tick {
        &self.cursor.decoder.tick
    }
}

/// How many bodies these commands ask for.
fn spawns(commands: &[Command]) -> u64 {
    commands.iter().filter(|command| matches!(command, Command::SpawnCar(_) | Command::SpawnProp(_))).count() as u64
}
