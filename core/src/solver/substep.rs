//! The loop over substeps.

use super::row::Softness;
use super::{Contacts, Joint, Linkages, Motion};
use crate::fx;
use crate::math::Fx;

/// The frequency of the spring that parts an overlap: between two bodies that move, and against one that cannot. The
/// first is an eighth of [`Substep::TOUCHING_RATE`], beyond which stacks jitter.
const CONTACT_HERTZ: [Fx; 2] = [fx!(30), fx!(60)];
/// Heavy damping keeps stacks from bouncing.
const CONTACT_DAMPING_RATIO: Fx = fx!(10);
/// The spring that closes a joint's error. It is overdamped, so that the joint does not ring.
const JOINT_HERTZ: Fx = fx!(60);
const JOINT_DAMPING_RATIO: Fx = fx!(2);

/// How a tick is divided.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Substep {
    pub(crate) count: u32,
    /// The length of one, in s.
    pub(crate) seconds: Fx,
    /// How many there are in a second.
    pub(crate) rate: Fx,
    /// Between two bodies that move, and against one that cannot.
    pub(crate) contact: [Softness; 2],
    pub(crate) joint: Softness,
}

impl Substep {
    /// Substeps in a second, at least, for a car that only its wheels connect to the level.
    pub(crate) const ROLLING_RATE: u16 = 120;
    /// Substeps in a second, at least, for bodies that touch or are joined.
    pub(crate) const TOUCHING_RATE: u16 = 240;

    pub(crate) fn new(tick_rate: u16, least_rate: u16) -> Self {
        let count = least_rate.div_ceil(tick_rate);
        let rate = Fx::from_int(i32::from(count * tick_rate));
        let seconds = rate.recip();
        let contact = CONTACT_HERTZ.map(|hertz| Softness::new(hertz, CONTACT_DAMPING_RATIO, seconds));
        let joint = Softness::new(JOINT_HERTZ, JOINT_DAMPING_RATIO, seconds);
        Self { count: count.into(), seconds, rate, contact, joint }
    }
}

/// What a pass over the constraints is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pass {
    /// Before positions move: it also pushes out what overlaps.
    Solve,
    /// After positions have moved: it takes back the speed that pushing out gave.
    Relax,
    /// As `Relax`, but it cannot look ahead, since the next tick finds its own contacts.
    Last,
}

/// The wheels of a group's cars, which the solver knows nothing else about.
pub(crate) trait Wheels {
    fn warm_start(&mut self, motions: &mut [Motion], substep: &Substep);
    fn solve(&mut self, motions: &mut [Motion], substep: &Substep);
}

/// Carries bodies that only their wheels connect to the level through one tick.
#[inline]
pub(crate) fn roll_apart(bodies: &[u16], mut wheels: impl Wheels, motions: &mut [Motion], substep: &Substep) {
    for _ in 0..substep.count {
        bodies.iter().for_each(|&body| motions[usize::from(body)].accelerate(substep.seconds));
        wheels.warm_start(motions, substep);
        wheels.solve(motions, substep);
        bodies.iter().for_each(|&body| motions[usize::from(body)].advance(substep.seconds));
    }
}

/// Bodies that are solved together.
pub(crate) struct Group<'a, W> {
    pub(crate) bodies: &'a [u16],
    pub(crate) contacts: &'a mut Contacts,
    pub(crate) joints: &'a mut [Joint],
    pub(crate) linkages: &'a mut Linkages,
    pub(crate) wheels: W,
}

impl<W: Wheels> Group<'_, W> {
    /// Carries the group through one tick.
    #[inline]
    pub(crate) fn solve(mut self, motions: &mut [Motion], substep: &Substep) {
        for index in 1..=substep.count {
            self.bodies.iter().for_each(|&body| motions[usize::from(body)].accelerate(substep.seconds));
            self.wheels.warm_start(motions, substep);
            self.joints.iter().for_each(|joint| joint.warm_start(motions));
            self.linkages.restrain(self.joints, motions);
            self.contacts.warm_start(motions);
            self.wheels.solve(motions, substep);
            self.pass(motions, substep, Pass::Solve);
            self.bodies.iter().for_each(|&body| motions[usize::from(body)].advance(substep.seconds));
            self.pass(motions, substep, if index == substep.count { Pass::Last } else { Pass::Relax });
        }
        self.contacts.bounce(motions);
    }

    #[inline]
    fn pass(&mut self, motions: &mut [Motion], substep: &Substep, pass: Pass) {
        self.joints.iter_mut().for_each(|joint| joint.solve(motions, substep, pass));
        self.linkages.solve(self.joints, motions, substep, pass);
        self.contacts.solve(motions, substep, pass);
    }
}
