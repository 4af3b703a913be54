//! A scenario that is put together from an engine's scene.

use super::decimals::decimal;
use super::{ImportError, MemoryFiles, Model, Scenario, text};
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::world::game::Game;
use core::fmt::Write;
use std::format;
use std::path::{Path, PathBuf};
use std::string::{String, ToString};
use std::vec::Vec;

/// Adds an engine's nodes to a scenario, each as one of its tables. The result is ordinary files, so it has the same
/// keys, checks and bits as a scenario that was written by hand.
///
/// ```
/// use rewheel_core::import::{MemoryFiles, Model, SceneBuilder};
/// use rewheel_core::math::Pose;
/// use rewheel_core::world::game::Game;
///
/// let mut files = MemoryFiles::default();
/// files.insert("yard.toml", "physics = 2".as_bytes());
/// let mut scene = SceneBuilder::new(files, "yard.toml")?;
/// let ground = Model::from_slices(&[[-50.0, 0.0, -50.0], [50.0, 0.0, -50.0], [0.0, 0.0, 50.0]], &[0_u32, 1, 2])?;
/// scene.add_mesh("Yard/Ground", "mesh", Pose::IDENTITY, "surface = 'grass'", &ground);
/// scene.add("Yard/Car", "car", Pose::IDENTITY, "model = 'coupe'");
/// assert_eq!(scene.load(&Game::default())?.world()?.cars().count(), 1);
///
/// scene.add("Yard/Crate", "box", Pose::IDENTITY, "size = [1, 1, 1]\nmass = -5");
/// assert!(scene.load(&Game::default()).unwrap_err().to_string().starts_with("Yard/Crate: "));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[doc(alias = "bake")]
pub struct SceneBuilder {
    files: MemoryFiles,
    path: PathBuf,
    text: String,
    line_count: usize,
    /// The first line of each table, with the node that it came from.
    nodes: Vec<(usize, String)>,
}

impl SceneBuilder {
    /// Begins with the scenario at `path` among `files`. Lists that nodes will add to must be written there as
    /// `[[car]]`, not as `car = [...]`, which TOML lets nobody extend.
    pub fn new(files: MemoryFiles, path: impl Into<PathBuf>) -> Result<Self, ImportError> {
        let path = path.into();
        let text = files.in_place_of_the_disk(|| text::read(&path, super::limits::TOML_BYTES))? + "\n";
        Ok(Self { files, path, line_count: text.lines().count(), text, nodes: Vec::new() })
    }

    /// The files that tables can name, by paths from the scenario's folder. Add to them at any time.
    pub fn files_mut(&mut self) -> &mut MemoryFiles {
        &mut self.files
    }

    /// Adds a table to a list, such as `car`, `box`, `compound.part` or `course.checkpoint`. `keys` are its keys as
    /// TOML, but for those of the pose. Errors and warnings about it begin with `node`.
    ///
    /// A pose at the origin writes no `position`, so in a race such a car takes its place on the grid.
    pub fn add(&mut self, node: &str, list: &str, pose: Pose, keys: &str) {
        let table = format!("\n[[{list}]]\n{}{keys}\n", pose_keys(pose));
        self.nodes.push((self.line_count + 1, node.into()));
        self.line_count += table.lines().count();
        self.text += &table;
    }

    /// The same with a `file` key for a mesh's triangles, in a list such as `mesh` or `hull`.
    pub fn add_mesh(&mut self, node: &str, list: &str, pose: Pose, keys: &str, mesh: &Model) {
        let name = format!("node-{}.obj", self.nodes.len());
        self.files.insert(self.path.with_file_name(&name), obj_text(mesh).into_bytes());
        self.add(node, list, pose, &format!("file = '{name}'\nup = 'y'\nscale = 1\n{keys}"));
    }

    /// The scenario's file as it is now, with all the others. Written to a folder, `rewheel` reads them.
    pub fn files(&self) -> MemoryFiles {
        let mut files = self.files.clone();
        files.insert(&self.path, self.text.as_bytes());
        files
    }

    /// Loads those files.
    pub fn load(&self, game: &Game) -> Result<Scenario, ImportError> {
        let mut scenario = self.files().load_scenario(&self.path, game).map_err(|error| self.blame_node(error))?;
        scenario.warnings = scenario.warnings.into_iter().map(|warning| self.blame_node(warning)).collect();
        Ok(scenario)
    }

    fn blame_node(&self, error: ImportError) -> ImportError {
        let is_in_scenario = error.file.as_deref().is_some_and(|file| is_same_file(file, &self.path));
        let line = error.line.filter(|_| is_in_scenario).unwrap_or(0);
        match self.nodes[..self.nodes.partition_point(|(first_line, _)| *first_line <= line)].last() {
            Some((_, node)) => ImportError::new(error.cause).in_file(node.as_ref()),
            None => error,
        }
    }
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    super::memory::without_dots(one) == super::memory::without_dots(other)
}

/// Keys with their default are left out, so that a table can have a position of its own, or have no pitch.
fn pose_keys(pose: Pose) -> String {
    let mut keys = String::new();
    if pose.position != Vec3::ZERO {
        let [x, y, z] = <[Fx; 3]>::from(pose.position).map(Fx::to_f64);
        keys = format!("position = [{x}, {y}, {z}]\n");
    }
    for (key, angle) in ["heading_deg", "pitch_deg", "roll_deg"].into_iter().zip(angles(pose.rotation.normalized())) {
        // An engine's 32-bit rotation is no finer than this, and right angles come out exact.
        let degrees = decimal(angle.to_f64().to_degrees(), 4);
        if !matches!(&*degrees, "0" | "-0") {
            let _ = writeln!(keys, "{key} = {degrees}");
        }
    }
    keys
}

/// With the nose straight up, any heading serves. The roll is therefore whatever that heading and the pitch leave.
fn angles(rotation: Quat) -> [Fx; 3] {
    let [heading, pitch, _] = rotation.to_angles();
    let left = (Quat::from_angles(heading, pitch, Fx::ZERO).inverse() * rotation).basis().x;
    [heading, pitch, left.y.atan2(left.x)]
}

fn obj_text(mesh: &Model) -> String {
    let mut text = String::new();
    for &vertex in mesh.vertices() {
        let [x, y, z] = <[Fx; 3]>::from(vertex).map(|part| part.to_f64().to_string());
        let _ = writeln!(text, "v {x} {y} {z}");
    }
    for triangle in mesh.triangles() {
        let [a, b, c] = triangle.map(|corner| corner + 1);
        let _ = writeln!(text, "f {a} {b} {c}");
    }
    text
}
