//! A session in real time, with its recordings and its messages. It knows nothing of where inputs come from.

use super::PeerFlags;
use super::recordings::{Recordings, describe_desync};
use crate::Status;
use crate::console::{Console, one_line};
use crate::limits::flag_of;
use crate::outcome::RunOutcome;
use anyhow::{Context, Result};
use rewheel_core::replay::Limit;
use rewheel_core::replay::{PeerKey, Roster};
use rewheel_core::vehicle::Input;
use rewheel_core::world::World;
use rewheel_net::{Failure, Frame, Notice, Outcome, Phase, Seat, Session};
use serde_json::json;
use std::time::Instant;

pub(crate) struct LivePeer {
    pub session: Session,
    recordings: Recordings,
    clock: Instant,
    roster: Roster,
    /// Whether it leaves after one race, or when it gets no car.
    is_headless: bool,
    /// What `--car` asks for, until the cars have arrived.
    car: Option<String>,
    status: Status,
}

impl LivePeer {
    pub fn new(session: Session, flags: &PeerFlags, console: &Console) -> Result<Self> {
        let recordings = Recordings::new(flags.record.clone(), console)?;
        let roster = Roster::default();
        Ok(Self {
            session,
            recordings,
            clock: Instant::now(),
            roster,
            is_headless: flags.headless,
            car: flags.car.clone(),
            status: Status::Done,
        })
    }

    #[cfg(feature = "window")]
    pub fn roster(&self) -> &Roster {
        &self.roster
    }

    /// Updates the session and hands its frame to `show`. Once the session has ended, gives the exit status.
    pub fn run_frame(
        &mut self,
        console: &Console,
        controls: impl FnMut(&World, Seat) -> Input,
        show: impl FnOnce(&Frame<'_>),
    ) -> Result<Option<Status>> {
        if let Some(car) = self.car.take_if(|_| self.session.setup().is_some()) {
            super::lobby::pick_car(&car, &mut self.session).with_context(|| format!("--car {}", one_line(&car)))?;
        }
        let frame = self.session.update(self.clock.elapsed(), controls);
        show(&frame);
        for notice in frame.notices {
            self.recordings.handle(&notice, &self.session, console);
            describe(&notice, &self.roster, console);
            match notice {
                Notice::Roster(_, roster) => self.roster = roster,
                Notice::Finished(outcome) => {
                    report(&outcome, &self.session, console)?;
                    if self.is_headless { self.session.leave() } else { self.session.set_ready(false) }
                }
                Notice::NoFreeCar if self.is_headless => {
                    console.note("error: every car is taken; join with --spectate to watch");
                    self.status = Status::Failed;
                    self.session.leave();
                }
                _ => {}
            }
        }
        match self.session.phase() {
            Phase::Left => {}
            Phase::Failed(failure @ Failure::Desynced) => {
                console.note(failure);
                self.status = Status::Negative;
            }
            Phase::Failed(Failure::Refused(why)) if why.problem.contains("_work`") => {
                let limit = if why.problem.contains("`tick_work`") { Limit::TickWork } else { Limit::LoadWork };
                anyhow::bail!("{}; {} raises it", Failure::Refused(why), flag_of(limit));
            }
            Phase::Failed(failure) => return Err(failure.into()),
            _ => return Ok(None),
        }
        self.recordings.take_error().map_or(Ok(Some(self.status)), Err)
    }
}

fn name_of(peer: PeerKey, roster: &Roster) -> String {
    let member = roster.members.iter().find(|member| member.key == peer);
    member.map_or_else(|| format!("peer {:.8}", peer.to_string()), |member| one_line(&member.name))
}

/// Says on stderr what happened.
fn describe(notice: &Notice, roster: &Roster, console: &Console) {
    match notice {
        Notice::Roster(tick, new) => {
            let entry = |member: &rewheel_core::replay::Member| {
                let cars: Vec<_> = member.cars.iter().map(u16::to_string).collect();
                format!("{} (car {})", one_line(&member.name), cars.join(", "))
            };
            let names: Vec<_> = new.members.iter().map(entry).collect();
            let alone = if new.alone { "; going on without a majority" } else { "" };
            console.note(format_args!("from tick {tick}: {}{alone}", names.join(", ")));
        }
        Notice::Gone(peer) => console.note(format_args!("{} is not answering", name_of(*peer, roster))),
        Notice::NoFreeCar => console.note("no car is free"),
        Notice::TurnedAway(mismatch) => console.warn(format_args!("a peer was turned away: {mismatch}")),
        Notice::Desync(desync) => {
            describe_desync(desync, format_args!("with {}", name_of(desync.peer, roster)), console)
        }
        _ => {}
    }
}

fn report(outcome: &Outcome, session: &Session, console: &Console) -> Result<()> {
    let result = RunOutcome::of(session.confirmed_world().context("a finished race has a world")?);
    let signers: Vec<_> = outcome.signers.iter().map(|&signer| name_of(signer, &outcome.roster)).collect();
    let stats = session.stats();
    let mut value = serde_json::to_value(&result)?;
    value["signers"] = json!(signers);
    value["alone"] = json!(outcome.roster.alone);
    value["rollbacks"] = json!(stats.rollbacks);
    value["stalled_ticks"] = json!(stats.stalled_ticks);
    console.report(&value, || format!("{result}\nsigned by {}", signers.join(", ")))
}
