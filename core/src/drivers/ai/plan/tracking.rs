//! The curvature that keeps a vehicle on its path, or brings it back.

use super::path::Path;
use super::{Demand, Situation};
use crate::body::GRAVITY;
use crate::drivers::ai::Mind;
use crate::drivers::route::{NO_LIMIT, leftward, level};
use crate::fx;
use crate::math::Fx;

/// An error in position dies away as a spring would. Its natural frequency is this many radians for each of the
/// vehicle's response times, within these bounds in rad/s.
const STIFFNESS: Fx = fx!(0.42);
const FREQUENCIES: [Fx; 2] = [fx!(1.1), fx!(2.4)];
/// That spring's damping ratio.
const DAMPING: Fx = fx!(0.9);
/// It steers for the bend that lies this share of its response time ahead. Feedback on the yaw rate makes up the rest.
const PREVIEW: Fx = fx!(0.65);
/// Below this speed, in m/s, errors die away over a distance instead of a time.
const SLOW: Fx = fx!(7);
/// It closes on its path no faster than this, in m/s, and at no more than this angle, in rad.
const CLOSING_SPEED: Fx = fx!(4);
const CLOSING_ANGLE: Fx = fx!(0.6);
/// Further than this outside its path in a hard bend, in m, it is running wide.
const WIDE: Fx = fx!(0.6);
/// It then aims for this share less speed, for each metre.
const SHEDDING: Fx = fx!(0.08);
/// The share of its grip that it stops counting on, per second and for each metre that it runs wide.
const CAUTION_GAIN: Fx = fx!(0.1);
pub(super) const MOST_CAUTION: Fx = fx!(0.5);
/// The share that it trusts again, per second.
const CAUTION_DECAY: Fx = fx!(0.002);
/// The speed at which it turns round, in m/s.
const TURNING_SPEED: Fx = fx!(4);
/// It slows down once it heads further than this from the way to go, in rad.
const OFF_COURSE: Fx = fx!(0.2);
/// This far beyond the road's edge, in m, it drives straight for the road.
const FAR_FROM_ROAD: Fx = fx!(15);
/// An end of the vehicle overhangs from this far beyond the edge, in m.
const OVERHANG: Fx = fx!(1);

pub(super) struct Tracking {
    /// All of it but the speed.
    pub(super) demand: Demand,
    /// The most that the vehicle can do while it heads so far from its path, in m/s.
    pub(super) safe_speed: Fx,
    /// How far it runs wide, in m.
    wide: Fx,
}

/// It keeps `nudge` metres left of the path.
pub(super) fn track(here: &Situation<'_>, path: &Path, nudge: Fx) -> Tracking {
    let Situation { motion, envelope, place, .. } = here;
    let section = here.section(Fx::ZERO);
    let from = section.ends[0];
    let [start, end] = section.ends.map(|point| point.beside(point.on(path.lane).shape.offset));
    let (chord, length) = level(end - start).direction_and_length().unwrap_or((from.forward(), Fx::ZERO));
    let curvature = section.curvature_of(path.lane);
    let shift = path.shift(Fx::ZERO);

    // The lane is an arc, which lies κ·s·(L − s) / 2 to the right of its chord and turns by κ·(s − L/2) from it.
    let from_start = motion.position - start;
    let along = from_start.dot(chord).clamp(Fx::ZERO, length);
    let error = from_start.dot(leftward(chord)) + (curvature * along * (length - along)).half() - shift.offset - nudge;
    let path_bearing = motion.bearing_of(chord) + curvature * (along - length.half()) + shift.slope.limit(Fx::ONE);

    let per_speed = here.speed.max(SLOW).recip();
    let frequency = (STIFFNESS * envelope.response.recip()).clamp(FREQUENCIES[0], FREQUENCIES[1]);
    let steepest = (CLOSING_SPEED * per_speed).min(CLOSING_ANGLE);
    let closing = -(error * frequency * per_speed * (DAMPING * 2).recip()).limit(steepest);
    // Far from the road, as on the way to a first waypoint, the lane's direction means nothing.
    let is_far = !level(from_start).shorter_than(from.half_width + FAR_FROM_ROAD);
    let bearing = if is_far { motion.bearing_of(-from_start) } else { wrapped(path_bearing + closing) };
    // It travels at an angle to its nose.
    let off_course = bearing - motion.slip_angle_at(Fx::ZERO);
    let preview = here.speed * envelope.response * PREVIEW;
    // Along the inside of a bend, the points pass more quickly.
    let ahead = here.section(preview * from.lanes.spacing * length.max(Fx::ONE).recip());
    let bend = path.shift(preview).bend(ahead.curvature_of(path.lane));
    let wanted = if is_far { Fx::ZERO } else { bend } + off_course * DAMPING * frequency * per_speed * 2;

    let cornering = envelope.cornering_on(from.on(path.lane).grip) * GRAVITY;
    let is_hard = (curvature * here.speed.squared()).abs() > cornering.half() && !is_far;
    let outward = motion.forward.dot(from.left).times_sign_of(place.offset);
    let overhangs = |outward: Fx| {
        outward.is_positive() && !is_far && place.offset.abs() + outward * here.half_length > from.half_width + OVERHANG
    };
    let astray = off_course.abs();
    let wide = if is_hard { (-error.times_sign_of(curvature) - WIDE).clamp_unit() } else { Fx::ZERO };
    let heads_outward = || (path_bearing - motion.slip_angle_at(Fx::ZERO)).times_sign_of(curvature).is_positive();
    let safe_speed = if astray > OFF_COURSE {
        TURNING_SPEED * astray.squared().min(Fx::ONE).recip()
    } else if wide.is_positive() && heads_outward() {
        here.speed * (Fx::ONE - wide * SHEDDING)
    } else {
        NO_LIMIT
    };
    Tracking {
        demand: Demand {
            curvature: wanted,
            bank: from.bank,
            pressing: (from.dip - bend.limit(Fx::ONE) * from.bank) * here.speed.squared(),
            bearing,
            overhangs: [overhangs(outward), overhangs(-outward)],
            depth: from.centre.y - motion.position.y,
            ..Demand::default()
        },
        safe_speed,
        wide,
    }
}

/// A vehicle that runs wide has less grip than its driver thought, as when it is damaged or tows.
pub(super) fn learn_caution(tracking: &Tracking, seconds: Fx, mind: &mut Mind) {
    let caution = mind.caution.get() + (tracking.wide * CAUTION_GAIN - CAUTION_DECAY) * seconds;
    mind.caution.set(caution.clamp(Fx::ZERO, MOST_CAUTION));
}

/// The same direction as an angle between −π and π. The angle given is less than a turn outside that.
fn wrapped(angle: Fx) -> Fx {
    if angle.abs() > Fx::PI { angle - Fx::TAU.times_sign_of(angle) } else { angle }
}
