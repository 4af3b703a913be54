//! Plays a scenario.

use super::Scenario;
use crate::Invalid;
use crate::drivers::Driver;
use crate::replay::Origin;
use crate::runner::Runner;
use crate::world::World;

impl Runner {
    /// The scenario at its start. That fails only if it was changed after loading.
    pub fn new(scenario: &Scenario) -> Result<Self, Invalid> {
        // A car that a file gives no driver has an empty script, and is for the game to drive.
        let mut drivers = scenario.drivers.clone();
        for slot in 0..World::MAX_CARS {
            if matches!(drivers.driver(slot), Driver::Script(script) if script.entries().is_empty()) {
                drivers.assign(slot, Driver::Player);
            }
        }
        let origin = Origin::Start(scenario.start.clone());
        let runner = Self::from_origin(scenario.definitions.clone(), origin, drivers, scenario.ticks)?;
        Ok(runner.with_schedule(scenario.schedule.clone()))
    }
}
