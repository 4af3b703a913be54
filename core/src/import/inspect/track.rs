//! The track that a file gives with the default settings.

use super::{Inspection, counted, point};
use crate::import::ImportError;
use crate::import::mesh::bounds;
use crate::import::track::{Survey, SurveyOptions, Track, TrackDef};
use crate::world::Edition;
use serde_json::json;
use std::format;
use std::path::Path;

pub(super) fn describe(path: &Path) -> Result<Inspection, ImportError> {
    let survey = Survey::load_in(path, Edition::NEWEST, &SurveyOptions::default())?;
    let track = Track::build(&survey, &TrackDef::default(), &Edition::NEWEST.surfaces());
    let track = track.map_err(|invalid| ImportError::new(invalid.problem).in_file(path))?;
    let road = &track.course.road;
    let [min, max] = bounds(road.iter().flat_map(|section| [section.left, section.right]));
    let widths = || road.iter().map(|section| section.left.distance(section.right));
    let [narrowest, widest] = [widths().min(), widths().max()].map(Option::unwrap_or_default);
    let (length, checkpoints) = (survey.length(), track.course.checkpoints.len());
    let facts = json!({
        "kind": "track", "length": length, "closed": survey.is_closed(), "points": survey.points(),
        "width": [narrowest, widest], "min": min, "max": max, "checkpoints": checkpoints,
        "triangles": track.mesh.triangles.len(),
    });
    let lines = std::vec![
        format!("Track of {length:.0} m, {}", if survey.is_closed() { "a circuit" } else { "from point to point" }),
        format!(
            "{}, {narrowest:.1} to {widest:.1} m wide, from {} to {}",
            counted(survey.points(), "row"),
            point(min),
            point(max)
        ),
        format!(
            "builds {} and {}",
            counted(track.mesh.triangles.len(), "triangle"),
            counted(checkpoints, "checkpoint")
        ),
    ];
    Ok(Inspection { facts, lines, warnings: track.warnings.into_iter().map(ImportError::new).collect() })
}
