//! The body's mass and shape.

use crate::body::{BodyModel, Layers, Material};
use crate::definition::definition;
use crate::geometry::{Part, Shape};
use crate::math::{Fx, Pose, Vec3};
use crate::{Invalid, fx, vec3};
use alloc::format;
use alloc::vec::Vec;

definition! {
    /// A car's mass and collision shape. Places on a car are measured from the ground under its centre of mass at rest.
    pub struct ChassisDef {
        /// Of the whole car.
        mass: Fx = fx!(1300) => [20, 100000, "kg"],
        /// The height of the centre of mass above level ground at rest.
        mass_height: Fx = fx!(0.5) => [0.05, 4, "m"],
        /// The width, height and length of the collision box, in m, centred between the first and last axle.
        size: Vec3 = vec3!(1.8, 1.2, 4.4),
        /// The height of the box's underside above the ground at rest.
        clearance: Fx = fx!(0.18) => [0.01, 3, "m"],
        /// Moments of inertia for pitch, yaw and roll, in kg·m²; those of the box by default.
        inertia: Option<Vec3> = None,
        /// Points whose convex hull collides in place of the box, in m.
        hull: Vec<Vec3> = Vec::new(),
        /// Of the bodywork, sliding on anything.
        friction: Fx = fx!(0.35) => [0, 4, ""],
        /// The share of an impact's speed that it bounces back with.
        restitution: Fx = fx!(0.1) => [0, 1, ""],
        /// The [`Layers`] that it is on.
        layers: u16 = Layers::CARS,
        /// The [`Layers`] that it meets.
        mask: u16 = Layers::ALL,
        /// Up to four more boxes that collide, such as a cab or a turret.
        boxes: Vec<ChassisBox> = Vec::new(),
    }
}

definition! {
    /// A box that collides beside a car's main shape.
    pub struct ChassisBox {
        /// Its width, height and length, in m.
        size: Vec3 = vec3!(1, 1, 1),
        /// The place of its middle, in m.
        position: Vec3 = vec3!(0, 1, 0),
    }
}

impl ChassisBox {
    const MAX_COUNT: usize = 4;

    fn validate(&self) -> Result<(), Invalid> {
        self.check_ranges()?;
        self.size.validate_between("size", fx!(0.1), fx!(40), "m")?;
        self.position.validate("position", fx!(20), "m")
    }
}

impl ChassisDef {
    /// A place on the car, from the centre of mass.
    #[inline]
    pub(crate) fn in_body(&self, place: Vec3) -> Vec3 {
        Vec3 { y: place.y - self.mass_height, ..place }
    }

    /// The moments of inertia over the mass, in m².
    fn gyration(&self) -> Vec3 {
        let Vec3 { x, y, z } = self.size.scale(self.size) / 12;
        self.inertia.map_or(Vec3::new(y + z, x + z, x + y), |inertia| inertia.map(|moment| moment / self.mass))
    }

    pub(super) fn validate(&self) -> Result<(), Invalid> {
        self.check_ranges()?;
        self.size.validate_between("size", fx!(0.1), fx!(40), "m")?;
        if let Some(inertia) = self.inertia {
            let unit = format!("kg·m² for a mass of {} kg", self.mass);
            inertia.validate_between("inertia", self.mass / 100, self.mass * 400, &unit)?;
        }
        Invalid::count("boxes", self.boxes.len(), ChassisBox::MAX_COUNT)?;
        Invalid::each("boxes", &self.boxes, ChassisBox::validate)?;
        Invalid::each("hull", &self.hull, |point| point.validate("", fx!(40), "m"))
    }

    /// Its hull, or else its box, whose centre lies `middle` ahead of the centre of mass.
    fn main_part(&self, middle: Fx) -> Part {
        if self.hull.is_empty() {
            Part::cuboid(self.size, Vec3::new(Fx::ZERO, self.clearance + self.size.y.half(), middle))
        } else {
            Part::new(Shape::Hull { points: self.hull.clone() }, Pose::IDENTITY)
        }
    }

    /// All that collides of it, but for a trailer's leg.
    pub(crate) fn parts(&self, middle: Fx) -> impl Iterator<Item = Part> {
        [self.main_part(middle)].into_iter().chain(self.boxes.iter().map(|each| Part::cuboid(each.size, each.position)))
    }

    /// `middle` is how far the box's centre lies ahead of the centre of mass; `leg` the same for a leg to stand on.
    pub(super) fn bake(&self, middle: Fx, leg: Option<Fx>) -> Result<BodyModel, Invalid> {
        let Self { friction, restitution, layers, mask, .. } = *self;
        let material = Material { friction, restitution, surface: 0, layers, mask };
        let size = Vec3::new(fx!(0.1), self.clearance + fx!(0.1), fx!(0.1));
        let leg = leg.map(|z| Part::cuboid(size, Vec3::new(Fx::ZERO, size.y.half(), z)));
        let parts: Vec<Part> = self.parts(middle).chain(leg).collect();
        let mut model = BodyModel::new(&parts, self.mass, Some(Vec3::Y * self.mass_height), material)
            .map_err(|error| Invalid::new("hull", error.problem))?;
        model.set_gyration(self.gyration());
        Ok(model)
    }
}
