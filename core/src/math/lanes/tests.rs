#![allow(clippy::float_arithmetic)]

use super::*;
use crate::fx;
use crate::math::Fx;
use proptest::prelude::*;

/// Runs every operation on two columns.
#[derive(Clone, Copy)]
struct Everything {
    a: Column<18>,
    b: Column<22>,
}

#[derive(Debug, Default)]
struct Results {
    product: Column<9>,
    coarse_product: Column<2>,
    quotient: Column<16>,
    reciprocal: Column<20>,
    unit: [Column<29>; 2],
    length: Column<18>,
    converted: Column<10>,
    chosen: Column<18>,
}

impl Kernel for Everything {
    type Output = Results;

    #[inline(always)]
    fn run<B: Backend>(self, backend: B) -> Results {
        let mut results = Results::default();
        for part in 0..Cursor::<B>::count(LANES) {
            let at = Cursor::new(backend, part);
            let (a, b) = (at.get(&self.a), at.get(&self.b));
            at.set(&mut results.product, a.times(b));
            at.set(&mut results.coarse_product, (a.wide(b) - b.wide(a.twin())).round());
            at.set(&mut results.quotient, a.over(b));
            at.set(&mut results.reciprocal, b.recip());
            let found = direction(a, b.convert());
            at.set(&mut results.unit, found.unit);
            at.set(&mut results.length, found.length);
            at.set(&mut results.converted, a.convert());
            let condition = (a.above(fx!(1)) & !b.below(Fx::ZERO)).twin() | a.equals(a.twin());
            at.set(&mut results.chosen, condition.select(a.limit(fx!(7)), -a.abs()));
        }
        results
    }
}

/// Bits of every magnitude, up to half of a lane's range.
fn bits() -> impl Strategy<Value = [i64; LANES]> {
    prop::array::uniform8((-(1_i64 << 30) + 1..1 << 30, 0..31).prop_map(|(bits, shift)| bits >> shift))
}

fn kernel(a: [i64; LANES], b: [i64; LANES]) -> Everything {
    let mut kernel = Everything { a: Column::default(), b: Column::default() };
    for lane in 0..LANES {
        kernel.a.set(lane, Fx::from_bits(a[lane] << 14));
        kernel.b.set(lane, Fx::from_bits(b[lane] << 10));
    }
    kernel
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(4000))]

    #[test]
    fn every_back_end_gives_the_same_bits(a in bits(), b in bits()) {
        let [native, plain, checked] =
            [Lanes::Native, Lanes::Plain, Lanes::Checked].map(|lanes| std::format!("{:?}", lanes.run(kernel(a, b))));
        prop_assert_eq!(&native, &plain);
        prop_assert_eq!(&checked, &plain);
    }

    #[test]
    fn lanes_agree_with_floating_point(a in bits(), b in bits()) {
        let kernel = kernel(a, b);
        let results = Lanes::Native.run(kernel);
        let near = |got: Fx, wanted: f64, fraction: i32, share: f64| {
            (got.to_f64() - wanted).abs() <= 2_f64.powi(-fraction) + wanted.abs() * share
        };
        for lane in 0..LANES {
            let (a, b) = (kernel.a.get(lane).to_f64(), kernel.b.get(lane).to_f64());
            let twin = kernel.a.get(lane ^ 1).to_f64();
            let divisor = b.max(2_f64.powi(-22));
            prop_assert!(near(results.product.get(lane), a * b, 10, 1e-15));
            prop_assert!(near(results.coarse_product.get(lane), (a - twin) * b, 3, 1e-15));
            prop_assert!(near(results.quotient.get(lane), (a / divisor).clamp(-16384.0, 16384.0), 16, 1e-7));
            prop_assert!(near(results.reciprocal.get(lane), divisor.recip().min(1024.0), 20, 1e-7));
            prop_assert!(near(results.converted.get(lane), a, 11, 0.0));
            let b = (b * 262144.0 + 0.5).floor() / 262144.0;
            let length = a.hypot(b);
            prop_assert!(near(results.length.get(lane), length, 18, 2e-6));
            prop_assert!(near(results.unit[0].get(lane), a / length.max(1e-9), 28, 2e-6));
            prop_assert!(near(results.unit[1].get(lane), b / length.max(1e-9), 28, 2e-6));
        }
    }
}

#[test]
#[should_panic(expected = "overflow in a lane")]
fn the_checking_back_end_stops_at_an_overflow() {
    struct Square;
    impl Kernel for Square {
        type Output = bool;

        fn run<B: Backend>(self, backend: B) -> bool {
            let hundred = Q::<B, 18>::splat(backend, fx!(100));
            (hundred * hundred).above(Fx::ZERO).any()
        }
    }
    Lanes::Checked.run(Square);
}
