//! A peer's own key pair, and the secret that admits it to a match.

use std::fmt;
use std::sync::Arc;

use rewheel_core::replay::{PeerKey, Signature};
use ring::rand::{SecureRandom, SystemRandom};
use ring::signature::{Ed25519KeyPair, KeyPair};

use crate::relay::packet::{RoomId, start_of};

/// Bytes from the operating system's generator.
pub(crate) fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    SystemRandom::new().fill(&mut bytes).expect("the operating system supplies random numbers");
    bytes
}

/// An Ed25519 key pair. It names a peer in rosters, authenticates its connections and signs results.
///
/// A player who comes back with the same identity gets the same car.
#[derive(Clone)]
#[doc(alias = "keypair")]
pub struct Identity {
    secret: [u8; 32],
    pair: Arc<Ed25519KeyPair>,
}

impl Identity {
    /// A new identity that nobody else has.
    pub fn generate() -> Self {
        Self::from_secret(random_bytes())
    }

    /// The identity whose [`secret`](Self::secret) was kept.
    pub fn from_secret(secret: [u8; 32]) -> Self {
        let pair = Ed25519KeyPair::from_seed_unchecked(&secret).expect("any 32 bytes are an Ed25519 seed");
        Self { secret, pair: Arc::new(pair) }
    }

    /// The private half. Whoever has it can play and sign as this peer.
    pub fn secret(&self) -> [u8; 32] {
        self.secret
    }

    /// The public half, by which others know this peer.
    pub fn key(&self) -> PeerKey {
        PeerKey(self.pair.public_key().as_ref().try_into().expect("an Ed25519 public key has 32 bytes"))
    }

    pub(crate) fn sign(&self, digest: &[u8; 32]) -> Signature {
        let bytes = self.pair.sign(digest).as_ref().try_into().expect("an Ed25519 signature has 64 bytes");
        Signature { key: self.key(), bytes }
    }
}

impl fmt::Debug for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Identity({})", self.key())
    }
}

/// The start of a peer's key, which is enough to tell it from the others in a log.
pub(crate) struct ShortKey(pub(crate) PeerKey);

impl fmt::Display for ShortKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.8}", self.0.to_string())
    }
}

/// Crockford's base 32, which leaves out the letters that look like digits.
pub(crate) const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
/// A generated key has so many groups of so many letters.
pub(crate) const GROUPS: usize = 4;
pub(crate) const GROUP_LETTERS: usize = 5;

/// Letters of that alphabet, as they were meant by somebody who mixed up cases and look-alikes.
pub(crate) fn respell(text: &str) -> String {
    text.trim().to_ascii_lowercase().replace('o', "0").replace(['i', 'l'], "1")
}

/// The generated key that a person meant by `text`, if it has the form of one.
fn as_generated(text: &str) -> Option<String> {
    let spelling = respell(text);
    let is_group = |group: &str| group.len() == GROUP_LETTERS && group.bytes().all(|letter| ALPHABET.contains(&letter));
    (spelling.split('-').count() == GROUPS && spelling.split('-').all(is_group)).then_some(spelling)
}

/// The secret that all peers of a match share. It can be any text; a short one can be guessed.
#[derive(Clone)]
#[doc(alias = "password", alias = "pre-shared key")]
pub struct MatchKey {
    text: String,
    derived: [u8; 32],
}

impl MatchKey {
    /// The key spelt `text`. One that looks like a [generated](Self::generate) key may be typed in any case, with `o` for
    /// `0`, and with `i` or `l` for `1`.
    pub fn new(text: impl Into<String>) -> Self {
        let text = text.into();
        let spelling = as_generated(&text);
        Self {
            derived: blake3::derive_key("rewheel-net match key", spelling.as_ref().unwrap_or(&text).as_bytes()),
            text,
        }
    }

    /// A key of 100 random bits that is easy to read out, such as `7kq2m-x90ab-tt4hz-c1w8e`.
    pub fn generate() -> Self {
        let spell = |group: &[u8]| group.iter().map(|byte| char::from(ALPHABET[usize::from(byte % 32)])).collect();
        Self::new(
            random_bytes::<{ GROUPS * GROUP_LETTERS }>()
                .chunks(GROUP_LETTERS)
                .map(spell)
                .collect::<Vec<String>>()
                .join("-"),
        )
    }

    /// What a friend must type.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where the peers that have this key meet on a signalling server.
    #[cfg(feature = "webrtc")]
    pub(crate) fn room(&self) -> String {
        format!("rewheel-{:.32}", blake3::Hash::from(blake3::derive_key("rewheel-net room", &self.derived)).to_hex())
    }

    /// The same at a relay.
    pub(crate) fn relay_room(&self) -> RoomId {
        start_of(&blake3::derive_key("rewheel-net relay room", &self.derived))
    }

    /// The letters of a generated key, without its dashes.
    pub(crate) fn generated_letters(&self) -> Option<String> {
        as_generated(&self.text).map(|spelling| spelling.replace('-', ""))
    }

    /// Shows knowledge of the key to the other end of the one connection that `binding` names. The two ends give
    /// different proofs, so that neither can be echoed. Proofs compare in constant time.
    pub(crate) fn proof(&self, binding: &[u8; 32], from_server: bool) -> blake3::Hash {
        blake3::Hasher::new_keyed(&self.derived).update(binding).update(&[u8::from(from_server)]).finalize()
    }
}

impl fmt::Debug for MatchKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("MatchKey(..)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn generated_keys_hold_100_bits_and_differ() {
        let a = MatchKey::generate();
        let b = MatchKey::generate();
        assert_eq!(a.text().chars().filter(char::is_ascii_alphanumeric).count() * 5, 100);
        assert_ne!(a.text(), b.text());
    }

    #[test]
    fn a_generated_key_may_be_typed_in_any_case_and_with_letters_for_digits_but_a_chosen_one_may_not() {
        let proof = |text| MatchKey::new(text).proof(&[1; 32], false);
        assert_eq!(proof("7KQ2M-x9Oab-tt4hz-clw8e "), proof("7kq2m-x90ab-tt4hz-c1w8e"));
        assert_ne!(proof("Pit Lane"), proof("pit lane"));
    }

    #[test]
    fn a_proof_holds_for_one_key_one_connection_and_one_direction() {
        let key = MatchKey::new("pit lane");
        let proof = key.proof(&[1; 32], false);
        assert_eq!(proof, MatchKey::new("pit lane").proof(&[1; 32], false));
        assert_ne!(proof, MatchKey::new("pit lanes").proof(&[1; 32], false));
        assert_ne!(proof, key.proof(&[2; 32], false));
        assert_ne!(proof, key.proof(&[1; 32], true));
    }

    #[test]
    fn a_kept_secret_signs_as_the_same_peer() {
        let identity = Identity::generate();
        let signature = Identity::from_secret(identity.secret()).sign(&[7; 32]);
        assert_eq!(signature.key, identity.key());
        assert!(signature.holds_for(&[7; 32]) && !signature.holds_for(&[8; 32]));
    }
}
