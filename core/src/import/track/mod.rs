//! Tracks: from a surveyed centre line to road, verges, barriers, grid, checkpoints and a route for the AI.
//!
//! ```
//! use rewheel_core::import::track::{Survey, Track, TrackDef};
//! use rewheel_core::vehicle::Surface;
//!
//! let survey = Survey::from_csv("x_m,y_m,w_tr_right_m,w_tr_left_m\n0,0,5,5\n400,0,5,5\n800,100,5,5\n")?;
//! let track = Track::build(&survey, &TrackDef::default(), &Surface::built_in())?;
//! assert!(!track.course.closed);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod by_hand;
mod centre_line;
mod columns;
mod formats;
mod gps;
mod grid;
mod neighbours;
mod number;
mod options;
mod paving;
mod survey;
mod table;
mod trace;

#[cfg(test)]
mod tests;

pub use by_hand::{CheckpointDef, CourseDef};
pub(super) use formats::EXTENSIONS;
pub use options::SurveyOptions;
pub use survey::Survey;

use super::spelling::did_you_mean;
use crate::drivers::{Route, ribbon};
use crate::geometry::Mesh;
use crate::invalid::check_ranges;
use crate::math::{Fx, Pose};
use crate::vehicle::Surface;
use crate::world::race::{Checkpoint, Course, RoadSection};
use crate::{Invalid, fx};
use centre_line::CentreLine;
use serde::{Deserialize, Serialize};
use std::format;
use std::string::String;
use std::vec::Vec;

/// Checkpoints stand about so many sections apart (50 m): the most that a respawn loses or a short cut gains.
const SECTIONS_A_CHECKPOINT: usize = 25;
/// The AI's route ends so many sections (12 m) short of the barrier that shuts a stage.
const STOPPING_ROOM: usize = 6;
/// How far a checkpoint reaches beyond the verges, in m, for a car that leans over a barrier.
const GATE_MARGIN: Fx = fx!(2);
/// How far it reaches above and below the road, in m: enough for a jump.
const GATE_HEIGHT: Fx = fx!(30);

/// How to build a track: the keys of a scenario's `[track]`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TrackDef {
    /// From 1 to 10,000; 1 on a stage.
    pub laps: u16,
    /// Whether the last row joins the first. By default it does if they are near each other.
    pub closed: Option<bool>,
    /// How many sectors of equal length a lap has. From 1 to 8.
    pub sectors: u8,
    /// The name of the road's surface.
    pub surface: String,
    /// The width of the verge on each side, in m. From 0.5 to 20.
    pub verge: Fx,
    /// The name of the verges' surface.
    pub verge_surface: String,
    /// Whether barriers stand along the verges.
    pub barriers: bool,
    /// In m. From 0.2 to 3.5.
    pub barrier_height: Fx,
    /// From a grid slot to the one behind it in the same file, in m. From 2 to 100.
    pub grid_gap: Fx,
    /// How many grid slots to lay out, where there is room. From 1 to 256.
    pub grid_slots: u16,
}

impl Default for TrackDef {
    fn default() -> Self {
        Self {
            laps: 1,
            closed: None,
            sectors: 3,
            surface: "asphalt".into(),
            verge: fx!(6),
            verge_surface: "grass".into(),
            barriers: true,
            barrier_height: fx!(1.5),
            grid_gap: fx!(12),
            grid_slots: 32,
        }
    }
}

impl TrackDef {
    fn validate(&self) -> Result<(), Invalid> {
        check_ranges!(self; verge: 0.5, 20, "m"; barrier_height: 0.2, 3.5, "m"; grid_gap: 2, 100, "m";);
        Invalid::range("laps", self.laps, 1, Course::MAX_LAPS, "")?;
        Invalid::range("sectors", self.sectors.into(), 1, Course::MAX_SECTORS, "")?;
        Invalid::range("grid_slots", self.grid_slots, 1, 256, "")
    }
}

/// A track, ready to go into a world's content.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Track {
    /// Road, verges and barriers.
    pub mesh: Mesh,
    /// Checkpoints, sectors and track limits.
    pub course: Course,
    /// For the AI.
    pub route: Route,
    /// Poses on the road behind the start line, pole position first. Fewer than asked for if the track has no room.
    pub grid: Vec<Pose>,
    /// What looks like a slip in the survey.
    pub warnings: Vec<String>,
}

impl Track {
    /// Builds a track. An error's path is a key of [`TrackDef`], or `file` for a fault in the survey's shape.
    pub fn build(survey: &Survey, def: &TrackDef, surfaces: &[Surface]) -> Result<Self, Invalid> {
        def.validate()?;
        let road_surface = surface("surface", &def.surface, surfaces)?;
        let verge_surface = surface("verge_surface", &def.verge_surface, surfaces)?;
        let closed = def.closed.unwrap_or(survey.is_closed());
        let open = "must be 1, since the track's ends do not meet; to join them, set closed = true";
        Invalid::unless(closed || def.laps == 1, "laps", open)?;

        let mut warnings = survey.warnings().to_vec();
        warnings.extend(survey.open_ends_warning().filter(|_| def.closed.is_none()));
        let line = CentreLine::new(survey, closed, def)?;
        let road = ribbon::sections(&line.samples, closed);
        let gates = gate_sections(&line, def.sectors.into());
        let paving = paving::pave(&road, closed, &gates, def, [road_surface, verge_surface])?;
        warnings.extend(paving.warning);

        let sector_ends: Vec<_> =
            (1..usize::from(def.sectors)).map(|end| end * gates.len() / usize::from(def.sectors)).collect();
        let checkpoint = |(number, &index): (usize, &usize)| Checkpoint {
            pose: pose_at(&road, index),
            width: road[index].left.distance(road[index].right) + (def.verge + GATE_MARGIN) * 2,
            height: GATE_HEIGHT,
            ends_sector: sector_ends.contains(&number),
            section: paving.kept.partition_point(|&kept| kept < index) as u32,
        };
        let checkpoints = gates.iter().enumerate().map(checkpoint).collect();
        let course_road = paving.kept.iter().map(|&index| road[index]).collect();
        let course = Course { checkpoints, closed, laps: def.laps, road: course_road };
        let unusable = |error: Invalid| Invalid::new("file", format!("gives a track that cannot be used: {error}"));
        course.validate().map_err(unusable)?;
        let driven = &road[..road.len() - if closed { 0 } else { STOPPING_ROOM }];
        let route = Route::along(driven.iter().copied().step_by(2), closed).map_err(unusable)?;
        Ok(Self { mesh: paving.mesh, course, route, grid: grid::lay_out(&road, &line, def), warnings })
    }
}

fn surface(key: &str, name: &str, surfaces: &[Surface]) -> Result<u8, Invalid> {
    let names = || surfaces.iter().map(|surface| surface.name.as_str());
    names()
        .take(256)
        .position(|known| known == name)
        .map(|index| index as u8)
        .ok_or_else(|| Invalid::new(key, format!("is `{name}`, which is not a surface{}", did_you_mean(name, names()))))
}

/// The sections at which checkpoints stand, evenly spaced and as many in each sector.
fn gate_sections(line: &CentreLine, sectors: usize) -> Vec<usize> {
    let span = line.finish - line.start;
    let most = (Course::MAX_CHECKPOINTS - 1) / sectors;
    let gaps = (span / SECTIONS_A_CHECKPOINT / sectors).clamp(4_usize.div_ceil(sectors), most) * sectors;
    (0..gaps + usize::from(!line.closed)).map(|gate| line.start + gate * span / gaps).collect()
}

/// In the middle of a section, facing along the road. An open road goes on past every section that is asked for.
fn pose_at(road: &[RoadSection], index: usize) -> Pose {
    road[index].pose_toward(&road[(index + 1) % road.len()])
}
