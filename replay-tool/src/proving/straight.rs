//! Acceleration, top speed and braking.

use super::ground::{ProvingGround, Run};
use super::{Curve, G, KMH};
use anyhow::Result;
use rewheel_core::vehicle::{Components, Gear, Input};
use serde::Serialize;

const HUNDRED_KMH: f64 = 100.0 / KMH;
/// In m.
const QUARTER_MILE: f64 = 402.336;
/// A car is at its top speed once it has gained less than this, in m/s, in `SETTLING` seconds.
const LEAST_GAIN: f64 = 0.02;
const SETTLING: f64 = 5.0;
/// No run is longer, in s.
const LONGEST: f64 = 300.0;

/// How near the ground a run has pressed the car.
#[derive(Clone, Copy, Default)]
pub(super) struct Bottoming {
    /// An axle on its bump stop.
    pub axle: Option<u8>,
    pub scrapes: bool,
}

impl Bottoming {
    pub fn of(run: &Run) -> Self {
        Self { axle: run.bottomed_axle(), scrapes: run.scrapes() }
    }
}

/// From rest at full throttle, with traction control.
#[derive(Default, Serialize)]
pub(crate) struct Acceleration {
    pub time_to_100_kmh: Option<f64>,
    pub time_to_200_kmh: Option<f64>,
    pub quarter_mile_time: Option<f64>,
    pub top_speed: f64,
    /// The gear at that speed.
    pub gear: i8,
    /// Speed by time.
    #[serde(skip)]
    pub curve: Curve,
    #[serde(skip)]
    pub(super) bottoming: Bottoming,
}

impl Acceleration {
    pub(super) fn measure(ground: &ProvingGround) -> Result<Self> {
        let mut found = Self::default();
        let mut run = ground.start(0.0, Components::TCS)?;
        let mut distance = 0.0;
        flat_out(&mut run, None, |run, before| {
            let speed = run.speed();
            let reached =
                |mark: f64| (speed >= mark).then(|| run.time() - run.tick_length() * (speed - mark) / (speed - before));
            found.time_to_100_kmh = found.time_to_100_kmh.or_else(|| reached(HUNDRED_KMH));
            found.time_to_200_kmh = found.time_to_200_kmh.or_else(|| reached(2.0 * HUNDRED_KMH));
            distance += speed.midpoint(before) * run.tick_length();
            let passed = (distance >= QUARTER_MILE).then(|| run.time() - (distance - QUARTER_MILE) / speed);
            found.quarter_mile_time = found.quarter_mile_time.or(passed);
            found.curve.push([run.time(), speed]);
            if speed > found.top_speed {
                found.top_speed = speed;
                found.gear = run.car().gear();
            }
        });
        // A slow vehicle covers the rest at its top speed.
        let rest = (found.top_speed > 1.0).then(|| run.time() + (QUARTER_MILE - distance) / found.top_speed);
        found.quarter_mile_time = found.quarter_mile_time.or(rest);
        found.bottoming = Bottoming::of(&run);
        Ok(found)
    }
}

/// The speed that the highest gear holds at full throttle, once it is taken at a speed.
pub(super) fn speed_in_top_gear(ground: &ProvingGround, from: f64) -> Result<f64> {
    let mut run = ground.start(from, Components::TCS)?;
    flat_out(&mut run, Some(Gear::Number(ground.def().gearbox.ratios.len() as u8)), |_, _| {});
    Ok(run.speed())
}

/// Holds full throttle until the speed settles. `note` gets each tick, with the speed before it.
fn flat_out(run: &mut Run, gear: Option<Gear>, mut note: impl FnMut(&Run, f64)) {
    let input = Input { throttle: u8::MAX, gear: gear.map_or(0, Gear::code), ..Input::default() };
    // When the speed last changed, and to what.
    let mut since = 0.0;
    let mut speed = run.speed();
    while run.time() < (since + SETTLING).min(LONGEST) {
        let before = run.speed();
        run.step(input);
        note(run, before);
        if (run.speed() - speed).abs() > LEAST_GAIN {
            since = run.time();
            speed = run.speed();
        }
    }
}

/// From 100 km/h at full pedal, with ABS.
#[derive(Default, Serialize)]
pub(crate) struct Braking {
    pub distance: Option<f64>,
    /// Over that distance, in g.
    pub mean_g: Option<f64>,
    /// Speed by distance.
    #[serde(skip)]
    pub curve: Curve,
    /// Late in the stop, when the first dive has passed.
    #[serde(skip)]
    pub(super) bottoming: Bottoming,
}

impl Braking {
    pub(super) fn measure(ground: &ProvingGround) -> Result<Self> {
        /// In m/s.
        const STOPPED: f64 = 0.1;
        let mut found = Self::default();
        let mut run = ground.start(HUNDRED_KMH, Components::ABS)?;
        let mut distance = 0.0;
        while run.speed() > STOPPED && run.time() < LONGEST {
            let before = run.speed();
            found.curve.push([distance, before]);
            run.step(Input { brake: u8::MAX, gear: Gear::Neutral.code(), ..Input::default() });
            distance += run.speed().midpoint(before) * run.tick_length();
            if run.speed() > HUNDRED_KMH / 3.0 {
                found.bottoming = Bottoming::of(&run);
            }
        }
        found.curve.push([distance, run.speed()]);
        found.distance = (run.speed() <= STOPPED).then_some(distance);
        found.mean_g = found.distance.map(|distance| HUNDRED_KMH * HUNDRED_KMH / (2.0 * distance * G));
        Ok(found)
    }
}
