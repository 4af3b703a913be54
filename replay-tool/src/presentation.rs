//! What a game adds to the window. It is plain data, so a program without the window compiles with it too.
#![cfg_attr(not(feature = "window"), expect(dead_code, reason = "only the window draws"))]

use rewheel_core::geometry::Part;
use rewheel_core::world::{Body, BodyId, Event, World};

/// A game's own looks and controls in the window of `drive`, `view`, `host` and `join`. None of it reaches the simulation.
#[allow(unused_variables, reason = "the defaults add nothing")]
pub trait Presentation: Send + Sync + 'static {
    /// Draws the game's own things for one frame. `watched` is the slot of the car that the camera follows.
    fn draw(&self, world: &World, watched: usize, canvas: &mut Canvas) {}

    /// The colour of a car's chassis or of a prop, in place of the usual one.
    fn paint(&self, world: &World, body: Body<'_>) -> Option<[u8; 3]> {
        None
    }

    /// A line to show for a confirmed event. `name_of` gives the name of a seat's player, or in a world without seats
    /// that of a car slot's.
    fn describe(&self, world: &World, event: &Event, name_of: &dyn Fn(u16) -> String) -> Option<String> {
        None
    }

    /// The keys for the game's own bytes of an input. One that the car also uses is taken from the car.
    fn keys(&self) -> Vec<GameKey> {
        Vec::new()
    }

    /// What a player can pick in the lobby, such as teams. The index of their pick is the one byte of their
    /// [`Player::data`](rewheel_net::Player::data); that is empty until they pick.
    fn choices(&self) -> Vec<String> {
        Vec::new()
    }
}

/// A key that sets one of [`Input::custom`](rewheel_core::vehicle::Input::custom) to 1 while it is held.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GameKey {
    pub(crate) key: Key,
    pub(crate) byte: usize,
    pub(crate) does: String,
}

/// The keys that a game can use. Letters are named by their places on a QWERTY keyboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is its key")]
pub enum Key {
    Space,
    Shift,
    Control,
    Q,
    E,
    F,
    X,
    Z,
}

impl GameKey {
    /// A key for the byte with an index from 0 to 3. `does` stands in the list of keys.
    pub fn new(key: Key, byte: usize, does: impl Into<String>) -> Self {
        Self { key, byte, does: does.into() }
    }
}

/// Collects what a game draws in one frame. Colours are red, green, blue and opacity.
#[derive(Debug, Default)]
pub struct Canvas {
    pub(crate) shapes: Vec<Drawn>,
    pub(crate) board: Vec<(String, [u8; 3])>,
    pub(crate) signal: Option<String>,
    pub(crate) meters: Vec<Meter>,
}

#[derive(Debug)]
pub(crate) struct Drawn {
    pub part: Part,
    pub on: Option<BodyId>,
    pub colour: [u8; 4],
}

#[derive(Debug)]
pub(crate) struct Meter {
    pub label: String,
    pub share: f32,
    pub colour: [u8; 3],
}

impl Canvas {
    /// A shape at its pose in the world.
    pub fn shape(&mut self, part: Part, colour: [u8; 4]) {
        self.shapes.push(Drawn { part, on: None, colour });
    }

    /// A shape that moves with a body, as smoothly as that is drawn. Its pose is about the body's centre of mass.
    pub fn shape_on(&mut self, body: BodyId, part: Part, colour: [u8; 4]) {
        self.shapes.push(Drawn { part, on: Some(body), colour });
    }

    /// The next cell of the scoreboard at the top of the window, from the left.
    pub fn score(&mut self, text: impl Into<String>, colour: [u8; 3]) {
        self.board.push((text.into(), colour));
    }

    /// A word or two in large letters in the middle, such as a countdown.
    pub fn signal(&mut self, text: impl Into<String>) {
        self.signal = Some(text.into());
    }

    /// A bar at the bottom, filled to a share from 0 to 1.
    pub fn meter(&mut self, label: impl Into<String>, share: f32, colour: [u8; 3]) {
        self.meters.push(Meter { label: label.into(), share, colour });
    }
}
