//! What a wheel stands on.
//!
//! A wheel is a disc that slides up and down its suspension. On smooth road, the one triangle under it gives the
//! answer. Anywhere else, the plane of the disc cuts every face nearby into a line, and the disc is lowered onto those
//! lines, so it bridges slots and meets a kerb before its hub does.

use crate::body::LEVEL;
use crate::collision::Scene;
use crate::collision::wheel::{Ground as Footing, Piece, Reach, STEEPEST, WheelProbe, WheelQuery, cut_by};
use crate::fx;
use crate::geometry::{Bounds, Triangle, closest_on_segments};
use crate::math::{Fx, Vec3};
use crate::work::price;

/// Whether a car's wheels roll on a body. They pass through debris, and through what has under a fiftieth of the
/// car's mass: that would give way before the solver noticed the ground under it.
pub(crate) fn bears_wheels(scene: &Scene<'_>, ground: u16, car: u16) -> bool {
    let (body, model, _) = scene.body(ground);
    model.is_platform() || !body.is_debris() && model.mass * 50 >= scene.body(car).1.mass
}

/// A footing, with how far above rest height it would put the hub.
type Candidate = Option<(Fx, Footing)>;

fn higher(a: Candidate, b: Candidate) -> Candidate {
    if b.is_some_and(|b| a.is_none_or(|a| b.0 > a.0)) { b } else { a }
}

impl WheelProbe {
    /// A plane as a footing, if the hub is not far behind it and it is not a wall.
    #[inline]
    fn on_plane(&self, normal: Vec3, height: Fx, surface: u8) -> Candidate {
        let upright = normal.dot(self.up);
        let within_reach = height < self.radius + self.droop && height > -self.bump;
        (upright > STEEPEST && within_reach)
            .then(|| ((self.radius - height) * upright.recip(), Footing { normal, height, surface, body: LEVEL }))
    }
}

impl WheelQuery<'_> {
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

impl Triangle {
    /// Whether it covers `point`, seen along the world's `axis`. Exact, so no point falls between two neighbours.
    #[inline(always)]
    fn covers(&self, point: Vec3, axis: usize) -> bool {
        let [u, v] = [[1, 2], [2, 0], [0, 1]][axis.min(2)];
        // Swapping the two axes mirrors a triangle that faces away.
        let [u, v] = if self.normal[axis].is_negative() { [v, u] } else { [u, v] };
        let flat = |corner: &Vec3| (corner[u] - point[u], corner[v] - point[v]);
        let [a, b, c] = [flat(&self.corners[0]), flat(&self.corners[1]), flat(&self.corners[2])];
        let inside = |from: (Fx, Fx), to: (Fx, Fx)| from.0.wide(to.1) >= from.1.wide(to.0);
        inside(a, b) & inside(b, c) & inside(c, a)
    }
}
