//! The six surfaces.

use crate::fx;
use crate::math::Fx;
use crate::vehicle::Surface;
use alloc::vec;
use alloc::vec::Vec;

impl Surface {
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

    /// The same six, where soft ground resists rolling by a wheel's load, not by its spin.
    pub(crate) fn built_in_by_load() -> Vec<Self> {
        let resistances = [fx!(0), fx!(0.05), fx!(0.15), fx!(0), fx!(0.15), fx!(0)];
        let by_load = |(surface, rolling_resistance)| Self { damping: Fx::ZERO, rolling_resistance, ..surface };
        Self::built_in().into_iter().zip(resistances).map(by_load).collect()
    }
}
