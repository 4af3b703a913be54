//! Reading positions that may be written as `[x, z]`. Their height is 0 until the level is baked.

use crate::drivers::Waypoint;
use crate::import::ImportError;
use crate::import::document::{Entry, Node, Table};
use crate::import::sources::pose;
use crate::math::Pose;
use serde::de::DeserializeOwned;
use std::vec::Vec;

/// Gives a height of 0 to a table's `position` if that has two numbers, and says whether it did.
fn add_height(table: &mut Node, within: &Entry<'_>) -> Result<bool, ImportError> {
    let Some(position) = table.get_mut("position") else { return Ok(false) };
    let is_flat = position.add_height();
    if is_flat && !within.edition().import_rules().puts_places_on_the_ground {
        let cause = "has a position of two numbers; give its height too, or add `physics = 2` to the scenario";
        return Err(position.entry(within.path()).error(cause));
    }
    Ok(is_flat)
}

fn add_heights(list: &mut Node, within: &Entry<'_>) -> Result<Vec<bool>, ImportError> {
    list.items_mut().iter_mut().map(|table| add_height(table, within)).collect()
}

/// Reads a table with lists of places, and says for each place of each list whether it has no height.
pub(super) fn read_with_heights<T: DeserializeOwned, const LISTS: usize>(
    entry: &Entry<'_>,
    lists: [&str; LISTS],
) -> Result<(T, [Vec<bool>; LISTS]), ImportError> {
    let mut node = entry.to_node();
    let mut flat = [const { Vec::new() }; LISTS];
    for (key, flat) in lists.into_iter().zip(&mut flat) {
        *flat = node.get_mut(key).map_or(Ok(Vec::new()), |list| add_heights(list, entry))?;
    }
    Ok((node.entry(entry.path()).in_edition(entry.edition()).get()?, flat))
}

/// A list of waypoints, and for each whether it has no height.
pub(super) fn read_waypoints(list: &Entry<'_>) -> Result<(Vec<Waypoint>, Vec<bool>), ImportError> {
    let mut node = list.to_node();
    let flat = add_heights(&mut node, list)?;
    Ok((node.entry(list.path()).in_edition(list.edition()).get()?, flat))
}

/// A table's pose, and whether that has no height.
pub(super) fn read_pose(table: &Table<'_>) -> Result<(Pose, bool), ImportError> {
    if table.key("position").is_none_or(|position| position.items().len() != 2) {
        return Ok((pose(table)?, false));
    }
    let mut node = table.to_node();
    let is_flat = add_height(&mut node, table)?;
    Ok((pose(&table.changed_to(&node))?, is_flat))
}
