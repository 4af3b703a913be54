//! Probes of the arithmetic that a game's components compute with, which includes functions that no tick calls.

use super::Outcome;
use super::digest::Digest;
use rewheel_core::fx;
use rewheel_core::math::{Fx, Pose, Quat, Random, Vec3};

const SAMPLES: usize = 2000;

/// Digests one family of functions over random arguments.
pub(super) fn sweep(topic: &str) -> Outcome<String> {
    let sample = match topic {
        "numbers" => numbers,
        "angles" => angles,
        "vectors" => vectors,
        "rotations" => rotations,
        "random" => random_numbers,
        _ => return Err("no such family of functions is known".into()),
    };
    let mut random = Random::new(1);
    let mut digest = Digest::default();
    for _ in 0..SAMPLES {
        sample(&mut random, &mut digest);
    }
    Ok(digest.to_string())
}

/// Of either sign and any magnitude from 2⁻¹⁴ to 2¹³, so that every product and quotient is in range.
fn number(random: &mut Random) -> Fx {
    let bits = ((random.next_u64() | 1 << 63) >> (19 + random.below(27))) as i64;
    Fx::from_bits(if random.below(2) == 0 { bits } else { -bits })
}

fn vector(random: &mut Random) -> Vec3 {
    Vec3::new(number(random), number(random), number(random))
}

fn numbers(random: &mut Random, digest: &mut Digest) {
    let [a, b, c] = [(); 3].map(|()| number(random));
    digest.add([a * b, a / b, a * 7, a / 7, a.half(), a.squared(), a.recip(), a.abs().sqrt(), a.hypot(b)]);
    digest.add([a.floor(), a.round()]).add(Fx::ratio(a.round().into(), 977));
    digest.add([a.signum(), a.times_sign_of(b), a.limit(b.abs()), a.clamp_unit(), a.approach(b, c.abs())]);
    digest.add([a.lerp(b, random.unit()), a.ramp(b, b + c.abs()), a.div_within(b, c.abs())]);
}

fn angles(random: &mut Random, digest: &mut Digest) {
    let [a, b] = [(); 2].map(|()| number(random));
    digest.add([a.sin(), a.cos(), a.sin_cos().0, a.sin_cos().1, a.atan2(b), a.to_radians(), a.to_degrees()]);
    digest.add([random.between(fx!(-1.5), fx!(1.5)).tan(), random.between(-Fx::ONE, Fx::ONE).asin()]);
}

fn vectors(random: &mut Random, digest: &mut Digest) {
    let [a, b] = [(); 2].map(|()| vector(random));
    let length = number(random).abs();
    digest.add([a.dot(b), a.length(), a.distance(b), a.largest()]).add(a.shorter_than(length));
    digest.add([a.cross(b), a.scale(b), a * length, a.limit(length), a.lerp(b, random.unit())]);
    digest.add([a.normalized(), a.unit_cross(b)]).add(a.normalized().map(Vec3::perpendiculars));
}

fn rotations(random: &mut Random, digest: &mut Digest) {
    let point = vector(random);
    let a = Quat::from_angles(number(random), number(random), number(random));
    let b = Quat::from_axis_angle(vector(random).normalized().unwrap_or(Vec3::Y), number(random));
    digest.add([a, b, a * b, a.inverse(), (a * b).normalized(), Quat::from_turn(vector(random).limit(Fx::ONE))]);
    digest.add(a.to_angles()).add([a.rotate(point), a.basis().to_world(point), a.basis().to_local(point)]);
    let pose = Pose::new(vector(random), a);
    digest.add([pose.to_world(point), pose.to_local(point)]).add(pose.then(&Pose::new(point, b)));
}

fn random_numbers(random: &mut Random, digest: &mut Digest) {
    digest.add(random.next_u64()).add(random.below(1000)).add([random.unit(), random.between(fx!(-3), fx!(8))]);
}
