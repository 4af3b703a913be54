//! What the examples in the manual's pages on commands and queries start from.

pub use rewheel_core::body::{BodySetting, Layers, Locks};
pub use rewheel_core::collision::TriggerSpawn;
pub use rewheel_core::geometry::{Part, Shape};
pub use rewheel_core::math::{Pose, Vec3};
pub use rewheel_core::solver::{JointKind, JointMotor, JointSpawn};
pub use rewheel_core::vehicle::{Components, Switch, Upgrades};
pub use rewheel_core::world::{Behavior, BodyId, CarId, CarSpawn, Command, Filter, PropSpawn, World};
pub use rewheel_core::{fx, vec3};

use rewheel_core::import::Scenario;

/// A world at its start, and the ids of what stands in it.
#[allow(missing_docs, reason = "each is named as in the scenario")]
pub struct Yard {
    pub world: World,
    pub car: CarId,
    pub ball: BodyId,
    pub lift: BodyId,
    pub gate: BodyId,
}

impl Yard {
    /// From the scenario that the page on commands prints.
    pub fn from_the_manual() -> Self {
        let page =
            std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/commands.md")).expect("the page");
        let text = page.split("```").find_map(|block| block.strip_prefix("toml")).expect("a scenario on the page");
        let world = Scenario::from_toml(text, ".").expect("a valid scenario").world().expect("a valid start");
        let [ball, lift, gate] = ["ball", "lift", "gate"].map(|name| world.prop_named(name).expect("a prop").id());
        Self { world, car: CarId::at_start(0), ball, lift, gate }
    }
}
