//! The files that one scenario or car is read from.

use super::document::{Entry, Node, Table};
use super::{ImportError, Model, Placement, Selection};
use crate::math::{Fx, Pose, Quat, Vec3};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::vec::Vec;

/// The keys of a pose.
pub(super) const POSE_KEYS: &[&str] = &["position", "heading_deg", "pitch_deg", "roll_deg"];
/// The keys that name a mesh file and say how to read it.
pub(super) const MODEL_KEYS: &[&str] = &["file", "up", "scale", "only", "exclude"];

/// What has been read so far, and what looked odd in it.
#[derive(Default)]
pub(super) struct Sources {
    pub(super) files: Vec<PathBuf>,
    pub(super) warnings: Vec<ImportError>,
    /// A tile is read once, however often it is placed.
    models: BTreeMap<(PathBuf, Selection), Rc<Model>>,
}

impl Sources {
    /// Reads the file that `entry` names. A fault of the file as a whole is blamed on the entry.
    pub(super) fn read<T>(
        &mut self,
        entry: &Entry<'_>,
        read: impl FnOnce(&Path, &mut Vec<ImportError>) -> Result<T, ImportError>,
    ) -> Result<T, ImportError> {
        let file = entry.file()?;
        let content = read(&file, &mut self.warnings).map_err(|error| entry.blame_named_file(error))?;
        self.files.push(file);
        Ok(content)
    }

    /// Reads the TOML file that all others are reached from.
    pub(super) fn top(&mut self, file: &Path) -> Result<Node, ImportError> {
        self.files.push(file.into());
        Node::load(file, &mut self.warnings)
    }

    /// The model that a table's [`MODEL_KEYS`] name, and how they place it at `pose`.
    pub(super) fn model(&mut self, table: &Table<'_>, pose: Pose) -> Result<(Rc<Model>, Placement), ImportError> {
        let scale = match table.key("scale") {
            Some(scale) if scale.is_list() => scale.get()?,
            scale => Vec3::splat(scale.map_or(Ok(Fx::ONE), |scale| scale.get())?),
        };
        if <[Fx; 3]>::from(scale).contains(&Fx::ZERO) {
            return Err(table.required("scale")?.error("is 0, which leaves nothing of the mesh; 1 keeps its size"));
        }
        let placement = Placement { up: table.or_default("up")?, scale, pose };
        let file = table.required("file")?;
        let key = (file.file()?, Selection { only: table.or_default("only")?, exclude: table.or_default("exclude")? });
        if let Some(model) = self.models.get(&key) {
            return Ok((model.clone(), placement));
        }
        let model = Rc::new(self.read(&file, |path, _| Model::load_in(path, &key.1, table.edition()))?);
        self.warnings.extend_from_slice(model.warnings());
        self.files.extend_from_slice(model.buffer_files());
        self.models.insert(key, model.clone());
        Ok((model, placement))
    }

    /// The vertices of the triangles of such a model, in m.
    pub(super) fn points(&mut self, table: &Table<'_>, pose: Pose) -> Result<Vec<Vec3>, ImportError> {
        let (model, placement) = self.model(table, pose)?;
        let mut used = model.triangles().as_flattened().to_vec();
        used.sort_unstable();
        used.dedup();
        let vertices = model.placed_vertices(&placement).map_err(|error| table.blame_named_file(error))?;
        Ok(used.into_iter().map(|index| vertices[index as usize]).collect())
    }

    /// Frees the models, which baking does not need.
    pub(super) fn forget_models(&mut self) {
        self.models.clear();
    }

    /// Each file once.
    pub(super) fn distinct_files(&mut self) -> Vec<PathBuf> {
        let mut seen = std::collections::BTreeSet::new();
        self.files.drain(..).filter(|file| seen.insert(file.clone())).collect()
    }
}

/// The pose that a table's [`POSE_KEYS`] give.
pub(super) fn pose(table: &Table<'_>) -> Result<Pose, ImportError> {
    let angle = |key| table.or_default(key).map(Fx::to_radians);
    let rotation = Quat::from_angles(angle("heading_deg")?, angle("pitch_deg")?, angle("roll_deg")?);
    let pose = Pose::new(table.or_default("position")?, rotation);
    pose.validate().map_err(|invalid| table.invalid(&invalid))?;
    Ok(pose)
}
