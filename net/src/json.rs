//! What a session tells its game, as JSON: the form in which every binding hands it on.

use serde_json::{Value, json};

use crate::{LobbyEntry, Notice, Phase};

impl Phase {
    /// Its name in lower case, such as `lobby`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Connecting => "connecting",
            Self::Loading { .. } => "loading",
            Self::Lobby => "lobby",
            Self::Playing => "playing",
            Self::Watching => "watching",
            Self::Signing => "signing",
            Self::Leaving => "leaving",
            Self::Left => "left",
            Self::Failed(_) => "failed",
        }
    }
}

impl Notice {
    /// An object with a `kind`, and those of `peer`, `tick`, `on`, `text` and others that the kind has. The bindings'
    /// manual lists them. [`Notice::Recorded`] comes every few frames and is only bytes, so it has none.
    // No arm may be `_`: a new notice then fails to compile until the bindings can read it.
    pub fn to_json(&self) -> Option<Value> {
        Some(match self {
            Self::Recorded(_) => return None,
            Self::Started(id) => json!({ "kind": "started", "id": id }),
            Self::RecordingClosed => json!({ "kind": "recording_closed" }),
            Self::Roster(tick, roster) => {
                let members =
                    roster.members.iter().map(|it| json!({ "peer": it.key, "name": it.name, "cars": it.cars }));
                json!({ "kind": "roster", "tick": tick, "members": Vec::from_iter(members), "alone": roster.alone })
            }
            Self::Gone(peer) => json!({ "kind": "gone", "peer": peer }),
            Self::NoFreeCar => json!({ "kind": "no_free_car" }),
            Self::TurnedAway(mismatch) => json!({ "kind": "turned_away", "text": mismatch.to_string() }),
            Self::DesyncDetected(peer) => json!({ "kind": "desync_detected", "peer": peer }),
            Self::Desync(desync) => {
                let lines = Vec::from_iter(desync.fields.iter().map(ToString::to_string));
                json!({ "kind": "desync", "peer": desync.peer, "tick": desync.tick, "text": lines.join("\n") })
            }
            Self::Finished(outcome) => json!({
                "kind": "finished", "tick": outcome.ticks, "checksum": outcome.checksum.to_string(),
                "signers": outcome.signers, "alone": outcome.roster.alone, "stopped": outcome.was_stopped,
                "result": outcome.result,
            }),
            Self::Silent(peer) => json!({ "kind": "silent", "peer": peer }),
            Self::Back(peer) => json!({ "kind": "back", "peer": peer }),
            Self::Paused(is_on) => json!({ "kind": "paused", "on": is_on }),
            Self::Host(peer) => json!({ "kind": "host", "peer": peer }),
            Self::HostRestarted => json!({ "kind": "host_restarted" }),
            Self::SetupChanged => json!({ "kind": "setup_changed" }),
            Self::DrawRepeated => json!({ "kind": "draw_repeated" }),
            Self::NetworkProblem(text) => json!({ "kind": "problem", "on": text.is_some(), "text": text }),
            Self::Slow(is_on) => json!({ "kind": "slow", "on": is_on }),
            Self::Chat { from, text } => json!({ "kind": "chat", "peer": from, "text": text }),
            Self::Message { from, bytes } => json!({ "kind": "message", "peer": from, "bytes": bytes }),
        })
    }
}

impl LobbyEntry {
    /// An object with `peer`, `players` (each with `name`, `model`, `slot` and `data`), `ready`, `in_touch`, `host` and
    /// `loading`.
    pub fn to_json(&self) -> Value {
        let players = self.players.iter();
        let players = players.map(|it| json!({ "name": it.name, "model": it.model, "slot": it.slot, "data": it.data }));
        json!({
            "peer": self.peer, "players": Vec::from_iter(players), "ready": self.ready, "in_touch": self.in_touch,
            "host": self.is_host, "loading": self.loading,
        })
    }
}
