//! A first scenario and car to edit.

use super::ImportError;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{format, vec::Vec};

/// The JSON Schema of a car file, from which an editor completes and explains its keys.
pub const CAR_SCHEMA: &str = include_str!("../../../schemas/car.schema.json");
/// The same of a scenario file.
pub const SCENARIO_SCHEMA: &str = include_str!("../../../schemas/scenario.schema.json");

const FILES: [(&str, &str); 4] = [
    ("scenario.toml", include_str!("scenario.toml")),
    ("car.toml", include_str!("car.toml")),
    ("scenario.schema.json", SCENARIO_SCHEMA),
    ("car.schema.json", CAR_SCHEMA),
];

/// Writes a commented `scenario.toml` and `car.toml` into a folder, which is created, and returns their paths. Their
/// schemas go beside them.
///
/// If either of the two is there already, or a file cannot be written, nothing is written.
pub fn write_starter(folder: impl AsRef<Path>) -> Result<[PathBuf; 2], ImportError> {
    let folder = folder.as_ref();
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
    let (paths, mut created) = (FILES.map(|(name, _)| folder.join(name)), Vec::new());
    let written = paths.iter().zip(FILES).try_for_each(|(path, (_, text))| {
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
