//! All that a game can read of a world. Components read it within the tick, so it feeds their checksums.

use super::digest::Digest;
use super::{Release, second};
use rewheel_core::damage::Fixing;
use rewheel_core::geometry::Ray;
use rewheel_core::math::Vec3;
use rewheel_core::vehicle::{Behavior, Components, LightKind};
use rewheel_core::world::{Car, RayHit, World};
use rewheel_core::{fx, vec3};

pub(super) type WorldReader = fn(&World, &mut Digest);
pub(super) type CarReader = fn(&Car<'_>, &mut Digest);

const OF_THE_WORLD: [(&str, WorldReader); 5] =
    [("world", world), ("bodies", bodies), ("contacts", contacts), ("rays", rays), ("components", components)];
const OF_EACH_CAR: [(&str, CarReader); 8] = [
    ("setup", setup),
    ("motion", motion),
    ("drivetrain", drivetrain),
    ("steering", steering),
    ("wheels", wheels),
    ("lights", lights),
    ("damage", damage),
    ("race", race),
];

#[rustfmt::skip]
const SWITCHES: [Components; 31] = {
    use Components as C;
    [
        C::POWERTRAIN, C::AIDS, C::DAMAGE, C::ENGINE, C::TURBO, C::NITROUS, C::CLUTCH, C::GEARBOX, C::DIFFERENTIAL,
        C::LIMITER, C::FUEL, C::WHEELS, C::BRAKES, C::STEERING, C::ANTI_ROLL, C::AERO, C::ABS, C::TCS, C::ESP,
        C::STEERING_HELPER, C::TRACTION_HELPER, C::ANGULAR_DRAG, C::DRIFT, C::LIGHTS, C::HITCH, C::UPGRADES,
        C::PUNCTURES, C::DENTS, C::PANELS, C::WHEEL_DAMAGE, C::LIGHT_DAMAGE,
    ]
};

/// A digest for each topic, so that a failure says which accessors to look at.
pub(super) struct Readings {
    of_the_step: Vec<Topic<WorldReader>>,
    of_the_world: Vec<Topic<WorldReader>>,
    of_each_car: Vec<Topic<CarReader>>,
}

struct Topic<R> {
    name: &'static str,
    read: R,
    digest: Digest,
}

impl Readings {
    /// Of all that a release has.
    pub(super) fn new(release: Release) -> Self {
        fn topics<R: Copy>(
            release: Release,
            first: &[(&'static str, R)],
            second: &[(&'static str, R)],
        ) -> Vec<Topic<R>> {
            let later = if release == Release::First { &[] } else { second };
            first.iter().chain(later).map(|&(name, read)| Topic { name, read, digest: Digest::default() }).collect()
        }
        Self {
            of_the_step: topics::<WorldReader>(release, &[("events", events)], &[("news", second::events)]),
            of_the_world: topics(release, &OF_THE_WORLD, &second::OF_THE_WORLD),
            of_each_car: topics(release, &OF_EACH_CAR, &second::OF_EACH_CAR),
        }
    }

    /// Takes in the last step's events.
    pub(super) fn add_events(&mut self, world: &World) {
        for topic in &mut self.of_the_step {
            (topic.read)(world, &mut topic.digest);
        }
    }

    /// Takes in every accessor.
    pub(super) fn add_accessors(&mut self, world: &World) {
        for topic in &mut self.of_the_world {
            (topic.read)(world, &mut topic.digest);
        }
        for topic in &mut self.of_each_car {
            world.cars().for_each(|car| (topic.read)(&car, &mut topic.digest));
        }
    }

    /// Each topic's name and digest.
    pub(super) fn topics(&self) -> impl Iterator<Item = (&'static str, Digest)> {
        let of_the_world = self.of_the_step.iter().chain(&self.of_the_world).map(|topic| (topic.name, topic.digest));
        of_the_world.chain(self.of_each_car.iter().map(|topic| (topic.name, topic.digest)))
    }
}

fn events(world: &World, digest: &mut Digest) {
    digest.all(world.events().iter().copied());
}

fn world(world: &World, digest: &mut Digest) {
    digest.add(world.tick()).add(world.time()).add(world.preset()).add(world.car_slots());
    digest.add(world.race_clock()).add(world.is_over()).all(world.standings().iter().map(Car::id));
}

fn bodies(world: &World, digest: &mut Digest) {
    for body in world.bodies() {
        digest.add(body.id()).add(body.kind() as u8).add(body.prop_model()).add(body.car());
        digest.add([body.pose(), body.origin()]).add([body.velocity(), body.angular_velocity()]);
        digest.add(body.size()).add(body.mass()).add(body.gyration()).add(body.layers());
        digest.add([body.is_platform(), body.is_asleep(), world.body(body.id()).is_some()]);
        digest.add(world.debris_source(body.id()).map(|(model, part)| [model.into(), part]));
    }
}

fn contacts(world: &World, digest: &mut Digest) {
    for contact in world.contacts() {
        digest.add(contact.body).add(contact.other).add([contact.point, contact.normal]);
    }
}

/// Aims at each body from above at a slant, and looks down and ahead from within it.
fn rays(world: &World, digest: &mut Digest) {
    const SLANT: Vec3 = vec3!(2, 3, -1);
    let mut add = |hit: Option<RayHit>| {
        digest.add(hit.map(|hit| hit.distance)).add(hit.map(|hit| [hit.point, hit.normal]));
        digest.add(hit.map(|hit| hit.surface)).add(hit.and_then(|hit| hit.body));
    };
    for body in world.bodies() {
        let pose = body.pose();
        add(world.cast_ray(&Ray::new(pose.position + SLANT, -SLANT, fx!(10))));
        add(world.cast_ray(&Ray::new(pose.position, pose.rotation.rotate(Vec3::Z), fx!(40))));
        add(world.cast_ray_where(&Ray::new(pose.position, -Vec3::Y, fx!(20)), |other| other.is_platform()));
    }
}

fn components(world: &World, digest: &mut Digest) {
    for index in 0..world.definitions().content().components.len() as u8 {
        for slot in [None].into_iter().chain((0..world.car_slots()).map(Some)) {
            digest.add(world.is_component_on(index, slot));
            digest.all(world.component_bytes(index, slot).into_iter().flatten().copied());
        }
    }
    world.component_lines(&mut |from, to| {
        digest.add([from, to]);
    });
}

fn setup(car: &Car<'_>, digest: &mut Digest) {
    digest.add(car.id()).add(car.body()).add(car.model()).add(car.def().name.as_str());
    match car.behavior() {
        Behavior::Own(preset) => digest.add(preset),
        other => digest.add([other == Behavior::World, other == Behavior::Ignore]),
    };
    digest.add(car.preset().map(|preset| preset.name.as_str()));
    let fitted = car.upgrades();
    digest.add([fitted.engine, fitted.brakes, fitted.handling, fitted.top_speed, fitted.wheels, fitted.spoiler]);
    digest.add(fitted.ride_height_mm);
    digest.add(SWITCHES.map(|switch| [car.is_enabled(switch), car.acting().contains(switch)]));
    digest.add([car.towed_by(), car.trailer()]).add([car.is_ghost(), car.is_retired()]);
}

fn motion(car: &Car<'_>, digest: &mut Digest) {
    digest.add(car.pose()).add([car.velocity(), car.angular_velocity()]);
    digest.add([car.speed(), car.yaw_rate()]).add(car.input());
}

fn drivetrain(car: &Car<'_>, digest: &mut Digest) {
    digest.add([car.rpm(), car.engine_load(), car.boost()]).add([car.fuel(), car.nitrous()]);
    digest.add(car.gear()).add(car.selector().code()).add([car.is_engine_running(), car.is_shifting()]);
}

fn steering(car: &Car<'_>, digest: &mut Digest) {
    digest.add([car.steering_angle(), car.steering_lock(), car.steering_torque()]);
}

fn wheels(car: &Car<'_>, digest: &mut Digest) {
    digest.add(car.wheel_speed()).add(car.wheels().len());
    for wheel in car.wheels() {
        digest.add([wheel.spin, wheel.load, wheel.slip, wheel.travel, wheel.steer_angle, wheel.radius]);
        digest.add(wheel.force).add(wheel.surface).add(wheel.hub).add([wheel.flat, wheel.detached]);
    }
    for (curves, grip) in (0..).map_while(|axle| car.tyre(axle)) {
        digest.add(grip);
        for curve in curves {
            digest.all(curve.points()).add(curve.peak()).add(curve.at(fx!(0.3)));
        }
    }
}

fn lights(car: &Car<'_>, digest: &mut Digest) {
    use LightKind::{Brake, HighBeam, Left, LowBeam, Reverse, Right};
    digest.all(car.lights()).add([LowBeam, HighBeam, Brake, Reverse, Left, Right].map(|kind| car.is_light_on(kind)));
}

fn damage(car: &Car<'_>, digest: &mut Digest) {
    let fixing = |fixing| [Fixing::Locked, Fixing::Loose, Fixing::Detached].map(|it| it == fixing);
    digest.add(car.damage()).add(car.is_repairing()).all(car.dents().map(|dent| [dent.centre, dent.push]));
    for panel in car.panels() {
        digest.add([panel.strength, panel.angle]).add(fixing(panel.fixing)).add(panel.pose);
    }
    let report = car.damage_report();
    digest.add(report.layout.as_str()).all(report.lights.iter().copied());
    digest.all(report.dents.iter().map(|dent| [dent.centre, dent.push]));
    for panel in &report.panels {
        digest.add(panel.strength).add(fixing(panel.fixing));
    }
    for wheel in &report.wheels {
        digest.add(wheel.push).add([wheel.flat, wheel.detached]);
    }
}

fn race(car: &Car<'_>, digest: &mut Digest) {
    digest.add(car.place()).add(car.finished()).add(car.lap_time());
    for lap in car.laps() {
        digest.add(lap.car()).add(lap.time()).add(lap.is_valid()).all(lap.sectors());
    }
    let Some(racer) = car.racer() else { return };
    digest.add(racer.status() as u8).add(racer.laps()).add([racer.next_checkpoint(), racer.sector()]);
    digest.add([racer.distance_to_checkpoint(), racer.lap_began()]).add([racer.best_lap(), racer.finish_time()]);
    digest.add([racer.is_lap_valid(), racer.is_off_road()]);
    digest.add([racer.is_going_the_wrong_way(), racer.has_missed_a_checkpoint()]);
}
