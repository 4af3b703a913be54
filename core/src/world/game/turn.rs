//! What a component can see and do while it runs.

use super::Stage;
use super::memory::Place;
use crate::fx;
use crate::math::{Fx, Random, Vec3};
use crate::vehicle::{Demand, Heading, Input};
use crate::world::scratch::{AppliedForce, Requests};
use crate::world::{BodyId, Car, Command, EventKind, RoundResult, Seat, World};

/// The most that components accelerate a body along or about each axis, in m/s² and rad/s².
pub(super) const MOST_ACCELERATION: Fx = fx!(10000);

/// What is asked of one wheel in this tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WheelDemand {
    /// In radians, positive to the left; within ±1.5.
    pub steer_angle: Fx,
    /// Torque beside the drivetrain's, as from a motor in the hub, in N·m; 0 unless a component sets it.
    pub drive: Fx,
    /// Braking that ABS may ease, in N·m.
    pub brake: Fx,
    /// Braking that it may not, in N·m.
    pub handbrake: Fx,
    /// Multiplies the tyre's forward and sideways curves; from 0 to 10.
    pub grip: [Fx; 2],
}

/// One component's turn at one [`Stage`] of a tick.
///
/// The world stands still during it. Commands take effect as it ends, and values out of range are clamped.
#[doc(alias = "context")]
pub struct Turn<'a> {
    pub(super) world: &'a World,
    pub(super) stage: Stage,
    pub(super) index: u8,
    pub(super) place: Place,
    pub(super) random: &'a mut Random,
    pub(super) requests: &'a mut Requests,
    pub(super) wheels: &'a mut [Demand],
}

impl<'a> Turn<'a> {
    /// The world, to read and to cast rays in. Its tick is already the one that this step reaches. It shows this
    /// component's state as it was before this turn.
    pub fn world(&self) -> &'a World {
        self.world
    }

    /// The cars for which this component is on, by slot.
    pub fn cars(&self) -> impl Iterator<Item = Car<'a>> + use<'a> {
        let world = self.world;
        let place = self.place;
        world.cars().filter(move |car| place.is_running(&world.state.game, Some(car.slot)))
    }

    /// The length of a tick, in s.
    pub fn seconds(&self) -> Fx {
        self.world.definitions.clock.seconds
    }

    /// Random numbers that roll back with the world. From physics 2 on, each turn has a sequence of its own; use
    /// [`Random::branch`] with a car's slot to keep what is drawn for one car from changing another's.
    pub fn random(&mut self) -> &mut Random {
        self.random
    }

    /// A car's input for this tick; [`Input::custom`] is the game's own. In [`Stage::Before`], [`Car::input`] is still
    /// that of the last tick, so the two together show a button's edge.
    pub fn input(&self, car: Car<'_>) -> Input {
        self.requests.inputs.get(car.slot).copied().unwrap_or_default()
    }

    /// Overrides a car's input. After [`Stage::Before`] that is too late for the car's own systems.
    pub fn set_input(&mut self, car: Car<'_>, input: Input) {
        let inputs = &mut self.requests.inputs;
        inputs.resize(inputs.len().max(car.slot + 1), Input::default());
        inputs[car.slot] = input;
    }

    /// A seat's input for this tick, whether or not it has a car. [`Seat::input`] is to it as [`Car::input`] is to
    /// [`input`](Self::input).
    pub fn seat_input(&self, seat: Seat<'_>) -> Input {
        self.requests.seat_inputs.get(seat.index).copied().unwrap_or_default()
    }

    /// Overrides a seat's input and that of its car, in [`Stage::Before`]. This is how a bot inside the tick plays.
    pub fn set_seat_input(&mut self, seat: Seat<'_>, input: Input) {
        if let Some(own) = self.requests.seat_inputs.get_mut(seat.index) {
            *own = input;
        }
        if let Some(car) = seat.car() {
            self.set_input(car, input);
        }
    }

    /// Applies a force, in N along the world's axes, at a body's centre of mass for the length of one tick.
    ///
    /// It wakes the body. In [`Stage::After`], when the tick's motion is over, it changes the velocity at once.
    #[doc(alias = "apply_force", alias = "add_force")]
    pub fn push(&mut self, body: BodyId, force: Vec3) {
        self.apply_force(body, force, Vec3::ZERO, None);
    }

    /// The same at a point in the world, so that it also turns the body.
    #[doc(alias = "apply_force_at_point")]
    pub fn push_at(&mut self, body: BodyId, force: Vec3, point: Vec3) {
        self.apply_force(body, force, Vec3::ZERO, Some(point));
    }

    /// The same for a torque, in N·m about the world's axes.
    #[doc(alias = "apply_torque", alias = "add_torque")]
    pub fn twist(&mut self, body: BodyId, torque: Vec3) {
        self.apply_force(body, Vec3::ZERO, torque, None);
    }

    fn apply_force(&mut self, id: BodyId, force: Vec3, torque: Vec3, point: Option<Vec3>) {
        /// The longest lever, in m.
        const REACH: Fx = fx!(1000);
        let Some(body) = self.world.body(id).filter(|body| !body.is_platform()) else { return };
        let [linear, turning] =
            [force, torque].map(|load| load.map(|part| part.div_within(body.mass(), MOST_ACCELERATION)));
        let near = |point: Vec3| point.map(|part| part.limit(crate::math::Pose::RANGE)) - body.pose().position;
        let arm = point.map_or(Vec3::ZERO, |point| near(point).map(|part| part.limit(REACH)));
        let turning = body.pose().rotation.basis().to_local(turning + arm.cross(linear));
        let gyration = body.gyration();
        let angular = [0, 1, 2].map(|axis| turning[axis].div_within(gyration[axis], MOST_ACCELERATION)).into();
        self.requests.forces.push(AppliedForce { body: id, linear, angular });
    }

    /// Lets `edit` change what is asked of each of a car's wheels, given its index. Only in [`Stage::Wheels`]; at any
    /// other, or for a car that is taken out, it is not called.
    pub fn edit_wheels(&mut self, car: Car<'_>, mut edit: impl FnMut(usize, &mut WheelDemand)) {
        /// The most torque for each kilogram of the car, in N·m.
        const MOST_TORQUE: Fx = fx!(100);
        /// The widest steering angle, in radians: just short of a right angle.
        const MOST_STEER: Fx = fx!(1.5);
        /// The most that grip is multiplied by.
        const MOST_GRIP: Fx = fx!(10);
        let has_demands = |car: &Car<'_>| self.stage == Stage::Wheels && !car.is_taken_out();
        let Some(car) = self.world.car(car.slot).filter(has_demands) else { return };
        let rows = self.world.state.cars[car.slot].wheels(car.setup().model);
        let mass = car.mass();
        for (index, demand) in self.wheels[rows].iter_mut().enumerate() {
            let old = WheelDemand {
                steer_angle: demand.heading.angle(),
                drive: demand.drive * mass,
                brake: demand.brake * mass,
                handbrake: demand.handbrake * mass,
                grip: demand.grip,
            };
            let mut new = old;
            edit(index, &mut new);
            // What is left alone is not converted back, which would round it.
            if new.steer_angle != old.steer_angle {
                demand.heading = Heading::new(new.steer_angle.limit(MOST_STEER));
            }
            for (torque, least, new, old) in [
                (&mut demand.drive, -MOST_TORQUE, new.drive, old.drive),
                (&mut demand.brake, Fx::ZERO, new.brake, old.brake),
                (&mut demand.handbrake, Fx::ZERO, new.handbrake, old.handbrake),
            ] {
                if new != old {
                    *torque = new.div_within(mass, MOST_TORQUE).max(least);
                }
            }
            if new.grip != old.grip {
                demand.grip = new.grip.map(|grip| grip.clamp(Fx::ZERO, MOST_GRIP));
            }
        }
    }

    /// Gives a command, such as a spawn. It is not recorded, since a replay runs the component again. Those given in
    /// [`Stage::Wheels`] wait until the tick's motion is over. One that cannot be carried out gives
    /// [`EventKind::GameCommandRefused`].
    pub fn command(&mut self, command: impl Into<Command>) {
        self.requests.commands.push((self.index, command.into()));
    }

    /// Ends the round with a result, as [`Command::EndRound`] does. A match ends with this tick, and its peers sign.
    #[doc(alias = "game_over")]
    pub fn end_round(&mut self, result: RoundResult) {
        self.command(result);
    }

    /// Reports an [`EventKind::Game`], whose `code` and `value` mean what the game says.
    #[doc(alias = "emit", alias = "send_event")]
    pub fn announce(&mut self, code: u16, car: Option<Car<'_>>, value: i64) {
        let car = car.map(|car| car.id().slot);
        self.requests.events.push(EventKind::Game { component: self.index, code, car, value });
    }
}
