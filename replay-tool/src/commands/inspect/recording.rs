//! Describes recordings, saved states and baked content.

use crate::commands::verify::{describe_inputs, describe_member};
use crate::console::{Console, counted, one_line};
use crate::files::{beginning, is_saved_state, load_rulebook, read_recording};
use crate::outcome::standings;
use anyhow::Result;
use rewheel_core::replay::{Limits, Rulebook, Summary};
use serde_json::{Map, Value, json};
use std::path::Path;

/// Characters of a metadata value that the text shows. JSON has it whole.
const VALUE_SHOWN: usize = 100;

pub(super) fn inspect(path: &Path, limits: &Limits, console: &Console) -> Result<()> {
    if Rulebook::is_baked(&beginning(path)) {
        return inspect_baked(&load_rulebook(path, console)?.0, console);
    }
    let reader = read_recording(path, limits)?;
    console.report(&as_json(reader.summary()), || as_text(reader.summary()))
}

fn inspect_baked(rulebook: &Rulebook, console: &Console) -> Result<()> {
    let hash = rulebook.definitions().hash();
    let content = rulebook.definitions().content();
    let seed = rulebook.start().seed;
    let computer_cars = rulebook.computer_cars();
    let cars: Vec<_> = content.rules.cars.iter().map(|&car| content.cars[usize::from(car)].name.as_str()).collect();
    let presets = content.rules.presets.iter().map(|&preset| content.presets[usize::from(preset)].name.as_str());
    let presets: Vec<_> = presets.collect();
    let description = json!({
        "kind": "baked",
        "physics": content.physics,
        "content": hash.to_string(),
        "tick_rate": content.tick_rate,
        "seed": seed,
        "computer_cars": computer_cars,
        "choices": { "cars": cars, "presets": presets, "upgrades": content.rules.upgrades },
    });
    console.report(&description, || {
        format!(
            "Baked content, physics {}, {} Hz, seed {seed}\ncontent {hash}\ncomputer cars {computer_cars:?}\n\
             a player may choose the cars {cars:?}, the presets {presets:?} and {}",
            content.physics,
            content.tick_rate,
            counted(content.rules.upgrades.len(), "upgrade set")
        )
    })
}

/// Text as it is, and other bytes as `{"hex": …}`.
fn metadata_value(bytes: &[u8]) -> Value {
    let hex = || bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    std::str::from_utf8(bytes).map_or_else(|_| json!({ "hex": hex() }), Value::from)
}

fn as_json(summary: &Summary) -> Value {
    let metadata: Map<_, _> =
        summary.metadata.iter().map(|(key, value)| (key.clone(), metadata_value(value))).collect();
    let rosters = summary.rosters.iter().map(|(tick, roster)| {
        json!({ "tick": tick, "epoch": roster.epoch, "alone": roster.alone, "members": roster.members })
    });
    json!({
        "kind": if is_saved_state(summary) { "state" } else { "recording" },
        "format": summary.format,
        "physics": summary.physics,
        "drivers": summary.header.drivers,
        "components": summary.components,
        "content": summary.content.to_string(),
        "thin": summary.header.thin,
        "tick_rate": summary.tick_rate,
        "from_state": summary.from_state.then_some(summary.first_tick),
        "ticks": summary.last_tick,
        "seconds": summary.seconds(),
        "complete": summary.cut.is_none(),
        "checksum": summary.claimed_checksum().map(|checksum| checksum.to_string()),
        "cars": summary.claimed_results(),
        "inputs": summary.inputs,
        "commands": summary.commands,
        "metadata": metadata,
        "match": summary.header.match_id.map(|id| json!({
            "id": id,
            "rosters": rosters.collect::<Vec<_>>(),
            "signatures": summary.signatures.len(),
        })),
    })
}

fn as_text(summary: &Summary) -> String {
    let Summary { format, physics, content, tick_rate, header, first_tick, last_tick, .. } = summary;
    let kind = if is_saved_state(summary) { "Saved state" } else { "Recording" };
    let mut text = format!("{kind} in format {format}, physics {physics}, drivers {}", header.drivers);
    text += &format!("\ncontent {content}, {}", if header.thin { "left out (thin)" } else { "included" });
    text.extend(
        summary.components.iter().map(|it| format!("\nneeds the component {:?}, version {}", it.name, it.version)),
    );
    if is_saved_state(summary) {
        return text + &format!("\nat tick {first_tick}, at {tick_rate} Hz");
    }
    text += &format!(
        "\nticks {first_tick} to {last_tick} at {tick_rate} Hz ({:.2} s), from {}; {}, {}",
        summary.seconds().to_f64(),
        if summary.from_state { "a saved state" } else { "the start" },
        counted(summary.inputs.len(), "car"),
        counted(summary.commands as usize, "command"),
    );
    text.extend(summary.inputs.iter().map(describe_inputs));
    text += &match summary.claimed_checksum() {
        Some(checksum) => format!("\nclaims checksum {checksum}, which `rewheel verify` checks"),
        None => "\ncut short, so it has no results".into(),
    };
    text += &standings(summary.claimed_results());
    text.extend(header.match_id.map(|id| format!("\nmatch {id}, {}", counted(summary.signatures.len(), "signature"))));
    for (tick, roster) in &summary.rosters {
        text += &format!("\n  roster {} from tick {tick}{}", roster.epoch, if roster.alone { ", alone" } else { "" });
        text.extend(roster.members.iter().map(|member| format!("\n    {}", describe_member(member))));
    }
    for (key, value) in &summary.metadata {
        let value = metadata_value(value).to_string();
        let cut = value.char_indices().nth(VALUE_SHOWN).map(|(end, _)| format!("{}…", &value[..end]));
        text += &format!("\nmetadata {} = {}", one_line(key), cut.unwrap_or(value));
    }
    text
}
