//! The cars' wheels on the way into and out of the solver.

use super::cars::Demands;
use super::contacts::NarrowPhase;
use super::sleep::Activity;
use crate::body::BodyState;
use crate::buffer::grow;
use crate::collision::wheel::travel_of;
use crate::collision::{Ground, Profile, Scene, WheelPath, WheelQuery};
use crate::damage::{DamageState, DamageTables};
use crate::fx;
use crate::geometry::Polygon;
use crate::math::{Fx, Lanes, Quat, Vec3};
use crate::solver::{Motion, Wheels, roll_apart};
use crate::vehicle::{
    Batch, CarState, Carrier, Components, GroundContact, HubState, Joining, Notice, Outcome, Rolling, Setup,
    Surroundings, WheelPlace, WheelState,
};
use crate::world::capacity;
use crate::world::definitions::Definitions;
use crate::world::event::{EventKind, EventLog};
use alloc::vec::Vec;

/// Cars that roll alone are solved this many lanes at a time, which stay in the processor's first cache.
const BATCH_LANES: usize = 32;

/// The scratch of the wheels.
#[derive(Clone, Debug, Default)]
pub(crate) struct WheelBuffers {
    /// By row of the wheels.
    contacts: Vec<GroundContact>,
    profiles: Vec<Profile>,
    /// By car slot: gravity along its own up.
    gravities: Vec<Fx>,
    batch: Batch,
    polygon: Polygon,
}

impl WheelBuffers {
    /// Gives each car and wheel its row, and takes the memory that a crash needs.
    #[inline]
    fn fit(&mut self, cars: usize, wheels: usize) {
        /// More corners than most faces have.
        const CORNERS: usize = 32;
        if self.contacts.len() != wheels || self.gravities.len() != cars {
            self.contacts.resize_with(wheels, GroundContact::default);
            self.gravities.resize(cars, Fx::ZERO);
            grow(&mut self.profiles, wheels);
            grow(&mut self.polygon.corners, CORNERS);
            self.batch.reserve(cars, wheels);
        }
    }
}

/// What the wheels work with.
pub(crate) struct WheelStage<'a> {
    pub(crate) definitions: &'a Definitions,
    pub(crate) scene: &'a Scene<'a>,
    pub(crate) activity: &'a [Activity],
    /// The index of the world's preset.
    pub(crate) preset: u8,
    pub(crate) lanes: Lanes,
    pub(crate) cars: &'a mut [CarState],
    pub(crate) wheels: &'a mut [WheelState],
    pub(crate) hubs: &'a mut [HubState],
    pub(crate) demands: &'a mut Demands,
    pub(crate) buffers: &'a mut WheelBuffers,
}

/// Finds the ground under each wheel, flattens the tyres that meet spikes, and hands each car's body the pushes of its
/// systems.
pub(crate) fn find_ground(
    stage: &mut WheelStage<'_>,
    damage: DamageTables<'_>,
    narrow_phase: &mut NarrowPhase,
    motions: &mut [Motion],
    events: &mut EventLog,
) {
    stage.buffers.fit(stage.cars.len(), stage.wheels.len());
    stage.buffers.profiles.clear();
    for slot in 0..stage.cars.len() {
        if stage.activity_of(slot) == Activity::Idle {
            continue;
        }
        let body = usize::from(stage.cars[slot].body);
        let (basis, push) = (&stage.scene.placements[body].basis, &stage.demands.cars[slot].push);
        let motion = &mut motions[body];
        stage.buffers.gravities[slot] = basis.y.dot(motion.acceleration);
        motion.acceleration += basis.to_world(push.linear);
        motion.angular_acceleration += push.angular;

        let damage = damage.of(slot);
        let report = &mut |notice| events.report(EventKind::from_notice(slot as u16, notice));
        find_ground_contacts(stage, slot, damage.as_ref(), narrow_phase, report);
    }
}

fn find_ground_contacts(
    stage: &mut WheelStage<'_>,
    slot: usize,
    damage: Option<&DamageState>,
    NarrowPhase { nearby, neighbours, .. }: &mut NarrowPhase,
    report: &mut dyn FnMut(Notice),
) {
    let sampling = &stage.definitions.samplings[usize::from(stage.activity_of(slot) == Activity::Touching)];
    let WheelStage { definitions, scene, preset, cars, wheels, hubs, demands, buffers, .. } = stage;
    let car = &cars[slot];
    let setup = definitions.catalogue.setup(car, *preset);
    let (body, _, placement) = scene.body(car.body);
    let carrier = Carrier::new(&setup, body, placement, sampling);
    let nearby = &mut nearby[usize::from(car.body)];
    scene.scenery.refresh(nearby, &carrier.within, placement.travel, capacity::NEARBY);
    let mut query = WheelQuery::new(scene, car.body, nearby, neighbours, &mut buffers.polygon);
    let punctures = definitions.has_spikes && setup.running.contains(Components::PUNCTURES);

    for (index, row) in car.wheels(setup.model).enumerate() {
        let wheel = &mut wheels[row];
        let fault = damage.map(|damage| damage.fault(index, setup.model.mounts[index].side));
        let place = WheelPlace::new(&setup, index, demands.wheels[row].heading, wheel.flat != 0, fault);
        let contact = &mut buffers.contacts[row];
        *contact = GroundContact { place, ..GroundContact::default() };
        if wheel.lost != 0 || !setup.running.contains(Components::WHEELS) {
            continue;
        }
        let path = carrier.path(index, wheel, &hubs[row], contact);
        let mut profile = None;
        contact.ground = query.ground(&path, &mut profile);
        let Some(ground) = &contact.ground else { continue };
        if punctures && wheel.flat == 0 && meets_spikes(definitions, &mut query, &path, ground, profile.as_ref()) {
            wheel.flat = 1;
            report(Notice::TyreDeflated(index as u8));
        }
        if let Some(profile) = profile {
            contact.profile = Some(buffers.profiles.len() as u16);
            buffers.profiles.push(profile);
        }
        let crown = setup.def.axle[setup.model.mounts[index].axle].crown_radius;
        if crown.is_positive() {
            contact.roll_onto_shoulder(crown, &placement.basis);
        }
    }
}

/// Whether a wheel touches a surface that flattens tyres, anywhere along its path.
fn meets_spikes(
    definitions: &Definitions,
    query: &mut WheelQuery<'_>,
    path: &WheelPath<'_>,
    ground: &Ground,
    profile: Option<&Profile>,
) -> bool {
    let deflates = |surface: u8| definitions.catalogue.surfaces[usize::from(surface)].deflates;
    let travel = path.travel - travel_of(query.scene, ground.body);
    let at_end = Ground { height: ground.height + ground.normal.dot(travel), ..*ground };
    let sampled = profile.is_some_and(|profile| profile.surfaces.into_iter().flatten().any(deflates));
    at_end.height < path.probe.radius + path.probe.droop
        && (deflates(ground.surface) || sampled || query.crosses(&path.probe, &at_end, travel, deflates))
}

impl<'a> WheelStage<'a> {
    /// That of the car in a slot; idle if there is none.
    #[inline]
    fn activity_of(&self, slot: usize) -> Activity {
        let car = &self.cars[slot];
        if car.exists() { self.activity[usize::from(car.body)] } else { Activity::Idle }
    }

    /// Puts the car in a slot into the batch.
    fn add(&mut self, slot: usize, touching: bool) {
        let (definitions, state) = (self.definitions, &self.cars[slot]);
        let setup: Setup<'_> = definitions.catalogue.setup(state, self.preset);
        let rows = state.wheels(setup.model);
        let WheelBuffers { contacts, profiles, gravities, batch, .. } = &mut *self.buffers;
        let car = Joining {
            slot,
            state,
            setup,
            gravity: gravities[slot],
            throttle: self.demands.cars[slot].throttle,
            wheels: &self.wheels[rows.clone()],
            hubs: &self.hubs[rows.clone()],
            demands: &self.demands.wheels[rows.clone()],
            contacts: &contacts[rows],
        };
        let around = Surroundings {
            scene: self.scene,
            surfaces: &definitions.catalogue.surfaces,
            profiles,
            substep: &definitions.substeps[usize::from(touching)],
            clock: definitions.clock,
        };
        batch.add(&car, &around);
    }

    /// The batch, for the solver.
    fn rolling(&mut self, touching: bool, motions: &[Motion]) -> Rolling<'_> {
        let Definitions { catalogue, substeps, samplings, .. } = self.definitions;
        self.buffers.batch.weigh_supports(motions, &substeps[usize::from(touching)]);
        let sampling = &samplings[usize::from(touching)];
        Rolling::new(&mut self.buffers.batch, catalogue, &mut self.demands.cars, sampling, self.lanes)
    }

    /// Writes a solved batch into the state.
    fn store(&mut self, touching: bool, motions: &[Motion]) {
        let Definitions { catalogue, substeps, clock, .. } = self.definitions;
        let WheelBuffers { contacts, batch, .. } = &mut *self.buffers;
        let (cars, wheels, hubs) = (&mut *self.cars, &mut *self.wheels, &mut *self.hubs);
        let outcome = Outcome { cars, wheels, hubs, demands: &self.demands.cars, contacts, catalogue, clock: *clock };
        batch.store(outcome, self.lanes, motions, &substeps[usize::from(touching)]);
    }
}

/// Solves the cars that only their wheels connect to the level.
pub(crate) fn solve_rolling(stage: &mut WheelStage<'_>, motions: &mut [Motion]) {
    let substep = &stage.definitions.substeps[0];
    let mut slots = 0..stage.cars.len();
    while !slots.is_empty() {
        // A car takes two lanes or more.
        let mut bodies = [0; BATCH_LANES / 2];
        let mut count = 0;
        stage.buffers.batch.clear();
        while stage.buffers.batch.lane_count() < BATCH_LANES
            && let Some(slot) = slots.next()
        {
            if stage.activity_of(slot) == Activity::Rolling {
                stage.add(slot, false);
                bodies[count] = stage.cars[slot].body;
                count += 1;
            }
        }
        let wheels = stage.rolling(false, motions);
        roll_apart(&bodies[..count], wheels, motions, substep);
        stage.store(false, motions);
    }
}

/// The wheels of all other cars, to be solved with the bodies that touch.
pub(crate) fn touching_wheels<'a>(stage: &'a mut WheelStage<'_>, motions: &[Motion]) -> impl Wheels + use<'a> {
    stage.buffers.batch.clear();
    for slot in 0..stage.cars.len() {
        if stage.activity_of(slot) == Activity::Touching {
            stage.add(slot, true);
        }
    }
    stage.rolling(true, motions)
}

/// Writes what the solver found for those into the state.
pub(crate) fn store_touching(stage: &mut WheelStage<'_>, motions: &[Motion]) {
    stage.store(true, motions);
}

/// Gives each car the opposite of the momentum that its turn gave its hubs, which move along its own up.
///
/// Within a tick the wheels are solved along the axes that the car began it with, so all of that turn counts here.
pub(crate) fn swing_hubs(stage: &WheelStage<'_>, motions: &mut [Motion]) {
    let WheelStage { definitions, scene, cars, hubs, .. } = stage;
    for (_, car) in cars.iter().enumerate().filter(|&(slot, _)| stage.activity_of(slot) != Activity::Idle) {
        let (model, body) = (&definitions.catalogue.cars[usize::from(car.model)], usize::from(car.body));
        let wheels = hubs[car.wheels(model)].iter().zip(&model.mounts);
        let momentum: Fx = wheels.map(|(hub, mount)| hub.speed.get() * model.corners[mount.axle].unsprung_mass).sum();
        let tilt = Quat::from_turn(motions[body].turned).basis().y - Vec3::Y;
        motions[body].velocity -= scene.placements[body].basis.to_world(tilt * momentum);
    }
}

/// Stops each car that has all but come to rest on its wheels, so that rounding cannot make it creep or tremble.
pub(crate) fn settle(stage: &mut WheelStage<'_>, motions: &mut [Motion]) {
    /// The greatest speed, in m/s, and spin, in rad/s, that count as rest.
    const REST: Fx = fx!(0.0001);
    let is_still = |velocity: Vec3, spin: Vec3| velocity.largest() < REST && spin.largest() < REST;
    for slot in (0..stage.cars.len()).filter(|&slot| stage.cars[slot].exists()) {
        let car = &stage.cars[slot];
        let (before, motion): (&BodyState, _) =
            (&stage.scene.bodies[usize::from(car.body)], &mut motions[usize::from(car.body)]);
        if !is_still(before.velocity, before.spin) || !is_still(motion.velocity, motion.spin) {
            continue;
        }
        let wheels = &mut stage.wheels[car.wheels(&stage.definitions.catalogue.cars[usize::from(car.model)])];
        if wheels.iter().any(|wheel| wheel.surface().is_some()) {
            [motion.velocity, motion.spin, motion.moved, motion.turned] = [Vec3::ZERO; 4];
            for wheel in wheels.iter_mut().filter(|wheel| wheel.spin.abs() < REST * 10) {
                wheel.spin = Fx::ZERO;
            }
        }
    }
}
