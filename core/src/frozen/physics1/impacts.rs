//! What the solved contacts come to: collision events, and damage.

use super::manifold::{ContactState, Manifold};
use super::narrow_phase::Constraints;
use crate::body::{BodyKind, LEVEL, Layers};
use crate::collision::Scene;
use crate::fx;
use crate::math::{Fx, Vec3};
use crate::world::capacity;
use crate::world::event::{EventKind, EventLog};
use crate::world::stages::impacts::{PendingImpact, Solved};
use alloc::vec::Vec;

/// Bodies that are no further apart than this, in m, are still touching.
const STILL_TOUCHING: Fx = fx!(0.02);
/// The least speed, in m/s, at which a collision between props is reported.
const LEAST_REPORTED_SPEED: Fx = fx!(1);
/// The most impulse for each kilogram that is reported, in m/s. Times the greatest mass, it still fits an `Fx`.
const MOST_IMPULSE: Fx = fx!(20000);

/// A contact that pushed in this tick.
struct Collision<'a> {
    manifold: &'a Manifold,
    /// In the world.
    point: Vec3,
    /// In N·s.
    impulse: Fx,
    /// How fast the bodies were closing, in m/s.
    speed: Fx,
}

/// Keeps the contacts for the next tick, reports those that have begun, and lists the impacts that do damage.
pub(crate) fn finish_contacts(
    solved: &Solved<'_>,
    Constraints { manifolds, contacts, .. }: &mut Constraints,
    remembered: &mut Vec<ContactState>,
    impacts: &mut Vec<PendingImpact>,
    events: &mut EventLog,
) {
    debug_assert_eq!(manifolds.len(), contacts.len());
    remembered.clear();
    impacts.clear();
    let mut last_reported = None;
    for (manifold, contact) in manifolds.iter_mut().zip(&*contacts) {
        let outcome = contact.finish(manifold);
        let first = usize::from(manifold.bodies[0]);
        let near = manifold.points().iter().any(|point| point.gap < STILL_TOUCHING);
        let touching = outcome.is_some() || manifold.was_touching && near;
        if touching && remembered.len() < capacity::CONTACTS {
            remembered.push(manifold.to_state(&solved.scene.placements[first].basis));
        }
        let Some(outcome) = outcome else { continue };
        let collision = Collision {
            manifold,
            point: solved.scene.bodies[first].pose.position + solved.motions[first].moved + outcome.arm,
            impulse: outcome.impulse.min(MOST_IMPULSE) * contact.pair.mass,
            speed: outcome.closing.max(Fx::ZERO),
        };
        // Two bodies may have several manifolds, but collide once.
        if !manifold.was_touching && last_reported.replace(manifold.bodies) != Some(manifold.bodies) {
            report_collision(solved.scene, &collision, events);
        }
        for side in 0..2 {
            if let Some(impact) = impact_on(solved, &collision, side) {
                impacts.push(impact);
            }
        }
    }
}

/// The slot of the car that one side of a manifold is, if it is one.
#[inline]
fn car_on(scene: &Scene<'_>, manifold: &Manifold, side: usize) -> Option<u16> {
    scene.bodies.get(usize::from(manifold.bodies[side])).filter(|body| body.is(BodyKind::Car)).map(|body| body.car)
}

fn normal_toward(manifold: &Manifold, side: usize) -> Vec3 {
    if side == 0 { manifold.normal } else { -manifold.normal }
}

fn report_collision(scene: &Scene<'_>, collision: &Collision<'_>, events: &mut EventLog) {
    let Collision { manifold, point, impulse, speed } = *collision;
    let ids = manifold.bodies.map(|slot| scene.bodies.get(usize::from(slot)).map(|body| body.id(slot.into())));
    let cars = [0, 1].map(|side| car_on(scene, manifold, side));
    for side in 0..2 {
        if let Some(car) = cars[side] {
            let normal = normal_toward(manifold, side);
            let (other_car, other_body) = (cars[1 - side], ids[1 - side]);
            events.report(EventKind::Collision { car, other_car, other_body, point, normal, impulse, speed });
        }
    }
    if let Some(body) = ids[0].filter(|_| cars == [None; 2] && speed >= LEAST_REPORTED_SPEED) {
        events.report(EventKind::PropCollision { body, other_body: ids[1], point, impulse, speed });
    }
}

/// What a collision does to one of its sides, if that is a car and it is hard enough.
#[inline]
fn impact_on(solved: &Solved<'_>, collision: &Collision<'_>, side: usize) -> Option<PendingImpact> {
    let Collision { manifold, impulse, speed, .. } = *collision;
    let car = car_on(solved.scene, manifold, side)?;
    let def = &solved.definitions.catalogue.cars[usize::from(solved.cars[usize::from(car)].model)].def;
    let other = manifold.bodies[1 - side];
    let layers = if other == LEVEL { Layers::LEVEL } else { solved.scene.model(other).material.layers };
    if speed <= def.damage.least_speed || layers & def.damage.mask == 0 {
        return None;
    }
    let basis = &solved.scene.placements[usize::from(manifold.bodies[side])].basis;
    let mut impact = PendingImpact {
        car,
        points: [Vec3::ZERO; 4],
        point_count: 0,
        direction: basis.to_local(normal_toward(manifold, side)),
        speed_change: impulse / def.chassis.mass,
        closing: speed,
    };
    // The struck patch takes in the points that are within 10 cm of touching.
    for point in manifold.points().iter().filter(|point| point.gap < STILL_TOUCHING * 5) {
        impact.points[impact.point_count] = basis.to_local(point.arms[side]) + Vec3::Y * def.chassis.mass_height;
        impact.point_count += 1;
    }
    Some(impact)
}
