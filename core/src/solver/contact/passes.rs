//! What a substep does with the bundles.
//!
//! A contact's points are solved against each other by Gauss–Seidel sweeps over their 4 × 4 coupling, and only then do
//! the bodies get the sum. So a further sweep costs little.

use super::bodies::Bodies;
use super::bundle::{Bundle, TANGENTS, TWIST};
use super::rows::{Sides, Speed};
use crate::fx;
use crate::math::Fx;
use crate::math::lanes::{Backend, Cursor, Kernel, Mask, Q, direction};
use crate::solver::substep::Pass;

/// Closing faster than this, in m/s, is an impact, which bounces.
pub(super) const IMPACT_SPEED: Fx = fx!(1);
/// How often an impact's points and friction are solved in turn before it moves, since it has no warm start.
const IMPACT_ROUNDS: u32 = 2;
/// Sweeps over the points of an impact. With fewer, a flat impact bounces back faster than its restitution says.
const IMPACT_SWEEPS: u32 = 4;
/// A point that is further apart than this at the end of a tick, in m, is left to the next.
const APART: Fx = fx!(0.001);

/// The most speed that a row stops at once, in m/s.
const MOST_STOPPED: Fx = fx!(2000);
/// No gap that is wider than this, in m, can close within a substep.
const WIDEST_CLOSING_GAP: Fx = fx!(6);
/// The deepest overlap, in m, that still adds to how fast it is parted.
const DEEPEST_OVERLAP: Fx = fx!(1);
/// Overlap beyond this, in m, comes from a blow and not from a load. It counts double, so that it is soon undone.
const MOST_LOADED_OVERLAP: Fx = fx!(0.02);
/// The most impulse of friction, and the most load that adds to it.
pub(super) const MOST_FRICTION: Fx = fx!(1000);
/// The most impulse that is counted at a point over a tick.
const MOST_TOTAL: Fx = fx!(6000);

/// Repeats the last substep's impulses.
pub(super) struct WarmStart<'a> {
    pub(super) bundles: &'a [Bundle],
    pub(super) bodies: &'a mut Bodies,
}

impl Kernel for WarmStart<'_> {
    type Output = ();

    #[inline(always)]
    fn run<B: Backend>(self, backend: B) {
        for bundle in self.bundles {
            for part in 0..Cursor::<B>::count(bundle.used) {
                let at = Cursor::new(backend, part);
                if at.get(&bundle.is_loaded).any() {
                    let mut sides = Sides::gather(at, bundle, &self.bodies.velocities);
                    sides.push_points(bundle, impulses(at, bundle));
                    sides.push_friction(bundle, at.get(&bundle.tangent_impulses), at.get(&bundle.twist_impulse));
                    sides.scatter(bundle, &mut self.bodies.velocities);
                }
            }
        }
    }
}

/// One pass over all contacts.
pub(super) struct Solve<'a> {
    pub(super) bundles: &'a mut [Bundle],
    pub(super) bodies: &'a mut Bodies,
    /// Substeps in a second.
    pub(super) rate: Fx,
    pub(super) pass: Pass,
}

impl Kernel for Solve<'_> {
    type Output = ();

    #[inline(always)]
    fn run<B: Backend>(self, backend: B) {
        for bundle in self.bundles {
            for part in 0..Cursor::<B>::count(bundle.used) {
                solve(Cursor::new(backend, part), bundle, self.bodies, self.rate, self.pass);
            }
        }
    }
}

/// What a pass asks of one point.
#[derive(Clone, Copy)]
struct Goal<B: Backend> {
    /// How fast it may close; if negative, how fast it must part.
    allowance: Speed<B>,
    /// The share that it gets of the impulse that a rigid point would.
    firmness: Q<B, 30>,
    /// Whether its impulse may change.
    is_open: Mask<B>,
}

#[inline(always)]
fn solve<B: Backend>(at: Cursor<B>, bundle: &mut Bundle, bodies: &mut Bodies, rate: Fx, pass: Pass) {
    let mut active = at.everywhere();
    if pass != Pass::Solve {
        // Without a push to take back, a gap can wait: the next substep sees to it before anything moves.
        active = update_gaps(at, bundle, bodies) | at.get(&bundle.is_loaded);
        if !active.any() {
            return;
        }
    }
    let goals = goals(at, bundle, rate, pass);
    let is_impact = at.get(&bundle.is_impact);
    let mut sides = Sides::gather(at, bundle, &bodies.velocities);
    let mut has_pushed = false;
    for _ in 0..if pass == Pass::Solve { IMPACT_ROUNDS } else { 1 } {
        let was_loaded = at.get(&bundle.is_loaded);
        let changes = sweep_points(at, bundle, &sides, &goals, active);
        let load = load(at, bundle);
        let is_loaded = load.above(Fx::ZERO);
        if !(is_loaded | was_loaded).any() {
            break;
        }
        at.set(&mut bundle.is_loaded, is_loaded);
        sides.push_points(bundle, changes);
        solve_friction(at, bundle, &mut sides, load, active);
        has_pushed = true;
        active = active & is_impact & is_loaded;
        if !active.any() {
            break;
        }
    }
    if has_pushed {
        sides.scatter(bundle, &mut bodies.velocities);
        if pass != Pass::Solve {
            end_substep(at, bundle);
        }
    }
}

/// Follows the gaps to where the bodies now are, and says where one has closed.
#[inline(always)]
fn update_gaps<B: Backend>(at: Cursor<B>, bundle: &mut Bundle, bodies: &Bodies) -> Mask<B> {
    let parted = Sides::gather(at, bundle, &bodies.displacements).parting(bundle);
    let mut has_closed = !at.everywhere();
    for (point, parted) in bundle.points.iter_mut().zip(parted).take(bundle.point_count) {
        let gap = at.get(&point.first_gap) + parted;
        at.set(&mut point.gap, gap);
        has_closed = has_closed | (!gap.above(Fx::ZERO) & at.get(&point.mass).above(Fx::ZERO));
    }
    has_closed
}

#[inline(always)]
fn goals<B: Backend>(at: Cursor<B>, bundle: &Bundle, rate: Fx, pass: Pass) -> [Goal<B>; 4] {
    let rigid = at.splat(Fx::ONE);
    let mut goals = [Goal { allowance: at.splat(Fx::ZERO), firmness: rigid, is_open: at.everywhere() }; 4];
    for (goal, point) in goals.iter_mut().zip(&bundle.points).take(bundle.point_count) {
        let gap = at.get(&point.gap);
        // While there is a gap, it may close within the substep, and no faster.
        goal.allowance = gap.clamp(Fx::ZERO, WIDEST_CLOSING_GAP).times(at.splat::<20>(rate));
        match pass {
            Pass::Solve => {
                let overlap = gap.clamp(-DEEPEST_OVERLAP, Fx::ZERO);
                let deep = (overlap + MOST_LOADED_OVERLAP).min(Fx::ZERO);
                let spring: Speed<B> = (overlap + deep).times(at.get(&bundle.bias_rate));
                goal.allowance = goal.allowance + spring.max(-at.get(&bundle.push_out));
                goal.firmness = gap.above(Fx::ZERO).select(rigid, at.get(&bundle.firmness));
            }
            Pass::Relax => {}
            Pass::Last => goal.is_open = !gap.above(APART),
        }
    }
    goals
}

/// Brings the points of the `active` contacts toward their goals, and returns how their impulses have changed.
#[inline(always)]
fn sweep_points<B: Backend>(
    at: Cursor<B>,
    bundle: &mut Bundle,
    sides: &Sides<B, 18>,
    goals: &[Goal<B>; 4],
    mut active: Mask<B>,
) -> [Speed<B>; 4] {
    let count = bundle.point_count.min(4);
    let mut excess = sides.parting(bundle);
    for (excess, goal) in excess.iter_mut().zip(goals) {
        *excess = (*excess + goal.allowance).limit(MOST_STOPPED);
    }
    let mut changes = [at.splat(Fx::ZERO); 4];
    for _ in 0..IMPACT_SWEEPS {
        for (row, point) in bundle.points[..count].iter_mut().enumerate() {
            let impulse = at.get(&point.impulse);
            let rigid = impulse - excess[row].limit(MOST_STOPPED) * at.get(&point.mass);
            let wanted = (rigid * goals[row].firmness).clamp(Fx::ZERO, at.get(&bundle.most_impulse));
            let change = (wanted - impulse).when(active & goals[row].is_open);
            if change.equals(Fx::ZERO).all() {
                continue;
            }
            at.set(&mut point.impulse, impulse + change);
            changes[row] = changes[row] + change;
            for (excess, coupling) in excess.iter_mut().zip(&point.coupling) {
                *excess = *excess + change * at.get(coupling);
            }
        }
        active = active & at.get(&bundle.is_impact);
        if !active.any() {
            break;
        }
    }
    changes
}

/// Coulomb friction, under the impulse `load`.
#[inline(always)]
fn solve_friction<B: Backend>(
    at: Cursor<B>,
    bundle: &mut Bundle,
    sides: &mut Sides<B, 18>,
    load: Speed<B>,
    active: Mask<B>,
) {
    let most = (load.min(MOST_FRICTION) * at.get(&bundle.friction)).min(MOST_FRICTION);
    let old = at.get(&bundle.tangent_impulses);
    let mut wanted = old;
    for axis in 0..2 {
        let linear = at.get(&bundle.tangents[axis]).wide_dot(sides.relative());
        let sliding: Speed<B> = (linear + sides.turning(bundle, TANGENTS[axis])).round();
        wanted[axis] = old[axis] - sliding.limit(MOST_STOPPED) * at.get(&bundle.tangent_mass);
    }
    // The sum of both parts is at least their length, and needs no root.
    let may_slide = (wanted[0].abs() + wanted[1].abs()).above(most);
    if may_slide.any() {
        let wanted_direction = direction(wanted[0], wanted[1]);
        let slides = may_slide & wanted_direction.length.above(most);
        wanted[0] = slides.select(most * wanted_direction.unit[0], wanted[0]);
        wanted[1] = slides.select(most * wanted_direction.unit[1], wanted[1]);
    }
    let changes = [(wanted[0] - old[0]).when(active), (wanted[1] - old[1]).when(active)];
    at.set(&mut bundle.tangent_impulses, [old[0] + changes[0], old[1] + changes[1]]);

    let old_twist = at.get(&bundle.twist_impulse);
    let twisting: Speed<B> = sides.turning(bundle, TWIST).round();
    let twist = (old_twist - twisting.limit(MOST_STOPPED) * at.get(&bundle.twist_mass)).limit(most);
    let twist_change = (twist - old_twist).when(active);
    at.set(&mut bundle.twist_impulse, old_twist + twist_change);
    sides.push_friction(bundle, changes, twist_change);
}

/// Counts the substep's impulses, and forgets those of impacts.
#[inline(always)]
fn end_substep<B: Backend>(at: Cursor<B>, bundle: &mut Bundle) {
    for point in &mut bundle.points {
        let total = (at.get(&point.total) + at.get(&point.impulse)).min(MOST_TOTAL);
        at.set(&mut point.total, total);
    }
    forget_impacts(at, bundle);
}

#[inline(always)]
pub(super) fn forget_impacts<B: Backend>(at: Cursor<B>, bundle: &mut Bundle) {
    let is_lasting = !at.get(&bundle.is_impact);
    let [first, second] = &mut bundle.tangent_impulses;
    let [a, b, c, d] = &mut bundle.points;
    let twist = &mut bundle.twist_impulse;
    for impulse in [&mut a.impulse, &mut b.impulse, &mut c.impulse, &mut d.impulse, first, second, twist] {
        at.set(impulse, at.get(impulse).when(is_lasting));
    }
    let is_loaded = load(at, bundle).above(Fx::ZERO);
    at.set(&mut bundle.is_loaded, is_loaded);
}

#[inline(always)]
fn impulses<B: Backend>(at: Cursor<B>, bundle: &Bundle) -> [Speed<B>; 4] {
    let [a, b, c, d] = &bundle.points;
    [at.get(&a.impulse), at.get(&b.impulse), at.get(&c.impulse), at.get(&d.impulse)]
}

#[inline(always)]
fn load<B: Backend>(at: Cursor<B>, bundle: &Bundle) -> Speed<B> {
    let [a, b, c, d] = impulses(at, bundle);
    a + b + c + d
}

/// Sends the points that struck back at a share of the speed that they came with.
pub(super) struct Bounce<'a> {
    pub(super) bundles: &'a mut [Bundle],
    pub(super) bodies: &'a mut Bodies,
}

impl Kernel for Bounce<'_> {
    type Output = ();

    #[inline(always)]
    fn run<B: Backend>(self, backend: B) {
        for bundle in self.bundles {
            for part in 0..Cursor::<B>::count(bundle.used) {
                bounce(Cursor::new(backend, part), bundle, self.bodies);
            }
        }
    }
}

#[inline(always)]
fn bounce<B: Backend>(at: Cursor<B>, bundle: &mut Bundle, bodies: &mut Bodies) {
    let mut has_struck = !at.everywhere();
    let mut goals = [Goal { allowance: at.splat(Fx::ZERO), firmness: at.splat(Fx::ONE), is_open: has_struck }; 4];
    for (goal, point) in goals.iter_mut().zip(&bundle.points) {
        let closing = at.get(&point.closing);
        goal.allowance = -(closing * at.get(&bundle.restitution));
        goal.is_open = at.get(&point.total).above(Fx::ZERO) & closing.above(IMPACT_SPEED);
        has_struck = has_struck | goal.is_open;
    }
    if !has_struck.any() {
        return;
    }
    let mut sides = Sides::gather(at, bundle, &bodies.velocities);
    let changes = sweep_points(at, bundle, &sides, &goals, has_struck);
    sides.push_points(bundle, changes);
    sides.scatter(bundle, &mut bodies.velocities);
    for (point, change) in bundle.points.iter_mut().zip(changes) {
        let total = (at.get(&point.total) + change).min(MOST_TOTAL);
        at.set(&mut point.total, total);
    }
    forget_impacts(at, bundle);
}
