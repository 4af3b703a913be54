//! Maps of levels, and pictures of recordings: the driven lines over the track, and speed, pedals and time gap along it.
//!
//! ```no_run
//! use rewheel::plot::{Picture, Trace};
//! use rewheel_core::replay::{Limits, Reader, Resimulation};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let mut run = Resimulation::new(Reader::open(std::fs::read("lap.rwr")?, &Limits::default())?, None)?;
//! let traces = Trace::collect(&mut run, "my lap", &[0], 0..=u32::MAX, |_| {})?;
//! std::fs::write("lap.png", Picture::of(&traces).to_png())?;
//! # Ok(())
//! # }
//! ```

mod bench;
mod chart;
mod lettering;
mod level;
mod map;
mod picture;
mod trace;

pub use picture::Picture;
pub use trace::Trace;

use crate::proving::KMH;
use chart::Chart;
use lettering::Align;
use picture::{Area, Colour, INK};
use trace::Sample;

/// In pixels, as are all lengths in this module.
const WIDTH: f32 = 1600.0;
const MARGIN: f32 = 32.0;
const MAPS_IN_A_ROW: usize = 4;
/// Room below the maps for their scale of colours.
const COLOUR_SCALE_HEIGHT: f32 = 56.0;
/// Room above a chart for its title, and below the last for the distances.
const CHART_GAP: f32 = 40.0;
/// Room left of the charts for their values.
const CHART_INDENT: f32 = 44.0;

/// Okabe and Ito's colours, which colour-blind readers can tell apart, with a grey in place of their pale yellow.
const SERIES: [Colour; Picture::MAX_TRACES] = [
    [0, 114, 178],
    [213, 94, 0],
    [0, 158, 115],
    [204, 121, 167],
    [230, 159, 0],
    [86, 180, 233],
    [0, 0, 0],
    [140, 140, 140],
];

impl Picture {
    /// The most traces in one picture.
    pub const MAX_TRACES: usize = 8;

    /// Draws a map for each trace, and charts that they share. Gaps are to the first trace.
    pub fn of(traces: &[Trace]) -> Self {
        let traces = &traces[..traces.len().min(Self::MAX_TRACES)];
        let columns = traces.len().div_ceil(traces.len().div_ceil(MAPS_IN_A_ROW).max(1)).max(1);
        let width = (WIDTH - MARGIN) / columns as f32 - MARGIN;
        let view = map::View::of(traces, width);
        let rows_height = traces.len().div_ceil(columns) as f32 * (view.height + MARGIN / 2.0);
        let charts = charts(traces);
        let charts_top = MARGIN + rows_height + COLOUR_SCALE_HEIGHT;
        let charts_height: f32 = charts.iter().map(|chart| chart.height + CHART_GAP).sum();
        let mut picture = Self::blank(WIDTH, charts_top + charts_height + CHART_GAP + MARGIN / 2.0);

        for (index, colour) in SERIES.into_iter().enumerate().take(traces.len()) {
            let x = MARGIN + (index % columns) as f32 * (width + MARGIN);
            let y = MARGIN + (index / columns) as f32 * (view.height + MARGIN / 2.0);
            view.draw(&mut picture, [x, y], traces, index, colour);
        }
        view.draw_colour_scale(&mut picture, [WIDTH / 2.0, MARGIN + rows_height]);

        let mut top = charts_top;
        let span = chart::span(charts.iter().flat_map(|chart| &chart.lines).flat_map(|(_, line)| line).map(|p| p[0]));
        for (index, chart) in charts.iter().enumerate() {
            let x = MARGIN + CHART_INDENT;
            let y = top + CHART_GAP;
            let area = Area { x, y, width: WIDTH - MARGIN - x, height: chart.height };
            chart.draw(&mut picture, area, span, index + 1 == charts.len());
            top = area.bottom();
        }
        picture.text(Abscissa::of(traces).title(), [WIDTH / 2.0, top + 44.0], 15.0, Align::Centre, INK);
        picture
    }
}

/// What the charts run along.
#[derive(Clone, Copy, PartialEq)]
enum Abscissa {
    Track,
    Driven,
    Time,
}

impl Abscissa {
    /// Below this many metres, a chart along the distance would be a single upright line.
    const SHORTEST: f64 = 2.0;

    fn of(traces: &[Trace]) -> Self {
        let is_long = |along: Self| {
            chart::extent(traces.iter().flat_map(Trace::samples).map(|it| along.at(it)))
                .is_some_and(|[low, high]| high - low > Self::SHORTEST)
        };
        let on_one_road = traces.iter().all(|trace| !trace.road().is_empty() && trace.road() == traces[0].road());
        if on_one_road && is_long(Self::Track) {
            Self::Track
        } else if is_long(Self::Driven) {
            Self::Driven
        } else {
            Self::Time
        }
    }

    fn at(self, sample: &Sample) -> f64 {
        match self {
            Self::Track => sample.along_track,
            Self::Driven => sample.driven,
            Self::Time => sample.time,
        }
    }

    fn title(self) -> &'static str {
        match self {
            Self::Track => "Distance along the track, m",
            Self::Driven => "Distance driven, m",
            Self::Time => "Time, s",
        }
    }
}

fn charts(traces: &[Trace]) -> Vec<Chart> {
    let along = Abscissa::of(traces);
    let lines = |value: &dyn Fn(&Sample) -> f64| {
        let line = |trace: &Trace| trace.samples().iter().map(|sample| [along.at(sample), value(sample)]).collect();
        SERIES.into_iter().zip(traces.iter().map(line)).collect()
    };
    let chart = |title: &str, height, least_range, lines| Chart { title: title.into(), height, least_range, lines };
    let mut charts = vec![
        chart("Speed, km/h", 220.0, [0.0, 10.0], lines(&|sample| sample.speed * KMH)),
        chart("Throttle, %", 80.0, [0.0, 100.0], lines(&|sample| sample.throttle * 100.0)),
        chart("Brake, %", 80.0, [0.0, 100.0], lines(&|sample| sample.brake * 100.0)),
    ];
    if let [first, _, ..] = traces
        && along != Abscissa::Time
    {
        let reference = arrivals(first, along);
        let gaps = SERIES.into_iter().zip(traces.iter().map(|trace| gaps(&reference, &arrivals(trace, along))));
        let title = format!("Time behind {}, s", lettering::shortened(&first.title(), 15.0, WIDTH / 2.0));
        charts.push(chart(&title, 150.0, [0.0, 0.1], gaps.collect()));
    }
    charts
}

/// Each new distance that a car reached, and when.
fn arrivals(trace: &Trace, along: Abscissa) -> Vec<[f64; 2]> {
    let mut furthest = f64::NEG_INFINITY;
    let mut arrivals = Vec::new();
    for sample in trace.samples() {
        let distance = along.at(sample);
        if distance > furthest {
            furthest = distance;
            arrivals.push([distance, sample.time]);
        }
    }
    arrivals
}

/// At each distance that both reached, how much later the `other` did.
fn gaps(reference: &[[f64; 2]], other: &[[f64; 2]]) -> Vec<[f64; 2]> {
    let gap = |&[distance, time]: &[f64; 2]| {
        let next = reference.partition_point(|&[reached, _]| reached < distance);
        let ([near, early], [far, late]) = (reference.get(next.checked_sub(1)?)?, reference.get(next)?);
        Some([distance, time - (early + (late - early) * (distance - near) / (far - near))])
    };
    other.iter().filter_map(gap).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_car_at_half_the_speed_falls_behind_by_the_other_cars_time() {
        let at = |speed: f64| (0..=10).map(|second| [speed * f64::from(second), second.into()]).collect::<Vec<_>>();
        let found = gaps(&at(20.0), &at(10.0));
        assert_eq!((found.len(), found[0], found[9]), (10, [10.0, 0.5], [100.0, 5.0]));
        assert_eq!(gaps(&at(10.0), &at(20.0)).last(), Some(&[100.0, -5.0]));
    }
}
