use super::*;
use crate::math::{Basis, Fx, Pose, Quat, Random, Vec3};
use crate::work::Meter;
use crate::{fx, vec3};
use alloc::vec;
use alloc::vec::Vec;

fn random_point(random: &mut Random, reach: Fx) -> Vec3 {
    [(); 3].map(|()| random.between(-reach, reach)).into()
}

fn cast(level: &Level, origin: Vec3, direction: Vec3) -> Option<(Strike, u8)> {
    let index = LevelIndex::new(level, 9).unwrap();
    Scenery { level, index: &index, work: &Meter::default() }.cast(&Ray::new(origin, direction, fx!(500)))
}

fn hull(points: Vec<Vec3>) -> Result<Convex, crate::Invalid> {
    Convex::new(&Part::new(Shape::Hull { points }, Pose::IDENTITY))
}

#[test]
fn the_tree_finds_all_that_a_full_search_finds() {
    let mut random = Random::new(3);
    let mut random_box = || Bounds::around(random_point(&mut random, fx!(40)), random_point(&mut random, fx!(6)).abs());
    for count in [0, 1, 4, 5, 7, 333] {
        let boxes: Vec<Bounds> = (0..count).map(|_| random_box()).collect();
        let tree = Tree::new(count, |item| Some(boxes[item as usize]));
        for query in (0..50).map(|_| random_box()).chain(boxes.iter().copied()) {
            let mut found = Vec::new();
            tree.near(&query, &Meter::default(), |item| {
                found.extend(boxes[item as usize].overlaps(&query).then_some(item as usize))
            });
            found.sort_unstable();
            assert_eq!(found, (0..count).filter(|&item| boxes[item].overlaps(&query)).collect::<Vec<_>>());
        }
    }
}

#[test]
fn the_hull_of_a_filled_turned_cube_is_that_cube() {
    let (mut random, turn) = (Random::new(5), Quat::from_angles(fx!(0.3), fx!(0.7), fx!(1.1)));
    let corner = |bits: i32| Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { Fx::ONE } else { -Fx::ONE }));
    let points = (0..8).map(corner).chain((0..900).map(|_| random_point(&mut random, fx!(0.99))));
    let convex = hull(points.map(|point| turn.rotate(point)).collect()).unwrap();
    let figure = convex.placed(Vec3::ZERO, &Basis::IDENTITY);
    let (mut edges, mut polygon) = (0, Polygon::default());
    figure.for_each_edge(|_| edges += 1);
    assert_eq!((figure.face_count(), edges), (6, 12));
    for face in 0..6 {
        figure.face(face, &mut polygon);
        let [a, b, c, _] = polygon.corners[..] else { panic!("not a quadrilateral") };
        assert!((b - a).cross(c - b).dot(polygon.normal) > fx!(3.99), "wound the wrong way");
        assert!((figure.span(polygon.normal).1 - Fx::ONE).abs() < fx!(0.0001));
    }
}

#[test]
fn a_flat_or_empty_hull_is_refused() {
    let square = vec![vec3!(0, 0, 0), vec3!(1, 0, 0), vec3!(0, 0, 1), vec3!(1, 0.0001, 1)];
    for points in [vec![], vec![Vec3::X; 5], vec![Vec3::X, Vec3::Y], square] {
        assert!(hull(points).unwrap_err().problem.contains("flat or empty"));
    }
}

#[test]
fn rays_meet_each_kind_of_solid_at_its_surface() {
    let pyramid = vec![vec3!(1, 0, 1), vec3!(-1, 0, 1), vec3!(1, 0, -1), vec3!(-1, 0, -1), vec3!(0, 1, 0)];
    for (shape, height) in [
        (Shape::Box { size: vec3!(2, 3, 2) }, fx!(1.5)),
        (Shape::Sphere { radius: fx!(1) }, fx!(0.8)),
        (Shape::Capsule { radius: fx!(1), length: fx!(4) }, fx!(2.8)),
        (Shape::Hull { points: pyramid }, fx!(0.4)),
    ] {
        let solids = vec![Solid::new(Part::new(shape, Pose::at(vec3!(90000, 0, 0))), 3)];
        let level = Level { solids, ..Level::default() };
        let (strike, surface) = cast(&level, vec3!(90000.6, 10, 0), -Vec3::Y).unwrap();
        assert!((fx!(10) - strike.distance - height).abs() < fx!(0.00001) && surface == 3, "{strike:?}");
        assert!(cast(&level, vec3!(90001.1, 10, 0), -Vec3::Y).is_none());
        assert!(cast(&level, vec3!(90000.6, 10, 0), Vec3::Y).is_none());
    }
}

#[test]
fn no_ray_slips_between_the_triangles_of_a_terrain() {
    // A ramp that rises 1 m in 10 along z, painted in two halves along x.
    let heights = Grid { columns: 6, rows: 6, cells: (0..36).map(|cell| cell / 6 * 13107).collect() };
    let paint = Grid { columns: 2, rows: 1, cells: vec![1, 2] };
    let terrains = vec![Terrain { position: Vec3::ZERO, size: vec3!(10, 1, 10), heights, paint }];
    let (level, mut random) = (Level { terrains, ..Level::default() }, Random::new(9));
    for _ in 0..300 {
        let [x, z] = [(); 2].map(|()| Fx::from_int(random.below(9) as i32 - 4));
        let target = Vec3::new(x, (z + fx!(5)) / 10, z);
        let origin = target + random_point(&mut random, fx!(9)) + vec3!(0, 12, 0);
        let (strike, surface) = cast(&level, origin, target - origin).unwrap();
        assert!((strike.distance - origin.distance(target)).abs() < fx!(0.00001));
        assert!(x.is_zero() || surface == if x.is_negative() { 1 } else { 2 });
    }
}

#[test]
fn only_a_fold_makes_a_real_edge_and_only_on_its_outside() {
    let shared_edge = |drop: Fx| {
        let vertices = vec![vec3!(0, 0, 0), vec3!(0, 0, 1), vec3!(1, 0, 0), Vec3::new(fx!(-1), -drop, Fx::ZERO)];
        let mesh = Mesh::new(vertices, vec![[0, 1, 2], [0, 1, 3]], 0);
        let edges = mesh::MeshIndex::new(&mesh).triangle(&mesh, 0).real_edges;
        assert!(edges.has(1, true) && edges.has(2, false), "a border is always real");
        [edges.has(0, true), edges.has(0, false)]
    };
    assert_eq!([fx!(0.08), fx!(0.09), fx!(-0.09)].map(shared_edge), [[false, false], [true, false], [false, true]]);
}
