//! How a path is written in a report.

use core::fmt::{self, Display};
use serde::ser::{Serialize, SerializeMap, Serializer};
use std::path::Path;
use std::string::String;
use std::{format, string::ToString};

/// A stranger's path as text. Unlike [`Path::display`], it never gives two paths the same text.
///
/// A name that is not UTF-8, or has a character that could break a line or steer a terminal, is shown in quotes with
/// escapes: `"lap-\xFF.rwr"`. Serialised, it is the key `file`, with any UTF-8 name just as it is. Any other name is
/// quoted there too, and has its bytes in `file_hex`.
#[derive(Clone, Copy, Debug)]
pub struct FileName<'a>(pub &'a Path);

impl Display for FileName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_unsafe =
            |letter: char| letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        // A name that begins with a quote is quoted too, or it could pass for the escaped form of another.
        match self.0.to_str().filter(|name| !name.starts_with('"') && !name.contains(is_unsafe)) {
            Some(name) => f.pad(name),
            None => f.pad(&format!("{:?}", self.0)),
        }
    }
}

impl Serialize for FileName<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        if let Some(name) = self.0.to_str() {
            map.serialize_entry("file", name)?;
        } else {
            let hex: String = self.0.as_os_str().as_encoded_bytes().iter().map(|byte| format!("{byte:02x}")).collect();
            map.serialize_entry("file", &self.to_string())?;
            map.serialize_entry("file_hex", &hex)?;
        }
        map.end()
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use std::collections::BTreeSet;
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    #[test]
    fn no_two_names_read_the_same() {
        let names: [&[u8]; 9] =
            [b"a\xff", b"a\xfe", "a\u{fffd}".as_bytes(), br"a\xFF", br#""a\xFF""#, b"a\n", br"a\n", b"a", b"A"];
        let names = names.map(|name| FileName(Path::new(OsStr::from_bytes(name))));
        assert_eq!(BTreeSet::from(names.map(|name| name.to_string())).len(), names.len());
        assert_eq!(BTreeSet::from(names.map(|name| serde_json::to_string(&name).unwrap())).len(), names.len());
        assert_eq!(serde_json::to_value(names[0]).unwrap()["file_hex"], "61ff");
        assert_eq!(serde_json::to_value(names[5]).unwrap(), serde_json::json!({ "file": "a\n" }));
    }
}
