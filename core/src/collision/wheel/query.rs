//! The faces and round shapes within a wheel's reach.

use crate::body::{LEVEL, Layers};
use crate::collision::Scene;
use crate::collision::clip::crossing;
use crate::fx;
use crate::geometry::{Bounds, Figure, Nearby, Paint, Polygon, Region};
use crate::math::{Fx, Vec3, Wide};
use crate::work::price;

/// A face that tilts more than 75° from the wheel's up is a wall, which only the chassis meets.
pub(crate) const STEEPEST: Fx = fx!(0.26);

/// A wheel where it will be at the end of the tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WheelProbe {
    /// The hub at rest height, in the world. All that is found is measured from here.
    pub(crate) hub: Vec3,
    pub(crate) up: Vec3,
    pub(crate) axle: Vec3,
    pub(crate) radius: Fx,
    pub(crate) half_width: Fx,
    pub(crate) bump: Fx,
    /// How far below rest height the hub can be while the tyre touches.
    pub(crate) droop: Fx,
}

/// The plane that a wheel stands on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ground {
    pub(crate) normal: Vec3,
    /// How far the hub, at rest height, is above the plane.
    pub(crate) height: Fx,
    pub(crate) surface: u8,
    /// What the plane belongs to; perhaps [`LEVEL`].
    pub(crate) body: u16,
}

/// All that one car's wheels may stand on.
pub(crate) struct WheelQuery<'a> {
    pub(crate) scene: &'a Scene<'a>,
    pub(crate) nearby: &'a mut Nearby,
    /// The car's own body.
    pub(crate) slot: u16,
    /// Pairs of the car's body and each other one near it that it may touch.
    pub(crate) neighbours: &'a [[u16; 2]],
    polygon: &'a mut Polygon,
    meets_level: bool,
}

/// Where to look for ground, and whether the level's triangles are still to be looked at.
#[derive(Clone, Copy)]
pub(crate) struct Reach {
    pub(crate) bounds: Bounds,
    pub(crate) triangles: bool,
}

impl WheelProbe {
    /// Around all that the wheel can reach, with a little room below so that it is caught as it lands.
    #[inline]
    pub(crate) fn bounds(&self) -> Bounds {
        let lowest = self.hub - self.up * self.droop;
        Bounds::swept(lowest, Vec3::splat(self.radius.max(self.half_width)), self.up * (self.bump + self.droop))
    }

    /// The same all the way from `start`, which is measured from the hub.
    #[inline]
    pub(super) fn bounds_along(&self, start: Vec3) -> Bounds {
        let (low, high) = (self.up * -self.droop, self.up * self.bump);
        let size = Vec3::splat(self.radius.max(self.half_width));
        Bounds::between(
            self.hub + low.min(high) + start.min(Vec3::ZERO) - size,
            self.hub + low.max(high) + start.max(Vec3::ZERO) + size,
        )
    }
}

impl<'a> WheelQuery<'a> {
    /// `neighbours` are those of all cars, in order.
    #[inline]
    pub(crate) fn new(
        scene: &'a Scene<'a>,
        slot: u16,
        nearby: &'a mut Nearby,
        neighbours: &'a [[u16; 2]],
        polygon: &'a mut Polygon,
    ) -> Self {
        let own = neighbours.partition_point(|pair| pair[0] < slot)..neighbours.partition_point(|pair| pair[0] <= slot);
        let meets_level = scene.mask(slot) & Layers::LEVEL != 0;
        Self { scene, nearby, slot, neighbours: &neighbours[own], polygon, meets_level }
    }

    #[inline]
    pub(crate) fn meets_level(&self) -> bool {
        self.meets_level
    }

    /// Whether the tread passed over a surface that `deflates`, on its way through `travel` to where the probe is.
    pub(crate) fn crosses(
        &mut self,
        probe: &WheelProbe,
        ground: &Ground,
        travel: Vec3,
        deflates: impl Fn(u8) -> bool,
    ) -> bool {
        /// How far a strip may lie below the ground that the wheel ends on, and how far above, in m.
        const BAND: [Fx; 2] = [fx!(-0.005), fx!(0.1)];
        /// The most steps in which a terrain's paint is sampled along one face, which bounds the work.
        const MOST_SAMPLES: Fx = fx!(256);
        let Some((along, length)) = (travel - ground.normal * ground.normal.dot(travel)).direction_and_length() else {
            return false;
        };
        let (tread, across) = (-ground.normal * ground.height, along.cross(ground.normal));
        let bounds = Bounds::swept(probe.hub + tread, Vec3::splat(BAND[1]), -travel);
        let bounds = bounds.intersection(self.scene.placements[usize::from(self.slot)].bounds);
        let scenery = self.scene.scenery;
        let mut step = length;
        for triangle in self.nearby.triangles(bounds) {
            if let Paint::Terrain(terrain) = triangle.paint {
                step = step.min(scenery.level.terrains[usize::from(terrain)].paint_step().half());
            }
        }
        let samples = length.div_within(step, MOST_SAMPLES).floor().max(1);
        let mut crossed = false;
        self.for_each_piece(probe, Reach { bounds, triangles: true }, &mut |piece, paint, _| {
            let Piece::Face(face) = piece else { return };
            if samples == 1 && !deflates(paint(tread)) {
                return;
            }
            let Some(mut ends) = cut_by(face, |corner| (corner - tread).wide_dot(across)) else { return };
            ends.sort_unstable_by_key(|end| (*end - tread).dot(along));
            let [first, last] = ends.map(|end| (end - tread).dot(along));
            let (from, to) = (first.max(-length), last.min(Fx::ZERO));
            crossed |= from <= to
                && scenery.work.spend(samples as usize, price::RAY_NODE)
                && (0..=samples).any(|sample| {
                    let point = ends[0].lerp(ends[1], from.lerp(to, Fx::from_int(sample) / samples).ramp(first, last));
                    (BAND[0]..BAND[1]).contains(&(point - tread).dot(ground.normal)) && deflates(paint(point))
                });
        });
        crossed
    }

    /// Visits each upward face and round shape within reach, with its surface by place and its body.
    pub(crate) fn for_each_piece(
        &mut self,
        probe: &WheelProbe,
        Reach { bounds, triangles }: Reach,
        visit: &mut Visit<'_>,
    ) {
        let (scene, level_bounds) = (self.scene, if self.meets_level() { bounds } else { Bounds::EMPTY });
        let work = scene.work();
        if !work.spend(self.nearby.len() + self.neighbours.len(), price::NODE) {
            return;
        }
        if triangles {
            scene.scenery.pick(self.nearby, &Region::new(level_bounds));
        }
        let mut each_face = |figure: &Figure<'_>, paint: &dyn Fn(Vec3) -> u8, body: u16| {
            if !work.spend(1 + figure.face_count(), price::AXIS) {
                return;
            }
            if let Figure::Round { ends, radius } = *figure {
                work.charge(2, price::WHEEL_FACE);
                visit(Piece::Round(ends, radius), paint, body);
            }
            for face in (0..figure.face_count()).filter(|&face| figure.face_normal(face).dot(probe.up) > STEEPEST) {
                figure.face(face, self.polygon);
                // Most often it is another car's roof, far above the wheel.
                if self.polygon.corners.iter().any(|corner| corner.dot(probe.up) < probe.bump) {
                    work.charge(1, price::WHEEL_FACE);
                    visit(Piece::Face(self.polygon), paint, body);
                }
            }
        };
        for triangle in self.nearby.picked().take(if triangles { usize::MAX } else { 0 }) {
            let figure =
                Figure::Triangle { corners: triangle.corners.map(|at| at - probe.hub), normal: triangle.normal };
            each_face(&figure, &|point| scene.scenery.surface_at(triangle.paint, probe.hub + point), LEVEL);
        }
        for (convex, surface) in self.nearby.solids(level_bounds).map(|solid| scene.scenery.solid(solid)) {
            each_face(&convex.seen_from(probe.hub), &|_| surface, LEVEL);
        }
        for &[_, slot] in self.neighbours {
            let (body, model, placement) = scene.body(slot);
            if placement.bounds.overlaps(&bounds) {
                let origin = body.pose.position + placement.travel - probe.hub;
                for part in &model.parts {
                    each_face(&part.placed(origin, &placement.basis), &|_| model.material.surface, slot);
                }
            }
        }
    }
}

pub(crate) type Visit<'a> = dyn FnMut(Piece<'_>, &dyn Fn(Vec3) -> u8, u16) + 'a;

#[derive(Clone, Copy)]
pub(crate) enum Piece<'a> {
    Face(&'a Polygon),
    /// The core and radius of a ball or capsule.
    Round([Vec3; 2], Fx),
}

/// The line in which a plane, given by the height above it, cuts a face.
pub(crate) fn cut_by(face: &Polygon, height: impl Fn(Vec3) -> Wide) -> Option<[Vec3; 2]> {
    let mut last = face.corners.last().map(|&corner| (corner, height(corner)))?;
    let mut crossings = face.corners.iter().filter_map(|&corner| {
        let (from, to) = (last, (corner, height(corner)));
        last = to;
        ((from.1 > Wide::ZERO) != (to.1 > Wide::ZERO)).then(|| crossing(from, to))
    });
    Some([crossings.next()?, crossings.next()?])
}
