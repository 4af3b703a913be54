//! Solving ball joints, hinges and welds, and the locks on a body's axes.

use super::drive::{Drive, DriveState, Hinge};
use super::joint_state::{JointState, Kind};
use super::row::{MOST_IMPULSE, MOST_RESPONSE, Row, RowMaker, Softness, Velocities};
use super::substep::Pass;
use super::{Motion, Pair, Substep};
use crate::body::LEVEL;
use crate::collision::Scene;
use crate::fx;
use crate::math::{Basis, Fx, Packed, PackedVec3, Vec3, Wide};

/// A joint that has come apart closes no faster than this, in m/s or rad/s.
const PUSH_OUT: Fx = fx!(3);
/// Anchors count as at most this far apart along each axis, in m, which keeps the errors of the rows in range.
const MOST_SEPARATION: Fx = fx!(10);

/// For each row, a share of each earlier one.
type Mixing = [[Fx; 6]; 6];

/// A joint's rows for one tick: three that hold the anchors together, one more for a fifth wheel, two for a hinge or
/// three for a weld, and a limit. A lock has one for each axis that it holds.
#[derive(Clone, Debug)]
pub(crate) struct Joint {
    /// Its place in the state's table.
    pub(crate) index: usize,
    pub(super) pair: Pair,
    /// With the error of each at the start of the tick.
    pub(super) rows: [(Row, Fx); 6],
    pub(super) count: usize,
    /// How much of each earlier row was taken out of each, to make them independent.
    mixing: Mixing,
    /// Whether those are solved in a [`Linkages`](super::Linkages), with other joints'.
    pub(super) is_linked: bool,
    /// With the angle that is left before it.
    limit: Option<(Row, Fx)>,
    pub(crate) drive: Option<Drive>,
}

impl Joint {
    pub(crate) fn new(index: usize, state: &JointState, scene: &Scene<'_>, motions: &[Motion]) -> Self {
        let pair = Pair::new(motions, state.bodies);
        let maker = RowMaker::new(&pair, scene, motions);
        if state.is_lock() {
            return Self::lock(index, state, pair, &maker);
        }
        let frames = state.bodies.map(|slot| match slot {
            LEVEL => (Vec3::ZERO, Basis::IDENTITY),
            slot => {
                let (body, _, placement) = scene.body(slot);
                (body.pose.position, placement.basis)
            }
        });
        let in_world = |local: [Vec3; 2]| [0, 1].map(|side| frames[side].1.to_world(local[side]));
        let mut arms = in_world(state.anchors);
        let drift = (frames[0].0 + arms[0] - frames[1].0 - arms[1]).map(|part| part.limit(MOST_SEPARATION));
        if state.bodies[1] == LEVEL {
            arms[1] = Vec3::ZERO;
        }
        let [axes, marks] = [state.axes, state.marks].map(|packed| in_world(packed.map(PackedVec3::get)));
        // The turn that would take the second body's axis to the first's.
        let tilt = axes[1].cross(axes[0]);

        let Basis { x, y, z } = frames[0].1;
        let [x, y, z] = [x, y, z].map(|direction| (maker.push(direction, arms), drift.dot(direction)));
        let [u, v] = [marks[0], axes[0].cross(marks[0])].map(|across| (maker.twist(across), tilt.dot(across)));
        let mut rows = [x, y, z, u, v, Default::default()];
        let count = match state.kind {
            Kind::BALL => 3,
            Kind::UNIVERSAL => {
                rows[3] = (maker.twist(marks[0].unit_cross(marks[1]).unwrap_or(axes[0])), marks[0].dot(marks[1]));
                4
            }
            Kind::HINGE => 5,
            _ => {
                rows[5] = (maker.twist(axes[0]), marks[1].cross(marks[0]).dot(axes[0]));
                6
            }
        };
        let mixing = decouple_and_recall(&mut rows[..count], &maker, state);

        let limit = (state.limited != 0 && count < 6).then(|| {
            let [least, most] = state.limits.map(Packed::get);
            let (back, room) = if state.is_hinge() {
                let (_, angle) = state.axis_and_angle(frames.map(|(_, basis)| basis));
                if angle - least < most - angle { (axes[0], angle - least) } else { (-axes[0], most - angle) }
            } else {
                let (about, sine) = tilt.direction_and_length().unwrap_or((marks[0], Fx::ZERO));
                (-about, most - sine.atan2(axes[0].dot(axes[1])))
            };
            let mut row = maker.twist(back);
            rows[..count].iter().for_each(|(earlier, _)| _ = maker.decouple(&mut row, earlier));
            (Row { impulse: state.impulses[5].get().max(Fx::ZERO), ..row }, room)
        });
        Self { index, pair, rows, count, mixing, is_linked: false, limit, drive: None }
    }

    /// Its rows have no error, since the tick ends by taking away whatever the body has moved on a locked axis.
    fn lock(index: usize, state: &JointState, pair: Pair, maker: &RowMaker<'_>) -> Self {
        let mut rows: [(Row, Fx); 6] = Default::default();
        let mut count = 0;
        for bit in (0..6).filter(|bit| state.limited >> bit & 1 != 0) {
            let axis = [Vec3::X, Vec3::Y, Vec3::Z][bit % 3];
            rows[count].0 = if bit < 3 { maker.push(axis, [Vec3::ZERO; 2]) } else { maker.twist(axis) };
            count += 1;
        }
        let mixing = decouple_and_recall(&mut rows[..count], maker, state);
        Self { index, pair, rows, count, mixing, is_linked: false, limit: None, drive: None }
    }

    /// Gives it its motor and its strength.
    pub(crate) fn add_drive(
        &mut self,
        drive: &DriveState,
        state: &JointState,
        scene: &Scene<'_>,
        motions: &[Motion],
        substep: &Substep,
    ) {
        let basis = |slot: u16| scene.placements.get(usize::from(slot)).map_or(Basis::IDENTITY, |placed| placed.basis);
        let bases = state.bodies.map(basis);
        let hinge = state.is_hinge().then(|| {
            let maker = RowMaker::new(&self.pair, scene, motions);
            let (axis, angle) = state.axis_and_angle(bases);
            let mut row = maker.twist(axis);
            for (earlier, _) in &self.rows[..self.count] {
                maker.decouple(&mut row, earlier);
            }
            Hinge { row, angle, is_limited: state.limited != 0 }
        });
        self.drive = Some(Drive::new(drive, hinge, state.anchors[0], bases[0], self.pair.mass, substep));
    }

    /// Takes its impulses from the state's form to that of its rows.
    ///
    /// The state has them along the joint's own axes, and per unit of the lighter body's `own_mass`. The rows depend on
    /// the masses and inertias that the solver has, which a load may change from tick to tick.
    pub(crate) fn impulses_from_state(&mut self, own_mass: Fx) {
        self.scale_impulses(own_mass, self.pair.mass);
        for earlier in 0..self.count {
            let sum = Wide::from(self.rows[earlier].0.impulse) + self.mixed_in(earlier);
            self.rows[earlier].0.impulse = sum.round_within(MOST_IMPULSE);
        }
        for (row, _) in self.rows[..self.count].iter_mut().chain(&mut self.limit) {
            row.impulse = row.impulse.limit(row.mass.wide(MOST_RESPONSE).round_within(MOST_IMPULSE));
        }
    }

    /// The reverse, once it is solved.
    pub(crate) fn impulses_to_state(&mut self, own_mass: Fx) {
        for earlier in (0..self.count).rev() {
            let sum = Wide::from(self.rows[earlier].0.impulse) - self.mixed_in(earlier);
            self.rows[earlier].0.impulse = sum.round_within(MOST_IMPULSE);
        }
        self.scale_impulses(self.pair.mass, own_mass);
    }

    /// What the impulses of the later rows hold of one row.
    fn mixed_in(&self, earlier: usize) -> Wide {
        let later = self.rows.iter().zip(&self.mixing).take(self.count).skip(earlier + 1);
        later.fold(Wide::ZERO, |sum, ((row, _), shares)| sum + row.impulse.wide(shares[earlier]))
    }

    /// Makes impulses that are per unit of one mass per unit of another.
    fn scale_impulses(&mut self, from: Fx, to: Fx) {
        if from != to {
            let factor = from / to;
            for (row, _) in self.rows[..self.count].iter_mut().chain(&mut self.limit) {
                row.impulse = row.impulse.wide(factor).round_within(MOST_IMPULSE);
            }
        }
    }

    /// The share of its load that it is strong enough for, if that is less than all.
    pub(super) fn bearable_share(&self) -> Option<Fx> {
        let rows = self.rows[..self.count].iter().chain(&self.limit).map(|(row, _)| row);
        self.drive.as_ref().filter(|drive| !drive.is_broken)?.bearable_share(rows)
    }

    /// Breaks it, and takes back what it has carried in this substep beyond its strength.
    pub(super) fn give_way(&mut self, motions: &mut [Motion]) {
        if let Some(drive) = &mut self.drive {
            self.pair.with(motions, |velocities, _| {
                give_way(drive, &mut self.rows[..self.count], &mut self.limit, velocities, Pass::Relax);
            });
        }
    }

    pub(super) fn is_broken(&self) -> bool {
        self.drive.as_ref().is_some_and(|drive| drive.is_broken)
    }

    pub(crate) fn warm_start(&self, motions: &mut [Motion]) {
        if self.is_broken() {
            return;
        }
        self.pair.with(motions, |velocities, _| {
            for (row, _) in self.rows[..self.count].iter().chain(&self.limit) {
                row.apply(velocities, row.impulse);
            }
            if let Some(drive) = &self.drive {
                drive.warm_start(velocities);
            }
        });
    }

    pub(crate) fn solve(&mut self, motions: &mut [Motion], substep: &Substep, pass: Pass) {
        if self.is_broken() {
            return;
        }
        let softness = (pass == Pass::Solve).then_some(&substep.joint);
        self.pair.with(motions, |velocities, moved| {
            if let Some(drive) = &mut self.drive {
                drive.solve_motor(velocities);
            }
            if let Some((row, room)) = &mut self.limit {
                let wanted = match *room + row.distance(moved) {
                    room if room.is_positive() => row.wanted(velocities, room * substep.rate, None),
                    overshoot => row.wanted(velocities, bias(overshoot, softness), softness),
                };
                row.set_impulse(velocities, wanted.max(Fx::ZERO));
            }
            if self.is_linked {
                return;
            }
            for (row, error) in &mut self.rows[..self.count] {
                let wanted = row.wanted(velocities, bias(*error + row.distance(moved), softness), softness);
                row.set_impulse(velocities, wanted);
            }
            if let Some(drive) = &mut self.drive {
                give_way(drive, &mut self.rows[..self.count], &mut self.limit, velocities, pass);
            }
        });
    }

    pub(crate) fn finish(&self, state: &mut JointState) {
        state.impulses.iter_mut().zip(&self.rows[..self.count]).for_each(|(kept, (row, _))| kept.set(row.impulse));
        if self.count < 6 {
            state.impulses[5].set(self.limit.map_or(Fx::ZERO, |(row, _)| row.impulse));
        }
    }
}

/// The speed that mends an error, in a pass that has a softness.
#[inline]
pub(super) fn bias(error: Fx, softness: Option<&Softness>) -> Fx {
    softness.map_or(Fx::ZERO, |softness| (error * softness.bias_rate).limit(PUSH_OUT))
}

/// Makes each row independent of those before it, and gives it its impulse of the last tick.
fn decouple_and_recall(rows: &mut [(Row, Fx)], maker: &RowMaker<'_>, state: &JointState) -> Mixing {
    let mut mixing = Mixing::default();
    for later in 0..rows.len() {
        for (index, share) in mixing[later][..later].iter_mut().enumerate() {
            let (earlier, error) = rows[index];
            *share = maker.decouple(&mut rows[later].0, &earlier);
            rows[later].1 -= error * *share;
        }
        rows[later].0.impulse = state.impulses[later].get();
    }
    mixing
}

/// Holds a joint's impulses to its strength, so that what breaks it is hardly slowed by it. It breaks if it is still
/// overloaded once the pass that corrects its error is over.
fn give_way(
    drive: &mut Drive,
    rows: &mut [(Row, Fx)],
    limit: &mut Option<(Row, Fx)>,
    velocities: &mut Velocities,
    pass: Pass,
) {
    let Some(share) = drive.bearable_share(rows.iter().chain(&*limit).map(|(row, _)| row)) else { return };
    for (row, _) in rows.iter_mut().chain(limit) {
        row.set_impulse(velocities, row.impulse * share);
    }
    drive.is_broken = pass != Pass::Solve;
}
