//! Seats, a game's own bots, its result, and what a verifier lets players command.

use rewheel_core::drivers::Driver;
use rewheel_core::import::Scenario;
use rewheel_core::math::Fx;
use rewheel_core::replay::{
    Exclusion, Header, Leaderboard, MatchId, Member, Origin, RankBy, Report, Roster, Verdict, Verifier, Writer,
};
use rewheel_core::runner::{Runner, Saved};
use rewheel_core::testing::Kit;
use rewheel_core::testing::proptest::strategy::Just;
use rewheel_core::vehicle::Input;
use rewheel_core::world::game::{BotMemory, Component, Game, State, Turn};
use rewheel_core::world::{Command, Holder, MAX_SEAT_DATA, Request, RoundResult, Snapshot, Start, World};

const GO: Input = Input { throttle: 255, brake: 0, handbrake: 0, gear: 0, clutch: 0, ..Input::STOPPING };
const TICKS: u32 = 20;

/// Ends the round after [`TICKS`], with the number of ticks in which seat 0 held its first button as a time.
#[derive(Default, serde::Serialize, serde::Deserialize)]
struct Quiz;

impl Component for Quiz {
    const NAME: &str = "quiz";
    const VERSION: u32 = 1;
    type World = i32;
    type Car = ();
    const EVENTS: &[&str] = &["press", "jackpot"];

    fn before(&self, turn: &mut Turn<'_>, _: &mut State<'_, Self>) {
        if let Some(seat) = turn.world().seat(2).filter(|seat| seat.holder() == Holder::Bot) {
            turn.set_seat_input(seat, GO);
        }
    }

    fn after(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {
        let buttons = turn.world().seat(0).map_or([0; 4], |seat| seat.input().custom);
        if buttons[0] != 0 {
            *state.world() += 1;
            turn.announce((buttons == [7; 4]).into(), None, 0);
        }
        if turn.world().tick() == TICKS {
            turn.end_round(RoundResult::lowest_wins().with("solo", [0], *state.world()));
        }
    }

    fn allows(&self, _: &World, request: &Request<'_>) -> Option<bool> {
        match request.command {
            Command::Repair(_) => Some(request.is_host),
            Command::Inflate(_) => Some(true),
            Command::Retire(_) => Some(false),
            _ => None,
        }
    }

    /// It counts the ticks in which it has driven, in the last button.
    fn drive(&self, _: &World, _: usize, memory: &mut BotMemory) -> Option<Input> {
        memory[31] += 1;
        Some(Input { custom: [0, 0, 0, memory[31]], ..Input::default() })
    }
}

/// Seat 0 is a person's, seat 1 the game's bot's, and seat 2 has no car.
fn quiz() -> Scenario {
    let text = "physics = 2\nrules.seats = 3\ncomponent.quiz = {}\nplane = [{}]\n\
        car = [{ model = 'coupe', driver = 'player' }, { model = 'coupe', position = [5, 0, 0], driver = 'game' }]";
    Scenario::from_toml_for(text, ".", &Game::default().with::<Quiz>()).unwrap()
}

fn throttles(world: &World) -> Vec<u8> {
    world.cars().map(|car| car.input().throttle).collect()
}

#[test]
fn a_seats_input_goes_to_whichever_car_it_has_and_to_no_other() {
    let mut world = quiz().world().unwrap();
    let holders: Vec<_> = world.seats().map(|seat| (seat.holder(), seat.car().is_some())).collect();
    assert_eq!(holders, [(Holder::Person, true), (Holder::Bot, true), (Holder::Nobody, false)]);
    let inputs = [10, 20, 30].map(|throttle| Input { throttle, ..Input::default() });
    world.step(&inputs, &[]);
    assert_eq!((throttles(&world), world.seat(2).unwrap().input().throttle), (vec![10, 20], 30));

    let [first, second] = [0, 1].map(|slot| world.car(slot).unwrap().id());
    world.step(&inputs, &[Command::SetSeatCar { seat: 2, car: Some(first) }]);
    assert_eq!((throttles(&world), world.seat(0).unwrap().car().is_some()), (vec![30, 20], false));
    world.step(&inputs, &[Command::SetSeatCar { seat: 1, car: None }]);
    assert_eq!(throttles(&world), [30, 0]);
    world.step(
        &inputs,
        &[Command::SetSeatCar { seat: 2, car: Some(second) }, Command::SetHolder { seat: 2, holder: Holder::Bot }],
    );
    assert_eq!(throttles(&world), [0, 255], "the bot inside the tick has the seat");
    world.step(&inputs, &[Command::DespawnCar(second)]);
    assert!(world.seat(2).unwrap().car().is_none());
}

#[test]
fn each_seats_data_and_the_matchs_keep_apart_and_survive_a_snapshots_bytes() {
    let mut world = quiz().world().unwrap();
    let data = |seat, data: &[u8]| Command::SetSeatData { seat, data: data.to_vec() };
    let too_long = data(0, &[0; MAX_SEAT_DATA + 1]);
    world.step(
        &[],
        &[
            data(2, b"two"),
            Command::SetMatchData(b"match".to_vec()),
            data(0, b"a longer one"),
            data(0, b"0"),
            too_long,
            data(3, b""),
        ],
    );
    assert_eq!(world.refusals().iter().map(|it| it.reason.path.as_str()).collect::<Vec<_>>(), ["data", "seat"]);
    (1..TICKS).for_each(|_| world.step(&[], &[]));

    let snapshot = Snapshot::from_bytes(&world.save().to_bytes(), world.definitions()).unwrap();
    let copy = World::from_snapshot(world.definitions().clone(), &snapshot).unwrap();
    assert_eq!(copy.seats().map(|seat| seat.data()).collect::<Vec<_>>(), [&b"0"[..], b"", b"two"]);
    assert_eq!((copy.match_data(), copy.is_over()), (&b"match"[..], true));
    assert_eq!(copy.result(), Some(RoundResult::lowest_wins().with("solo", [0], 0)));
}

#[test]
fn a_round_ends_once_and_equal_scores_share_a_place() {
    let result = RoundResult::lowest_wins().with("a", [0], 5).with("b", [200, 1], 3).with("c", [], 5);
    assert_eq!(result.sides.iter().map(|side| side.place).collect::<Vec<_>>(), [2, 1, 2]);
    let mut world = quiz().world().unwrap();
    let unprintable = RoundResult::highest_wins().with("a\nb", [0], 1);
    world.step(&[], &[unprintable.into(), result.clone().into(), RoundResult::default().into()]);
    assert_eq!((world.result(), world.refusals().len()), (Some(result), 2));
}

#[test]
fn seats_need_physics_2() {
    let error = Scenario::from_toml("rules.seats = 2\n[[plane]]", ".").unwrap_err().to_string();
    assert!(error.contains("physics = 2"), "{error}");
}

#[test]
fn a_games_bot_drives_with_a_memory_that_rolls_back() {
    let mut runner = Runner::new(&quiz()).unwrap();
    let mut saved = Saved::default();
    (0..5).for_each(|_| runner.step(&[]));
    runner.save_into(&mut saved);
    (0..5).for_each(|_| runner.step(&[]));
    runner.restore(&saved).unwrap();
    runner.step(&[]);
    assert_eq!(runner.last_inputs()[1].custom[3], 6);
}

/// Records the quiz from a start, with seat 0 pressing for so many ticks and `commands` in the second tick. With
/// `members` it is a match, in which each has the seat that is given.
fn record(start: &Start, presses: u32, commands: &[Command], members: &[u16]) -> Vec<u8> {
    let quiz = quiz();
    let origin = Origin::Start(start.clone());
    let mut header = Header::default();
    header.drivers = rewheel_core::drivers::REVISION;
    header.match_id = (!members.is_empty()).then_some(MatchId::default());
    let mut writer = Writer::new(&header, &quiz.definitions, &origin);
    if !members.is_empty() {
        let member = |&seat: &u16| Member {
            key: rewheel_core::replay::PeerKey([seat as u8; 32]),
            name: "a".into(),
            cars: vec![seat],
        };
        writer.roster(&Roster { members: members.iter().map(member).collect(), ..Roster::default() });
    }
    let mut runner = Runner::from_origin(quiz.definitions, origin, quiz.drivers, quiz.ticks).unwrap();
    while !runner.is_over() {
        let tick = runner.world().tick();
        commands.iter().filter(|_| tick == 1).for_each(|command| runner.command(command.clone()));
        runner.step(&[Input { custom: [(tick < presses).into(), 0, 0, 0], ..Input::default() }]);
        runner.write_last_step(&mut writer);
    }
    writer.finish(runner.world())
}

fn against_the_quiz(recording: &[u8]) -> Report {
    Verifier::default().against(quiz().rulebook()).verify(recording)
}

fn start_with(added: &[Command]) -> Start {
    let mut start = quiz().start;
    start.commands.extend_from_slice(added);
    start
}

#[test]
fn a_verifier_asks_the_game_about_each_command_before_the_rules() {
    let car = quiz().world().unwrap().car(0).unwrap().id();
    let taken = start_with(&[Command::SetHolder { seat: 0, holder: Holder::Person }]);
    let cases = [
        (Command::Inflate(car), &[][..], Verdict::Verified),
        (Command::Retire(car), &[], Verdict::Mismatch),
        (Command::Refuel { car, litres: Fx::ONE }, &[], Verdict::Mismatch),
        (Command::Repair(car), &[], Verdict::Mismatch),
        (Command::Repair(car), &[0], Verdict::Verified),
    ];
    for (command, members, verdict) in cases {
        let start = if members.is_empty() { quiz().start } else { taken.clone() };
        let report = against_the_quiz(&record(&start, 0, std::slice::from_ref(&command), members));
        assert_eq!(report.verdict, verdict, "{command:?} with {members:?}: {:?}", report.reason);
    }
}

#[test]
fn holders_must_follow_the_rosters_and_a_seed_the_rules() {
    let person = |seat| Command::SetHolder { seat, holder: Holder::Person };
    let reason = |start: &Start, commands: &[Command], members: &[u16]| {
        against_the_quiz(&record(start, 0, commands, members)).reason
    };
    assert_eq!(reason(&start_with(&[person(0), person(2)]), &[], &[0, 2]), None);
    let forged = Some("the rules do not allow its command SetHolder".to_owned());
    assert_eq!(reason(&start_with(&[person(2)]), &[], &[]), forged);
    assert_eq!(reason(&start_with(&[person(0), person(2)]), &[], &[0]), forged);
    let sacked_bot = Command::SetHolder { seat: 1, holder: Holder::Nobody };
    assert_eq!(reason(&start_with(&[person(0), sacked_bot]), &[], &[0]), forged);
    assert_eq!(reason(&start_with(&[person(0)]), &[Command::SetHolder { seat: 0, holder: Holder::Bot }], &[0]), forged);
    assert_eq!(
        reason(&start_with(&[person(0)]), &[], &[0, 2]).unwrap(),
        "seat 2's holder is not the one in its roster"
    );

    let mut other_seed = start_with(&[person(0)]);
    other_seed.seed = 4;
    assert_eq!(reason(&other_seed, &[], &[0]).unwrap(), "its seed, 4, is not allowed");
}

#[test]
fn a_leaderboard_ranks_by_the_games_score_the_way_round_that_it_says() {
    let mut board = Leaderboard::new(Verifier::default(), quiz().rulebook());
    for (name, presses) in [("slow", 9), ("quick", 4), ("copy", 4)] {
        board.add(name, &record(&quiz().start, presses, &[], &[]));
    }
    let ranking = board.ranking(RankBy::Score);
    let ranked: Vec<_> =
        ranking.ranked.iter().map(|run| (run.file.to_str().unwrap(), run.score.unwrap().round())).collect();
    assert_eq!((ranked, ranking.left_out[0].why), (vec![("quick", 4), ("slow", 9)], Exclusion::Copy));
    assert!(
        ranking.to_csv().starts_with("place,file,time,total_time,score,car,side,signer,signer_key,reason\n1,quick,")
    );
}

#[test]
fn the_kit_counts_a_games_events_and_reaches_more_with_its_inputs_or_bots() {
    let kit = || Kit::for_scenario(&quiz()).cases(4).ticks(TICKS).commands(0);
    let coverage = kit().coverage().unwrap();
    assert_eq!((coverage.count("quiz.jackpot"), coverage.count("round_ended")), (0, 4));
    assert!(
        coverage.to_string().lines().any(|line| line.split_whitespace().eq(["quiz.jackpot", "never"])),
        "{coverage}"
    );

    let jackpot = Input { custom: [7; 4], ..Input::default() };
    assert!(kit().inputs(Just(jackpot)).coverage().unwrap().count("jackpot") > 0);
    let with_bots = kit().bots(move |_, seat| (seat == 0).then_some(jackpot));
    assert_eq!(with_bots.coverage().unwrap().count("jackpot"), 4 * u64::from(TICKS));
    with_bots.must_fire(["jackpot"]).assert_all();
}

#[test]
#[should_panic(expected = "[\"jackpot\"] never fired")]
fn the_kit_fails_if_an_event_that_the_game_names_never_fires() {
    let mut quiz = quiz();
    quiz.drivers.assign(1, Driver::Player);
    Kit::for_scenario(&quiz).cases(2).ticks(TICKS).commands(0).must_fire(["round_ended", "jackpot"]).assert_all();
}
