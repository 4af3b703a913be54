//! Reading a world.

use crate::call::*;
use crate::types::*;
use rewheel_core::geometry::Ray;
use rewheel_core::math::Fx;
use rewheel_core::world::{Body, BodyId, Car, World};
use serde_json::json;

/// A world to read: a simulation's, a session's, a playback's or a turn's.
pub struct RwWorld(());

pub(crate) fn lend_world(world: Option<&World>) -> *const RwWorld {
    world.map_or(std::ptr::null(), |world| std::ptr::from_ref(world).cast())
}

pub(crate) unsafe fn world_of<'a>(world: *const RwWorld) -> Outcome<&'a World> {
    shared(world.cast())
}

pub(crate) fn car_in(world: &World, id: RwCarId) -> Outcome<Car<'_>> {
    let car = world.car(id.slot.into()).filter(|car| car.id().generation == id.generation);
    car.ok_or_else(|| Error(RwStatus::StaleId, format!("there is no car {id:?}")))
}

pub(crate) fn body_in(world: &World, RwBodyId { slot, generation }: RwBodyId) -> Outcome<Body<'_>> {
    let id = BodyId { slot, generation };
    world.body(id).ok_or_else(|| Error(RwStatus::StaleId, format!("there is no body {id:?}")))
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwWorldInfo {
    pub size: u32,
    pub tick: u32,
    /// Printed as 16 hex digits, it is the one that `rewheel` prints.
    pub checksum: u64,
    pub tick_rate: u32,
    /// One more than the highest slot with a car.
    pub car_slots: u32,
    /// Negative during the countdown.
    pub race_clock: f64,
    pub gravity: RwVec3,
    /// 1 once the game has ended the round, or the race is over.
    pub is_over: u32,
    pub preset: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwCar {
    pub size: u32,
    pub id: RwCarId,
    pub body: RwBodyId,
    pub model: u32,
    /// Of its centre of mass.
    pub pose: RwPose,
    pub velocity: RwVec3,
    pub angular_velocity: RwVec3,
    /// Along its forward axis.
    pub speed: f64,
    pub rpm: f64,
    /// For force feedback, in N m to the right.
    pub steering_torque: f64,
    /// From 0 to 1.
    pub damage: f64,
    /// Litres, and a share of the tank; -1 without a tank.
    pub fuel: f64,
    pub nitrous: f64,
    /// Of the present lap, the best and the whole race; -1 where there is none.
    pub lap_time: f64,
    pub best_lap: f64,
    pub finish_time: f64,
    pub laps: u32,
    /// From 1; 0 outside a race.
    pub place: u32,
    /// -1 is reverse, and 0 neutral or park.
    pub gear: i32,
    /// Of the last step.
    pub input: RwInput,
    /// Of the battery, from 0 to 1; -1 without one.
    pub charge: f64,
    /// Of the steered wheels, in radians to the left.
    pub steering_angle: f64,
    /// The turbo's, from 0 to 1.
    pub boost: f64,
    /// To the checkpoint that it must pass next; both are -1 outside a race.
    pub checkpoint_distance: f64,
    pub checkpoint: i32,
    /// Its seat, and the slots of the car that tows it and of its trailer; -1 where there is none.
    pub seat: i32,
    pub towed_by: i32,
    pub trailer: i32,
    /// From bit 0: engine running, ghost, taken out, retired, finished, repairing, off the road, going the wrong way.
    pub flags: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwWheel {
    pub size: u32,
    /// An index into the surfaces; -1 in the air.
    pub surface: i32,
    /// From the centre of mass, along the car's axes.
    pub hub: RwVec3,
    pub spin: f64,
    pub load: f64,
    pub forward_force: f64,
    pub leftward_force: f64,
    pub slip: f64,
    pub travel: f64,
    pub steer_angle: f64,
    pub radius: f64,
    pub flat: u32,
    pub detached: u32,
    /// The tyre's, in degrees Celsius and from 0 to 1; 0 where the car does not keep them.
    pub temperature: f64,
    pub wear: f64,
    /// In radians to the left.
    pub camber: f64,
    /// Where it touches, in the world; all zeros in the air and under physics 1.
    pub point: RwVec3,
    pub normal: RwVec3,
    pub ground: RwBodyId,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwBody {
    pub size: u32,
    pub id: RwBodyId,
    /// 1 for a car, 2 a prop, 3 a panel and 4 a wheel.
    pub kind: u32,
    /// For a prop; otherwise -1.
    pub model: i32,
    /// Where to draw it.
    pub pose: RwPose,
    pub velocity: RwVec3,
    pub angular_velocity: RwVec3,
    /// Of a box around it.
    pub extent: RwVec3,
    /// 0 for a platform.
    pub mass: f64,
    /// The car that it is, or came off.
    pub car: RwCarId,
    pub layers: u32,
    pub mask: u32,
    pub is_asleep: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RwHit {
    pub size: u32,
    /// 0 if the ray met nothing.
    pub hit: u32,
    pub distance: f64,
    pub point: RwVec3,
    pub normal: RwVec3,
    pub surface: u32,
    pub body: RwBodyId,
}

pub(crate) fn describe(car: Car<'_>) -> RwCar {
    let (known, racer) = (|value: Option<Fx>| value.map_or(-1.0, Fx::to_f64), car.racer());
    let index = |index: Option<usize>| index.map_or(-1, |index| index as i32);
    let flags = [
        car.is_engine_running(),
        car.is_ghost(),
        car.is_taken_out(),
        car.is_retired(),
        car.finished(),
        car.is_repairing(),
        racer.is_some_and(|racer| racer.is_off_road()),
        racer.is_some_and(|racer| racer.is_going_the_wrong_way()),
    ];
    RwCar {
        size: 0,
        id: car.id().into(),
        body: car.body().into(),
        model: car.model().into(),
        pose: car.pose().into(),
        velocity: car.velocity().into(),
        angular_velocity: car.angular_velocity().into(),
        speed: car.speed().to_f64(),
        rpm: car.rpm().to_f64(),
        steering_torque: car.steering_torque().to_f64(),
        damage: car.damage().to_f64(),
        fuel: known(car.fuel()),
        nitrous: known(car.nitrous()),
        lap_time: known(car.lap_time()),
        best_lap: known(racer.and_then(|racer| racer.best_lap())),
        finish_time: known(racer.and_then(|racer| racer.finish_time())),
        laps: racer.map_or(0, |racer| racer.laps().into()),
        place: car.place().unwrap_or(0) as u32,
        gear: car.gear().into(),
        input: bytemuck::cast(car.input()),
        charge: known(car.charge()),
        steering_angle: car.steering_angle().to_f64(),
        boost: car.boost().to_f64(),
        checkpoint_distance: known(racer.map(|racer| racer.distance_to_checkpoint())),
        checkpoint: index(racer.map(|racer| racer.next_checkpoint())),
        seat: index(car.seat().map(|seat| seat.number().into())),
        towed_by: index(car.towed_by()),
        trailer: index(car.trailer()),
        flags: flags.into_iter().rev().fold(0, |bits, flag| bits << 1 | u32::from(flag)),
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_world_info(world: *const RwWorld, out: *mut RwWorldInfo) -> RwStatus {
    call(|| {
        let world = world_of(world)?;
        let info = RwWorldInfo {
            size: 0,
            tick: world.tick(),
            checksum: world.checksum().0,
            tick_rate: world.definitions().content().tick_rate.into(),
            car_slots: world.car_slots() as u32,
            race_clock: world.race_clock().to_f64(),
            gravity: world.gravity().into(),
            is_over: world.is_over().into(),
            preset: world.preset().into(),
        };
        put_sized(out, info)
    })
}

/// What the indices of its content stand for, as JSON: `cars`, `props`, `triggers`, `presets`, `surfaces` and
/// `components`, each a list of names, and the content's `hash`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_world_names(world: *const RwWorld, out: *mut *mut RwBuffer) -> RwStatus {
    call(|| {
        let definitions = world_of(world)?.definitions();
        let content = definitions.content();
        let names = json!({
            "cars": Vec::from_iter(content.cars.iter().map(|it| &it.name)),
            "props": Vec::from_iter(content.props.iter().map(|it| &it.name)),
            "triggers": Vec::from_iter(content.triggers.iter().map(|it| &it.name)),
            "presets": Vec::from_iter(content.presets.iter().map(|it| &it.name)),
            "surfaces": Vec::from_iter(content.surfaces.iter().map(|it| &it.name)),
            "components": Vec::from_iter(content.components.iter().map(|it| &it.version().name)),
            "hash": definitions.hash().to_string(),
        });
        give_bytes(out, names.to_string())
    })
}

/// Every car, by slot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_world_cars(
    world: *const RwWorld,
    out: *mut RwCar,
    capacity: usize,
    count: *mut usize,
) -> RwStatus {
    call(|| put_list((out, capacity, count), world_of(world)?.cars().map(describe)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_world_car(world: *const RwWorld, car: RwCarId, out: *mut RwCar) -> RwStatus {
    call(|| put_sized(out, describe(car_in(world_of(world)?, car)?)))
}

/// A car's wheels, axle by axle from the front, left before right. It has at most 24.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_world_wheels(
    world: *const RwWorld,
    car: RwCarId,
    out: *mut RwWheel,
    capacity: usize,
    count: *mut usize,
) -> RwStatus {
    call(|| {
        let car = car_in(world_of(world)?, car)?;
        let wheels = car.wheels().enumerate().map(|(index, wheel)| (wheel, car.wheel_contact(index)));
        let wheels = wheels.map(|(wheel, contact)| RwWheel {
            size: 0,
            surface: wheel.surface.map_or(-1, i32::from),
            hub: wheel.hub.into(),
            spin: wheel.spin.to_f64(),
            load: wheel.load.to_f64(),
            forward_force: wheel.force[0].to_f64(),
            leftward_force: wheel.force[1].to_f64(),
            slip: wheel.slip.to_f64(),
            travel: wheel.travel.to_f64(),
            steer_angle: wheel.steer_angle.to_f64(),
            radius: wheel.radius.to_f64(),
            flat: wheel.flat.into(),
            detached: wheel.detached.into(),
            temperature: wheel.temperature.map_or(0.0, Fx::to_f64),
            wear: wheel.wear.map_or(0.0, Fx::to_f64),
            camber: wheel.camber.to_f64(),
            point: contact.map(|it| it.point.into()).unwrap_or_default(),
            normal: contact.map(|it| it.normal.into()).unwrap_or_default(),
            ground: contact.and_then(|it| it.body).unwrap_or_default().into(),
        });
        put_list((out, capacity, count), wheels)
    })
}

/// Every body, by slot: cars, props and debris.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_world_bodies(
    world: *const RwWorld,
    out: *mut RwBody,
    capacity: usize,
    count: *mut usize,
) -> RwStatus {
    call(|| {
        let bodies = world_of(world)?.bodies().map(|body| RwBody {
            size: 0,
            id: body.id().into(),
            kind: body.kind() as u32,
            model: body.prop_model().map_or(-1, i32::from),
            pose: body.origin().into(),
            velocity: body.velocity().into(),
            angular_velocity: body.angular_velocity().into(),
            extent: body.size().into(),
            mass: body.mass().to_f64(),
            car: body.car().map(RwCarId::from).unwrap_or_default(),
            layers: body.layers().into(),
            mask: body.mask().into(),
            is_asleep: body.is_asleep().into(),
        });
        put_list((out, capacity, count), bodies)
    })
}

/// The first thing that a ray meets. It passes out of a solid that it starts in.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_world_cast_ray(
    world: *const RwWorld,
    origin: RwVec3,
    direction: RwVec3,
    length: f64,
    out: *mut RwHit,
) -> RwStatus {
    call(|| {
        let hit = world_of(world)?.cast_ray(&Ray::new(origin.fixed()?, direction.fixed()?, fixed(length)?));
        put_sized(out, hit.map(RwHit::from).unwrap_or_default())
    })
}

/// Lends the state of the component with an index: of the car in a slot, or of the world for slot -1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_world_component_state(
    world: *const RwWorld,
    component: u8,
    slot: i32,
    bytes: *mut *const u8,
    length: *mut usize,
) -> RwStatus {
    call(|| {
        let state = world_of(world)?.component_bytes(component, slot.try_into().ok());
        let state = state.ok_or_else(|| Error(RwStatus::StaleId, "there is no such component or car".into()))?;
        lend(state, bytes, length)
    })
}

/// The same for a seat.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_world_component_seat_state(
    world: *const RwWorld,
    component: u8,
    seat: u32,
    bytes: *mut *const u8,
    length: *mut usize,
) -> RwStatus {
    call(|| {
        let state = world_of(world)?.component_seat_bytes(component, seat as usize);
        lend(state.ok_or_else(|| Error(RwStatus::StaleId, "there is no such component or seat".into()))?, bytes, length)
    })
}

/// Lends a component's settings, as JSON without a zero after it. They may come from a stranger's file, so check them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_world_component_settings(
    world: *const RwWorld,
    name: *const std::ffi::c_char,
    bytes: *mut *const u8,
    length: *mut usize,
) -> RwStatus {
    call(|| {
        let (content, name) = (world_of(world)?.definitions().content(), text(name)?);
        let index =
            content.component_index(name).ok_or_else(|| invalid(format_args!("there is no component {name:?}")))?;
        lend(content.components[usize::from(index)].raw_settings(), bytes, length)
    })
}

/// Its whole state, as bytes that every later release reads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_world_snapshot(world: *const RwWorld, out: *mut *mut RwBuffer) -> RwStatus {
    call(|| give_bytes(out, world_of(world)?.save().to_bytes()))
}
