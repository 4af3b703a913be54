//! Decodes the payloads of chunks within the limits, and turns what goes wrong into verdicts.

use super::{Fault, Limits, chunks};
use crate::format::{DecodeError, Format, Stored, decode_postcard};
use serde::de::DeserializeOwned;

/// Decodes a stranger's postcard bytes, all of them, unless their lists would take over `most_bytes` of memory.
pub fn decode_bounded<T: DeserializeOwned>(bytes: &[u8], most_bytes: usize) -> Option<T> {
    decode_postcard(bytes, most_bytes).ok()
}

/// Decodes what has the same layout in every format. `part` names it in errors.
pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8], limits: &Limits, part: &str) -> Result<T, Fault> {
    decode_postcard(bytes, limits.bytes).map_err(|error| fault(error, limits, part))
}

/// Decodes what each format lays out in its own way.
pub(super) fn decode_in<T: Stored + DeserializeOwned>(
    format: Format,
    bytes: &[u8],
    limits: &Limits,
    part: &str,
) -> Result<T, Fault> {
    format.decode(bytes, limits.bytes).map_err(|error| fault(error, limits, part))
}

/// As [`decode`], for a compressed payload.
pub(super) fn unpack<T: DeserializeOwned>(payload: &[u8], limits: &Limits, part: &str) -> Result<T, Fault> {
    decode(&chunks::inflate(payload, limits, part)?, limits, part)
}

fn fault(error: DecodeError, limits: &Limits, part: &str) -> Fault {
    match error {
        DecodeError::Malformed => Fault::corrupt(format_args!("its {part} cannot be decoded")),
        DecodeError::TooLarge => limits.too_large(part),
        DecodeError::Unknown { owner, name } => Fault::unsupported(format_args!(
            "this release does not know `{name}` of {owner} in its {part}; use a newer release"
        )),
    }
}
