//! Solids, props and platforms, of every shape.

use super::Reader;
use super::settings::{self, DYNAMICS_KEYS};
use crate::body::PropDef;
use crate::format::Format;
use crate::geometry::{Level, Part, Shape, Solid};
use crate::import::document::{Entry, Table};
use crate::import::mesh::outermost;
use crate::import::sources::{MODEL_KEYS, POSE_KEYS, pose};
use crate::import::{ImportError, layers};
use crate::math::Pose;
use crate::world::{Command, PropSpawn};
use std::format;
use std::vec::Vec;

/// Any of these, or of [`DYNAMICS_KEYS`], makes a shape a body of its own, rather than a part of the level.
pub(super) const MOTION_KEYS: &[&str] =
    &["mass", "velocity", "angular_velocity", "friction", "restitution", "layers", "mask", "spawn_at"];

/// The lists of shapes in a scenario, and the keys that give each its form.
const KINDS: [(&str, &[&[&str]]); 6] = [
    ("box", &[&["size"]]),
    ("sphere", &[&["radius"]]),
    ("capsule", &[&["radius", "length"]]),
    ("hull", &[&["points"], MODEL_KEYS]),
    ("compound", &[&["part"]]),
    ("mesh", &[MODEL_KEYS]),
];
/// In a compound's part or a trigger, the keys tell the kind.
const ANY_FORM: &[&str] = &["size", "radius", "length", "points"];

pub(super) fn moves(entry: &Entry<'_>) -> bool {
    MOTION_KEYS.iter().chain(DYNAMICS_KEYS).any(|key| entry.key(key).is_some())
}

impl<'a> Reader<'a> {
    pub(super) fn shapes(&mut self) -> Result<(), ImportError> {
        let mut names = std::collections::BTreeSet::new();
        for (kind, form) in KINDS {
            for entry in self.limited(kind, Level::MAX_SOLIDS)? {
                if kind == "mesh" && !moves(&entry) {
                    continue;
                }
                let table =
                    entry.table(&[form, &[POSE_KEYS, &["name", "surface"], MOTION_KEYS, DYNAMICS_KEYS]].concat())?;
                if kind != "hull" {
                    let needed = if kind == "mesh" { &form[0][..1] } else { form[0] };
                    needed.iter().try_for_each(|key| table.required(key).map(drop))?;
                }
                let parts = if kind == "compound" {
                    let parts = table.list("part").into_iter().map(|part| Ok((self.part(&part, &[])?, part)));
                    parts.collect::<Result<_, ImportError>>()?
                } else {
                    std::vec![(Part::new(self.shape(&table)?, Pose::IDENTITY), entry.clone())]
                };
                let name = table.key("name").map(|_| self.new_name(&entry, &mut names)).transpose()?;
                let spawn = if moves(&entry) { self.prop(&table, parts)? } else { self.solids(&table, parts)? };
                self.bodies.extend(name.map(|name| (name, spawn)));
            }
        }
        Ok(())
    }

    fn solids(&mut self, table: &Table<'a>, parts: Vec<(Part, Entry<'a>)>) -> Result<NamedShape, ImportError> {
        let (pose, surface) = (pose(table)?, self.surface_of(table)?);
        for (Part { shape, pose: within }, entry) in parts {
            let pose = if within == Pose::IDENTITY { pose } else { pose.then(&within) };
            self.blame.note(format!("level.solids[{}]", self.content.level.solids.len()), &entry);
            self.content.level.solids.push(Solid::new(Part::new(shape, pose), surface));
        }
        Ok(NamedShape::Fixed)
    }

    fn prop(&mut self, table: &Table<'a>, parts: Vec<(Part, Entry<'a>)>) -> Result<NamedShape, ImportError> {
        let (parts, part_entries): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        let usual = PropDef::default();
        let layers = |key, usual| table.key(key).map_or(Ok(usual), |entry| layers::bits(&entry));
        let mut def = PropDef {
            parts,
            mass: table.optional("mass")?,
            surface: self.surface_of(table)?,
            friction: table.optional("friction")?.unwrap_or(usual.friction),
            restitution: table.optional("restitution")?.unwrap_or(usual.restitution),
            layers: layers("layers", usual.layers)?,
            mask: layers("mask", usual.mask)?,
            ..usual
        };
        for setting in settings::read(table, DYNAMICS_KEYS)? {
            def.set(setting);
        }
        // Props that are alike share a definition, unless a game is to find them by their names.
        if self.edition.import_rules().keeps_named_props_apart {
            def.name = table.or_default("name")?;
        }
        let next = self.content.props.len();
        let model = *self.prop_models.entry(Format::NEWEST.encode(&def)).or_insert(next);
        if model == next {
            self.content.props.push(PropDef { name: table.or_default("name")?, ..def });
            self.blame.note(format!("props[{model}]"), table);
            for (index, entry) in part_entries.iter().enumerate() {
                self.blame.note(format!("props[{model}].parts[{index}]"), entry);
            }
        }
        let spawn = Command::SpawnProp(PropSpawn {
            model: model.try_into().unwrap_or(u16::MAX),
            pose: pose(table)?,
            velocity: table.or_default("velocity")?,
            angular_velocity: table.or_default("angular_velocity")?,
        });
        if let Some(time) = table.key("spawn_at") {
            self.later(&time, table, spawn)?;
            return Ok(NamedShape::Later);
        }
        self.at_start(table, spawn);
        self.props_at_start += 1;
        Ok(NamedShape::Prop(self.props_at_start - 1))
    }

    pub(super) fn part(&mut self, entry: &Entry<'_>, other_keys: &[&'static str]) -> Result<Part, ImportError> {
        let table = entry.table(&[ANY_FORM, MODEL_KEYS, POSE_KEYS, other_keys])?;
        Ok(Part::new(self.shape(&table)?, pose(&table)?))
    }

    fn shape(&mut self, table: &Table<'_>) -> Result<Shape, ImportError> {
        Ok(match ["size", "radius", "length", "points", "file"].map(|key| table.key(key)) {
            [Some(size), None, None, None, None] => Shape::Box { size: size.get()? },
            [None, Some(radius), None, None, None] => Shape::Sphere { radius: radius.get()? },
            [None, Some(radius), Some(length), None, None] => {
                Shape::Capsule { radius: radius.get()?, length: length.get()? }
            }
            [None, None, None, Some(points), None] => Shape::Hull { points: points.get()? },
            [None, None, None, None, Some(_)] => {
                Shape::Hull { points: outermost(self.sources.points(table, Pose::IDENTITY)?) }
            }
            _ => {
                let forms = "`size` (a box), `radius` (a sphere), `radius` and `length` (a capsule), `points` or `file` (a hull)";
                return Err(table.error(format_args!("needs exactly one shape: {forms}")));
            }
        })
    }
}

/// What the name of a shape stands for.
#[derive(Clone, Copy)]
pub(super) enum NamedShape {
    /// A part of the level.
    Fixed,
    /// A prop of the start, by its index among those.
    Prop(usize),
    /// A prop that appears during the run.
    Later,
}
