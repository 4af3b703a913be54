use super::*;
use crate::math::{Fx, Pose, Quat, Random, Vec3};
use crate::{fx, vec3};
use alloc::string::ToString;
use alloc::vec::Vec;

const RATE: u16 = 60;
const RADIUS: Fx = fx!(100);

/// A point of a left-hand circle that leaves the origin along +Z, `inward` metres from its middle line.
fn on_circle(angle: Fx, inward: Fx) -> Vec3 {
    let (sine, cosine) = angle.sin_cos();
    Vec3::new(RADIUS - (RADIUS - inward) * cosine, Fx::ZERO, (RADIUS - inward) * sine)
}

/// That circle as a road 10 m wide, with 12 gates and 3 sectors.
fn circle(laps: u16) -> Course {
    let angle = |section: u32| Fx::TAU * section as i32 / 120;
    let road = (0..120)
        .map(|index| RoadSection { left: on_circle(angle(index), fx!(5)), right: on_circle(angle(index), fx!(-5)) });
    let checkpoints = (0..120).step_by(10).map(|section| Checkpoint {
        pose: Pose::new(on_circle(angle(section), Fx::ZERO), Quat::from_axis_angle(Vec3::Y, angle(section))),
        ends_sector: section % 40 == 0,
        section,
        ..Checkpoint::default()
    });
    Course { checkpoints: checkpoints.collect(), closed: true, laps, road: road.collect() }
}

/// Gates along +Z, with no road.
fn stage(gates: &[i32]) -> Course {
    let gate = |&z| Checkpoint::new(Pose::at(Vec3::Z * Fx::from_int(z)), fx!(10));
    Course::through(gates.iter().map(gate).collect(), false)
}

struct Race {
    course: Course,
    layout: Layout,
    rules: Rules,
    tick: u32,
    racers: Vec<Racer>,
    laps: Vec<Lap>,
    positions: Vec<Vec3>,
    events: Vec<RaceEvent>,
}

macro_rules! marshal {
    ($race:expr) => {
        Marshal { course: &$race.course, layout: &$race.layout, rules: &$race.rules, tick_rate: RATE, tick: $race.tick }
    };
}

impl Race {
    fn new(course: Course, rules: Rules, positions: &[Vec3]) -> Self {
        course.validate().unwrap();
        let (layout, positions) = (Layout::new(&course), positions.to_vec());
        let (racers, laps, events) = Default::default();
        let mut race = Self { course, layout, rules, tick: 0, racers, laps, positions, events };
        for (car, &position) in race.positions.iter().enumerate() {
            marshal!(race).enter(&mut race.racers, &mut race.laps, car, position);
        }
        race
    }

    fn step(&mut self, positions: &[Vec3]) {
        self.tick += 1;
        let (marshal, was_over) = (marshal!(self), Marshal::is_over(&self.racers));
        let report = &mut |event| self.events.push(event);
        self.rules.starters_call(self.tick, RATE).map(&mut *report);
        for (car, &to) in positions.iter().enumerate() {
            let from = core::mem::replace(&mut self.positions[car], to);
            marshal.drive(&mut self.racers, &mut self.laps, car, [from, to], Fx::ONE, report);
        }
        marshal.close(&mut self.racers, was_over, report);
        marshal.validate(&self.racers, &self.laps).unwrap();
    }

    /// Moves the only car round the circle, from one angle to another in hundredths of a radian.
    fn sweep(&mut self, from: i32, to: i32, inward: Fx) {
        for step in 1..=(to - from).abs() {
            self.step(&[on_circle(Fx::from_int(from + step * (to - from).signum()) / 100, inward)]);
        }
    }

    fn count(&self, wanted: impl Fn(&RaceEvent) -> bool) -> usize {
        self.events.iter().filter(|event| wanted(event)).count()
    }
}

fn on_grid(laps: u16) -> Race {
    Race::new(circle(laps), Rules::default(), &[on_circle(fx!(-0.05), Fx::ZERO)])
}

#[test]
fn laps_and_sectors_are_timed_finer_than_a_tick() {
    let mut race = on_grid(2);
    race.sweep(-5, 1300, Fx::ZERO);
    // At 0.6 rad/s, and the first lap includes the 0.05 rad from the grid.
    let lap = core::f64::consts::TAU / 0.6;
    assert!((race.laps[0].time().to_f64() - (lap + 0.05 / 0.6)).abs() < 1e-5);
    assert!((race.laps[1].time().to_f64() - lap).abs() < 1e-5);
    assert_eq!(race.laps[1].sectors().filter(|time| (time.to_f64() - lap / 3.0).abs() < 1e-4).count(), 3);
    assert_eq!(race.laps[1].sectors().sum::<Fx>(), race.laps[1].time());
    assert_eq!(race.racers[0].best_lap(), Some(race.laps[1].time()));
    assert_eq!(race.racers[0].finish_time(), Some(race.laps[0].time() + race.laps[1].time()));
    assert_eq!(race.count(|event| matches!(event, RaceEvent::Sector { .. })), 6);
    assert_eq!(race.events.last(), Some(&RaceEvent::RaceOver));
}

#[test]
fn no_speed_skips_a_checkpoint() {
    let mut race = Race::new(stage(&[0, 1, 2, 3, 4]), Rules::default(), &[vec3!(0, 0, -1)]);
    race.step(&[vec3!(0, 0, 9)]);
    assert_eq!(race.count(|event| matches!(event, RaceEvent::Checkpoint { .. })), 5);
    assert!((race.laps[0].time().to_f64() - 0.5 / 60.0).abs() < 1e-8);
}

#[test]
fn shuttling_over_the_line_counts_no_lap() {
    let mut race = on_grid(1);
    for _ in 0..20 {
        race.sweep(-5, 5, Fx::ZERO);
        race.sweep(5, -5, Fx::ZERO);
    }
    race.sweep(-5, -1400, Fx::ZERO);
    assert!(race.laps.is_empty());
}

#[test]
fn passing_beside_or_above_a_gate_misses_it() {
    for detour in [vec3!(6, 0, 0), vec3!(0, 11, 0)] {
        let mut race = Race::new(stage(&[0, 50, 100]), Rules::default(), &[vec3!(0, 0, -1)]);
        for point in [vec3!(0, 0, 1), vec3!(0, 0, 40) + detour, vec3!(0, 0, 60) + detour, vec3!(0, 0, 90)] {
            race.step(&[point]);
        }
        race.step(&[vec3!(0, 0, 110)]);
        assert_eq!(race.events.last(), Some(&RaceEvent::CheckpointMissed { car: 0, checkpoint: 1 }));
        assert!(race.racers[0].has_missed_a_checkpoint() && race.laps.is_empty());
    }
}

#[test]
fn only_the_whole_car_off_the_road_spoils_a_lap() {
    let mut race = on_grid(3);
    race.sweep(-5, 700, fx!(5.8));
    race.sweep(700, 720, fx!(-6.2));
    assert!(race.racers[0].is_off_road());
    race.sweep(720, 1900, Fx::ZERO);
    assert_eq!(race.laps.iter().map(Lap::is_valid).collect::<Vec<_>>(), [true, false, true]);
    assert_eq!(race.count(|event| *event == RaceEvent::LapInvalidated { car: 0, lap: 2 }), 1);
}

#[test]
fn a_car_that_follows_a_stage_round_a_bend_stays_on_its_road() {
    let mut race =
        Race::new(Course { closed: false, ..circle(1) }, Rules::default(), &[on_circle(fx!(0.02), Fx::ZERO)]);
    race.sweep(2, 300, Fx::ZERO);
    assert!(!race.racers[0].is_off_road());
}

#[test]
fn a_car_that_is_placed_beyond_the_start_of_a_sprint_still_finishes() {
    let mut race = Race::new(stage(&[0, 50]), Rules::default(), &[vec3!(0, 0, 5)]);
    race.step(&[vec3!(0, 0, 40)]);
    race.step(&[vec3!(0, 0, 60)]);
    assert_eq!(race.laps.len(), 1);
}

#[test]
fn backing_up_is_not_the_wrong_way_but_driving_back_is() {
    let mut race = on_grid(1);
    race.sweep(-5, 100, Fx::ZERO);
    race.sweep(100, 90, Fx::ZERO);
    assert!(!race.racers[0].is_going_the_wrong_way());
    race.sweep(90, 20, Fx::ZERO);
    assert!(race.racers[0].is_going_the_wrong_way());
    race.sweep(20, 30, Fx::ZERO);
    assert!(!race.racers[0].is_going_the_wrong_way());
    assert_eq!(race.count(|event| matches!(event, RaceEvent::WrongWay { .. })), 2);
}

#[test]
fn without_a_road_going_back_through_a_gate_is_the_wrong_way() {
    let mut race = Race::new(stage(&[0, 50, 100]), Rules::default(), &[vec3!(0, 0, -1)]);
    let wrong = [90, 51, 49, 51].map(|z| {
        race.step(&[Vec3::Z * Fx::from_int(z)]);
        race.racers[0].is_going_the_wrong_way()
    });
    assert_eq!(wrong, [false, false, true, false]);
}

#[test]
fn a_respawn_never_gains_ground() {
    let mut race = Race::new(circle(1), Rules::default(), &[on_circle(fx!(-0.5), fx!(3))]);
    let respawn = |race: &mut Race| marshal!(race).return_to_checkpoint(&mut race.racers, 0, &mut |_| ()).unwrap();
    assert!(respawn(&mut race).position.distance(on_circle(fx!(-0.5236), Fx::ZERO)) < fx!(0.01));
    race.sweep(-50, 150, Fx::ZERO);
    assert_eq!(respawn(&mut race), race.course.checkpoints[2].pose);
}

#[test]
fn the_clock_starts_after_the_countdown() {
    let rules = Rules { countdown: fx!(2.5), ..Rules::default() };
    let mut race = Race::new(stage(&[0, 9]), rules, &[vec3!(0, 0, -1)]);
    (0..150).for_each(|_| race.step(&[vec3!(0, 0, -1)]));
    let calls = [RaceEvent::Countdown { seconds: 2 }, RaceEvent::Countdown { seconds: 1 }, RaceEvent::Started];
    assert_eq!(race.events, calls);
    (0..12).for_each(|z| race.step(&[Vec3::Z * Fx::from_int(z)]));
    assert!((race.laps[0].time().to_f64() - 10.0 / 60.0).abs() < 1e-8);
}

#[test]
fn a_photo_finish_goes_by_time_and_stragglers_time_out() {
    let rules = Rules { finish_timeout: Fx::ONE, ..Rules::default() };
    let mut race = Race::new(stage(&[0, 10]), rules, &[vec3!(0, 0, -1); 4]);
    let end = [vec3!(0, 0, 11), vec3!(0, 0, 12), vec3!(0, 0, 3), vec3!(0, 0, 4)];
    (0..60).for_each(|_| race.step(&end));
    assert_eq!(race.count(|event| matches!(event, RaceEvent::Finished { car: 0, place: 2, .. })), 1);
    assert_eq!(race.count(|event| matches!(event, RaceEvent::Finished { car: 1, place: 1, .. })), 1);
    assert!(!Marshal::is_over(&race.racers));
    race.step(&end);
    assert_eq!(race.count(|event| matches!(event, RaceEvent::Retired { timed_out: true, .. })), 2);
    assert_eq!([0, 1, 2, 3].map(|car| Marshal::place(&race.racers, car)), [2, 1, 4, 3]);
    assert_eq!(race.events.last(), Some(&RaceEvent::RaceOver));
}

#[test]
fn standings_follow_the_road_and_put_retired_cars_last() {
    let grid = [fx!(-0.3), fx!(-0.1), fx!(-0.2)];
    let mut race = Race::new(circle(1), Rules::default(), &grid.map(|angle| on_circle(angle, Fx::ZERO)));
    for step in 0..300 {
        race.step(&grid.map(|angle| on_circle(angle + Fx::from_int(step) / 100, Fx::ZERO)));
        assert_eq!([0, 1, 2].map(|car| Marshal::place(&race.racers, car)), [3, 1, 2]);
    }
    assert!(Marshal::retire(&mut race.racers, 1, &mut |_| ()));
    assert_eq!([0, 1, 2].map(|car| Marshal::place(&race.racers, car)), [2, 3, 1]);
}

#[test]
fn a_teleport_spoils_the_lap_and_a_withdrawn_car_leaves_no_rows() {
    let mut race = on_grid(2);
    race.sweep(-5, 700, Fx::ZERO);
    marshal!(race).teleport(&mut race.racers, 0, on_circle(fx!(3), Fx::ZERO), &mut |_| ());
    assert!(!race.racers[0].is_lap_valid());
    Marshal::withdraw(&mut race.racers, &mut race.laps, 0);
    assert!(race.racers.is_empty() && race.laps.is_empty());
}

#[test]
fn any_state_that_validates_can_be_driven_on() {
    let (mut random, mut accepted) = (Random::new(1), 0);
    for _ in 0..300 {
        let mut race = on_grid(2);
        race.sweep(-5, 250, Fx::ZERO);
        let bytes = bytemuck::bytes_of_mut(&mut race.racers[0]);
        bytes[random.below(bytes.len() as u32) as usize] ^= 1 << random.below(8);
        if marshal!(race).validate(&race.racers, &race.laps).is_ok() {
            accepted += 1;
            for angle in 25..140 {
                let (from, to) = (race.positions[0], on_circle(Fx::from_int(angle) / 10, Fx::ZERO));
                (race.positions[0], race.tick) = (to, race.tick + 1);
                marshal!(race).drive(&mut race.racers, &mut race.laps, 0, [from, to], Fx::ONE, &mut |_| ());
            }
        }
    }
    assert!((100..250).contains(&accepted), "{accepted}");
}

#[test]
fn a_bad_course_names_its_fault() {
    let fault = |change: fn(&mut Course)| {
        let mut course = circle(2);
        change(&mut course);
        course.validate().unwrap_err().to_string()
    };
    assert!(fault(|course| course.closed = false).starts_with("laps must be 1"));
    assert!(fault(|course| course.checkpoints.truncate(1)).starts_with("checkpoints needs"));
    assert!(fault(|course| course.checkpoints[3].width = Fx::ZERO).starts_with("checkpoints[3].width is 0"));
    assert!(fault(|course| course.checkpoints[3].section = 120).starts_with("checkpoints[3].section"));
    assert!(fault(|course| course.road[7].left = course.road[7].right).starts_with("road[7] has its edges"));
    assert!(fault(|course| course.checkpoints.iter_mut().for_each(|gate| gate.ends_sector = true)).contains("12 sec"));
}
