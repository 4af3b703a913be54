//! The keyboard as a car's controls. The car's preset smooths its steps, inside the simulation.

use macroquad::prelude::*;
use rewheel_core::vehicle::{Buttons, Input};
use rewheel_core::world::{Behavior, Car, Command, World};

pub(super) const KEYS: &[[&str; 2]] = &[
    ["Arrows, WASD", "drive; brake again to reverse"],
    ["Space", "handbrake"],
    ["Shift", "nitrous"],
    ["Q, E", "gear down, up"],
    ["Backspace", "respawn"],
    ["F", "repair"],
    ["V, B", "next car, next preset"],
    ["L, Z, X", "lights, indicators"],
    ["I, T", "ignition, trailer"],
];

const BUTTONS: [(KeyCode, Buttons); 9] = [
    (KeyCode::Q, Buttons::SHIFT_DOWN),
    (KeyCode::E, Buttons::SHIFT_UP),
    (KeyCode::Backspace, Buttons::RESPAWN),
    (KeyCode::F, Buttons::REPAIR),
    (KeyCode::L, Buttons::LOW_BEAM),
    (KeyCode::Z, Buttons::LEFT),
    (KeyCode::X, Buttons::RIGHT),
    (KeyCode::I, Buttons::IGNITION),
    (KeyCode::T, Buttons::HITCH),
];

#[derive(Default)]
pub(super) struct Controls {
    held: Input,
    /// A frame may have no tick, so a tap waits here for the next.
    tapped: Buttons,
    reversing: super::reversing::Reversing,
    #[cfg(feature = "gamepad")]
    gamepads: super::gamepad::Gamepads,
}

impl Controls {
    /// Reads the devices, once a frame.
    pub fn read(&mut self) {
        let is_held = |keys: &[KeyCode]| keys.iter().any(|&key| is_key_down(key) || is_key_pressed(key));
        let pedal = |keys| u8::MAX * u8::from(is_held(keys));
        let [left, right] = [[KeyCode::Left, KeyCode::A], [KeyCode::Right, KeyCode::D]].map(|keys| is_held(&keys));
        self.held = Input {
            steer: i16::MAX * (i16::from(right) - i16::from(left)),
            throttle: pedal(&[KeyCode::Up, KeyCode::W]),
            brake: pedal(&[KeyCode::Down, KeyCode::S]),
            handbrake: pedal(&[KeyCode::Space]),
            nitrous: pedal(&[KeyCode::LeftShift, KeyCode::RightShift]),
            ..Input::default()
        };
        BUTTONS.iter().filter(|(key, _)| is_key_pressed(*key)).for_each(|&(_, button)| self.tapped |= button);
        #[cfg(feature = "gamepad")]
        self.gamepads.add_to(&mut self.held);
    }

    /// The input for the next tick.
    pub fn take(&mut self, car: Option<Car<'_>>) -> Input {
        let input = Input { buttons: self.held.buttons | std::mem::take(&mut self.tapped), ..self.held };
        car.map_or(input, |car| self.reversing.apply(input, car))
    }
}

/// The model after `model` that `may_pick` accepts.
pub(super) fn next_model(models: usize, model: u16, may_pick: impl Fn(u16) -> bool) -> Option<u16> {
    (1..=models).map(|step| ((usize::from(model) + step) % models) as u16).find(|&model| may_pick(model))
}

/// The command that this frame's keys give for the player's car.
pub(super) fn command(world: &World, car: Car<'_>, may_pick: impl Fn(u16) -> bool) -> Option<Command> {
    let content = world.definitions().content();
    if is_key_pressed(KeyCode::V) {
        let model = next_model(content.cars.len(), car.model(), may_pick)?;
        return (model != car.model()).then(|| Command::ChangeCar { car: car.id(), model });
    }
    let preset = if let Behavior::Own(preset) = car.behavior() { preset } else { world.preset() };
    let behavior = Behavior::Own(((usize::from(preset) + 1) % content.presets.len()) as u8);
    is_key_pressed(KeyCode::B).then(|| Command::SetBehavior { car: car.id(), behavior })
}
