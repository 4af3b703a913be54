//! The gyroscopic step: how the spin of a body changes as it turns, with no torque on it.
//!
//! In the body's frame, Euler's equations are `I₁ ω̇₁ = (I₂ − I₃) ω₂ ω₃`, and so on round the axes. The implicit midpoint
//! rule keeps both their energy and the size of their angular momentum, where an explicit step adds energy.

use super::Motion;
use crate::body::{BodyModel, MAX_SPIN};
use crate::fx;
use crate::math::{Fx, Vec3};

/// A fast tumble is cut into steps that turn by less than one radian over this, so that the iteration converges.
const STEPS_PER_RADIAN: i32 = 8;
/// Fixed-point iterations for the midpoint. Each gains a digit or more.
const ITERATIONS: u32 = 4;
/// In a tick that turns by less than this, in radians, they leave an error in the energy that is less than rounding's.
const CONVERGED_TURN: Fx = fx!(0.03);

impl Motion {
    /// Adds a tick's precession to the spin, and to how far the body has turned.
    #[inline]
    pub(crate) fn precess(&mut self, model: &BodyModel, seconds: Fx) {
        // A body whose inertia was changed for this tick is held by a load or a lock, and does not tumble freely.
        // A ball, which alone spins faster than the rest, has no asymmetry but that of rounding.
        if model.asymmetry == Vec3::ZERO || model.most_spin > MAX_SPIN || self.inverse_inertia != model.inverse_inertia
        {
            return;
        }
        self.restrain();
        let turn = self.spin.largest() * seconds;
        let steps = (turn * STEPS_PER_RADIAN).floor() + 1;
        let step = if steps == 1 { seconds } else { seconds / steps };
        let rates = model.asymmetry * step.half();
        let first = self.spin;
        for _ in 0..steps {
            let mut middle = self.spin;
            for _ in 0..ITERATIONS {
                let products = Vec3::new(middle.y * middle.z, middle.z * middle.x, middle.x * middle.y);
                middle = self.spin + products.scale(rates);
            }
            self.turned += (middle - first) * step;
            self.spin = (middle + middle - self.spin).map(|part| part.limit(MAX_SPIN));
        }

        // The iteration stops short of the exact midpoint, which must not add energy.
        if turn < CONVERGED_TURN {
            return;
        }
        let energy = |spin: Vec3| spin.scale(model.gyration).wide_dot(spin);
        let before = energy(first);
        let after = energy(self.spin);
        if after > before {
            self.spin = self.spin * before.share_of(after).sqrt();
        }
    }
}
