//! `rewheel verify`.

use crate::Status;
use crate::console::{Console, counted, one_line};
use crate::files::load_rulebook;
use crate::outcome::standings;
use anyhow::{Result, bail};
use indicatif::ProgressStyle;
use rewheel_core::replay::{
    InputStatistics, Limit, Limits, MatchReport, Member, Report, Verdict, Verifier, find_recordings, verify_files,
};
use serde::Serialize;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, IsTerminal};
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

const MEGABYTE: usize = 1_000_000;
/// More threads than this would only take memory.
const MOST_JOBS: NonZeroUsize = NonZeroUsize::new(1024).unwrap();

/// Resimulate recordings, and say of each whether its inputs give its result
#[derive(clap::Args)]
#[command(after_help = "\
Verdicts:
  verified     its inputs give its result
  mismatch     resimulation, a signature or --against contradicts it
  incomplete   it is cut short; what is there holds
  corrupt      it is damaged, or no recording
  unsupported  it needs a newer release, a game's components, its content or higher limits
  unreadable   the file could not be read

Examples:
  rewheel verify lap.rwr
  rewheel verify uploads/ --against week12.baked --max-seconds 600 --json
  find uploads -name '*.rwr' -newer done | rewheel verify - --json")]
pub(crate) struct Args {
    /// Recordings; folders, for every *.rwr below them; or `-` for a list of paths on stdin
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A scenario or baked content that decides the content, the start and the rules
    #[arg(long, value_name = "SCENARIO")]
    against: Option<PathBuf>,
    /// How many files to verify at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The paths on stdin end in NUL, as from `find -print0`
    #[arg(long, short = '0')]
    null: bool,
    /// Show how each car was driven, as --json always does
    #[arg(long)]
    inputs: bool,
    /// The longest recording to work on, in simulated seconds
    #[arg(long, value_name = "S", default_value_t = Limits::default().seconds, help_heading = "Limits")]
    max_seconds: u32,
    /// The most cars and props that a recording may start with and spawn
    #[arg(long, value_name = "N", default_value_t = Limits::default().bodies, help_heading = "Limits")]
    max_bodies: u32,
    /// The most that its content, start or metadata may take when decompressed
    #[arg(long, value_name = "MB", default_value_t = Limits::default().bytes / MEGABYTE, help_heading = "Limits")]
    max_megabytes: usize,
}

#[derive(Serialize)]
struct Line<'a> {
    file: Cow<'a, str>,
    #[serde(flatten)]
    report: &'a Report,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    let began = Instant::now();
    let is_stdin = |path: &PathBuf| path == Path::new("-");
    if args.paths.is_empty() && io::stdin().is_terminal() {
        bail!("name the recordings or folders to verify, or pipe a list of them in");
    }
    let reads_list = args.paths.is_empty() || args.paths.iter().any(is_stdin);
    let verifier = verifier(&args, console)?;

    let named: Vec<_> = args.paths.iter().filter(|path| !is_stdin(path)).cloned().flat_map(find_recordings).collect();
    let mut jobs = args.jobs.or(std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN).min(MOST_JOBS);
    let bar = console.progress("verifying", named.len() as u64 * 1000);
    if reads_list {
        bar.set_style(ProgressStyle::with_template("{prefix} {spinner} {msg}")?);
    } else {
        jobs = jobs.min(NonZeroUsize::new(named.len()).unwrap_or(NonZeroUsize::MIN));
    }
    let listed = reads_list.then(|| listed_paths(if args.null { b'\0' } else { b'\n' }));
    let paths = named.into_iter().chain(listed.into_iter().flatten().flat_map(find_recordings));

    let mut tally = Tally::default();
    let mut tell = |path: &Path, report: Report| {
        tally.add(&report);
        bar.set_message(counted(tally.files, "file"));
        bar.suspend(|| show(path, &report, &args, console))
    };
    let flow = verify_files(
        &verifier,
        paths,
        jobs,
        |step| bar.inc(step),
        |path, report| match tell(path, report) {
            Ok(()) => ControlFlow::Continue(()),
            Err(error) => ControlFlow::Break(error),
        },
    );
    drop(bar);
    if let ControlFlow::Break(error) = flow {
        return Err(error);
    }
    if tally.files == 0 {
        let places: Vec<_> =
            args.paths.iter().filter(|path| !is_stdin(path)).map(|path| path.display().to_string()).collect();
        match places.is_empty() {
            true => bail!("stdin lists no recordings; name the files or folders to verify"),
            false => bail!("there are no *.rwr files in {}", places.join(", ")),
        }
    }
    console.note(tally.summary(began.elapsed().as_secs_f64()));
    Ok(tally.status())
}

fn verifier(args: &Args, console: &Console) -> Result<Verifier> {
    let mut limits = Limits::default();
    (limits.seconds, limits.bodies) = (args.max_seconds, args.max_bodies);
    limits.bytes = args.max_megabytes.saturating_mul(MEGABYTE);
    let verifier = Verifier::new(limits).for_game(&console.game);
    Ok(match &args.against {
        Some(path) => verifier.against(load_rulebook(path, console)?.0),
        None => verifier,
    })
}

/// The paths on stdin, each as soon as it has come.
fn listed_paths(separator: u8) -> impl Iterator<Item = PathBuf> + Send {
    BufReader::new(io::stdin()).split(separator).map_while(Result::ok).filter_map(move |mut bytes| {
        bytes.pop_if(|last| separator == b'\n' && *last == b'\r');
        #[cfg(unix)]
        let path: std::ffi::OsString = std::os::unix::ffi::OsStringExt::from_vec(bytes);
        #[cfg(not(unix))]
        let path = String::from_utf8_lossy(&bytes).into_owned();
        (!path.is_empty()).then(|| path.into())
    })
}

fn show(path: &Path, report: &Report, args: &Args, console: &Console) -> Result<()> {
    let (file, reason) = (one_line(path.display()), one_line(report.reason.as_deref().unwrap_or_default()));
    console.report(&Line { file: path.to_string_lossy(), report }, || {
        let (ticks, seconds) = (report.ticks, report.seconds.to_f64());
        let mut text = format!("{file}: {}", report.verdict);
        text += &match (report.checksum, report.verdict, report.tick) {
            (Some(checksum), ..) => format!(", {ticks} ticks ({seconds:.2} s), checksum {checksum}"),
            (_, Verdict::Incomplete, _) => format!(": {reason}; it holds up to tick {ticks}"),
            (_, _, Some(tick)) => format!(" at tick {tick}: {reason}"),
            _ => format!(": {reason}"),
        };
        if let Some(tick) = report.from_state {
            text += &format!("\n  it begins with a saved state at tick {tick}, which is taken on trust");
        }
        text += &standings(&report.cars);
        text.extend(report.peers.iter().map(peers));
        text.extend(report.inputs.iter().filter(|_| args.inputs).map(driving));
        text
    })?;
    match report.limit {
        Some(limit) => console.note(format_args!("error: {file}: {reason}; {} raises it", flag_of(limit))),
        None if report.verdict == Verdict::Unreadable => console.note(format_args!("error: {file}: {reason}")),
        None => {}
    }
    console.check_open()
}

fn flag_of(limit: Limit) -> &'static str {
    match limit {
        Limit::Seconds => "--max-seconds",
        Limit::Bodies => "--max-bodies",
        _ => "--max-megabytes",
    }
}

fn peers(report: &MatchReport) -> String {
    let alone = if report.alone { "; this side went on alone, without a majority" } else { "" };
    let mut text = format!("\n  match {}{alone}", report.id);
    for (role, members) in [("signed", &report.signed), ("did not sign", &report.unsigned), ("left", &report.left)] {
        text.extend(members.iter().map(|member| format!("\n    {role:<12}  {}", describe_member(member))));
    }
    text
}

pub(super) fn describe_member(Member { key, name, cars }: &Member) -> String {
    let cars: Vec<_> = cars.iter().map(|car| format!("car {car}")).collect();
    format!("{key}  {name:?}, {}", if cars.is_empty() { "watching".into() } else { cars.join(", ") })
}

/// An indented line about one car's inputs, after a line end.
pub(super) fn driving(inputs: &InputStatistics) -> String {
    format!(
        "\n  car {} inputs: {:.1} changes/s (peak {}), {:.1} steering reversals/s, largest steering step {:.3}, {}, {}",
        inputs.car,
        inputs.changes_per_second.to_f64(),
        inputs.peak_changes_per_second,
        inputs.steer_reversals_per_second.to_f64(),
        inputs.largest_steer_step.to_f64(),
        counted(inputs.steer_values as usize, "steering value"),
        counted(inputs.single_tick_presses as usize, "one-tick tap"),
    )
}

#[derive(Default)]
struct Tally {
    files: usize,
    verdicts: BTreeMap<Verdict, usize>,
    simulated: f64,
    any_over_a_limit: bool,
}

impl Tally {
    fn add(&mut self, report: &Report) {
        self.files += 1;
        *self.verdicts.entry(report.verdict).or_default() += 1;
        self.simulated += report.seconds.to_f64();
        self.any_over_a_limit |= report.limit.is_some();
    }

    fn summary(&self, seconds: f64) -> String {
        let verdicts: Vec<_> = self.verdicts.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
        let files = counted(self.files, "file");
        format!("{files}: {}; {:.0} s of driving resimulated in {seconds:.2} s", verdicts.join(", "), self.simulated)
    }

    fn status(&self) -> Status {
        if self.any_over_a_limit || self.verdicts.contains_key(&Verdict::Unreadable) {
            Status::Failed
        } else if self.verdicts.get(&Verdict::Verified) == Some(&self.files) {
            Status::Done
        } else {
            Status::Negative
        }
    }
}
