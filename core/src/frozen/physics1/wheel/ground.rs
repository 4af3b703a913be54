//! What a wheel stands on.
//!
//! A wheel is a disc that slides up and down its suspension. On smooth road, the one triangle under it gives the
//! answer. Anywhere else, the plane of the disc cuts every face nearby into a line, and the disc is lowered onto those
//! lines, so it bridges slots and meets a kerb before its hub does.

use crate::body::{LEVEL, Layers};
use crate::collision::Scene;
use crate::collision::clip::crossing;
use crate::fx;
use crate::geometry::{Bounds, Figure, Nearby, Paint, Polygon, closest_on_segments};
use crate::math::{Fx, Vec3, Wide};
use crate::work::price;

/// A face that tilts more than 75° from the wheel's up is a wall, which only the chassis meets.
const STEEPEST: Fx = fx!(0.26);

/// Whether a car's wheels roll on a body. They pass through debris, and through what has under a fiftieth of the
/// car's mass: that would give way before the solver noticed the ground under it.
pub(crate) fn bears_wheels(scene: &Scene<'_>, ground: u16, car: u16) -> bool {
    let (body, model, _) = scene.body(ground);
    model.is_platform() || !body.is_debris() && model.mass * 50 >= scene.body(car).1.mass
}

/// A wheel where it will be at the end of the tick. Asked at the tick's start, a kerb's edge would act as a ramp.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WheelProbe {
    /// The hub at rest height, in the world. All that is found is measured from here.
    pub(crate) hub: Vec3,
    pub(crate) up: Vec3,
    pub(crate) axle: Vec3,
    pub(crate) radius: Fx,
    pub(crate) half_width: Fx,
    pub(crate) bump: Fx,
    pub(crate) droop: Fx,
}

/// The plane that a wheel stands on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footing {
    pub(crate) normal: Vec3,
    /// How far the probe's hub is above the plane.
    pub(crate) height: Fx,
    pub(crate) surface: u8,
    /// What the plane belongs to; perhaps [`LEVEL`].
    pub(crate) body: u16,
}

/// All that one car's wheels may stand on.
pub(crate) struct WheelQuery<'a> {
    pub(crate) scene: &'a Scene<'a>,
    nearby: &'a Nearby,
    /// The car's own body.
    pub(crate) slot: u16,
    /// Pairs of the car's body and each other one near it that it may touch.
    neighbours: &'a [[u16; 2]],
    polygon: &'a mut Polygon,
}

/// Where to look for ground, and whether the level's triangles are still to be looked at.
#[derive(Clone, Copy)]
struct Reach {
    bounds: Bounds,
    triangles: bool,
}

/// A footing, with how far above rest height it would put the hub.
type Candidate = Option<(Fx, Footing)>;

fn higher(a: Candidate, b: Candidate) -> Candidate {
    if b.is_some_and(|b| a.is_none_or(|a| b.0 > a.0)) { b } else { a }
}

impl WheelProbe {
    /// Around all that the wheel can reach, with a little room below so that it is caught as it lands.
    #[inline]
    fn bounds(&self) -> Bounds {
        let lowest = self.hub - self.up * self.droop;
        Bounds::swept(lowest, Vec3::splat(self.radius.max(self.half_width)), self.up * (self.bump + self.droop))
    }

    /// A plane as a footing, if the hub is not far behind it and it is not a wall.
    #[inline]
    fn on_plane(&self, normal: Vec3, height: Fx, surface: u8) -> Candidate {
        let upright = normal.dot(self.up);
        let within_reach = height < self.radius + self.droop && height > -self.bump;
        (upright > STEEPEST && within_reach)
            .then(|| ((self.radius - height) * upright.recip(), Footing { normal, height, surface, body: LEVEL }))
    }
}

impl<'a> WheelQuery<'a> {
    /// `neighbours` are those of all cars, in order.
    #[inline]
    pub(crate) fn new(
        scene: &'a Scene<'a>,
        slot: u16,
        nearby: &'a Nearby,
        neighbours: &'a [[u16; 2]],
        polygon: &'a mut Polygon,
    ) -> Self {
        let own = neighbours.partition_point(|pair| pair[0] < slot)..neighbours.partition_point(|pair| pair[0] <= slot);
        Self { scene, nearby, slot, neighbours: &neighbours[own], polygon }
    }

    fn meets_level(&self) -> bool {
        self.scene.mask(self.slot) & Layers::LEVEL != 0
    }

    #[inline]
    pub(crate) fn footing(&mut self, probe: &WheelProbe) -> Option<Footing> {
        let bounds = probe.bounds().intersection(self.scene.body(self.slot).2.bounds);
        let (mut best, mut rough) = (None, Reach { bounds, triangles: false });
        if !self.scene.work().spend(self.scene.scenery.level.planes.len() + self.nearby.len(), price::NODE) {
            return None;
        }
        if self.meets_level() {
            for plane in &self.scene.scenery.level.planes {
                let height = plane.normal.dot(probe.hub - plane.point).max(Fx::ZERO);
                best = higher(best, probe.on_plane(plane.normal, height, plane.surface));
            }
            match self.on_smooth_road(probe, bounds) {
                Some(road) => best = higher(best, road),
                None => rough.triangles = true,
            }
        }
        if rough.triangles || !self.neighbours.is_empty() || self.nearby.solids(bounds).next().is_some() {
            best = higher(best, self.on_rough_ground(probe, rough));
        }
        best.map(|best| best.1)
    }

    /// The triangle under the wheel, or `None` if the ground near it is not smooth.
    #[inline]
    fn on_smooth_road(&self, probe: &WheelProbe, bounds: Bounds) -> Option<Candidate> {
        let (tread, axis) = (probe.hub - probe.up * probe.radius, probe.up.largest_axis());
        let mut best = None;
        for triangle in self.nearby.triangles(bounds) {
            if !triangle.real_edges.is_smooth() {
                self.scene.work().charge(1, price::TRIANGLE);
                if triangle.has_real_edge_near(probe.hub, probe.radius + probe.droop) {
                    return None;
                }
            }
            if triangle.covers(tread, axis) {
                self.scene.work().charge(1, price::TRIANGLE);
                let normal =
                    if triangle.normal.dot(probe.up).is_negative() { -triangle.normal } else { triangle.normal };
                let surface = self.scene.scenery.surface_at(triangle.paint, tread);
                best = higher(best, probe.on_plane(normal, normal.dot(probe.hub - triangle.corners[0]), surface));
            }
        }
        Some(best)
    }

    /// The tyre rests on its middle, or across a slot on both its shoulders.
    #[cold]
    fn on_rough_ground(&mut self, probe: &WheelProbe, reach: Reach) -> Candidate {
        let forward = probe.axle.cross(probe.up);
        let discs = [Fx::ZERO, probe.half_width, -probe.half_width].map(|side| Disc { probe, forward, side });
        let mut found = [None; 3];
        self.for_each_piece(probe, reach, &mut |piece, paint, body| {
            for (disc, best) in discs.iter().zip(&mut found) {
                let Some((rise, point, normal)) = disc.lower_onto(piece) else { continue };
                let footing = || Footing { normal, height: -normal.dot(point), surface: paint(point), body };
                if best.is_none_or(|(highest, _)| rise > highest) {
                    *best = Some((rise, footing()));
                }
            }
        });
        let [middle, left, right] = found;
        let shoulders = left.zip(right).map(|(left, right)| if left.0 < right.0 { left } else { right });
        higher(middle, shoulders.filter(|lower| middle.is_none_or(|middle| lower.0 > middle.0 + fx!(0.002))))
    }

    /// Whether the tread, on its way through `travel` to `point`, passed over a surface that `deflates`.
    pub(crate) fn crosses(
        &mut self,
        probe: &WheelProbe,
        footing: &Footing,
        travel: Vec3,
        deflates: impl Fn(u8) -> bool,
    ) -> bool {
        /// How far a strip may lie below the ground that the wheel ends on, and how far above, in m.
        const BAND: [Fx; 2] = [fx!(-0.005), fx!(0.1)];
        let Some((along, length)) = (travel - footing.normal * footing.normal.dot(travel)).direction_and_length()
        else {
            return false;
        };
        let (tread, across) = (-footing.normal * footing.height, along.cross(footing.normal));
        let bounds = Bounds::swept(probe.hub + tread, Vec3::splat(BAND[1]), -travel);
        let bounds = bounds.intersection(self.scene.body(self.slot).2.bounds);
        let scenery = self.scene.scenery;
        let mut step = length;
        for triangle in self.nearby.triangles(bounds) {
            if let Paint::Terrain(terrain) = triangle.paint {
                step = step.min(scenery.level.terrains[usize::from(terrain)].paint_step().half());
            }
        }
        let samples = length.div_within(step, fx!(256)).floor().max(1);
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
                    (BAND[0]..BAND[1]).contains(&(point - tread).dot(footing.normal)) && deflates(paint(point))
                });
        });
        crossed
    }

    /// Visits each upward face and round shape within reach, with its surface by place and its body.
    fn for_each_piece(&mut self, probe: &WheelProbe, Reach { bounds, triangles }: Reach, visit: &mut Visit<'_>) {
        let (scene, level_bounds) = (self.scene, if self.meets_level() { bounds } else { Bounds::EMPTY });
        let work = scene.work();
        if !work.spend(self.nearby.len() + self.neighbours.len(), price::NODE) {
            return;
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
        for triangle in self.nearby.triangles(if triangles { level_bounds } else { Bounds::EMPTY }) {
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

type Visit<'a> = dyn FnMut(Piece<'_>, &dyn Fn(Vec3) -> u8, u16) + 'a;

#[derive(Clone, Copy)]
enum Piece<'a> {
    Face(&'a Polygon),
    /// The core and radius of a ball or capsule.
    Round([Vec3; 2], Fx),
}

/// The line in which a plane, given by the height above it, cuts a face.
fn cut_by(face: &Polygon, height: impl Fn(Vec3) -> Wide) -> Option<[Vec3; 2]> {
    let mut last = face.corners.last().map(|&corner| (corner, height(corner)))?;
    let mut crossings = face.corners.iter().filter_map(|&corner| {
        let (from, to) = (last, (corner, height(corner)));
        last = to;
        ((from.1 > Wide::ZERO) != (to.1 > Wide::ZERO)).then(|| crossing(from, to))
    });
    Some([crossings.next()?, crossings.next()?])
}

/// One slice of a wheel, `side` metres along its axle.
struct Disc<'a> {
    probe: &'a WheelProbe,
    forward: Vec3,
    side: Fx,
}

impl Disc<'_> {
    /// How far above rest height the hub is when the disc first touches a piece, with the point and normal there.
    fn lower_onto(&self, piece: Piece<'_>) -> Option<(Fx, Vec3, Vec3)> {
        let WheelProbe { up, axle, radius, .. } = *self.probe;
        let found = match piece {
            Piece::Face(face) => {
                let [a, b] = cut_by(face, |corner| corner.wide_dot(axle) - self.side.into())?;
                let ((back, back_x), (front, front_x)) = match [a, b].map(|end| (end, end.dot(self.forward))) {
                    [a, b] if a.1 <= b.1 => (a, b),
                    [a, b] => (b, a),
                };
                // The disc would touch the endless line at this distance ahead of its hub.
                let (slope, lean) = (face.normal.dot(self.forward), face.normal.dot(axle));
                let in_plane = slope.hypot(face.normal.dot(up));
                let ahead = (-radius * slope / in_plane).clamp(back_x, front_x);
                let point = back.lerp(front, ahead.ramp(back_x, front_x));
                let (rise, radial) = self.resting_on(point, radius)?;
                (rise, point, radial * in_plane + axle * lean)
            }
            Piece::Round(ends, own_radius) => {
                let shift = axle * self.side;
                let centre = closest_on_segments(ends, [shift, shift - up * (radius + own_radius)])[0];
                let off_plane = centre.dot(axle) - self.side;
                let section = (own_radius.wide(own_radius) - off_plane.wide(off_plane)).sqrt();
                let (rise, radial) = self.resting_on(centre, radius + section).filter(|_| section.is_positive())?;
                (rise, centre - axle * off_plane + radial * section, radial)
            }
        };
        // Ground above the top of the hub's travel is not under the wheel.
        let reachable = found.0 > -self.probe.droop - fx!(0.05) && found.1.dot(up) < self.probe.bump;
        reachable.then_some(found)
    }

    /// The hub's height when it is `distance` from `point` within the disc's plane, and the direction toward it.
    fn resting_on(&self, point: Vec3, distance: Fx) -> Option<(Fx, Vec3)> {
        let ahead = point.dot(self.forward);
        let above = (distance.wide(distance) - ahead.wide(ahead)).sqrt();
        let radial = || (self.probe.up * above - self.forward * ahead) * distance.recip();
        (above > distance * STEEPEST).then(|| (point.dot(self.probe.up) + above, radial()))
    }
}
