//! Tyre temperature and wear. Both come from a tyre's work, counted in metres: one metre is the work of sliding that far
//! with a force as great as the tyre's load at rest. So the same figures suit a kart and a lorry.

use super::{Context, Demand, TyreDef, WheelState};
use crate::definition::definition;
use crate::math::{Fx, Packed};
use crate::{Invalid, fx};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// At this speed, in m/s, the wind doubles a tyre's cooling.
const WINDY: Fx = fx!(30);
/// No tyre gets hotter or colder than this, in °C.
const HOTTEST: Fx = fx!(400);
const COLDEST: Fx = fx!(-100);
/// No tyre works faster than this, in m/s.
const HARDEST_WORK: Fx = fx!(200);

definition! {
    /// Tyres that warm up with their work, and grip best at one temperature.
    #[doc(alias = "temperature", alias = "thermal")]
    pub struct TyreHeatDef {
        /// That of the air and the road.
        ambient_c: Fx = fx!(20) => [-100, 200, "°C"],
        /// That of a new tyre; the ambient by default.
        start_c: Option<Fx> = None => [-100, 200, "°C"],
        /// Where it grips as its curves say.
        best_c: Fx = fx!(85) => [-100, 200, "°C"],
        /// This far above or below that, it has lost all of `grip_loss`. Halfway there it has lost a quarter of it.
        window_c: Fx = fx!(65) => [1, 300, "°C"],
        /// The share of its grip that it loses outside that window.
        grip_loss: Fx = fx!(0.15) => [0, 0.9, ""],
        /// How much each metre of work warms it: sliding, and its rolling resistance.
        heating: Fx = fx!(2.2) => [0, 100, "°C/m"],
        /// The share of its warmth that it loses in a second at rest. At 30 m/s it is twice as much.
        cooling: Fx = fx!(0.02) => [0, 1, "1/s"],
    }
}

definition! {
    /// Tyres that wear as they slide.
    pub struct TyreWearDef {
        /// The sliding that wears one out, at a force as great as its load at rest. A lap of 5 km at the limit is about 100.
        life: Fx = fx!(2000) => [1, 100000, "m"],
        /// The share of its grip that a worn-out tyre has lost. The loss grows with the square of the wear.
        grip_loss: Fx = fx!(0.3) => [0, 0.9, ""],
    }
}

/// A row for each wheel of each car whose tyres heat or wear, in the order of the cars and their wheels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct TyreState {
    pub(crate) car: u32,
    /// In °C.
    pub(crate) temperature: Packed<20>,
    /// From 0 to 1, worn out.
    pub(crate) wear: Packed<30>,
}

impl TyreDef {
    /// Whether they have a temperature or wear to keep.
    pub(crate) fn has_condition(&self) -> bool {
        self.heat.is_some() || self.wear.is_some()
    }
}

impl TyreState {
    /// A new tyre on the car in a slot.
    pub(crate) fn new(car: usize, def: &TyreDef) -> Self {
        let temperature = def.heat.as_ref().map_or(Fx::ZERO, |heat| heat.start_c.unwrap_or(heat.ambient_c));
        Self { car: car as u32, temperature: Packed::new(temperature), wear: Packed::ZERO }
    }

    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        Invalid::range("temperature", self.temperature.get(), COLDEST, HOTTEST, "°C")?;
        Invalid::range("wear", self.wear.get(), Fx::ZERO, Fx::ONE, "")
    }

    /// What its condition multiplies its curves by.
    pub(crate) fn grip(&self, def: &TyreDef) -> Fx {
        let by_heat = def.heat.as_ref().map_or(Fx::ZERO, |heat| {
            heat.grip_loss * (self.temperature.get() - heat.best_c).div_within(heat.window_c, Fx::ONE).squared()
        });
        let by_wear = def.wear.as_ref().map_or(Fx::ZERO, |wear| wear.grip_loss * self.wear.get().squared());
        (Fx::ONE - by_heat) * (Fx::ONE - by_wear)
    }

    /// That of the worst of some tyres; 1 for none.
    pub(crate) fn least_grip(tyres: &[Self], def: &TyreDef) -> Fx {
        tyres.iter().map(|tyre| tyre.grip(def)).min().unwrap_or(Fx::ONE)
    }
}

/// Heats and wears the tyres by their work in the last tick, and takes what that costs from their grip in this one.
pub(super) fn update(car: &Context<'_>, wheels: &[WheelState], tyres: &mut [TyreState], demands: &mut [Demand]) {
    /// Slip is measured against at least this speed, in m/s.
    const CRAWL: Fx = fx!(0.5);
    let (def, seconds, speed) = (&car.setup.def.tyre, car.clock.seconds, car.motion.velocity.z.abs());
    for (index, ((tyre, wheel), demand)) in tyres.iter_mut().zip(wheels).zip(demands).enumerate() {
        let work =
            |force: Fx, speed: Fx| (force * speed).div_within(car.setup.rest_load(index), HARDEST_WORK) * seconds;
        let force = wheel.forward_force().hypot(wheel.side_force());
        // A standing tyre holds the ground like a spring, which does no work.
        let is_turning = speed.max((wheel.spin * car.setup.radius(index, false)).abs()) > CRAWL / 10;
        let sliding =
            if is_turning { work(force, (wheel.slip.get() * speed.max(CRAWL)).limit(HARDEST_WORK)) } else { Fx::ZERO };
        if let Some(heat) = &def.heat {
            let rolling = work(wheel.load.get() * def.rolling_resistance, speed);
            let cooled = (heat.cooling * (Fx::ONE + speed / WINDY) * seconds).min(Fx::ONE);
            let temperature = tyre.temperature.get().lerp(heat.ambient_c, cooled) + (sliding + rolling) * heat.heating;
            tyre.temperature.set(temperature.clamp(COLDEST, HOTTEST));
        }
        if let Some(wear) = &def.wear {
            tyre.wear.set((tyre.wear.get() + sliding / wear.life).clamp_unit());
        }
        demand.grip = demand.grip.map(|grip| grip * tyre.grip(def));
    }
}
