//! The ground along a wheel's path through one tick, as a plane and the bumps on it.

use super::disc::Disc;
use super::{Ground, Reach, STEEPEST, Sampling, WheelProbe, WheelQuery};
use crate::body::LEVEL;
use crate::fx;
use crate::geometry::{Bounds, Region, Triangle};
use crate::math::{Fx, Vec3};
use crate::work::price;

/// Ground is looked for this much below a wheel's reach, in m, since its path is only foreseen.
const SPARE_REACH: Fx = fx!(0.05);
/// The tyre rests on its shoulders only if both are this much higher than its middle, in m.
const SHOULDER_MARGIN: Fx = fx!(0.002);
/// Bumps lower than this, in m, are rounding.
const LEAST_BUMP: Fx = fx!(0.000001);

/// A wheel's way through one tick.
pub(crate) struct WheelPath<'a> {
    /// Where it ends.
    pub(crate) probe: WheelProbe,
    /// How far the hub goes through the world.
    pub(crate) travel: Vec3,
    pub(crate) sampling: &'a Sampling,
    /// Around all that its car's wheels can reach.
    pub(crate) within: Bounds,
    /// The world's axis along which the ground is taken to lie under the tread.
    pub(crate) axis: usize,
}

/// Rough ground under one wheel.
#[derive(Clone, Debug)]
pub(crate) struct Profile {
    /// At each sample, how much higher the ground lifts the hub than its plane would.
    pub(crate) heights: [Fx; Sampling::MOST],
    /// How far the hub goes over the ground in the tick.
    pub(crate) travel: Vec3,
    /// At each sample that has ground.
    pub(crate) surfaces: [Option<u8>; Sampling::MOST],
}

/// The ground at one sample.
#[derive(Clone, Copy)]
struct Sample {
    /// How far above rest height it puts the hub.
    rise: Fx,
    normal: Vec3,
    surface: u8,
    body: u16,
}

type Samples = [Option<Sample>; Sampling::MOST];

#[inline]
fn is_higher(rise: Fx, than: &Option<Sample>) -> bool {
    than.is_none_or(|best| rise > best.rise)
}

/// What the level's planes and triangles are like along a path.
enum Road {
    /// One plane or none, with its height at the path's end.
    Even(Option<Ground>),
    /// Several, which meet without an edge.
    Smooth,
    Rough,
}

impl WheelPath<'_> {
    /// Where the hub is at the first and the last sample, from where it ends.
    #[inline]
    fn ends(&self) -> [Vec3; 2] {
        let shares = self.sampling.before_end();
        [self.travel * -shares[0], self.travel * -shares[shares.len() - 1]]
    }

    /// A plane as ground, unless it is a wall or the wheel stays out of its reach. `height` is that at the path's end.
    #[inline]
    fn on_plane(&self, normal: Vec3, height: Fx, surface: u8) -> Option<Ground> {
        let lowest = height.min(height - normal.dot(self.travel));
        let reaches = lowest < self.probe.radius + self.probe.droop + SPARE_REACH;
        (reaches && normal.dot(self.probe.up) > STEEPEST).then_some(Ground { normal, height, surface, body: LEVEL })
    }

    /// How far above a plane the hub is when the wheel just touches it.
    fn touching_height(&self, normal: Vec3) -> Fx {
        self.probe.radius * (Fx::ONE - normal.dot(self.probe.axle).squared()).sqrt()
    }

    /// The hub's rise on a plane at the path's end, and how much more it is a whole tick earlier.
    fn rise_on(&self, plane: &Ground) -> [Fx; 2] {
        let per_upright = plane.normal.dot(self.probe.up).recip();
        [self.touching_height(plane.normal) - plane.height, plane.normal.dot(self.travel)]
            .map(|part| part * per_upright)
    }

    /// Raises the samples that have their bit set in `covered` to a plane.
    fn lay(&self, plane: &Ground, samples: &mut Samples, covered: u32) {
        let [at_end, earlier] = self.rise_on(plane);
        for (index, (sample, &share)) in samples.iter_mut().zip(self.sampling.before_end()).enumerate() {
            let rise = at_end + earlier * share;
            if covered >> index & 1 != 0 && is_higher(rise, sample) {
                *sample = Some(Sample { rise, normal: plane.normal, surface: plane.surface, body: LEVEL });
            }
        }
    }
}

impl WheelQuery<'_> {
    /// The ground along a path, with its height as the tick begins. If it is rough, `profile` gets its bumps.
    #[inline]
    pub(crate) fn ground(&mut self, path: &WheelPath<'_>, profile: &mut Option<Profile>) -> Option<Ground> {
        if !self.scene.work().spend(self.scene.scenery.level.planes.len() + self.nearby.len(), price::NODE) {
            return None;
        }
        let ends = path.ends();
        let bounds = path.probe.bounds_along(ends[0]).intersection(path.within);
        let road = if self.meets_level() { self.road(path, ends, bounds) } else { Road::Even(None) };
        let is_near = |&[_, slot]: &[u16; 2]| self.scene.placements[usize::from(slot)].bounds.overlaps(&bounds);
        let cluttered = self.nearby.solids(bounds).next().is_some() || self.neighbours.iter().any(is_near);
        match road {
            Road::Even(plane) if !cluttered => plane.map(|plane| at_start(plane, path.travel)),
            _ => self.sample(path, bounds, &road, cluttered, profile),
        }
    }

    #[inline]
    fn road(&mut self, path: &WheelPath<'_>, [first, last]: [Vec3; 2], bounds: Bounds) -> Road {
        let probe = &path.probe;
        let (mut even, mut smooth) = (None, false);
        for plane in self.planes(path) {
            smooth |= even.replace(plane).is_some();
        }
        let (tread, axis) = (probe.hub - probe.up * probe.radius, path.axis);
        let column = Bounds::swept(tread, Vec3::ZERO, first).extended_along(axis).intersection(bounds);
        self.scene.scenery.pick(self.nearby, &Region { for_edges: bounds, ..Region::new(column) });
        let (mut near, mut covered) = (false, false);
        for triangle in self.nearby.picked() {
            near = true;
            if !triangle.real_edges.is_smooth() {
                self.scene.work().charge(1, price::TRIANGLE);
                let reach = probe.radius + probe.droop + first.largest();
                if triangle.has_real_edge_near(probe.hub + first.map(Fx::half), reach) {
                    return Road::Rough;
                }
            }
            if triangle.covers(tread + last, axis) {
                self.scene.work().charge(1, price::TRIANGLE);
                covered = true;
                smooth |= !triangle.covers(tread + first, axis);
                if let Some(plane) = self.triangle_plane(path, triangle, tread + last) {
                    smooth |= even.replace(plane).is_some();
                }
            }
        }
        if smooth || near && !covered { Road::Smooth } else { Road::Even(even) }
    }

    /// The level's planes that the wheel may touch.
    #[inline]
    fn planes(&self, path: &WheelPath<'_>) -> impl Iterator<Item = Ground> {
        let planes = self.scene.scenery.level.planes.iter();
        planes.filter_map(|plane| {
            path.on_plane(plane.normal, plane.normal.dot(path.probe.hub - plane.point), plane.surface)
        })
    }

    /// A triangle's plane with its surface at a point, unless the hub is far behind it all along the path.
    #[inline]
    fn triangle_plane(&self, path: &WheelPath<'_>, triangle: &Triangle, point: Vec3) -> Option<Ground> {
        let normal = if triangle.normal.dot(path.probe.up).is_negative() { -triangle.normal } else { triangle.normal };
        let height = normal.dot(path.probe.hub - triangle.corners[0]);
        let plane = path.on_plane(normal, height, self.scene.scenery.surface_at(triangle.paint, point));
        plane.filter(|_| height > -path.probe.bump || height - normal.dot(path.travel) > -path.probe.bump)
    }

    /// Lowers the wheel at each sample.
    #[inline(never)]
    fn sample(
        &mut self,
        path: &WheelPath<'_>,
        bounds: Bounds,
        road: &Road,
        cluttered: bool,
        profile: &mut Option<Profile>,
    ) -> Option<Ground> {
        const ALL: u32 = u32::MAX;
        let mut samples: Samples = [None; Sampling::MOST];
        if cluttered || matches!(road, Road::Rough) {
            samples = self.lower_slices(path, Reach { bounds, triangles: matches!(road, Road::Rough) });
        }
        match road {
            Road::Even(None) => {}
            Road::Even(Some(plane)) if samples.iter().all(Option::is_none) => {
                return Some(at_start(*plane, path.travel));
            }
            Road::Even(Some(plane)) => path.lay(plane, &mut samples, ALL),
            Road::Smooth | Road::Rough => self.planes(path).for_each(|plane| path.lay(&plane, &mut samples, ALL)),
        }
        if matches!(road, Road::Smooth) {
            self.lay_triangles(path, &mut samples);
        }
        self.fit_plane(path, &samples, profile)
    }

    /// Raises each sample to the triangle under the tread, of those that `road` has picked.
    #[inline]
    fn lay_triangles(&self, path: &WheelPath<'_>, samples: &mut Samples) {
        let tread = path.probe.hub - path.probe.up * path.probe.radius;
        let shares = path.sampling.before_end();
        let mut places = [tread; Sampling::MOST];
        places.iter_mut().zip(shares).for_each(|(place, &share)| *place -= path.travel * share);
        for triangle in self.nearby.picked() {
            self.scene.work().charge(1, price::WHEEL_FACE);
            let mut covered = 0;
            for (index, &place) in places[..shares.len()].iter().enumerate() {
                covered |= u32::from(triangle.covers(place, path.axis)) << index;
            }
            if covered != 0
                && let Some(plane) = self.triangle_plane(path, triangle, tread)
            {
                path.lay(&plane, samples, covered);
            }
        }
    }

    /// The tyre rests on its middle, or across a slot on both its shoulders.
    fn lower_slices(&mut self, path: &WheelPath<'_>, reach: Reach) -> Samples {
        let (scene, probe) = (self.scene, &path.probe);
        let forward = probe.axle.cross(probe.up);
        let discs = [Fx::ZERO, probe.half_width, -probe.half_width].map(|side| Disc { probe, forward, side });
        let mut found: [Samples; 3] = [[None; Sampling::MOST]; 3];
        // A wheel that is coming down was higher than it ends.
        let highest = WheelProbe { bump: probe.bump + path.ends()[0].dot(probe.up).max(Fx::ZERO), ..*probe };
        self.for_each_piece(&highest, reach, &mut |piece, paint, body| {
            scene.work().charge(path.sampling.before_end().len() / 2, price::WHEEL_FACE);
            let travel = path.travel - travel_of(scene, body);
            for (disc, samples) in discs.iter().zip(&mut found) {
                disc.lower_onto(piece, travel, path.sampling.before_end(), &mut |index, touch| {
                    if touch.rise > -probe.droop - SPARE_REACH && is_higher(touch.rise, &samples[index]) {
                        samples[index] =
                            Some(Sample { rise: touch.rise, normal: touch.normal, surface: paint(touch.point), body });
                    }
                });
            }
        });
        let [mut samples, left, right] = found;
        for (middle, shoulders) in samples.iter_mut().zip(left.into_iter().zip(right)) {
            if let (Some(left), Some(right)) = shoulders {
                let lower = if left.rise < right.rise { left } else { right };
                if is_higher(lower.rise - SHOULDER_MARGIN, middle) {
                    *middle = Some(lower);
                }
            }
        }
        samples
    }

    /// The mean plane of the samples. It belongs to the body that lifts the hub highest.
    fn fit_plane(&self, path: &WheelPath<'_>, samples: &Samples, profile: &mut Option<Profile>) -> Option<Ground> {
        let shares = path.sampling.before_end();
        let found = || samples.iter().zip(shares).filter_map(|(sample, &share)| Some((sample.as_ref()?, share)));
        let (highest, _) = found().max_by_key(|(sample, _)| sample.rise)?;
        let normal = found().map(|(sample, _)| sample.normal).sum::<Vec3>().normalized()?;
        let upright = normal.dot(path.probe.up).max(STEEPEST);
        let travel = path.travel - travel_of(self.scene, highest.body);

        // Each sample's rise, carried along the plane to the path's end.
        let earlier = normal.dot(travel) * upright.recip();
        let at_end = |rise: Fx, share: Fx| rise - earlier * share;
        let mean = found().map(|(sample, share)| at_end(sample.rise, share)).sum::<Fx>() / found().count() as i32;
        let mut heights = [Fx::ZERO; Sampling::MOST];
        for ((height, sample), &share) in heights.iter_mut().zip(samples).zip(shares) {
            let out_of_reach = || (at_end(-path.probe.droop - SPARE_REACH, share) - mean).min(Fx::ZERO);
            *height = sample.map_or_else(out_of_reach, |sample| at_end(sample.rise, share) - mean);
        }
        if heights.iter().any(|height| height.abs() > LEAST_BUMP) {
            *profile = Some(Profile { heights, travel, surfaces: samples.map(|sample| Some(sample?.surface)) });
        }
        let height = path.touching_height(normal) - mean * upright;
        Some(at_start(Ground { normal, height, surface: highest.surface, body: highest.body }, travel))
    }
}

/// How far a body, or the level, goes in the tick.
#[inline]
pub(crate) fn travel_of(scene: &crate::collision::Scene<'_>, body: u16) -> Vec3 {
    if body == LEVEL { Vec3::ZERO } else { scene.placements[usize::from(body)].travel }
}

/// A plane with its height at the start of a path, given that at its end.
#[inline]
fn at_start(plane: Ground, travel: Vec3) -> Ground {
    Ground { height: plane.height - plane.normal.dot(travel), ..plane }
}
