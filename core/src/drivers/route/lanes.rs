//! Finds smooth lines along a road.
//!
//! Each point is moved sideways until the curvature there is the mean of its neighbours', within the road. Curvature
//! then changes evenly between the places where the line touches an edge, which gives wide entries and exits. A few
//! points far apart are settled first and the others filled in, since a change spreads only one neighbour a sweep.
//! The method is that of Rémi Coulom's K1999 driver.

use super::{Lane, Point, Road, leftward, level, ribbon::around};
use crate::fx;
use crate::math::{Fx, Vec3};
use alloc::vec::Vec;

/// The coarsest line uses one point in so many.
const COARSEST: usize = 16;
/// Sweeps at each spacing. More gain under 0.1% of a lap's time.
const SWEEPS: usize = 30;
/// Between points `a` and `b` metres away a line may bulge `a·b / (8·this)`, as an arc of this radius would, in m.
const BULGE_RADIUS: Fx = fx!(100);

impl Road<()> {
    /// Through each point, between the least and the greatest offset that `room` has for it.
    pub(crate) fn smoothest_line(&self, room: Vec<[Fx; 2]>) -> Vec<Lane> {
        let points = self.points();
        let offsets: Vec<_> = room.iter().map(|[low, high]| (*low + *high).half()).collect();
        let places = points.iter().zip(&offsets).map(|(point, &offset)| point.beside(offset)).collect();
        let mut line = Line { points, room, offsets, places, closed: self.is_closed() };
        line.settle();
        (0..points.len()).map(|index| line.lane(index)).collect()
    }
}

struct Line<'a> {
    points: &'a [Point<()>],
    room: Vec<[Fx; 2]>,
    offsets: Vec<Fx>,
    places: Vec<Vec3>,
    closed: bool,
}

impl Line<'_> {
    fn settle(&mut self) {
        let count = self.points.len();
        let mut stride = COARSEST;
        while stride > 1 && count < 8 * stride {
            stride /= 2;
        }
        loop {
            // A last point that nearly meets the first would make a gap much shorter than the others.
            let mut chosen: Vec<usize> = (0..count - stride / 2).step_by(stride).collect();
            if !self.closed && stride > 1 {
                chosen.push(count - 1);
            }
            let ends = usize::from(!self.closed);
            let near = |at: usize, reach: usize| around(at, reach, chosen.len(), self.closed).map(|at| chosen[at]);
            let fives: Vec<_> = (0..chosen.len()).map(|at| (near(at, 1), near(at, 2))).collect();
            for _ in 0..SWEEPS {
                for &([before, here, after], [first, _, last]) in &fives[ends..fives.len() - ends] {
                    let curvatures = [self.curvature([first, before, here]), self.curvature([here, after, last])];
                    self.bend([before, here, after], curvatures, stride > 1);
                }
            }
            if stride == 1 {
                return;
            }
            for &([before, from, to], [_, _, last]) in &fives[..fives.len() - ends] {
                let curvatures = [self.curvature([before, from, to]), self.curvature([from, to, last])];
                for between in from + 1..if to > from { to } else { count } {
                    // The first move is only as good as the straight line that it assumes.
                    for _ in 0..2 {
                        self.bend([from, between, to], curvatures, false);
                    }
                }
            }
            stride /= 2;
        }
    }

    /// Moves the middle point, so that its curvature lies evenly between the two given for its neighbours.
    fn bend(&mut self, [before, here, after]: [usize; 3], curvatures: [Fx; 2], coarse: bool) {
        let [from, place, to] = [before, here, after].map(|index| self.places[index]);
        let back = level(place - from).length();
        let on = level(to - place).length();
        let Some(chord) = level(to - from).normalized() else { return };
        let wanted = curvatures[0].lerp(curvatures[1], back.div_within(back + on, Fx::ONE));
        // An arc of curvature κ passes κ·a·b / 2 to the right of its chord.
        let gap = -(wanted * back * on).half() - (place - from).dot(leftward(chord));
        let squareness = self.points[here].left.dot(leftward(chord)).max(fx!(0.3));

        let [low, high] = self.room[here];
        let bulge = if coarse { (back * on / (BULGE_RADIUS * 8)).min((high - low).half()) } else { Fx::ZERO };
        self.offsets[here] = (self.offsets[here] + gap / squareness).clamp(low + bulge, high - bulge);
        self.places[here] = self.points[here].beside(self.offsets[here]);
    }

    /// Of the circle through three points, in 1/m; 0 if two are the same.
    fn curvature(&self, indices: [usize; 3]) -> Fx {
        let [a, b, c] = indices.map(|index| self.places[index]);
        let (Some(first), Some(second)) = (level(b - a).normalized(), level(c - b).normalized()) else {
            return Fx::ZERO;
        };
        (second.dot(leftward(first)) * 2).div_within(level(c - a).length(), Fx::ONE)
    }

    fn lane(&self, index: usize) -> Lane {
        let three = around(index, 1, self.points.len(), self.closed);
        let length = level(self.places[three[2]] - self.places[index]).length();
        Lane { offset: self.offsets[index], curvature: self.curvature(three), length }
    }
}
