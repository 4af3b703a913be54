//! The figures of some cars, side by side.

use super::cornering::Limit;
use super::{Figures, KMH};
use crate::console::one_line;

/// A row's label, and its cell for a car.
type Row = (String, Box<dyn Fn(&Figures) -> Option<String>>);

fn number(label: &str, decimals: usize, value: impl Fn(&Figures) -> Option<f64> + 'static) -> Row {
    (label.into(), Box::new(move |car| value(car).map(|value| format!("{value:.decimals$}"))))
}

fn rows(axles: usize) -> Vec<Row> {
    let limit = |car: &Figures| match car.skid_pad.limit {
        Limit::Understeer => "understeer",
        Limit::Spin => "spin",
        Limit::Rollover => "rollover",
        Limit::Lock => "full lock",
    };
    let mut rows = vec![
        number("0 to 100 km/h, s", 2, |car| car.acceleration.time_to_100_kmh),
        number("0 to 200 km/h, s", 2, |car| car.acceleration.time_to_200_kmh),
        number("Quarter mile, s", 2, |car| car.acceleration.quarter_mile_time),
        number("Top speed, km/h", 1, |car| Some(car.acceleration.top_speed * KMH)),
        number("  in gear", 0, |car| Some(car.acceleration.gear.into())),
        number("100 to 0 km/h, m", 1, |car| car.braking.distance),
        number("Skid pad, g", 2, |car| Some(car.skid_pad.grip_g)),
        ("  ends in".into(), Box::new(move |car| Some(limit(car).into()))),
        number("  understeer gradient, °/g", 2, |car| car.skid_pad.understeer_deg_per_g),
        number("  roll gradient, °/g", 2, |car| car.skid_pad.roll_deg_per_g),
        number("Step steer: response, s", 3, |car| car.step_steer.response_time),
        number("  overshoot, %", 1, |car| Some(car.step_steer.overshoot? * 100.0)),
        number("Slalom of 18 m, km/h", 1, |car| Some(car.slalom_speed? * KMH)),
    ];
    for axle in 0..axles {
        let label = format!("Axle {axle}: weight, %");
        rows.push(number(&label, 1, move |car| Some(car.ride.axles.get(axle)?.weight_share * 100.0)));
        rows.push(number("  ride frequency, Hz", 2, move |car| Some(car.ride.axles.get(axle)?.frequency)));
        rows.push(number("  damping ratio", 2, move |car| Some(car.ride.axles.get(axle)?.damping_ratio)));
    }
    rows
}

pub(crate) fn table(cars: &[Figures]) -> String {
    let names: Vec<String> = cars.iter().map(|car| one_line(&car.name).chars().take(24).collect()).collect();
    let line = |label: &str, cells: &[String]| {
        let widths = names.iter().map(|name| name.chars().count().max(10) + 2);
        cells.iter().zip(widths).fold(format!("{label:27}"), |line, (cell, width)| format!("{line}{cell:>width$}"))
    };
    let axles = cars.iter().map(|car| car.ride.axles.len()).max().unwrap_or(0);
    let lines = rows(axles)
        .into_iter()
        .map(|(label, cell)| line(&label, &cars.iter().map(|car| cell(car).unwrap_or("–".into())).collect::<Vec<_>>()));
    [line("", &names)].into_iter().chain(lines).collect::<Vec<_>>().join("\n")
}
