//! Drawing a seed that no peer can choose, by commit and reveal.
//!
//! Each player's profile has the hash of a secret. The host lists the hashes of the players who will start, and only then
//! does each reveal its secret. The seed is the hash of all the secrets, so one honest player makes it random. A peer that
//! dislikes the seed can still hold the round back, but the others then see [`Notice::DrawRepeated`].

use std::collections::VecDeque;
use std::time::Duration;

use rewheel_core::replay::PeerKey;
use tracing::debug;

use super::Session;
use crate::local::Local;
use crate::roster::Member;
use crate::round::RESEND_INTERVAL;
use crate::wire::{self, Message};
use crate::{MAX_PEERS, Notice};

/// One player's share of a seed.
pub(crate) type Secret = [u8; 32];
/// The hash of a [`Secret`].
pub(crate) type Commitment = [u8; 32];
/// The hash of a draw's commitments, which tells one draw from another.
pub(crate) type DrawId = [u8; 32];

/// A draw that is not done in this time is begun again, since a commitment in it may have been out of date.
const DRAW_TIMEOUT: Duration = Duration::from_secs(5);
/// A round may start from any of the last so many draws, since its start can be slow to arrive.
const REMEMBERED_DRAWS: usize = 16;

fn commitment_to(secret: &Secret) -> Commitment {
    blake3::derive_key("rewheel-net commitment", secret)
}

fn draw_id(commitments: &[Commitment]) -> DrawId {
    blake3::derive_key("rewheel-net draw", commitments.as_flattened())
}

pub(crate) fn seed_of(secrets: &[Secret]) -> u64 {
    bytemuck::pod_read_unaligned(&blake3::derive_key("rewheel-net seed", secrets.as_flattened())[..8])
}

#[derive(Default)]
pub(super) struct Draws {
    /// How many secrets this peer has used up.
    used: u32,
    /// The draws to which it has revealed one since the last that started a round, the latest last.
    answered: VecDeque<Answer>,
    /// The draw that it runs as the host.
    open: Option<OpenDraw>,
}

/// What a peer makes of the secrets in a round's start.
pub(super) enum DrawVerdict {
    /// They are those of a draw in which it took part.
    Fair,
    /// Its own is among them, but others have been swapped since it revealed that.
    Forged,
    /// It cannot tell. A host that was cut off may start from a draw that the others have long forgotten.
    Unknown,
}

struct Answer {
    commitments: Vec<Commitment>,
    secret: Secret,
}

struct OpenDraw {
    players: Vec<Member>,
    commitments: Vec<Commitment>,
    secrets: Vec<Option<Secret>>,
    opened_at: Duration,
    next_request: Duration,
}

impl Draws {
    /// Nobody can foresee it without this peer's private key.
    fn secret(&self, local: &Local) -> Secret {
        let material = wire::encode(&(local.identity.secret(), local.incarnation, self.used));
        blake3::derive_key("rewheel-net secret of a draw", &material)
    }

    pub(super) fn commitment(&self, local: &Local) -> Commitment {
        commitment_to(&self.secret(local))
    }

    pub(super) fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// This peer's secret for a draw, unless the draw lacks its commitment. Each secret serves one draw.
    fn reveal(&mut self, commitments: &[Commitment], local: &mut Local) -> Option<Secret> {
        if let Some(answer) = self.answered.iter().find(|answer| answer.commitments == commitments) {
            return Some(answer.secret);
        }
        let secret = Some(self.secret(local)).filter(|secret| commitments.contains(&commitment_to(secret)))?;
        if !self.answered.is_empty() {
            local.notify(Notice::DrawRepeated);
        }
        self.used = self.used.wrapping_add(1);
        self.answered.push_back(Answer { commitments: commitments.to_vec(), secret });
        self.answered.drain(..self.answered.len().saturating_sub(REMEMBERED_DRAWS));
        Some(secret)
    }

    /// Uses up the draw that has these secrets, and those before it. Later draws stand, since the start of one round can
    /// arrive after the draw for the next.
    pub(super) fn redeem(&mut self, secrets: &[Secret]) -> DrawVerdict {
        let Some(index) = self.answered.iter().position(|answer| secrets.contains(&answer.secret)) else {
            return DrawVerdict::Unknown;
        };
        let is_whole = secrets.iter().map(commitment_to).eq(self.answered[index].commitments.iter().copied());
        self.answered.drain(..=index);
        if is_whole { DrawVerdict::Fair } else { DrawVerdict::Forged }
    }

    pub(super) fn abandon(&mut self) {
        self.open = None;
    }

    /// Ignores a late answer to an earlier draw. If the round started with it, its sender would find the draw forged.
    pub(super) fn receive_secret(&mut self, secret: Secret, draw: DrawId) {
        let commitment = commitment_to(&secret);
        let Some(open) = self.open.as_mut().filter(|open| draw_id(&open.commitments) == draw) else { return };
        for (_, revealed) in open.commitments.iter().zip(&mut open.secrets).filter(|(known, _)| **known == commitment) {
            *revealed = Some(secret);
        }
    }
}

impl Session {
    /// As the host, runs a draw among these players. It gives their secrets once all have come.
    pub(super) fn draw_among(&mut self, players: &[Member]) -> Option<Vec<Secret>> {
        self.draws.open.take_if(|open| open.players != players || self.local.since(open.opened_at) > DRAW_TIMEOUT);
        if self.draws.open.is_none() {
            self.open_draw(players)?;
        }
        let open = self.draws.open.as_mut()?;
        if self.local.is_due(&mut open.next_request, RESEND_INTERVAL) {
            let owing = open.players.iter().zip(&open.secrets).filter(|(_, secret)| secret.is_none());
            self.peers.send_to_all(owing.map(|(player, _)| player.key), &Message::Draw(open.commitments.clone()));
        }
        open.secrets.iter().copied().collect()
    }

    fn open_draw(&mut self, players: &[Member]) -> Option<()> {
        let commitment_of = |player: &Member| match self.peers.all.get(&player.key) {
            Some(remote) => Some(remote.profile.as_ref()?.commitment),
            None => Some(self.draws.commitment(&self.local)),
        };
        let commitments: Vec<Commitment> = players.iter().map(commitment_of).collect::<Option<_>>()?;
        debug!(players = players.len(), "drawing a seed");
        let own = self.draws.reveal(&commitments, &mut self.local);
        let secrets = players.iter().map(|player| own.filter(|_| player.key == self.local.key)).collect();
        let opened_at = self.local.now;
        let players = players.to_vec();
        self.draws.open = Some(OpenDraw { players, commitments, secrets, opened_at, next_request: opened_at });
        Some(())
    }

    pub(super) fn receive_draw(&mut self, from: PeerKey, commitments: &[Commitment]) {
        if self.hosting.host == Some(from)
            && commitments.len() <= MAX_PEERS
            && let Some(secret) = self.draws.reveal(commitments, &mut self.local)
        {
            self.peers.send(from, &Message::Secret(secret, draw_id(commitments)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_counts_only_in_the_draw_that_it_answers() {
        let secret = [7; 32];
        let earlier = [commitment_to(&secret), [1; 32]];
        let commitments = vec![commitment_to(&secret), [2; 32]];
        let draw = draw_id(&commitments);
        let (secrets, now) = (vec![None; 2], Duration::ZERO);
        let open = OpenDraw { players: Vec::new(), commitments, secrets, opened_at: now, next_request: now };
        let mut draws = Draws { open: Some(open), ..Draws::default() };
        draws.receive_secret(secret, draw_id(&earlier));
        assert_eq!(draws.open.as_ref().unwrap().secrets, [None, None]);
        draws.receive_secret(secret, draw);
        assert_eq!(draws.open.as_ref().unwrap().secrets, [Some(secret), None]);
    }
}
