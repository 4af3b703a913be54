//! Joints that share bodies, solved together and exactly.
//!
//! One joint after another, a pull would travel along a chain only as fast as its links' mass lets it, and a heavy load
//! would stretch it. So the rows of joined joints form one linear system, `(J M⁻¹ Jᵀ + C) Δλ = −(J v + bias) − C λ`, which
//! is factored once a tick. The compliance `C` is that of the heaviest body, and keeps a closed loop solvable.
//!
//! Joints are taken breadth first, which leaves the matrix a narrow band. Limits and motors stay outside it.

use super::joint::{Joint, bias};
use super::row::{MOST_IMPULSE, MOST_RESPONSE, Row};
use super::skyline::Skyline;
use super::substep::Pass;
use super::{Motion, Pair, Substep};
use crate::fx;
use crate::math::{Fx, Wide};
use crate::work::{Meter, price};
use alloc::vec::Vec;
use core::ops::Range;

/// The most rows that the band is wide. A net that needs more is cut into blocks, which are solved in turn.
const WIDEST_BAND: usize = 48;
/// The least compliance, as a share of a joint's own. Less would be lost in rounding.
const LEAST_COMPLIANCE: Fx = fx!(0.00001);
/// The most linked joints that break in one substep, since each has the system factored again.
const MOST_BREAKS: u32 = 2;
/// Ends a list of joints.
const NO_LINK: u16 = u16::MAX;

/// A joint in a block.
#[derive(Clone, Copy, Debug)]
struct Member {
    joint: usize,
    /// Its first row, and the first of any joint in the block that shares a body with it.
    first_row: usize,
    band_start: usize,
    compliance: Fx,
}

/// What is known of a body while the blocks are formed.
#[derive(Clone, Copy, Debug)]
struct Node {
    /// The first of its joints, as twice the joint's index plus its side.
    first_link: u16,
    /// The first row that moves it in the latest block that does.
    first_row: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Linkages {
    /// By index into the motions.
    nodes: Vec<Node>,
    /// For each side of each joint, the next joint of that body.
    links: Vec<u16>,
    queue: Vec<usize>,
    members: Vec<Member>,
    /// Ranges of the members.
    blocks: Vec<Range<usize>>,
    matrix: Skyline,
    /// By row: what is wrong, and then the change of impulse that mends it.
    changes: Vec<Fx>,
}

impl Linkages {
    /// Finds the joints that share bodies, marks them as linked, and factors their system.
    pub(crate) fn prepare(&mut self, joints: &mut [Joint], motions: &[Motion], substep: &Substep, work: &Meter) {
        self.members.clear();
        self.blocks.clear();
        if joints.len() < 2 {
            return;
        }
        self.link_bodies(joints, motions.len());
        let mut rows = 0;
        for start in 0..joints.len() {
            if !joints[start].is_linked {
                self.search_from(start, joints);
                rows = self.add_blocks(joints, motions, substep, rows);
            }
        }
        self.changes.resize(rows, Fx::ZERO);
        let passes = 2 * substep.count as usize;
        let can_break = joints.iter().any(|joint| joint.is_linked && joint.drive.is_some());
        let factorings = if can_break { 1 + (MOST_BREAKS * substep.count) as usize } else { 1 };
        let steps = self.members.iter().map(|member| {
            let count = joints[member.joint].count;
            let width = member.first_row - member.band_start + count;
            // Each entry of the band is built and factored, and then read in every pass.
            count * width * (factorings * (width / 2 + 16) + 2 * passes)
        });
        if work.spend(steps.sum(), price::DOT) {
            self.factor(joints);
        } else {
            self.members.clear();
            self.blocks.clear();
        }
    }

    fn link_bodies(&mut self, joints: &[Joint], bodies: usize) {
        self.nodes.clear();
        self.nodes.resize(bodies, Node { first_link: NO_LINK, first_row: None });
        self.links.clear();
        for pair in joints.iter().map(|joint| &joint.pair) {
            for side in 0..2 {
                let link = self.links.len() as u16;
                let first = &mut self.nodes[pair.indices[side]].first_link;
                self.links.push(if pair.shares[side].is_zero() { NO_LINK } else { core::mem::replace(first, link) });
            }
        }
    }

    /// Queues all joints that are connected to one, breadth first.
    fn search_from(&mut self, start: usize, joints: &mut [Joint]) {
        self.queue.clear();
        self.queue.push(start);
        joints[start].is_linked = true;
        let mut done = 0;
        while let Some(&joint) = self.queue.get(done) {
            done += 1;
            for body in joints[joint].pair.indices {
                let mut link = core::mem::replace(&mut self.nodes[body].first_link, NO_LINK);
                while link != NO_LINK {
                    let next = usize::from(link / 2);
                    if !core::mem::replace(&mut joints[next].is_linked, true) {
                        self.queue.push(next);
                    }
                    link = self.links[usize::from(link)];
                }
            }
        }
        // Alone, a joint's rows are independent of each other already.
        if self.queue.len() == 1 {
            joints[start].is_linked = false;
            self.queue.clear();
        }
    }

    /// Puts the queue's joints into blocks, from the row `rows` on, and returns the row that follows them.
    fn add_blocks(&mut self, joints: &[Joint], motions: &[Motion], substep: &Substep, mut rows: usize) -> usize {
        let bodies = self.queue.iter().flat_map(|&joint| joints[joint].pair.indices);
        let Some(heaviest) = bodies.map(|body| motions[body].mass).max() else { return rows };
        let softness = substep.joint.firmness.recip() - Fx::ONE;
        let mut block_start = rows;
        let mut first_member = self.members.len();
        for &joint in &self.queue {
            let Joint { pair, count, .. } = &joints[joint];
            let shared = moved_bodies(pair).filter_map(|body| self.nodes[body].first_row);
            let mut band_start = shared.filter(|&row| row >= block_start).min().unwrap_or(rows);
            if rows + count - band_start > WIDEST_BAND {
                self.blocks.push(first_member..self.members.len());
                first_member = self.members.len();
                block_start = rows;
                band_start = rows;
            }
            for body in moved_bodies(pair) {
                let first_row = &mut self.nodes[body].first_row;
                *first_row = first_row.filter(|&row| row >= block_start).or(Some(rows));
            }
            let compliance = softness * (pair.mass / heaviest).max(LEAST_COMPLIANCE);
            self.members.push(Member { joint, first_row: rows, band_start, compliance });
            rows += count;
        }
        self.blocks.push(first_member..self.members.len());
        rows
    }

    /// Each equation is scaled by its row's mass, so that the diagonal is near 1. A broken joint is left out.
    fn factor(&mut self, joints: &[Joint]) {
        self.matrix.clear();
        for (index, member) in self.members.iter().enumerate() {
            let joint = &joints[member.joint];
            let first = self.members[..index].partition_point(|earlier| earlier.first_row < member.band_start);
            for (place, (row, _)) in joint.rows[..joint.count].iter().enumerate() {
                let earlier = self.members[first..index].iter().map(|earlier| &joints[earlier.joint]);
                let earlier =
                    earlier.flat_map(|other| other.rows[..other.count].iter().map(move |row| (other, &row.0)));
                let own = joint.rows[..place].iter().map(|row| (joint, &row.0));
                let entries =
                    earlier.chain(own).map(|other| [coupling((joint, row), other), coupling(other, (joint, row))]);
                self.matrix.push(
                    member.band_start,
                    entries,
                    coupling((joint, row), (joint, row)).max(Fx::HALF),
                    member.compliance,
                );
            }
        }
    }

    /// Keeps the warm start of each linked joint's bodies within range.
    pub(super) fn restrain(&self, joints: &[Joint], motions: &mut [Motion]) {
        restrain(&self.members, joints, motions);
    }

    pub(super) fn solve(&mut self, joints: &mut [Joint], motions: &mut [Motion], substep: &Substep, pass: Pass) {
        self.solve_blocks(joints, motions, substep, pass);
        // Mending an error breaks nothing. Otherwise the weakest joint goes first, which may relieve the others.
        for _ in 0..if pass == Pass::Solve { 0 } else { MOST_BREAKS } {
            let overloaded = self.members.iter().filter_map(|it| Some((joints[it.joint].bearable_share()?, it.joint)));
            let Some((_, weakest)) = overloaded.min() else { return };
            joints[weakest].give_way(motions);
            self.factor(joints);
            self.solve_blocks(joints, motions, substep, pass);
        }
    }

    fn solve_blocks(&mut self, joints: &mut [Joint], motions: &mut [Motion], substep: &Substep, pass: Pass) {
        let softness = (pass == Pass::Solve).then_some(&substep.joint);
        for block in &self.blocks {
            let members = &self.members[block.clone()];
            let mut rows = members[0].first_row..members[0].first_row;
            for member in members {
                let joint = &joints[member.joint];
                rows.end += joint.count;
                let compliance = if pass == Pass::Solve { member.compliance } else { Fx::ZERO };
                joint.pair.with(motions, |velocities, moved| {
                    for (change, (row, error)) in self.changes[member.first_row..rows.end].iter_mut().zip(&joint.rows) {
                        let rigid = row.wanted(velocities, bias(*error + row.distance(moved), softness), None);
                        *change = rigid - row.impulse - compliance * row.impulse;
                    }
                });
            }
            self.matrix.solve(rows, &mut self.changes);
            for member in members {
                let joint = &mut joints[member.joint];
                if joint.is_broken() {
                    continue;
                }
                joint.pair.with(motions, |velocities, _| {
                    for ((row, _), &change) in
                        joint.rows[..joint.count].iter_mut().zip(&self.changes[member.first_row..])
                    {
                        let response = row.response[0].abs().max(row.response[1].abs()).largest();
                        row.set_impulse(
                            velocities,
                            (row.impulse + change).limit(MOST_RESPONSE.div_within(response, MOST_IMPULSE)),
                        );
                    }
                });
            }
            restrain(members, joints, motions);
        }
    }
}

fn restrain(members: &[Member], joints: &[Joint], motions: &mut [Motion]) {
    for body in members.iter().flat_map(|member| moved_bodies(&joints[member.joint].pair)) {
        motions[body].restrain();
    }
}

/// The indices of those of a pair's bodies that an impulse moves.
fn moved_bodies(pair: &Pair) -> impl Iterator<Item = usize> {
    (0..2).filter(|&side| !pair.shares[side].is_zero()).map(|side| pair.indices[side])
}

/// The speed along the row `to` that a unit impulse along the row `from` gives, times the mass of `to`.
fn coupling((to_joint, to): (&Joint, &Row), (from_joint, from): (&Joint, &Row)) -> Fx {
    if to_joint.is_broken() || from_joint.is_broken() {
        return Fx::ZERO;
    }
    let mut sum = Wide::ZERO;
    for (to_side, from_side) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        if to_joint.pair.indices[to_side] == from_joint.pair.indices[from_side] {
            let linear = to.linear.dot(from.linear).wide(from_joint.pair.shares[from_side]);
            let speed = linear + to.angular[to_side].wide_dot(from.response[from_side]);
            sum = if to_side == from_side { sum + speed } else { sum - speed };
        }
    }
    sum.round_within(Fx::MAX).wide(to.mass).round_within(Skyline::LARGEST)
}
