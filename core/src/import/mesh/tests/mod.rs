mod gltf;
mod obj;

use super::*;
use crate::geometry::Mesh;
use crate::math::{Pose, Quat};
use proptest::prelude::*;
use std::string::ToString;

fn load_as(name: &str, bytes: impl AsRef<[u8]>, selection: &Selection) -> Result<Model, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    Model::load(&folder.path().join(name), selection).map_err(|error| error.to_string())
}

fn load_under(edition: Edition, name: &str, bytes: impl AsRef<[u8]>) -> Model {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    Model::load_in(&folder.path().join(name), &Selection::default(), edition).unwrap()
}

fn baked(model: &Model, placements: &[Placement]) -> (Mesh, CleanUp) {
    let mut builder = MeshBuilder::default();
    let surface = |material: Option<&str>| u8::from(material == Some("Lawn"));
    placements.iter().for_each(|placement| builder.add(model, placement, surface).unwrap());
    builder.finish()
}

fn area(model: &Model) -> f64 {
    let corners = model.triangles.iter().map(|corners| corners.map(|corner| model.vertices[corner as usize]));
    corners.map(|[a, b, c]| (b - a).cross(c - a).length().to_f64() / 2.0).sum()
}

/// The bounds, to a millimetre.
fn extent(model: &Model) -> [[f64; 3]; 2] {
    model.bounds().map(|corner| <[Fx; 3]>::from(corner).map(|part| (part.to_f64() * 1000.0).round() / 1000.0))
}

fn square(side: f64) -> Model {
    let corners = [[-1.0, 0.0, -1.0], [-1.0, 0.0, 1.0], [1.0, 0.0, 1.0], [1.0, 0.0, -1.0]];
    Model::from_slices(&corners.map(|corner| corner.map(|part| part * side / 2.0)), &[0_u8, 1, 2, 0, 2, 3]).unwrap()
}

#[test]
fn turned_tiles_share_their_edges_far_from_the_origin() {
    let placements = [0, 1, 2, 3].map(|tile| {
        let position = Vec3::new(fx!(150000.0019), Fx::ZERO, Fx::from_int(10 * tile));
        Placement::at(Pose::new(position, Quat::from_angles(Fx::HALF_PI * tile, Fx::ZERO, Fx::ZERO)))
    });
    let (mesh, clean_up) = baked(&square(10.0), &placements);
    assert_eq!((mesh.vertices.len(), mesh.triangles.len(), clean_up.welded), (10, 8, 6));
}

#[test]
fn triangles_of_a_millimetre_and_of_two_kilometres_both_stay() {
    let sliver =
        Model::from_slices(&[[0.0, 0.0, 0.0], [2000.0, 0.0, 0.0], [900.0, 0.0, 0.001]], &[0_u8, 1, 2]).unwrap();
    for model in [square(0.001), square(2000.0), sliver] {
        assert_eq!(baked(&model, &[Placement::default()]).1.dropped(), 0);
    }
}

#[test]
fn z_up_and_scale_apply_before_the_pose() {
    let model = Model::from_slices(&[[100.0, 200.0, 300.0]; 3], &[0_u8, 1, 2]).unwrap();
    let placement = Placement { up: Up::Z, scale: Vec3::splat(fx!(0.25)), pose: Pose::at(Vec3::Y) };
    assert_eq!(model.placed_vertices(&placement).unwrap()[0], Vec3::new(fx!(25), fx!(76), fx!(-50)));
}

#[test]
fn bad_slices_and_far_placements_are_errors() {
    let cause = |result: Result<Model, ImportError>| result.unwrap_err().cause;
    assert!(cause(Model::from_slices(&[[0.0; 3]; 3], &[0_u8, 1])).contains("three for each"));
    assert!(cause(Model::from_slices(&[[0.0; 3]; 3], &[0_u8, 1, 3])).contains("vertex 3"));
    assert!(cause(Model::from_slices(&[[f32::NAN; 3]; 3], &[0_u8, 1, 2])).contains("NaN"));
    for scale in [fx!(1000), Fx::MAX] {
        let placement = Placement { scale: Vec3::splat(scale), ..Placement::default() };
        assert!(square(2000.0).placed_vertices(&placement).unwrap_err().cause.contains("outside the world"));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(7), ..Default::default() })]

    #[test]
    fn a_star_keeps_its_area_however_concave(radii in prop::collection::vec(1.0..20.0_f64, 4..60), flip: bool) {
        let step = std::f64::consts::TAU / radii.len() as f64 * if flip { -1.0 } else { 1.0 };
        let point = |(at, radius): (usize, &f64)| [radius * (step * at as f64).cos(), radius * (step * at as f64).sin(), 3.0];
        let vertices: Vec<_> = radii.iter().enumerate().map(point).map(|point| vertex(point).unwrap()).collect();
        let mut model = Model { vertices, ..Model::default() };
        polygon::triangulate(&(0..radii.len() as u32).collect::<Vec<_>>(), &model.vertices, &mut model.triangles);
        let wedges = radii.iter().zip(radii.iter().cycle().skip(1)).map(|(one, next)| one * next * step.sin().abs() / 2.0);
        prop_assert!((area(&model) - wedges.sum::<f64>()).abs() < 1e-4);
        prop_assert_eq!(model.triangles.len(), radii.len() - 2);
    }

    #[test]
    fn welding_finds_a_near_vertex_across_any_cell_wall(bits: [i32; 3], near in [-1000..1000_i64, -1000..1000, -1000..1000]) {
        let point = Vec3::from(bits.map(|bits| Fx::from_bits(bits.into())));
        let mut welder = weld::Welder::default();
        let others = [point + Vec3::from(near.map(|step| Fx::from_bits(step << 10))), point + Vec3::X * fx!(0.0003)];
        prop_assert_eq!([point, others[0], others[1]].map(|point| welder.index_of(point)), [0, 0, 1]);
    }
}
