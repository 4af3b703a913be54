//! ggrs, sealed off from the network and the clock.
//!
//! ggrs decides what to predict and when to roll back. Its own packets never leave this file and none from outside
//! reaches it: a malformed one can panic it, and its timers run on the wall clock. Instead, inputs that were checked on
//! arrival are given to it here in messages made for the purpose, one tick at a time and in order. Its handshake and
//! its packets are answered on the spot, so it never waits and never disconnects anyone.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use ggrs::{GgrsRequest, P2PSession, PlayerType, SessionBuilder, SessionState};
use rewheel_core::vehicle::Input;
use serde::{Deserialize, Serialize};

use crate::settings::MAX_LOCAL_PLAYERS;
use crate::wire;

/// The inputs of one peer for one tick; those of absent players are blank.
pub(crate) type InputFrame = [Input; MAX_LOCAL_PLAYERS];
/// The same as bytes, which ggrs encodes as they are.
type RawInputFrame = [[u8; size_of::<Input>()]; MAX_LOCAL_PLAYERS];

/// What must be done to the world. A frame counts the steps since the scheduler was made.
pub(crate) enum Request {
    Save(u32),
    Load(u32),
    Step(Vec<InputFrame>),
}

struct Types;

impl ggrs::Config for Types {
    type Input = RawInputFrame;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = ();
    type Address = usize;
}

pub(crate) struct Scheduler {
    session: P2PSession<Types>,
    mailbox: Mailbox,
    me: usize,
    /// By member.
    given: Vec<Given>,
}

/// What ggrs has been given of one member's inputs.
#[derive(Clone, Default)]
struct Given {
    count: i32,
    last: RawInputFrame,
}

impl Scheduler {
    /// ggrs would predict blank inputs at first, and every remote car would lift off. So its frame 0 is spent on
    /// `last`, the input frames that the members held before, and is never simulated.
    pub(crate) fn new(me: usize, last: &[InputFrame], window: u32) -> Self {
        const NEVER: Duration = Duration::from_secs(10 * 365 * 24 * 3600);
        const VALID: &str = "a roster has 1 to 8 members, each with a handle of its own";
        let mut builder = SessionBuilder::<Types>::new()
            .with_num_players(last.len())
            .expect(VALID)
            .with_max_prediction_window(window as usize + 1)
            .with_sparse_saving_mode(false)
            .with_disconnect_timeout(NEVER)
            .with_disconnect_notify_delay(NEVER);
        for member in 0..last.len() {
            let kind = if member == me { PlayerType::Local } else { PlayerType::Remote(member) };
            builder = builder.add_player(kind, member).expect(VALID);
        }
        let mailbox = Mailbox::default();
        let mut session = builder.start_p2p_session(mailbox.clone()).expect(VALID);
        while session.current_state() != SessionState::Running {
            session.poll_remote_clients();
        }
        mailbox.lock().is_synchronized = true;

        let mut scheduler = Self { session, mailbox, me, given: vec![Given::default(); last.len()] };
        for member in (0..last.len()).filter(|&member| member != me) {
            scheduler.give(member, last[member]);
        }
        scheduler.advance(last[me]);
        scheduler
    }

    /// The steps taken so far.
    pub(crate) fn frame(&self) -> u32 {
        self.session.current_frame() as u32 - 1
    }

    /// The steps whose inputs were all known at the last [`advance`](Self::advance).
    pub(crate) fn certain_frames(&self) -> u32 {
        (self.session.confirmed_frame() as u32).min(self.frame())
    }

    /// The step for which a member's input frame is wanted next, unless ggrs has all that it can use yet, or the
    /// member is this peer.
    pub(crate) fn wanted(&self, member: usize) -> Option<u32> {
        (self.given[member].count as u32).checked_sub(1).filter(|&next| next <= self.frame())
    }

    /// Gives ggrs a remote member's next input frame.
    pub(crate) fn give(&mut self, member: usize, input_frame: InputFrame) {
        let members = self.given.len();
        debug_assert_ne!(member, self.me, "local inputs go in with `advance`");
        let Given { count, last } = &mut self.given[member];
        let input_frame: RawInputFrame = bytemuck::cast(input_frame);
        // ggrs's coding: one literal run, holding a length and the input frame XOR the one before.
        const LENGTH: u8 = size_of::<RawInputFrame>() as u8;
        const _: () = assert!((LENGTH + 2) * 2 < 128, "the run's header is one byte");
        let changes = input_frame.as_flattened().iter().zip(last.as_flattened()).map(|(new, old)| new ^ old);
        let bytes = [(LENGTH + 2) * 2, LENGTH, 0].into_iter().chain(changes).collect();
        let body = Body::Input {
            statuses: vec![(false, ggrs::NULL_FRAME); members],
            disconnect: false,
            start_frame: *count,
            ack_frame: ggrs::NULL_FRAME,
            bytes,
        };
        *count += 1;
        *last = input_frame;
        self.mailbox.lock().post(member, body);
    }

    /// Rolls back after a wrong prediction, then takes a step with this peer's `input_frame` unless the window is used
    /// up.
    pub(crate) fn advance(&mut self, input_frame: InputFrame) -> Vec<Request> {
        // ggrs disconnects a peer that leaves 128 inputs unacknowledged.
        const FRAMES_PER_ACK: i32 = 2;
        let frame = self.session.current_frame();
        if frame % FRAMES_PER_ACK == 0 {
            let mut mailbox = self.mailbox.lock();
            for member in (0..self.given.len()).filter(|&member| member != self.me) {
                mailbox.post(member, Body::InputAck(frame));
            }
        }
        self.session.add_local_input(self.me, bytemuck::cast(input_frame)).expect("the handle is local");
        let requests = self.session.advance_frame().expect("the session runs and has its local input");
        let translate = |request| match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                cell.save(frame, Some(()), None);
                (frame > 0).then(|| Request::Save(frame as u32 - 1))
            }
            GgrsRequest::LoadGameState { frame, .. } => Some(Request::Load(frame as u32 - 1)),
            GgrsRequest::AdvanceFrame { inputs } => {
                Some(Request::Step(inputs.into_iter().map(|(input_frame, _)| bytemuck::cast(input_frame)).collect()))
            }
        };
        requests.into_iter().filter_map(translate).collect()
    }
}

/// The first variants of the body of `ggrs::Message`, whose fields are private but which serde can read and write.
#[derive(Serialize, Deserialize)]
enum Body {
    SyncRequest(u32),
    SyncReply(u32),
    Input { statuses: Vec<(bool, i32)>, disconnect: bool, start_frame: i32, ack_frame: i32, bytes: Vec<u8> },
    InputAck(i32),
}

/// ggrs's socket.
#[derive(Clone, Default)]
struct Mailbox(Arc<Mutex<Inbox>>);

#[derive(Default)]
struct Inbox {
    waiting: Vec<(usize, ggrs::Message)>,
    is_synchronized: bool,
}

impl Mailbox {
    fn lock(&self) -> MutexGuard<'_, Inbox> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Inbox {
    fn post(&mut self, from: usize, body: Body) {
        // ggrs tells its peers' sessions apart by this number, which may be any but 0.
        const MAGIC: u16 = 1;
        let message = wire::decode(&wire::encode(&(MAGIC, body))).expect("`Body` mirrors the pinned ggrs");
        self.waiting.push((from, message));
    }
}

impl ggrs::NonBlockingSocket<usize> for Mailbox {
    fn send_to(&mut self, message: &ggrs::Message, to: &usize) {
        let mut inbox = self.lock();
        if !inbox.is_synchronized
            && let Some((_, Body::SyncRequest(token))) = wire::decode::<(u16, Body)>(&wire::encode(message))
        {
            inbox.post(*to, Body::SyncReply(token));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, ggrs::Message)> {
        std::mem::take(&mut self.lock().waiting)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn input_frame(throttle: u8) -> InputFrame {
        let mut input_frame = InputFrame::default();
        input_frame[0].throttle = throttle;
        input_frame
    }

    fn steps(requests: Vec<Request>) -> Vec<Vec<InputFrame>> {
        let input_frames = |request| if let Request::Step(input_frames) = request { Some(input_frames) } else { None };
        requests.into_iter().filter_map(input_frames).collect()
    }

    #[test]
    fn a_new_session_steps_at_once_and_predicts_the_last_inputs() {
        let mut scheduler = Scheduler::new(0, &[input_frame(1), input_frame(200)], 8);
        assert_eq!(steps(scheduler.advance(input_frame(2))), [[input_frame(2), input_frame(200)]]);
    }

    #[test]
    fn it_predicts_as_many_ticks_as_the_window_and_then_waits_for_ever() {
        let mut scheduler = Scheduler::new(0, &[input_frame(0); 2], 8);
        (0..500).for_each(|_| drop(scheduler.advance(input_frame(0))));
        assert_eq!(scheduler.frame(), 8);

        scheduler.give(1, input_frame(9));
        let requests = scheduler.advance(input_frame(0));
        assert!(matches!(requests[0], Request::Load(0)));
        assert_eq!(steps(requests), [[input_frame(0), input_frame(9)]; 9]);
    }
}
