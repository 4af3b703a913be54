//! The `rewheel` program.

fn main() -> std::process::ExitCode {
    rewheel::main(Default::default())
}
