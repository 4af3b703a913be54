//! Joints as a game asks for them, and as the state holds them.

use super::drive::JointMotor;
use crate::body::{BodyId, BodyState, LEVEL, Locks};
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
    /// Not at all. It needs physics 2.
    #[doc(alias = "weld")]
    Fixed,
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
    /// For a hinge. This and the two below need physics 2.
    pub motor: Option<JointMotor>,
    /// It breaks rather than carry a greater force, from 0.01 to 10⁹ N.
    pub break_force: Option<Fx>,
    /// The same for a torque about its anchor, in N·m. That of its motor and its limits counts.
    pub break_torque: Option<Fx>,
}

impl JointSpawn {
    /// A joint whose bodies pass through each other.
    pub fn new(body: BodyId, other: Option<BodyId>, kind: JointKind, anchor: Vec3, axis: Vec3) -> Self {
        Self { body, other, kind, anchor, axis, collide: false, motor: None, break_force: None, break_torque: None }
    }
}

/// What a row of the joints' table is.
pub(super) struct Kind;

impl Kind {
    pub(super) const BALL: u8 = 0;
    pub(super) const HINGE: u8 = 1;
    const FIXED: u8 = 2;
    /// It holds a body to the level on some of the world's axes.
    const LOCK: u8 = 3;
    /// A ball joint that also keeps its two marks at right angles, as a fifth wheel's kingpin and trunnion are.
    pub(super) const UNIVERSAL: u8 = 4;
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
    /// A [`Kind`].
    #[serde(rename = "hinge")]
    pub(super) kind: u8,
    /// 1 if it has limits; for a lock, the bits of its [`Locks`].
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
        let (kind, limits) = match spawn.kind {
            JointKind::Ball { swing } => (Kind::BALL, swing.map(|swing| [-Fx::PI, swing])),
            JointKind::Hinge { limits } => (Kind::HINGE, limits),
            JointKind::Fixed => (Kind::FIXED, None),
        };
        let [least, most] = limits.unwrap_or_default();
        Invalid::range("limits[0]", least, -Fx::PI, Fx::ZERO, "rad")?;
        Invalid::range(if kind == Kind::HINGE { "limits[1]" } else { "swing" }, most, Fx::ZERO, Fx::PI, "rad")?;
        let local = |direction| poses.map(|pose| PackedVec3::new(pose.rotation.basis().to_local(direction)));
        let joint = Self {
            anchors: poses.map(|pose| pose.to_local(spawn.anchor)),
            axes: local(axis),
            marks: local(axis.perpendiculars()[0]),
            limits: [Packed::new(least), Packed::new(most)],
            bodies: [spawn.body.slot, spawn.other.map_or(LEVEL, |other| other.slot)],
            kind,
            limited: limits.is_some().into(),
            collide: spawn.collide.into(),
            ..Self::zeroed()
        };
        joint.validate().map(|()| joint)
    }

    /// Holds the body in a slot on some axes.
    pub(crate) fn lock(slot: u16, locks: Locks) -> Self {
        Self { bodies: [slot, LEVEL], kind: Kind::LOCK, limited: locks.to_bits(), collide: 1, ..Self::zeroed() }
    }

    pub(crate) fn is_lock(&self) -> bool {
        self.kind == Kind::LOCK
    }

    pub(crate) fn is_hinge(&self) -> bool {
        self.kind == Kind::HINGE
    }

    /// Whether a command made it, so that it is neither a hitch nor a lock.
    pub(crate) fn is_from_command(&self) -> bool {
        self.hitch == 0 && !self.is_lock()
    }

    /// How it lets its bodies turn; `None` for a lock or a fifth wheel.
    pub(crate) fn kind(&self) -> Option<JointKind> {
        let limits = (self.limited != 0).then(|| self.limits.map(Packed::get));
        match self.kind {
            Kind::BALL => Some(JointKind::Ball { swing: limits.map(|[_, most]| most) }),
            Kind::HINGE => Some(JointKind::Hinge { limits }),
            Kind::FIXED => Some(JointKind::Fixed),
            _ => None,
        }
    }

    /// Its first body, and its second unless that is the level.
    pub(crate) fn ids(&self, bodies: &[BodyState]) -> (BodyId, Option<BodyId>) {
        let [first, second] = self.bodies.map(usize::from);
        (bodies[first].id(first), bodies.get(second).map(|body| body.id(second)))
    }

    /// The first body's axis in the world, and how far that body has turned about it, given both bodies' axes.
    pub(crate) fn axis_and_angle(&self, bases: [Basis; 2]) -> (Vec3, Fx) {
        let axis = bases[0].to_world(self.axes[0].get());
        let marks = [0, 1].map(|side| bases[side].to_world(self.marks[side].get()));
        (axis, marks[1].cross(marks[0]).dot(axis).atan2(marks[0].dot(marks[1])))
    }

    /// Turns a ball joint into a hitch: it pulls two given points together, and limits the angle between the forward axes.
    /// One that `holds_roll` keeps the trailer's up square to the car's left.
    pub(crate) fn make_hitch(&mut self, anchors: [Vec3; 2], holds_roll: bool) {
        (self.anchors, self.axes, self.marks) = (anchors, [PackedVec3::new(Vec3::Z); 2], [PackedVec3::new(Vec3::X); 2]);
        self.hitch = 1;
        if holds_roll {
            self.kind = Kind::UNIVERSAL;
            self.marks[0] = PackedVec3::new(Vec3::Y);
        }
    }

    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        Invalid::unless(self.bodies[0] != self.bodies[1], "other", "is the same body; join two different ones")?;
        Invalid::range("hinge", self.kind, Kind::BALL, if self.hitch == 0 { Kind::LOCK } else { Kind::UNIVERSAL }, "")?;
        let reach = self.bodies.map(|body| if body == LEVEL { Pose::RANGE } else { Self::MAX_ARM });
        let near = (0..2).all(|side| self.anchors[side].validate("", reach[side], "").is_ok());
        Invalid::unless(near, "anchor", "is over 500 m from a body; move it nearer")
    }
}
