//! One car, borrowed for the stages of a tick. Each system's file adds its own stage to [`Vehicle`].

use super::controls::Controls;
use super::drivetrain::Drive;
use super::{CarState, Catalogue, Components, Setup, WheelRig, WheelState};
use crate::body::BodyState;
use crate::fx;
use crate::math::{Basis, Fx, Vec3};

/// Something that a car has to report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Notice {
    GearChanged(i8),
    EngineStarted,
    EngineStopped,
    TyreDeflated(u8),
}

/// The length of a tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    pub(crate) seconds: Fx,
    /// Ticks in a second.
    pub(crate) rate: Fx,
}

impl Clock {
    pub(crate) fn new(tick_rate: u16) -> Self {
        let rate = Fx::from_int(tick_rate.into());
        Self { seconds: rate.recip(), rate }
    }

    /// The nearest number of ticks to a time of up to 270 s.
    pub(crate) fn ticks(&self, seconds: Fx) -> u16 {
        (seconds * self.rate).round() as u16
    }
}

/// What the stages of one tick hand to the solver for one car. It is scratch: each tick writes all of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rig {
    pub(super) drive: Drive,
    /// Acceleration along the car's own axes, in m/s², from all but its wheels.
    pub(crate) push: Vec3,
    /// The same about its own axes, in rad/s².
    pub(crate) twist: Vec3,
    /// The throttle that reached the engine.
    pub(super) throttle: Fx,
    pub(crate) acting: Components,
    pub(super) model: usize,
    pub(super) preset: usize,
    pub(super) body: usize,
    pub(super) wheels: core::ops::Range<usize>,
    pub(crate) basis: Basis,
}

pub(crate) struct Vehicle<'a> {
    pub(crate) setup: Setup<'a>,
    pub(super) catalogue: &'a Catalogue,
    pub(super) clock: Clock,
    pub(crate) state: &'a mut CarState,
    pub(crate) wheels: &'a mut [WheelState],
    pub(super) rig: &'a mut Rig,
    pub(super) wheel_rigs: &'a mut [WheelRig],
    pub(super) notices: &'a mut dyn FnMut(Notice),
    pub(crate) controls: Controls,
    /// Along its own axes, over the ground that it stood on in the last tick.
    pub(super) velocity: Vec3,
    pub(super) spin: Vec3,
    /// The angle from where it points to where its turning line is going, positive to the left; 0 at low speed.
    pub(super) slide: Fx,
    /// The angle that the driver asks of the road wheels, before any help.
    pub(super) asked_angle: Fx,
    /// The share of its wheels that were on the ground in the last tick.
    pub(super) grounded: Fx,
}

impl<'a> Vehicle<'a> {
    /// `body` is the car's own with its axes, and `ground` the velocity of what it stands on.
    #[inline]
    pub(crate) fn new(
        (catalogue, world_preset, clock): (&'a Catalogue, u8, Clock),
        (state, all_wheels): (&'a mut CarState, &'a mut [WheelState]),
        (rig, all_wheel_rigs): (&'a mut Rig, &'a mut [WheelRig]),
        (body, basis, ground): (&BodyState, &Basis, Vec3),
        notices: &'a mut dyn FnMut(Notice),
    ) -> Self {
        let setup = catalogue.setup(state, world_preset);
        let range = state.wheels(setup.model);
        let wheels = &mut all_wheels[range.clone()];
        let wheel_rigs = &mut all_wheel_rigs[range.clone()];
        (rig.model, rig.preset, rig.body) = (state.model.into(), setup.preset_index, state.body.into());
        (rig.wheels, rig.basis) = (range, *basis);

        let (velocity, spin) = (basis.to_local(body.velocity - ground), body.spin);
        let sideways = velocity.x + spin.y * setup.model.pivot;
        let moving = velocity.z.abs().max(sideways.abs()) > fx!(3);
        let assisted = setup.running.has_yaw_aid() || setup.preset.def.steering.counter_steer.is_positive();
        let slide = if moving && assisted { sideways.atan2(velocity.z) } else { Fx::ZERO };
        let grounded =
            Fx::from_int(wheels.iter().filter(|wheel| wheel.surface().is_some()).count() as i32) / wheels.len() as i32;
        let (controls, asked_angle) = (Controls::default(), Fx::ZERO);
        Self {
            setup,
            catalogue,
            clock,
            state,
            wheels,
            rig,
            wheel_rigs,
            notices,
            controls,
            velocity,
            spin,
            slide,
            asked_angle,
            grounded,
        }
    }

    #[inline]
    pub(super) fn on(&self, components: Components) -> bool {
        self.setup.running.contains(components)
    }
}

impl CarState {
    /// Its rows in the table of wheels.
    #[inline]
    pub(crate) fn wheels(&self, model: &super::CarModel) -> core::ops::Range<usize> {
        let first = usize::from(self.first_wheel);
        first..first + 2 * model.axles.len()
    }
}
