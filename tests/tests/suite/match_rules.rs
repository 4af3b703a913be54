//! What a match's rosters allow under a rulebook, and what stays forbidden however they are made up.

use crate::recordings::{Run, scenario};
use rewheel_core::import::Scenario;
use rewheel_core::replay::{
    Exclusion, Leaderboard, MatchId, Member, Origin, PeerKey, RankBy, Report, Roster, Verdict, Verifier, Writer,
};
use rewheel_core::vehicle::Input;
use rewheel_core::world::{CarId, Command};

const COUPE: u16 = 0;
const SEDAN: u16 = 1;
const TRUCK: u16 = 2;
const TRAILER: u16 = 3;

/// A player's coupe, the AI's sedan and truck, and a trailer. `rules` may list the first two models.
fn event(rules: &str) -> Scenario {
    scenario(&format!(
        "seconds = 1\nrules = {{ {rules} }}\nplane = [{{}}]\ncar = [\n\
         {{ model = 'coupe', driver = 'player' }},\n\
         {{ model = 'sedan', position = [9, 0, 0], chase = 0 }},\n\
         {{ model = 'truck', position = [18, 0, 0], chase = 0 }},\n\
         {{ model = 'trailer', position = [27, 0, 0] }}]"
    ))
}

/// The tick from which a roster holds, and for each of its members a key and a car.
type Seating<'a> = (u32, &'a [(u8, u16)]);

/// The run as a recording of a match with these rosters.
fn as_match(run: &Run, rosters: &[Seating<'_>]) -> Writer {
    let mut header = run.header.clone();
    header.match_id = Some(MatchId([7; 16]));
    let mut writer = Writer::new(&header, run.world.definitions(), &run.origin);
    for tick in 0..=run.steps.len() {
        for (epoch, (_, seats)) in (0..).zip(rosters).filter(|(_, (from, _))| *from as usize == tick) {
            let member =
                |&(key, car): &(u8, u16)| Member { key: PeerKey([key; 32]), name: "peer".into(), cars: vec![car] };
            writer.roster(&Roster { epoch, members: seats.iter().map(member).collect(), alone: false });
        }
        if let Some(step) = run.steps.get(tick) {
            writer.tick(&step.inputs, &step.commands, step.checksum);
        }
    }
    writer
}

fn judged(official: &Scenario, run: &Run, rosters: &[Seating<'_>]) -> Report {
    Verifier::default().against(official.rulebook()).verify(as_match(run, rosters).finish(&run.world))
}

/// The cars that were taken over and picked, or else the tick of the mismatch.
fn outcome(official: &Scenario, run: &Run, rosters: &[Seating<'_>]) -> Result<(Vec<u16>, Vec<u16>), u32> {
    let report = judged(official, run, rosters);
    report.peers.map(|peers| (peers.taken_over, peers.picked)).ok_or_else(|| report.tick.unwrap())
}

fn commanding(official: &Scenario, tick: u32, given: &[Command]) -> Run {
    Run::steered(official, |world, _, commands| commands.extend(given.iter().filter(|_| world.tick() == tick).cloned()))
}

const ALONE: Seating<'static> = (0, &[(1, 0)]);
const BOTH: &[(u8, u16)] = &[(1, 0), (2, 1)];

#[test]
fn a_computers_car_is_a_peers_from_its_roster_until_the_peer_leaves() {
    let official = event("");
    let driven = |from: u32, until: u32| {
        Run::steered(&official, |world, inputs, _| match world.tick() {
            tick if tick >= until => inputs[1] = Input::STOPPING,
            tick if tick >= from => inputs[1] = Input { steer: 77, ..Input::default() },
            _ => {}
        })
    };
    let rosters = [ALONE, (20, BOTH), (40, ALONE.1)];
    assert_eq!(outcome(&official, &driven(20, 40), &rosters), Ok((vec![1], vec![])));
    assert_eq!(outcome(&official, &driven(19, 40), &rosters), Err(20));
    assert_eq!(outcome(&official, &driven(20, 41), &rosters), Err(41));
    assert_eq!(outcome(&official, &driven(20, 40), &[ALONE, (20, &[(1, 0), (2, 2)])]), Err(21));
}

#[test]
fn a_roster_after_the_last_tick_is_reported_too() {
    let official = event("");
    assert_eq!(outcome(&official, &Run::of(&official), &[ALONE]), Ok((vec![], vec![])));
    assert_eq!(outcome(&official, &Run::of(&official), &[ALONE, (60, &[(1, 2), (2, 999)])]), Ok((vec![2], vec![])));
}

#[test]
fn the_lobby_offers_the_listed_cars_or_else_all_with_an_engine() {
    const LISTED: &str = "cars = ['coupe', 'sedan']";
    for (rules, slot, model, expected) in [
        ("", 0, TRUCK, Ok((vec![1], vec![0]))),
        ("", 1, COUPE, Ok((vec![1], vec![1]))),
        ("", 0, TRAILER, Err(0)),
        ("", 2, COUPE, Err(0)),
        ("", 3, COUPE, Err(0)),
        (LISTED, 1, COUPE, Ok((vec![1], vec![]))),
        (LISTED, 0, TRUCK, Err(0)),
    ] {
        let official = event(rules);
        let mut raced = official.clone();
        let Command::SpawnCar(spawn) = &mut raced.start.commands[slot] else { unreachable!() };
        spawn.model = model;
        let roster: Seating<'_> = (0, &[(1, 0), (2, 1), (3, 3)]);
        assert_eq!(outcome(&official, &Run::of(&raced), &[roster]), expected, "{rules} {slot} {model}");
    }
}

#[test]
fn a_late_joiner_picks_once_as_it_joins_and_never_for_a_repair() {
    let official = event("cars = ['coupe', 'sedan']");
    let change = |model| Command::ChangeCar { car: CarId::at_start(1), model };
    let joins = [ALONE, (30, BOTH)];
    let picks = |tick, given: &[Command], rosters| outcome(&official, &commanding(&official, tick, given), rosters);
    assert_eq!(picks(30, &[change(COUPE)], &joins), Ok((vec![1], vec![1])));
    assert_eq!(picks(31, &[change(COUPE)], &joins), Err(32));
    assert_eq!(picks(30, &[change(TRUCK)], &joins), Err(31));
    assert_eq!(picks(30, &[change(SEDAN)], &joins), Err(31));
    assert_eq!(picks(30, &[change(COUPE), change(COUPE)], &joins), Err(31));

    // A stopped car is what a vacated one looks like, so only the pick is in question.
    let run = Run::steered(&official, |world, inputs, commands| {
        inputs[1] = Input::STOPPING;
        commands.extend((world.tick() == 30).then(|| change(COUPE)));
    });
    let after = |joining| outcome(&official, &run, &[(0, BOTH), (10, ALONE.1), (30, joining)]);
    assert_eq!(after(&[(1, 0), (3, 1)]), Ok((vec![1], vec![1])));
    assert_eq!(after(BOTH), Err(31));
    assert_eq!(after(&[(1, 1)]), Err(31));
}

#[test]
fn a_leaderboard_leaves_out_a_pick_that_no_known_key_signed() {
    let official = event("");
    let run = commanding(&official, 30, &[Command::ChangeCar { car: CarId::at_start(0), model: TRUCK }]);
    let mut board = Leaderboard::new(Verifier::default(), official.rulebook());
    board.add("made up", as_match(&run, &[ALONE, (30, &[(2, 0)])]).finish(&run.world));
    assert_eq!(board.ranking(RankBy::TotalTime).left_out[0].why, Exclusion::UntrustedRoster);
}

#[test]
fn a_roster_allows_no_other_command_than_the_rules_do() {
    let official = event("");
    let gives = |command| outcome(&official, &commanding(&official, 30, &[command]), &[(0, BOTH)]).err();
    assert_eq!(gives(Command::Retire(CarId::at_start(1))), None);
    assert_eq!(gives(Command::Retire(CarId::at_start(2))), Some(31));
    assert_eq!(gives(Command::Repair(CarId::at_start(1))), Some(31));
}

#[test]
fn a_made_up_state_does_not_verify_by_calling_itself_a_match() {
    let official = event("");
    let mut raced = official.clone();
    let Command::SpawnCar(spawn) = &mut raced.start.commands[0] else { unreachable!() };
    spawn.pose.position.z += rewheel_core::fx!(100);
    let mut run = Run::of(&raced);
    assert_eq!(outcome(&official, &run, &[ALONE]), Err(0));

    run.origin = Origin::State(raced.world().unwrap().save());
    let key = PeerKey([1; 32]);
    let mut trusting = Verifier::default().against(official.rulebook()).trusting([key]);
    assert_eq!(trusting.verify(as_match(&run, &[ALONE]).finish(&run.world)).verdict, Verdict::Unsupported);
    let mut forged = as_match(&run, &[ALONE]);
    forged.signature(&rewheel_core::replay::Signature { key, bytes: [1; 64] });
    assert_eq!(trusting.verify(forged.finish(&run.world)).verdict, Verdict::Mismatch);
}
