//! Putting checkpoints, waypoints and cars on the ground, once the level is baked.

use super::grid::Grid;
use super::ground::{Ground, no_ground};
use crate::drivers::{Driver, Route, Waypoint};
use crate::import::ImportError;
use crate::import::document::Entry;
use crate::import::track::CourseDef;
use crate::math::Pose;
use crate::world::{Command, Definitions, Start};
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
