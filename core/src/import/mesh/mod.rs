//! Triangle meshes from OBJ, glTF and GLB files or from a game's own buffers, placed and cleaned up.

mod builder;
mod gltf;
mod obj;
mod outline;
mod polygon;
mod selection;
mod transform;
mod warnings;
mod weld;

#[cfg(test)]
mod tests;

pub use builder::{CleanUp, MeshBuilder};
pub(super) use gltf::buffer_files;
pub(super) use obj::lines::{has_only_lines, load_lines};
pub(super) use outline::outermost;
pub use selection::Selection;
pub use transform::{Placement, Up};

use super::{ImportError, limits};
use crate::fx;
use crate::math::{Fx, Vec3};
use crate::world::Edition;
use std::format;
use std::path::{Path, PathBuf};
use std::string::String;
use std::vec::Vec;

/// Triangles as their author made them: in the file's own units and axes, with its node hierarchy flattened.
///
/// Add it to a [`MeshBuilder`] to drive on it, or take its [`Model::placed_vertices`] for a hull or a body to dent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Model {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    /// Each run of triangles with one material: where it ends, and the material's index.
    runs: Vec<(usize, Option<usize>)>,
    materials: Vec<String>,
    nodes: Vec<String>,
    buffer_files: Vec<PathBuf>,
    warnings: Vec<ImportError>,
}

/// How far a vertex may lie from a file's origin, in the file's units: enough for the whole world in millimetres.
const FILE_RANGE: Fx = fx!(500000000);

impl Model {
    /// The endings of the files that it reads.
    pub const EXTENSIONS: [&str; 3] = ["obj", "gltf", "glb"];

    /// Reads the selected nodes of an `.obj`, `.gltf` or `.glb` file, for physics 1.
    pub fn load(path: &Path, selection: &Selection) -> Result<Self, ImportError> {
        Self::load_in(path, selection, Edition::Physics1)
    }

    /// The same for any edition. From physics 2 on, a skinned mesh is placed by its skeleton, a node's transform keeps
    /// all its digits, and a comment is no part of a name in an OBJ file.
    pub fn load_in(path: &Path, selection: &Selection, edition: Edition) -> Result<Self, ImportError> {
        let read = || {
            let mut model = match &super::file::extension(path)[..] {
                "obj" => obj::load(path, selection, edition)?,
                "gltf" | "glb" => gltf::load(path, selection, edition)?,
                _ => return Err(ImportError::new("is no mesh that can be read; export it as .obj, .gltf or .glb")),
            };
            selection.check(&model.nodes)?;
            if model.triangles.is_empty() {
                let why = if *selection == Selection::default() { "" } else { " in the selected nodes" };
                return Err(ImportError::new(format!("has no triangles{why}")));
            }
            model.warnings.iter_mut().for_each(|warning| warning.file = Some(path.into()));
            Ok(model)
        };
        read().map_err(|error| error.in_file(path))
    }

    /// From a game's own buffers: `f32` or `f64` positions, and three indices for each triangle.
    pub fn from_slices<F, I>(positions: &[[F; 3]], indices: &[I]) -> Result<Self, ImportError>
    where
        F: Copy + Into<f64>,
        I: Copy + Into<u32>,
    {
        let (triangles, []) = indices.as_chunks::<3>() else {
            return Err(ImportError::new(format!("there are {} indices; give three for each triangle", indices.len())));
        };
        check_size(triangles.len(), positions.len())?;
        let vertices = positions.iter().map(|position| vertex(position.map(Into::into))).collect::<Result<_, _>>()?;
        let mut model = Self::default();
        model.append(vertices, triangles.iter().map(|corners| corners.map(Into::into)), None)?;
        Ok(model)
    }

    /// Its vertices, in the file's units and axes.
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// Its triangles, as indices into [`Model::vertices`].
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The names of the file's materials.
    pub fn materials(&self) -> &[String] {
        &self.materials
    }

    /// The names of the file's nodes, objects and groups, selected or not.
    pub fn nodes(&self) -> &[String] {
        &self.nodes
    }

    /// What was passed over while reading.
    pub fn warnings(&self) -> &[ImportError] {
        &self.warnings
    }

    /// The least and the greatest corner of the box around its triangles.
    pub fn bounds(&self) -> [Vec3; 2] {
        bounds(self.triangles.as_flattened().iter().map(|&corner| self.vertices[corner as usize]))
    }

    /// Its vertices in metres, placed. One outside the world's range is an error.
    pub fn placed_vertices(&self, placement: &Placement) -> Result<Vec<Vec3>, ImportError> {
        let place = placement.placer()?;
        self.vertices.iter().map(|&vertex| place(vertex)).collect()
    }

    /// Itself in metres, placed.
    pub fn placed(&self, placement: &Placement) -> Result<Self, ImportError> {
        Ok(Self { vertices: self.placed_vertices(placement)?, ..self.clone() })
    }

    /// The other files that its geometry came from.
    pub(super) fn buffer_files(&self) -> &[PathBuf] {
        &self.buffer_files
    }

    /// Adds triangles whose corners index the vertices that come with them.
    fn append(
        &mut self,
        mut vertices: Vec<Vec3>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
        material: Option<usize>,
    ) -> Result<(), ImportError> {
        let (first, count) = (self.vertices.len() as u32, vertices.len());
        for corners in triangles {
            if let Some(index) = corners.iter().find(|&&index| index as usize >= count) {
                return Err(missing_vertex(index, count));
            }
            self.triangles.push(corners.map(|index| first + index));
        }
        self.vertices.append(&mut vertices);
        self.runs.push((self.triangles.len(), material));
        Ok(())
    }
}

pub(super) fn bounds(points: impl IntoIterator<Item = Vec3>) -> [Vec3; 2] {
    let boxes = points.into_iter().map(|point| [point, point]);
    boxes.reduce(|[low, high], [point, _]| [low.min(point), high.max(point)]).unwrap_or_default()
}

fn vertex(position: [f64; 3]) -> Result<Vec3, ImportError> {
    match position.map(|part| Fx::from_f64(part).filter(|part| part.abs() <= FILE_RANGE)) {
        [Some(x), Some(y), Some(z)] => Ok(Vec3::new(x, y, z)),
        _ => Err(transform::outside_the_world(format_args!("{position:?}"))),
    }
}

fn missing_vertex(index: impl std::fmt::Display, count: usize) -> ImportError {
    ImportError::new(format!("a face uses vertex {index}, but there are only {count} vertices"))
}

fn check_size(triangles: usize, vertices: usize) -> Result<(), ImportError> {
    let over = |most: usize, what: &str| {
        Err(ImportError::new(format!("has more than {most} {what}, which is the limit; use a simpler mesh")))
    };
    if triangles > limits::TRIANGLES {
        over(limits::TRIANGLES, "triangles")
    } else if vertices > limits::VERTICES {
        over(limits::VERTICES, "vertices")
    } else {
        Ok(())
    }
}
