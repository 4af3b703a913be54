//! Reading a car.

use super::instance::World;
use crate::body::{BodyId, BodyState, Ghost};
use crate::damage::{Damage, DamageState, Dent, Fixing};
use crate::fx;
use crate::math::{Curve, Fx, Pose, Quat, Vec3};
use crate::vehicle::*;

/// A view of one car or trailer.
#[derive(Clone, Copy)]
pub struct Car<'a> {
    pub(super) world: &'a World,
    pub(super) slot: usize,
    state: &'a CarState,
    chassis: &'a BodyState,
}

/// One wheel, as the last step left it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wheel {
    /// In rad/s, positive rolling forward.
    pub spin: Fx,
    /// The mean over the last step, bump stop included, in N.
    pub load: Fx,
    /// The tyre's force along the ground in N: forward, and to the left.
    pub force: [Fx; 2],
    /// The combined slip: 0 rolling freely, 1 locked.
    pub slip: Fx,
    /// An index into the content's surfaces; `None` in the air.
    pub surface: Option<u8>,
    /// How far the hub is above rest height, in m.
    pub travel: Fx,
    /// The hub, from the car's centre of mass along the car's axes, in m.
    pub hub: Vec3,
    /// In radians, positive to the left.
    pub steer_angle: Fx,
    /// In m.
    pub radius: Fx,
    /// Whether its tyre is flat.
    pub flat: bool,
    /// Whether it has come off.
    pub detached: bool,
    /// The index of its axle in the car's definition.
    pub axle: u8,
    /// How far its top leans to the left of the car's up, in radians.
    pub camber: Fx,
    /// How fast its travel grows, in m/s; 0 under physics 1.
    pub travel_speed: Fx,
    /// Its part of the car's mass that moves with its travel, in kg; 0 under physics 1.
    pub mass: Fx,
    /// Its tyre's, in °C, if the car has `tyre.heat`.
    pub temperature: Option<Fx>,
    /// Its tyre's, from 0 to 1, if the car has `tyre.wear`.
    pub wear: Option<Fx>,
}

/// Where a wheel touched the ground in the last step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WheelContact {
    /// In the world.
    pub point: Vec3,
    /// Of the ground there, along the world's axes.
    pub normal: Vec3,
    /// What it stands on; `None` for the level.
    pub body: Option<BodyId>,
}

/// One panel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Panel {
    /// From 100 down to 0.
    pub strength: Fx,
    /// How it is held.
    pub fixing: Fixing,
    /// How far it has swung open, in radians. A loose panel flaps further and faster with speed.
    pub angle: Fx,
    /// Of its middle, from the car's centre of mass along the car's axes.
    pub pose: Pose,
}

impl World {
    /// The car in a slot, if there is one.
    #[inline]
    pub fn car(&self, slot: usize) -> Option<Car<'_>> {
        let state = self.state.cars.get(slot).filter(|car| car.exists())?;
        Some(Car { world: self, slot, state, chassis: &self.state.bodies[usize::from(state.body)] })
    }

    /// Every car, by slot.
    pub fn cars(&self) -> impl Iterator<Item = Car<'_>> {
        (0..self.car_slots()).filter_map(|slot| self.car(slot))
    }

    /// One more than the highest slot with a car in it: how many inputs a step takes.
    pub fn car_slots(&self) -> usize {
        self.state.cars.len()
    }
}

impl<'a> Car<'a> {
    pub(crate) fn setup(&self) -> Setup<'a> {
        self.world.definitions.catalogue.setup(self.state, self.world.preset())
    }

    pub(crate) fn wheel_rows(&self) -> &'a [WheelState] {
        &self.world.state.wheels[self.state.wheels(&self.world.definitions.catalogue.cars[usize::from(self.model())])]
    }

    /// The mean grip of the surfaces under its wheels, where a flat tyre counts half; `None` in the air.
    pub(crate) fn ground_grip(&self) -> Option<Fx> {
        let surfaces = &self.world.definitions.catalogue.surfaces;
        let grips = self.wheel_rows().iter().filter_map(|wheel| {
            let surface = surfaces.get(usize::from(wheel.surface()?))?;
            let grip = surface.sideways_grip.min(surface.forward_grip);
            Some(if wheel.flat != 0 { grip.half() } else { grip })
        });
        let (sum, count) = grips.fold((Fx::ZERO, 0), |(sum, count), grip| (sum + grip, count + 1));
        (count > 0).then(|| sum / count)
    }

    fn tyre_rows(&self) -> &'a [TyreState] {
        &self.world.state.tyres[self.world.state.tyre_rows(self.slot)]
    }

    /// What the temperature and wear of its worst tyre multiply that one's grip by; 1 if it has neither.
    pub fn tyre_condition(&self) -> Fx {
        TyreState::least_grip(self.tyre_rows(), &self.def().tyre)
    }

    /// What its tyres push it forward with, in m/s².
    pub(crate) fn tyre_acceleration(&self) -> Fx {
        self.wheel_rows().iter().map(|wheel| wheel.forces[1].get()).sum()
    }

    /// In kg: its model's, unless a game has set another.
    pub(crate) fn mass(&self) -> Fx {
        self.world.body(self.body()).map_or(Fx::ZERO, |body| body.mass())
    }

    fn damage_state(&self) -> DamageState {
        self.world.state.damage_of(self.slot).unwrap_or(DamageState::intact(0))
    }

    /// Its id.
    pub fn id(&self) -> CarId {
        self.state.id(self.slot)
    }

    /// The id of its chassis.
    pub fn body(&self) -> BodyId {
        self.chassis.id(self.state.body.into())
    }

    /// Its index into the content's cars.
    pub fn model(&self) -> u16 {
        self.state.model
    }

    /// Its definition.
    pub fn def(&self) -> &'a CarDef {
        &self.world.definitions.content().cars[usize::from(self.model())]
    }

    /// Which preset it follows.
    pub fn behavior(&self) -> Behavior {
        Behavior::from_code(self.state.behavior)
    }

    /// The preset that it follows now; `None` if it ignores them.
    pub fn preset(&self) -> Option<&'a Preset> {
        self.world.definitions.content().presets.get(self.setup().preset_index)
    }

    /// What is fitted to it.
    pub fn upgrades(&self) -> Upgrades {
        self.state.upgrades
    }

    /// Whether all of these components run: their own switches are on, and their groups'.
    pub fn is_enabled(&self, components: Components) -> bool {
        self.setup().running.contains(components)
    }

    /// The aids that stepped in during the last step, with the speed limiter, nitrous, the retarder, and the engine at
    /// its rev limiter.
    pub fn acting(&self) -> Components {
        self.state.acting
    }

    /// Of its centre of mass.
    pub fn pose(&self) -> Pose {
        self.chassis.pose
    }

    /// Of its centre of mass, in m/s.
    pub fn velocity(&self) -> Vec3 {
        self.chassis.velocity
    }

    /// About the world's axes, in rad/s.
    pub fn angular_velocity(&self) -> Vec3 {
        self.chassis.angular_velocity()
    }

    /// Along its forward axis, in m/s; negative in reverse.
    pub fn speed(&self) -> Fx {
        self.chassis.pose.rotation.basis().z.dot(self.chassis.velocity)
    }

    /// The mean speed of the driven wheels' treads, or of all if none is driven, in m/s: what a speedometer shows.
    pub fn wheel_speed(&self) -> Fx {
        let def = self.def();
        let driven = |wheel: &Wheel| !def.is_powered() || def.differential.iter().any(|each| each.axle == wheel.axle);
        let speeds = self.wheels().filter(driven).map(|wheel| wheel.spin * wheel.radius);
        let (sum, count) = speeds.fold((Fx::ZERO, 0), |(sum, count), speed| (sum + speed, count + 1));
        sum / count
    }

    /// About its own up, in rad/s, positive to the left.
    pub fn yaw_rate(&self) -> Fx {
        self.chassis.spin.y
    }

    /// The input of the last step, before any aid.
    pub fn input(&self) -> Input {
        self.state.input
    }

    /// The speed of its engine or motor.
    pub fn rpm(&self) -> Fx {
        self.state.engine.speed * RPM
    }

    /// Whether the engine runs, or the motor is switched on.
    pub fn is_engine_running(&self) -> bool {
        self.state.engine.running != 0 && self.is_enabled(Components::ENGINE)
    }

    /// How far open the throttle really was in the last step, from 0 to 1.
    pub fn engine_load(&self) -> Fx {
        self.state.engine.load.get()
    }

    /// The turbo's boost, from 0 to 1.
    pub fn boost(&self) -> Fx {
        self.state.engine.boost.get()
    }

    /// −1 for reverse, 0 for neutral or park; during a shift, the gear that is being taken.
    pub fn gear(&self) -> i8 {
        self.state.gearbox.gear
    }

    /// Where the gear selector is.
    pub fn selector(&self) -> Gear {
        self.state.gearbox.selector()
    }

    /// Whether a shift is under way.
    pub fn is_shifting(&self) -> bool {
        self.state.gearbox.is_shifting()
    }

    /// The litres in its tank, if it has one.
    pub fn fuel(&self) -> Option<Fx> {
        self.def().fuel.as_ref().map(|tank| tank.capacity * (Fx::ONE - self.state.fuel_used.get()))
    }

    /// How full its battery is, from 0 to 1, if it has one.
    pub fn charge(&self) -> Option<Fx> {
        self.def().battery.as_ref().map(|_| Fx::ONE - self.state.fuel_used.get())
    }

    /// How full its nitrous tank is, from 0 to 1, if it has one.
    pub fn nitrous(&self) -> Option<Fx> {
        self.def().nitrous.as_ref().map(|_| Fx::ONE - self.state.nitrous_used.get())
    }

    /// The mean angle of the steered wheels, in radians, positive to the left.
    pub fn steering_angle(&self) -> Fx {
        self.state.steering.angle.get()
    }

    /// The angle that full steer asks for at its present speed, in radians. With tracks, or a rider who balances, it asks
    /// for a bend instead; this is then that bend's curvature times the distance from the first axle to the last.
    pub fn steering_lock(&self) -> Fx {
        let (setup, speed) = (self.setup(), self.speed());
        if setup.def.rider.is_none() && setup.def.tracks.is_none() {
            return setup.steering_lock(speed);
        }
        let bend = setup.asked_bend(speed, self.ground_grip().unwrap_or(Fx::ONE) * self.tyre_condition());
        bend.map_or(setup.steering_lock(speed), |bend| bend * setup.wheelbase())
    }

    /// The torque with which the tyres turn the steering to the right, in N·m at the wheels, for force feedback. It goes
    /// light as they pass their best grip.
    pub fn steering_torque(&self) -> Fx {
        let setup = self.setup();
        let angle = self.steering_angle();
        let torque = |(index, wheel): (usize, Wheel)| {
            let forces = WheelForces { load: wheel.load, left: wheel.force[1], slip: wheel.slip };
            steering_torque(&setup, index, setup.steered(index, angle), &forces)
        };
        self.wheels().enumerate().map(torque).sum()
    }

    /// The forward and sideways curve of an axle's tyres under its preset, and what its upgrades multiply them by.
    pub fn tyre(&self, axle: usize) -> Option<(&'a [Curve; 2], Fx)> {
        let setup = self.setup();
        (axle < setup.def.axle.len()).then(|| (&setup.tyre(axle).curves, setup.fitted.grip))
    }

    /// Its wheels, axle by axle from the front, left before right.
    pub fn wheels(&self) -> impl ExactSizeIterator<Item = Wheel> + use<'a> {
        let setup = self.setup();
        let angle = self.steering_angle();
        let damage = self.world.state.damage_of(self.slot);
        let hubs = self.world.state.hubs.get(self.state.wheels(setup.model)).unwrap_or_default();
        let mass = self.mass();
        let tyres = self.tyre_rows();
        self.wheel_rows().iter().enumerate().map(move |(index, row)| {
            let mount = &setup.model.mounts[index];
            let alignment = &setup.model.axles[mount.axle].alignment;
            let steered = setup.steered(index, angle);
            let fault = damage.as_ref().map(|damage| damage.fault(index, mount.side)).unwrap_or_default();
            let place = WheelPlace::new(&setup, index, steered, row.flat != 0, None);
            let steer_angle = if steered.sine.is_zero() { Fx::ZERO } else { steered.angle() };
            Wheel {
                spin: row.spin,
                load: row.load.get() * mass,
                force: [row.forces[1].get() * mass, row.forces[2].get() * mass],
                slip: row.slip.get(),
                surface: row.surface(),
                travel: row.travel.get(),
                hub: place.hub + fault.shift + Vec3::new(Fx::ZERO, Fx::ONE, -alignment.rake) * row.travel.get(),
                steer_angle: steer_angle + fault.toe - mount.side.leftward(alignment.toe),
                radius: place.radius,
                travel_speed: hubs.get(index).map_or(Fx::ZERO, |hub| hub.speed.get()),
                mass: setup.model.corners.get(mount.axle).map_or(Fx::ZERO, |corner| corner.unsprung_mass * mass),
                axle: mount.axle as u8,
                camber: place.camber + mount.side.leftward(alignment.camber_gain * row.travel.get()),
                flat: row.flat != 0,
                detached: row.lost != 0,
                temperature: setup.def.tyre.heat.as_ref().map(|_| tyres[index].temperature.get()),
                wear: setup.def.tyre.wear.as_ref().map(|_| tyres[index].wear.get()),
            }
        })
    }

    /// Where the wheel with an index touches the ground. It is `None` in the air, and always under physics 1.
    pub fn wheel_contact(&self, index: usize) -> Option<WheelContact> {
        let wheel = self.wheels().nth(index)?;
        let normal = self.world.state.hubs.get(usize::from(self.state.first_wheel) + index)?.normal()?;
        let axle = self.pose().rotation.rotate(Vec3::new(wheel.steer_angle.cos(), Fx::ZERO, -wheel.steer_angle.sin()));
        let up = (normal - axle * axle.dot(normal)).normalized()?;
        let radius = wheel.radius
            - self.setup().model.corners[usize::from(wheel.axle)]
                .squash_beyond_rest(self.wheel_rows()[index].load.get());
        let slot = usize::from(self.wheel_rows()[index].ground);
        let body = self.world.state.bodies.get(slot).filter(|body| body.exists()).map(|body| body.id(slot));
        let crown = self.def().axle[usize::from(wheel.axle)].crown_radius;
        Some(WheelContact {
            point: self.pose().to_world(wheel.hub) - up * radius + (up - normal) * crown,
            normal,
            body,
        })
    }

    /// Whether each of its lamps shines now. Indicators blink three times in two seconds.
    pub fn lights(&self) -> impl ExactSizeIterator<Item = bool> + use<'a> {
        let lights = self.state.lights;
        let damage = self.damage_state();
        let blink = (self.world.time() * 3).floor() % 2 == 0;
        self.def().light.iter().enumerate().map(move |(index, light)| {
            let steady = !matches!(light.kind, LightKind::Left | LightKind::Right);
            lights.calls_for(light.kind) && (steady || blink) && !damage.is_light_broken(index)
        })
    }

    /// Whether lamps of a kind are switched on, broken or not, and all through an indicator's blinking.
    pub fn is_light_on(&self, kind: LightKind) -> bool {
        self.state.lights.calls_for(kind)
    }

    /// The slot of the car that tows it.
    pub fn towed_by(&self) -> Option<usize> {
        self.state.towed_by.checked_sub(1).map(usize::from)
    }

    /// The slot of the trailer that it tows.
    pub fn trailer(&self) -> Option<usize> {
        self.world.state.trailer_of(self.slot)
    }

    /// Whether other cars pass through it, because it has retired or was just put down among them.
    pub fn is_ghost(&self) -> bool {
        self.chassis.ghost != Ghost::NO
    }

    /// Whether [`Command::TakeOut`](super::Command) has taken it out of the world. Nothing about it changes meanwhile.
    pub fn is_taken_out(&self) -> bool {
        self.chassis.is_taken_out()
    }

    /// Whether it has retired, and no longer follows its inputs.
    pub fn is_retired(&self) -> bool {
        self.chassis.ghost == Ghost::RETIRED
    }

    /// 0 for an intact car, rising to 1.
    pub fn damage(&self) -> Fx {
        self.world.state.damage_of(self.slot).map_or(Fx::ZERO, |damage| damage.overall(self.def(), self.wheel_rows()))
    }

    /// All its damage, to save or to give back with [`Command::SetDamage`](super::Command).
    pub fn damage_report(&self) -> Damage {
        self.damage_state().report(self.def(), self.wheel_rows())
    }

    /// Whether a repair is under way.
    pub fn is_repairing(&self) -> bool {
        self.state.repair_ticks > 0
    }

    /// Its dents.
    pub fn dents(&self) -> impl Iterator<Item = Dent> + use<> {
        self.damage_state().dents()
    }

    /// Its panels, in the order of its definition.
    pub fn panels(&self) -> impl ExactSizeIterator<Item = Panel> + use<'a> {
        /// At this speed, in m/s, the wind has a loose panel fully open.
        const GALE: Fx = fx!(30);
        let car = self.def();
        let damage = self.damage_state();
        let time = self.world.time();
        let wind = self.velocity().length().ramp(Fx::ZERO, GALE);
        car.panel.iter().enumerate().map(move |(index, def)| {
            let panel = damage.panel(index, car);
            // A slow sway, with a flutter on top as the wind rises. Each panel is out of step with the others.
            let beat = |hertz: i32| {
                (Fx::TAU * Fx::from_bits((time * hertz).to_bits() & 0xFFFF_FFFF) + Fx::from_int(index as i32)).sin()
            };
            let opening = fx!(0.2) + wind * (fx!(0.45) + beat(1) * fx!(0.2) + beat(5) * wind * fx!(0.15));
            let angle = if panel.fixing == Fixing::Loose { def.swing_deg.to_radians() * opening } else { Fx::ZERO };
            let rotation = Quat::from_axis_angle(def.hinge_axis.normalized().unwrap_or(Vec3::X), angle);
            let position = car.chassis.in_body(def.position) + def.hinge - rotation.rotate(def.hinge);
            Panel { strength: panel.strength, fixing: panel.fixing, angle, pose: Pose::new(position, rotation) }
        })
    }
}

impl core::fmt::Debug for Car<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Car").field("id", &self.id()).field("pose", &self.pose()).finish_non_exhaustive()
    }
}
