//! Putting a car's wheels on the lanes as a tick begins.

use super::arrival::{ease_onto, first_rise};
use super::batch::{Batch, Member, Surroundings, Tread, bundle_of};
use super::belts::Belts;
use super::bumps::Bumps;
use super::bundle::{Bundle, FORWARD, LEFT, MOST_DRIVE, MOST_GRIP, MOST_HEIGHT, MOST_SPEED, Stored};
use super::patch::CRAWL;
use super::support::Support;
use super::suspension::MOST_JOLT;
use super::{Corner, GroundContact, HubState, WheelState};
use crate::body::LEVEL;
use crate::fx;
use crate::math::lanes::LANES;
use crate::math::{CoarseBasis, Fx, Vec3};
use crate::solver::Substep;
use crate::vehicle::{AxleDef, AxleModel, CarState, Demand, Setup, Side, Surface};
use bytemuck::Zeroable;

/// The least and the most inertia of a wheel, as a share of the car's mass at its tread.
const RIM_MASSES: [Fx; 2] = [fx!(0.000125), fx!(3)];
/// The most damping of a surface, and of a suspension, for a substep.
const MOST_SURFACE_DAMPING: Fx = fx!(0.25);
const MOST_DAMPING: Fx = fx!(4);
/// The most that anything multiplies a tyre's curve by.
const MOST_GRIP_FACTOR: Fx = fx!(100);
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

/// One axle of a joining car.
struct Axle<'a> {
    def: &'a AxleDef,
    model: &'a AxleModel,
    corner: &'a Corner,
    /// That of each wheel as it is fitted, per unit of the car's mass.
    inertia: Fx,
}

/// One wheel of a joining car.
struct Wheel<'a> {
    /// Among its car's.
    index: usize,
    side: Side,
    axle: &'a Axle<'a>,
    state: &'a WheelState,
    hub: &'a HubState,
    demand: &'a Demand,
    contact: &'a GroundContact,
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
            basis: CoarseBasis::new(&around.scene.placements[body].basis),
        };
        self.treads.resize(member.lanes().end, Tread::default());
        self.bundles.resize_with(member.lanes().end.div_ceil(LANES), Bundle::zeroed);

        let grounded = car.contacts.iter().filter(|contact| contact.ground.is_some()).count();
        for (index, ((def, axle), corner)) in model.def.axle.iter().zip(&model.axles).zip(&model.corners).enumerate() {
            let first = member.first_lane + 2 * index;
            let axle = &Axle { def, model: axle, corner, inertia: axle.inertia * car.setup.fitted.wheels.inertia };
            let bundle = bundle_of(&mut self.bundles, first);
            bundle.geometry.root_inverse_inertia.set_pair(first, model.root_inverse_inertia);
            bundle.geometry.grounded_count.set_pair(first, Fx::from_int(grounded.max(1) as i32));
            fill_axle(bundle, first, car, axle, car.setup.anti_roll(index), around.substep);
            for (at, index) in (first..).zip(axle.model.wheels.clone()) {
                let (state, hub) = (&car.wheels[index], &car.hubs[index]);
                let (demand, contact) = (&car.demands[index], &car.contacts[index]);
                let wheel = Wheel { index, side: model.mounts[index].side, axle, state, hub, demand, contact };
                self.add_wheel(at, &member, car, &wheel, around);
            }
        }
        if model.def.tracks.is_some() {
            self.belts.push(Belts::new(self.cars.len(), &member, &mut self.bundles));
        }
        self.cars.push(member);
    }

    #[inline(always)]
    fn add_wheel(
        &mut self,
        at: usize,
        member: &Member,
        car: &Joining<'_>,
        wheel: &Wheel<'_>,
        around: &Surroundings<'_>,
    ) {
        let GroundContact { place, undersize, ground, profile } = wheel.contact;
        let bundle = bundle_of(&mut self.bundles, at);
        // In the air a wheel keeps the default surface's damping.
        let surface = &around.surfaces[ground.as_ref().map_or(0, |ground| ground.surface.into())];
        let radius = wheel.axle.corner.rolling_radius(place.radius - *undersize, wheel.state.load.get());
        let tread = Tread { radius, inverse_radius: radius.recip(), slip_threshold: surface.slip_threshold };
        self.treads[at] = tread;

        let geometry = &mut bundle.geometry;
        geometry.hub.set(at, place.hub);
        geometry.radius.set(at, place.radius);
        geometry.sine.set(at, place.heading.sine);
        geometry.cosine.set(at, place.heading.cosine);
        geometry.normal.set(at, ground.as_ref().map_or(Vec3::Y, |ground| member.basis.to_local::<31>(ground.normal)));
        fill_stored(&mut bundle.stored, at, wheel);
        fill_hub(bundle, at, wheel, around);
        fill_rim(bundle, at, car, wheel, &tread, surface, around.substep);
        fill_brake(bundle, at, car, wheel, &tread, around);

        let Some(ground) = ground else { return };
        bundle.geometry.grounded.set(at, true);
        bundle.geometry.height.set(at, ground.height.limit(MOST_HEIGHT));
        fill_tyre(bundle, at, wheel, surface);
        if let Some(profile) = profile {
            self.bumps.push(Bumps::new(at, &around.profiles[usize::from(*profile)], &member.basis, around.substep));
        }
        if ground.body != LEVEL {
            if !around.scene.model(ground.body).is_platform() && wheel.hub.has_rolled != 0 {
                ease_onto(bundle, at, wheel.contact, wheel.state, wheel.axle.corner, around);
            }
            self.supports.push(Support::new(at, member, car, wheel.index, ground, around.scene));
        }
    }
}

/// What both lanes of an axle share.
#[inline(always)]
fn fill_axle(
    Bundle { suspension, tyre, .. }: &mut Bundle,
    first: usize,
    car: &Joining<'_>,
    Axle { def, model, corner, .. }: &Axle<'_>,
    anti_roll: Fx,
    substep: &Substep,
) {
    let seconds = substep.seconds;
    let least_damper = corner.least_damper(anti_roll);
    suspension.rest_load.set_pair(first, model.rest_load * seconds);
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

    let curves = car.setup.preset.tyre(model);
    let own = &car.setup.def.tyre;
    tyre.most_anchor[FORWARD].set_pair(first, curves.holding_slip[FORWARD] * CRAWL);
    tyre.most_anchor[LEFT].set_pair(first, curves.holding_slip[LEFT] * CRAWL);
    tyre.camber_slip.set_pair(first, (own.camber_stiffness * curves.compliance).limit(Fx::ONE));
    tyre.relaxation_length.set_pair(first, own.relaxation_length);
}

#[inline(always)]
fn fill_stored(stored: &mut Stored, at: usize, Wheel { state, hub, .. }: &Wheel<'_>) {
    stored.travel.set_packed(at, state.travel);
    stored.hub_speed.set_packed(at, hub.speed);
    stored.mount_acceleration.set_packed(at, hub.mount_acceleration);
    stored.side_slip.set_packed(at, hub.side_slip);
    for row in [FORWARD, LEFT] {
        stored.grip[row].set_packed(at, state.forces[1 + row]);
        stored.anchor[row].set_packed(at, state.anchor[row]);
    }
}

#[inline(always)]
fn fill_hub(bundle: &mut Bundle, at: usize, wheel: &Wheel<'_>, around: &Surroundings<'_>) {
    let Bundle { stored, geometry, suspension, .. } = bundle;
    let Axle { def, model, corner, .. } = wheel.axle;
    suspension.unsprung_mass.set(at, corner.unsprung_mass);
    // The side force on a single wheel that leans pushes its hub up, which is how a bend loads a motorcycle's springs.
    let scrub = if wheel.side == Side::Middle { -geometry.normal.get(at).x } else { wheel.side.leftward(corner.scrub) };
    suspension.scrub.set(at, scrub);
    let rake = model.alignment.rake;
    if !rake.is_zero() {
        // Along a raked fork, the braking of the last tick pushes the hub up too.
        let pushing = (wheel.state.forward_force() * rake * around.substep.seconds).limit(MOST_GRIP);
        suspension.preload.set(at, suspension.preload.get(at) + pushing);
    }
    if wheel.hub.has_rolled == 0 {
        stored.travel.set(at, corner.starting_travel(def, first_rise(wheel.contact, geometry.normal.get(at), around)));
    }
}

#[inline(always)]
fn fill_rim(
    Bundle { rim, tyre, .. }: &mut Bundle,
    at: usize,
    car: &Joining<'_>,
    Wheel { axle, state, demand, .. }: &Wheel<'_>,
    tread: &Tread,
    surface: &Surface,
    substep: &Substep,
) {
    let per_square = tread.inverse_radius.squared();
    let mass = (axle.inertia * per_square).clamp(RIM_MASSES[0], RIM_MASSES[1]);
    let most_speed = (tread.radius * WheelState::FASTEST.floor()).min(MOST_SPEED);
    rim.speed.set(at, (state.spin * tread.radius).limit(most_speed));
    rim.most_speed.set(at, most_speed);
    rim.mass.set(at, mass);
    if state.lost == 0 {
        rim.reaction.set(at, mass * tread.radius);
    }
    if surface.damping.is_positive() {
        let per_mass = surface.damping * (Fx::ONE - car.throttle) * car.setup.model.inverse_mass;
        rim.damping.set(at, (per_mass * substep.seconds * per_square).clamp(Fx::ZERO, MOST_SURFACE_DAMPING));
    }
    if !demand.drive.is_zero() {
        rim.motor.set(at, (demand.drive * tread.inverse_radius * substep.seconds).limit(MOST_DRIVE));
    }
    tyre.rolling_resistance.set(at, car.setup.def.tyre.rolling_resistance + surface.rolling_resistance);
}

#[inline(always)]
fn fill_brake(
    Bundle { brake, .. }: &mut Bundle,
    at: usize,
    car: &Joining<'_>,
    &Wheel { index, axle, demand, contact, .. }: &Wheel<'_>,
    tread: &Tread,
    around: &Surroundings<'_>,
) {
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

    let axle = axle.model;
    if axle.is_front {
        let twin = axle.wheels.start + axle.wheels.end - 1 - index;
        let eased_for = around.clock.seconds * i32::from(car.hubs[twin].eased_ticks);
        let allowance = car.setup.def.abs.split_allowance * eased_for.ramp(Fx::ZERO, SPLIT_RAMP);
        brake.split_allowance.set(at, allowance * axle.rest_load * seconds);
    }
}

#[inline(always)]
fn fill_tyre(Bundle { tyre, .. }: &mut Bundle, at: usize, wheel: &Wheel<'_>, surface: &Surface) {
    let Wheel { side, axle, state, demand, contact, .. } = wheel;
    let mut factors = [demand.grip[FORWARD] * surface.forward_grip, demand.grip[LEFT] * surface.sideways_grip];
    if state.flat != 0 {
        factors = factors.map(|factor| factor * axle.def.flat_grip[side.index()]);
    }
    for row in [FORWARD, LEFT] {
        tyre.grip_factor[row].set(at, factors[row].min(MOST_GRIP_FACTOR));
    }
    tyre.camber.set(at, contact.place.camber);
    tyre.camber_gain.set(at, side.leftward(axle.model.alignment.camber_gain));
}
