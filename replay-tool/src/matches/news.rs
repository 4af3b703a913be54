//! What happens to a match, in words for its players.

use crate::console::one_line;
use rewheel_core::replay::{Member, PeerKey, Roster};
use rewheel_net::{Notice, Phase, Session};
use std::collections::BTreeMap;

/// Remembers enough of a match to say what each notice means.
#[derive(Default)]
pub(crate) struct Narrator {
    /// The name of every peer that has been in a roster of this round.
    names: BTreeMap<PeerKey, String>,
    pub roster: Roster,
    /// The last line about what the session is waiting for.
    wait: Option<String>,
}

/// What a session is waiting for, with the progress of loading rounded down to `percent_step`.
pub(crate) fn wait_of(session: &Session, percent_step: usize) -> Option<String> {
    match session.phase() {
        Phase::Loading { received, total } => {
            let done = (received * 100).checked_div(total).unwrap_or(0) / percent_step * percent_step;
            Some(format!("loading the level: {done}% of {} kB", total.div_ceil(1000)))
        }
        _ => session.waiting_for().map(|wait| wait.to_string()),
    }
}

impl Narrator {
    pub fn name_of(&self, peer: PeerKey, session: &Session) -> String {
        let in_the_lobby = session.lobby().into_iter().find(|entry| entry.peer == peer);
        let name = in_the_lobby.and_then(|entry| Some(entry.players.into_iter().next()?.name));
        name.or_else(|| self.names.get(&peer).cloned())
            .map_or_else(|| format!("peer {:.8}", peer.to_string()), one_line)
    }

    /// A line if the session now waits for something else than when this was last asked.
    pub fn new_wait(&mut self, session: &Session) -> Option<String> {
        let wait = wait_of(session, 25);
        (std::mem::replace(&mut self.wait, wait.clone()) != wait).then_some(wait).flatten()
    }

    /// The lines that a notice calls for.
    pub fn tell(&mut self, notice: &Notice, session: &Session) -> Vec<String> {
        let name = |peer: &PeerKey| self.name_of(*peer, session);
        let line = match notice {
            Notice::Started(_) => {
                *self = Self::default();
                return Vec::new();
            }
            Notice::Roster(_, roster) => return self.follow_roster(roster, session.key()),
            Notice::Silent(peer) => format!("{} is silent; waiting", name(peer)),
            Notice::Back(peer) => format!("{} is back", name(peer)),
            Notice::Gone(peer) => format!("{} is not answering", name(peer)),
            Notice::NoFreeCar => "no car is free: the match is full".into(),
            Notice::Paused(true) => "the host has paused the round".into(),
            Notice::Paused(false) => "the round goes on".into(),
            Notice::Host(peer) if *peer == session.key() => "you are the host now".into(),
            Notice::Host(peer) => format!("{} is the host now", name(peer)),
            Notice::HostRestarted => "the host has restarted its program, and is back".into(),
            Notice::SetupChanged => {
                let description = session.setup().map_or("", |setup| &setup.description);
                format!("next: {}", description.lines().next().unwrap_or("another level"))
            }
            Notice::DrawRepeated => "the seed is drawn again, since the last draw was broken off".into(),
            Notice::NetworkProblem(Some(problem)) => problem.clone(),
            Notice::NetworkProblem(None) => "the network works again".into(),
            Notice::Slow(true) => "this program cannot keep up, so it watches until it can".into(),
            Notice::Slow(false) => "this program keeps up again".into(),
            Notice::Chat { from, text, .. } => format!("{}: {text}", name(from)),
            Notice::Finished(outcome) if outcome.was_stopped => "the host has ended the round".into(),
            _ => return Vec::new(),
        };
        vec![line]
    }

    fn follow_roster(&mut self, new: &Roster, own_key: PeerKey) -> Vec<String> {
        let old = std::mem::replace(&mut self.roster, new.clone());
        let lacks = |roster: &Roster, member: &Member| roster.members.iter().all(|other| other.key != member.key);
        let mut lines = Vec::new();
        for member in old.members.iter().filter(|member| lacks(new, member)) {
            let is_own = member.key == own_key;
            lines.push(if is_own { "you are out of the round".into() } else { format!("{} has left", member.name) });
        }
        for member in new.members.iter().filter(|member| lacks(&old, member)) {
            let is_known = self.names.insert(member.key, member.name.clone()).is_some();
            if !old.members.is_empty() {
                lines.push(format!("{} {}", member.name, if is_known { "is back in the round" } else { "has joined" }));
            }
        }
        lines
    }
}
