//! `course`, and `plot` of a level.

use crate::Folder;

const LEVEL: &str = "physics = 2\nseconds = 90\n[[plane]]\n";

#[test]
fn a_driven_lap_becomes_a_course_that_the_ai_finishes() {
    let folder = Folder::new();
    let circling = "[[car]]\nmodel = 'sedan'\nscript = [{ at = 0, cruise = 12, steer = 0.12 }]\n";
    folder.write("lap.toml", [LEVEL, circling].concat());
    folder.run("run lap.toml --record lap.rwr", 0);
    for (flags, is_closed) in [("", true), (" --stage --to 15", false)] {
        let course = folder.run(&format!("course lap.rwr{flags}"), 0).stdout;
        assert_eq!(course.contains("closed = false"), !is_closed, "{course}");
        folder.write("race.toml", [LEVEL, "[[car]]\nmodel = 'coupe'\n", &course].concat());
        let race = folder.run("run race.toml --json", 0);
        assert_eq!((&race.json()["cars"][0]["finished"], &race.stderr[..]), (&true.into(), ""));
    }
    assert!(folder.run("course lap.rwr --to 2", 2).stderr.contains("that a course needs"));
}

#[test]
fn a_map_shows_a_surface_where_its_coordinates_say() {
    let folder = Folder::new();
    let patch = "[[box]]\nsize = [40, 1, 40]\nposition = [30, 0, -30]\nsurface = 'grass'\n";
    folder.write("yard.toml", [LEVEL, patch].concat());
    folder.run("plot yard.toml --out map.png --area=-50,-50,50,50", 0);
    let map = tiny_skia::Pixmap::decode_png(&folder.read("map.png")).unwrap();
    let is_green = |across: u32, down: u32| {
        let pixel = map.pixel(map.width() * across / 100, map.height() * down / 100).unwrap();
        pixel.green() > pixel.red().saturating_add(15)
    };
    // +X is to the right and +Z down.
    assert_eq!([is_green(77, 22), is_green(27, 22), is_green(77, 72)], [true, false, false]);
}
