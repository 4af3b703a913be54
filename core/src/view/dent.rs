//! Denting a game's mesh.

use super::Vector;
use crate::Invalid;
use crate::damage::Dent;
use crate::math::Fx;
use crate::vehicle::DamageDef;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::array::from_fn;
use rayon::prelude::*;

/// Vertices in one cell of the index. A cell is skipped whole by the dents that do not reach its box.
const CELL: usize = 64;
/// The fewest cells that a thread takes. A mesh of fewer than twice as many is not worth waking one for.
const CELLS_FOR_A_THREAD: usize = 128;

type Point = [f32; 3];
/// One coordinate of a cell's vertices side by side, so that the compiler can use vector instructions.
type Lanes = [[f32; CELL]; 3];

#[derive(Clone, Debug)]
struct Cell {
    /// A cell that is not full repeats its first vertex.
    indices: [u32; CELL],
    rest: Lanes,
    now: Lanes,
    bounds: [Point; 2],
    dented: bool,
    changed: bool,
}

/// A mesh of any size, with a spatial index for denting it.
///
/// Its vertices are places on the car, in m from the ground under the centre of mass at rest. What it shows depends only
/// on the dents of the last call, so it follows rollbacks and repairs: with no dents, every vertex is back bit for bit.
#[derive(Clone, Debug)]
pub struct DentedMesh {
    cells: Vec<Cell>,
    positions: Vec<Vector>,
    shown: Pushes,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Pushes {
    /// Each dent's centre and push.
    dents: Vec<[Point; 2]>,
    radius: f32,
    limit: f32,
}

impl DentedMesh {
    /// Indexes a mesh's vertices. They must be finite.
    pub fn new(vertices: impl IntoIterator<Item = impl Into<Vector>>) -> Result<Self, Invalid> {
        let positions: Vec<Vector> = vertices.into_iter().map(Into::into).collect();
        Invalid::count("vertices", positions.len(), u32::MAX as usize)?;
        let is_finite = |at: &Vector| at.x.is_finite() && at.y.is_finite() && at.z.is_finite();
        Invalid::each("vertices", &positions, |at| Invalid::unless(is_finite(at), "", "is not finite"))?;
        let mut points: Vec<(u32, Point)> = (0..).zip(positions.iter().map(|&at| at.into())).collect();
        sort_into_cells(&mut points);
        Ok(Self { cells: points.chunks(CELL).map(Cell::new).collect(), positions, shown: Pushes::default() })
    }

    /// Shows these dents in place of the last, and says whether any vertex may have moved. Call it as often as you like
    /// with `car.dents()` and `&car.def().damage`: it does nothing while they stay the same.
    pub fn dent(&mut self, dents: impl IntoIterator<Item = Dent>, def: &DamageDef) -> bool {
        let floats = |fixed| <[Fx; 3]>::from(fixed).map(Fx::to_f32);
        let pushes = Pushes {
            dents: dents.into_iter().map(|dent| [dent.centre, dent.push].map(floats)).collect(),
            radius: def.dent_radius().to_f32(),
            limit: if def.dent_limit.is_positive() { def.dent_limit.to_f32() } else { f32::MAX },
        };
        if pushes == self.shown {
            return false;
        }
        if self.cells.len() < 2 * CELLS_FOR_A_THREAD {
            self.cells.iter_mut().for_each(|cell| cell.dent(&pushes));
        } else {
            self.cells.par_iter_mut().with_min_len(CELLS_FOR_A_THREAD).for_each(|cell| cell.dent(&pushes));
        }
        self.shown = pushes;
        let mut moved = false;
        for cell in self.cells.iter().filter(|cell| cell.changed) {
            moved = true;
            for (lane, &index) in cell.indices.iter().enumerate() {
                self.positions[index as usize] = [cell.now[0][lane], cell.now[1][lane], cell.now[2][lane]].into();
            }
        }
        moved
    }

    /// The vertices as they are now, in the order in which they were given.
    pub fn positions(&self) -> &[Vector] {
        &self.positions
    }

    /// The lowest and highest corner of a box around the vertices as they are now; `None` if there are none.
    pub fn bounds(&self) -> Option<[Vector; 2]> {
        (!self.positions.is_empty()).then(|| bounds(self.positions.iter().map(|&at| at.into())).map(Into::into))
    }

    /// A unit normal for each vertex as it is now: the mean of its anticlockwise triangles', weighted by their areas.
    /// One that is in no triangle with an area gets zero.
    pub fn normals(&self, triangles: &[[u32; 3]]) -> Result<Vec<Vector>, Invalid> {
        let mut sums = vec![[0.0f32; 3]; self.positions.len()];
        for (index, triangle) in triangles.iter().enumerate() {
            let [Some(a), Some(b), Some(c)] =
                triangle.map(|corner| self.positions.get(corner as usize).map(|&at| Point::from(at)))
            else {
                let problem = format!("is {triangle:?}, but there are only {} vertices", sums.len());
                return Err(Invalid::new(format!("triangles[{index}]"), problem));
            };
            let (u, v) = (minus(b, a), minus(c, a));
            let normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
            for &corner in triangle {
                let sum = &mut sums[corner as usize];
                *sum = from_fn(|axis| sum[axis] + normal[axis]);
            }
        }
        let unit = |sum: Point| {
            let scale = length_squared(sum).sqrt().recip();
            if scale.is_normal() { sum.map(|part| part * scale) } else { [0.0; 3] }
        };
        Ok(sums.into_iter().map(|sum| unit(sum).into()).collect())
    }
}

fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

fn length_squared([x, y, z]: Point) -> f32 {
    x * x + y * y + z * z
}

fn bounds(points: impl Iterator<Item = Point>) -> [Point; 2] {
    points.fold([[f32::MAX; 3], [f32::MIN; 3]], |[low, high], point| {
        [from_fn(|axis| low[axis].min(point[axis])), from_fn(|axis| high[axis].max(point[axis]))]
    })
}

/// Halves the points across their longest side, again and again, until each run of [`CELL`] lies close together.
fn sort_into_cells(points: &mut [(u32, Point)]) {
    if points.len() <= CELL {
        return;
    }
    let [low, high] = bounds(points.iter().map(|point| point.1));
    let size = minus(high, low);
    let axis = (0..3).max_by(|&a, &b| size[a].total_cmp(&size[b])).unwrap_or(0);
    let half = points.len().div_ceil(CELL) / 2 * CELL;
    points.select_nth_unstable_by(half, |a, b| a.1[axis].total_cmp(&b.1[axis]));
    let (below, above) = points.split_at_mut(half);
    sort_into_cells(below);
    sort_into_cells(above);
}

impl Cell {
    fn new(points: &[(u32, Point)]) -> Self {
        let lanes: [_; CELL] = from_fn(|lane| *points.get(lane).unwrap_or(&points[0]));
        let rest = [0, 1, 2].map(|axis| lanes.map(|point| point.1[axis]));
        let bounds = bounds(points.iter().map(|point| point.1));
        Self { indices: lanes.map(|point| point.0), rest, now: rest, bounds, dented: false, changed: false }
    }

    fn dent(&mut self, pushes: &Pushes) {
        let (reach, [low, high]) = (pushes.radius * pushes.radius, self.bounds);
        let gap = |to: Point| from_fn(|axis| to[axis] - to[axis].clamp(low[axis], high[axis]));
        let mut near = pushes.dents.iter().filter(|[centre, _]| length_squared(gap(*centre)) < reach).peekable();
        let dented = near.peek().is_some();
        (self.changed, self.dented) = (dented || self.dented, dented);
        if !self.changed {
            return;
        }
        let ([x, y, z], [mut dx, mut dy, mut dz]) = (&self.rest, [[0.0f32; CELL]; 3]);
        let per_reach = reach.recip();
        for [centre, push] in near {
            for lane in 0..CELL {
                // (1 − d²/r²)²: whole at the centre, and level both there and at the rim.
                let away = minus([x[lane], y[lane], z[lane]], *centre);
                let fading = (1.0 - length_squared(away) * per_reach).max(0.0);
                let share = fading * fading;
                dx[lane] += push[0] * share;
                dy[lane] += push[1] * share;
                dz[lane] += push[2] * share;
            }
        }
        for lane in 0..CELL {
            let within = (pushes.limit / length_squared([dx[lane], dy[lane], dz[lane]]).sqrt()).min(1.0);
            // Adding zero would turn −0 into +0.
            let shifted = |rest: f32, by: f32| if by == 0.0 { rest } else { rest + by * within };
            self.now[0][lane] = shifted(x[lane], dx[lane]);
            self.now[1][lane] = shifted(y[lane], dy[lane]);
            self.now[2][lane] = shifted(z[lane], dz[lane]);
        }
    }
}
