//! The flags that name the peers whose word `verify` and `rank` take.

use anyhow::{Context, Result};
use rewheel_core::replay::{FileName, PeerKey};
use std::path::PathBuf;

#[derive(clap::Args)]
pub(super) struct SignerFlags {
    /// Trust this peer's key, as `verify` prints it, for what the event cannot check in a match; may be repeated
    #[arg(long, value_name = "KEY", value_parser = peer_key, value_delimiter = ',', requires = "against")]
    signer: Vec<PeerKey>,
    /// A file of such keys, each at the start of a line; lines that begin with # are skipped
    #[arg(long, value_name = "FILE", requires = "against")]
    signers: Option<PathBuf>,
}

impl SignerFlags {
    pub fn keys(&self) -> Result<Vec<PeerKey>> {
        let mut keys = self.signer.clone();
        let Some(path) = &self.signers else { return Ok(keys) };
        let text = std::fs::read_to_string(path).with_context(|| FileName(path).to_string())?;
        for (line, number) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
            if let Some(word) = line.split_whitespace().next().filter(|word| !word.starts_with('#')) {
                let key = peer_key(word).map_err(anyhow::Error::msg);
                keys.push(key.with_context(|| format!("{}:{number}", FileName(path)))?);
            }
        }
        Ok(keys)
    }
}

fn peer_key(text: &str) -> Result<PeerKey, &'static str> {
    const PROBLEM: &str = "a key is 64 hexadecimal digits, as `rewheel verify` prints it";
    let digits: Option<Vec<u32>> = text.chars().map(|digit| digit.to_digit(16)).collect();
    let digits = digits.filter(|digits| digits.len() == 2 * size_of::<PeerKey>()).ok_or(PROBLEM)?;
    Ok(PeerKey(std::array::from_fn(|index| (digits[2 * index] * 16 + digits[2 * index + 1]) as u8)))
}
