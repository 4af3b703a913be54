//! The figures that follow from a car file.

use super::{Inspection, counted};
use crate::fx;
use crate::import::{CarFile, ImportError};
use crate::math::{Fx, Vec3};
use crate::vehicle::{CarDef, EngineDef, MotorDef};
use crate::world::Edition;
use serde_json::json;
use std::format;
use std::string::ToString;
use std::vec::Vec;

/// From rpm to rad/s.
const RPM: Fx = fx!(0.1047197551);

pub(super) fn describe(CarFile { def, body, mut warnings }: CarFile, edition: Edition) -> Inspection {
    let (mass, Vec3 { x: width, y: height, z: length }) = (def.chassis.mass, def.chassis.size);
    let ends = [def.axle.first(), def.axle.last()].map(|axle| axle.map_or(Fx::ZERO, |axle| axle.offset));
    let wheelbase = ends[0] - ends[1];
    let driven: Vec<_> = def.differential.iter().map(|differential| differential.axle).collect();
    let systems = [
        ("motor", def.motor.is_some()),
        ("battery", def.battery.is_some()),
        ("rider", def.rider.is_some()),
        ("tracks", def.tracks.is_some()),
        ("low range", def.gearbox.low_range.is_some()),
        ("locks", def.centre_differential.lockable || def.differential.iter().any(|each| each.lockable)),
        ("retarder", def.retarder.is_some()),
        ("tyre heat", def.tyre.heat.is_some()),
        ("tyre wear", def.tyre.wear.is_some()),
        ("slipstream", def.aero.slipstream.is_positive()),
        ("turbo", def.turbo.is_some()),
        ("limiter", def.limiter.is_some()),
        ("nitrous", def.nitrous.is_some()),
        ("fuel tank", def.fuel.is_some()),
        ("hitch", def.hitch.is_some()),
        ("coupling", def.coupling.is_some()),
        ("lights", !def.light.is_empty()),
        ("panels", !def.panel.is_empty()),
        ("hull", !def.chassis.hull.is_empty()),
        ("body mesh", body.is_some()),
    ];
    let systems: Vec<_> = systems.into_iter().filter_map(|(name, present)| present.then_some(name)).collect();
    let mut facts = json!({
        "kind": "car", "name": def.name, "mass": mass, "size": def.chassis.size, "axles": def.axle.len(),
        "wheelbase": wheelbase, "driven_axles": driven, "systems": systems, "definition": def,
        "physics": edition.physics(),
    });
    let mut lines = std::vec![
        format!("{} `{}`, {mass:.0} kg", if def.is_powered() { "Car" } else { "Trailer" }, def.name),
        format!(
            "{length:.2} m long, {width:.2} m wide, {height:.2} m high; {}, wheelbase {wheelbase:.2} m",
            counted(def.axle.len(), "axle")
        ),
    ];
    if def.is_powered() {
        let engine = def.motor.as_ref().map_or_else(|| def.engine.clone(), MotorDef::as_an_engine);
        let ([rpm, kilowatts], [torque_rpm, torque], speed) =
            (peak_power(&engine), engine.torque.peak(), geared_speed(&def));
        let kilowatts = def.motor.as_ref().map_or(kilowatts, |motor| kilowatts.min(motor.power / 1000));
        for (key, value) in [("power_kw", kilowatts), ("torque", torque), ("geared_speed", speed)] {
            facts[key] = json!(value);
        }
        let axles: Vec<_> = driven.iter().map(ToString::to_string).collect();
        lines.push(match &def.motor {
            Some(_) => format!("{kilowatts:.0} kW, {torque:.0} N·m from rest"),
            None => {
                format!("{kilowatts:.0} kW at {rpm:.0} rpm, {torque:.0} N·m at {torque_rpm:.0} rpm, before any boost")
            }
        });
        let gears = counted(def.gearbox.ratios.len(), "gear");
        lines.push(format!("{gears}, geared for {:.0} km/h; drives axle {}", speed * fx!(3.6), axles.join(" and ")));
    }
    lines.extend((!systems.is_empty()).then(|| format!("has {}", systems.join(", "))));
    if edition != Edition::default() {
        lines.push(format!("needs a scenario with `physics = {}`", edition.physics()));
    }
    if let Some([low, high]) = body.map(|body| body.bounds()) {
        let size = high - low;
        if size.z > length * 2 || size.z < length.half() || size.x > size.z && length > width {
            let found = format!("body is {:.2} m long and {:.2} m wide", size.z, size.x);
            warnings
                .push(ImportError::new(format!("{found}, unlike the chassis; check its scale, up and heading_deg")));
        }
    }
    Inspection { facts, lines, warnings }
}

/// The engine speed in rpm, and the power there in kW.
fn peak_power(engine: &EngineDef) -> [Fx; 2] {
    const STEP_RPM: usize = 25;
    let speeds = (0..=engine.max_rpm.floor()).rev().step_by(STEP_RPM).map(Fx::from_int);
    let powers = speeds.map(|rpm| [rpm, engine.torque.at(rpm) * (rpm * RPM / 1000)]);
    powers.max_by_key(|[_, power]| *power).unwrap_or_default()
}

/// The road speed at the engine's limit in the highest gear, in m/s.
fn geared_speed(def: &CarDef) -> Fx {
    let (Some(differential), Some(&ratio)) = (def.differential.first(), def.gearbox.ratios.last()) else {
        return Fx::ZERO;
    };
    def.max_rpm() * RPM / (ratio * differential.final_drive) * def.axle[usize::from(differential.axle)].wheel_radius
}
