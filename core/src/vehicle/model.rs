//! What is baked from a car's definition on loading.

use super::axle::{AxleModel, rest_loads};
use super::drivetrain::DrivetrainModel;
use super::preset::PresetModel;
use super::rider::RiderModel;
use super::wheel::Corner;
use super::{AxleDef, CarDef, Components, MotorDef, Mount, tracks};
use crate::body::{BodyModel, Layers, Material};
use crate::geometry::{Part, Shape};
use crate::math::{Fx, Pose, Vec3};
use crate::solver::Substep;
use crate::{Invalid, fx};
use alloc::vec::Vec;

/// A physics revision's checking and baking of a car's suspension, given all body models and the longest substep.
pub(crate) type BakeWheels = fn(&mut CarModel, &mut [BodyModel], &Substep) -> Result<(), Invalid>;

/// A two-wheeler leans into a bend instead of tipping out of it. This stands for more grip than any tyre has.
const NEVER_TIPS: Fx = fx!(10);
/// A trailer on one axle counts as having this wheelbase, in m, since formulas divide by it.
const LEAST_WHEELBASE: Fx = fx!(0.1);
/// An axle this near to the line that the car turns about, in m, gets no Ackermann, which is unbounded there.
const LEAST_ACKERMANN_ARM: Fx = fx!(0.3);
/// That line lies no further than this from the middle of the axles, in m, even if all of them steer alike.
const FURTHEST_PIVOT: Fx = fx!(40);
/// By default a trailer's leg stands this share of the way to its coupling.
const USUAL_LEG: Fx = fx!(0.8);

/// A validated car.
#[derive(Clone, Debug)]
pub(crate) struct CarModel {
    /// With a motor, its `engine` is the one that stands for that.
    pub(crate) def: CarDef,
    /// The index of its chassis among the body models. Those of a wheel of each axle follow, then those of its panels.
    body: u16,
    /// That of its chassis with the leg down; the same as `body` if it needs no leg.
    standing_body: u16,
    pub(crate) axles: Vec<AxleModel>,
    /// One for each axle.
    pub(crate) corners: Vec<Corner>,
    /// One for each wheel, axle by axle.
    pub(crate) mounts: Vec<Mount>,
    /// The offsets of the first and last axle.
    pub(super) front_offset: Fx,
    pub(super) rear_offset: Fx,
    /// From the first axle to the last, in m.
    pub(super) wheelbase: Fx,
    /// The friction coefficient at which it would tip over rather than slide, were it rigid.
    pub(super) tipping_grip: Fx,
    /// The offset of the line that it turns about at low speed.
    pub(crate) pivot: Fx,
    /// The curvature of its path at low speed, for each radian of steering.
    pub(crate) turn: Fx,
    /// The steering's, in rad.
    pub(super) lock: Fx,
    pub(crate) inverse_mass: Fx,
    pub(crate) inverse_inertia: Vec3,
    pub(super) root_inverse_inertia: Vec3,
    pub(super) drivetrain: DrivetrainModel,
    /// Under each preset, each axle's anti-roll rate.
    pub(super) bars: Vec<Vec<Fx>>,
    /// The components that its own parts switch on: under a preset without aids, and under one with any.
    pub(super) brings: [Components; 2],
    /// Those that mean nothing for its kind, and never run.
    pub(super) lacks: Components,
    /// Whether it needs any of the [`Extras`](super::Extras).
    pub(crate) has_extras: bool,
    /// With tracks, the difference of their speeds that turns it at 1 rad/s, in m.
    pub(super) steering_gauge: Fx,
    /// All zeros without a rider.
    pub(super) rider: RiderModel,
}

impl CarModel {
    /// Validates and bakes a car, and adds its bodies to `bodies`.
    pub(super) fn new(
        def: &CarDef,
        tick_rate: u16,
        presets: &[PresetModel],
        bodies: &mut Vec<BodyModel>,
        bake_wheels: BakeWheels,
    ) -> Result<Self, Invalid> {
        def.check(tick_rate)?;
        let engine = def.motor.as_ref().map_or_else(|| def.engine.clone(), MotorDef::as_an_engine);
        let def = &CarDef { engine, ..def.clone() };
        let loads = rest_loads(&def.axle, def.coupling.as_ref().map(|coupling| coupling.position.z))?;
        let (front_offset, rear_offset) = (def.axle[0].offset, def.axle[def.axle.len() - 1].offset);
        let wheelbase = (front_offset - rear_offset).max(LEAST_WHEELBASE);
        let bake = |leg| def.chassis.bake(def.middle_offset(), leg).map_err(|error| error.within("chassis"));
        let mut chassis = bake(None)?;

        let (pivot, turn) = turning_line(def);
        let (mut axles, mut mounts) = (Vec::new(), Vec::new());
        for (index, (axle, load)) in def.axle.iter().zip(loads).enumerate() {
            let mut model = axle.bake(&def.chassis, &def.tyre, load, mounts.len());
            mounts.extend(Mount::of_axle(index, axle, &def.chassis));
            let arm = axle.offset - pivot;
            model.is_front = index < def.axle.len() / 2;
            model.ackermann = if arm.abs() > LEAST_ACKERMANN_ARM { def.steering.ackermann / arm } else { Fx::ZERO };
            let middle = Vec3 { x: Fx::ZERO, ..mounts[model.wheels.start].hub };
            chassis.enclose(middle, wheel_envelope(def, axle, &model));
            axles.push(model);
        }
        let bars = |preset: &PresetModel| {
            let rate = |(axle, model): (&AxleDef, &AxleModel)| {
                // Past a few times its springs, a bar would only lift the inner wheel of a light car.
                let least = axle.bar_rate(preset.def.least_anti_roll, def.chassis.mass).min(model.spring * 2);
                model.anti_roll.max(least)
            };
            def.axle.iter().zip(&axles).map(rate).collect()
        };
        let retarder = Components::RETARDER.when(def.retarder.is_some());
        let mut model = Self {
            def: def.clone(),
            body: bodies.len() as u16,
            standing_body: bodies.len() as u16,
            front_offset,
            rear_offset,
            wheelbase,
            tipping_grip: if def.rider.is_some() { NEVER_TIPS } else { stance(&axles) / def.chassis.mass_height },
            pivot,
            turn,
            lock: def.steering.lock_deg.to_radians(),
            inverse_mass: def.chassis.mass.recip(),
            inverse_inertia: chassis.inverse_inertia,
            root_inverse_inertia: chassis.inverse_inertia.map(Fx::sqrt),
            corners: Vec::new(),
            drivetrain: DrivetrainModel::new(def),
            bars: presets.iter().map(bars).collect(),
            brings: [retarder, retarder | Components::BALANCE.when(def.rider.is_some())],
            lacks: Components::YAW_AIDS.when(def.rider.is_some() || def.tracks.is_some())
                | (Components::ABS | Components::PUNCTURES).when(def.tracks.is_some()),
            has_extras: def.rider.is_some()
                || def.retarder.is_some()
                || def.tyre.has_condition()
                || def.aero.slipstream.is_positive(),
            steering_gauge: def.tracks.as_ref().map_or(Fx::ZERO, |_| tracks::steering_gauge(def)),
            rider: def.rider.as_ref().map(|rider| RiderModel::new(rider, &def.steering, wheelbase)).unwrap_or_default(),
            axles,
            mounts,
        };
        let (middle, half_size) = (chassis.middle, chassis.half_size);
        bodies.push(chassis);
        add_debris(def, bodies)?;
        if let Some(coupling) = def.coupling.as_ref().filter(|_| !front_offset.is_positive()) {
            let mut standing = bake(Some(coupling.leg.unwrap_or(coupling.position.z * USUAL_LEG)))?;
            standing.enclose(middle, half_size);
            model.standing_body = bodies.len() as u16;
            bodies.push(standing);
        }
        bake_wheels(&mut model, bodies, &Substep::new(tick_rate, Substep::ROLLING_RATE))?;
        Ok(model)
    }

    /// The body model of its chassis. A trailer that cannot stand by itself has a leg down while it is not towed.
    pub(crate) fn chassis(&self, towed: bool) -> u16 {
        if towed { self.body } else { self.standing_body }
    }

    /// The body model of a wheel that has come off.
    pub(crate) fn wheel_body(&self, wheel: usize) -> u16 {
        self.body + 1 + self.mounts[wheel].axle as u16
    }

    /// The body model of a panel that has come off.
    pub(crate) fn panel_body(&self, panel: usize) -> u16 {
        self.body + 1 + (self.axles.len() + panel) as u16
    }
}

/// Half the size of a box about an axle's middle that its wheels stay in, whatever their travel, steering and upgrades.
fn wheel_envelope(def: &CarDef, axle: &AxleDef, model: &AxleModel) -> Vec3 {
    let radius = def.upgrades.wheels.iter().fold(Fx::ONE, |most, set| most.max(set.radius)) * axle.wheel_radius;
    let travel = axle.bump.max(axle.droop) + def.upgrades.ride_height;
    let reach = def.tracks.as_ref().map_or(radius, |tracks| tracks.bend_radius.max(radius));
    let raked = travel * model.alignment.rake.abs();
    Vec3::new(model.half_track + radius, radius + travel, reach + raked)
}

/// How far to the side the line lies that a car tips over, in m. With a single wheel at one end, that line is slanted.
fn stance(axles: &[AxleModel]) -> Fx {
    let (front, rear) = (axles[0].half_track, axles[axles.len() - 1].half_track);
    if front.is_zero() || rear.is_zero() { (front + rear).half() } else { front }
}

/// The straight line that best fits each axle's share of the steering against its offset: where it is zero, and its slope.
fn turning_line(def: &CarDef) -> (Fx, Fx) {
    let count = def.axle.len() as i32;
    let offset = def.axle.iter().map(|axle| axle.offset).sum::<Fx>() / count;
    let steer = def.axle.iter().map(|axle| axle.steer).sum::<Fx>() / count;
    let spread: Fx = def.axle.iter().map(|axle| (axle.offset - offset).squared()).sum();
    let slope = def.axle.iter().map(|axle| (axle.offset - offset) * axle.steer).sum::<Fx>() / spread;
    (offset - steer.div_within(slope, FURTHEST_PIVOT), slope)
}

/// Adds the body of a wheel of each axle, and then of each panel, for when they come off.
fn add_debris(def: &CarDef, bodies: &mut Vec<BodyModel>) -> Result<(), Invalid> {
    let mask = Layers::ALL & !Layers::DEBRIS;
    let material = Material { friction: fx!(0.6), restitution: fx!(0.2), surface: 0, layers: Layers::DEBRIS, mask };
    let drum = |axle: &AxleDef| [axle.wheel_width, axle.wheel_radius, axle.wheel_inertia];
    for (index, axle) in def.axle.iter().enumerate() {
        // Wrapping a hull is most of the time that a car takes to bake.
        if index > 0 && drum(axle) == drum(&def.axle[index - 1]) {
            bodies.extend_from_within(bodies.len() - 1..);
            continue;
        }
        // A drum of ten sides, which rolls for a while and then falls over.
        let rim = |corner: i32| {
            let (sine, cosine) = (Fx::TAU * (corner / 2) / 10).sin_cos();
            Vec3::new(
                axle.wheel_width.half() * (corner % 2 * 2 - 1),
                sine * axle.wheel_radius,
                cosine * axle.wheel_radius,
            )
        };
        let part = Part::new(Shape::Hull { points: (0..20).map(rim).collect() }, Pose::IDENTITY);
        let mass = (axle.wheel_inertia * 2 / axle.wheel_radius.squared()).clamp(fx!(0.1), def.chassis.mass / 10);
        bodies.push(BodyModel::new(&[part], mass, None, material)?);
    }
    for panel in &def.panel {
        bodies.push(BodyModel::new(&[Part::cuboid(panel.size, Vec3::ZERO)], panel.mass, None, material)?);
    }
    Ok(())
}
