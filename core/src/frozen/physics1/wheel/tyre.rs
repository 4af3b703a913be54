//! The tyre and brake of one wheel.
//!
//! Within a substep the tyre is a damper on its sliding speed u: `λ = −g · u′`, where `g = load · μ(slip) / |u|` and u′
//! is the speed once λ has acted. That is stable at any speed, and exact once the slip is steady. Both curves are read
//! at the combined slip, so the force lies on the ellipse of the two.

use super::rig::{FORWARD, LEFT, UP, WheelRig};
use crate::fx;
use crate::math::{Fx, Root};
use crate::vehicle::{AxleModel, Shaft, TyreDef, TyreModel, WheelState};

/// Slip is measured against at least this speed, in m/s. Below it, the tread holds the ground like a spring.
pub(super) const CRAWL: Fx = fx!(0.5);
/// How fast a standing tread's sliding stretches it, in 1/s.
const ANCHOR_RATE: Fx = fx!(15);
/// How fast rolling lets that stretch go, in 1/m.
const ANCHOR_RELEASE: Fx = fx!(20);
/// The least sliding speed that g is worked out at, in m/s.
const LEAST_SLIDING: Fx = fx!(0.0002);
/// The greatest g. At this the tyre is as good as rigid.
const STIFFEST: Fx = fx!(100);

/// A tyre's linear law for one substep: forward, `λ = stiffness · (rim′ − speed)`; sideways, `λ = −stiffness · speed`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Patch {
    /// Of the hub over the ground as measured, and as it would be without this tyre's impulse and with its anchor.
    measured: [Fx; 2],
    speed: [Fx; 2],
    stiffness: [Fx; 2],
    /// The half axes of the friction ellipse.
    most: [Fx; 2],
    /// The rim speed that the brake aims for, and the least and most impulse that it gives.
    aim: Fx,
    braking: [Fx; 2],
    /// The rim speed with neither drive nor brake, and how much a unit impulse adds.
    free_rim: Fx,
    give: Fx,
}

impl WheelRig {
    /// Sets up the tyre's law, given the hub's speed over the ground: forward and to the left.
    #[inline]
    pub(super) fn patch(
        &mut self,
        measured: [Fx; 2],
        def: &TyreDef,
        (axle, tyre): (&AxleModel, &TyreModel),
        rate: Fx,
    ) -> Patch {
        let load = self.rows[UP].impulse;
        let mut patch = Patch { measured, ..Patch::default() };
        self.slip = Fx::ZERO;
        if load.is_positive() {
            let sliding = [self.sliding + self.anchor[0], measured[1] + self.anchor[1]];
            let square = sliding[0].wide(sliding[0]) + sliding[1].wide(sliding[1]) + LEAST_SLIDING.wide(LEAST_SLIDING);
            let Some(root) = Root::of(square) else { return patch };
            self.slip = root.value() * self.inverse_pace;
            let mut held = load;
            if def.load_sensitivity.is_positive() {
                let overload = (load * rate / axle.rest_load - Fx::ONE).min(fx!(2));
                held *= (Fx::ONE - def.load_sensitivity * overload).max(fx!(0.5));
            }
            for (axis, measured) in measured.into_iter().enumerate() {
                let (row, reach) = (&self.rows[FORWARD + axis], held * self.demand.grip[axis]);
                let grip = tyre.curves[axis].at(self.slip);
                let damper = (root.divide(grip) * reach).min(STIFFEST);
                patch.stiffness[axis] = damper * (Fx::ONE + damper * row.mobility).recip();
                patch.speed[axis] = measured + self.anchor[axis] - row.mobility * row.impulse;
                patch.most[axis] = reach * if self.slip < tyre.peak_slip[axis] { tyre.peak_grip[axis] } else { grip };
            }
        }
        patch.give = (self.damped_mass + patch.stiffness[0]).recip();
        patch.free_rim = ((self.mass.wide(self.rim_speed) + patch.stiffness[0].wide(patch.speed[0])).round()
            + self.motor)
            * patch.give;

        let resistance = def.rolling_resistance * load;
        let most = self.braking + resistance;
        patch.braking = [-most, most];
        if let Some(slip) =
            self.demand.braking_slip.filter(|_| self.demand.handbrake.is_zero() && self.surface.is_some())
        {
            // It can only let go, never drive the wheel up to the speed that it aims for.
            patch.aim = measured[0] * (Fx::ONE - slip);
            patch.braking = if measured[0].is_positive() { [-most, Fx::ZERO] } else { [Fx::ZERO, most] };
        }
        patch
    }

    /// How it would answer the drivetrain.
    #[inline]
    pub(super) fn shaft(&self, patch: &Patch) -> Shaft {
        let (rim, held) = patch.braked(patch.free_rim, patch.give);
        let per_radius = self.inverse_radius;
        Shaft {
            spin_before: self.rim_speed * per_radius,
            spin: rim * per_radius,
            mobility: if held { Fx::ZERO } else { patch.give * per_radius.squared() },
            rolling_spin: patch.measured[0] * per_radius,
            slip_allowance: self.slip_threshold * self.pace * per_radius,
            impulse: Fx::ZERO,
        }
    }

    /// Steps the wheel's spin under a drive impulse. Returns the tyre's impulses, and whether ABS eased the brake.
    #[inline]
    pub(super) fn roll(&mut self, patch: &Patch, drive: Fx, tyre: &TyreModel, seconds: Fx) -> ([Fx; 2], bool) {
        let drive = drive * self.inverse_radius;
        let (mut rim, mut held) = patch.braked(patch.free_rim + drive * patch.give, patch.give);
        let wanted = [patch.stiffness[0] * (rim - patch.speed[0]), -patch.stiffness[1] * patch.speed[1]];
        let impulses = within_ellipse(wanted, patch.most);
        if impulses[0] != wanted[0] {
            let free = (self.mass * self.rim_speed + self.motor + drive - impulses[0]) * self.inverse_mass;
            (rim, held) = patch.braked(free, self.inverse_mass);
        }
        self.rim_speed = rim.limit(WheelState::FASTEST * self.radius);

        let after = |axis: usize, row: usize| {
            patch.measured[axis] + self.rows[row].mobility * (impulses[axis] - self.rows[row].impulse)
        };
        self.sliding = patch.measured[0] - self.rim_speed;
        if self.pace > CRAWL || self.rows[UP].impulse.is_zero() {
            self.anchor = [Fx::ZERO; 2];
        } else {
            let sliding = [after(0, FORWARD) - self.rim_speed, after(1, LEFT)];
            let kept = Fx::ONE - (self.rim_speed.abs() * ANCHOR_RELEASE * seconds).min(Fx::ONE);
            let stretch = |axis: usize| self.anchor[axis] * kept + sliding[axis] * (ANCHOR_RATE * seconds);
            self.anchor = within_ellipse([stretch(0), stretch(1)], tyre.peak_slip.map(|slip| slip * CRAWL));
        }
        (impulses, !patch.aim.is_zero() && (held || rim.abs() < patch.aim.abs()))
    }
}

impl Patch {
    /// A rim speed after the brake has acted, and whether that was enough to reach its aim.
    #[inline]
    fn braked(&self, free: Fx, give: Fx) -> (Fx, bool) {
        let rim = self.aim.clamp(free + self.braking[0] * give, free + self.braking[1] * give);
        (rim, rim == self.aim && self.braking[0] != self.braking[1])
    }
}

/// A point moved straight toward the middle of an ellipse, until it is inside.
#[inline]
fn within_ellipse([x, y]: [Fx; 2], [half_x, half_y]: [Fx; 2]) -> [Fx; 2] {
    // Well inside, as a tyre mostly is.
    if x.abs() * 3 <= half_x * 2 && y.abs() * 3 <= half_y * 2 {
        return [x, y];
    }
    // A reciprocal is the quicker division, where it is in range.
    let share = |part: Fx, half: Fx| match half > fx!(0.0001) && part.abs() < fx!(3) {
        true => part * half.recip(),
        false => part.div_within(half, fx!(30000)),
    };
    let (across, along) = (share(x, half_x), share(y, half_y));
    let square = across.wide(across) + along.wide(along);
    match Root::of(square).filter(|_| square > Fx::ONE.into()) {
        Some(root) => [root.divide(across) * half_x, root.divide(along) * half_y],
        None => [x, y],
    }
}
