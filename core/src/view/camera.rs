//! Cameras that follow a car.

use super::Presenter;
use super::space::{Vector, closing, fixed, ramp, vector};
use crate::geometry::Ray;
use crate::math::Fx;
use crate::world::{CarId, World};
use core::f32::consts::{PI, TAU};
use glam::{Quat, Vec3};

/// How far the chase camera's heading lags behind the car's, in s.
const CHASE_LAG: f32 = 0.22;
/// The vertical field of view at rest and at full speed, in degrees. Widening it makes speed felt.
const FIELDS_OF_VIEW: [f32; 2] = [52.0, 64.0];
/// That speed, in m/s.
const FULL_SPEED: f32 = 60.0;
/// A camera stays this far in front of a wall that would hide the car, in m.
const WALL_GAP: f32 = 0.3;

/// Where a [`Camera`] sits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CameraMode {
    /// Behind and above, swinging round after the car, and always upright.
    #[default]
    Chase,
    /// On the bonnet.
    Bonnet,
    /// Low on the nose.
    Bumper,
    /// Beside the front left wheel.
    Wheel,
    /// Anywhere around the car, as [`Camera::orbit`] says.
    Orbit,
}

impl CameraMode {
    /// The one after it; after the last, the first.
    #[must_use]
    pub fn next(self) -> Self {
        [Self::Bonnet, Self::Bumper, Self::Wheel, Self::Orbit, Self::Chase][self as usize]
    }
}

/// What a camera sees, and where a listener is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    /// Of the eye.
    pub position: Vector,
    /// A point that it looks at.
    pub target: Vector,
    /// A direction that is up on the screen.
    pub up: Vector,
    /// From the bottom of the screen to the top, in radians.
    pub field_of_view: f32,
}

/// A camera on a car. It scales itself to the car's size.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Camera {
    /// Where it sits.
    pub mode: CameraMode,
    /// For [`CameraMode::Orbit`]: the heading that it looks along and its angle above the car, both in radians, and
    /// its distance as a multiple of the chase camera's.
    pub orbit: [f32; 3],
    /// The car that it last followed, and the heading from which.
    chasing: Option<(CarId, f32)>,
}

impl Default for Camera {
    fn default() -> Self {
        Self { mode: CameraMode::Chase, orbit: [2.4, 0.3, 1.1], chasing: None }
    }
}

impl Camera {
    /// The viewpoint on the car in a slot, after [`Presenter::update`]. `seconds` is the time since the last frame.
    pub fn follow(&mut self, presenter: &Presenter, world: &World, slot: usize, seconds: f32) -> Option<Viewpoint> {
        let (view, def) = (presenter.car(slot)?, world.car(slot)?.def());
        let (size, floor) = (vector(def.chassis.size), def.chassis.clearance.to_f32());
        let nose = (def.axle[0].offset + def.axle[def.axle.len() - 1].offset).to_f32() / 2.0 + size.z / 2.0;
        let (turn, velocity) = (view.chassis.turn(), Vec3::from(view.velocity));
        let widening = ramp(velocity.length(), 0.0, FULL_SPEED) * (FIELDS_OF_VIEW[1] - FIELDS_OF_VIEW[0]);
        let field_of_view = (FIELDS_OF_VIEW[0] + widening).to_radians();

        // At speed it looks mostly where the car is going, so a slide is seen from the side and a spin is not followed.
        let forward = turn * Vec3::Z;
        let ahead = forward + velocity * 0.08 * ramp(velocity.length(), 12.0, 20.0).max(forward.dot(velocity).signum());
        let wanted = ahead.x.atan2(ahead.z);
        let last = self.chasing.filter(|&(car, _)| car == view.id && !view.jumped).map_or(wanted, |last| last.1);
        let heading = last + ((wanted - last + PI).rem_euclid(TAU) - PI) * closing(seconds.max(0.0), CHASE_LAG);
        self.chasing = Some((view.id, heading));

        let mounted = |place: Vec3| {
            let position = view.chassis.at(place - Vec3::Y * def.chassis.mass_height.to_f32());
            (position, position + turn * Vec3::new(0.0, -0.4, 10.0), turn * Vec3::Y)
        };
        let around = |[heading, elevation, scale]: [f32; 3], raised: f32| {
            let target = view.chassis.place() + Vec3::Y * size.y * raised;
            let towed = world.car(slot).and_then(|car| world.car(car.trailer()?));
            let length = size.z + towed.map_or(0.0, |trailer| trailer.def().chassis.size.z.to_f32());
            let away = Quat::from_rotation_y(heading) * Quat::from_rotation_x(elevation.clamp(-1.5, 1.5)) * Vec3::NEG_Z;
            let distance = (length * 1.05 + size.y * 2.2) * scale.max(0.1);
            let reach = Fx::from_f64(distance.into()).unwrap_or_default();
            let wall = world.cast_ray_where(&Ray::new(fixed(target) + presenter.origin, fixed(away), reach), |_| false);
            (target + away * wall.map_or(distance, |hit| (hit.distance.to_f32() - WALL_GAP).max(0.1)), target, Vec3::Y)
        };
        let (position, target, up) = match self.mode {
            CameraMode::Chase => around([heading, 0.19, 1.0], 0.75),
            CameraMode::Orbit => around(self.orbit, 0.2),
            CameraMode::Bonnet => mounted(Vec3::new(0.0, floor + size.y * 0.9, nose - (size.z * 0.27).min(1.2))),
            CameraMode::Bumper => mounted(Vec3::new(0.0, floor + 0.3, nose + 0.05)),
            CameraMode::Wheel => {
                let radius = def.axle[0].wheel_radius.to_f32();
                mounted(Vec3::new(
                    size.x / 2.0 + radius * 1.2,
                    radius * 1.7,
                    def.axle[0].offset.to_f32() - radius * 5.0,
                ))
            }
        };
        Some(Viewpoint { position: position.into(), target: target.into(), up: up.into(), field_of_view })
    }
}
