use super::*;
use base64::Engine;
use serde_json::{Value, json};

/// A unit square's corners in strip order (view 0); indices (1); one far corner (2); the corners in 8 bits (3).
fn buffer() -> Vec<u8> {
    let floats = |numbers: &[f32]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>();
    let corners = floats(&[0., 0., 0., 0., 0., 1., 1., 0., 0., 1., 0., 1.]);
    let quantised = [0, 0, 0, 9, 0, 0, 255, 9, 255, 0, 0, 9, 255, 0, 255, 9];
    [&corners[..], &[0, 1, 3, 2, 0, 3, 0, 0], &floats(&[1., 0., 5.]), &quantised].concat()
}

fn document(changes: Value) -> Value {
    let mut document = json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "byteLength": 84 }],
        "bufferViews": [
            { "buffer": 0, "byteLength": 48 },
            { "buffer": 0, "byteOffset": 48, "byteLength": 8 },
            { "buffer": 0, "byteOffset": 56, "byteLength": 12 },
            { "buffer": 0, "byteOffset": 68, "byteLength": 16, "byteStride": 4 },
        ],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4 },
            { "bufferView": 1, "componentType": 5121, "type": "SCALAR", "count": 6 },
        ],
        "materials": [{ "name": "Lawn", "pbrMetallicRoughness": { "baseColorTexture": { "index": 7 } } }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1, "material": 0, "extras": 3 }] }],
        "nodes": [{ "mesh": 0 }],
    });
    for (pointer, value) in changes.as_object().unwrap() {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        document.pointer_mut(parent).unwrap()[key] = value.clone();
    }
    document
}

fn glb(changes: Value) -> Vec<u8> {
    let json = document(changes).to_string();
    let json = format!("{json:0$}", json.len().next_multiple_of(4));
    let length = |length: usize| (length as u32).to_le_bytes();
    let chunks = [&length(json.len())[..], b"JSON", json.as_bytes(), &length(84), b"BIN\0", &buffer()].concat();
    [&b"glTF"[..], &length(2), &length(12 + chunks.len()), &chunks].concat()
}

fn load(changes: Value) -> Result<Model, String> {
    load_as("yard.glb", glb(changes), &Selection::default())
}

#[test]
fn every_way_of_storing_a_square_gives_the_square() {
    let ways = [
        json!({}),
        json!({ "/meshes/0/primitives/0/mode": 5, "/meshes/0/primitives/0/indices": null }),
        json!({ "/meshes/0/primitives/0/mode": 6, "/accessors/1/count": 4 }),
        json!({ "/accessors/0/bufferView": 3, "/accessors/0/componentType": 5121, "/accessors/0/normalized": true,
                "/extensionsRequired": ["KHR_mesh_quantization"] }),
        json!({ "/extensionsRequired": ["KHR_texture_transform", "KHR_materials_unlit", "EXT_texture_webp"],
                "/images": [{ "uri": "gone.png" }], "/animations": [{ "channels": [{ "target": {} }] }] }),
        json!({ "/scenes": [{}, { "nodes": [0] }], "/scene": 1 }),
        json!({ "/nodes": [] }),
        json!({ "/accessors/0/componentType": 5126.0, "/accessors/0/count": 4.0, "/nodes/0/mesh": 0.0 }),
    ];
    for way in ways {
        let model = load(way.clone()).unwrap();
        assert_eq!((area(&model), extent(&model)), (1.0, [[0.0; 3], [1.0, 0.0, 1.0]]), "{way}");
        assert_eq!((baked(&model, &[Placement::default()]).0.surfaces, model.warnings), ([1, 1].into(), [].into()));
    }
}

#[test]
fn buffers_may_be_embedded_or_beside_the_file() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("my yard.bin"), buffer()).unwrap();
    let load_with = |uri: &str| {
        let file = folder.path().join("yard.gltf");
        std::fs::write(&file, format!("\u{feff}{}", document(json!({ "/buffers/0/uri": uri })))).unwrap();
        Model::load(&file, &Selection::default()).map(|model| model.vertices).map_err(|error| error.to_string())
    };
    let embedded = format!("data:application/gltf-buffer;base64,{}", base64::prelude::BASE64_STANDARD.encode(buffer()));
    for uri in [&embedded[..], "my%20yard.bin", "my yard.bin"] {
        assert_eq!(load_with(uri), Ok(load(json!({})).unwrap().vertices));
    }
    assert!(load_with("my_yard.bin").unwrap_err().ends_with("did you mean `my yard.bin`?"));
}

#[test]
fn a_sparse_accessor_moves_its_vertex() {
    let sparse = json!({ "count": 1, "indices": { "bufferView": 1, "byteOffset": 2, "componentType": 5121 },
                         "values": { "bufferView": 2 } });
    assert_eq!(load(json!({ "/accessors/0/sparse": sparse })).unwrap().vertices[3], Vec3::new(fx!(1), fx!(0), fx!(5)));
}

fn hierarchy() -> Value {
    json!({ "/nodes": [
        { "name": "Town", "translation": [10, 0, 0], "scale": [-2, 1, 3], "children": [1, 2] },
        { "name": "Turned", "mesh": 0, "rotation": [0, 0.5_f32.sqrt(), 0, 0.5_f32.sqrt()] },
        { "name": "Roof", "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 4, 0, 1], "children": [3] },
        { "mesh": 0 },
    ] })
}

#[test]
fn transforms_compose_and_a_mirror_keeps_faces_up() {
    let model = load(hierarchy()).unwrap();
    assert_eq!(extent(&model), [[8.0, 0.0, -3.0], [10.0, 4.0, 3.0]]);
    let mut faces = model.triangles.iter().map(|corners| corners.map(|corner| model.vertices[corner as usize]));
    assert!(faces.all(|[a, b, c]| (b - a).cross(c - a).y.is_positive()));
}

#[test]
fn a_node_is_left_out_with_its_children() {
    let selection = Selection { exclude: ["roof".into()].into(), ..Selection::default() };
    assert_eq!(extent(&load_as("town.glb", glb(hierarchy()), &selection).unwrap())[1], [10.0, 0.0, 0.0]);
}

#[test]
fn instancing_places_a_copy_at_each_translation() {
    let extensions = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } });
    let model = load(json!({ "/nodes/0/extensions": extensions })).unwrap();
    assert_eq!((area(&model), extent(&model)[1]), (4.0, [2.0, 0.0, 2.0]));
}

#[test]
fn broken_and_oversized_files_name_their_cause() {
    let doubling: Vec<_> = (1..40).map(|next| json!({ "children": [next, next] })).chain([json!({})]).collect();
    let draco = json!({ "KHR_draco_mesh_compression": { "bufferView": 0, "attributes": { "POSITION": 0 } } });
    let stream = json!({ "buffer": 0, "byteLength": 48, "byteStride": 12, "count": 4, "mode": "ATTRIBUTES" });
    let meshopt = json!({ "EXT_meshopt_compression": stream });
    let required = ["KHR_draco_mesh_compression", "EXT_meshopt_compression"];
    let cases = [
        (
            json!({ "/meshes/0/primitives/0/extensions": draco, "/extensionsRequired": required }),
            "the Draco data in buffer view 0 cannot be decoded",
        ),
        (json!({ "/bufferViews/0/extensions": meshopt, "/extensionsRequired": required }), "its data is damaged"),
        (json!({ "/nodes/0/children": [0], "/scenes": [{ "nodes": [0] }] }), "its own ancestor"),
        (json!({ "/nodes/0/mesh": 4 }), "refers to mesh 4"),
        (json!({ "/nodes/0/scale": [1e30, 1, 1] }), "beyond the world's range"),
        (json!({ "/accessors/0/count": 3 }), "uses vertex 3"),
        (json!({ "/accessors/0/byteOffset": u64::MAX }), "ends past its buffer view"),
        (json!({ "/accessors/1/count": 4_000_000_000_u64 }), "more than 10000000 triangles"),
        (json!({ "/bufferViews/0/byteLength": 400 }), "ends past its buffer"),
        (json!({ "/nodes": doubling }), "more than 1000000 nodes"),
    ];
    for (changes, expected) in cases {
        let error = load(changes).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
    let whole = glb(json!({}));
    assert!((0..whole.len()).step_by(7).all(|cut| load_as("cut.glb", &whole[..cut], &Selection::default()).is_err()));
}

#[test]
fn a_chunk_of_an_unknown_kind_is_passed_over() {
    let mut file = [&glb(json!({}))[..], &4_u32.to_le_bytes(), b"MINE", &[7; 4]].concat();
    let length = file.len() as u32;
    file[8..12].copy_from_slice(&length.to_le_bytes());
    assert_eq!(area(&load_as("yard.glb", file, &Selection::default()).unwrap()), 1.0);
}

#[test]
fn a_compressed_mesh_is_the_plain_one_within_its_quantisation() {
    let load = |name: &str| {
        let file = format!("{}/../fixtures/meshes/{name}.glb", env!("CARGO_MANIFEST_DIR"));
        Model::load(Path::new(&file), &Selection::default()).unwrap()
    };
    let plain = load("hump");
    for name in ["hump-draco", "hump-meshopt", "hump-meshopt-khr"] {
        let model = load(name);
        let is_plain = |vertex: &Vec3| plain.vertices.iter().any(|other| other.distance(*vertex) < fx!(0.002));
        assert!(model.vertices.iter().all(is_plain) && (area(&model) - area(&plain)).abs() < 0.1, "{name}");
        let surfaces = baked(&model, &[Placement::default()]).0.surfaces;
        assert_eq!((surfaces.len(), surfaces.iter().sum::<u8>(), model.warnings), (128, 64, [].into()), "{name}");
    }
}

#[test]
fn from_physics_2_tiles_far_out_weld() {
    // 20000.3 is 0.8 mm from the nearest f32, and 20001 is one.
    let file = glb(json!({ "/nodes": [
        { "translation": [20000.3, 0, 0], "mesh": 0 },
        { "translation": [20001, 0, 0], "children": [2] },
        { "translation": [0.3, 0, 0], "mesh": 0 },
    ] }));
    let welded = |edition| baked(&load_under(edition, "far.glb", &file), &[Placement::default()]).1.welded;
    assert_eq!([Edition::Physics1, Edition::Physics2].map(welded), [0, 2]);
}

#[test]
fn from_physics_2_a_skinned_mesh_stands_where_its_joints_put_it() {
    let file = glb(json!({ "/skins": [{ "joints": [1] }], "/nodes": [
        { "mesh": 0, "skin": 0, "translation": [50, 0, 0] },
        { "translation": [0, 2, 0] },
    ] }));
    let corner = |edition| extent(&load_under(edition, "rigged.glb", &file))[0];
    assert_eq!([Edition::Physics1, Edition::Physics2].map(corner), [[50.0, 0.0, 0.0], [0.0, 2.0, 0.0]]);
}
