//! The standard hills, as a modelling program would export them.

use rewheel_tests::standard::hill_height;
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

    pub fn glb(&self) -> Vec<u8> {
        let positions: Vec<u8> = self.vertices().flatten().flat_map(|part| (part as f32).to_le_bytes()).collect();
        let indices: Vec<u8> = self.triangles().flatten().flat_map(u32::to_le_bytes).collect();
        let (first, second) = (positions.len(), indices.len());
        let json = format!(
            r#"{{"asset": {{"version": "2.0"}}, "nodes": [{{"mesh": 0}}], "buffers": [{{"byteLength": {}}}],
            "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "indices": 1}}]}}],
            "bufferViews": [{{"buffer": 0, "byteLength": {first}}},
                            {{"buffer": 0, "byteOffset": {first}, "byteLength": {second}}}],
            "accessors": [{{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": {}}},
                          {{"bufferView": 1, "componentType": 5125, "type": "SCALAR", "count": {}}}]}}"#,
            first + second,
            first / 12,
            second / 4,
        );
        let json = format!("{json:0$}", json.len().next_multiple_of(4));
        let [version, whole, text, binary] = [2, 28 + json.len() + first + second, json.len(), first + second]
            .map(|number| (number as u32).to_le_bytes());
        [b"glTF", &version, &whole, &text, b"JSON", json.as_bytes(), &binary, b"BIN\0", &positions, &indices].concat()
    }
}
