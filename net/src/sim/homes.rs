//! Where each node of a simulated network is: its address, and the router in front of it.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

/// Node 0's address, in the block reserved for benchmarks. No real packet is ever sent to it.
const FIRST_ADDRESS: u32 = Ipv4Addr::new(198, 18, 0, 1).to_bits();
/// The first of the addresses that nodes move to.
const FIRST_NEW_ADDRESS: u32 = Ipv4Addr::new(198, 19, 0, 1).to_bits();
/// The port of every node that has no symmetric router.
const PORT: u16 = 4000;

/// What stands between a node and the internet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "NAT")]
pub enum Router {
    /// Nothing: anybody can reach it.
    #[default]
    None,
    /// It lets in packets only from an address and port that the node has sent to. Two such routers can be punched.
    Cone,
    /// It also gives the node another port for each destination, so only a node with no router can be reached directly.
    Symmetric,
}

pub(super) fn first_address(node: usize) -> SocketAddr {
    (Ipv4Addr::from_bits(FIRST_ADDRESS.wrapping_add(node as u32)), PORT).into()
}

struct Home {
    router: Router,
    ip: IpAddr,
    /// For each destination that the node has sent to, the port that it was seen at.
    mappings: BTreeMap<SocketAddr, u16>,
}

#[derive(Default)]
pub(super) struct Homes {
    homes: BTreeMap<usize, Home>,
    residents: BTreeMap<IpAddr, usize>,
    moves: u32,
}

impl Homes {
    /// Puts a node at an address, in place of whoever was there. Its router forgets whom it has let in.
    pub(super) fn settle(&mut self, node: usize, ip: IpAddr) {
        self.residents.retain(|_, resident| *resident != node);
        self.residents.insert(ip, node);
        let router = self.router_of(node);
        self.homes.insert(node, Home { router, ip, mappings: BTreeMap::new() });
    }

    pub(super) fn move_house(&mut self, node: usize) {
        self.settle(node, Ipv4Addr::from_bits(FIRST_NEW_ADDRESS + self.moves).into());
        self.moves += 1;
    }

    pub(super) fn router_of(&self, node: usize) -> Router {
        self.homes.get(&node).map(|home| home.router).unwrap_or_default()
    }

    pub(super) fn set_router(&mut self, node: usize, router: Router) {
        self.homes.entry(node).and_modify(|home| home.router = router);
    }

    pub(super) fn address_of(&self, node: usize) -> SocketAddr {
        self.homes.get(&node).map_or_else(|| first_address(node), |home| (home.ip, PORT).into())
    }

    pub(super) fn node_at(&self, address: SocketAddr) -> Option<usize> {
        self.residents.get(&address.ip()).copied()
    }

    /// Passes a packet out through the node's router, and gives the address that it then seems to come from.
    pub(super) fn let_out(&mut self, node: usize, to: SocketAddr) -> Option<SocketAddr> {
        let home = self.homes.get_mut(&node)?;
        let port = match home.router {
            Router::None | Router::Cone => PORT,
            Router::Symmetric => (PORT + 1).wrapping_add(home.mappings.len() as u16),
        };
        Some((home.ip, *home.mappings.entry(to).or_insert(port)).into())
    }

    pub(super) fn lets_in(&self, node: usize, from: SocketAddr, to: SocketAddr) -> bool {
        self.homes.get(&node).is_some_and(|home| {
            home.ip == to.ip() && (home.router == Router::None || home.mappings.get(&from) == Some(&to.port()))
        })
    }
}
