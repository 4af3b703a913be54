//! Where each wheel is fixed to the body.

use super::{AxleDef, ChassisDef};
use crate::math::{Fx, Vec3};

/// Which side of the car a wheel is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Left,
    Right,
    /// The only wheel of its axle.
    Middle,
}

impl Side {
    /// Turns an amount that is measured outward into one to the left. A wheel in the middle has no outward.
    #[inline]
    pub(crate) fn leftward(self, outward: Fx) -> Fx {
        match self {
            Self::Left => outward,
            Self::Right => -outward,
            Self::Middle => Fx::ZERO,
        }
    }

    /// Its place among its axle's wheels, and in the settings that are given left and right.
    #[inline]
    pub(crate) fn index(self) -> usize {
        usize::from(self == Self::Right)
    }
}

/// One wheel's place on a car.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mount {
    /// The index of the axle that gives it its settings.
    pub(crate) axle: usize,
    pub(crate) side: Side,
    /// Its hub at rest, from the centre of mass.
    pub(crate) hub: Vec3,
}

impl Mount {
    /// The mounts of the axle with an index.
    pub(super) fn of_axle(index: usize, axle: &AxleDef, chassis: &ChassisDef) -> impl Iterator<Item = Self> {
        let sides: &[Side] = if axle.wheel_count() == 1 { &[Side::Middle] } else { &[Side::Left, Side::Right] };
        sides.iter().map(move |&side| {
            let place = Vec3::new(side.leftward(axle.track.half()), axle.wheel_radius, axle.offset);
            Self { axle: index, side, hub: chassis.in_body(place) }
        })
    }
}
