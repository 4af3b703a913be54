//! Telling from a model's proportions that it was exported in other units or with another axis up.

use super::{Model, Up};
use crate::fx;
use crate::math::{Fx, Vec3};
use std::format;
use std::string::String;
use std::vec::Vec;

/// The most triangles that are measured.
const SAMPLES: usize = 2000;

impl Model {
    /// Advice if, at this scale, it looks as if it were in centimetres or millimetres, or far too small.
    pub(in crate::import) fn units_warning(&self) -> Option<String> {
        let [low, high] = self.bounds();
        let size = high - low;
        let (across, thinnest) = (size.largest(), size.x.min(size.y).min(size.z));
        let sample = self.triangles.iter().step_by(self.triangles.len().div_ceil(SAMPLES).max(1));
        let side = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| self.vertices[corner as usize]);
            (b - a).largest().min((c - b).largest()).min((a - c).largest())
        };
        let mut sides: Vec<_> = sample.map(side).collect();
        sides.sort_unstable();
        let usual_side = *sides.get(sides.len() / 2)?;
        // A large level in metres has small triangles, and a coarse one is flat.
        let coarse = usual_side >= fx!(20) && (across >= fx!(5000) || across >= fx!(1000) && thinnest >= fx!(50));
        if coarse || across >= fx!(50000) {
            let cure = "if it is in centimetres set scale = 0.01, in millimetres 0.001";
            Some(format!("is {across:.0} m across, and a typical triangle {usual_side:.0} m; {cure}"))
        } else {
            (across < fx!(0.05)).then(|| format!("is only {across:.4} m across; set a scale that brings it to metres"))
        }
    }

    /// Advice if, with this axis up, it looks as if it lay on its side.
    pub(in crate::import) fn up_axis_warning(&self, up: Up) -> Option<String> {
        let [low, high] = self.bounds();
        let size = high - low;
        let (taken, other, name) = if up == Up::Y { (1, 2, "z") } else { (2, 1, "y") };
        // Ground is wide and low, and a wall is long and low; a thing stands on zero and is centred sideways.
        let ground_on_edge = size[taken] > size[other] * 2 && size[taken] >= size.x / 12 && size.x > size[other] * 2;
        let rests_on = |axis: usize, low: Vec3| size[axis].is_positive() && low[axis].abs() <= size[axis] / 50;
        let centred = (low[taken] + high[taken]).abs() < size[taken] / 10;
        let thing_on_its_side = rests_on(other, low) && centred && size[taken] > Fx::ZERO;
        let [x, y, z] = [size.x, size.y, size.z];
        (ground_on_edge || thing_on_its_side).then(|| {
            format!("is {x:.1} × {y:.1} × {z:.1} in its file, and seems to lie on its side; try up = \"{name}\"")
        })
    }
}
