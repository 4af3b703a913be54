//! Places and paths in the road's terms: so far along it, and so far left of its middle.

use super::Situation;
use crate::body::GRAVITY;
use crate::drivers::ai::Mind;
use crate::drivers::route::{FittedPoint, FittedRoad, LaneName};
use crate::fx;
use crate::math::{Fx, Vec3};

/// A change of lane takes this share of the cornering that the vehicle has.
const CHANGING_SHARE: Fx = fx!(0.3);
/// It is at least so many times as long as it is wide, and a vehicle's length more, or the steering would not reach.
const LEAST_ASPECT: i32 = 3;
/// In m.
const LONGEST_CHANGE: Fx = fx!(400);
/// A change that is in no hurry is laid out for this much more speed, in m/s, since the vehicle may be gaining it.
const SPEED_IN_HAND: Fx = fx!(6);
/// A vehicle that leans gains more, and needs time to swing from one side to the other halfway.
const SPEED_IN_HAND_TO_LEAN: Fx = fx!(20);
/// No change is wider than this, in m, or starts at a steeper slope.
const WIDEST_CHANGE: Fx = fx!(30);
const STEEPEST_START: Fx = fx!(0.5);

#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    /// The point last passed, and the next.
    pub(super) index: usize,
    pub(super) next: usize,
    /// The share of the way between them.
    pub(super) share: Fx,
    /// Left of the road's middle, in m.
    pub(super) offset: Fx,
}

impl Place {
    pub(super) fn at(road: &FittedRoad, index: usize, position: Vec3) -> Self {
        let next = road.step(index, 1);
        let [from, to] = [index, next].map(|index| &road.points()[index]);
        let past = from.ahead(position).max(Fx::ZERO);
        let short = (-to.ahead(position)).max(Fx::ZERO);
        let share = (past * (past + short).max(fx!(0.01)).recip()).min(Fx::ONE);
        let offset = (position - from.centre).dot(from.left).lerp((position - to.centre).dot(to.left), share);
        Self { index, next, share, offset }
    }
}

/// A place along the road, between two of its points.
#[derive(Clone, Copy)]
pub(super) struct Section<'a> {
    pub(super) ends: [&'a FittedPoint; 2],
    pub(super) share: Fx,
}

impl Section<'_> {
    #[inline]
    pub(super) fn offset_of(&self, lane: LaneName) -> Fx {
        self.ends[0].on(lane).shape.offset.lerp(self.ends[1].on(lane).shape.offset, self.share)
    }

    /// How fast a lane moves to the left, per metre of road.
    pub(super) fn slope_of(&self, lane: LaneName) -> Fx {
        (self.ends[1].on(lane).shape.offset - self.ends[0].on(lane).shape.offset) * self.ends[0].lanes.spacing.recip()
    }

    pub(super) fn curvature_of(&self, lane: LaneName) -> Fx {
        self.ends[0].on(lane).shape.curvature.lerp(self.ends[1].on(lane).shape.curvature, self.share)
    }

    /// The offset nearest to the one given that keeps a vehicle on the road.
    pub(super) fn within_room(&self, offset: Fx) -> Fx {
        let [low, high] =
            [0, 1].map(|side| self.ends[0].lanes.room[side].lerp(self.ends[1].lanes.room[side], self.share));
        offset.max(low).min(high)
    }
}

impl<'a> Situation<'a> {
    pub(super) fn point(&self) -> &'a FittedPoint {
        &self.road.points()[self.place.index]
    }

    /// The road so many metres on, or back.
    #[inline]
    pub(super) fn section(&self, distance: Fx) -> Section<'a> {
        let points = self.place.share + distance * self.point().lanes.spacing.recip();
        let ends = [0, 1].map(|more| &self.road.points()[self.road.step(self.place.index, points.floor() + more)]);
        Section { ends, share: points - Fx::from_int(points.floor()) }
    }
}

/// A lane, and the curve along which a vehicle moves to it.
#[derive(Clone, Copy)]
pub(super) struct Path {
    pub(super) lane: LaneName,
    /// How far left of the lane the change began.
    start: Shift,
    /// In m.
    length: Fx,
    done: Fx,
}

/// How a path lies against its lane at some place.
#[derive(Clone, Copy, Default)]
pub(super) struct Shift {
    /// To the left, in m.
    pub(super) offset: Fx,
    pub(super) slope: Fx,
    /// In 1/m.
    pub(super) curvature: Fx,
}

impl Path {
    pub(super) fn recall(mind: &Mind) -> Self {
        Self {
            lane: LaneName::ALL[usize::from(mind.lane) % LaneName::ALL.len()],
            start: Shift {
                offset: mind.change_offset.get(),
                slope: mind.change_slope.get(),
                curvature: mind.change_curvature.get(),
            },
            length: mind.change_length.get().max(Fx::ONE),
            done: mind.change_done.get().max(Fx::ZERO),
        }
    }

    pub(super) fn remember(&self, mind: &mut Mind) {
        mind.lane = self.lane as u8;
        mind.change_offset.set(self.start.offset);
        mind.change_slope.set(self.start.slope);
        mind.change_curvature.set(self.start.curvature);
        mind.change_length.set(self.length);
        mind.change_done.set(self.done);
    }

    /// From where the vehicle stands, along the road, to the nearest lane.
    pub(super) fn joining(here: &Situation<'_>) -> Self {
        let section = here.section(Fx::ZERO);
        let offset = section.within_room(here.place.offset);
        let nearest = [LaneName::RacingLine, LaneName::Left, LaneName::Right]
            .into_iter()
            .min_by_key(|&lane| (section.offset_of(lane) - offset).abs());
        let lane = nearest.unwrap_or(LaneName::RacingLine);
        let now = Shift { offset, slope: Fx::ZERO, curvature: section.curvature_of(lane) };
        Self::starting(here, now, lane, LONGEST_CHANGE)
    }

    /// From this path to another lane; within a distance in m, if the vehicle can steer that sharply at all.
    pub(super) fn changing_to(&self, here: &Situation<'_>, lane: LaneName, within: Fx) -> Self {
        let section = here.section(Fx::ZERO);
        let shift = self.shift(Fx::ZERO);
        let now = Shift {
            offset: section.offset_of(self.lane) + shift.offset,
            slope: section.slope_of(self.lane) + shift.slope,
            curvature: shift.bend(section.curvature_of(self.lane)),
        };
        Self::starting(here, now, lane, within)
    }

    /// A change to a lane that starts as `now` says, which is measured from the road's middle.
    fn starting(here: &Situation<'_>, now: Shift, lane: LaneName, within: Fx) -> Self {
        let section = here.section(Fx::ZERO);
        let start_offset = (now.offset - section.offset_of(lane)).limit(WIDEST_CHANGE);
        let start_slope = (now.slope - section.slope_of(lane)).limit(STEEPEST_START);
        // The curve's sharpest bend is at most 6·e / ℓ² + 4·e′ / ℓ.
        let speed = here.speed + if here.envelope.leans { SPEED_IN_HAND_TO_LEAN } else { SPEED_IN_HAND };
        let weight = (GRAVITY + here.envelope.downforce * here.speed.squared()).max(GRAVITY.half());
        let cornering = here.envelope.cornering_on(here.point().on(lane).grip) * weight * CHANGING_SHARE;
        let radius = speed.squared().div_within(cornering, fx!(100000));
        let easy = (start_offset.abs() * radius * 6).sqrt().max(start_slope.abs() * radius * 3);
        let least = start_offset.abs() * LEAST_ASPECT + here.half_length * 2;
        let length = easy.min(within).max(least).clamp(Fx::ONE, LONGEST_CHANGE);
        let mut start = Shift { offset: start_offset, slope: start_slope, curvature: Fx::ZERO };
        // Keeping to a curvature that is far from the lane's would swing it wide, so that much is a step.
        let inverse = length.recip();
        let most = ((start_offset.abs() + Fx::HALF) * inverse * 6 + start_slope.abs() * 4) * inverse;
        start.curvature = (now.curvature - start.bend(section.curvature_of(lane))).limit(most);
        Self { lane, start, length, done: Fx::ZERO }
    }

    pub(super) fn advanced(self, distance: Fx) -> Self {
        Self { done: (self.done + distance).min(self.length), ..self }
    }

    /// How far it has come since the change began, in m, until that is complete.
    pub(super) fn done(&self) -> Fx {
        self.done
    }

    /// How much of the change is yet to come, in m.
    #[inline]
    pub(super) fn remaining(&self) -> Fx {
        self.length - self.done
    }

    /// So many metres on. It is a quintic Hermite spline that ends on the lane, so the steering never jumps.
    #[inline]
    pub(super) fn shift(&self, distance: Fx) -> Shift {
        if distance >= self.remaining() {
            return Shift::default();
        }
        let inverse = self.length.recip();
        let t = ((self.done + distance) * inverse).clamp_unit();
        let e = self.start.offset;
        let s = self.start.slope * self.length;
        let c = (self.start.curvature * self.length * self.length).half();
        let cubic = -(e * 10 + s * 6 + c * 3);
        let quartic = e * 15 + s * 8 + c * 3;
        let quintic = -(e * 6 + s * 3 + c);
        Shift {
            offset: e + t * (s + t * (c + t * (cubic + t * (quartic + t * quintic)))),
            slope: (s + t * (c * 2 + t * (cubic * 3 + t * (quartic * 4 + t * quintic * 5)))) * inverse,
            curvature: (c * 2 + t * (cubic * 6 + t * (quartic * 12 + t * quintic * 20))) * inverse * inverse,
        }
    }

    /// Left of the road's middle at a section that lies so many metres on, in m.
    #[inline]
    pub(super) fn offset(&self, section: &Section<'_>, distance: Fx) -> Fx {
        section.offset_of(self.lane) + self.shift(distance).offset
    }
}

impl Shift {
    /// The path's curvature, given its lane's. On the inside of a bend it is tighter.
    #[inline]
    pub(super) fn bend(&self, lane: Fx) -> Fx {
        lane * self.shortening(lane) + self.curvature
    }

    /// How many metres of a lane with this curvature pass for each metre of the path.
    #[inline]
    pub(super) fn shortening(&self, lane: Fx) -> Fx {
        let inward = (lane * self.offset).limit(Fx::HALF);
        Fx::ONE + inward + inward.squared()
    }
}
