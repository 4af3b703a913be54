//! The flags that name a relay.

use anyhow::{Context, Result};
use rewheel_net::Place;
use rewheel_net::relay::{self, RelayAccess};
use std::net::SocketAddr;

/// How `host` and `join` use a relay.
#[derive(clap::Args)]
pub(crate) struct RelayFlags {
    /// Meet at this relay, and play through it where no direct path works: a name or an IP address, and a port unless it
    /// is 4748
    #[arg(long, value_name = "ADDR")]
    relay: Option<String>,
    /// The operator's token, if the relay asks the host for one
    #[arg(long, value_name = "TOKEN", env = "REWHEEL_RELAY_TOKEN", hide_env_values = true)]
    relay_token: Option<String>,
    /// Use no path but the relay, so that the other players never learn this machine's address
    #[arg(long)]
    relay_only: bool,
}

impl RelayFlags {
    pub fn place(&self) -> Result<Option<Place>> {
        self.relay.as_deref().map(|text| Place::parse(text, relay::DEFAULT_PORT).context("--relay")).transpose()
    }

    /// The access to the relay at this address, if there is one.
    pub fn access(&self, address: Option<SocketAddr>) -> Result<Option<RelayAccess>> {
        anyhow::ensure!(address.is_some() || !self.relay_only, "--relay-only needs a match that meets at a relay");
        Ok(address.map(|address| {
            let mut access = RelayAccess::new(address);
            access.token.clone_from(&self.relay_token);
            access.is_only_path = self.relay_only;
            access
        }))
    }
}
