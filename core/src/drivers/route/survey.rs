//! Looking at the level along a route: where the ground really is, what it is made of, and what stands on it.

use super::road::{Point, Road, measure_hills};
use super::{level, ribbon};
use crate::fx;
use crate::geometry::{Convex, Ray, Shape};
use crate::math::{Fx, Pose, Vec3};
use crate::work::{Meter, price};
use crate::world::Definitions;
use crate::world::query::{RayHit, strike_level};
use crate::world::search::sweep_level;
use alloc::vec::Vec;

/// The road is surveyed in strips of at most this width, in m.
const STRIP: Fx = fx!(0.6);
/// So many strips reach 15 m each way. A wider road is used only that far.
const MOST_STRIPS: usize = 51;
/// Where there are no track limits, it also looks this far beyond the edges for a way round an obstacle, in m.
const BEYOND_THE_EDGE: Fx = fx!(5);
/// A ball of this radius is rolled along each strip, with its middle this high, in m. It strikes what is over 0.2 m tall.
pub(super) const BALL_RADIUS: Fx = fx!(0.35);
const BALL_HEIGHT: Fx = fx!(0.42);
/// A second ball, this high, strikes rails and branches.
const RAIL_HEIGHT: Fx = fx!(1.05);
/// What the ball meets with a normal less upright than this is a wall, and not the ground.
const WALL: Fx = fx!(0.6);
/// Rays start this far above the ground that is expected, in m, which is under any bridge; and reach this far.
const HEADROOM: Fx = fx!(2.5);
const RAY_LENGTH: Fx = fx!(15);
/// Ground this far below where its slope led, in m, is the landing of a jump.
const DROP: Fx = fx!(0.8);
/// So many points on each side of a jump count as no crest, or the AI would creep over the lip.
const JUMP_POINTS: i32 = 4;
/// No survey takes more work than this, however long its route.
const MOST_WORK: u64 = 4_000_000_000;

/// What lies across the road at a point, strip by strip from the right.
#[derive(Clone, Copy)]
pub(super) struct Strips {
    /// How far apart their middles are, in m.
    step: Fx,
    /// A bit for each that has no ground, or an obstacle before the next point.
    pub(super) blocked: u64,
    pub(super) surfaces: [u8; MOST_STRIPS],
}

pub(super) struct Survey {
    /// On the real ground.
    pub(super) road: Road<()>,
    /// How many strips each point has. It is odd.
    pub(super) count: usize,
    pub(super) strips: Vec<Strips>,
}

/// The budget of work for surveying so many sections.
pub(super) fn most_work(sections: usize) -> u64 {
    (sections as u64 * u64::from(price::ROUTE_SURVEY)).min(MOST_WORK)
}

impl Strips {
    /// How far left of the centre the middle of a strip is, in m.
    pub(super) fn offset(&self, strip: usize, count: usize) -> Fx {
        self.step * (strip as i32 - count as i32 / 2)
    }

    /// The strip whose middle is nearest to an offset.
    pub(super) fn at(&self, offset: Fx, count: usize) -> usize {
        ((offset / self.step).round() + count as i32 / 2).clamp(0, count as i32 - 1) as usize
    }
}

impl Survey {
    /// What the budget of work does not cover is taken to be as the route says, and clear.
    pub(super) fn of(mut road: Road<()>, definitions: &Definitions) -> Self {
        let mut work = Meter::default();
        work.start(most_work(road.points.len()));
        let has_limits = definitions.content().course.as_ref().is_some_and(|course| !course.road.is_empty());
        let beyond = if has_limits { Fx::ZERO } else { BEYOND_THE_EDGE };
        let farthest = STRIP * (MOST_STRIPS as i32 / 2);
        let reach = |point: &Point<()>| (point.half_width + beyond - STRIP.half()).clamp(STRIP, farthest);
        let widest = road.points.iter().map(reach).max().unwrap_or(STRIP);
        let count = ((widest / STRIP).floor() as usize * 2 + 3).min(MOST_STRIPS);
        let clear = |point| Strips { step: reach(point) / (count as i32 / 2), blocked: 0, surfaces: [0; MOST_STRIPS] };
        let mut strips: Vec<_> = road.points.iter().map(clear).collect();

        let surveyor = Surveyor { definitions, work: &work, count };
        let jumps = surveyor.find_the_ground(&mut road);
        let ball = Convex::at(&Shape::Sphere { radius: BALL_RADIUS }, Pose::IDENTITY).expect("a ball is a valid shape");
        for index in 0..strips.len() {
            if work.is_exhausted() {
                break;
            }
            let next = road.step(index, 1);
            strips[index].surfaces = strips[index.saturating_sub(1)].surfaces;
            if !jumps[index] {
                let next = (!jumps[next]).then(|| (&road.points[next], strips[next]));
                surveyor.look_across(&road.points[index], next, &ball, &mut strips[index]);
            }
        }
        even_out(&mut road, &jumps);
        Self { road, count, strips }
    }
}

struct Surveyor<'a> {
    definitions: &'a Definitions,
    work: &'a Meter,
    count: usize,
}

impl Surveyor<'_> {
    fn ground_near(&self, place: Vec3) -> Option<RayHit> {
        let ray = Ray::new(place + Vec3::Y * HEADROOM, -Vec3::Y, RAY_LENGTH);
        strike_level(self.definitions, &ray, self.work).filter(|hit| hit.distance.is_positive() && hit.normal.y > WALL)
    }

    /// Puts each point on the ground, which between waypoints may be far from the straight line. Says for each whether
    /// it lies in a jump.
    fn find_the_ground(&self, road: &mut Road<()>) -> Vec<bool> {
        /// Ground this near to where the route says, in m, is the route's.
        const AS_DRAWN: Fx = fx!(0.3);
        // How far the ground lay above the route at the last point, and by how much that had grown.
        let (mut lift, mut growth) = (Fx::ZERO, Fx::ZERO);
        let place = |point: &mut Point<()>| {
            // Of three places side by side, the one nearest to what is expected is not the top of a crate.
            let nearest = |lift: Fx| {
                let found = [0, -1, 1].into_iter().filter_map(|side| {
                    let offset = (point.half_width.half()).min(fx!(2)) * side;
                    let hit = self.ground_near(point.beside(offset) + Vec3::Y * (lift + point.bank * offset))?;
                    let bank = -hit.normal.dot(point.left) / hit.normal.y;
                    Some((hit.point.y - bank * offset - point.centre.y, bank))
                });
                found.min_by_key(|&(found, _)| (found - lift).abs())
            };
            let expected = lift + growth;
            let as_drawn = nearest(Fx::ZERO).filter(|(found, _)| found.abs() < AS_DRAWN);
            let found = as_drawn.or_else(|| nearest(expected));
            let is_a_jump = found.is_none_or(|(found, _)| found < expected - DROP);
            let (found, bank) = found.unwrap_or((lift, point.bank));
            growth = if is_a_jump { Fx::ZERO } else { (found - lift).limit(fx!(2)) };
            lift = found;
            (point.centre.y, point.bank) = (point.centre.y + lift, bank);
            is_a_jump
        };
        road.points.iter_mut().map(place).collect()
    }

    fn look_across(&self, point: &Point<()>, next: Option<(&Point<()>, Strips)>, ball: &Convex, strips: &mut Strips) {
        let on_the_road = |point: &Point<()>, offset: Fx| point.beside(offset) + Vec3::Y * (point.bank * offset);
        for strip in 0..self.count {
            let offset = strips.offset(strip, self.count);
            let expected = on_the_road(point, offset);
            // A road may be crowned or dished, but what lies further off is another level.
            let tolerance = Fx::HALF + offset.abs() * fx!(0.25);
            let ground = self.ground_near(expected).filter(|hit| (hit.point.y - expected.y).abs() < tolerance);
            let is_blocked = ground.is_none_or(|ground| {
                strips.surfaces[strip] = ground.surface;
                let Some((next, next_strips)) = next else { return false };
                let step = on_the_road(next, next_strips.offset(strip, self.count)) - expected;
                [BALL_HEIGHT, RAIL_HEIGHT].into_iter().any(|height| {
                    let from = ground.point + Vec3::Y * height;
                    let hit = sweep_level(self.definitions.scenery(self.work), ball, [from, from + step]);
                    hit.is_some_and(|hit| hit.normal.y < WALL)
                })
            });
            strips.blocked |= u64::from(is_blocked && !self.work.is_exhausted()) << strip;
        }
    }
}

/// Works out slopes and crests, without the roughness that the springs take up.
fn even_out(road: &mut Road<()>, jumps: &[bool]) {
    let closed = road.is_closed();
    measure_hills(&mut road.points, closed);
    for index in (0..jumps.len()).filter(|&index| jumps[index]) {
        for step in -JUMP_POINTS..=JUMP_POINTS {
            let near = road.step(index, step);
            (road.points[near].dip, road.points[near].slope) = (Fx::ZERO, Fx::ZERO);
        }
    }
    let dips = ribbon::smoothed(road.points.iter().map(|point| point.dip).collect(), closed);
    let banks = ribbon::smoothed(road.points.iter().map(|point| point.bank).collect(), closed);
    for (index, point) in road.points.iter_mut().enumerate() {
        (point.dip, point.bank) = (dips[index], banks[index]);
    }
}

/// The distance from a point to the next, as seen from above, in m.
pub(super) fn spacing(road: &Road<()>, index: usize) -> Fx {
    level(road.points[road.step(index, 1)].centre - road.points[index].centre).length()
}
