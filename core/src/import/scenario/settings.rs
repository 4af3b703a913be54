//! The keys that a prop, a car and a command share: how one body falls, slows and turns.

use crate::body::{BodySetting, Locks};
use crate::import::document::Entry;
use crate::import::{ImportError, layers};
use crate::world::Edition;
use serde::de::DeserializeOwned;
use std::vec::Vec;

/// Those that a prop's definition holds.
pub(super) const DYNAMICS_KEYS: &[&str] =
    &["gravity_scale", "gravity", "damping", "angular_damping", "speed_limit", "spin_limit", "lock"];
/// Those that are settings only on a car or in a command. A prop reads them itself, in every edition.
pub(super) const MASS_AND_LAYER_KEYS: &[&str] = &["mass", "layers", "mask"];

/// The settings that a table gives under any of `keys`, in their order.
pub(super) fn read(table: &Entry<'_>, keys: &[&str]) -> Result<Vec<BodySetting>, ImportError> {
    let mut settings = Vec::new();
    for &key in keys {
        let Some(value) = table.key_since(Edition::Physics2, key)? else { continue };
        settings.push(match key {
            "gravity_scale" => BodySetting::GravityScale(value.get()?),
            "gravity" => BodySetting::Gravity(unless_false(&value)?),
            "damping" => BodySetting::Damping(value.get()?),
            "angular_damping" => BodySetting::AngularDamping(value.get()?),
            "speed_limit" => BodySetting::SpeedLimit(unless_false(&value)?),
            "spin_limit" => BodySetting::SpinLimit(unless_false(&value)?),
            "mass" => BodySetting::Mass(unless_false(&value)?),
            "layers" => BodySetting::Layers(layers::bits(&value)?),
            "mask" => BodySetting::Mask(layers::bits(&value)?),
            _ => BodySetting::Lock(locks(&value)?),
        });
    }
    Ok(settings)
}

/// Whether a value is `false`, which takes an optional setting away.
pub(super) fn is_false(value: &Entry<'_>) -> bool {
    matches!(value.get::<bool>(), Ok(false))
}

fn unless_false<T: DeserializeOwned>(value: &Entry<'_>) -> Result<Option<T>, ImportError> {
    if is_false(value) { Ok(None) } else { value.get().map(Some) }
}

fn locks(list: &Entry<'_>) -> Result<Locks, ImportError> {
    const AXES: [&str; 6] = ["x", "y", "z", "turn_x", "turn_y", "turn_z"];
    let bits = list.items().iter().try_fold(0, |bits, axis| Ok(bits | 1 << axis.choice("axis", &AXES)?))?;
    Ok(Locks::from_bits(bits))
}
