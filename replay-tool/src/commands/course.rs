//! `rewheel course`.

use crate::Status;
use crate::console::{Console, show_tick};
use crate::driven::DrivenLine;
use crate::files::{ContentFlag, Recordings, in_file};
use crate::time_span::TimeSpan;
use anyhow::{Context, Result};
use rewheel_core::replay::FileName;
use std::path::PathBuf;

/// Print a [course] table that follows the lap or stage that a car drove
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rewheel drive level.toml --record lap.rwr    drive round once, and a little past where you began
  rewheel course lap.rwr >> level.toml         now the AI can race there
  rewheel plot level.toml --out map.png        see the result")]
pub(crate) struct Args {
    /// The recording
    #[arg(value_name = "F.rwr")]
    recording: PathBuf,
    /// The car to follow [default: the one that drove furthest]
    #[arg(long, value_name = "N")]
    car: Option<usize>,
    /// How wide the way is, in m. Gates are twice as wide
    #[arg(long, value_name = "M", default_value_t = 10, value_parser = clap::value_parser!(u8).range(2..=200))]
    width: u8,
    /// Make a stage from the start to the end, even if the car came round
    #[arg(long)]
    stage: bool,
    #[command(flatten)]
    span: TimeSpan,
    #[command(flatten)]
    content: ContentFlag,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    let path = &args.recording;
    let mut run = Recordings::new(&args.content, console)?.open(path, console)?;
    let ticks = args.span.ticks(run.summary())?;
    let mut lines = Vec::<DrivenLine>::new();
    let bar = console.progress("resimulating", (*ticks.end()).into());
    loop {
        let world = run.world();
        if ticks.contains(&world.tick()) {
            lines.resize_with(lines.len().max(world.car_slots()), DrivenLine::default);
            for car in world.cars().filter(|car| args.car.is_none_or(|slot| slot == usize::from(car.id().slot))) {
                lines[usize::from(car.id().slot)].follow(&car);
            }
        }
        show_tick(&bar, world.tick());
        if world.tick() >= *ticks.end() || !run.step().map_err(in_file(path))? {
            break;
        }
    }
    drop(bar);
    let longest = lines.iter().rev().max_by(|a, b| a.length().total_cmp(&b.length()));
    let course = longest.and_then(|line| line.course(args.width.into(), args.stage)).with_context(|| {
        let who = args.car.map_or("no car drove".into(), |slot| format!("car {slot} did not drive"));
        format!("{}: {who} the {} m that a course needs", FileName(path), DrivenLine::SHORTEST)
    })?;
    let mut status = Status::Done;
    if let Some(fault) = run.departure() {
        console.warn(format_args!("{}; the course follows what the inputs give here", in_file(path)(fault)));
        status = Status::Negative;
    }
    console.report(&course, || &course)?;
    Ok(status)
}
