//! What the benchmark asks of an engine.

/// A scene of `rewheel_tests::standard`.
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

pub trait Engine {
    type Saved;

    fn new(layout: Layout) -> Self;
    /// Works every car's controls, and advances a sixtieth of a second.
    fn step(&mut self);
    fn save(&self) -> Self::Saved;
    fn save_into(&self, saved: &mut Self::Saved);
    fn restore(&mut self, saved: &Self::Saved);
    fn cars(&self) -> Vec<CarReading>;
}
