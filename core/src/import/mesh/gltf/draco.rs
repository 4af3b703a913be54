//! Primitives that are compressed with `KHR_draco_mesh_compression`.

use super::Geometry;
use super::accessor::{self, Accessor};
use super::buffers::Buffers;
use crate::import::{ImportError, limits};
use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};
use gltf::json::accessor::ComponentType;
use gltf::json::buffer::View;
use gltf::json::mesh::Mode;
use gltf::json::{self, Index};
use std::format;
use std::vec::Vec;

/// Where a primitive's data is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Source {
    pub(super) view: Index<View>,
    /// Draco's id of the attribute that holds the positions.
    pub(super) positions: u32,
}

/// A primitive as a buffer would hold it uncompressed.
pub(super) struct Decoded {
    positions: Vec<u8>,
    indices: Vec<u8>,
}

pub(super) fn decode(buffers: &Buffers<'_>, source: Source) -> Result<Decoded, ImportError> {
    let broken = |why: &dyn std::fmt::Display| {
        ImportError::new(format!("the Draco data in buffer view {} cannot be decoded: {why}", source.view))
    };
    let limits = DecodeLimits::default()
        .with_max_faces(limits::TRIANGLES as u64)
        .with_max_points(limits::VERTICES as u64)
        .with_max_decoded_bytes(buffers.bytes_left());
    let mut encoded = DecoderBuffer::new(buffers.view(source.view)?.0).with_limits(limits);
    let mut mesh = Mesh::new();
    MeshDecoder::new().decode(&mut encoded, &mut mesh).map_err(|error| broken(&error))?;
    // Attributes that are passed over took their time too.
    let bytes_of = |attribute| mesh.attribute(attribute).buffer().data().len() as u64;
    let copied_positions = size_of::<[f32; 3]>() as u64 * mesh.num_points() as u64;
    buffers.spend((0..mesh.num_attributes()).map(bytes_of).sum::<u64>() + copied_positions)?;

    let positions = mesh.attribute_by_unique_id(source.positions).filter(|found| found.num_components() == 3);
    let positions = positions.ok_or_else(|| broken(&"it has no positions"))?.read_f32s(mesh.num_points(), 3);
    Ok(Decoded {
        positions: positions.into_iter().flat_map(f32::to_le_bytes).collect(),
        indices: mesh.faces().as_flattened().iter().flat_map(|corner| corner.0.to_le_bytes()).collect(),
    })
}

impl Decoded {
    /// `positions` is the accessor that describes them.
    pub(super) fn geometry(&self, positions: &json::Accessor) -> Geometry<'_> {
        Geometry {
            mode: Mode::Triangles,
            positions: Accessor::packed(&self.positions, ComponentType::F32, 3, accessor::full_scale(positions)),
            indices: Some(Accessor::packed(&self.indices, ComponentType::U32, 1, 1)),
        }
    }
}
