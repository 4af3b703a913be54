//! Tracks that were drawn on a map or logged by a receiver: GeoJSON and GPX.

use super::table::MAX_ROWS;
use crate::import::ImportError;
use crate::import::error::excerpt;
use crate::math::{Fx, Vec3};
use crate::{Invalid, fx};
use geojson::{GeoJson, GeometryValue, Position};
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use std::format;
use std::string::ToString;
use std::vec::Vec;

/// A place on the Earth.
#[derive(Clone, Copy)]
pub(super) struct Fix {
    /// Of the file, where that is known.
    pub(super) line: Option<usize>,
    /// In degrees.
    latitude: Fx,
    longitude: Fx,
    /// In m.
    height: Option<Fx>,
}

impl Fix {
    pub(super) fn new(line: Option<usize>, latitude: Fx, longitude: Fx, height: Option<Fx>) -> Result<Self, Invalid> {
        Invalid::range("the latitude", latitude, fx!(-89), fx!(89), "°; are the coordinates WGS 84 degrees?")?;
        Invalid::range("the longitude", longitude, fx!(-360), fx!(360), "°; are the coordinates WGS 84 degrees?")?;
        Invalid::range("the height", height.unwrap_or_default(), fx!(-20000), fx!(20000), "m")?;
        Ok(Self { line, latitude, longitude, height })
    }
}

/// Places in the world's axes, about the first: +X is east and −Z north. A fix without a height keeps the one before.
pub(super) fn project(fixes: &[Fix]) -> Vec<Vec3> {
    /// On the WGS 84 ellipsoid: a degree along the equator, in m, and the square of the eccentricity.
    const DEGREE: Fx = fx!(111319.490793);
    const ECCENTRICITY_SQUARED: Fx = fx!(0.00669438);
    /// The length of a degree to the east and to the north, in m, and the sine of the latitude.
    struct Scales {
        east: Fx,
        north: Fx,
        sine: Fx,
    }
    let Some(origin) = fixes.first() else { return Vec::new() };
    let scales = |latitude: Fx| {
        let (sine, cosine) = latitude.to_radians().sin_cos();
        let flattening = Fx::ONE - ECCENTRICITY_SQUARED * sine.squared();
        let degree = DEGREE / flattening.sqrt();
        Scales { east: degree * cosine, north: degree * (Fx::ONE - ECCENTRICITY_SQUARED) / flattening, sine }
    };
    let ground = fixes.iter().find_map(|fix| fix.height).unwrap_or_default();
    let mut height = ground;
    let place = |fix: &Fix| {
        let eastward = fix.longitude - origin.longitude;
        let eastward = eastward - fx!(360) * (eastward / 360).round();
        let east = eastward * scales(fix.latitude).east;
        let midway = scales((fix.latitude + origin.latitude).half());
        // Seen from above the origin, a parallel curves toward the pole.
        let north =
            (fix.latitude - origin.latitude) * midway.north + (east * eastward.to_radians() * midway.sine).half();
        height = fix.height.unwrap_or(height);
        Vec3::new(east, height - ground, -north)
    };
    fixes.iter().map(place).collect()
}

/// Joins each line to the one before if it begins where that ends, as the ways of a street map do.
pub(super) fn joined(lines: Vec<Vec<Fix>>) -> Vec<Vec<Fix>> {
    let place = |fix: &Fix| [fix.latitude, fix.longitude];
    let mut whole: Vec<Vec<Fix>> = Vec::new();
    for line in lines {
        let leads_on = |before: &&mut Vec<Fix>| {
            let end = before.last().map(place);
            end == line.first().map(place) && end != before.first().map(place)
        };
        match whole.last_mut().filter(leads_on) {
            Some(before) => before.extend(line),
            None => whole.push(line),
        }
    }
    whole
}

/// Each line of a GeoJSON file, and the outer ring of each polygon.
pub(super) fn read_geojson(text: &str) -> Result<Vec<Vec<Fix>>, ImportError> {
    let file = serde_json::from_str(text).map_err(|error| ImportError {
        line: (error.line() > 0).then(|| error.line()),
        ..ImportError::new(format!("is not GeoJSON: {error}"))
    })?;
    let mut waiting: Vec<_> = match file {
        GeoJson::Geometry(geometry) => [geometry].into(),
        GeoJson::Feature(feature) => feature.geometry.into_iter().collect(),
        GeoJson::FeatureCollection(all) => all.features.into_iter().rev().filter_map(|each| each.geometry).collect(),
    };
    let mut lines = Vec::new();
    while let Some(geometry) = waiting.pop() {
        match geometry.value {
            GeometryValue::LineString { coordinates } => lines.push(coordinates),
            GeometryValue::MultiLineString { coordinates } => lines.extend(coordinates),
            GeometryValue::Polygon { coordinates } => lines.extend(coordinates.into_iter().next()),
            GeometryValue::MultiPolygon { coordinates } => {
                lines.extend(coordinates.into_iter().filter_map(|rings| rings.into_iter().next()));
            }
            GeometryValue::GeometryCollection { geometries } => waiting.extend(geometries.into_iter().rev()),
            GeometryValue::Point { .. } | GeometryValue::MultiPoint { .. } => {}
        }
    }
    if lines.iter().map(Vec::len).sum::<usize>() > MAX_ROWS {
        return Err(too_many());
    }
    let fix = |line: usize, (point, position): (usize, &Position)| {
        let number = |at: usize| position.as_slice().get(at).map(|&number| Fx::from_f64(number).unwrap_or(Fx::MAX));
        let fix = match (number(0), number(1)) {
            (Some(longitude), Some(latitude)) => Fix::new(None, latitude, longitude, number(2)),
            _ => Err(Invalid::new("it", "needs a longitude and a latitude")),
        };
        fix.map_err(|problem| ImportError::new(format!("point {} of line {}: {problem}", point + 1, line + 1)))
    };
    let fixes =
        |(line, positions): (usize, &Vec<Position>)| positions.iter().enumerate().map(|it| fix(line, it)).collect();
    lines.iter().enumerate().map(fixes).collect()
}

/// Each track and each route of a GPX file. The segments of a track are one line.
pub(super) fn read_gpx(text: &str) -> Result<Vec<Vec<Fix>>, ImportError> {
    let mut reader = Reader::from_str(text);
    let mut lines: Vec<Vec<Fix>> = Vec::new();
    let (mut line, mut counted, mut points) = (1, 0, 0);
    let mut is_in_a_point = false;
    let mut is_whole = false;
    loop {
        let event = reader.read_event();
        let reached = (reader.buffer_position() as usize).clamp(counted, text.len());
        line += text.as_bytes()[counted..reached].iter().filter(|&&byte| byte == b'\n').count();
        counted = reached;
        let here = |cause: &dyn ToString| ImportError::new(cause.to_string()).on_line(line);
        let broken = |error: quick_xml::Error| here(&format!("is not GPX: {error}"));
        match &event.map_err(broken)? {
            event @ (Event::Start(tag) | Event::Empty(tag)) => match tag.local_name().into_inner() {
                "trk" | "rte" => lines.push(Vec::new()),
                "trkpt" | "rtept" => {
                    let [latitude, longitude] = ["lat", "lon"].map(|name| attribute(tag, name).map_err(|it| here(&it)));
                    let fix = Fix::new(Some(line), latitude?, longitude?, None).map_err(|problem| here(&problem))?;
                    lines.last_mut().ok_or_else(|| here(&"a point must stand in a <trk> or a <rte>"))?.push(fix);
                    is_in_a_point = matches!(event, Event::Start(_));
                    points += 1;
                }
                "ele" if is_in_a_point && matches!(event, Event::Start(_)) => {
                    let written = reader.read_text(tag.name()).map_err(broken)?;
                    let fix = lines.last_mut().and_then(|line| line.last_mut());
                    if let Some(fix) = fix.filter(|_| !written.trim().is_empty()) {
                        let height = Some(number("ele", &written).map_err(|problem| here(&problem))?);
                        *fix = Fix::new(fix.line, fix.latitude, fix.longitude, height).map_err(|it| here(&it))?;
                    }
                }
                _ => {}
            },
            Event::End(tag) => {
                is_in_a_point &= !matches!(tag.local_name().into_inner(), "trkpt" | "rtept");
                is_whole |= tag.local_name().into_inner() == "gpx";
            }
            Event::Eof if is_whole => return Ok(lines),
            Event::Eof => return Err(here(&"is not GPX, or is cut short: it has no </gpx>")),
            _ => {}
        }
        if points > MAX_ROWS || lines.len() > MAX_ROWS {
            return Err(too_many());
        }
    }
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Result<Fx, Invalid> {
    let found =
        tag.try_get_attribute(name).map_err(|error| Invalid::new("the point", format!("is not XML: {error}")))?;
    number(name, &found.ok_or_else(|| Invalid::new("the point", format!("needs the attribute `{name}`")))?.value)
}

/// Some loggers write their country's decimal comma.
fn number(name: &str, text: &str) -> Result<Fx, Invalid> {
    let number = text.trim().replace(',', ".").parse().ok().and_then(Fx::from_f64);
    number.ok_or_else(|| Invalid::new(name, format!("is `{}`; it must be a number", excerpt(text))))
}

fn too_many() -> ImportError {
    ImportError::new(format!("has more than {MAX_ROWS} points, which is the limit"))
}
