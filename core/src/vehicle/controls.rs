//! The driver's input as the systems use it.

use super::Components;
use super::{Buttons, Gear, Input, Vehicle};
use crate::math::Fx;
use crate::math::Vec3;

/// Pedals from 0 to 1, steering from −1 to 1. Each stage may edit them for those after it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Controls {
    pub(crate) steer: Fx,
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

impl Vehicle<'_> {
    pub(crate) fn inputs(&mut self, input: Input, hold: Hold) {
        (self.rig.push, self.rig.twist, self.rig.acting) = (Vec3::ZERO, Vec3::ZERO, Components::NONE);
        let last = core::mem::replace(&mut self.state.input, input);
        self.controls = Controls {
            steer: Input::steer_value(input.steer),
            throttle: Input::pedal_value(input.throttle),
            brake: Input::pedal_value(input.brake),
            handbrake: Input::pedal_value(input.handbrake),
            clutch: Input::pedal_value(input.clutch),
            nitrous: Input::pedal_value(input.nitrous),
            gear: Gear::from_code(input.gear).filter(|_| input.gear != last.gear),
            pressed: input.buttons.without(last.buttons),
        };
        self.reverse_by_pedal(hold);
        if let Some(rate) = self.setup.preset.def.throttle_rate {
            // Only on the way down: lifting off must be instant.
            self.controls.throttle =
                self.controls.throttle.min(self.state.engine.pedal.get() + rate * self.clock.seconds);
        }
        self.state.engine.pedal.set(self.controls.throttle);
        if hold == Hold::Still {
            self.controls =
                Controls { brake: Fx::ONE, handbrake: Fx::ONE, clutch: Fx::ONE, nitrous: Fx::ZERO, ..self.controls };
        }
    }
}
