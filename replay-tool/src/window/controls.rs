//! The keyboard as a car's controls. The car's preset smooths its steps, inside the simulation.

use super::keyboard::Keyboard;
use crate::presentation::{GameKey, Key};
use macroquad::prelude::*;
use rewheel_core::vehicle::{Buttons, Input};
use rewheel_core::world::{Behavior, Car, Command, World};

const KEYS: &[[&str; 2]] = &[
    ["Arrows, WASD", "drive; brake again to reverse"],
    ["Space", "handbrake"],
    ["Shift", "nitrous"],
    ["Q, E", "gear down, up"],
    ["Backspace", "respawn"],
    ["F", "repair"],
    ["V, B", "next car, next preset"],
    ["L, Z, X", "lights, indicators"],
    ["I, T", "ignition, trailer"],
    ["K, J", "differential locks, low range"],
];

const BUTTONS: [(KeyCode, Buttons); 11] = [
    (KeyCode::Q, Buttons::SHIFT_DOWN),
    (KeyCode::E, Buttons::SHIFT_UP),
    (KeyCode::Backspace, Buttons::RESPAWN),
    (KeyCode::F, Buttons::REPAIR),
    (KeyCode::L, Buttons::LOW_BEAM),
    (KeyCode::Z, Buttons::LEFT),
    (KeyCode::X, Buttons::RIGHT),
    (KeyCode::I, Buttons::IGNITION),
    (KeyCode::T, Buttons::HITCH),
    (KeyCode::K, Buttons::DIFFERENTIAL_LOCK),
    (KeyCode::J, Buttons::LOW_RANGE),
];

/// A game's key as the list of keys names it, and the codes that count as that key.
fn name_and_codes(key: Key) -> (&'static str, &'static [KeyCode]) {
    match key {
        Key::Space => ("Space", &[KeyCode::Space]),
        Key::Shift => ("Shift", &[KeyCode::LeftShift, KeyCode::RightShift]),
        Key::Control => ("Ctrl", &[KeyCode::LeftControl, KeyCode::RightControl]),
        Key::Q => ("Q", &[KeyCode::Q]),
        Key::E => ("E", &[KeyCode::E]),
        Key::F => ("F", &[KeyCode::F]),
        Key::X => ("X", &[KeyCode::X]),
        Key::Z => ("Z", &[KeyCode::Z]),
    }
}

#[derive(Default)]
pub(super) struct Controls {
    game_keys: Vec<GameKey>,
    held: Input,
    /// A frame may have no tick, so a tap waits here for the next.
    tapped: Input,
    reversing: super::reversing::Reversing,
    #[cfg(feature = "gamepad")]
    gamepads: super::gamepad::Gamepads,
}

impl Controls {
    pub fn new(game_keys: Vec<GameKey>) -> Self {
        Self { game_keys, ..Self::default() }
    }

    /// The keys with what they do: the game's, and those of the car's that it leaves.
    pub fn keys(&self) -> Vec<[&str; 2]> {
        let games: Vec<[&str; 2]> = self.game_keys.iter().map(|it| [name_and_codes(it.key).0, &it.does]).collect();
        let is_left = |[keys, _]: &[&str; 2]| keys.split(", ").any(|key| games.iter().all(|[taken, _]| *taken != key));
        KEYS[..1]
            .iter()
            .copied()
            .chain(games.iter().copied())
            .chain(KEYS[1..].iter().copied().filter(is_left))
            .collect()
    }

    /// Reads the devices, once a frame.
    pub fn read(&mut self, keyboard: &Keyboard) {
        let is_left_to_the_car =
            |key: &KeyCode| self.game_keys.iter().all(|game| !name_and_codes(game.key).1.contains(key));
        let is_held =
            |keys: &[KeyCode]| keys.iter().filter(|key| is_left_to_the_car(key)).any(|&key| keyboard.is_held(key));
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
        for &(_, button) in BUTTONS.iter().filter(|(key, _)| is_left_to_the_car(key) && keyboard.is_pressed(*key)) {
            self.tapped.buttons |= button;
        }
        let bytes = self.held.custom.len();
        for game in self.game_keys.iter().filter(|game| game.byte < bytes) {
            let (_, places) = name_and_codes(game.key);
            self.held.custom[game.byte] |= u8::from(places.iter().any(|&key| keyboard.is_held(key)));
            self.tapped.custom[game.byte] |= u8::from(places.iter().any(|&key| keyboard.is_pressed(key)));
        }
        #[cfg(feature = "gamepad")]
        self.gamepads.add_to(&mut self.held);
    }

    /// The input for the next tick.
    pub fn take(&mut self, car: Option<Car<'_>>) -> Input {
        let tapped = std::mem::take(&mut self.tapped);
        let custom = std::array::from_fn(|byte| self.held.custom[byte] | tapped.custom[byte]);
        let input = Input { buttons: self.held.buttons | tapped.buttons, custom, ..self.held };
        car.map_or(input, |car| self.reversing.apply(input, car))
    }
}

/// The other indices below `count`, beginning after `present`.
pub(super) fn others(count: usize, present: usize) -> impl Iterator<Item = usize> {
    (1..count).map(move |step| (present + step) % count)
}

/// The command that this frame's keys give for the player's car: the next model or preset that `allows` accepts. If it
/// accepts none, this is what to tell the player.
pub(super) fn command(
    keyboard: &Keyboard,
    world: &World,
    car: Car<'_>,
    allows: impl Fn(&Command) -> bool,
) -> Option<Result<Command, &'static str>> {
    let content = world.definitions().content();
    if keyboard.is_pressed(KeyCode::V) {
        let models = others(content.cars.len(), car.model().into()).filter(|&model| content.cars[model].is_powered());
        let mut commands = models.map(|model| Command::ChangeCar { car: car.id(), model: model as u16 });
        return Some(commands.find(allows).ok_or("The rules offer no other car now"));
    }
    let present = if let Behavior::Own(preset) = car.behavior() { preset } else { world.preset() };
    let presets = others(content.presets.len(), present.into());
    let mut commands =
        presets.map(|preset| Command::SetBehavior { car: car.id(), behavior: Behavior::Own(preset as u8) });
    keyboard.is_pressed(KeyCode::B).then(|| commands.find(allows).ok_or("The rules offer no other preset"))
}
