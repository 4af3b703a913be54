//! Measuring along a bundle's rows, and pushing along them.

use super::bodies::MOST_SPEED;
use super::bundle::{Bundle, TANGENTS, TWIST};
use crate::math::Fx;
use crate::math::lanes::{Backend, Cursor, Product, Q, Q3, VectorPair};

/// A speed in m/s, or an impulse for each unit of mass.
pub(super) type Speed<B> = Q<B, 18>;

/// The velocities of both sides, or how far they have come, while their contacts are solved.
#[derive(Clone, Copy)]
pub(super) struct Sides<B: Backend, const F: u32> {
    at: Cursor<B>,
    linear: [Q3<B, F>; 2],
    angular: [Q3<B, F>; 2],
}

impl<B: Backend, const F: u32> Sides<B, F> {
    #[inline(always)]
    pub(super) fn gather(at: Cursor<B>, bundle: &Bundle, bodies: &[VectorPair<F>]) -> Self {
        let first = at.gather(bodies, &bundle.sides[0].bodies);
        let zero = at.splat(Fx::ZERO);
        let second = match bundle.side_count {
            2 => at.gather(bodies, &bundle.sides[1].bodies),
            _ => [Q3 { x: zero, y: zero, z: zero }; 2],
        };
        Self { at, linear: [first[0], second[0]], angular: [first[1], second[1]] }
    }

    /// The first side's linear part, less the second's.
    #[inline(always)]
    pub(super) fn relative(&self) -> Q3<B, F> {
        self.linear[0] - self.linear[1]
    }

    /// The angular part of the speed or distance along a row.
    #[inline(always)]
    pub(super) fn turning(&self, bundle: &Bundle, row: usize) -> Product<B, 30, F> {
        let first = self.at.get(&bundle.sides[0].levers[row]).wide_dot(self.angular[0]);
        match bundle.side_count {
            2 => first - self.at.get(&bundle.sides[1].levers[row]).wide_dot(self.angular[1]),
            _ => first,
        }
    }

    /// How fast, or how far, each point parts.
    #[inline(always)]
    pub(super) fn parting(&self, bundle: &Bundle) -> [Q<B, F>; 4] {
        let linear = self.at.get(&bundle.normal).wide_dot(self.relative());
        let mut parting = [self.at.splat(Fx::ZERO); 4];
        for (row, point) in parting.iter_mut().enumerate().take(bundle.point_count) {
            *point = (linear + self.turning(bundle, row)).round();
        }
        parting
    }
}

impl<B: Backend> Sides<B, 18> {
    #[inline(always)]
    pub(super) fn scatter(&self, bundle: &Bundle, bodies: &mut [VectorPair<18>]) {
        self.at.scatter(bodies, &bundle.sides[0].bodies, [self.linear[0], self.angular[0]]);
        if bundle.side_count == 2 {
            self.at.scatter(bodies, &bundle.sides[1].bodies, [self.linear[1], self.angular[1]]);
        }
    }

    /// Applies an impulse at each point, along the normal.
    #[inline(always)]
    pub(super) fn push_points(&mut self, bundle: &Bundle, impulses: [Speed<B>; 4]) {
        let at = self.at;
        let linear = at.get(&bundle.normal).times(impulses[0] + impulses[1] + impulses[2] + impulses[3]);
        self.apply(bundle, 0, linear, point_torque(at, bundle, 0, impulses));
        if bundle.side_count == 2 {
            self.apply(bundle, 1, linear, point_torque(at, bundle, 1, impulses));
        }
    }

    /// Applies impulses along both tangents, and a twist.
    #[inline(always)]
    pub(super) fn push_friction(&mut self, bundle: &Bundle, tangents: [Speed<B>; 2], twist: Speed<B>) {
        let at = self.at;
        let directions = at.get(&bundle.tangents);
        let linear = Sum::of(directions[0], tangents[0]).plus(directions[1], tangents[1]).round();
        self.apply(bundle, 0, linear, friction_torque(at, bundle, 0, tangents, twist));
        if bundle.side_count == 2 {
            self.apply(bundle, 1, linear, friction_torque(at, bundle, 1, tangents, twist));
        }
    }

    /// Gives the first side an impulse, or the second its opposite.
    #[inline(always)]
    fn apply(&mut self, bundle: &Bundle, index: usize, linear: Q3<B, 18>, torque: Q3<B, 18>) {
        let (at, side) = (self.at, &bundle.sides[index]);
        let pushed = linear * at.get(&side.share);
        let turned = torque.limit(at.get(&side.most_torque)).scale(at.get(&side.response));
        let most = at.splat(MOST_SPEED);
        if index == 0 {
            self.linear[0] = (self.linear[0] + pushed).limit(most);
            self.angular[0] = (self.angular[0] + turned).limit(most);
        } else {
            self.linear[1] = (self.linear[1] - pushed).limit(most);
            self.angular[1] = (self.angular[1] - turned).limit(most);
        }
    }
}

#[inline(always)]
fn point_torque<B: Backend>(at: Cursor<B>, bundle: &Bundle, side: usize, impulses: [Speed<B>; 4]) -> Q3<B, 18> {
    let levers = &bundle.sides[side].levers;
    let mut torque = Sum::of(at.get(&levers[0]), impulses[0]);
    for (lever, &impulse) in levers.iter().zip(&impulses).take(bundle.point_count).skip(1) {
        torque = torque.plus(at.get(lever), impulse);
    }
    torque.round()
}

#[inline(always)]
fn friction_torque<B: Backend>(
    at: Cursor<B>,
    bundle: &Bundle,
    side: usize,
    tangents: [Speed<B>; 2],
    twist: Speed<B>,
) -> Q3<B, 18> {
    let levers = &bundle.sides[side].levers;
    Sum::of(at.get(&levers[TANGENTS[0]]), tangents[0])
        .plus(at.get(&levers[TANGENTS[1]]), tangents[1])
        .plus(at.get(&levers[TWIST]), twist)
        .round()
}

/// A sum of vectors, each times an impulse, that is rounded once.
#[derive(Clone, Copy)]
struct Sum<B: Backend>([Product<B, 30, 18>; 3]);

impl<B: Backend> Sum<B> {
    #[inline(always)]
    fn of(vector: Q3<B, 30>, impulse: Speed<B>) -> Self {
        Self([vector.x.wide(impulse), vector.y.wide(impulse), vector.z.wide(impulse)])
    }

    #[inline(always)]
    fn plus(self, vector: Q3<B, 30>, impulse: Speed<B>) -> Self {
        let term = Self::of(vector, impulse);
        Self([self.0[0] + term.0[0], self.0[1] + term.0[1], self.0[2] + term.0[2]])
    }

    #[inline(always)]
    fn round(self) -> Q3<B, 18> {
        Q3 { x: self.0[0].round(), y: self.0[1].round(), z: self.0[2].round() }
    }
}
