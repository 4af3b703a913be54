//! A rulebook frozen into a file, so that no later importer can change it.

use super::chunks::{self, Position, Sealer};
use super::header::Preamble;
use super::origin::StoredOrigin;
use super::payload::{decode, decode_in, unpack};
use super::rulebook::Lineup;
use super::writer::pack_content;
use super::{Fault, Header, Limits, Opponents, Origin, Rulebook};
use crate::format::{Format, encode_postcard};
use crate::world::game::Game;
use alloc::vec::Vec;

impl Rulebook {
    /// The bytes of a file that holds all of it.
    pub fn bake(&self) -> Vec<u8> {
        let header = Header { drivers: self.lineup.revision, ..Header::default() };
        let format = Format::of(self.definitions.edition());
        let mut sealer = Sealer::new();
        sealer.append(chunks::BAKED, &encode_postcard(&Preamble::new(&header, &self.definitions, 0)));
        sealer.append(chunks::CONTENT, &pack_content(format, &self.definitions));
        sealer.append(chunks::ORIGIN, &Origin::Start(self.start.clone()).pack(format));
        sealer.append(chunks::OPPONENTS, &chunks::deflate(&encode_postcard(&self.lineup)));
        sealer.append(chunks::SCHEDULE, &chunks::deflate(&format.encode(&self.schedule)));
        sealer.bytes
    }

    /// The opponents as they were before they drove.
    #[cfg(feature = "import")]
    pub(crate) fn fresh_opponents<O: Opponents>(&self) -> Result<O, Fault> {
        if self.opponents.is_none() {
            return Err(Fault::corrupt(
                "its computer drivers are of a revision that this release lacks; bake it again",
            ));
        }
        decode(&self.lineup.drivers, &Limits::NONE, "drivers")
    }

    /// Whether a file that begins with these bytes, nine or more, is baked content.
    pub fn is_baked(beginning: &[u8]) -> bool {
        beginning.strip_prefix(&chunks::MAGIC).is_some_and(|rest| rest.first() == Some(&chunks::BAKED))
    }

    /// Reads and validates what [`bake`](Self::bake) wrote with opponents of type `O`.
    pub fn from_baked<O: Opponents>(bytes: &[u8], limits: &Limits) -> Result<Self, Fault> {
        Self::from_baked_for::<O>(bytes, limits, &Game::default())
    }

    /// The same for content with a game's own components.
    pub fn from_baked_for<O: Opponents>(mut bytes: &[u8], limits: &Limits, game: &Game) -> Result<Self, Fault> {
        if !Self::is_baked(bytes) {
            return Err(Fault::corrupt("it is not baked content"));
        }
        let mut position = Position::first(&mut bytes)?;
        let preamble = Preamble::decode(&position.expect(&mut bytes, &[chunks::BAKED], limits)?.1, limits)?;
        preamble.check_supported(game)?;
        let format = preamble.format();
        position.format = format;
        let mut next = |kind| position.expect(&mut bytes, &[kind], limits).map(|(_, payload)| payload);
        let plain = chunks::inflate(&next(chunks::CONTENT)?, limits, "content")?;
        let definitions = preamble.definitions(preamble.content(plain, limits)?, limits, game)?;
        let StoredOrigin::Start(start) = StoredOrigin::unpack(format, &next(chunks::ORIGIN)?, limits)? else {
            return Err(Fault::corrupt("it has a saved state in place of a start"));
        };
        let lineup: Lineup = unpack(&next(chunks::OPPONENTS)?, limits, "drivers")?;
        let plain = chunks::inflate(&next(chunks::SCHEDULE)?, limits, "schedule")?;
        let schedule: Vec<_> = decode_in(format, &plain, limits, "schedule")?;
        position.expect_end(&mut bytes)?;

        limits.start(&Origin::Start(start.clone()), definitions.clone())?;
        let is_known = lineup.revision == O::revision_in(definitions.edition());
        let opponents = is_known.then(|| decode::<O>(&lineup.drivers, limits, "drivers"));
        Ok(Self::assemble(definitions, start, lineup, opponents.transpose()?).with_schedule(schedule))
    }
}
