//! What a world node is showing: a simulation, a match, a replay or a ghost.

use crate::peer::{Peer, RewheelPeer};
use crate::values::*;
use crate::{Outcome, logged, rules, succeeds};
use godot::prelude::*;
use rewheel_core::events::{EventFeed, Happening, News, Stage};
use rewheel_core::import::Scenario;
use rewheel_core::replay::{Clip, Ghost, Limits, Playback, Verifier};
use rewheel_core::runner::Runner;
use rewheel_core::vehicle::Input;
use rewheel_core::world::World;
use rewheel_core::world::game::Game;
use serde_json::json;

#[derive(Default)]
enum Source {
    #[default]
    Nothing,
    Simulation(Box<Runner>),
    Match(Box<Peer>),
    Replay(Box<(Playback, EventFeed)>),
    Ghost(Box<Ghost>),
}

#[derive(GodotClass)]
#[class(tool, init, base = RefCounted)]
pub struct RewheelRuntime {
    source: Source,
    pub(crate) game: Game,
    /// By seat or slot in a simulation, and by local player in a match.
    inputs: Vec<Input>,
    /// Of the present frame.
    pub(crate) news: News,
    pub(crate) tick_fraction: f32,
}

#[godot_api]
impl RewheelRuntime {
    /// The `RewheelRules` nodes of all that is begun afterwards.
    #[func]
    fn set_rules(&mut self, rules: Array<Gd<Node>>) -> bool {
        succeeds(|| rules::game_of(&rules).map(|game| self.game = game))
    }

    #[func]
    fn start(&mut self, baked: PackedByteArray, ticks: u32, is_recorded: bool) -> bool {
        self.begin(|it| {
            let mut runner = Runner::new(&it.scenario(&baked, ticks)?)?;
            if is_recorded {
                runner.record();
            }
            Ok(Source::Simulation(Box::new(runner)))
        })
    }

    #[func]
    fn replay(&mut self, recording: PackedByteArray) -> bool {
        self.begin(|it| Ok(Source::Replay(Box::new((Playback::load(&it.clip(&recording)?)?, EventFeed::default())))))
    }

    #[func]
    fn haunt(&mut self, recording: PackedByteArray, slot: u16) -> bool {
        self.begin(|it| Ok(Source::Ghost(Box::new(Ghost::new(&it.clip(&recording)?, slot.into())?))))
    }

    /// Opens a match. The peer that it gives is for the lobby; it is null after a failure.
    #[func(gd_self)]
    fn host(this: Gd<Self>, baked: PackedByteArray, ticks: u32, options: AnyDictionary) -> Option<Gd<RewheelPeer>> {
        Self::meet(this, |it| Peer::host(&it.scenario(&baked, ticks)?, &it.game, &options))
    }

    #[func(gd_self)]
    fn join(this: Gd<Self>, code: String, options: AnyDictionary) -> Option<Gd<RewheelPeer>> {
        Self::meet(this, |it| Peer::join(&code, &it.game, &options))
    }

    #[func]
    fn stop(&mut self) {
        self.begin(|_| Ok(Source::Nothing));
    }

    /// Holds until it is set again.
    #[func]
    #[allow(clippy::too_many_arguments, reason = "a dictionary would be allocated in every frame")]
    fn set_input(
        &mut self,
        index: u8,
        steer: f64,
        throttle: f64,
        brake: f64,
        handbrake: f64,
        clutch: f64,
        nitrous: f64,
        gear: u8,
        buttons: u16,
        custom: u32,
    ) {
        let index = usize::from(index);
        self.inputs.resize(self.inputs.len().max(index + 1), Input::default());
        self.inputs[index] = input(steer, [throttle, brake, handbrake, clutch, nitrous], gear, buttons, custom);
    }

    /// Advances a simulation by so many ticks, or until it is over, and says whether it is.
    #[func]
    fn step(&mut self, ticks: u32) -> bool {
        let Source::Simulation(runner) = &mut self.source else { return false };
        for _ in 0..ticks {
            if runner.is_over() {
                break;
            }
            runner.step(&self.inputs);
            for refusal in runner.world().refusals() {
                godot_warn!("Rewheel: a command was refused: {}", refusal.reason);
            }
        }
        runner.is_over()
    }

    /// Once a frame: runs a match or lets `seconds` of a replay pass, and takes the news. It says whether there is any.
    #[func]
    fn begin_frame(&mut self, seconds: f64, physics_fraction: f32) -> bool {
        (self.news, self.tick_fraction) = match &mut self.source {
            Source::Nothing | Source::Ghost(_) => (News::default(), physics_fraction),
            Source::Simulation(runner) => (runner.take_news(), if runner.is_over() { 1.0 } else { physics_fraction }),
            Source::Match(peer) => peer.update(&self.inputs),
            Source::Replay(replay) => {
                let (playback, feed) = &mut **replay;
                playback.advance(fixed(seconds).unwrap_or_default(), |world| feed.settle(world));
                (feed.take(), playback.fraction().to_f32())
            }
        };
        !self.news.announcements.is_empty()
    }

    /// Moves a ghost to the time of a live world. With `restart`, it first begins again from there.
    #[func]
    fn follow(&mut self, live: Gd<Self>, restart: bool) {
        let live = live.bind();
        if let (Source::Ghost(ghost), Some(world)) = (&mut self.source, live.world()) {
            if restart {
                ghost.restart(world)
            } else {
                ghost.follow(world)
            }
            self.tick_fraction = if ghost.is_at_end() { 1.0 } else { live.tick_fraction };
        }
    }

    /// This frame's events, each with its `id` and its `stage`: 0 predicted, 1 confirmed and 2 cancelled.
    #[func]
    fn get_events(&self) -> Array<VarDictionary> {
        let events = self.news.announcements.iter().filter_map(|announcement| {
            let Happening::World(event) = &announcement.happening else { return None };
            let mut fields = dictionary(&json!(event));
            fields.set("id", announcement.id.0 as i64);
            let stages = [Stage::Predicted, Stage::Confirmed, Stage::Cancelled];
            fields.set("stage", stages.iter().position(|stage| *stage == announcement.stage)? as i64);
            Some(fields)
        });
        events.collect()
    }

    #[func]
    fn command(&mut self, command: AnyDictionary) -> bool {
        succeeds(|| {
            let command = rules::command_from(&command)?;
            match &mut self.source {
                Source::Simulation(runner) => runner.command(command),
                Source::Match(peer) => peer.session.command(command)?,
                _ => return Err("a command needs a simulation or a match".into()),
            }
            Ok(())
        })
    }

    /// The slot of the car that the input with an index drives, or -1.
    #[func]
    fn get_driven_slot(&self, index: u8) -> i32 {
        let car = match &self.source {
            Source::Match(peer) => peer.cars.get(usize::from(index)).and_then(|&slot| self.world()?.car(slot?)),
            _ => self.world().and_then(|world| world.car_of_input(index.into())),
        };
        car.map_or(-1, |car| car.id().slot.into())
    }

    #[func]
    fn seek(&mut self, tick: u32) {
        if let Source::Replay(replay) = &mut self.source {
            replay.0.seek(tick);
            replay.1.close();
        }
    }

    /// Whether a replay or a ghost has run out.
    #[func]
    fn is_at_end(&self) -> bool {
        match &self.source {
            Source::Replay(replay) => replay.0.is_at_end(),
            Source::Ghost(ghost) => ghost.is_at_end(),
            _ => false,
        }
    }

    /// A whole `.rwr` file of a simulation so far, or of a match's last round.
    #[func]
    fn get_recording(&self) -> PackedByteArray {
        let recording = logged(|| match &self.source {
            Source::Simulation(runner) => Ok(runner.recording(false).ok_or("nothing is recorded; turn `record` on")?),
            Source::Match(peer) => Ok(peer.recording.clone()),
            _ => Err("only a simulation or a match has a recording".into()),
        });
        recording.unwrap_or_default().into()
    }

    /// What `rewheel verify --json` says of a recording: against baked content, unless that is empty.
    #[func]
    fn verify(&self, recording: PackedByteArray, baked: PackedByteArray) -> VarDictionary {
        let report = logged(|| {
            let mut verifier = Verifier::new(Limits::default()).for_game(&self.game);
            if !baked.is_empty() {
                verifier = verifier.against(self.scenario(&baked, 0)?.rulebook());
            }
            Ok(verifier.verify(recording.as_slice()))
        });
        dictionary(&json!(report))
    }
}

impl RewheelRuntime {
    pub fn world(&self) -> Option<&World> {
        match &self.source {
            Source::Nothing => None,
            Source::Simulation(runner) => Some(runner.world()),
            Source::Match(peer) => peer.session.world(),
            Source::Replay(replay) => Some(replay.0.world()),
            Source::Ghost(ghost) => Some(ghost.world()),
        }
    }

    pub fn peer(&mut self) -> Outcome<&mut Peer> {
        if let Source::Match(peer) = &mut self.source { Ok(peer) } else { Err("the match is over".into()) }
    }

    pub fn scenario(&self, baked: &PackedByteArray, ticks: u32) -> Outcome<Scenario> {
        let loaded = Scenario::from_baked(baked.as_slice(), ticks, &self.game);
        Ok(loaded.map_err(|fault| format!("the baked scenario cannot be used: {fault}; bake it again"))?)
    }

    fn clip(&self, recording: &PackedByteArray) -> Outcome<Clip> {
        let clip = Clip::from_bytes_for(recording.as_slice(), None, &self.game);
        Ok(clip.map_err(|fault| format!("the recording cannot be used: {fault}"))?)
    }

    /// What was running goes on if the new source fails.
    fn begin(&mut self, source: impl FnOnce(&Self) -> Outcome<Source>) -> bool {
        succeeds(|| {
            self.source = source(self)?;
            self.inputs.clear();
            self.news = News::default();
            Ok(())
        })
    }

    fn meet(mut this: Gd<Self>, peer: impl FnOnce(&Self) -> Outcome<Peer>) -> Option<Gd<RewheelPeer>> {
        let has_begun = this.bind_mut().begin(|it| Ok(Source::Match(Box::new(peer(it)?))));
        has_begun.then(|| RewheelPeer::of(this))
    }
}
