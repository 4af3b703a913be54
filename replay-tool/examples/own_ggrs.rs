//! A rollback match on the game's own ggrs session. Both peers run here, on loopback.
//!
//! Plain ggrs trusts its packets and cannot survive a peer's leaving; `rewheel_net::Session` adds both.

use anyhow::{Result, ensure};
use rewheel_core::events::{EventFeed, Stage};
use rewheel_core::import::Scenario;
use rewheel_core::vehicle::Input;
use rewheel_core::world::{Event, EventKind, World};
use rewheel_net::ggrs::{Message, NonBlockingSocket, P2PSession, PlayerType, SessionBuilder, SessionState};
use rewheel_net::{GgrsConfig, advance};
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

const SCENARIO: &str =
    "physics = 2\nplane = [{}]\ncar = [{ model = 'coupe' }, { model = 'sedan', position = [4, 0, 0] }]";
const TICKS: u32 = 300;

/// ggrs's own socket listens on every interface; a game's is often its platform's.
struct Socket(UdpSocket);

impl NonBlockingSocket<SocketAddr> for Socket {
    fn send_to(&mut self, message: &Message, to: &SocketAddr) {
        // A packet that is not sent is a packet that is lost, which ggrs mends.
        let _ = postcard::to_allocvec(message).map(|bytes| self.0.send_to(&bytes, to));
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        let mut buffer = [0; 2048];
        let packets = std::iter::from_fn(|| {
            let (length, from) = self.0.recv_from(&mut buffer).ok()?;
            Some(postcard::from_bytes(&buffer[..length]).map(|message| (from, message)))
        });
        packets.flatten().collect()
    }
}

struct Peer {
    player: usize,
    session: P2PSession<GgrsConfig>,
    world: World,
    feed: EventFeed,
    confirmed: Vec<Event>,
}

impl Peer {
    fn new(player: usize, socket: UdpSocket, other: SocketAddr) -> Result<Self> {
        socket.set_nonblocking(true)?;
        let session = SessionBuilder::new()
            .with_disconnect_timeout(Duration::from_secs(60))
            .add_player(PlayerType::Local, player)?
            .add_player(PlayerType::Remote(other), 1 - player)?
            .start_p2p_session(Socket(socket))?;
        let world = Scenario::from_toml(SCENARIO, ".")?.world()?;
        Ok(Self { player, session, world, feed: EventFeed::default(), confirmed: Vec::new() })
    }

    fn frame(&mut self) -> Result<()> {
        self.session.poll_remote_clients();
        if self.session.current_state() == SessionState::Running {
            // Each steers toward the other, and keeps changing the throttle so that predictions go wrong.
            let (steer, throttle) = ([-6000, 6000][self.player], 150 + (self.world.tick() % 100) as u8);
            self.session.add_local_input(self.player, Input { steer, throttle, ..Input::default() })?;
            advance(&mut self.session, &mut self.world, &mut self.feed)?;
        }
        self.confirmed.extend(self.feed.take().events(Stage::Confirmed).filter(|event| event.tick <= TICKS));
        Ok(())
    }
}

fn main() -> Result<()> {
    let [first, second] = [UdpSocket::bind("127.0.0.1:0")?, UdpSocket::bind("127.0.0.1:0")?];
    let addresses = [first.local_addr()?, second.local_addr()?];
    let mut peers = [Peer::new(0, first, addresses[1])?, Peer::new(1, second, addresses[0])?];
    let began = Instant::now();
    while peers.iter().any(|peer| peer.session.confirmed_frame() <= TICKS as i32 + 1 || peer.world.tick() < TICKS + 20)
    {
        ensure!(began.elapsed() < Duration::from_secs(60), "the peers do not hear each other");
        peers.iter_mut().try_for_each(Peer::frame)?;
        std::thread::sleep(Duration::from_millis(1));
    }

    let crashes = peers[0].confirmed.iter().filter(|event| matches!(event.kind, EventKind::Collision { car: 0, .. }));
    ensure!(peers[0].confirmed == peers[1].confirmed && crashes.clone().count() > 0, "the peers saw different races");
    println!("Both peers confirmed the same {} events. Crashes: {}", peers[0].confirmed.len(), crashes.count());
    Ok(())
}
