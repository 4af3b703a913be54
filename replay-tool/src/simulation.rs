//! Runs a scenario with its own drivers, and tells how it ended.

use crate::console::{Console, one_line};
use crate::files::Output;
use crate::logs::Logs;
use anyhow::Result;
use rewheel_core::drivers::{self, Drivers};
use rewheel_core::import::Scenario;
use rewheel_core::math::Fx;
use rewheel_core::replay::{CarResult, Header, Origin, Writer};
use rewheel_core::vehicle::Input;
use rewheel_core::world::World;
use serde::Serialize;
use std::fmt::{self, Display, Write as _};
use std::io::Write;

/// Ticks between updates of a progress bar, which would otherwise cost as much as the physics.
pub(crate) const PROGRESS_STEP: u32 = 256;
/// A list of laps is cut to this many in text. JSON has them all.
const LAPS_SHOWN: usize = 8;

/// A scenario's world and drivers.
pub(crate) struct Simulation<'a> {
    pub world: World,
    drivers: Drivers,
    /// Those of the last step.
    pub inputs: Vec<Input>,
    scenario: &'a Scenario,
}

impl<'a> Simulation<'a> {
    pub fn new(scenario: &'a Scenario) -> Result<Self> {
        let world = Origin::Start(scenario.start.clone()).world(scenario.definitions.clone())?;
        let inputs = vec![Input::default(); world.car_slots()];
        Ok(Self { world, drivers: scenario.drivers.clone(), inputs, scenario })
    }

    /// Steps, unless the time is up or the race is over.
    pub fn step(&mut self) -> bool {
        if self.world.tick() >= self.scenario.ticks || self.world.is_over() {
            return false;
        }
        self.drivers.inputs(&self.world, &mut self.inputs);
        self.world.step(&self.inputs, self.scenario.schedule.at(self.world.tick()));
        true
    }
}

/// Where a run is recorded.
pub(crate) struct Recording {
    pub output: Output,
    pub thin: bool,
}

/// Runs a scenario to its end, into the logs and the recording.
pub(crate) fn simulate(
    scenario: &Scenario,
    mut logs: Logs,
    recording: Option<Recording>,
    console: &Console,
) -> Result<Outcome> {
    let mut simulation = Simulation::new(scenario)?;
    let mut recording = recording.map(|Recording { output, thin }| {
        let mut header = Header::default();
        (header.thin, header.drivers) = (thin, drivers::REVISION);
        (output, Writer::new(&header, &scenario.definitions, &Origin::Start(scenario.start.clone())))
    });
    let bar = console.progress("simulating", scenario.ticks.into());
    logs.write(&simulation.world)?;
    while simulation.step() {
        let Simulation { world, inputs, .. } = &simulation;
        logs.write(world)?;
        if let Some((output, writer)) = &mut recording {
            writer.tick(inputs, scenario.schedule.at(world.tick() - 1), world.checksum());
            let sealed = writer.take_bytes();
            if !sealed.is_empty() {
                output.write_all(&sealed).and_then(|()| output.flush())?;
            }
        }
        if world.tick().is_multiple_of(PROGRESS_STEP) {
            bar.set_position(world.tick().into());
        }
    }
    let mut outputs = logs.into_outputs();
    if let Some((mut output, writer)) = recording {
        output.write_all(&writer.finish(&simulation.world))?;
        outputs.push(output);
    }
    Output::commit_all(outputs)?;
    Ok(Outcome::of(&simulation.world))
}

/// How a run ended.
#[derive(Serialize)]
pub(crate) struct Outcome {
    pub ticks: u32,
    pub seconds: Fx,
    pub checksum: String,
    pub content: String,
    pub cars: Vec<CarResult>,
}

impl Outcome {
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

impl Display for Outcome {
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
