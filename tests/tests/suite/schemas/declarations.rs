//! Reads structs and enums, with their documentation, from source that rustfmt has laid out.

use std::collections::BTreeMap;
use std::path::Path;

/// A field of a struct, or a variant of an enum.
#[derive(Clone, Default)]
pub struct Member {
    pub name: String,
    pub about: String,
    /// A field's type. A name that begins with `..` stands for another struct's fields.
    pub kind: String,
    pub default: Option<String>,
    /// `low, high, "unit"`.
    pub range: Option<String>,
}

#[derive(Clone, Default)]
pub struct Declaration {
    pub is_enum: bool,
    pub members: Vec<Member>,
}

pub type Declarations = BTreeMap<String, Declaration>;

/// The public ones in a folder and those below it, but for the frozen copies.
pub fn in_folder(folder: &Path, found: &mut Declarations) {
    let mut paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    for path in paths {
        if path.is_dir() && !path.ends_with("frozen") {
            in_folder(&path, found);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            found.extend(in_text(&std::fs::read_to_string(path).unwrap(), "pub "));
        }
    }
}

pub fn in_text(text: &str, visibility: &str) -> Declarations {
    let mut found = Declarations::new();
    let mut open: Option<(String, Declaration)> = None;
    let mut about = Vec::new();
    for line in text.lines().map(str::trim).filter(|line| !line.starts_with("#[")) {
        if let Some(words) = line.strip_prefix("///") {
            about.push(words.trim());
            continue;
        }
        let about = std::mem::take(&mut about).join(" ").replace("[`", "`").replace("`]", "`");
        let head = line.strip_prefix(visibility).and_then(|head| head.strip_suffix(" {")?.split_once(' '));
        if let Some((keyword @ ("struct" | "enum"), name)) = head {
            open = Some((name.into(), Declaration { is_enum: keyword == "enum", members: Vec::new() }));
        } else if line == "}" {
            found.extend(open.take());
        } else if let Some((_, declaration)) = &mut open {
            declaration.members.extend(member(line, about));
        }
    }
    found
}

fn member(line: &str, about: String) -> Option<Member> {
    let line = line.trim_start_matches("pub ").trim_end_matches(',');
    let (name, rest) = line.split_once(": ").unwrap_or((line, ""));
    let is_name = !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || "_.".contains(letter));
    let (rest, range) = rest.split_once(" => ").map_or((rest, None), |(rest, range)| (rest, Some(range)));
    let (kind, default) = rest.split_once(" = ").map_or((rest, None), |(kind, default)| (kind, Some(default)));
    is_name.then(|| Member {
        name: name.into(),
        about,
        kind: kind.into(),
        default: default.map(Into::into),
        range: range.map(Into::into),
    })
}
