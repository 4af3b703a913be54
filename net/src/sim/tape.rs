//! For fuzzers: all that one peer hears in a match, as bytes that can be mutated and played to it again.
//!
//! A tape is played past every check that a peer with the match key could pass, so that mutations reach the code behind
//! them: its senders count as authenticated, its bulk transfers are stored whole and not deflated, the parts of
//! its setups are named anew by their hashes, and its changes of epoch are signed anew by their authors.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use rewheel_core::drivers::{Ai, Driver, Drivers};
use rewheel_core::math::{Fx, Pose, Vec3};
use rewheel_core::replay::{PeerKey, Verdict, verify};
use rewheel_core::vehicle::{CarDef, CarId, Input};
use rewheel_core::world::{CarSpawn, Command, Definitions, Edition, Start};

use super::{Conditions, Network, SimSocket, Simulation, network};
use crate::agreement::{AcceptedValue, Vote};
use crate::setup::{PartId, id_of};
use crate::transport::{Incoming, LinkStats, MAX_MESSAGE, Quic, Transport};
use crate::wire::bulk::{self, Kind, Outgoing, Reassembly};
use crate::wire::{self, Message, Proposal};
use crate::{Identity, Notice, Phase, Session, Settings, Setup};

/// Ends an entry. Unlike a length, it stays right when a mutation inserts or removes bytes.
const SEPARATOR: &[u8; 3] = b"\xfe#\xfe";
/// An entry is one of these kinds, its sender, and its bytes.
const END_OF_FRAME: u8 = 0;
const CONNECTED: u8 = 1;
const DISCONNECTED: u8 = 2;
const DATAGRAM: u8 = 3;
const MESSAGE: u8 = 4;
/// A part of a setup, after the id that it had when it was recorded.
const PART: u8 = 5;
const TRANSFERS: [(u8, Kind); 2] = [(6, Kind::Snapshot), (7, Kind::DesyncState)];

/// Few frames make short tapes.
const FRAME: Duration = Duration::from_millis(90);
const TICKS: u32 = 40;
const LIMIT: Duration = Duration::from_secs(20);

/// What the listener, peer 0, goes through. A tape's first byte picks it.
#[derive(Clone, Copy, PartialEq)]
enum Script {
    /// It hosts; a guest issues a command, and another crashes.
    Host,
    /// It joins, and a guest desyncs.
    Guest,
    /// It joins late, and replays the log.
    Late,
    /// It joins late, from a snapshot.
    LateBySnapshot,
}

const SCRIPTS: [Script; 4] = [Script::Host, Script::Guest, Script::Late, Script::LateBySnapshot];

fn identities() -> &'static [Identity; 4] {
    static IDENTITIES: LazyLock<[Identity; 4]> =
        LazyLock::new(|| std::array::from_fn(|peer| Identity::from_secret(network::derive(0, "identity", peer))));
    &IDENTITIES
}

/// Its cars are taken out of the world, so that a fuzzer's time goes to the netcode and not to their wheels.
fn setup(seats: u16) -> Setup {
    let mut content = Edition::Physics2.content();
    content.tick_rate = 30;
    content.surfaces.truncate(1);
    content.presets.truncate(1);
    content.cars.push(CarDef::default());
    (content.rules.seats, content.rules.drawn_seed) = (seats, true);
    let cars = (0..3).map(|car| CarSpawn::new(0, Pose::at(Vec3::X * Fx::from_int(5 * car))).into());
    let parked = (0..3).map(|slot| Command::TakeOut(CarId::at_start(slot)));
    let mut chaser = Ai::default();
    chaser.chase = Some(0);
    let drivers = Drivers::new(vec![Driver::Ai(chaser); 3], None);
    let definitions = Definitions::new(content).expect("the content is valid");
    Setup { draws_seed: seats > 0, ..Setup::new(definitions, Start::new(0, cars.chain(parked)), TICKS, drivers) }
}

fn settings() -> Settings {
    let mut settings = Settings::player("racer");
    settings.silence = FRAME * 5;
    settings.patience = FRAME * 8;
    settings
}

impl Script {
    fn is_late(self) -> bool {
        matches!(self, Self::Late | Self::LateBySnapshot)
    }

    /// Half of the scripts have seats and a drawn seed.
    fn setup(self) -> Setup {
        static SETUPS: LazyLock<[Setup; 2]> = LazyLock::new(|| [0, 3].map(setup));
        let has_seats = matches!(self, Self::Guest | Self::Late);
        Setup { players: if self.is_late() { 2 } else { 3 }, ..SETUPS[usize::from(has_seats)].clone() }
    }

    /// A simulation with the listener in it.
    fn open<T: Transport + 'static>(self, wrap: impl FnOnce(Quic<SimSocket>) -> T) -> Simulation {
        let mut simulation = Simulation::new(0, Conditions::default());
        let mut settings = settings();
        if self == Self::LateBySnapshot {
            settings.replay_limit = Duration::ZERO;
        }
        let listener = simulation.add(identities()[0].clone(), settings, |quic, identity, settings| {
            if self != Self::Host {
                return Session::join(wrap(quic), identity, settings, &Network::address(1).to_string());
            }
            Session::host(wrap(quic), identity, settings, self.setup())
        });
        let listener = simulation.peer_mut(listener.expect("the settings are valid"));
        listener.frame = FRAME;
        listener.controls = Some(Box::new(|world, _| Input { throttle: world.tick() as u8, ..Input::default() }));
        simulation
    }

    fn record(self) -> Vec<u8> {
        let tape = Arc::new(Mutex::new(vec![self as u8]));
        let mut simulation = self.open(|quic| Recorder { quic, tape: Arc::clone(&tape), transfers: BTreeMap::new() });
        let host = usize::from(self != Self::Host);
        let first = match self {
            Self::Host => simulation.join(settings(), host),
            _ => simulation.host(settings(), self.setup()),
        };
        first.and(simulation.join(settings(), host)).expect("the settings are valid");
        (1..3).for_each(|peer| simulation.peer_mut(peer).frame = FRAME);
        if self.is_late() {
            simulation.freeze(0, FRAME * 6);
        }
        simulation.run_until(LIMIT, |it| it.peers[1].confirmed_tick > 3);
        let car = simulation.peers[1].session.confirmed_world().and_then(|world| Some(world.car(1)?.id()));
        match (self, car) {
            (Self::Guest, Some(car)) => simulation.desync(2, Command::DespawnCar(car)),
            (_, car) => simulation.peer_mut(1).session.command(Command::Repair(car.expect("it plays"))).unwrap_or(()),
        }
        simulation.peer_mut(1).session.chat("hello").expect("it has said nothing yet");
        if self == Self::Host {
            simulation.run_for(FRAME * 6);
            simulation.kill(2);
        }
        simulation.run_to_end(LIMIT);
        std::mem::take(&mut tape.lock().expect("nothing panicked"))
    }
}

/// Honest tapes, which between them hold every kind of message.
pub fn seeds() -> Vec<Vec<u8>> {
    SCRIPTS.map(Script::record).into()
}

/// Plays a tape to its peer, then silence until that peer gives up. Says whether it finished the round.
///
/// # Panics
/// If the peer does, which it never should, or if it closes a recording that does not verify.
pub fn play(tape: &[u8]) -> bool {
    let Some((script, rest)) = tape.split_first() else { return false };
    let mut frames = VecDeque::from([Vec::new()]);
    for Entry { kind, sender, bytes } in named_anew(entries(rest)) {
        match frames.back_mut().filter(|_| kind != END_OF_FRAME) {
            Some(frame) => frame.extend(arrivals(kind, sender.into(), &bytes)),
            None => frames.push_back(Vec::new()),
        }
    }
    let length = FRAME * (frames.len() as u32 + 30);
    let mut simulation = SCRIPTS[usize::from(*script) % SCRIPTS.len()].open(|_| Player(frames));
    simulation.run_to_end(length);

    let listener = &simulation.peers[0];
    let closed = listener.notices.iter().filter(|(_, notice)| matches!(notice, Notice::RecordingClosed)).count();
    for report in listener.recordings.iter().take(closed).map(|recording| verify(recording)) {
        assert_eq!(report.verdict, Verdict::Verified, "{:?}", report.reason);
    }
    listener.session.phase() == Phase::Left && listener.outcomes().any(|outcome| !outcome.roster.alone)
}

struct Entry {
    kind: u8,
    sender: u8,
    bytes: Vec<u8>,
}

fn entries(mut rest: &[u8]) -> Vec<Entry> {
    let mut entries = Vec::new();
    while let [kind, sender, bytes @ ..] = rest {
        let end = bytes.windows(SEPARATOR.len()).position(|window| window == SEPARATOR).unwrap_or(bytes.len());
        entries.push(Entry { kind: *kind, sender: *sender, bytes: bytes[..end].to_vec() });
        rest = bytes.get(end + SEPARATOR.len()..).unwrap_or_default();
    }
    entries
}

/// Puts the hash of each mutated part wherever a message has its old one.
fn named_anew(mut entries: Vec<Entry>) -> Vec<Entry> {
    let parts = entries.iter().filter(|entry| entry.kind == PART).filter_map(|entry| entry.bytes.split_first_chunk());
    let ids: Vec<(PartId, PartId)> = parts.map(|(old, plain)| (*old, id_of(&bulk::compress(plain)))).take(8).collect();
    for (old, new) in ids.into_iter().filter(|(old, new)| old != new) {
        for Entry { bytes, .. } in &mut entries {
            if let Some(at) = bytes.windows(old.len()).position(|window| window == old) {
                bytes[at..][..new.len()].copy_from_slice(&new);
            }
        }
    }
    entries
}

fn arrivals(kind: u8, sender: usize, bytes: &[u8]) -> Vec<Incoming> {
    let sender = sender % identities().len();
    let peer = identities()[sender].key();
    let part = bytes.split_first_chunk().filter(|_| kind == PART).map(|(id, plain)| (Kind::Part(*id), plain));
    if let Some((kind, bytes)) = part.or(TRANSFERS.iter().find(|(tag, _)| *tag == kind).map(|&(_, kind)| (kind, bytes)))
    {
        let mut transfer = Outgoing::new(kind, bulk::compress(bytes));
        let piece = || (!transfer.is_sent()).then(|| Message::Piece(transfer.next_piece(MAX_MESSAGE / 2)));
        return std::iter::from_fn(piece).map(|piece| Incoming::Message(peer, wire::encode(&piece))).collect();
    }
    vec![match kind {
        CONNECTED => Incoming::Connected { peer, address: Network::address(sender).to_string() },
        DISCONNECTED => Incoming::Disconnected(peer),
        DATAGRAM => Incoming::Datagram(peer, bytes.to_vec()),
        _ => Incoming::Message(peer, signed_anew(bytes).unwrap_or_else(|| bytes.to_vec())),
    }]
}

fn signed_anew(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut message = wire::decode(bytes)?;
    let (Message::Changed(change)
    | Message::Decided(Proposal { change, .. })
    | Message::Vote(_, Vote::Accept(_, Proposal { change, .. }))
    | Message::Vote(_, Vote::Promise(_, Some(AcceptedValue { value: Proposal { change, .. }, .. })))) = &mut message
    else {
        return None;
    };
    let author = identities().iter().find(|identity| identity.key() == change.signature.key)?;
    *change = change.terms.clone().sign(author, change.alone);
    Some(wire::encode(&message))
}

struct Recorder {
    quic: Quic<SimSocket>,
    tape: Arc<Mutex<Vec<u8>>>,
    transfers: BTreeMap<PeerKey, Reassembly>,
}

impl Recorder {
    fn entry(&mut self, incoming: &Incoming) -> Option<(u8, PeerKey, Vec<u8>)> {
        Some(match incoming.clone() {
            Incoming::Connected { peer, .. } => (CONNECTED, peer, Vec::new()),
            Incoming::Disconnected(peer) => (DISCONNECTED, peer, Vec::new()),
            Incoming::WrongKey(_) | Incoming::Problem(_) => return None,
            Incoming::Datagram(peer, bytes) => (DATAGRAM, peer, bytes),
            Incoming::Message(peer, bytes) => {
                let Some(Message::Piece(piece)) = wire::decode(&bytes) else { return Some((MESSAGE, peer, bytes)) };
                let reassembly = self.transfers.entry(peer).or_default();
                reassembly.add(&piece);
                let plain = miniz_oxide::inflate::decompress_to_vec(&reassembly.take_whole()?).ok()?;
                match piece.kind {
                    Kind::Part(id) => (PART, peer, [&id[..], &plain].concat()),
                    _ => (TRANSFERS.iter().find_map(|&(tag, kind)| (kind == piece.kind).then_some(tag))?, peer, plain),
                }
            }
        })
    }
}

impl Transport for Recorder {
    fn connect(&mut self, address: &str) -> Result<(), String> {
        self.quic.connect(address)
    }

    fn receive(&mut self, now: Duration, incoming: &mut Vec<Incoming>) {
        self.quic.receive(now, incoming);
        let entries: Vec<_> = incoming.iter().filter_map(|incoming| self.entry(incoming)).collect();
        let mut tape = self.tape.lock().expect("nothing panicked");
        for (kind, peer, bytes) in entries.into_iter().chain([(END_OF_FRAME, identities()[0].key(), Vec::new())]) {
            let sender = identities().iter().position(|identity| identity.key() == peer).unwrap_or_default();
            tape.extend([&[kind, sender as u8][..], &bytes, SEPARATOR].concat());
        }
    }

    fn send_datagram(&mut self, to: PeerKey, bytes: &[u8]) {
        self.quic.send_datagram(to, bytes);
    }

    fn send_message(&mut self, to: PeerKey, bytes: &[u8]) {
        self.quic.send_message(to, bytes);
    }

    fn flush(&mut self) {
        self.quic.flush();
    }

    fn link(&self, to: PeerKey) -> LinkStats {
        self.quic.link(to)
    }
}

/// Hands over a frame of the tape at a time, and loses whatever is sent.
struct Player(VecDeque<Vec<Incoming>>);

impl Transport for Player {
    fn connect(&mut self, _: &str) -> Result<(), String> {
        Ok(())
    }

    fn receive(&mut self, _: Duration, incoming: &mut Vec<Incoming>) {
        incoming.extend(self.0.pop_front().unwrap_or_default());
    }

    fn send_datagram(&mut self, _: PeerKey, _: &[u8]) {}

    fn send_message(&mut self, _: PeerKey, bytes: &[u8]) {
        assert!(bytes.len() <= MAX_MESSAGE, "a message of {} bytes would close its connection", bytes.len());
    }

    fn flush(&mut self) {}

    fn link(&self, _: PeerKey) -> LinkStats {
        LinkStats::default()
    }
}

#[cfg(test)]
mod tests {
    use rewheel_core::math::Random;

    use super::*;

    #[test]
    fn no_mutated_tape_panics_its_peer() {
        let seeds = seeds();
        assert!(seeds.iter().all(|seed| play(seed)), "an honest tape must play as it was recorded");
        let cases = std::env::var("REWHEEL_MUTATIONS").map_or(400, |cases| cases.parse().unwrap());
        let finishes = |&case: &u64| {
            let mut random = Random::new(case);
            let mut tape = seeds[case as usize % seeds.len()].clone();
            for _ in 0..=random.below(6) {
                let at = 1 + random.below(tape.len() as u32 - 1) as usize;
                match random.below(4) {
                    0 => drop(tape.splice(at..=at, [0xff, 0xff, 0xff, 0xff, 0x0f])),
                    1 => tape[at] = tape[at].wrapping_add(1),
                    _ => tape[at] ^= 1 << random.below(7),
                }
            }
            std::panic::catch_unwind(|| play(&tape)).unwrap_or_else(|_| panic!("case {case} panics"))
        };
        let finished = (0..cases).filter(finishes).count() as u64;
        assert!((cases / 20..cases).contains(&finished), "{finished} of {cases} finished");
    }
}
