//! Editions: what each value of `physics` brings with it.

use crate::Invalid;
use crate::format::{self, Record, Stored};
use crate::frozen::format1;
use crate::vehicle::built_in::cars;
use crate::vehicle::{CarDef, Preset, Surface};
use crate::world::Content;
use crate::world::revision::Revision;
use alloc::format;
use alloc::vec::Vec;

/// A physics revision, with the settings, defaults and built-in definitions that belong to it.
///
/// Once released, an edition never changes, so what is built from it keeps its content hash. [`Content::default`],
/// [`CarDef::built_in`], [`Preset::built_in`] and [`Surface::built_in`] give those of the first.
///
/// ```
/// use rewheel_core::world::{Definitions, Edition};
///
/// let edition = Edition::Physics2;
/// let mut content = edition.content();
/// content.cars.extend(edition.car("coupe"));
/// assert_eq!(Definitions::new(content)?.edition(), edition);
/// # Ok::<(), rewheel_core::Invalid>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Edition {
    /// `physics = 1`, which is also that of a scenario without the key.
    #[default]
    Physics1 = 1,
    /// `physics = 2`.
    Physics2 = 2,
}

/// The definitions that an edition supplies.
pub(crate) struct BuiltIns {
    pub car_names: &'static [&'static str],
    pub car: fn(&str) -> Option<CarDef>,
    pub presets: fn() -> Vec<Preset>,
    pub surfaces: fn() -> Vec<Surface>,
    /// What a car file without a `base` starts from.
    pub default_car: fn() -> CarDef,
    /// What a new surface without a `base` starts from.
    pub default_surface: fn() -> Surface,
}

const PHYSICS_1: BuiltIns = BuiltIns {
    car_names: &CarDef::BUILT_IN,
    car: CarDef::built_in,
    presets: Preset::built_in,
    surfaces: Surface::built_in,
    default_car: CarDef::default,
    default_surface: Surface::default,
};

const PHYSICS_2: BuiltIns = BuiltIns {
    car_names: &cars::NAMES,
    car: cars::named,
    presets: Preset::built_in,
    surfaces: Surface::built_in_by_load,
    default_car: CarDef::default,
    default_surface: Surface::undamped,
};

/// Where editions read the same file differently. Each of these can change a scenario's content hash or its start, so a
/// released edition keeps its own.
#[cfg(feature = "import")]
#[derive(Clone, Copy)]
pub(crate) struct ImportRules {
    /// Otherwise a comment after the name of an object, group or material is part of that name.
    pub strips_comments_from_obj_names: bool,
    /// Otherwise a node's transform is rounded to `f32`.
    pub keeps_gltf_transforms_in_f64: bool,
    /// A skinned mesh is placed by its skeleton; otherwise by its own node.
    pub places_gltf_skins: bool,
    /// The index of an instancing accessor may be written as `3.0`; otherwise that accessor is passed over.
    pub accepts_floats_in_gltf_instancing: bool,
    /// Otherwise a track is a CSV file with the exact names of its columns, and takes no options.
    pub reads_any_track_file: bool,
    /// A position may leave out its height, and the grid of a `[course]` follows the ground.
    pub puts_places_on_the_ground: bool,
    /// Each prop that a scenario names gets a definition of its own, under that name.
    pub keeps_named_props_apart: bool,
}

impl Edition {
    /// The newest in this release. Name an edition instead wherever the content must outlast an upgrade.
    pub const NEWEST: Self = Self::Physics2;

    /// The edition with this value of `physics`.
    pub fn new(physics: u32) -> Result<Self, Invalid> {
        match physics {
            1 => Ok(Self::Physics1),
            2 => Ok(Self::Physics2),
            _ => {
                let newest = Self::NEWEST.physics();
                Err(Invalid::new("physics", format!("is revision {physics}, but this release has 1 to {newest}")))
            }
        }
    }

    /// Its value of [`Content::physics`].
    pub const fn physics(self) -> u32 {
        self as u32
    }

    fn built_ins(self) -> &'static BuiltIns {
        match self {
            Self::Physics1 => &PHYSICS_1,
            Self::Physics2 => &PHYSICS_2,
        }
    }

    /// Content to start from: 60 ticks a second, this edition's surfaces and presets, and nothing else.
    pub fn content(self) -> Content {
        Content { physics: self.physics(), surfaces: self.surfaces(), presets: self.presets(), ..Content::default() }
    }

    /// The names of its built-in cars.
    pub fn car_names(self) -> &'static [&'static str] {
        self.built_ins().car_names
    }

    /// Its built-in car of that name.
    pub fn car(self, name: &str) -> Option<CarDef> {
        (self.built_ins().car)(name)
    }

    /// Its built-in presets.
    pub fn presets(self) -> Vec<Preset> {
        (self.built_ins().presets)()
    }

    /// Its built-in surfaces.
    pub fn surfaces(self) -> Vec<Surface> {
        (self.built_ins().surfaces)()
    }

    /// A car with every setting at this edition's default.
    pub fn default_car(self) -> CarDef {
        (self.built_ins().default_car)()
    }

    /// A surface with every setting at this edition's default.
    pub fn default_surface(self) -> Surface {
        (self.built_ins().default_surface)()
    }

    /// As [`CarDef::validate`], for content of this edition.
    pub fn validate_car(self, car: &CarDef, tick_rate: u16) -> Result<(), Invalid> {
        self.check(car)?;
        car.validate_model(tick_rate, Revision::of(self).bake_wheels)
    }

    /// What a scenario gains by moving from this edition to the newest, if that is another.
    #[cfg(feature = "import")]
    pub(crate) fn newer_brings(self) -> Option<&'static str> {
        match self {
            Self::Physics1 => Some(
                "wheels that follow rough roads, camber, tyres from .tir files, rolling resistance by load, \
                 and every newer setting and command",
            ),
            Self::Physics2 => None,
        }
    }

    /// How it reads a scenario's files.
    #[cfg(feature = "import")]
    pub(crate) fn import_rules(self) -> ImportRules {
        match self {
            Self::Physics1 => ImportRules {
                strips_comments_from_obj_names: false,
                keeps_gltf_transforms_in_f64: false,
                places_gltf_skins: false,
                accepts_floats_in_gltf_instancing: false,
                reads_any_track_file: false,
                puts_places_on_the_ground: false,
                keeps_named_props_apart: false,
            },
            Self::Physics2 => ImportRules {
                strips_comments_from_obj_names: true,
                keeps_gltf_transforms_in_f64: true,
                places_gltf_skins: true,
                accepts_floats_in_gltf_instancing: true,
                reads_any_track_file: true,
                puts_places_on_the_ground: true,
                keeps_named_props_apart: true,
            },
        }
    }

    /// Fails if `value`, or anything within it, uses a setting, a variant or a range that this edition lacks.
    pub(crate) fn check(self, value: &impl Stored) -> Result<(), Invalid> {
        value.check(self)
    }

    /// The same for a struct's own fields only.
    pub(crate) fn check_record(self, record: &impl Record) -> Result<(), Invalid> {
        match self {
            Self::Physics1 => format1::check_record(record),
            Self::Physics2 => format::check_newest_ranges(record),
        }
    }

    /// The same for which variant of an enum, or which members of a set, a value is.
    pub(crate) fn check_choice(self, choice: &impl format1::Choice) -> Result<(), Invalid> {
        match self {
            Self::Physics1 => format1::check_choice(choice),
            Self::Physics2 => Ok(()),
        }
    }

    /// Whether serde leaves this key out of the struct with that name while it has its default, in every edition.
    #[cfg(feature = "import")]
    pub(crate) fn omits_default_of(record: &str, key: &str) -> bool {
        format1::lacks_key(record, key)
    }

    /// If this edition lacks a key of the struct with that name: the problem, worded to follow the key.
    #[cfg(feature = "import")]
    pub(crate) fn lacks_key(self, record: &str, key: &str) -> Option<&'static str> {
        match self {
            Self::Physics1 => format1::lacks_key(record, key).then_some(format1::NEEDS_PHYSICS_2),
            Self::Physics2 => None,
        }
    }
}
