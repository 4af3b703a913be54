//! `rewheel verify`.

use super::batch::BatchFlags;
use super::signers::SignerFlags;
use crate::Status;
use crate::console::{Console, counted, one_line};
use crate::files::load_rulebook;
use crate::limits::flag_of;
use crate::outcome::{scores, standings};
use anyhow::Result;
use indicatif::ProgressStyle;
use rewheel_core::replay::{FileName, InputStatistics, MatchReport, Member, Report, Verdict, verify_files};
use serde::Serialize;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

/// Resimulate recordings, and say of each whether its inputs give its result
#[derive(clap::Args)]
#[command(after_help = "\
Verdicts:
  verified     its inputs give its result
  mismatch     resimulation, a signature or --against contradicts it
  incomplete   it is cut short; what is there holds
  corrupt      it is damaged, or no recording
  unsupported  it needs a newer release, a game's components, its content, its signers' keys or higher limits
  unreadable   the file could not be read

Examples:
  rewheel verify lap.rwr
  rewheel verify uploads/ --against week12.baked --max-seconds 600 --json
  find uploads -name '*.rwr' -newer done | rewheel verify - --json")]
pub(crate) struct Args {
    /// A scenario or baked content that decides the content, the start and the rules
    #[arg(long, value_name = "SCENARIO")]
    against: Option<PathBuf>,
    #[command(flatten)]
    signers: SignerFlags,
    /// Show how each car was driven, as --json always does
    #[arg(long)]
    inputs: bool,
    #[command(flatten)]
    batch: BatchFlags,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    file: FileName<'a>,
    #[serde(flatten)]
    report: &'a Report,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    let began = Instant::now();
    let paths = args.batch.recordings()?;
    let mut verifier = args.batch.verifier(console);
    if let Some(event) = &args.against {
        let (rulebook, _) = load_rulebook(event, console)?;
        verifier = verifier.against(rulebook).trusting(args.signers.keys()?);
    }
    // Without a list on stdin, the folders have been searched already and the count is exact.
    let (named, _) = paths.size_hint();
    let jobs = args.batch.jobs((!args.batch.reads_stdin()).then_some(named));
    let bar = console.progress("verifying", named as u64 * BatchFlags::STEPS_PER_FILE);
    if args.batch.reads_stdin() {
        bar.set_style(ProgressStyle::with_template("{prefix} {spinner} {msg}")?);
    }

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
        return Err(args.batch.nothing_found());
    }
    console.note(tally.summary(began.elapsed().as_secs_f64()));
    Ok(tally.status())
}

fn show(path: &Path, report: &Report, args: &Args, console: &Console) -> Result<()> {
    let file = FileName(path);
    let reason = one_line(report.reason.as_deref().unwrap_or_default());
    console.report(&Line { file, report }, || {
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
        text += &scores(report.result.as_ref());
        text.extend(report.peers.iter().map(describe_match));
        text.extend(report.inputs.iter().filter(|_| args.inputs).map(describe_inputs));
        text
    })?;
    match report.limit {
        Some(limit) => console.note(format_args!("error: {file}: {reason}; {} raises it", flag_of(limit))),
        None if report.verdict == Verdict::Unreadable => console.note(format_args!("error: {file}: {reason}")),
        None => {}
    }
    console.check_open()
}

fn describe_match(report: &MatchReport) -> String {
    let alone = if report.alone { "; this side went on alone, without a majority" } else { "" };
    let mut text = format!("\n  match {}{alone}", report.id);
    for (role, members) in [("signed", &report.signed), ("did not sign", &report.unsigned), ("left", &report.left)] {
        text.extend(members.iter().map(|member| format!("\n    {role:<12}  {}", describe_member(member))));
    }
    for (what, slots) in [("taken over from the computer", &report.taken_over), ("picked on joining", &report.picked)] {
        if !slots.is_empty() {
            let cars: Vec<_> = slots.iter().map(|car| format!("car {car}")).collect();
            text += &format!("\n    {what}: {}", cars.join(", "));
        }
    }
    text + if report.drawn_seed { "\n    the peers drew the seed" } else { "" }
}

pub(super) fn describe_member(Member { key, name, cars }: &Member) -> String {
    let cars: Vec<_> = cars.iter().map(|car| format!("car {car}")).collect();
    format!("{key}  {name:?}, {}", if cars.is_empty() { "watching".into() } else { cars.join(", ") })
}

/// An indented line about one car's inputs, after a line end.
pub(super) fn describe_inputs(inputs: &InputStatistics) -> String {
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
