//! Shape casts, overlaps, filters and names.

use crate::played::{Played, assert_within, newest};
use rewheel_core::body::Layers;
use rewheel_core::geometry::{Part, Ray, Shape};
use rewheel_core::math::{Pose, Quat, Random, Vec3};
use rewheel_core::world::{Body, BodyId, Filter, World};
use rewheel_tests::{Scene, at, distance, floats, fx, pose, vec3};

fn ball(radius: f64, centre: [f64; 3]) -> Part {
    Part::new(Shape::Sphere { radius: fx(radius) }, at(centre))
}

#[test]
fn casts_stop_where_geometry_says() {
    let world = newest(
        "plane = [{ position = [0, -10, 0] }]
        box = [{ size = [2, 2, 2], position = [10, 0, 0] }]
        sphere = [{ radius = 2, mass = 1, position = [0, 0, 10] }]",
    );
    let world = world.world().unwrap();
    let cast =
        |shape: &Part, direction| world.cast_shape(shape, vec3(direction), fx(50.0), Filter::ALL).unwrap().unwrap();
    let cube = |angles| Part::new(Shape::Box { size: vec3([2.0; 3]) }, pose([0.0; 3], angles));
    let capsule = Part::new(Shape::Capsule { radius: fx(0.5), length: fx(2.0) }, pose([0.0; 3], [0.0, 0.0, 60.0]));
    let root_2 = 2_f64.sqrt();
    // A shape and its direction; then the distance, the point and the normal.
    for (shape, direction, expected, point, normal) in [
        (ball(1.0, [0.0, 1.6, 0.0]), [1.0, 0.0, 0.0], 8.2, [9.0, 1.0, 0.0], [-0.8, 0.6, 0.0]),
        (ball(0.5, [1.5, 0.0, 0.0]), [0.0, 0.0, 3.0], 8.0, [1.2, 0.0, 8.4], [0.6, 0.0, -0.8]),
        (cube([45.0, 0.0, 0.0]), [1.0, 0.0, 0.0], 9.0 - root_2, [9.0, 0.0, 0.0], [-1.0, 0.0, 0.0]),
        (cube([0.0; 3]), [0.0, 0.0, 1.0], 7.0, [0.0, 0.0, 8.0], [0.0, 0.0, -1.0]),
        (capsule, [0.0, -1.0, 0.0], 9.0, [0.75_f64.sqrt(), -10.0, 0.0], [0.0, 1.0, 0.0]),
    ] {
        let hit = cast(&shape, direction);
        assert!((hit.distance.to_f64() - expected).abs() < 1e-4, "{shape:?}: {hit:?}");
        assert_within(floats(hit.point), point, 1e-3);
        assert_within(floats(hit.normal), normal, 1e-3);
    }
    assert_eq!(cast(&ball(1.0, [9.0, 0.0, 0.0]), [-1.0, 0.0, 0.0]).distance, fx(0.0), "it starts inside");
    let resting = ball(1.0, [-5.0, -9.0, 0.0]);
    assert_eq!(world.cast_shape(&resting, -Vec3::X, fx(50.0), Filter::ALL), Ok(None));
    assert!(world.overlaps(&resting, Filter::ALL).unwrap().is_empty());
    assert!(world.overlaps(&ball(-1.0, [0.0; 3]), Filter::ALL).unwrap_err().to_string().starts_with("radius is -1"));
}

struct Dice(Random);

impl Dice {
    fn within(&mut self, most: f64) -> f64 {
        self.0.between(fx(-most), fx(most)).to_f64()
    }

    fn point(&mut self, most: f64) -> [f64; 3] {
        [(); 3].map(|()| self.within(most))
    }

    fn part(&mut self, reach: f64) -> Part {
        let [a, b, c] = self.point(0.5).map(|size| size + 0.8);
        let shape = match self.within(1.5) {
            ..-0.5 => Shape::Box { size: vec3([a, b, c].map(|half| half * 2.0)) },
            ..0.5 => Shape::Sphere { radius: fx(a) },
            _ => Shape::Capsule { radius: fx(a / 2.0), length: fx(b * 2.0) },
        };
        Part::new(shape, pose(self.point(reach), self.point(180.0)))
    }
}

/// The point of a box, sphere or capsule that is nearest to another.
fn project(part: &Part, point: [f64; 3]) -> [f64; 3] {
    let local = floats(part.pose.to_local(vec3(point)));
    let (half, radius) = match part.shape {
        Shape::Box { size } => (floats(size).map(|side| side / 2.0), 0.0),
        Shape::Sphere { radius } => ([0.0; 3], radius.to_f64()),
        Shape::Capsule { radius, length } => ([0.0, length.to_f64() / 2.0, 0.0], radius.to_f64()),
        _ => unreachable!(),
    };
    let core = [0, 1, 2].map(|axis| local[axis].clamp(-half[axis], half[axis]));
    let share = (radius / distance(core, local).max(1e-12)).min(1.0);
    floats(part.pose.to_world(vec3([0, 1, 2].map(|axis| core[axis] + (local[axis] - core[axis]) * share))))
}

/// The distance between two shapes by alternating projections, which converge for any convex pair.
fn gap(a: &Part, b: &Part) -> f64 {
    let on_a = (0..600).fold(floats(a.pose.position), |point, _| project(a, project(b, point)));
    distance(on_a, project(b, on_a))
}

#[test]
fn casts_and_overlaps_of_random_shapes_agree_with_brute_force() {
    let mut dice = Dice(Random::new(18));
    let (mut hits, mut overlaps) = (0, 0);
    for trial in 0..300 {
        let (obstacle, shape) = (dice.part(1.0), dice.part(3.0));
        let world = if trial % 2 == 0 {
            Scene::empty().solid(obstacle.shape.clone(), obstacle.pose, 0).world()
        } else {
            let def =
                rewheel_core::body::PropDef::new(Part::new(obstacle.shape.clone(), Pose::IDENTITY), Some(fx(1.0)));
            Scene::empty().prop(def, obstacle.pose, [0.0; 3]).world()
        };
        let direction = (vec3(dice.point(2.0)) - shape.pose.position).normalized().unwrap();
        let gap_at = |along: f64| {
            let moved = Pose { position: shape.pose.position + direction * fx(along), ..shape.pose };
            gap(&Part::new(shape.shape.clone(), moved), &obstacle)
        };
        let is_inside = !world.overlaps(&shape, Filter::ALL).unwrap().is_empty();
        assert!(if is_inside { gap_at(0.0) < 2e-3 } else { gap_at(0.0) > 1e-6 }, "trial {trial}: {}", gap_at(0.0));
        overlaps += usize::from(is_inside);
        match world.cast_shape(&shape, direction, fx(8.0), Filter::ALL).unwrap() {
            Some(hit) if is_inside => assert_eq!(hit.distance, fx(0.0), "trial {trial}"),
            Some(hit) => {
                let along = hit.distance.to_f64();
                assert!(gap_at(along) < 5e-3 && gap_at((along - 0.01).max(0.0)) > 1e-6, "trial {trial}: {hit:?}");
                assert_within(project(&obstacle, floats(hit.point)), floats(hit.point), 1e-3);
                hits += 1;
            }
            None => assert!((0..=32).all(|step| gap_at(f64::from(step) / 4.0) > 1e-6), "trial {trial} missed"),
        }
    }
    assert!(hits > 100 && overlaps > 15, "{hits} hits and {overlaps} overlaps");
}

#[test]
fn a_ball_comes_to_rest_on_a_sloping_mesh_or_terrain_at_its_radius() {
    let mesh = Scene::empty().sheet([21, 21], |column, row| [column - 10.0, 0.75 * (column - 10.0), row - 10.0]);
    let terrain = Scene::empty().with(|scene| {
        let mut terrain = rewheel_core::geometry::Terrain::default();
        terrain.position = vec3([0.0, -7.5, 0.0]);
        terrain.size = vec3([20.0, 15.0, 20.0]);
        terrain.paint.columns = 1;
        terrain.paint.rows = 1;
        terrain.paint.cells = vec![0];
        terrain.heights.columns = 16;
        terrain.heights.rows = 16;
        terrain.heights.cells = (0..256).map(|cell| cell % 16 * (u16::MAX / 15)).collect();
        scene.content.level.terrains.push(terrain);
    });
    for world in [mesh.world(), terrain.world()] {
        for x in [-4.3, 0.0, 2.0] {
            let hit = world.cast_shape(&ball(0.8, [x, 20.0, 1.0]), -Vec3::Y, fx(50.0), Filter::ALL).unwrap().unwrap();
            // The slope's cosine is 0.8.
            assert!((20.0 - hit.distance.to_f64() - (0.75 * x + 1.0)).abs() < 1e-3, "{x}: {hit:?}");
            assert_within(floats(hit.normal), [-0.6, 0.8, 0.0], 1e-2);
            assert!(world.overlaps(&ball(0.8, [x, 0.75 * x + 0.99, 1.0]), Filter::ALL).unwrap().level);
            assert!(!world.overlaps(&ball(0.8, [x, 0.75 * x + 1.01, 1.0]), Filter::ALL).unwrap().level);
        }
    }
}

#[test]
fn filters_pick_layers_and_bodies_and_results_come_nearest_first() {
    let played = Played::new(
        "seconds = 0.2\ngravity = [0, 0, 0]
        car = [{ model = 'coupe', position = [0, -0.5, 30] }]
        box = [{ size = [4, 4, 1], position = [0, 0, 15] }]
        sphere = [
            { name = 'far', radius = 1, mass = 1, position = [0, 0, 20] },
            { name = 'near', radius = 1, mass = 1, position = [0, 0, 10] },
        ]
        command = [{ at = 0.1, prop = 'near', layers = ['custom1'] }]",
    );
    let [car, far, near] = [0, 1, 2].map(|slot| Some(BodyId::at_start(slot)));
    let met = |world: &World, filter: Filter<'_>| {
        let ray = Ray::new(Vec3::ZERO, Vec3::Z, fx(99.0));
        let shape = Part::new(Shape::Box { size: vec3([0.2; 3]) }, Pose::new(Vec3::ZERO, Quat::IDENTITY));
        let by_ray = world.cast_ray_all(&ray, filter);
        let by_shape = world.cast_shape_all(&shape, Vec3::Z, fx(99.0), filter).unwrap();
        assert_eq!(world.cast_ray_filtered(&ray, filter), by_ray.first().copied());
        assert_eq!(world.cast_shape(&shape, Vec3::Z, fx(99.0), filter).unwrap(), by_shape.first().copied());
        let bodies: Vec<_> = by_ray.iter().map(|hit| hit.body).collect();
        assert_eq!(by_shape.iter().map(|hit| hit.body).collect::<Vec<_>>(), bodies);

        let inside = world.overlaps(&ball(99.0, [0.0; 3]), filter).unwrap();
        let mut by_slot: Vec<_> = bodies.iter().flatten().copied().collect();
        by_slot.sort();
        assert_eq!((inside.level, inside.bodies), (bodies.contains(&None), by_slot));
        bodies
    };
    let (before, after) = (played.at(0.0), played.at(0.2));
    assert_eq!(met(before, Filter::ALL), [near, None, far, car]);
    assert_eq!(met(before, Filter::layers(Layers::PROPS)), [near, far]);
    assert_eq!(met(after, Filter::layers(Layers::PROPS | Layers::LEVEL)), [None, far]);
    assert_eq!(met(after, Filter::ALL.except(&[BodyId::at_start(2)])), [None, far, car]);
    assert_eq!(met(after, Filter::ALL.only(&|body: &Body<'_>| body.car().is_some())), [None, car]);
}

#[test]
fn a_wheels_contact_is_on_the_tilting_deck_under_it_and_comes_back_with_a_snapshot() {
    let played = Played::new(
        "seconds = 1
        car = [{ model = 'coupe', position = [0, 0.5, 0], script = [{ at = 0, brake = 1 }] }]
        box = [{ name = 'deck', size = [20, 1, 20], angular_velocity = [0, 0, 0.1] }]",
    );
    let world = played.at(1.0);
    let restored = World::from_snapshot(world.definitions().clone(), &world.save()).unwrap();
    let deck = played.prop("deck", 1.0);
    for wheel in 0..4 {
        let contact = world.car(0).unwrap().wheel_contact(wheel).unwrap();
        assert_eq!(restored.car(0).unwrap().wheel_contact(wheel), Some(contact));
        assert_eq!(contact.body, Some(deck.id()));
        assert_within(floats(contact.normal), [-0.1_f64.sin(), 0.1_f64.cos(), 0.0], 0.005);
        assert!((deck.pose().to_local(contact.point).y.to_f64() - 0.5).abs() < 0.01, "{contact:?}");
    }
}

#[test]
fn things_are_found_by_name_even_where_they_are_alike() {
    let world = newest(
        "car = [{ model = 'sedan' }, { model = 'coupe', position = [9, 0, 0] }]
        sphere = [
            { radius = 1, mass = 1 },
            { name = 'red', radius = 1, mass = 1, position = [20, 0, 0] },
            { name = 'blue', radius = 1, mass = 1, position = [30, 0, 0] },
        ]",
    );
    let world = world.world().unwrap();
    let content = world.definitions().content();
    assert_eq!(["red", "blue"].map(|name| world.prop_named(name).unwrap().id()), [3, 4].map(BodyId::at_start));
    assert!(world.prop_named("green").is_none() && world.prop_named("").is_none());
    assert_eq!(content.car_named("coupe"), Some(world.car(1).unwrap().model()));
    assert_eq!(content.surfaces[usize::from(content.surface_named("ice").unwrap())].name, "ice");
    assert_eq!(content.preset_named("sport"), Some(world.preset()));
}
