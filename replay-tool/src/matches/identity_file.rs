//! The file in which `--identity` keeps a peer's key pair.

use anyhow::{Context, Result, anyhow};
use rewheel_net::Identity;
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

/// Reads the identity in a file. If there is no such file it makes one, which on Unix only its owner can read.
pub(super) fn load_identity(path: &Path) -> Result<Identity> {
    const HEADING: &[u8] = b"rewheel secret identity\n";
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let name = || path.display().to_string();
    path.parent().map_or(Ok(()), fs::create_dir_all).with_context(name)?;
    match options.write(true).create_new(true).open(path) {
        Ok(mut file) => {
            let identity = Identity::generate();
            file.write_all(&[HEADING, &identity.secret()].concat()).with_context(name)?;
            Ok(identity)
        }
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            let bytes = fs::read(path).with_context(name)?;
            let secret = bytes.strip_prefix(HEADING).and_then(|secret| secret.try_into().ok());
            secret
                .map(Identity::from_secret)
                .ok_or_else(|| anyhow!("{}: this is not an identity; name a new file to make one", name()))
        }
        Err(error) => Err(error).with_context(name),
    }
}
