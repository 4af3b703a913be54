//! Behaviour presets: the built-in ones, a scenario's own, and those in files.

use super::Reader;
use crate::import::ImportError;
use crate::import::car::stem;
use crate::import::document::{Entry, Node};
use crate::import::inheritance::Family;
use crate::import::spelling::same_word;
use crate::vehicle::{Behavior, Preset};
use std::boxed::Box;
use std::string::String;
use std::vec::Vec;

/// What a car's `behavior` may be besides a preset.
const SPECIAL: [(&str, Behavior); 2] = [("world", Behavior::World), ("ignore", Behavior::Ignore)];

fn family<'a>(names: Vec<String>, member: impl Fn(Option<usize>) -> Node + 'a) -> Family<'a> {
    Family { kind: "preset", names, newest_names: &[], member: Box::new(member) }
}

impl Reader<'_> {
    /// A preset with the name of a built-in one takes its place.
    pub(super) fn presets(&mut self) -> Result<(), ImportError> {
        let mut names = SPECIAL.map(|(name, _)| name.into()).into();
        for entry in self.limited("preset", Preset::MAX_COUNT - self.content.presets.len())? {
            let name = self.new_name(&entry, &mut names)?;
            let replaced = self.preset_names.iter().find(|(other, _)| same_word(other, name)).map(|named| named.1);
            let preset = self.read_preset(entry.to_node(), entry.path(), replaced)?;
            if let Some(index) = replaced {
                self.content.presets[usize::from(index)] = preset;
            } else {
                self.preset_names.push((name.into(), self.content.presets.len() as u8));
                self.content.presets.push(preset);
            }
        }
        Ok(())
    }

    /// The index of the preset that an entry gives, by name or by file.
    pub(super) fn preset(&mut self, entry: &Entry<'_>) -> Result<u8, ImportError> {
        let names = self.preset_names.iter().map(|(name, _)| name.clone()).collect();
        if let Some(index) = family(names, |_| Node::built_in(&())).named(entry)? {
            return Ok(self.preset_names[index].1);
        }
        let file = self.sources.read(entry, Node::load)?;
        let mut preset = self.read_preset(file, "", None)?;
        let name = std::mem::take(&mut preset.name);
        let mut from_files = self.content.presets.iter().enumerate().skip(self.preset_names.len());
        if let Some((index, _)) =
            from_files.find(|(_, other)| Preset { name: String::new(), ..(*other).clone() } == preset)
        {
            return Ok(index as u8);
        }
        if self.content.presets.len() == Preset::MAX_COUNT {
            return Err(entry.error(format_args!("is one preset more than the limit of {}", Preset::MAX_COUNT)));
        }
        preset.name = if name.is_empty() { stem(&entry.file()?) } else { name };
        self.content.presets.push(preset);
        Ok(self.content.presets.len() as u8 - 1)
    }

    pub(super) fn behavior(&mut self, entry: &Entry<'_>) -> Result<Behavior, ImportError> {
        let word = entry.text()?;
        match SPECIAL.iter().find(|(name, _)| same_word(name, word)) {
            Some((_, special)) => Ok(*special),
            None => self.preset(entry).map(Behavior::Own),
        }
    }

    /// Without a `base` it starts from the preset that it replaces, or else from one that changes nothing.
    fn read_preset(&mut self, own: Node, path: &str, replaced: Option<u8>) -> Result<Preset, ImportError> {
        let (names, indices): (Vec<_>, Vec<_>) = self.preset_names.iter().cloned().unzip();
        let member = |named: Option<usize>| {
            let index = named.map(|named| indices[named]).or(replaced);
            Node::built_in(&index.map(|index| self.content.presets[usize::from(index)].clone()).unwrap_or_default())
        };
        let whole = family(names, member).complete(own, &mut self.sources, |_, _| Ok(()))?;
        let entry = whole.entry(path).in_edition(self.edition);
        let preset: Preset = entry.get_but(&["base"])?;
        self.edition.check(&preset).and_then(|()| preset.validate()).map_err(|invalid| entry.invalid(&invalid))?;
        Ok(preset)
    }
}
