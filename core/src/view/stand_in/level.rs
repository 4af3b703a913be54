//! The stand-in for all that never moves.

use super::{StandIn, surface_colour};
use crate::geometry::Terrain;
use crate::view::space::vector;
use crate::world::Content;
use alloc::vec::Vec;
use glam::{Vec3, vec3};

/// An endless plane is drawn as a chequered square of so many tiles from its middle, each so long in m.
const PLANE_TILES: i32 = 40;
const PLANE_TILE: f32 = 12.0;
/// A terrain is drawn with at most this many cells along a side.
const MOST_CELLS: u32 = 256;
/// Walls mostly have the default surface, and should not look like the road.
const WALL: [u8; 3] = [206, 206, 202];

impl StandIn {
    /// A level's planes, solids, meshes and terrains, in the world.
    ///
    /// # Panics
    /// It may for content that is not valid. That of a world always is.
    pub fn level(content: &Content) -> Self {
        let colours = Vec::from_iter(content.surfaces.iter().map(|surface| surface_colour(&surface.name)));
        let colour = |surface: u8| colours[usize::from(surface)];
        let mut level = Self::default();
        for solid in &content.level.solids {
            level.part(&solid.part, colour(solid.surface));
        }
        for mesh in &content.level.meshes {
            for (triangle, &surface) in mesh.triangles.iter().zip(&mesh.surfaces) {
                let [a, b, c] = triangle.map(|corner| vector(mesh.vertices[corner as usize]));
                // A mesh may be wound either way.
                level.polygon(&[a, b, c], colour(surface));
                level.polygon(&[a, c, b], colour(surface));
            }
        }
        for (normal, shown) in level.normals.iter().zip(&mut level.colours) {
            if normal.y.abs() < 0.5 && *shown == colour(0) {
                *shown = WALL;
            }
        }
        for plane in &content.level.planes {
            level.plane(vector(plane.point), vector(plane.normal), colour(plane.surface));
        }
        for terrain in &content.level.terrains {
            level.terrain(terrain, &colours);
        }
        level
    }

    fn plane(&mut self, point: Vec3, normal: Vec3, colour: [u8; 3]) {
        let across = normal.any_orthonormal_vector();
        let along = normal.cross(across);
        for row in -PLANE_TILES..PLANE_TILES {
            for column in -PLANE_TILES..PLANE_TILES {
                let corners = [[0, 0], [1, 0], [1, 1], [0, 1]]
                    .map(|[x, z]| point + (across * (column + x) as f32 + along * (row + z) as f32) * PLANE_TILE);
                let darker = (row + column).rem_euclid(2) as u8 * 6;
                self.polygon(&corners, colour.map(|part| part.saturating_sub(darker)));
            }
        }
    }

    fn terrain(&mut self, terrain: &Terrain, colours: &[[u8; 3]]) {
        let Terrain { heights, paint, .. } = terrain;
        let size = vector(terrain.size);
        let corner = vector(terrain.position) - vec3(size.x, 0.0, size.z) / 2.0;
        let [across, along] = [heights.columns, heights.rows].map(|points| (points - 1).min(MOST_CELLS));
        let point = |x: u32, z: u32| {
            let column = x * (heights.columns - 1) / across;
            let row = z * (heights.rows - 1) / along;
            let height = f32::from(heights.cells[(row * heights.columns + column) as usize]) / f32::from(u16::MAX);
            let shares =
                vec3(column as f32 / (heights.columns - 1) as f32, height, row as f32 / (heights.rows - 1) as f32);
            corner + size * shares
        };
        for z in 0..along {
            for x in 0..across {
                let column = (2 * x + 1) * paint.columns / (2 * across);
                let row = (2 * z + 1) * paint.rows / (2 * along);
                let colour = colours[usize::from(paint.cells[(row * paint.columns + column) as usize])];
                self.polygon(&[point(x + 1, z), point(x, z), point(x, z + 1), point(x + 1, z + 1)], colour);
            }
        }
    }
}
