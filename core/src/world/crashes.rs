//! What the solved contacts come to: events, damage and debris.

use super::{Event, EventKind, World};
use crate::body::{BodyId, BodyKind, BodyState, Layers, MAX_SPEED, MAX_SPIN};
use crate::damage::{DamageState, Harm, Impact};
use crate::fx;
use crate::geometry::Ray;
use crate::math::{Fx, Pose, Vec3};
use crate::vehicle::{Components, LightDef, MAX_WHEELS, PanelDef};
use alloc::sync::Arc;

/// Bodies that are no further apart than this, in m, are still touching.
const STILL_TOUCHING: Fx = fx!(0.02);
/// The least speed, in m/s, at which a collision between props is reported.
const NOTICEABLE: Fx = fx!(1);

/// An impact on a car, kept until the bodies have moved. Places and directions are the car's own.
#[derive(Clone, Copy, Debug)]
pub(super) struct Blow {
    car: u16,
    points: [Vec3; 4],
    count: usize,
    direction: Vec3,
    speed_change: Fx,
    closing: Fx,
}

impl World {
    /// Keeps the contacts and joints for the next tick, and reports the contacts that have begun.
    pub(super) fn remember_contacts(&mut self) {
        let Self { state, scratch, definitions, events } = self;
        scratch.joints.iter().for_each(|joint| joint.finish(&mut state.joints[joint.index]));
        state.contacts.clear();
        scratch.blows.clear();
        let mut reported = None;
        for (manifold, contact) in scratch.manifolds.iter_mut().zip(&scratch.contacts) {
            let (outcome, slots) = (contact.finish(manifold), manifold.bodies.map(usize::from));
            let near = manifold.points().iter().any(|point| point.gap < STILL_TOUCHING);
            let touching = outcome.is_some() || manifold.was_touching && near;
            if touching && state.contacts.len() < Self::MAX_CONTACTS {
                state.contacts.push(manifold.to_state(&scratch.placements[slots[0]].basis));
            }
            let Some(outcome) = outcome else { continue };
            let begins = !manifold.was_touching && reported.replace(manifold.bodies) != Some(manifold.bodies);
            let bodies = slots.map(|slot| state.bodies.get(slot));
            let id = |side: usize| bodies[side].map(|body| body.id(slots[side]));
            let car = |side: usize| bodies[side].filter(|body| body.is(BodyKind::Car)).map(|body| body.car);
            let mut report = |kind| events.push(Event { tick: state.header.tick, kind });
            let point = state.bodies[slots[0]].pose.position + scratch.motions[slots[0]].moved + outcome.arm;
            let (impulse, speed) = (outcome.impulse.min(fx!(20000)) * contact.pair.mass, outcome.closing.max(Fx::ZERO));

            for (side, normal) in [(0, manifold.normal), (1, -manifold.normal)] {
                let Some(own) = car(side) else { continue };
                if begins {
                    report(EventKind::Collision {
                        car: own,
                        other_car: car(1 - side),
                        other_body: id(1 - side),
                        point,
                        normal,
                        impulse,
                        speed,
                    });
                }
                let def = &definitions.catalogue.cars[usize::from(state.cars[usize::from(own)].model)].def;
                let layers = bodies[1 - side]
                    .map_or(Layers::LEVEL, |other| definitions.bodies[usize::from(other.model)].material.layers);
                if speed > def.damage.least_speed && layers & def.damage.mask != 0 {
                    let (basis, speed_change) = (&scratch.placements[slots[side]].basis, impulse / def.chassis.mass);
                    let mut blow = Blow {
                        car: own,
                        points: [Vec3::ZERO; 4],
                        count: 0,
                        direction: basis.to_local(normal),
                        speed_change,
                        closing: speed,
                    };
                    for point in manifold.points().iter().filter(|point| point.gap < STILL_TOUCHING * 5) {
                        blow.points[blow.count] = basis.to_local(point.arms[side]) + Vec3::Y * def.chassis.mass_height;
                        blow.count += 1;
                    }
                    scratch.blows.push(blow);
                }
            }
            if let Some(body) = id(0).filter(|_| begins && speed >= NOTICEABLE && car(0).or(car(1)).is_none()) {
                report(EventKind::PropCollision { body, other_body: id(1), point, impulse, speed });
            }
        }
    }

    /// Deals this tick's blows, and clears away debris that has had its time.
    pub(super) fn damage(&mut self) {
        for slot in (0..self.state.bodies.len()).rev() {
            let Some(body) = self.state.bodies.get_mut(slot).filter(|body| body.life > 0) else { continue };
            body.life -= 1;
            if body.life == 0 {
                self.despawn_prop(slot);
            }
        }
        for index in 0..self.scratch.blows.len() {
            self.deal(self.scratch.blows[index]);
        }
    }

    fn deal(&mut self, blow: Blow) {
        let (definitions, car, slot) = (Arc::clone(&self.definitions), blow.car, usize::from(blow.car));
        let setup = definitions.catalogue.setup(&self.state.cars[slot], self.preset());
        if !setup.running.contains(Components::DAMAGE) {
            return;
        }
        let before = self.state.damage_of(slot).copied().unwrap_or(DamageState::intact(car));
        let (mut damage, rows) = (before, self.state.cars[slot].wheels(setup.model));
        let Blow { direction, speed_change, closing, .. } = blow;
        let impact = Impact { points: &blow.points[..blow.count], direction, speed_change, closing };
        let mut harms = [None; 2 * PanelDef::MAX_COUNT + LightDef::MAX_COUNT + MAX_WHEELS];
        let mut free = harms.iter_mut();
        damage.suffer(&impact, &setup, &mut self.state.wheels[rows.clone()], &mut |harm| {
            free.next().into_iter().for_each(|entry| *entry = Some(harm));
        });
        if damage != before {
            self.state.set_damage(damage);
            self.report(EventKind::Damaged { car, damage: damage.overall(setup.def, &self.state.wheels[rows]) });
        }
        let life = (setup.def.damage.debris_time * definitions.clock.rate).round().max(1) as u32;
        for harm in harms.into_iter().map_while(|harm| harm) {
            let kind = match harm {
                Harm::PanelLoose(panel) => EventKind::PartLoose { car, panel },
                Harm::LightBroken(light) => EventKind::LightBroken { car, light },
                Harm::PanelOff(panel) => {
                    let place = setup.def.chassis.in_body(setup.def.panel[usize::from(panel)].position);
                    let body =
                        self.shed(slot, (BodyKind::Panel, setup.model.panel_body(panel.into())), place, Fx::ZERO, life);
                    EventKind::PartDetached { car, panel, body }
                }
                Harm::WheelOff(wheel) => {
                    let spin =
                        self.state.wheels[usize::from(self.state.cars[slot].first_wheel) + usize::from(wheel)].spin;
                    let body = self.shed(
                        slot,
                        (BodyKind::Wheel, setup.model.wheel_body(wheel.into())),
                        setup.hub(wheel.into()),
                        spin,
                        life,
                    );
                    EventKind::WheelDetached { car, wheel, body }
                }
            };
            self.report(kind);
        }
    }

    /// Sets a part of a car free where it is, moving as it was.
    fn shed(
        &mut self,
        slot: usize,
        (kind, model): (BodyKind, u16),
        place: Vec3,
        spin: Fx,
        life: u32,
    ) -> Option<BodyId> {
        let chassis = self.state.bodies[usize::from(self.state.cars[slot].body)];
        let velocity = chassis.velocity + chassis.pose.rotation.rotate(chassis.spin.cross(place));
        // A part may stick out of the car's shape, and so lie in the ground. It is set free on the car's side of that.
        let mut pose = chassis.pose.then(&Pose::at(place));
        let ray = Ray::new(chassis.pose.position, pose.position - chassis.pose.position, place.length());
        if let Some((strike, _)) = self.definitions.scenery().cast(&ray) {
            pose.position = ray.at((strike.distance - fx!(0.02)).max(Fx::ZERO));
        }
        self.add_body(BodyState {
            velocity: velocity.map(|part| part.limit(MAX_SPEED)),
            spin: (chassis.spin + Vec3::X * spin).map(|part| part.limit(MAX_SPIN)),
            car: chassis.car,
            car_generation: chassis.car_generation,
            life,
            ..BodyState::new(kind, model, pose)
        })
    }
}
