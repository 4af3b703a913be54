//! The content hash: BLAKE3 of all that the simulation reads.

use super::{Format, Stored};
use crate::Invalid;
use crate::body::PropDef;
use crate::collision::Trigger;
use crate::frozen::format1;
use crate::geometry::Level;
use crate::vehicle::{CarDef, Preset, Surface};
use crate::world::{Content, ContentHash, Edition};
use alloc::string::String;
use alloc::vec::Vec;

/// Needs no baking, and takes time in proportion to the content's size, so it is safe on a stranger's.
pub(crate) fn content_hash(content: &Content) -> Result<ContentHash, Invalid> {
    let simulated = simulated_without_level(content);
    match Format::of(Edition::new(content.physics)?) {
        Format::Positional => format1::content_hash(&simulated, &content.level),
        Format::Tagged => {
            let mut bytes = Vec::new();
            simulated.write(&mut bytes);
            content.level.write(&mut bytes);
            // Only a component can make the simulation depend on a name.
            if !content.components.is_empty() {
                names(content).write(&mut bytes);
            }
            Ok(ContentHash(blake3::derive_key("rewheel content 2", &bytes)))
        }
    }
}

/// Of all that a game can look up by name, in order.
fn names(content: &Content) -> Vec<String> {
    let of_ground = content.surfaces.iter().map(|it| &it.name).chain(content.triggers.iter().map(|it| &it.name));
    let of_bodies = content.cars.iter().map(|it| &it.name).chain(content.props.iter().map(|it| &it.name));
    of_ground.chain(of_bodies).chain(content.presets.iter().map(|it| &it.name)).cloned().collect()
}

/// A copy without names and presentation. The level has neither, and is too large to copy.
fn simulated_without_level(content: &Content) -> Content {
    Content {
        physics: content.physics,
        tick_rate: content.tick_rate,
        rules: content.rules.clone(),
        surfaces: content.surfaces.iter().map(Surface::simulated).collect(),
        level: Level::default(),
        triggers: content.triggers.iter().map(|trigger| Trigger { name: String::new(), ..trigger.clone() }).collect(),
        presets: content.presets.iter().map(|preset| Preset { name: String::new(), ..preset.clone() }).collect(),
        cars: content.cars.iter().map(|car| CarDef { name: String::new(), ..car.clone() }).collect(),
        props: content.props.iter().map(|prop| PropDef { name: String::new(), ..prop.clone() }).collect(),
        course: content.course.clone(),
        components: content.components.clone(),
        gravity: content.gravity,
    }
}
