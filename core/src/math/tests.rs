//! Every function against `f64`.

use super::*;
use crate::{curve, fx, vec3};
use proptest::prelude::*;

const STEP: f64 = 1.0 / 4_294_967_296.0;

/// Numbers within ±2^`magnitude`, of every size down to one step.
fn number(magnitude: u32) -> impl Strategy<Value = Fx> {
    (any::<i64>(), 31 - magnitude..63).prop_map(|(bits, shift)| Fx::from_bits(bits >> shift))
}

fn vector(magnitude: u32) -> impl Strategy<Value = Vec3> {
    [number(magnitude), number(magnitude), number(magnitude)].prop_map(Vec3::from)
}

fn floats(vector: Vec3) -> [f64; 3] {
    <[Fx; 3]>::from(vector).map(Fx::to_f64)
}

fn norm(vector: [f64; 3]) -> f64 {
    vector.iter().map(|part| part * part).sum::<f64>().sqrt()
}

/// Within `steps` of the last place, or 2⁻³³ of the size.
#[track_caller]
fn assert_close(got: Fx, expected: f64, steps: f64) {
    let allowed = steps * STEP + expected.abs() * STEP / 2.0;
    assert!((got.to_f64() - expected).abs() <= allowed, "{got} is not {expected}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn products_are_the_nearest_value(a in number(8), b in number(8)) {
        prop_assert!(((a * b).to_f64() - a.to_f64() * b.to_f64()).abs() <= 0.55 * STEP);
    }

    #[test]
    fn quotients_are_the_nearest_value(a in number(4), b in number(20), whole in 1..1000) {
        assert_close(a / whole, a.to_f64() / f64::from(whole), 0.5);
        if b.abs() > fx!(0.000001) {
            assert_close(a / b, a.to_f64() / b.to_f64(), 0.5);
            assert_close(b.recip(), 1.0 / b.to_f64(), 0.5);
        }
        if !b.is_zero() {
            assert_close(a.div_within(b, fx!(100)), (a.to_f64() / b.to_f64()).clamp(-100.0, 100.0), 0.5);
        }
    }

    #[test]
    fn roots_keep_33_bits(a in number(30), b in number(29)) {
        assert_close(a.abs().sqrt(), a.to_f64().abs().sqrt(), 0.6);
        assert_close(a.half().hypot(b), a.half().to_f64().hypot(b.to_f64()), 0.6);
    }

    #[test]
    fn sines_and_cosines_are_good_to_a_billionth(angle in number(14)) {
        let (sine, cosine) = angle.sin_cos();
        assert_close(sine, angle.to_f64().sin(), 4.0);
        assert_close(cosine, angle.to_f64().cos(), 4.0);
        prop_assert_eq!((-angle).sin_cos(), (-sine, cosine));
        if cosine.abs() > Fx::HALF {
            assert_close(angle.tan(), angle.to_f64().tan(), 24.0);
        }
    }

    #[test]
    fn inverse_trigonometry_is_good_to_two_billionths(y in number(20), x in number(20), sine in number(0)) {
        assert_close(y.atan2(x), y.to_f64().atan2(x.to_f64()), 8.0);
        assert_close(sine.asin(), sine.to_f64().asin(), 8.0);
    }

    #[test]
    fn lengths_and_directions_hold_at_any_size(vector in vector(19)) {
        let length = norm(floats(vector));
        assert_close(vector.length(), length, 0.6);
        match vector.normalized() {
            Some(unit) => (0..3).for_each(|axis| assert_close(unit[axis], vector[axis].to_f64() / length, 0.6)),
            None => prop_assert_eq!(vector, Vec3::ZERO),
        }
    }

    #[test]
    fn dot_and_cross_products_round_once(a in vector(7), b in vector(7)) {
        let ([ax, ay, az], [bx, by, bz]) = (floats(a), floats(b));
        assert_close(a.dot(b), ax * bx + ay * by + az * bz, 0.6);
        let cross = [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx];
        (0..3).for_each(|axis| assert_close(a.cross(b)[axis], cross[axis], 0.6));
        if norm(cross) > 0.001 * norm(floats(a)) * norm(floats(b)) {
            let unit = a.unit_cross(b).unwrap();
            (0..3).for_each(|axis| assert_close(unit[axis], cross[axis] / norm(cross), 1.0));
        }
    }

    #[test]
    fn a_turn_follows_rodrigues_formula(turn in vector(2), point in vector(0)) {
        let (angle, p) = (norm(floats(turn)), floats(point));
        let k = floats(turn).map(|part| part / angle.max(1e-30));
        let along: f64 = (0..3).map(|axis| k[axis] * p[axis]).sum();
        let rotated = Quat::from_turn(turn).rotate(point);
        for axis in 0..3 {
            let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
            let across = k[next] * p[last] - k[last] * p[next];
            let expected = p[axis] * angle.cos() + across * angle.sin() + k[axis] * along * (1.0 - angle.cos());
            assert_close(rotated[axis], expected, 40.0);
        }
    }

    #[test]
    fn angles_survive_a_quaternion(heading in number(1), pitch in number(0), roll in number(1)) {
        let back = Quat::from_angles(heading, pitch, roll).to_angles();
        for (got, given) in back.into_iter().zip([heading, pitch, roll]) {
            assert_close(got, given.to_f64(), 60.0);
        }
    }

    #[test]
    fn packing_rounds_to_nearest_and_saturates(number in number(14)) {
        let expected = number.to_f64().clamp(-2048.0, 2048.0);
        prop_assert!((Packed::<20>::new(number).get().to_f64() - expected).abs() <= 1.0 / 1_048_576.0);
    }
}

#[test]
fn rounding_has_no_bias() {
    let mut random = Random::new(1);
    let (mut products, mut quotients) = (0.0, 0.0);
    for _ in 0..100_000 {
        let (a, b) = (random.between(fx!(-4), fx!(4)), random.between(fx!(0.5), fx!(4)));
        products += ((a * b).to_f64() - a.to_f64() * b.to_f64()) / STEP;
        quotients += ((a / b).to_f64() - a.to_f64() / b.to_f64()) / STEP;
    }
    // Rounding down would give a mean of −0.5 steps; the noise of this many samples is 0.001.
    assert!(products.abs() / 100_000.0 < 0.005 && quotients.abs() / 100_000.0 < 0.005, "{products} {quotients}");
}

#[test]
fn damping_treats_both_signs_alike() {
    let damped = |start: Fx| (0..5000).fold(start, |value, _| value * fx!(0.99));
    assert_eq!(damped(Fx::ONE), -damped(-Fx::ONE));
}

#[test]
fn dividing_by_zero_saturates() {
    assert_eq!([Fx::ONE / Fx::ZERO, -Fx::ONE / 0, Fx::ZERO / Fx::ZERO], [Fx::MAX, Fx::MIN, Fx::ZERO]);
    assert_eq!(Fx::ZERO.recip(), Fx::MAX);
}

#[test]
fn overflow_wraps_unless_it_is_trapped() {
    let product = std::panic::catch_unwind(|| fx!(65536) * fx!(65537));
    let trapped = cfg!(all(feature = "trap-overflow", debug_assertions));
    assert_eq!(product.ok(), (!trapped).then_some(fx!(65536)));
}

#[test]
fn angles_follow_the_stated_signs() {
    let quarter = Fx::HALF_PI;
    let close = |a: Vec3, b: Vec3| (a - b).shorter_than(fx!(0.00000001));
    assert!(close(Quat::from_angles(quarter, Fx::ZERO, Fx::ZERO).rotate(Vec3::Z), Vec3::X), "heading turns left");
    assert!(close(Quat::from_angles(Fx::ZERO, quarter, Fx::ZERO).rotate(Vec3::Z), Vec3::Y), "pitch lifts the nose");
    assert!(close(Quat::from_angles(Fx::ZERO, Fx::ZERO, quarter).rotate(-Vec3::X), -Vec3::Y), "roll lowers the right");
    assert_eq!(vec3!(0, 5, 0).normalized(), Some(Vec3::Y));
}

#[test]
fn a_curve_joins_its_points_and_is_flat_outside_them() {
    let curve = curve![(1, 10), (3, 20), (4, 0)];
    let values = [fx!(0), fx!(2), fx!(3), fx!(3.5), fx!(9)].map(|x| curve.at(x));
    assert_eq!(values, [fx!(10), fx!(15), fx!(20), fx!(10), fx!(0)]);
    assert_eq!(curve.peak(), [fx!(3), fx!(20)]);
    let error = curve![(1, 1), (0.5, 1)].validate("torque", [fx!(9), fx!(9)], ["", ""]).unwrap_err();
    assert_eq!(error.path, "torque[1]");
}

#[test]
fn random_numbers_spread_evenly_and_repeat() {
    let mut counts = [0; 10];
    let mut random = Random::new(7);
    (0..100_000).for_each(|_| counts[random.below(10) as usize] += 1);
    // Four standard deviations of a count are 380.
    assert!(counts.iter().all(|count| (9620..10380).contains(count)), "{counts:?}");
    assert_eq!(Random::new(7).unit(), Random::new(7).unit());
    assert_ne!(Random::new(7).unit(), Random::new(8).unit());
}
