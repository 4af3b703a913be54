//! The standard hills, as a modelling program would export them.

use draco_core::{DataType, FaceIndex, GeometryAttributeType, Mesh, PointAttribute, PointIndex};
use draco_core::{EncoderBuffer, EncoderOptions, MeshEncoder};
use optimesh::{indexcodec, vertexcodec};
use rewheel_tests::standard::hill_height;
use serde_json::{Value, json};
use std::io::Write;

pub struct Hills {
    /// Along each side.
    pub cells: u32,
    /// The side of a cell, in m.
    pub cell: f64,
}

impl Hills {
    fn vertices(&self) -> impl Iterator<Item = [f64; 3]> {
        let places = || (0..=self.cells).map(|index| (f64::from(index) - f64::from(self.cells) / 2.0) * self.cell);
        places().flat_map(move |z| places().map(move |x| [x, hill_height(x, z), z]))
    }

    fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        let side = self.cells + 1;
        let corners = (0..self.cells).flat_map(move |row| (0..self.cells).map(move |column| row * side + column));
        corners.flat_map(move |a| [[a, a + side, a + 1], [a + 1, a + side, a + side + 1]])
    }

    /// With a normal and texture coordinates at every vertex.
    pub fn obj(&self) -> Vec<u8> {
        let mut file = Vec::new();
        for [x, y, z] in self.vertices() {
            writeln!(file, "v {x:.6} {y:.6} {z:.6}\nvt {:.6} {:.6}\nvn 0.0000 1.0000 0.0000", x / 9.0, z / 9.0)
                .unwrap();
        }
        for [a, b, c] in self.triangles().map(|corners| corners.map(|corner| corner + 1)) {
            writeln!(file, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}").unwrap();
        }
        file
    }

    fn positions(&self) -> Vec<u8> {
        self.vertices().flatten().flat_map(|part| (part as f32).to_le_bytes()).collect()
    }

    /// A mesh whose accessors read the first two buffer views.
    fn document(&self) -> Value {
        json!({
            "asset": { "version": "2.0" },
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
            "accessors": [
                { "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": self.vertices().count() },
                { "bufferView": 1, "componentType": 5125, "type": "SCALAR", "count": 3 * self.triangles().count() },
            ],
        })
    }

    pub fn glb(&self) -> Vec<u8> {
        let indices = self.triangles().flatten().flat_map(u32::to_le_bytes).collect();
        let (views, buffer) = one_after_another([self.positions(), indices]);
        container(self.document(), views, &buffer)
    }

    pub fn meshopt(&self) -> Vec<u8> {
        let indices: Vec<u32> = self.triangles().flatten().collect();
        let count = self.vertices().count();
        let mut points = vec![0; vertexcodec::encode_vertex_buffer_bound(count, 12)];
        let length = vertexcodec::encode_vertex_buffer(&mut points, &self.positions(), count, 12);
        points.truncate(length);
        let mut corners = vec![0; indexcodec::encode_index_buffer_bound(indices.len(), count)];
        let length = indexcodec::encode_index_buffer(&mut corners, &indices);
        corners.truncate(length);
        let (mut views, buffer) = one_after_another([points, corners]);
        for (view, (mode, stride, count)) in
            views.iter_mut().zip([("ATTRIBUTES", 12, count), ("TRIANGLES", 4, indices.len())])
        {
            let mut stream = view.take();
            [stream["mode"], stream["byteStride"], stream["count"]] = [json!(mode), json!(stride), json!(count)];
            *view = json!({ "buffer": 1, "byteLength": stride * count, "extensions": { "KHR_meshopt_compression": stream } });
        }
        let mut document = self.document();
        document["extensionsRequired"] = json!(["KHR_meshopt_compression"]);
        let fallback = json!({ "KHR_meshopt_compression": { "fallback": true } });
        document["buffers"] = json!([{}, { "byteLength": 4 * indices.len(), "extensions": fallback }]);
        container(document, views, &buffer)
    }

    pub fn draco(&self) -> Vec<u8> {
        let mut positions = PointAttribute::new();
        positions.init(GeometryAttributeType::Position, 3, DataType::Float32, false, self.vertices().count());
        positions.buffer_mut().write(0, &self.positions());
        let mut mesh = Mesh::new();
        mesh.add_attribute(positions);
        mesh.set_num_faces(self.triangles().count());
        for (face, corners) in (0..).zip(self.triangles()) {
            mesh.set_face(FaceIndex(face), corners.map(PointIndex));
        }
        let mut options = EncoderOptions::new();
        options.set_compression_level(7);
        options.set_attribute_int(0, "quantization_bits", 20);
        let mut encoder = MeshEncoder::new();
        encoder.set_mesh(mesh);
        let mut encoded = EncoderBuffer::new();
        encoder.encode(&options, &mut encoded).unwrap();

        let mut document = self.document();
        document["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
        for accessor in document["accessors"].as_array_mut().unwrap() {
            accessor.as_object_mut().unwrap().remove("bufferView");
        }
        document["meshes"][0]["primitives"][0]["extensions"] =
            json!({ "KHR_draco_mesh_compression": { "bufferView": 0, "attributes": { "POSITION": 0 } } });
        let (views, buffer) = one_after_another([encoded.data().to_vec()]);
        container(document, views, &buffer)
    }
}

/// A buffer view for each part, and the buffer.
fn one_after_another<const PARTS: usize>(parts: [Vec<u8>; PARTS]) -> (Vec<Value>, Vec<u8>) {
    let mut buffer = Vec::new();
    let views = parts.map(|part| {
        let view = json!({ "buffer": 0, "byteOffset": buffer.len(), "byteLength": part.len() });
        buffer.extend(part);
        buffer.resize(buffer.len().next_multiple_of(4), 0);
        view
    });
    (views.into(), buffer)
}

fn container(mut document: Value, views: Vec<Value>, buffer: &[u8]) -> Vec<u8> {
    document["bufferViews"] = views.into();
    if document["buffers"].is_null() {
        document["buffers"] = json!([{}]);
    }
    document["buffers"][0]["byteLength"] = buffer.len().into();
    let json = document.to_string();
    let json = format!("{json:0$}", json.len().next_multiple_of(4));
    let [version, whole, text, binary] =
        [2, 28 + json.len() + buffer.len(), json.len(), buffer.len()].map(|number| (number as u32).to_le_bytes());
    [b"glTF", &version, &whole, &text, b"JSON", json.as_bytes(), &binary, b"BIN\0", buffer].concat()
}
