//! What will disappoint in a car, and how to mend it.

use super::KMH;
use super::cornering::{Limit, SkidPad};
use super::ground::ProvingGround;
use super::straight::{Acceleration, Bottoming, Braking, speed_in_top_gear};
use anyhow::Result;

/// An overdrive may be slower than the gear below. One that holds less than this share of the top speed is of no use.
const USEFUL_OVERDRIVE: f64 = 0.85;

/// Runs only the tests that the warnings need.
pub(crate) fn find_warnings(ground: &ProvingGround) -> Result<Vec<String>> {
    let acceleration = Acceleration::measure(ground)?;
    of(ground, &acceleration, &Braking::measure(ground)?, &SkidPad::measure(ground, acceleration.top_speed)?)
}

pub(super) fn of(
    ground: &ProvingGround,
    acceleration: &Acceleration,
    braking: &Braking,
    pad: &SkidPad,
) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    let top_speed = acceleration.top_speed;
    for (Bottoming { axle, scrapes }, when, remedy) in [
        (acceleration.bottoming, "at its top speed", "lower aero.downforce_area"),
        (braking.bottoming, "under braking", "lower chassis.mass_height"),
        (pad.bottoming, "in a brisk corner", "stiffen anti_roll"),
    ] {
        if let Some(axle) = axle {
            warnings.push(format!("bottoms out {when}: raise axle[{axle}].spring or its bump, or {remedy}"));
        } else if scrapes {
            warnings.push(format!(
                "bottoms out {when}, with its body on the road: raise chassis.clearance or the springs, or {remedy}"
            ));
        }
    }
    if pad.limit == Limit::Rollover {
        let grip = pad.grip_g;
        warnings.push(format!(
            "tips over at {grip:.2} g, before it slides: lower chassis.mass_height, widen the track, or give the tyres less grip"
        ));
    }
    let gears = ground.def().gearbox.ratios.len();
    if usize::try_from(acceleration.gear).is_ok_and(|gear| gear < gears)
        && speed_in_top_gear(ground, top_speed)? < USEFUL_OVERDRIVE * top_speed
    {
        warnings.push(format!(
            "cannot reach its top gear: it ends at {:.0} km/h in gear {} of {gears}; raise final_drive or the last \
             gearbox.ratios, or give it more power or less drag",
            top_speed * KMH,
            acceleration.gear
        ));
    }
    Ok(warnings)
}
