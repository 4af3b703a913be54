//! What a game can read of a world since the second release, in either edition.

use super::digest::{Digest, Value};
use super::readings::{CarReader, WorldReader};
use rewheel_core::body::Layers;
use rewheel_core::geometry::{Part, Ray, Shape};
use rewheel_core::math::{Pose, Vec3};
use rewheel_core::solver::JointKind;
use rewheel_core::vehicle::Components;
use rewheel_core::world::{Approach, Car, Command, EventKind, Filter, Holder, RayHit, Request, RoundResult, World};
use rewheel_core::{fx, vec3};

pub(super) const OF_THE_WORLD: [(&str, WorldReader); 6] = [
    ("settings", settings),
    ("joints", joints),
    ("triggers", triggers),
    ("searches", searches),
    ("names", names),
    ("seats", seats),
];
pub(super) const OF_EACH_CAR: [(&str, CarReader); 2] = [("parts", parts), ("tyres", tyres)];

/// The new kinds of event, and what the last step tells of its refusals and collisions.
pub(super) fn events(world: &World, digest: &mut Digest) {
    for event in world.events() {
        match event.kind {
            EventKind::PropTeleported { body } => digest.add("PropTeleported").add(body),
            EventKind::TakenOut { car } => digest.add("TakenOut").add(car),
            EventKind::PutBack { car } => digest.add("PutBack").add(car),
            EventKind::JointBroken { body, other, point } => digest.add("JointBroken").add(body).add(other).add(point),
            EventKind::SeatChanged { seat, holder } => digest.add("SeatChanged").add(seat).add(holder),
            EventKind::RoundEnded => digest.add("RoundEnded"),
            _ => digest,
        };
    }
    digest.all(world.refusals().iter().map(|refusal| refusal.event));
    for impact in world.impacts() {
        digest.add(impact.event).add(impact.own).add(impact.other);
    }
}

fn settings(world: &World, digest: &mut Digest) {
    digest.add(world.gravity());
    for body in world.bodies() {
        digest.add(body.mask()).add(body.is_taken_out()).add(body.gravity());
        digest.add([body.damping(), body.angular_damping()]).add([body.speed_limit(), body.spin_limit()]);
        let locks = body.locks();
        digest.add([locks.x, locks.y, locks.z, locks.turn_x, locks.turn_y, locks.turn_z]);
    }
}

fn joints(world: &World, digest: &mut Digest) {
    for joint in world.joints() {
        digest.add(joint.body).add(joint.other).add([joint.anchor, joint.axis]).add(joint.angle);
        match joint.kind {
            JointKind::Ball { swing } => digest.add("ball").add(swing),
            JointKind::Hinge { limits } => digest.add("hinge").add(limits),
            other => digest.add(other == JointKind::Fixed),
        };
        if let Some(motor) = joint.motor {
            digest.add([motor.speed, motor.torque]).add(motor.angle);
        }
    }
}

fn triggers(world: &World, digest: &mut Digest) {
    digest.add(world.free_trigger());
    for trigger in world.triggers() {
        digest.add(trigger.number).add(trigger.pose).add(trigger.mask).add(trigger.body);
        digest.add(world.trigger(trigger.number).is_some()).all(world.bodies_in(trigger.number));
        match &*trigger.shape {
            Shape::Box { size } => digest.add(*size),
            Shape::Sphere { radius } => digest.add(*radius),
            Shape::Capsule { radius, length } => digest.add([*radius, *length]),
            Shape::Hull { points } => digest.all(points.iter().copied()),
            _ => digest,
        };
    }
}

/// Aims rays and shapes at one body, another in each tick, and asks what lies around it.
fn searches(world: &World, digest: &mut Digest) {
    const SLANT: Vec3 = vec3!(2, 3, -1);
    let count = world.bodies().count().max(1);
    let Some(body) = world.bodies().nth(world.tick() as usize % count) else { return };
    let (pose, itself) = (body.pose(), [body.id()]);
    let others = Filter::default().except(&itself);
    let ray = Ray::new(pose.position + SLANT, -SLANT, fx!(10));
    digest.add(world.cast_ray_filtered(&ray, others)).all(world.cast_ray_all(&ray, Filter::default()));
    digest.add(world.cast_ray_filtered(&ray, Filter::layers(Layers::CARS)));
    let shapes = [
        Shape::Sphere { radius: fx!(0.4) },
        Shape::Box { size: vec3!(1, 0.5, 2) },
        Shape::Capsule { radius: fx!(0.3), length: fx!(1.5) },
    ];
    for shape in shapes {
        let above = Part::new(shape.clone(), Pose::new(pose.position + SLANT, pose.rotation));
        digest.add(world.cast_shape(&above, -SLANT, fx!(10), others).ok());
        digest.all(world.cast_shape_all(&above, -SLANT, fx!(10), Filter::default()).into_iter().flatten());
        if let Ok(overlaps) = world.overlaps(&Part::new(shape, pose), Filter::default()) {
            digest.add(overlaps.level).all(overlaps.bodies);
        }
    }
}

fn names(world: &World, digest: &mut Digest) {
    let content = world.definitions().content();
    digest.all(content.cars.iter().map(|car| content.car_named(&car.name)));
    digest.all(content.triggers.iter().map(|trigger| content.trigger_named(&trigger.name)));
    digest.all(content.surfaces.iter().map(|surface| content.surface_named(&surface.name)));
    digest.all(content.presets.iter().map(|preset| content.preset_named(&preset.name)));
    for prop in &content.props {
        digest.add(content.prop_named(&prop.name)).add(world.prop_named(&prop.name).map(|body| body.id()));
        digest.all(world.props_named(&prop.name).map(|body| body.id()));
    }
}

fn seats(world: &World, digest: &mut Digest) {
    digest.all(world.match_data().iter().copied()).add(world.result().as_ref());
    digest.all((0..world.input_count()).map(|index| world.car_of_input(index).map(|car| car.id())));
    for seat in world.seats() {
        digest.add(seat.number()).add(seat.holder()).add(seat.car().map(|car| car.id())).add(seat.input());
        digest.all(seat.data().iter().copied());
        for index in 0..world.definitions().content().components.len() as u8 {
            digest.all(world.component_seat_bytes(index, seat.number().into()).into_iter().flatten().copied());
        }
    }
    for car in world.cars() {
        for command in [Command::Retire(car.id()), Command::ChangeTyres(car.id())] {
            let request = Request::new(&command, &[0]);
            digest.add([request.is_for_own_car(world), world.rules_allow(&request), world.allows(&request)]);
        }
    }
}

fn parts(car: &Car<'_>, digest: &mut Digest) {
    use Components as C;
    const SWITCHES: [Components; 5] = [C::LOW_RANGE, C::CENTRE_LOCK, C::AXLE_LOCKS, C::RETARDER, C::BALANCE];
    digest.add(SWITCHES.map(|switch| [car.is_enabled(switch), car.acting().contains(switch)]));
    digest.add(car.charge()).add(car.is_taken_out()).add(car.seat().map(|seat| seat.number()));
}

fn tyres(car: &Car<'_>, digest: &mut Digest) {
    for (index, wheel) in car.wheels().enumerate() {
        digest.add(wheel.axle).add([wheel.camber, wheel.travel_speed, wheel.mass]).add([wheel.temperature, wheel.wear]);
        if let Some(contact) = car.wheel_contact(index) {
            digest.add([contact.point, contact.normal]).add(contact.body);
        }
    }
}

impl Value for RayHit {
    fn add_to(self, digest: &mut Digest) {
        digest.add(self.distance).add([self.point, self.normal]).add(self.surface).add(self.body);
    }
}

impl Value for Approach {
    fn add_to(self, digest: &mut Digest) {
        digest.add(self.body).add([self.velocity, self.angular_velocity]);
    }
}

impl Value for Holder {
    fn add_to(self, digest: &mut Digest) {
        digest.add([Self::Nobody, Self::Bot, Self::Person].map(|holder| holder == self));
    }
}

impl Value for &RoundResult {
    fn add_to(self, digest: &mut Digest) {
        digest.add(self.lowest_wins);
        for side in &self.sides {
            digest.add(side.name.as_str()).all(side.seats.iter().copied()).add(side.score).add(side.place);
        }
    }
}
