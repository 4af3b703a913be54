//! The driver's input as the systems use it.

use super::{Buttons, Context, Gear, Input};
use crate::math::{Fx, Packed};

/// Pedals from 0 to 1, steering from −1 to 1. Each system may edit them for those after it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Controls {
    pub(crate) steer: Fx,
    /// The angle that `steer` asks of the road wheels before any help, in radians to the left.
    pub(crate) asked_angle: Fx,
    pub(crate) throttle: Fx,
    pub(crate) brake: Fx,
    pub(crate) handbrake: Fx,
    pub(crate) clutch: Fx,
    pub(crate) nitrous: Fx,
    /// A request that is new in this tick.
    pub(crate) gear: Option<Gear>,
    /// The buttons that went down in this tick.
    pub(crate) pressed: Buttons,
}

/// Something other than its driver that decides whether a car moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hold {
    Free,
    /// On the grid, or a trailer with nothing to tow it: brakes on and clutch open, though the engine may be revved.
    Still,
}

impl Controls {
    /// From this tick's input and the last tick's.
    #[inline]
    pub(super) fn new(input: Input, last: Input) -> Self {
        Self {
            steer: Input::steer_value(input.steer),
            asked_angle: Fx::ZERO,
            throttle: Input::pedal_value(input.throttle),
            brake: Input::pedal_value(input.brake),
            handbrake: Input::pedal_value(input.handbrake),
            clutch: Input::pedal_value(input.clutch),
            nitrous: Input::pedal_value(input.nitrous),
            gear: Gear::from_code(input.gear).filter(|_| input.gear != last.gear),
            pressed: input.buttons.without(last.buttons),
        }
    }

    /// Lets the throttle open no faster than the preset allows, from where `pedal` was. Lifting off is instant.
    #[inline]
    pub(super) fn smooth_throttle(&mut self, car: &Context<'_>, pedal: &mut Packed<30>) {
        if let Some(rate) = car.setup.preset.def.throttle_rate {
            self.throttle = self.throttle.min(pedal.get() + rate * car.clock.seconds);
        }
        pedal.set(self.throttle);
    }

    /// Puts the brakes on and opens the clutch.
    pub(super) fn hold_still(&mut self) {
        *self = Self { brake: Fx::ONE, handbrake: Fx::ONE, clutch: Fx::ONE, nitrous: Fx::ZERO, ..*self };
    }
}
