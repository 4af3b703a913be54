//! What the ground is made of.

use crate::definition::definition;
use crate::fx;
use crate::math::Fx;
use alloc::string::String;

definition! {
    /// A kind of ground. Its name, volume and effects are presentation, and not part of the content hash.
    pub struct Surface {
        /// What files and telemetry call it.
        name: String = String::new(),
        /// Multiplies a tyre's forward curve, and a body's friction.
        forward_grip: Fx = fx!(1) => [0, 10, ""],
        /// Multiplies a tyre's sideways curve.
        sideways_grip: Fx = fx!(1) => [0, 10, ""],
        /// Resists each wheel's spin, fading out with throttle. In a file it is 0 by default from physics 2 on.
        damping: Fx = fx!(1) => [0, 10000, "N·m per rad/s"],
        /// The force against rolling for each unit of load: on a tyre, added to its own, and on a round prop.
        rolling_resistance: Fx = fx!(0) => [0, 1, ""],
        /// The slip above which TCS, particles, skid sound and skid marks start. It changes no grip.
        slip_threshold: Fx = fx!(0.25) => [0, 10, ""],
        /// Whether it flattens a tyre at a touch.
        deflates: bool = false,
        /// How loud skidding on it is.
        volume: Fx = fx!(1) => [0, 10, ""],
        /// The game's name for what a slipping wheel throws up.
        particle: Option<String> = None,
        /// The game's name for the sound of skidding.
        sound: Option<String> = None,
        /// The game's name for the mark that a slipping wheel leaves.
        skid_mark: Option<String> = None,
    }
}

impl Surface {
    /// The most surfaces in one world.
    pub const MAX_COUNT: usize = 255;

    /// A surface with no damping, from which a file's surfaces start.
    pub(crate) fn undamped() -> Self {
        Self { damping: Fx::ZERO, ..Self::default() }
    }

    /// Without all that the simulation does not read.
    pub(crate) fn simulated(&self) -> Self {
        Self { name: String::new(), volume: Fx::ZERO, particle: None, sound: None, skid_mark: None, ..*self }
    }
}
