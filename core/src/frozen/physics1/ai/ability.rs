//! What the driver believes that its car can do, from the car's definition and the ground under it.

use crate::body::GRAVITY;
use crate::drivers::memory::Memory;
use crate::fx;
use crate::math::Fx;
use crate::vehicle::{AxleDef, Components};
use crate::world::{Car, World};

/// Half the density of air, in kg/m³.
const HALF_AIR: Fx = fx!(0.6125);
/// The shares of the tyres' peak grip that it plans to corner and to brake with. The rest covers load transfer, the
/// weaker axle, and corrections.
const CORNERING_SHARE: Fx = fx!(0.78);
const BRAKING_SHARE: Fx = fx!(0.7);
/// The share of the acceleration that would tip a rigid car over that it dares.
const TIPPING_SHARE: Fx = fx!(0.65);
/// The share of its downforce that it counts on, since the lighter axle slides first.
const DOWNFORCE_SHARE: Fx = fx!(0.6);
/// It takes a tyre's peak to lie at no less slip than this, or it would react to noise.
const LEAST_PEAK_SLIP: Fx = fx!(0.08);
/// It takes the peak to lie at no more slip than this, or it would let the car slide too far to catch.
const MOST_PEAK_SLIP: Fx = fx!(0.25);
/// How fast its estimate of the ground's grip falls, per second.
const LOSING_GRIP: Fx = fx!(3);
/// How fast that estimate rises, per second.
const GAINING_GRIP: Fx = fx!(1);

pub(super) struct Ability {
    /// The cornering and the braking that it plans with on level ground, in m/s².
    pub(super) cornering: Fx,
    pub(super) braking: Fx,
    /// The planned cornering over gravity.
    pub(super) friction: Fx,
    /// The most cornering that the car has, and the hardest braking that locks no wheel, in m/s².
    pub(super) cornering_limit: Fx,
    pub(super) braking_limit: Fx,
    /// The tyres' best friction coefficient along the car, on this ground.
    pub(super) forward_grip: Fx,
    /// What the brakes would give at full pedal if no tyre slid, in m/s².
    pub(super) brakes: Fx,
    /// Downforce over mass and speed squared, in 1/m.
    pub(super) downforce: Fx,
    /// The slip ratio at which the tyres grip best.
    pub(super) peak_slip_ratio: Fx,
    /// The slip angle at which they grip best, in rad.
    pub(super) peak_slip_angle: Fx,
    /// Where the steered axle is and where the car pivots, ahead of the centre of mass, in m.
    pub(super) front: Fx,
    pub(super) rear: Fx,
    /// The steering angle that a bend needs at low speed, over its curvature, in m.
    pub(super) wheelbase: Fx,
    pub(super) half_length: Fx,
    pub(super) half_width: Fx,
    pub(super) pace: Fx,
}

impl Ability {
    pub(super) fn of(world: &World, car: &Car<'_>, pace: Fx, seconds: Fx, memory: &mut Memory) -> Self {
        let def = car.def();
        let setup = car.setup();
        let ground = estimate_ground_grip(world, car, seconds, memory) * setup.fitted.grip;
        // The weaker end decides.
        let tyres = [setup.tyre(0), setup.tyre(def.axle.len() - 1)];
        let [forward, sideways] = [0, 1].map(|way| tyres[0].peak_grip[way].min(tyres[1].peak_grip[way]));
        let front = def.axle[0].offset;
        let rear = def.axle[def.axle.len() - 1].offset;
        let mass = def.chassis.mass;
        let height = def.chassis.mass_height.max(fx!(0.05));

        let tipping = def.axle[0].track.half() / height * TIPPING_SHARE;
        let friction = (sideways * ground * CORNERING_SHARE).min(tipping);
        let force = |axle: &AxleDef| axle.brake_torque * 2 / axle.wheel_radius / mass;
        let brakes = def.axle.iter().map(force).sum::<Fx>().clamp(fx!(0.1), fx!(1000));
        let mut gripping = forward * ground;
        if !setup.running.contains(Components::ABS) {
            // Braking at d·g leaves the rear (a − h·d) / L of the weight for its share s of the force: it locks when
            // s·d = μ·(a − h·d) / L. The front locks when (1 − s)·d = μ·(b + h·d) / L.
            let wheelbase = front - rear;
            let front_share = (force(&def.axle[0]) / brakes).clamp_unit();
            let transfer = gripping * height;
            let rear_locks = (gripping * front).div_within((Fx::ONE - front_share) * wheelbase + transfer, gripping);
            let front_locks =
                (gripping * -rear).div_within((front_share * wheelbase - transfer).max(Fx::EPSILON), gripping);
            gripping = rear_locks.min(front_locks).max(gripping / 4);
        }
        let braking_limit = (gripping * GRAVITY).min(brakes).max(fx!(0.1));

        let daring = pace * (Fx::ONE - memory.caution.get().clamp(Fx::ZERO, Fx::HALF));
        let friction = (friction * daring).max(fx!(0.005));
        let [peak_slip_ratio, peak_slip_angle] =
            tyres[1].peak_slip.map(|slip| slip.clamp(LEAST_PEAK_SLIP, MOST_PEAK_SLIP));
        Self {
            cornering: friction * GRAVITY,
            braking: braking_limit * BRAKING_SHARE * daring,
            friction,
            cornering_limit: (sideways * ground).min(tipping / fx!(0.8)).max(friction) * GRAVITY,
            braking_limit,
            forward_grip: forward * ground,
            brakes,
            downforce: (HALF_AIR * def.aero.downforce_area * DOWNFORCE_SHARE / mass).limit(Fx::ONE),
            peak_slip_ratio,
            peak_slip_angle,
            front,
            rear: setup.model.pivot.clamp(rear, Fx::ZERO),
            wheelbase: Fx::ONE.div_within(setup.model.turn, fx!(50)),
            half_length: def.chassis.size.z.half(),
            half_width: def.chassis.size.x.half(),
            pace,
        }
    }
}

/// The grip of the surfaces under the wheels, followed smoothly so that a wheel on the verge causes no panic.
fn estimate_ground_grip(world: &World, car: &Car<'_>, seconds: Fx, memory: &mut Memory) -> Fx {
    let surfaces = &world.definitions().content().surfaces;
    let mut sum = Fx::ZERO;
    let mut count = 0;
    for wheel in car.wheels() {
        if let Some(surface) = wheel.surface.and_then(|index| surfaces.get(usize::from(index))) {
            let grip = surface.sideways_grip.min(surface.forward_grip);
            sum += if wheel.flat { grip.half() } else { grip };
            count += 1;
        }
    }
    let estimate = memory.ground_grip.get();
    if count > 0 {
        let rate = if sum / count < estimate { LOSING_GRIP } else { GAINING_GRIP };
        memory.ground_grip.set(if estimate.is_positive() {
            estimate.lerp(sum / count, rate * seconds)
        } else {
            sum / count
        });
    }
    if memory.ground_grip.get().is_positive() { memory.ground_grip.get().min(fx!(10)) } else { Fx::ONE }
}
