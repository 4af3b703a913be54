//! The bytes behind a glTF file: in its GLB container, in data URIs or in files beside it.

use super::item;
use crate::import::{ImportError, file, limits};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use gltf::json::buffer::View;
use gltf::json::{Index, Root};
use percent_encoding::percent_decode_str;
use std::cell::{Cell, OnceCell, RefCell};
use std::format;
use std::path::{Path, PathBuf};
use std::vec::Vec;

/// Loads each buffer when it is first needed, so that a missing one which holds only images or animation stops nothing.
pub(super) struct Buffers<'a> {
    pub(super) root: &'a Root,
    binary: Option<&'a [u8]>,
    folder: &'a Path,
    loaded: Vec<OnceCell<Result<Vec<u8>, ImportError>>>,
    bytes_left: Cell<u64>,
    /// The files that have been read.
    pub(super) files: RefCell<Vec<PathBuf>>,
}

impl<'a> Buffers<'a> {
    pub(super) fn new(root: &'a Root, binary: Option<&'a [u8]>, folder: &'a Path) -> Self {
        let loaded = std::vec![OnceCell::new(); root.buffers.len()];
        Self { root, binary, folder, loaded, bytes_left: Cell::new(limits::MESH_BYTES), files: RefCell::default() }
    }

    /// The bytes of a view, and its stride if it has one.
    pub(super) fn view(&self, index: Index<View>) -> Result<(&[u8], Option<usize>), ImportError> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let buffer = match &item(&self.root.buffers, view.buffer, "buffer")?.uri {
            Some(uri) => {
                self.loaded[view.buffer.value()].get_or_init(|| self.load(uri)).as_ref().map_err(Clone::clone)?
            }
            None => self.binary.ok_or_else(|| ImportError::new(format!("buffer {} has no data", view.buffer)))?,
        };
        let bytes = || {
            let start = usize::try_from(view.byte_offset.unwrap_or_default().0).ok()?;
            buffer.get(start..)?.get(..usize::try_from(view.byte_length.0).ok()?)
        };
        let cut = || ImportError::new(format!("buffer view {index} ends past its buffer; is a file cut short?"));
        Ok((bytes().ok_or_else(cut)?, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0)))
    }

    fn load(&self, uri: &str) -> Result<Vec<u8>, ImportError> {
        if let Some((header, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
            if !header.ends_with(";base64") {
                return Ok(percent_decode_str(data).collect());
            }
            let decoded = STANDARD_NO_PAD.decode(data.trim_end_matches('='));
            return decoded.map_err(|error| ImportError::new(format!("an embedded buffer is not base64: {error}")));
        }
        if uri.contains("://") {
            return Err(ImportError::new("a buffer is at a URL, which is never fetched; put it beside the file"));
        }
        // Some exporters forget to escape the name.
        let as_written = file::beside(self.folder, uri);
        let unescaped = || file::beside(self.folder, &percent_decode_str(uri).decode_utf8_lossy());
        let path = if file::exists(&as_written) { as_written } else { unescaped() };
        let bytes = file::read(&path, self.bytes_left.get())?;
        self.files.borrow_mut().push(path);
        self.bytes_left.set(self.bytes_left.get() - bytes.len() as u64);
        Ok(bytes)
    }
}
