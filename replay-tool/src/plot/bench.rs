//! The charts of the standard tests.

use super::chart::{Chart, span};
use super::lettering::{Align, shortened};
use super::picture::{Area, INK, Picture};
use super::{CHART_INDENT, KMH, MARGIN, SERIES, WIDTH};
use crate::proving::{Curve, Figures};

const COLUMNS: usize = 3;
const CHART_HEIGHT: f32 = 280.0;
/// A row of charts with their titles.
const ROW_HEIGHT: f32 = 380.0;
/// Room for the cars' names.
const HEADING: f32 = 90.0;

/// One chart: its titles, the last x that it shows, what multiplies y, and the curve.
struct Panel {
    title: &'static str,
    along: &'static str,
    until: f64,
    unit: f64,
    curve: fn(&Figures) -> &Curve,
}

const PANELS: [Panel; 6] = [
    Panel {
        title: "Launch: speed, km/h",
        along: "Time, s",
        until: 15.0,
        unit: KMH,
        curve: |it| &it.acceleration.curve,
    },
    Panel { title: "Top speed: km/h", along: "Time, s", until: 120.0, unit: KMH, curve: |it| &it.acceleration.curve },
    Panel {
        title: "Braking: speed, km/h",
        along: "Distance, m",
        until: 500.0,
        unit: KMH,
        curve: |it| &it.braking.curve,
    },
    Panel {
        title: "Skid pad: understeer, °",
        along: "Sideways, g",
        until: 10.0,
        unit: 1.0,
        curve: |it| &it.skid_pad.curve,
    },
    Panel {
        title: "Step steer: yaw rate, %",
        along: "Time, s",
        until: 2.0,
        unit: 100.0,
        curve: |it| &it.step_steer.curve,
    },
    Panel { title: "Drop: body height, mm", along: "Time, s", until: 2.0, unit: 1000.0, curve: |it| &it.ride.curve },
];

impl Picture {
    pub(crate) fn of_figures(cars: &[Figures]) -> Self {
        let mut picture = Self::blank(WIDTH, HEADING - MARGIN + ROW_HEIGHT * PANELS.len().div_ceil(COLUMNS) as f32);
        let room = ((WIDTH - 2.0 * MARGIN) / cars.len() as f32).min(260.0);
        for (index, (car, colour)) in cars.iter().zip(SERIES).enumerate() {
            let x = MARGIN + CHART_INDENT + room * index as f32;
            picture.stroke([[[x, 28.0], [x + 22.0, 28.0]]], 4.0, colour);
            picture.text(&shortened(&car.name, 17.0, room - 44.0), [x + 32.0, 34.0], 17.0, Align::Left, INK);
        }
        let width = (WIDTH - MARGIN) / COLUMNS as f32;
        for (index, panel) in PANELS.iter().enumerate() {
            let line =
                |car| (panel.curve)(car).iter().filter(|it| it[0] <= panel.until).map(|&[x, y]| [x, y * panel.unit]);
            let lines: Vec<_> = SERIES.into_iter().zip(cars.iter().map(|car| line(car).collect::<Curve>())).collect();
            let across = span(lines.iter().flat_map(|(_, line)| line).map(|point| point[0]).chain([0.0]));
            let x = MARGIN + CHART_INDENT + width * (index % COLUMNS) as f32;
            let y = HEADING + ROW_HEIGHT * (index / COLUMNS) as f32;
            let area = Area { x, y, width: width - MARGIN - CHART_INDENT, height: CHART_HEIGHT };
            let chart = Chart { title: panel.title.into(), height: area.height, least_range: [0.0, 1.0], lines };
            chart.draw(&mut picture, area, across, true);
            picture.text(panel.along, [x + area.width / 2.0, area.bottom() + 42.0], 14.0, Align::Centre, INK);
        }
        picture
    }
}
