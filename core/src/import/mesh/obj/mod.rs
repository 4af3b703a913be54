//! Wavefront OBJ, through `tobj`.
//!
//! `tobj` reports no lines, forgets a material's name when the material file is missing, and stops at faults in texture
//! coordinates, normals and colours. So a first pass counts and lists what the file holds, and `tobj` is then fed only
//! the statements that make geometry.

mod statements;

use super::selection::Verdict;
use super::{Model, Selection, check_size, missing_vertex, polygon, vertex};
use crate::import::error::excerpt;
use crate::import::{ImportError, limits};
use statements::Statements;
use std::collections::{BTreeMap, BTreeSet};
use std::format;
use std::io::{self, BufRead, Read};
use std::path::Path;
use std::string::{String, ToString};
use std::vec::Vec;

/// `tobj` holds about 100 bytes for each face until its group ends, so groups are ended after this many.
const FACES_PER_GROUP: usize = 1 << 14;

pub(super) fn load(path: &Path, selection: &Selection) -> Result<Model, ImportError> {
    let mut model = survey(path)?;
    let materials: BTreeMap<String, usize> = model.materials.iter().cloned().zip(0..).collect();
    let mut feed = Feed::new(Statements::open(path)?, selection);
    let options = tobj::LoadOptions { ignore_points: true, ignore_lines: true, ..Default::default() };
    let loaded = tobj::load_obj_buf(&mut feed, &options, |_| Ok((Vec::new(), materials.clone().into_iter().collect())));
    let (groups, _) = loaded.map_err(|error| {
        let unread = || ImportError::new(format!("`{}` cannot be read: {error}", excerpt(feed.statement.trim())));
        first_fault(path).err().unwrap_or_else(|| unread().on_line(feed.statements.line))
    })?;
    for tobj::Model { mesh, .. } in groups {
        let vertices = mesh.positions.as_chunks().0.iter().map(|&position| vertex(position));
        let vertices: Vec<_> =
            vertices.collect::<Result<_, _>>().map_err(|error| first_fault(path).err().unwrap_or(error))?;
        let (mut triangles, mut rest) = (Vec::new(), &mesh.indices[..]);
        // No arities are listed if all are 3.
        let mut arities = mesh.face_arities.iter();
        while let Some((corners, later)) = rest.split_at_checked(arities.next().map_or(3, |&arity| arity as usize)) {
            polygon::triangulate(corners, &vertices, &mut triangles);
            rest = later;
        }
        model.append(vertices, triangles, mesh.material_id)?;
    }
    Ok(model)
}

/// Checks the limits, and gives an empty model with the file's names.
fn survey(path: &Path) -> Result<Model, ImportError> {
    let mut statements = Statements::open(path)?;
    let (mut triangles, mut vertices, mut has_curves) = (0, 0, false);
    let (mut materials, mut nodes) = (BTreeSet::new(), BTreeSet::new());
    while let Some((keyword, rest)) = statements.next()? {
        match keyword {
            "v" | "V" => vertices += 1,
            "f" | "F" => {
                let corners = words(rest).count();
                if corners > limits::POLYGON_CORNERS {
                    let cause = format!("a face has {corners} corners; the limit is {}", limits::POLYGON_CORNERS);
                    return Err(ImportError::new(cause).on_line(statements.line));
                }
                triangles += corners.saturating_sub(2);
            }
            "o" | "O" => nodes.extend([rest.to_string()]),
            "g" | "G" => nodes.extend(group_names(rest).map(String::from)),
            "surf" => has_curves = true,
            _ if is_usemtl(keyword) => materials.extend([rest.to_string()]),
            _ => {}
        }
        check_size(triangles, vertices)?;
        if materials.len() + nodes.len() > limits::NODES {
            return Err(ImportError::new(format!("has more than {} names, which is the limit", limits::NODES)));
        }
    }
    let named = |names: BTreeSet<String>| names.into_iter().filter(|name| !name.is_empty()).collect();
    let curves = has_curves.then(|| ImportError::new("its curved surfaces are left out; export them as polygons"));
    let warnings = curves.into_iter().collect();
    Ok(Model { materials: named(materials), nodes: named(nodes), warnings, ..Model::default() })
}

/// Reads a file that has failed once more, to find the line of a bad vertex or index.
fn first_fault(path: &Path) -> Result<(), ImportError> {
    let (mut statements, mut count) = (Statements::open(path)?, 0);
    while let Some((keyword, rest)) = statements.next()? {
        let fault = match keyword {
            "v" | "V" => {
                count += 1;
                let numbers: Vec<f64> = words(rest).map_while(|word| word.replace(',', ".").parse().ok()).collect();
                numbers.first_chunk().and_then(|&position| vertex(position).err())
            }
            "f" | "F" => words(rest)
                .filter_map(|word| word.split('/').next()?.parse::<i64>().ok())
                .find(|index| !(1..=count as u64).contains(&index.unsigned_abs()))
                .map(|index| missing_vertex(index, count)),
            _ => None,
        };
        fault.map_or(Ok(()), |fault| Err(fault.on_line(statements.line)))?;
    }
    Ok(())
}

fn words(rest: &str) -> impl Iterator<Item = &str> {
    rest.split_ascii_whitespace().take_while(|word| !word.starts_with('#'))
}

/// `g a b` puts faces in two groups, but some programs mean one name with a space.
fn group_names(rest: &str) -> impl Iterator<Item = &str> {
    rest.split_whitespace().chain([rest])
}

fn is_usemtl(keyword: &str) -> bool {
    keyword.eq_ignore_ascii_case("usemtl")
}

/// The file as `tobj` sees it.
struct Feed<'a> {
    statements: Statements,
    selection: &'a Selection,
    object: Verdict,
    group: Verdict,
    faces: usize,
    statement: String,
    consumed: usize,
}

impl<'a> Feed<'a> {
    fn new(statements: Statements, selection: &'a Selection) -> Self {
        let root = selection.root();
        // This makes it ask for the materials, once.
        let statement = "mtllib all\n".into();
        Self { statements, selection, object: root, group: root, faces: 0, statement, consumed: 0 }
    }

    /// Leaves `statement` empty only at the end of the file.
    fn advance(&mut self) -> Result<(), ImportError> {
        let out = &mut self.statement;
        out.clear();
        self.consumed = 0;
        while out.is_empty() {
            let Some((keyword, rest)) = self.statements.next()? else { return Ok(()) };
            match keyword {
                "v" | "V" => {
                    out.push('v');
                    words(rest).take(3).for_each(|word| out.extend([" ", word]));
                    if out.contains(',') {
                        *out = out.replace(',', ".");
                    }
                }
                "f" | "F" if self.object.max(self.group) == Verdict::Read && words(rest).next().is_some() => {
                    self.faces += 1;
                    out.push_str(if self.faces.is_multiple_of(FACES_PER_GROUP) { "g\nf" } else { "f" });
                    words(rest).for_each(|word| out.extend([" ", word.split_once('/').map_or(word, |parts| parts.0)]));
                }
                "o" | "O" => (self.object, self.group) = (self.selection.judge(rest), self.selection.root()),
                "g" | "G" => {
                    let verdicts = group_names(rest).map(|name| self.selection.judge(name));
                    self.group = verdicts.fold(self.selection.root(), Verdict::max);
                }
                // A name that is not among the materials stands for none.
                _ if is_usemtl(keyword) => out.extend(["usemtl ", if rest.is_empty() { "\0" } else { rest }]),
                _ => {}
            }
        }
        out.push('\n');
        Ok(())
    }
}

impl BufRead for Feed<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.consumed == self.statement.len() {
            self.advance().map_err(io::Error::other)?;
        }
        Ok(&self.statement.as_bytes()[self.consumed..])
    }

    fn consume(&mut self, bytes: usize) {
        self.consumed += bytes;
    }
}

impl Read for Feed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.fill_buf()?.read(buffer)?;
        self.consume(bytes);
        Ok(bytes)
    }
}
