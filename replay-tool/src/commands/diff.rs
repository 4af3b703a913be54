//! `rewheel diff`.

use crate::Status;
use crate::console::{Console, show_tick};
use crate::files::{ContentFlag, Recordings, in_file};
use anyhow::{Result, bail};
use rewheel_core::replay::{Cause, Difference, Field, FileName, diff};
use std::path::PathBuf;

/// A list of fields is cut to this many in text, unless all are asked for.
const FIELDS_SHOWN: usize = 24;

/// Find the first tick at which two recordings, or two saved states, differ, and how
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rewheel diff mine.rwr theirs.rwr
  rewheel diff a.rwr b.rwr --against race.toml --json")]
pub(crate) struct Args {
    /// A recording, or a state that a desynced match saved
    #[arg(value_name = "A.rwr")]
    a: PathBuf,
    /// Another
    #[arg(value_name = "B.rwr")]
    b: PathBuf,
    /// List every field that differs, as --json always does
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    content: ContentFlag,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    let mut recordings = Recordings::new(&args.content, console)?;
    let paths = [&args.a, &args.b];
    let runs = [recordings.open(&args.a, console)?, recordings.open(&args.b, console)?];
    let [a, b] = runs.each_ref().map(|run| run.summary().first_tick..=run.summary().last_tick);
    let tick_rate = runs[0].summary().tick_rate;
    let bar = console.progress("comparing", (*a.end().min(b.end())).into());
    let progress = |tick| show_tick(&bar, tick);
    let found = diff(runs, progress).map_err(|(index, fault)| in_file(paths[index])(fault))?;
    drop(bar);
    let names = paths.map(|path| FileName(path));
    let Some(found) = found else {
        bail!("they share no tick: {} has ticks {a:?}, and {} has {b:?}", names[0], names[1]);
    };
    console.report(&found, || {
        let mut text = describe(&found, tick_rate, args.all);
        for (name, tick) in names.iter().zip(found.departures) {
            text.extend(
                tick.map(|tick| format!("\nThis machine does not get the state that {name} recorded at tick {tick}.")),
            );
        }
        if found.tick.is_none() && a != b {
            text += &format!("\n{} has ticks {a:?}, and {} has {b:?}.", names[0], names[1]);
        }
        text
    })?;
    Ok(if found.tick.is_none() { Status::Done } else { Status::Negative })
}

fn describe(found: &Difference, tick_rate: u16, all: bool) -> String {
    let [first, last] = found.shared;
    let mut text = match found.tick {
        Some(tick) => {
            format!("The states first differ at tick {tick} ({:.3} s).", f64::from(tick) / f64::from(tick_rate))
        }
        None => format!("The states are the same from tick {first} to tick {last}."),
    };
    if !found.same_content {
        text += "\nThey were made with different content.";
    }
    text += &match (found.inputs_tick, found.cause) {
        (Some(tick), Some(_)) => format!("\nThe inputs differed first, on the step to tick {tick}:"),
        (Some(tick), None) => format!("\nThe inputs differ, to no effect, on the step to tick {tick}:"),
        (None, Some(Cause::Simulation)) => "\nThe inputs were the same, so the simulations disagreed.".into(),
        (None, Some(Cause::Start)) => "\nThat is the first tick that they share, so no inputs can be compared.".into(),
        (None, Some(_)) if found.tick != Some(first) => "\nThe inputs were the same.".into(),
        (None, _) => String::new(),
    };
    text += &field_lines(&found.inputs, all);
    if !found.fields.is_empty() {
        text += "\nThe fields that differ, in SI units:";
        text += &field_lines(&found.fields, all);
    }
    text
}

/// An indented line for each field, with both values, each after a line end.
pub(super) fn field_lines(fields: &[Field], all: bool) -> String {
    let shown = &fields[..if all { fields.len() } else { fields.len().min(FIELDS_SHOWN) }];
    let width = shown.iter().map(|field| field.path.len()).max().unwrap_or(0);
    let value = |value: &serde_json::Value| match value.as_f64() {
        // Ten places tell any two fixed-point numbers apart.
        Some(number) if value.is_f64() => format!("{number:.10}"),
        _ if value.is_null() => "absent".into(),
        _ if value.is_object() || value.is_array() => "present".into(),
        _ => value.to_string(),
    };
    let line = |field: &Field| format!("\n  {:width$}  {:>18}  {:>18}", field.path, value(&field.a), value(&field.b));
    let mut text: String = shown.iter().map(line).collect();
    if shown.len() < fields.len() {
        text += &format!("\n  and {} more, which --json lists", fields.len() - shown.len());
    }
    text
}
