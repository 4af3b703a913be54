//! The statements of an OBJ file, one at a time, in whatever encoding it has.

use crate::import::{ImportError, file, limits, text};
use std::boxed::Box;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::string::String;
use std::vec::Vec;

/// Room for a polygon with the most corners, each with three long indices.
const LONGEST_STATEMENT: usize = 64 * limits::POLYGON_CORNERS;

pub(super) struct Statements {
    source: Box<dyn BufRead>,
    bytes: Vec<u8>,
    text: String,
    /// The line on which the last statement ended.
    pub(super) line: usize,
}

impl Statements {
    pub(super) fn open(path: &Path) -> Result<Self, ImportError> {
        let mut source = BufReader::with_capacity(1 << 16, file::open(path, limits::MESH_BYTES)?.0);
        let start = source.fill_buf().map_err(|error| file::unreadable(path, &error))?;
        // The usual file is streamed, so that one past a limit is refused before it takes memory.
        let source: Box<dyn BufRead> = if start.contains(&0) || has_lone_return(start) {
            Box::new(Cursor::new(text::read(path, limits::MESH_BYTES)?))
        } else {
            Box::new(source)
        };
        Ok(Self { source, bytes: Vec::new(), text: String::new(), line: 0 })
    }

    /// The next statement's keyword and the rest of it. Lines that end in `\` are joined.
    pub(super) fn next(&mut self) -> Result<Option<(&str, &str)>, ImportError> {
        self.bytes.clear();
        loop {
            let room = (LONGEST_STATEMENT - self.bytes.len()) as u64;
            let read = self.source.by_ref().take(room).read_until(b'\n', &mut self.bytes);
            match read.map_err(|error| ImportError::new(std::format!("cannot be read: {error}")))? {
                0 if self.bytes.is_empty() => return Ok(None),
                0 => break,
                _ => self.line += 1,
            }
            if self.bytes.len() >= LONGEST_STATEMENT {
                return Err(ImportError::new("this line is too long for an OBJ file").on_line(self.line));
            }
            self.bytes.truncate(self.bytes.trim_ascii_end().len());
            match &mut self.bytes[..] {
                // A comment may well end in a Windows path.
                [b'#', ..] => break,
                [.., last @ b'\\'] => *last = b' ',
                _ => break,
            }
        }
        let statement = match str::from_utf8(&self.bytes) {
            Ok(statement) => statement,
            Err(_) => {
                self.text = text::decode(&self.bytes[..]).map_err(|error| error.on_line(self.line))?;
                &self.text
            }
        };
        let statement = statement.trim_start_matches('\u{feff}').trim();
        let (keyword, rest) = statement.split_once([' ', '\t']).unwrap_or((statement, ""));
        Ok(Some((keyword, rest.trim_start())))
    }
}

fn has_lone_return(bytes: &[u8]) -> bool {
    bytes.windows(2).any(|pair| pair[0] == b'\r' && !matches!(pair[1], b'\n' | b'\r'))
}
