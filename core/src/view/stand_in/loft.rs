//! A road car's body, lofted through cuts from its tail to its nose.

use super::Skin;
use crate::vehicle::CarDef;
use crate::view::space::vector;
use alloc::vec::Vec;
use glam::{FloatExt, Vec2, Vec3, vec2, vec3};

/// Cuts across the body, from its tail to its nose.
const STATIONS: usize = 56;
/// Points on one side of a cut, from under the floor to the middle of the roof.
const SIDE: usize = 9;

/// Heights are shares of the collision box's, and lengths run from 0 at the tail to 1 at the nose.
struct Outline {
    /// Of the foot and the top of the rear window, and the top and the foot of the windscreen.
    cabin: [f32; 4],
    /// The height of the windows' lower edge.
    waist: f32,
    /// Side windows begin here.
    glazed_from: f32,
}

impl Outline {
    fn of(def: &CarDef) -> Self {
        let size = vector(def.chassis.size);
        let (cabin, waist, glazed_from) = match def.name.as_str() {
            _ if !def.is_powered() => ([-0.2, -0.1, 1.1, 1.2], 0.55, 2.0),
            _ if size.y > 1.9 => ([-0.2, -0.1, 0.93, 0.99], 0.58, 0.78),
            "coupe" => ([0.1, 0.33, 0.54, 0.72], 0.6, 0.0),
            _ if size.z < 4.2 || size.y > 1.4 => ([0.015, 0.1, 0.57, 0.73], 0.57, 0.0),
            _ => ([0.15, 0.29, 0.57, 0.73], 0.58, 0.0),
        };
        Self { cabin, waist, glazed_from }
    }

    /// One side of the cut at `along`, as shares of the half width and heights in m. `arch` is how high the wheels reach.
    fn cut(&self, along: f32, [floor, height, arch]: [f32; 3]) -> [Vec2; SIDE] {
        let ramp = |from: f32, to: f32| ((along - from) / (to - from)).clamp(0.0, 1.0);
        let [boot, rear, front, bonnet] = self.cabin;
        let rise = ramp(boot, rear).min(ramp(bonnet, front));
        let rise = rise * (1.25 - 0.25 * rise);
        let end = ramp(0.94, 1.0).max(ramp(0.04, 0.0)).powi(2);
        let waist = floor + height * self.waist * (1.0 - 0.1 * ramp(0.72, 1.0).powi(2) - 0.06 * end);
        let sill = arch.clamp(floor + 0.04 * end, waist - 0.07);
        let roof = (waist + 0.025).lerp(floor + height - 0.03, rise);
        let wide = 1.0 - 0.05 * end;
        let eaves = 0.9_f32.lerp(if self.glazed_from > 0.0 { 0.93 } else { 0.76 }, rise);
        [
            vec2(0.0, floor),
            vec2(0.6, floor),
            vec2(0.6, sill),
            vec2(0.97, sill),
            vec2(1.0, sill.lerp(waist, 0.55)),
            vec2(0.95, waist),
            vec2(eaves + 0.02 * rise, waist.lerp(roof, 0.88)),
            vec2(eaves - 0.09, roof),
            vec2(0.0, roof + 0.03),
        ]
        .map(|point| vec2(point.x * wide, point.y))
    }

    /// Of the strip between the points `band` and `band + 1` of a side.
    fn skin(&self, band: usize, along: f32) -> Skin {
        let [boot, rear, front, bonnet] = self.cabin;
        let is_pillar = (along - rear.lerp(front, 0.45)).abs() < 0.5 / STATIONS as f32;
        match band {
            0..3 => Skin::Underside,
            5 if (boot.lerp(rear, 0.7).max(self.glazed_from)..bonnet - 0.02).contains(&along) && !is_pillar => {
                Skin::Glass
            }
            7 if (boot..rear).contains(&along) || (front..bonnet).contains(&along) => Skin::Glass,
            _ => Skin::Paint,
        }
    }
}

pub(super) fn loft(def: &CarDef) -> (Vec<Vec3>, Vec<([u32; 3], Skin)>) {
    const RING: usize = 2 * SIDE;
    let outline = Outline::of(def);
    let size = vector(def.chassis.size);
    let floor = def.chassis.clearance.to_f32();
    let tail = (def.axle[0].offset + def.axle[def.axle.len() - 1].offset).to_f32() / 2.0 - size.z / 2.0;
    let mut places = Vec::new();
    let mut triangles = Vec::new();
    let mut quad = |[a, b, c, d]: [usize; 4], skin| {
        triangles.extend([[a, b, c], [a, c, d]].map(|it| (it.map(|it| it as u32), skin)))
    };
    for station in 0..=STATIONS {
        let along = station as f32 / STATIONS as f32;
        let first = station * RING;
        let z = tail + size.z * along;
        let arches = def.axle.iter().map(|axle| {
            let radius = axle.wheel_radius.to_f32();
            let away = z - axle.offset.to_f32();
            radius + ((1.2 * radius).powi(2) - away * away).sqrt()
        });
        // Beside an arch the root is not a number, which `max` passes over.
        let cut = outline.cut(along, [floor, size.y, arches.fold(0.0, f32::max)]);
        places.extend(
            [1.0, -1.0].iter().flat_map(|side| cut.map(|point| vec3(side * point.x * size.x / 2.0, point.y, z))),
        );
        for band in 0..SIDE - 1 {
            let left = first + band;
            let right = first + SIDE + band;
            if station < STATIONS {
                let skin = outline.skin(band, along + 0.5 / STATIONS as f32);
                quad([left, left + 1, left + 1 + RING, left + RING], skin);
                // The sides share the middle of the roof, so that it is smooth there.
                let upper = if band == SIDE - 2 { left + 1 } else { right + 1 };
                quad([right, right + RING, upper + RING, upper], skin);
            }
            let end = if band < 3 { Skin::Underside } else { Skin::Paint };
            match station {
                0 => quad([left, right, right + 1, left + 1], end),
                STATIONS => quad([left, left + 1, right + 1, right], end),
                _ => {}
            }
        }
    }
    (places, triangles)
}
