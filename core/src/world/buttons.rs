//! What each car is told in a tick, and the buttons that act on the world rather than on the car.

use super::event::race_reporter;
use super::state::State;
use super::{EventKind, World};
use crate::body::Ghost;
use crate::damage::DamageState;
use crate::fx;
use crate::geometry::Ray;
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::vehicle::{Buttons, CarDef, Hold, Input};

impl State {
    /// The input that a car follows, given its driver's, and whether it is held still.
    #[inline]
    pub(super) fn orders(&self, slot: usize, def: &CarDef, given: Input, on_the_grid: bool) -> (Input, Hold) {
        let car = &self.cars[slot];
        let hold = if on_the_grid { Hold::Still } else { Hold::Free };
        if let Some(tower) = car.towed_by.checked_sub(1).map(|tower| &self.cars[usize::from(tower)]) {
            let brake = if tower.gearbox.has_pedals_swapped() { tower.input.throttle } else { tower.input.brake };
            return (Input { brake, ..given }, hold);
        }
        if self.bodies[usize::from(car.body)].ghost == Ghost::RETIRED {
            return (Input::STOPPING, hold);
        }
        (given, if def.coupling.is_some() && !def.is_powered() { Hold::Still } else { hold })
    }
}

impl World {
    /// Whether the step under way begins before the race does.
    pub(super) fn is_on_the_grid(&self) -> bool {
        let content = self.definitions.content();
        self.tick() <= content.rules.start_tick(content.tick_rate)
    }

    /// Respawns, repairs and hitches.
    pub(super) fn press_buttons(&mut self, inputs: &[Input]) {
        for slot in 0..self.state.cars.len() {
            let car = &self.state.cars[slot];
            if !car.exists() {
                continue;
            }
            let (rules, def) =
                (&self.definitions.content().rules, &self.definitions.catalogue.cars[usize::from(car.model)].def);
            let retired = self.state.bodies[usize::from(car.body)].ghost == Ghost::RETIRED;
            let pressed = inputs
                .get(slot)
                .filter(|_| !retired)
                .map_or(Buttons::NONE, |input| input.buttons.without(car.input.buttons));
            let respawns = pressed.contains(Buttons::RESPAWN) && rules.respawn && !self.is_on_the_grid();
            let tows = def.hitch.is_some() && self.definitions.catalogue.has_trailers;
            if pressed.contains(Buttons::REPAIR) && rules.repair && car.repair_ticks == 0 {
                self.state.cars[slot].repair_ticks =
                    u32::from(self.definitions.clock.ticks(def.damage.repair_time)) + 1;
            }
            if self.state.cars[slot].repair_ticks > 0 {
                self.carry_on_repair(slot);
            }
            if respawns {
                self.respawn(slot);
            }
            if tows {
                self.work_hitch(slot, pressed.contains(Buttons::HITCH));
            }
        }
    }

    fn carry_on_repair(&mut self, slot: usize) {
        let ticks = self.state.cars[slot].repair_ticks;
        if ticks == 1 {
            return self.finish_repair(slot);
        }
        self.state.cars[slot].repair_ticks -= 1;
        if let Some(mut damage) = self.state.damage_of(slot).copied() {
            damage.mend(Fx::ratio(i64::from(ticks) - 1, ticks.into()));
            self.state.set_damage(damage);
        }
    }

    pub(super) fn finish_repair(&mut self, slot: usize) {
        let car = &mut self.state.cars[slot];
        car.repair_ticks = 0;
        let wheels = car.wheels(&self.definitions.catalogue.cars[usize::from(car.model)]);
        self.state.wheels[wheels].iter_mut().for_each(|wheel| wheel.lost = 0);
        self.state.set_damage(DamageState::intact(slot as u16));
        self.inflate(slot);
        self.report(EventKind::Repaired { car: slot as u16 });
    }

    pub(super) fn inflate(&mut self, slot: usize) {
        let (car, catalogue) = (&self.state.cars[slot], &self.definitions.catalogue);
        for wheel in &mut self.state.wheels[car.wheels(&catalogue.cars[usize::from(car.model)])] {
            wheel.flat &=
                u8::from(wheel.surface().is_some_and(|surface| catalogue.surfaces[usize::from(surface)].deflates));
        }
    }

    /// To the last checkpoint; or without one, upright where it is.
    fn respawn(&mut self, slot: usize) {
        self.report(EventKind::Respawned { car: slot as u16 });
        let checkpoint = self.definitions.marshal(self.state.header.tick).and_then(|marshal| {
            marshal.respawn(&mut self.state.racers, slot, &mut race_reporter(&mut self.events, marshal.tick))
        });
        let pose = checkpoint.unwrap_or_else(|| self.upright(slot));
        self.move_car(slot, &pose, Fx::ZERO);
    }

    fn upright(&self, slot: usize) -> Pose {
        /// How far below a car the ground is looked for, in m.
        const DEPTH: Fx = fx!(20);
        let pose = self.state.bodies[usize::from(self.state.cars[slot].body)].pose;
        let hit = self.cast_ray_where(&Ray::new(pose.position, -Vec3::Y, DEPTH), |body| body.is_platform());
        let (position, up) = hit.map_or((pose.position, Vec3::Y), |hit| (hit.point, hit.normal));
        let (axis, sine) = Vec3::Y.cross(up).direction_and_length().unwrap_or_default();
        let slope = if up.y > Fx::HALF { Quat::from_axis_angle(axis, sine.asin()) } else { Quat::IDENTITY };
        Pose::new(position, slope * Quat::from_axis_angle(Vec3::Y, pose.rotation.to_angles()[0]))
    }
}
