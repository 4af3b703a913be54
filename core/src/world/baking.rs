//! What baking content costs, worked out before any of it is baked.

use super::definitions::Content;
use crate::geometry::{Part, Shape, hull_work};
use crate::work::price;

impl Content {
    /// The units of work that [`Definitions::new`](super::Definitions::new) takes at most, about. A unit is about a
    /// nanosecond. Finding out takes almost none, so ask before baking a stranger's content.
    pub fn bake_work(&self) -> u64 {
        let level = &self.level;
        let parts = (level.solids.iter().map(|solid| &solid.part))
            .chain(self.triggers.iter().map(|trigger| &trigger.part))
            .chain(self.props.iter().flat_map(|prop| &prop.parts))
            .map(part_work);
        // A trailer's chassis is baked twice, with and without its leg.
        let cars = self.cars.iter().map(|car| times(1, price::BAKE_CAR) + 2 * hull_work(car.chassis.hull.len()));
        let meshes = level.meshes.iter().map(|mesh| {
            times(mesh.triangles.len(), price::BAKE_TRIANGLE) + times(mesh.vertices.len(), price::BAKE_POINT)
        });
        let terrains = level.terrains.iter();
        let terrains =
            terrains.map(|terrain| times(terrain.heights.cells.len() + terrain.paint.cells.len(), price::NODE));
        let course =
            self.course.iter().map(|course| times(course.road.len() + course.checkpoints.len(), price::BAKE_PART));
        parts.chain(cars).chain(meshes).chain(terrains).chain(course).fold(0, u64::saturating_add)
    }
}

fn times(count: usize, price: u32) -> u64 {
    count as u64 * u64::from(price)
}

fn part_work(part: &Part) -> u64 {
    let points = if let Shape::Hull { points } = &part.shape { points.len() } else { 0 };
    times(1, price::BAKE_PART) + hull_work(points)
}
