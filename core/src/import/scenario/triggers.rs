//! Triggers, and the commands that move and remove them.

use super::Reader;
use crate::collision::Trigger;
use crate::import::document::{Entry, Table};
use crate::import::sources::{POSE_KEYS, pose};
use crate::import::{ImportError, layers};
use crate::world::{BodyId, Command, Edition};
use std::collections::BTreeSet;
use std::format;
use std::vec::Vec;

pub(super) const TO_A_TRIGGER: &[&str] = &["place", "remove"];

impl Reader<'_> {
    pub(super) fn triggers(&mut self) -> Result<(), ImportError> {
        let mut names = BTreeSet::new();
        for (number, entry) in (0..).zip(self.limited("trigger", Trigger::MAX_COUNT)?) {
            let mut trigger = Trigger::new(self.part(&entry, &["mask", "name", "body", "spawn_at"])?);
            trigger.mask = entry.key("mask").map_or(Ok(trigger.mask), |mask| layers::bits(&mask))?;
            if entry.key_since(Edition::Physics2, "name")?.is_some() {
                trigger.name = self.new_name(&entry, &mut names)?.into();
            }
            let body = self.carrier(&entry)?;
            let placing = Command::MoveTrigger { trigger: number, pose: trigger.part.pose, body };
            if let Some(time) = entry.key_since(Edition::Physics2, "spawn_at")? {
                self.at_start(&entry, Command::RemoveTrigger(number));
                self.later(&time, &entry, placing)?;
            } else if body.is_some() {
                self.at_start(&entry, placing);
            }
            self.blame.note(format!("triggers[{number}]"), &entry);
            self.content.triggers.push(trigger);
        }
        Ok(())
    }

    fn carrier(&self, table: &Entry<'_>) -> Result<Option<BodyId>, ImportError> {
        table.key_since(Edition::Physics2, "body")?.map(|body| self.moving_body(&body)).transpose()
    }

    pub(super) fn commands_for_trigger(
        &self,
        name: &Entry<'_>,
        table: &Table<'_>,
    ) -> Result<Vec<Command>, ImportError> {
        let triggers = &self.content.triggers;
        let trigger = if name.text().is_ok() {
            let (numbers, names): (Vec<u16>, Vec<&str>) =
                (0..).zip(triggers.iter().map(|it| it.name.as_str())).filter(|(_, name)| !name.is_empty()).unzip();
            numbers[name.choice("trigger's name", &names)?]
        } else {
            let number = name.get().ok().filter(|&number: &u16| usize::from(number) < triggers.len());
            number.ok_or_else(|| name.expected("the name of a [[trigger]], or its place among them from 0"))?
        };
        let mut commands = Vec::new();
        if let Some(place) = table.key("place") {
            let place = place.table(&[POSE_KEYS, &["body"]])?;
            commands.push(Command::MoveTrigger { trigger, pose: pose(&place)?, body: self.carrier(&place)? });
        }
        commands.extend(table.or_default::<bool>("remove")?.then_some(Command::RemoveTrigger(trigger)));
        Ok(commands)
    }
}
