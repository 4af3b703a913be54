//! The way that the AI follows: a road, and smooth lanes along it.

mod fitting;
mod lanes;
pub(crate) mod ribbon;
mod road;
mod survey;
mod waypoint;

pub(crate) use fitting::{FittedPoint, FittedRoad, LaneName, most_work_to_fit};
pub(crate) use road::{Lane, Point, Road, Walk};
pub use waypoint::Waypoint;

use crate::frozen::physics1::ai::lanes as first;
use crate::math::{Fx, Pose, Vec3};
use crate::world::race::RoadSection;
use crate::{Invalid, fx};
use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use fitting::Fittings;
use once_cell::race::OnceBox;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A speed limit that limits nothing, in m/s.
pub(crate) const NO_LIMIT: Fx = fx!(300);

/// A road for the AI. Cloning it is cheap.
///
/// It is no part of a world's content: changing it changes no hash. It keeps the lanes that it has laid for each
/// content that it was driven in, about 110 kB a kilometre.
#[derive(Clone)]
#[doc(alias = "racing line", alias = "path")]
pub struct Route(Arc<Shared>);

struct Shared {
    outline: Outline,
    /// Worked out when they are first needed, as are `first_lanes`.
    fittings: Fittings,
    first_lanes: OnceBox<first::Route>,
}

/// All that is stored of a route; the lanes are worked out again on loading.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Outline {
    sections: Vec<(RoadSection, Fx)>,
    closed: bool,
}

impl Route {
    /// The distance between sections that suits a route, in m.
    pub const SPACING: Fx = fx!(4);
    /// The most sections in a route.
    pub const MAX_SECTIONS: usize = 100_000;

    /// A route along a road, whose sections should lie about [`Route::SPACING`] apart.
    pub fn along(road: impl IntoIterator<Item = RoadSection>, closed: bool) -> Result<Self, Invalid> {
        Self::new(Outline { sections: road.into_iter().map(|section| (section, NO_LIMIT)).collect(), closed })
    }

    /// Whether its end joins its beginning.
    pub fn is_closed(&self) -> bool {
        self.0.outline.closed
    }

    /// A racing line that keeps 2 m from the edges, as points on the road. The AI fits its own to the level and the car.
    pub fn racing_line(&self) -> impl Iterator<Item = Vec3> + '_ {
        self.with_first_lanes().points().iter().map(|point| {
            let offset = point.lanes[1].offset;
            point.beside(offset) + Vec3::Y * (point.bank * offset)
        })
    }

    fn new(outline: Outline) -> Result<Self, Invalid> {
        outline.validate()?;
        Ok(Self(Arc::new(Shared { outline, fittings: Fittings::default(), first_lanes: OnceBox::new() })))
    }

    /// With the three lanes that depend on the route alone, of which [`Route::racing_line`] gives the middle one.
    pub(crate) fn with_first_lanes(&self) -> &first::Route {
        self.0.first_lanes.get_or_init(|| Box::new(first::lay(&Road::of(&self.0.outline))))
    }

    /// The cuts across it.
    #[cfg(feature = "import")]
    pub(crate) fn road(&self) -> Road<()> {
        Road::of(&self.0.outline)
    }
}

impl PartialEq for Route {
    fn eq(&self, other: &Self) -> bool {
        self.0.outline == other.0.outline
    }
}

impl Eq for Route {}

impl core::fmt::Debug for Route {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_tuple("Route").field(&self.0.outline).finish()
    }
}

impl Outline {
    /// How many sections it has.
    pub(super) fn len(&self) -> usize {
        self.sections.len()
    }

    fn validate(&self) -> Result<(), Invalid> {
        Invalid::unless(self.sections.len() >= 4, "route", "is too short; it needs at least 4 sections")?;
        Invalid::count("route", self.sections.len(), Route::MAX_SECTIONS)?;
        Invalid::each("route", &self.sections, |(section, speed)| {
            section.left.validate("left", Pose::RANGE, "m")?;
            section.right.validate("right", Pose::RANGE, "m")?;
            let across = section.left - section.right;
            Invalid::unless(across.y.abs() <= across.x.hypot(across.z) * 4, "", "is banked too steeply")?;
            Invalid::range("width", across.x.hypot(across.z), fx!(0.1), fx!(250), "m")?;
            Invalid::range("speed", *speed, Fx::ZERO, NO_LIMIT, "m/s")
        })?;
        let mut before = self.sections.last().filter(|_| self.closed).map(|(section, _)| section.centre());
        Invalid::each("route", &self.sections, |(section, _)| {
            let step = before.replace(section.centre()).map_or(Vec3::ZERO, |before| section.centre() - before);
            Invalid::unless(step.shorter_than(fx!(100)), "", "is 100 m or more from the section before it")
        })
    }
}

/// A vector as seen from above.
#[inline]
pub(crate) fn level(vector: Vec3) -> Vec3 {
    Vec3::new(vector.x, Fx::ZERO, vector.z)
}

/// A level vector turned a quarter to the left.
#[inline]
pub(crate) fn leftward(vector: Vec3) -> Vec3 {
    Vec3::new(vector.z, Fx::ZERO, -vector.x)
}

impl Serialize for Route {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.outline.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Route {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(Outline::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
