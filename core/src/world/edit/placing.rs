//! Putting a car down on the ground.

use super::editor::Editor;
use super::wheels;
use crate::body::Ghost;
use crate::geometry::Ray;
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::vehicle::CarDef;
use crate::world::definitions::Definitions;
use crate::world::query::{self, RayHit};
use crate::world::state::State;
use crate::{Invalid, fx};

/// The fastest that a car is put down, in m/s.
const MOST_SPEED: Fx = fx!(300);
/// The cosine of the steepest slope that a car is laid along: 60°.
const STEEPEST: Fx = Fx::HALF;

/// Where a car stands and how fast it rolls, as a spawn gives them.
#[derive(Clone, Copy)]
pub(crate) struct Stance {
    /// Where the ground would be under its centre of mass.
    pub(super) pose: Pose,
    /// Along its forward axis, in m/s.
    pub(super) speed: Fx,
}

impl Stance {
    pub(super) fn checked(pose: Pose, speed: Fx) -> Result<Self, Invalid> {
        pose.validate()?;
        Invalid::range("speed", speed, -MOST_SPEED, MOST_SPEED, "m/s")?;
        Ok(Self { pose, speed })
    }

    /// The one that would spawn the car in a slot as it is now.
    pub(crate) fn of(definitions: &Definitions, state: &State, slot: usize) -> Self {
        let body = state.chassis(slot);
        let height = state.setup(definitions, slot).rest_height();
        Self {
            pose: body.pose.then(&Pose::at(Vec3::Y * -height)),
            speed: body.pose.rotation.basis().z.dot(body.velocity).limit(MOST_SPEED),
        }
    }
}

/// Sets a car rolling on the ground. Its damage and tanks stay as they are.
pub(super) fn put_down(editor: &mut Editor<'_>, slot: usize, Stance { pose, speed }: Stance) {
    editor.wake_around(editor.state.cars[slot].body.into());
    let Editor { definitions, state, .. } = editor;
    let height = state.setup(definitions, slot).rest_height();
    let rotation = pose.rotation.normalized();
    let basis = rotation.basis();
    let body_slot = state.cars[slot].body;
    let body = &mut state.bodies[usize::from(body_slot)];
    body.pose = Pose::new((pose.position + basis.y * height).map(|part| part.limit(Pose::RANGE)), rotation);
    body.velocity = basis.z * speed;
    body.spin = Vec3::ZERO;
    if state.header.tick > 0 {
        body.ghost = body.ghost.max(Ghost::UNTIL_CLEAR);
    }
    wheels::start_rolling(definitions, state, slot, speed);
    state.forget_contacts(body_slot);
    (editor.definitions.revision.probe_ground)(editor, slot);
}

/// The pose on the ground below a car, with its heading. On too steep a slope it is level.
pub(crate) fn upright_pose(editor: &Editor<'_>, slot: usize) -> Pose {
    /// How far below a car the ground is looked for, in m.
    const DEPTH: Fx = fx!(20);
    let pose = editor.state.chassis(slot).pose;
    let ray = Ray::new(pose.position, -Vec3::Y, DEPTH);
    let hit = query::cast_ray(editor.definitions, editor.state, &ray, editor.work, |body| body.is_platform());
    let (position, up) = hit.map_or((pose.position, Vec3::Y), |hit| (hit.point, hit.normal));
    let (axis, sine) = Vec3::Y.cross(up).direction_and_length().unwrap_or_default();
    let slope = if up.y > STEEPEST { Quat::from_axis_angle(axis, sine.asin()) } else { Quat::IDENTITY };
    let [heading, ..] = pose.rotation.to_angles();
    Pose::new(position, slope * Quat::from_axis_angle(Vec3::Y, heading))
}

/// The pose with the same heading at which a car stands on the ground that lies near a pose, if all four corners of its
/// wheelbase find some. `cast` says what a ray meets.
pub(crate) fn on_the_ground(pose: Pose, car: &CarDef, cast: impl Fn(&Ray) -> Option<RayHit>) -> Option<Pose> {
    /// The ground is looked for from this far above, which is under any bridge, to twice as far below, in m.
    const HEADROOM: Fx = fx!(2.5);
    /// The four corners may lie this far out of one plane, in m.
    const MOST_TWIST: Fx = fx!(0.6);
    /// The corners lie at least this far to each side, ahead and behind, in m, so that a bike or a trailer has four.
    const LEAST_OFFSET: Fx = fx!(0.3);
    let half_track = car.axle.iter().map(|axle| axle.track.half()).max()?.max(LEAST_OFFSET);
    let [front, rear] = [car.axle.first()?.offset.max(LEAST_OFFSET), car.axle.last()?.offset.min(-LEAST_OFFSET)];
    let corner = |side: i32, along: Fx| {
        let above = pose.to_world(Vec3::new(half_track * side, Fx::ZERO, along)) + Vec3::Y * HEADROOM;
        let hit = cast(&Ray::new(above, -Vec3::Y, HEADROOM * 3))?;
        (hit.distance.is_positive() && hit.normal.y > STEEPEST).then_some(hit.point)
    };
    let [front_left, front_right] = [corner(1, front)?, corner(-1, front)?];
    let [rear_left, rear_right] = [corner(1, rear)?, corner(-1, rear)?];
    let [nose, tail] = [front_left.lerp(front_right, Fx::HALF), rear_left.lerp(rear_right, Fx::HALF)];
    let across = front_left - front_right + rear_left - rear_right;
    let twist = (front_left.y - front_right.y) - (rear_left.y - rear_right.y);
    let slope = |line: Vec3| line.y.atan2(line.x.hypot(line.z));
    let [heading, ..] = pose.rotation.to_angles();
    let height = tail.y.lerp(nose.y, -rear / (front - rear));
    let rotation = Quat::from_angles(heading, slope(nose - tail), slope(across));
    (twist.abs() < MOST_TWIST).then_some(Pose::new(Vec3 { y: height, ..pose.position }, rotation))
}
