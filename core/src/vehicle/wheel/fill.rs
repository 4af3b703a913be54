//! Putting a car's wheels on the lanes as a tick begins.

use super::batch::{Batch, Member, Tread, bundle_of};
use super::belts::Belts;
use super::bumps::Bumps;
use super::bundle::{Bundle, FORWARD, LEFT, MOST_DRIVE, MOST_GRIP, MOST_SPEED};
use super::patch::CRAWL;
use super::support::Support;
use super::suspension::{MOST_HUB_SPEED, MOST_JOLT};
use super::{GroundContact, HubState, WheelState};
use crate::body::LEVEL;
use crate::collision::{Profile, Scene};
use crate::fx;
use crate::math::lanes::LANES;
use crate::math::{Fx, Vec3};
use crate::solver::Substep;
use crate::vehicle::{CarState, Clock, Demand, Setup, Side, Surface};
use bytemuck::Zeroable;

/// The least and the most inertia of a wheel, as a share of the car's mass at its tread.
const RIM_MASSES: [Fx; 2] = [fx!(0.000125), fx!(3)];
/// The most damping of a surface, and of a suspension, for a substep.
const MOST_SURFACE_DAMPING: Fx = fx!(0.25);
const MOST_DAMPING: Fx = fx!(4);
/// The most that anything multiplies a tyre's curve by.
const MOST_GRIP_FACTOR: Fx = fx!(100);
/// A hub further than this from its ground's plane, in m, counts as this far.
const MOST_HEIGHT: Fx = fx!(24);
/// How long ABS takes to give a front wheel its whole split allowance, in s.
const SPLIT_RAMP: Fx = fx!(0.5);

/// One car, as its wheels need it.
pub(crate) struct Joining<'a> {
    pub(crate) slot: usize,
    pub(crate) state: &'a CarState,
    pub(crate) setup: Setup<'a>,
    /// Gravity along its own up, in m/s².
    pub(crate) gravity: Fx,
    /// The throttle that reaches its engine.
    pub(crate) throttle: Fx,
    /// One for each of its wheels.
    pub(crate) wheels: &'a [WheelState],
    pub(crate) hubs: &'a [HubState],
    pub(crate) demands: &'a [Demand],
    pub(crate) contacts: &'a [GroundContact],
}

/// What all cars of a batch share.
pub(crate) struct Surroundings<'a> {
    pub(crate) scene: &'a Scene<'a>,
    pub(crate) surfaces: &'a [Surface],
    pub(crate) profiles: &'a [Profile],
    pub(crate) substep: &'a Substep,
    pub(crate) clock: Clock,
}

impl Batch {
    /// Puts a car's wheels on the next lanes.
    pub(crate) fn add(&mut self, car: &Joining<'_>, around: &Surroundings<'_>) {
        let model = car.setup.model;
        let body = usize::from(car.state.body);
        let member = Member {
            slot: car.slot,
            body,
            model: car.state.model.into(),
            preset: car.setup.preset_index,
            first_lane: self.treads.len(),
            lane_count: 2 * model.axles.len(),
            basis: around.scene.placements[body].basis,
        };
        self.treads.resize(member.lanes().end, Tread::default());
        self.bundles.resize_with(member.lanes().end.div_ceil(LANES), Bundle::zeroed);

        let grounded = car.contacts.iter().filter(|contact| contact.ground.is_some()).count();
        for (index, first) in member.lanes().step_by(2).enumerate() {
            let bundle = bundle_of(&mut self.bundles, first);
            bundle.geometry.root_inverse_inertia.set_pair(first, model.root_inverse_inertia);
            bundle.geometry.grounded_count.set_pair(first, Fx::from_int(grounded.max(1) as i32));
            fill_axle(bundle, first, car, index, around.substep);
            for (at, wheel) in (first..).zip(model.axles[index].wheels.clone()) {
                self.add_wheel(at, &member, car, wheel, around);
            }
        }
        if model.def.tracks.is_some() {
            self.belts.push(Belts::new(self.cars.len(), &member, &mut self.bundles));
        }
        self.cars.push(member);
    }

    #[inline(always)]
    fn add_wheel(&mut self, at: usize, member: &Member, car: &Joining<'_>, wheel: usize, around: &Surroundings<'_>) {
        let GroundContact { place, undersize, ground, profile } = &car.contacts[wheel];
        let bundle = bundle_of(&mut self.bundles, at);
        // In the air a wheel keeps the default surface's damping.
        let surface = &around.surfaces[ground.map_or(0, |ground| ground.surface.into())];
        let corner = &car.setup.model.corners[car.setup.model.mounts[wheel].axle];
        let radius = corner.rolling_radius(place.radius - *undersize, car.wheels[wheel].load.get());
        let tread = Tread { radius, inverse_radius: radius.recip(), slip_threshold: surface.slip_threshold };
        self.treads[at] = tread;

        let geometry = &mut bundle.geometry;
        geometry.hub.set(at, place.hub);
        geometry.radius.set(at, place.radius);
        geometry.sine.set(at, place.heading.sine);
        geometry.cosine.set(at, place.heading.cosine);
        geometry.normal.set(at, ground.map_or(Vec3::Y, |ground| member.basis.to_local(ground.normal)));
        fill_hub(bundle, at, car, wheel, around);
        fill_rim(bundle, at, car, wheel, &tread, surface, around.substep);
        fill_brake(bundle, at, car, wheel, &tread, around);

        let Some(ground) = ground else { return };
        bundle.geometry.grounded.set(at, true);
        bundle.geometry.height.set(at, ground.height.limit(MOST_HEIGHT));
        fill_tyre(bundle, at, car, wheel, surface, around.substep);
        if let Some(profile) = profile {
            self.bumps.push(Bumps::new(at, &around.profiles[usize::from(*profile)], &member.basis, around.substep));
        }
        if ground.body != LEVEL {
            if !around.scene.model(ground.body).is_platform() && car.hubs[wheel].has_rolled != 0 {
                ease_onto(bundle, at, car, wheel, around);
            }
            self.supports.push(Support::new(at, member, car, wheel, ground, around.scene));
        }
    }
}

/// What both lanes of an axle share.
#[inline(always)]
fn fill_axle(
    Bundle { suspension, tyre, .. }: &mut Bundle,
    first: usize,
    car: &Joining<'_>,
    axle: usize,
    substep: &Substep,
) {
    let (def, corner) = (&car.setup.def.axle[axle], &car.setup.model.corners[axle]);
    let seconds = substep.seconds;
    let anti_roll = car.setup.anti_roll(axle);
    let least_damper = corner.least_damper(anti_roll);
    suspension.rest_load.set_pair(first, car.setup.model.axles[axle].rest_load * seconds);
    suspension.tyre_spring.set_pair(first, corner.tyre_spring * seconds);
    suspension.spring.set_pair(first, corner.spring * seconds);
    suspension.anti_roll.set_pair(first, anti_roll * seconds);
    for (column, damper) in suspension.damper.iter_mut().zip(corner.dampers) {
        column.set_pair(first, (damper.max(least_damper) * seconds).min(MOST_DAMPING));
    }
    suspension.preload.set_pair(first, corner.preload * seconds);
    suspension.bump.set_pair(first, def.bump);
    suspension.droop.set_pair(first, def.droop);
    suspension.fall.set_pair(first, (car.gravity * seconds).limit(MOST_JOLT));

    let curves = car.setup.tyre(axle);
    let own = &car.setup.def.tyre;
    tyre.most_anchor[FORWARD].set_pair(first, curves.holding_slip[FORWARD] * CRAWL);
    tyre.most_anchor[LEFT].set_pair(first, curves.holding_slip[LEFT] * CRAWL);
    tyre.camber_slip.set_pair(first, (own.camber_stiffness * curves.compliance).limit(Fx::ONE));
    tyre.relaxation_length.set_pair(first, own.relaxation_length);
}

#[inline(always)]
fn fill_hub(bundle: &mut Bundle, at: usize, car: &Joining<'_>, wheel: usize, around: &Surroundings<'_>) {
    let mount = &car.setup.model.mounts[wheel];
    let (def, corner) = (&car.setup.def.axle[mount.axle], &car.setup.model.corners[mount.axle]);
    let state = &car.hubs[wheel];
    bundle.suspension.unsprung_mass.set(at, corner.unsprung_mass);
    // The side force on a single wheel that leans pushes its hub up, which is how a bend loads a motorcycle's springs.
    let scrub =
        if mount.side == Side::Middle { -bundle.geometry.normal.get(at).x } else { mount.side.leftward(corner.scrub) };
    bundle.suspension.scrub.set(at, scrub);
    let rake = car.setup.model.axles[mount.axle].alignment.rake;
    if !rake.is_zero() {
        // Along a raked fork, the braking of the last tick pushes the hub up too.
        let pushing = (car.wheels[wheel].forward_force() * rake * around.substep.seconds).limit(MOST_GRIP);
        bundle.suspension.preload.set(at, bundle.suspension.preload.get(at) + pushing);
    }
    let travel = if state.has_rolled != 0 {
        car.wheels[wheel].travel.get()
    } else {
        corner.starting_travel(def, first_rise(&car.contacts[wheel], bundle.geometry.normal.get(at), around))
    };
    bundle.hub.travel.set(at, travel.clamp(-def.droop, def.bump));
    bundle.hub.speed.set(at, state.speed.get().limit(MOST_HUB_SPEED));
    bundle.hub.mount_speed.set(at, (state.mount_acceleration.get() * around.substep.seconds).limit(MOST_JOLT));
}

/// How far a wheel's ground, with its normal along the car's axes, would lift a rigid wheel as the tick begins.
#[cold]
fn first_rise(contact: &GroundContact, normal: Vec3, around: &Surroundings<'_>) -> Option<Fx> {
    let bump = contact.profile.map_or(Fx::ZERO, |profile| around.profiles[usize::from(profile)].heights[0]);
    Some((contact.place.radius - contact.ground?.height).div_within(normal.y, MOST_HEIGHT) + bump)
}

#[inline(always)]
fn fill_rim(
    Bundle { rim, tyre, .. }: &mut Bundle,
    at: usize,
    car: &Joining<'_>,
    wheel: usize,
    tread: &Tread,
    surface: &Surface,
    substep: &Substep,
) {
    let (model, state) = (car.setup.model, &car.wheels[wheel]);
    let per_square = tread.inverse_radius.squared();
    let inertia = model.axles[model.mounts[wheel].axle].inertia * car.setup.fitted.wheels.inertia;
    let mass = (inertia * per_square).clamp(RIM_MASSES[0], RIM_MASSES[1]);
    let most_speed = (WheelState::FASTEST * tread.radius).min(MOST_SPEED);
    rim.speed.set(at, (state.spin * tread.radius).limit(most_speed));
    rim.most_speed.set(at, most_speed);
    rim.mass.set(at, mass);
    if state.lost == 0 {
        rim.reaction.set(at, mass * tread.radius);
    }
    if surface.damping.is_positive() {
        let damping = surface.damping * (Fx::ONE - car.throttle) * model.inverse_mass * substep.seconds * per_square;
        rim.damping.set(at, damping.clamp(Fx::ZERO, MOST_SURFACE_DAMPING));
    }
    let motor = car.demands[wheel].drive;
    if !motor.is_zero() {
        rim.motor.set(at, (motor * tread.inverse_radius * substep.seconds).limit(MOST_DRIVE));
    }
    tyre.rolling_resistance.set(at, car.setup.def.tyre.rolling_resistance + surface.rolling_resistance);
}

#[inline(always)]
fn fill_brake(
    Bundle { brake, .. }: &mut Bundle,
    at: usize,
    car: &Joining<'_>,
    wheel: usize,
    tread: &Tread,
    around: &Surroundings<'_>,
) {
    let (demand, contact) = (&car.demands[wheel], &car.contacts[wheel]);
    if (demand.brake + demand.handbrake).is_zero() {
        return;
    }
    let seconds = around.substep.seconds;
    let at_tread = |torque: Fx| (torque * seconds * tread.inverse_radius).min(MOST_DRIVE);
    brake.asked.set(at, at_tread(demand.brake + demand.handbrake));
    let Some(slip) = demand.braking_slip.filter(|_| demand.handbrake.is_zero() && contact.ground.is_some()) else {
        return;
    };
    brake.regulated.set(at, true);
    brake.rolling_share.set(at, Fx::ONE - slip);
    brake.pedal.set(at, at_tread(demand.pedal.min(demand.brake)));

    let axle = &car.setup.model.axles[car.setup.model.mounts[wheel].axle];
    if axle.is_front {
        let twin = axle.wheels.start + axle.wheels.end - 1 - wheel;
        let eased_for = around.clock.seconds * i32::from(car.hubs[twin].eased_ticks);
        let allowance = car.setup.def.abs.split_allowance * eased_for.ramp(Fx::ZERO, SPLIT_RAMP);
        brake.split_allowance.set(at, allowance * axle.rest_load * seconds);
    }
}

#[inline(always)]
fn fill_tyre(
    Bundle { tyre, .. }: &mut Bundle,
    at: usize,
    car: &Joining<'_>,
    wheel: usize,
    surface: &Surface,
    substep: &Substep,
) {
    let (mount, state) = (&car.setup.model.mounts[wheel], &car.wheels[wheel]);
    let flat_grip = car.setup.def.axle[mount.axle].flat_grip[mount.side.index()];
    for (row, surface_grip) in [surface.forward_grip, surface.sideways_grip].into_iter().enumerate() {
        let factor = car.demands[wheel].grip[row] * surface_grip;
        tyre.grip_factor[row].set(at, if state.flat == 0 { factor } else { factor * flat_grip }.min(MOST_GRIP_FACTOR));
        tyre.impulse[row].set(at, (state.forces[1 + row].get() * substep.seconds).limit(MOST_GRIP));
        tyre.anchor[row].set(at, state.anchor[row].get().limit(CRAWL));
    }
    tyre.relaxed.set(at, car.hubs[wheel].side_slip.get().limit(MOST_SPEED));
    tyre.camber.set(at, car.contacts[wheel].place.camber);
    tyre.camber_gain.set(at, mount.side.leftward(car.setup.model.axles[mount.axle].alignment.camber_gain));
}

/// Lowers a loose body's ground for this tick, if the wheel finds itself further inside that than it can have rolled.
///
/// Only the tread feels a body, so one can slide or be spawned into a wheel from the side. The tyre's spring would then
/// throw both apart with energy that nothing paid for.
#[cold]
fn ease_onto(bundle: &mut Bundle, at: usize, car: &Joining<'_>, wheel: usize, around: &Surroundings<'_>) {
    /// How fast the wheel is let onto it, in m/s.
    const EASING: Fx = fx!(1.2);
    let (state, contact) = (&car.wheels[wheel], &car.contacts[wheel]);
    let normal = bundle.geometry.normal.get(at);
    let Some(rise) = first_rise(contact, normal, around) else { return };
    let corner = &car.setup.model.corners[car.setup.model.mounts[wheel].axle];
    let reached = state.travel.get() + corner.squash_beyond_rest(state.normal_force());
    let excess = (rise - reached - EASING * around.clock.seconds).max(Fx::ZERO);
    let height = bundle.geometry.height.get(at) + excess * normal.y;
    bundle.geometry.height.set(at, height.limit(MOST_HEIGHT));
}
