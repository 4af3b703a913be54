//! `rewheel drive`: one player against the scenario's drivers.

use super::controls::{self, Controls};
use super::{Mode, Screen, screen};
use crate::Status;
use crate::console::Console;
use crate::files::Output;
use anyhow::Result;
use macroquad::prelude::*;
use rewheel_core::drivers::{Driver, Drivers};
use rewheel_core::import::Scenario;
use rewheel_core::replay::{self, ClipLibrary, Header, Opponents, Recorder};
use rewheel_core::runner::Runner;
use rewheel_core::vehicle::Input;
use std::path::PathBuf;

const KEYS: &[[&str; 2]] =
    &[["R", "record, or stop and save"], ["P", "replay the last clip"], ["Enter", "start again"]];

pub(crate) struct Drive {
    scenario: Scenario,
    player: usize,
    runner: Runner,
    recorder: Recorder,
    controls: Controls,
    /// How far the clock has run toward the next tick.
    fraction: f32,
    clips: PathBuf,
    /// Where the recording that began with the start goes.
    record: Option<Output>,
    has_begun: bool,
}

impl Drive {
    pub fn new(mut scenario: Scenario, player: usize, clips: PathBuf, record: Option<Output>) -> Result<Self> {
        scenario.drivers.assign(player, Driver::Player);
        let runner = Runner::new(&scenario)?;
        let mut header = Header::default();
        header.drivers = Drivers::revision_in(scenario.definitions.edition());
        let mut recorder = Recorder::new(header);
        if record.is_some() {
            recorder.record_from_start(runner.world(), &scenario.start);
        }
        let controls = Controls::default();
        Ok(Self { scenario, player, runner, recorder, controls, fraction: 0.0, clips, record, has_begun: false })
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

    fn handle_input(&mut self, screen: &mut Screen, console: &Console) -> Result<()> {
        let [record, play, restart] = [KeyCode::R, KeyCode::P, KeyCode::Enter].map(is_key_pressed);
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
            screen.hud.take_in(self.runner.world(), &news, screen.watched);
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
        let world = self.runner.world();
        let may_pick = |model: u16| world.definitions().content().cars[usize::from(model)].is_powered();
        if let Some(command) = world.car(self.player).and_then(|car| controls::command(world, car, may_pick)) {
            self.runner.command(command);
        }
        Ok(())
    }

    fn record(&mut self) {
        match self.runner.world().tick() {
            0 => self.recorder.record_from_start(self.runner.world(), &self.scenario.start),
            _ => self.recorder.record(self.runner.world()),
        }
    }

    fn reset_screen(&self, screen: &mut Screen) {
        screen.reset();
        screen.watched = self.player;
    }

    fn step(&mut self) {
        let mut inputs = vec![Input::default(); self.player + 1];
        inputs[self.player] = self.controls.take(self.runner.world().car(self.player));
        self.runner.step_with(&inputs, |world, inputs, commands| self.recorder.step(world, inputs, commands));
    }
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
        if !std::mem::replace(&mut self.has_begun, true) {
            screen.scene(self.runner.world()).use_bodies(self.runner.world(), &self.scenario.bodies);
            screen.watched = self.player;
        }
        self.controls.read();
        self.handle_input(screen, console)?;
        screen.handle_input(self.runner.world());
        self.fraction += seconds * f32::from(self.runner.world().definitions().content().tick_rate);
        while self.fraction >= 1.0 {
            self.fraction -= 1.0;
            let was_over = self.runner.world().is_over();
            self.step();
            if self.runner.world().is_over() && !was_over {
                self.stop(console)?;
                self.runner.say("The race is over. Enter starts again");
            }
        }
        let news = self.runner.take_news();
        screen.present(self.runner.world(), &news, self.fraction, seconds);
        screen.draw(self.runner.world(), &[], &[(self.player, "you".into())].into());
        match self.recorder.mode() {
            replay::Mode::Recording => screen.hud.draw_badge("recording", RED),
            replay::Mode::Playing => screen.hud.draw_badge("replay", SKYBLUE),
            _ => {}
        }
        screen.hud.draw_keys(&[controls::KEYS, KEYS, screen::KEYS]);
        Ok(None)
    }
}
