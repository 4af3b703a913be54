//! Seeded mutations of valid inputs, through the same targets as the fuzzers.

use rewheel_core::math::Random;
use rewheel_tests::fuzzing::{self, Target};
use std::panic;

/// Numbers at the edges of what a field may hold, for text.
const EDGES: [&str; 12] =
    ["0", "-1", "0.001", "1e-9", "3", "255", "4096", "99999", "-200000", "2147483647", "1e30", "nan"];

fn mutate(input: &mut Vec<u8>, random: &mut Random) {
    let at = random.below(input.len() as u32) as usize;
    let is_numeric = |byte: &u8| b"0123456789.-".contains(byte);
    let digit = input.iter().skip(at).position(u8::is_ascii_digit).filter(|_| str::from_utf8(input).is_ok());
    match (random.below(10), digit) {
        (0, _) => drop(input.drain(at..input.len().min(at + 1 + random.below(20) as usize))),
        (1, _) => drop(input.splice(at..at, [0xff, 0xff, 0xff, 0xff, 0x0f])),
        (2.., Some(ahead)) => {
            let start = at + ahead - input[..at + ahead].iter().rev().take_while(|byte| is_numeric(byte)).count();
            let length = input[start..].iter().take_while(|byte| is_numeric(byte)).count();
            input.splice(start..start + length, EDGES[random.below(EDGES.len() as u32) as usize].bytes());
        }
        (2..5, _) => input[at] = random.next_u64() as u8,
        // The top bit stays, so that a number keeps its length and all that follows keeps its place.
        _ => input[at] ^= 1 << random.below(7),
    }
}

/// Also checks that mutations are both accepted and refused, or else the test would show nothing.
fn survives(target: Target, cases: u64) {
    let seeds = (target.seeds)();
    assert!(seeds.iter().all(|seed| (target.run)(seed)), "a seed is refused");
    let cases = std::env::var("REWHEEL_MUTATIONS").map_or(cases, |cases| cases.parse().unwrap());
    let (mut accepted, mut panicked) = (0, Vec::new());
    for case in 0..cases {
        let mut random = Random::new(case);
        let mut input = seeds[case as usize % seeds.len()].clone();
        (0..=random.below(3)).for_each(|_| mutate(&mut input, &mut random));
        match panic::catch_unwind(|| (target.run)(&input)) {
            Ok(was_accepted) => accepted += u64::from(was_accepted),
            Err(_) => {
                let file = format!("{}/{}-{case}", env!("CARGO_TARGET_TMPDIR"), target.name);
                std::fs::write(&file, input).unwrap();
                panicked.push(file);
            }
        }
    }
    assert!(panicked.is_empty(), "these inputs panic: {panicked:#?}");
    assert!((cases / 20..cases).contains(&accepted), "{accepted} of {cases} were accepted");
}

#[test]
fn no_resealed_recording_panics() {
    survives(fuzzing::RECORDING, 200);
}

#[test]
fn no_resealed_snapshot_panics() {
    survives(fuzzing::SNAPSHOT, 600);
}

#[test]
fn no_resealed_baked_content_panics() {
    survives(fuzzing::BAKED, 300);
}

#[test]
fn no_track_file_panics() {
    survives(fuzzing::TRACK, 300);
}

#[test]
fn no_trace_panics() {
    survives(fuzzing::TRACE, 300);
}

#[test]
fn no_height_map_panics() {
    survives(fuzzing::HEIGHTS, 200);
}

#[test]
fn no_saved_damage_panics() {
    survives(fuzzing::DAMAGE, 300);
}

#[test]
fn no_scenario_panics() {
    survives(fuzzing::SCENARIO, 400);
}

#[test]
fn no_car_file_panics() {
    survives(fuzzing::CAR, 400);
}

#[test]
fn no_mesh_panics() {
    survives(fuzzing::MESH, 1000);
}

#[test]
fn no_tyre_file_panics() {
    survives(fuzzing::TYRE, 300);
}
