//! Casting shapes, asking what overlaps them, and filtering those and rays.

use super::instance::World;
use super::query::{self, Body, RayHit};
use crate::body::{BodyId, Layers};
use crate::geometry::{Convex, Corridor, Explorer, Figure, Meeting, Mover, Paint, Part, Ray, Scenery};
use crate::math::{Fx, Pose, Vec3};
use crate::work::{Meter, price};
use crate::{Invalid, fx};
use alloc::vec::Vec;

/// What a query may meet. The default is everything.
///
/// ```
/// use rewheel_core::body::Layers;
/// use rewheel_core::world::{BodyId, Filter};
///
/// let shooter = [BodyId::at_start(0)];
/// let walls_and_other_cars = Filter::layers(Layers::LEVEL | Layers::CARS).except(&shooter);
/// ```
#[derive(Clone, Copy)]
#[doc(alias = "QueryFilter")]
#[must_use]
pub struct Filter<'a> {
    layers: u16,
    except: &'a [BodyId],
    test: Option<&'a dyn Fn(&Body<'_>) -> bool>,
}

impl<'a> Filter<'a> {
    /// The level and every body, even one that is on no layer.
    pub const ALL: Self = Self::layers(Layers::ALL);

    /// What is on any of these [`Layers`]. The level is on [`Layers::LEVEL`].
    pub const fn layers(layers: u16) -> Self {
        Self { layers, except: &[], test: None }
    }

    /// The same, without these bodies.
    pub const fn except(self, bodies: &'a [BodyId]) -> Self {
        Self { except: bodies, ..self }
    }

    /// The same, with only those bodies that `test` accepts.
    pub const fn only(self, test: &'a dyn Fn(&Body<'_>) -> bool) -> Self {
        Self { test: Some(test), ..self }
    }

    fn has_level(&self) -> bool {
        self.layers & Layers::LEVEL != 0
    }

    fn has(&self, body: &Body<'_>) -> bool {
        (self.layers == Layers::ALL || self.layers & body.layers() != 0)
            && !body.is_taken_out()
            && !self.except.contains(&body.id())
            && self.test.is_none_or(|test| test(body))
    }
}

impl Default for Filter<'_> {
    fn default() -> Self {
        Self::ALL
    }
}

impl core::fmt::Debug for Filter<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Filter").field("layers", &self.layers).field("except", &self.except).finish_non_exhaustive()
    }
}

/// What a shape overlaps.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overlaps {
    /// Whether it overlaps the level. Meshes and terrains are surfaces, with nothing inside or below.
    pub level: bool,
    /// By slot.
    pub bodies: Vec<BodyId>,
}

impl Overlaps {
    /// Whether it overlaps nothing.
    pub fn is_empty(&self) -> bool {
        !self.level && self.bodies.is_empty()
    }
}

impl World {
    /// As [`World::cast_ray`], against what a filter lets through.
    pub fn cast_ray_filtered(&self, ray: &Ray, filter: Filter<'_>) -> Option<RayHit> {
        self.metered(|work| self.ray_hits(ray, filter, work).min_by_key(order))
    }

    /// Where a ray first meets the level, and each body, in the order of [`World::cast_shape_all`].
    pub fn cast_ray_all(&self, ray: &Ray, filter: Filter<'_>) -> Vec<RayHit> {
        let mut hits: Vec<RayHit> = self.metered(|work| self.ray_hits(ray, filter, work).collect());
        hits.sort_unstable_by_key(order);
        hits
    }

    fn ray_hits(&self, ray: &Ray, filter: Filter<'_>, work: &Meter) -> impl Iterator<Item = RayHit> {
        let level = filter.has_level().then(|| query::strike_level(&self.definitions, ray, work)).flatten();
        let bodies = self.afforded_bodies(work).filter(move |body| filter.has(body));
        level.into_iter().chain(bodies.filter_map(|body| body.strike(ray, work)))
    }

    fn afforded_bodies(&self, work: &Meter) -> impl Iterator<Item = Body<'_>> {
        self.bodies().take_while(|_| work.spend(1, price::RAY_NODE))
    }

    /// The first thing that a shape meets as it moves up to `length` metres along `direction`, without turning.
    ///
    /// The hit's `distance` is how far it moved, and its `point` is where they touch. A shape that starts inside
    /// something meets that at 0; one that only rests on it can slide along it or leave. It fails for a shape that is
    /// out of range.
    ///
    /// ```
    /// use rewheel_core::geometry::{Part, Plane, Shape};
    /// use rewheel_core::math::{Pose, Vec3};
    /// use rewheel_core::world::{Content, Definitions, Filter, Start, World};
    /// use rewheel_core::fx;
    ///
    /// let mut content = Content::default();
    /// content.level.planes.push(Plane::default());
    /// let world = World::new(Definitions::new(content)?, &Start::default())?;
    /// let ball = Part::new(Shape::Sphere { radius: fx!(0.5) }, Pose::at(Vec3::Y * fx!(3)));
    /// let hit = world.cast_shape(&ball, -Vec3::Y, fx!(10), Filter::ALL)?.unwrap();
    /// assert_eq!((hit.distance, hit.point), (fx!(2.5), Vec3::ZERO));
    /// # Ok::<(), rewheel_core::Invalid>(())
    /// ```
    #[doc(alias = "sweep", alias = "sphere_cast", alias = "box_cast", alias = "capsule_cast")]
    pub fn cast_shape(
        &self,
        shape: &Part,
        direction: Vec3,
        length: Fx,
        filter: Filter<'_>,
    ) -> Result<Option<RayHit>, Invalid> {
        let convex = about_its_origin(shape)?;
        let cast = Cast { convex: &convex, origin: shape.pose.position, direction, length, wanted: Wanted::Nearest };
        let mut nearest: Option<RayHit> = None;
        let keep = |hit| nearest = nearest.into_iter().chain([hit]).min_by_key(order);
        self.metered(|work| self.sweep(cast, filter, work, keep));
        Ok(nearest)
    }

    /// As [`World::cast_shape`], but where it first meets the level and each body. The nearest comes first; of equally
    /// near ones the level, and then the lowest slot.
    pub fn cast_shape_all(
        &self,
        shape: &Part,
        direction: Vec3,
        length: Fx,
        filter: Filter<'_>,
    ) -> Result<Vec<RayHit>, Invalid> {
        let mut hits = Vec::new();
        let convex = about_its_origin(shape)?;
        let cast = Cast { convex: &convex, origin: shape.pose.position, direction, length, wanted: Wanted::All };
        self.metered(|work| self.sweep(cast, filter, work, |hit| hits.push(hit)));
        hits.sort_unstable_by_key(order);
        Ok(hits)
    }

    /// What a shape overlaps. Merely touching is no overlap. It fails for a shape that is out of range.
    #[doc(alias = "intersect_shape", alias = "overlap_sphere", alias = "overlap_box")]
    pub fn overlaps(&self, shape: &Part, filter: Filter<'_>) -> Result<Overlaps, Invalid> {
        let convex = about_its_origin(shape)?;
        Ok(self.metered(|work| self.find_overlaps(&convex, shape.pose.position, filter, work)))
    }

    fn find_overlaps(&self, convex: &Convex, origin: Vec3, filter: Filter<'_>, work: &Meter) -> Overlaps {
        let corridor = corridor_of(convex, origin, Vec3::ZERO, Fx::ZERO);
        let mut search = OverlapSearch { mover: Mover::new(convex, Vec3::ZERO, work), corridor, found: false };
        if filter.has_level() {
            let scenery = self.definitions.scenery(work);
            search.found = scenery.level.planes.iter().any(|plane| search.mover.overlaps_plane(plane, origin));
            scenery.explore(origin, &mut search);
        }
        let near = self.afforded_bodies(work).filter(|body| corridor.meets(&body.rough_bounds()) && filter.has(body));
        let inside = near.filter(|body| body.figures(origin).any(|part| search.mover.overlaps(&part)));
        let bodies = inside.map(|body| body.id()).collect();
        Overlaps { level: search.found, bodies }
    }

    /// Reports where a shape first meets the level, and then each body.
    fn sweep(&self, cast: Cast<'_>, filter: Filter<'_>, work: &Meter, mut report: impl FnMut(RayHit)) {
        let Cast { convex, origin, direction, length, wanted } = cast;
        let whole = corridor_of(convex, origin, direction, length);
        let scenery = self.definitions.scenery(work);
        let mover = Mover::new(convex, whole.ray.direction(), work);
        let mut search = SweepSearch { mover, origin, scenery, corridor: whole, nearest: None };
        let mut finish = |search: &mut SweepSearch<'_>| {
            if let Some(hit) = search.nearest.take() {
                report(hit);
            }
            if wanted == Wanted::All {
                search.corridor = whole;
            }
        };
        if filter.has_level() {
            search.meet_level();
            finish(&mut search);
        }
        for body in self.afforded_bodies(work) {
            if search.corridor.meets(&body.rough_bounds()) && filter.has(&body) {
                for part in body.figures(origin) {
                    let meeting = search.mover.meet(&part, search.corridor.ray.length());
                    search.offer(meeting, Paint::Plain(body.surface()), Some(body.id()));
                }
                finish(&mut search);
            }
        }
    }
}

/// Where a shape that is baked about the origin first meets the level, as it moves from one place to another.
pub(crate) fn sweep_level(scenery: Scenery<'_>, shape: &Convex, [from, to]: [Vec3; 2]) -> Option<RayHit> {
    let (direction, length) = (to - from).direction_and_length()?;
    let corridor = corridor_of(shape, from, direction, length);
    let mover = Mover::new(shape, corridor.ray.direction(), scenery.work);
    let mut search = SweepSearch { mover, origin: from, scenery, corridor, nearest: None };
    search.meet_level();
    search.nearest
}

/// A shape that is baked about `origin`, and its way from there.
#[derive(Clone, Copy)]
struct Cast<'a> {
    convex: &'a Convex,
    origin: Vec3,
    direction: Vec3,
    length: Fx,
    wanted: Wanted,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    Nearest,
    All,
}

/// A total order, so that the order in which things were tried never shows.
fn order(hit: &RayHit) -> (Fx, Option<BodyId>, [Fx; 3], [Fx; 3], u8) {
    (hit.distance, hit.body, hit.normal.into(), hit.point.into(), hit.surface)
}

/// Validates a shape, and bakes it turned but not moved, so that a query is as exact far from the world's origin.
fn about_its_origin(shape: &Part) -> Result<Convex, Invalid> {
    /// How far a query's shape may reach from its origin, in m.
    const MOST_REACH: Fx = fx!(2000);
    shape.pose.validate()?;
    let convex = Convex::at(&shape.shape, Pose::new(Vec3::ZERO, shape.pose.rotation.normalized()))?;
    let is_near = (convex.centre.abs() + convex.reach()).largest() <= MOST_REACH;
    Invalid::unless(is_near, "size", "reaches over 2,000 m from the shape's origin; make it smaller")?;
    Ok(convex)
}

fn corridor_of(shape: &Convex, origin: Vec3, direction: Vec3, length: Fx) -> Corridor {
    Corridor { ray: Ray::new(origin + shape.centre, direction, length), reach: shape.reach() }
}

struct OverlapSearch<'a> {
    mover: Mover<'a>,
    corridor: Corridor,
    found: bool,
}

impl Explorer for OverlapSearch<'_> {
    fn corridor(&self) -> Option<&Corridor> {
        (!self.found).then_some(&self.corridor)
    }

    fn visit(&mut self, piece: &Figure<'_>, _: Paint) {
        self.found |= self.mover.overlaps(piece);
    }
}

/// A cast that is cut back to the nearest thing that it has met.
struct SweepSearch<'a> {
    mover: Mover<'a>,
    origin: Vec3,
    scenery: Scenery<'a>,
    corridor: Corridor,
    nearest: Option<RayHit>,
}

impl SweepSearch<'_> {
    fn meet_level(&mut self) {
        let scenery = self.scenery;
        for plane in &scenery.level.planes {
            let meeting = self.mover.meet_plane(plane, self.origin, self.corridor.ray.length());
            self.offer(meeting, Paint::Plain(plane.surface), None);
        }
        scenery.explore(self.origin, self);
    }

    fn offer(&mut self, meeting: Option<Meeting>, paint: Paint, body: Option<BodyId>) {
        let Some(Meeting { distance, normal, point }) = meeting else { return };
        let point = self.origin + point;
        let hit = RayHit { distance, point, normal, surface: self.scenery.surface_at(paint, point), body };
        self.nearest = self.nearest.into_iter().chain([hit]).min_by_key(order);
        self.corridor.ray.end_just_past(distance);
    }
}

impl Explorer for SweepSearch<'_> {
    fn corridor(&self) -> Option<&Corridor> {
        Some(&self.corridor)
    }

    fn visit(&mut self, piece: &Figure<'_>, paint: Paint) {
        let meeting = self.mover.meet(piece, self.corridor.ray.length());
        self.offer(meeting, paint, None);
    }
}
