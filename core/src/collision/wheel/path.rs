//! The ground along a wheel's path through one tick.

use super::disc::Disc;
use super::samples::{Sample, Samples};
use super::{Ground, Profile, Reach, STEEPEST, Sampling, WheelProbe, WheelQuery};
use crate::body::LEVEL;
use crate::collision::Scene;
use crate::fx;
use crate::geometry::{Bounds, Plane, Region, Trail, Triangle};
use crate::math::{Fx, Vec3};
use crate::work::price;

/// Ground is looked for this much below a wheel's reach, in m, since its path is only foreseen.
const SPARE_REACH: Fx = fx!(0.05);
/// The tyre rests on its shoulders only if both are this much higher than its middle, in m.
const SHOULDER_MARGIN: Fx = fx!(0.002);

/// A wheel's way through one tick.
pub(crate) struct WheelPath<'a> {
    /// Where it ends.
    pub(crate) probe: WheelProbe,
    /// How far the hub goes through the world.
    pub(crate) travel: Vec3,
    pub(crate) sampling: &'a Sampling,
    /// Around all that its car's wheels can reach.
    pub(crate) within: &'a Bounds,
    /// The world's axis along which the ground is taken to lie under the tread.
    pub(crate) axis: usize,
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
    /// Where the hub is at the first sample, from where it ends.
    #[inline]
    fn start(&self) -> Vec3 {
        self.travel * -self.sampling.before_end()[0]
    }

    /// Where the bottom of the wheel ends.
    #[inline]
    fn tread(&self) -> Vec3 {
        self.probe.hub - self.probe.up * self.probe.radius
    }

    /// How far below rest height the hub may find ground.
    #[inline]
    pub(super) fn lowest_reach(&self) -> Fx {
        self.probe.droop + SPARE_REACH
    }

    /// One of the level's planes as ground, unless it is a wall or the wheel stays out of its reach.
    #[inline]
    fn on_plane(&self, &Plane { normal, point, surface, .. }: &Plane) -> Option<Ground> {
        let height = normal.dot(self.probe.hub - point);
        let reaches = height.min(height - normal.dot(self.travel)) < self.probe.radius + self.lowest_reach();
        (reaches && normal.dot(self.probe.up) > STEEPEST).then_some(Ground { normal, height, surface, body: LEVEL })
    }

    /// How far above a plane the hub is when the wheel just touches it.
    #[inline]
    pub(super) fn touching_height(&self, normal: Vec3) -> Fx {
        /// Up to this square of the sine of the wheel's lean, three terms give the cosine to 8 digits.
        const SMALL: Fx = fx!(0.02);
        let square = normal.dot(self.probe.axle).squared();
        let cosine = if square < SMALL {
            Fx::ONE - square * (Fx::HALF + square * (fx!(0.125) + square * fx!(0.0625)))
        } else {
            (Fx::ONE - square).sqrt()
        };
        self.probe.radius * cosine
    }
}

impl WheelQuery<'_> {
    /// The ground along a path, with its height as the tick begins. If it is rough, `profile` gets its bumps.
    #[inline(never)]
    pub(crate) fn ground(&mut self, path: &WheelPath<'_>, profile: &mut Option<Profile>) -> Option<Ground> {
        if !self.scene.work().spend(self.scene.scenery.level.planes.len() + self.nearby.len(), price::NODE) {
            return None;
        }
        // On open road nothing needs the bounds of the whole wheel.
        let (mut bounds, mut cluttered) = (Bounds::EMPTY, false);
        if self.nearby.has_real_edges() || self.nearby.has_solids() || !self.neighbours.is_empty() {
            bounds = path.probe.bounds_along(path.start()).intersection(*path.within);
            let is_near = |&[_, slot]: &[u16; 2]| self.scene.placements[usize::from(slot)].bounds.overlaps(&bounds);
            cluttered = self.nearby.solids(bounds).next().is_some() || self.neighbours.iter().any(is_near);
        }
        let road = if !self.meets_level() {
            Road::Even(None)
        } else if self.nearby.has_real_edges() && self.nears_an_edge(path, &bounds) {
            Road::Rough
        } else {
            self.road(path)
        };
        match road {
            Road::Even(plane) if !cluttered => plane.map(|plane| at_start(plane, path.travel)),
            _ => self.sample(path, bounds, &road, cluttered, profile),
        }
    }

    /// Whether the wheel may meet a real edge within `bounds`.
    #[inline(never)]
    fn nears_an_edge(&mut self, path: &WheelPath<'_>, bounds: &Bounds) -> bool {
        self.scene.scenery.pick(self.nearby, &Region { needs_real_edge: true, ..Region::new(*bounds) });
        self.scene.work().charge(self.nearby.picked().len(), price::TRIANGLE);
        let start = path.start();
        let reach = path.probe.radius + path.probe.droop + start.largest();
        self.nearby.picked().any(|triangle| triangle.has_real_edge_near(path.probe.hub + start.map(Fx::half), reach))
    }

    /// Where no real edge is near. It leaves the triangles under the tread picked.
    #[inline(always)]
    fn road(&mut self, path: &WheelPath<'_>) -> Road {
        let tread = path.tread();
        let trail = Trail::new(&tread, &path.travel, path.sampling.before_end(), path.axis);
        self.scene.scenery.pick_under(self.nearby, &trail, path.within);
        let mut even = match (self.nearby.picked_under().next(), self.nearby.picked_under().len()) {
            (None, _) => None,
            (Some((triangle, covered)), 1) if covered == trail.all() => self.triangle_plane(path, triangle, tread),
            _ => return Road::Smooth,
        };
        for plane in &self.scene.scenery.level.planes {
            if let Some(plane) = path.on_plane(plane)
                && even.replace(plane).is_some()
            {
                return Road::Smooth;
            }
        }
        Road::Even(even)
    }

    /// A triangle's plane with its surface at a point, unless it is a wall, or the hub is out of its reach or far behind
    /// it all along the path.
    #[inline(always)]
    fn triangle_plane(&self, path: &WheelPath<'_>, triangle: &Triangle, point: Vec3) -> Option<Ground> {
        let upright = triangle.normal.dot(path.probe.up);
        let normal = if upright.is_negative() { -triangle.normal } else { triangle.normal };
        let height = normal.dot(path.probe.hub - triangle.corners[0]);
        let within_reach = -path.probe.bump..path.probe.radius + path.lowest_reach();
        let reaches = within_reach.contains(&height) || {
            let before = height - normal.dot(path.travel);
            height.min(before) < within_reach.end && height.max(before) >= within_reach.start
        };
        (reaches && upright.abs() > STEEPEST).then(|| Ground {
            normal,
            height,
            surface: self.scene.scenery.surface_at(triangle.paint, point),
            body: LEVEL,
        })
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
        let all = (1 << path.sampling.before_end().len()) - 1;
        let mut samples = Samples::NONE;
        if cluttered || matches!(road, Road::Rough) {
            self.lower_slices(path, Reach { bounds, triangles: matches!(road, Road::Rough) }, &mut samples);
        }
        match road {
            Road::Even(None) => {}
            Road::Even(Some(plane)) if samples.is_empty() => return Some(at_start(*plane, path.travel)),
            Road::Even(Some(plane)) => samples.lay(path, plane, all),
            Road::Smooth | Road::Rough => {
                for plane in self.scene.scenery.level.planes.iter().filter_map(|plane| path.on_plane(plane)) {
                    samples.lay(path, &plane, all);
                }
            }
        }
        if matches!(road, Road::Smooth) {
            self.scene.work().charge(self.nearby.picked_under().len(), price::WHEEL_FACE);
            let tread = path.tread();
            for (triangle, covered) in self.nearby.picked_under() {
                if let Some(plane) = self.triangle_plane(path, triangle, tread) {
                    samples.lay(path, &plane, covered);
                }
            }
        }
        samples.fit_plane(path, |body| travel_of(self.scene, body), profile)
    }

    /// The tyre rests on its middle, or across a slot on both its shoulders.
    #[inline(never)]
    fn lower_slices(&mut self, path: &WheelPath<'_>, reach: Reach, middle: &mut Samples) {
        let (scene, probe, shares) = (self.scene, &path.probe, path.sampling.before_end());
        let forward = probe.axle.cross(probe.up);
        let discs = [Fx::ZERO, probe.half_width, -probe.half_width].map(|side| Disc { probe, forward, side });
        let [mut left, mut right] = [Samples::NONE; 2];
        // A wheel that is coming down was higher than it ends.
        let highest = WheelProbe { bump: probe.bump + path.start().dot(probe.up).max(Fx::ZERO), ..*probe };
        self.for_each_piece(&highest, reach, &mut |piece, paint, body| {
            scene.work().charge(shares.len() / 2, price::WHEEL_FACE);
            let travel = path.travel - travel_of(scene, body);
            for (disc, samples) in discs.iter().zip([&mut *middle, &mut left, &mut right]) {
                disc.lower_onto(piece, travel, shares, &mut |index, touch| {
                    if touch.rise > -path.lowest_reach() && samples.would_raise(index, touch.rise) {
                        let surface = paint(touch.point);
                        samples.set(index, Sample { rise: touch.rise, normal: touch.normal, surface, body });
                    }
                });
            }
        });
        for index in 0..shares.len() {
            if let (Some(left), Some(right)) = (left.get(index), right.get(index)) {
                let lower = if left.rise < right.rise { left } else { right };
                if middle.would_raise(index, lower.rise - SHOULDER_MARGIN) {
                    middle.set(index, *lower);
                }
            }
        }
    }
}

/// How far a body, or the level, goes in the tick.
#[inline]
pub(crate) fn travel_of(scene: &Scene<'_>, body: u16) -> Vec3 {
    if body == LEVEL { Vec3::ZERO } else { scene.placements[usize::from(body)].travel }
}

/// A plane with its height at the start of a path, given that at its end.
#[inline]
fn at_start(plane: Ground, travel: Vec3) -> Ground {
    Ground { height: plane.height - plane.normal.dot(travel), ..plane }
}
