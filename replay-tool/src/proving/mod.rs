//! The standard tests of a car, on an endless plane of asphalt. `docs/tuning.md` describes each.

mod cornering;
mod ground;
mod ride;
mod straight;
mod table;
mod warnings;

pub(crate) use ground::ProvingGround;
pub(crate) use table::table;
pub(crate) use warnings::find_warnings;

use anyhow::Result;
use serde::Serialize;

/// Standard gravity, in m/s².
const G: f64 = 9.81;
/// km/h in one m/s.
pub(crate) const KMH: f64 = 3.6;

/// Points of a chart.
pub(crate) type Curve = Vec<[f64; 2]>;

/// What the tests found, in SI units. A figure is `None` where the car never got there.
#[derive(Serialize)]
pub(crate) struct Figures {
    pub name: String,
    pub acceleration: straight::Acceleration,
    pub braking: straight::Braking,
    pub skid_pad: cornering::SkidPad,
    pub step_steer: cornering::StepSteer,
    pub slalom_speed: Option<f64>,
    pub ride: ride::Ride,
    pub warnings: Vec<String>,
}

impl Figures {
    pub fn measure(ground: &ProvingGround) -> Result<Self> {
        let acceleration = straight::Acceleration::measure(ground)?;
        let braking = straight::Braking::measure(ground)?;
        let skid_pad = cornering::SkidPad::measure(ground, acceleration.top_speed)?;
        Ok(Self {
            name: ground.def().name.clone(),
            step_steer: cornering::StepSteer::measure(ground, &skid_pad)?,
            slalom_speed: cornering::slalom_speed(ground, acceleration.top_speed)?,
            ride: ride::Ride::measure(ground)?,
            warnings: warnings::of(ground, &acceleration, &braking, &skid_pad)?,
            acceleration,
            braking,
            skid_pad,
        })
    }
}
