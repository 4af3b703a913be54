//! Cars and loose bodies as they are drawn.

use super::component::{CarFrame, Presented};
use super::motion::Moment;
use super::space::{Transform, Vector, closing, ramp, rotation, vector};
use super::{Dashboard, Look};
use crate::body::BodyKind;
use crate::damage::Fixing;
use crate::vehicle::LightKind;
use crate::world::{BodyId, Car, CarId};
use alloc::vec::Vec;
use core::f32::consts::TAU;
use glam::{Quat, Vec3, Vec4};

/// A wheel begins to blur at the first of these spins, in rad/s, and is all blur at the second.
const BLURRING: [f32; 2] = [12.0, 45.0];
/// Extra lean for each m/s² of cornering, in radians: 2° at 1 g.
const LEAN: f32 = 0.0036;
/// The most extra lean, in radians, so that a crash does not lay the body on its wheels.
const MOST_LEAN: f32 = 0.06;
/// How far lean lags behind cornering, in s.
const LEAN_LAG: f32 = 0.15;
/// A rider leans further than the machine by this share of the sine of its lean, in radians.
const HANGING_OFF: f32 = 0.4;

/// A car in one frame. Its transforms are all in the world, less the presenter's origin.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CarView {
    /// The car that it shows.
    pub id: CarId,
    /// An index into the content's cars.
    pub model: u16,
    /// Of its centre of mass.
    pub chassis: Transform,
    /// Where to draw a mesh whose origin is the ground under the centre of mass at rest. It includes the extra lean.
    pub body: Transform,
    /// In m/s.
    pub velocity: Vector,
    /// Axle by axle from the front, left before right.
    pub wheels: Vec<WheelView>,
    /// In the order of its definition.
    pub panels: Vec<PanelView>,
    /// In the order of its definition.
    pub lamps: Vec<LampView>,
    /// Of a two-wheeler's rider, with the origin of `body`. The rider leans into a bend further than the machine.
    pub rider: Option<Transform>,
    /// How far its left and its right track have run, in m, from 0 up to [`CarView::TRACK_PERIOD`].
    pub tracks: Option<[f32; 2]>,
    /// `None` while that component does not run.
    pub dashboard: Option<Dashboard>,
    /// Its paint and trim.
    pub look: Look,
    /// Its level of detail: 0 near the camera, and higher further off.
    pub detail: u8,
    /// Whether it is new here in this frame: spawned, respawned, teleported or swapped.
    pub jumped: bool,
    /// The tick that its wheels' mounts were last read at.
    tick: u32,
}

/// A wheel in one frame.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct WheelView {
    /// Of its hub, with steer, camber, spin and travel. Its axle is along X.
    pub transform: Transform,
    /// The same without spin: for a brake caliper, or to find the ground under it.
    pub carrier: Transform,
    /// How far it has rolled, from 0 to 2π.
    pub angle: f32,
    /// In m; less with a flat tyre.
    pub radius: f32,
    /// From 0 for sharp spokes to 1 for a disc.
    pub blur: f32,
    /// Whether it is on the car.
    pub attached: bool,
    /// The hub's place on the car and the steer angle: at the tick before, and at the latest.
    mounts: [Vec4; 2],
}

/// A panel in one frame.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PanelView {
    /// Of its middle, swung on its hinge.
    pub transform: Transform,
    /// One that is detached is drawn as a [`BodyView`] instead.
    pub fixing: Fixing,
}

/// A lamp in one frame.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LampView {
    /// What it is for.
    pub kind: LightKind,
    /// Where it is.
    pub position: Vector,
    /// Whether it shines.
    pub lit: bool,
}

/// A prop, or a panel or wheel that has come off, in one frame.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BodyView {
    /// The body that it shows. The world tells the rest: see [`World::body`](crate::world::World::body).
    pub id: BodyId,
    /// What it is.
    pub kind: BodyKind,
    /// Of the origin that its parts are given about.
    pub transform: Transform,
}

impl WheelView {
    /// Where it meets level ground.
    pub(super) fn patch(&self) -> Vec3 {
        self.carrier.at(Vec3::NEG_Y * self.radius)
    }
}

impl CarView {
    /// The length in m after which [`CarView::tracks`] start again. Let it be a whole number of a texture's links.
    pub const TRACK_PERIOD: f32 = 6.0;

    pub(super) fn new(car: &Car<'_>) -> Self {
        Self {
            id: car.id(),
            model: car.model(),
            chassis: Transform::default(),
            body: Transform::default(),
            velocity: Vec3::ZERO.into(),
            wheels: car.wheels().map(|_| WheelView::default()).collect(),
            panels: Vec::new(),
            lamps: Vec::new(),
            rider: None,
            tracks: car.def().tracks.as_ref().map(|_| [0.0; 2]),
            dashboard: None,
            look: Look::default(),
            detail: 0,
            jumped: true,
            tick: 0,
        }
    }

    /// Poses the chassis and wheels, and clears what components fill in.
    pub(super) fn place(&mut self, car: &Car<'_>, chassis: Transform, moment: &Moment) {
        let height = car.def().chassis.mass_height.to_f32();
        (self.chassis, self.body) = (chassis, chassis.then(Vec3::NEG_Y * height, Quat::IDENTITY));
        (self.velocity, self.dashboard) = (car.velocity().into(), None);
        let ticks = moment.tick.wrapping_sub(core::mem::replace(&mut self.tick, moment.tick));
        for (view, wheel) in self.wheels.iter_mut().zip(car.wheels()) {
            let angle = (view.angle + wheel.spin.to_f32() * moment.seconds).rem_euclid(TAU);
            let latest = vector(wheel.hub).extend(wheel.steer_angle.to_f32());
            let before = view.mounts.get(ticks as usize).filter(|_| !self.jumped).copied().unwrap_or(latest);
            let (mounts, mount) = ([before, latest], before.lerp(latest, moment.fraction));
            let carrier = chassis.then(mount.truncate(), Quat::from_rotation_y(mount.w));
            let leaning = Quat::from_rotation_z(-wheel.camber.to_f32());
            let transform = carrier.then(Vec3::ZERO, leaning * Quat::from_rotation_x(angle));
            let radius = wheel.radius.to_f32();
            *view = WheelView { transform, carrier, angle, radius, blur: 0.0, attached: !wheel.detached, mounts };
        }
        for (run, wheel) in self.tracks.iter_mut().flatten().zip(car.wheels()) {
            *run = (*run + (wheel.spin * wheel.radius).to_f32() * moment.seconds).rem_euclid(Self::TRACK_PERIOD);
        }
        self.rider = car.def().rider.as_ref().map(|_| {
            // About the seat, which is taken to be a third higher than the centre of mass.
            let (seat, leaning) = (Vec3::Y * height * 4.0 / 3.0, (chassis.turn() * Vec3::X).y);
            self.body.then(seat, Quat::from_rotation_z(leaning * HANGING_OFF)).then(-seat, Quat::IDENTITY)
        });
    }

    /// Hangs the panels and lamps on the body, wherever components have left that.
    pub(super) fn dress(&mut self, car: &Car<'_>) {
        let (body, raised) = (self.body, Vec3::Y * car.def().chassis.mass_height.to_f32());
        self.panels.clear();
        self.panels.extend(car.panels().map(|panel| PanelView {
            transform: body.then(vector(panel.pose.position) + raised, rotation(panel.pose.rotation)),
            fixing: panel.fixing,
        }));
        self.lamps.clear();
        let lamps = car.def().light.iter().zip(car.lights());
        self.lamps.extend(lamps.map(|(def, lit)| LampView { kind: def.kind, position: body.point(def.position), lit }));
    }
}

pub(super) fn wheel_blur(frame: &mut CarFrame<'_>) {
    for (view, wheel) in frame.view.wheels.iter_mut().zip(frame.car.wheels()) {
        view.blur = ramp(wheel.spin.to_f32().abs(), BLURRING[0], BLURRING[1]);
    }
}

/// Leans the body out of a corner by more than the springs do. In radians; positive lowers the right side.
#[derive(Default)]
pub(super) struct BodyLean(f32);

impl Presented for BodyLean {
    fn frame(&mut self, frame: &mut CarFrame<'_>) {
        if frame.view.rider.is_some() || frame.view.tracks.is_some() {
            return;
        }
        let leftward: f32 = frame.car.wheels().map(|wheel| wheel.force[1].to_f32()).sum();
        let lean = (leftward / frame.car.def().chassis.mass.to_f32() * LEAN).clamp(-MOST_LEAN, MOST_LEAN);
        self.0 += (lean - self.0) * closing(frame.seconds, LEAN_LAG);
        frame.view.body = frame.view.body.then(Vec3::ZERO, Quat::from_rotation_z(self.0));
    }
}
