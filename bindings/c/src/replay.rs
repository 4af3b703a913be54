//! Verifying and playing recordings.

use crate::call::*;
use crate::types::fixed;
use crate::{RwGame, RwNews, RwScenario, RwWorld, components_of, lend_world};
use rewheel_core::drivers::Drivers;
use rewheel_core::events::EventFeed;
use rewheel_core::replay::{Clip, Limits, PeerKey, Playback, Report, Rulebook, Verdict, Verifier};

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

/// What a verifier holds a recording to. All zeros, with `size`, are the defaults.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwVerifyOptions {
    pub size: u32,
    /// The limits, as the flags of `rewheel verify` have them.
    pub most_seconds: u32,
    pub most_bytes: u64,
    pub most_tick_work: u64,
    pub most_load_work: u64,
    pub most_work: u64,
    pub most_bodies: u32,
    /// What `rewheel bake` or `rw_scenario_bake` wrote. It then decides the content, the start and the rules.
    pub baked: *const u8,
    pub baked_length: usize,
    /// The keys of the peers whose word is taken for the part of a match that a recording lacks, 32 bytes each.
    pub trusted: *const u8,
    pub trusted_count: usize,
}

impl RwVerifyOptions {
    fn limits(&self) -> Limits {
        fn or<T: Default + PartialEq>(given: T, default: T) -> T {
            if given == T::default() { default } else { given }
        }
        let mut limits = Limits::default();
        limits.seconds = or(self.most_seconds, limits.seconds);
        limits.bodies = or(self.most_bodies, limits.bodies);
        limits.bytes = or(self.most_bytes.try_into().unwrap_or(usize::MAX), limits.bytes);
        limits.tick_work = or(self.most_tick_work, limits.tick_work);
        limits.load_work = or(self.most_load_work, limits.load_work);
        limits.work = or(self.most_work, limits.work);
        limits
    }
}

pub(crate) unsafe fn clip_of(game: *const RwGame, content: *const RwScenario, bytes: &[u8]) -> Outcome<Clip> {
    Ok(Clip::from_bytes_for(bytes, content.as_ref().map(|scenario| &scenario.0.definitions), &components_of(game))?)
}

unsafe fn give_verdict(found: Report, verified: *mut u32, report: *mut *mut RwBuffer) -> Outcome {
    put(verified, (found.verdict == Verdict::Verified).into())?;
    give_bytes(report, serde_json::to_string(&found)?)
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
        give_verdict(verifier.verify(items(bytes, length)?), verified, report)
    })
}

/// The same against baked content, within other limits, or trusting some signers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_verify_with(
    game: *const RwGame,
    options: *const RwVerifyOptions,
    bytes: *const u8,
    length: usize,
    verified: *mut u32,
    report: *mut *mut RwBuffer,
) -> RwStatus {
    call(|| {
        let (game, options) = (components_of(game), read_sized(options)?);
        let trusted = items(options.trusted.cast::<[u8; 32]>(), options.trusted_count)?.iter().copied().map(PeerKey);
        let mut verifier = Verifier::new(options.limits()).for_game(&game).trusting(trusted);
        if options.baked_length > 0 {
            let baked = items(options.baked, options.baked_length)?;
            verifier = verifier.against(Rulebook::from_baked_for::<Drivers>(baked, &options.limits(), &game)?);
        }
        give_verdict(verifier.verify(items(bytes, length)?), verified, report)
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
        let playback = Playback::load(&clip_of(game, content, items(bytes, length)?)?)?;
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
