//! `rewheel bench`.

use super::plot::encoder;
use crate::Status;
use crate::console::{Console, one_line};
use crate::output::{Output, check_outputs};
use crate::plot::Picture;
use crate::proving::{Figures, ProvingGround, table};
use anyhow::{Context, Result, bail};
use rewheel_core::import::CarFile;
use rewheel_core::replay::FileName;
use rewheel_core::vehicle::CarDef;
use rewheel_core::world::Edition;
use serde_json::json;
use std::path::{Path, PathBuf};

/// Put a car through the standard tests, beside another
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rewheel bench car.toml                          beside the sedan
  rewheel bench car.toml before.toml --out b.png  what a change did, with charts
  rewheel bench coupe --behavior arcade           with a preset's aids and tyres")]
pub(crate) struct Args {
    /// Car files or built-in cars. One alone is set beside the sedan
    #[arg(value_name = "CAR", required = true, num_args = 1..=Picture::MAX_TRACES)]
    cars: Vec<PathBuf>,
    /// Draw the tests into a .png or .svg file
    #[arg(long, value_name = "F.png")]
    out: Option<PathBuf>,
    /// A built-in preset to drive under [default: none]
    #[arg(long, value_name = "PRESET")]
    behavior: Option<String>,
    /// The physics revision
    #[arg(long, value_name = "N", default_value_t = Edition::NEWEST.physics())]
    physics: u32,
    /// Ticks a second
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = clap::value_parser!(u16).range(30..=240))]
    tick_rate: u16,
}

pub(crate) fn run(mut args: Args, console: &Console) -> Result<Status> {
    let edition = Edition::new(args.physics)?;
    let encode = args.out.as_deref().map(encoder).transpose()?;
    check_outputs(args.out.as_slice(), &args.cars)?;
    let presets = edition.presets();
    let preset = args.behavior.map(|name| {
        let names: Vec<_> = presets.iter().map(|preset| &preset.name[..]).collect();
        let found = presets.iter().find(|preset| preset.name.eq_ignore_ascii_case(&name));
        found.with_context(|| format!("--behavior is `{}`; the presets are {}", one_line(&name), names.join(", ")))
    });
    let preset = preset.transpose()?;
    let named = args.cars.len();
    if let [alone] = &args.cars[..] {
        args.cars.push(if alone == Path::new("sedan") { "coupe" } else { "sedan" }.into());
    }
    let measure = |path: &PathBuf| {
        let def = load(path, edition, console)?;
        let ground = ProvingGround::new(def, edition, args.tick_rate, preset.cloned());
        ground.and_then(|ground| Figures::measure(&ground)).with_context(|| FileName(path).to_string())
    };
    let cars = args.cars.iter().map(measure).collect::<Result<Vec<_>>>()?;
    for (path, car) in args.cars.iter().zip(&cars).take(named) {
        car.warnings.iter().for_each(|warning| console.warn(format_args!("{} {warning}", FileName(path))));
    }
    if let Some((path, encode)) = args.out.zip(encode) {
        Output::create(&path, console)?.finish(&encode(&Picture::of_figures(&cars)))?;
    }
    console.report(&json!({ "cars": cars }), || table(&cars))?;
    Ok(Status::Done)
}

fn load(path: &Path, edition: Edition, console: &Console) -> Result<CarDef> {
    if let Some(def) = path.to_str().filter(|_| !path.is_file()).and_then(|name| edition.car(&name.to_lowercase())) {
        return Ok(def);
    }
    if path.extension().is_none() && !path.exists() {
        bail!("{} is no file, and the built-in cars are {}", FileName(path), edition.car_names().join(", "));
    }
    let car = CarFile::load_in(path, edition)?;
    car.warnings.iter().for_each(|warning| console.warn(warning));
    Ok(car.def)
}
