//! All that never moves, in tiles, so that only what is in view is drawn.

use super::batch::{Batch, Finish};
use super::shading::FAR;
use super::{landscape, markings, vector};
use macroquad::prelude::*;
use rewheel_core::geometry::{Grid, Terrain};
use rewheel_core::math;
use rewheel_core::vehicle::Surface;
use rewheel_core::view::{Viewpoint, faces, surface_colour};
use rewheel_core::world::World;
use std::collections::BTreeMap;

/// The side of a tile, in m.
const TILE: f32 = 96.0;
/// Every frame sends its vertices to the graphics card anew. Past this many, the furthest tiles are left out.
const MOST_DRAWN: usize = 900_000;
/// A terrain is drawn with at most this many cells along a side.
const MOST_CELLS: u32 = 512;
const CONCRETE: Finish = Finish::grainy([206, 206, 202], 0.1);

struct Tile {
    batch: Batch,
    bounds: [Vec3; 2],
}

pub(super) struct Level {
    tiles: BTreeMap<[i32; 2], Tile>,
    /// Each with a point on it and its normal.
    planes: Vec<([Vec3; 2], Finish)>,
    origin: math::Vec3,
}

pub(super) fn grass() -> Finish {
    Finish::grainy(surface_colour("grass"), 0.4)
}

pub(super) fn finish_of(surface: &Surface) -> Finish {
    let grainy = |grain| Finish::grainy(surface_colour(&surface.name), grain);
    match surface.name.as_str() {
        "asphalt" => grainy(0.22),
        "grass" => grass(),
        "sand" => grainy(0.2),
        "platform" => grainy(0.1),
        "spikes" => grainy(0.8),
        "ice" => Finish { gloss: 1.0, ..grainy(0.1) },
        _ => grainy(0.25),
    }
}

impl Level {
    pub fn new(world: &World, origin: math::Vec3) -> Self {
        let content = world.definitions().content();
        let finishes: Vec<_> = content.surfaces.iter().map(finish_of).collect();
        let finish = |surface: u8| finishes[usize::from(surface)];
        let planes = content.level.planes.iter();
        let planes = planes.map(|plane| ([plane.point - origin, plane.normal].map(vector), finish(plane.surface)));
        let mut level = Self { tiles: BTreeMap::new(), planes: planes.collect(), origin };
        // Walls mostly have the default surface, and should not look like the road.
        let mut add_face = |corners: &[Vec3], surface: u8| {
            let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or_zero();
            level.polygon(corners, if surface == 0 && normal.y.abs() < 0.5 { CONCRETE } else { finish(surface) });
        };
        for solid in &content.level.solids {
            let mut part = solid.part.clone();
            part.pose.position -= origin;
            for face in faces(&part).into_iter().filter(|face| face.len() > 2) {
                add_face(&face.into_iter().map(Vec3::from).collect::<Vec<_>>(), solid.surface);
            }
        }
        for mesh in &content.level.meshes {
            for (triangle, &surface) in mesh.triangles.iter().zip(&mesh.surfaces) {
                add_face(&triangle.map(|corner| vector(mesh.vertices[corner as usize] - origin)), surface);
            }
        }
        content.level.terrains.iter().for_each(|terrain| level.add_terrain(terrain, &finishes));
        if let Some(course) = &content.course {
            markings::add(&mut level, course, world);
            if content.level.planes.is_empty() && content.level.terrains.is_empty() {
                landscape::add(&mut level, course, world);
            }
        }
        level
    }

    /// Where a point of the world is drawn.
    pub fn shown(&self, point: math::Vec3) -> Vec3 {
        vector(point - self.origin)
    }

    /// The batch for something with these corners.
    pub fn batch(&mut self, corners: &[Vec3]) -> &mut Batch {
        let key = [corners[0].x, corners[0].z].map(|part| (part / TILE).floor() as i32);
        let tile = self.tiles.entry(key).or_insert_with(|| Tile { batch: Batch::default(), bounds: [corners[0]; 2] });
        tile.bounds = corners.iter().fold(tile.bounds, |[low, high], &corner| [low.min(corner), high.max(corner)]);
        &mut tile.batch
    }

    pub fn polygon(&mut self, corners: &[Vec3], finish: Finish) {
        self.batch(corners).polygon(corners, finish);
    }

    /// Smooth ground through a grid of points. `finish` is asked for each cell by its first corner.
    pub fn add_sheet(&mut self, points: &Grid<Vec3>, finish: impl Fn(u32, u32) -> Finish) {
        let at = |column: u32, row: u32| {
            points.cells[(row.min(points.rows - 1) * points.columns + column.min(points.columns - 1)) as usize]
        };
        for (column, row) in
            (0..points.rows - 1).flat_map(|row| (0..points.columns - 1).map(move |column| (column, row)))
        {
            let corners = [(column + 1, row), (column, row), (column, row + 1), (column + 1, row + 1)];
            let vertices = corners.map(|(x, z)| {
                let along = at(x, z + 1) - at(x, z.saturating_sub(1));
                let across = at(x + 1, z) - at(x.saturating_sub(1), z);
                finish(column, row).vertex(at(x, z), along.cross(across).normalize_or_zero())
            });
            self.batch(&vertices.map(|vertex| vertex.position)).quad(vertices);
        }
    }

    fn add_terrain(&mut self, terrain: &Terrain, finishes: &[Finish]) {
        let Terrain { heights, paint, .. } = terrain;
        let size = vector(terrain.size);
        let corner = self.shown(terrain.position) - vec3(size.x, 0.0, size.z) / 2.0;
        let [across, along] = [heights.columns, heights.rows].map(|points| (points - 1).min(MOST_CELLS));
        let point = |index: u32| {
            let column = index % (across + 1) * (heights.columns - 1) / across;
            let row = index / (across + 1) * (heights.rows - 1) / along;
            let height = f32::from(heights.cells[(row * heights.columns + column) as usize]) / f32::from(u16::MAX);
            corner
                + size
                    * vec3(column as f32 / (heights.columns - 1) as f32, height, row as f32 / (heights.rows - 1) as f32)
        };
        let cells = (0..(across + 1) * (along + 1)).map(point).collect();
        self.add_sheet(&Grid { columns: across + 1, rows: along + 1, cells }, |column, row| {
            let column = (2 * column + 1) * paint.columns / (2 * across);
            let row = (2 * row + 1) * paint.rows / (2 * along);
            finishes[usize::from(paint.cells[(row * paint.columns + column) as usize])]
        });
    }

    pub fn draw(&self, viewpoint: &Viewpoint) {
        let eye = Vec3::from(viewpoint.position);
        let ahead = (Vec3::from(viewpoint.target) - eye).normalize_or_zero();
        let in_view = self.tiles.values().filter_map(|Tile { batch, bounds: [low, high] }| {
            let foremost = Vec3::select(ahead.cmpgt(Vec3::ZERO), *high, *low);
            let range = eye.distance(eye.clamp(*low, *high));
            (range < FAR && (foremost - eye).dot(ahead) > 0.0).then_some((range, batch))
        });
        let mut in_view = in_view.collect::<Vec<_>>();
        let mut drawn = 0;
        in_view.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, batch) in in_view {
            if drawn > MOST_DRAWN {
                break;
            }
            batch.draw();
            drawn += batch.vertex_count();
        }

        let mut planes = Batch::default();
        for &([point, normal], finish) in &self.planes {
            let below = eye - (eye - point).project_onto(normal);
            let (u, v) = normal.any_orthonormal_pair();
            // Rings, since one huge triangle would lose the depth that keeps skid marks above it.
            for [inner, outer] in [[0.0, 40.0], [40.0, 300.0], [300.0, FAR]] {
                for [a, b] in [[u + v, v - u], [v - u, -u - v], [-u - v, u - v], [u - v, u + v]] {
                    planes
                        .quad([a * inner, a * outer, b * outer, b * inner].map(|it| finish.vertex(below + it, normal)));
                }
            }
        }
        planes.draw();
    }
}
