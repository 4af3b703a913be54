//! A leaderboard orders the fair runs, and says why it leaves out the rest.

use crate::recordings::{Run, scenario};
use rewheel_core::import::Scenario;
use rewheel_core::math::Fx;
use rewheel_core::replay::{Exclusion, Leaderboard, RankBy, Ranking, Verifier};
use rewheel_core::world::{CarId, Command};

/// A sprint of 40 m for a coupe with this driver, and any `others`.
fn sprint(driver: &str, others: &str) -> Scenario {
    scenario(&format!(
        "seconds = 12\nplane = [{{}}]\n\
         course = {{ closed = false, checkpoint = [{{ position = [0, 0, 5] }}, {{ position = [0, 0, 40] }}] }}\n\
         [[car]]\nmodel = 'coupe'\nposition = [0, 0, 0]\n{driver}\n{others}"
    ))
}

fn at_throttle(throttle: f64) -> Run {
    Run::of(&sprint(&format!("script = [{{ at = 0, throttle = {throttle} }}]"), ""))
}

fn board() -> Leaderboard {
    Leaderboard::new(Verifier::default(), sprint("driver = 'player'", "").rulebook())
}

fn places(ranking: &Ranking) -> Vec<(u32, &str)> {
    ranking.ranked.iter().map(|run| (run.place, run.file.to_str().unwrap())).collect()
}

fn exclusions(ranking: &Ranking) -> Vec<(&str, Exclusion)> {
    ranking.left_out.iter().map(|it| (it.file.to_str().unwrap(), it.why)).collect()
}

#[test]
fn fair_runs_are_ordered_by_time_and_every_other_file_gets_a_reason() {
    let mut board = board();
    let mut forged = at_throttle(0.5);
    forged.steps[20].inputs[0].throttle = 255;
    board.add("half", at_throttle(0.5).bytes());
    board.add("forged", forged.bytes());
    board.add("parked", at_throttle(0.0).bytes());
    board.add("full", at_throttle(1.0).bytes());
    let ranking = board.ranking(RankBy::TotalTime);
    assert_eq!(places(&ranking), [(1, "full"), (2, "half")]);
    assert_eq!(Some(ranking.ranked[1].time), at_throttle(0.5).world.car(0).unwrap().racer().unwrap().finish_time());
    assert_eq!(exclusions(&ranking), [("forged", Exclusion::NotVerified), ("parked", Exclusion::NotFinished)]);
}

#[test]
fn a_recording_that_was_only_written_again_is_a_copy() {
    let run = at_throttle(1.0);
    let mut renamed = run.writer();
    renamed.metadata("player", b"thief");
    let mut board = board();
    board.add("original", run.bytes());
    board.add("a thin one", run.clone().thin().bytes());
    board.add("renamed", renamed.finish(&run.world));
    let ranking = board.ranking(RankBy::TotalTime);
    assert_eq!(places(&ranking), [(1, "original")]);
    assert_eq!(exclusions(&ranking), [("a thin one", Exclusion::Copy), ("renamed", Exclusion::Copy)]);
    assert!(ranking.left_out[1].reason.contains("original"));
}

#[test]
fn different_runs_with_equal_times_share_a_place() {
    let full = sprint("script = [{ at = 0, throttle = 1 }]", "");
    let mut board = board();
    board.add("half", at_throttle(0.5).bytes());
    board.add("plain", Run::of(&full).bytes());
    // The game's own input bytes are state, but move no car.
    board.add("marked", Run::steered(&full, |_, inputs, _| inputs[0].custom[0] = 1).bytes());
    assert_eq!(places(&board.ranking(RankBy::TotalTime)), [(1, "plain"), (1, "marked"), (3, "half")]);
}

#[test]
fn the_computers_cars_are_never_ranked() {
    let rival = "[[car]]\nmodel = 'coupe'\nposition = [4, 0, 0]\ndriver = 'ai'";
    let mut board = Leaderboard::new(Verifier::default(), sprint("driver = 'player'", rival).rulebook());
    let parked = Run::of(&sprint("driver = 'player'", rival));
    assert!(parked.world.car(1).unwrap().finished());
    board.add("parked", parked.bytes());
    board.add("driven", Run::of(&sprint("script = [{ at = 0, throttle = 0.5 }]", rival)).bytes());
    let ranking = board.ranking(RankBy::TotalTime);
    assert_eq!((places(&ranking), ranking.ranked[0].car), (vec![(1, "driven")], 0));
    assert_eq!(exclusions(&ranking), [("parked", Exclusion::NotFinished)]);
}

#[test]
fn a_player_is_ranked_with_the_car_that_their_seat_has() {
    let mut event = scenario(
        "physics = 2\nseconds = 12\nrules.seats = 2\nplane = [{}]
        course = { closed = false, checkpoint = [{ position = [0, 0, 5] }, { position = [0, 0, 40] }] }
        car = [
            { model = 'coupe', position = [-2, 0, 0], driver = 'player' },
            { model = 'coupe', position = [2, 0, 0], script = [{ at = 0, throttle = 0.5 }] },
        ]",
    );
    let swap = [0, 1].map(|seat| Command::SetSeatCar { seat, car: Some(CarId::at_start(1 - seat)) });
    event.schedule = swap.into_iter().map(|command| (0_u32, command)).collect();
    let run = Run::steered(&event, |_, inputs, _| inputs[0].throttle = 255);
    assert!(run.world.cars().all(|car| car.finished()));

    let mut board = Leaderboard::new(Verifier::default(), event.rulebook());
    board.add("swapped", run.bytes());
    let ranking = board.ranking(RankBy::TotalTime);
    let cars: Vec<u16> = ranking.ranked.iter().map(|run| run.car).collect();
    assert_eq!(cars, [1], "left out: {:?}", exclusions(&ranking));
}

#[test]
fn a_late_start_loses_on_total_time_and_can_win_on_the_best_lap() {
    let circuit = |driver: &str| {
        let gates = [[0, 0], [30, 40], [60, 0], [30, -40]].map(|[x, z]| format!("{{ position = [{x}, 0, {z}] }}"));
        let course = format!("course = {{ closed = true, laps = 2, checkpoint = [{}] }}", gates.join(", "));
        scenario(&format!(
            "seconds = 200\ntick_rate = 30\nplane = [{{}}]\n{course}\n[[car]]\nmodel = 'coupe'\n{driver}"
        ))
    };
    let late = Run::steered(&circuit("driver = 'ai'"), |world, inputs, _| {
        if world.time() < Fx::from_int(15) {
            inputs[0] = Default::default();
        }
    });
    let mut board = Leaderboard::new(Verifier::default(), circuit("driver = 'player'").rulebook());
    board.add("steady", Run::of(&circuit("driver = 'ai'\npace = 0.8")).bytes());
    board.add("late", late.bytes());
    assert_eq!(places(&board.ranking(RankBy::TotalTime)), [(1, "steady"), (2, "late")]);
    let by_lap = board.ranking(RankBy::BestLap);
    assert_eq!(places(&by_lap), [(1, "late"), (2, "steady")]);
    assert_eq!(Some(by_lap.ranked[0].time), late.world.car(0).unwrap().racer().unwrap().best_lap());
}
