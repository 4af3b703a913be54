//! Tests with a peer that has the key and rewrites what it sends.

use std::path::Path;
use std::time::Duration;

use rewheel_core::import::Scenario;
use rewheel_core::math::Random;
use rewheel_core::replay::{Limits, PeerKey, Reader, Verdict, verify};
use rewheel_core::vehicle::Input;
use rewheel_core::world::Command;

use crate::roster::Terms;
use crate::sim::{Conditions, SimSocket, Simulation};
use crate::transport::{Incoming, LinkStats, Quic, Transport};
use crate::wire::{self, Heartbeat, Hello, Message, PackedInputs, Proposal, Role};
use crate::{Failure, Identity, Notice, Phase, Settings, Setup};

const LIMIT: Duration = Duration::from_secs(90);
const HONEST: Input = Input { throttle: 99, ..Input::STOPPING };

/// What is about to be sent, and on which lane.
struct Sending {
    bytes: Vec<u8>,
    is_datagram: bool,
}

/// Passes everything that its session sends through `rewrite`, which may send anything in its place.
struct Tampering<F> {
    quic: Quic<SimSocket>,
    identity: Identity,
    rewrite: F,
}

impl<F: FnMut(Sending, &Identity) -> Vec<Sending> + Send> Tampering<F> {
    fn send(&mut self, to: PeerKey, bytes: &[u8], is_datagram: bool) {
        for Sending { bytes, is_datagram } in
            (self.rewrite)(Sending { bytes: bytes.to_vec(), is_datagram }, &self.identity)
        {
            if is_datagram { self.quic.send_datagram(to, &bytes) } else { self.quic.send_message(to, &bytes) }
        }
    }
}

impl<F: FnMut(Sending, &Identity) -> Vec<Sending> + Send> Transport for Tampering<F> {
    fn connect(&mut self, address: &str) -> Result<(), String> {
        self.quic.connect(address)
    }

    fn receive(&mut self, now: Duration, incoming: &mut Vec<Incoming>) {
        self.quic.receive(now, incoming);
    }

    fn send_datagram(&mut self, to: PeerKey, bytes: &[u8]) {
        self.send(to, bytes, true);
    }

    fn send_message(&mut self, to: PeerKey, bytes: &[u8]) {
        self.send(to, bytes, false);
    }

    fn flush(&mut self) {
        self.quic.flush();
    }

    fn link(&self, to: PeerKey) -> LinkStats {
        self.quic.link(to)
    }
}

/// Peers 0 and 1 are honest players, and peer 2 is a player that tampers.
fn with_a_cheat(seed: u64, rewrite: impl FnMut(Sending, &Identity) -> Vec<Sending> + Send + 'static) -> Simulation {
    let cars: String =
        (0..4).map(|car| format!("[[car]]\nmodel = 'sedan'\nposition = [{}, 0, 0]\n", 5 * car)).collect();
    let scenario =
        Scenario::from_toml(&format!("seconds = 3\ntick_rate = 30\n[[plane]]\n{cars}"), Path::new(".")).unwrap();
    let mut setup = Setup::new(scenario.definitions, scenario.start, scenario.ticks, scenario.drivers);
    setup.players = 3;
    let player = |slot| {
        let mut settings = Settings::player("racer");
        (settings.players[0].slot, settings.input_delay) = (Some(slot), 0);
        settings
    };
    let mut simulation = Simulation::new(seed, Conditions::new(Duration::from_millis(30), Duration::ZERO, 0.0));
    simulation.host(player(0), setup).unwrap();
    simulation.join(player(1), 0).unwrap();
    simulation.run_for(Duration::from_secs(1));
    simulation
        .join_wrapped(player(2), 0, |quic, identity| Tampering { quic, identity: identity.clone(), rewrite })
        .unwrap();
    (0..3).for_each(|peer| simulation.peer_mut(peer).controls = Some(Box::new(|_, _| HONEST)));
    simulation
}

fn message(message: &Message) -> Sending {
    Sending { bytes: wire::encode(message), is_datagram: false }
}

/// Rewrites the cheat's reliable messages only.
fn editing(
    mut edit: impl FnMut(&mut Message, &Identity) + Send,
) -> impl FnMut(Sending, &Identity) -> Vec<Sending> + Send {
    move |sending, identity| match wire::decode(&sending.bytes).filter(|_| !sending.is_datagram) {
        Some(mut decoded) => {
            edit(&mut decoded, identity);
            vec![message(&decoded)]
        }
        None => vec![sending],
    }
}

/// Checks that the honest peers finished alike, with their own inputs in every tick, and counts the commands.
#[track_caller]
fn commands_recorded_by_the_honest(simulation: &mut Simulation) -> usize {
    assert!(simulation.run_until(LIMIT, |it| !it.peers()[0].is_running() && !it.peers()[1].is_running()));
    let [first, second] = [0, 1].map(|peer| &simulation.peers()[peer].recordings[0]);
    assert_eq!(
        (verify(first).verdict, verify(first).ticks, verify(first).checksum),
        (Verdict::Verified, 90, verify(second).checksum)
    );
    let (mut reader, mut commands) = (Reader::open(&first[..], &Limits::default()).unwrap(), 0);
    while let Some(tick) = reader.next_tick().unwrap() {
        assert_eq!([tick.input(0), tick.input(1)], [HONEST; 2], "at tick {}", tick.number);
        commands += tick.commands.len();
    }
    commands
}

/// The cheat asks for a repair, which makes it propose a change of epoch, and then vanishes.
#[track_caller]
fn commands_recorded_after_a_repair(mut simulation: Simulation) -> usize {
    assert!(simulation.run_until(LIMIT, |it| it.peers()[2].confirmed_tick > 20));
    let session = &mut simulation.peer_mut(2).session;
    session.command(Command::Repair(session.confirmed_world().unwrap().car(2).unwrap().id())).unwrap();
    simulation.run_for(Duration::from_secs(1));
    simulation.kill(2);
    commands_recorded_by_the_honest(&mut simulation)
}

fn proposal_in(message: &mut Message) -> Option<&mut Proposal> {
    match message {
        Message::Vote(_, crate::agreement::Vote::Accept(_, proposal)) | Message::Decided(proposal) => Some(proposal),
        _ => None,
    }
}

#[test]
fn no_peer_can_slip_in_inputs_for_another_with_a_change_of_epoch() {
    for ticks_ahead in [1, 5] {
        let forge = editing(move |message, identity| {
            let Some(proposal) = proposal_in(message) else { return };
            let terms = Terms { tick: proposal.change.terms.tick + ticks_ahead, ..proposal.change.terms.clone() };
            let first = proposal.tail.first;
            let tail = PackedInputs::pack_all(first, (first..terms.tick).map(|_| [Input::default(), HONEST, HONEST]));
            *message = Message::Decided(Proposal { change: terms.sign(identity, false), tail });
        });
        assert_eq!(commands_recorded_after_a_repair(with_a_cheat(0, forge)), 0);
    }
}

#[test]
fn a_command_beyond_its_authors_authority_is_left_out_and_one_in_anothers_name_is_refused() {
    for in_the_hosts_name in [false, true] {
        let forge = editing(move |message, identity| {
            let Some(Proposal { change, .. }) = proposal_in(message) else { return };
            *change =
                Terms { commands: vec![Command::SetWorldPreset(3)], ..change.terms.clone() }.sign(identity, false);
            if in_the_hosts_name {
                change.signature.key = change.terms.members[0].key;
            }
        });
        assert_eq!(commands_recorded_after_a_repair(with_a_cheat(0, forge)), 0);
    }
}

#[test]
fn inputs_that_are_too_many_too_wide_or_too_far_ahead_are_ignored() {
    let mut simulation = with_a_cheat(0, |sending, _| {
        let Some(mut heartbeat) = wire::decode::<Heartbeat>(&sending.bytes).filter(|_| sending.is_datagram) else {
            return vec![sending];
        };
        let Some(Role::Playing(Some(report))) = heartbeat.round.as_mut().map(|progress| &mut progress.role) else {
            return vec![sending];
        };
        let pack = |first, ticks, width| PackedInputs::pack_all(first, (0..ticks).map(|_| vec![HONEST; width]));
        match heartbeat.serial % 8 {
            0 => report.inputs = pack(report.inputs.first, PackedInputs::MAX_TICKS, 1),
            1 => report.inputs = pack(report.inputs.first, 4, 3),
            2 => report.inputs = pack(1 << 30, 4, 1),
            3 => report.inputs = pack(u32::MAX, 4, 1),
            4 => (report.entering, report.lead) = (u32::MAX, i8::MAX),
            _ => {}
        }
        vec![Sending { bytes: wire::encode(&heartbeat), is_datagram: true }]
    });
    commands_recorded_by_the_honest(&mut simulation);
}

#[test]
fn a_greeting_from_another_revision_is_turned_away_by_name() {
    type Change = fn(&mut Hello);
    let changes: [(&str, Change); 3] = [
        ("protocol revision", |hello| hello.protocol += 1),
        ("physics revision", |hello| hello.physics = rewheel_core::world::PHYSICS_REVISION + 1),
        ("driver revision", |hello| hello.drivers = rewheel_core::drivers::REVISION + 1),
    ];
    for (what, change) in changes {
        let mut simulation = with_a_cheat(
            0,
            editing(move |message, _| {
                if let Message::Hello(hello) = message {
                    change(hello)
                }
            }),
        );
        simulation.run_for(Duration::from_secs(2));
        let host = &simulation.peers()[0];
        assert!(matches!(&host.notices[..], [(_, Notice::TurnedAway(mismatch))] if mismatch.what == what));
        assert_eq!(host.session.lobby().len(), 2);
    }
}

#[test]
fn a_greeting_names_the_revisions_of_the_content_and_not_of_the_release() {
    let greetings = std::sync::Arc::new(std::sync::Mutex::new(Vec::new()));
    let seen = greetings.clone();
    let mut simulation = with_a_cheat(
        0,
        editing(move |message, _| {
            if let Message::Hello(hello) = message {
                seen.lock().unwrap().push((hello.content.is_some(), hello.physics, hello.drivers));
            }
        }),
    );
    simulation.run_for(Duration::from_secs(1));
    simulation.join(Settings::spectator(), 2).unwrap();
    simulation.run_for(Duration::from_secs(1));
    assert_eq!(greetings.lock().unwrap().last(), Some(&(true, 1, 1)));
}

#[test]
fn content_that_is_broken_on_the_way_is_refused() {
    let mut simulation = with_a_cheat(0, |mut sending, _| {
        if !sending.is_datagram && matches!(wire::decode(&sending.bytes), Some(Message::Piece(_))) {
            *sending.bytes.last_mut().unwrap() ^= 1;
        }
        vec![sending]
    });
    simulation.run_for(Duration::from_secs(1));
    let newcomer = simulation.join(Settings::spectator(), 2).unwrap();
    (0..2).for_each(|honest| simulation.network().cut(honest, newcomer));
    simulation.run_for(Duration::from_secs(2));
    assert!(matches!(simulation.peers()[newcomer].session.phase(), Phase::Failed(Failure::Refused(_))));
}

/// The cheat plays through every kind of message, and sends mangled copies of them beside the real ones.
#[test]
fn no_mangled_packet_panics_another_peer() {
    for seed in 0..16 {
        let mut random = Random::new(seed);
        let mut simulation = with_a_cheat(seed, move |sending, _| {
            let copies = if sending.is_datagram { u32::from(random.below(16) < seed as u32 % 4) } else { 6 };
            let mut mangle = |_| {
                let mut bytes = sending.bytes.clone();
                let at = random.below(bytes.len() as u32) as usize;
                match random.below(5) {
                    0 => bytes.truncate(at),
                    1 => drop(bytes.splice(at..=at, [0xff, 0xff, 0xff, 0xff, 0x0f])),
                    2 => bytes[at] = bytes[at].wrapping_add(1),
                    3 => bytes[at] = 0,
                    _ => bytes[at] ^= 1 << random.below(8),
                }
                Sending { bytes, is_datagram: sending.is_datagram }
            };
            let mut all: Vec<Sending> = (0..copies).map(&mut mangle).collect();
            all.push(sending);
            all
        });
        simulation.run_until(Duration::from_secs(10), |it| it.peers()[2].confirmed_tick > 20);
        if let Some(car) =
            simulation.peers()[2].session.confirmed_world().and_then(|world| world.car(2)).map(|car| car.id())
        {
            let _ = simulation.peer_mut(2).session.command(Command::Repair(car));
        }
        let mut late = Settings::player("late");
        late.replay_limit = Duration::from_secs(seed % 2 * 60);
        let late = simulation.join(late, 2).unwrap();
        (0..2).filter(|_| seed % 3 > 0).for_each(|honest| simulation.network().cut(honest, late));
        simulation.run_for(Duration::from_secs(6));
        simulation.kill(2);
        simulation.run_for(Duration::from_secs(30));
        for recording in
            simulation.peers()[..2].iter().filter(|peer| !peer.is_running()).flat_map(|peer| &peer.recordings)
        {
            assert_eq!(verify(recording).verdict, Verdict::Verified, "seed {seed}");
        }
    }
}

#[test]
fn a_profile_that_was_overtaken_does_not_take_back_a_players_readiness() {
    let mut first = None;
    let mut simulation = with_a_cheat(1, move |sending, _| match wire::decode(&sending.bytes) {
        Some(Message::Profile(profile)) if !sending.is_datagram => {
            let late = Message::Profile(first.get_or_insert(profile).clone());
            vec![sending, message(&late)]
        }
        _ => vec![sending],
    });
    assert!(simulation.run_until(LIMIT, |it| it.peers()[0].session.phase() == Phase::Playing));
}

#[test]
fn a_flood_of_chat_is_cut_to_the_rate() {
    let mut simulation = with_a_cheat(0, |sending, _| match wire::decode(&sending.bytes) {
        Some(Message::Said(said)) if !sending.is_datagram => {
            (1..=1000).map(|number| message(&Message::Said(wire::Said { number, ..said.clone() }))).collect()
        }
        _ => vec![sending],
    });
    assert!(simulation.run_until(LIMIT, |it| it.peers()[2].confirmed_tick > 5));
    simulation.peer_mut(2).session.chat("spam").unwrap();
    simulation.run_for(Duration::from_secs(1));
    let lines = simulation.peers()[0].notices.iter().filter(|(_, it)| matches!(it, Notice::Chat { .. })).count();
    // As many as an outage can bunch up, and five a second.
    assert!((64..=69).contains(&lines), "{lines}");
}

#[test]
fn a_host_that_swaps_its_secret_to_choose_the_seed_is_refused() {
    let text = "physics = 2\nrules.drawn_seed = true\nplane = [{}]\n\
                car = [{ model = 'sedan' }, { model = 'sedan', position = [5, 0, 0] }, { model = 'sedan', position = [10, 0, 0] }]";
    let mut setup = Setup::from(&Scenario::from_toml(text, "").unwrap());
    setup.players = 3;
    setup.draws_seed = true;
    let rewrite = editing(|message, identity| {
        if let Message::Begin(start) = message {
            let own = start.members.iter().position(|member| member.key == identity.key()).unwrap();
            start.secrets[own][0] ^= 1;
        }
    });
    let mut simulation = Simulation::new(0, Conditions::new(Duration::from_millis(30), Duration::ZERO, 0.0));
    simulation.host(Settings::spectator(), setup).unwrap();
    let wrap = |quic, identity: &Identity| Tampering { quic, identity: identity.clone(), rewrite };
    simulation.join_wrapped(Settings::player("cheat"), 0, wrap).unwrap();
    simulation.run_for(Duration::from_secs(1));
    simulation.join(Settings::player("honest"), 0).unwrap();
    simulation.run_for(Duration::from_secs(1));
    // The cheat has been there longest, so it becomes the host.
    simulation.kill(0);
    simulation.run_for(Duration::from_secs(20));
    simulation.join(Settings::player("third"), 1).unwrap();
    simulation.run_for(Duration::from_secs(5));
    let phase = simulation.peers()[2].session.phase();
    assert!(matches!(&phase, Phase::Failed(Failure::Refused(invalid)) if invalid.path == "seed"), "{phase:?}");
}
