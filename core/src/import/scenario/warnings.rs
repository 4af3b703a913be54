//! Warnings about scenarios that are valid, but unlikely to be what was meant.

use crate::body::Layers;
use crate::fx;
use crate::geometry::{Part, Ray, Shape};
use crate::import::document::{Entry, Table};
use crate::import::{ImportError, Model, Placement, Up};
use crate::math::{Fx, Pose, Vec3};
use crate::world::race::Checkpoint;
use crate::world::{Car, Filter, World};
use std::format;
use std::string::String;
use std::vec::Vec;

/// A car that starts higher above the ground than this is reported, in m.
const LONG_DROP: Fx = fx!(5);

/// Giving `scale`, or `up = "y"`, says that the author has thought of it.
pub(super) fn of_mesh(table: &Table<'_>, model: &Model, placement: &Placement) -> Vec<ImportError> {
    let units = table.key("scale").is_none().then(|| model.units_warning());
    let up = (placement.up == Up::Z || table.key("up").is_none()).then(|| model.up_axis_warning(placement.up));
    [units, up].into_iter().flatten().flatten().map(|warning| table.error(warning)).collect()
}

pub(super) fn of_start(world: &World, cars: &[Entry<'_>], root: &Entry<'_>) -> Vec<ImportError> {
    if cars.is_empty() {
        return [root.error("has no car; add a [[car]] with a `model`")].into();
    }
    let warnings = world.cars().zip(cars).flat_map(|(car, entry)| {
        [off_the_ground(world, &car).or_else(|| in_a_wall(world, &car)), in_another_car(world, &car)]
            .into_iter()
            .flatten()
            .map(|warning| entry.error(warning))
    });
    warnings.collect()
}

fn off_the_ground(world: &World, car: &Car<'_>) -> Option<String> {
    let (centre, height) = (car.pose().position, car.def().chassis.mass_height);
    let look = |from: Vec3, direction: Vec3| {
        let hit = world.cast_ray_where(&Ray::new(from, direction, Pose::RANGE * 2), |body| body.id() != car.body());
        hit.map(|hit| hit.distance)
    };
    if car.wheels().any(|wheel| wheel.surface.is_some()) && look(centre, -Vec3::Y).is_some() {
        return None;
    }
    // From far above too, since a plane cannot be seen from below.
    let sky = Vec3 { y: Pose::RANGE, ..centre };
    match (look(centre, -Vec3::Y), look(sky, -Vec3::Y).map(|depth| sky.y - depth)) {
        (Some(below), _) => {
            (below - height > LONG_DROP).then(|| format!("starts {:.1} m above the ground", below - height))
        }
        (None, Some(top)) => {
            Some(format!("has no ground under it, but some above it at y = {top:.2}; raise its `position`"))
        }
        (None, None) if car.wheels().any(|wheel| wheel.surface.is_some()) => None,
        (None, None) => Some("has no ground under it, and will fall; move it, or add a [[plane]]".into()),
    }
}

fn in_a_wall(world: &World, car: &Car<'_>) -> Option<String> {
    /// The box that is tried is this much smaller than the body on every side, in m, since touching is no harm.
    const INSET: Fx = fx!(0.1);
    let def = car.def();
    let middle = (def.axle.first()?.offset + def.axle.last()?.offset).half();
    let centre = def.chassis.in_body(Vec3::new(Fx::ZERO, def.chassis.clearance + def.chassis.size.y.half(), middle));
    let size = def.chassis.size.map(|length| (length - INSET * 2).max(INSET));
    let body = Part::new(Shape::Box { size }, car.pose().then(&Pose::at(centre)));
    let Vec3 { x, y, z } = car.pose().position;
    let is_buried = def.chassis.hull.is_empty() && world.overlaps(&body, Filter::layers(Layers::LEVEL)).ok()?.level;
    is_buried.then(|| {
        format!("starts in a wall or in the ground, at [{x:.1}, {y:.1}, {z:.1}]; move the start line, or give it a `position`")
    })
}

/// Cars respawn at a checkpoint, so each should stand on the ground.
pub(super) fn of_course(world: &World, root: &Entry<'_>) -> Vec<ImportError> {
    /// A checkpoint may be this far off the ground, in m.
    const TOLERANCE: Fx = fx!(1);
    let written = root.key("course").and_then(|course| course.items().pop()?.key("checkpoint"));
    let gates = world.definitions().content().course.iter().flat_map(|course| &course.checkpoints);
    let look_down = |from: Vec3| {
        let hit = world.cast_ray_where(&Ray::new(from, -Vec3::Y, Pose::RANGE * 2), |body| body.is_platform());
        hit.filter(|hit| hit.distance.is_positive()).map(|hit| hit.point.y)
    };
    let warning = |(gate, entry): (&Checkpoint, Entry<'_>)| {
        let place = gate.pose.position;
        let problem = match (look_down(place + Vec3::Y * TOLERANCE), look_down(Vec3 { y: Pose::RANGE, ..place })) {
            (Some(ground), _) if place.y - ground <= TOLERANCE => return None,
            (Some(ground), _) => format!("is in the air, {:.1} m above the ground", place.y - ground),
            (None, Some(top)) => format!("is {:.1} m under the ground", top - place.y),
            (None, None) => "has no ground under it".into(),
        };
        let may_leave_out_height = world.definitions().edition().import_rules().puts_places_on_the_ground;
        let advice = if may_leave_out_height { "; leave out its height" } else { "" };
        Some(entry.error(format_args!("{problem}, and cars respawn there{advice}")))
    };
    gates.zip(written.map(|list| list.items()).unwrap_or_default()).filter_map(warning).collect()
}

fn in_another_car(world: &World, car: &Car<'_>) -> Option<String> {
    let reach = car.def().chassis.size.map(Fx::half);
    let within =
        |other: &Car<'_>| (car.pose().to_local(other.pose().position).abs() - reach).max(Vec3::ZERO) == Vec3::ZERO;
    let other =
        world.cars().take(car.id().slot.into()).find(within).filter(|_| world.definitions().content().rules.contact)?;
    Some(format!("starts inside car[{}]; give it a `position` of its own", other.id().slot))
}
