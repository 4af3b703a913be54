//! The lines of an OBJ file, which is how a modelling program exports a curve.

use super::statements::Statements;
use super::{parse_corners, parse_position};
use crate::import::ImportError;
use crate::import::mesh::{missing_vertex, vertex};
use crate::math::Vec3;
use std::collections::BTreeMap;
use std::format;
use std::path::Path;
use std::vec::Vec;

/// A vertex of a line, and the line of the file that gives it.
pub(in crate::import) type Point = (usize, Vec3);

/// Whether a file has lines and no faces.
pub(in crate::import) fn has_only_lines(path: &Path) -> Result<bool, ImportError> {
    let mut statements = Statements::open(path)?;
    let mut has_lines = false;
    while let Some((keyword, _)) = statements.next()? {
        match keyword {
            "f" | "F" => return Ok(false),
            "l" | "L" => has_lines = true,
            _ => {}
        }
    }
    Ok(has_lines)
}

/// Each unbroken line in a file of at most so many vertices. One that is closed ends with its first point again.
pub(in crate::import) fn load_lines(path: &Path, most_vertices: usize) -> Result<Vec<Vec<Point>>, ImportError> {
    let mut statements = Statements::open(path)?;
    let mut points: Vec<Point> = Vec::new();
    let mut neighbours = Neighbours::new();
    while let Some((keyword, rest)) = statements.next()? {
        let mut read = || match keyword {
            "v" | "V" if points.len() == most_vertices => {
                Err(ImportError::new(format!("has more than {most_vertices} vertices, which is the limit")))
            }
            "v" | "V" => {
                let position = parse_position(rest).ok_or_else(|| ImportError::new("a vertex needs three numbers"))?;
                vertex(position).map(Some)
            }
            "l" | "L" => join(rest, points.len(), &mut neighbours).map(|()| None),
            _ => Ok(None),
        };
        let position = read().map_err(|error| error.on_line(statements.line))?;
        points.extend(position.map(|position| (statements.line, position)));
    }
    // Open lines first, each from an end. What then remains is closed.
    let ends = neighbours.iter().filter(|(_, next)| next.len() == 1).map(|(&end, _)| end);
    let starts: Vec<usize> = ends.chain(neighbours.keys().copied()).collect();
    let lines = starts.into_iter().map(|start| walk(start, &mut neighbours)).filter(|line| line.len() > 1);
    Ok(lines.map(|line| line.into_iter().map(|index| points[index]).collect()).collect())
}

/// By vertex, those that it is joined to; first the one that a statement leads on to.
type Neighbours = BTreeMap<usize, Vec<usize>>;

fn join(statement: &str, vertices: usize, neighbours: &mut Neighbours) -> Result<(), ImportError> {
    let mut before = None;
    for number in parse_corners(statement) {
        let number = number.or(Err(ImportError::new("a line needs the numbers of its vertices")))?;
        let index = usize::try_from(if number < 0 { number + vertices as i64 } else { number - 1 }).ok();
        let to = index.filter(|&index| index < vertices).ok_or_else(|| missing_vertex(number, vertices))?;
        let Some(from) = before.replace(to).filter(|&from| from != to) else { continue };
        if !neighbours.entry(from).or_default().contains(&to) {
            neighbours.entry(from).or_default().insert(0, to);
            neighbours.entry(to).or_default().push(from);
        }
        if let Some(fork) = [from, to].into_iter().find(|end| neighbours[end].len() > 2) {
            return Err(ImportError::new(format!("the line forks at vertex {}; a track has no branches", fork + 1)));
        }
    }
    Ok(())
}

/// Follows a line from a vertex, and takes it out of `neighbours`.
fn walk(start: usize, neighbours: &mut Neighbours) -> Vec<usize> {
    let mut line = std::vec![start];
    let mut here = start;
    while let Some(&next) = neighbours.get(&here).and_then(|all| all.first()) {
        for [from, to] in [[here, next], [next, here]] {
            neighbours.entry(from).or_default().retain(|&other| other != to);
        }
        line.push(next);
        here = next;
    }
    line
}
