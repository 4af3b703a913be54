//! Samples of one car, taken while its recording is resimulated.

use crate::console::PROGRESS_STEP;
use rewheel_core::math::Vec3;
use rewheel_core::replay::{Fault, Resimulation, Source};
use rewheel_core::world::race::{Course, RoadSection};
use rewheel_core::world::{Car, Definitions};
use std::ops::RangeInclusive;
use std::sync::Arc;

/// A longer trace skips ticks. This is several samples to a pixel.
const MOST_SAMPLES: u32 = 8000;
/// A car that moves further in one tick, in m, was put there. No car drives 300 m/s, which at 30 Hz is this far.
const LONGEST_STEP: f64 = 10.0;

/// Seen from above: x and z, in m.
pub(super) type Spot = [f64; 2];

pub(super) fn from_above(point: Vec3) -> Spot {
    [point.x.to_f64(), point.z.to_f64()]
}

fn distance([ax, az]: Spot, [bx, bz]: Spot) -> f64 {
    (bx - ax).hypot(bz - az)
}

/// In SI units, with pedals from 0 to 1.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sample {
    /// Since the start, or since the first tick of a clip that begins with a saved state.
    pub time: f64,
    pub spot: Spot,
    pub driven: f64,
    /// Past the start line, through all laps.
    pub along_track: f64,
    pub speed: f64,
    pub throttle: f64,
    pub brake: f64,
    /// The car was put here, as by a respawn, since the sample before.
    pub jumped: bool,
}

/// How one car drove.
#[derive(Clone)]
pub struct Trace {
    name: String,
    slot: usize,
    model: String,
    /// Its best valid lap, in s.
    best_lap: Option<f64>,
    definitions: Arc<Definitions>,
    samples: Vec<Sample>,
}

impl Trace {
    /// Resimulates up to the end of `ticks`, and traces the cars in `slots` during them. A slot that has no car then
    /// gives no trace. `name` heads them in the picture, and `progress` gets the tick now and then.
    pub fn collect(
        run: &mut Resimulation<impl Source>,
        name: &str,
        slots: &[usize],
        ticks: RangeInclusive<u32>,
        mut progress: impl FnMut(u32),
    ) -> Result<Vec<Self>, Fault> {
        let definitions = run.world().definitions().clone();
        let summary = run.summary().clone();
        let first = summary.first_tick.max(*ticks.start());
        let last = summary.last_tick.min(*ticks.end());
        let stride = last.saturating_sub(first).div_ceil(MOST_SAMPLES).max(1);
        let centre_line = definitions.content().course.as_ref().and_then(CentreLine::of);
        let blank = |&slot| {
            let name = name.into();
            let definitions = definitions.clone();
            (Self { name, slot, model: String::new(), best_lap: None, definitions, samples: Vec::new() }, None)
        };
        let mut followed: Vec<(Self, Option<Follower>)> = slots.iter().map(blank).collect();
        loop {
            let tick = run.world().tick();
            for (trace, follower) in &mut followed {
                let Some(car) = run.world().car(trace.slot) else { continue };
                let follower = follower.get_or_insert_with(|| Follower::new(&car, centre_line.as_ref()));
                follower.follow(&car, centre_line.as_ref());
                if tick >= first && (tick == last || (tick - first).is_multiple_of(stride)) {
                    let time = f64::from(tick - summary.first_tick) / f64::from(summary.tick_rate);
                    trace.samples.push(Sample { time, ..follower.sample });
                    follower.sample.jumped = false;
                    trace.model.clone_from(&car.def().name);
                    trace.best_lap = car.racer().and_then(|racer| racer.best_lap()).map(|time| time.to_f64());
                }
            }
            if tick.is_multiple_of(PROGRESS_STEP) {
                progress(tick);
            }
            if tick >= last || !run.step()? {
                return Ok(followed.into_iter().map(|(trace, _)| trace).filter(|it| !it.samples.is_empty()).collect());
            }
        }
    }

    /// The car's slot.
    pub fn slot(&self) -> usize {
        self.slot
    }

    pub(super) fn title(&self) -> String {
        format!("{}, car {}", self.name, self.slot)
    }

    pub(super) fn subtitle(&self) -> String {
        let lap = self.best_lap.map(|time| format!("best lap {time:.3} s"));
        let model = Some(self.model.clone()).filter(|model| !model.is_empty());
        model.into_iter().chain(lap).collect::<Vec<_>>().join(", ")
    }

    pub(super) fn samples(&self) -> &[Sample] {
        &self.samples
    }

    pub(super) fn definitions(&self) -> &Definitions {
        &self.definitions
    }

    pub(super) fn road(&self) -> &[RoadSection] {
        self.definitions.content().course.as_ref().map_or(&[], |course| &course.road)
    }
}

/// The middle of the road, as straight pieces.
struct CentreLine {
    /// Each corner with its distance from the first. On a circuit the first is also the last.
    points: Vec<(Spot, f64)>,
    closed: bool,
}

impl CentreLine {
    fn of(course: &Course) -> Option<Self> {
        let spots = course.road.iter().chain(course.road.first().filter(|_| course.closed));
        let mut points: Vec<(Spot, f64)> = Vec::new();
        for spot in spots.map(|section| from_above(section.centre())) {
            match points.last() {
                Some(&(last, _)) if last == spot => {}
                Some(&(last, length)) => points.push((spot, length + distance(last, spot))),
                None => points.push((spot, 0.0)),
            }
        }
        (points.len() > 1).then_some(Self { points, closed: course.closed })
    }

    fn pieces(&self) -> i64 {
        self.points.len() as i64 - 1
    }

    /// How far `spot` is from a piece, and how far along the road that is. Pieces count on through the laps.
    fn project(&self, piece: i64, spot: Spot) -> (f64, f64) {
        let lap = piece.div_euclid(self.pieces());
        let index = piece.rem_euclid(self.pieces()) as usize;
        let (([ax, az], from), ([bx, bz], to)) = (self.points[index], self.points[index + 1]);
        let share = (((spot[0] - ax) * (bx - ax) + (spot[1] - az) * (bz - az)) / (to - from).powi(2)).clamp(0.0, 1.0);
        let along = lap as f64 * self.points[self.points.len() - 1].1 + from + share * (to - from);
        (distance(spot, [ax + share * (bx - ax), az + share * (bz - az)]), along)
    }

    /// The nearest piece within `reach` of `piece`. A short reach keeps a car on its own part of a road that crosses.
    fn nearest(&self, piece: i64, reach: i64, spot: Spot) -> i64 {
        let candidates = (piece - reach..=piece + reach).filter(|it| self.closed || (0..self.pieces()).contains(it));
        let gaps = candidates.map(|piece| (self.project(piece, spot).0, piece));
        gaps.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(piece, |(_, piece)| piece)
    }

    /// The reach that takes in the whole road.
    fn whole(&self) -> i64 {
        if self.closed { self.pieces() / 2 } else { self.pieces() }
    }
}

/// Keeps up with one car at every tick.
struct Follower {
    sample: Sample,
    piece: i64,
}

impl Follower {
    /// Pieces that it looks ahead and back in a tick.
    const REACH: i64 = 4;

    fn new(car: &Car, road: Option<&CentreLine>) -> Self {
        let spot = from_above(car.pose().position);
        Self {
            sample: Sample { spot, ..Sample::default() },
            piece: road.map_or(0, |it| it.nearest(0, it.whole(), spot)),
        }
    }

    fn follow(&mut self, car: &Car, road: Option<&CentreLine>) {
        let spot = from_above(car.pose().position);
        let sample = &mut self.sample;
        let step = distance(sample.spot, spot);
        let jumped = step > LONGEST_STEP;
        sample.jumped |= jumped;
        sample.driven += if jumped { 0.0 } else { step };
        sample.spot = spot;
        sample.speed = car.velocity().length().to_f64();
        [sample.throttle, sample.brake] = [car.input().throttle, car.input().brake].map(|it| f64::from(it) / 255.0);
        if let Some(road) = road {
            self.piece =
                road.nearest(self.piece, if jumped { road.whole() } else { Self::REACH.min(road.whole()) }, spot);
            sample.along_track = road.project(self.piece, spot).1;
        }
    }
}
