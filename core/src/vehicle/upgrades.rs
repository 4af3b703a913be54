//! What can be fitted to a car, and what is.

use crate::definition::definition;
use crate::math::Fx;
use crate::{Invalid, fx};
use alloc::vec;
use alloc::vec::Vec;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

definition! {
    /// Wheels that can be swapped in. Each figure multiplies the car's own.
    #[derive(Copy)]
    pub struct WheelSet {
        /// The radius.
        radius: Fx = fx!(1) => [0.7, 1.4, ""],
        /// The grip.
        grip: Fx = fx!(1) => [0.1, 2, ""],
        /// The inertia.
        inertia: Fx = fx!(1) => [0.5, 3, ""],
    }
}

definition! {
    /// A wing over the last axle. Its areas add to the car's own.
    #[derive(Copy)]
    pub struct Spoiler {
        /// The drag coefficient times the area.
        drag_area: Fx = fx!(0.05) => [0, 10, "m²"],
        /// The same for downforce.
        downforce_area: Fx = fx!(0.4) => [0, 10, "m²"],
    }
}

definition! {
    /// The upgrades that a car can have. Each list holds levels 1 and up, at most 15; multipliers are from 0.5 to 3.
    pub struct UpgradeDef {
        /// What each level multiplies the engine's torque by.
        engine: Vec<Fx> = vec![fx!(1.1), fx!(1.2), fx!(1.3)],
        /// What each level multiplies the brake torque by.
        brakes: Vec<Fx> = vec![fx!(1.15), fx!(1.3), fx!(1.5)],
        /// What each level multiplies the tyres' grip by.
        handling: Vec<Fx> = vec![fx!(1.05), fx!(1.1), fx!(1.15)],
        /// What each level multiplies the top speed by, through the limiter, the top gear and the drag.
        top_speed: Vec<Fx> = vec![fx!(1.04), fx!(1.08), fx!(1.12)],
        /// Other wheels.
        wheels: Vec<WheelSet> = Vec::new(),
        /// Spoilers.
        spoilers: Vec<Spoiler> = vec![Spoiler::default()],
        /// How far the body may be raised or lowered.
        ride_height: Fx = fx!(0.05) => [0, 0.3, "m"],
    }
}

/// The upgrades that are fitted to one car. 0 is the car as it comes; 1 is the first entry of each [`UpgradeDef`] list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[repr(C)]
pub struct Upgrades {
    /// The engine's level.
    pub engine: u8,
    /// The brakes' level.
    pub brakes: u8,
    /// The handling's level.
    pub handling: u8,
    /// The top speed's level.
    pub top_speed: u8,
    /// Which wheels.
    pub wheels: u8,
    /// Which spoiler.
    pub spoiler: u8,
    /// How far the body is raised, in mm; negative lowers it.
    pub ride_height_mm: i16,
}

/// What some [`Upgrades`] come to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fitted {
    pub(super) torque: Fx,
    pub(super) brakes: Fx,
    pub(crate) grip: Fx,
    pub(super) top_speed: Fx,
    pub(super) drag: Fx,
    pub(crate) wheels: WheelSet,
    pub(super) spoiler: Spoiler,
    pub(crate) lift: Fx,
}

impl Fitted {
    pub(super) const NOTHING: Self = Self {
        torque: Fx::ONE,
        brakes: Fx::ONE,
        grip: Fx::ONE,
        top_speed: Fx::ONE,
        drag: Fx::ONE,
        wheels: WheelSet { radius: Fx::ONE, grip: Fx::ONE, inertia: Fx::ONE },
        spoiler: Spoiler { drag_area: Fx::ZERO, downforce_area: Fx::ZERO },
        lift: Fx::ZERO,
    };
}

impl UpgradeDef {
    const MAX_LEVELS: usize = 15;

    pub(super) fn validate(&self) -> Result<(), Invalid> {
        self.check_ranges()?;
        let lists = [
            ("engine", &self.engine),
            ("brakes", &self.brakes),
            ("handling", &self.handling),
            ("top_speed", &self.top_speed),
        ];
        for (path, levels) in lists {
            Invalid::count(path, levels.len(), Self::MAX_LEVELS)?;
            Invalid::each(path, levels, |&level| Invalid::range("", level, Fx::HALF, fx!(3), ""))?;
        }
        Invalid::count("wheels", self.wheels.len(), Self::MAX_LEVELS)?;
        Invalid::count("spoilers", self.spoilers.len(), Self::MAX_LEVELS)?;
        Invalid::each("wheels", &self.wheels, WheelSet::check_ranges)?;
        Invalid::each("spoilers", &self.spoilers, Spoiler::check_ranges)
    }

    /// Checks that the car can have these upgrades.
    pub fn allows(&self, upgrades: &Upgrades) -> Result<(), Invalid> {
        for (path, level, most) in [
            ("engine", upgrades.engine, self.engine.len()),
            ("brakes", upgrades.brakes, self.brakes.len()),
            ("handling", upgrades.handling, self.handling.len()),
            ("top_speed", upgrades.top_speed, self.top_speed.len()),
            ("wheels", upgrades.wheels, self.wheels.len()),
            ("spoiler", upgrades.spoiler, self.spoilers.len()),
        ] {
            Invalid::range(path, level.into(), 0, most, "on this car")?;
        }
        let most = (self.ride_height.clamp_unit() * 1000).round();
        Invalid::range("ride_height_mm", upgrades.ride_height_mm.into(), -most, most, "mm on this car")
    }

    pub(super) fn fit(&self, upgrades: &Upgrades) -> Fitted {
        fn pick<T: Copy>(list: &[T], level: u8, stock: T) -> T {
            list.get(usize::from(level).wrapping_sub(1)).copied().unwrap_or(stock)
        }
        let top_speed = pick(&self.top_speed, upgrades.top_speed, Fx::ONE);
        let wheels = pick(&self.wheels, upgrades.wheels, Fitted::NOTHING.wheels);
        Fitted {
            torque: pick(&self.engine, upgrades.engine, Fx::ONE),
            brakes: pick(&self.brakes, upgrades.brakes, Fx::ONE),
            grip: pick(&self.handling, upgrades.handling, Fx::ONE) * wheels.grip,
            top_speed,
            // The power that drag takes grows with the cube of the speed.
            drag: (top_speed.squared() * top_speed).recip(),
            wheels,
            spoiler: pick(&self.spoilers, upgrades.spoiler, Fitted::NOTHING.spoiler),
            lift: Fx::from_int(upgrades.ride_height_mm.into()) / 1000,
        }
    }
}
