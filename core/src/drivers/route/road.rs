//! A route as a row of cuts across it, and finding a place along them.

use super::{Outline, level, ribbon};
use crate::fx;
use crate::math::{Fx, Vec3};
use crate::world::race::RoadSection;
use alloc::vec::Vec;

/// `L` is what it knows of the lanes at each point.
#[derive(Clone, Debug)]
pub(crate) struct Road<L> {
    pub(super) points: Vec<Point<L>>,
    closed: bool,
}

/// A cut across the road, and the lanes there.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Point<L> {
    pub(crate) centre: Vec3,
    /// The level unit vector to the left.
    pub(crate) left: Vec3,
    /// In m, as seen from above.
    pub(crate) half_width: Fx,
    /// The rise of the road toward its left edge, per metre.
    pub(crate) bank: Fx,
    /// Its rise along the way, per metre.
    pub(crate) slope: Fx,
    /// How that slope grows, per metre: positive in a dip, negative over a crest.
    pub(crate) dip: Fx,
    /// In m/s.
    pub(crate) speed_limit: Fx,
    pub(crate) lanes: L,
}

/// Where a lane crosses a [`Point`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Lane {
    /// Left of the centre, in m.
    pub(crate) offset: Fx,
    /// In 1/m, positive to the left.
    pub(crate) curvature: Fx,
    /// To the next point, in m.
    pub(crate) length: Fx,
}

/// Where a walk along a route ended.
#[derive(Clone, Copy)]
pub(crate) struct Walk {
    /// The point reached. It is never the last of an open route.
    pub(crate) index: usize,
    /// How many points on from the walk's start that is; negative if it went back.
    pub(crate) steps: i32,
}

impl<L> Point<L> {
    /// The level unit vector along the road.
    #[inline]
    pub(crate) fn forward(&self) -> Vec3 {
        Vec3::new(-self.left.z, Fx::ZERO, self.left.x)
    }

    /// The place `offset` metres left of the centre, at the centre's height.
    #[inline]
    pub(crate) fn beside(&self, offset: Fx) -> Vec3 {
        self.centre + self.left * offset
    }

    /// How far a place lies past this cut, in m.
    #[inline]
    pub(crate) fn ahead(&self, place: Vec3) -> Fx {
        (place - self.centre).dot(self.forward())
    }
}

impl Road<()> {
    pub(super) fn of(outline: &Outline) -> Self {
        let mut points: Vec<_> = outline.sections.iter().map(|(section, speed)| point(section, *speed)).collect();
        measure_hills(&mut points, outline.closed);
        Self { points, closed: outline.closed }
    }

    /// The same road, with the lanes that a function gives for the index of each point.
    pub(crate) fn with_lanes<L>(&self, lanes_at: impl Fn(usize) -> L) -> Road<L> {
        let point = |(index, point): (usize, &Point<()>)| {
            let Point { centre, left, half_width, bank, slope, dip, speed_limit, lanes: () } = *point;
            Point { centre, left, half_width, bank, slope, dip, speed_limit, lanes: lanes_at(index) }
        };
        Road { points: self.points.iter().enumerate().map(point).collect(), closed: self.closed }
    }
}

impl<L> Road<L> {
    #[inline]
    pub(crate) fn points(&self) -> &[Point<L>] {
        &self.points
    }

    /// Whether its end joins its beginning.
    #[inline]
    pub(crate) fn is_closed(&self) -> bool {
        self.closed
    }

    /// The index of the point so many steps on from another, or back; on an open road, at most that of an end.
    #[inline]
    pub(crate) fn step(&self, index: usize, steps: i32) -> usize {
        let count = self.points.len() as i32;
        match index as i32 + steps {
            within if (0..count).contains(&within) => within as usize,
            beyond if self.closed => beyond.rem_euclid(count) as usize,
            beyond => beyond.clamp(0, count - 1) as usize,
        }
    }

    /// The index of the next point, unless the route ends here.
    #[inline]
    pub(crate) fn after(&self, index: usize) -> Option<usize> {
        if index + 1 < self.points().len() { Some(index + 1) } else { self.is_closed().then_some(0) }
    }

    /// Walks from the point `index` to the one that a place has passed last. Unlike a search, a walk keeps to one part
    /// of a road that crosses itself.
    pub(crate) fn follow(&self, mut index: usize, place: Vec3) -> Walk {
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
    pub(crate) fn nearest(&self, place: Vec3, forward: Vec3) -> usize {
        /// A road at right angles counts as this much further away, in m.
        const CROSSWISE: Fx = fx!(6);
        let cost = |point: &Point<L>| point.centre.distance(place) - point.forward().dot(forward) * CROSSWISE;
        (0..self.points().len()).min_by_key(|&index| cost(&self.points()[index])).unwrap_or(0)
    }
}

fn point(section: &RoadSection, speed_limit: Fx) -> Point<()> {
    let across = section.left - section.right;
    let (left, width) = level(across).direction_and_length().unwrap_or((Vec3::X, Fx::ONE));
    let centre = section.centre();
    let half_width = width.half();
    let bank = across.y / width;
    Point { centre, left, half_width, bank, speed_limit, ..Point::default() }
}

pub(super) fn measure_hills(points: &mut [Point<()>], closed: bool) {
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
