//! Ball and hinge joints.

use super::contact::PUSH_OUT;
use super::row::{Row, RowMaker};
use super::substep::Pass;
use super::{Motion, Pair, Substep};
use crate::body::{BodyId, LEVEL};
use crate::collision::Scene;
use crate::math::{Basis, Fx, Packed, PackedVec3, Pose, Vec3};
use crate::{Invalid, fx};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// How a joint lets its bodies turn. Angles are in radians, from how the bodies lie when they are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum JointKind {
    /// Any way.
    Ball {
        /// How far the axis may swing, from 0 to π.
        swing: Option<Fx>,
    },
    /// About the axis only.
    Hinge {
        /// How far the first body may turn each way, right-handed: from −π to 0, and from 0 to π.
        limits: Option<[Fx; 2]>,
    },
}

/// Joins a body to another, or to the level, as they lie now. The joint ends with either body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct JointSpawn {
    /// The first body.
    pub body: BodyId,
    /// The second body; `None` for the level.
    pub other: Option<BodyId>,
    /// How they may turn.
    pub kind: JointKind,
    /// The point that they turn about, in the world; within 500 m of each.
    pub anchor: Vec3,
    /// A direction in the world: the hinge's pin, or the line whose swing is limited.
    pub axis: Vec3,
    /// Whether the two bodies still collide with each other.
    pub collide: bool,
}

impl JointSpawn {
    /// A joint whose bodies pass through each other.
    pub fn new(body: BodyId, other: Option<BodyId>, kind: JointKind, anchor: Vec3, axis: Vec3) -> Self {
        Self { body, other, kind, anchor, axis, collide: false }
    }
}

/// A joint's row in the state. Vectors are in each body's own frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct JointState {
    pub(crate) anchors: [Vec3; 2],
    pub(crate) axes: [PackedVec3<30>; 2],
    /// At right angles to the axes; they coincide where a hinge's angle is zero.
    pub(crate) marks: [PackedVec3<30>; 2],
    pub(crate) limits: [Packed<28>; 2],
    /// Of its rows over one substep, for warm starting.
    pub(crate) impulses: [Packed<20>; 6],
    pub(crate) bodies: [u16; 2],
    pub(crate) hinge: u8,
    pub(crate) limited: u8,
    pub(crate) collide: u8,
    /// 1 if it is a hitch, whose first body is the trailer.
    pub(crate) hitch: u8,
}

impl JointState {
    const MAX_ARM: Fx = fx!(500);

    /// `poses` are the bodies' own; the identity for the level.
    pub(crate) fn new(spawn: &JointSpawn, poses: [Pose; 2]) -> Result<Self, Invalid> {
        spawn.anchor.validate("anchor", Pose::RANGE, "m")?;
        spawn.axis.validate("axis", Pose::RANGE, "")?;
        let axis = spawn.axis.normalized().ok_or_else(|| Invalid::new("axis", "is zero; give a direction"))?;
        let (hinge, limits) = match spawn.kind {
            JointKind::Ball { swing } => (false, swing.map(|swing| [-Fx::PI, swing])),
            JointKind::Hinge { limits } => (true, limits),
        };
        let [least, most] = limits.unwrap_or_default();
        Invalid::range("limits[0]", least, -Fx::PI, Fx::ZERO, "rad")?;
        Invalid::range(if hinge { "limits[1]" } else { "swing" }, most, Fx::ZERO, Fx::PI, "rad")?;
        let local = |direction| poses.map(|pose| PackedVec3::new(pose.rotation.basis().to_local(direction)));
        let joint = Self {
            anchors: poses.map(|pose| pose.to_local(spawn.anchor)),
            axes: local(axis),
            marks: local(axis.perpendiculars()[0]),
            limits: [Packed::new(least), Packed::new(most)],
            bodies: [spawn.body.slot, spawn.other.map_or(LEVEL, |other| other.slot)],
            hinge: hinge.into(),
            limited: limits.is_some().into(),
            collide: spawn.collide.into(),
            ..Self::zeroed()
        };
        joint.validate().map(|()| joint)
    }

    /// Turns a ball joint into a hitch: it pulls two given points together, and limits the angle between the forward axes.
    pub(crate) fn make_hitch(&mut self, anchors: [Vec3; 2]) {
        (self.anchors, self.axes, self.marks) = (anchors, [PackedVec3::new(Vec3::Z); 2], [PackedVec3::new(Vec3::X); 2]);
        self.hitch = 1;
    }

    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        Invalid::unless(self.bodies[0] != self.bodies[1], "other", "is the same body; join two different ones")?;
        let reach = self.bodies.map(|body| if body == LEVEL { Pose::RANGE } else { Self::MAX_ARM });
        let near = (0..2).all(|side| self.anchors[side].validate("", reach[side], "").is_ok());
        Invalid::unless(near, "anchor", "is over 500 m from a body; move it nearer")
    }
}

/// A joint's rows for one tick: three that hold the anchors together, two more for a hinge, and a limit.
#[derive(Clone, Debug)]
pub(crate) struct Joint {
    /// Its place in the state's table.
    pub(crate) index: usize,
    pair: Pair,
    /// With the error of each at the start of the tick.
    rows: [(Row, Fx); 5],
    count: usize,
    /// With the angle that is left before it.
    limit: Option<(Row, Fx)>,
}

impl Joint {
    pub(crate) fn new(index: usize, state: &JointState, scene: &Scene<'_>, motions: &[Motion]) -> Self {
        let pair = Pair::new(motions, state.bodies);
        let maker = RowMaker::new(&pair, scene, motions);
        let frames = state.bodies.map(|slot| match slot {
            LEVEL => (Vec3::ZERO, Basis::IDENTITY),
            slot => (scene.body(slot).0.pose.position, scene.body(slot).2.basis),
        });
        let in_world = |local: [Vec3; 2]| [0, 1].map(|side| frames[side].1.to_world(local[side]));
        let mut arms = in_world(state.anchors);
        let drift = (frames[0].0 + arms[0] - frames[1].0 - arms[1]).map(|part| part.limit(fx!(10)));
        if state.bodies[1] == LEVEL {
            arms[1] = Vec3::ZERO;
        }
        let [axes, marks] = [state.axes, state.marks].map(|packed| in_world(packed.map(PackedVec3::get)));
        // The turn that would take the second body's axis to the first's.
        let tilt = axes[1].cross(axes[0]);

        let Basis { x, y, z } = frames[0].1;
        let [x, y, z] = [x, y, z].map(|direction| (maker.push(direction, arms), drift.dot(direction)));
        let [u, v] = [marks[0], axes[0].cross(marks[0])].map(|across| (maker.twist(across), tilt.dot(across)));
        let (mut rows, count) = ([x, y, z, u, v], if state.hinge != 0 { 5 } else { 3 });
        for later in 0..count {
            for earlier in 0..later {
                let (earlier, error) = rows[earlier];
                let share = maker.decouple(&mut rows[later].0, &earlier);
                rows[later].1 -= error * share;
            }
            rows[later].0.impulse = state.impulses[later].get();
        }

        let limit = (state.limited != 0).then(|| {
            let [least, most] = state.limits.map(Packed::get);
            let (back, room) = if state.hinge != 0 {
                let angle = marks[1].cross(marks[0]).dot(axes[0]).atan2(marks[0].dot(marks[1]));
                if angle - least < most - angle { (axes[0], angle - least) } else { (-axes[0], most - angle) }
            } else {
                let (about, sine) = tilt.direction_and_length().unwrap_or((marks[0], Fx::ZERO));
                (-about, most - sine.atan2(axes[0].dot(axes[1])))
            };
            let mut row = maker.twist(back);
            rows[..count].iter().for_each(|(earlier, _)| _ = maker.decouple(&mut row, earlier));
            (Row { impulse: state.impulses[5].get().max(Fx::ZERO), ..row }, room)
        });
        Self { index, pair, rows, count, limit }
    }

    pub(crate) fn warm_start(&self, motions: &mut [Motion]) {
        let rows = self.rows[..self.count].iter().chain(&self.limit);
        self.pair.with(motions, |velocities, _| rows.for_each(|(row, _)| row.apply(velocities, row.impulse)));
    }

    pub(crate) fn solve(&mut self, motions: &mut [Motion], substep: &Substep, pass: Pass) {
        let softness = (pass == Pass::Solve).then_some(&substep.joint);
        let bias = |error: Fx| softness.map_or(Fx::ZERO, |softness| (error * softness.bias_rate).limit(PUSH_OUT));
        self.pair.with(motions, |velocities, moved| {
            if let Some((row, room)) = &mut self.limit {
                let wanted = match *room + row.distance(moved) {
                    room if room.is_positive() => row.wanted(velocities, room * substep.rate, None),
                    overshoot => row.wanted(velocities, bias(overshoot), softness),
                };
                row.set_impulse(velocities, wanted.max(Fx::ZERO));
            }
            for (row, error) in &mut self.rows[..self.count] {
                let wanted = row.wanted(velocities, bias(*error + row.distance(moved)), softness);
                row.set_impulse(velocities, wanted);
            }
        });
    }

    pub(crate) fn finish(&self, state: &mut JointState) {
        state.impulses.iter_mut().zip(&self.rows[..self.count]).for_each(|(kept, (row, _))| kept.set(row.impulse));
        state.impulses[5].set(self.limit.map_or(Fx::ZERO, |(row, _)| row.impulse));
    }
}
