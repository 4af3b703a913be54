//! The one code that a guest types: where the match is, and its key.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;
use std::sync::LazyLock;

use data_encoding::{Encoding, Specification};
use rewheel_core::Invalid;

use crate::identity::{ALPHABET, GROUP_LETTERS, GROUPS, respell};
use crate::{DEFAULT_PORT, MatchKey, relay};

/// The bits of a code's first letter.
const IS_RELAY: u8 = 1;
const HAS_GENERATED_KEY: u8 = 2;
const HAS_PORT: u8 = 4;
const HAS_NAME: u8 = 8;
/// Kept for a later release to mark a code that this one cannot read.
const IS_NEWER: u8 = 16;
/// The letters of the checksum at the end. They catch all typing mistakes but one in a thousand.
const CHECK_LETTERS: usize = 2;
/// The longest name that DNS has.
const MAX_HOST_BYTES: usize = 253;

static BASE_32: LazyLock<Encoding> = LazyLock::new(|| {
    let symbols = ALPHABET.iter().copied().map(char::from).collect();
    Specification { symbols, ..Specification::new() }.encoding().expect("the alphabet has 32 letters")
});

/// All that a guest needs to join a match. It is written as a code of 30 letters for a generated key and an IPv4 address
/// with the usual port, and is longer otherwise. Whoever has the code has the key.
///
/// ```
/// use rewheel_net::{Invitation, MatchKey};
///
/// let code = Invitation::to_relay("192.0.2.1", 4748, MatchKey::generate())?.to_string();
/// let read: Invitation = code.to_uppercase().parse()?;
/// assert_eq!((read.host(), read.port(), read.is_relay()), ("192.0.2.1", 4748, true));
/// # Ok::<(), rewheel_core::Invalid>(())
/// ```
#[derive(Clone, Debug)]
#[doc(alias = "join code", alias = "room code")]
pub struct Invitation {
    host: String,
    port: u16,
    is_relay: bool,
    key: MatchKey,
}

fn check_letters(letters: &str) -> String {
    BASE_32.encode(blake3::hash(letters.as_bytes()).as_bytes())[..CHECK_LETTERS].to_owned()
}

fn in_groups(letters: &str) -> String {
    let groups: Vec<_> = letters.as_bytes().chunks(GROUP_LETTERS).map(String::from_utf8_lossy).collect();
    groups.join("-")
}

impl Invitation {
    /// To the match of the peer at `host`, which is an IP address or a name.
    ///
    /// # Errors
    /// `host` is neither.
    pub fn to_peer(host: &str, port: u16, key: MatchKey) -> Result<Self, Invalid> {
        let is_in_a_name = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
        let is_name = (1..=MAX_HOST_BYTES).contains(&host.len()) && host.bytes().all(is_in_a_name);
        if !is_name && host.parse::<IpAddr>().is_err() {
            return Err(Invalid::new("host", format!("is {host:?}; it must be an IP address or a machine's name")));
        }
        Ok(Self { host: host.to_owned(), port, is_relay: false, key })
    }

    /// To the match that meets at the relay at `host`.
    ///
    /// # Errors
    /// As [`to_peer`](Self::to_peer).
    pub fn to_relay(host: &str, port: u16, key: MatchKey) -> Result<Self, Invalid> {
        Ok(Self { is_relay: true, ..Self::to_peer(host, port, key)? })
    }

    /// The IP address or the name of the peer or the relay.
    pub fn host(&self) -> &str {
        &self.host
    }

    /// Its UDP port.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// Whether that is a relay.
    pub fn is_relay(&self) -> bool {
        self.is_relay
    }

    /// The match's key.
    pub fn key(&self) -> &MatchKey {
        &self.key
    }

    /// Reads the letters between the first and the check.
    fn decode(flags: u8, body: &str) -> Option<Self> {
        let (key, place) = if flags & HAS_GENERATED_KEY != 0 {
            let (key, place) = body.split_at_checked(GROUPS * GROUP_LETTERS)?;
            (in_groups(key), BASE_32.decode(place.as_bytes()).ok()?)
        } else {
            let bytes = BASE_32.decode(body.as_bytes()).ok()?;
            let (&length, rest) = bytes.split_first()?;
            let (place, key) = rest.split_at_checked(length.into())?;
            (str::from_utf8(key).ok()?.to_owned(), place.to_vec())
        };
        let is_relay = flags & IS_RELAY != 0;
        let (port, host) = if flags & HAS_PORT != 0 {
            place.split_first_chunk().map(|(port, host)| (u16::from_be_bytes(*port), host))?
        } else {
            (usual_port(is_relay), &place[..])
        };
        let host = match <[u8; 4]>::try_from(host) {
            _ if flags & HAS_NAME != 0 => str::from_utf8(host).ok()?.to_owned(),
            Ok(octets) => IpAddr::from(octets).to_string(),
            Err(_) => IpAddr::from(<[u8; 16]>::try_from(host).ok()?).to_string(),
        };
        Some(Self { is_relay, ..Self::to_peer(&host, port, MatchKey::new(key)).ok()? })
    }
}

fn usual_port(is_relay: bool) -> u16 {
    if is_relay { relay::DEFAULT_PORT } else { DEFAULT_PORT }
}

impl fmt::Display for Invitation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut flags = if self.is_relay { IS_RELAY } else { 0 };
        let mut place = Vec::new();
        if self.port != usual_port(self.is_relay) {
            flags |= HAS_PORT;
            place.extend(self.port.to_be_bytes());
        }
        match self.host.parse() {
            Ok(IpAddr::V4(ip)) => place.extend(ip.octets()),
            Ok(IpAddr::V6(ip)) => place.extend(ip.octets()),
            Err(_) => {
                flags |= HAS_NAME;
                place.extend(self.host.bytes());
            }
        }
        let body = match self.key.generated_letters() {
            Some(key) => {
                flags |= HAS_GENERATED_KEY;
                key + &BASE_32.encode(&place)
            }
            None => BASE_32.encode(&[&[place.len() as u8], &place[..], self.key.text().as_bytes()].concat()),
        };
        let letters = format!("{}{body}", char::from(ALPHABET[usize::from(flags)]));
        f.write_str(&in_groups(&(letters.clone() + &check_letters(&letters))))
    }
}

impl FromStr for Invitation {
    type Err = Invalid;

    /// Reads a code in any case, with or without its dashes, and with `o` for `0` and `i` or `l` for `1`.
    fn from_str(code: &str) -> Result<Self, Invalid> {
        let letters = respell(code).replace(|c: char| c == '-' || c.is_whitespace(), "");
        if let Some(stray) = letters.chars().find(|&c| !u8::try_from(c).is_ok_and(|byte| ALPHABET.contains(&byte))) {
            return Err(Invalid::new("code", format!("has {stray:?} in it, which no code has; copy it again")));
        }
        let (letters, check) = letters.split_at(letters.len().saturating_sub(CHECK_LETTERS));
        let flags = ALPHABET.iter().position(|letter| letters.as_bytes().first() == Some(letter));
        let flags = flags.filter(|_| check == check_letters(letters));
        if flags.is_some_and(|flags| flags as u8 & IS_NEWER != 0) {
            return Err(Invalid::new("code", "was made by a newer release; use that"));
        }
        flags
            .and_then(|flags| Self::decode(flags as u8, &letters[1..]))
            .ok_or_else(|| Invalid::new("code", "has a letter that is wrong or missing; copy it again"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_code_of_a_newer_release_is_refused_as_that() {
        let letters = "g".to_owned() + &usual_code().replace('-', "")[1..];
        let letters = &letters[..letters.len() - CHECK_LETTERS];
        let error = format!("{letters}{}", check_letters(letters)).parse::<Invitation>().unwrap_err();
        assert!(error.problem.contains("newer release"), "{error}");
    }

    fn usual_code() -> String {
        Invitation::to_relay("192.0.2.1", 4748, MatchKey::new("7kq2m-x90ab-tt4hz-c1w8e")).unwrap().to_string()
    }

    proptest! {
        #[test]
        fn a_code_gives_back_its_place_and_its_key(
            host in prop_oneof![any::<IpAddr>().prop_map(|ip| ip.to_string()), "[a-z][a-z0-9.-]{0,252}"],
            port in prop_oneof![Just(4747), Just(4748), any::<u16>()],
            key in prop_oneof![".{0,40}", "[0-9a-h]{5}(-[0-9a-h]{5}){3}"],
            is_relay: bool,
        ) {
            let written = Invitation { host, port, is_relay, key: MatchKey::new(key) };
            let read: Invitation = written.to_string().parse().unwrap();
            prop_assert_eq!(
                (read.host(), read.port(), read.is_relay(), read.key().text()),
                (written.host(), port, is_relay, written.key().text())
            );
        }

        #[test]
        fn letters_with_a_right_check_never_panic(letters in "[0-9a-hjkmnp-tv-z]{0,60}", text in ".{0,40}") {
            let _ = (letters.clone() + &check_letters(&letters)).parse::<Invitation>();
            let _ = text.parse::<Invitation>();
        }
    }

    #[test]
    fn the_usual_code_has_30_letters_and_forgives_how_it_is_typed() {
        let code = usual_code();
        assert_eq!(code.split('-').map(str::len).collect::<Vec<_>>(), [5; 6]);
        let typed = format!(" {}\n", code.to_uppercase().replace('-', " ").replace('0', "O").replace('1', "l"));
        assert_eq!(typed.parse::<Invitation>().unwrap().to_string(), code);
    }

    #[test]
    fn nearly_every_slip_is_caught() {
        let code = usual_code().replace('-', "");
        let slip = |at: usize, letter: u8| format!("{}{}{}", &code[..at], char::from(letter), &code[at + 1..]);
        let slips = (0..code.len()).flat_map(|at| ALPHABET.map(|letter| slip(at, letter))).filter(|it| *it != code);
        assert!(slips.filter(|slip| slip.parse::<Invitation>().is_ok()).count() <= 3);
        assert!(code[..29].parse::<Invitation>().unwrap_err().to_string().contains("wrong or missing"));
        assert!("192.0.2.1".parse::<Invitation>().unwrap_err().to_string().contains("'.'"));
    }
}
