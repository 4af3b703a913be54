//! Contact constraints: a row for each point, and friction once, at the middle of the points.

use super::manifold::Manifold;
use super::sides::Sides;
use crate::collision::Scene;
use crate::fx;
use crate::math::{Fx, Root, Vec3};
use crate::solver::row::{Row, RowMaker};
use crate::solver::substep::Pass;
use crate::solver::{Motion, Pair, Substep};
use core::mem::replace;

/// Overlapping bodies part no faster than this, in m/s.
const PUSH_OUT: Fx = fx!(3);
/// Closing faster than this, in m/s, is an impact, which bounces.
const IMPACT_SPEED: Fx = fx!(1);
/// An impact gets more passes, since it has no warm start to build on.
const IMPACT_PASSES: u32 = 3;

#[derive(Clone, Copy, Debug, Default)]
struct Point {
    row: Row,
    /// At the start of the tick.
    first_gap: Fx,
    gap: Fx,
    /// How fast it was closing at the start of the tick.
    closing: Fx,
    /// Over the whole tick.
    total: Fx,
}

#[derive(Clone, Debug)]
pub(crate) struct Contact {
    pub(crate) pair: Pair,
    count: usize,
    points: [Point; 4],
    tangents: [Row; 2],
    twist: Row,
    /// The mean distance of the points from their middle.
    radius: Fx,
    friction: Fx,
    restitution: Fx,
    /// An impact's impulse is no guess at the next substep's: repeating it would throw the bodies apart.
    is_impact: bool,
    /// Whether any of its rows may have an impulse.
    is_loaded: bool,
}

/// What a contact did in one tick.
pub(crate) struct Outcome {
    /// Along the normal, per unit of the pair's lighter mass.
    pub(crate) impulse: Fx,
    /// How fast the points that pushed were closing, at most.
    pub(crate) closing: Fx,
    /// The middle of the push, from the first body's centre of mass.
    pub(crate) arm: Vec3,
}

impl Contact {
    #[inline]
    pub(crate) fn new(
        manifold: &Manifold,
        scene: &Scene<'_>,
        motions: &mut [Motion],
        friction: Fx,
        restitution: Fx,
    ) -> Self {
        let (pair, count) = (Pair::new(motions, manifold.bodies), manifold.count);
        let maker = RowMaker::new(&pair, scene, motions);
        let mut points = [Point::default(); 4];
        pair.with(motions, |velocities, _| {
            for (point, found) in points.iter_mut().zip(manifold.points()) {
                let row = Row { impulse: found.impulse, ..maker.push(manifold.normal, found.arms) };
                *point = Point {
                    row,
                    first_gap: found.gap,
                    gap: found.gap,
                    closing: -row.speed(velocities),
                    total: Fx::ZERO,
                };
            }
        });
        let is_impact = points.iter().any(|point| point.closing > IMPACT_SPEED);

        // Points that are still apart carry no load, so they must not draw the friction toward them.
        let near = manifold.points().iter().map(|point| point.gap).min().unwrap_or_default().max(Fx::ZERO) + fx!(0.01);
        let bearing = || manifold.points().iter().filter(|point| point.gap <= near);
        let bearers = bearing().count() as i32;
        let middle = [0, 1].map(|side| bearing().map(|point| point.arms[side]).sum::<Vec3>() / bearers);
        let radius = bearing().map(|point| point.arms[0].distance(middle[0])).sum::<Fx>() / bearers;
        let tangents = manifold
            .normal
            .perpendiculars()
            .map(|tangent| Row { impulse: manifold.friction_impulse.dot(tangent), ..maker.push(tangent, middle) });
        let twist = Row { impulse: manifold.twist_impulse, ..maker.twist(manifold.normal) };
        let mut rows = points.iter().map(|point| &point.row).chain(&tangents).chain([&twist]);
        let is_loaded = rows.any(|row| !row.impulse.is_zero());
        let mut contact =
            Self { pair, count, points, tangents, twist, radius, friction, restitution, is_impact, is_loaded };
        contact.forget_impact();
        contact
    }

    fn forget_impact(&mut self) {
        if self.is_impact && self.is_loaded {
            let rows = self.points.iter_mut().map(|point| &mut point.row).chain(&mut self.tangents);
            rows.chain([&mut self.twist]).for_each(|row| row.impulse = Fx::ZERO);
            self.is_loaded = false;
        }
    }

    #[inline]
    pub(super) fn warm_start(&self, motions: &mut [Motion]) {
        if self.is_loaded {
            let mut sides = Sides::<true>::new(&self.pair, motions, self.points[0].row.linear);
            self.points[..self.count].iter().for_each(|point| sides.press(&point.row, point.row.impulse));
            sides.rub(&self.tangents, [self.tangents[0].impulse, self.tangents[1].impulse]);
            sides.turn(&self.twist, self.twist.impulse);
            sides.write(&self.pair, motions);
        }
    }

    #[inline]
    pub(super) fn solve(&mut self, motions: &mut [Motion], substep: &Substep, pass: Pass) {
        if self.pair.indices[1] + 1 < motions.len() {
            self.solve_for::<true>(motions, substep, pass);
        } else {
            self.solve_for::<false>(motions, substep, pass);
        }
    }

    #[inline]
    fn solve_for<const BOTH: bool>(&mut self, motions: &mut [Motion], substep: &Substep, pass: Pass) {
        let (normal, softness) = (self.points[0].row.linear, &substep.contact[usize::from(self.pair.is_anchored())]);
        if pass != Pass::Solve {
            let [a, b] = self.pair.indices.map(|index| &motions[index]);
            let (parted, mut are_apart) = (normal.dot(a.moved - b.moved), true);
            for point in &mut self.points[..self.count] {
                point.gap = point.first_gap + parted + Sides::<BOTH>::turning(&point.row, [a.turned, b.turned]);
                are_apart &= point.gap.is_positive();
            }
            // There is no push to take back, and the next substep will see to the gaps before anything moves.
            if are_apart && !self.is_loaded {
                return;
            }
        }
        let mut sides = Sides::<BOTH>::new(&self.pair, motions, normal);
        for _ in 0..if self.is_impact && pass == Pass::Solve { IMPACT_PASSES } else { 1 } {
            let mut load = Fx::ZERO;
            for Point { row, gap, .. } in &mut self.points[..self.count] {
                let speed = sides.parting(row);
                let wanted = match pass {
                    Pass::Last if *gap > fx!(0.001) => row.impulse,
                    // While there is a gap, it may close within the substep, and no faster.
                    _ if gap.is_positive() => row.stopping(speed + *gap * substep.rate, None),
                    Pass::Solve => row.stopping(speed + (*gap * softness.bias_rate).max(-PUSH_OUT), Some(softness)),
                    _ => row.stopping(speed, None),
                };
                let wanted = wanted.max(Fx::ZERO);
                let change = wanted - replace(&mut row.impulse, wanted);
                sides.press(row, change);
                load += wanted;
            }
            if load.is_zero() && !self.is_loaded {
                break;
            }
            self.rub(&mut sides, load * self.friction);
            self.is_loaded = load.is_positive();
        }
        sides.write(&self.pair, motions);
        if pass != Pass::Solve {
            self.points.iter_mut().for_each(|point| point.total += point.row.impulse);
            self.forget_impact();
        }
    }

    /// Coulomb friction, up to the impulse `most`.
    #[inline(always)]
    fn rub<const BOTH: bool>(&mut self, sides: &mut Sides<BOTH>, most: Fx) {
        // One mass for both directions, so that sliding is resisted straight back whichever way it goes.
        let mass = self.tangents[0].mass.min(self.tangents[1].mass);
        let [a, b] = self.tangents.each_ref().map(|row| row.impulse - mass * sides.sliding(row));
        let square = a.wide(a) + b.wide(b);
        let wanted = match (square > most.wide(most)).then(|| Root::of(square)).flatten() {
            Some(length) => [length.divide(a) * most, length.divide(b) * most],
            None => [a, b],
        };
        let changes = [0, 1].map(|at| wanted[at] - replace(&mut self.tangents[at].impulse, wanted[at]));
        sides.rub(&self.tangents, changes);
        let twist = self.twist.stopping(sides.twisting(&self.twist), None).limit(most * self.radius);
        let change = twist - replace(&mut self.twist.impulse, twist);
        sides.turn(&self.twist, change);
    }

    /// Sends the points that struck back at a share of the speed they came with.
    pub(super) fn bounce(&mut self, motions: &mut [Motion]) {
        if !self.is_impact {
            return;
        }
        let (points, restitution) = (&mut self.points[..self.count], self.restitution);
        self.pair.with(motions, |velocities, _| {
            for _ in 0..IMPACT_PASSES {
                for point in points.iter_mut().filter(|point| point.total.is_positive() && point.closing > IMPACT_SPEED)
                {
                    let wanted = point.row.wanted(velocities, -point.closing * restitution, None);
                    point.row.set_impulse(velocities, wanted.max(Fx::ZERO));
                }
            }
        });
        points.iter_mut().for_each(|point| point.total += point.row.impulse);
        self.is_loaded = true;
        self.forget_impact();
    }

    /// Hands its impulses back to the manifold that it was made from, and says what it did if it pushed at all.
    pub(crate) fn finish(&self, manifold: &mut Manifold) -> Option<Outcome> {
        manifold.friction_impulse = self.tangents.iter().map(|row| row.linear * row.impulse).sum();
        manifold.twist_impulse = self.twist.impulse;
        for (found, point) in manifold.points.iter_mut().zip(&self.points) {
            (found.impulse, found.gap) = (point.row.impulse, point.gap);
        }
        let pushed = || self.points.iter().zip(manifold.points()).filter(|(point, _)| point.total.is_positive());
        let closing = pushed().map(|(point, _)| point.closing).max()?;
        let impulse: Fx = pushed().map(|(point, _)| point.total).sum();
        let arm = pushed().map(|(point, found)| found.arms[0] * (point.total / impulse)).sum();
        Some(Outcome { impulse, closing, arm })
    }
}
