//! Describing a scenario, car, tyre, track or mesh without running it.

mod car;
mod mesh;
mod scenario;
mod track;
mod tyre;

use super::document::Node;
use super::error::Printable;
use super::sources::Sources;
use super::track::EXTENSIONS as TRACK_EXTENSIONS;
use super::{CarFile, ImportError, Model, Scenario, Selection, file};
use crate::math::Vec3;
use crate::world::Edition;
use crate::world::game::Game;
use serde::Serialize;
use serde_json::Value;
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
        Model::EXTENSIONS.iter().chain(&["toml", "tir"]).chain(&TRACK_EXTENSIONS).any(|known| *known == extension)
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
            "obj" if super::mesh::has_only_lines(path).map_err(|error| error.in_file(path))? => track::describe(path)?,
            extension if Model::EXTENSIONS.contains(&extension) => {
                mesh::describe(&Model::load_in(path, &Selection::default(), Edition::NEWEST)?)
            }
            _ => track::describe(path)?,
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

fn point(Vec3 { x, y, z }: Vec3) -> String {
    format!("[{x:.2}, {y:.2}, {z:.2}]")
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
