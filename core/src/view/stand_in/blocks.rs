//! Bodies that are made of blocks: those of vehicles that look nothing like a road car.

use super::{Shell, Skin};
use crate::vehicle::{AxleDef, CarDef};
use crate::view::space::vector;
use alloc::vec::Vec;
use glam::{FloatExt, Vec3, vec3};

/// One end of a block: how far ahead it is, its half width, and the heights of its bottom and its top, in m.
type End = [f32; 4];

#[derive(Default)]
pub(super) struct Blocks {
    pub(super) places: Vec<Vec3>,
    pub(super) triangles: Vec<([u32; 3], Skin)>,
}

/// The figures that the blocks are fitted to, in m.
struct Measures<'a> {
    def: &'a CarDef,
    half_width: f32,
    floor: f32,
    roof: f32,
    nose: f32,
    tail: f32,
    /// Of the first and the last axle.
    front: f32,
    rear: f32,
    radius: f32,
}

/// From the middle to the inner side of an axle's wheels, in m.
fn between_wheels(axle: &AxleDef) -> f32 {
    (axle.track - axle.wheel_width).to_f32() / 2.0
}

impl Blocks {
    /// `None` for a vehicle that is shaped like a road car.
    pub(super) fn of(def: &CarDef) -> Option<Self> {
        let size = vector(def.chassis.size);
        let [front, rear] = [&def.axle[0], def.axle.last()?].map(|axle| axle.offset.to_f32());
        let ends = || def.chassis.hull.iter().map(|point| point.z.to_f32());
        let floor = def.chassis.clearance.to_f32();
        let measures = Measures {
            def,
            half_width: size.x / 2.0,
            floor,
            roof: floor + size.y,
            nose: ends().reduce(f32::max).unwrap_or((front + rear + size.z) / 2.0),
            tail: ends().reduce(f32::min).unwrap_or((front + rear - size.z) / 2.0),
            front,
            rear,
            radius: def.axle[0].wheel_radius.to_f32(),
        };
        let is_open_wheeled = size.y < 1.0 && floor < 0.1;
        let mut blocks = Self::default();
        if def.wheel_count() == 2 && def.axle.len() == 2 {
            blocks.motorcycle(&measures);
        } else if def.tracks.is_some() {
            blocks.tank(&measures);
        } else if !def.chassis.boxes.is_empty() {
            blocks.lorry(&measures);
        } else if !def.is_powered() && !def.chassis.hull.is_empty() {
            blocks.van(&measures);
        } else if is_open_wheeled && size.z < 2.5 {
            blocks.kart(&measures);
        } else if is_open_wheeled {
            blocks.single_seater(&measures);
        } else {
            return None;
        }
        Some(blocks)
    }

    /// Blocks from each end to the next, from the tail forward, about a line so far to the left.
    fn row(&mut self, left: f32, ends: &[End], skin: Skin) {
        const FACES: [[u32; 4]; 6] =
            [[0, 3, 2, 1], [4, 5, 6, 7], [0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7]];
        for pair in ends.windows(2) {
            let first = self.places.len() as u32;
            for &[z, half, low, high] in pair {
                self.places.extend(
                    [[-half, low], [half, low], [half, high], [-half, high]].map(|[x, y]| vec3(left + x, y, z)),
                );
            }
            for [a, b, c, d] in FACES.map(|face| face.map(|corner| first + corner)) {
                self.triangles.extend([([a, b, c], skin), ([a, c, d], skin)]);
            }
        }
    }

    fn block(&mut self, left: f32, [from, to]: [f32; 2], [half, low, high]: [f32; 3], skin: Skin) {
        self.row(left, &[[from, half, low, high], [to, half, low, high]], skin);
    }

    fn motorcycle(&mut self, &Measures { half_width, floor, nose, tail, front, rear, radius, .. }: &Measures<'_>) {
        let (seat, wide) = (radius * 2.7, half_width.min(radius));
        let [back, ahead] = [rear + radius * 1.1, front - radius * 1.15];
        self.block(0.0, [back, ahead], [wide * 0.55, floor, seat * 0.75], Skin::Underside);
        let body = [
            [tail, wide * 0.15, seat * 1.08, seat * 1.14],
            [rear + radius * 0.5, wide * 0.5, seat * 0.86, seat * 1.06],
            [back + radius * 0.5, wide * 0.5, seat * 0.72, seat],
            [ahead - radius * 0.7, wide * 0.72, seat * 0.55, seat * 1.2],
            [ahead + radius * 0.3, wide * 0.8, seat * 0.72, seat * 1.2],
            [nose - radius * 0.3, wide * 0.3, seat * 0.92, seat * 1.02],
        ];
        self.row(0.0, &body, Skin::Paint);
        let screen = [
            [ahead + radius * 0.3, wide * 0.45, seat * 1.2, seat * 1.38],
            [front, wide * 0.4, seat * 1.05, seat * 1.1],
        ];
        self.row(0.0, &screen, Skin::Glass);
        self.block(0.0, [ahead - 0.02, ahead + 0.02], [half_width, seat * 1.2, seat * 1.24], Skin::Underside);
        for side in [-0.35 * wide, 0.35 * wide] {
            let fork = [
                [ahead + radius * 0.3, 0.02, seat * 0.9, seat * 1.1],
                [front + 0.02, 0.02, radius - 0.03, radius + 0.09],
            ];
            self.row(side, &fork, Skin::Metal);
            let arm = [[rear, 0.02, radius - 0.03, radius + 0.03], [back, 0.02, radius, radius + 0.14]];
            self.row(side * 1.2, &arm, Skin::Metal);
        }
    }

    fn tank(&mut self, &Measures { def, half_width, floor, roof, nose, tail, front, rear, radius }: &Measures<'_>) {
        let (inner, fender) = (between_wheels(&def.axle[0]), radius * Shell::TRACK_HEIGHT + 0.08);
        let deck = def.chassis.boxes.first().map_or(roof, |turret| (turret.position.y - turret.size.y.half()).to_f32());
        let tub = [
            [tail, inner, fender - 0.1, fender],
            [rear, inner, floor, fender],
            [front, inner, floor, fender],
            [nose, inner, fender - 0.1, fender],
        ];
        self.row(0.0, &tub, Skin::Paint);
        let top = [
            [tail, half_width, fender, deck],
            [front - 0.3, half_width, fender, deck],
            [nose, half_width, fender, fender + 0.05],
        ];
        self.row(0.0, &top, Skin::Paint);
        for turret in &def.chassis.boxes {
            let (half, Vec3 { x, y, z }) = (vector(turret.size) / 2.0, vector(turret.position));
            let ends = [(-1.0, 0.85, 0.9), (0.3, 1.0, 1.0), (1.0, 0.45, 0.4)];
            self.row(
                x,
                &ends.map(|(along, wide, high)| [z + half.z * along, half.x * wide, y - half.y, y + half.y * high]),
                Skin::Paint,
            );
            self.block(x, [z + half.z, nose + 0.6], [0.08, y - 0.16, y], Skin::Metal);
        }
    }

    /// A frame, with each of the chassis's boxes as a cab.
    fn lorry(&mut self, &Measures { def, floor, roof, nose, tail, radius, .. }: &Measures<'_>) {
        // The frame ends inside the cab, so that their faces do not flicker through each other.
        self.block(0.0, [tail, nose - 0.02], [between_wheels(&def.axle[0]) - 0.15, floor + 0.1, roof], Skin::Underside);
        if let Some(hitch) = &def.hitch {
            let Vec3 { x, y, z } = vector(hitch.position);
            self.block(x, [z - 0.45, z + 0.45], [0.45, roof, y.max(roof + 0.02)], Skin::Metal);
        }
        for cab in &def.chassis.boxes {
            let (half, Vec3 { x, y, z }) = (vector(cab.size) / 2.0, vector(cab.position));
            let [back, face, low, high] = [z - half.z, z + half.z, (y - half.y).max(radius * 2.15), y + half.y];
            self.row(
                x,
                &[[back, half.x, low, high], [face - 0.4, half.x, low, high], [face, half.x, low, high - 0.25]],
                Skin::Paint,
            );
            self.block(x, [face - 0.4, face], [half.x, floor, low], Skin::Paint);
            self.block(x, [z - 0.1, face - 0.12], [half.x + 0.01, y, y + half.y * 0.6], Skin::Glass);
            self.block(x, [face - 0.1, face + 0.01], [half.x - 0.1, y, y + half.y * 0.66], Skin::Glass);
            self.block(x, [face - 0.1, face + 0.01], [half.x * 0.6, low, y - 0.3], Skin::Underside);
        }
    }

    fn van(&mut self, &Measures { def, half_width, floor, roof, nose, tail, front, radius, .. }: &Measures<'_>) {
        self.block(0.0, [tail, nose], [half_width, floor, roof], Skin::Paint);
        self.block(
            0.0,
            [tail + 0.2, front + 2.0 * radius],
            [between_wheels(&def.axle[0]) - 0.1, radius, floor],
            Skin::Underside,
        );
    }

    fn kart(&mut self, &Measures { half_width, floor, roof, nose, tail, front, rear, radius, .. }: &Measures<'_>) {
        self.block(0.0, [tail, nose - 0.1], [half_width * 0.5, floor, floor + 0.03], Skin::Underside);
        self.block(0.0, [rear - 0.02, rear + 0.02], [half_width * 0.85, radius - 0.015, radius + 0.025], Skin::Metal);
        let [ahead, behind] = [front + radius * 1.25, rear - radius * 1.3];
        self.row(
            0.0,
            &[[ahead, half_width * 0.85, floor, radius * 1.7], [nose, half_width * 0.6, floor, radius]],
            Skin::Paint,
        );
        self.row(
            0.0,
            &[[front - 0.25, 0.1, roof * 0.72, roof * 0.78], [ahead, 0.13, radius, radius * 1.7]],
            Skin::Paint,
        );
        self.block(0.0, [tail, behind], [half_width, floor + 0.03, radius * 1.5], Skin::Underside);
        for side in [-0.8 * half_width, 0.8 * half_width] {
            self.block(
                side,
                [rear + radius * 1.4, front - radius * 1.6],
                [half_width * 0.19, floor, radius * 1.5],
                Skin::Paint,
            );
        }
        self.block(-half_width * 0.48, [rear + 0.1, rear + 0.36], [0.07, floor, roof * 0.62], Skin::Metal);
        // The driver.
        self.row(
            0.0,
            &[
                [rear + 0.1, 0.2, roof * 0.6, roof * 1.15],
                [rear + 0.42, 0.17, floor, roof * 0.6],
                [front, 0.14, floor, radius * 1.6],
            ],
            Skin::Metal,
        );
        self.block(0.0, [rear + 0.06, rear + 0.3], [0.11, roof * 1.1, roof * 1.1 + 0.25], Skin::Paint);
        self.block(0.0, [rear + 0.2, rear + 0.31], [0.1, roof * 1.1 + 0.1, roof * 1.1 + 0.18], Skin::Glass);
    }

    fn single_seater(
        &mut self,
        &Measures { def, half_width, floor, roof, nose, tail, front, rear, radius, .. }: &Measures<'_>,
    ) {
        let cockpit = rear.lerp(front, 0.52);
        let tub = [
            [rear - radius, 0.12, floor + 0.1, roof * 0.45],
            [cockpit - 0.55, 0.2, floor, roof],
            [cockpit - 0.35, 0.3, floor, roof * 0.62],
            [cockpit + 0.7, 0.28, floor, roof * 0.65],
            [front, 0.18, radius * 0.8, roof * 0.6],
            [nose - 0.1, 0.08, floor + 0.08, floor + 0.16],
        ];
        self.row(0.0, &tub, Skin::Paint);
        let pods = [
            [rear + radius * 1.2, 0.3, floor, roof * 0.25],
            [cockpit - 0.4, half_width * 0.7, floor, roof * 0.55],
            [cockpit + 0.3, half_width * 0.7, floor + 0.1, roof * 0.55],
        ];
        self.row(0.0, &pods, Skin::Paint);
        self.block(0.0, [cockpit - 0.2, cockpit + 0.06], [0.12, roof * 0.62, roof * 0.86], Skin::Glass);
        self.block(0.0, [rear + radius * 1.1, cockpit + 0.6], [half_width * 0.8, floor, floor + 0.02], Skin::Underside);
        self.row(
            0.0,
            &[
                [front + radius * 1.2, half_width * 0.92, floor + 0.1, floor + 0.14],
                [nose, half_width * 0.92, floor, floor + 0.02],
            ],
            Skin::Metal,
        );
        let wing = half_width * 0.52;
        self.row(
            0.0,
            &[[tail + 0.1, wing, roof - 0.04, roof], [rear - radius * 0.8, wing, roof * 0.8, roof * 0.83]],
            Skin::Metal,
        );
        for side in [-wing, wing] {
            self.block(side, [tail + 0.1, rear - radius * 0.8], [0.012, roof * 0.4, roof], Skin::Paint);
        }
        for axle in &def.axle {
            let z = axle.offset.to_f32();
            self.block(0.0, [z - 0.06, z + 0.06], [between_wheels(axle), radius, radius + 0.03], Skin::Underside);
        }
    }
}
