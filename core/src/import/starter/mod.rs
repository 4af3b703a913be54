//! A first scenario and car to edit.

mod spelling_out;

use super::{ImportError, spelling};
use crate::fx;
use crate::math::Fx;
use crate::world::Edition;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{format, vec::Vec};

/// The JSON Schema of a car file, from which an editor completes and explains its keys.
pub const CAR_SCHEMA: &str = include_str!("../../../schemas/car.schema.json");
/// The same of a scenario file.
pub const SCENARIO_SCHEMA: &str = include_str!("../../../schemas/scenario.schema.json");

/// A heavier trailer than this, in kg, is towed by a lorry.
const HEAVIEST_CAR_TRAILER: Fx = fx!(3500);

const SCENARIO: &str = include_str!("scenario.toml");
/// The entry in it that has the car file.
const OWN_CAR: &str =
    "model = \"car.toml\"      # the file beside this one\ndriver = \"ai\"           # ai, script or player\n";

/// Writes a commented `scenario.toml` and `car.toml` into a folder, which is created, and returns their paths. Their
/// schemas go beside them.
///
/// If either of the two is there already, or a file cannot be written, nothing is written.
pub fn write_starter(folder: impl AsRef<Path>) -> Result<[PathBuf; 2], ImportError> {
    write(folder.as_ref(), SCENARIO, include_str!("car.toml"))
}

/// As [`write_starter`], with a built-in vehicle of the newest edition spelt out as the car. A trailer gets a car that
/// tows it.
pub fn write_starter_from(folder: impl AsRef<Path>, name: &str) -> Result<[PathBuf; 2], ImportError> {
    let names = Edition::NEWEST.car_names();
    let car = names.iter().find(|known| spelling::same_word(known, name)).and_then(|name| Edition::NEWEST.car(name));
    let car = car.ok_or_else(|| {
        ImportError::new(format!(
            "`{}` is no built-in vehicle{}",
            super::error::excerpt(name),
            spelling::advice(name, names)
        ))
    })?;
    let tower = if car.chassis.mass > HEAVIEST_CAR_TRAILER { "tractor" } else { "sedan" };
    let towed = format!(
        "model = \"{tower}\"\ndriver = \"ai\"\n\n[[car]]\nmodel = \"car.toml\"      # the file beside this one\ntowed_by = 0\n"
    );
    let scenario = SCENARIO.replacen(OWN_CAR, if car.is_powered() { OWN_CAR } else { &towed }, 1);
    write(folder.as_ref(), &scenario, &spelling_out::car_file(&car))
}

fn write(folder: &Path, scenario: &str, car: &str) -> Result<[PathBuf; 2], ImportError> {
    let files = [
        ("scenario.toml", scenario),
        ("car.toml", car),
        ("scenario.schema.json", SCENARIO_SCHEMA),
        ("car.schema.json", CAR_SCHEMA),
    ];
    let failed = |path: &Path, error: io::Error| {
        let cause = match error.kind() {
            io::ErrorKind::AlreadyExists => {
                "is there already, and will not be overwritten; choose another folder".into()
            }
            _ => format!("cannot be written: {error}"),
        };
        ImportError::new(cause).in_file(path)
    };
    fs::create_dir_all(folder).map_err(|error| failed(folder, error))?;
    let (paths, mut created) = (files.map(|(name, _)| folder.join(name)), Vec::new());
    let written = paths.iter().zip(files).try_for_each(|(path, (_, text))| {
        let write = |mut file: File| {
            created.push(path);
            file.write_all(text.as_bytes())
        };
        let is_schema = path.extension().is_some_and(|extension| extension == "json");
        match File::create_new(path) {
            Err(error) if is_schema && error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            file => file.and_then(write).map_err(|error| failed(path, error)),
        }
    });
    if written.is_err() {
        created.into_iter().for_each(|path| drop(fs::remove_file(path)));
    }
    let [scenario, car, ..] = paths;
    written.map(|()| [scenario, car])
}
