//! A game that owns its ggrs session.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rewheel_core::events::{EventFeed, Stage};
use rewheel_core::vehicle::{Gear, Input};
use rewheel_core::world::World;
use rewheel_net::ggrs::{Message, NonBlockingSocket, PlayerType, SessionBuilder, SessionState};
use rewheel_net::{GgrsConfig, advance, run_requests};

use crate::events::check_stages;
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
        run_requests(&mut rolled, &mut EventFeed::default(), session.advance_frame().unwrap()).unwrap();
        straight.step(&inputs, &[]);
    }
    assert_eq!((rolled.tick(), rolled.checksum()), (120, straight.checksum()));
}

/// Messages with the frame at which each arrives, for each of two peers.
#[derive(Default)]
struct Wire {
    frame: u32,
    queues: [VecDeque<(u32, Message)>; 2],
}

/// One end of a link that takes five frames.
struct End(usize, Arc<Mutex<Wire>>);

impl NonBlockingSocket<usize> for End {
    fn send_to(&mut self, message: &Message, to: &usize) {
        let mut wire = self.1.lock().unwrap();
        let arrival = wire.frame + 5;
        wire.queues[*to].push_back((arrival, message.clone()));
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let mut wire = self.1.lock().unwrap();
        let due = wire.queues[self.0].partition_point(|message| message.0 <= wire.frame);
        wire.queues[self.0].drain(..due).map(|(_, message)| (1 - self.0, message)).collect()
    }
}

#[test]
fn peers_on_their_own_sessions_confirm_the_events_of_a_straight_run() {
    const TICKS: u32 = 240;
    let input = |player: usize, tick: u32| Input {
        steer: [-20_000, 20_000][player],
        throttle: 255,
        gear: [Gear::Drive, Gear::Drive, Gear::Neutral][(tick as usize + 7 * player) / 20 % 3].code(),
        ..Input::default()
    };
    let setup = setup(2, 2);
    let mut straight = World::new(setup.definitions.clone(), &setup.start).unwrap();
    let wire = Arc::new(Mutex::new(Wire::default()));
    let mut peers = [0, 1].map(|me| {
        let builder = SessionBuilder::<GgrsConfig<usize>>::new().with_disconnect_timeout(Duration::from_secs(600));
        let builder = builder.add_player(PlayerType::Local, me).unwrap();
        let builder = builder.add_player(PlayerType::Remote(1 - me), 1 - me).unwrap();
        (builder.start_p2p_session(End(me, wire.clone())).unwrap(), straight.clone(), EventFeed::default())
    });
    let mut expected = straight.events().to_vec();
    for tick in 0..TICKS {
        straight.step(&[input(0, tick), input(1, tick)], &[]);
        expected.extend_from_slice(straight.events());
    }

    for _ in 0..2 * TICKS {
        wire.lock().unwrap().frame += 1;
        for (me, (session, world, events)) in peers.iter_mut().enumerate() {
            session.poll_remote_clients();
            if session.current_state() == SessionState::Running {
                session.add_local_input(me, input(me, world.tick())).unwrap();
                advance(session, world, events).unwrap();
            }
        }
    }
    assert!(expected.len() > 10);
    for (_, _, mut events) in peers {
        events.close();
        let news = events.take();
        assert!(news.rolled_back);
        let confirmed = news.events(Stage::Confirmed).filter(|event| event.tick <= TICKS);
        assert_eq!(confirmed.copied().collect::<Vec<_>>(), expected);
        check_stages(&news.announcements).unwrap();
    }
}
