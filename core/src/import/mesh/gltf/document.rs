//! The JSON of a glTF file, cut down to what makes geometry.

use crate::import::error::excerpt;
use crate::import::{ImportError, text};
use gltf::json::{Accessor, Index, Root};
use serde_json::{Map, Value};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::format;
use std::vec::Vec;

/// Extensions that pack the geometry in a way that we cannot unpack.
const COMPRESSIONS: [&str; 3] = ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"];
const INSTANCING: &str = "EXT_mesh_gpu_instancing";
/// Parts of the names of extensions that we read, or that concern only looks.
const HARMLESS: [&str; 8] =
    [INSTANCING, "KHR_mesh_quantization", "material", "texture", "light", "technique", "animation", "variants"];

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

pub(super) struct Document<'a> {
    pub(super) root: Root,
    /// A GLB file's own buffer.
    pub(super) binary: Option<Cow<'a, [u8]>>,
    /// By node, the translations, rotations and scales of its instances.
    pub(super) instancing: BTreeMap<usize, [Option<Index<Accessor>>; 3]>,
    pub(super) warnings: Vec<ImportError>,
}

impl<'a> Document<'a> {
    pub(super) fn parse(bytes: &'a [u8]) -> Result<Self, ImportError> {
        let broken = |why: &dyn std::fmt::Display| ImportError::new(format!("is not a valid glTF 2.0 file: {why}"));
        let (json, binary) = match bytes {
            // The crate subtracts the header's 12 bytes from this length unchecked.
            [b'g', b'l', b'T', b'F', _, _, _, _, 0..12, 0, 0, 0, ..] => return Err(broken(&"its length is too small")),
            [b'g', b'l', b'T', b'F', ..] => {
                let container = gltf::Glb::from_slice(bytes).map_err(|error| broken(&error))?;
                (container.json, container.bin)
            }
            _ => (bytes.into(), None),
        };
        let mut json: Map<_, _> = serde_json::from_str(&text::decode(json)?).map_err(|error| broken(&error))?;
        if json.get("asset").and_then(|asset| asset["version"].as_str()).is_some_and(|version| version.starts_with('1'))
        {
            return Err(broken(&"it is of version 1; export it again"));
        }
        let mut warnings = check_extensions(&json)?;
        let items = |list: &str| json.get(list).and_then(Value::as_array).into_iter().flatten();
        let weights = items("nodes").chain(items("meshes")).filter_map(|item| item["weights"].as_array()).flatten();
        if weights.filter_map(Value::as_f64).any(|weight| weight != 0.0) {
            warnings.push(ImportError::new("its morph targets are not applied; apply the shape keys before exporting"));
        }
        let instancing = items("nodes").enumerate().filter_map(|(index, node)| {
            let attributes = node["extensions"][INSTANCING].get("attributes")?;
            let accessor = |name| Some(Index::new(attributes[name].as_u64()?.try_into().unwrap_or(u32::MAX)));
            Some((index, ["TRANSLATION", "ROTATION", "SCALE"].map(accessor)))
        });
        let instancing = instancing.collect();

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
        let root = serde_json::from_value(geometry.into()).map_err(|error| broken(&error))?;
        Ok(Self { root, binary, instancing, warnings })
    }
}

fn check_extensions(json: &Map<std::string::String, Value>) -> Result<Vec<ImportError>, ImportError> {
    let required = json.get("extensionsRequired").and_then(Value::as_array).into_iter().flatten();
    let mut warnings = Vec::new();
    for name in required.filter_map(Value::as_str) {
        if COMPRESSIONS.contains(&name) {
            let cause = format!("its geometry is compressed with {name}, which cannot be read; export it uncompressed");
            return Err(ImportError::new(cause));
        }
        if !HARMLESS.iter().any(|part| name.contains(part)) {
            warnings.push(ImportError::new(format!("its required extension {} is ignored", excerpt(name))));
        }
    }
    Ok(warnings)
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
