use rewheel_core::math::Random;

use super::packet::{DATA, JOIN_BYTES, MAX_PACKET_BYTES};
use super::*;
use crate::MatchKey;

const START: Duration = Duration::ZERO;

struct Caller {
    address: SocketAddr,
    client: RelayClient,
}

impl Caller {
    fn new(address: &str, key: &str, token: Option<&str>) -> Self {
        let access = RelayAccess { token: token.map(String::from), ..RelayAccess::new(([192, 0, 2, 9], 9).into()) };
        let secret = start_of(blake3::hash(address.as_bytes()).as_bytes());
        Self { address: address.parse().unwrap(), client: RelayClient::new(access, &MatchKey::new(key), secret) }
    }

    /// Asks until it has an answer, and gives what it then has to complain of.
    fn join(&mut self, relay: &mut Relay, now: Duration) -> Option<String> {
        for step in 0..3 {
            let now = now + Duration::from_millis(20) * step;
            let Some(mut request) = self.client.request(now) else { continue };
            let (to, reply) = relay.handle(now, self.address, &mut request).unwrap();
            assert!(to == self.address && reply.len() <= JOIN_BYTES);
            self.client.receive(now, reply);
        }
        self.client.problem(false)
    }

    fn joined(relay: &mut Relay, address: &str, key: &str) -> Self {
        let mut caller = Self::new(address, key, None);
        assert_eq!(caller.join(relay, START), None);
        caller
    }

    fn send(&self, relay: &mut Relay, now: Duration, to: &Self, bytes: usize) -> Option<(SocketAddr, Vec<u8>)> {
        let mut packet = [&[DATA], &to.client.id[..], &vec![5; bytes]].concat();
        relay.handle(now, self.address, &mut packet).map(|(to, packet)| (to, packet.to_vec()))
    }
}

fn relay_with(change: impl FnOnce(&mut RelaySettings)) -> Relay {
    let mut settings = RelaySettings::default();
    change(&mut settings);
    Relay::new(settings)
}

#[test]
fn it_forwards_within_a_room_across_families_and_never_between_rooms() {
    let relay = &mut relay_with(|_| {});
    let first = Caller::joined(relay, "192.0.2.1:1", "ours");
    let second = Caller::joined(relay, "[2001:db8::1]:1", "ours");
    let other = Caller::joined(relay, "192.0.2.3:1", "theirs");
    assert_eq!((&second.client.others[..], second.client.seen_at), (&[first.client.id][..], Some(second.address)));
    let forwarded = [&[DATA], &first.client.id[..], &[5; 3]].concat();
    assert_eq!(first.send(relay, START, &second, 3), Some((second.address, forwarded)));
    assert_eq!(other.send(relay, START, &second, 3), None);
    assert_eq!(first.send(relay, START, &first, 3), None);
    assert_eq!(first.send(relay, START, &second, MAX_PACKET_BYTES), None);
    let RelayCounts { rooms, peers, forwarded_packets, misdirected, malformed, .. } = relay.counts();
    assert_eq!((rooms, peers, forwarded_packets, misdirected, malformed), (2, 3, 1, 2, 1));
}

#[test]
fn a_cookie_holds_only_at_its_address_and_not_for_long() {
    let relay = &mut relay_with(|_| {});
    let mut caller = Caller::joined(relay, "192.0.2.1:1", "ours");
    let request = caller.client.request(Duration::from_secs(5)).unwrap();
    let mut answer = |seconds, from: &str| {
        let mut packet = request.clone();
        let (_, reply) = relay.handle(Duration::from_secs(seconds), from.parse().unwrap(), &mut packet).unwrap();
        (matches!(Reply::parse(reply).unwrap().answer, Answer::Challenge), relay.counts().peers)
    };
    assert_eq!(answer(5, "192.0.2.1:2"), (true, 1));
    assert_eq!(answer(119, "192.0.2.1:1"), (false, 1));
    assert_eq!(answer(140, "192.0.2.1:1"), (true, 0));
}

#[test]
fn a_member_keeps_its_name_at_a_new_address_and_the_old_one_is_forgotten() {
    let relay = &mut relay_with(|_| {});
    let staying = Caller::joined(relay, "192.0.2.1:1", "ours");
    let mut moving = Caller::joined(relay, "192.0.2.2:1", "ours");
    moving.address = "192.0.2.3:7".parse().unwrap();
    let now = Duration::from_millis(500);
    let (_, unknown) = moving.send(relay, now, &staying, 100).unwrap();
    assert_eq!(unknown, [UNKNOWN]);
    moving.client.receive(now, &unknown);
    moving.join(relay, now);
    assert_eq!(staying.send(relay, now, &moving, 1).unwrap().0, moving.address);
    assert_eq!(relay.counts().peers, 2);
}

#[test]
fn a_token_opens_a_room_and_a_guest_can_open_it_again_after_a_restart() {
    let guarded = || relay_with(|settings| settings.token = Some("sesame".into()));
    let relay = &mut guarded();
    assert!(Caller::new("192.0.2.1:1", "ours", None).join(relay, START).unwrap().contains("only for a token"));
    assert!(Caller::new("192.0.2.1:1", "ours", Some("open")).join(relay, START).unwrap().contains("this token"));
    assert_eq!((relay.counts().refused, relay.counts().rooms), (2, 0));
    assert_eq!(Caller::new("192.0.2.1:1", "ours", Some("sesame")).join(relay, START), None);
    let mut guest = Caller::joined(relay, "192.0.2.2:1", "ours");

    let relay = &mut guarded();
    assert_eq!((guest.join(relay, Duration::from_secs(2)), relay.counts().rooms), (None, 1));
}

#[test]
fn each_limit_of_size_refuses_by_name_and_silence_or_leaving_makes_room() {
    let relay = &mut relay_with(|settings| (settings.peers, settings.peers_per_address) = (MAX_ROOM_MEMBERS + 2, 2));
    let mut refusal = |address: &str, key| Caller::new(address, key, None).join(relay, START).unwrap_or_default();
    for index in 0..MAX_ROOM_MEMBERS {
        assert_eq!(refusal(&format!("192.0.2.{index}:1"), "crowded"), "");
    }
    assert!(refusal("192.0.2.200:1", "crowded").contains("in this match"));
    assert_eq!(refusal("[2001:db8::1]:1", "other"), "");
    assert_eq!(refusal("192.0.2.0:2", "other"), "");
    assert!(refusal("192.0.2.200:1", "other").contains("is full"));

    let later = Duration::from_secs(17);
    relay.forget_idle_peers(later);
    assert_eq!((relay.counts().peers, relay.counts().rooms, relay.sources.len()), (0, 0, 0));
    let mut household = [1, 2, 3].map(|host| Caller::new(&format!("[2001:db8::{host}]:1"), "other", None));
    let problems = household.each_mut().map(|caller| caller.join(relay, later).unwrap_or_default());
    assert!(problems[..2] == ["", ""] && problems[2].contains("from this address"));
    relay.handle(later, household[0].address, &mut household[1].client.farewell());
    assert_eq!(relay.counts().peers, 2);
    relay.handle(later, household[0].address, &mut household[0].client.farewell());
    assert_eq!(relay.counts().peers, 1);
}

#[test]
fn a_flood_is_held_to_its_rate_and_takes_nothing_from_other_addresses() {
    let relay = &mut relay_with(|it| (it.bytes_per_second_per_address, it.bytes_per_second) = (100_000, 1_000_000));
    let [flooder, quiet, receiver] = [1, 2, 3].map(|host| Caller::joined(relay, &format!("192.0.2.{host}:1"), "ours"));
    let stranger = Caller::new("192.0.2.4:1", "ours", None);
    let mut passed = [0; 3];
    for millisecond in 1000..11_000 {
        let now = Duration::from_millis(millisecond);
        passed[0] += usize::from(flooder.send(relay, now, &receiver, 891).is_some());
        passed[1] += (0..10).filter(|_| stranger.send(relay, now, &receiver, 891).is_some()).count();
        passed[2] += usize::from(millisecond % 20 == 0 && quiet.send(relay, now, &receiver, 891).is_some());
    }
    // Ten seconds and a burst of a quarter, at 1,000 bytes a packet; and at 101 for each answer to the stranger.
    assert!(passed[0].abs_diff(1025) <= 1 && passed[1].abs_diff(10_148) <= 2 && passed[2] == 500, "{passed:?}");
}

#[test]
fn an_address_that_leaves_and_joins_again_gets_no_new_burst() {
    let relay = &mut relay_with(|it| it.bytes_per_second_per_address = 100_000);
    let receiver = Caller::joined(relay, "192.0.2.1:1", "ours");
    let mut passed = 0;
    for round in 0..10 {
        let now = Duration::from_millis(100) * round;
        let mut flooder = Caller::new("192.0.2.2:1", "ours", None);
        assert_eq!(flooder.join(relay, now), None);
        let later = now + Duration::from_millis(50);
        passed += (0..100).filter(|_| flooder.send(relay, later, &receiver, 891).is_some()).count();
        relay.remove(flooder.address, "has left");
    }
    // Nine tenths of a second and a burst of a quarter, at 1,000 bytes a packet.
    assert!((100..=116).contains(&passed), "{passed}");
}

#[test]
fn no_packets_make_it_break_a_promise() {
    let mut random = Random::new(1);
    let mut tape = || Vec::from_iter((0..4000).map(|_| random.next_u64() as u8));
    let forwarded: u64 = (0..200).map(|_| fuzz::run(&tape())).sum();
    assert!(forwarded > 200, "only {forwarded} packets were forwarded");
}
