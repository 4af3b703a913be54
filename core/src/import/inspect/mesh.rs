//! What a mesh file holds, and what cleaning it up would do.

use super::{Inspection, counted, point};
use crate::import::error::excerpt;
use crate::import::{ImportError, MeshBuilder, Model, Up};
use crate::math::Pose;
use serde_json::json;
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

pub(super) fn describe(model: &Model) -> Inspection {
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

fn listed(names: &[String]) -> String {
    const MOST: usize = 20;
    let shown: Vec<_> = names.iter().take(MOST).map(|name| excerpt(name)).collect();
    let more = if names.len() > MOST { format!(" and {} more", names.len() - MOST) } else { String::new() };
    shown.join(", ") + &more
}
