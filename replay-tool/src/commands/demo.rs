//! `rewheel demo`.

use crate::Status;
use crate::console::Console;
use crate::matches::simulated::{Plan, recording_path};
use crate::outcome::standings;
use anyhow::Result;
use rewheel_core::import::Scenario;
use rewheel_core::replay::{Report, Verdict, Verifier};
use rewheel_core::world::Edition;
use rewheel_net::sim::Conditions;
use serde_json::json;
use std::path::PathBuf;
use std::time::Duration;

const PLAYERS: usize = 4;

/// Race four players over a bad simulated network, and verify that their recordings agree
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rewheel demo --out demo && rewheel plot demo/peer-0.rwr --out race.png")]
pub(crate) struct Args {
    /// The folder for the recordings
    #[arg(long, value_name = "DIR", default_value = "rewheel-demo")]
    out: PathBuf,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    let mut conditions = Conditions::new(Duration::from_millis(50), Duration::from_millis(15), 0.1);
    (conditions.duplication, conditions.reordering, conditions.corruption) = (0.01, 0.02, 0.01);
    console.note(format_args!(
        "{PLAYERS} peers race the built-in circuit, with {} ms round trips, {}% loss and some corruption.",
        2 * conditions.latency.as_millis(),
        100.0 * conditions.loss
    ));
    let plan =
        Plan { peers: PLAYERS, conditions, input_delay: 2, window: None, seed: 0, drops: Vec::new(), desync: None };
    let summary = plan.run(&Scenario::demo_in(Edition::NEWEST), Some(&args.out), console)?;

    let verify = |peer| Verifier::default().verify_file(&recording_path(&args.out, peer), &mut |_, _| {});
    let reports: Vec<Report> = (0..PLAYERS).map(verify).collect();
    let signatures = |report: &Report| report.peers.as_ref().map_or(0, |peers| peers.signed.len());
    console.report(&json!({ "match": summary, "recordings": reports }), || {
        let line = |(peer, report): (usize, &Report)| {
            let path = recording_path(&args.out, peer);
            format!("\n{}: {}, signed by {} of {PLAYERS}", path.display(), report.verdict, signatures(report))
        };
        let lines: String = reports.iter().enumerate().map(line).collect();
        format!(
            "{summary}\n{}\n\nEach peer's recording, resimulated from its inputs alone:{lines}",
            standings(&reports[0].cars)
        )
    })?;
    let is_sound = |report: &Report| report.verdict == Verdict::Verified && report.checksum == reports[0].checksum;
    Ok(if summary.agreed && reports.iter().all(is_sound) { Status::Done } else { Status::Negative })
}
