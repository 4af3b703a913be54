use super::{ASPHALT, GRASS, ICE, Show, apart, crash, model, on};
use rewheel_core::vehicle::Input;
use rewheel_core::view::{Effects, ParticleKind};
use rewheel_tests::{Pedals, Scene, controls, pose};

#[test]
fn a_wheel_throws_up_its_surface_only_when_it_slips() {
    for surface in [ASPHALT, GRASS] {
        let mut show = Show::of(&on(surface, "sedan", 20.0));
        assert_eq!(show.hold(0.5, controls().neutral()).count(ParticleKind::Surface(surface)), 0);
        assert_eq!(show.presenter.effects.marks().len(), 0);
        assert!(show.hold(0.5, controls().handbrake(1.0)).count(ParticleKind::Surface(surface)) > 10);
    }
}

#[test]
fn locked_wheels_leave_unbroken_marks_on_the_ground_but_not_on_ice() {
    let mut show = Show::of(&on(ASPHALT, "sedan", 20.0));
    show.hold(1.0, controls().handbrake(1.0).neutral());
    let left: Vec<_> = show.presenter.effects.marks().filter(|mark| mark.corners[0].x > 0.0).collect();
    assert!(apart(left[0].corners[0], left[left.len() - 1].corners[3]) > 12.0);
    assert!(left.windows(2).all(|pair| pair[0].corners[3] == pair[1].corners[0]));
    assert!(left.iter().flat_map(|mark| mark.corners).all(|corner| (0.0..0.05).contains(&corner.y)));
    let mut icy = Show::of(&on(ICE, "sedan", 20.0));
    assert_eq!(icy.hold(1.0, controls().handbrake(1.0)).presenter.effects.marks().len(), 0);
}

#[test]
fn full_pools_drop_their_oldest() {
    let mut show = Show::of(&on(ASPHALT, "sedan", 20.0));
    show.presenter.effects = Effects::new(5, 6);
    let effects = &show.hold(1.0, controls().handbrake(1.0)).presenter.effects;
    assert_eq!((effects.particles().len(), effects.marks().len()), (5, 6));
    assert!(effects.marks().all(|mark| mark.corners[0].z > 12.0));
}

#[test]
fn a_crash_throws_chips_and_glass_that_then_vanish() {
    let mut show = Show::of(&crash(25.0));
    show.hold(4.0, controls().neutral());
    assert!(show.count(ParticleKind::Debris(0)) > 20 && show.count(ParticleKind::Glass) > 5);
    assert!(show.presenter.effects.particles().all(|particle| particle.kind == ParticleKind::Smoke));
}

#[test]
fn a_car_on_its_roof_sparks_only_while_it_slides() {
    let sparks = |speed| {
        let scene = Scene::flat().car(model("sedan"), pose([0.0, 1.45, 0.0], [0.0, 0.0, 180.0]), speed);
        Show::of(&scene).hold(1.0, controls()).count(ParticleKind::Spark)
    };
    assert!(sparks(20.0) > 100);
    assert_eq!(sparks(0.0), 0);
}

#[test]
fn the_exhaust_smokes_by_load_and_flames_on_lifting_off_and_with_nitrous() {
    let scene = on(ASPHALT, "coupe", 25.0);
    let coasting = Show::of(&scene).hold(2.0, controls()).count(ParticleKind::Smoke);
    let mut show = Show::of(&scene);
    assert!(show.hold(2.0, controls().throttle(1.0)).count(ParticleKind::Smoke) > 2 * coasting && coasting > 0);
    assert_eq!(show.count(ParticleKind::Flame) + show.count(ParticleKind::NitrousFlame), 0);
    assert!(show.hold(0.3, controls()).count(ParticleKind::Flame) > 0);
    assert!(show.hold(0.5, Input { nitrous: 255, ..controls().throttle(1.0) }).count(ParticleKind::NitrousFlame) > 0);
}
