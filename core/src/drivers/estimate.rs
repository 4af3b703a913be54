//! What a stranger's drivers would cost, read from their bytes without laying their routes.

use super::memory::Memory;
use super::route::{Outline, most_work_to_fit};
use super::script::ScriptEntry;
use crate::math::Fx;
use crate::work::price;
use crate::world::Edition;
use alloc::vec::Vec;
use serde::Deserialize;

/// Deserialises from the bytes of [`Drivers`](super::Drivers), quickly, and says what those would cost in units of work.
///
/// Laying the lanes of every route can take minutes.
#[derive(Debug, Deserialize)]
pub struct Estimate {
    #[serde(rename = "cast")]
    assignments: Assignments,
    #[serde(rename = "memory")]
    _memory: Vec<Memory>,
}

#[derive(Debug, Deserialize)]
struct Assignments {
    drivers: Vec<Driver>,
    route: Option<Outline>,
}

#[derive(Debug, Deserialize)]
#[expect(dead_code, reason = "it must read every field of the drivers that it mirrors")]
enum Driver {
    Player,
    Script((Vec<ScriptEntry>, u16)),
    Ai { pace: Fx, chase: Option<u16>, gap: Fx, route: Option<Outline> },
    Game,
}

impl Estimate {
    /// The work of deserialising the drivers and of [preparing](super::Drivers::prepare) them, for a world of an edition.
    pub fn load_work(&self, edition: Edition) -> u64 {
        let work_of = |route: &Outline| match edition {
            Edition::Physics1 => route.len() as u64 * u64::from(price::ROUTE_SECTION),
            _ => most_work_to_fit(route.len()),
        };
        self.ai_routes().flatten().chain(&self.assignments.route).map(work_of).sum()
    }

    /// The work of a tick in which every AI has lost its place, and searches its whole route.
    pub fn tick_work(&self) -> u64 {
        let routes = self.ai_routes().filter_map(|own| own.or(self.assignments.route.as_ref()));
        routes.map(|route| route.len() as u64 * u64::from(price::ROUTE_SEARCH)).sum()
    }

    /// For each AI, its own route if it has one.
    fn ai_routes(&self) -> impl Iterator<Item = Option<&Outline>> {
        self.assignments.drivers.iter().filter_map(|driver| match driver {
            Driver::Ai { route, .. } => Some(route.as_ref()),
            Driver::Player | Driver::Script(_) | Driver::Game => None,
        })
    }
}
