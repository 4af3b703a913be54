//! Reading the wheels' state back from the lanes as a tick ends.

use super::batch::{Batch, Speeds};
use super::bundle::{Bundle, FORWARD, LEFT};
use super::suspension::{MOST_JOLT, MOST_MOUNT_SPEED};
use super::{GroundContact, HubState, WheelState};
use crate::body::LEVEL;
use crate::collision::Ground;
use crate::math::lanes::LANES;
use crate::math::{Fx, Packed, Vec3};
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
}

impl Batch {
    /// Writes what the solver found for the wheels and drivetrains into the state.
    pub(crate) fn store(
        &self,
        to: Outcome<'_>,
        catalogue: &Catalogue,
        motions: &[Motion],
        substep: &Substep,
        clock: Clock,
    ) {
        for member in &self.cars {
            let (car, demand) = (&mut to.cars[member.slot], &to.demands[member.slot]);
            let model = &catalogue.cars[member.model];
            let speeds = Speeds::now(&motions[member.body]).along(&member.basis);
            car.acting = demand.acting;
            if demand.drive.is_powered() {
                demand.drive.store(car);
            }
            for (row, mount) in car.wheels(model).zip(&model.mounts) {
                let at = member.first_lane + 2 * mount.axle + mount.side.index();
                let (bundle, contact) = (&self.bundles[at / LANES], &to.contacts[row]);
                let touched = contact.ground.filter(|_| bundle.hub.carried.get(at).is_positive());
                store_wheel(&mut to.wheels[row], bundle, at, touched, substep);
                to.wheels[row].spin =
                    (bundle.rim.speed.get(at) * self.treads[at].inverse_radius).limit(WheelState::FASTEST);
                to.wheels[row].load.set(bundle.hub.carried.get(at) * clock.rate);

                let hub = &mut to.hubs[row];
                let jolt = speeds.rise_at(contact.place.hub).limit(MOST_MOUNT_SPEED) - bundle.hub.mount_speed.get(at);
                let eased = bundle.brake.eased.get(at);
                hub.speed.set(bundle.hub.speed.get(at));
                hub.mount_acceleration.set(jolt.limit(MOST_JOLT) * substep.rate);
                hub.side_slip.set(bundle.tyre.relaxed.get(at));
                hub.set_normal(touched.map_or(Vec3::ZERO, |ground| ground.normal));
                hub.eased_ticks = if eased { hub.eased_ticks.saturating_add(1) } else { 0 };
                hub.has_rolled = 1;
                car.acting |= Components::ABS.when(eased);
            }
        }
    }
}

#[inline(always)]
fn store_wheel(
    state: &mut WheelState,
    Bundle { hub, tyre, patch, .. }: &Bundle,
    at: usize,
    touched: Option<Ground>,
    substep: &Substep,
) {
    let force = |impulse: Fx| Packed::new(impulse * substep.rate);
    state.travel.set(hub.travel.get(at));
    state.forces = [force(hub.load.get(at)), force(tyre.impulse[FORWARD].get(at)), force(tyre.impulse[LEFT].get(at))];
    state.anchor = [Packed::new(tyre.anchor[FORWARD].get(at)), Packed::new(tyre.anchor[LEFT].get(at))];
    state.slip.set(patch.slip.get(at));
    state.surface = touched.map_or(WheelState::AIR, |ground| ground.surface);
    state.ground = touched.map_or(LEVEL, |ground| ground.body);
}
