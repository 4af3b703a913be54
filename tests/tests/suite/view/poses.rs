use super::{ASPHALT, STEP, Show, apart, crash, model, on};
use rewheel_core::damage::Fixing;
use rewheel_core::events::News;
use rewheel_core::math::Pose;
use rewheel_core::vehicle::{Buttons, Gear, LightKind};
use rewheel_core::view::{Camera, CameraMode, LineKind, Presenter};
use rewheel_core::world::{BodyId, CarId, Command, Edition};
use rewheel_tests::{G, Pedals, Scene, assert_near, at, controls, fx, vec3};

fn teleport(position: [f64; 3]) -> Command {
    Command::Teleport { car: CarId::at_start(0), pose: at(position), speed: fx(20.0) }
}

#[test]
fn a_display_at_144_hz_sees_even_steps_even_100_km_out() {
    let scene = Scene::flat().car(model("coupe"), at([0.0, 0.0, 1e5]), 20.0);
    let (mut world, mut presenter) = (scene.world(), Presenter::around(vec3([0.0, 0.0, 1e5])));
    let places = (144..200).map(|frame| {
        let ticks = frame as f32 * 60.0 / 144.0;
        (world.tick()..ticks as u32).for_each(|_| world.step(&[controls().neutral()], &[]));
        presenter.update(&world, &News::default(), ticks.fract(), 1.0 / 144.0);
        (f64::from(presenter.car(0).unwrap().chassis.position.z), world.car(0).unwrap().speed().to_f64())
    });
    for pair in places.collect::<Vec<_>>().windows(2) {
        assert_near(pair[1].0 - pair[0].0, pair[1].1 / 144.0, 0.005);
    }
}

#[test]
fn a_correction_fades_out_instead_of_jumping() {
    let mut show = Show::of(&on(ASPHALT, "coupe", 20.0));
    let mut truth =
        Scene::empty().plane(Pose::IDENTITY, ASPHALT).car(model("coupe"), at([1.0, 0.0, 0.0]), 20.0).world();
    show.hold(0.5, controls());
    (0..30).for_each(|_| truth.step(&[controls()], &[]));
    show.world = truth;
    show.feed.roll_back(20);
    let places: Vec<_> = (0..60).map(|_| show.hold(STEP.into(), controls()).car().chassis.position.x).collect();
    assert!(places[0].abs() < 0.01 && (places[59] - 1.0).abs() < 0.01, "{places:?}");
    assert!(places.windows(2).all(|pair| (-0.001..0.2).contains(&(pair[1] - pair[0]))), "{places:?}");
}

#[test]
fn a_car_that_is_put_elsewhere_jumps_even_in_a_rollback() {
    let mut show = Show::of(&on(ASPHALT, "coupe", 20.0));
    show.hold(0.1, controls()).feed.roll_back(3);
    show.step(controls(), &[teleport([2.0, 0.0, 2.0])]);
    assert!(show.car().jumped);
    show.presenter.update(&show.world, &News::default(), 0.0, 0.0);
    assert_near(show.car().chassis.position.x.into(), 2.0, 0.001);
}

#[test]
fn a_teleported_prop_jumps_and_a_car_that_is_out_of_the_world_is_not_shown() {
    let scene = on(ASPHALT, "coupe", 0.0).loose_box([1.0; 3], 5.0, [9.0, 0.5, 0.0]);
    let mut show = Show::of(&scene.with(|scene| scene.content.physics = Edition::Physics2.physics()));
    let car = CarId::at_start(0);
    let moved = Command::TeleportBody { body: BodyId::at_start(1), pose: at([10.0, 0.5, 0.0]) };
    show.hold(0.1, controls()).feed.roll_back(3);
    show.step(controls(), &[moved, Command::TakeOut(car)]);
    assert_near(show.presenter.bodies()[0].transform.position.x.into(), 10.0, 0.001);
    assert!(show.presenter.car(0).is_none());
    show.step(controls(), &[Command::PutBack(car)]);
    assert!(show.car().jumped);
}

#[test]
fn wheels_roll_with_the_road_steer_and_blur_with_speed() {
    let mut show = Show::of(&on(ASPHALT, "sedan", 2.0));
    let car = show.hold(0.5, controls().neutral()).car();
    assert_near((car.wheels[2].angle * car.wheels[2].radius).into(), car.chassis.position.z.into(), 0.03);
    assert_near(car.wheels[2].transform.position.y.into(), car.wheels[2].radius.into(), 0.02);
    assert_eq!(car.wheels[2].blur, 0.0);
    let car = show.hold(0.5, controls().steer(-1.0)).car();
    let leftward =
        |wheel: usize| car.wheels[wheel].carrier.point([0.0, 0.0, 1.0]).x - car.wheels[wheel].carrier.position.x;
    assert!(leftward(0) > leftward(2) + 0.3);
    assert_eq!(Show::of(&on(ASPHALT, "sedan", 30.0)).hold(0.1, controls()).car().wheels[0].blur, 1.0);
}

#[test]
fn the_body_leans_out_of_a_corner_more_than_the_chassis() {
    let mut show = Show::of(&on(ASPHALT, "sedan", 15.0));
    let car = show.hold(1.5, controls().steer(-0.2).throttle(0.2)).car();
    let [body, chassis] = [car.body, car.chassis].map(|part| part.point([1.0, 0.0, 0.0]).y - part.position.y);
    assert!(chassis > 0.0 && body > chassis + 0.01, "{body} and {chassis}");
}

#[test]
fn a_panel_that_comes_off_is_drawn_as_debris_that_knows_its_source() {
    let mut show = Show::of(&crash(35.0));
    show.hold(0.5, controls());
    let sources = show.presenter.bodies().iter().filter(|body| body.kind == rewheel_core::body::BodyKind::Panel);
    let mut sources: Vec<_> = sources.map(|body| show.world.debris_source(body.id).unwrap()).collect();
    sources.sort_unstable();
    let off = show.car().panels.iter().enumerate().filter(|(_, panel)| panel.fixing == Fixing::Detached);
    assert!(!sources.is_empty());
    assert_eq!(sources, off.map(|(index, _)| (0, index)).collect::<Vec<_>>());
}

#[test]
fn the_dashboard_and_lamps_follow_the_car() {
    let mut show = Show::of(&on(ASPHALT, "coupe", 30.0).preset("comfort"));
    let dashboard = show.hold(0.2, controls().press(Buttons::LEFT)).car().dashboard.unwrap();
    assert_near(dashboard.speed.into(), 30.0, 0.02);
    assert_near(dashboard.rpm.into(), show.world.car(0).unwrap().rpm().to_f64(), 0.1);
    assert_eq!((dashboard.indicators, dashboard.nitrous, dashboard.abs), ([true, false], Some(1.0), false));
    assert!(matches!(dashboard.gear, Gear::Number(2..)));
    let car = show.hold(0.3, controls().brake(1.0)).car();
    assert_eq!((car.dashboard.unwrap().indicators, car.dashboard.unwrap().abs), ([false; 2], true));
    assert!(car.lamps.iter().all(|lamp| lamp.lit == (lamp.kind == LightKind::Brake)));
}

#[test]
fn each_camera_sits_where_its_name_says() {
    let mut show = Show::of(&on(ASPHALT, "sedan", 0.0));
    show.hold(0.1, controls());
    let mut camera = Camera::default();
    let [chase, bonnet, bumper, wheel, orbit] = [(); 5].map(|()| {
        let viewpoint = camera.follow(&show.presenter, &show.world, 0, STEP).unwrap();
        camera.mode = camera.mode.next();
        viewpoint
    });
    assert_eq!(camera.mode, CameraMode::Chase);
    assert!(chase.position.z < -4.0 && chase.position.y > 1.5 && chase.target.z > chase.position.z);
    assert!(bumper.position.z > 2.0 && bumper.position.z > bonnet.position.z && bumper.position.y < bonnet.position.y);
    assert!(wheel.position.x > 0.9 && wheel.position.y < 0.8);
    assert!(orbit.position.z > 0.0 && apart(orbit.target, show.car().chassis.position) < 0.5);
    assert!(camera.follow(&show.presenter, &show.world, 1, STEP).is_none());
}

#[test]
fn the_chase_camera_stays_on_the_cars_side_of_a_wall() {
    let mut show = Show::of(&on(ASPHALT, "sedan", 0.0).block([20.0, 10.0, 1.0], [0.0, 5.0, -4.0]));
    show.hold(0.1, controls());
    assert!(Camera::default().follow(&show.presenter, &show.world, 0, STEP).unwrap().position.z > -3.5);
}

#[test]
fn debug_lines_show_shapes_contacts_and_tyre_forces() {
    let mut show = Show::of(&on(ASPHALT, "sedan", 20.0).loose_box([1.0; 3], 20.0, [5.0, 0.5, 0.0]));
    let before = show.hold(0.3, controls().brake(0.4).neutral()).world.car(0).unwrap().speed().to_f64();
    let slowing =
        (before - show.hold(0.1, controls().brake(0.4).neutral()).world.car(0).unwrap().speed().to_f64()) / 0.1;
    let lines = show.presenter.debug_lines(&show.world);
    let of = |kind| lines.iter().filter(move |line| line.kind == kind);
    assert_near(of(LineKind::Load).map(|line| apart(line.from, line.to)).sum(), 4.0, 0.1);
    assert_near(of(LineKind::TyreForce).map(|line| f64::from(line.from.z - line.to.z)).sum(), 4.0 * slowing / G, 0.1);
    assert!(of(LineKind::Shape).any(|line| apart(line.from, [5.5, 1.0, 0.5].into()) < 0.02));
    assert_eq!(of(LineKind::Contact).filter(|line| line.from.y.abs() < 0.02 && line.to.y > 0.4).count(), 4);
}
