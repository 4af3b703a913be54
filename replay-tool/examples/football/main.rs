//! A whole game: car football, two against two, with boost pads, jumps, wall driving and demolitions.
//!
//! ```sh
//! cargo run --release --example football                  # play against bots; without a display, as `match`
//! cargo run --release --example football -- host          # with friends; it prints what they type to join
//! cargo run --release --example football -- drive bowl    # the second arena
//! cargo run --release --example football -- match         # four bots over a bad simulated network, and the verdict
//! ```
//!
//! It has every other command of `rewheel` too, such as `verify`, `view` and `rank`.
//!
//! | file | holds |
//! | --- | --- |
//! | `rules.rs` | the component: teams, kick-offs, goals, the clock, pads and demolitions |
//! | `driving.rs` | how a car moves: its motors, boost and jump, and its grip on walls |
//! | `bot.rs` | the driver of empty seats |
//! | `arenas.rs` | the two levels |
//! | `looks.rs` | what the window shows of it |
//! | `rehearsal.rs` | the simulated match |

mod arenas;
mod bot;
mod driving;
mod looks;
mod rehearsal;
mod rules;
#[cfg(test)]
mod tests;

use anyhow::Result;
use rewheel::Program;
use rewheel_core::world::game::Game;
use std::process::ExitCode;

fn game() -> Game {
    Game::default().with::<rules::Football>()
}

fn program() -> Program {
    let add = |program: Program, arena: &arenas::Arena| {
        program.scenario(arena.name, arena.scenario_text()).file(arena.mesh_name(), arena.mesh_text().into_bytes())
    };
    arenas::ALL.iter().fold(Program::new(game()), add).presentation(looks::Looks)
}

fn main() -> Result<ExitCode> {
    let has_display =
        !cfg!(target_os = "linux") || ["DISPLAY", "WAYLAND_DISPLAY"].map(std::env::var_os) != [None, None];
    match std::env::args().nth(1).as_deref() {
        None if has_display && cfg!(feature = "window") => Ok(program().run(["football", "drive", "--car", "0"])),
        None | Some("match") => rehearsal::show(),
        Some(_) => Ok(program().main()),
    }
}
