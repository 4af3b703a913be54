//! Tells how a run ended.

use crate::console::one_line;
use rewheel_core::math::Fx;
use rewheel_core::replay::CarResult;
use rewheel_core::world::{RoundResult, World};
use serde::Serialize;
use std::fmt::{self, Display, Write as _};

/// A list of laps is cut to this many in text. JSON has them all.
const LAPS_SHOWN: usize = 8;
/// Models' names are padded to at most this many characters, so that one long name does not widen every line.
const WIDEST_MODEL: usize = 40;

/// How a run ended.
#[derive(Serialize)]
pub(crate) struct RunOutcome {
    pub ticks: u32,
    pub seconds: Fx,
    pub checksum: String,
    pub content: String,
    pub cars: Vec<CarResult>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<RoundResult>,
}

impl RunOutcome {
    pub fn of(world: &World) -> Self {
        Self {
            ticks: world.tick(),
            seconds: world.time(),
            checksum: world.checksum().to_string(),
            content: world.definitions().hash().to_string(),
            cars: CarResult::all(world),
            result: world.result(),
        }
    }
}

impl Display for RunOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ticks ({:.2} s), checksum {}", self.ticks, self.seconds.to_f64(), self.checksum)?;
        write!(f, "{}{}", standings(&self.cars), scores(self.result.as_ref()))
    }
}

/// The game's own result on an indented line, after a line end. Empty where it gave none.
pub(crate) fn scores(result: Option<&RoundResult>) -> String {
    result.map(|result| format!("\n  result: {}", one_line(result))).unwrap_or_default()
}

/// An indented line for each car in a race, by place, each after a line end. Empty where nobody raced.
pub(crate) fn standings(cars: &[CarResult]) -> String {
    let mut racers: Vec<_> = cars.iter().filter_map(|car| Some((car.place?, car, one_line(&car.model)))).collect();
    racers.sort_by_key(|&(place, ..)| place);
    let width = racers.iter().map(|(.., model)| model.chars().count()).max().unwrap_or(0).min(WIDEST_MODEL);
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
