//! Random commands.

use super::cars::components;
use super::dice::Dice;
use super::scenes::behavior;
use crate::body::{BodySetting, Layers, Locks, MAX_BALL_SPIN, MAX_GRAVITY, MAX_SPEED, MAX_SPIN};
use crate::collision::TriggerSpawn;
use crate::damage::{Damage, Dent, Fixing};
use crate::fx;
use crate::geometry::{Part, Shape};
use crate::math::{Fx, Pose, Vec3};
use crate::solver::{JointKind, JointMotor, JointSpawn};
use crate::vehicle::{Components, Switch, Upgrades};
use crate::world::{
    BodyId, CarId, CarSpawn, Command, Holder, MAX_MATCH_DATA, MAX_SEAT_DATA, PropSpawn, RoundResult, World,
};
use proptest::prelude::*;
use std::boxed::Box;
use std::vec::Vec;

/// A command to be. It names cars and bodies, so it takes its final form only once there is a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Order {
    seed: u64,
    wild: bool,
}

/// Commands of every kind that the world's edition has. One in four is wild: its ids may be stale or unknown, and its
/// numbers at the edge of their ranges or far outside.
pub fn commands() -> impl Strategy<Value = Order> {
    (any::<u64>().no_shrink(), prop::bool::weighted(0.25)).prop_map(|(seed, wild)| Order { seed, wild })
}

impl Order {
    /// The command, as it applies to this world.
    pub fn command(self, world: &World) -> Command {
        let mut maker = Maker { dice: Dice::new(self.seed), wild: self.wild, world };
        let basic = maker.basic_command();
        let extended = maker.dice.one_in(2).then(|| maker.extended_command());
        let has_extended = || world.definitions().edition().check(&Command::SetGravity(Vec3::ZERO)).is_ok();
        extended.filter(|_| has_extended()).unwrap_or(basic)
    }
}

struct Maker<'a> {
    dice: Dice,
    wild: bool,
    world: &'a World,
}

impl Maker<'_> {
    /// One that every edition has.
    fn basic_command(&mut self) -> Command {
        let (content, car, body) = (self.world.definitions().content(), self.car(), self.body());
        let presets = content.presets.len() + usize::from(self.wild);
        let (velocity, angular_velocity) = (self.vector(fx!(20), fx!(400)), self.vector(fx!(5), fx!(50)));
        let (pose, speed) = (self.pose(), self.number(fx!(30), fx!(300)));
        let switch = self.dice.pick(&[Switch::Enable, Switch::Disable, Switch::Toggle, Switch::Reset]);
        match self.dice.below(21) {
            0 | 1 => Command::SpawnCar(CarSpawn {
                speed,
                behavior: behavior(&mut self.dice, presets),
                enable: components(&mut self.dice),
                towed_by: self.dice.one_in(3).then_some(car.slot),
                upgrades: if self.dice.one_in(3) { self.upgrades() } else { Upgrades::default() },
                ..CarSpawn::new(self.index(content.cars.len()), pose)
            }),
            2 => Command::DespawnCar(car),
            3 => PropSpawn { model: self.index(content.props.len()), pose, velocity, angular_velocity }.into(),
            4 => Command::DespawnProp(body),
            5 => Command::Teleport { car, pose, speed },
            6 => Command::SetWorldPreset(self.index(content.presets.len()) as u8),
            7 => Command::SetBehavior { car, behavior: behavior(&mut self.dice, presets) },
            8 => Command::Switch { car, components: components(&mut self.dice), switch },
            9 => Command::SetUpgrades { car, upgrades: self.upgrades() },
            10 => Command::ChangeCar { car, model: self.index(content.cars.len()) },
            11 => Command::Refuel { car, litres: self.number(fx!(60), fx!(5000)) },
            12 => Command::Repair(car),
            13 => Command::Retire(car),
            14 => self.damage(car).map_or(Command::Repair(car), |damage| Command::SetDamage { car, damage }),
            15 => Command::Inflate(car),
            16 | 17 => Command::Join(self.joint(body)),
            18 => Command::Unjoin { body, other: self.other() },
            19 => {
                let (component, car) = (self.index(content.components.len()) as u8, self.dice.one_in(2).then_some(car));
                Command::SwitchComponent { component, car, switch }
            }
            _ => Command::SetMotion { body, velocity, angular_velocity },
        }
    }

    /// One of the rest. An edition that can set gravity has them all.
    fn extended_command(&mut self) -> Command {
        let car = self.car();
        let body = self.body();
        let pose = self.pose();
        let mass = self.world.body(body).map_or(Fx::ONE, |body| body.mass());
        let trigger = self.index(usize::from(self.world.free_trigger()) + 1);
        let carrier = self.other();
        let place = if carrier.is_some() { Pose { position: self.vector(fx!(3), fx!(500)), ..pose } } else { pose };
        let seat = self.index(self.world.seats().len());
        match self.dice.below(27) {
            0 => Command::SetGravity(self.vector(fx!(12), MAX_GRAVITY)),
            1..=4 => Command::SetBody { body, setting: self.setting() },
            5 => {
                let point = self.dice.one_in(2).then(|| self.near(body, fx!(2), Pose::RANGE));
                Command::ApplyImpulse { body, impulse: self.vector(mass * 20, mass * MAX_SPEED), point }
            }
            6 => Command::ApplyAngularImpulse { body, impulse: self.vector(mass * 3, mass * 10000) },
            7 => Command::TeleportBody { body, pose },
            8 => {
                let platform = self.world.bodies().find(|body| body.is_platform()).filter(|_| !self.strays());
                let seconds = self.number(fx!(2), fx!(86400)).abs();
                Command::MoveTo { body: platform.map_or(body, |body| body.id()), pose, seconds }
            }
            9 => Command::TakeOut(car),
            10 => Command::PutBack(self.world.cars().find(|car| car.is_taken_out()).map_or(car, |car| car.id())),
            11 | 12 => {
                let size = self.vector(fx!(6), Pose::RANGE).abs();
                let (radius, length) = (self.number(fx!(3), fx!(1000)).abs(), self.number(fx!(3), fx!(1000)).abs());
                let shape = match self.dice.below(3) {
                    0 => Shape::Box { size },
                    1 => Shape::Sphere { radius },
                    _ => Shape::Capsule { radius, length },
                };
                let trigger = if self.strays() { trigger } else { self.world.free_trigger() };
                TriggerSpawn { trigger, part: Part::new(shape, place), mask: self.layers(), body: carrier }.into()
            }
            13 => Command::MoveTrigger { trigger, pose: place, body: carrier },
            14 => Command::RemoveTrigger(trigger),
            15 => {
                let hinge = self.world.joints().filter(|joint| matches!(joint.kind, JointKind::Hinge { .. })).last();
                let (body, other) = hinge.map_or((body, carrier), |joint| (joint.body, joint.other));
                Command::SetMotor { body, other, motor: (!self.dice.one_in(4)).then(|| self.motor()) }
            }
            16 => {
                let usual = self.dice.pick(&[MAX_SPIN.half(), MAX_BALL_SPIN.half()]);
                Command::SetMotion { body, velocity: Vec3::ZERO, angular_velocity: self.vector(usual, MAX_BALL_SPIN) }
            }
            17 => Command::SetHolder { seat, holder: self.dice.pick(&[Holder::Nobody, Holder::Bot, Holder::Person]) },
            18 => Command::SetSeatCar { seat, car: (!self.dice.one_in(4)).then_some(car) },
            19 => Command::SetSeatData { seat, data: self.data(MAX_SEAT_DATA) },
            20 => Command::SetMatchData(self.data(MAX_MATCH_DATA)),
            21 => RoundResult::highest_wins().with("side", [seat], self.number(fx!(10), fx!(100000))).into(),
            22 => Command::Recharge { car, kwh: self.number(fx!(60), fx!(10000)) },
            23 => Command::ChangeTyres(car),
            24 => {
                let components = self.dice.pick(&[
                    Components::LOW_RANGE,
                    Components::CENTRE_LOCK,
                    Components::AXLE_LOCKS,
                    Components::RETARDER,
                    Components::BALANCE,
                ]);
                Command::Switch { car, components, switch: Switch::Toggle }
            }
            _ => Command::Join(self.driven_joint(body)),
        }
    }

    /// A few bytes, or when it strays about as many as the `most` that are allowed.
    fn data(&mut self, most: usize) -> Vec<u8> {
        let length = self.dice.below(4) + if self.strays() { most - 1 } else { 0 };
        (0..length).map(|_| self.dice.bits() as u8).collect()
    }

    fn setting(&mut self) -> BodySetting {
        let is_set = !self.dice.one_in(4);
        match self.dice.below(10) {
            0 => BodySetting::GravityScale(self.number(fx!(2), fx!(100))),
            1 => BodySetting::Gravity(is_set.then(|| self.vector(fx!(12), MAX_GRAVITY))),
            2 => BodySetting::Damping(self.number(fx!(3), fx!(100)).abs()),
            3 => BodySetting::AngularDamping(self.number(fx!(3), fx!(100)).abs()),
            4 => BodySetting::SpeedLimit(is_set.then(|| self.number(fx!(20), MAX_SPEED).abs())),
            5 => BodySetting::SpinLimit(is_set.then(|| self.number(fx!(5), MAX_BALL_SPIN).abs())),
            6 => BodySetting::Mass(is_set.then(|| self.number(fx!(2000), fx!(100000)).abs().max(fx!(0.1)))),
            7 => BodySetting::Layers(self.layers()),
            8 => BodySetting::Mask(self.layers()),
            _ => BodySetting::Lock(Locks::from_bits(self.dice.below(64) as u8)),
        }
    }

    fn layers(&mut self) -> u16 {
        self.dice.pick(&[Layers::ALL, Layers::CARS, Layers::LEVEL | Layers::PROPS, 0])
    }

    fn motor(&mut self) -> JointMotor {
        let angle = self.dice.one_in(2).then(|| self.number(fx!(3), Fx::PI));
        JointMotor { speed: self.number(fx!(5), MAX_SPIN), torque: self.load(), angle }
    }

    /// A force or a torque.
    fn load(&mut self) -> Fx {
        self.number(fx!(20000), fx!(1000000000)).abs()
    }

    fn driven_joint(&mut self, body: BodyId) -> JointSpawn {
        let mut joint = self.joint(body);
        if self.dice.one_in(3) {
            joint.kind = JointKind::Fixed;
        }
        joint.motor = (matches!(joint.kind, JointKind::Hinge { .. }) || self.strays()).then(|| self.motor());
        joint.break_force = self.dice.one_in(2).then(|| self.load());
        joint.break_torque = self.dice.one_in(2).then(|| self.load());
        joint
    }

    /// Whether to spoil the next value. Most of a wild command is sound, or the first check would refuse them all.
    fn strays(&mut self) -> bool {
        self.dice.one_in(6) && self.wild
    }

    /// Usually within ±`usual`; `edge` is the most that is allowed.
    fn number(&mut self, usual: Fx, edge: Fx) -> Fx {
        let stray =
            self.dice.pick(&[edge, edge, edge, -edge, -edge, -edge, Fx::ZERO, Fx::MAX, Fx::from_bits(i64::MIN)]);
        if self.strays() { stray } else { self.dice.within(usual) }
    }

    fn vector(&mut self, usual: Fx, edge: Fx) -> Vec3 {
        [(); 3].map(|()| self.number(usual, edge)).into()
    }

    fn index(&mut self, count: usize) -> u16 {
        if self.strays() { self.dice.pick(&[count as u16, u16::MAX]) } else { self.dice.below(count) as u16 }
    }

    fn car(&mut self) -> CarId {
        let slot = self.index(self.world.car_slots());
        let id = self.world.car(slot.into()).map_or(CarId { slot, generation: 0 }, |car| car.id());
        CarId { generation: id.generation ^ u16::from(self.strays()), ..id }
    }

    fn body(&mut self) -> BodyId {
        let slot = self.index(self.world.bodies().count());
        let id = self.world.bodies().nth(slot.into()).map_or(BodyId { slot, generation: 0 }, |body| body.id());
        BodyId { generation: id.generation ^ u16::from(self.strays()), ..id }
    }

    fn other(&mut self) -> Option<BodyId> {
        self.dice.one_in(2).then(|| self.body())
    }

    fn near(&mut self, body: BodyId, reach: Fx, edge: Fx) -> Vec3 {
        let centre = self.world.body(body).map_or(Vec3::ZERO, |body| body.pose().position);
        let place = centre + self.dice.vector(-reach, reach);
        if self.strays() { self.vector(edge, edge) } else { place }
    }

    fn pose(&mut self) -> Pose {
        let (body, tilt) = (self.body(), self.dice.pick(&[Fx::ZERO, Fx::PI]));
        let not_a_rotation = bytemuck::cast([(); 4].map(|()| self.number(Fx::ONE, Fx::ONE)));
        let rotation = if self.strays() { not_a_rotation } else { self.dice.rotation(tilt) };
        Pose::new(self.near(body, fx!(3), Pose::RANGE), rotation)
    }

    fn upgrades(&mut self) -> Upgrades {
        let [engine, brakes, handling, top_speed] = [(); 4].map(|()| self.index(4) as u8);
        let (wheels, spoiler) = (self.dice.one_in(3).into(), self.index(2) as u8);
        let ride_height_mm = self.number(fx!(50), fx!(300)).round() as i16;
        Upgrades { engine, brakes, handling, top_speed, wheels, spoiler, ride_height_mm }
    }

    fn damage(&mut self, car: CarId) -> Option<Box<Damage>> {
        let source = if self.strays() { self.car() } else { car };
        let mut damage = self.world.car(source.slot.into())?.damage_report();
        let dents = 0..self.dice.below(Dent::MAX_COUNT + 1 + usize::from(self.wild));
        let dent = |_| Dent { centre: self.vector(fx!(2), fx!(2000)), push: self.vector(fx!(0.3), fx!(20)) };
        damage.dents = dents.map(dent).collect::<Vec<_>>();
        for panel in &mut damage.panels {
            panel.strength *= self.dice.between(Fx::ZERO, Fx::ONE);
            panel.fixing = self.dice.pick(&[Fixing::Locked, Fixing::Loose, Fixing::Detached]);
        }
        for wheel in &mut damage.wheels {
            wheel.push = self.vector(fx!(0.2), fx!(20));
            (wheel.flat, wheel.detached) = (self.dice.one_in(3), self.dice.one_in(6));
        }
        damage.lights.iter_mut().for_each(|strength| *strength *= self.dice.pick(&[Fx::ZERO, Fx::HALF, Fx::ONE]));
        Some(Box::new(damage))
    }

    fn joint(&mut self, body: BodyId) -> JointSpawn {
        let (limit, limited) = (self.number(Fx::ONE, Fx::PI).abs(), self.dice.one_in(2));
        let kinds = [
            JointKind::Ball { swing: limited.then_some(limit) },
            JointKind::Hinge { limits: limited.then_some([-limit, limit]) },
        ];
        let (kind, other, reach) = (self.dice.pick(&kinds), self.other(), self.number(fx!(3), fx!(280)).abs());
        let (anchor, axis) = (self.near(body, reach.min(fx!(280)), Pose::RANGE), self.vector(Fx::ONE, Pose::RANGE));
        JointSpawn { collide: self.dice.one_in(2), ..JointSpawn::new(body, other, kind, anchor, axis) }
    }
}
