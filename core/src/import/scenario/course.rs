//! The race's course: a `[track]` from a survey, or a `[course]` placed by hand.

use super::Reader;
use super::grid::straight_slot;
use super::grounding::PendingCourse;
use super::heights::read_with_heights;
use crate::import::ImportError;
use crate::import::document::Entry;
use crate::import::track::{CourseDef, Survey, SurveyOptions, Track, TrackDef};
use crate::world::Edition;
use std::format;

/// What `file` says to get the built-in circuit.
const DEMO_CIRCUIT: &str = "demo";

impl<'a> Reader<'a> {
    pub(super) fn course(&mut self, cars: usize) -> Result<(), ImportError> {
        match (self.only("track")?, self.only("course")?) {
            (Some(_), Some(course)) => Err(course.error("cannot go with [track], which makes its own checkpoints")),
            (Some(track), None) => self.track(&track, cars),
            (None, Some(entry)) => {
                let (def, flat) = read_with_heights::<CourseDef, 2>(&entry, ["checkpoint", "waypoint"])?;
                let (course, route) = def.build().map_err(|invalid| entry.invalid(&invalid))?;
                if self.edition.import_rules().puts_places_on_the_ground {
                    self.grounding.course = Some(PendingCourse { entry, def, flat });
                }
                if let Some(start_line) = course.as_ref().and_then(|course| course.checkpoints.first()) {
                    self.grid = Some((0..cars as i32).map(|slot| straight_slot(start_line, slot)).collect());
                }
                (self.content.course, self.route) = (course, Some(route));
                Ok(())
            }
            (None, None) => Ok(()),
        }
    }

    fn track(&mut self, entry: &Entry<'_>, cars: usize) -> Result<(), ImportError> {
        let mut def: TrackDef = entry.get_but(&["file", "width", "scale", "up"])?;
        def.grid_slots = def.grid_slots.max(cars as u16);
        for (key, name) in [("surface", &mut def.surface), ("verge_surface", &mut def.verge_surface)] {
            if let Some(written) = entry.key(key) {
                name.clone_from(&self.content.surfaces[usize::from(self.surface(&written)?)].name);
            }
        }
        let file = entry.key("file").ok_or_else(|| {
            entry.error(format_args!("needs the key `file`: a CSV, GeoJSON, GPX or OBJ file, or \"{DEMO_CIRCUIT}\""))
        })?;
        let options = survey_options(entry)?;
        let edition = self.edition;
        let survey = match file.text()? {
            name if name.eq_ignore_ascii_case(DEMO_CIRCUIT) => Survey::demo(),
            _ => self.sources.read(&file, |path, _| Survey::load_in(path, edition, &options))?,
        };
        let track = Track::build(&survey, &def, &self.content.surfaces).map_err(|invalid| entry.invalid(&invalid))?;
        self.sources.warnings.extend(track.warnings.iter().map(|warning| file.blame(format!("track.file: {warning}"))));
        self.content.level.meshes.push(track.mesh);
        (self.content.course, self.route, self.grid) = (Some(track.course), Some(track.route), Some(track.grid));
        Ok(())
    }
}

fn survey_options(track: &Entry<'_>) -> Result<SurveyOptions, ImportError> {
    let mut options = SurveyOptions::default();
    for (key, value) in [("width", &mut options.width), ("scale", &mut options.scale)] {
        *value = track.key_since(Edition::Physics2, key)?.map_or(Ok(*value), |written| written.get())?;
    }
    options.up = track.key_since(Edition::Physics2, "up")?.map(|up| up.get()).transpose()?;
    options.validate().map_err(|invalid| track.invalid(&invalid))?;
    Ok(options)
}
