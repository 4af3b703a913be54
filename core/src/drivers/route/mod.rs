//! The way that the AI follows: a road, and three smooth lanes along it.

mod lanes;
pub(crate) mod ribbon;
mod waypoint;

pub use waypoint::Waypoint;

use crate::math::{Fx, Pose, Vec3};
use crate::world::race::RoadSection;
use crate::{Invalid, fx};
use alloc::sync::Arc;
use alloc::vec::Vec;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A speed limit that limits nothing, in m/s.
pub(crate) const NO_LIMIT: Fx = fx!(300);

/// A road for the AI, with a racing line and a passing lane on each side. Cloning it is cheap.
///
/// It is no part of a world's content: changing it changes no hash.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias = "racing line", alias = "path")]
pub struct Route(Arc<Baked>);

#[derive(Debug, PartialEq, Eq)]
struct Baked {
    outline: Outline,
    points: Vec<Point>,
}

/// All that is stored of a route; the lanes are worked out again on loading.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Outline {
    sections: Vec<(RoadSection, Fx)>,
    closed: bool,
}

/// A cut across the road, and the lanes there.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Point {
    pub(super) centre: Vec3,
    /// The level unit vector to the left.
    pub(super) left: Vec3,
    /// In m, as seen from above.
    pub(super) half_width: Fx,
    /// The rise of the road toward its left edge, per metre.
    pub(super) bank: Fx,
    /// Its rise along the way, per metre.
    pub(super) slope: Fx,
    /// How that slope grows, per metre: positive in a dip, negative over a crest.
    pub(super) dip: Fx,
    /// In m/s.
    pub(super) speed_limit: Fx,
    /// The right lane, the racing line and the left lane.
    lanes: [Lane; 3],
}

/// Where a lane crosses a [`Point`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Lane {
    /// Left of the centre, in m.
    pub(super) offset: Fx,
    /// In 1/m, positive to the left.
    pub(super) curvature: Fx,
    /// To the next point, in m.
    pub(super) length: Fx,
}

/// Where a walk along a route ended.
#[derive(Clone, Copy)]
pub(super) struct Walk {
    /// The point reached. It is never the last of an open route.
    pub(super) index: usize,
    /// How many points on from the walk's start that is; negative if it went back.
    pub(super) steps: i32,
}

impl Point {
    /// The level unit vector along the road.
    #[inline]
    pub(super) fn forward(&self) -> Vec3 {
        Vec3::new(-self.left.z, Fx::ZERO, self.left.x)
    }

    /// A blend of the lanes: −1 is the right one, 0 the racing line and 1 the left one.
    #[inline]
    pub(super) fn lane(&self, blend: Fx) -> Lane {
        let line = self.lanes[1];
        if blend.is_zero() {
            return line;
        }
        let side = self.lanes[if blend.is_negative() { 0 } else { 2 }];
        let share = blend.abs();
        Lane {
            offset: line.offset.lerp(side.offset, share),
            curvature: line.curvature.lerp(side.curvature, share),
            length: line.length.lerp(side.length, share),
        }
    }

    /// The place `offset` metres left of the centre, at the centre's height.
    #[inline]
    pub(super) fn beside(&self, offset: Fx) -> Vec3 {
        self.centre + self.left * offset
    }

    /// How far a place lies past this cut, in m.
    #[inline]
    pub(super) fn ahead(&self, place: Vec3) -> Fx {
        (place - self.centre).dot(self.forward())
    }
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

    /// The racing line, as points on the road.
    pub fn racing_line(&self) -> impl Iterator<Item = Vec3> + '_ {
        self.points().iter().map(|point| {
            let offset = point.lane(Fx::ZERO).offset;
            point.beside(offset) + Vec3::Y * (point.bank * offset)
        })
    }

    fn new(outline: Outline) -> Result<Self, Invalid> {
        outline.validate()?;
        let mut points: Vec<Point> = outline.sections.iter().map(|(section, speed)| point(section, *speed)).collect();
        measure_hills(&mut points, outline.closed);
        lanes::lay(&mut points, outline.closed);
        Ok(Self(Arc::new(Baked { outline, points })))
    }

    #[inline]
    pub(super) fn points(&self) -> &[Point] {
        &self.0.points
    }

    /// The index of the next point, unless the route ends here.
    #[inline]
    pub(super) fn after(&self, index: usize) -> Option<usize> {
        if index + 1 < self.points().len() { Some(index + 1) } else { self.is_closed().then_some(0) }
    }

    /// Walks from the point `index` to the one that a place has passed last. Unlike a search, a walk keeps to one part
    /// of a road that crosses itself.
    pub(super) fn follow(&self, mut index: usize, place: Vec3) -> Walk {
        /// Enough for a respawn, and a bound on the work.
        const LONGEST_WALK: i32 = 48;
        let points = self.points();
        let mut steps = 0_i32;
        index = index.min(points.len() - if self.is_closed() { 1 } else { 2 });
        while steps.abs() < LONGEST_WALK {
            let next = self.after(index).filter(|&next| self.after(next).is_some());
            if points[index].ahead(place).is_negative() {
                if index == 0 && !self.is_closed() {
                    break;
                }
                index = index.checked_sub(1).unwrap_or(points.len() - 1);
                steps -= 1;
            } else if let Some(next) = next.filter(|&next| !points[next].ahead(place).is_negative()) {
                index = next;
                steps += 1;
            } else {
                break;
            }
        }
        debug_assert!(self.after(index).is_some());
        Walk { index, steps }
    }

    /// The point nearest to a place, looking at them all. Where roads cross, it prefers the one that runs `forward`.
    pub(super) fn nearest(&self, place: Vec3, forward: Vec3) -> usize {
        /// A road at right angles counts as this much further away, in m.
        const CROSSWISE: Fx = fx!(6);
        let cost = |point: &Point| point.centre.distance(place) - point.forward().dot(forward) * CROSSWISE;
        (0..self.points().len()).min_by_key(|&index| cost(&self.points()[index])).unwrap_or(0)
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

fn point(section: &RoadSection, speed_limit: Fx) -> Point {
    let across = section.left - section.right;
    let (left, width) = level(across).direction_and_length().unwrap_or((Vec3::X, Fx::ONE));
    let centre = section.centre();
    let half_width = width.half();
    let bank = across.y / width;
    Point { centre, left, half_width, bank, speed_limit, ..Point::default() }
}

fn measure_hills(points: &mut [Point], closed: bool) {
    let count = points.len();
    for index in 0..count {
        let [before, here, after] = ribbon::around(index, 1, count, closed).map(|index| points[index].centre);
        let run = |step: Vec3| step.x.hypot(step.z);
        let slope = |step: Vec3| step.y.div_within(run(step), Fx::ONE);
        let back = here - before;
        let on = after - here;
        points[index].slope = slope(after - before);
        if back != Vec3::ZERO && on != Vec3::ZERO {
            points[index].dip = (slope(on) - slope(back)).div_within((run(back) + run(on)).half(), Fx::ONE);
        }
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
