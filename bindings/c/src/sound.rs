//! The synthesiser.

use crate::call::*;
use crate::{RwPresenter, RwWorld, world_of};
use rewheel_core::view::Synth;

/// Turns a presenter's cues into stereo samples.
pub struct RwSynth(Synth);

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_synth_new(sample_rate: u32, out: *mut *mut RwSynth) -> RwStatus {
    call(|| give(out, RwSynth(Synth::new(sample_rate))))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_synth_free(synth: *mut RwSynth) {
    free(synth);
}

/// Takes a frame's cues, as they are heard where `rw_presenter_camera` last was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_synth_hear(
    synth: *mut RwSynth,
    presenter: *const RwPresenter,
    world: *const RwWorld,
) -> RwStatus {
    call(|| {
        let it = shared(presenter)?;
        let listener =
            it.viewpoint.as_ref().ok_or_else(|| invalid("nobody listens; call rw_presenter_camera first"))?;
        exclusive(synth)?.0.hear(it.presenter.cues(), listener, &world_of(world)?.definitions().content().surfaces);
        Ok(())
    })
}

/// Writes the next samples: two floats for each frame, left and right.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_synth_render(synth: *mut RwSynth, samples: *mut f32, frame_count: usize) -> RwStatus {
    call(|| {
        exclusive(synth)?.0.render(zeroed_items(samples.cast(), frame_count)?);
        Ok(())
    })
}
