//! Lowering one slice of a wheel onto a face or a round shape, at each sample of its path.
//!
//! The slice's plane cuts a face into a line, and the slice comes to rest on that line. So it bridges slots, and meets
//! a kerb before its hub does.

use super::{Piece, STEEPEST, WheelProbe, cut_by};
use crate::geometry::{Polygon, closest_on_segments};
use crate::math::{Fx, Vec3};

/// Where a slice comes to rest.
pub(super) struct Touch {
    /// How far above rest height the hub is.
    pub(super) rise: Fx,
    pub(super) normal: Vec3,
    /// From the probe's hub.
    pub(super) point: Vec3,
}

/// One slice of a wheel, `side` metres along its axle.
pub(super) struct Disc<'a> {
    pub(super) probe: &'a WheelProbe,
    pub(super) forward: Vec3,
    pub(super) side: Fx,
}

/// Takes the index of a sample, and where the slice rests there.
pub(super) type Found<'a> = dyn FnMut(usize, Touch) + 'a;

impl Disc<'_> {
    /// `travel` is how far the hub goes past the piece in the tick, and `before_end` gives the samples.
    pub(super) fn lower_onto(&self, piece: Piece<'_>, travel: Vec3, before_end: &[Fx], found: &mut Found<'_>) {
        match piece {
            Piece::Face(face) => self.lower_onto_face(face, travel, before_end, found),
            Piece::Round(ends, radius) => {
                for (index, &share) in before_end.iter().enumerate() {
                    let behind = travel * share;
                    if let Some(touch) = self.lower_onto_round(ends.map(|end| end + behind), radius) {
                        found(index, Touch { point: touch.point - behind, ..touch });
                    }
                }
            }
        }
    }

    /// The face is cut once, where the slice is in the middle of its path. From there its plane gives the height.
    fn lower_onto_face(&self, face: &Polygon, travel: Vec3, before_end: &[Fx], found: &mut Found<'_>) {
        let WheelProbe { up, axle, radius, .. } = *self.probe;
        let (onward, upward, leftward) = (travel.dot(self.forward), travel.dot(up), travel.dot(axle));
        let middle = (before_end[0] + before_end[before_end.len() - 1]).half();
        let side = self.side - leftward * middle;
        let Some(ends) = cut_by(face, |corner| corner.wide_dot(axle) - side.into()) else { return };
        let [first, second] = ends.map(|end| end.dot(self.forward));
        let (back, front) = (first.min(second), first.max(second));

        let (slope, lean) = (face.normal.dot(self.forward), face.normal.dot(axle));
        let per_upright = face.normal.dot(up).recip();
        let in_plane = slope.hypot(face.normal.dot(up));
        // The slice would touch the endless line at this distance ahead of its hub.
        let tangent = -radius * slope * in_plane.recip();
        for (index, &share) in before_end.iter().enumerate() {
            let hub = -onward * share;
            let ahead = tangent.clamp(back - hub, front - hub);
            if ahead.abs() >= radius {
                continue;
            }
            let aside = leftward * (middle - share);
            let height = ends[0].dot(up) - (slope * (hub + ahead - first) + lean * aside) * per_upright;
            if let Some((rise, radial)) = self.resting_on(ahead, height + upward * share, radius) {
                let point = self.forward * (hub + ahead) + up * height + axle * (side + aside);
                found(index, Touch { rise, normal: radial * in_plane + axle * lean, point });
            }
        }
    }

    /// `ends` are those of the shape's core, from the hub.
    fn lower_onto_round(&self, ends: [Vec3; 2], own_radius: Fx) -> Option<Touch> {
        let WheelProbe { up, axle, radius, bump, .. } = *self.probe;
        let shift = axle * self.side;
        let centre = closest_on_segments(ends, [shift, shift - up * (radius + own_radius)])[0];
        let off_plane = centre.dot(axle) - self.side;
        let section = (own_radius.wide(own_radius) - off_plane.wide(off_plane)).sqrt();
        let resting = self.resting_on(centre.dot(self.forward), centre.dot(up), radius + section);
        let (rise, radial) = resting.filter(|_| section.is_positive())?;
        let point = centre - axle * off_plane + radial * section;
        (point.dot(up) < bump).then_some(Touch { rise, normal: radial, point })
    }

    /// The hub's height when it is `distance` from a point in the slice's plane, and the direction from there to the hub.
    /// Ground above the top of the hub's travel is not under the wheel.
    fn resting_on(&self, ahead: Fx, height: Fx, distance: Fx) -> Option<(Fx, Vec3)> {
        let above = (distance.wide(distance) - ahead.wide(ahead)).sqrt();
        let radial = || (self.probe.up * above - self.forward * ahead) * distance.recip();
        (above > distance * STEEPEST && height < self.probe.bump).then(|| (height + above, radial()))
    }
}
