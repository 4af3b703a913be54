//! The commands, one to a file. Each has its `Args`, whose doc comment is its help, and a `run`.

use crate::Status;
use crate::console::Console;
use anyhow::Result;

macro_rules! commands {
    ($($(#[$only:meta])? $name:ident $module:ident,)*) => {
        #[derive(clap::Subcommand)]
        pub(crate) enum Command {
            $($(#[$only])? $name($module::Args),)*
        }

        impl Command {
            pub fn run(self, console: &Console) -> Result<Status> {
                match self {
                    $($(#[$only])? Self::$name(args) => $module::run(args, console),)*
                }
            }
        }
    };
}

mod bake;
mod batch;
mod bench;
mod check;
mod completions;
mod course;
mod demo;
mod diff;
#[cfg(feature = "window")]
mod drive;
mod export;
mod host;
mod inspect;
mod join;
mod netsim;
mod new;
mod plot;
mod rank;
mod relay;
mod run;
mod schema;
mod signers;
mod verify;
#[cfg(feature = "window")]
mod view;

// In the order of `--help`.
commands! {
    Demo demo,
    #[cfg(feature = "window")]
    Drive drive,
    #[cfg(feature = "window")]
    View view,
    New new,
    Run run,
    Check check,
    Bench bench,
    Course course,
    Verify verify,
    Rank rank,
    Bake bake,
    Inspect inspect,
    Diff diff,
    Export export,
    Plot plot,
    Netsim netsim,
    Host host,
    Join join,
    Relay relay,
    Schema schema,
    Completions completions,
}
