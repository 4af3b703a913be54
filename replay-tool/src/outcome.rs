//! Tells how a run ended.

use crate::console::one_line;
use rewheel_core::math::Fx;
use rewheel_core::replay::CarResult;
use rewheel_core::world::World;
use serde::Serialize;
use std::fmt::{self, Display, Write as _};

/// A list of laps is cut to this many in text. JSON has them all.
const LAPS_SHOWN: usize = 8;

/// How a run ended.
#[derive(Serialize)]
pub(crate) struct RunOutcome {
    pub ticks: u32,
    pub seconds: Fx,
    pub checksum: String,
    pub content: String,
    pub cars: Vec<CarResult>,
}

impl RunOutcome {
    pub fn of(world: &World) -> Self {
        Self {
            ticks: world.tick(),
            seconds: world.time(),
            checksum: world.checksum().to_string(),
            content: world.definitions().hash().to_string(),
            cars: CarResult::all(world),
        }
    }
}

impl Display for RunOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ticks ({:.2} s), checksum {}", self.ticks, self.seconds.to_f64(), self.checksum)?;
        f.write_str(&standings(&self.cars))
    }
}

/// An indented line for each car in a race, by place, each after a line end. Empty where nobody raced.
pub(crate) fn standings(cars: &[CarResult]) -> String {
    let mut racers: Vec<_> = cars.iter().filter_map(|car| Some((car.place?, car, one_line(&car.model)))).collect();
    racers.sort_by_key(|&(place, ..)| place);
    let width = racers.iter().map(|(.., model)| model.chars().count()).max().unwrap_or(0).min(40);
    let mut text = String::new();
    for (place, car, model) in racers {
        let time = car.time.map_or("did not finish".into(), |time| format!("finished in {:.3} s", time.to_f64()));
        let _ = write!(text, "\n  {place:>2}. car {:<2} {model:width$}  {time}", car.car);
        for (lap, index) in car.laps.iter().zip(0..).take(LAPS_SHOWN) {
            let mark = if car.invalid_laps.contains(&index) { " (invalid)" } else { "" };
            let _ = write!(text, "{}{:.3}{mark}", if index == 0 { "; laps " } else { ", " }, lap.to_f64());
        }
        if car.laps.len() > LAPS_SHOWN {
            let _ = write!(text, " and {} more", car.laps.len() - LAPS_SHOWN);
        }
    }
    text
}
