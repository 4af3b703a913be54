//! What to draw and play.

use crate::call::*;
use crate::types::*;
use crate::{RwNews, RwWorld, car_in, world_of};
use rewheel_core::events::News;
use rewheel_core::vehicle::{Gear, Switch};
use rewheel_core::view::{Camera, CameraMode, DentedMesh, ParticleKind, Presenter, Sound, Viewpoint};
use std::ffi::c_char;

/// Derives each frame from a world, and only ever reads it.
pub struct RwPresenter {
    pub(crate) presenter: Presenter,
    pub(crate) camera: Camera,
    pub(crate) viewpoint: Option<Viewpoint>,
}

/// A game's own mesh of a car's body, which takes on its dents.
pub struct RwDentedMesh(DentedMesh);

/// A car's body, whose origin is the ground under its centre of mass at rest.
pub const RW_PART_BODY: u32 = 0;
/// With steer, spin and travel; `value` is its blur, from 0 to 1.
pub const RW_PART_WHEEL: u32 = 1;
/// `value` is 1 if it is loose.
pub const RW_PART_PANEL: u32 = 2;
/// `value` is 1 if it shines.
pub const RW_PART_LAMP: u32 = 3;
/// A prop, or a piece that has come off; `slot` is a body's.
pub const RW_PART_LOOSE: u32 = 4;
/// A two-wheeler's rider, who leans further than its body.
pub const RW_PART_RIDER: u32 = 5;
/// The left (`index` 0) or right track, at the body's pose; `value` is how far it has run, in m, from 0 up to 6.
pub const RW_PART_TRACK: u32 = 6;

/// Something to draw. Wheels and panels that have come off are not listed with their cars.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwPart {
    pub size: u32,
    /// One of `RW_PART_`.
    pub kind: u32,
    /// Of its car.
    pub slot: u32,
    /// Among the car's wheels, panels or lamps; for a body, its model.
    pub index: u32,
    pub pose: RwPose,
    pub value: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwDashboard {
    pub size: u32,
    /// As in an input.
    pub gear: u32,
    pub speed: f32,
    pub rpm: f32,
    pub max_rpm: f32,
    /// From 0 to 1; -1 where the car has none.
    pub fuel: f32,
    pub nitrous: f32,
    pub boost: f32,
    /// From bit 0: ABS, TCS, ESP, handbrake, low fuel, left, right, low beam, high beam, low range, centre lock, axle
    /// locks, retarder.
    pub lamps: u32,
    /// Of the battery, from 0 to 1; -1 where the car has none.
    pub charge: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwParticle {
    pub size: u32,
    /// From 0: thrown up from a surface, spark, chip of a car, glass, smoke, flame, nitrous flame.
    pub kind: u32,
    /// The index of that surface, or the slot of that car.
    pub source: u32,
    pub position: RwVec3,
    pub velocity: RwVec3,
    pub radius: f32,
    pub opacity: f32,
}

/// A piece of a skid mark.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwSkidMark {
    pub size: u32,
    pub surface: u32,
    /// In order round it: a and b where it begins, c and d where it ends.
    pub a: RwVec3,
    pub b: RwVec3,
    pub c: RwVec3,
    pub d: RwVec3,
    /// How dark it is there, from 0 to 1.
    pub first_strength: f32,
    pub last_strength: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwCue {
    pub size: u32,
    /// From 0, cued in every frame while they last: engine, skid, turbo, nitrous, wind, flat tyre, scrape. From 7, cued
    /// once: impact, glass, shift, blow-off, backfire, burst. From 13, while they last: motor, tracks.
    pub sound: u32,
    pub slot: u32,
    /// Of a skid.
    pub surface: u32,
    pub position: RwVec3,
    pub volume: f32,
    /// For the engine and the motor, the rpm in thousands; for tracks, their speed.
    pub pitch: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwLine {
    pub size: u32,
    /// From 0: shape, contact, load, tyre force, a component's own.
    pub kind: u32,
    pub from: RwVec3,
    pub to: RwVec3,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwViewpoint {
    pub size: u32,
    /// Vertical, in radians.
    pub field_of_view: f32,
    pub position: RwVec3,
    pub target: RwVec3,
    pub up: RwVec3,
}

fn no_car(slot: u32) -> Error {
    Error(RwStatus::StaleId, format!("no car is presented in slot {slot}"))
}

/// `origin` is subtracted from every place that it gives, to keep them precise far from the world's own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_presenter_new(origin: RwVec3, out: *mut *mut RwPresenter) -> RwStatus {
    call(|| {
        let presenter = Presenter::around(origin.fixed()?);
        give(out, RwPresenter { presenter, camera: Camera::default(), viewpoint: None })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_presenter_free(presenter: *mut RwPresenter) {
    free(presenter);
}

/// Makes a frame, `seconds` after the last and `tick_fraction` of the way to the next tick. `news` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_presenter_update(
    presenter: *mut RwPresenter,
    world: *const RwWorld,
    news: *const RwNews,
    tick_fraction: f32,
    seconds: f32,
) -> RwStatus {
    call(|| {
        let (presenter, none) = (&mut exclusive(presenter)?.presenter, News::default());
        presenter.update(world_of(world)?, news.as_ref().map_or(&none, |news| &news.0), tick_fraction, seconds);
        Ok(())
    })
}

/// Forgets motion and effects, after a seek.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_presenter_reset(presenter: *mut RwPresenter) -> RwStatus {
    call(|| exclusive(presenter).map(|it| it.presenter.reset()))
}

/// Switches a presented component or group, such as "skid_marks" or "sound", for the car in a slot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_presenter_switch(
    presenter: *mut RwPresenter,
    slot: u16,
    name: *const c_char,
    on: u32,
) -> RwStatus {
    let switch = if on == 0 { Switch::Disable } else { Switch::Enable };
    call(|| Ok(exclusive(presenter)?.presenter.switch(slot, text(name)?, switch)?))
}

/// Every car's body, wheels, panels, lamps, rider and tracks, and then all loose bodies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_presenter_parts(
    presenter: *const RwPresenter,
    out: *mut RwPart,
    capacity: usize,
    count: *mut usize,
) -> RwStatus {
    use rewheel_core::damage::Fixing;
    call(|| {
        let presenter = &shared(presenter)?.presenter;
        let part =
            |kind, slot: u16, index, pose, value| RwPart { size: 0, kind, slot: slot.into(), index, pose, value };
        let cars = presenter.cars().flat_map(|car| {
            let (slot, body) = (car.id.slot, RwPose::from(car.body));
            let wheels = (0..).zip(&car.wheels).filter(|(_, it)| it.attached);
            let wheels = wheels.map(move |(index, it)| part(RW_PART_WHEEL, slot, index, it.transform.into(), it.blur));
            let panels =
                (0..).zip(&car.panels).filter(|(_, it)| it.fixing != Fixing::Detached).map(move |(index, it)| {
                    part(RW_PART_PANEL, slot, index, it.transform.into(), (it.fixing == Fixing::Loose).into())
                });
            let lamps = (0..).zip(&car.lamps).map(move |(index, it)| {
                part(RW_PART_LAMP, slot, index, RwPose { position: it.position.into(), ..body }, it.lit.into())
            });
            let rider = car.rider.map(|rider| part(RW_PART_RIDER, slot, 0, rider.into(), 0.0));
            let tracks = (0..).zip(car.tracks.into_iter().flatten());
            let tracks = tracks.map(move |(index, run)| part(RW_PART_TRACK, slot, index, body, run));
            let own = [part(RW_PART_BODY, slot, car.model.into(), body, 0.0)];
            own.into_iter().chain(wheels).chain(panels).chain(lamps).chain(rider).chain(tracks)
        });
        let loose = presenter.bodies().iter().map(|it| part(RW_PART_LOOSE, it.id.slot, 0, it.transform.into(), 0.0));
        put_list((out, capacity, count), cars.chain(loose))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_presenter_dashboard(
    presenter: *const RwPresenter,
    slot: u32,
    out: *mut RwDashboard,
) -> RwStatus {
    call(|| {
        let it = shared(presenter)?
            .presenter
            .car(slot as usize)
            .and_then(|car| car.dashboard)
            .ok_or_else(|| no_car(slot))?;
        let lamps =
            [it.abs, it.tcs, it.esp, it.handbrake, it.low_fuel].into_iter().chain(it.indicators).chain(it.beams);
        let lamps = lamps.chain([it.low_range, it.locks[0], it.locks[1], it.retarder]);
        let lamps = lamps.rev().fold(0, |bits, lamp| bits << 1 | u32::from(lamp));
        let [fuel, nitrous, boost, charge] =
            [it.fuel, it.nitrous, it.boost, it.charge].map(|share| share.unwrap_or(-1.0));
        let (gear, speed, rpm, max_rpm) = (Gear::code(it.gear).into(), it.speed, it.rpm, it.max_rpm);
        put_sized(out, RwDashboard { size: 0, gear, speed, rpm, max_rpm, fuel, nitrous, boost, lamps, charge })
    })
}

/// At most 2,048.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_presenter_particles(
    presenter: *const RwPresenter,
    out: *mut RwParticle,
    capacity: usize,
    count: *mut usize,
) -> RwStatus {
    call(|| {
        let particles = shared(presenter)?.presenter.effects.particles().filter_map(|it| {
            let (kind, source) = match it.kind {
                ParticleKind::Surface(surface) => (0, surface.into()),
                ParticleKind::Spark => (1, 0),
                ParticleKind::Debris(slot) => (2, slot.into()),
                ParticleKind::Glass => (3, 0),
                ParticleKind::Smoke => (4, 0),
                ParticleKind::Flame => (5, 0),
                ParticleKind::NitrousFlame => (6, 0),
                _ => return None,
            };
            let (position, velocity) = (it.position.into(), it.velocity.into());
            Some(RwParticle { size: 0, kind, source, position, velocity, radius: it.size, opacity: it.opacity() })
        });
        put_list((out, capacity, count), particles)
    })
}

/// At most 4,096.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_presenter_skid_marks(
    presenter: *const RwPresenter,
    out: *mut RwSkidMark,
    capacity: usize,
    count: *mut usize,
) -> RwStatus {
    call(|| {
        let marks = shared(presenter)?.presenter.effects.marks().map(|it| {
            let ([a, b, c, d], [first_strength, last_strength]) = (it.corners.map(RwVec3::from), it.strength);
            RwSkidMark { size: 0, surface: it.surface.into(), a, b, c, d, first_strength, last_strength }
        });
        put_list((out, capacity, count), marks)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_presenter_cues(
    presenter: *const RwPresenter,
    out: *mut RwCue,
    capacity: usize,
    count: *mut usize,
) -> RwStatus {
    use Sound::*;
    const SOUNDS: [Sound; 15] = [
        Engine,
        Skid(0),
        Turbo,
        Nitrous,
        Wind,
        FlatTyre,
        Scrape,
        Impact,
        Glass,
        Shift,
        BlowOff,
        Backfire,
        Burst,
        Motor,
        Tracks,
    ];
    call(|| {
        let cues = shared(presenter)?.presenter.cues().iter().filter_map(|it| {
            let (sound, surface) = if let Skid(surface) = it.sound { (Skid(0), surface.into()) } else { (it.sound, 0) };
            let sound = SOUNDS.iter().position(|known| *known == sound)? as u32;
            Some(RwCue {
                size: 0,
                sound,
                slot: it.car.into(),
                surface,
                position: it.position.into(),
                volume: it.volume,
                pitch: it.pitch,
            })
        });
        put_list((out, capacity, count), cues)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_presenter_debug_lines(
    presenter: *const RwPresenter,
    world: *const RwWorld,
    out: *mut RwLine,
    capacity: usize,
    count: *mut usize,
) -> RwStatus {
    call(|| {
        let lines = shared(presenter)?.presenter.debug_lines(world_of(world)?).into_iter();
        put_list(
            (out, capacity, count),
            lines.map(|it| RwLine { size: 0, kind: it.kind as u32, from: it.from.into(), to: it.to.into() }),
        )
    })
}

/// Follows the car in a slot, and takes levels of detail from there. `mode` is from 0: chase, bonnet, bumper, wheel, orbit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_presenter_camera(
    presenter: *mut RwPresenter,
    world: *const RwWorld,
    slot: u32,
    mode: u32,
    seconds: f32,
    out: *mut RwViewpoint,
) -> RwStatus {
    use CameraMode::*;
    call(|| {
        let RwPresenter { presenter, camera, viewpoint } = exclusive(presenter)?;
        camera.mode = *[Chase, Bonnet, Bumper, Wheel, Orbit]
            .get(mode as usize)
            .ok_or_else(|| invalid("there is no such camera"))?;
        let it = camera.follow(presenter, world_of(world)?, slot as usize, seconds).ok_or_else(|| no_car(slot))?;
        presenter.eye = Some(it.position);
        *viewpoint = Some(it);
        let [position, target, up] = [it.position, it.target, it.up].map(RwVec3::from);
        put_sized(out, RwViewpoint { size: 0, field_of_view: it.field_of_view, position, target, up })
    })
}

/// `positions` has three floats for each vertex, measured from the ground under the car's centre of mass.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_dented_mesh_new(
    positions: *const f32,
    vertex_count: usize,
    out: *mut *mut RwDentedMesh,
) -> RwStatus {
    call(|| {
        give(out, RwDentedMesh(DentedMesh::new(items(positions.cast::<[f32; 3]>(), vertex_count)?.iter().copied())?))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_dented_mesh_free(mesh: *mut RwDentedMesh) {
    free(mesh);
}

/// Takes on a car's dents. Only if they have changed, it writes all `positions` and sets `changed` to 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_dented_mesh_update(
    mesh: *mut RwDentedMesh,
    world: *const RwWorld,
    car: RwCarId,
    positions: *mut f32,
    vertex_count: usize,
    changed: *mut u32,
) -> RwStatus {
    call(|| {
        let (mesh, car, positions) =
            (&mut exclusive(mesh)?.0, car_in(world_of(world)?, car)?, positions.cast::<[f32; 3]>());
        if vertex_count < mesh.positions().len() {
            return Err(Error(RwStatus::ShortBuffer, format!("the mesh has {} vertices", mesh.positions().len())));
        }
        items(positions.cast::<std::mem::MaybeUninit<[f32; 3]>>(), vertex_count)?;
        put(changed, 0)?;
        if mesh.dent(car.dents(), &car.def().damage) {
            mesh.positions().iter().enumerate().for_each(|(index, &place)| positions.add(index).write(place.into()));
            put(changed, 1)?;
        }
        Ok(())
    })
}
