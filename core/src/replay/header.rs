//! What a recording says before its first tick.

use super::payload::{decode, decode_in};
use super::{Fault, Limits, MatchId};
use crate::format::Format;
use crate::world::game::{ComponentVersion, Game};
use crate::world::{Content, ContentHash, Definitions, PHYSICS_REVISION};
use alloc::sync::Arc;
use alloc::vec::Vec;
use serde::{Deserialize, Serialize};

/// The newest file format that this release reads and writes. A file gets the oldest that holds its content.
pub const FORMAT: u16 = Format::NEWEST.number();

/// The ticks a second that a header may name. Any other rate makes the file corrupt.
const TICK_RATES: core::ops::RangeInclusive<u16> = 30..=240;

/// What the maker of a recording decides about it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Header {
    /// Leaves the content out. The file is then tiny, and whoever reads it must have the same content.
    #[serde(skip)]
    pub thin: bool,
    /// The revision of the computer's drivers, if any drove. A [`Rulebook`](super::Rulebook) with opponents needs it.
    pub drivers: u32,
    /// The match that was recorded, if it was one.
    pub match_id: Option<MatchId>,
}

fn versions(definitions: &Definitions) -> impl Iterator<Item = &ComponentVersion> {
    definitions.content().components.iter().map(|def| def.version())
}

/// The payload of the first chunk. Its layout is the same in every format, so whatever is new gets a chunk of its own.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Preamble {
    /// First in every format there will ever be, so that an old release can tell a new file from a damaged one.
    pub format: u16,
    pub physics: u32,
    pub content: [u8; 32],
    pub tick_rate: u16,
    pub first_tick: u32,
    pub header: Header,
    pub components: Vec<ComponentVersion>,
}

impl Preamble {
    pub fn new(header: &Header, definitions: &Definitions, first_tick: u32) -> Self {
        let &Content { physics, tick_rate, .. } = definitions.content();
        Self {
            format: Format::of(definitions.edition()).number(),
            physics,
            content: definitions.hash().0,
            tick_rate,
            first_tick,
            header: header.clone(),
            components: versions(definitions).cloned().collect(),
        }
    }

    pub fn format(&self) -> Format {
        Format::from_number(self.format).expect("a header in an unknown format is refused as it is read")
    }

    pub fn decode(payload: &[u8], limits: &Limits) -> Result<Self, Fault> {
        if let Ok(format) = postcard::from_bytes::<u16>(payload)
            && format > FORMAT
        {
            return Err(Fault::unsupported(format_args!(
                "it is in format {format}, and this release reads up to {FORMAT}; use a newer release"
            )));
        }
        let preamble: Self = decode(payload, limits, "header")?;
        if preamble.format == 0 || preamble.physics == 0 || !TICK_RATES.contains(&preamble.tick_rate) {
            return Err(Fault::corrupt("its header is invalid"));
        }
        Ok(preamble)
    }

    pub fn check_physics(&self) -> Result<(), Fault> {
        if self.physics > PHYSICS_REVISION {
            return Err(Fault::unsupported(format_args!(
                "it needs physics revision {}, and this release has up to {PHYSICS_REVISION}; use a newer release",
                self.physics
            )));
        }
        Ok(())
    }

    /// Fails unless this program has all that it takes to simulate the file.
    pub fn check_supported(&self, game: &Game) -> Result<(), Fault> {
        self.check_physics()?;
        match self.components.iter().find(|&needed| !game.components().any(|known| known == needed)) {
            Some(needed) => Err(Fault::unsupported(format_args!(
                "it needs the game's component {needed}; use a verifier of that game which has it"
            ))),
            None => Ok(()),
        }
    }

    /// Decodes the decompressed payload of a content chunk.
    pub fn content(&self, plain: Vec<u8>, limits: &Limits) -> Result<Content, Fault> {
        decode_in(self.format(), &plain, limits, "content")
    }

    /// Fails unless `content` has the hash that this header names. It bakes nothing, so no content makes it slow.
    pub fn check_hash(&self, content: &Content) -> Result<(), Fault> {
        match crate::format::content_hash(content) {
            Ok(hash) if hash.0 == self.content => Ok(()),
            _ => Err(other_content()),
        }
    }

    /// Validates and bakes the content that came with this header.
    pub fn definitions(&self, content: Content, limits: &Limits, game: &Game) -> Result<Arc<Definitions>, Fault> {
        limits.admit_content(&content)?;
        let definitions =
            game.bake(content).map_err(|invalid| Fault::corrupt(format_args!("its content is invalid: {invalid}")))?;
        if self.names(&definitions) { Ok(definitions) } else { Err(other_content()) }
    }

    /// Whether these are the definitions that the file was made with.
    pub fn names(&self, definitions: &Definitions) -> bool {
        let content = definitions.content();
        (ContentHash(self.content), self.physics, self.tick_rate)
            == (definitions.hash(), content.physics, content.tick_rate)
            && self.components.iter().eq(versions(definitions))
    }
}

fn other_content() -> Fault {
    Fault::mismatch("the content that it carries is not the content that its header names")
}
