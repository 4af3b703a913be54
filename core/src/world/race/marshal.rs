//! Applies a course's rules to the cars as they move.

use super::racer::RacerFlags;
use super::{Checkpoint, Course, Lap, Layout, RaceEvent, Racer, Rules, Status};
use crate::math::{Fx, Packed, Pose, Vec3};
use crate::{Invalid, fx};
use alloc::vec::Vec;

/// Driving this far against the road, in m, is the wrong way. Backing away from a wall takes less.
const WRONG_WAY_FROM: Fx = fx!(15);
/// The warning ends once the count has fallen back to this, in m, so that it does not flicker.
const WRONG_WAY_UNTIL: Fx = fx!(10);
/// No time in a valid state is later than this, in s: the last tick at the lowest tick rate.
const LATEST: Fx = fx!(150000000);

/// Where a car returns to the race.
pub(crate) struct RespawnPlace {
    /// On the ground, in the middle of the way.
    pub(crate) pose: Pose,
    /// Of the way there, in m.
    pub(crate) half_width: Fx,
    /// How far behind that pose it belongs, as far as there is ground, in m.
    pub(crate) setback: Fx,
}

/// The definitions that a race is judged by. Its functions take the state: `racers` by car slot, and `laps`.
#[derive(Clone, Copy)]
pub(crate) struct Marshal<'a> {
    pub(crate) course: &'a Course,
    pub(crate) layout: &'a Layout,
    pub(crate) rules: &'a Rules,
    pub(crate) tick_rate: u16,
    /// The tick that the state has reached, or reaches in this step.
    pub(crate) tick: u32,
}

impl Marshal<'_> {
    fn clock(&self) -> Fx {
        self.rules.clock(self.tick, self.tick_rate)
    }

    /// Enters a new car. Its first lap is timed from the start, or from now if that is later.
    pub(crate) fn enter(&self, racers: &mut Vec<Racer>, laps: &mut Vec<Lap>, car: usize, position: Vec3) {
        racers.resize(racers.len().max(car + 1), Racer::default());
        let racer = &mut racers[car];
        *racer = Racer { status: Status::Racing as u16, lap_began: self.clock().max(Fx::ZERO), ..Racer::default() };
        racer.stretch = self.layout.nearest_stretch(self.course, position) as u32;
        self.measure_distance_to_go(racer, position);
        let room = (racers.len() * usize::from(self.course.laps)).min(Lap::CAPACITY);
        laps.reserve(room.saturating_sub(laps.len()));
    }

    /// Forgets a car that has left the world, and its laps.
    pub(crate) fn withdraw(racers: &mut Vec<Racer>, laps: &mut Vec<Lap>, car: usize) {
        if let Some(racer) = racers.get_mut(car) {
            *racer = Racer::default();
        }
        racers.truncate(racers.iter().rposition(Racer::takes_part).map_or(0, |last| last + 1));
        laps.retain(|lap| lap.car() != car);
    }

    /// Takes a car out of the race, and says whether it was in it.
    pub(crate) fn retire(racers: &mut [Racer], car: usize, report: &mut impl FnMut(RaceEvent)) -> bool {
        let Some(racer) = racers.get_mut(car).filter(|racer| racer.is_racing()) else { return false };
        racer.status = Status::Retired as u16;
        report(RaceEvent::Retired { car: car as u16, timed_out: false });
        true
    }

    /// Notes that a car was put somewhere else. That passes no checkpoint, and spoils a lap that has begun.
    pub(crate) fn teleport(&self, racers: &mut [Racer], car: usize, to: Vec3, report: &mut impl FnMut(RaceEvent)) {
        let Some(racer) = racers.get_mut(car).filter(|racer| racer.takes_part()) else { return };
        racer.stretch = self.layout.nearest_stretch(self.course, to) as u32;
        if racer.is_racing() && self.clock().is_positive() {
            invalidate(racer, car as u16, report);
        }
    }

    /// Sends a car back to its last checkpoint, and gives the pose on the ground there. Before the start line it stays
    /// at its place along the road. `None` means that the course has no place for it.
    pub(crate) fn return_to_checkpoint(
        &self,
        racers: &mut [Racer],
        car: usize,
        report: &mut impl FnMut(RaceEvent),
    ) -> Option<Pose> {
        let racer = racers.get_mut(car).filter(|racer| racer.takes_part())?;
        racer.backtracked = Packed::ZERO;
        racer.flag(RacerFlags::MISSED, false);
        set_wrong_way(racer, car as u16, false, report);
        if racer.passed == 0 {
            let road = &self.course.road;
            let index = racer.stretch as usize;
            return Some(road.get(index)?.pose_toward(&road[(index + 1) % road.len()]));
        }
        let checkpoint = &self.course.checkpoints[self.before(racer.next_checkpoint())];
        self.set_stretch(racer, checkpoint.section);
        Some(checkpoint.pose)
    }

    /// Sends a car that is at `position` back to its last checkpoint, and says where to put it down. A respawn never
    /// moves a car forward: one that has gone back past that checkpoint, or has yet to reach the start line, is put
    /// down further back.
    pub(crate) fn respawn(
        &self,
        racers: &mut [Racer],
        car: usize,
        position: Vec3,
        report: &mut impl FnMut(RaceEvent),
    ) -> Option<RespawnPlace> {
        /// A car is put down at least this far behind the start line, in m, as the first on the grid is.
        const POLE: Fx = fx!(6);
        let racer = *racers.get(car).filter(|racer| racer.takes_part())?;
        let at_the_checkpoint = self.return_to_checkpoint(racers, car, report);
        let (checkpoints, road) = (&self.course.checkpoints, &self.course.road);
        let last = self.before(racer.next_checkpoint());
        if !road.is_empty() {
            let stretch = racer.stretch as usize;
            let to_go = |stretch: usize, from: Vec3| {
                self.layout.distance_to(stretch, from, checkpoints[racer.next_checkpoint()].section as usize)
            };
            let has_gone_back = racer.is_racing()
                && to_go(stretch, position) > to_go(racers[car].stretch as usize, checkpoints[last].pose.position);
            if has_gone_back {
                racers[car].stretch = racer.stretch;
            }
            let section = &road[racers[car].stretch as usize];
            let own = has_gone_back.then(|| section.pose_toward(&road[(stretch + 1) % road.len()]));
            let half_width = section.left.distance(section.right).half();
            return Some(RespawnPlace { pose: own.or(at_the_checkpoint)?, half_width, setback: Fx::ZERO });
        }
        let behind = |gate: usize| -checkpoints[gate].pose.to_local(position).z;
        let gate = match racer.passed {
            0 => None,
            _ if !racer.is_going_the_wrong_way() => Some(last),
            // Of the gates that it has passed in this lap, the one before where it now is.
            _ => (0..=last)
                .min_by_key(|&gate| checkpoints[gate].pose.position.distance(position))
                .and_then(|nearest| if behind(nearest).is_positive() { nearest.checked_sub(1) } else { Some(nearest) }),
        };
        let Checkpoint { pose, width, .. } = checkpoints[gate.unwrap_or(0)];
        let setback = if gate.is_none() { behind(0).max(POLE) } else { Fx::ZERO };
        Some(RespawnPlace { pose, half_width: width.half(), setback })
    }

    /// Judges the move of a car's centre of mass in this step. `half_width` is the car's, in m.
    #[inline]
    pub(crate) fn drive(
        &self,
        racers: &mut [Racer],
        laps: &mut Vec<Lap>,
        car: usize,
        [from, to]: [Vec3; 2],
        half_width: Fx,
        report: &mut impl FnMut(RaceEvent),
    ) {
        let Some(racer) = racers.get_mut(car).filter(|racer| racer.is_racing()) else { return };
        if self.tick <= self.rules.start_tick(self.tick_rate) {
            return;
        }
        let car = car as u16;
        // One move can pass several gates, but each only once and in order.
        let mut reached = -Fx::EPSILON;
        for _ in 0..self.layout.gates.len() {
            let Some(share) = self.next_crossing(racer, car, [from, to], report).filter(|&share| share >= reached)
            else {
                break;
            };
            reached = share;
            self.pass(racer, laps, car, self.clock() - (Fx::ONE - share) / i32::from(self.tick_rate), report);
            if !racer.is_racing() {
                return;
            }
        }
        if self.layout.stretches() > 0 {
            self.keep_to_road(racer, car, [from, to], half_width, report);
        } else if racer.passed > 0 {
            // Between gates placed by hand the way may wind anywhere, so only going back through one is surely wrong.
            let gate = &self.layout.gates[self.before(racer.next_checkpoint())];
            let wrong = racer.is_going_the_wrong_way();
            let change = if wrong { gate.crossing(from, to) } else { gate.crossing(to, from) };
            if change.is_some() {
                set_wrong_way(racer, car, !wrong, report);
            }
        }
        self.measure_distance_to_go(racer, to);
    }

    /// Ends the step, once every car has moved: places this step's finishers, and applies the finish timeout.
    /// `was_over` is what [`Marshal::is_over`] said before the step.
    pub(crate) fn close(&self, racers: &mut [Racer], was_over: bool, report: &mut impl FnMut(RaceEvent)) {
        if let Some(winner) = racers.iter().filter_map(Racer::finish_time).min() {
            for car in 0..racers.len() {
                // Only now is it known who else crossed the line earlier within this step.
                if racers[car].finish_time().is_some() && racers[car].flag(RacerFlags::UNPLACED, false) {
                    let place = Self::place(racers, car) as u16;
                    let time = racers[car].lap_began;
                    report(RaceEvent::Finished { car: car as u16, place, time });
                }
            }
            if self.clock() >= winner + self.rules.finish_timeout {
                for (car, racer) in racers.iter_mut().enumerate().filter(|(_, racer)| racer.is_racing()) {
                    racer.status = Status::Retired as u16;
                    report(RaceEvent::Retired { car: car as u16, timed_out: true });
                }
            }
        }
        if !was_over && Self::is_over(racers) {
            report(RaceEvent::RaceOver);
        }
    }

    /// Whether there was a race, and every car in it has finished or retired.
    pub(crate) fn is_over(racers: &[Racer]) -> bool {
        !racers.is_empty() && !racers.iter().any(Racer::is_racing)
    }

    /// The place of a car that takes part, counted from 1. A dead heat goes to the lower slot.
    pub(crate) fn place(racers: &[Racer], car: usize) -> usize {
        let ahead = |(slot, other): &(usize, &Racer)| other.rank(&racers[car]).then(slot.cmp(&car)).is_lt();
        1 + racers.iter().enumerate().filter(|(_, other)| other.takes_part()).filter(ahead).count()
    }

    /// Checks state from outside, so that no function here can panic or overflow on it.
    pub(crate) fn validate(&self, racers: &[Racer], laps: &[Lap]) -> Result<(), Invalid> {
        let gates = self.layout.gates.len();
        Invalid::unless(racers.last().is_none_or(Racer::takes_part), "racers", "ends in an empty row")?;
        Invalid::each("racers", racers, |racer| {
            if !racer.takes_part() {
                return Invalid::unless(*racer == Racer::default(), "", "is unused but not zero");
            }
            let most_laps = self.course.laps - u16::from(racer.finish_time().is_none());
            Invalid::range("status", racer.status, 1, Status::Retired as u16, "")?;
            Invalid::range("flags", racer.flags.bits(), 0, RacerFlags::UNPLACED.complement().bits(), "")?;
            Invalid::range("laps", racer.laps, 0, most_laps, "")?;
            Invalid::range("passed", racer.passed as usize, 0, gates * usize::from(racer.laps + 1), "")?;
            let next = racer.passed as usize % gates;
            Invalid::range("next_checkpoint", racer.next_checkpoint(), next, next, "")?;
            Invalid::range("sector", racer.sector(), 0, Course::MAX_SECTORS - 1, "")?;
            Invalid::range("stretch", racer.stretch as usize, 0, self.layout.stretches().saturating_sub(1), "")?;
            Invalid::range("lap_began", racer.lap_began, Fx::ZERO, self.clock().max(Fx::ZERO), "s")?;
            Invalid::range("best_lap", racer.best_lap, Fx::ZERO, LATEST, "s")
        })?;
        Invalid::count("laps", laps.len(), Lap::CAPACITY)?;
        Invalid::each("laps", laps, |lap| {
            Invalid::unless(racers.get(lap.car()).is_some_and(Racer::takes_part), "car", "is not in the race")?;
            Invalid::range("time", lap.time, Fx::ZERO, LATEST, "s")
        })
    }

    fn before(&self, gate: usize) -> usize {
        gate.checked_sub(1).unwrap_or(self.layout.gates.len() - 1)
    }

    fn after(&self, gate: usize) -> usize {
        if gate + 1 < self.layout.gates.len() { gate + 1 } else { 0 }
    }

    /// Where within a move the car passes its next gate. Notes a pass through the one after that.
    #[inline]
    fn next_crossing(
        &self,
        racer: &mut Racer,
        car: u16,
        [from, to]: [Vec3; 2],
        report: &mut impl FnMut(RaceEvent),
    ) -> Option<Fx> {
        let next = racer.next_checkpoint();
        if let Some(share) = self.layout.gates[next].crossing(from, to) {
            return Some(share);
        }
        // After a stage's finish there is no gate, and with two gates the one after the next is the one just passed.
        if racer.passed > 0 && (self.layout.gates.len() == 2 || (self.after(next) == 0 && !self.course.closed)) {
            return None;
        }
        let share = self.layout.gates[self.after(next)].crossing(from, to)?;
        if racer.passed == 0 {
            // It was placed beyond the start line.
            racer.passed = 1;
            racer.next_checkpoint = 1;
            return Some(share);
        }
        if racer.flag(RacerFlags::MISSED, true) {
            report(RaceEvent::CheckpointMissed { car, checkpoint: next as u16 });
        }
        None
    }

    /// Counts the next gate, passed when the race clock read `clock`.
    fn pass(&self, racer: &mut Racer, laps: &mut Vec<Lap>, car: u16, clock: Fx, report: &mut impl FnMut(RaceEvent)) {
        debug_assert!(racer.is_racing());
        let gate = racer.next_checkpoint();
        report(RaceEvent::Checkpoint { car, checkpoint: gate as u16 });
        let ends_lap = gate == self.course.finish() && racer.passed > 0;
        racer.passed += 1;
        racer.next_checkpoint = self.after(gate) as u16;
        racer.flag(RacerFlags::MISSED, false);
        self.set_stretch(racer, self.course.checkpoints[gate].section);
        if self.layout.stretches() == 0 {
            set_wrong_way(racer, car, false, report);
        }

        let lap = racer.laps + 1;
        let time = (clock - racer.lap_began).max(Fx::ZERO);
        let sector = racer.sector();
        let sector_began = sector.checked_sub(1).map_or(Fx::ZERO, |before| racer.splits[before].get());
        let sector_event = |end| RaceEvent::Sector { car, lap, sector: sector as u8, time: end - sector_began };
        if let Some(split) = racer.splits.get_mut(sector).filter(|_| self.course.splits_at(gate)) {
            split.set(time);
            report(sector_event(split.get()));
            racer.sector += 1;
        }
        if !ends_lap {
            return;
        }
        if sector > 0 {
            report(sector_event(time));
        }
        let valid = racer.is_lap_valid();
        report(RaceEvent::Lap { car, lap, time, valid });
        if laps.len() < Lap::CAPACITY {
            laps.push(Lap { time, splits: racer.splits, car, invalid: u16::from(!valid) });
        }
        if valid && racer.best_lap().is_none_or(|best| time < best) {
            racer.best_lap = time;
        }
        racer.laps = lap;
        racer.sector = 0;
        racer.splits = Default::default();
        racer.lap_began += time;
        racer.flag(RacerFlags::LAP_INVALID, false);
        if lap >= self.course.laps {
            racer.status = Status::Finished as u16;
            racer.flags = RacerFlags::UNPLACED;
            racer.to_go = Packed::ZERO;
        }
    }

    fn set_stretch(&self, racer: &mut Racer, section: u32) {
        racer.stretch = section.min(self.layout.stretches().saturating_sub(1) as u32);
    }

    #[inline]
    fn keep_to_road(
        &self,
        racer: &mut Racer,
        car: u16,
        [from, to]: [Vec3; 2],
        half_width: Fx,
        report: &mut impl FnMut(RaceEvent),
    ) {
        let stretch = self.layout.follow(racer.stretch as usize, to);
        racer.stretch = stretch as u32;
        let off_road = self.layout.beyond_edge(stretch, to) > half_width;
        racer.flag(RacerFlags::OFF_ROAD, off_road);
        if off_road && self.rules.track_limits {
            invalidate(racer, car, report);
        }
        let backtracked = racer.backtracked.get() - self.layout.headway(stretch, from, to);
        racer.backtracked.set(backtracked.clamp(Fx::ZERO, WRONG_WAY_FROM));
        if backtracked >= WRONG_WAY_FROM || backtracked <= WRONG_WAY_UNTIL {
            set_wrong_way(racer, car, backtracked >= WRONG_WAY_FROM, report);
        }
    }

    /// Notes how far the next checkpoint is, which orders the cars between two of them.
    #[inline]
    fn measure_distance_to_go(&self, racer: &mut Racer, position: Vec3) {
        let next = &self.course.checkpoints[racer.next_checkpoint()];
        racer.to_go.set(match self.layout.stretches() {
            0 => position.distance(next.pose.position),
            _ => self.layout.distance_to(racer.stretch as usize, position, next.section as usize),
        });
    }
}

fn invalidate(racer: &mut Racer, car: u16, report: &mut impl FnMut(RaceEvent)) {
    if racer.flag(RacerFlags::LAP_INVALID, true) {
        report(RaceEvent::LapInvalidated { car, lap: racer.laps + 1 });
    }
}

fn set_wrong_way(racer: &mut Racer, car: u16, wrong_way: bool, report: &mut impl FnMut(RaceEvent)) {
    if racer.flag(RacerFlags::WRONG_WAY, wrong_way) {
        report(RaceEvent::WrongWay { car, active: wrong_way });
    }
}
