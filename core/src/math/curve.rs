//! Functions given by points.

use super::Fx;
use crate::{Invalid, fx};
use alloc::format;
use alloc::vec::Vec;
use serde::{Deserialize, Serialize};

/// Points `[x, y]` joined by straight lines, and flat before the first and past the last.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<[Fx; 2]>", into = "Vec<[Fx; 2]>")]
pub struct Curve {
    knots: Vec<Knot>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Knot {
    x: Fx,
    y: Fx,
    /// Toward the next knot, baked so that evaluating takes no division.
    slope: Fx,
}

/// A [`Curve`] from pairs of decimal literals: `curve![(0, 0), (0.1, 1)]`.
#[macro_export]
macro_rules! curve {
    ($(($x:literal, $y:literal)),+ $(,)?) => {
        $crate::math::Curve::new([$([$crate::fx!($x), $crate::fx!($y)]),+])
    };
}

impl Curve {
    /// The most points that a valid curve has.
    pub const MAX_POINTS: usize = 32;
    /// The least step in x between two points of a valid curve.
    const LEAST_STEP: Fx = fx!(0.00099);

    /// A curve through points, which must be in order of x to pass validation.
    pub fn new(points: impl IntoIterator<Item = [Fx; 2]>) -> Self {
        let mut knots: Vec<Knot> = points.into_iter().map(|[x, y]| Knot { x, y, slope: Fx::ZERO }).collect();
        // Validation comes later, so the points can be anything here.
        let step = |from: Fx, to: Fx| Fx::from_bits(to.to_bits().saturating_sub(from.to_bits()));
        for index in 1..knots.len() {
            let (from, to) = (knots[index - 1], knots[index]);
            knots[index - 1].slope = step(from.y, to.y).div_within(step(from.x, to.x), fx!(1000000000));
        }
        Self { knots }
    }

    /// Its points.
    pub fn points(&self) -> impl ExactSizeIterator<Item = [Fx; 2]> + '_ {
        self.knots.iter().map(|knot| [knot.x, knot.y])
    }

    pub(crate) fn points_backward(&self) -> impl Iterator<Item = [Fx; 2]> + '_ {
        self.knots.iter().rev().map(|knot| [knot.x, knot.y])
    }

    /// Its value at `x`; 0 if it has no points.
    #[inline]
    pub fn at(&self, x: Fx) -> Fx {
        let Some(mut knot) = self.knots.first() else { return Fx::ZERO };
        if x <= knot.x {
            return knot.y;
        }
        for next in &self.knots[1..] {
            if next.x > x {
                break;
            }
            knot = next;
        }
        knot.y + (x - knot.x) * knot.slope
    }

    /// The least `x` at which it reaches `y`; that of its last point if it never does.
    #[inline]
    pub(crate) fn first_reaching(&self, y: Fx) -> Fx {
        match self.knots.iter().position(|knot| knot.y >= y) {
            Some(0) => self.knots[0].x,
            Some(next) => {
                let [from, to] = [self.knots[next - 1], self.knots[next]];
                from.x + (y - from.y).div_within(from.slope, to.x - from.x)
            }
            None => self.knots.last().map_or(Fx::ZERO, |knot| knot.x),
        }
    }

    /// The first of its highest points.
    pub fn peak(&self) -> [Fx; 2] {
        self.points().reduce(|best, point| if point[1] > best[1] { point } else { best }).unwrap_or_default()
    }

    /// Checks that it has 1 to 32 points in order, with x from 0 to `most[0]` and y from 0 to `most[1]`.
    pub(crate) fn validate(&self, path: &str, most: [Fx; 2], units: [&str; 2]) -> Result<(), Invalid> {
        Invalid::unless(!self.knots.is_empty(), path, "has no points; give at least one")?;
        Invalid::count(path, self.knots.len(), Self::MAX_POINTS)?;
        let mut last: Option<Fx> = None;
        Invalid::each(path, &self.knots, |&Knot { x, y, .. }| {
            Invalid::range("", x, Fx::ZERO, most[0], units[0])?;
            Invalid::range("", y, Fx::ZERO, most[1], units[1])?;
            match last.replace(x) {
                Some(before) if x - before < Self::LEAST_STEP => Err(Invalid::new(
                    "",
                    format!("is out of order: {x} follows {before}; each point must lie at least 0.001 further on"),
                )),
                _ => Ok(()),
            }
        })
    }
}

impl From<Vec<[Fx; 2]>> for Curve {
    fn from(points: Vec<[Fx; 2]>) -> Self {
        Self::new(points)
    }
}

impl From<Curve> for Vec<[Fx; 2]> {
    fn from(curve: Curve) -> Self {
        curve.points().collect()
    }
}
