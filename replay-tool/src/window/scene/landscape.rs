//! Fields and trees around a track that has no ground of its own. They lie beyond its barriers, and are not solid.

use super::batch::Finish;
use super::level::{Level, grass};
use macroquad::prelude::*;
use rewheel_core::geometry::Grid;
use rewheel_core::math::Random;
use rewheel_core::world::World;
use rewheel_core::world::race::Course;
use std::f32::consts::TAU;

/// How far the fields reach beyond the track, in m.
const MARGIN: f32 = 700.0;
const CELLS: u32 = 110;
/// The most points of the level that heights are taken from.
const MOST_SAMPLES: usize = 3000;
const TREES: usize = 900;
/// No tree stands nearer than this to any of those points, in m.
const CLEARING: f32 = 14.0;

pub(super) fn add(level: &mut Level, course: &Course, world: &World) {
    if course.road.is_empty() {
        return;
    }
    let meshes = world.definitions().content().level.meshes.iter().flat_map(|mesh| &mesh.vertices);
    let road = course.road.iter().flat_map(|section| [&section.left, &section.right]);
    let points: Vec<_> = meshes.chain(road).map(|&point| level.shown(point)).collect();
    let samples: Vec<_> = points.iter().copied().step_by(points.len().div_ceil(MOST_SAMPLES) | 1).collect();
    let [low, high] = samples.iter().fold([samples[0]; 2], |[low, high], &it| [low.min(it), high.max(it)]);
    let corner = low.xz() - MARGIN;
    let cell = ((high - low).xz() + 2.0 * MARGIN) / CELLS as f32;

    let point = |index: u32| {
        let place = corner + cell * vec2((index % (CELLS + 1)) as f32, (index / (CELLS + 1)) as f32);
        vec3(place.x, height(&samples, place, cell.length()), place.y)
    };
    let ground = Grid { columns: CELLS + 1, rows: CELLS + 1, cells: (0..(CELLS + 1).pow(2)).map(point).collect() };
    level.add_sheet(&ground, |_, _| grass());

    let mut random = Random::new(1);
    for _ in 0..TREES {
        let beside = samples[random.below(samples.len() as u32) as usize].xz();
        let mut unit = || random.unit().to_f32();
        let place = beside + Vec2::from_angle(unit() * TAU) * (CLEARING + 160.0 * unit().powi(2));
        let cells = (place - corner) / cell;
        let at = |x: u32, z: u32| ground.cells[((cells.y as u32 + z) * ground.columns + cells.x as u32 + x) as usize].y;
        if samples.iter().all(|sample| sample.xz().distance(place) > CLEARING) {
            let [near, far] = [0, 1].map(|z| at(0, z).lerp(at(1, z), cells.x.fract()));
            add_tree(level, vec3(place.x, near.lerp(far, cells.y.fract()), place.y), 7.0 + 7.0 * unit(), unit());
        }
    }
}

/// The mean of the samples by their nearness, but below all within `reach`, and rising into hills far from them.
fn height(samples: &[Vec3], place: Vec2, reach: f32) -> f32 {
    let mut sum = 0.0;
    let mut weights = 0.0;
    let mut ceiling = f32::MAX;
    let mut nearest = f32::MAX;
    for sample in samples {
        let squared = sample.xz().distance_squared(place);
        let weight = (100.0 / (squared + 100.0)).powi(2);
        sum += weight * sample.y;
        weights += weight;
        nearest = nearest.min(squared);
        if squared < (reach + CLEARING).powi(2) {
            ceiling = ceiling.min(sample.y);
        }
    }
    let hills = 1.0 + 0.5 * (place.x / 130.0).sin() + 0.5 * (place.y / 170.0 + place.x / 410.0).cos();
    (sum / weights + 0.07 * (nearest.sqrt() - 120.0).clamp(0.0, MARGIN) * hills).min(ceiling) - 0.3
}

fn add_tree(level: &mut Level, foot: Vec3, height: f32, shade: f32) {
    const SIDES: usize = 7;
    let leaves = Finish::matt([40 + (34.0 * shade) as u8, 88 + (26.0 * shade) as u8, 50]);
    let cones = [(-0.2, 0.5, 0.05, Finish::matt([88, 66, 48])), (0.16, 0.75, 0.27, leaves), (0.45, 1.0, 0.19, leaves)];
    for (bottom, top, radius, finish) in cones {
        let rim = |side: usize| {
            let (sine, cosine) = (TAU * (side as f32 / SIDES as f32 + shade)).sin_cos();
            foot + vec3(sine * radius, bottom, cosine * radius) * height
        };
        (0..SIDES).for_each(|side| level.polygon(&[foot + Vec3::Y * top * height, rim(side), rim(side + 1)], finish));
    }
}
