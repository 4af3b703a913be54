//! Surfaces, planes, meshes, terrain and the track.

use super::{Reader, warnings};
use crate::geometry::{Grid, Level, Plane, Terrain};
use crate::import::document::{Entry, Node, Table};
use crate::import::error::excerpt;
use crate::import::image::byte_order_warning;
use crate::import::sources::{MODEL_KEYS, POSE_KEYS, pose};
use crate::import::spelling::{self, same_word};
use crate::import::{ImportError, MeshBuilder, Model, limits, load_heights, load_paint};
use crate::vehicle::Surface;
use std::collections::{BTreeMap, BTreeSet};
use std::format;
use std::string::String;
use std::vec::Vec;

impl<'a> Reader<'a> {
    /// A surface with the name of a built-in one changes that.
    pub(super) fn surfaces(&mut self) -> Result<(), ImportError> {
        let mut defined = BTreeSet::new();
        for entry in self.limited("surface", Surface::MAX_COUNT - self.content.surfaces.len())? {
            let name = self.new_name(&entry, &mut defined)?;
            let existing = self.content.surfaces.iter().position(|surface| same_word(&surface.name, name));
            let mut own = entry.to_node();
            let base = own.take("base").map(|base| self.surface(&base.entry(&format!("{}.base", entry.path()))));
            let base = base.transpose()?.map(usize::from).or(existing);
            let base =
                base.map_or_else(|| self.edition.default_surface(), |index| self.content.surfaces[index].clone());
            let surface =
                own.over(Node::built_in(&base)).entry(entry.path()).in_edition(self.edition).get_but(&["base"])?;
            let index = existing.unwrap_or(self.content.surfaces.len());
            self.content.surfaces.splice(index..existing.map_or(index, |_| index + 1), [surface]);
            self.blame.note(format!("surfaces[{index}]"), &entry);
        }
        Ok(())
    }

    /// The index of the surface that an entry names.
    pub(super) fn surface(&self, entry: &Entry<'_>) -> Result<u8, ImportError> {
        let names: Vec<_> = self.content.surfaces.iter().map(|surface| &surface.name).collect();
        Ok(entry.choice("surface", &names)? as u8)
    }

    /// The surface of a table: asphalt, unless it names another.
    pub(super) fn surface_of(&self, table: &Table<'_>) -> Result<u8, ImportError> {
        table.key("surface").map_or(Ok(0), |name| self.surface(&name))
    }

    pub(super) fn planes(&mut self) -> Result<(), ImportError> {
        for entry in self.limited("plane", Level::MAX_PLANES)? {
            let table = entry.table(&[POSE_KEYS, &["surface"]])?;
            let plane = Plane::new(pose(&table)?, self.surface_of(&table)?);
            self.content.level.planes.push(plane);
        }
        Ok(())
    }

    /// All fixed meshes become one, so that their edges join.
    pub(super) fn meshes(&mut self) -> Result<(), ImportError> {
        let (mut pieces, mut triangles) = (Vec::new(), 0);
        for entry in self.limited("mesh", Level::MAX_SOLIDS)? {
            if super::props::moves(&entry) {
                continue;
            }
            let table = entry.table(&[
                MODEL_KEYS,
                POSE_KEYS,
                &["name", "surface", "surfaces"],
                super::props::MOTION_KEYS,
                super::settings::DYNAMICS_KEYS,
            ])?;
            let (model, placement) = self.sources.model(&table, pose(&table)?)?;
            triangles += model.triangles().len();
            if triangles > limits::TRIANGLES {
                return Err(
                    entry.error(format_args!("takes the level past the limit of {} triangles", limits::TRIANGLES))
                );
            }
            pieces.push((table, model, placement));
        }
        self.sources.forget_models();
        let (mut builder, mut judged) = (MeshBuilder::default(), BTreeSet::new());
        for (table, model, placement) in pieces {
            let (otherwise, by_material) = (self.surface_of(&table)?, self.surfaces_by_material(&table, &model)?);
            let surface =
                |material: Option<&str>| material.and_then(|name| by_material.get(name)).copied().unwrap_or(otherwise);
            let file = table.required("file")?;
            builder.add(&model, &placement, surface).map_err(|error| file.blame_named_file(error))?;
            if judged.insert(file.file()?) {
                self.sources.warnings.extend(warnings::of_mesh(&table, &model, &placement));
            }
        }
        let mesh;
        (mesh, self.clean_up) = builder.finish();
        self.content.level.meshes.extend((!mesh.triangles.is_empty()).then_some(mesh));
        Ok(())
    }

    fn surfaces_by_material(&mut self, table: &Table<'_>, model: &Model) -> Result<BTreeMap<String, u8>, ImportError> {
        let materials: Vec<_> = model.materials().iter().map(String::as_str).collect();
        let mut by_material = BTreeMap::new();
        for (written, name) in table.key("surfaces").map_or(Ok(Vec::new()), |surfaces| surfaces.pairs())? {
            let surface = self.surface(&name)?;
            let exact = materials.contains(&written);
            let meant = materials
                .iter()
                .filter(|material| if exact { **material == written } else { same_word(material, written) });
            let meant: Vec<_> = meant.map(|&material| (material.into(), surface)).collect();
            if meant.is_empty() {
                // One list is often pasted under tiles that each use a part of it, so this stops nothing.
                let advice = spelling::advice(written, &materials);
                self.sources.warnings.push(name.error(format_args!(
                    "has no effect, since the file has no material `{}`{advice}",
                    excerpt(written)
                )));
            }
            by_material.extend(meant);
        }
        Ok(by_material)
    }

    pub(super) fn terrains(&mut self) -> Result<(), ImportError> {
        let mut pixels = 0;
        for entry in self.limited("terrain", Level::MAX_MESHES)? {
            let table = entry.table(&[&["position", "size", "heights", "splat", "layers", "surface"]])?;
            let (position, size) = (table.or_default("position")?, table.required("size")?.get()?);
            let surface = self.surface_of(&table)?;
            let layers = table.list("layers").iter().map(|name| self.surface(name)).collect::<Result<Vec<_>, _>>()?;
            if layers.len() > 4 {
                return Err(table
                    .required("layers")?
                    .error("has more than four surfaces, one for each of R, G, B and A"));
            }
            let file = table.required("heights")?;
            let heights = self.sources.read(&file, |file, _| load_heights(file))?;
            self.sources.warnings.extend(byte_order_warning(&heights).map(|warning| file.error(warning)));
            let paint = match table.key("splat") {
                Some(splat) => self.sources.read(&splat, |file, _| load_paint(file, &layers, surface))?,
                None => Grid { columns: 1, rows: 1, cells: std::vec![layers.first().copied().unwrap_or(surface)] },
            };
            let unpainted = || paint.cells.iter().all(|cell| !layers.contains(cell));
            if let Some(splat) = table.key("splat").filter(|_| unpainted()) {
                let warning = "paints none of the `layers`; if it is opaque, save it without its alpha channel";
                self.sources.warnings.push(splat.error(warning));
            }
            pixels += heights.cells.len().max(paint.cells.len());
            if pixels > limits::TERRAIN_PIXELS {
                return Err(
                    entry.error(format_args!("takes the terrain past the limit of {} pixels", limits::TERRAIN_PIXELS))
                );
            }
            self.blame.note(format!("level.terrains[{}]", self.content.level.terrains.len()), &entry);
            self.content.level.terrains.push(Terrain { position, size, heights, paint });
        }
        Ok(())
    }
}
