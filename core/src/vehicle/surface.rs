//! What the ground is made of.

use crate::definition::definition;
use crate::fx;
use crate::math::Fx;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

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

    /// Asphalt, grass, sand, platform, spikes and ice, for physics 1; [`Edition::surfaces`](crate::world::Edition::surfaces)
    /// has those of any. The first surface of a world is its default.
    pub fn built_in() -> Vec<Self> {
        let surface = |name: &str, [grip, slip_threshold, damping]: [Fx; 3], effects: [&str; 3]| {
            let [particle, sound, skid_mark] = effects.map(|name| (!name.is_empty()).then(|| name.into()));
            let (name, forward_grip, sideways_grip) = (name.into(), grip, grip);
            Self {
                name,
                forward_grip,
                sideways_grip,
                damping,
                slip_threshold,
                particle,
                sound,
                skid_mark,
                ..Self::default()
            }
        };
        let paved = ["smoke", "squeal", "rubber"];
        vec![
            surface("asphalt", [fx!(1.2), fx!(0.2), fx!(1)], paved),
            surface("grass", [fx!(1), fx!(0.1), fx!(3)], ["grass", "rustle", "mud"]),
            surface("sand", [fx!(0.8), fx!(0.05), fx!(10)], ["dust", "crunch", "rut"]),
            surface("platform", [fx!(1.2), fx!(0.2), fx!(0.75)], paved),
            Self { deflates: true, volume: Fx::ZERO, ..surface("spikes", [fx!(1), fx!(0.25), fx!(10)], [""; 3]) },
            surface("ice", [fx!(0.3), fx!(0.25), fx!(1)], ["frost", "hiss", ""]),
        ]
    }

    /// A surface with no damping, which is the default from physics 2 on.
    pub(crate) fn undamped() -> Self {
        Self { damping: Fx::ZERO, ..Self::default() }
    }

    /// The same six, from physics 2 on: soft ground resists rolling by a wheel's load, not by its spin.
    pub(crate) fn built_in_by_load() -> Vec<Self> {
        let resistances = [fx!(0), fx!(0.05), fx!(0.15), fx!(0), fx!(0.15), fx!(0)];
        let by_load = |(surface, rolling_resistance)| Self { damping: Fx::ZERO, rolling_resistance, ..surface };
        Self::built_in().into_iter().zip(resistances).map(by_load).collect()
    }

    /// Without all that the simulation does not read.
    pub(crate) fn simulated(&self) -> Self {
        Self { name: String::new(), volume: Fx::ZERO, particle: None, sound: None, skid_mark: None, ..*self }
    }
}
