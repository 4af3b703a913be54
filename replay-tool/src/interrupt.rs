//! Ctrl-C, SIGTERM and a closed terminal, for commands that must end properly.

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

/// What a shell reports for a program that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

/// What a program is sent when its terminal closes.
#[cfg(not(windows))]
const HANG_UP: i32 = signal_hook::consts::SIGHUP;
#[cfg(windows)]
const HANG_UP: i32 = signal_hook::consts::SIGBREAK;

static IS_ASKED_TO_END: OnceLock<Arc<AtomicBool>> = OnceLock::new();

/// From now on a signal only asks the program to end. A Ctrl-C or SIGTERM after that ends it.
pub(crate) fn catch() {
    IS_ASKED_TO_END.get_or_init(|| {
        let is_asked = Arc::default();
        // If a signal cannot be caught, it ends the program at once, which is no reason not to begin.
        let _ = raise_on_signals(&is_asked);
        is_asked
    });
}

fn raise_on_signals(is_asked: &Arc<AtomicBool>) -> io::Result<()> {
    for signal in [SIGINT, SIGTERM] {
        // These run in order, so the first signal finds the flag still down.
        flag::register_conditional_shutdown(signal, INTERRUPTED, Arc::clone(is_asked))?;
        flag::register(signal, Arc::clone(is_asked))?;
    }
    // `nohup` takes a program off the terminal and has it ignore this signal, which a handler would undo.
    if io::stdout().is_terminal() || io::stderr().is_terminal() {
        flag::register(HANG_UP, Arc::clone(is_asked))?;
    }
    Ok(())
}

pub(crate) fn is_asked_to_end() -> bool {
    IS_ASKED_TO_END.get().is_some_and(|is_asked| is_asked.load(Ordering::Relaxed))
}
