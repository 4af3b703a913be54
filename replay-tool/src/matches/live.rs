//! A session in real time, with its recordings and its messages. It knows nothing of where inputs come from.

use super::PeerFlags;
use super::news::Narrator;
use super::playlist::{Playlist, table};
use super::recordings::{MatchFiles, describe_desync};
use crate::console::{Console, one_line};
use crate::limits::flag_of;
use crate::outcome::RunOutcome;
use crate::{Status, interrupt};
use anyhow::{Context, Result};
use rewheel_core::replay::{Limit, Member, PeerKey, Roster};
use rewheel_core::vehicle::Input;
use rewheel_core::world::World;
use rewheel_net::transport::PathKind;
use rewheel_net::{Failure, Frame, Notice, Outcome, PeerStats, Phase, Seat, Session};
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::time::Instant;

/// So many lines of chat and news are kept for a window to show.
const LINES_KEPT: usize = 8;

pub(crate) struct LivePeer {
    pub session: Session,
    /// The levels, if this peer opened the match.
    pub playlist: Option<Playlist>,
    /// The game's choices for a player.
    pub choices: Vec<String>,
    pub narrator: Narrator,
    /// The latest lines of chat and news, each with the time at which it came.
    pub lines: VecDeque<(Instant, String)>,
    files: MatchFiles,
    clock: Instant,
    /// Whether it leaves after the host's last round, or when it gets no car.
    is_headless: bool,
    /// The host that has announced another round after the last one that began.
    promised_by: Option<PeerKey>,
    /// What `--car` asks for, until the cars have arrived.
    car: Option<String>,
    status: Status,
}

impl LivePeer {
    pub fn new(session: Session, playlist: Option<Playlist>, flags: &PeerFlags, console: &Console) -> Result<Self> {
        Ok(Self {
            session,
            playlist,
            choices: console.program.presentation.choices(),
            narrator: Narrator::default(),
            lines: VecDeque::new(),
            files: MatchFiles::new(flags.record.clone(), console)?,
            clock: Instant::now(),
            is_headless: flags.headless,
            promised_by: None,
            car: flags.car.clone(),
            status: Status::Done,
        })
    }

    /// Tells the player something, on stderr and in the window.
    pub fn say(&mut self, line: String, console: &Console) {
        console.note(&line);
        self.lines.push_back((Instant::now(), line));
        self.lines.drain(..self.lines.len().saturating_sub(LINES_KEPT));
    }

    /// Updates the session and hands its frame to `show`. Once the session has ended, gives the exit status.
    pub fn run_frame(
        &mut self,
        console: &Console,
        controls: impl FnMut(&World, Seat) -> Input,
        show: impl FnOnce(&Frame<'_>),
    ) -> Result<Option<Status>> {
        if let Some(car) = self.car.take_if(|_| self.session.setup().is_some()) {
            super::orders::pick_car(&car, &mut self.session).with_context(|| format!("--car {}", one_line(&car)))?;
        }
        if interrupt::is_asked_to_end() {
            self.session.leave();
        }
        let frame = self.session.update(self.clock.elapsed(), controls);
        show(&frame);
        for notice in frame.notices {
            self.files.handle(&notice, &self.session, console);
            for line in self.narrator.tell(&notice, &self.session) {
                self.say(line, console);
            }
            self.act_on(notice, console)?;
        }
        if let Some(wait) = self.narrator.new_wait(&self.session) {
            console.note(wait);
        }
        match self.session.phase() {
            Phase::Lobby
                if self.is_headless && self.promised_by.is_some_and(|by| Some(by) != self.session.host_key()) =>
            {
                console.note("the host has left, and with it the rest of the cup");
                self.session.leave();
                return Ok(None);
            }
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
        self.files.take_error().map_or(Ok(Some(self.status)), Err)
    }

    fn act_on(&mut self, notice: Notice, console: &Console) -> Result<()> {
        match notice {
            Notice::Started(_) => {
                let has_more = self.session.setup().is_some_and(|setup| setup.rounds_after > 0);
                self.promised_by = self.session.host_key().filter(|_| has_more);
            }
            Notice::Roster(tick, roster) => console.note(format_args!("from tick {tick}: {}", line_up(&roster))),
            Notice::TurnedAway(mismatch) => console.warn(format_args!("a peer was turned away: {mismatch}")),
            Notice::Desync(desync) => {
                let other = self.narrator.name_of(desync.peer, &self.session);
                describe_desync(&desync, format_args!("with {other}"), console);
            }
            Notice::Finished(outcome) => self.finish_round(&outcome, console)?,
            Notice::NoFreeCar if self.is_headless => {
                console.note("error: every car is taken; join with --spectate to watch");
                self.status = Status::Failed;
                self.session.leave();
            }
            _ => {}
        }
        Ok(())
    }

    fn finish_round(&mut self, outcome: &Outcome, console: &Console) -> Result<()> {
        let (result, text) = describe(outcome, &self.session)?;
        self.report(&result, text, console)?;
        if let Some(playlist) = &mut self.playlist
            && let Some((standings, is_final)) = playlist.advance(outcome, &mut self.session)?
        {
            let heading = if is_final { "the cup is over:" } else { "the cup so far:" };
            self.report(
                &json!({ "cup": standings, "final": is_final }),
                heading.to_owned() + &table(&standings),
                console,
            )?;
        }
        if self.is_headless && self.promised_by.is_none() {
            self.session.leave();
        }
        Ok(())
    }

    /// Prints a result, unless stdout has the recording. It is then only a note.
    fn report(&self, value: &Value, text: String, console: &Console) -> Result<()> {
        if self.files.writes_to_stdout() {
            console.note(text);
            return Ok(());
        }
        console.report(value, || text)
    }
}

fn line_up(roster: &Roster) -> String {
    let entry = |member: &Member| {
        let cars: Vec<_> = member.cars.iter().map(u16::to_string).collect();
        format!("{} (car {})", one_line(&member.name), cars.join(", "))
    };
    let names: Vec<_> = roster.members.iter().map(entry).collect();
    names.join(", ") + if roster.alone { "; going on without a majority" } else { "" }
}

/// A round's result, as JSON and in words.
fn describe(outcome: &Outcome, session: &Session) -> Result<(Value, String)> {
    let result = RunOutcome::of(session.confirmed_world().context("a finished round has a world")?);
    let signed = outcome.roster.members.iter().filter(|member| outcome.signers.contains(&member.key));
    let signers: Vec<_> = signed.map(|member| one_line(&member.name)).collect();
    let stats = session.stats().round;
    let mut value = serde_json::to_value(&result)?;
    value["signers"] = json!(signers);
    value["alone"] = json!(outcome.roster.alone);
    value["stopped"] = json!(outcome.was_stopped);
    value["rollbacks"] = json!(stats.rollbacks);
    value["stalled_ticks"] = json!(stats.stalled_ticks);
    let link = |link: &PeerStats| {
        let path = if link.path == PathKind::Direct { "direct" } else { "relayed" };
        json!({ "peer": link.peer.to_string(), "path": path, "ping_ms": link.ping.as_millis() as u64 })
    };
    value["links"] = session.stats().links.iter().map(link).collect();
    Ok((value, format!("{result}\nsigned by {}", signers.join(", "))))
}
