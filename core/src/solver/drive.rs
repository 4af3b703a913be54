//! What a joint may have besides its rows: a motor, and a load at which it breaks.

use super::Substep;
use super::row::{MOST_IMPULSE, Row, Velocities};
use crate::definition::definition;
use crate::math::{Basis, Fx, Packed, Vec3};
use crate::{Invalid, fx};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// The most that a joint's strength may be, in N and in N·m.
const STRONGEST: Fx = fx!(1000000000);

definition! {
    /// Turns a hinge's first body against its second, right-handed about the axis.
    #[derive(Copy)]
    #[doc(alias = "motor", alias = "servo")]
    pub struct JointMotor {
        /// The speed that it turns at, if its torque allows. At 0 it is a brake. With an `angle`, the sign is ignored.
        speed: Fx = Fx::ZERO => [-100, 100, "rad/s"],
        /// The most torque that it gives.
        torque: Fx = Fx::ZERO => [0, 1000000000, "N·m"],
        /// Makes it a servo, which turns to this angle and holds it.
        angle: Option<Fx> = None => [-3.141593, 3.141593, "rad"],
    }
}

impl JointMotor {
    /// One that keeps turning.
    pub fn new(speed: Fx, torque: Fx) -> Self {
        Self { speed, torque, angle: None }
    }

    /// One that turns to an angle, no faster than `speed`, and holds it.
    pub fn servo(angle: Fx, speed: Fx, torque: Fx) -> Self {
        Self { speed, torque, angle: Some(angle) }
    }
}

/// A row of the state, for a joint that has a motor or can break. Rows are in the order of their joints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct DriveState {
    speed: Fx,
    /// 0 without a motor.
    torque: Fx,
    angle: Fx,
    /// In these two, 0 stands for unbreakable.
    break_force: Fx,
    break_torque: Fx,
    /// The motor's over one substep, for warm starting.
    impulse: Packed<20>,
    /// Its joint's place in their table.
    pub(crate) joint: u16,
    is_servo: u16,
}

impl DriveState {
    pub(crate) fn new(joint: usize, break_force: Option<Fx>, break_torque: Option<Fx>) -> Result<Self, Invalid> {
        break_force.map_or(Ok(()), |force| Invalid::range("break_force", force, fx!(0.01), STRONGEST, "N"))?;
        break_torque.map_or(Ok(()), |torque| Invalid::range("break_torque", torque, fx!(0.01), STRONGEST, "N·m"))?;
        Ok(Self {
            joint: joint as u16,
            break_force: break_force.unwrap_or_default(),
            break_torque: break_torque.unwrap_or_default(),
            ..Self::zeroed()
        })
    }

    /// Where a joint's row is, if it has one.
    pub(crate) fn position(table: &[Self], joint: usize) -> Option<usize> {
        table.binary_search_by_key(&joint, |row| row.joint.into()).ok()
    }

    pub(crate) fn motor(&self) -> Option<JointMotor> {
        let angle = (self.is_servo != 0).then_some(self.angle);
        (!self.torque.is_zero()).then_some(JointMotor { speed: self.speed, torque: self.torque, angle })
    }

    /// A motor without torque is none.
    pub(crate) fn set_motor(&mut self, motor: Option<JointMotor>) {
        let JointMotor { speed, torque, angle } = motor.filter(|motor| !motor.torque.is_zero()).unwrap_or_default();
        *self = Self { speed, torque, angle: angle.unwrap_or_default(), is_servo: angle.is_some().into(), ..*self };
    }

    /// Whether its joint could do without it.
    pub(crate) fn is_idle(&self) -> bool {
        self.torque.is_zero() && self.break_force.is_zero() && self.break_torque.is_zero()
    }

    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        Invalid::range("break_force", self.break_force, Fx::ZERO, STRONGEST, "N")?;
        Invalid::range("break_torque", self.break_torque, Fx::ZERO, STRONGEST, "N·m")?;
        self.motor().as_ref().map_or(Ok(()), JointMotor::check_ranges)
    }
}

/// A hinge at the start of a tick.
pub(super) struct Hinge {
    /// About its pin, decoupled from the joint's rows.
    pub(super) row: Row,
    pub(super) angle: Fx,
    /// Whether limits keep it from going all the way round.
    pub(super) is_limited: bool,
}

/// A motor for one tick.
#[derive(Clone, Copy, Debug)]
struct MotorRow {
    row: Row,
    /// In rad/s.
    speed: Fx,
    most_impulse: Fx,
}

/// A joint's motor and strength for one tick. Impulses are those of a substep, for each kilogram of the lighter body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Drive {
    motor: Option<MotorRow>,
    most_linear: Option<Fx>,
    most_angular: Option<Fx>,
    /// From the first body's centre of mass to the anchor, along its own axes.
    arm: Vec3,
    basis: Basis,
    pub(crate) is_broken: bool,
}

impl Drive {
    pub(super) fn new(
        state: &DriveState,
        hinge: Option<Hinge>,
        arm: Vec3,
        basis: Basis,
        mass: Fx,
        substep: &Substep,
    ) -> Self {
        let impulse_of = |load: Fx| (load * substep.seconds).div_within(mass, MOST_IMPULSE);
        let strength = |load: Fx| (!load.is_zero()).then(|| impulse_of(load));
        let motor = state.motor().zip(hinge).map(|(motor, hinge)| {
            let most_impulse = impulse_of(motor.torque);
            let speed = motor.angle.map_or(motor.speed, |angle| {
                servo_speed(angle, &hinge, most_impulse * substep.rate, substep).limit(motor.speed.abs())
            });
            MotorRow { row: Row { impulse: state.impulse.get().limit(most_impulse), ..hinge.row }, speed, most_impulse }
        });
        let most_linear = strength(state.break_force);
        Self { motor, most_linear, most_angular: strength(state.break_torque), arm, basis, is_broken: false }
    }

    pub(super) fn warm_start(&self, velocities: &mut Velocities) {
        if let Some(MotorRow { row, .. }) = &self.motor {
            row.apply(velocities, row.impulse);
        }
    }

    pub(super) fn solve_motor(&mut self, velocities: &mut Velocities) {
        if let Some(MotorRow { row, speed, most_impulse }) = &mut self.motor {
            let wanted = row.wanted(velocities, -*speed, None);
            row.set_impulse(velocities, wanted.limit(*most_impulse));
        }
    }

    /// The share of what a joint's `rows` carry that it is strong enough for, if that is less than all.
    pub(super) fn bearable_share<'a>(&'a self, rows: impl Iterator<Item = &'a Row>) -> Option<Fx> {
        /// Keeps the moment of a crushed joint's impulse in range.
        const MOST: Fx = fx!(100000);
        if self.most_linear.is_none() && self.most_angular.is_none() {
            return None;
        }
        let mut linear = Vec3::ZERO;
        let mut angular = Vec3::ZERO;
        for row in rows.chain(self.motor.as_ref().map(|motor| &motor.row)) {
            linear += row.linear * row.impulse;
            angular += row.angular[0] * row.impulse;
        }
        let linear = self.basis.to_local(linear.map(|part| part.limit(MOST)));
        // The rows' moment is about the centre of mass. What bends or twists the joint is that about the anchor.
        let angular = angular - self.arm.cross(linear);
        let share =
            |load: Vec3, most: Option<Fx>| most.filter(|&most| load.length() > most).map(|most| most / load.length());
        [share(linear, self.most_linear), share(angular, self.most_angular)].into_iter().flatten().min()
    }

    /// Whether its motor asks for any speed.
    pub(crate) fn is_turning(&self) -> bool {
        /// A servo that asks for less, in rad/s, has arrived.
        const AT_REST: Fx = fx!(0.001);
        self.motor.is_some_and(|motor| motor.speed.abs() >= AT_REST)
    }

    pub(crate) fn finish(&self, state: &mut DriveState) {
        state.impulse.set(self.motor.map_or(Fx::ZERO, |motor| motor.row.impulse));
    }
}

/// The fastest that a servo may turn toward an angle and still stop there. `torque` is for each kilogram.
fn servo_speed(angle: Fx, hinge: &Hinge, torque: Fx, substep: &Substep) -> Fx {
    /// More angular acceleration than this, in rad/s², makes no difference.
    const MOST_ACCELERATION: Fx = fx!(1000000);
    let mut way = angle - hinge.angle;
    if !hinge.is_limited && way.abs() > Fx::PI {
        way -= Fx::TAU.times_sign_of(way);
    }
    // It plans to brake with half its torque, ω² = 2 (α / 2) θ, and near the end it halves the rest in each tick.
    let acceleration = torque.div_within(hinge.row.mass.max(Fx::EPSILON), MOST_ACCELERATION);
    let tick_rate = substep.rate / substep.count as i32;
    (way * tick_rate.half()).limit((acceleration * way.abs()).sqrt())
}
