//! Fitting lanes to a level and to the width of a car.

use super::road::{Lane, Point, Road};
use super::survey::{self, BALL_RADIUS, Strips, Survey};
use super::{Route, ribbon};
use crate::fx;
use crate::math::Fx;
use crate::vehicle::Surface;
use crate::work::price;
use crate::world::{ContentHash, Definitions};
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::RangeInclusive;
use once_cell::race::OnceBox;

/// Lanes are laid for cars of up to these half widths, in m.
const HALF_WIDTHS: [Fx; 4] = [fx!(0.6), fx!(1), fx!(1.4), fx!(2)];
/// What a car's side keeps from the road's edge, from an obstacle, and from the middle while it passes, in m.
const EDGE_MARGIN: Fx = fx!(0.3);
const OBSTACLE_MARGIN: Fx = fx!(0.7);
const MIDDLE_MARGIN: Fx = fx!(0.55);
/// The lanes along the edges may leave them by this much, in m, which lets them be smooth.
const EDGE_LANE_PLAY: Fx = fx!(0.4);
/// The room narrows toward an obstacle along an arc of one of these radii, in m, for at most so many points.
const TAPER_RADII: [Fx; 5] = [fx!(300), fx!(120), fx!(50), fx!(20), fx!(8)];
const TAPER_POINTS: i32 = 20;
/// Two tapers should leave this much between them, in m.
const LEAST_ROOM: Fx = fx!(0.6);
/// Further from the road than any lane, in m.
const UNBOUNDED: Fx = fx!(1000);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LaneName {
    RacingLine,
    /// Each the fastest line through its half of the road, so that two cars can run side by side.
    Left,
    Right,
    LeftEdge,
    RightEdge,
}

impl LaneName {
    pub(crate) const ALL: [Self; 5] = [Self::RacingLine, Self::Left, Self::Right, Self::LeftEdge, Self::RightEdge];

    /// The part of the room that it may use.
    fn within(self, [low, high]: [Fx; 2], half_width: Fx) -> [Fx; 2] {
        let middle = (low + high).half();
        match self {
            Self::RacingLine => [low, high],
            Self::Left => [(middle + half_width + MIDDLE_MARGIN).min(high), high],
            Self::Right => [low, (middle - half_width - MIDDLE_MARGIN).max(low)],
            Self::LeftEdge => [(high - EDGE_LANE_PLAY).max(low), high],
            Self::RightEdge => [low, (low + EDGE_LANE_PLAY).min(high)],
        }
    }
}

/// The lanes at a point.
#[derive(Clone, Debug)]
pub(crate) struct Lanes {
    each: [FittedLane; 5],
    /// The least and the greatest offset of a car's middle, in m.
    pub(crate) room: [Fx; 2],
    /// From this point to the next, along the middle of the road, in m.
    pub(crate) spacing: Fx,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct FittedLane {
    pub(crate) shape: Lane,
    /// That of the worst surface under a car there.
    pub(crate) grip: Fx,
}

pub(crate) type FittedPoint = Point<Lanes>;
pub(crate) type FittedRoad = Road<Lanes>;

impl FittedPoint {
    #[inline]
    pub(crate) fn on(&self, lane: LaneName) -> &FittedLane {
        &self.lanes.each[lane as usize]
    }
}

/// What has been worked out for each content, as a list that only grows. All of it follows from the route and the
/// content alone, so it makes no difference who asks first.
#[derive(Default)]
pub(super) struct Fittings(OnceBox<Fitting>);

struct Fitting {
    content: ContentHash,
    survey: Survey,
    by_width: [OnceBox<FittedRoad>; HALF_WIDTHS.len()],
    others: Fittings,
}

impl Route {
    /// Its lanes in some content, for a car of this half width in m.
    pub(crate) fn fitted(&self, definitions: &Definitions, half_width: Fx) -> &FittedRoad {
        let content = definitions.hash();
        let new = || {
            let survey = Survey::of(Road::of(&self.0.outline), definitions);
            Box::new(Fitting { content, survey, by_width: Default::default(), others: Fittings::default() })
        };
        let mut fitting = self.0.fittings.0.get_or_init(new);
        while fitting.content != content {
            fitting = fitting.others.0.get_or_init(new);
        }
        let class = HALF_WIDTHS.iter().position(|&most| half_width <= most).unwrap_or(HALF_WIDTHS.len() - 1);
        let lay = || Box::new(lay(&fitting.survey, &definitions.catalogue.surfaces, HALF_WIDTHS[class]));
        fitting.by_width[class].get_or_init(lay)
    }
}

/// The units of work that fitting a route of so many sections to one content can take.
pub(crate) fn most_work_to_fit(sections: usize) -> u64 {
    /// `price::ROUTE_SECTION` pays for laying so many lanes.
    const PRICED_LANES: usize = 3;
    let lanes = (HALF_WIDTHS.len() * LaneName::ALL.len()).div_ceil(PRICED_LANES) as u64;
    survey::most_work(sections) + sections as u64 * lanes * u64::from(price::ROUTE_SECTION)
}

fn grip_of(surface: &Surface) -> Fx {
    surface.forward_grip.min(surface.sideways_grip)
}

fn lay(survey: &Survey, surfaces: &[Surface], half_width: Fx) -> FittedRoad {
    let Survey { road, strips, count } = survey;
    let rooms = rooms(survey, surfaces, half_width);
    let lanes = LaneName::ALL.map(|name| {
        let mut lane = road.smoothest_line(rooms.iter().map(|&room| name.within(room, half_width)).collect());
        // Where a line touches a rough edge it has a kink, which no car follows.
        let curvatures = lane.iter().map(|each| each.curvature).collect();
        let curvatures = ribbon::smoothed(ribbon::smoothed(curvatures, road.is_closed()), road.is_closed());
        lane.iter_mut().zip(curvatures).for_each(|(each, curvature)| each.curvature = curvature);
        lane
    });
    road.with_lanes(|index| {
        let strips = &strips[index];
        let each = lanes.each_ref().map(|lane| {
            let shape = lane[index];
            let [right, left] = [-half_width, half_width].map(|side| strips.at(shape.offset + side * fx!(0.8), *count));
            let under = strips.surfaces[right..=left].iter().map(|&surface| grip_of(&surfaces[usize::from(surface)]));
            FittedLane { shape, grip: under.min().unwrap_or(Fx::ONE) }
        });
        Lanes { each, room: rooms[index], spacing: survey::spacing(road, index).max(Fx::HALF) }
    })
}

/// For each point, the least and the greatest offset of a car's middle.
fn rooms(survey: &Survey, surfaces: &[Surface], half_width: Fx) -> Vec<[Fx; 2]> {
    let Survey { road, strips, count } = survey;
    let edges: Vec<[Fx; 2]> = (road.points().iter().zip(strips))
        .map(|(point, strips)| (point.half_width - EDGE_MARGIN).min(strips.offset(count - 1, *count)) - half_width)
        .map(|most| [-most.max(Fx::ZERO), most.max(Fx::ZERO)])
        .collect();
    let mut before = edges[0];
    let gap_at = |index: usize| {
        // A car is still beside an obstacle when its middle has passed it.
        let near = [-2, -1, 0, 1].map(|step| strips[road.step(index, step)].blocked);
        let blocked = near.into_iter().fold(0, |all, each| all | each);
        let across = Across { strips: &strips[index], count: *count, edges: edges[index], half_width };
        let poor = across.poor_strips(surfaces, blocked);
        let on_the_road = |gap: &[Fx; 2]| overlap(*gap, edges[index]) >= Fx::ZERO;
        let gap =
            across.best_gap(blocked | poor, before).filter(on_the_road).or_else(|| across.best_gap(blocked, before));
        let gap = gap.unwrap_or([-UNBOUNDED, UNBOUNDED]);
        before = edges[index].map(|edge| edge.clamp(gap[0], gap[1]));
        gap
    };
    let gaps: Vec<[Fx; 2]> = (0..edges.len()).map(gap_at).collect();

    // Each obstacle gets the gentlest taper that pinches off no way past another.
    let mut radii = alloc::vec![TAPER_RADII[0]; gaps.len()];
    for sharper in &TAPER_RADII[1..] {
        let is_pinched = |&index: &usize| {
            let [low, high] = tapered(road, &gaps, &radii, index);
            high - low < (gaps[index][1] - gaps[index][0]).min(LEAST_ROOM)
        };
        for index in (0..gaps.len()).filter(is_pinched).collect::<Vec<_>>() {
            (-TAPER_POINTS..=TAPER_POINTS).for_each(|step| radii[road.step(index, step)] = *sharper);
        }
    }
    let room_at = |index: usize| match tapered(road, &gaps, &radii, index) {
        [low, high] if low > high => [(low + high).half().clamp(gaps[index][0], gaps[index][1]); 2],
        [low, high] => edges[index].map(|edge| edge.clamp(low, high)),
    };
    (0..edges.len()).map(room_at).collect()
}

/// The gap at a point, as far as the arcs from the gaps nearby leave it open. A line that is laid from points far apart
/// would otherwise find an obstacle only at the end, and dodge it with a kink.
fn tapered(road: &Road<()>, gaps: &[[Fx; 2]], radii: &[Fx], index: usize) -> [Fx; 2] {
    let spacing = survey::spacing(road, index);
    let near = (-TAPER_POINTS..=TAPER_POINTS).map(|step| (step, road.step(index, step)));
    near.filter(|&(_, other)| gaps[other] != [-UNBOUNDED, UNBOUNDED]).fold(gaps[index], |[low, high], (step, other)| {
        let widening = (spacing * step).squared() / (radii[other] * 2);
        [low.max(gaps[other][0] - widening), high.min(gaps[other][1] + widening)]
    })
}

/// How far two ranges overlap; negative by how far they lie apart.
fn overlap(a: [Fx; 2], b: [Fx; 2]) -> Fx {
    a[1].min(b[1]) - a[0].max(b[0])
}

/// The strips at one point, for one width of car.
struct Across<'a> {
    strips: &'a Strips,
    count: usize,
    /// The room that the route itself gives.
    edges: [Fx; 2],
    half_width: Fx,
}

impl Across<'_> {
    /// A bit for each strip whose surface is clearly worse than the best on the road, such as grass beside asphalt.
    fn poor_strips(&self, surfaces: &[Surface], blocked: u64) -> u64 {
        /// A unit of rolling resistance weighs as much as this much grip.
        const DRAG_WEIGHT: i32 = 2;
        const NEARLY: Fx = fx!(0.9);
        let worth = |strip: usize| {
            let surface = &surfaces[usize::from(self.strips.surfaces[strip])];
            if surface.deflates { -Fx::ONE } else { grip_of(surface) - surface.rolling_resistance * DRAG_WEIGHT }
        };
        let [right, left] = self.edges.map(|edge| self.strips.at(edge, self.count));
        let best = (right..=left).filter(|strip| blocked >> strip & 1 == 0).map(worth).max().unwrap_or_default();
        (0..self.count).filter(|&strip| worth(strip) < best.min(best * NEARLY)).map(|strip| 1 << strip).sum()
    }

    /// Of the gaps between the strips to avoid that the car fits, the one that best carries on from the room `before`.
    fn best_gap(&self, avoided: u64, before: [Fx; 2]) -> Option<[Fx; 2]> {
        let is_free = |strip: &usize| avoided >> strip & 1 == 0;
        let starts = (0..self.count).filter(|strip| is_free(strip) && (*strip == 0 || !is_free(&(strip - 1))));
        let runs = starts.map(|first| first..=(first..self.count).take_while(is_free).last().unwrap_or(first));
        runs.filter_map(|run| self.gap_of(run)).max_by_key(|&gap| overlap(gap, before))
    }

    /// Where a car's middle may be in a run of free strips, if the car fits.
    fn gap_of(&self, run: RangeInclusive<usize>) -> Option<[Fx; 2]> {
        let [first, last] = [*run.start(), *run.end()];
        let inset = self.half_width + OBSTACLE_MARGIN - BALL_RADIUS;
        let low = if first == 0 { -UNBOUNDED } else { self.strips.offset(first, self.count) + inset };
        let high = if last == self.count - 1 { UNBOUNDED } else { self.strips.offset(last, self.count) - inset };
        // It squeezes through the middle of a gap that leaves it less than its margins.
        let width = self.strips.offset(last, self.count) - self.strips.offset(first, self.count) + BALL_RADIUS * 2;
        (width >= self.half_width * 2).then(|| if low <= high { [low, high] } else { [(low + high).half(); 2] })
    }
}
