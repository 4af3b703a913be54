//! `rewheel drive`: one player against the scenario's drivers.

use super::controls::{self, Controls};
use super::ghost::{Ghost, PLAYER_KEY};
use super::watch::Reloaded;
use super::{Mode, Screen, hud, screen};
use crate::Status;
use crate::console::Console;
use crate::output::Output;
use anyhow::{Result, ensure};
use macroquad::prelude::*;
use rewheel_core::drivers::{Driver, Drivers};
use rewheel_core::import::Scenario;
use rewheel_core::replay::{self, ClipLibrary, Header, Opponents, Recorder};
use rewheel_core::runner::Runner;
use rewheel_core::vehicle::Input;
use rewheel_core::world::{Command, Holder, Request, World};
use std::path::PathBuf;
use std::sync::mpsc::Receiver;

const KEYS: &[[&str; 2]] =
    &[["O", "pause"], ["R", "record, or stop and save"], ["P", "replay the last clip"], ["Enter", "start again"]];

pub(crate) struct Drive {
    scenario: Scenario,
    /// The player's seat; in a world without seats, the slot of their car.
    player: usize,
    runner: Runner,
    recorder: Recorder,
    controls: Controls,
    /// How far the clock has run toward the next tick.
    fraction: f32,
    clips: PathBuf,
    /// Where the recording that began with the start goes.
    record: Option<Output>,
    ghosts: Vec<Ghost>,
    /// The scenario, each time that one of its files is saved.
    pub versions: Option<Receiver<Reloaded>>,
    /// Why the newest of those is not being driven.
    error: Option<String>,
    is_paused: bool,
    has_begun: bool,
}

impl Drive {
    pub fn new(
        mut scenario: Scenario,
        player: usize,
        clips: PathBuf,
        record: Option<Output>,
        ghosts: Vec<Ghost>,
        console: &Console,
    ) -> Result<Self> {
        let runner = seat_player(&mut scenario, player)?;
        let mut drive = Self {
            recorder: recorder_for(&scenario),
            scenario,
            player,
            runner,
            controls: Controls::new(console.program.presentation.keys()),
            fraction: 0.0,
            clips,
            record,
            ghosts,
            versions: None,
            error: None,
            is_paused: false,
            has_begun: false,
        };
        if drive.record.is_some() {
            drive.record();
        }
        Ok(drive)
    }

    /// Stops the recorder, and saves what it has recorded. A clip that cannot be saved can still be replayed.
    fn stop(&mut self, console: &Console) -> Result<()> {
        let Some(clip) = self.recorder.stop(self.runner.world()) else { return Ok(()) };
        let saved = match self.record.take() {
            Some(output) => output.finish(&clip.to_bytes()).map(|()| "the recording".into())?,
            None => {
                let name = ClipLibrary::new(&self.clips).save(clip)?;
                self.clips.join(format!("{name}.rwr")).display().to_string()
            }
        };
        console.note(format_args!("saved {saved}"));
        self.runner.say(format!("Saved {saved}"));
        Ok(())
    }

    /// Goes on in a new version of the scenario. Outside a race the car keeps its place and its speed.
    fn reload(&mut self, reloaded: Reloaded, screen: &mut Screen, console: &Console) -> Result<()> {
        let mut scenario = reloaded?;
        let mut runner = seat_player(&mut scenario, self.player)?;
        let car = runner.world().car_of_input(self.player).filter(|car| car.def().is_powered());
        ensure!(car.is_some(), "the scenario no longer has a car {} to drive", self.player);
        if let Some(command) = carry_over(self.runner.world(), runner.world(), self.player) {
            runner.command(command);
        }
        self.stop(console)?;
        scenario.warnings.iter().for_each(|warning| console.warn(warning));
        console.note("reloaded");
        runner.say(scenario.warnings.first().map_or("Reloaded".into(), |warning| format!("Reloaded: {warning}")));
        self.runner = runner;
        self.scenario = scenario;
        // Its last clip is of the old content.
        self.recorder = recorder_for(&self.scenario);
        self.has_begun = false;
        self.reset_screen(screen);
        Ok(())
    }

    fn handle_input(&mut self, screen: &mut Screen, console: &Console) -> Result<()> {
        let [record, play, restart] =
            [KeyCode::R, KeyCode::P, KeyCode::Enter].map(|key| screen.keyboard.is_pressed(key));
        self.is_paused = (self.is_paused ^ screen.keyboard.is_pressed(KeyCode::O)) && !restart && !play;
        let was = self.recorder.mode();
        if (record || play || restart)
            && let Err(error) = self.stop(console)
        {
            console.warn(&error);
            self.runner.say(error.to_string());
        }
        if restart {
            // What was said about the saved clip is still to be shown.
            let news = self.runner.take_news();
            screen.show_news(self.runner.world(), &news);
            self.runner = Runner::new(&self.scenario)?;
            self.reset_screen(screen);
        } else if record && was != replay::Mode::Recording {
            self.record();
        } else if play && was != replay::Mode::Playing {
            match self.runner.jump(|world| self.recorder.play_last(world)) {
                true => self.reset_screen(screen),
                false => self.runner.say("Nothing is recorded yet; R records"),
            }
        }
        let car = self.runner.world().car_of_input(self.player);
        match car.and_then(|car| controls::command(&screen.keyboard, self.runner.world(), car, |it| self.allows(it))) {
            Some(Ok(command)) => self.runner.command(command),
            Some(Err(refusal)) => self.runner.say(refusal),
            None => {}
        }
        Ok(())
    }

    /// A run for a leaderboard keeps to the rules. Practice does too, where they list any cars or presets.
    fn allows(&self, command: &Command) -> bool {
        let world = self.runner.world();
        let rules = &world.definitions().content().rules;
        let is_unlisted =
            if let Command::ChangeCar { .. } = command { rules.cars.is_empty() } else { rules.presets.is_empty() };
        let seats = [self.player as u16];
        let request = Request::new(command, &seats);
        world
            .game_allows(&request)
            .unwrap_or_else(|| world.rules_allow(&request) || is_unlisted && self.record.is_none())
    }

    fn record(&mut self) {
        match self.runner.world().tick() {
            0 => self.recorder.record_from_start(self.runner.world(), &self.scenario.start),
            _ => self.recorder.record(self.runner.world()),
        }
        self.recorder.metadata(PLAYER_KEY, &[self.player as u8]);
    }

    fn reset_screen(&self, screen: &mut Screen) {
        screen.reset();
        screen.watched = self.player;
    }

    fn step(&mut self) {
        let mut inputs = vec![Input::default(); self.player + 1];
        inputs[self.player] = self.controls.take(self.runner.world().car_of_input(self.player));
        self.runner.step_with(&inputs, |world, inputs, commands| self.recorder.step(world, inputs, commands));
    }
}

/// Gives the player a seat or car of a scenario, and starts it.
fn seat_player(scenario: &mut Scenario, player: usize) -> Result<Runner> {
    scenario.drivers.assign(player, Driver::Player);
    if scenario.world()?.seat(player).is_some_and(|seat| seat.holder() != Holder::Person) {
        scenario.start.commands.push(Command::SetHolder { seat: player as u16, holder: Holder::Person });
    }
    Ok(Runner::new(scenario)?)
}

fn recorder_for(scenario: &Scenario) -> Recorder {
    let mut header = Header::default();
    header.drivers = Drivers::revision_in(scenario.definitions.edition());
    Recorder::new(header)
}

/// Puts the player's car of a new world where it was in the old one. A race starts again from its grid instead, and so
/// does a car that is off its wheels.
fn carry_over(old: &World, new: &World, player: usize) -> Option<Command> {
    let was = old.car_of_input(player).filter(|car| car.wheels().any(|wheel| wheel.surface.is_some()))?;
    let car = new.car_of_input(player).filter(|car| car.racer().is_none())?;
    let mut pose = was.pose();
    pose.position = pose.to_world(rewheel_core::math::Vec3::Y * -was.def().chassis.mass_height);
    Some(Command::Teleport { car: car.id(), pose, speed: was.speed() })
}

impl Mode for Drive {
    fn frame(
        &mut self,
        screen: &mut Screen,
        seconds: f32,
        is_closing: bool,
        console: &Console,
    ) -> Result<Option<Status>> {
        if is_closing {
            return self.stop(console).map(|()| Some(Status::Done));
        }
        // A run for a leaderboard is not cut short by a saved file.
        if let Some(reloaded) =
            self.versions.as_ref().filter(|_| self.record.is_none()).and_then(|it| it.try_iter().last())
        {
            self.error = self.reload(reloaded, screen, console).err().map(|error| format!("{error:#}"));
            if let Some(error) = &self.error {
                console.warn(format_args!("not reloaded: {error}"));
            }
        }
        if !std::mem::replace(&mut self.has_begun, true) {
            screen.scene(self.runner.world()).use_bodies(self.runner.world(), &self.scenario.bodies);
            screen.watched = self.player;
            screen.names = [(self.player, "you".into())].into();
            self.ghosts.iter_mut().for_each(|ghost| ghost.draw_around(screen.origin()));
        }
        self.controls.read(&screen.keyboard);
        self.handle_input(screen, console)?;
        screen.handle_input(self.runner.world());
        let seconds = if self.is_paused { 0.0 } else { seconds };
        self.fraction += seconds * f32::from(self.runner.world().definitions().content().tick_rate);
        while self.fraction >= 1.0 {
            self.fraction -= 1.0;
            let was_over = self.runner.world().is_over();
            self.step();
            if self.runner.world().is_over() && !was_over {
                self.stop(console)?;
                self.runner.say("That is the end. Enter starts again");
            }
        }
        let news = self.runner.take_news();
        screen.present(self.runner.world(), &news, self.fraction, seconds);
        let world = self.runner.world();
        for ghost in &mut self.ghosts {
            ghost.follow(world, self.fraction, seconds);
        }
        screen.draw(world, &self.ghosts.iter().map(Ghost::shown).collect::<Vec<_>>());
        if let Some(results) = world.is_over().then(|| hud::results(world, &screen.names)).flatten() {
            screen.hud.draw_panels(&[&results]);
        } else if self.is_paused {
            screen.hud.draw_status("Paused");
        }
        if let Some(error) = &self.error {
            screen.hud.draw_error(error);
        }
        match self.recorder.mode() {
            replay::Mode::Recording => screen.hud.draw_badge("recording", RED),
            replay::Mode::Playing => screen.hud.draw_badge("replay", SKYBLUE),
            _ => {}
        }
        screen.draw_keys(&[&self.controls.keys(), KEYS, screen::KEYS]);
        Ok(None)
    }
}
