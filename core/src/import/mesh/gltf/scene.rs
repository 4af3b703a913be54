//! Flattening a glTF scene's hierarchy.

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::document::{Document, Skin};
use super::item;
use super::node::{of_matrix, rotation};
use crate::import::mesh::Selection;
use crate::import::mesh::selection::Verdict;
use crate::import::mesh::transform::Transform;
use crate::import::{ImportError, limits};
use crate::math::{Fx, Quat, Vec3};
use gltf::json::{Index, Node, Root};
use std::collections::BTreeMap;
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
    let parents = if document.skins.is_empty() { BTreeMap::new() } else { parents(root) };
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
        let transform = within(&parent, document.transforms[index.value()])?;
        if let (Some(mesh), Verdict::Read) = (node.mesh, verdict) {
            item(&root.meshes, mesh, "mesh")?;
            if let Some(skin) = document.skins.get(&index.value()) {
                let (place, ancestors) = bind_pose(document, buffers, &parents, skin)?;
                spend(ancestors)?;
                instances.push((mesh.value(), within(&Transform::IDENTITY, place)?));
            } else if let Some(&accessors) = document.instancing.get(&index.value()) {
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
    let parents = parents(root);
    Ok((0..root.nodes.len()).filter(|node| !parents.contains_key(node)).map(|node| Index::new(node as u32)).collect())
}

/// The parent of each node that has one.
fn parents(root: &Root) -> BTreeMap<usize, usize> {
    let nodes = root.nodes.iter().enumerate();
    nodes.flat_map(|(parent, node)| node.children.iter().flatten().map(move |child| (child.value(), parent))).collect()
}

/// Where a skinned mesh goes, and how many nodes that took to find. Its own node does not count: in the bind pose every
/// joint moves it alike, so the first speaks for all.
fn bind_pose(
    document: &Document<'_>,
    buffers: &Buffers<'_>,
    parents: &BTreeMap<usize, usize>,
    skin: &Skin,
) -> Result<(Option<Transform>, usize), ImportError> {
    let nodes = &document.root.nodes;
    item(nodes, skin.first_joint, "node")?;
    let inverse_binds = skin.inverse_binds.map(|matrices| Accessor::open(buffers, matrices, 16)).transpose()?;
    let mut place = match inverse_binds.filter(|matrices| matrices.count > 0) {
        Some(matrices) => of_matrix(matrices.stored(0)),
        None => Some(Transform::IDENTITY),
    };
    let mut ancestors = 0;
    for node in std::iter::successors(Some(skin.first_joint.value()), |node| parents.get(node).copied()) {
        ancestors += 1;
        if ancestors > nodes.len() {
            return Err(ImportError::new(format!("node {node} is its own ancestor")));
        }
        place = document.transforms[node].zip(place).and_then(|(outer, inner)| outer.after(&inner));
    }
    Ok((place, ancestors))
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
        let turn = self.rotations.as_ref().map_or(Some(Quat::IDENTITY), |all| rotation(all.stored(copy)))?;
        Transform::new(vector(&self.translations, Vec3::ZERO)?, turn, vector(&self.scales, Vec3::splat(Fx::ONE))?)
    }
}
