//! `rewheel drive`: one player against the scenario's drivers.

use super::controls::{self, Controls};
use super::{Mode, Screen, screen};
use crate::Status;
use crate::console::Console;
use crate::files::Output;
use anyhow::Result;
use macroquad::prelude::*;
use rewheel_core::drivers::{self, Driver};
use rewheel_core::events::EventFeed;
use rewheel_core::import::Scenario;
use rewheel_core::replay::{self, ClipLibrary, Header, Recorder};
use rewheel_core::vehicle::Input;
use rewheel_core::world::{Command, World};
use std::path::PathBuf;

const KEYS: &[[&str; 2]] =
    &[["R", "record, or stop and save"], ["P", "replay the last clip"], ["Enter", "start again"]];

pub(crate) struct Drive {
    scenario: Scenario,
    player: usize,
    world: World,
    drivers: drivers::Drivers,
    recorder: Recorder,
    feed: EventFeed,
    controls: Controls,
    commands: Vec<Command>,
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
        let (world, drivers, mut header) = (scenario.world()?, scenario.drivers.clone(), Header::default());
        header.drivers = drivers::REVISION;
        let mut recorder = Recorder::new(header);
        if record.is_some() {
            recorder.record_from_start(&world, &scenario.start);
        }
        let (feed, controls, commands) = Default::default();
        Ok(Self {
            scenario,
            player,
            world,
            drivers,
            recorder,
            feed,
            controls,
            commands,
            fraction: 0.0,
            clips,
            record,
            has_begun: false,
        })
    }

    /// Stops the recorder, and saves what it has recorded. A clip that cannot be saved can still be replayed.
    fn stop(&mut self, console: &Console) -> Result<()> {
        let Some(clip) = self.recorder.stop(&self.world) else { return Ok(()) };
        let saved = match self.record.take() {
            Some(output) => output.finish(&clip.to_bytes()).map(|()| "the recording".into())?,
            None => {
                let name = ClipLibrary::new(&self.clips).save(clip)?;
                self.clips.join(format!("{name}.rwr")).display().to_string()
            }
        };
        console.note(format_args!("saved {saved}"));
        self.feed.say(format!("Saved {saved}"));
        Ok(())
    }

    fn obey(&mut self, screen: &mut Screen, console: &Console) -> Result<()> {
        let [record, play, restart] = [KeyCode::R, KeyCode::P, KeyCode::Enter].map(is_key_pressed);
        let was = self.recorder.mode();
        if (record || play || restart)
            && let Err(error) = self.stop(console)
        {
            console.warn(&error);
            self.feed.say(error.to_string());
        }
        if restart {
            (self.world, self.drivers) = (self.scenario.world()?, self.scenario.drivers.clone());
            self.jump(screen);
        } else if record && was != replay::Mode::Recording {
            self.record();
        } else if play && was != replay::Mode::Playing {
            match self.recorder.play_last(&mut self.world) {
                true => self.jump(screen),
                false => self.feed.say("Nothing is recorded yet; R records"),
            }
        }
        let (world, cars) = (&self.world, &self.world.definitions().content().cars);
        let may_pick = |model: u16| cars[usize::from(model)].is_powered();
        self.commands.extend(world.car(self.player).and_then(|car| controls::command(world, car, may_pick)));
        Ok(())
    }

    fn record(&mut self) {
        match self.world.tick() {
            0 => self.recorder.record_from_start(&self.world, &self.scenario.start),
            _ => self.recorder.record(&self.world),
        }
    }

    fn jump(&mut self, screen: &mut Screen) {
        self.feed.close();
        self.commands.clear();
        screen.reset();
        screen.watched = self.player;
    }

    fn step(&mut self) {
        let mut inputs = vec![Input::default(); self.world.car_slots().max(self.player + 1)];
        inputs[self.player] = self.controls.take(self.world.car(self.player));
        self.drivers.inputs(&self.world, &mut inputs);
        let commands = [self.scenario.schedule.at(self.world.tick()), &std::mem::take(&mut self.commands)].concat();
        self.recorder.step(&mut self.world, &inputs, &commands);
        self.feed.settle(&self.world);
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
            screen.scene(&self.world).use_bodies(&self.world, &self.scenario.bodies);
            screen.watched = self.player;
        }
        self.controls.read();
        self.obey(screen, console)?;
        screen.obey(&self.world);
        self.fraction += seconds * f32::from(self.world.definitions().content().tick_rate);
        while self.fraction >= 1.0 {
            self.fraction -= 1.0;
            let was_over = self.world.is_over();
            self.step();
            if self.world.is_over() && !was_over {
                self.stop(console)?;
                self.feed.say("The race is over. Enter starts again");
            }
        }
        screen.present(&self.world, &self.feed.take(), self.fraction, seconds);
        screen.draw(&self.world, &[], &[(self.player, "you".into())].into());
        match self.recorder.mode() {
            replay::Mode::Recording => screen.hud.draw_badge("recording", RED),
            replay::Mode::Playing => screen.hud.draw_badge("replay", SKYBLUE),
            _ => {}
        }
        screen.hud.draw_keys(&[controls::KEYS, KEYS, screen::KEYS]);
        Ok(None)
    }
}
