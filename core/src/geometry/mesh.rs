//! Triangle meshes, and what is baked from them.

use super::triangle::{Paint, RealEdges, bounds_of, normal_of};
use super::{Bounds, Tree, Triangle};
use crate::Invalid;
use crate::math::{PackedVec3, Pose, Vec3};
use alloc::vec::Vec;
use alloc::{format, vec};

/// Of the triangles that share one edge, only so many are compared with each other.
const MOST_ON_AN_EDGE: usize = 8;

/// Fixed triangles in the world's own coordinates, solid from both sides and wound either way.
///
/// Triangles are neighbours when they share two vertex indices, and only neighbours are known to join smoothly: so
/// weld the vertices, and put tiles that touch into one mesh.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "trimesh")]
pub struct Mesh {
    /// In m.
    pub vertices: Vec<Vec3>,
    /// Indices into `vertices`. A triangle without area is ignored.
    pub triangles: Vec<[u32; 3]>,
    /// The surface of each triangle.
    pub surfaces: Vec<u8>,
}

impl Mesh {
    /// A mesh that is all of one surface.
    pub fn new(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>, surface: u8) -> Self {
        Self { vertices, surfaces: vec![surface; triangles.len()], triangles }
    }

    pub(super) fn validate(&self, check_surface: impl Fn(u8) -> Result<(), Invalid>) -> Result<(), Invalid> {
        Invalid::each("vertices", &self.vertices, |vertex| vertex.validate("", Pose::RANGE, "m"))?;
        let count = self.vertices.len();
        Invalid::each("triangles", &self.triangles, |corners| {
            match corners.iter().find(|&&at| at as usize >= count) {
                Some(missing) => Err(Invalid::new("", format!("uses vertex {missing}, but there are only {count}"))),
                None => Ok(()),
            }
        })?;
        Invalid::unless(self.surfaces.len() == self.triangles.len(), "surfaces", "must have one entry a triangle")?;
        Invalid::each("surfaces", &self.surfaces, |&surface| check_surface(surface))
    }

    #[inline(always)]
    pub(super) fn corner_places(&self, triangle: u32) -> [&Vec3; 3] {
        let [a, b, c] = self.triangles[triangle as usize];
        [&self.vertices[a as usize], &self.vertices[b as usize], &self.vertices[c as usize]]
    }

    #[inline(always)]
    fn corners(&self, triangle: u32) -> [Vec3; 3] {
        let [a, b, c] = self.corner_places(triangle);
        [*a, *b, *c]
    }

    #[inline(always)]
    fn bounds(&self, triangle: u32) -> Bounds {
        bounds_of(&self.corners(triangle))
    }

    /// Keeps those of some triangles that overlap `bounds`. With no branch for each, their corners are fetched from
    /// memory side by side.
    pub(super) fn keep_overlapping(&self, bounds: &Bounds, triangles: &mut Vec<u32>) {
        let mut kept = 0;
        for index in 0..triangles.len() {
            let triangle = triangles[index];
            triangles[kept] = triangle;
            kept += usize::from(self.bounds(triangle).overlaps(bounds));
        }
        triangles.truncate(kept);
    }
}

/// What is baked from a [`Mesh`] on loading.
#[derive(Clone, Debug)]
pub(super) struct MeshIndex {
    /// Triangles with a real edge are marked.
    pub(super) tree: Tree,
    /// Zero for a triangle without area.
    normals: Vec<PackedVec3<30>>,
    real_edges: Vec<RealEdges>,
}

impl MeshIndex {
    pub(super) fn new(mesh: &Mesh) -> Self {
        let count = mesh.triangles.len();
        let normal = |triangle| PackedVec3::new(normal_of(&mesh.corners(triangle)).unwrap_or_default());
        let normals: Vec<_> = (0..count as u32).map(normal).collect();
        let has_area = |triangle: u32| normals[triangle as usize] != PackedVec3::default();
        let mut tree = Tree::new(count, |triangle| has_area(triangle).then(|| mesh.bounds(triangle)));
        let real_edges = find_real_edges(mesh, &normals);
        tree.mark(|triangle| !real_edges[triangle as usize].is_smooth());
        Self { tree, normals, real_edges }
    }

    pub(super) fn has_real_edge(&self, triangle: u32) -> bool {
        !self.real_edges[triangle as usize].is_smooth()
    }

    #[inline(always)]
    pub(super) fn triangle(&self, mesh: &Mesh, triangle: u32) -> Triangle {
        let corners = mesh.corners(triangle);
        let index = triangle as usize;
        Triangle {
            bounds: bounds_of(&corners),
            corners,
            normal: self.normals[index].get(),
            real_edges: self.real_edges[index],
            paint: Paint::Plain(mesh.surfaces[index]),
        }
    }
}

/// One triangle's side of an edge.
#[derive(Clone, Copy, Default)]
struct HalfEdge {
    /// The lower index first.
    vertices: [u32; 2],
    /// 3 · triangle + edge.
    number: u32,
}

/// In the order of their two vertices, which brings neighbours together.
fn sorted_half_edges(mesh: &Mesh, normals: &[PackedVec3<30>]) -> Vec<HalfEdge> {
    let all = || {
        let with_area = (0..).zip(&mesh.triangles).filter(|&(at, _)| normals[at as usize] != PackedVec3::default());
        with_area.flat_map(|(triangle, corners): (u32, _)| {
            [0, 1, 2].map(|edge| {
                let from = corners[edge];
                let to = corners[(edge + 1) % 3];
                HalfEdge { vertices: [from.min(to), from.max(to)], number: 3 * triangle + edge as u32 }
            })
        })
    };
    // A counting sort by the first vertex leaves only short runs to compare.
    let mut places = vec![0_u32; mesh.vertices.len()];
    all().for_each(|edge| places[edge.vertices[0] as usize] += 1);
    let count = places.iter_mut().fold(0, |before, place| before + core::mem::replace(place, before));
    let mut edges = vec![HalfEdge::default(); count as usize];
    all().for_each(|edge| {
        let place = &mut places[edge.vertices[0] as usize];
        edges[*place as usize] = edge;
        *place += 1;
    });
    for run in edges.chunk_by_mut(|a, b| a.vertices[0] == b.vertices[0]) {
        run.sort_unstable_by_key(|edge| u64::from(edge.vertices[1]) << 32 | u64::from(edge.number));
    }
    edges
}

fn find_real_edges(mesh: &Mesh, normals: &[PackedVec3<30>]) -> Vec<RealEdges> {
    let edges = sorted_half_edges(mesh, normals);
    let mut real_edges = vec![RealEdges::ALL; normals.len()];
    for shared in edges.chunk_by(|a, b| a.vertices == b.vertices) {
        let sides = || shared.iter().take(MOST_ON_AN_EDGE).map(|edge| (edge.number / 3, edge.number as usize % 3));
        for (triangle, edge) in sides() {
            let corners = mesh.corners(triangle);
            let normal = normals[triangle as usize].get();
            for (other, other_edge) in sides().filter(|&(other, _)| other != triangle) {
                let far_corner = mesh.corners(other)[(other_edge + 2) % 3];
                real_edges[triangle as usize].join(&corners, normal, edge, far_corner, normals[other as usize].get());
            }
        }
    }
    real_edges
}
