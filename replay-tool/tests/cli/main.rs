//! Tests of the `rewheel` program, from outside.

mod content;
mod internet;
mod levels;
mod matches;
mod namespaces;
mod outputs;
mod ranking;
mod replays;
mod running;
mod tuning;
mod verifying;

use serde_json::Value;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

/// A car that accelerates, then steers by as much as `STEER` says, for four seconds.
const DRIVE: &str = "seconds = 4\n[[plane]]\n[[car]]\nmodel = 'coupe'\n\
                     script = [{ at = 0, throttle = 1 }, { at = 2, steer = STEER }]\n";

/// An empty folder in which the program runs.
struct Folder(tempfile::TempDir);

/// What the program printed.
struct Printed {
    stdout: String,
    stderr: String,
}

impl Printed {
    /// Fails unless it exited with `status`, and did not panic.
    #[track_caller]
    fn of(output: Output, status: i32) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert!(
            output.status.code() == Some(status) && !stderr.contains("panicked"),
            "{}: {stdout}{stderr}",
            output.status
        );
        Self { stdout, stderr }
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `drive.toml` and its recording `drive.rwr`.
    fn with_a_drive() -> Self {
        let folder = Self::new();
        folder.write("drive.toml", DRIVE.replace("STEER", "0.1"));
        folder.run("run drive.toml --record drive.rwr", 0);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// `words` are split at spaces.
    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rewheel"));
        command.args(words.split(' ')).current_dir(self.0.path());
        command
    }

    /// Runs the program, which must exit with `status`.
    #[track_caller]
    fn run(&self, words: &str, status: i32) -> Printed {
        Printed::of(self.command(words).output().unwrap(), status)
    }
}
