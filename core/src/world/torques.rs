//! What the last step's solver knew of a car, and the state does not keep. It is for logs, never for the simulation.

use super::Car;
use crate::math::{Fx, Vec3};

/// Means over the last step, in N·m.
pub(crate) struct Torques {
    /// At the crank, from firing less engine braking; or a motor's, negative as it regenerates.
    pub(crate) engine: Fx,
    /// At the gearbox's output.
    pub(crate) gearbox: Fx,
}

impl Car<'_> {
    /// The torque that gives an impulse for each kilogram of the car in a tick.
    fn mean_torque(&self, impulse: Fx) -> Fx {
        impulse * i32::from(self.world.definitions.content().tick_rate) * self.mass()
    }

    /// `None` without an engine.
    pub(crate) fn torques(&self) -> Option<Torques> {
        let drive = &self.world.scratch.demands.cars.get(self.slot).filter(|_| self.def().is_powered())?.drive;
        Some(Torques {
            engine: match drive.motor {
                Some(_) => self.mean_torque(drive.given.motor),
                None => drive.engine.acceleration() * self.def().engine.inertia,
            },
            gearbox: self.mean_torque(drive.given.gearbox),
        })
    }

    /// What the drivetrain gave the wheel with an index, in N·m.
    pub(crate) fn drive_torque(&self, wheel: usize) -> Fx {
        let model = self.setup().model;
        let axle = model.mounts[wheel].axle;
        let differential = self.def().differential.iter().position(|each| usize::from(each.axle) == axle);
        let Some((differential, demand)) = differential.zip(self.world.scratch.demands.cars.get(self.slot)) else {
            return Fx::ZERO;
        };
        let [left, right] = demand.drive.given.wheels[differential];
        let wheels = &model.axles[axle].wheels;
        self.mean_torque(match wheels.len() {
            1 => left + right,
            _ if wheel == wheels.start => left,
            _ => right,
        })
    }

    /// What the pedal, the handbrake and ESP asked of the brake of the wheel with an index, before ABS, in N·m.
    pub(crate) fn brake_torque(&self, wheel: usize) -> Fx {
        let row = usize::from(self.world.state.cars[self.slot].first_wheel) + wheel;
        let demand = self.world.scratch.demands.wheels.get(row);
        demand.map_or(Fx::ZERO, |demand| (demand.brake + demand.handbrake) * self.mass())
    }

    /// The velocity at a place of what one of its wheels stands on.
    pub(crate) fn ground_velocity(&self, wheel: usize, place: Vec3) -> Vec3 {
        let ground = self.world.state.bodies.get(usize::from(self.wheel_rows()[wheel].ground));
        let ground = ground.filter(|ground| ground.exists());
        ground.map_or(Vec3::ZERO, |ground| ground.velocity_at(place))
    }
}
