//! Putting checkpoints, waypoints and cars on the ground, once the level is baked.

use super::course::{GRID_SPACING, side_of};
use crate::drivers::ribbon::around;
use crate::drivers::{Driver, Route, Waypoint, level};
use crate::fx;
use crate::geometry::Ray;
use crate::import::ImportError;
use crate::import::document::{Entry, Node, Table};
use crate::import::sources::pose;
use crate::import::track::CourseDef;
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::work::Meter;
use crate::world::edit::on_the_ground;
use crate::world::query::{RayHit, strike_level};
use crate::world::race::Checkpoint;
use crate::world::{CarSpawn, Command, Definitions, Start};
use serde::de::DeserializeOwned;
use std::format;
use std::sync::Arc;
use std::vec::Vec;

/// What waits for the level.
#[derive(Default)]
pub(super) struct Pending<'a> {
    pub(super) course: Option<PendingCourse<'a>>,
    /// By slot.
    pub(super) cars: Vec<PendingCar<'a>>,
}

pub(super) struct PendingCourse<'a> {
    pub(super) entry: Entry<'a>,
    pub(super) def: CourseDef,
    /// For each checkpoint and each waypoint, whether it has no height yet.
    pub(super) flat: [Vec<bool>; 2],
}

pub(super) struct PendingCar<'a> {
    pub(super) entry: Entry<'a>,
    pub(super) standing: Standing,
    /// Whether the file gives it an angle.
    pub(super) is_turned: bool,
    pub(super) waypoints: Option<PendingRoute>,
}

pub(super) struct PendingRoute {
    pub(super) waypoints: Vec<Waypoint>,
    pub(super) flat: Vec<bool>,
    pub(super) closed: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standing {
    AsGiven,
    /// Its `position` has two numbers.
    OnTheGround,
    OnTheGrid,
}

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

impl Pending<'_> {
    pub(super) fn settle(
        self,
        definitions: &mut Arc<Definitions>,
        start: &mut Start,
        drivers: &mut [Driver],
        route: &mut Option<Route>,
    ) -> Result<(), ImportError> {
        let mut grid = None;
        if let Some(PendingCourse { entry, mut def, flat }) = self.course {
            let ground = Ground(definitions);
            let gates = def.checkpoint.iter_mut().map(|gate| &mut gate.position).collect();
            ground.drop_all(gates, &flat[0], def.closed, &entry, "checkpoint")?;
            let waypoints = def.waypoint.iter_mut().map(|waypoint| &mut waypoint.position).collect();
            ground.drop_all(waypoints, &flat[1], def.closed, &entry, "waypoint")?;
            let (course, way) = def.build().map_err(|invalid| entry.invalid(&invalid))?;
            // Without waypoints, nothing says that the road does not lead straight to the start line.
            let bends = (def.closed && !def.waypoint.is_empty()).then_some(&way);
            grid = course.as_ref().map(|course| Grid::behind(&course.checkpoints[0], bends));
            *route = Some(way);
            let definitions = Arc::get_mut(definitions).expect("nothing shares the definitions yet");
            definitions.set_course(course).map_err(|invalid| entry.invalid(&invalid))?;
        }

        let ground = Ground(definitions);
        let spawns = start.commands.iter_mut().filter_map(|command| match command {
            Command::SpawnCar(spawn) => Some(spawn),
            _ => None,
        });
        for ((car, spawn), driver) in self.cars.into_iter().zip(spawns).zip(drivers) {
            match (car.standing, &mut grid) {
                (Standing::OnTheGround, _) => {
                    let along = spawn.pose.rotation.basis().z;
                    spawn.pose.position =
                        ground.under(spawn.pose.position, along).ok_or_else(|| no_ground(&car.entry, "position"))?;
                    ground.stand(spawn);
                }
                (Standing::OnTheGrid, Some(grid)) => {
                    let slot = grid.next_slot(&ground);
                    spawn.pose = if car.is_turned { Pose { position: slot.position, ..spawn.pose } } else { slot };
                    ground.stand(spawn);
                }
                _ => {}
            }
            if let (Some(PendingRoute { mut waypoints, flat, closed }), Driver::Ai(ai)) = (car.waypoints, driver) {
                let places = waypoints.iter_mut().map(|waypoint| &mut waypoint.position).collect();
                ground.drop_all(places, &flat, closed, &car.entry, "waypoints")?;
                ai.route = Some(Route::through(&waypoints, closed).map_err(|invalid| car.entry.invalid(&invalid))?);
            }
        }
        Ok(())
    }
}

fn no_ground(table: &Entry<'_>, path: &str) -> ImportError {
    let problem = "has no ground under it; move it onto the level, which `rewheel plot` maps, or give its height";
    table.invalid(&crate::Invalid::new(path, problem))
}

/// The level alone, without the bodies on it.
struct Ground<'a>(&'a Definitions);

impl Ground<'_> {
    fn cast(&self, ray: &Ray) -> Option<RayHit> {
        strike_level(self.0, ray, &Meter::default())
    }

    /// The ground that lies within so many metres of a place's height.
    fn near(&self, place: Vec3, reach: Fx) -> Option<RayHit> {
        self.cast(&Ray::new(place + Vec3::Y * reach, -Vec3::Y, reach * 2)).filter(|hit| hit.distance.is_positive())
    }

    /// The highest ground at a place that also goes on along a direction, as the top of a gantry or of a bridge across
    /// the road does not; or failing that, the highest.
    fn under(&self, place: Vec3, along: Vec3) -> Option<Vec3> {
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
    fn drop_all(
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
    fn stand(&self, spawn: &mut CarSpawn) {
        let car = self.0.content().cars.get(usize::from(spawn.model));
        spawn.pose = car.and_then(|car| on_the_ground(spawn.pose, car, |ray| self.cast(ray))).unwrap_or(spawn.pose);
    }
}

/// Walks back from a start line along the ground.
struct Grid {
    gate: Checkpoint,
    /// The middle of the road behind the gate, if that is known. It leads away from the gate.
    way: std::iter::Peekable<std::vec::IntoIter<Vec3>>,
    /// Where the walk has got to, and which way the road leads from there to the gate.
    place: Vec3,
    forward: Vec3,
    slots: i32,
}

impl Grid {
    fn behind(gate: &Checkpoint, route: Option<&Route>) -> Self {
        let Pose { position, rotation } = gate.pose;
        let forward = rotation.basis().z;
        let way = route.map(Route::road).and_then(|road| {
            let first = road.follow(road.nearest(position, forward), position).index;
            let start = &road.points()[first];
            let leads_through_it = level(start.centre - position)
                .shorter_than(gate.width.half().max(Route::SPACING * 2))
                && start.forward().dot(forward) > fx!(0.7);
            let back = (0..road.points().len() as i32).map(|steps| road.points()[road.step(first, -steps)].centre);
            leads_through_it.then(|| back.collect::<Vec<_>>())
        });
        Self {
            gate: gate.clone(),
            way: way.unwrap_or_default().into_iter().peekable(),
            place: position,
            forward,
            slots: 0,
        }
    }

    fn next_slot(&mut self, ground: &Ground<'_>) -> Pose {
        /// It walks from one slot to the next in so many steps, and finds ground within this of the last, in m.
        const STEPS: i32 = 6;
        const REACH: Fx = fx!(2);
        for _ in 0..STEPS {
            while self.way.next_if(|point| level(*point - self.place).shorter_than(GRID_SPACING)).is_some() {}
            let toward = self.way.peek().and_then(|point| level(self.place - *point).normalized());
            self.forward = toward.unwrap_or(self.forward);
            let place = self.place - self.forward * (GRID_SPACING / STEPS);
            self.place = ground.near(place, REACH).map_or(place, |hit| hit.point);
        }
        self.slots += 1;
        let middle = Pose::new(self.place, Quat::from_axis_angle(Vec3::Y, self.forward.x.atan2(self.forward.z)));
        middle.then(&Pose::at(Vec3::X * side_of(&self.gate, self.slots - 1)))
    }
}
