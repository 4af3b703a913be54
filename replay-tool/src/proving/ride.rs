//! How the body rides on its springs.

use super::ground::ProvingGround;
use super::{Curve, G};
use anyhow::Result;
use rewheel_core::vehicle::{Components, Gear, Input};
use serde::Serialize;
use std::f64::consts::TAU;

/// How far the car is dropped, in m, and for how long it is then watched, in s.
const DROP: f64 = 0.03;
const WATCHED: f64 = 2.5;
/// It rolls meanwhile, in m/s, since tyres that stand would hold the wheels from moving sideways as they rise.
const ROLLING: f64 = 5.0;

#[derive(Serialize)]
pub(crate) struct Ride {
    /// From the front.
    pub axles: Vec<AxleRide>,
    /// The body's height above where it rests, in m, by the time since it was dropped.
    #[serde(skip)]
    pub curve: Curve,
}

/// By the quarter-car model, from the load that the wheels carry at rest.
#[derive(Serialize)]
pub(crate) struct AxleRide {
    /// Its share of the car's weight.
    pub weight_share: f64,
    /// Undamped, on spring and tyre, in Hz.
    pub frequency: f64,
    /// The mean of bump and rebound, over the critical damping of the spring.
    pub damping_ratio: f64,
}

impl Ride {
    pub(super) fn measure(ground: &ProvingGround) -> Result<Self> {
        let mut resting = ground.start(0.0, Components::NONE)?;
        resting.step(Input::default());
        let car = resting.car();
        let def = ground.def();
        let axles = def.axle.iter().zip(0..).map(|(axle, index)| {
            let wheel = car.wheels().find(|wheel| wheel.axle == index);
            let [carried, unsprung] = wheel.map_or([0.0; 2], |it| [it.load.to_f64() / G, it.mass.to_f64()]);
            let sprung = (carried - unsprung).max(1e-3);
            let spring = axle.spring.to_f64();
            let rate = axle.tyre_spring.map_or(spring, |tyre| (spring.recip() + tyre.to_f64().recip()).recip());
            let [bump, rebound] = [axle.bump_damper, axle.rebound_damper].map(|it| it.unwrap_or(axle.damper).to_f64());
            AxleRide {
                weight_share: carried * axle.wheel_count() as f64 / def.chassis.mass.to_f64(),
                frequency: (rate / sprung).sqrt() / TAU,
                damping_ratio: bump.midpoint(rebound) / (2.0 * (spring * sprung).sqrt()),
            }
        });
        let mut run = ground.start_above(DROP, ROLLING, Components::NONE)?;
        let mut curve = Curve::new();
        while run.time() < WATCHED {
            curve.push([run.time(), (run.car().pose().position.y - def.chassis.mass_height).to_f64()]);
            run.step(Input { gear: Gear::Neutral.code(), ..Input::default() });
        }
        Ok(Self { axles: axles.collect(), curve })
    }
}
