//! Wavefront OBJ: its vertices, faces, and the names of its objects, groups and materials.
//!
//! A first pass checks the limits and lists the names, so that a file that is too large is refused before it takes
//! memory. A second reads the geometry. Texture coordinates, normals, colours and material files are never read, so a
//! fault in those stops nothing.
//!
//! No crate does the parsing. Far from the origin a level needs `f64`, which `tobj` has only as a feature, and that
//! feature would change the type of every number in a game's own use of `tobj`.

mod batch;
pub(super) mod lines;
mod statements;

use super::selection::Verdict;
use super::{Model, Selection, check_size, missing_vertex, vertex};
use crate::import::error::excerpt;
use crate::import::{ImportError, limits};
use crate::world::Edition;
use batch::Batch;
use statements::Statements;
use std::collections::BTreeSet;
use std::format;
use std::path::Path;
use std::string::{String, ToString};
use std::vec::Vec;

/// A new batch starts at every this many faces. It decides the order of [`Model::vertices`], so it cannot change.
const FACES_PER_BATCH: usize = 1 << 14;

pub(super) fn load(path: &Path, selection: &Selection, edition: Edition) -> Result<Model, ImportError> {
    let model = read_names(path, edition)?;
    read_geometry(path, selection, edition, model).map_err(|error| find_faulty_line(path).err().unwrap_or(error))
}

/// Adds the selected faces to a model that has the file's names.
fn read_geometry(path: &Path, selection: &Selection, edition: Edition, mut model: Model) -> Result<Model, ImportError> {
    let mut statements = Statements::open(path)?;
    let mut positions = Vec::new();
    let mut batch = Batch::default();
    let mut faces = 0_usize;
    let mut material = None;
    let mut object = selection.root();
    let mut group = selection.root();
    while let Some((keyword, rest)) = statements.next()? {
        let unreadable = |advice: &str| {
            let statement = format!("{keyword} {rest}");
            ImportError::new(format!("`{}` cannot be read: {advice}", excerpt(statement.trim())))
        };
        match keyword {
            "v" | "V" => match parse_position(rest) {
                Some(position) => positions.push(position),
                None => return Err(unreadable("a vertex needs three numbers").on_line(statements.line)),
            },
            "f" | "F" if object.max(group) == Verdict::Read && words(rest).next().is_some() => {
                faces += 1;
                if faces.is_multiple_of(FACES_PER_BATCH) && !batch.is_empty() {
                    batch.move_into(&mut model, &positions, material)?;
                }
                if batch.add_face(parse_corners(rest), positions.len()).is_err() {
                    return Err(unreadable("a face needs the numbers of its vertices").on_line(statements.line));
                }
            }
            "o" | "O" => {
                object = selection.judge(name_in(rest, edition));
                group = selection.root();
            }
            "g" | "G" => {
                let verdicts = group_names(name_in(rest, edition)).map(|name| selection.judge(name));
                group = verdicts.fold(selection.root(), Verdict::max);
            }
            _ if is_usemtl(keyword) => {
                // The names are sorted. An empty one is not among them, and stands for no material.
                let next = model.materials.binary_search_by(|name| name.as_str().cmp(name_in(rest, edition))).ok();
                if next != material && !batch.is_empty() {
                    batch.move_into(&mut model, &positions, material)?;
                }
                material = next;
            }
            _ => {}
        }
    }
    batch.move_into(&mut model, &positions, material)?;
    Ok(model)
}

/// A vertex's first three words, which may have decimal commas.
fn parse_position(rest: &str) -> Option<[f64; 3]> {
    let parse = |number: &str| number.parse().or_else(|_| number.replace(',', ".").parse()).ok();
    // Spaces beyond ASCII also part numbers, so three words may hold a weight or a colour as well.
    let mut numbers = words(rest).take(3).flat_map(str::split_whitespace);
    let position: [f64; 3] = [parse(numbers.next()?)?, parse(numbers.next()?)?, parse(numbers.next()?)?];
    match numbers.collect::<Vec<_>>()[..] {
        [] | [_, _, _] => Some(position),
        [weight] => parse(weight).filter(|&weight| weight != 0.0).map(|weight| unweighted(position, weight)),
        _ => None,
    }
}

#[expect(clippy::float_arithmetic, reason = "IEEE 754 division gives the same bits everywhere")]
fn unweighted(position: [f64; 3], weight: f64) -> [f64; 3] {
    position.map(|part| part / weight)
}

/// The vertex number of each of a face's corners, which are written `vertex/texture/normal`.
fn parse_corners(rest: &str) -> impl Iterator<Item = Result<i64, core::num::ParseIntError>> {
    let vertices = words(rest).map(|word| word.split_once('/').map_or(word, |(vertex, _)| vertex));
    vertices.flat_map(str::split_whitespace).map(str::parse)
}

/// Checks the limits, and gives an empty model with the file's names.
fn read_names(path: &Path, edition: Edition) -> Result<Model, ImportError> {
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
            "o" | "O" => nodes.extend([name_in(rest, edition).to_string()]),
            "g" | "G" => nodes.extend(group_names(name_in(rest, edition)).map(String::from)),
            "surf" => has_curves = true,
            _ if is_usemtl(keyword) => materials.extend([name_in(rest, edition).to_string()]),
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
fn find_faulty_line(path: &Path) -> Result<(), ImportError> {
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

/// The rest of a statement without a comment after it. Its `#` follows a space, and no digit follows it,
/// since 3ds Max names its materials `Material #25`.
fn name_in(rest: &str, edition: Edition) -> &str {
    let begins_a_comment = |&(at, _): &(usize, &str)| {
        rest[..at].ends_with(char::is_whitespace) && !rest[at + 1..].starts_with(|next: char| next.is_ascii_digit())
    };
    match rest.match_indices('#').find(begins_a_comment) {
        Some((at, _)) if edition.import_rules().strips_comments_from_obj_names => rest[..at].trim_end(),
        _ => rest,
    }
}

/// `g a b` puts faces in two groups, but some programs mean one name with a space.
fn group_names(rest: &str) -> impl Iterator<Item = &str> {
    rest.split_whitespace().chain([rest])
}

fn is_usemtl(keyword: &str) -> bool {
    keyword.eq_ignore_ascii_case("usemtl")
}
