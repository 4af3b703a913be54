//! Finding each wheel's footing and building its rows, once a tick; and keeping what the solver made of them.

use super::rig::{FORWARD, Ground, Rig, Row, UP, WheelRig};
use super::suspension::Suspension;
use super::tyre::CRAWL;
use crate::body::LEVEL;
use crate::collision::{Ground as Footing, Scene, WheelProbe, WheelQuery};
use crate::damage::DamageState;
use crate::fx;
use crate::math::{Basis, Fx, Packed, Root, Vec3};
use crate::solver::{Motion, Substep};
use crate::vehicle::{
    CarDemand, CarState, Catalogue, Clock, Components, Demand, Heading, MAX_WHEELS, Notice, Setup, WheelFault,
    WheelState,
};

/// The forward and the sideways rows all turn the car about one axis at once, so each counts that part this much more.
const SHARED_TURNING: Fx = fx!(1.5);

/// Each wheel's footing, with its height as at the start of the tick.
pub(crate) type Footings = [Option<Footing>; MAX_WHEELS];

/// One car, borrowed while its wheels are prepared.
pub(crate) struct Vehicle<'a> {
    pub(crate) setup: Setup<'a>,
    pub(crate) catalogue: &'a Catalogue,
    pub(crate) clock: Clock,
    pub(crate) demand: &'a CarDemand,
    pub(crate) wheels: &'a mut [WheelState],
    pub(crate) rig: &'a mut Rig,
    pub(crate) wheel_rigs: &'a mut [WheelRig],
    pub(crate) notices: &'a mut dyn FnMut(Notice),
}

impl Vehicle<'_> {
    /// Takes over what the car's systems ask for.
    pub(crate) fn begin(&mut self, car: &CarState, basis: Basis, demands: &[Demand]) {
        *self.rig = Rig {
            drive: self.demand.drive.clone(),
            acting: self.demand.acting,
            model: car.model.into(),
            preset: self.setup.preset_index,
            body: car.body.into(),
            wheels: car.wheels(self.setup.model),
            basis,
        };
        for (rig, demand) in self.wheel_rigs.iter_mut().zip(demands) {
            rig.demand = *demand;
        }
    }

    /// Finds the ground under each wheel, and flattens the tyres that meet spikes, if the world has any.
    pub(crate) fn find_footings(
        &mut self,
        query: &mut WheelQuery<'_>,
        damage: Option<&DamageState>,
        spikes: bool,
    ) -> Footings {
        let mut footings = [None; MAX_WHEELS];
        let (body, _, placement) = query.scene.body(query.slot);
        let (basis, turn) = (&placement.basis, body.spin * self.clock.seconds);
        let punctures = spikes && self.setup.running.contains(Components::PUNCTURES);
        for (index, footing) in footings.iter_mut().enumerate().take(self.wheels.len()) {
            let (def, mut hub) = (&self.setup.def.axle[index / 2], self.setup.hub(index));
            let rig = &mut self.wheel_rigs[index];
            if let Some(WheelFault { shift, toe }) =
                damage.map(|damage| damage.fault(index, self.setup.model.mounts[index].side))
            {
                rig.demand.heading = rig.demand.heading.turned(Heading::new(toe));
                hub += shift;
            }
            (rig.hub, rig.radius) = (hub, self.setup.radius(index, self.wheels[index].flat != 0));
            if self.wheels[index].lost != 0 || !self.setup.running.contains(Components::WHEELS) {
                continue;
            }
            let Heading { sine, cosine } = rig.demand.heading;
            let travel = placement.travel + basis.to_world(turn.cross(hub));
            let probe = WheelProbe {
                hub: body.pose.position + basis.to_world(hub) + travel,
                up: basis.y,
                axle: if sine.is_zero() { basis.x } else { basis.x * cosine - basis.z * sine },
                radius: rig.radius,
                half_width: def.wheel_width.half(),
                bump: def.bump,
                droop: def.droop,
            };
            let Some(found) = query.footing(&probe) else { continue };
            let ground_travel = if found.body == LEVEL { Vec3::ZERO } else { query.scene.body(found.body).2.travel };
            let travel = travel - ground_travel;
            *footing = Some(Footing { height: found.height - found.normal.dot(travel), ..found });

            let deflates = |surface: u8| self.catalogue.surfaces[usize::from(surface)].deflates;
            let touches = found.height < rig.radius + def.droop;
            if punctures
                && touches
                && self.wheels[index].flat == 0
                && (deflates(found.surface) || query.crosses(&probe, &found, travel, deflates))
            {
                self.wheels[index].flat = 1;
                (self.notices)(Notice::TyreDeflated(index as u8));
            }
        }
        footings
    }

    /// Builds each wheel's rows, and hands the body the forces of all the other stages.
    pub(crate) fn prepare_wheels(
        &mut self,
        footings: &Footings,
        scene: &Scene<'_>,
        motions: &mut [Motion],
        substep: &Substep,
    ) {
        let motion = &mut motions[self.rig.body];
        motion.acceleration += self.rig.basis.to_world(self.demand.push.linear);
        motion.angular_acceleration += self.demand.push.angular;
        let (velocity, spin) = (self.rig.basis.to_local(motion.velocity), motion.spin);
        let sharing = footings.iter().flatten().count() as i32;
        let damping_share = (Fx::ONE - self.demand.throttle) * self.setup.model.inverse_mass * substep.seconds;

        for (index, (state, footing)) in self.wheels.iter().zip(footings).enumerate() {
            let (def, axle) = (&self.setup.def.axle[index / 2], &self.setup.model.axles[index / 2]);
            let rig = &mut self.wheel_rigs[index];
            // In the air a wheel keeps the default surface's damping, so that it runs down.
            let surface = &self.catalogue.surfaces[footing.map_or(0, |footing| footing.surface.into())];
            rig.inverse_radius = rig.radius.recip();
            let per_square = rig.inverse_radius.squared();
            rig.rim_speed = state.spin * rig.radius;
            rig.mass = axle.inertia * self.setup.fitted.wheels.inertia * per_square;
            rig.damped_mass = rig.mass + surface.damping * damping_share * per_square;
            rig.inverse_mass = rig.damped_mass.recip();
            rig.braking =
                ((rig.demand.brake + rig.demand.handbrake).min(fx!(1000)) * rig.inverse_radius * substep.seconds)
                    .min(fx!(10));
            rig.motor = rig.demand.drive * rig.inverse_radius * substep.seconds;
            (rig.carried, rig.slip_threshold, rig.ground) = (Fx::ZERO, surface.slip_threshold, None);
            rig.surface = footing.map(|footing| footing.surface);

            let mut hub_speed = velocity.z;
            let mut place = [-def.droop, Fx::ONE];
            if let Some(footing) = footing {
                let arm;
                (arm, place) =
                    rig.build_rows(footing, self.rig, [def.droop, def.bump], self.setup.model.inverse_inertia, sharing);
                hub_speed =
                    (rig.rows[FORWARD].linear.wide_dot(velocity) + rig.rows[FORWARD].angular.wide_dot(spin)).round();
                if footing.body != LEVEL {
                    hub_speed -= rig.stand_on(footing.body, arm, self.rig, scene, sharing);
                }
                let flat = if state.flat != 0 { def.flat_grip[index % 2] } else { Fx::ONE };
                let grip = rig.demand.grip;
                rig.demand.grip = [grip[0] * surface.forward_grip * flat, grip[1] * surface.sideways_grip * flat];
                rig.rows
                    .iter_mut()
                    .zip(state.forces)
                    .for_each(|(row, force)| row.impulse = force.get() * substep.seconds);
            } else {
                rig.rows = [Row::default(); 3];
            }
            rig.suspension =
                Suspension::new(axle, self.setup.anti_roll(index / 2), place, rig.rows[UP].mobility, substep);
            rig.pace = hub_speed.abs().max(CRAWL);
            rig.inverse_pace = rig.pace.recip();
            (rig.sliding, rig.hub_speed) = (hub_speed - rig.rim_speed, hub_speed);
            rig.anchor = state.anchor.map(Packed::get);
        }
    }
}

impl WheelRig {
    /// Returns the contact point from the centre of mass, and the hub's travel and lean.
    #[inline]
    fn build_rows(
        &mut self,
        footing: &Footing,
        car: &Rig,
        [droop, bump]: [Fx; 2],
        inertia: Vec3,
        sharing: i32,
    ) -> (Vec3, [Fx; 2]) {
        let Heading { sine, cosine } = self.demand.heading;
        let (axle, normal) = (Vec3::new(cosine, Fx::ZERO, -sine), car.basis.to_local(footing.normal));
        let across = axle.cross(normal);
        // The length of that is how upright the disc stands on the ground.
        let root = Root::of(across.wide_dot(across));
        let (forward, upright) =
            root.map_or((Vec3::Z, Fx::ONE), |root| (across.map(|part| root.divide(part)), root.value()));
        let lean = normal.y.max(fx!(0.2)).recip();
        let travel = (self.radius * upright - footing.height) * lean;
        let mut arm = self.hub - forward.cross(axle) * self.radius;
        arm.y += travel.clamp(-droop, bump);

        for (index, (row, linear)) in self.rows.iter_mut().zip([normal, forward, normal.cross(forward)]).enumerate() {
            let angular = arm.cross(linear);
            let turning = angular.scale(inertia).dot(angular);
            let mobility = (Fx::ONE + if index == UP { turning } else { turning * SHARED_TURNING }) * sharing;
            *row = Row { linear, angular, mobility, impulse: Fx::ZERO };
        }
        (arm, [travel, lean])
    }

    /// Ties the rows to the body under the wheel, and returns how fast that moves forward there.
    #[cold]
    fn stand_on(&mut self, slot: u16, arm: Vec3, car: &Rig, scene: &Scene<'_>, sharing: i32) -> Fx {
        let ((body, model, placement), own) = (scene.body(slot), scene.body(car.body as u16));
        let arm = own.0.pose.position - body.pose.position + car.basis.to_world(arm);
        let share = if model.is_platform() { Fx::ZERO } else { scene.mass(car.body as u16) / scene.mass(slot) };
        let angular = self.rows.map(|row| placement.basis.to_local(arm.cross(car.basis.to_world(row.linear))));
        for (row, angular) in self.rows.iter_mut().zip(angular) {
            let turning = angular.scale(model.inverse_inertia).dot(angular).min(fx!(1000));
            row.mobility += share * (Fx::ONE + turning) * sharing;
        }
        let ground = Ground { body: slot.into(), angular, share };
        self.ground = Some(ground);
        ground.along(FORWARD, &self.rows, &car.basis, [body.velocity, body.spin]).into_iter().sum()
    }
}

impl Rig {
    /// Writes the outcome of a solved tick into a car's state.
    pub(crate) fn finish(
        &self,
        car: &mut CarState,
        wheels: &mut [WheelState],
        rigs: &[WheelRig],
        clock: &Clock,
        substep: &Substep,
    ) {
        car.acting = self.acting;
        if self.drive.is_powered() {
            car.engine.speed = self.drive.engine.speed;
        }
        for (state, rig) in wheels[self.wheels.clone()].iter_mut().zip(&rigs[self.wheels.clone()]) {
            state.spin = (rig.rim_speed * rig.inverse_radius).limit(WheelState::FASTEST);
            state.travel.set(rig.shown_travel);
            state.load.set(rig.carried * clock.rate);
            state.forces = rig.rows.map(|row| Packed::new(row.impulse * substep.rate));
            state.anchor = rig.anchor.map(Packed::new);
            state.slip.set(rig.slip);
            let bearing = rig.carried.is_positive();
            state.surface = rig.surface.filter(|_| bearing).unwrap_or(WheelState::AIR);
            state.ground = rig.ground_body().filter(|_| bearing).map_or(LEVEL, |body| body as u16);
        }
    }
}
