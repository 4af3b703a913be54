//! Flattening a glTF scene's hierarchy.

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::document::Document;
use super::item;
use crate::import::mesh::selection::Verdict;
use crate::import::mesh::transform::Transform;
use crate::import::mesh::{Selection, vertex};
use crate::import::{ImportError, limits};
use crate::math::{Fx, Quat, Vec3};
use gltf::json::{Index, Node, Root};
use std::format;
use std::vec::Vec;

/// Every selected use of a mesh in the file's scene, in the file's order: the mesh's index, and where it goes.
pub(super) fn instances(
    document: &Document<'_>,
    buffers: &Buffers<'_>,
    selection: &Selection,
) -> Result<Vec<(usize, Transform)>, ImportError> {
    let root = &document.root;
    if root.nodes.is_empty() {
        return Ok((0..root.meshes.len()).map(|mesh| (mesh, Transform::IDENTITY)).collect());
    }
    let mut budget = limits::NODES;
    let mut spend = |nodes: usize| {
        let over =
            || ImportError::new(format!("has more than {} nodes and instances, which is the limit", limits::NODES));
        budget.checked_sub(nodes).map(|left| budget = left).ok_or_else(over)
    };
    let verdicts: Vec<_> =
        root.nodes.iter().map(|node| selection.judge(name(root, node).unwrap_or_default())).collect();
    let tops = top_nodes(root)?;
    spend(tops.len())?;
    let mut waiting: Vec<_> =
        tops.into_iter().rev().map(|top| (top, Transform::IDENTITY, selection.root(), 0)).collect();
    let mut instances = Vec::new();
    while let Some((index, parent, verdict, depth)) = waiting.pop() {
        let node = item(&root.nodes, index, "node")?;
        if depth >= root.nodes.len() {
            return Err(ImportError::new(format!("node {index} is its own ancestor")));
        }
        let verdict = verdict.max(verdicts[index.value()]);
        if verdict == Verdict::LeftOut {
            continue;
        }
        let within = |parent: &Transform, local: Option<Transform>| {
            let unusable = || ImportError::new(format!("node {index} is moved or scaled beyond the world's range"));
            local.and_then(|local| parent.after(&local)).ok_or_else(unusable)
        };
        let transform = within(&parent, local_transform(node))?;
        if let (Some(mesh), Verdict::Read) = (node.mesh, verdict) {
            item(&root.meshes, mesh, "mesh")?;
            if let Some(&accessors) = document.instancing.get(&index.value()) {
                let copies = Copies::open(buffers, accessors)?;
                spend(copies.count)?;
                for copy in 0..copies.count {
                    instances.push((mesh.value(), within(&transform, copies.transform(copy))?));
                }
            } else {
                instances.push((mesh.value(), transform));
            }
        }
        let children = node.children.as_deref().unwrap_or_default();
        spend(children.len())?;
        waiting.extend(children.iter().rev().map(|&child| (child, transform, verdict, depth + 1)));
    }
    Ok(instances)
}

/// A node's name, or else its mesh's.
pub(super) fn name<'a>(root: &'a Root, node: &'a Node) -> Option<&'a str> {
    node.name.as_deref().or_else(|| root.get(node.mesh?)?.name.as_deref())
}

/// The nodes of the file's scene; in a file without scenes, those that have no parent.
fn top_nodes(root: &Root) -> Result<Vec<Index<Node>>, ImportError> {
    if !root.scenes.is_empty() {
        return Ok(item(&root.scenes, root.scene.unwrap_or(Index::new(0)), "scene")?.nodes.clone());
    }
    let children = root.nodes.iter().flat_map(|node| node.children.iter().flatten());
    let children: std::collections::BTreeSet<_> = children.map(Index::value).collect();
    Ok((0..root.nodes.len()).filter(|node| !children.contains(node)).map(|node| Index::new(node as u32)).collect())
}

fn local_transform(node: &Node) -> Option<Transform> {
    let vector = |parts: [f32; 3]| vertex(parts.map(f64::from)).ok();
    if let Some(matrix) = node.matrix {
        let [x, y, z, origin] = [0, 4, 8, 12].map(|at| vector([matrix[at], matrix[at + 1], matrix[at + 2]]));
        return Some(Transform { axes: [x?, y?, z?], origin: origin? });
    }
    let rotation = rotation(node.rotation.unwrap_or_default().0.map(f64::from))?;
    Transform::new(vector(node.translation.unwrap_or_default())?, rotation, vector(node.scale.unwrap_or([1.0; 3]))?)
}

fn rotation([x, y, z, w]: [f64; 4]) -> Option<Quat> {
    let [Vec3 { x, y, z }, Vec3 { x: w, .. }] = [vertex([x, y, z]).ok()?, vertex([w; 3]).ok()?];
    Some(Quat { x, y, z, w }.normalized())
}

/// The copies of a mesh that one node makes.
struct Copies<'a> {
    translations: Option<Accessor<'a>>,
    rotations: Option<Accessor<'a>>,
    scales: Option<Accessor<'a>>,
    count: usize,
}

impl<'a> Copies<'a> {
    fn open(
        buffers: &'a Buffers<'_>,
        accessors: [Option<Index<gltf::json::Accessor>>; 3],
    ) -> Result<Self, ImportError> {
        let open = |part: usize, width| accessors[part].map(|index| Accessor::open(buffers, index, width)).transpose();
        let (translations, rotations, scales) = (open(0, 3)?, open(1, 4)?, open(2, 3)?);
        let count = [&translations, &rotations, &scales].into_iter().flatten().map(|accessor| accessor.count).min();
        Ok(Self { translations, rotations, scales, count: count.unwrap_or(1) })
    }

    fn transform(&self, copy: usize) -> Option<Transform> {
        let vector =
            |all: &Option<Accessor<'_>>, default| all.as_ref().map_or(Some(default), |all| all.element(copy).ok());
        let turn = self.rotations.as_ref().map_or(Some(Quat::IDENTITY), |all| rotation(all.rotation(copy)))?;
        Transform::new(vector(&self.translations, Vec3::ZERO)?, turn, vector(&self.scales, Vec3::splat(Fx::ONE))?)
    }
}
