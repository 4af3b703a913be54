//! What a game asks about a race.

use super::car::Car;
use super::instance::World;
use super::race::{Lap, Marshal, Racer};
use crate::math::Fx;
use alloc::vec::Vec;

impl World {
    /// The time since the start, in s: negative during the countdown.
    pub fn race_clock(&self) -> Fx {
        let content = self.definitions().content();
        content.rules.clock(self.tick(), content.tick_rate)
    }

    /// The cars in the race, the leader first.
    pub fn standings(&self) -> Vec<Car<'_>> {
        let mut cars: Vec<_> = self.cars().filter_map(|car| Some((car.racer()?, car))).collect();
        cars.sort_by(|(a, _), (b, _)| a.rank(b));
        cars.into_iter().map(|(_, car)| car).collect()
    }
}

impl<'a> Car<'a> {
    /// Its progress, if it is in a race.
    pub fn racer(&self) -> Option<&'a Racer> {
        self.world.state.racers.get(usize::from(self.id().slot)).filter(|racer| racer.takes_part())
    }

    /// Its place in the race, counted from 1.
    pub fn place(&self) -> Option<usize> {
        self.racer().map(|_| Marshal::place(&self.world.state.racers, self.id().slot.into()))
    }

    /// Whether it has completed every lap.
    pub fn finished(&self) -> bool {
        self.racer().is_some_and(|racer| racer.finish_time().is_some())
    }

    /// The laps that it has completed, in order.
    pub fn laps(&self) -> impl Iterator<Item = &'a Lap> + use<'a> {
        let slot = usize::from(self.id().slot);
        self.world.state.laps.iter().filter(move |lap| lap.car() == slot)
    }

    /// How long its present lap has taken so far, in s, while it is racing.
    pub fn lap_time(&self) -> Option<Fx> {
        let racer = self.racer().filter(|racer| racer.is_racing())?;
        Some((self.world.race_clock() - racer.lap_began()).max(Fx::ZERO))
    }
}
