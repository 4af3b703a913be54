//! Lines that show what the physics sees.

use super::faces;
use super::space::{Transform, Vector, vector};
use crate::geometry::Part;
use crate::math::{self, Pose};
use crate::world::{Car, World};
use alloc::vec::Vec;
use core::f32::consts::TAU;
use glam::{Quat, Vec3};

/// The length of a contact's normal, in m.
const NORMAL: f32 = 0.5;
/// Straight pieces in a wheel's outline.
const RIM_PIECES: usize = 16;

/// What a [`Line`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LineKind {
    /// An edge of a body's collision shape, or of a wheel.
    Shape,
    /// A contact's normal, from its point.
    Contact,
    /// A wheel's load, upward from the ground. An even share of the car's weight is 1 m long.
    Load,
    /// A tyre's force along the ground, at the same scale.
    TyreForce,
    /// A component's own.
    Component,
}

/// One debug line.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Line {
    /// What it shows.
    pub kind: LineKind,
    /// Where it begins.
    pub from: Vector,
    /// Where it ends.
    pub to: Vector,
}

impl Line {
    /// A line between two places.
    pub fn new(kind: LineKind, from: impl Into<Vector>, to: impl Into<Vector>) -> Self {
        Self { kind, from: from.into(), to: to.into() }
    }
}

pub(super) fn of_world(world: &World, origin: math::Vec3) -> Vec<Line> {
    let mut lines = Vec::new();
    let shown = |pose: Pose| Transform::from(Pose::new(pose.position - origin, pose.rotation));
    for body in world.bodies().filter(|body| !body.is_taken_out()) {
        let content = world.definitions().content();
        let car = world.cars().find(|car| car.body() == body.id());
        let parts = match (car, body.prop_model()) {
            (Some(car), _) => &Vec::from_iter(car.def().chassis.parts(car.def().middle_offset()))[..],
            (None, Some(model)) => &content.props[usize::from(model)].parts,
            (None, None) => &[Part::cuboid(body.size(), math::Vec3::ZERO)],
        };
        let transform = shown(body.origin());
        for face in parts.iter().flat_map(faces) {
            let ends = face.iter().zip(face.iter().cycle().skip(1));
            lines.extend(
                ends.map(|(&from, &to)| Line::new(LineKind::Shape, transform.point(from), transform.point(to))),
            );
        }
    }
    world.cars().filter(|car| !car.is_taken_out()).for_each(|car| wheels(&car, shown(car.pose()), &mut lines));
    lines.extend(world.contacts().map(|contact| {
        let point = vector(contact.point - origin);
        Line::new(LineKind::Contact, point, point + vector(contact.normal) * NORMAL)
    }));
    world.component_lines(&mut |from, to| lines.push(Line::new(LineKind::Component, from - origin, to - origin)));
    lines
}

fn wheels(car: &Car<'_>, chassis: Transform, lines: &mut Vec<Line>) {
    let scale = car.wheels().len() as f32 / (car.def().chassis.mass.to_f32() * 9.81);
    for wheel in car.wheels().filter(|wheel| !wheel.detached) {
        let hub = chassis.then(vector(wheel.hub), Quat::from_rotation_y(wheel.steer_angle.to_f32()));
        let rim = |piece: usize| {
            hub.at(Quat::from_rotation_x(TAU * piece as f32 / RIM_PIECES as f32) * Vec3::NEG_Y * wheel.radius.to_f32())
        };
        lines.extend((0..RIM_PIECES).map(|piece| Line::new(LineKind::Shape, rim(piece), rim(piece + 1))));
        if wheel.surface.is_some() {
            let [forward, left] = wheel.force.map(|force| force.to_f32());
            let arrow = |kind, force: Vec3| Line::new(kind, rim(0), rim(0) + hub.turn() * force * scale);
            lines.push(arrow(LineKind::Load, Vec3::Y * wheel.load.to_f32()));
            lines.push(arrow(LineKind::TyreForce, Vec3::new(left, 0.0, forward)));
        }
    }
}
