//! What has happened to a match.

use crate::RwSession;
use crate::call::*;
use rewheel_net::Notice;
use serde_json::Value;

/// A notice's commonest fields; `rw_session_notice_json` has all. What it points to lasts until the next update.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwNotice {
    pub size: u32,
    /// Of "roster", "desync" and "finished".
    pub tick: u32,
    /// Such as "chat", "roster", "desync" or "finished". docs/bindings.md lists them.
    pub kind: [u8; 32],
    /// The `key` of the peer that it is about, or empty.
    pub peer: [u8; 72],
    /// Its text without a zero after it, or the bytes of a "message".
    pub bytes: *const u8,
    pub length: usize,
    /// Of "paused", "slow" and "problem".
    pub on: u32,
}

/// A notice that waits to be read.
pub(crate) struct Kept {
    fields: Value,
    bytes: Vec<u8>,
}

impl Kept {
    pub(crate) fn of(notice: Notice) -> Option<Self> {
        let fields = notice.to_json()?;
        let bytes = match notice {
            Notice::Message { bytes, .. } => bytes,
            _ => fields["text"].as_str().unwrap_or_default().into(),
        };
        Some(Self { fields, bytes })
    }

    fn describe(&self) -> RwNotice {
        let text = |key| self.fields[key].as_str().unwrap_or_default();
        RwNotice {
            size: 0,
            tick: self.fields["tick"].as_u64().unwrap_or(0) as u32,
            kind: short_text(text("kind")),
            peer: short_text(text("peer")),
            bytes: self.bytes.as_ptr(),
            length: self.bytes.len(),
            on: (self.fields["on"] == true).into(),
        }
    }
}

/// The notices of the last update, in order. Those of an update that failed can be read too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_notices(
    session: *const RwSession,
    out: *mut RwNotice,
    capacity: usize,
    count: *mut usize,
) -> RwStatus {
    call(|| put_list((out, capacity, count), shared(session)?.notices.iter().map(Kept::describe)))
}

/// All fields of the notice with an index, as JSON.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_notice_json(
    session: *const RwSession,
    index: usize,
    out: *mut *mut RwBuffer,
) -> RwStatus {
    call(|| {
        let notice = shared(session)?.notices.get(index).ok_or_else(|| invalid("there is no such notice"))?;
        give_bytes(out, notice.fields.to_string())
    })
}
