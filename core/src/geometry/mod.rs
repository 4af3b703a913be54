//! Shapes, and the fixed level that cars drive on.

mod bounds;
mod corridor;
#[cfg(feature = "view")]
mod faces;
mod figure;
mod hull;
mod level;
mod mesh;
mod nearby;
mod ray;
mod scenery;
mod shape;
mod slabs;
mod sweep;
mod terrain;
mod trail;
mod tree;
mod triangle;

#[cfg(test)]
mod tests;

pub(crate) use bounds::Bounds;
pub(crate) use corridor::{Corridor, Explorer};
#[cfg(feature = "view")]
pub(crate) use faces::hull_faces;
pub(crate) use figure::{Crease, Figure, Polygon, closest_on_segments};
pub(crate) use hull::hull_work;
pub use level::{Level, Plane, Solid};
pub use mesh::Mesh;
pub(crate) use nearby::{Floor, Nearby, NearbyLimits, Region};
pub use ray::Ray;
pub(crate) use ray::Strike;
pub(crate) use scenery::{LevelIndex, Scenery};
pub(crate) use shape::Convex;
pub use shape::{Part, Shape};
pub(crate) use slabs::set_bits;
pub(crate) use sweep::{Meeting, Mover};
pub use terrain::{Grid, Terrain};
pub(crate) use trail::Trail;
pub(crate) use tree::{Seed, Tree};
pub(crate) use triangle::{Paint, RealEdges, Triangle};
