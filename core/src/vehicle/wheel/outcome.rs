//! Reading the wheels' state back from the lanes as a tick ends.

use super::batch::{Batch, Speeds};
use super::bundle::{Bundle, FORWARD, LEFT};
use super::packing::Pack;
use super::suspension::{MOST_JOLT, MOST_MOUNT_SPEED};
use super::{GroundContact, HubState, WheelState};
use crate::body::LEVEL;
use crate::collision::Ground;
use crate::math::lanes::LANES;
use crate::math::{Lanes, Vec3};
use crate::solver::{Motion, Substep};
use crate::vehicle::{CarDemand, CarState, Catalogue, Clock, Components};

/// The tables that a solved batch writes to, and what it needs for that.
pub(crate) struct Outcome<'a> {
    pub(crate) cars: &'a mut [CarState],
    pub(crate) wheels: &'a mut [WheelState],
    pub(crate) hubs: &'a mut [HubState],
    /// By car slot.
    pub(crate) demands: &'a [CarDemand],
    /// By row of the wheels.
    pub(crate) contacts: &'a [GroundContact],
    pub(crate) catalogue: &'a Catalogue,
    pub(crate) clock: Clock,
}

impl Batch {
    /// Writes what the solver found for the wheels and drivetrains into the state.
    pub(crate) fn store(&mut self, to: Outcome<'_>, lanes: Lanes, motions: &[Motion], substep: &Substep) {
        if self.cars.is_empty() {
            return;
        }
        self.run(lanes, Pack(to.clock), substep);
        for member in &self.cars {
            let (car, demand) = (&mut to.cars[member.slot], &to.demands[member.slot]);
            let model = &to.catalogue.cars[member.model];
            let speeds = Speeds::now(&motions[member.body]).along(&member.basis);
            car.acting = demand.acting;
            if demand.drive.is_powered() {
                demand.drive.store(car);
            }
            let rows = car.wheels(model);
            let states = to.wheels[rows.clone()].iter_mut().zip(&mut to.hubs[rows.clone()]);
            for ((wheel, hub), (contact, mount)) in states.zip(to.contacts[rows].iter().zip(&model.mounts)) {
                let at = member.first_lane + 2 * mount.axle + mount.side.index();
                let bundle = &self.bundles[at / LANES];
                let touched = contact.ground.as_ref().filter(|_| bundle.hub.carried.get(at).is_positive());
                store_wheel(wheel, bundle, at, touched);
                wheel.spin = (bundle.rim.speed.get(at) * self.treads[at].inverse_radius).limit(WheelState::FASTEST);

                let jolt = speeds.rise_at(contact.place.hub).limit(MOST_MOUNT_SPEED) - bundle.hub.mount_speed.get(at);
                let eased = bundle.brake.eased.get(at);
                hub.speed = bundle.stored.hub_speed.packed(at);
                hub.mount_acceleration.set(jolt.limit(MOST_JOLT) * substep.rate.floor());
                hub.side_slip = bundle.stored.side_slip.packed(at);
                hub.set_normal(touched.map_or(Vec3::ZERO, |ground| ground.normal));
                hub.eased_ticks = if eased { hub.eased_ticks.saturating_add(1) } else { 0 };
                hub.has_rolled = 1;
                car.acting |= Components::ABS.when(eased);
            }
        }
    }
}

#[inline(always)]
fn store_wheel(state: &mut WheelState, Bundle { stored, patch, .. }: &Bundle, at: usize, touched: Option<&Ground>) {
    state.travel = stored.travel.packed(at);
    state.load = stored.mean_load.packed(at);
    state.forces = [stored.load.packed(at), stored.grip[FORWARD].packed(at), stored.grip[LEFT].packed(at)];
    state.anchor = [stored.anchor[FORWARD].packed(at), stored.anchor[LEFT].packed(at)];
    state.slip = patch.slip.packed(at);
    state.surface = touched.map_or(WheelState::AIR, |ground| ground.surface);
    state.ground = touched.map_or(LEVEL, |ground| ground.body);
}
