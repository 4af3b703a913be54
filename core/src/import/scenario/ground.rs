//! Finding the ground of a baked level under a place.

use crate::drivers::level;
use crate::drivers::ribbon::around;
use crate::fx;
use crate::geometry::Ray;
use crate::import::ImportError;
use crate::import::document::Entry;
use crate::math::{Fx, Pose, Vec3};
use crate::work::Meter;
use crate::world::edit::on_the_ground;
use crate::world::query::{RayHit, strike_level};
use crate::world::{CarSpawn, Definitions};
use std::format;
use std::vec::Vec;

pub(super) fn no_ground(table: &Entry<'_>, path: &str) -> ImportError {
    let problem = "has no ground under it; move it onto the level, which `rewheel plot` maps, or give its height";
    table.invalid(&crate::Invalid::new(path, problem))
}

/// The level alone, without the bodies on it.
pub(super) struct Ground<'a>(pub(super) &'a Definitions);

impl Ground<'_> {
    fn cast(&self, ray: &Ray) -> Option<RayHit> {
        strike_level(self.0, ray, &Meter::default())
    }

    /// The ground that lies within so many metres of a place's height.
    pub(super) fn near(&self, place: Vec3, reach: Fx) -> Option<RayHit> {
        self.cast(&Ray::new(place + Vec3::Y * reach, -Vec3::Y, reach * 2)).filter(|hit| hit.distance.is_positive())
    }

    /// The highest ground at a place that also goes on along a direction, as the top of a gantry or of a bridge across
    /// the road does not; or failing that, the highest.
    pub(super) fn under(&self, place: Vec3, along: Vec3) -> Option<Vec3> {
        /// The ground must go on this far, in m, within this of its own slope. One way is enough, since a road may end.
        const ONWARD: Fx = fx!(14);
        const TOLERANCE: Fx = fx!(2);
        /// It looks through so many layers, each at least this far below the last, in m.
        const MOST_LAYERS: usize = 24;
        const LAYER: Fx = fx!(0.5);
        let below = |height: Fx| {
            let hit = self.cast(&Ray::new(Vec3 { y: height, ..place }, -Vec3::Y, height + Pose::RANGE))?;
            Some(RayHit { point: Vec3 { y: hit.point.y, ..place }, ..hit })
        };
        let layers = std::iter::successors(below(Pose::RANGE), |hit| below(hit.point.y - LAYER)).take(MOST_LAYERS);
        let floors: Vec<_> = layers.filter(|hit| hit.distance.is_positive() && hit.normal.y > Fx::HALF).collect();
        let along = level(along).normalized().unwrap_or(Vec3::Z);
        let goes_on = |hit: &&RayHit| {
            let step = (along - Vec3::Y * (along.dot(hit.normal) / hit.normal.y)) * ONWARD;
            [step, -step].into_iter().any(|step| self.near(hit.point + step, TOLERANCE).is_some())
        };
        let floor = floors.iter().find(goes_on).or(floors.first())?;
        // A ray from the sky is only as exact as its length allows.
        Some(self.near(floor.point, LAYER).map_or(floor.point, |hit| hit.point))
    }

    /// Gives a height to those of a list's places that have none.
    pub(super) fn drop_all(
        &self,
        mut places: Vec<&mut Vec3>,
        flat: &[bool],
        closed: bool,
        table: &Entry<'_>,
        key: &str,
    ) -> Result<(), ImportError> {
        for index in (0..places.len()).filter(|&index| flat.get(index) == Some(&true)) {
            let [before, here, after] = around(index, 1, places.len(), closed).map(|index| *places[index]);
            let ground = self.under(here, after - before);
            *places[index] = ground.ok_or_else(|| no_ground(table, &format!("{key}[{index}].position")))?;
        }
        Ok(())
    }

    /// Lays a car along the ground that it is about to stand on.
    pub(super) fn stand(&self, spawn: &mut CarSpawn) {
        let car = self.0.content().cars.get(usize::from(spawn.model));
        spawn.pose = car.and_then(|car| on_the_ground(spawn.pose, car, |ray| self.cast(ray))).unwrap_or(spawn.pose);
    }
}
