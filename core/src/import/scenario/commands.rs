//! Commands that a scenario gives at set times.

use super::settings::{self, DYNAMICS_KEYS, MASS_AND_LAYER_KEYS};
use super::triggers::TO_A_TRIGGER;
use super::{Reader, Schedule, cars, joints};
use crate::import::ImportError;
use crate::import::document::{Entry, Table};
use crate::import::sources::{POSE_KEYS, pose};
use crate::solver::{JointKind, JointSpawn};
use crate::vehicle::{CarId, Switch};
use crate::world::{BodyId, Command, Edition, World};
use std::vec::Vec;

/// What can be done to a car. Those of one entry are done in this order.
const TO_A_CAR: &[&str] = &[
    "model",
    "behavior",
    "enable",
    "disable",
    "toggle",
    "upgrades",
    "refuel",
    "recharge",
    "repair",
    "inflate",
    "change_tyres",
    "teleport",
    "put_back",
    "take_out",
    "retire",
    "remove",
];
/// What can be done to a car or a prop, besides its settings. On a car, these are done just before `take_out`.
const TO_A_BODY: &[&str] =
    &["place", "velocity", "angular_velocity", "impulse", "impulse_at", "angular_impulse", "release"];
const TO_THE_WORLD: &[&str] = &["behavior", "enable", "disable", "toggle", "gravity"];
const SWITCHES: [(&str, Switch); 3] =
    [("enable", Switch::Enable), ("disable", Switch::Disable), ("toggle", Switch::Toggle)];
const TO_A_PROP: &[&str] = &["teleport", "move_to", "motor", "remove"];

impl Reader<'_> {
    pub(super) fn commands(&mut self) -> Result<(), ImportError> {
        for entry in self.root.list("command") {
            // First against every key, so that a misspelt `car` is not taken for a command to the world.
            let any_body = [TO_A_BODY, DYNAMICS_KEYS, MASS_AND_LAYER_KEYS].concat();
            entry.table(&[&["at", "car", "prop", "trigger"], TO_A_CAR, TO_A_PROP, &any_body])?;
            let trigger = entry.key_since(Edition::Physics2, "trigger")?;
            let (subject, actions): (&[&str], _) = match (entry.key("car"), entry.key("prop"), &trigger) {
                (Some(_), ..) => (&["at", "car"], [TO_A_CAR, &any_body].concat()),
                (_, Some(_), _) => (&["at", "prop"], [TO_A_PROP, &any_body].concat()),
                (.., Some(_)) => (&["at", "trigger"], TO_A_TRIGGER.to_vec()),
                _ => (&["at"], TO_THE_WORLD.to_vec()),
            };
            let table = entry.table(&[subject, &actions]).map_err(|_| {
                entry.error(format_args!(
                    "has keys that do not go together: with `car`, use {}; with `prop`, {}; with either, {}; with \
                     `trigger`, {}; with none, {}",
                    TO_A_CAR.join(", "),
                    TO_A_PROP.join(", "),
                    any_body.join(", "),
                    TO_A_TRIGGER.join(", "),
                    TO_THE_WORLD.join(", ")
                ))
            })?;
            let commands = match (table.key("car"), table.key("prop"), &trigger) {
                (Some(car), ..) => self.commands_for_car(&car, &table)?,
                (_, Some(prop), _) => self.commands_for_prop(&prop, &table)?,
                (.., Some(trigger)) => self.commands_for_trigger(trigger, &table)?,
                _ => self.commands_for_world(&table)?,
            };
            if commands.is_empty() {
                return Err(entry.error(format_args!("does nothing; give it one of {}", actions.join(", "))));
            }
            let time = table.required("at")?;
            commands.into_iter().try_for_each(|command| self.later(&time, &entry, command))?;
        }
        Ok(())
    }

    fn commands_for_world(&mut self, table: &Table<'_>) -> Result<Vec<Command>, ImportError> {
        let preset = table.key("behavior").map(|behavior| self.preset(&behavior)).transpose()?;
        let mut commands = Vec::from_iter(preset.map(Command::SetWorldPreset));
        for (switch, list) in SWITCHES.iter().filter_map(|&(key, switch)| Some((switch, table.key(key)?))) {
            commands.extend(self.switches(None, switch, &list)?);
        }
        if let Some(gravity) = table.key_since(Edition::Physics2, "gravity")? {
            commands.push(Command::SetGravity(gravity.get()?));
        }
        Ok(commands)
    }

    fn commands_for_car(&mut self, number: &Entry<'_>, table: &Table<'_>) -> Result<Vec<Command>, ImportError> {
        let slot = cars::slot(number, self.cars.bodies.len())?;
        let car = CarId::at_start(slot);
        for key in ["recharge", "change_tyres", "put_back"] {
            table.key_since(Edition::Physics2, key)?;
        }
        let mut commands = Vec::new();
        for &key in TO_A_CAR {
            if key == "take_out" {
                table.key_since(Edition::Physics2, key)?;
                commands.extend(self.commands_for_body(BodyId::at_start(slot), number, table)?);
            }
            let Some(value) = table.key(key) else { continue };
            match SWITCHES.iter().find(|switch| switch.0 == key) {
                Some(&(_, switch)) => commands.extend(self.switches(Some(car), switch, &value)?),
                None => commands.extend(self.command_for_car(car, key, &value)?),
            }
        }
        Ok(commands)
    }

    fn switches(&self, car: Option<CarId>, switch: Switch, list: &Entry<'_>) -> Result<Vec<Command>, ImportError> {
        let named = self.switch_set(Some(list.clone()))?;
        let own = named.own.members().next().map(|first| {
            let command = car.map(|car| Command::Switch { car, components: named.own, switch });
            command
                .ok_or_else(|| list.error(format_args!("has `{first}`, which belongs to a car; say which with `car`")))
        });
        Ok(own.transpose()?.into_iter().chain(named.game_commands(car, switch)).collect())
    }

    fn command_for_car(&mut self, car: CarId, key: &str, value: &Entry<'_>) -> Result<Option<Command>, ImportError> {
        let if_true = |command| Ok(value.get::<bool>()?.then_some(command));
        Ok(Some(match key {
            "model" => Command::ChangeCar { car, model: self.model(value)?.0 },
            "behavior" => Command::SetBehavior { car, behavior: self.behavior(value)? },
            "upgrades" => Command::SetUpgrades { car, upgrades: value.get()? },
            "refuel" => Command::Refuel { car, litres: value.get()? },
            "recharge" => Command::Recharge { car, kwh: value.get()? },
            "change_tyres" => return if_true(Command::ChangeTyres(car)),
            "teleport" => {
                let place = value.table(&[POSE_KEYS, &["speed"]])?;
                Command::Teleport { car, pose: pose(&place)?, speed: place.or_default("speed")? }
            }
            "repair" => return if_true(Command::Repair(car)),
            "inflate" => return if_true(Command::Inflate(car)),
            "put_back" => return if_true(Command::PutBack(car)),
            "take_out" => return if_true(Command::TakeOut(car)),
            "retire" => return if_true(Command::Retire(car)),
            _ => return if_true(Command::DespawnCar(car)),
        }))
    }

    fn commands_for_prop(&self, name: &Entry<'_>, table: &Table<'_>) -> Result<Vec<Command>, ImportError> {
        let body = self.moving_body(name)?;
        let mut commands = Vec::new();
        if let Some(place) = table.key_since(Edition::Physics2, "teleport")? {
            commands.push(Command::TeleportBody { body, pose: pose(&place.table(&[POSE_KEYS])?)? });
        }
        if let Some(entry) = table.key_since(Edition::Physics2, "motor")? {
            let motor = if settings::is_false(&entry) { None } else { Some(joints::motor(&entry)?) };
            let hinge = self.joint_spawns().find(|it| it.body == body && matches!(it.kind, JointKind::Hinge { .. }));
            let hinge = hinge.ok_or_else(|| entry.error("needs a hinge that has this prop as its `body`"))?;
            commands.push(Command::SetMotor { body, other: hinge.other, motor });
        }
        commands.extend(self.commands_for_body(body, name, table)?);
        if let Some(target) = table.key_since(Edition::Physics2, "move_to")? {
            let target = target.table(&[POSE_KEYS, &["seconds"]])?;
            commands.push(Command::MoveTo { body, pose: pose(&target)?, seconds: target.required("seconds")?.get()? });
        }
        commands.extend(table.or_default::<bool>("remove")?.then_some(Command::DespawnProp(body)));
        Ok(commands)
    }

    fn commands_for_body(
        &self,
        body: BodyId,
        name: &Entry<'_>,
        table: &Table<'_>,
    ) -> Result<Vec<Command>, ImportError> {
        let newer = |key| table.key_since(Edition::Physics2, key);
        let settings = settings::read(table, &[DYNAMICS_KEYS, MASS_AND_LAYER_KEYS].concat())?;
        let mut commands: Vec<Command> =
            settings.into_iter().map(|setting| Command::SetBody { body, setting }).collect();
        if let Some(place) = newer("place")? {
            commands.push(Command::TeleportBody { body, pose: pose(&place.table(&[POSE_KEYS])?)? });
        }
        let [velocity, spin] = [table.optional("velocity")?, table.optional("angular_velocity")?];
        if velocity.or(spin).is_some() {
            let [velocity, angular_velocity] = [velocity, spin].map(Option::unwrap_or_default);
            commands.push(Command::SetMotion { body, velocity, angular_velocity });
        }
        let point = newer("impulse_at")?.map(|point| point.get()).transpose()?;
        if newer("impulse")?.is_some() || point.is_some() {
            commands.push(Command::ApplyImpulse { body, impulse: table.required("impulse")?.get()?, point });
        }
        if let Some(impulse) = newer("angular_impulse")? {
            commands.push(Command::ApplyAngularImpulse { body, impulse: impulse.get()? });
        }
        if table.or_default("release")? {
            let others = self.joined_to(body);
            if others.is_empty() {
                return Err(name.error("has no joint to release"));
            }
            commands.extend(others.into_iter().map(|other| Command::Unjoin { body, other }));
        }
        Ok(commands)
    }

    /// What the file joins a body to, each once.
    fn joined_to(&self, body: BodyId) -> Vec<Option<BodyId>> {
        let mut others = Vec::new();
        for joint in self.joint_spawns() {
            let other = match joint {
                _ if joint.body == body => joint.other,
                _ if joint.other == Some(body) => Some(joint.body),
                _ => continue,
            };
            others.extend(Some(other).filter(|other| !others.contains(other)));
        }
        others
    }

    fn joint_spawns(&self) -> impl Iterator<Item = &JointSpawn> {
        let commands = self.start.commands.iter().chain(self.timed.iter().map(|(_, command, _)| command));
        commands.filter_map(|command| if let Command::Join(joint) = command { Some(joint) } else { None })
    }
}

/// Tries the commands in their order on a world at its start, so that one which would be refused is an error now.
pub(super) fn checked(
    mut timed: Vec<(u32, Command, Entry<'_>)>,
    mut world: World,
    ticks: u32,
    warnings: &mut Vec<ImportError>,
) -> Result<Schedule, ImportError> {
    timed.sort_by_key(|(tick, ..)| *tick);
    for (_, command, entry) in &timed {
        world.apply_command(command).map_err(|invalid| entry.invalid(&invalid))?;
    }
    let too_late = timed.iter().find(|(tick, ..)| *tick >= ticks);
    warnings.extend(too_late.map(|(.., entry)| entry.error("comes after the last tick; raise `seconds`")));
    Ok(timed.into_iter().map(|(tick, command, _)| (tick, command)).collect())
}
