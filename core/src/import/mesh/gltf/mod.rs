//! glTF and GLB, through the `gltf` crate's schema.
//!
//! Only what makes geometry is looked at, so that nothing about textures, lights or animation can stop a file. The
//! crate's accessor readers panic on bad offsets and cannot read quantised positions, so those are ours.

mod accessor;
mod buffers;
mod document;
mod scene;

use super::{FILE_RANGE, Model, Selection, check_size, missing_vertex, transform};
use crate::import::{ImportError, file, limits};
use accessor::Accessor;
use buffers::Buffers;
use document::Document;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Index, Root};
use std::format;
use std::path::Path;
use std::string::String;
use std::vec::Vec;
use transform::Transform;

pub(super) fn load(path: &Path, selection: &Selection) -> Result<Model, ImportError> {
    let bytes = file::read(path, limits::MESH_BYTES)?;
    let document = Document::parse(&bytes)?;
    let root = &document.root;
    let buffers = Buffers::new(root, document.binary.as_deref(), path.parent().unwrap_or(path));
    let instances = scene::instances(&document, &buffers, selection)?;

    // Instances multiply, so the whole is counted before any of it is built.
    let sizes = root.meshes.iter().map(|mesh| {
        let sizes = mesh.primitives.iter().filter_map(|primitive| Patch::of(root, primitive));
        sizes.fold([0_usize; 2], |[triangles, vertices], patch| {
            [triangles.saturating_add(patch.triangles().max(1)), vertices.saturating_add(patch.vertices())]
        })
    });
    let sizes: Vec<_> = sizes.collect();
    let total = |part: usize| instances.iter().fold(0_usize, |sum, (mesh, _)| sum.saturating_add(sizes[*mesh][part]));
    check_size(total(0), total(1))?;

    let names =
        |names: &mut dyn Iterator<Item = &Option<String>>| names.map(|name| name.clone().unwrap_or_default()).collect();
    let mut model = Model {
        materials: names(&mut root.materials.iter().map(|material| &material.name)),
        nodes: root.nodes.iter().filter_map(|node| scene::name(root, node)).map(String::from).collect(),
        warnings: document.warnings.clone(),
        ..Model::default()
    };
    for (mesh, transform) in &instances {
        for primitive in &root.meshes[*mesh].primitives {
            let Some(patch) = Patch::of(root, primitive) else { continue };
            let material = primitive.material.map(|index| index.value()).filter(|&index| index < root.materials.len());
            patch.append_to(&mut model, &buffers, transform, material).map_err(|error| match error.file {
                Some(_) => error,
                None => ImportError::new(format!("mesh {mesh}: {}", error.cause)),
            })?;
        }
    }
    model.buffer_files = buffers.files.take();
    Ok(model)
}

/// A primitive that is made of triangles.
struct Patch {
    mode: Mode,
    positions: Index<gltf::json::Accessor>,
    indices: Option<Index<gltf::json::Accessor>>,
    position_count: usize,
    corner_count: usize,
}

impl Patch {
    fn of(root: &Root, primitive: &Primitive) -> Option<Self> {
        let Checked::Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)) = primitive.mode else {
            return None;
        };
        let positions = *primitive.attributes.get(&Checked::Valid(Semantic::Positions))?;
        let count = |index| root.get(index).map_or(0, accessor::count);
        let (position_count, corner_count) = (count(positions), count(primitive.indices.unwrap_or(positions)));
        Some(Self { mode, positions, indices: primitive.indices, position_count, corner_count })
    }

    fn triangles(&self) -> usize {
        if self.mode == Mode::Triangles { self.corner_count / 3 } else { self.corner_count.saturating_sub(2) }
    }

    fn vertices(&self) -> usize {
        self.position_count.min(self.corner_count)
    }

    fn append_to(
        &self,
        model: &mut Model,
        buffers: &Buffers<'_>,
        transform: &Transform,
        material: Option<usize>,
    ) -> Result<(), ImportError> {
        let positions = Accessor::open(buffers, self.positions, 3)?;
        let indices = self.indices.map(|indices| Accessor::open(buffers, indices, 1)).transpose()?;
        let index = |corner: usize| indices.as_ref().map_or(corner as u32, |indices| indices.index(corner));
        let place = |index: usize| {
            if index >= self.position_count {
                return Err(missing_vertex(index, self.position_count));
            }
            let position = positions.element(index)?;
            let placed = transform.apply(position).filter(|placed| placed.largest() <= FILE_RANGE);
            placed.ok_or_else(|| transform::outside_the_world(index))
        };
        // Many primitives may share one large list of positions; each then takes only those that it uses.
        let shared = self.position_count > self.corner_count;
        let vertices = (0..self.vertices()).map(|at| place(if shared { index(at) as usize } else { at }));
        let triangles = (0..self.triangles()).map(|at| {
            let corners = match self.mode {
                Mode::TriangleStrip => [at, at + 1 + at % 2, at + 2 - at % 2],
                Mode::TriangleFan => [at + 1, at + 2, 0],
                _ => [3 * at, 3 * at + 1, 3 * at + 2],
            };
            corners.map(|corner| if shared { corner as u32 } else { index(corner) })
        });
        // A mirror turns the triangles inside out, which matters to a game that draws the model.
        let mirrored = transform.mirrors();
        let triangles = triangles.map(|[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] });
        model.append(vertices.collect::<Result<_, _>>()?, triangles, material)
    }
}

/// An item of one of the document's lists.
fn item<'a, T>(list: &'a [T], index: Index<T>, kind: &str) -> Result<&'a T, ImportError> {
    let missing = || ImportError::new(format!("refers to {kind} {index}, but has only {}", list.len()));
    list.get(index.value()).ok_or_else(missing)
}
