//! From a scene's nodes to baked content.

use crate::values::fixed_pose;
use crate::{Outcome, rules};
use godot::classes::FileAccess;
use godot::prelude::*;
use rewheel_core::import::{MemoryFiles, Model, SceneBuilder};
use std::path::{Path, PathBuf};

/// Collects a scenario's tables. It logs nothing, since the editor asks it for configuration warnings too.
#[derive(GodotClass)]
#[class(tool, init, base = RefCounted)]
pub struct RewheelBaker {
    scene: Option<SceneBuilder>,
    /// `res://` or `user://`, or nothing for a path of the system. The scenario's paths are below it.
    root: String,
    path: PathBuf,
    /// The first thing that went wrong.
    #[var]
    error: GString,
    #[var]
    warnings: PackedStringArray,
}

/// Reads a file, and all that it names. Loading says which of them is missing.
fn fetch(files: &mut MemoryFiles, root: &str, path: &Path) {
    let mut waiting = vec![path.to_owned()];
    while let Some(path) = waiting.pop() {
        let name = format!("{root}{}", path.to_string_lossy().replace('\\', "/"));
        if FileAccess::file_exists(&name) {
            files.insert(&path, FileAccess::get_file_as_bytes(&name).as_slice());
            waiting.extend(files.missing_for(&path));
        }
    }
}

#[godot_api]
impl RewheelBaker {
    /// Begins with the scenario file at `path`, or with `text` in its place unless that is empty.
    #[func]
    fn begin(&mut self, path: String, text: String) {
        let (root, below) = path.split_at(path.find("://").map_or(0, |scheme| scheme + 3));
        let mut files = MemoryFiles::default();
        if text.is_empty() {
            fetch(&mut files, root, below.as_ref());
        } else {
            files.insert(below, text.as_bytes());
        }
        self.root = root.into();
        self.path = below.into();
        self.scene = self.noted(SceneBuilder::new(files, below).map_err(Into::into));
    }

    /// How the scenario must name a file of the project.
    #[func]
    fn path_to(&self, path: String) -> String {
        let Some(below) = path.strip_prefix(&self.root).filter(|_| !self.root.is_empty()) else { return path };
        "../".repeat(self.path.components().count().saturating_sub(1)) + below
    }

    /// Adds a table. With `faces`, three corners for each triangle, it gets a mesh's `file`.
    #[func]
    fn add(&mut self, node: String, list: String, pose: Transform3D, keys: String, faces: PackedVector3Array) {
        let mut add = || -> Outcome {
            let Some(scene) = &mut self.scene else { return Ok(()) };
            if faces.is_empty() {
                scene.add(&node, &list, fixed_pose(pose)?, &keys);
            } else {
                let corners = Vec::from_iter(faces.as_slice().iter().map(Vector3::to_array));
                let mesh = Model::from_slices(&corners, &Vec::from_iter(0..corners.len() as u32))?;
                scene.add_mesh(&node, &list, fixed_pose(pose)?, &keys, &mesh);
            }
            Ok(())
        };
        let outcome = add().map_err(|error| format!("{node}: {error}").into());
        self.noted(outcome);
    }

    /// The scenario and all that it names, as bytes by their paths.
    #[func]
    fn get_files(&mut self) -> VarDictionary {
        self.fetch_named_files();
        let mut files = VarDictionary::new();
        for (path, bytes) in self.scene.as_ref().map(SceneBuilder::files).unwrap_or_default().iter() {
            files.set(path.to_string_lossy().as_ref(), &PackedByteArray::from(bytes).to_variant());
        }
        files
    }

    /// Gives the fields of a `RewheelScenario`; or nothing, and `error` says why.
    #[func]
    fn bake(&mut self, rules: Array<Gd<Node>>) -> VarDictionary {
        self.fetch_named_files();
        let Some(scene) = self.scene.as_ref().filter(|_| self.error.is_empty()) else { return VarDictionary::new() };
        let loaded = rules::game_of(&rules).and_then(|game| Ok(scene.load(&game)?));
        let Some(scenario) = self.noted(loaded) else { return VarDictionary::new() };
        self.warnings = scenario.warnings.iter().map(|warning| GString::from(&warning.to_string())).collect();
        vdict! {
            "bytes" => &PackedByteArray::from(scenario.rulebook().bake()),
            "ticks" => scenario.ticks,
            "cars" => scenario.bodies.len() as i64,
            "content" => scenario.definitions.hash().to_string(),
        }
    }
}

impl RewheelBaker {
    fn noted<T>(&mut self, outcome: Outcome<T>) -> Option<T> {
        if let Err(error) = &outcome
            && self.error.is_empty()
        {
            self.error = GString::from(&error.to_string());
        }
        outcome.ok()
    }

    fn fetch_named_files(&mut self) {
        if let Some(scene) = &mut self.scene {
            for path in scene.files().missing_for(&self.path) {
                fetch(scene.files_mut(), &self.root, &path);
            }
        }
    }
}
