//! The bytes behind a glTF file: in its GLB container, in data URIs or in files beside it.

use super::document::Document;
use super::{item, meshopt};
use crate::import::{ImportError, file, limits};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use gltf::json::buffer::View;
use gltf::json::{Buffer, Index, Root};
use percent_encoding::percent_decode_str;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::format;
use std::path::{Path, PathBuf};
use std::vec::Vec;

type LazyBytes = OnceCell<Result<Vec<u8>, ImportError>>;

/// Loads each buffer when it is first needed, so that a missing one which holds only images or animation stops nothing.
pub(super) struct Buffers<'a> {
    pub(super) root: &'a Root,
    binary: Option<&'a [u8]>,
    folder: &'a Path,
    loaded: Vec<LazyBytes>,
    /// By index, the views that meshopt has compressed.
    compressed: BTreeMap<usize, (&'a meshopt::Stream, LazyBytes)>,
    bytes_left: Cell<u64>,
    /// The files that have been read.
    pub(super) files: RefCell<Vec<PathBuf>>,
}

impl<'a> Buffers<'a> {
    pub(super) fn new(document: &'a Document<'a>, folder: &'a Path) -> Self {
        Self {
            root: &document.root,
            binary: document.binary,
            folder,
            loaded: std::vec![OnceCell::new(); document.root.buffers.len()],
            compressed: document.meshopt.iter().map(|(&view, stream)| (view, (stream, OnceCell::new()))).collect(),
            bytes_left: Cell::new(limits::MESH_BYTES),
            files: RefCell::default(),
        }
    }

    /// The bytes of a view, and its stride if it has one.
    pub(super) fn view(&self, index: Index<View>) -> Result<(&[u8], Option<usize>), ImportError> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let bytes = match self.compressed.get(&index.value()) {
            Some((stream, decoded)) => {
                decoded.get_or_init(|| self.decode(index, stream)).as_ref().map_err(Clone::clone)?
            }
            None => self.part(index, view.buffer, view.byte_offset.unwrap_or_default().0, view.byte_length.0)?,
        };
        Ok((bytes, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0)))
    }

    fn part(&self, view: Index<View>, buffer: Index<Buffer>, start: u64, length: u64) -> Result<&[u8], ImportError> {
        let whole = match &item(&self.root.buffers, buffer, "buffer")?.uri {
            Some(uri) => self.loaded[buffer.value()].get_or_init(|| self.load(uri)).as_ref().map_err(Clone::clone)?,
            None => self.binary.ok_or_else(|| ImportError::new(format!("buffer {buffer} has no data")))?,
        };
        let bytes = || whole.get(usize::try_from(start).ok()?..)?.get(..usize::try_from(length).ok()?);
        bytes()
            .ok_or_else(|| ImportError::new(format!("buffer view {view} ends past its buffer; is a file cut short?")))
    }

    fn decode(&self, view: Index<View>, stream: &meshopt::Stream) -> Result<Vec<u8>, ImportError> {
        let encoded = self.part(view, stream.buffer, stream.byte_offset, stream.byte_length)?;
        self.spend(stream.decoded_bytes())?;
        let broken = |why| ImportError::new(format!("buffer view {view} is compressed with meshopt, and {why}"));
        stream.decode(encoded).map_err(broken)
    }

    /// How much more may be loaded or decoded.
    pub(super) fn bytes_left(&self) -> u64 {
        self.bytes_left.get()
    }

    pub(super) fn spend(&self, bytes: u64) -> Result<(), ImportError> {
        let over =
            || ImportError::new(format!("decodes to more than {} bytes, which is the limit", limits::MESH_BYTES));
        self.bytes_left.set(self.bytes_left().checked_sub(bytes).ok_or_else(over)?);
        Ok(())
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
        let bytes = file::read(&path, self.bytes_left())?;
        self.files.borrow_mut().push(path);
        self.spend(bytes.len() as u64)?;
        Ok(bytes)
    }
}
