//! Numbers out of a glTF buffer: strided, sparse, and of any component type.

use super::buffers::Buffers;
use super::item;
use crate::import::ImportError;
use crate::import::mesh::vertex;
use crate::math::{Fx, Vec3};
use gltf::json::accessor::ComponentType;
use gltf::json::buffer::View;
use gltf::json::validation::{Checked, USize64};
use gltf::json::{self, Index};
use std::format;

/// An accessor whose every element is known to lie within its buffer.
pub(super) struct Accessor<'a> {
    pub(super) count: usize,
    /// `None` stands for all zeros.
    dense: Option<Column<'a>>,
    /// Which elements are replaced, in rising order, and by what.
    sparse: Option<[Column<'a>; 2]>,
    /// What an integer component is divided by.
    full_scale: i64,
}

pub(super) fn count(accessor: &json::Accessor) -> usize {
    size(accessor.count)
}

/// What an accessor's components are divided by.
pub(super) fn full_scale(accessor: &json::Accessor) -> i64 {
    match accessor.component_type {
        Checked::Valid(kind) if accessor.normalized => match kind.0 {
            ComponentType::I8 => i8::MAX.into(),
            ComponentType::U8 => u8::MAX.into(),
            ComponentType::I16 => i16::MAX.into(),
            ComponentType::U16 => u16::MAX.into(),
            ComponentType::U32 | ComponentType::F32 => 1,
        },
        _ => 1,
    }
}

fn size(number: USize64) -> usize {
    number.0.try_into().unwrap_or(usize::MAX)
}

impl<'a> Accessor<'a> {
    /// Opens an accessor that must have `width` components in each element.
    pub(super) fn open(
        buffers: &'a Buffers<'_>,
        index: Index<json::Accessor>,
        width: usize,
    ) -> Result<Self, ImportError> {
        let accessor = item(&buffers.root.accessors, index, "accessor")?;
        let broken = |why: &str| ImportError::new(format!("accessor {index} {why}"));
        let kind = match (accessor.component_type, accessor.type_) {
            (Checked::Valid(kind), Checked::Valid(shape)) if shape.multiplicity() == width => kind.0,
            _ => return Err(broken("has the wrong type for its use")),
        };
        let column = |view: Index<View>, offset: USize64, kind: ComponentType, width: usize, count: usize| {
            let (bytes, stride) = buffers.view(view)?;
            let stride = stride.unwrap_or(kind.size() * width);
            let length =
                count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(kind.size() * width));
            let bytes = bytes.get(size(offset)..).and_then(|bytes| bytes.get(..length));
            Ok::<_, ImportError>(Column {
                bytes: bytes.ok_or_else(|| broken("ends past its buffer view"))?,
                stride,
                kind,
                count,
            })
        };
        let offset = accessor.byte_offset.unwrap_or_default();
        let dense = accessor.buffer_view.map(|view| column(view, offset, kind, width, count(accessor))).transpose()?;
        let sparse =
            accessor.sparse.as_ref().map(|json::accessor::sparse::Sparse { count, indices, values, .. }| {
                let Checked::Valid(index_kind) = indices.component_type else {
                    return Err(broken("has sparse indices of the wrong type"));
                };
                Ok([
                    column(indices.buffer_view, indices.byte_offset, index_kind.0, 1, size(*count))?,
                    column(values.buffer_view, values.byte_offset, kind, width, size(*count))?,
                ])
            });
        Ok(Self { count: count(accessor), dense, sparse: sparse.transpose()?, full_scale: full_scale(accessor) })
    }

    /// Over elements of `width` components that lie side by side.
    pub(super) fn packed(bytes: &'a [u8], kind: ComponentType, width: usize, full_scale: i64) -> Self {
        let stride = kind.size() * width;
        let count = bytes.len() / stride;
        Self { count, dense: Some(Column { bytes, stride, kind, count }), sparse: None, full_scale }
    }

    /// The components of an element below `count`, as they are stored.
    pub(super) fn stored<const WIDTH: usize>(&self, element: usize) -> [f64; WIDTH] {
        let replaced = self.sparse.as_ref().and_then(|[indices, values]| Some((values, indices.find(element)?)));
        let place = replaced.or(self.dense.as_ref().map(|dense| (dense, element)));
        std::array::from_fn(|part| place.map_or(0.0, |(column, row)| column.at(row, part)))
    }

    pub(super) fn index(&self, element: usize) -> u32 {
        self.stored::<1>(element)[0] as u32
    }

    pub(super) fn element(&self, element: usize) -> Result<Vec3, ImportError> {
        let stored = vertex(self.stored(element))?;
        Ok(if self.full_scale == 1 { stored } else { (stored / self.full_scale as i32).max(Vec3::splat(-Fx::ONE)) })
    }
}

struct Column<'a> {
    bytes: &'a [u8],
    stride: usize,
    kind: ComponentType,
    count: usize,
}

impl Column<'_> {
    /// Every component type fits an `f64` exactly.
    fn at(&self, row: usize, part: usize) -> f64 {
        let bytes = &self.bytes[row * self.stride + part * self.kind.size()..];
        match self.kind {
            ComponentType::I8 => (bytes[0] as i8).into(),
            ComponentType::U8 => bytes[0].into(),
            ComponentType::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
            ComponentType::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            ComponentType::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            ComponentType::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        }
    }

    /// The row of a rising column that holds `wanted`.
    fn find(&self, wanted: usize) -> Option<usize> {
        let (mut low, mut high) = (0, self.count);
        while low < high {
            let middle = low.midpoint(high);
            match (self.at(middle, 0) as usize).cmp(&wanted) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Some(middle),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        None
    }
}
