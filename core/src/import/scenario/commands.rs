//! Commands that a scenario gives at set times.

use super::{Reader, Schedule, cars};
use crate::import::ImportError;
use crate::import::document::{Entry, Table};
use crate::import::sources::{POSE_KEYS, pose};
use crate::vehicle::{CarId, Switch};
use crate::world::{Command, World};
use std::vec::Vec;

/// What can be done to a car. Those of one entry are done in this order.
const TO_A_CAR: &[&str] = &[
    "model", "behavior", "enable", "disable", "toggle", "upgrades", "refuel", "repair", "inflate", "teleport",
    "retire", "remove",
];
const TO_THE_WORLD: &[&str] = &["behavior", "enable", "disable", "toggle"];
const SWITCHES: [(&str, Switch); 3] =
    [("enable", Switch::Enable), ("disable", Switch::Disable), ("toggle", Switch::Toggle)];
const TO_A_PROP: &[&str] = &["velocity", "angular_velocity", "release", "remove"];

impl Reader<'_> {
    pub(super) fn commands(&mut self) -> Result<(), ImportError> {
        for entry in self.root.list("command") {
            // First against every key, so that a misspelt `car` is not taken for a command to the world.
            entry.table(&[&["at", "car", "prop"], TO_A_CAR, TO_A_PROP])?;
            let (subject, actions): (&[&str], _) = match (entry.key("car"), entry.key("prop")) {
                (Some(_), _) => (&["at", "car"], TO_A_CAR),
                (None, Some(_)) => (&["at", "prop"], TO_A_PROP),
                (None, None) => (&["at"], TO_THE_WORLD),
            };
            let table = entry.table(&[subject, actions]).map_err(|_| {
                entry.error(format_args!(
                    "has keys that do not go together: with `car`, use {}; with `prop`, {}; with neither, {}",
                    TO_A_CAR.join(", "),
                    TO_A_PROP.join(", "),
                    TO_THE_WORLD.join(", ")
                ))
            })?;
            let mut commands = Vec::new();
            if let Some(car) = table.key("car") {
                let car = CarId::at_start(cars::slot(&car, self.cars.bodies.len())?);
                for (key, value) in TO_A_CAR.iter().filter_map(|&key| Some((key, table.key(key)?))) {
                    match SWITCHES.iter().find(|switch| switch.0 == key) {
                        Some(&(_, switch)) => commands.extend(self.switches(Some(car), switch, &value)?),
                        None => commands.extend(self.command_for_car(car, key, &value)?),
                    }
                }
            } else if let Some(prop) = table.key("prop") {
                commands = self.commands_for_prop(&prop, &table)?;
            } else {
                let preset = table.key("behavior").map(|behavior| self.preset(&behavior)).transpose()?;
                commands.extend(preset.map(Command::SetWorldPreset));
                for (switch, list) in SWITCHES.iter().filter_map(|&(key, switch)| Some((switch, table.key(key)?))) {
                    commands.extend(self.switches(None, switch, &list)?);
                }
            }
            if commands.is_empty() {
                return Err(entry.error(format_args!("does nothing; give it one of {}", actions.join(", "))));
            }
            let time = table.required("at")?;
            commands.into_iter().try_for_each(|command| self.later(&time, &entry, command))?;
        }
        Ok(())
    }

    fn switches(&self, car: Option<CarId>, switch: Switch, list: &Entry<'_>) -> Result<Vec<Command>, ImportError> {
        let named = self.switched(Some(list.clone()))?;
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
            "teleport" => {
                let place = value.table(&[POSE_KEYS, &["speed"]])?;
                Command::Teleport { car, pose: pose(&place)?, speed: place.or_default("speed")? }
            }
            "repair" => return if_true(Command::Repair(car)),
            "inflate" => return if_true(Command::Inflate(car)),
            "retire" => return if_true(Command::Retire(car)),
            _ => return if_true(Command::DespawnCar(car)),
        }))
    }

    fn commands_for_prop(&self, name: &Entry<'_>, table: &Table<'_>) -> Result<Vec<Command>, ImportError> {
        let (body, mut commands) = (self.moving_body(name)?, Vec::new());
        let [velocity, spin] = [table.optional("velocity")?, table.optional("angular_velocity")?];
        if velocity.or(spin).is_some() {
            let [velocity, angular_velocity] = [velocity, spin].map(Option::unwrap_or_default);
            commands.push(Command::SetMotion { body, velocity, angular_velocity });
        }
        if table.or_default("release")? {
            let mut others = Vec::new();
            for command in &self.start.commands {
                let other = match command {
                    Command::Join(joint) if joint.body == body => joint.other,
                    Command::Join(joint) if joint.other == Some(body) => Some(joint.body),
                    _ => continue,
                };
                others.extend(Some(other).filter(|other| !others.contains(other)));
            }
            if others.is_empty() {
                return Err(name.error("has no joint to release"));
            }
            commands.extend(others.into_iter().map(|other| Command::Unjoin { body, other }));
        }
        commands.extend(table.or_default::<bool>("remove")?.then_some(Command::DespawnProp(body)));
        Ok(commands)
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
