//! The speed limiter.

use crate::definition::definition;
use crate::math::Fx;
use crate::vehicle::{Components, Context, Setup};
use crate::{Invalid, fx};
use alloc::vec::Vec;

definition! {
    /// Cuts fuel above a road speed.
    pub struct LimiterDef {
        /// The speed at which fuel is cut in any gear.
        top_speed: Fx = fx!(69.4) => [0.5, 400, "m/s"],
        /// Lower speeds for the first gears, from first, in m/s. An automatic shifts up at them.
        by_gear: Vec<Fx> = Vec::new(),
        /// A lower speed for reverse.
        reverse: Option<Fx> = None => [0.5, 400, "m/s"],
        /// How far below the limit fuel returns. Without this gap the cut would flicker every tick.
        release_gap: Fx = fx!(0.2) => [0, 10, "m/s"],
    }
}

impl LimiterDef {
    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        self.check_ranges()?;
        Invalid::count("by_gear", self.by_gear.len(), super::GearboxDef::MAX_GEARS)?;
        Invalid::each("by_gear", &self.by_gear, |&speed| Invalid::range("", speed, Fx::HALF, fx!(400), "m/s"))
    }

    fn limit(&self, gear: i8) -> Fx {
        let own = if gear < 0 { self.reverse } else { self.by_gear.get((gear as usize).wrapping_sub(1)).copied() };
        own.map_or(self.top_speed, |own| own.min(self.top_speed))
    }
}

impl Setup<'_> {
    /// The speed that a forward gear is limited to, if that is lower than the car's limit.
    #[inline]
    pub(super) fn gear_limit(&self, gear: i8) -> Option<Fx> {
        let def = self.def.limiter.as_ref().filter(|_| self.running.contains(Components::LIMITER))?;
        Some(def.limit(gear)).filter(|&limit| limit < def.top_speed).map(|limit| limit * self.fitted.top_speed)
    }
}

/// Whether the car is too fast for its gear. Once it cuts, it keeps cutting down to the release gap.
#[inline]
pub(super) fn cuts_fuel(car: &Context<'_>, gear: i8, was_cutting: bool) -> bool {
    let Some(def) = car.setup.def.limiter.as_ref().filter(|_| car.runs(Components::LIMITER)) else { return false };
    let gap = if was_cutting { def.release_gap } else { Fx::ZERO };
    car.motion.velocity.z.abs() > def.limit(gear) * car.setup.fitted.top_speed - gap
}
