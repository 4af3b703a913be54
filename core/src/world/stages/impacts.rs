//! What the solved contacts come to: collision events, and damage.

use super::contacts::{self, Constraints};
use super::debris::{Debris, spawn_debris};
use crate::body::{BodyKind, LEVEL, Layers};
use crate::collision::{Manifold, ManifoldState, Scene};
use crate::damage::{Breakage, DamageState, Impact};
use crate::fx;
use crate::math::{Fx, Vec3};
use crate::solver::Motion;
use crate::vehicle::{CarDef, CarState, Components, LightDef, PanelDef};
use crate::work::price;
use crate::world::definitions::Definitions;
use crate::world::edit::Editor;
use crate::world::event::{EventKind, EventLog};
use alloc::vec::Vec;

/// Bodies that are no further apart than this, in m, are still touching.
const STILL_TOUCHING: Fx = fx!(0.02);
/// The least drift that a tick adds to a manifold, in m. So even one at rest is found anew within 100 ticks, before
/// rounding builds up in its gaps.
const LEAST_DRIFT: Fx = fx!(0.0001);
/// The least speed, in m/s, at which a collision between props is reported.
const LEAST_REPORTED_SPEED: Fx = fx!(1);
/// The most impulse for each kilogram that is reported, in m/s. Times the greatest mass, it still fits an `Fx`.
const MOST_IMPULSE: Fx = fx!(20000);

/// An impact on a car, kept until the bodies have moved. Places and directions are the car's own.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PendingImpact {
    pub(crate) car: u16,
    pub(crate) points: [Vec3; 4],
    pub(crate) point_count: usize,
    pub(crate) direction: Vec3,
    pub(crate) speed_change: Fx,
    pub(crate) closing: Fx,
}

/// The bodies as the solver has left them, before they are moved.
pub(crate) struct Solved<'a> {
    pub(crate) definitions: &'a Definitions,
    pub(crate) scene: &'a Scene<'a>,
    pub(crate) cars: &'a [CarState],
    pub(crate) motions: &'a [Motion],
}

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
    remembered: &mut Vec<ManifoldState>,
    impacts: &mut Vec<PendingImpact>,
    events: &mut EventLog,
) {
    let Solved { scene, motions, .. } = *solved;
    contacts.finish(manifolds);
    remembered.clear();
    impacts.clear();
    let mut last_reported = None;
    for (index, manifold) in manifolds.iter_mut().enumerate() {
        let outcome = contacts.outcome(index);
        manifold.drift += drift(solved, manifold.bodies);
        let is_touching = outcome.is_some() || manifold.was_touching && manifold.least_gap() < STILL_TOUCHING;
        remembered.push(manifold.state_row(contacts::models(scene, manifold.bodies), is_touching));

        let has_car = || (0..2).any(|side| car_on(scene, manifold, side).is_some());
        let Some(outcome) = outcome.filter(|_| !manifold.was_touching || has_car()) else { continue };
        let first = usize::from(manifold.bodies[0]);
        let collision = Collision {
            manifold,
            point: scene.bodies[first].pose.position + motions[first].moved + outcome.arm(manifold),
            impulse: outcome.impulse().min(MOST_IMPULSE) * manifold.unit_mass,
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

/// How far a pair has moved against each other in this tick, or would have: its points were found along that path.
#[inline]
fn drift(&Solved { scene, motions, .. }: &Solved<'_>, pair: [u16; 2]) -> Fx {
    let moved = contacts::drift(scene, pair, |slot| (motions[slot].moved, motions[slot].turned));
    let [first, second] =
        pair.map(|slot| scene.placements.get(usize::from(slot)).map_or(Vec3::ZERO, |placement| placement.travel));
    moved.max((first - second).largest()).max(LEAST_DRIFT)
}

fn report_collision(scene: &Scene<'_>, collision: &Collision<'_>, events: &mut EventLog) {
    let Collision { manifold, point, impulse, speed } = *collision;
    let ids = manifold.bodies.map(|slot| scene.bodies.get(usize::from(slot)).map(|body| body.id(slot.into())));
    let cars = [0, 1].map(|side| car_on(scene, manifold, side));
    for side in 0..2 {
        if let Some(car) = cars[side] {
            let normal = manifold.normal_toward(side);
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
    let layers = if other == LEVEL { Layers::LEVEL } else { solved.scene.layers(other) };
    if speed <= def.damage.least_speed || layers & def.damage.mask == 0 {
        return None;
    }
    let basis = &solved.scene.placements[usize::from(manifold.bodies[side])].basis;
    let mut impact = PendingImpact {
        car,
        points: [Vec3::ZERO; 4],
        point_count: 0,
        direction: basis.to_local(manifold.normal_toward(side)),
        speed_change: impulse / solved.scene.mass(manifold.bodies[side]),
        closing: speed,
    };
    // The struck patch takes in the points that are within 10 cm of touching.
    for point in manifold.points().iter().filter(|point| point.gap < STILL_TOUCHING * 5) {
        impact.points[impact.point_count] = basis.to_local(point.arms[side]) + Vec3::Y * def.chassis.mass_height;
        impact.point_count += 1;
    }
    Some(impact)
}

/// Damages the cars that were struck in this tick, and sets free what comes off them.
pub(crate) fn apply_impacts(editor: &mut Editor<'_>, impacts: &[PendingImpact]) {
    for impact in impacts {
        if !editor.work.spend(1, price::IMPACT) {
            return;
        }
        apply_impact(editor, impact);
    }
}

fn apply_impact(editor: &mut Editor<'_>, pending: &PendingImpact) {
    let PendingImpact { car, ref points, point_count, direction, speed_change, closing } = *pending;
    let slot = usize::from(car);
    let setup = editor.state.setup(editor.definitions, slot);
    if !setup.running.contains(Components::DAMAGE) {
        return;
    }
    let rows = editor.state.cars[slot].wheels(setup.model);
    let before = editor.state.damage_of(slot).unwrap_or(DamageState::intact(car));
    let mut damage = before;
    // A panel can both come loose and come off in one impact.
    let mut breakages = [None; 2 * PanelDef::MAX_COUNT + LightDef::MAX_COUNT + CarDef::MAX_WHEELS];
    let mut free_entries = breakages.iter_mut();
    let impact = Impact { points: &points[..point_count], direction, speed_change, closing };
    damage.apply_impact(&impact, &setup, &mut editor.state.wheels[rows.clone()], &mut |breakage| {
        if let Some(entry) = free_entries.next() {
            *entry = Some(breakage);
        }
    });
    if damage != before {
        editor.state.set_damage(damage);
        let damage = damage.overall(setup.def, &editor.state.wheels[rows.clone()]);
        editor.events.report(EventKind::Damaged { car, damage });
    }

    let life = (setup.def.damage.debris_time * editor.definitions.clock.rate).round().max(1) as u32;
    for breakage in breakages.into_iter().map_while(|breakage| breakage) {
        let kind = match breakage {
            Breakage::PanelLoose(panel) => EventKind::PartLoose { car, panel },
            Breakage::LightBroken(light) => EventKind::LightBroken { car, light },
            Breakage::PanelOff(panel) => {
                let model = setup.model.panel_body(panel.into());
                let place = setup.def.chassis.in_body(setup.def.panel[usize::from(panel)].position);
                let debris = Debris { kind: BodyKind::Panel, model, place, spin: Fx::ZERO, life };
                EventKind::PartDetached { car, panel, body: spawn_debris(editor, slot, &debris) }
            }
            Breakage::WheelOff(wheel) => {
                let model = setup.model.wheel_body(wheel.into());
                let spin = editor.state.wheels[rows.start + usize::from(wheel)].spin;
                let debris = Debris { kind: BodyKind::Wheel, model, place: setup.hub(wheel.into()), spin, life };
                EventKind::WheelDetached { car, wheel, body: spawn_debris(editor, slot, &debris) }
            }
        };
        editor.events.report(kind);
    }
}
