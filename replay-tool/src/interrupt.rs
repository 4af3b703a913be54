//! Ctrl-C and SIGTERM, for commands that must end properly.

use std::sync::atomic::{AtomicBool, Ordering};

/// What a shell reports for a program that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

static IS_ASKED_TO_END: AtomicBool = AtomicBool::new(false);

/// From now on the first signal only asks the program to end, and the second ends it.
pub(crate) fn catch() {
    // This fails only if the game that embeds the command has a handler already, which then decides.
    let _ = ctrlc::set_handler(|| {
        if IS_ASKED_TO_END.swap(true, Ordering::Relaxed) {
            std::process::exit(INTERRUPTED);
        }
    });
}

pub(crate) fn is_asked_to_end() -> bool {
    IS_ASKED_TO_END.load(Ordering::Relaxed)
}
