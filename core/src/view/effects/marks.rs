//! Skid marks.

use super::push_bounded;
use crate::vehicle::CarDef;
use crate::view::{CarFrame, Presented, Vector};
use glam::Vec3;

/// A piece is laid once the wheel has moved this far, in m.
const PIECE: f32 = 0.35;
/// Marks lie this far above the ground, in m, so that they are not lost in it.
const LIFT: f32 = 0.015;

/// One piece of a skid mark. Each begins where the last of its wheel's ended.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SkidMark {
    /// In order round the piece: the two where it begins, then the two where it ends.
    pub corners: [Vector; 4],
    /// How dark it is where it begins and ends, from 0 to 1.
    pub strength: [f32; 2],
    /// The index of the surface, whose `skid_mark` names it.
    pub surface: u8,
}

#[derive(Clone, Copy)]
struct Tip {
    middle: Vec3,
    /// From the middle to one edge. It is not known until the wheel has moved.
    across: Option<Vec3>,
    strength: f32,
}

#[derive(Default)]
pub(in crate::view) struct Marker {
    tips: [Option<Tip>; CarDef::MAX_WHEELS],
}

impl Presented for Marker {
    fn frame(&mut self, frame: &mut CarFrame<'_>) {
        let surfaces = &frame.world.definitions().content().surfaces;
        // A tip that is further off is from before a jump, or before this component was last switched off.
        let reach = 2.0 * (PIECE + Vec3::from(frame.view.velocity).length() * frame.seconds);
        for (index, (wheel, tip)) in frame.car.wheels().zip(&mut self.tips).enumerate() {
            let skid = frame.skid(&wheel).filter(|&(surface, _)| surfaces[usize::from(surface)].skid_mark.is_some());
            let (Some((surface, skid)), Some(view)) = (skid, frame.view.wheels.get(index)) else {
                *tip = None;
                continue;
            };
            let up = view.carrier.turn() * Vec3::Y;
            let middle = view.patch() + up * LIFT;
            let near = tip.filter(|last| !frame.view.jumped && last.middle.distance(middle) < reach);
            let last = *tip.insert(near.unwrap_or(Tip { middle, across: None, strength: 0.0 }));
            if last.middle.distance(middle) < PIECE {
                continue;
            }
            let half_width = frame.car.def().axle[usize::from(wheel.axle)].wheel_width.to_f32() / 2.0;
            let across = up.cross(middle - last.middle).normalize_or_zero() * half_width;
            let (before, strength) = (last.across.unwrap_or(across), 0.3 + 0.7 * skid);
            let corners =
                [last.middle + before, last.middle - before, middle - across, middle + across].map(Into::into);
            let mark = SkidMark { corners, strength: [last.strength, strength], surface };
            push_bounded(&mut frame.effects.marks, mark, frame.effects.most_marks);
            *tip = Some(Tip { middle, across: Some(across), strength });
        }
    }
}
