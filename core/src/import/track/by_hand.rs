//! Checkpoints and waypoints placed by hand, for a level that is a mesh or terrain.

use crate::drivers::ribbon::around;
use crate::drivers::{Route, Waypoint, level};
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::world::race::{Checkpoint, Course};
use crate::{Invalid, fx};
use serde::{Deserialize, Serialize};
use std::format;
use std::vec::Vec;

/// A route made from a stage's checkpoints runs this far past the finish, in m, so that the AI crosses it.
const PAST_THE_FINISH: Fx = fx!(30);

/// The keys of a scenario's `[course]`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CourseDef {
    /// From 1 to 10,000; 1 unless it is closed.
    pub laps: u16,
    /// Whether the last checkpoint or waypoint leads back to the first.
    pub closed: bool,
    /// The gates of the race, beginning with the start line. Without any there is no race.
    pub checkpoint: Vec<CheckpointDef>,
    /// The way for the AI. Without any, it drives from checkpoint to checkpoint.
    pub waypoint: Vec<Waypoint>,
}

/// A gate of a [`CourseDef`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CheckpointDef {
    /// On the ground in the middle of the gate, in m. Cars respawn here.
    pub position: Vec3,
    /// The way through it. By default, midway between the way from the checkpoint before and the way to the next.
    pub heading_deg: Option<Fx>,
    /// From side to side, in m. From 0.5 to 2,000.
    pub width: Fx,
    /// How far it reaches above and below its position, in m. From 0.5 to 2,000.
    pub height: Fx,
    /// Whether a sector ends here.
    pub sector: bool,
}

impl Default for CourseDef {
    fn default() -> Self {
        Self { laps: 1, closed: true, checkpoint: Vec::new(), waypoint: Vec::new() }
    }
}

impl Default for CheckpointDef {
    fn default() -> Self {
        let Checkpoint { width, height, .. } = Checkpoint::default();
        Self { position: Vec3::ZERO, heading_deg: None, width, height, sector: false }
    }
}

impl CourseDef {
    /// The race, if there are checkpoints, and the route for the AI.
    pub fn build(&self) -> Result<(Option<Course>, Route), Invalid> {
        if self.checkpoint.is_empty() {
            return Ok((None, Route::through(&self.waypoint, self.closed)?));
        }
        Invalid::each("checkpoint", &self.checkpoint, |gate| gate.position.validate("position", Pose::RANGE, "m"))?;
        let checkpoints = (0..self.checkpoint.len()).map(|index| self.gate(index)).collect::<Result<_, _>>()?;
        let course = Course { laps: self.laps, ..Course::through(checkpoints, self.closed) };
        let as_in_file =
            |name| move |error: Invalid| Invalid::new(error.path.replace(name, "checkpoint"), error.problem);
        course.validate().map_err(as_in_file("checkpoints"))?;
        if !self.waypoint.is_empty() {
            return Ok((Some(course), Route::through(&self.waypoint, self.closed)?));
        }
        let through = |gate: &Checkpoint, beyond: Fx| Waypoint {
            width: gate.width.half().clamp(Fx::ONE, Waypoint::default().width),
            ..Waypoint::at(gate.pose.to_world(Vec3::Z * beyond))
        };
        let mut waypoints: Vec<_> = course.checkpoints.iter().map(|gate| through(gate, Fx::ZERO)).collect();
        waypoints.extend(course.checkpoints.last().filter(|_| !self.closed).map(|gate| through(gate, PAST_THE_FINISH)));
        let route = Route::through(&waypoints, self.closed).map_err(as_in_file("waypoint"))?;
        Ok((Some(course), route))
    }

    fn gate(&self, index: usize) -> Result<Checkpoint, Invalid> {
        let [before, def, after] = around(index, 1, self.checkpoint.len(), self.closed).map(|at| &self.checkpoint[at]);
        let toward = |from: &CheckpointDef, to: &CheckpointDef| level(to.position - from.position).normalized();
        let way: Vec3 = [toward(before, def), toward(def, after)].into_iter().flatten().sum();
        let heading = match def.heading_deg {
            Some(degrees) => degrees.to_radians(),
            None if way.shorter_than(fx!(0.01)) && self.checkpoint.len() > 1 => {
                let problem = "has no clear way through it from its neighbours; give it a heading_deg";
                return Err(Invalid::new(format!("checkpoint[{index}]"), problem));
            }
            None => way.x.atan2(way.z),
        };
        let pose = Pose::new(def.position, Quat::from_axis_angle(Vec3::Y, heading));
        Ok(Checkpoint { height: def.height, ends_sector: def.sector, ..Checkpoint::new(pose, def.width) })
    }
}
