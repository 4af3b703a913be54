//! Where a wheel meets the ground in one tick.

use super::WheelPlace;
use crate::collision::Ground;
use crate::math::{Basis, Fx, Vec3};

/// Where one wheel is in this tick, and what it stands on.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct GroundContact {
    pub(crate) place: WheelPlace,
    /// How much smaller than the radius in `place` the one is that it rolls on, in m.
    pub(crate) undersize: Fx,
    pub(crate) ground: Option<Ground>,
    /// The index of its ground's profile, if that is rough.
    pub(crate) profile: Option<u16>,
}

impl GroundContact {
    /// Makes a wheel meet the ground as a disc of a larger radius with the same lowest point, as a track does under it.
    #[cold]
    pub(crate) fn widen_to(&mut self, radius: Fx) {
        self.undersize = (radius - self.place.radius).max(Fx::ZERO);
        self.place.radius += self.undersize;
        self.place.hub.y += self.undersize;
    }

    /// Moves the disc that stands for a round tyre to where that touches its ground. `basis` is the car's.
    ///
    /// A torus touches one `crown` radius below the middle of its tube, so the disc moves by `crown · (up − normal)`.
    #[cold]
    pub(crate) fn roll_onto_shoulder(&mut self, crown: Fx, basis: &Basis) {
        let Some(ground) = &mut self.ground else { return };
        let normal = basis.to_local(ground.normal);
        let Some(across) = Vec3 { z: Fx::ZERO, ..normal }.normalized() else { return };
        let shift = (Vec3::Y - across) * crown;
        self.place.hub += shift;
        self.undersize += shift.y;
        ground.height += normal.dot(shift);
    }
}
