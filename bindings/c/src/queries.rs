//! Asking a world what is where.

use crate::call::*;
use crate::types::*;
use crate::{RwHit, RwWorld, world_of};
use rewheel_core::geometry::{Part, Ray, Shape};
use rewheel_core::math::Vec3;
use rewheel_core::world::{BodyId, Filter, RayHit};

pub const RW_SHAPE_BOX: u32 = 0;
pub const RW_SHAPE_SPHERE: u32 = 1;
pub const RW_SHAPE_CAPSULE: u32 = 2;
pub const RW_SHAPE_HULL: u32 = 3;
/// Only for a cast.
pub const RW_SHAPE_POINT: u32 = 4;

/// A shape in its place, and what it may meet.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwQuery {
    pub size: u32,
    /// One of `RW_SHAPE_`.
    pub shape: u32,
    /// A rotation of all zeros is none.
    pub pose: RwPose,
    /// A box's size. For a sphere or a capsule, `x` is the radius; for a capsule, `y` is the length between its centres.
    pub extent: RwVec3,
    /// A hull's corners.
    pub points: *const RwVec3,
    pub point_count: usize,
    /// Bodies that it passes through.
    pub except: *const RwBodyId,
    pub except_count: usize,
    /// From bit 0: the level, cars, props, debris, and the game's own. 0 is all of them.
    pub layers: u32,
}

/// A point at which two things push on each other.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwContact {
    pub size: u32,
    pub body: RwBodyId,
    pub other: RwBodyId,
    pub point: RwVec3,
    /// Toward `body`.
    pub normal: RwVec3,
}

/// A collision of the last step, with how both sides moved before it.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwImpact {
    pub size: u32,
    pub body: RwBodyId,
    pub other: RwBodyId,
    pub velocity: RwVec3,
    pub angular_velocity: RwVec3,
    pub other_velocity: RwVec3,
    pub other_angular_velocity: RwVec3,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwJoint {
    pub size: u32,
    pub body: RwBodyId,
    pub other: RwBodyId,
    pub anchor: RwVec3,
    pub axis: RwVec3,
    /// How far `body` has turned about the axis since they were joined.
    pub angle: f64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwTrigger {
    pub size: u32,
    pub number: u32,
    pub pose: RwPose,
    /// The layers that it notices.
    pub mask: u32,
    /// The body that carries it.
    pub body: RwBodyId,
}

/// An entry in a list of bodies.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwFound {
    pub size: u32,
    pub body: RwBodyId,
}

impl RwQuery {
    unsafe fn part(&self) -> Outcome<Part> {
        let extent = self.extent.fixed()?;
        let shape = match self.shape {
            RW_SHAPE_BOX => Shape::Box { size: extent },
            RW_SHAPE_SPHERE => Shape::Sphere { radius: extent.x },
            RW_SHAPE_CAPSULE => Shape::Capsule { radius: extent.x, length: extent.y },
            RW_SHAPE_HULL => {
                let points = items(self.points, self.point_count)?.iter().map(|point| point.fixed());
                Shape::Hull { points: points.collect::<Outcome<_>>()? }
            }
            other => return Err(invalid(format_args!("the shape is {other}; give one of RW_SHAPE_ that is solid"))),
        };
        Ok(Part::new(shape, self.pose.fixed()?))
    }

    unsafe fn excepted(&self) -> Outcome<Vec<BodyId>> {
        Ok(items(self.except, self.except_count)?.iter().map(|&id| id.into()).collect())
    }

    fn filter<'a>(&self, excepted: &'a [BodyId]) -> Filter<'a> {
        if self.layers == 0 { Filter::ALL } else { Filter::layers(self.layers as u16) }.except(excepted)
    }
}

impl From<RayHit> for RwHit {
    fn from(hit: RayHit) -> Self {
        Self {
            size: 0,
            hit: 1,
            distance: hit.distance.to_f64(),
            point: hit.point.into(),
            normal: hit.normal.into(),
            surface: hit.surface.into(),
            body: hit.body.unwrap_or_default().into(),
        }
    }
}

fn found(body: BodyId) -> RwFound {
    RwFound { size: 0, body: body.into() }
}

/// The first thing that a shape or a point meets as it moves up to `length` metres along `direction`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_world_cast(
    world: *const RwWorld,
    query: *const RwQuery,
    direction: RwVec3,
    length: f64,
    out: *mut RwHit,
) -> RwStatus {
    call(|| {
        let (world, query) = (world_of(world)?, read_sized(query)?);
        let (direction, length) = (direction.fixed()?, fixed(length)?);
        let excepted = query.excepted()?;
        let hit = if query.shape == RW_SHAPE_POINT {
            world.cast_ray_filtered(&Ray::new(query.pose.position.fixed()?, direction, length), query.filter(&excepted))
        } else {
            world.cast_shape(&query.part()?, direction, length, query.filter(&excepted))?
        };
        put_sized(out, hit.map(RwHit::from).unwrap_or_default())
    })
}

/// The same, but where it first meets the level and each body, the nearest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_world_cast_all(
    world: *const RwWorld,
    query: *const RwQuery,
    direction: RwVec3,
    length: f64,
    out: *mut RwHit,
    capacity: usize,
    count: *mut usize,
) -> RwStatus {
    call(|| {
        let (world, query) = (world_of(world)?, read_sized(query)?);
        let (direction, length) = (direction.fixed()?, fixed(length)?);
        let excepted = query.excepted()?;
        let hits = if query.shape == RW_SHAPE_POINT {
            world.cast_ray_all(&Ray::new(query.pose.position.fixed()?, direction, length), query.filter(&excepted))
        } else {
            world.cast_shape_all(&query.part()?, direction, length, query.filter(&excepted))?
        };
        put_list((out, capacity, count), hits.into_iter().map(RwHit::from))
    })
}

/// What a shape overlaps: the level first, and then bodies by slot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_world_overlaps(
    world: *const RwWorld,
    query: *const RwQuery,
    out: *mut RwFound,
    capacity: usize,
    count: *mut usize,
) -> RwStatus {
    call(|| {
        let query = read_sized(query)?;
        let overlaps = world_of(world)?.overlaps(&query.part()?, query.filter(&query.excepted()?))?;
        let bodies = overlaps.level.then(BodyId::default).into_iter().chain(overlaps.bodies);
        put_list((out, capacity, count), bodies.map(found))
    })
}

/// Where bodies pushed on each other, or on the level, in the last step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_world_contacts(
    world: *const RwWorld,
    out: *mut RwContact,
    capacity: usize,
    count: *mut usize,
) -> RwStatus {
    call(|| {
        let contacts = world_of(world)?.contacts().map(|it| RwContact {
            size: 0,
            body: it.body.into(),
            other: it.other.unwrap_or_default().into(),
            point: it.point.into(),
            normal: it.normal.into(),
        });
        put_list((out, capacity, count), contacts)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_world_impacts(
    world: *const RwWorld,
    out: *mut RwImpact,
    capacity: usize,
    count: *mut usize,
) -> RwStatus {
    call(|| {
        let impacts = world_of(world)?.impacts().iter().map(|it| RwImpact {
            size: 0,
            body: it.own.body.into(),
            other: it.other.map(|other| other.body).unwrap_or_default().into(),
            velocity: it.own.velocity.into(),
            angular_velocity: it.own.angular_velocity.into(),
            other_velocity: it.other.map_or(Vec3::ZERO, |other| other.velocity).into(),
            other_angular_velocity: it.other.map_or(Vec3::ZERO, |other| other.angular_velocity).into(),
        });
        put_list((out, capacity, count), impacts)
    })
}

/// Its joints, oldest first, without trailers' hitches.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_world_joints(
    world: *const RwWorld,
    out: *mut RwJoint,
    capacity: usize,
    count: *mut usize,
) -> RwStatus {
    call(|| {
        let joints = world_of(world)?.joints().map(|it| RwJoint {
            size: 0,
            body: it.body.into(),
            other: it.other.unwrap_or_default().into(),
            anchor: it.anchor.into(),
            axis: it.axis.into(),
            angle: it.angle.to_f64(),
        });
        put_list((out, capacity, count), joints)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_world_triggers(
    world: *const RwWorld,
    out: *mut RwTrigger,
    capacity: usize,
    count: *mut usize,
) -> RwStatus {
    call(|| {
        let triggers = world_of(world)?.triggers().map(|it| RwTrigger {
            size: 0,
            number: it.number.into(),
            pose: it.pose.into(),
            mask: it.mask.into(),
            body: it.body.unwrap_or_default().into(),
        });
        put_list((out, capacity, count), triggers)
    })
}

/// The bodies that were in a trigger at any moment of the last step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_world_bodies_in(
    world: *const RwWorld,
    trigger: u16,
    out: *mut RwFound,
    capacity: usize,
    count: *mut usize,
) -> RwStatus {
    call(|| put_list((out, capacity, count), world_of(world)?.bodies_in(trigger).map(found)))
}
