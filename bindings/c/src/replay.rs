//! Verifying and playing recordings.

use crate::call::*;
use crate::types::fixed;
use crate::{RwGame, RwNews, RwScenario, RwWorld, components_of, lend_world};
use rewheel_core::events::EventFeed;
use rewheel_core::replay::{Clip, Limits, Playback, Verdict, Verifier};

/// A recording in a world of its own: a replay, or a ghost.
pub struct RwPlayback {
    playback: Playback,
    feed: EventFeed,
    news: RwNews,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwPlaybackFrame {
    pub size: u32,
    pub tick: u32,
    pub first_tick: u32,
    pub last_tick: u32,
    /// How far the clock is toward the next tick, from 0 to 1.
    pub tick_fraction: f32,
    pub world: *const RwWorld,
    pub news: *const RwNews,
}

/// Resimulates a recording. `verified` becomes 1 or 0, and `report` a line of `rewheel verify --json`. Unless `against`
/// is null, it decides the content, the start and the rules.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_verify(
    game: *const RwGame,
    against: *const RwScenario,
    bytes: *const u8,
    length: usize,
    verified: *mut u32,
    report: *mut *mut RwBuffer,
) -> RwStatus {
    call(|| {
        let mut verifier = Verifier::new(Limits::default()).for_game(&components_of(game));
        if let Some(RwScenario(scenario)) = against.as_ref() {
            verifier = verifier.against(scenario.rulebook());
        }
        let found = verifier.verify(items(bytes, length)?);
        put(verified, (found.verdict == Verdict::Verified).into())?;
        give_bytes(report, serde_json::to_string(&found)?)
    })
}

/// Loads a recording, and stands at its first tick. `content` may be null unless the recording is thin.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_playback_new(
    game: *const RwGame,
    content: *const RwScenario,
    bytes: *const u8,
    length: usize,
    out: *mut *mut RwPlayback,
) -> RwStatus {
    call(|| {
        let content = content.as_ref().map(|scenario| &scenario.0.definitions);
        let playback = Playback::load(&Clip::from_bytes_for(items(bytes, length)?, content, &components_of(game))?)?;
        give(out, RwPlayback { playback, feed: EventFeed::default(), news: RwNews::default() })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_playback_free(playback: *mut RwPlayback) {
    free(playback);
}

/// Goes to a tick, or to the nearer end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_playback_seek(playback: *mut RwPlayback, tick: u32) -> RwStatus {
    call(|| {
        let it = exclusive(playback)?;
        it.playback.seek(tick);
        it.feed.close();
        Ok(())
    })
}

/// Lets so many seconds of the recording pass: 0 to stand still, and fewer to run backwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_playback_advance(
    playback: *mut RwPlayback,
    seconds: f64,
    out: *mut RwPlaybackFrame,
) -> RwStatus {
    call(|| {
        let RwPlayback { playback, feed, news } = exclusive(playback)?;
        playback.advance(fixed(seconds)?, |world| feed.settle(world));
        *news = RwNews(feed.take());
        let frame = RwPlaybackFrame {
            size: 0,
            tick: playback.world().tick(),
            first_tick: playback.summary().first_tick,
            last_tick: playback.summary().last_tick,
            tick_fraction: playback.fraction().to_f32(),
            world: lend_world(Some(playback.world())),
            news,
        };
        put_sized(out, frame)
    })
}
