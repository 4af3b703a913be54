//! From each kind of track file to marks in the world's axes.

use super::SurveyOptions;
use super::columns::{BANKINGS, HEIGHT, Kind, LEFT_WIDTH, RIGHT_WIDTH, WHOLE_WIDTH};
use super::gps::{self, Fix};
use super::survey::{Mark, STEEPEST_BANK};
use super::table::{self, MAX_ROWS, Row, Table};
use crate::drivers::ribbon::Sample;
use crate::import::{ImportError, Up, file, mesh, text};
use crate::math::{Fx, Vec3};
use crate::world::Edition;
use crate::{Invalid, fx};
use std::format;
use std::path::Path;
use std::string::{String, ToString};
use std::vec::Vec;

const MAX_BYTES: u64 = 128 << 20;
/// The endings of the files that are tracks, whatever they hold.
pub(in crate::import) const EXTENSIONS: [&str; 5] = ["csv", "tsv", "txt", "geojson", "gpx"];

/// All that a file says.
pub(super) struct Line {
    pub(super) marks: Vec<Mark>,
    /// Whether it comes from a map or a receiver, and must be smoothed.
    pub(super) is_a_trace: bool,
    pub(super) warnings: Vec<String>,
}

pub(super) fn read(path: &Path, edition: Edition, options: &SurveyOptions) -> Result<Line, ImportError> {
    let text = || text::read(path, MAX_BYTES);
    if !edition.import_rules().reads_any_track_file {
        return csv(&text()?, edition, &SurveyOptions::default());
    }
    options.validate().map_err(|invalid| fault(None, &invalid))?;
    match &file::extension(path)[..] {
        "geojson" | "json" => trace(gps::read_geojson(&text()?)?, options),
        "gpx" => trace(gps::read_gpx(&text()?)?, options),
        "obj" => curve(path, options),
        _ => csv(&text()?, edition, options),
    }
}

fn fault(line: Option<usize>, invalid: &Invalid) -> ImportError {
    ImportError { line, ..ImportError::new(invalid.to_string()) }
}

pub(super) fn csv(text: &str, edition: Edition, options: &SurveyOptions) -> Result<Line, ImportError> {
    let table = table::read(text.trim_start_matches('\u{feff}'), edition)?;
    let is_a_trace = table.kind == Kind::Degrees;
    let fix = |Row { line, values }: &Row| {
        Fix::new(Some(*line), values[1], values[0], Some(values[HEIGHT])).map_err(|it| fault(Some(*line), &it))
    };
    let fixes = table.rows.iter().filter(|_| is_a_trace).map(fix).collect::<Result<Vec<_>, _>>()?;
    let places = gps::project(&fixes);
    let mark = |(index, row): (usize, &Row)| {
        let mark = || match table.kind {
            Kind::Bounds => between_edges(row, options),
            Kind::Degrees => on_centre_line(&table, row, on_the_map(places[index], options)?, options),
            Kind::Centre => {
                let point = [0, 1, HEIGHT].map(|column| row.values[column]);
                on_centre_line(&table, row, options.in_world(point, ["x_m", "y_m", "z_m"], Up::Z)?, options)
            }
        };
        mark().map_err(|invalid| fault(Some(row.line), &invalid))
    };
    let marks = table.rows.iter().enumerate().map(mark).collect::<Result<_, _>>()?;
    Ok(Line { marks, is_a_trace, warnings: table.warnings })
}

fn on_centre_line(table: &Table, row: &Row, centre: Vec3, options: &SurveyOptions) -> Result<Mark, Invalid> {
    let [right, left] = match (table.has[RIGHT_WIDTH], table.has[WHOLE_WIDTH]) {
        (true, _) => [RIGHT_WIDTH, LEFT_WIDTH].map(|column| options.scaled(row.values[column])),
        (false, true) => [options.scaled(row.values[WHOLE_WIDTH]).half(); 2],
        (false, false) => [options.width.half(); 2],
    };
    let [radians, degrees] = BANKINGS.map(|column| row.values[column]);
    if table.has[RIGHT_WIDTH] {
        Invalid::range("w_tr_right_m", right, Fx::ZERO, fx!(100), "m")?;
        Invalid::range("w_tr_left_m", left, Fx::ZERO, fx!(100), "m")?;
    }
    Invalid::range("the road's width", left + right, Fx::ONE, fx!(200), "m")?;
    Invalid::range("banking_rad", radians, -STEEPEST_BANK, STEEPEST_BANK, "rad; for degrees, use banking_deg")?;
    Invalid::range("banking_deg", degrees, fx!(-68), fx!(68), "")?;
    // Widths are measured along the banked surface.
    let (sine, cosine) = (radians + degrees.to_radians()).sin_cos();
    let sample = Sample { centre, widths: [left * cosine, right * cosine], bank: sine / cosine, ..Sample::default() };
    Ok(Mark { line: Some(row.line), sample, across: None })
}

fn between_edges(row: &Row, options: &SurveyOptions) -> Result<Mark, Invalid> {
    let [right_x, right_y, left_x, left_y, right_z, left_z, ..] = row.values;
    let names = [["right_bound_x", "right_bound_y", "right_bound_z"], ["left_bound_x", "left_bound_y", "left_bound_z"]];
    let right = options.in_world([right_x, right_y, right_z], names[0], Up::Z)?;
    let left = options.in_world([left_x, left_y, left_z], names[1], Up::Z)?;
    Invalid::range("the road's width", left.distance(right), Fx::ONE, fx!(200), "m")?;
    let sample = Sample { centre: left.lerp(right, Fx::HALF), ..Sample::default() };
    Ok(Mark { line: Some(row.line), sample, across: Some(left - right) })
}

fn on_the_map(place: Vec3, options: &SurveyOptions) -> Result<Vec3, Invalid> {
    let names = ["the way east from the first point", "the height", "the way south from the first point"];
    SurveyOptions { up: None, ..options.clone() }.in_world(place.into(), names, Up::Y)
}

fn trace(lines: Vec<Vec<Fix>>, options: &SurveyOptions) -> Result<Line, ImportError> {
    let marks_of = |fixes: Vec<Fix>| {
        let mark = |(fix, place): (&Fix, Vec3)| {
            let centre = on_the_map(place, options).map_err(|invalid| fault(fix.line, &invalid))?;
            Ok(Mark { line: fix.line, sample: options.sample_at(centre), across: None })
        };
        fixes.iter().zip(gps::project(&fixes)).map(mark).collect()
    };
    longest(gps::joined(lines).into_iter().map(marks_of).collect::<Result<_, _>>()?, true)
}

fn curve(path: &Path, options: &SurveyOptions) -> Result<Line, ImportError> {
    let mark = |(line, point): (usize, Vec3)| {
        let centre = options.in_world(point.into(), ["x", "y", "z"], Up::Y).map_err(|it| fault(Some(line), &it))?;
        Ok(Mark { line: Some(line), sample: options.sample_at(centre), across: None })
    };
    let lines = mesh::load_lines(path, MAX_ROWS)?.into_iter().map(|points| points.into_iter().map(mark).collect());
    longest(lines.collect::<Result<_, _>>()?, false)
}

/// A file may also hold a pit lane, or other layouts.
fn longest(mut lines: Vec<Vec<Mark>>, is_a_trace: bool) -> Result<Line, ImportError> {
    lines.retain(|marks| marks.len() > 1);
    let count = lines.len();
    let length = |marks: &Vec<Mark>| -> i128 {
        marks.windows(2).map(|leg| i128::from(leg[0].sample.centre.distance(leg[1].sample.centre).to_bits())).sum()
    };
    let marks = lines.into_iter().rev().max_by_key(length);
    let marks = marks.ok_or_else(|| ImportError::new("has no line in it; export the track as one line of points"))?;
    let warnings = (count > 1).then(|| format!("it has {count} lines; the longest is used")).into_iter().collect();
    Ok(Line { marks, is_a_trace, warnings })
}
