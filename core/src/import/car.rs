//! Car files.

use super::document::{Entry, Node};
use super::inheritance::Family;
use super::sources::{MODEL_KEYS, POSE_KEYS, Sources, pose};
use super::{ImportError, Model, layers};
use crate::vehicle::{CarDef, Components};
use crate::world::Content;
use std::path::Path;
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;

/// A car as its file gives it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CarFile {
    /// What is simulated. It has been validated.
    pub def: CarDef,
    /// The mesh of its `[body]`, to draw and to dent: in m, about the point on the ground under its centre of mass.
    pub body: Option<Arc<Model>>,
    /// What looked like a slip.
    pub warnings: Vec<ImportError>,
}

impl CarFile {
    /// Reads a car file, and validates it for the default tick rate.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ImportError> {
        let mut sources = Sources::default();
        let car = Self::read(sources.top(path.as_ref())?, stem(path.as_ref()), default_tick_rate(), &mut sources)?;
        Ok(Self { warnings: sources.warnings, ..car })
    }

    /// The same from a file's text. Paths in it are relative to `folder`.
    pub fn from_toml(text: &str, folder: impl AsRef<Path>) -> Result<Self, ImportError> {
        let mut sources = Sources::default();
        let top = Node::parse(text, folder.as_ref(), &mut sources.warnings)?;
        let car = Self::read(top, "car".into(), default_tick_rate(), &mut sources)?;
        Ok(Self { warnings: sources.warnings, ..car })
    }

    /// Whether a file has more of a car's keys than of a scenario's.
    pub(super) fn is_one(file: &Node) -> bool {
        let (file, car) = (file.entry(""), Node::built_in(&CarDef::default()));
        let car_keys = car.entry("").pairs().unwrap_or_default().into_iter().map(|(key, _)| key).chain(OWN_KEYS);
        let has = |key: &&str| file.key(key).is_some();
        car_keys.filter(has).count() > super::scenario::KEYS.iter().copied().filter(has).count()
    }

    /// The car that a scenario's entry gives: by name, by file, or in a table of its own.
    pub(super) fn of_entry(entry: &Entry<'_>, tick_rate: u16, sources: &mut Sources) -> Result<Self, ImportError> {
        if entry.is_table() {
            return Self::read(entry.to_node(), "car".into(), tick_rate, sources);
        }
        let Some(def) = family().named(entry)?.and_then(built_in) else {
            return Self::read(sources.read(entry, Node::load)?, stem(&entry.file()?), tick_rate, sources);
        };
        def.validate(tick_rate).map_err(|invalid| entry.error(format_args!("cannot be used: its {invalid}")))?;
        Ok(Self { def, body: None, warnings: Vec::new() })
    }

    fn read(top: Node, name: String, tick_rate: u16, sources: &mut Sources) -> Result<Self, ImportError> {
        let mut file = family().complete(top, sources)?;
        let body = file.take("body");
        let body =
            body.filter(|body| !body.is_absent()).map(|body| read_body(&body.entry("body"), sources)).transpose()?;
        if let Some(hull) = file.get_mut("chassis").and_then(|chassis| chassis.get_mut("hull")) {
            let entry = hull.entry("chassis.hull");
            if entry.is_table() {
                let table = entry.table(&[MODEL_KEYS, POSE_KEYS])?;
                let points = sources.points(&table, pose(&table)?)?;
                hull.replace(&super::mesh::outermost(points));
            }
        }
        for (table, key) in LAYER_KEYS {
            layers::resolve(&mut file, table, key)?;
        }
        for key in ["enable", "disable"] {
            if let Some(list) = file.get_mut(key) {
                list.replace(&components(&list.entry(key))?);
            }
        }
        let entry = file.entry("");
        let mut def: CarDef = entry.get_but(&OWN_KEYS)?;
        if entry.key("name").is_none() {
            def.name = name;
        }
        def.validate(tick_rate).map_err(|invalid| entry.invalid(&invalid))?;
        Ok(Self { def, body, warnings: Vec::new() })
    }
}

/// The keys of a car file that are not its definition's.
const OWN_KEYS: [&str; 2] = ["base", "body"];
/// The tables and keys of a car that hold layers.
const LAYER_KEYS: [(&str, &str); 3] = [("chassis", "layers"), ("chassis", "mask"), ("damage", "mask")];

/// The components in a list of names.
pub(super) fn components(list: &Entry<'_>) -> Result<Components, ImportError> {
    let names: Vec<_> = Components::names().collect();
    let one = |item: &Entry<'_>| Ok(Components::named(names[item.choice("component", &names)?]).unwrap_or_default());
    list.items().iter().try_fold(Components::NONE, |all, item| one(item).map(|one| all | one))
}

fn read_body(entry: &Entry<'_>, sources: &mut Sources) -> Result<Arc<Model>, ImportError> {
    let table = entry.table(&[MODEL_KEYS, POSE_KEYS])?;
    let (model, placement) = sources.model(&table, pose(&table)?)?;
    model.placed(&placement).map(Arc::new).map_err(|error| entry.blame_named_file(error))
}

fn built_in(index: usize) -> Option<CarDef> {
    CarDef::built_in(CarDef::BUILT_IN[index])
}

fn family() -> Family<'static> {
    Family {
        kind: "built-in car",
        names: CarDef::BUILT_IN.map(String::from).into(),
        member: &|index| Node::built_in(&index.and_then(built_in).unwrap_or_default()),
    }
}

fn default_tick_rate() -> u16 {
    Content::default().tick_rate
}

/// What a definition is called if its file does not say.
pub(super) fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into()
}
