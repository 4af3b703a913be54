//! Dents a car's mesh of 100,000 vertices: `cargo bench -p rewheel-bench --bench dents`.

use rewheel_core::damage::Dent;
use rewheel_core::vehicle::DamageDef;
use rewheel_core::view::DentedMesh;
use rewheel_tests::vec3;
use std::f64::consts::{PI, TAU};
use std::hint::black_box;
use std::time::Instant;

/// Vertices round the body, and along it.
const GRID: [u32; 2] = [250, 400];
/// Half the body's width, height and length, in m.
const HALF_SIZE: [f64; 3] = [0.9, 0.6, 2.2];
const REPEATS: usize = 101;

/// A point on an ellipsoid of a car's size, by its share of the way round and along.
fn on_body(round: f64, along: f64) -> [f64; 3] {
    let ((across, z), (x, y)) = ((PI * along).sin_cos(), (TAU * round).sin_cos());
    [x * across * HALF_SIZE[0], y * across * HALF_SIZE[1], z * HALF_SIZE[2]]
}

/// Dents that wind round the body from nose to tail, each pushing toward its middle by the share `depth` of the way.
fn dents(count: usize, depth: f64) -> Vec<Dent> {
    let dent = |index: usize| {
        let centre = on_body(index as f64 * 0.382, (index as f64 + 0.5) / Dent::MAX_COUNT as f64);
        Dent { centre: vec3(centre), push: vec3(centre.map(|part| -part * depth)) }
    };
    (0..count).map(dent).collect()
}

fn report(name: &str, mut job: impl FnMut(usize)) {
    let time = |repeat| {
        let start = Instant::now();
        job(repeat);
        start.elapsed().as_secs_f64() * 1000.0
    };
    let mut times: Vec<f64> = (0..REPEATS).map(time).collect();
    times.sort_by(f64::total_cmp);
    println!("{name:<24} {:>8.3} {:>8.3}", times[0], times[REPEATS / 2]);
}

fn main() {
    let [columns, rows] = GRID;
    let vertex = |index: u32| {
        on_body(f64::from(index % columns) / f64::from(columns), f64::from(index / columns) / f64::from(rows - 1))
    };
    let vertices: Vec<[f32; 3]> = (0..columns * rows).map(|index| vertex(index).map(|part| part as f32)).collect();
    let quad = |at: u32| {
        let beside = at - at % columns + (at + 1) % columns;
        [[at, beside, at + columns], [beside, beside + columns, at + columns]]
    };
    let triangles: Vec<[u32; 3]> = (0..columns * (rows - 1)).flat_map(quad).collect();
    let index = || DentedMesh::new(vertices.iter().copied()).expect("the vertices are finite");
    let (mut mesh, def) = (index(), DamageDef::default());

    println!("{} vertices, {} triangles. The target for a dent is 2 ms.", vertices.len(), triangles.len());
    println!("{:<24} {:>8} {:>8}", "ms", "least", "median");
    for (name, count) in [("one dent", 1), ("16 dents all over", Dent::MAX_COUNT)] {
        // The depth alternates, because the same dents again would cost nothing.
        let depths = [0.1, 0.15].map(|depth| dents(count, depth));
        report(name, |repeat| assert!(mesh.dent(depths[repeat % 2].iter().copied(), &def)));
    }
    report("normals", |_| assert!(black_box(mesh.normals(&triangles)).is_ok()));
    report("bounds", |_| assert!(black_box(mesh.bounds()).is_some()));
    report("building the index", |_| drop(black_box(index())));
}
