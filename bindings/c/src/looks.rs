//! What a game adds to a presenter, and shapes to draw until it has its own.

use crate::call::*;
use crate::types::*;
use crate::{RwParticle, RwPresenter, RwWorld, body_in, lend_world, world_of};
use rewheel_core::view::{self, CarFrame, Look, Particle, ParticleKind, StandIn};
use rewheel_core::world::World;
use std::ffi::{c_char, c_void};

/// A corner of a triangle. Each three in a row are one, anticlockwise from outside.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwVertex {
    pub size: u32,
    pub position: [f32; 3],
    pub normal: [f32; 3],
    /// sRGB, and 255.
    pub colour: [u8; 4],
}

/// A game's own presented component. It runs once a frame for each car, is switched by its name, and only reads.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwPresented {
    pub size: u32,
    /// It runs only while a car's level of detail is below this; 0 for any distance.
    pub detail_limit: u32,
    pub name: *const c_char,
    pub frame: Option<unsafe extern "C" fn(user: *mut c_void, world: *const RwWorld, car: RwCarId, seconds: f32)>,
    pub user: *mut c_void,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_presenter_add(presenter: *mut RwPresenter, component: *const RwPresented) -> RwStatus {
    call(|| {
        let it = read_sized(component)?;
        let callback = it.frame.ok_or_else(|| Error(RwStatus::Null, "the component's callback is null".into()))?;
        let user = User::new(it.user);
        let run = move |frame: &mut CarFrame<'_>| {
            callback(user.pointer(), lend_world(Some(frame.world)), frame.car.id().into(), frame.seconds);
        };
        let mut component = view::Component::new(text(it.name)?, move |_| Ok(run));
        component.detail = it.detail_limit.checked_sub(1).map(|detail| detail.min(u8::MAX.into()) as u8);
        Ok(exclusive(presenter)?.presenter.add(component)?)
    })
}

/// Adds a particle, which then moves and fades as its kind does. A `radius` of 0 is its kind's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_presenter_emit(presenter: *mut RwPresenter, particle: *const RwParticle) -> RwStatus {
    use ParticleKind::*;
    call(|| {
        let it = read_sized(particle)?;
        let kinds = [Surface(it.source as u8), Spark, Debris(it.source as u16), Glass, Smoke, Flame, NitrousFlame];
        let kind = *kinds.get(it.kind as usize).ok_or_else(|| invalid("there is no such kind of particle"))?;
        let mut particle = Particle::new(kind, it.position.fixed()?, it.velocity.fixed()?);
        particle.size = if it.radius > 0.0 { it.radius } else { particle.size };
        exclusive(presenter)?.presenter.effects.emit(particle);
        Ok(())
    })
}

/// Sets the paint and trim of the car in a slot, from JSON such as `{"paint": [200, 30, 30]}`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_presenter_set_look(
    presenter: *mut RwPresenter,
    slot: u16,
    json: *const c_char,
) -> RwStatus {
    call(|| {
        exclusive(presenter)?.presenter.set_look(slot, serde_json::from_str(text(json)?)?);
        Ok(())
    })
}

/// Sets every car's switches and levels of detail, from JSON with `switches`, `detail` and `distances`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_presenter_set_profile(presenter: *mut RwPresenter, json: *const c_char) -> RwStatus {
    call(|| Ok(exclusive(presenter)?.presenter.set_profile(serde_json::from_str(text(json)?)?)?))
}

/// For the orbiting camera: the heading that it looks along, its angle above the car, and a multiple of its distance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_presenter_orbit(
    presenter: *mut RwPresenter,
    heading: f32,
    height: f32,
    distance: f32,
) -> RwStatus {
    call(|| exclusive(presenter).map(|it| it.camera.orbit = [heading, height, distance]))
}

unsafe fn put_stand_in(list: (*mut RwVertex, usize, *mut usize), shape: StandIn) -> Outcome {
    let corners = shape.positions.into_iter().zip(shape.normals).zip(shape.colours);
    let vertices = corners.map(|((position, normal), [red, green, blue])| RwVertex {
        size: 0,
        position: position.into(),
        normal: normal.into(),
        colour: [red, green, blue, u8::MAX],
    });
    put_list(list, vertices)
}

/// Plain triangles for the level.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_stand_in_level(
    world: *const RwWorld,
    out: *mut RwVertex,
    capacity: usize,
    count: *mut usize,
) -> RwStatus {
    call(|| put_stand_in((out, capacity, count), StandIn::level(world_of(world)?.definitions().content())))
}

fn stand_in_of(world: &World, presenter: &RwPresenter, id: RwBodyId, wheel: i32) -> Outcome<StandIn> {
    let body = body_in(world, id)?;
    let car = body.car().and_then(|car| world.car(car.slot.into())).filter(|car| car.body() == body.id());
    let Some(car) = car else { return Ok(StandIn::loose_body(world, body.id())) };
    let slot = car.id().slot;
    let look = presenter.presenter.car(slot.into()).map_or(Look::for_slot(slot), |view| view.look);
    Ok(match usize::try_from(wheel) {
        Ok(index) => StandIn::wheel(car.def(), index, &look),
        Err(_) => StandIn::body(car.def(), &look),
    })
}

/// Plain triangles for a body, about the pose of its `RwPart`. For a car they are its wheel with an index, or for -1
/// the rest of it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_stand_in_body(
    presenter: *const RwPresenter,
    world: *const RwWorld,
    body: RwBodyId,
    wheel: i32,
    out: *mut RwVertex,
    capacity: usize,
    count: *mut usize,
) -> RwStatus {
    call(|| put_stand_in((out, capacity, count), stand_in_of(world_of(world)?, shared(presenter)?, body, wheel)?))
}
