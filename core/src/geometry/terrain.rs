//! Height fields with painted surfaces. Their triangles are made when asked for and never stored.

use super::triangle::{Paint, RealEdges, bounds_of, normal_of};
use super::{Bounds, Triangle};
use crate::math::{Fx, Pose, Vec3};
use crate::{Invalid, fx};
use alloc::format;
use alloc::vec::Vec;
use core::ops::Range;
use serde::{Deserialize, Serialize};

/// Values in rows, like an image's pixels: columns run along +X and rows along +Z.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grid<T> {
    /// Values in a row.
    pub columns: u32,
    /// The number of rows.
    pub rows: u32,
    /// The values, row after row.
    pub cells: Vec<T>,
}

impl<T: Copy> Grid<T> {
    /// The most columns, and the most rows.
    pub const MAX_SIDE: u32 = 8193;

    fn at(&self, column: u32, row: u32) -> T {
        debug_assert!(column < self.columns && row < self.rows);
        self.cells[(row * self.columns + column) as usize]
    }

    fn validate(&self, least: u32) -> Result<(), Invalid> {
        Invalid::range("columns", self.columns, least, Self::MAX_SIDE, "")?;
        Invalid::range("rows", self.rows, least, Self::MAX_SIDE, "")?;
        let found = self.cells.len();
        let needed = (self.columns * self.rows) as usize;
        Invalid::unless(found == needed, "cells", &format!("has {found} values; columns times rows is {needed}"))
    }
}

/// Ground given by heights on a regular grid.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "heightfield", alias = "heightmap")]
pub struct Terrain {
    /// Its middle, at height 0, in m.
    pub position: Vec3,
    /// Its width, the height that 65535 stands for, and its length, in m.
    pub size: Vec3,
    /// At least 2 by 2 heights; the outermost lie on its border.
    pub heights: Grid<u16>,
    /// Surfaces, each covering an equal patch. One value paints all of it.
    pub paint: Grid<u8>,
}

/// Ranges of cells along x and z.
pub(super) type Patch = [Range<u32>; 2];

/// A patch cut across one of its sides: 0 for x, or 1 for z. The lower half comes first.
#[inline]
pub(super) fn halve(patch: Patch, side: usize) -> [Patch; 2] {
    let middle = patch[side].start.midpoint(patch[side].end);
    let mut halves = [patch.clone(), patch];
    halves[0][side].end = middle;
    halves[1][side].start = middle;
    halves
}

impl Terrain {
    /// Closer heights would put millions of triangles under one car.
    const LEAST_CELL: Fx = fx!(0.02);
    /// More than a triangle's bounds are rounded outward, in m.
    const ROUNDING: Fx = fx!(0.003);

    pub(super) fn validate(&self, check_surface: impl Fn(u8) -> Result<(), Invalid>) -> Result<(), Invalid> {
        self.position.validate("position", Pose::RANGE, "m")?;
        self.size.validate_between("size", Fx::ZERO, Pose::RANGE, "m")?;
        self.heights.validate(2).map_err(|error| error.within("heights"))?;
        self.paint.validate(1).map_err(|error| error.within("paint"))?;
        let [columns, rows] = self.whole().map(|cells| cells.end as i32);
        let roomy = self.size.x / columns >= Self::LEAST_CELL && self.size.z / rows >= Self::LEAST_CELL;
        Invalid::unless(roomy, "size", "puts its heights less than 0.02 m apart; enlarge it or use fewer heights")?;
        Invalid::each("paint.cells", &self.paint.cells, |&surface| check_surface(surface))
    }

    pub(super) fn whole(&self) -> Patch {
        [0..self.heights.columns - 1, 0..self.heights.rows - 1]
    }

    fn corner(&self) -> Vec3 {
        self.position - Vec3::new(self.size.x.half(), Fx::ZERO, self.size.z.half())
    }

    fn point(&self, column: u32, row: u32, height: u16) -> Vec3 {
        // In whole numbers, so that the last point falls exactly on the border, where the next terrain starts.
        let share = |length: Fx, part: u32, whole: u32| {
            let bits = length.to_bits();
            let part = i64::from(part);
            let whole = i64::from(whole);
            Fx::from_bits(bits / whole * part + bits % whole * part / whole)
        };
        let x = share(self.size.x, column, self.heights.columns - 1);
        let z = share(self.size.z, row, self.heights.rows - 1);
        self.corner() + Vec3::new(x, share(self.size.y, height.into(), u16::MAX.into()), z)
    }

    /// The vertex at a place on the grid, if that is inside it.
    fn vertex(&self, column: u32, row: u32) -> Option<Vec3> {
        let inside = column < self.heights.columns && row < self.heights.rows;
        inside.then(|| self.point(column, row, self.heights.at(column, row)))
    }

    /// Around a patch, whatever its heights are.
    pub(super) fn bounds(&self, [columns, rows]: &Patch) -> Bounds {
        Bounds::between(self.point(columns.start, rows.start, 0), self.point(columns.end, rows.end, u16::MAX))
    }

    /// Which of `counts` equal parts along x and z a point is over, or nearest to.
    fn locate(&self, point: Vec3, counts: [u32; 2]) -> [u32; 2] {
        let offset = point - self.corner();
        [(offset.x, self.size.x, counts[0]), (offset.z, self.size.z, counts[1])]
            .map(|(offset, size, count)| ((offset.ramp(Fx::ZERO, size) * count as i32).floor() as u32).min(count - 1))
    }

    /// The cells that may reach into `bounds`.
    pub(super) fn patch_under(&self, bounds: &Bounds) -> Patch {
        let counts = self.whole().map(|cells| cells.end);
        let [low, high] = bounds.grown(Self::ROUNDING, Vec3::ZERO).corners().map(|corner| self.locate(corner, counts));
        [low[0]..high[0] + 1, low[1]..high[1] + 1]
    }

    /// The surface that is painted at a point.
    pub(crate) fn surface_at(&self, point: Vec3) -> u8 {
        let [column, row] = self.locate(point, [self.paint.columns, self.paint.rows]);
        self.paint.at(column, row)
    }

    /// The shorter side of one painted patch, in m.
    pub(crate) fn paint_step(&self) -> Fx {
        (self.size.x / self.paint.columns as i32).min(self.size.z / self.paint.rows as i32)
    }

    /// Visits the triangles of one cell that overlap `bounds`. `index` is this terrain's place in the level.
    pub(super) fn cell(&self, index: u16, [column, row]: [u32; 2], bounds: &Bounds, mut visit: impl FnMut(Triangle)) {
        /// Each half of a cell: its corners, then the far corner of the neighbour across each edge.
        const HALVES: [[[(i32, i32); 3]; 2]; 2] = [
            [[(0, 0), (0, 1), (1, 0)], [(-1, 1), (1, 1), (1, -1)]],
            [[(1, 0), (0, 1), (1, 1)], [(0, 0), (0, 2), (2, 0)]],
        ];
        let vertex = |(x, z): (i32, i32)| self.vertex(column.wrapping_add_signed(x), row.wrapping_add_signed(z));
        for [own, neighbours] in HALVES {
            let corners = own.map(|step| vertex(step).unwrap_or_default());
            let own_bounds = bounds_of(&corners);
            let Some(normal) = own_bounds.overlaps(bounds).then(|| normal_of(&corners)).flatten() else { continue };
            let mut real_edges = RealEdges::ALL;
            for (edge, step) in neighbours.into_iter().enumerate() {
                let Some(far_corner) = vertex(step) else { continue };
                let far_normal = normal_of(&[corners[edge], far_corner, corners[(edge + 1) % 3]]).unwrap_or(normal);
                real_edges.join(&corners, normal, edge, far_corner, far_normal);
            }
            visit(Triangle { bounds: own_bounds, corners, normal, real_edges, paint: Paint::Terrain(index) });
        }
    }
}
