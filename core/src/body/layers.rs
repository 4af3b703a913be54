//! Which bodies meet which.

/// The bits of the built-in layers. A body is on the layers in its `layers`, and meets those in its `mask`; two bodies
/// collide only if each meets the other. The other twelve bits are the game's.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Layers;

impl Layers {
    /// Everything that never moves.
    pub const LEVEL: u16 = 1;
    /// Cars and trailers, unless their definition says otherwise.
    pub const CARS: u16 = 2;
    /// Props, unless their definition says otherwise.
    pub const PROPS: u16 = 4;
    /// Panels and wheels that have come off.
    pub const DEBRIS: u16 = 8;
    /// Every layer.
    pub const ALL: u16 = u16::MAX;
}
