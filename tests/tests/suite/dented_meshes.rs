//! Denting a game's mesh.

use proptest::prelude::*;
use rewheel_core::damage::Dent;
use rewheel_core::vehicle::{CarDef, DamageDef};
use rewheel_core::view::{DentedMesh, Vector};
use rewheel_core::world::{CarId, Command};
use rewheel_tests::{Scene, assert_near, at, controls, distance, floats, fx, vec3};

/// A square of 2 m in the plane z = `z` about the Z axis, with `side`² vertices.
fn sheet(side: u32, z: f32) -> Vec<[f32; 3]> {
    let place = |index: u32| index as f32 / (side - 1) as f32 * 2.0 - 1.0;
    (0..side * side).map(|index| [place(index % side), place(index / side), z]).collect()
}

fn bits(mesh: &DentedMesh) -> Vec<[u32; 3]> {
    mesh.positions().iter().map(|&at| <[f32; 3]>::from(at).map(f32::to_bits)).collect()
}

fn place(point: Vector) -> [f64; 3] {
    <[f32; 3]>::from(point).map(f64::from)
}

fn inward(depth: f64) -> Dent {
    Dent { centre: vec3([0.0; 3]), push: vec3([0.0, 0.0, -depth]) }
}

#[test]
fn a_crash_dents_the_nose_and_a_repair_returns_every_vertex_exactly() {
    let mut mesh = DentedMesh::new([sheet(40, 2.3), sheet(40, -0.0)].concat()).unwrap();
    let scene = Scene::flat().car(CarDef::built_in("sedan").unwrap(), at([0.0; 3]), 20.0);
    let (rest, mut drive) = (mesh.clone(), scene.block([20.0, 4.0, 1.0], [0.0, 2.0, 5.0]).drive());
    let car = drive.hold(0.5, controls()).car(0);
    assert!(mesh.dent(car.dents(), &car.def().damage));
    assert!(mesh.positions()[..1600].iter().any(|at| at.z < 2.2));
    assert_eq!(bits(&mesh)[1600..], bits(&rest)[1600..], "the middle of the car is out of reach");
    assert!(!mesh.dent(car.dents(), &car.def().damage), "the same dents change nothing");

    let car = drive.order(Command::Repair(CarId::at_start(0))).car(0);
    assert!(mesh.dent(car.dents(), &car.def().damage));
    assert_eq!(bits(&mesh), bits(&rest));
}

#[test]
fn dents_add_up_to_the_limit_and_without_one_beyond_it() {
    let (mut mesh, mut def) = (DentedMesh::new(sheet(21, 0.0)).unwrap(), DamageDef::default());
    mesh.dent([inward(0.5); 3], &def);
    assert_near(mesh.bounds().unwrap()[0].z.into(), -0.75, 1e-6);
    def.dent_limit = fx(0.0);
    mesh.dent([inward(0.5); 3], &def);
    assert_near(mesh.bounds().unwrap()[0].z.into(), -1.5, 1e-6);
}

#[test]
fn normals_lean_into_a_dent() {
    let mut mesh = DentedMesh::new([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]).unwrap();
    mesh.dent([inward(0.5)], &DamageDef::default());
    // The plane through (0, 0, −½), (1, 0, 0) and (0, 1, 0).
    let expected = [-0.5, -0.5, 1.0].map(|part: f64| part / 1.5f64.sqrt());
    assert!(distance(place(mesh.normals(&[[0, 1, 2]]).unwrap()[0]), expected) < 1e-6);
}

#[test]
fn a_broken_mesh_is_refused_and_an_empty_one_is_not() {
    assert_eq!(DentedMesh::new([[0.0; 3], [f32::NAN; 3]]).unwrap_err().path, "vertices[1]");
    let mut empty = DentedMesh::new([[0.0f32; 3]; 0]).unwrap();
    assert!(!empty.dent([inward(0.5)], &DamageDef::default()) && empty.bounds().is_none());
    assert_eq!(empty.normals(&[[0, 1, 2]]).unwrap_err().path, "triangles[0]");
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(16))]

    /// The larger meshes are split between threads.
    #[test]
    fn the_index_gives_what_denting_each_vertex_would_whatever_came_before(
        side in 2u32..200,
        dents in prop::collection::vec((prop::array::uniform3(-1.0..1.0), prop::array::uniform3(-0.2..0.2)), 0..5),
    ) {
        let dents: Vec<_> = dents.into_iter().map(|(centre, push)| Dent { centre: vec3(centre), push: vec3(push) }).collect();
        let (rest, mut def) = (sheet(side, 0.0), DamageDef::default());
        (def.dents.radius, def.dent_limit) = (Some(fx(0.6)), fx(0.0));
        let mut mesh = DentedMesh::new(rest.clone()).unwrap();
        mesh.dent([inward(0.3)], &def);
        mesh.dent(dents.clone(), &def);
        for (rest, &got) in rest.iter().map(|rest| rest.map(f64::from)).zip(mesh.positions()) {
            let share = |dent: &Dent| (1.0 - (distance(rest, floats(dent.centre)) / 0.6).powi(2)).max(0.0).powi(2);
            let moved = |axis: usize| dents.iter().map(|dent| floats(dent.push)[axis] * share(dent)).sum::<f64>();
            prop_assert!(distance(place(got), [0, 1, 2].map(|axis| rest[axis] + moved(axis))) < 1e-5);
        }
    }
}
