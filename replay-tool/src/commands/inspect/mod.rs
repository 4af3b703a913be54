//! `rewheel inspect`.

mod recording;

use crate::Status;
use crate::console::Console;
use crate::files::beginning;
use crate::limits::SizeLimitFlags;
use anyhow::{Result, bail};
use rewheel_core::import::Inspection;
use rewheel_core::replay::{FileName, chunks};
use std::path::PathBuf;

/// Describe a scenario, car, tyre, track, mesh, recording or baked content, and warn of slips
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  rewheel inspect scenario.toml\n  rewheel inspect town.glb\n  rewheel inspect lap.rwr\n  rewheel inspect week12.baked --json"
)]
pub(crate) struct Args {
    /// A .toml, .tir, .csv, .obj, .gltf or .glb file, a recording, or baked content
    file: PathBuf,
    #[command(flatten)]
    limits: SizeLimitFlags,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    if Inspection::suits(&args.file) && !beginning(&args.file).starts_with(&chunks::MAGIC) {
        let inspection = Inspection::of_for(&args.file, &console.game)?;
        console.report(&inspection, || &inspection)?;
        inspection.warnings.iter().for_each(|warning| console.warn(warning));
    } else if args.file.is_file() && !beginning(&args.file).starts_with(&chunks::MAGIC[..4]) {
        let kinds = "a scenario or car (.toml), a tyre (.tir), a track (.csv) or a mesh (.obj, .gltf, .glb)";
        bail!("{}: this is not a recording, and by its name not {kinds}", FileName(&args.file));
    } else {
        recording::inspect(&args.file, &args.limits.limits(), console)?;
    }
    Ok(Status::Done)
}
