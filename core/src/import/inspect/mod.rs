//! Describing a scenario, car, tyre, track or mesh without running it.

mod car;
mod scenario;
mod tyre;

use super::document::Node;
use super::error::Printable;
use super::sources::Sources;
use super::track::{self, Survey, SurveyOptions, Track, TrackDef};
use super::{CarFile, ImportError, MeshBuilder, Model, Scenario, Selection, Up, file};
use crate::math::{Pose, Vec3};
use crate::world::Edition;
use crate::world::game::Game;
use serde::Serialize;
use serde_json::{Value, json};
use std::fmt;
use std::format;
use std::path::Path;
use std::string::{String, ToString};
use std::vec::Vec;

/// What a file holds, and what looks like a slip in it.
///
/// It displays as a few lines for people, and serialises as one object for programs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Inspection {
    /// An object whose `kind` is `scenario`, `car`, `tyre`, `track` or `mesh`.
    facts: Value,
    lines: Vec<String>,
    /// What looks like a slip.
    pub warnings: Vec<ImportError>,
}

impl Inspection {
    /// Whether a file's name is that of something that [`Inspection::of`] reads.
    pub fn suits(path: &Path) -> bool {
        let extension = file::extension(path);
        Model::EXTENSIONS.iter().chain(&["toml", "tir"]).chain(&track::EXTENSIONS).any(|known| *known == extension)
    }

    /// Reads a scenario or car (`.toml`), a tyre (`.tir`), a mesh (`.obj`, `.gltf`, `.glb`) or, with any other ending, a
    /// track. A bare mesh or track is read as the newest edition reads it, and an `.obj` file of lines is a track.
    pub fn of(path: impl AsRef<Path>) -> Result<Self, ImportError> {
        Self::of_for(path, &Game::default())
    }

    /// The same for a scenario that may use a game's own components.
    pub fn of_for(path: impl AsRef<Path>, game: &Game) -> Result<Self, ImportError> {
        let path = path.as_ref();
        let mut inspection = match &file::extension(path)[..] {
            "toml" => toml(path, game)?,
            "tir" => tyre::describe(path)?,
            "obj" if super::mesh::has_only_lines(path).map_err(|error| error.in_file(path))? => track(path)?,
            mesh if Model::EXTENSIONS.contains(&mesh) => {
                self::mesh(&Model::load_in(path, &Selection::default(), Edition::NEWEST)?)
            }
            _ => track(path)?,
        };
        inspection.warnings = inspection.warnings.into_iter().map(|warning| warning.in_file(path)).collect();
        inspection.facts["warnings"] = inspection.warnings.iter().map(ToString::to_string).collect();
        Ok(inspection)
    }
}

impl fmt::Display for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = self.lines.iter().map(|line| Printable(line));
        lines.next().map_or(Ok(()), |first| first.fmt(f))?;
        lines.try_for_each(|line| write!(f, "\n  {line}"))
    }
}

impl Serialize for Inspection {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.facts.serialize(serializer)
    }
}

fn toml(path: &Path, game: &Game) -> Result<Inspection, ImportError> {
    let mut sources = Sources::default();
    let file: Node = sources.top(path)?;
    if !CarFile::is_one(&file) {
        return Ok(scenario::describe(Scenario::read(&file, sources, game)?));
    }
    // A car file names no edition, so it is read in the first that accepts it.
    let (edition, car) = match CarFile::load_in(path, Edition::default()) {
        Ok(car) => (Edition::default(), car),
        Err(_) => (Edition::NEWEST, CarFile::load_in(path, Edition::NEWEST)?),
    };
    Ok(car::describe(car, edition))
}

fn mesh(model: &Model) -> Inspection {
    let mut builder = MeshBuilder::default();
    builder.add_vertices_as(model, model.vertices(), |_| 0);
    let (cleaned, clean_up) = builder.finish();
    let [min, max] = model.bounds();
    let facts = json!({
        "kind": "mesh", "triangles": clean_up.triangles, "dropped": clean_up.dropped(), "flat": clean_up.flat,
        "repeated": clean_up.repeated, "vertices": cleaned.vertices.len(), "welded": clean_up.welded,
        "min": min, "max": max, "materials": model.materials(), "nodes": model.nodes(),
    });
    let mut lines = std::vec![
        format!("Mesh of {}", counted(clean_up.triangles, "triangle")),
        clean_up.to_string(),
        format!("from {} to {}, in the file's units and axes", point(min), point(max)),
    ];
    for (label, names) in [("materials", model.materials()), ("nodes", model.nodes())] {
        lines.extend((!names.is_empty()).then(|| format!("{label}: {}", listed(names))));
    }
    let too_far = min.largest().max(max.largest()) > Pose::RANGE;
    let too_far =
        too_far.then(|| format!("reaches past the world's {} m; it needs a scale or a position", Pose::RANGE));
    let advice = [model.units_warning(), model.up_axis_warning(Up::Y), too_far].into_iter().flatten();
    Inspection {
        facts,
        lines,
        warnings: model.warnings().iter().cloned().chain(advice.map(ImportError::new)).collect(),
    }
}

fn track(path: &Path) -> Result<Inspection, ImportError> {
    let survey = Survey::load_in(path, Edition::NEWEST, &SurveyOptions::default())?;
    let track = Track::build(&survey, &TrackDef::default(), &Edition::NEWEST.surfaces());
    let track = track.map_err(|invalid| ImportError::new(invalid.problem).in_file(path))?;
    let road = &track.course.road;
    let [min, max] = super::mesh::bounds(road.iter().flat_map(|section| [section.left, section.right]));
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

fn point(Vec3 { x, y, z }: Vec3) -> String {
    format!("[{x:.2}, {y:.2}, {z:.2}]")
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn listed(names: &[String]) -> String {
    const MOST: usize = 20;
    let shown: Vec<_> = names.iter().take(MOST).map(|name| super::error::excerpt(name)).collect();
    let more = if names.len() > MOST { format!(" and {} more", names.len() - MOST) } else { String::new() };
    shown.join(", ") + &more
}
