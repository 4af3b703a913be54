//! The figures that follow from a tyre file.

use super::Inspection;
use crate::import::ImportError;
use crate::import::tyre::TyreFile;
use serde_json::json;
use std::format;
use std::path::Path;
use std::vec::Vec;

pub(super) fn describe(path: &Path) -> Result<Inspection, ImportError> {
    let mut warnings = Vec::new();
    let TyreFile { nominal_load, keys } = TyreFile::load(path, &mut warnings)?;
    let mut lines = std::vec![format!("Magic Formula tyre, at its nominal load of {nominal_load:.0} N")];
    for (name, curve) in [("forward", &keys.forward), ("sideways", &keys.sideways)] {
        let Some(curve) = curve else { continue };
        let [slip, grip] = curve.peak();
        let slope = curve.points().nth(1).map(|[slip, grip]| grip / slip).unwrap_or_default();
        lines
            .push(format!("{name}: stiffness {slope:.1} for each unit of load, grip {grip:.3} at a slip of {slip:.3}"));
    }
    lines.extend(keys.camber_stiffness.map(|stiffness| format!("camber stiffness {stiffness:.3} /rad")));
    lines.extend(keys.relaxation_length.map(|length| format!("relaxation length {length:.3} m")));
    lines.extend(keys.rolling_resistance.map(|share| format!("rolling resistance {share:.4}")));
    Ok(Inspection { facts: json!({ "kind": "tyre", "nominal_load": nominal_load, "tyre": keys }), lines, warnings })
}
