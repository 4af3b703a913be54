//! Buffer views that are compressed with `EXT_meshopt_compression` or `KHR_meshopt_compression`.

use gltf::json::{Buffer, Index};
use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde::Deserialize;
use std::vec;
use std::vec::Vec;

const DAMAGED: &str = "its data is damaged; export the file again";
const WRONG_SHAPE: &str = "its count or stride does not suit its mode; export the file again";

/// The extension's keys on a buffer view.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Stream {
    pub(super) buffer: Index<Buffer>,
    #[serde(default)]
    pub(super) byte_offset: u64,
    pub(super) byte_length: u64,
    byte_stride: u16,
    count: u32,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Exponential,
    Quaternion,
    /// For normals or colours.
    #[serde(other)]
    Other,
}

impl Stream {
    pub(super) fn decoded_bytes(&self) -> u64 {
        u64::from(self.count) * u64::from(self.byte_stride)
    }

    pub(super) fn decode(&self, encoded: &[u8]) -> Result<Vec<u8>, &'static str> {
        /// No stream packs more bytes than this into one, so a count beyond it is refused before it takes memory.
        const BEST_RATIO: u64 = 1024;
        if self.decoded_bytes() > encoded.len() as u64 * BEST_RATIO {
            return Err(DAMAGED);
        }
        if self.mode == Mode::Attributes { self.attributes(encoded) } else { self.indices(encoded) }
    }

    fn attributes(&self, encoded: &[u8]) -> Result<Vec<u8>, &'static str> {
        let stride = usize::from(self.byte_stride);
        if !(4..=256).contains(&stride) || !stride.is_multiple_of(4) {
            return Err(WRONG_SHAPE);
        }
        let mut bytes = vec![0; self.decoded_bytes() as usize];
        vertexcodec::decode_vertex_buffer(&mut bytes, self.count as usize, stride, encoded).or(Err(DAMAGED))?;
        match self.filter {
            Filter::None => Ok(bytes),
            Filter::Exponential => {
                let mut words: Vec<_> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
                vertexfilter::decode_filter_exp(&mut words);
                Ok(words.into_iter().flat_map(u32::to_le_bytes).collect())
            }
            Filter::Quaternion if stride == 8 => {
                let mut parts: Vec<_> = bytes.as_chunks().0.iter().copied().map(i16::from_le_bytes).collect();
                vertexfilter::decode_filter_quat(&mut parts);
                Ok(parts.into_iter().flat_map(i16::to_le_bytes).collect())
            }
            Filter::Quaternion => Err(WRONG_SHAPE),
            Filter::Other => Err("its filter is not one for geometry"),
        }
    }

    fn indices(&self, encoded: &[u8]) -> Result<Vec<u8>, &'static str> {
        let is_triangles = self.mode == Mode::Triangles;
        if !matches!(self.byte_stride, 2 | 4) || is_triangles && !self.count.is_multiple_of(3) {
            return Err(WRONG_SHAPE);
        }
        let mut indices = vec![0_u32; self.count as usize];
        let decode = if is_triangles { indexcodec::decode_index_buffer } else { indexcodec::decode_index_sequence };
        decode(&mut indices, encoded).or(Err(DAMAGED))?;
        Ok(match self.byte_stride {
            2 => indices.into_iter().flat_map(|index| (index as u16).to_le_bytes()).collect(),
            _ => indices.into_iter().flat_map(u32::to_le_bytes).collect(),
        })
    }
}
