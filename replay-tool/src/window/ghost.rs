//! A recorded car that runs beside another world, see-through.

use super::scene::ShownGhost;
use rewheel_core::events::News;
use rewheel_core::math::Vec3;
use rewheel_core::replay::{Playback, Summary};
use rewheel_core::view::Presenter;
use rewheel_core::world::World;

/// The key under which `drive` notes the slot of the player's car in a recording, as one byte.
pub(super) const PLAYER_KEY: &str = "rewheel.player";

/// The slot of the car that a person drove in a recording: in `drive`, or as the first member of a match. Else 0.
pub(crate) fn players_slot(summary: &Summary) -> usize {
    let noted = summary.metadata.get(PLAYER_KEY).and_then(|bytes| bytes.first()).map(|&slot| usize::from(slot));
    let of_a_match = || Some(usize::from(*summary.rosters.first()?.1.members.first()?.cars.first()?));
    noted.or_else(of_a_match).unwrap_or(0)
}

/// A ghost is at its `own_tick` when the main world is at `main_tick`.
#[derive(Clone, Copy)]
pub(crate) struct Alignment {
    pub own_tick: u32,
    pub main_tick: u32,
}

pub(crate) struct Ghost {
    playback: Playback,
    presenter: Presenter,
    alignment: Alignment,
    slot: usize,
}

impl Ghost {
    /// It shows the car in `slot` of a recording.
    pub fn new(playback: Playback, slot: usize, alignment: Alignment) -> Self {
        Self { playback, presenter: Presenter::default(), alignment, slot }
    }

    /// `origin` is that of the main world's scene.
    pub(super) fn draw_around(&mut self, origin: Vec3) {
        self.presenter = Presenter::around(origin);
    }

    /// Keeps level with the main world, which is shown `fraction` of a tick on.
    pub(super) fn follow(&mut self, main: &World, fraction: f32, seconds: f32) {
        let Self { playback, presenter, alignment, .. } = self;
        // A frame is one tick behind its world.
        let shown_tick = f64::from(main.tick()) - 1.0 + f64::from(fraction);
        let time = (shown_tick - f64::from(alignment.main_tick)) / f64::from(main.definitions().content().tick_rate);
        let tick = f64::from(alignment.own_tick) + time * f64::from(playback.summary().tick_rate) + 1.0;
        playback.seek(tick as u32);
        let is_waiting = playback.is_at_end() || tick < f64::from(playback.summary().first_tick);
        presenter.update(
            playback.world(),
            &News::default(),
            if is_waiting { 1.0 } else { tick.fract() as f32 },
            seconds,
        );
    }

    pub(super) fn shown(&self) -> ShownGhost<'_> {
        ShownGhost { world: self.playback.world(), presenter: &self.presenter, slot: self.slot }
    }
}
