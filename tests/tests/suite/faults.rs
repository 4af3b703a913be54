//! The kit can fail: each classic fault is planted in a component, caught, and named by its field.

use bytemuck::{Pod, Zeroable};
use rewheel_core::testing::{Failure, Kit, Property};
use rewheel_core::world::game::{Component, State, Turn};
use rewheel_net::testing::peers_agree;
use rewheel_tests::Gadgets;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
enum Fault {
    #[default]
    None,
    StateOutside,
    SharedCounter,
    HashOrder,
    Clock,
}

#[derive(Default, Serialize, Deserialize)]
struct Faulty {
    fault: Fault,
    #[serde(skip)]
    ticks: AtomicU64,
}

#[derive(Clone, Copy, Pod, Zeroable, Serialize)]
#[repr(C)]
struct Scores {
    sound: u64,
    bonus: u64,
}

const FIRST_BAD_TICK: u32 = 5;

impl Component for Faulty {
    const NAME: &str = "faulty";
    const VERSION: u32 = 1;
    type World = Scores;
    type Car = ();

    fn after(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {
        static SHARED: AtomicU64 = AtomicU64::new(0);
        state.world().sound += 1;
        if turn.world().tick() < FIRST_BAD_TICK {
            return;
        }
        state.world().bonus = match self.fault {
            Fault::None => state.world().sound,
            Fault::StateOutside => self.ticks.fetch_add(1, Relaxed),
            Fault::SharedCounter => SHARED.fetch_add(1, Relaxed),
            Fault::HashOrder => HashSet::<u64>::from_iter(0..16).iter().fold(0, |order, key| order << 4 | key),
            Fault::Clock => SystemTime::UNIX_EPOCH.elapsed().unwrap().as_nanos() as u64,
        };
    }
}

fn kit(fault: Fault, test: &str) -> Kit {
    let folder = format!("{}/faults-{test}", env!("CARGO_TARGET_TMPDIR"));
    Kit::for_component(Faulty { fault, ticks: AtomicU64::new(0) }).cases(8).ticks(30).folder(folder)
}

#[track_caller]
fn assert_named(outcome: Result<(), Box<Failure>>) -> u32 {
    let failure = outcome.expect_err("the fault was missed");
    let paths: Vec<_> = failure.breach.fields.iter().map(|field| field.path.as_str()).collect();
    assert_eq!(paths, ["components.faulty.bonus"], "{failure}");
    assert!(failure.files.as_ref().unwrap().iter().filter(|file| file.is_file()).count() == 3, "{failure}");
    failure.breach.tick
}

#[test]
fn without_a_fault_the_same_component_passes() {
    rewheel_net::testing::assert_all(&kit(Fault::None, "none"));
}

#[test]
fn state_outside_the_snapshot_passes_a_straight_run_and_fails_a_rollback() {
    let kit = kit(Fault::StateOutside, "outside");
    kit.check(Property::SameInputs).unwrap();
    assert!(assert_named(kit.check(Property::Rollback)) >= FIRST_BAD_TICK);
    assert!(assert_named(kit.ticks(40).check(Property::Snapshot)) >= FIRST_BAD_TICK);
}

#[test]
fn a_shared_counter_hash_order_and_the_clock_are_caught_in_their_first_tick() {
    for fault in [Fault::SharedCounter, Fault::HashOrder, Fault::Clock] {
        for property in [Property::SameInputs, Property::Recording] {
            assert_eq!(assert_named(kit(fault, "straight").check(property)), FIRST_BAD_TICK);
        }
    }
}

#[test]
fn peers_disagree_about_a_faulty_component() {
    assert_eq!(assert_named(kit(Fault::HashOrder, "peers").check_own("peers", peers_agree)), FIRST_BAD_TICK);
}

#[test]
fn peers_on_a_bad_network_agree_about_a_sound_one() {
    let kit = Kit::for_component(Gadgets::default()).cases(12).folder(concat!(env!("CARGO_TARGET_TMPDIR"), "/peers"));
    kit.check_own("peers", peers_agree).unwrap();
}
