//! The loop over substeps.

use super::contact::Contact;
use crate::solver::substep::Pass;
use crate::solver::{Joint, Motion, Substep, Wheels};

/// Bodies that are solved together.
pub(crate) struct Group<'a, W> {
    pub(crate) bodies: &'a [u16],
    pub(crate) contacts: &'a mut [Contact],
    pub(crate) joints: &'a mut [Joint],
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
            self.contacts.iter().for_each(|contact| contact.warm_start(motions));
            self.wheels.solve(motions, substep);
            self.pass(motions, substep, Pass::Solve);
            self.bodies.iter().for_each(|&body| motions[usize::from(body)].advance(substep.seconds));
            self.pass(motions, substep, if index == substep.count { Pass::Last } else { Pass::Relax });
        }
        self.contacts.iter_mut().for_each(|contact| contact.bounce(motions));
    }

    #[inline]
    fn pass(&mut self, motions: &mut [Motion], substep: &Substep, pass: Pass) {
        self.joints.iter_mut().for_each(|joint| joint.solve(motions, substep, pass));
        self.contacts.iter_mut().for_each(|contact| contact.solve(motions, substep, pass));
    }
}
