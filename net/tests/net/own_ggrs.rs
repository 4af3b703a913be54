//! A game that owns its ggrs session.

use rewheel_core::vehicle::Input;
use rewheel_core::world::World;
use rewheel_net::ggrs::SessionBuilder;
use rewheel_net::{GgrsConfig, run_requests};

use crate::scene::setup;

#[test]
fn a_world_that_ggrs_rolls_back_at_every_frame_ends_as_one_that_it_never_does() {
    let setup = setup(2, 2);
    let mut straight = World::new(setup.definitions.clone(), &setup.start).unwrap();
    let mut rolled = straight.clone();
    let mut session = SessionBuilder::<GgrsConfig>::new().with_check_distance(5).start_synctest_session().unwrap();
    for tick in 0..120 {
        let inputs = [3, -5].map(|rate| Input { throttle: 200, steer: tick * rate * 20, ..Input::default() });
        (0..2).for_each(|player| session.add_local_input(player, inputs[player]).unwrap());
        run_requests(&mut rolled, session.advance_frame().unwrap()).unwrap();
        straight.step(&inputs, &[]);
    }
    assert_eq!((rolled.tick(), rolled.checksum()), (120, straight.checksum()));
}
