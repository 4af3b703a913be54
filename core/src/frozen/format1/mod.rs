//! Format 1: a mirror of the types as the first release declared them, which is also all that physics 1 may use.
//!
//! The bytes are postcard of the fields and variants listed in `mirror.rs` and `command.rs`, in that order. Each list
//! destructures its type, so a new field or variant does not compile until it is named there as `later`.

mod command;
mod mirror;

use crate::Invalid;
use crate::format::Record;
use crate::geometry::Level;
use crate::math::Fx;
use crate::vehicle::Components;
use crate::world::{Content, ContentHash};
use alloc::format;
use alloc::vec::Vec;
use core::ops::RangeInclusive;

/// Worded to follow the path of a key.
pub(crate) const NEEDS_PHYSICS_2: &str = "is new in physics 2; add `physics = 2` to the scenario or content";

/// A struct as format 1 has it.
pub(crate) trait Mirrored {
    /// In the order of their bytes. Empty for a type that came later.
    const FORMAT_1_FIELDS: &'static [&'static str];
    /// A field, and the least and most that physics 1 allows for it.
    const PHYSICS_1_RANGES: &'static [(&'static str, Fx, Fx)] = &[];

    fn range_in_physics_1(field: &str) -> Option<RangeInclusive<Fx>> {
        Self::PHYSICS_1_RANGES.iter().find(|range| range.0 == field).map(|&(_, low, high)| low..=high)
    }

    /// Limits of physics 1 that are no range of a number, and that a later edition may lift.
    fn check_physics_1_limits(&self) -> Result<(), Invalid> {
        Ok(())
    }

    /// Whether its first field says that format 2 follows, in place of the other fields.
    fn embeds_format_2(&self) -> bool {
        false
    }
}

/// An enum or a set, of which format 1 has only some values.
pub(crate) trait Choice {
    /// The name of the variant or member that format 1 lacks, if it has one.
    fn later_name(&self) -> Option<&'static str>;
}

/// The fields that format 1 lacks and that do not have their default.
pub(crate) fn later_fields<T: Record>(record: &T) -> Vec<&'static str> {
    if T::FIELDS.len() == T::FORMAT_1_FIELDS.len() {
        return Vec::new();
    }
    record.changed().into_iter().map(|field| field.name).filter(|name| !T::FORMAT_1_FIELDS.contains(name)).collect()
}

/// Fails if a struct's own fields hold anything that only a later edition allows.
pub(crate) fn check_record<T: Record>(record: &T) -> Result<(), Invalid> {
    if let Some(name) = later_fields(record).first() {
        return Err(Invalid::new(*name, NEEDS_PHYSICS_2));
    }
    for newest in T::RANGES {
        if let Some(old) = T::range_in_physics_1(newest.field)
            && let Some(value) = record.number_in(newest.field)
            && !old.contains(&value)
            && newest.check(value).is_ok()
        {
            let refusal = Invalid::range(newest.field, value, *old.start(), *old.end(), newest.unit);
            return refusal.map_err(|old| Invalid::new(old.path, old.problem + ", or add `physics = 2`"));
        }
    }
    record.check_physics_1_limits()
}

pub(crate) fn check_choice(choice: &impl Choice) -> Result<(), Invalid> {
    choice.later_name().map_or(Ok(()), |name| Err(Invalid::new("", format!("has `{name}`, which {NEEDS_PHYSICS_2}"))))
}

/// Whether format 1 has a struct of that name, without that field.
#[cfg(feature = "import")]
pub(crate) fn lacks_key(record: &str, key: &str) -> bool {
    mirror::RECORDS.iter().any(|(name, fields)| *name == record && !fields.contains(&key))
}

/// The names of a car's systems in the first release.
///
/// A game's component may have any other name, even one that a later built-in system has.
pub(crate) const SYSTEM_NAMES: [&str; 31] = [
    "powertrain",
    "aids",
    "damage",
    "engine",
    "turbo",
    "nitrous",
    "clutch",
    "gearbox",
    "differential",
    "limiter",
    "fuel",
    "wheels",
    "brakes",
    "steering",
    "anti_roll",
    "aero",
    "abs",
    "tcs",
    "esp",
    "steering_helper",
    "traction_helper",
    "angular_drag",
    "drift",
    "lights",
    "hitch",
    "upgrades",
    "punctures",
    "dents",
    "panels",
    "wheel_damage",
    "light_damage",
];

impl Choice for Components {
    fn later_name(&self) -> Option<&'static str> {
        self.members().find(|name| !SYSTEM_NAMES.contains(name))
    }
}

/// The hash of content of physics 1. `simulated` is that content without names, presentation or level.
pub(crate) fn content_hash(simulated: &Content, level: &Level) -> Result<ContentHash, Invalid> {
    let Content { physics, tick_rate, rules, surfaces, triggers, presets, cars, props, course, components, .. } =
        simulated;
    let fields = (physics, tick_rate, rules, surfaces, level, triggers, presets, cars, props, course, components);
    postcard::serialize_with_flavor(&fields, Hashing { hasher: blake3::Hasher::new(), block: Vec::new() })
        .map_err(|error| Invalid::new("content", format!("cannot be encoded: {error}")))
}

/// Feeds postcard's bytes to BLAKE3 in blocks, since it is slow on a few at a time.
struct Hashing {
    hasher: blake3::Hasher,
    block: Vec<u8>,
}

impl postcard::ser_flavors::Flavor for Hashing {
    type Output = ContentHash;

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        const BLOCK_BYTES: usize = 1 << 16;
        self.block.extend_from_slice(bytes);
        if self.block.len() >= BLOCK_BYTES {
            self.hasher.update(&self.block);
            self.block.clear();
        }
        Ok(())
    }

    fn finalize(mut self) -> postcard::Result<ContentHash> {
        Ok(ContentHash(self.hasher.update(&self.block).finalize().into()))
    }
}
