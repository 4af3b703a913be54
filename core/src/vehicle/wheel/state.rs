//! A wheel's row in the state.

use crate::body::LEVEL;
use crate::math::{Fx, Packed, Vec3};
use crate::vehicle::Setup;
use crate::{Invalid, fx};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// Forces are per unit of the car's mass, in m/s².
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct WheelState {
    /// In rad/s, positive rolling forward.
    pub(crate) spin: Fx,
    /// How far the hub is above rest height, in m.
    pub(crate) travel: Packed<28>,
    /// The mean over the last tick.
    #[serde(rename = "load_per_kg")]
    pub(crate) load: Packed<20>,
    /// In the last substep: up, forward and to the left. The next tick starts from these.
    #[serde(rename = "forces_per_kg")]
    pub(crate) forces: [Packed<20>; 3],
    /// The stretch of a standing tyre's tread, forward and to the left, as the slip speed that it stands for.
    pub(crate) anchor: [Packed<30>; 2],
    /// The combined slip.
    pub(crate) slip: Packed<20>,
    /// The body that it stands on; perhaps [`LEVEL`].
    pub(crate) ground: u16,
    pub(crate) surface: u8,
    /// 1 if its tyre is flat.
    pub(crate) flat: u8,
    /// Not 0 once it has come off.
    pub(crate) lost: u32,
}

impl WheelState {
    /// The fastest that a wheel spins, in rad/s.
    pub(crate) const FASTEST: Fx = fx!(5000);
    /// The surface of a wheel in the air.
    pub(crate) const AIR: u8 = u8::MAX;

    /// A wheel that rolls at a speed.
    pub(crate) fn rolling(setup: &Setup<'_>, wheel: usize, speed: Fx) -> Self {
        Self { spin: (speed / setup.radius(wheel, false)).limit(Self::FASTEST), ground: LEVEL, ..Self::zeroed() }
    }

    /// What it stands on.
    #[inline]
    pub(crate) fn surface(&self) -> Option<u8> {
        (self.surface != Self::AIR).then_some(self.surface)
    }

    /// The ground's push along its normal in the last substep.
    #[inline]
    pub(crate) fn normal_force(&self) -> Fx {
        self.forces[0].get()
    }

    /// The tyre's push along the wheel's heading in the last substep.
    #[inline]
    pub(crate) fn forward_force(&self) -> Fx {
        self.forces[1].get()
    }

    /// The tyre's push to the left in the last substep.
    #[inline]
    pub(crate) fn side_force(&self) -> Fx {
        self.forces[2].get()
    }

    /// Records what a wheel that has just been put down stands on, with its load at rest unless that is nothing.
    pub(crate) fn put_on(&mut self, surface: Option<u8>, rest_load: Fx) {
        self.surface = surface.unwrap_or(Self::AIR);
        self.load.set(if surface.is_some() { rest_load } else { Fx::ZERO });
        self.forces = [self.load, Packed::ZERO, Packed::ZERO];
    }

    pub(crate) fn validate(&self, surface_count: usize) -> Result<(), Invalid> {
        Invalid::range("spin", self.spin, -Self::FASTEST, Self::FASTEST, "rad/s")?;
        Invalid::range("surface", self.surface().map_or(0, usize::from), 0, surface_count - 1, "")
    }
}

/// More of a wheel's state, in a table of its own with a row for each wheel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct HubState {
    /// How fast the travel grows, in m/s.
    pub(crate) speed: Packed<20>,
    /// Of the hub's mount along the car's up, in the last substep, in m/s².
    pub(super) mount_acceleration: Packed<20>,
    /// The sideways sliding speed that a tyre with a relaxation length has taken up so far, in m/s.
    pub(super) side_slip: Packed<20>,
    /// The normal of the ground that it touched in the last tick, in steps of 2⁻¹⁴; zero in the air.
    normal: [i16; 3],
    /// For how many ticks ABS has eased it.
    pub(super) eased_ticks: u8,
    /// 0 until its first tick, which starts its travel where spring and tyre balance on the ground that it finds.
    pub(super) has_rolled: u8,
}

impl HubState {
    const DROPPED_BITS: u32 = 32 - 14;

    /// The ground's normal, along the world's axes.
    pub(crate) fn normal(&self) -> Option<Vec3> {
        self.rough_normal()?.normalized()
    }

    /// The same as it is stored, with a length within 10⁻⁴ of 1.
    #[inline]
    pub(crate) fn rough_normal(&self) -> Option<Vec3> {
        let part = |axis: usize| Fx::from_bits(i64::from(self.normal[axis]) << Self::DROPPED_BITS);
        (self.normal != [0; 3]).then(|| Vec3::new(part(0), part(1), part(2)))
    }

    #[inline]
    pub(crate) fn set_normal(&mut self, normal: Vec3) {
        let packed = |part: Fx| (((part.to_bits() >> (Self::DROPPED_BITS - 1)) + 1) >> 1) as i16;
        self.normal = [packed(normal.x), packed(normal.y), packed(normal.z)];
    }
}

/// How far damage has moved a wheel.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WheelFault {
    /// Along the car's axes, in m.
    pub(crate) shift: Vec3,
    /// To the left, in radians.
    pub(crate) toe: Fx,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_wheel_must_stand_on_a_surface_that_exists() {
        let wheel = WheelState { surface: 3, ..WheelState::zeroed() };
        assert!(wheel.validate(4).is_ok());
        assert!(wheel.validate(3).is_err());
    }
}
