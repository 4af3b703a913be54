//! Gamepads: the left stick steers, and the triggers are the pedals.

use gilrs::{Axis, Button, Gilrs};
use rewheel_core::vehicle::{Buttons, Input};

const BUTTONS: [(Button, Buttons); 4] = [
    (Button::LeftTrigger, Buttons::SHIFT_DOWN),
    (Button::RightTrigger, Buttons::SHIFT_UP),
    (Button::North, Buttons::RESPAWN),
    (Button::West, Buttons::REPAIR),
];

pub(super) struct Gamepads(Option<Gilrs>);

impl Default for Gamepads {
    fn default() -> Self {
        Self(Gilrs::new().ok())
    }
}

impl Gamepads {
    /// Adds what each gamepad asks for to an input.
    pub fn add_to(&mut self, input: &mut Input) {
        let Some(gilrs) = &mut self.0 else { return };
        while gilrs.next_event().is_some() {}
        for (_, pad) in gilrs.gamepads() {
            let stick = pad.value(Axis::LeftStickX);
            // Squared, for fine control about the middle.
            input.steer = input.steer.saturating_add((stick * stick.abs() * f32::from(i16::MAX)) as i16);
            for (pedal, button) in [
                (&mut input.throttle, Button::RightTrigger2),
                (&mut input.brake, Button::LeftTrigger2),
                (&mut input.handbrake, Button::East),
                (&mut input.nitrous, Button::South),
            ] {
                *pedal = pad.button_data(button).map_or(0, |data| (data.value() * 255.0) as u8).max(*pedal);
            }
            BUTTONS.iter().filter(|pair| pad.is_pressed(pair.0)).for_each(|pair| input.buttons |= pair.1);
        }
    }
}
