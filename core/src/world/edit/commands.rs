//! Carrying out commands. Each checks everything before it changes anything.

use super::editor::{Editor, slot_of};
use super::placing::Stance;
use super::{bodies, joints, motion, moving, repair, round, settings, spawn, towing, triggers, wheels};
use crate::Invalid;
use crate::body::{BodyKind, Ghost};
use crate::damage::DamageState;
use crate::math::Fx;
use crate::vehicle::{Behavior, CarState};
use crate::work::price;
use crate::world::command::Command;
use crate::world::event::EventKind;
use crate::world::race::{Marshal, RaceEvent};

/// Carries out a step's commands, and reports those that are refused.
pub(crate) fn apply_commands(editor: &mut Editor<'_>, commands: &[Command]) {
    for (index, command) in (0..).zip(commands) {
        if editor.work.is_exhausted() {
            return;
        }
        if let Err(reason) = apply_command(editor, command) {
            editor.events.refuse(EventKind::CommandRefused { command: index }, command.clone(), reason);
        }
    }
}

/// Carries out a command, or says why it cannot be.
pub(crate) fn apply_command(editor: &mut Editor<'_>, command: &Command) -> Result<(), Invalid> {
    editor.work.charge(1, price::COMMAND);
    Invalid::unless(editor.afford_search(), "", "takes more work than the budget has left")?;
    editor.definitions.edition().check(command)?;
    // Only the commands that name a car read these two.
    let car = command.car().map_or(0, |id| id.slot);
    let slot = usize::from(car);
    if let Some(id) = command.car() {
        Invalid::unless(editor.state.car(slot).is_some_and(|row| row.id(slot) == id), "car", "does not exist")?;
    }
    // Likewise for those that name a body.
    let body_slot = command.body().map_or(Ok(0), |id| slot_of(editor.state, id, "body"))?;
    let definitions = editor.definitions;
    let state = &mut *editor.state;
    match *command {
        Command::SpawnCar(ref spawn) => spawn::spawn_car(editor, spawn)?,
        Command::DespawnCar(_) => spawn::despawn_car(editor, slot),
        Command::SpawnProp(ref spawn) => bodies::spawn_prop(editor, spawn)?,
        Command::DespawnProp(_) => {
            Invalid::unless(!state.bodies[body_slot].is(BodyKind::Car), "body", "is a car; despawn it as one")?;
            bodies::despawn_prop(editor, body_slot);
        }
        Command::Teleport { pose, speed, .. } => teleport(editor, slot, Stance::checked(pose, speed)?),
        Command::SetWorldPreset(preset) => {
            definitions.check_behavior(Behavior::Own(preset))?;
            state.header.preset = preset.into();
            editor.events.report(EventKind::PresetChanged { car: None, preset: Some(preset) });
        }
        Command::SetBehavior { behavior, .. } => {
            definitions.check_behavior(behavior)?;
            state.cars[slot].behavior = behavior.code();
            let preset = (behavior != Behavior::Ignore).then(|| state.setup(definitions, slot).preset_index as u8);
            editor.events.report(EventKind::PresetChanged { car: Some(car), preset });
        }
        Command::Switch { components, switch, .. } => {
            let now = state.setup(definitions, slot).switches;
            state.cars[slot].switches.switch(components, switch, now);
        }
        Command::SetUpgrades { upgrades, .. } => {
            state.model(definitions, slot).def.upgrades.allows(&upgrades).map_err(|error| error.within("upgrades"))?;
            state.cars[slot].upgrades = upgrades;
        }
        Command::ChangeCar { model, .. } => (definitions.revision.change_car)(editor, slot, model)?,
        Command::Refuel { litres, .. } => {
            let tank = state.model(definitions, slot).def.fuel.as_ref();
            let tank = tank.ok_or_else(|| Invalid::new("car", "has no fuel tank"))?;
            refill(&mut state.cars[slot], litres, tank.capacity);
        }
        Command::Recharge { kwh, .. } => {
            let battery = state.model(definitions, slot).def.battery.as_ref();
            let battery = battery.ok_or_else(|| Invalid::new("car", "has no battery"))?;
            refill(&mut state.cars[slot], kwh, battery.capacity_kwh);
        }
        Command::ChangeTyres(_) => {
            wheels::fit_tyres(definitions, state, slot);
            wheels::inflate(definitions, state, slot);
        }
        Command::Repair(_) => repair::finish_repair(editor, slot),
        Command::Retire(_) => retire(editor, slot)?,
        Command::SetDamage { ref damage, .. } => {
            let def = &state.model(definitions, slot).def;
            damage.validate(def).map_err(|error| error.within("damage"))?;
            let wheels = state.wheel_rows(definitions, slot);
            let mut row = DamageState::intact(car);
            row.load(damage, def, &mut state.wheels[wheels]);
            state.set_damage(row);
        }
        Command::SwitchComponent { component, car, switch } => {
            definitions.components.switch(&mut state.game, component, car.map(|_| slot), switch)?;
        }
        Command::Inflate(_) => wheels::inflate(definitions, state, slot),
        Command::Join(ref spawn) => _ = joints::join(editor, spawn)?,
        Command::Unjoin { body, other } => joints::unjoin(editor, body, other)?,
        Command::SetMotion { velocity, angular_velocity, .. } => {
            motion::set_motion(editor, body_slot, velocity, angular_velocity)?;
        }
        Command::SetGravity(gravity) => settings::set_gravity(editor, gravity)?,
        Command::SetBody { setting, .. } => settings::set_body(editor, body_slot, setting)?,
        Command::ApplyImpulse { impulse, point, .. } => motion::apply_impulse(editor, body_slot, impulse, point)?,
        Command::ApplyAngularImpulse { impulse, .. } => motion::apply_angular_impulse(editor, body_slot, impulse)?,
        Command::TeleportBody { pose, .. } => moving::teleport_body(editor, body_slot, pose)?,
        Command::MoveTo { pose, seconds, .. } => motion::move_to(editor, body_slot, pose, seconds)?,
        Command::TakeOut(_) => moving::take_out(editor, slot)?,
        Command::PutBack(_) => moving::put_back(editor, slot)?,
        Command::SpawnTrigger(ref spawn) => triggers::spawn_trigger(editor, spawn)?,
        Command::MoveTrigger { trigger, pose, body } => triggers::move_trigger(editor, trigger, pose, body)?,
        Command::RemoveTrigger(trigger) => triggers::remove_trigger(editor, trigger)?,
        Command::SetMotor { body, other, motor } => {
            // Every joint may be a hinge between these two.
            editor.work.charge(state.joints.len(), price::RAY_NODE);
            joints::set_motor(state, body, other, motor)?;
        }
        Command::SetHolder { seat, holder } => round::set_holder(editor, seat, holder)?,
        Command::SetSeatCar { seat, car } => round::set_car(state, seat, car)?,
        Command::SetSeatData { seat, ref data } => round::set_data(editor, Some(seat), data)?,
        Command::SetMatchData(ref data) => round::set_data(editor, None, data)?,
        Command::EndRound(ref result) => round::end_round(editor, result)?,
    }
    Ok(())
}

/// Adds to a car's tank or battery, as far as that holds it. `amount` and `capacity` are in the same unit.
fn refill(car: &mut CarState, amount: Fx, capacity: Fx) {
    car.fuel_used.set((car.fuel_used.get() - amount.div_within(capacity, Fx::ONE)).clamp_unit());
}

fn teleport(editor: &mut Editor<'_>, slot: usize, stance: Stance) {
    towing::move_train(editor, slot, stance);
    moving::report_teleport(editor, slot, stance.pose.position);
}

fn retire(editor: &mut Editor<'_>, slot: usize) -> Result<(), Invalid> {
    let state = &mut *editor.state;
    let body = &mut state.bodies[usize::from(state.cars[slot].body)];
    Invalid::unless(body.ghost != Ghost::RETIRED, "car", "has already retired")?;
    let mut report = editor.events.race_reporter();
    if state.racers.get(slot).is_some_and(|racer| racer.takes_part()) {
        Invalid::unless(Marshal::retire(&mut state.racers, slot, &mut report), "car", "has already finished")?;
    } else {
        report(RaceEvent::Retired { car: slot as u16, timed_out: false });
    }
    body.ghost = Ghost::RETIRED;
    Ok(())
}
