//! The scenes that the benchmarks time. Tests run them too, so what is timed is known to be right.

use crate::{Scene, pose};
use rewheel_core::vehicle::Components;
use rewheel_core::world::Edition;

/// The side of a cell of the hills, in m.
pub const CELL: f64 = 2.0;
/// How far apart circling cars start, in m.
pub const SPACING: f64 = 28.0;
/// The speed that they circle at, in m/s.
pub const CIRCLING_SPEED: f64 = 9.0;
/// The angle of their front wheels.
pub const CIRCLING_STEER_DEG: f64 = 15.0;
/// The radius of the circle that a pile-up starts from, in m.
pub const PILE_UP_RADIUS: f64 = 25.0;

/// The height of the gentle hills, in m.
pub fn hill_height(x: f64, z: f64) -> f64 {
    0.5 * (x / 17.0).sin() * (z / 23.0).cos()
}

/// How many cells the hills have along each side, for so many cars: 200, or more if they need it.
pub fn hill_cells(cars: usize) -> u32 {
    200.max((((cars as f64).sqrt().ceil() + 2.0) * SPACING / CELL) as u32)
}

/// Gentle hills of asphalt, with so many cells along each side.
pub fn hills(cells: u32) -> Scene {
    hills_in(Edition::NEWEST, cells, CELL)
}

/// The same under any edition, with cells of any size in m.
fn hills_in(edition: Edition, cells: u32, cell: f64) -> Scene {
    let place = |index: f64| (index - f64::from(cells) / 2.0) * cell;
    Scene::empty_in(edition)
        .sheet([cells + 1; 2], |column, row| [place(column), hill_height(place(column), place(row)), place(row)])
        .with(|scene| scene.content.level.meshes[0].surfaces.fill(0))
}

/// The x and z at which each of so many circling cars starts.
pub fn circling_places(cars: usize) -> impl Iterator<Item = [f64; 2]> {
    let side = (cars as f64).sqrt().ceil() as usize;
    (0..cars).map(move |car| [car % side, car / side].map(|index| (index as f64 - (side - 1) as f64 / 2.0) * SPACING))
}

/// The x, z and heading in degrees at which each car of a pile-up starts. They aim a little to one side of the centre.
pub fn pile_up_places(cars: usize) -> impl Iterator<Item = [f64; 3]> {
    (0..cars).map(move |car| {
        let angle = std::f64::consts::TAU * car as f64 / cars as f64;
        [-PILE_UP_RADIUS * angle.sin(), -PILE_UP_RADIUS * angle.cos(), angle.to_degrees() + (car % 4) as f64 * 0.7]
    })
}

/// The centre of each 0.8 m crate of a heap: layers of five by five.
pub fn heap_places(crates: usize) -> impl Iterator<Item = [f64; 3]> {
    (0..crates).map(|index| {
        let [x, z] = [index % 5, index / 5 % 5].map(|place| (place as f64 - 2.0) * 0.9);
        [x, hill_height(x, z) + 0.45 + (index / 25) as f64 * 0.82, z]
    })
}

/// Adds a sedan with every aid on.
fn aided_car(scene: Scene, [x, z, heading]: [f64; 3], speed: f64) -> Scene {
    let aids = [Components::ABS, Components::TCS, Components::ESP];
    let helpers = [Components::STEERING_HELPER, Components::TRACTION_HELPER, Components::ANGULAR_DRAG];
    let all = aids.into_iter().chain(helpers).fold(Components::NONE, |all, aid| all | aid);
    let sedan = Edition::new(scene.content.physics).ok().and_then(|edition| edition.car("sedan")).expect("a sedan");
    scene.car(sedan, pose([x, hill_height(x, z) + 0.05, z], [heading, 0.0, 0.0]), speed).enable(all)
}

/// Cars on the hills, far enough apart to circle.
pub fn circling(cars: usize) -> Scene {
    circling_in(Edition::NEWEST, cars)
}

/// The same under any edition.
pub fn circling_in(edition: Edition, cars: usize) -> Scene {
    add_circling(hills_in(edition, hill_cells(cars), CELL), cars)
}

/// Eight circling cars on the same hills, cut into cells of a size in m.
pub fn circling_on_cells(cell: f64) -> Scene {
    add_circling(hills_in(Edition::NEWEST, (5.0 * SPACING / cell) as u32, cell), 8)
}

fn add_circling(hills: Scene, cars: usize) -> Scene {
    circling_places(cars).fold(hills, |scene, [x, z]| aided_car(scene, [x, z, 0.0], CIRCLING_SPEED))
}

/// One car that circles in a clearing, among crates that lie 4 m apart and soon sleep.
pub fn among_sleepers(crates: usize) -> Scene {
    let grid = (-20..=20).flat_map(|row| (-20..=20).map(move |column| [row, column].map(|at| f64::from(at) * 4.0)));
    let places = grid.filter(|[x, z]| x.hypot(*z) > SPACING).take(crates);
    places.fold(circling(1), |scene, [x, z]| scene.loose_box([0.8; 3], 20.0, [x, hill_height(x, z) + 0.42, z]))
}

/// Cars on the hills that face one spot.
pub fn pile_up(cars: usize) -> Scene {
    pile_up_places(cars).fold(hills(200), |scene, place| aided_car(scene, place, 0.0))
}

/// A pile-up with a heap of 20 kg crates on that spot.
pub fn crowd(cars: usize, crates: usize) -> Scene {
    heap_places(crates).fold(pile_up(cars), |scene, centre| scene.loose_box([0.8; 3], 20.0, centre))
}
