//! Car files.

use super::document::{Entry, Node};
use super::inheritance::Family;
use super::sources::{MODEL_KEYS, POSE_KEYS, Sources, pose};
use super::tyre::TyreExpansion;
use super::{ImportError, Model, layers};
use crate::Invalid;
use crate::format::Record;
use crate::vehicle::{CarDef, Components};
use crate::world::{Content, Edition};
use std::boxed::Box;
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

/// The content that a car is read for.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub(super) edition: Edition,
    pub(super) tick_rate: u16,
}

impl Target {
    /// For a car that is in no scenario.
    fn alone(edition: Edition) -> Self {
        Self { edition, tick_rate: Content::default().tick_rate }
    }

    fn validate(self, car: &CarDef) -> Result<(), Invalid> {
        self.edition.validate_car(car, self.tick_rate)
    }
}

impl CarFile {
    /// Reads a car file for physics 1, and validates it for the default tick rate.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ImportError> {
        Self::load_in(path, Edition::Physics1)
    }

    /// The same for any edition, whose built-in cars and defaults it then starts from.
    pub fn load_in(path: impl AsRef<Path>, edition: Edition) -> Result<Self, ImportError> {
        let mut sources = Sources::default();
        let top = sources.top(path.as_ref())?;
        let car = Self::read(top, stem(path.as_ref()), Target::alone(edition), &mut sources)?;
        Ok(Self { warnings: sources.warnings, ..car })
    }

    /// As [`CarFile::load`], from a file's text. Paths in it are relative to `folder`.
    pub fn from_toml(text: &str, folder: impl AsRef<Path>) -> Result<Self, ImportError> {
        Self::from_toml_in(text, folder, Edition::Physics1)
    }

    /// The same for any edition.
    pub fn from_toml_in(text: &str, folder: impl AsRef<Path>, edition: Edition) -> Result<Self, ImportError> {
        let mut sources = Sources::default();
        let top = Node::parse(text, folder.as_ref(), &mut sources.warnings)?;
        let car = Self::read(top, "car".into(), Target::alone(edition), &mut sources)?;
        Ok(Self { warnings: sources.warnings, ..car })
    }

    /// Whether there is a TOML file at a path that is meant as a car rather than as a scenario, be it valid or not.
    pub fn is_car_file(path: impl AsRef<Path>) -> bool {
        Sources::default().top(path.as_ref()).is_ok_and(|file| Self::is_one(&file))
    }

    /// Whether a file has more of a car's keys than of a scenario's.
    pub(super) fn is_one(file: &Node) -> bool {
        let file = file.entry("");
        let count = |keys: &[&str]| keys.iter().filter(|key| file.key(key).is_some()).count();
        count(CarDef::FIELDS) + count(&OWN_KEYS) > count(super::scenario::KEYS)
    }

    /// The car that a scenario's entry gives: by name, by file, or in a table of its own.
    pub(super) fn of_entry(entry: &Entry<'_>, target: Target, sources: &mut Sources) -> Result<Self, ImportError> {
        if entry.is_table() {
            return Self::read(entry.to_node(), "car".into(), target, sources);
        }
        let Some(def) = family(target.edition).named(entry)?.and_then(|index| built_in(target.edition, index)) else {
            return Self::read(sources.read(entry, Node::load)?, stem(&entry.file()?), target, sources);
        };
        target.validate(&def).map_err(|invalid| entry.error(format_args!("cannot be used: its {invalid}")))?;
        Ok(Self { def, body: None, warnings: Vec::new() })
    }

    fn read(top: Node, name: String, target: Target, sources: &mut Sources) -> Result<Self, ImportError> {
        let mut tyres = TyreExpansion::new(target.edition);
        let mut file = family(target.edition).complete(top, sources, |layer, sources| tyres.expand(layer, sources))?;
        let body = file.take("body");
        let body = body.filter(|body| !body.is_absent());
        let body = body.map(|body| read_body(&body.entry("body").in_edition(target.edition), sources)).transpose()?;
        if let Some(hull) = file.get_mut("chassis").and_then(|chassis| chassis.get_mut("hull")) {
            let entry = hull.entry("chassis.hull").in_edition(target.edition);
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
        drop_what_a_motor_replaces(&mut file, target.edition)?;
        let entry = file.entry("").in_edition(target.edition);
        let mut def: CarDef = entry.get_but(&OWN_KEYS)?;
        if entry.key("name").is_none() {
            def.name = name;
        }
        if !entry.key("axle").is_some_and(|axles| axles.is_written()) {
            tyres.fit_to(&mut def.axle);
        }
        target.validate(&def).map_err(|invalid| entry.invalid(&invalid))?;
        let lowest = def.chassis.hull.iter().map(|point| point.y).min().filter(|lowest| !lowest.is_positive());
        sources.warnings.extend(lowest.map(|lowest| {
            let problem = std::format!(
                "reaches {:.2} m below the tyres, so the car will lie on it; a car's origin is on the ground: raise \
                 the hull with a `position`, or `exclude` its wheels",
                -lowest
            );
            entry.invalid(&Invalid::new("chassis.hull", problem))
        }));
        Ok(Self { def, body, warnings: Vec::new() })
    }
}

/// Takes the engine and all that goes with it from a built-in base, if the file has a motor. Those that a file gives are
/// errors.
fn drop_what_a_motor_replaces(file: &mut Node, edition: Edition) -> Result<(), ImportError> {
    let has_motor =
        file.entry("").in_edition(edition).key_since(Edition::Physics2, "motor")?.is_some_and(|it| it.is_table());
    for key in CarDef::COMBUSTION_KEYS.into_iter().filter(|_| has_motor) {
        let part = file.take(key).filter(|part| !part.is_absent());
        if let Some(entry) = part.as_ref().map(|part| part.entry(key)).filter(Entry::is_written) {
            let problem = CarDef::NOT_WITH_A_MOTOR;
            return Err(entry.error(format_args!("{problem} (`{key} = false` or `motor = false` removes a base's)")));
        }
    }
    Ok(())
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

fn built_in(edition: Edition, index: usize) -> Option<CarDef> {
    edition.car(edition.car_names()[index])
}

fn family(edition: Edition) -> Family<'static> {
    let member = move |index: Option<usize>| {
        Node::built_in(&index.and_then(|index| built_in(edition, index)).unwrap_or_else(|| edition.default_car()))
    };
    Family {
        kind: "built-in car",
        names: edition.car_names().iter().map(|&name| name.into()).collect(),
        newest_names: Edition::NEWEST.car_names(),
        member: Box::new(member),
    }
}

/// What a definition is called if its file does not say.
pub(super) fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into()
}
