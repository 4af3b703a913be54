//! `rewheel plot`.

use crate::Status;
use crate::console::{Console, counted};
use crate::files::{ContentFlag, Recordings, beginning, in_file, load_scenario};
use crate::output::{Output, check_outputs};
use crate::plot::{Picture, Trace};
use crate::time_span::TimeSpan;
use anyhow::{Result, bail, ensure};
use rewheel_core::replay::{FileName, chunks};
use serde_json::json;
use std::path::{Path, PathBuf};

/// Draw the driven lines, coloured by speed, with speed, pedals and the time gap; or map a level
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rewheel plot race.rwr --out race.png                  every car of one recording
  rewheel plot best.rwr mine.rwr --out gap.svg          where one lap loses to another
  rewheel plot race.rwr --car 2 --from 30 --to 45 --out corner.png
  rewheel plot level.toml --out map.png                 a map with coordinates, to place things by")]
pub(crate) struct Args {
    /// The recordings, with gaps measured to the first; or one scenario
    #[arg(value_name = "F.rwr", required = true)]
    recordings: Vec<PathBuf>,
    /// The picture, a .png or .svg file
    #[arg(long, value_name = "F.png")]
    out: PathBuf,
    /// A car to draw from each recording; may be repeated [default: all of one recording, the first of several]
    #[arg(long, value_name = "N", value_delimiter = ',')]
    car: Vec<usize>,
    /// The part of a level to map, between two corners, in m [default: all]
    #[arg(long, value_name = "X,Z,X,Z", value_parser = corners, allow_hyphen_values = true)]
    area: Option<[[f64; 2]; 2]>,
    #[command(flatten)]
    span: TimeSpan,
    #[command(flatten)]
    content: ContentFlag,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    let encode = encoder(&args.out)?;
    if let [path] = &args.recordings[..]
        && is_scenario(path, console)
    {
        return map_level(path, &args, console);
    }
    ensure!(args.area.is_none(), "--area is for a scenario's map; --from and --to choose a part of a recording");
    let lines = args.recordings.len() * args.car.len().max(1);
    if lines > Picture::MAX_TRACES {
        bail!("that makes {lines} lines, and a picture has room for {}", Picture::MAX_TRACES);
    }
    let mut recordings = Recordings::new(&args.content, console)?;
    check_outputs(&[&args.out], &[&args.recordings[..], &recordings.inputs].concat())?;

    let mut traces = Vec::new();
    let mut status = Status::Done;
    for path in &args.recordings {
        let mut run = recordings.open(path, console)?;
        let ticks = args.span.ticks(run.summary())?;
        let present = run.summary().inputs.len().max(run.world().car_slots());
        let slots = match &args.car[..] {
            [] if args.recordings.len() > 1 => vec![0],
            [] => (0..present.clamp(1, Picture::MAX_TRACES)).collect(),
            chosen => chosen.to_vec(),
        };
        if args.car.is_empty() && args.recordings.len() == 1 && present > slots.len() {
            console.warn(format_args!("only the first {} of {present} cars are drawn; --car chooses", slots.len()));
        }
        let bar = console.progress("resimulating", (*ticks.end()).into());
        let progress = |tick: u32| bar.set_position(tick.into());
        let found = Trace::collect(&mut run, &name_of(path, &args.recordings), &slots, ticks, progress);
        let found = found.map_err(in_file(path))?;
        drop(bar);
        let missing = slots.iter().find(|&&slot| found.iter().all(|trace| trace.slot() != slot));
        if let Some(slot) = missing.filter(|_| found.is_empty() || !args.car.is_empty()) {
            bail!("{} has no car {slot} to draw", FileName(path));
        }
        if let Some(fault) = run.departure() {
            console.warn(format_args!("{}; the picture shows what the inputs give here", in_file(path)(fault)));
            status = Status::Negative;
        }
        traces.extend(found);
    }
    Output::create(&args.out, console)?.finish(&encode(&Picture::of(&traces)))?;
    let file = args.out.to_string_lossy();
    console.report(&json!({ "file": file, "cars": traces.len() }), || {
        format!("Drew {} to {file}", counted(traces.len(), "car"))
    })?;
    Ok(status)
}

/// What turns a picture into the bytes of a file with this name.
pub(super) fn encoder(path: &Path) -> Result<fn(&Picture) -> Vec<u8>> {
    match path.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "png" => Ok(Picture::to_png),
        Some(extension) if extension == "svg" => Ok(|picture| picture.to_svg().into_bytes()),
        _ => bail!("{}: the picture's name must end in .png or .svg", FileName(path)),
    }
}

fn corners(text: &str) -> Result<[[f64; 2]; 2], &'static str> {
    let coordinate = |word: &str| word.trim().parse().ok().filter(|metres: &f64| metres.abs() <= 1e6);
    match text.split(',').map(coordinate).collect::<Option<Vec<_>>>().as_deref() {
        Some(&[x, z, other_x, other_z]) => Ok([[x, z], [other_x, other_z]]),
        _ => Err("it must be four numbers within the world, as in -50,0,50,200"),
    }
}

fn is_scenario(path: &Path, console: &Console) -> bool {
    let is_toml = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    let is_built_in = !path.exists() && console.program.scenario_names().iter().any(|name| Path::new(name) == path);
    is_built_in || is_toml && !beginning(path).starts_with(&chunks::MAGIC)
}

fn map_level(path: &Path, args: &Args, console: &Console) -> Result<Status> {
    let scenario = load_scenario(path, console)?;
    check_outputs(&[&args.out], &scenario.sources)?;
    let world = scenario.world()?;
    let picture = Picture::of_level(&world, scenario.drivers.route(), &name_of(path, &[]), args.area);
    Output::create(&args.out, console)?.finish(&encoder(&args.out)?(&picture))?;
    let file = args.out.to_string_lossy();
    console.report(&json!({ "file": file, "cars": world.cars().count() }), || format!("Drew the level to {file}"))?;
    Ok(Status::Done)
}

/// The file's name, or its whole path if another of `all` has that name too.
fn name_of(path: &Path, all: &[PathBuf]) -> String {
    let is_unique = all.iter().all(|other| other == path || other.file_name() != path.file_name());
    FileName(path.file_name().filter(|_| is_unique).map_or(path, Path::new)).to_string()
}
