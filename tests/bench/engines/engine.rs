//! What the benchmark asks of an engine.

/// A scene of `rewheel_tests::standard` that both engines have.
#[derive(Clone, Copy, Debug)]
pub enum Layout {
    /// So many cars, each holding its speed round a circle.
    Circling(usize),
    /// Cars flat out at one spot, with a heap of crates on it.
    PileUp { cars: usize, crates: usize },
}

#[derive(Clone, Copy, Debug)]
pub struct CarReading {
    pub position: [f64; 3],
    pub speed: f64,
    pub yaw_rate: f64,
}

/// How many saved states an engine keeps.
pub const SAVES: usize = 10;

/// One engine in one scene.
pub trait Engine {
    /// Works every car's controls, and advances a sixtieth of a second.
    fn step(&mut self);
    /// `slot` is below [`SAVES`].
    fn save(&mut self, slot: usize);
    fn restore(&mut self, slot: usize);
    fn cars(&self) -> Vec<CarReading>;
}
