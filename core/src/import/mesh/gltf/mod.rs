//! glTF and GLB, through the `gltf` crate's schema.
//!
//! Only what makes geometry is looked at, so that nothing about textures, lights or animation can stop a file. The
//! crate's accessor readers panic on bad offsets and cannot read quantised positions, so those are ours.

mod accessor;
mod buffers;
mod container;
mod document;
mod draco;
mod meshopt;
mod node;
mod scene;

use super::{FILE_RANGE, Model, Selection, check_size, missing_vertex, transform};
use crate::import::{ImportError, file, limits};
use crate::world::Edition;
use accessor::Accessor;
use buffers::Buffers;
use document::Document;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Index, Root};
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::format;
use std::path::Path;
use std::string::String;
use std::vec::Vec;
use transform::Transform;

/// The files in which a glTF file keeps its buffers, each as it is written and with its escapes undone.
pub(in crate::import) fn buffer_files(bytes: &[u8]) -> Vec<String> {
    let Ok(document) = Document::parse(bytes, Edition::NEWEST) else { return Vec::new() };
    let uris = document.root.buffers.iter().filter_map(|buffer| buffer.uri.as_deref());
    let names = uris.filter(|uri| !uri.starts_with("data:") && !uri.contains("://"));
    names.flat_map(|uri| [uri.into(), percent_encoding::percent_decode_str(uri).decode_utf8_lossy().into()]).collect()
}

pub(super) fn load(path: &Path, selection: &Selection, edition: Edition) -> Result<Model, ImportError> {
    let bytes = file::read(path, limits::MESH_BYTES)?;
    let document = Document::parse(&bytes, edition)?;
    let root = &document.root;
    let buffers = Buffers::new(&document, path.parent().unwrap_or(path));
    let instances = scene::instances(&document, &buffers, selection)?;

    // Instances multiply, so the whole is counted before any of it is built.
    let sizes = root.meshes.iter().map(|mesh| {
        let sizes = mesh.primitives.iter().filter_map(|primitive| TrianglePrimitive::of(root, primitive));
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
    // Each compressed primitive is decoded once, however often it is placed.
    let mut decoded = BTreeMap::new();
    for (mesh, transform) in &instances {
        for (number, primitive) in root.meshes[*mesh].primitives.iter().enumerate() {
            let Some(patch) = TrianglePrimitive::of(root, primitive) else { continue };
            let material = primitive.material.map(|index| index.value()).filter(|&index| index < root.materials.len());
            let mut append = || {
                let geometry = match document.draco.get(&[*mesh, number]) {
                    None => patch.open(&buffers)?,
                    Some(&source) => match decoded.entry(source) {
                        Entry::Occupied(known) => known.into_mut(),
                        Entry::Vacant(new) => new.insert(draco::decode(&buffers, source)?),
                    }
                    .geometry(item(&root.accessors, patch.positions, "accessor")?),
                };
                geometry.append_to(&mut model, transform, material)
            };
            append().map_err(|error| match error.file {
                Some(_) => error,
                None => ImportError::new(format!("mesh {mesh}: {}", error.cause)),
            })?;
        }
    }
    model.buffer_files = buffers.files.take();
    Ok(model)
}

/// A primitive that is made of triangles.
struct TrianglePrimitive {
    mode: Mode,
    positions: Index<gltf::json::Accessor>,
    indices: Option<Index<gltf::json::Accessor>>,
    position_count: usize,
    corner_count: usize,
}

impl TrianglePrimitive {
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
        triangles_of(self.mode, self.corner_count)
    }

    fn vertices(&self) -> usize {
        self.position_count.min(self.corner_count)
    }

    fn open<'a>(&self, buffers: &'a Buffers<'_>) -> Result<Geometry<'a>, ImportError> {
        let positions = Accessor::open(buffers, self.positions, 3)?;
        let indices = self.indices.map(|indices| Accessor::open(buffers, indices, 1)).transpose()?;
        Ok(Geometry { mode: self.mode, positions, indices })
    }
}

fn triangles_of(mode: Mode, corners: usize) -> usize {
    if mode == Mode::Triangles { corners / 3 } else { corners.saturating_sub(2) }
}

/// The numbers of a [`TrianglePrimitive`].
struct Geometry<'a> {
    mode: Mode,
    positions: Accessor<'a>,
    indices: Option<Accessor<'a>>,
}

impl Geometry<'_> {
    fn append_to(&self, model: &mut Model, transform: &Transform, material: Option<usize>) -> Result<(), ImportError> {
        let Self { positions, indices, .. } = self;
        let corner_count = indices.as_ref().unwrap_or(positions).count;
        let triangle_count = triangles_of(self.mode, corner_count);
        let vertex_count = positions.count.min(corner_count);
        // Compressed data may hold more than its accessors say.
        check_size(model.triangles.len() + triangle_count, model.vertices.len() + vertex_count)?;
        let index = |corner: usize| indices.as_ref().map_or(corner as u32, |indices| indices.index(corner));
        let place = |index: usize| {
            if index >= positions.count {
                return Err(missing_vertex(index, positions.count));
            }
            let position = positions.element(index)?;
            let placed = transform.apply(position).filter(|placed| placed.largest() <= FILE_RANGE);
            placed.ok_or_else(|| transform::outside_the_world(index))
        };
        // Many primitives may share one large list of positions; each then takes only those that it uses.
        let shared = positions.count > corner_count;
        let vertices = (0..vertex_count).map(|at| place(if shared { index(at) as usize } else { at }));
        let triangles = (0..triangle_count).map(|at| {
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
