//! The JSON of a glTF file, cut down to what makes geometry.

use super::{container, draco, meshopt, node};
use crate::import::error::excerpt;
use crate::import::mesh::transform::Transform;
use crate::import::{ImportError, text};
use crate::world::Edition;
use gltf::json::{Accessor, Index, Node, Root};
use serde::Deserialize;
use serde_json::{Map, Value};
use std::collections::BTreeMap;
use std::format;
use std::string::String;
use std::vec::Vec;

const DRACO: &str = "KHR_draco_mesh_compression";
const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
const INSTANCING: &str = "EXT_mesh_gpu_instancing";
/// Parts of the names of extensions that we read, or that concern only looks.
const HARMLESS: [&str; 10] = [
    INSTANCING,
    DRACO,
    "_meshopt_compression",
    "KHR_mesh_quantization",
    "material",
    "texture",
    "light",
    "technique",
    "animation",
    "variants",
];

/// The lists that geometry is made from, and the keys of their items that it takes.
const GEOMETRY: [(&str, &[&str]); 7] = [
    ("accessors", &["bufferView", "byteOffset", "count", "componentType", "type", "normalized", "sparse"]),
    ("buffers", &["byteLength", "uri"]),
    ("bufferViews", &["buffer", "byteLength", "byteOffset", "byteStride"]),
    ("materials", &["name"]),
    ("meshes", &["name", "primitives"]),
    ("nodes", &["name", "children", "mesh", "matrix", "translation", "rotation", "scale"]),
    ("scenes", &["nodes"]),
];

type Json = Map<String, Value>;

pub(super) struct Document<'a> {
    pub(super) root: Root,
    /// A GLB file's own buffer.
    pub(super) binary: Option<&'a [u8]>,
    /// By node, its place in its parent; `None` if that is out of range.
    pub(super) transforms: Vec<Option<Transform>>,
    /// By node, the translations, rotations and scales of its instances.
    pub(super) instancing: BTreeMap<usize, [Option<Index<Accessor>>; 3]>,
    /// By node.
    pub(super) skins: BTreeMap<usize, Skin>,
    /// By mesh and primitive.
    pub(super) draco: BTreeMap<[usize; 2], draco::Source>,
    /// By buffer view.
    pub(super) meshopt: BTreeMap<usize, meshopt::Stream>,
    pub(super) warnings: Vec<ImportError>,
}

/// As much of a skin as places its mesh.
pub(super) struct Skin {
    pub(super) first_joint: Index<Node>,
    pub(super) inverse_binds: Option<Index<Accessor>>,
}

fn broken(why: impl std::fmt::Display) -> ImportError {
    ImportError::new(format!("is not a valid glTF 2.0 file: {why}"))
}

impl<'a> Document<'a> {
    pub(super) fn parse(bytes: &'a [u8], edition: Edition) -> Result<Self, ImportError> {
        let (json, binary) = container::split(bytes).map_err(broken)?;
        let mut json: Json = serde_json::from_str(&text::decode(json)?).map_err(broken)?;
        if json.get("asset").and_then(|asset| asset["version"].as_str()).is_some_and(|version| version.starts_with('1'))
        {
            return Err(broken("it is of version 1; export it again"));
        }
        let rules = edition.import_rules();
        let instancing_as_written = (!rules.accepts_floats_in_gltf_instancing).then(|| instancing(&json));
        json.values_mut().for_each(make_integers);
        let instancing = instancing_as_written.unwrap_or_else(|| instancing(&json));
        let skins = if rules.places_gltf_skins { skins(&json) } else { BTreeMap::new() };
        let transforms = items(&json, "nodes").map(|node| node::local_transform(node, edition)).collect();
        let draco = draco_sources(&json)?;
        let meshopt = meshopt_streams(&json)?;
        let warnings = warnings(&json);
        Ok(Self { root: geometry(json)?, binary, transforms, instancing, skins, draco, meshopt, warnings })
    }
}

fn items<'a>(json: &'a Json, list: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    json.get(list).and_then(Value::as_array).into_iter().flatten()
}

fn index<T>(value: &Value) -> Option<Index<T>> {
    Some(Index::new(value.as_u64()?.try_into().unwrap_or(u32::MAX)))
}

fn geometry(mut json: Json) -> Result<Root, ImportError> {
    let mut geometry = Map::from_iter([("asset".into(), serde_json::json!({ "version": "2.0" }))]);
    geometry.extend(json.remove_entry("scene"));
    for (list, keys) in GEOMETRY {
        let Some(mut items) = json.remove(list) else { continue };
        for item in items.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
            item.retain(|key, _| keys.contains(&key.as_str()));
            if list == "scenes" {
                item.entry("nodes").or_insert(Value::Array(Vec::new()));
            }
        }
        remove_additions(&mut items);
        geometry.insert(list.into(), items);
    }
    serde_json::from_value(geometry.into()).map_err(broken)
}

fn instancing(json: &Json) -> BTreeMap<usize, [Option<Index<Accessor>>; 3]> {
    let of_node = |(number, node): (usize, &Value)| {
        let attributes = node["extensions"][INSTANCING].get("attributes")?;
        Some((number, ["TRANSLATION", "ROTATION", "SCALE"].map(|name| index(&attributes[name]))))
    };
    items(json, "nodes").enumerate().filter_map(of_node).collect()
}

fn skins(json: &Json) -> BTreeMap<usize, Skin> {
    let of_node = |(number, node): (usize, &Value)| {
        let skin = json.get("skins")?.get(index::<()>(&node["skin"])?.value())?;
        let first_joint = index(&skin["joints"][0])?;
        Some((number, Skin { first_joint, inverse_binds: index(&skin["inverseBindMatrices"]) }))
    };
    items(json, "nodes").enumerate().filter_map(of_node).collect()
}

/// A file that does not require a compression has its geometry uncompressed too, and that is what is read.
fn requires(json: &Json, extension: &str) -> bool {
    items(json, "extensionsRequired").any(|name| name == extension)
}

fn draco_sources(json: &Json) -> Result<BTreeMap<[usize; 2], draco::Source>, ImportError> {
    let mut sources = BTreeMap::new();
    for (mesh, item) in items(json, "meshes").take(if requires(json, DRACO) { usize::MAX } else { 0 }).enumerate() {
        for (number, primitive) in item["primitives"].as_array().into_iter().flatten().enumerate() {
            let extension = &primitive["extensions"][DRACO];
            if let Some(positions) = index::<()>(&extension["attributes"]["POSITION"]) {
                let view = index(&extension["bufferView"]);
                let view = view.ok_or_else(|| broken(format_args!("mesh {mesh} names no buffer view for {DRACO}")))?;
                sources.insert([mesh, number], draco::Source { view, positions: positions.value() as u32 });
            }
        }
    }
    Ok(sources)
}

fn meshopt_streams(json: &Json) -> Result<BTreeMap<usize, meshopt::Stream>, ImportError> {
    let mut streams = BTreeMap::new();
    for name in MESHOPT.into_iter().filter(|name| requires(json, name)) {
        for (view, item) in items(json, "bufferViews").enumerate() {
            if let Some(extension) = item["extensions"].get(name) {
                let stream = meshopt::Stream::deserialize(extension);
                streams.insert(view, stream.map_err(|error| broken(format_args!("buffer view {view}: {error}")))?);
            }
        }
    }
    Ok(streams)
}

fn warnings(json: &Json) -> Vec<ImportError> {
    let required = items(json, "extensionsRequired").filter_map(Value::as_str);
    let unknown = required.filter(|name| !HARMLESS.iter().any(|part| name.contains(part)));
    let mut warnings: Vec<_> =
        unknown.map(|name| ImportError::new(format!("its required extension {} is ignored", excerpt(name)))).collect();
    let weights = items(json, "nodes").chain(items(json, "meshes")).filter_map(|item| item["weights"].as_array());
    if weights.flatten().filter_map(Value::as_f64).any(|weight| weight != 0.0) {
        warnings.push(ImportError::new("its morph targets are not applied; apply the shape keys before exporting"));
    }
    warnings
}

/// glTF allows an integer to be written as `5126.0` or `1e3`.
fn make_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_integers),
        Value::Object(object) => object.values_mut().for_each(make_integers),
        Value::Number(number) => {
            if let Some(real) = number.as_f64().filter(|&real| f64::from(real as u32) == real) {
                *value = (real as u32).into();
            }
        }
        _ => {}
    }
}

/// Removes what exporters add in shapes of their own.
fn remove_additions(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(remove_additions),
        Value::Object(object) => {
            object.retain(|key, _| !["extras", "extensions", "targets"].contains(&key.as_str()));
            object.values_mut().for_each(remove_additions);
        }
        _ => {}
    }
}
