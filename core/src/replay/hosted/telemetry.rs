//! A world's cars as CSV rows, and its events as JSON lines.

use super::channels::{CarChannel, Channels, OF_A_CAR, OF_A_WHEEL, WheelChannel};
use super::csv::{push_cell, push_number, text_cell};
use crate::math::{Fx, Vec3};
use crate::vehicle::Input;
use crate::world::{Car, Definitions, World};
use std::io::{self, Write};
use std::string::String;
use std::vec::Vec;

const CAR_COLUMNS: &str = "tick,time,car,x,y,z,vx,vy,vz,heading_deg,pitch_deg,roll_deg,yaw_rate,speed,\
                           throttle,brake,steer,handbrake,rpm,gear,damage";
const WHEEL_COLUMNS: [&str; 4] = ["spin", "load", "surface", "travel"];

/// Writes a CSV table with a row for each car at each tick. Numbers have six decimals.
#[derive(Debug)]
pub struct Telemetry<W> {
    out: W,
    /// Each surface's name as a cell.
    surfaces: Vec<String>,
    /// The most wheels that a car of the catalogue has.
    wheels: usize,
    car_channels: &'static [CarChannel],
    wheel_channels: &'static [WheelChannel],
    rows: Vec<u8>,
}

impl<W: Write> Telemetry<W> {
    /// Writes the header.
    pub fn new(out: W, definitions: &Definitions) -> io::Result<Self> {
        Self::with_channels(out, definitions, Channels::Basic)
    }

    /// The same, with a choice of columns. Torques are those of the world's last step, and 0 before its first.
    pub fn with_channels(mut out: W, definitions: &Definitions, channels: Channels) -> io::Result<Self> {
        let (car_channels, wheel_channels) = match channels {
            Channels::Basic => Default::default(),
            Channels::All => (OF_A_CAR, OF_A_WHEEL),
        };
        let content = definitions.content();
        let wheels = content.cars.iter().map(crate::vehicle::CarDef::wheel_count).fold(4, usize::max);
        write!(out, "{CAR_COLUMNS}")?;
        for wheel in 0..wheels {
            WHEEL_COLUMNS.iter().try_for_each(|column| write!(out, ",w{wheel}_{column}"))?;
        }
        car_channels.iter().try_for_each(|(name, _)| write!(out, ",{name}"))?;
        for wheel in 0..wheels {
            wheel_channels.iter().try_for_each(|(name, _)| write!(out, ",w{wheel}_{name}"))?;
        }
        writeln!(out)?;
        let surfaces = content.surfaces.iter().map(|surface| text_cell(&surface.name)).collect();
        Ok(Self { out, surfaces, wheels, car_channels, wheel_channels, rows: Vec::new() })
    }

    /// Writes the rows of the world's present tick.
    pub fn write(&mut self, world: &World) -> io::Result<()> {
        self.rows.clear();
        for car in world.cars() {
            write!(self.rows, "{}", world.tick())?;
            push_number(&mut self.rows, world.time());
            self.push_car(&car)?;
        }
        self.out.write_all(&self.rows)
    }

    fn push_car(&mut self, car: &Car) -> io::Result<()> {
        let (row, pose) = (&mut self.rows, car.pose());
        let parts = |Vec3 { x, y, z }| [x, y, z];
        let Input { throttle, brake, steer, handbrake, .. } = car.input();
        let (steer, pedal) = (Input::steer_value(steer), Input::pedal_value);

        write!(row, ",{}", car.id().slot)?;
        let motion = [parts(pose.position), parts(car.velocity()), pose.rotation.to_angles().map(Fx::to_degrees)];
        let rest = [car.yaw_rate(), car.speed(), pedal(throttle), pedal(brake), steer, pedal(handbrake), car.rpm()];
        motion.into_iter().flatten().chain(rest).for_each(|number| push_number(row, number));
        write!(row, ",{}", car.gear())?;
        push_number(row, car.damage());
        let mut wheels = car.wheels();
        for _ in 0..self.wheels {
            let Some(wheel) = wheels.next() else {
                row.extend([b','; WHEEL_COLUMNS.len()]);
                continue;
            };
            push_number(row, wheel.spin);
            push_number(row, wheel.load);
            row.push(b',');
            let surface = wheel.surface.and_then(|surface| self.surfaces.get(usize::from(surface)));
            row.extend_from_slice(surface.map_or(&[], String::as_bytes));
            push_number(row, wheel.travel);
        }
        for (_, value) in self.car_channels {
            push_cell(row, value(car));
        }
        if !self.wheel_channels.is_empty() {
            let mut wheels = car.wheels();
            for index in 0..self.wheels {
                let wheel = wheels.next();
                for (_, value) in self.wheel_channels {
                    push_cell(row, wheel.and_then(|wheel| value(car, index, &wheel)));
                }
            }
        }
        writeln!(row)
    }

    /// Gives the output back, to be flushed or committed.
    pub fn into_inner(self) -> W {
        self.out
    }
}

/// Writes the events of the world's last step, a JSON line each.
pub fn write_events(out: &mut impl Write, world: &World) -> io::Result<()> {
    world.events().iter().try_for_each(|event| {
        serde_json::to_writer(&mut *out, event)?;
        writeln!(out)
    })
}
