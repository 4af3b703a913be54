//! Records clips of a live world and plays them back in it.

use super::{Clip, Fault, Header, Limits, Origin, Reader, Writer};
use crate::vehicle::Input;
use crate::world::{Checksum, Command, Definitions, Start, World};
use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;

/// What a [`Recorder`] is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// The player drives, and nothing is kept.
    Neutral,
    /// The player drives, and every tick is kept.
    Recording,
    /// A clip drives.
    Playing,
}

#[derive(Default)]
enum Task {
    #[default]
    Neutral,
    /// `reached` is the world's checksum as the recorder last saw it.
    Recording {
        writer: Box<Writer>,
        definitions: Arc<Definitions>,
        reached: Checksum,
    },
    Playing(Box<Reader<Arc<[u8]>>>),
}

/// A tape deck for one world: call its [`step`](Self::step) in place of the world's.
#[derive(Default)]
pub struct Recorder {
    header: Header,
    task: Task,
    last: Option<Clip>,
}

impl Recorder {
    /// A recorder in neutral whose clips get this header. [`Recorder::default`] serves where no computer car drives.
    pub fn new(header: Header) -> Self {
        Self { header, ..Self::default() }
    }

    /// What it is doing.
    pub fn mode(&self) -> Mode {
        match self.task {
            Task::Neutral => Mode::Neutral,
            Task::Recording { .. } => Mode::Recording,
            Task::Playing(_) => Mode::Playing,
        }
    }

    /// Starts a clip at the world's present tick. Whatever it was doing is stopped first.
    pub fn record(&mut self, world: &World) {
        self.begin(world, &Origin::State(world.save()));
    }

    /// Starts a clip of a `world` that was just made from `start`. A leaderboard can see the player's choices in it.
    pub fn record_from_start(&mut self, world: &World, start: &Start) {
        self.begin(world, &Origin::Start(start.clone()));
    }

    fn begin(&mut self, world: &World, origin: &Origin) {
        self.stop(world);
        // Compressing the content would stall the game, so that waits until the clip is saved.
        let writer = Box::new(Writer::new(&Header { thin: true, ..self.header.clone() }, world.definitions(), origin));
        self.task = Task::Recording { writer, definitions: world.definitions().clone(), reached: world.checksum() };
    }

    /// Keeps something of the game's own with the clip that is being recorded; see [`Writer::metadata`].
    pub fn metadata(&mut self, key: &str, value: &[u8]) {
        if let Task::Recording { writer, .. } = &mut self.task {
            writer.metadata(key, value);
        }
    }

    /// Returns to neutral, and gives the clip if one was being recorded.
    pub fn stop(&mut self, world: &World) -> Option<&Clip> {
        let Task::Recording { mut writer, definitions, reached } = core::mem::take(&mut self.task) else { return None };
        let bytes: Vec<u8> = if world.checksum() == reached {
            writer.finish(world)
        } else {
            writer.flush();
            writer.take_bytes()
        };
        self.last = Clip::from_bytes_within(bytes, Some(&definitions), &Limits::NONE, &Default::default()).ok();
        self.last.as_ref()
    }

    /// The clip that was recorded last.
    pub fn last_clip(&self) -> Option<&Clip> {
        self.last.as_ref()
    }

    /// Plays the last clip, which is the one being recorded if there is one. Returns `false` if there is none that
    /// fits this world.
    pub fn play_last(&mut self, world: &mut World) -> bool {
        self.stop(world);
        self.last.clone().is_some_and(|clip| self.play(&clip, world).is_ok())
    }

    /// Puts the world in the clip's first state and lets the clip drive until it ends, or until [`stop`](Self::stop).
    /// The player then goes on from there; to return to where they were instead, save the world first.
    ///
    /// Its ticks have no budget of work, so load a stranger's clip into a [`Playback`](super::Playback) first.
    ///
    /// It fails, and changes nothing, if the clip was made with other content.
    pub fn play(&mut self, clip: &Clip, world: &mut World) -> Result<(), Fault> {
        if clip.definitions().hash() != world.definitions().hash() {
            return Err(Fault::mismatch("the clip was made with other content than this world has"));
        }
        self.stop(world);
        world.restore(&clip.first_world().save()).map_err(Fault::mismatch)?;
        if clip.summary().last_tick > clip.summary().first_tick {
            self.task = Task::Playing(Box::new(clip.reader.clone()));
        }
        Ok(())
    }

    /// Steps the world: with these inputs and commands, or with the clip's while one plays.
    ///
    /// If the world was restored or stepped behind the recorder's back, the recording stops where it last saw it.
    pub fn step(&mut self, world: &mut World, inputs: &[Input], commands: &[Command]) {
        if matches!(self.task, Task::Recording { reached, .. } if reached != world.checksum()) {
            self.stop(world);
        }
        match &mut self.task {
            Task::Neutral => world.step(inputs, commands),
            Task::Recording { writer, reached, .. } => {
                world.step(inputs, commands);
                *reached = world.checksum();
                writer.tick(inputs, commands, *reached);
            }
            Task::Playing(reader) => {
                if let Ok(Some(tick)) = reader.next_tick() {
                    world.step(&tick.inputs, &tick.commands);
                }
                if reader.tick().number == reader.summary().last_tick {
                    self.task = Task::Neutral;
                }
            }
        }
    }
}
