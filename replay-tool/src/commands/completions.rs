//! `rewheel completions`.

use crate::console::Console;
use crate::{Cli, Status};
use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

/// Print a script that completes commands and flags in your shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rewheel completions bash > ~/.local/share/bash-completion/completions/rewheel
  rewheel completions fish > ~/.config/fish/completions/rewheel.fish")]
pub(crate) struct Args {
    /// The shell
    shell: Shell,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    let mut bytes = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "rewheel", &mut bytes);
    let script = String::from_utf8(bytes)?;
    console.report(&serde_json::json!({ "script": script }), || script.trim_end())?;
    Ok(Status::Done)
}
