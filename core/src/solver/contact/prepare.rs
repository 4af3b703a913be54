//! From manifolds to a bundle's rows, once a tick.

use super::bodies::Bodies;
use super::bundle::{Bundle, Side, TANGENTS, TWIST};
use super::passes::{IMPACT_SPEED, MOST_FRICTION, forget_impacts};
use super::rows::{Sides, Speed};
use crate::body::LEVEL;
use crate::collision::{Manifold, Scene};
use crate::fx;
use crate::math::lanes::{Backend, Column, Column3, Cursor, Flags, Kernel, Q, Q3};
use crate::math::{Fx, Vec3, Wide};
use crate::solver::{Motion, Pair, Substep};

/// Overlapping bodies part no faster than this, in m/s: two that move, and one from what cannot. In a row of bodies
/// the first adds up.
const PUSH_OUT: [Fx; 2] = [fx!(1), fx!(3)];
/// Friction acts among the points that are within this of the nearest, in m. The rest carry no load.
const BEARING_GAP: Fx = fx!(0.01);
/// A push below this, in m/s², adds too little within a tick to the speed of an impact to count.
const HARD_PUSH: Fx = fx!(50);

// These keep every sum on the lanes in range.
/// The most speed that the impulse at one point may stand for, in m/s.
const MOST_PUSH: Fx = fx!(1500);
/// The most rim speed that one impulse adds, in m/s.
const MOST_TURNING: Fx = fx!(4000);
/// A body with a lever of over 31 times its radius of gyration turns as if it were no longer.
const MOST_RESPONSE: Fx = fx!(1000);
/// The largest coefficient of friction.
const MOST_GRIP: Fx = fx!(8);
/// In m.
const LONGEST_ARM: Fx = fx!(1000);
/// In m: more than two bodies travel in a tick.
const WIDEST_GAP: Fx = fx!(32);

/// Where one side's body is touched.
#[derive(Clone, Copy, Default)]
struct Frame {
    /// The body's own, in the world.
    axes: [Column3<30>; 3],
    /// To each point, along the world's axes.
    arms: [Column3<20>; 4],
    /// To where friction acts.
    middle: Column3<20>,
    longest_levers: Column3<20>,
    inverse_levers: Column3<24>,
}

/// What a bundle's rows are made from. What a lane held for an earlier bundle is harmless, and is left there.
#[derive(Clone, Copy, Default)]
pub(super) struct Geometry {
    frames: [Frame; 2],
    has_point: [Flags; 4],
    /// How far the points lie from their middle.
    radius: Column<20>,
    /// The closing speed that a hard push adds before the gap has closed.
    gained: Column<18>,
}

impl Geometry {
    /// Puts a manifold into the next lane of a bundle.
    #[inline]
    pub(super) fn add(
        &mut self,
        bundle: &mut Bundle,
        manifold: &Manifold,
        pair: &Pair,
        scene: &Scene<'_>,
        motions: &[Motion],
        substep: &Substep,
    ) {
        let lane = bundle.used;
        if lane == 0 {
            self.has_point = Default::default();
        }
        bundle.used += 1;
        bundle.point_count = bundle.point_count.max(manifold.count);
        bundle.side_count = if manifold.bodies[1] == LEVEL { 1 } else { 2 };

        let least_gap = manifold.least_gap().max(Fx::ZERO);
        let (middle, radius) = middle_and_radius(manifold, least_gap + BEARING_GAP);
        self.radius.set(lane, radius.min(LONGEST_ARM));
        self.gained.set(lane, speed_gained(manifold.normal, least_gap, pair, motions));
        let within_reach = |arm: Vec3| arm.map(|part| part.limit(LONGEST_ARM));
        for index in 0..bundle.side_count {
            let (_, model, placement) = scene.body(manifold.bodies[index]);
            let frame = &mut self.frames[index];
            for (column, axis) in frame.axes.iter_mut().zip([placement.basis.x, placement.basis.y, placement.basis.z]) {
                column.set(lane, axis);
            }
            for (column, point) in frame.arms.iter_mut().zip(manifold.points()) {
                column.set(lane, within_reach(point.arms[index]));
            }
            frame.middle.set(lane, within_reach(middle[index]));
            frame.longest_levers.set(lane, model.levers);
            frame.inverse_levers.set(lane, model.inverse_levers);

            let side = &mut bundle.sides[index];
            let response = motions[pair.indices[index]].inverse_inertia.scale(model.levers).scale(model.levers);
            side.response.set(lane, response.min(Vec3::splat(MOST_RESPONSE)));
            side.share.set(lane, pair.shares[index]);
            side.bodies[lane] = manifold.bodies[index];
        }

        bundle.normal.set(lane, manifold.normal);
        let mut is_loaded = false;
        for ((point, has_point), found) in bundle.points.iter_mut().zip(&mut self.has_point).zip(manifold.points()) {
            has_point.set(lane, true);
            point.first_gap.set(lane, found.gap.limit(WIDEST_GAP));
            point.impulse.set(lane, found.impulse);
            is_loaded |= point.impulse.get(lane).is_positive();
        }
        let recalled = |impulse: Fx| if is_loaded { impulse.limit(MOST_FRICTION) } else { Fx::ZERO };
        for (axis, tangent) in manifold.normal.perpendiculars().into_iter().enumerate() {
            bundle.tangents[axis].set(lane, tangent);
            bundle.tangent_impulses[axis].set(lane, recalled(manifold.friction_impulse.dot(tangent)));
        }
        bundle.twist_impulse.set(lane, recalled(manifold.twist_impulse));
        bundle.friction.set(lane, manifold.friction.min(MOST_GRIP));
        bundle.restitution.set(lane, manifold.restitution);

        let anchored = usize::from(pair.is_anchored());
        bundle.bias_rate.set(lane, substep.contact[anchored].bias_rate);
        bundle.firmness.set(lane, substep.contact[anchored].firmness);
        bundle.push_out.set(lane, PUSH_OUT[anchored]);
    }
}

/// The arms to the middle of the points whose gap is at most `widest`, and their root-mean-square distance from it.
#[inline]
fn middle_and_radius(manifold: &Manifold, widest: Fx) -> ([Vec3; 2], Fx) {
    const SHARES: [Fx; 5] = [Fx::ZERO, Fx::ONE, Fx::HALF, fx!(0.3333333333), fx!(0.25)];
    let bearing = || manifold.points().iter().filter(|point| point.gap <= widest);
    let share = SHARES[bearing().count()];
    let middle = [0, 1].map(|side| bearing().map(|point| point.arms[side]).sum::<Vec3>() * share);
    let offsets = bearing().map(|point| point.arms[0] - middle[0]);
    let squares = offsets.fold(Wide::ZERO, |sum, offset| sum + offset.wide_dot(offset));
    (middle, squares.round().wide(share).sqrt())
}

/// What a hard push adds to the closing speed over a gap, by `v² = u² + 2as`.
#[inline]
fn speed_gained(normal: Vec3, gap: Fx, pair: &Pair, motions: &[Motion]) -> Fx {
    let [first, second] = pair.indices.map(|index| &motions[index]);
    let push = normal.dot(second.acceleration - first.acceleration);
    if push < HARD_PUSH {
        return Fx::ZERO;
    }
    let closing = normal.dot(second.velocity - first.velocity);
    ((closing.wide(closing) + push.wide(gap * 2)).sqrt() - closing).min(MOST_PUSH)
}

/// Builds one bundle's Jacobians and masses, and finds its impacts.
pub(super) struct Prepare<'a> {
    pub(super) bundle: &'a mut Bundle,
    pub(super) geometry: &'a Geometry,
    pub(super) bodies: &'a Bodies,
}

impl Kernel for Prepare<'_> {
    type Output = ();

    #[inline(always)]
    fn run<B: Backend>(self, backend: B) {
        for part in 0..Cursor::<B>::count(self.bundle.used) {
            let at = Cursor::new(backend, part);
            for side in 0..self.bundle.side_count {
                build_side(at, self.bundle, self.geometry, side);
            }
            build_points(at, self.bundle, self.geometry);
            build_friction(at, self.bundle);
            find_impacts(at, self.bundle, self.geometry, self.bodies);
        }
    }
}

#[inline(always)]
fn build_side<B: Backend>(at: Cursor<B>, bundle: &mut Bundle, geometry: &Geometry, index: usize) {
    let frame = &geometry.frames[index];
    let normal = at.get(&bundle.normal);
    let side = &mut bundle.sides[index];
    for row in (0..bundle.point_count).chain(TANGENTS[0]..TWIST + 1) {
        let moment: Q3<B, 20> = match row.checked_sub(TANGENTS[0]) {
            None => at.get(&frame.arms[row]).cross(normal),
            Some(axis @ 0..2) => at.get(&frame.middle).cross(at.get(&bundle.tangents[axis])),
            Some(_) => normal.times(at.get(&geometry.radius)),
        };
        let [x, y, z] = &frame.axes;
        let longest = at.get(&frame.longest_levers);
        let local: Q3<B, 20> = Q3 {
            x: moment.dot(at.get(x)).limit(longest.x),
            y: moment.dot(at.get(y)).limit(longest.y),
            z: moment.dot(at.get(z)).limit(longest.z),
        };
        at.set(&mut side.levers[row], local.scale(at.get(&frame.inverse_levers)));
    }
    let response = at.get(&side.response) * at.get(&side.share);
    let largest = response.x.max(response.y).max(response.z).max(Fx::ONE);
    at.set(&mut side.response, response);
    at.set(&mut side.most_torque, at.splat(MOST_TURNING) * largest.recip::<29>());
}

/// The angular part of the speed along the row `to` that a unit impulse along the row `from` gives.
#[inline(always)]
fn turning_coupling<B: Backend>(at: Cursor<B>, sides: &[Side], from: usize, to: usize) -> Speed<B> {
    let mut sum = at.splat(Fx::ZERO);
    for side in sides {
        let turned: Q3<B, 20> = at.get(&side.response).scale(at.get(&side.levers[from]));
        sum = sum + turned.dot::<30, 18>(at.get(&side.levers[to]));
    }
    sum
}

/// The relative speed that a unit impulse through both centres of mass gives.
#[inline(always)]
fn linear_coupling<B: Backend>(at: Cursor<B>, bundle: &Bundle) -> Speed<B> {
    at.get(&bundle.sides[0].share).convert::<18>() + at.get(&bundle.sides[1].share).convert::<18>()
}

#[inline(always)]
fn build_points<B: Backend>(at: Cursor<B>, bundle: &mut Bundle, geometry: &Geometry) {
    let linear = linear_coupling(at, bundle);
    let mut least_mass: Q<B, 29> = at.splat(Fx::ONE);
    for row in 0..bundle.point_count {
        let has_point = at.get(&geometry.has_point[row]);
        for other in 0..row + 1 {
            let turning = turning_coupling(at, &bundle.sides[..bundle.side_count], row, other);
            let coupling = (linear + turning).when(has_point);
            at.set(&mut bundle.points[row].coupling[other], coupling);
            at.set(&mut bundle.points[other].coupling[row], coupling);
        }
        let point = &mut bundle.points[row];
        let mass = at.get(&point.coupling[row]).recip();
        least_mass = least_mass.min(mass);
        at.set(&mut point.mass, mass.when(has_point));
    }
    let most = at.splat(MOST_PUSH) * least_mass;
    at.set(&mut bundle.most_impulse, most);
    for point in &mut bundle.points {
        let impulse = at.get(&point.impulse).min(most);
        at.set(&mut point.impulse, impulse);
        point.gap = point.first_gap;
    }
}

#[inline(always)]
fn build_friction<B: Backend>(at: Cursor<B>, bundle: &mut Bundle) {
    let sides = &bundle.sides[..bundle.side_count];
    let [first, second] = TANGENTS;
    let turning = turning_coupling(at, sides, first, first).max(turning_coupling(at, sides, second, second));
    let tangent_mass = (linear_coupling(at, bundle) + turning).max(Fx::ONE).recip();
    // The twist is solved beside the tangents, from the same speeds. Half a step keeps their sum from overshooting.
    let twist = turning_coupling(at, sides, TWIST, TWIST).min(MOST_TURNING);
    at.set(&mut bundle.tangent_mass, tangent_mass);
    at.set(&mut bundle.twist_mass, (twist + twist).recip());
}

#[inline(always)]
fn find_impacts<B: Backend>(at: Cursor<B>, bundle: &mut Bundle, geometry: &Geometry, bodies: &Bodies) {
    let parting = Sides::gather(at, bundle, &bodies.velocities).parting(bundle);
    let mut is_impact = !at.everywhere();
    for ((point, parting), has_point) in bundle.points.iter_mut().zip(parting).zip(&geometry.has_point) {
        let closing = (at.get(&geometry.gained) - parting).limit(MOST_PUSH).when(at.get(has_point));
        at.set(&mut point.closing, closing);
        is_impact = is_impact | closing.above(IMPACT_SPEED);
    }
    at.set(&mut bundle.is_impact, is_impact);
    forget_impacts(at, bundle);
}
