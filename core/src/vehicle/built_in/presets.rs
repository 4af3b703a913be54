//! The five presets.

use crate::math::{Curve, Fx};
use crate::vehicle::{AidStrengths, DifferentialKind, DriftDef, Preset, SteeringFeel, TyreCurves};
use crate::{curve, fx};
use alloc::vec;
use alloc::vec::Vec;

impl Preset {
    /// `simulation`, `comfort`, `sport`, `drift` and `arcade`, in that order.
    pub fn built_in() -> Vec<Self> {
        vec![Self { name: "simulation".into(), ..Self::default() }, comfort(), sport(), drift(), arcade()]
    }
}

/// Steps in early, steers slowly and shifts up soon.
fn comfort() -> Preset {
    Preset {
        name: "comfort".into(),
        aids: AidStrengths { abs: fx!(1), tcs: fx!(2.5), esp: fx!(1.5), ..AidStrengths::default() },
        steering: SteeringFeel {
            lock: curve![(6, 1), (12, 0.5), (20, 0.26), (35, 0.14), (60, 0.1)],
            sensitivity: Some(fx!(2.5)),
            counter_steer: fx!(0.3),
            limit: Some(fx!(0.9)),
        },
        throttle_rate: Some(fx!(3)),
        upshift: Some(fx!(0.75)),
        shift_time: Some(fx!(0.35)),
        ..Preset::default()
    }
}

/// The aids of a sports car: they allow a little slide.
fn sport() -> Preset {
    Preset {
        name: "sport".into(),
        aids: AidStrengths { abs: fx!(1), tcs: fx!(1.6), esp: fx!(0.8), ..AidStrengths::default() },
        steering: SteeringFeel {
            lock: curve![(8, 1), (13, 0.6), (20, 0.34), (35, 0.19), (70, 0.13)],
            sensitivity: Some(fx!(5)),
            counter_steer: fx!(0.3),
            limit: Some(fx!(1.2)),
        },
        throttle_rate: Some(fx!(8)),
        ..Preset::default()
    }
}

/// Lets the rear go on throttle, and helps to hold it there.
fn drift() -> Preset {
    Preset {
        name: "drift".into(),
        aids: AidStrengths { abs: fx!(1), ..AidStrengths::default() },
        drift: Some(DriftDef::default()),
        steering: SteeringFeel {
            lock: curve![(10, 1), (25, 0.65), (60, 0.3)],
            sensitivity: Some(fx!(6)),
            counter_steer: fx!(0.6),
            limit: None,
        },
        differential: Some(DifferentialKind::Locked),
        upshift: Some(fx!(0.85)),
        shift_time: Some(fx!(0.12)),
        ..Preset::default()
    }
}

/// Tyres that never let go all at once, and every helper.
fn arcade() -> Preset {
    let tyre = |grip: Fx| {
        let curve = |knee: Fx, peak: Fx| Curve::new([[Fx::ZERO; 2], [knee, grip * fx!(0.75)], [peak, grip]]);
        Some(TyreCurves { forward: curve(fx!(0.04), fx!(0.12)), sideways: curve(fx!(0.05), fx!(0.14)) })
    };
    let [abs, steering_helper, traction_helper, angular_drag] = [Fx::ONE; 4];
    Preset {
        name: "arcade".into(),
        aids: AidStrengths { abs, tcs: fx!(1.6), esp: fx!(0.8), steering_helper, traction_helper, angular_drag },
        steering: SteeringFeel {
            lock: curve![(8, 1), (18, 0.55), (35, 0.3), (70, 0.18)],
            sensitivity: Some(fx!(7)),
            counter_steer: fx!(0.6),
            limit: Some(fx!(1.1)),
        },
        differential: Some(DifferentialKind::Limited),
        shift_time: Some(fx!(0.08)),
        front_tyre: tyre(fx!(1.05)),
        rear_tyre: tyre(fx!(1.2)),
        least_anti_roll: fx!(30000),
        ..Preset::default()
    }
}
