//! The width, scale and up axis with which a track's file is read.

use crate::drivers::ribbon::Sample;
use crate::import::Up;
use crate::invalid::check_ranges;
use crate::math::{Fx, Pose, Vec3};
use crate::{Invalid, fx};

/// What a track's file does not say: these keys of a scenario's `[track]`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SurveyOptions {
    /// Of the road where the file gives none, in m. From 1 to 200; default 10. It is not scaled.
    pub width: Fx,
    /// Multiplies the file's lengths. From 0.0001 to 10,000.
    pub scale: Fx,
    /// The file's up axis. By default that is z in a CSV file, and y in an OBJ file.
    pub up: Option<Up>,
}

impl Default for SurveyOptions {
    fn default() -> Self {
        Self { width: fx!(10), scale: Fx::ONE, up: None }
    }
}

impl SurveyOptions {
    /// Checks the ranges.
    pub fn validate(&self) -> Result<(), Invalid> {
        check_ranges!(self; width: 1, 200, "m"; scale: 0.0001, 10000, "";);
        Ok(())
    }

    /// A length of the file, in m. One that would overflow comes out far beyond any range.
    pub(super) fn scaled(&self, length: Fx) -> Fx {
        if self.scale <= Fx::ONE {
            length * self.scale
        } else {
            length.limit(fx!(2000000000) / self.scale) * self.scale
        }
    }

    /// A point of the file in the world's axes. `names` are those of its coordinates.
    pub(super) fn in_world(&self, point: [Fx; 3], names: [&str; 3], usual_up: Up) -> Result<Vec3, Invalid> {
        // Room for the road's width, and for a stage's run-up and run-off.
        let most = Pose::RANGE - fx!(20000);
        let [x, y, z] = point.map(|length| self.scaled(length));
        for (value, name) in [x, y, z].into_iter().zip(names) {
            Invalid::range(name, value, -most, most, "m; move the track nearer to the origin")?;
        }
        Ok(if self.up.unwrap_or(usual_up) == Up::Z { Vec3::new(x, z, -y) } else { Vec3::new(x, y, z) })
    }

    pub(super) fn sample_at(&self, centre: Vec3) -> Sample {
        Sample { centre, widths: [self.width.half(); 2], ..Sample::default() }
    }
}
