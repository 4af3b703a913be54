//! Triangles in the world, ready to draw.

use macroquad::prelude::*;

/// In one draw call.
pub(in crate::window) const MOST_VERTICES: usize = 12_000;

/// How the shader treats a triangle. The numbers are in `scene.frag` too.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Lit = 0,
    /// It gives its own light.
    Glowing = 1,
    /// A disc that fades toward its edge.
    Puff = 2,
    Sky = 3,
}

#[derive(Clone, Copy)]
pub(super) struct Finish {
    pub colour: [u8; 4],
    /// How mottled it is, from 0 to 1.
    pub grain: f32,
    /// How much it mirrors the sky, from 0 to 1.
    pub gloss: f32,
    pub style: Style,
}

impl Finish {
    pub const fn matt([red, green, blue]: [u8; 3]) -> Self {
        Self { colour: [red, green, blue, u8::MAX], grain: 0.0, gloss: 0.0, style: Style::Lit }
    }

    pub const fn glossy(colour: [u8; 3]) -> Self {
        Self { gloss: 1.0, ..Self::matt(colour) }
    }

    pub const fn grainy(colour: [u8; 3], grain: f32) -> Self {
        Self { grain, ..Self::matt(colour) }
    }

    pub const fn styled(colour: [u8; 3], style: Style) -> Self {
        Self { style, ..Self::matt(colour) }
    }

    pub fn faded(mut self, opacity: f32) -> Self {
        self.colour[3] = (opacity * 255.0) as u8;
        self
    }

    pub fn vertex(self, position: Vec3, normal: Vec3) -> Vertex {
        Vertex {
            position,
            uv: vec2(self.grain, self.gloss),
            color: self.colour,
            normal: normal.extend(self.style as u8 as f32),
        }
    }
}

#[derive(Default)]
pub(super) struct Batch {
    meshes: Vec<Mesh>,
}

impl Batch {
    pub fn triangle(&mut self, corners: [Vertex; 3]) {
        if self.meshes.last().is_none_or(|mesh| mesh.vertices.len() >= MOST_VERTICES) {
            self.meshes.push(Mesh { vertices: Vec::new(), indices: Vec::new(), texture: None });
        }
        if let Some(Mesh { vertices, indices, .. }) = self.meshes.last_mut() {
            indices.extend([0, 1, 2].map(|corner| vertices.len() as u16 + corner));
            vertices.extend(corners);
        }
    }

    pub fn quad(&mut self, [a, b, c, d]: [Vertex; 4]) {
        self.triangle([a, b, c]);
        self.triangle([a, c, d]);
    }

    /// A flat convex face, seen from both sides.
    pub fn polygon(&mut self, corners: &[Vec3], finish: Finish) {
        for pair in corners.get(1..).unwrap_or_default().windows(2) {
            let normal = (pair[0] - corners[0]).cross(pair[1] - corners[0]).normalize_or_zero();
            self.triangle([corners[0], pair[0], pair[1]].map(|corner| finish.vertex(corner, normal)));
        }
    }

    /// A box about the origin of a frame.
    pub fn cuboid(&mut self, frame: Mat4, size: Vec3, finish: Finish) {
        for (axis, side) in (0..3).flat_map(|axis| [(axis, 0.5), (axis, -0.5)]) {
            let [out, u, v] = [0, 1, 2].map(|step| Vec3::AXES[(axis + step) % 3] * size * side);
            self.polygon(&[u + v, v - u, -u - v, u - v].map(|corner| frame.transform_point3(out + corner)), finish);
        }
    }

    /// A soft ellipse with two half axes.
    pub fn puff(&mut self, centre: Vec3, [across, up]: [Vec3; 2], colour: [u8; 3], opacity: f32) {
        let finish = Finish::styled(colour, Style::Puff).faded(opacity);
        let corner = |uv: Vec2| Vertex { uv, ..finish.vertex(centre + across * uv.x + up * uv.y, Vec3::Y) };
        self.quad([vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, 1.0)].map(corner));
    }

    pub fn vertices(&mut self) -> impl Iterator<Item = &mut Vertex> {
        self.meshes.iter_mut().flat_map(|mesh| &mut mesh.vertices)
    }

    pub fn vertex_count(&self) -> usize {
        self.meshes.iter().map(|mesh| mesh.vertices.len()).sum()
    }

    pub fn draw(&self) {
        self.meshes.iter().for_each(draw_mesh);
    }
}
