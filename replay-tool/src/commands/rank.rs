//! `rewheel rank`.

use super::batch::BatchFlags;
use super::signers::SignerFlags;
use crate::Status;
use crate::console::{Console, counted, one_line};
use crate::files::load_rulebook;
use crate::limits::flag_of;
use anyhow::{Result, bail};
use rewheel_core::replay::{Exclusion, FileName, Leaderboard, RankBy, RankedRun, Ranking, Verdict};
use std::path::PathBuf;

/// A column of the table is padded to at most this many characters, so that one long name does not widen every line.
const WIDEST_COLUMN: usize = 40;

/// Verify recordings against an event, and put the fair runs in order
#[derive(clap::Args)]
#[command(after_help = "\
A run is fair if it verifies, finishes and has no invalid lap. Of copies, the file named first is kept.

Examples:
  rewheel rank uploads/ --against week12.baked
  rewheel rank uploads/ --against week12.baked --by best-lap --csv > week12.csv
  rewheel rank matches/ --against week12.baked --signers league.txt --json

Exit status: 0 done, whatever was left out; 2 a file could not be read, so the ranking may lack a fair run.")]
pub(crate) struct Args {
    /// The event: a scenario or baked content that decides the content, the start and the rules
    #[arg(long, value_name = "EVENT")]
    against: PathBuf,
    /// What decides [default: time in a race, and otherwise score]
    #[arg(long, value_enum)]
    by: Option<By>,
    /// Rank only the car in this slot [default: every car that a player drives]
    #[arg(long, value_name = "N")]
    car: Option<u16>,
    #[command(flatten)]
    signers: SignerFlags,
    /// Write CSV to stdout
    #[arg(long)]
    csv: bool,
    #[command(flatten)]
    batch: BatchFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum By {
    /// From the start to the flag
    #[value(alias = "total-time", alias = "total")]
    Time,
    /// The fastest lap of each run
    #[value(alias = "lap")]
    BestLap,
    /// The score in the result that the game's components give
    Score,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    if args.csv && console.json {
        bail!("--csv and --json would both write to stdout; choose one");
    }
    let trusted = args.signers.keys()?;
    let (rulebook, _) = load_rulebook(&args.against, console)?;
    let content = rulebook.definitions().content();
    let by = match args.by {
        None if content.course.is_none() && !content.components.is_empty() => RankBy::Score,
        Some(By::Score) if content.components.is_empty() => {
            bail!("{} has no game's component to give a score; leave out --by score", FileName(&args.against))
        }
        Some(By::Score) => RankBy::Score,
        _ if content.course.is_none() => {
            bail!(
                "{} has no race, so there is nothing to rank; give it a [track] or a [course]",
                FileName(&args.against)
            )
        }
        Some(By::BestLap) => RankBy::BestLap,
        Some(By::Time) | None => RankBy::TotalTime,
    };
    let mut board = Leaderboard::new(args.batch.verifier(console), rulebook).trusting(trusted);
    if let Some(slot) = args.car {
        board = board.only_car(slot);
    }

    let paths: Vec<PathBuf> = args.batch.recordings()?.collect();
    if paths.is_empty() {
        return Err(args.batch.nothing_found());
    }
    let bar = console.progress("verifying", paths.len() as u64 * BatchFlags::STEPS_PER_FILE);
    board.add_files(&paths, args.batch.jobs(Some(paths.len())), |steps| bar.inc(steps));
    drop(bar);

    let ranking = board.ranking(by);
    if args.csv {
        console.print(ranking.to_csv().trim_end_matches('\n'))?;
    } else {
        console.report(&ranking, || table(&ranking))?;
    }
    Ok(summarise(&ranking, paths.len(), console))
}

fn table(ranking: &Ranking) -> String {
    let mut lines = Vec::new();
    if ranking.ranked.is_empty() {
        lines.push("No run is ranked.".to_owned());
    } else if ranking.by == RankBy::Score {
        lines.push(format!("place      score  {:12}  file", "side"));
        lines.extend(ranking.ranked.iter().map(|run| {
            let score = run.score.unwrap_or_default().to_string();
            let side = one_line(run.side.as_deref().unwrap_or_default());
            format!("{:>5} {score:>10}  {side:12}  {}{}", run.place, FileName(&run.file), signed(run))
        }));
    } else {
        let models = ranking.ranked.iter().map(|run| one_line(&run.model).chars().count());
        let width = models.fold("model".len(), usize::max).min(WIDEST_COLUMN);
        lines.push(format!("place       time   best lap       gap  car  {:width$}  file", "model"));
        lines.extend(ranking.ranked.iter().map(|run| row(run, &ranking.ranked[0], width)));
    }
    if !ranking.left_out.is_empty() {
        lines.push("\nLeft out:".to_owned());
        lines.extend(ranking.left_out.iter().map(|it| format!("  {}: {}", FileName(&it.file), one_line(&it.reason))));
    }
    lines.join("\n")
}

fn row(run: &RankedRun, winner: &RankedRun, model_width: usize) -> String {
    let gap = if run.place == 1 { String::new() } else { format!("+{:.3}", (run.time - winner.time).to_f64()) };
    format!(
        "{:>5} {:>10.3} {:>10.3} {gap:>9} {:>4}  {:model_width$}  {}{}",
        run.place,
        run.total_time.to_f64(),
        run.best_lap.to_f64(),
        run.car,
        one_line(&run.model),
        FileName(&run.file),
        signed(run),
    )
}

fn signed(run: &RankedRun) -> String {
    run.signer.as_ref().map(|it| format!("  signed {:?} ({:.8})", it.name, it.key.to_string())).unwrap_or_default()
}

/// Says on stderr what was done and which flags would let more in, and gives the exit status.
fn summarise(ranking: &Ranking, files: usize, console: &Console) -> Status {
    let mut status = Status::Done;
    for it in &ranking.left_out {
        let problem = format!("{}: {}", FileName(&it.file), one_line(&it.reason));
        if let Some(limit) = it.limit {
            console.warn(format_args!("{problem}; {} raises it", flag_of(limit)));
        } else if it.verdict == Verdict::Unreadable {
            console.note(format_args!("error: {problem}"));
            status = Status::Failed;
        }
    }
    if ranking.left_out.iter().any(|it| it.why == Exclusion::UntrustedRoster) {
        console
            .note("A match with cars that were taken over or picked, or a drawn seed, needs its signers' keys: --signer or --signers.");
    }
    let ranked = counted(ranking.ranked.len(), "run");
    console.note(format_args!("{}: {ranked} ranked, {} left out", counted(files, "file"), ranking.left_out.len()));
    status
}
