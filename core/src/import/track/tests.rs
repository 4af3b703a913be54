use super::*;
use crate::math::Vec3;
use crate::vec3;
use core::f64::consts::TAU;
use std::string::ToString;

const HEADER: &str = "x_m,y_m,w_tr_right_m,w_tr_left_m";

/// A file of `count` rows, each made from the share of the way round.
fn file(header: &str, count: usize, row: impl Fn(f64) -> Vec<f64>) -> String {
    let line = |index| row(index as f64 / count as f64).iter().map(|cell| format!("{cell:.4}")).collect::<Vec<_>>();
    (0..count).fold(format!("{header}\n"), |text, index| text + &line(index).join(",") + "\n")
}

fn ring(count: usize) -> String {
    file(HEADER, count, |t| [1200.0 + 100.0 * (t * TAU).cos(), 100.0 * (t * TAU).sin(), 4.0, 6.0].into())
}

/// A figure of eight whose second pass through the middle is `rise` higher than its first.
fn eight(rise: f64) -> String {
    file(&format!("{HEADER},z_m"), 200, |t| {
        let angle = t * TAU;
        [200.0 * angle.cos(), 90.0 * (2.0 * angle).sin(), 5.0, 5.0, rise * (1.0 - angle.sin()) / 2.0].into()
    })
}

/// Two straights of 200 m, joined by half circles.
fn paper_clip(radius: f64, half_width: f64) -> String {
    let half = 200.0 + radius * TAU / 2.0;
    file(HEADER, 200, |t| {
        let (side, along) = (if t < 0.5 { 1.0 } else { -1.0 }, (t * 2.0 % 1.0) * half);
        let angle = (along - 200.0).max(0.0) / radius;
        let (x, y) = (along.min(200.0) - 100.0 + radius * angle.sin(), -radius * angle.cos());
        [x * side, y * side, half_width, half_width].into()
    })
}

fn build(text: &str) -> Track {
    Track::build(&Survey::from_csv(text).unwrap(), &TrackDef::default(), &Surface::built_in()).unwrap()
}

fn floats(point: Vec3) -> [f64; 3] {
    [point.x, point.y, point.z].map(Fx::to_f64)
}

/// The heights and surfaces of the triangles straight above and below a point.
fn layers(mesh: &Mesh, point: Vec3) -> Vec<(f64, u8)> {
    let [x, _, z] = floats(point);
    let hit = |(corners, &surface): (&[u32; 3], &u8)| {
        let [a, b, c] = corners.map(|corner| floats(mesh.vertices[corner as usize]));
        let area = |p: [f64; 3], q: [f64; 3]| (p[0] - x) * (q[2] - z) - (p[2] - z) * (q[0] - x);
        let weights = [area(b, c), area(c, a), area(a, b)];
        let whole: f64 = weights.iter().sum();
        let height = (weights[0] * a[1] + weights[1] * b[1] + weights[2] * c[1]) / whole;
        (whole.abs() > 1e-6 && weights.iter().all(|weight| weight / whole >= -1e-9)).then_some((height, surface))
    };
    mesh.triangles.iter().zip(&mesh.surfaces).filter_map(hit).collect()
}

/// Points 0.5 m above the ground along every barrier.
fn barrier_points(mesh: &Mesh) -> Vec<Vec3> {
    let triangles = mesh.triangles.iter().map(|corners| corners.map(|corner| mesh.vertices[corner as usize]));
    let upright = triangles.filter(|[_, b, c]| (b.x, b.z) == (c.x, c.z) && c.y > b.y + Fx::ONE);
    upright.flat_map(|[a, b, _]| [0, 1, 2].map(|third| a.lerp(b, Fx::ratio(third, 3)) + vec3!(0, 1.5, 0))).collect()
}

fn assert_road_is_clear(track: &Track) {
    let barriers = barrier_points(&track.mesh);
    assert!(barriers.len() > 100);
    for point in barriers {
        let road_below = |&(height, surface): &(f64, u8)| surface == 0 && (point.y.to_f64() - height).abs() < 3.0;
        assert!(!layers(&track.mesh, point).iter().any(road_below), "a barrier stands on the road at {point:?}");
    }
    for (section, share) in track.course.road.iter().flat_map(|section| [(section, fx!(0.03)), (section, fx!(0.97))]) {
        let point = section.left.lerp(section.right, share);
        let grass = |&(height, surface): &(f64, u8)| surface != 0 && (point.y.to_f64() - height).abs() < 3.0;
        assert!(!layers(&track.mesh, point).iter().any(grass), "grass grows on the road at {point:?}");
    }
}

#[test]
fn the_files_axes_and_widths_become_the_worlds() {
    let track = build(&ring(120));
    // The ring starts at its eastern point and heads north, which is −Z; its left is toward the middle.
    let start = track.course.road[0];
    assert!(start.left.distance(vec3!(1294, 0, 0)) < fx!(0.01), "{start:?}");
    assert!(start.right.distance(vec3!(1304, 0, 0)) < fx!(0.01), "{start:?}");
    assert!(track.course.checkpoints[0].pose.rotation.basis().z.distance(vec3!(0, 0, -1)) < fx!(0.001));
    assert_eq!(layers(&track.mesh, vec3!(1306, 0, 1)), [(0.0, 1)]);
    assert!((Survey::from_csv(&ring(120)).unwrap().length().to_f64() - 100.0 * TAU).abs() < 0.1);
}

#[test]
fn every_spelling_gives_the_same_survey() {
    let clean = ring(40);
    let by_cell = |change: &dyn Fn(Vec<&str>) -> String| {
        clean.lines().map(|line| change(line.split(',').collect()) + "\n").collect::<String>()
    };
    let german = clean.replace(',', ";").replace('.', ",");
    let spellings = [
        format!("\u{feff}# {}", clean.replace('\n', "\r\n")),
        format!("sep=;\n{german}"),
        german.replace("\n12", "\n1.2"),
        german.replace("\n12", "\n1\u{a0}2").replace('-', "−"),
        clean.replace(',', "\t").replace("\n12", "\n1,2"),
        clean.replace(',', "   "),
        clean.replace(',', " | "),
        clean.to_uppercase().replace("X_M", "X (m)"),
        format!("Ring, surveyed \"by hand,,\n,,,\n{},,,\n# the end\n", clean.replacen('\n', "\n\n", 3)),
        format!("{clean}{}\n", clean.lines().nth(1).unwrap()),
        format!("{clean}{}\n", clean.lines().take(3).collect::<Vec<_>>().join("\n")),
        by_cell(&|cells| [cells[3], cells[1], cells[0], cells[2]].join(",")),
        by_cell(&|cells| format!("\"{}\",", cells.join("\",\"").replace('.', ","))),
    ];
    let expected = Survey::from_csv(&clean).unwrap();
    for text in spellings {
        let survey = Survey::from_csv(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert!(survey.samples == expected.samples && survey.is_closed() && survey.warnings().is_empty(), "{text}");
    }
}

#[test]
fn a_bad_file_names_its_line_and_cause() {
    let bounds = "right_bound_x;right_bound_y;right_bound_z;left_bound_x;left_bound_y;left_bound_z";
    let cases = [
        ("0,0,5,5\n50,0,5,5\n".into(), "has no track header"),
        ("x_m,y_m,w_tr_right_m,w_left\n".into(), "line 1: the header lacks the column `w_tr_left_m`"),
        (format!("{HEADER},X_M\n"), "line 1: the header has the column `x_m` twice"),
        (format!("{HEADER}\n0,0,5,5\n0,0,5,5\n"), "its 2 rows cover 0.0 m"),
        (format!("Title\n{HEADER}\n0,0,5,5\n\n\n50,nan,5,5\n"), "line 6: y_m is `nan`"),
        (format!("{HEADER}\n0,0,5,5\n50,0,5\n"), "line 3: w_tr_left_m is empty"),
        (format!("{HEADER}\n0,5,0,5,5,5,5,5\n"), "line 2: the row has 8 cells"),
        (format!("{HEADER}\n#DIV/0!,0,5,5\n"), "line 2: x_m is `#DIV/0!`"),
        (format!("{HEADER}\n0,0,-5,5\n"), "line 2: w_tr_right_m is -5"),
        (format!("{HEADER},banking_rad\n0,0,5,5,12\n"), "line 2: banking_rad is 12"),
        (format!("{HEADER}\n5e6,0,5,5\n"), "line 2: x_m is 5000000"),
        (format!("{HEADER}\n0,0,5,5\n90,0,5,5\n50,0,5,5\n200,0,5,5\n"), "line 3: the track doubles back"),
        (format!("{bounds}\n0;0;0;0;9;0\n1,200;0;0;1,200;9;0\n"), "line 3: the comma in `1,200` may mark"),
    ];
    for (text, expected) in cases {
        let error = Survey::from_csv(&text).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
    let misspelt = file(&format!("{HEADER},bankng_rad"), 2, |t| [t * 99.0, 0.0, 5.0, 5.0, 0.1].into());
    assert!(Survey::from_csv(&misspelt).unwrap().warnings()[0].starts_with("the column `bankng_rad` is ignored"));
}

#[test]
fn banking_and_bounds_describe_the_same_road() {
    let (sine, cosine) = 0.3_f64.sin_cos();
    let centre = |t: f64| [100.0 * (t * TAU).cos(), 100.0 * (t * TAU).sin(), 5.0, 5.0, 0.3].into();
    let banked = build(&file(&format!("{HEADER},banking_rad"), 2500, centre));
    let edge = |t: f64, left: f64| {
        let radius = 100.0 - left * cosine;
        [radius * (t * TAU).cos(), radius * (t * TAU).sin(), left * sine]
    };
    let header = "right_bound_x,right_bound_y,right_bound_z,left_bound_x,left_bound_y,left_bound_z";
    let bounded = build(&file(header, 600, |t| [edge(t, -5.0), edge(t, 5.0)].concat()));
    for track in [banked, bounded] {
        let (height, surface) = layers(&track.mesh, vec3!(0.3, 0, 96))[0];
        assert!((height - 4.0 * sine / cosine).abs() < 0.03 && surface == 0, "{height}");
        assert!((track.grid[0].rotation.to_angles()[2].to_f64() - 0.3).abs() < 0.005);
    }
}

#[test]
fn nothing_stands_or_grows_on_the_road() {
    for text in [paper_clip(6.0, 5.0), paper_clip(6.0, 7.0), paper_clip(9.0, 5.0), eight(0.0), eight(6.0)] {
        assert_road_is_clear(&build(&text));
    }
}

#[test]
fn the_inside_of_a_tight_hairpin_has_no_hole() {
    let apex = "0,0,9,9\n100,0,9,9\n110,2,9,9\n116,9,9,9\n114,18,9,9\n106,23,9,9\n10,60,9,9\n";
    let mesh = build(&format!("{HEADER}\n{apex}")).mesh;
    for (x, y) in (180..220).flat_map(|x| (10..36).map(move |y| (x, y))) {
        let point = Vec3::new(Fx::ratio(x, 2), Fx::ZERO, Fx::ratio(-y, 2));
        assert!(!layers(&mesh, point).is_empty(), "{point:?}");
    }
}

#[test]
fn a_barrier_divides_roads_that_run_side_by_side() {
    let barriers = barrier_points(&build(&paper_clip(7.0, 5.0)).mesh);
    assert!((-70..70).all(|x| barriers.iter().any(|point| point.distance(Vec3::X * Fx::from_int(x)) < Fx::ONE)));
}

#[test]
fn a_bridge_keeps_its_barriers_and_a_step_is_reported() {
    let near_the_middle =
        |track: &Track| barrier_points(&track.mesh).iter().filter(|point| point.x.hypot(point.z) < fx!(11.5)).count();
    let [level, step, bridge] = [0.0, 1.0, 6.0].map(|rise| build(&eight(rise)));
    assert!(near_the_middle(&level) == 0 && near_the_middle(&bridge) > 0);
    assert!(level.warnings.is_empty() && bridge.warnings.is_empty());
    assert!(step.warnings[0].starts_with("the track crosses itself at"), "{:?}", step.warnings);
}

#[test]
fn a_stage_has_road_before_its_start_and_after_its_finish() {
    let track = build(&format!("{HEADER}\n0,0,4,4\n250,0,4,4\n500,0,4,4\n"));
    let ends = [0, track.course.finish()].map(|index| track.course.checkpoints[index].pose.position);
    assert!(!track.course.closed && ends[0] == Vec3::ZERO && ends[1] == vec3!(500, 0, 0));
    assert_eq!(track.grid.len(), 32);
    for point in [track.grid[31].position, vec3!(800, 0, 1)] {
        assert_eq!(layers(&track.mesh, point)[0], (0.0, 0));
    }
    let two_laps = TrackDef { laps: 2, ..TrackDef::default() };
    let survey = Survey::from_csv(&format!("{HEADER}\n0,0,4,4\n500,0,4,4\n")).unwrap();
    assert_eq!(Track::build(&survey, &two_laps, &Surface::built_in()).unwrap_err().path, "laps");
}

#[test]
fn four_corners_make_a_circuit_and_a_wide_gap_does_not() {
    let is_closed = |text: &str| Survey::from_csv(text).unwrap().is_closed();
    assert!(is_closed(&format!("{HEADER}\n0,0,5,5\n200,0,5,5\n200,100,5,5\n0,100,5,5\n")));
    let cut = ring(200).lines().take(190).collect::<Vec<_>>().join("\n");
    assert!(!is_closed(&cut) && build(&cut).warnings[0].contains("set closed = true"));
}

#[test]
fn the_demo_circuits_grid_has_room_for_lorries() {
    let def = TrackDef { grid_slots: 128, ..TrackDef::default() };
    let track = Track::build(&Survey::demo(), &def, &Surface::built_in()).unwrap();
    assert!(track.warnings.is_empty() && track.course.closed && track.grid.len() == 128);
    for (index, slot) in track.grid.iter().enumerate() {
        let apart = |other: &Pose| {
            let gap = slot.to_local(other.position);
            gap.x.abs() > fx!(2.6) || gap.z.abs() > fx!(9)
        };
        assert!(track.grid[..index].iter().all(apart), "slot {index}");
        let (height, surface) = layers(&track.mesh, slot.position)[0];
        assert!((height - slot.position.y.to_f64()).abs() < 0.003 && surface == 0, "slot {index}");
    }
}

#[test]
fn the_racing_line_stays_on_the_road_and_is_straighter_than_its_middle() {
    let track = Track::build(&Survey::demo(), &TrackDef::default(), &Surface::built_in()).unwrap();
    let line: Vec<_> = track.route.racing_line().collect();
    assert!(line.iter().step_by(3).all(|&point| layers(&track.mesh, point)[0].1 == 0));
    // The integral of the curvature squared, which a racing line makes small.
    let bending = |three: &[Vec3]| {
        let [a, b] = [three[1] - three[0], three[2] - three[1]].map(|step| step.normalized().unwrap());
        a.cross(b).y.to_f64().powi(2) / three[0].distance(three[2]).to_f64()
    };
    let middle: Vec<_> = track.course.road.iter().map(RoadSection::centre).collect();
    let [line, middle] = [line, middle].map(|points| points.windows(3).map(bending).sum::<f64>());
    assert!(line < 0.75 * middle, "{line} against {middle}");
}

#[test]
fn gates_placed_by_hand_face_along_their_course() {
    let gate = |position| CheckpointDef { position, ..CheckpointDef::default() };
    let corners = [vec3!(0, 0, 0), vec3!(0, 0, 100), vec3!(100, 0, 100)];
    let def = CourseDef { closed: false, checkpoint: corners.map(gate).into(), ..CourseDef::default() };
    let (course, route) = def.build().unwrap();
    let heading = |gate: &Checkpoint| gate.pose.rotation.to_angles()[0].to_degrees().round();
    assert_eq!(course.unwrap().checkpoints.iter().map(heading).collect::<Vec<_>>(), [0, 45, 90]);
    assert!(route.racing_line().last().unwrap().x > fx!(120));
    assert!(route.racing_line().any(|point| point.distance(corners[1]) < fx!(6)));

    let there_and_back = CourseDef { checkpoint: def.checkpoint[..2].into(), ..CourseDef::default() };
    assert!(there_and_back.build().unwrap_err().to_string().starts_with("checkpoint[0] has no clear way"));
}
