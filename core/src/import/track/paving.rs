//! Builds the mesh: the road, a verge on each side, and barriers.
//!
//! A verge ends halfway to any other road at its level, so it never covers one. A barrier follows its outer edge, and
//! is left out where verges merge: inside a hairpin and at a level crossing. Between roads that run side by side, and
//! wherever the ground steps, it stays.

use super::TrackDef;
use super::neighbours::{HEADROOM, Nearest, Neighbours};
use crate::drivers::level;
use crate::drivers::ribbon::legs;
use crate::geometry::Mesh;
use crate::math::{Fx, Vec3};
use crate::world::race::RoadSection;
use crate::{Invalid, fx};
use std::string::String;
use std::vec::Vec;
use std::{format, vec};

/// A verge whose outer edge is this share of its width clear of all road meets no other.
const CLEAR_SHARE: Fx = fx!(0.95);
/// Otherwise it is probed outward in steps of this length, in m, until it gets no further from the road.
const PROBE: Fx = fx!(0.2);
/// It then goes on by up to this much, in m, so that no crack is left between it and the one that it meets.
const OVERLAP: Fx = fx!(1);
/// No barrier stands nearer to any road than this, in m.
const BARRIER_CLEARANCE: Fx = fx!(0.3);
/// A barrier reaches this far below the verge, in m, to close the step to a lower one.
const FOOTING: Fx = fx!(1);
/// Roads that differ by more than this in height, in m, are not driven between.
const STEP: Fx = fx!(0.5);
/// Roads that cross should differ by less than this in height, in m.
const LEVEL: Fx = fx!(0.1);
/// Sections further apart than this along the road (60 m) are different roads, rather than one bend.
const ELSEWHERE: usize = 30;
/// A road that is not flat is paved in so many strips, since two triangles across a twisted road make a washboard.
const STRIPS: usize = 6;
/// Where the road is straight and even, up to so many pieces become one.
const LONGEST_PIECE: usize = 8;
/// That may move an edge so far sideways and in height, in m.
const SIDEWAYS_ERROR: Fx = fx!(0.03);
const HEIGHT_ERROR: Fx = fx!(0.001);

pub(super) struct Paving {
    pub(super) mesh: Mesh,
    /// The sections that it is built from.
    pub(super) kept: Vec<usize>,
    pub(super) warning: Option<String>,
}

/// One side of the road at a section.
#[derive(Clone, Copy)]
struct Side {
    edge: Vec3,
    /// The verge's outer edge.
    outer: Vec3,
    /// The foot of the barrier, if one may stand here.
    post: Option<Vec3>,
    /// Whether one should.
    fenced: bool,
}

/// Paves a road. The `gates` are sections that must be kept; `surfaces` are the road's and the verges'.
pub(super) fn pave(
    road: &[RoadSection],
    closed: bool,
    gates: &[usize],
    def: &TrackDef,
    surfaces: [u8; 2],
) -> Result<Paving, Invalid> {
    let site = Site { road, closed, verge: def.verge, neighbours: Neighbours::new(road, closed, def.verge)? };
    let sides: Vec<_> = (0..road.len()).map(|index| [site.side(index, true), site.side(index, false)]).collect();
    let kept = thin_out(&sides, gates);
    let flat = road.iter().all(|section| section.left.y == road[0].left.y && section.right.y == road[0].left.y);
    let strips = if flat { 1 } else { STRIPS };

    let mut mesh = Mesh::default();
    for [left, right] in kept.iter().map(|&index| sides[index]) {
        let across = (0..=strips as i32).map(|strip| left.edge.lerp(right.edge, Fx::from_int(strip) / strips as i32));
        mesh.vertices.extend([left.outer].into_iter().chain(across).chain([right.outer]));
    }
    let columns = strips + 3;
    for [from, to] in legs(kept.len(), closed) {
        for column in 0..columns - 1 {
            let surface = surfaces[usize::from(column == 0 || column == columns - 2)];
            let [near, far] = [from, to].map(|row| (row * columns + column) as u32);
            add_quad(&mut mesh, [near, near + 1, far + 1, far], surface);
        }
    }
    if def.barriers {
        site.fence(&mut mesh, &kept.iter().map(|&index| sides[index]).collect::<Vec<_>>(), def.barrier_height);
    }
    // Steps of a quarter of a millimetre leave recordings much less to store.
    let snap = |part: Fx| Fx::from_bits((part.to_bits() + (1 << 19)) >> 20 << 20);
    mesh.vertices.iter_mut().for_each(|vertex| *vertex = vertex.map(snap));
    Ok(Paving { mesh, kept, warning: site.uneven_crossing() })
}

struct Site<'a> {
    road: &'a [RoadSection],
    closed: bool,
    verge: Fx,
    neighbours: Neighbours<'a>,
}

impl Site<'_> {
    fn side(&self, index: usize, left: bool) -> Side {
        let RoadSection { left: a, right: b } = self.road[index];
        let (edge, across) = if left { (a, a - b) } else { (b, b - a) };
        let outward = across * level(across).length().recip();
        let nearest = |width: Fx, reach: Fx| self.neighbours.nearest(edge + outward * width, reach, |_| true);
        let stand = |point: Vec3| self.is_clear(point).then_some(point);
        let outer = edge + outward * self.verge;
        let whole = Side { edge, outer, post: stand(outer), fenced: true };
        if nearest(self.verge, self.verge * CLEAR_SHARE).is_none() {
            return whole;
        }
        let (mut width, mut clear) = (Fx::ZERO, Fx::ZERO);
        while width + PROBE <= self.verge {
            let other = nearest(width + PROBE, clear + PROBE * 2);
            if let Some(other) = other.filter(|other| other.distance < clear + PROBE / 4) {
                let steps = other.rise.abs() > STEP && self.is_elsewhere(index, other.section);
                let (outer, post) = (edge + outward * (width + OVERLAP.min(clear.half())), edge + outward * width);
                return Side { edge, outer, post: stand(post), fenced: steps || self.runs_beside(index, other) };
            }
            (width, clear) = (width + PROBE, other.map_or(clear + PROBE, |other| other.distance));
        }
        whole
    }

    fn is_clear(&self, point: Vec3) -> bool {
        self.neighbours.nearest(point, BARRIER_CLEARANCE, |_| true).is_none()
    }

    fn is_elsewhere(&self, index: usize, other: usize) -> bool {
        let apart = index.abs_diff(other);
        apart > ELSEWHERE && !(self.closed && self.road.len() - apart <= ELSEWHERE)
    }

    /// Whether another road is within 20° of parallel.
    fn runs_beside(&self, index: usize, other: Nearest) -> bool {
        let left =
            |index: usize| level(self.road[index].left - self.road[index].right).normalized().unwrap_or_default();
        self.is_elsewhere(index, other.section) && left(index).dot(left(other.section)).abs() > fx!(0.94)
    }

    fn fence(&self, mesh: &mut Mesh, sides: &[[Side; 2]], height: Fx) {
        let mut posts = vec![[None; 2]; sides.len()];
        let mut join = |ends: [(usize, usize); 2], feet: [Vec3; 2]| {
            let [from, to] = [0, 1].map(|end| {
                *posts[ends[end].0][ends[end].1].get_or_insert_with(|| {
                    mesh.vertices.extend([feet[end] - Vec3::Y * FOOTING, feet[end] + Vec3::Y * height]);
                    mesh.vertices.len() as u32 - 2
                })
            });
            add_quad(mesh, [from, to, to + 1, from + 1], 0);
        };
        for ([from, to], side) in legs(sides.len(), self.closed).flat_map(|leg| [(leg, 0), (leg, 1)]) {
            let (near, far) = (sides[from][side], sides[to][side]);
            if let (Some(a), Some(b), true) = (near.post, far.post, near.fenced || far.fenced)
                && (1..4).all(|quarter| self.is_clear(a.lerp(b, Fx::from_int(quarter) / 4)))
            {
                join([(from, side), (to, side)], [a, b]);
            }
        }
        // A stage is shut at both ends, unless another road passes there.
        for (row, section) in [(0, 0), (sides.len() - 1, self.road.len() - 1)].into_iter().filter(|_| !self.closed) {
            let [Some(a), Some(b)] = sides[row].map(|side| side.post) else { continue };
            let elsewhere = |other| self.is_elsewhere(section, other);
            let blocks = |step| self.neighbours.nearest(a.lerp(b, Fx::ratio(step, 32)), Fx::HALF, elsewhere).is_some();
            if !(0..=32).any(blocks) {
                join([(row, 0), (row, 1)], [a, b]);
            }
        }
    }

    /// Names the first place where the road meets itself neither level nor with room to pass under.
    fn uneven_crossing(&self) -> Option<String> {
        self.road.iter().enumerate().find_map(|(index, section)| {
            let centre = section.centre();
            let other = self.neighbours.nearest(centre, fx!(0.01), |other| self.is_elsewhere(index, other))?;
            (other.rise.abs() > LEVEL).then(|| {
                let (x, y, rise) = (centre.x, -centre.z, other.rise.abs());
                format!(
                    "the track crosses itself at x = {x:.0}, y = {y:.0} with a step of {rise:.2} m; \
                     make the two roads level there, or leave {HEADROOM} m for a bridge"
                )
            })
        })
    }
}

/// The sections to build from: all that cannot be left out without changing the shape.
fn thin_out(sides: &[[Side; 2]], gates: &[usize]) -> Vec<usize> {
    let is_plain = |from: usize, to: usize| {
        let tilt = |index: usize| sides[index][0].edge.y - sides[index][1].edge.y;
        let lies_between = |(index, side): (usize, usize)| {
            let [start, here, end] = [from, index, to].map(|index| sides[index][side]);
            let share = Fx::ratio((index - from) as i64, (to - from) as i64);
            let errors =
                [start.edge.lerp(end.edge, share) - here.edge, start.outer.lerp(end.outer, share) - here.outer];
            here.fenced
                && here.post == Some(here.outer)
                && errors.iter().all(|error| error.shorter_than(SIDEWAYS_ERROR) && error.y.abs() <= HEIGHT_ERROR)
        };
        (tilt(to) - tilt(from)).abs() <= HEIGHT_ERROR * 4
            && gates.binary_search(&(to - 1)).is_err()
            && (from..=to).flat_map(|index| [(index, 0), (index, 1)]).all(lies_between)
    };
    let (mut kept, mut from) = (vec![0], 0);
    while from + 1 < sides.len() {
        let ends = from + 2..sides.len().min(from + LONGEST_PIECE + 1);
        from = ends.take_while(|&to| is_plain(from, to)).last().unwrap_or(from + 1);
        kept.push(from);
    }
    kept
}

fn add_quad(mesh: &mut Mesh, [a, b, c, d]: [u32; 4], surface: u8) {
    mesh.triangles.extend([[a, b, c], [a, c, d]]);
    mesh.surfaces.extend([surface; 2]);
}
