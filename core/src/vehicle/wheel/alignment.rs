//! Toe, camber, caster and rake: how a wheel is set on its mount.

use super::WheelFault;
use crate::fx;
use crate::math::{Fx, Vec3};
use crate::vehicle::{AxleDef, Heading, Setup};

/// An axle's angles, in radians.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Alignment {
    /// Inward.
    pub(crate) toe: Fx,
    /// The same for its left wheel and its right, as turns to the left.
    toed: [Heading; 2],
    /// Outward at rest, and for each metre of travel.
    camber: Fx,
    pub(crate) camber_gain: Fx,
    caster_sine: Fx,
    /// How far the left hub drops for each unit of the steering angle's sine, in m.
    jacking: Fx,
    /// How far ahead of the tread the steering axis meets the ground, in m.
    caster_trail: Fx,
    /// How far back the hub moves for each metre that it rises.
    pub(crate) rake: Fx,
}

impl Alignment {
    pub(crate) fn new(axle: &AxleDef) -> Self {
        let toe = axle.toe_deg.to_radians();
        let (caster_sine, caster_cosine) = axle.caster_deg.to_radians().sin_cos();
        Self {
            toe,
            toed: [Heading::new(-toe), Heading::new(toe)],
            camber: axle.camber_deg.to_radians(),
            camber_gain: axle.camber_gain_deg.to_radians(),
            caster_sine,
            jacking: axle.scrub_radius * caster_sine,
            rake: axle.rake_deg.to_radians().tan(),
            caster_trail: axle.wheel_radius * caster_sine / caster_cosine,
        }
    }
}

/// Where a wheel is on its car, at rest height.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WheelPlace {
    /// From the centre of mass.
    pub(crate) hub: Vec3,
    pub(crate) heading: Heading,
    /// How far its top leans to the left, in radians.
    pub(crate) camber: Fx,
    pub(crate) radius: Fx,
}

impl WheelPlace {
    /// The place of a wheel that is steered to a heading.
    #[inline]
    pub(crate) fn new(
        setup: &Setup<'_>,
        wheel: usize,
        steered: Heading,
        flat: bool,
        fault: Option<WheelFault>,
    ) -> Self {
        let mount = &setup.model.mounts[wheel];
        let alignment = &setup.model.axles[mount.axle].alignment;
        let mut place = Self {
            hub: setup.hub(wheel),
            heading: steered,
            camber: mount.side.leftward(alignment.camber),
            radius: setup.radius(wheel, flat),
        };
        // About an axis that leans back, steering leans both wheels into the turn and pushes the inner one down.
        if !alignment.caster_sine.is_zero() {
            place.camber += alignment.caster_sine * steered.sine;
            place.hub.y -= mount.side.leftward(alignment.jacking * steered.sine);
        }
        if !mount.side.leftward(alignment.toe).is_zero() {
            place.heading = place.heading.turned(alignment.toed[mount.side.index()]);
        }
        if let Some(WheelFault { shift, toe }) = fault {
            place.heading = place.heading.turned(Heading::new(toe));
            place.hub += shift;
        }
        place
    }
}

/// What the ground does to one wheel, in N, and its slip.
pub(crate) struct WheelForces {
    pub(crate) load: Fx,
    pub(crate) left: Fx,
    pub(crate) slip: Fx,
}

/// The torque with which a wheel turns the steering to the right, in N·m.
pub(crate) fn steering_torque(setup: &Setup<'_>, wheel: usize, steered: Heading, forces: &WheelForces) -> Fx {
    /// The share of the tyre's own trail that is gone at twice the slip of its best grip.
    const TRAIL_LOSS: Fx = fx!(0.7);
    let mount = &setup.model.mounts[wheel];
    let (alignment, steer) = (&setup.model.axles[mount.axle].alignment, setup.def.axle[mount.axle].steer);
    let fading = forces.slip.ramp(Fx::ZERO, setup.tyre(mount.axle).peak_slip[1] * 2);
    let from_tyre = forces.left * setup.def.steering.trail * steer * (Fx::ONE - fading * TRAIL_LOSS);
    let from_jacking = forces.load * mount.side.leftward(alignment.jacking * steered.cosine);
    from_tyre + (forces.left * alignment.caster_trail + from_jacking) * steer
}
