//! Hitching trailers and letting them go.

use super::{EventKind, World};
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::solver::{JointKind, JointSpawn};
use crate::vehicle::{CarDef, Components};
use crate::{Invalid, fx};

impl World {
    fn def_of(&self, slot: usize) -> &CarDef {
        &self.definitions.catalogue.cars[usize::from(self.state.cars[slot].model)].def
    }

    /// The slot of the trailer that a car tows.
    pub(super) fn trailer_of(&self, slot: usize) -> Option<usize> {
        self.state.cars.iter().position(|car| usize::from(car.towed_by) == slot + 1)
    }

    pub(super) fn check_towing(&self, tower: usize, trailer: &CarDef) -> Result<(), Invalid> {
        Invalid::unless(self.car(tower).is_some(), "towed_by", "names no car; list the towing car first")?;
        Invalid::unless(self.def_of(tower).hitch.is_some(), "towed_by", "names a car without a [hitch]; give it one")?;
        Invalid::unless(trailer.coupling.is_some(), "towed_by", "is set on a model without a [coupling]; give it one")?;
        Invalid::unless(self.trailer_of(tower).is_none(), "towed_by", "names a car that already tows a trailer")?;
        Invalid::count("joints", self.state.joints.len() + 1, Self::MAX_JOINTS)
    }

    /// A trailer's coupling and a car's ball, each from its own centre of mass.
    fn anchors(&self, trailer: usize, tower: usize) -> Option<[Vec3; 2]> {
        let (behind, ahead) = (self.def_of(trailer), self.def_of(tower));
        Some([
            behind.chassis.in_body(behind.coupling.as_ref()?.position),
            ahead.chassis.in_body(ahead.hitch.as_ref()?.position),
        ])
    }

    /// Puts a trailer in line behind a car, at its speed, tilted on its last axle until its coupling is on the ball.
    pub(super) fn put_behind(&mut self, trailer: usize, tower: usize) {
        let Some([coupling, ball]) = self.anchors(trailer, tower) else { return };
        let rest_height =
            |slot: usize| self.definitions.catalogue.setup(&self.state.cars[slot], self.preset()).rest_height();
        let (coupling, ball) = (coupling + Vec3::Y * rest_height(trailer), ball + Vec3::Y * rest_height(tower));
        let axle = self.def_of(trailer).axle.last().map_or(Fx::ZERO, |axle| axle.offset);
        let tilt = Quat::from_angles(Fx::ZERO, (ball.y - coupling.y).atan2(coupling.z - axle), Fx::ZERO);
        let (pose, speed) = self.ground_pose(tower);
        self.put_down(trailer, &pose.then(&Pose::new(ball - tilt.rotate(coupling), tilt)), speed);
    }

    /// Joins a trailer to a car, if there is room for the joint.
    pub(super) fn couple(&mut self, trailer: usize, tower: usize) {
        let Some(anchors) = self.anchors(trailer, tower) else { return };
        let [behind, ahead] = [trailer, tower].map(|slot| usize::from(self.state.cars[slot].body));
        let swing = self.def_of(trailer).coupling.as_ref().map(|coupling| coupling.swing_deg.to_radians());
        let [body, other] = [behind, ahead].map(|slot| self.state.bodies[slot].id(slot));
        let mut spawn = JointSpawn::new(
            body,
            Some(other),
            JointKind::Ball { swing },
            self.state.bodies[behind].pose.position,
            Vec3::Z,
        );
        // They strike each other in a jack-knife, unless they overlap even in line, as a semi-trailer does.
        let face = |slot: usize, side: Fx| {
            let part = &self.definitions.bodies[usize::from(self.state.bodies[slot].model)].parts[0];
            part.centre.z + part.reach().z * side
        };
        spawn.collide = (anchors[0].z - face(behind, Fx::ONE)) + (face(ahead, -Fx::ONE) - anchors[1].z) > fx!(0.3);
        let Ok(joint) = self.join(&spawn) else { return };
        joint.make_hitch(anchors);
        self.set_tower(trailer, Some(tower));
        self.report(EventKind::Hitched { car: tower as u16, trailer: trailer as u16 });
    }

    fn set_tower(&mut self, trailer: usize, tower: Option<usize>) {
        let car = &mut self.state.cars[trailer];
        car.towed_by = tower.map_or(0, |tower| tower as u16 + 1);
        self.state.bodies[usize::from(car.body)].model =
            self.definitions.catalogue.cars[usize::from(car.model)].chassis(tower.is_some());
    }

    /// Frees a trailer from whatever tows it.
    pub(super) fn uncouple(&mut self, trailer: usize) {
        let Some(tower) = self.state.cars[trailer].towed_by.checked_sub(1) else { return };
        self.set_tower(trailer, None);
        let body = self.state.cars[trailer].body;
        self.state.joints.retain(|joint| joint.hitch == 0 || joint.bodies[0] != body);
        self.state.cars[usize::from(tower)].hitch_released = 1;
        self.report(EventKind::Unhitched { car: tower, trailer: trailer as u16 });
    }

    /// Works one car's hitch, given whether its button went down.
    pub(super) fn work_hitch(&mut self, slot: usize, pressed: bool) {
        let enabled =
            self.definitions.catalogue.setup(&self.state.cars[slot], self.preset()).running.contains(Components::HITCH);
        if let Some(trailer) = self.trailer_of(slot) {
            if pressed || !enabled {
                self.uncouple(trailer);
            }
            return;
        }
        let waiting = (0..self.state.cars.len()).find_map(|trailer| Some((trailer, self.offers(trailer, slot)?)));
        if pressed || waiting.is_none() {
            self.state.cars[slot].hitch_released = 0;
        }
        if let Some((trailer, true)) = waiting.filter(|_| enabled && self.state.cars[slot].hitch_released == 0) {
            self.couple(trailer, slot);
        }
    }

    /// If a free trailer's coupling is in reach of a car's ball, whether it is also slow enough and in line enough.
    fn offers(&self, trailer: usize, tower: usize) -> Option<bool> {
        let cars = &self.state.cars;
        if !cars[trailer].exists() || cars[trailer].towed_by != 0 {
            return None;
        }
        let (coupling, hitch) = (self.def_of(trailer).coupling.as_ref()?, self.def_of(tower).hitch.as_ref()?);
        let (anchors, bodies) = (
            self.anchors(trailer, tower)?,
            [trailer, tower].map(|slot| &self.state.bodies[usize::from(cars[slot].body)]),
        );
        let [eye, ball] = [0, 1].map(|side| bodies[side].pose.to_world(anchors[side]));
        // A train must not be closed into a ring.
        let leaders = core::iter::successors(Some(tower), |&slot| cars[slot].towed_by.checked_sub(1).map(usize::from));
        if !(eye - ball).shorter_than(hitch.reach) || leaders.take(cars.len()).any(|leader| leader == trailer) {
            return None;
        }
        let in_line = bodies[0].pose.rotation.basis().z.dot(bodies[1].pose.rotation.basis().z)
            > coupling.swing_deg.to_radians().cos();
        Some(in_line && (bodies[0].velocity - bodies[1].velocity).shorter_than(hitch.speed))
    }
}
