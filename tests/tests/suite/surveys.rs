//! Tracks from maps, loggers, spreadsheets and modelling programs, as physics 2 reads them.

use rewheel_core::import::track::{Survey, SurveyOptions, Track, TrackDef};
use rewheel_core::math::Random;
use rewheel_core::vehicle::Surface;
use rewheel_core::world::Edition;
use rewheel_tests::{assert_near, fx};
use std::f64::consts::TAU;

const RADIUS: f64 = 120.0;
/// The length of a degree to the north and to the east at 60° north, in m, from tables of the WGS 84 ellipsoid.
const DEGREE: [f64; 2] = [111_412.0, 55_800.0];

fn load_with(name: &str, text: &str, options: &SurveyOptions) -> Result<Survey, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    Survey::load_in(folder.path().join(name), Edition::Physics2, options).map_err(|error| error.to_string())
}

fn load(name: &str, text: &str) -> Result<Survey, String> {
    load_with(name, text, &SurveyOptions::default())
}

/// Points east and north in m, counter-clockwise, 100 to a lap.
fn ring(points: u32) -> impl Iterator<Item = [f64; 2]> {
    (0..points).map(|step| f64::from(step) / 100.0 * TAU).map(|angle| [RADIUS * angle.cos(), RADIUS * angle.sin()])
}

fn in_degrees(points: impl Iterator<Item = [f64; 2]>, line: impl Fn(f64, f64) -> String) -> String {
    points.map(|[east, north]| line(60.0 + north / DEGREE[0], 10.0 + east / DEGREE[1])).collect()
}

fn gpx(points: impl Iterator<Item = [f64; 2]>) -> String {
    let points = in_degrees(points, |lat, lon| format!("<trkpt lat='{lat}' lon='{lon}'><ele>412</ele></trkpt>\n"));
    format!("<?xml version='1.0'?>\n<gpx><trk><trkseg>\n{points}</trkseg></trk></gpx>")
}

fn build(survey: &Survey) -> Track {
    Track::build(survey, &TrackDef::default(), &Surface::built_in()).unwrap()
}

/// How far the road turns to the left at each of its sections, in radians.
fn turns(track: &Track) -> Vec<f64> {
    let middles: Vec<_> = track.course.road.iter().map(|section| section.left + section.right).collect();
    let turn = |three: &[rewheel_core::math::Vec3]| {
        let [before, after] = [three[1] - three[0], three[2] - three[1]];
        before.cross(after).y.atan2(before.dot(after)).to_f64()
    };
    middles.windows(3).map(turn).collect()
}

#[test]
fn a_ring_is_the_same_ring_from_every_kind_of_file() {
    let coordinates = in_degrees(ring(101), |lat, lon| format!(",[{lon},{lat}]"));
    let vertices: String = ring(100).map(|[east, north]| format!("v {east} 0 {}\n", -north)).collect();
    let edges: String = (1..=100).map(|from| format!("l {from} {}\n", from % 100 + 1)).collect();
    let rows: String = ring(100).map(|[east, north]| format!("{east},{north}\n")).collect();
    let files = [
        ("ring.geojson", format!(r#"{{"type": "Polygon", "coordinates": [[{}]]}}"#, &coordinates[1..])),
        ("ring.gpx", gpx(ring(100))),
        ("three-laps.gpx", gpx(ring(300))),
        ("logger.csv", format!("Latitude,Longitude\n{}", in_degrees(ring(100), |lat, lon| format!("{lat},{lon}\n")))),
        ("ring.obj", vertices + &edges),
        ("ring.csv", format!("Pos X,Pos Y\n{rows}")),
    ];
    for (name, text) in files {
        let survey = load(name, &text).unwrap();
        assert!(survey.is_closed() && (survey.length().to_f64() / (TAU * RADIUS) - 1.0).abs() < 0.003, "{name}");
        let track = build(&survey);
        assert!(turns(&track).iter().all(|turn| *turn > 0.0), "{name} is mirrored, or not smooth");
        let section = &track.course.road[0];
        assert_near(section.left.distance(section.right).to_f64(), 10.0, 0.01);
    }
}

#[test]
fn a_trace_is_one_lap_however_far_it_runs_on_past_its_start() {
    for points in 100..125 {
        let survey = load("lap.gpx", &gpx(ring(points))).unwrap();
        assert!(survey.is_closed(), "{points} points");
        assert_near(survey.length().to_f64(), TAU * RADIUS, 0.003 * TAU * RADIUS);
    }
}

#[test]
fn a_receivers_jitter_makes_no_bends() {
    let mut random = Random::new(3);
    let mut jitter = || f64::from(random.below(2001)) / 1000.0 - 1.0;
    let survey = load("lap.gpx", &gpx(ring(100).map(|point| point.map(|part| part + jitter())))).unwrap();
    let turns = turns(&build(&survey));
    let even = TAU / (turns.len() + 2) as f64;
    assert!(turns.iter().all(|turn| (0.0..2.0 * even).contains(turn)), "{turns:?}");
    assert_near(survey.length().to_f64(), TAU * RADIUS, 8.0);
}

#[test]
fn a_scale_multiplies_the_files_lengths_but_not_the_given_width() {
    let mut options = SurveyOptions::default();
    options.scale = fx(10.0);
    options.width = fx(7.0);
    for (header, row, width) in [("x,y", "", 7.0), ("x,y,width", ",1.2", 12.0)] {
        let survey = load_with("model.csv", &format!("{header}\n0,0{row}\n15,0{row}\n30,0{row}\n"), &options).unwrap();
        let section = &build(&survey).course.road[0];
        assert_near(survey.length().to_f64(), 300.0, 0.01);
        assert_near(section.left.distance(section.right).to_f64(), width, 0.01);
    }
}

#[test]
fn a_fault_names_its_place_and_cause() {
    let cases = [
        ("a.gpx", "<gpx><trk>\n<trkpt lat='60' lon='10'/>\n<trkpt lat='north' lon='10'/>", "a.gpx:3: lat is `north`"),
        ("a.gpx", "<gpx><wpt lat='60' lon='10'/></gpx>", "has no line in it"),
        (
            "a.geojson",
            r#"{"type": "LineString", "coordinates": [[0, 0], [5, 6700000]]}"#,
            "point 2 of line 1: the latitude",
        ),
        ("a.geojson", "{\n\"type\": LineString}", "a.geojson:2: is not GeoJSON"),
        ("a.obj", "v 0 0 0\nv 50 0 0\nl 1 3\n", "a.obj:3: "),
    ];
    for (name, text, expected) in cases {
        let error = load(name, text).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}
