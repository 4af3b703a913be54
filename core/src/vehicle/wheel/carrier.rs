//! Where a car's body takes its wheels in a tick, which is where their ground is looked for.

use super::{GroundContact, HubState, WheelState};
use crate::body::BodyState;
use crate::collision::wheel::STEEPEST;
use crate::collision::{Placement, Sampling, WheelPath, WheelProbe};
use crate::geometry::Bounds;
use crate::math::{Coarse3, CoarseBasis, Fx, Vec3};
use crate::vehicle::Setup;

/// The fraction bits of a hub's place on its car, and of a tick's turn.
const ARM: u32 = 27;
const TURN: u32 = 28;

/// A car's body as it is foreseen to move.
pub(crate) struct Carrier<'a> {
    setup: &'a Setup<'a>,
    position: Vec3,
    placement: &'a Placement,
    sampling: &'a Sampling,
    axes: CoarseBasis,
    /// About the world's axes.
    turn: Coarse3<TURN>,
    /// The world's axis that is nearest to its own up.
    upright_axis: usize,
    /// Around all that its wheels can reach.
    pub(crate) within: Bounds,
}

impl<'a> Carrier<'a> {
    #[inline]
    pub(crate) fn new(
        setup: &'a Setup<'a>,
        body: &BodyState,
        placement: &'a Placement,
        sampling: &'a Sampling,
    ) -> Self {
        let axes = CoarseBasis::new(&placement.basis);
        Self {
            setup,
            position: body.pose.position,
            placement,
            sampling,
            turn: Coarse3::new(axes.to_world::<TURN>(placement.turn)),
            axes,
            upright_axis: placement.basis.y.largest_axis(),
            // The first sample lies before the tick's start.
            within: placement.bounds.grown(Fx::ZERO, placement.travel * (Fx::ONE - sampling.before_end()[0])),
        }
    }

    /// The path of the wheel with an index. It first moves `contact` to the disc that stands for the wheel.
    #[inline(never)]
    pub(crate) fn path(
        &self,
        wheel: usize,
        state: &WheelState,
        hub: &HubState,
        contact: &mut GroundContact,
    ) -> WheelPath<'_> {
        let Setup { def, model, fitted, .. } = self.setup;
        let index = model.mounts[wheel].axle;
        let (axle, rake) = (&def.axle[index], model.axles[index].alignment.rake);
        if !rake.is_zero() {
            contact.place.hub.z -= rake * state.travel.get();
        }
        if let Some(tracks) = &def.tracks {
            contact.widen_to(tracks.bend_radius * fitted.wheels.radius.min(Fx::ONE));
        }
        let (place, up) = (&contact.place, self.placement.basis.y);
        let arm = self.axes.to_world::<ARM>(place.hub);
        let travel = self.placement.travel + self.turn.cross(Coarse3::<ARM>::new(arm));
        let probe = WheelProbe {
            hub: self.position + arm + travel,
            up,
            axle: self.axes.to_world::<31>(Vec3::new(place.heading.cosine, Fx::ZERO, -place.heading.sine)),
            radius: place.radius,
            half_width: axle.wheel_width.half(),
            bump: axle.bump,
            droop: axle.droop + model.corners[index].squash + axle.crown_radius * 2,
        };
        // A single wheel may lean so far that its own up says little about where the ground is.
        let axis = if axle.wheel_count() == 1 { upright_of(hub, up).largest_axis() } else { self.upright_axis };
        WheelPath { probe, travel, sampling: self.sampling, within: &self.within, axis }
    }
}

/// The normal of a leaning wheel's last ground. In the air it is the world's up, if the wheel could land on level ground.
fn upright_of(hub: &HubState, up: Vec3) -> Vec3 {
    hub.rough_normal().unwrap_or(if up.y > STEEPEST { Vec3::Y } else { up })
}
