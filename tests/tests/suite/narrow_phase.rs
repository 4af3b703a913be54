//! Where shapes meet: curved walls, thin ones, edges, and both sides of a mesh.

use crate::bodies::{ball, body, cuboid, place};
use rewheel_core::body::PropDef;
use rewheel_core::geometry::{Part, Shape};
use rewheel_core::math::{Pose, Vec3};
use rewheel_core::vehicle::{CarDef, Components};
use rewheel_tests::*;

/// A floor that curves up into a wall at z = 10, over a quarter of a circle in so many facets.
fn quarter_pipe(radius: f64, facets: u32) -> Scene {
    Scene::flat().sheet([5, facets + 2], |column, row| {
        let angle = (row / f64::from(facets)).min(1.0) * std::f64::consts::FRAC_PI_2;
        let wall = if row > f64::from(facets) { 60.0 } else { 0.0 };
        [column * 30.0 - 61.0, radius * (1.0 - angle.cos()) + wall, 10.0 + radius * angle.sin()]
    })
}

/// The plain car with a hull that is bevelled at both ends, and slides without friction.
fn slippery_hull() -> CarDef {
    let mut car = plain_car();
    let profile = [[0.2, 1.5], [0.45, 1.9], [1.2, 1.0]];
    let corners = profile.into_iter().flat_map(|[y, z]| [[0.9, y, z], [-0.9, y, z], [0.9, y, -z], [-0.9, y, -z]]);
    car.chassis.hull = corners.map(vec3).collect();
    car.chassis.friction = fx(0.0);
    car
}

/// The same, of boxes that are laid edge to edge.
fn quarter_pipe_of_boxes(radius: f64, facets: u32) -> Scene {
    let step = std::f64::consts::FRAC_PI_2 / f64::from(facets);
    let wall = Scene::flat().block([120.0, 60.0, 1.0], [0.0, radius + 30.0, 10.5 + radius]);
    (0..facets).fold(wall, |scene, facet| {
        let (angle, middle) = (step * (f64::from(facet) + 0.5), radius * (step / 2.0).cos() + 0.25);
        let centre = [0.0, radius - middle * angle.cos(), 10.0 + middle * angle.sin()];
        let size = vec3([120.0, 0.5, 2.0 * radius * (step / 2.0).sin()]);
        scene.solid(Shape::Box { size }, pose(centre, [0.0, angle.to_degrees(), 0.0]), PLAIN_GROUND)
    })
}

#[test]
fn a_car_runs_up_a_curved_wall_without_catching() {
    let mut boxy = plain_car();
    boxy.chassis.friction = fx(0.0);
    let mut caught = Vec::new();
    for (radius, facets) in [(4.0, 10), (4.0, 16), (4.0, 40), (8.0, 12)] {
        for (wall, pipe) in [("mesh", quarter_pipe(radius, facets)), ("boxes", quarter_pipe_of_boxes(radius, facets))] {
            for (shape, car) in [("hull", slippery_hull()), ("box", boxy.clone())] {
                for (speed, heading) in [(15.0, 0.0), (17.0, 10.0), (23.0, 30.0), (33.0, 5.0), (40.0, 0.0)] {
                    let scene =
                        pipe.clone().grip(0.0).car(car.clone(), pose([0.0, 0.0, 6.0], [heading, 0.0, 0.0]), speed);
                    let kept = speed_kept(scene.disable(Components::DAMAGE).drive(), radius + 1.5) / speed;
                    // Each turn by θ leaves cos θ of the speed: 0.88 after ten facets. The nose's first strike takes more.
                    if kept < 0.75 {
                        caught
                            .push(format!("a {shape} on {facets} {wall} of {radius} m kept {kept:.2} of {speed} m/s"));
                    }
                }
            }
        }
    }
    assert!(caught.is_empty(), "{caught:#?}");
}

/// The speed on the ground that a car's energy stands for once it has climbed to a height; 0 if it never does.
fn speed_kept(mut drive: Drive, height: f64) -> f64 {
    let there = (0..120).map(|_| drive.step(&[controls().neutral()], &[]).now()).find(|now| now.position[1] > height);
    there.map_or(0.0, |now| (now.pace.powi(2) + 2.0 * G * (now.position[1] - PLAIN.mass_height)).sqrt())
}

#[test]
fn a_box_lies_on_either_side_of_a_mesh() {
    for winding in [1.0, -1.0] {
        let floor = Scene::empty().sheet([2, 2], |x, z| [winding * (x * 8.0 - 4.0), 0.0, z * 8.0 - 3.0]);
        let mut drive = floor.loose_box([1.0; 3], 10.0, [0.0, 0.8, 0.0]).drive();
        assert_near(place(drive.hold(2.0, controls()), 0)[1], 0.5, 0.01);
    }
}

#[test]
fn a_fast_box_is_stopped_by_a_thin_one_from_either_side() {
    let wall = PropDef::new(Part::cuboid(vec3([8.0, 8.0, 0.02]), Vec3::ZERO), None);
    for side in [1.0, -1.0] {
        let scene = Scene::empty().prop(cuboid([0.1; 3], 1.0), at([0.0, 0.0, side]), [0.0, 0.0, -200.0 * side]);
        let mut drive = scene.prop(wall.clone(), Pose::IDENTITY, [0.0; 3]).drive();
        assert_near(place(drive.step(&[], &[]), 0)[2] * side, 0.06, 0.1);
    }
}

#[test]
fn a_ball_without_friction_glances_off_the_edge_of_a_hull_as_off_a_tangent() {
    let mut slippery = ball(0.3, 5.0);
    slippery.friction = fx(0.0);
    slippery.restitution = fx(0.0);
    let corners = (0..8).map(|corner| vec3([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 })));
    let scene = Scene::empty().solid(Shape::Hull { points: corners.collect() }, at([0.0, -1.18, 1.29]), PLAIN_GROUND);
    let mut drive = scene.prop(slippery, Pose::IDENTITY, [0.0, 0.0, 30.0]).drive();
    // The edge is 0.18 m below its centre, so the normal is (0, 0.6, −0.8), and it keeps 0.6 of its speed.
    let velocity = floats(body(drive.step(&[], &[]), 0).velocity());
    assert!(distance(velocity, [0.0, 18.0 * 0.8, 18.0 * 0.6]) < 1.0, "{velocity:?}");
}

#[test]
fn a_rod_whose_axis_passes_through_an_edge_leaves_it_squarely() {
    let rod =
        PropDef::new(Part::new(Shape::Capsule { radius: fx(0.1), length: fx(2.0) }, Pose::IDENTITY), Some(fx(5.0)));
    let wedge = [-2.0, 2.0].into_iter().flat_map(|x| [[x, 0.0, 0.0], [x, 3.0, 3.0], [x, -3.0, 5.0]]).map(vec3);
    let scene = Scene::empty().solid(Shape::Hull { points: wedge.collect() }, Pose::IDENTITY, PLAIN_GROUND);
    let mut drive = scene.prop(rod, Pose::IDENTITY, [0.0; 3]).drive();
    let [_, up, forward] = place(drive.step(&[], &[]), 0);
    assert!(forward < -0.02 && up.abs() < 0.003, "{up} m up and {forward} m forward");
}

#[test]
fn a_rod_that_slides_along_its_length_and_strikes_an_edge_with_its_middle_does_not_spin() {
    let mut rod =
        PropDef::new(Part::new(Shape::Capsule { radius: fx(0.1), length: fx(4.0) }, Pose::IDENTITY), Some(fx(5.0)));
    (rod.friction, rod.restitution) = (fx(0.0), fx(0.0));
    let wedge = [-2.0, 2.0].into_iter().flat_map(|x| [[x, 0.0, 0.0], [x, 3.0, 3.0], [x, -3.0, 5.0]]).map(vec3);
    let wedge = Shape::Hull { points: wedge.collect() };
    let weightless = || Scene::empty().with(|scene| scene.content.gravity = Vec3::ZERO);
    // They meet after half a tick, in which the rod rises by half a metre.
    let with_a_rod = |scene: Scene| scene.prop(rod.clone(), at([0.0, -0.5, -0.2]), [0.0, 60.0, 12.0]);
    let platform = PropDef::new(Part::new(wedge.clone(), Pose::IDENTITY), None);
    let scenes = [
        (with_a_rod(weightless()).solid(wedge, Pose::IDENTITY, PLAIN_GROUND), 0),
        (with_a_rod(weightless()).prop(platform.clone(), Pose::IDENTITY, [0.0; 3]), 0),
        (with_a_rod(weightless().prop(platform, Pose::IDENTITY, [0.0; 3])), 1),
    ];
    for (scene, rod) in scenes {
        let mut drive = scene.drive();
        let rod = body(drive.step(&[], &[]), rod);
        // Struck half a metre from its middle, it would turn at over 3 rad/s.
        assert_near(rod.angular_velocity().length().to_f64(), 0.0, 0.1);
        assert!(rod.velocity().z.to_f64() < 6.1, "{:?}", rod.velocity());
    }
}
