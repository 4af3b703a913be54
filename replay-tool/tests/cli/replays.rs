//! `inspect`, `diff`, `export` and `plot`.

use crate::{DRIVE, Folder};

#[test]
fn inspect_describes_a_recording_whole_or_cut() {
    let folder = Folder::with_a_drive();
    let whole = folder.read("drive.rwr");
    folder.write("cut.rwr", &whole[..whole.len() - 1]);
    for (file, complete) in [("drive.rwr", true), ("cut.rwr", false)] {
        let found = folder.run(&format!("inspect {file} --json"), 0).json();
        assert_eq!([&found["ticks"], &found["format"], &found["tick_rate"]], [240, 1, 60]);
        assert_eq!(found["complete"], complete);
    }
}

#[test]
fn diff_names_the_first_tick_and_says_that_the_inputs_differed() {
    let folder = Folder::with_a_drive();
    folder.write("other.toml", DRIVE.replace("STEER", "0.2"));
    folder.run("run other.toml --thin --record other.rwr", 0);
    assert!(folder.run("diff drive.rwr drive.rwr --json", 0).json()["tick"].is_null());
    assert!(folder.run("diff drive.rwr other.rwr", 2).stderr.contains("--against"));
    let found = folder.run("diff drive.rwr other.rwr --against other.toml --json", 1).json();
    assert_eq!((&found["tick"], &found["cause"]), (&121.into(), &"inputs".into()));
    let text = folder.run("diff drive.rwr other.rwr --against other.toml", 1).stdout;
    assert!(text.contains("tick 121") && text.contains("inputs[0].steer") && text.contains("cars[0]."), "{text}");
}

#[test]
fn an_export_equals_what_the_run_wrote_and_a_window_includes_both_ends() {
    let folder = Folder::new();
    folder.write("crash.toml", DRIVE.replace("STEER", "0") + "[[box]]\nsize = [9, 4, 1]\nposition = [0, 2, 12]\n");
    folder.run("run crash.toml --record crash.rwr --telemetry run.csv --events run.jsonl", 0);
    folder.run("export crash.rwr --telemetry export.csv --events export.jsonl", 0);
    assert_eq!(folder.text("export.csv"), folder.text("run.csv"));
    assert_eq!(folder.text("export.jsonl"), folder.text("run.jsonl"));
    assert!(folder.text("run.jsonl").contains(r#""kind":"collision""#));
    let window = folder.run("export crash.rwr --from 1 --to 1.499 --telemetry -", 0).stdout;
    assert!(window.lines().skip(1).eq(folder.text("run.csv").lines().skip(61).take(31)));
}

#[test]
fn a_plot_is_a_png_or_an_svg_in_which_names_stay_text() {
    let folder = Folder::with_a_drive();
    folder.write("R&D.rwr", folder.read("drive.rwr"));
    folder.run("plot drive.rwr --out new/one.PNG", 0);
    assert!(folder.read("new/one.PNG").starts_with(b"\x89PNG"));
    folder.run("plot R&D.rwr drive.rwr --out two.svg", 0);
    let svg = folder.text("two.svg");
    for title in ["Speed, km/h", "Throttle, %", "Brake, %", "Time behind R&amp;D.rwr, car 0, s", "drive.rwr, car 0"] {
        assert!(svg.contains(&format!("<title>{title}</title>")), "{title}");
    }
    assert!(!svg.contains("NaN") && !svg.contains("font"));
}

#[test]
fn a_parked_car_or_a_single_tick_can_be_plotted() {
    let folder = Folder::new();
    folder.write("parked.toml", "seconds = 1\n[[plane]]\n[[car]]\nmodel = 'coupe'");
    folder.run("run parked.toml --record parked.rwr", 0);
    for window in ["--from 0", "--from 0.5 --to 0.5"] {
        folder.run(&format!("plot parked.rwr parked.rwr {window} --out parked.svg"), 0);
        assert!(folder.text("parked.svg").contains("<title>Time, s</title>"));
    }
}

#[test]
fn exported_sound_lasts_as_long_as_asked_and_grows_with_the_throttle() {
    let folder = Folder::new();
    folder.write("rev.toml", "seconds = 4\n[[plane]]\n[[car]]\nmodel = 'sedan'\nscript = [{ at = 2, throttle = 1 }]");
    folder.run("run rev.toml --record rev.rwr", 0);
    folder.run("export rev.rwr --from 1 --to 3 --wav rev.wav", 0);
    let wav = hound::WavReader::open(folder.path("rev.wav")).unwrap();
    assert_eq!((wav.duration(), wav.spec().channels), (2 * wav.spec().sample_rate, 2));
    let samples: Vec<f64> = wav.into_samples::<i16>().map(|sample| sample.unwrap().into()).collect();
    let power = |part: &[f64]| part.iter().map(|sample| sample * sample).sum::<f64>() / part.len() as f64;
    let (idling, pulling) = samples.split_at(samples.len() / 2);
    assert!(power(idling) > 1e4 && power(pulling) > 2.0 * power(idling), "{} {}", power(idling), power(pulling));
}

#[test]
#[cfg(all(target_os = "linux", feature = "window"))]
fn without_a_display_the_window_says_so_and_leaves_no_file() {
    let folder = Folder::new();
    // The second is malformed, so that opening it fails before any connection is tried.
    for display in ["", "nonsense"] {
        let mut command = folder.command("drive --screenshot frame.png");
        let output = command.env("DISPLAY", display).env_remove("WAYLAND_DISPLAY").output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && said.contains("--headless") && !said.contains("panicked"), "{said}");
        assert_eq!(folder.path("").read_dir().unwrap().count(), 0);
    }
}
