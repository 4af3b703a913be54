//! How large the files may be. Each limit is checked before the memory is taken.

/// Bytes in a scenario, car or preset file.
pub const TOML_BYTES: u64 = 16 << 20;
/// Values and tables in such a file, counted by the marks that part them.
pub const TOML_VALUES: usize = 1_000_000;
/// Tables in such a file. Each takes over a kilobyte to parse.
pub const TOML_TABLES: usize = 200_000;
/// Keys in one table of such a file.
pub const TOML_KEYS: usize = 4096;
/// Files in a chain of `base` keys.
pub const BASE_DEPTH: usize = 32;
/// Bytes in a Magic Formula tyre file.
pub const TYRE_BYTES: u64 = 1 << 20;
/// The length of a scenario, in s: a week.
pub const SECONDS: u32 = 7 * 24 * 3600;
/// Triangles in one mesh file, with every instance counted, and in all the meshes of a level.
pub const TRIANGLES: usize = crate::geometry::Level::MAX_TRIANGLES;
/// Vertices in one mesh file.
pub const VERTICES: usize = 3 * TRIANGLES;
/// Corners of one polygon in an OBJ file.
pub const POLYGON_CORNERS: usize = 4096;
/// Nodes, with every instance counted, in a glTF scene; names of objects and of materials in an OBJ file.
pub const NODES: usize = 1_000_000;
/// Bytes in a mesh file, or in one of its buffers.
pub const MESH_BYTES: u64 = 2 << 30;
/// Pixels along one side of a height map or of its paint.
pub const IMAGE_SIDE: u32 = crate::geometry::Grid::<u16>::MAX_SIDE;
/// Pixels in all the terrains of a scenario.
pub const TERRAIN_PIXELS: usize = 2 * (IMAGE_SIDE as usize).pow(2);
