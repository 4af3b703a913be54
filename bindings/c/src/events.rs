//! Events, each once as predicted and once as confirmed or cancelled.

use crate::RwVec3;
use crate::call::*;
use rewheel_core::events::{Announcement, Happening, News, Stage};
use serde_json::{Value, json};

/// What was announced in one frame.
#[derive(Default)]
pub struct RwNews(pub(crate) News);

/// It has happened on the screen: play the crash.
pub const RW_PREDICTED: u32 = 0;
/// It is certain: announce the lap.
pub const RW_CONFIRMED: u32 = 1;
/// It never happened.
pub const RW_CANCELLED: u32 = 2;

/// The fields that most events have. Those that its kind lacks are 0, or -1 for a car.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwEvent {
    pub size: u32,
    pub stage: u32,
    /// The same in each of its stages.
    pub id: u64,
    /// As `--events` names it, such as "collision", "lap" or "game"; or "message" or "player_car_changed".
    pub kind: [u8; 32],
    pub tick: u32,
    pub car: i32,
    pub other_car: i32,
    /// Of a game's own event.
    pub code: u32,
    pub value: i64,
    pub point: RwVec3,
    pub impulse: f64,
    pub speed: f64,
    /// Of a lap, a sector or a race.
    pub time: f64,
}

fn fields_of(announcement: &Announcement) -> Value {
    match &announcement.happening {
        Happening::World(event) => json!(event),
        Happening::PlayerCarChanged { player, car } => {
            json!({ "kind": "player_car_changed", "player": player, "car": car })
        }
        Happening::Message(text) => json!({ "kind": "message", "text": text }),
        _ => json!({ "kind": "other" }),
    }
}

impl RwEvent {
    pub(crate) fn of(fields: &Value) -> Self {
        let mut kind = [0; 32];
        kind[..31]
            .iter_mut()
            .zip(fields["kind"].as_str().unwrap_or_default().bytes())
            .for_each(|(to, from)| *to = from);
        let (whole, number) = (|key: &str| fields[key].as_i64(), |value: &Value| value.as_f64().unwrap_or_default());
        let [x, y, z] = [0, 1, 2].map(|axis| number(&fields["point"][axis]));
        Self {
            size: 0,
            stage: RW_PREDICTED,
            id: 0,
            kind,
            tick: whole("tick").unwrap_or(0) as u32,
            car: whole("car").unwrap_or(-1) as i32,
            other_car: whole("other_car").unwrap_or(-1) as i32,
            code: whole("code").unwrap_or(0) as u32,
            value: whole("value").unwrap_or(0),
            point: RwVec3 { x, y, z },
            impulse: number(&fields["impulse"]),
            speed: number(&fields["speed"]),
            time: number(&fields["time"]),
        }
    }
}

fn describe(announcement: &Announcement) -> RwEvent {
    let stage = match announcement.stage {
        Stage::Predicted => RW_PREDICTED,
        Stage::Confirmed => RW_CONFIRMED,
        Stage::Cancelled => RW_CANCELLED,
    };
    RwEvent { stage, id: announcement.id.0, ..RwEvent::of(&fields_of(announcement)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_news_events(
    news: *const RwNews,
    out: *mut RwEvent,
    capacity: usize,
    count: *mut usize,
) -> RwStatus {
    call(|| put_list((out, capacity, count), shared(news)?.0.announcements.iter().map(describe)))
}

/// All fields of the event with an index, as JSON.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_news_event_json(news: *const RwNews, index: usize, out: *mut *mut RwBuffer) -> RwStatus {
    call(|| {
        let announcement = shared(news)?.0.announcements.get(index).ok_or_else(|| invalid("there is no such event"))?;
        give_bytes(out, fields_of(announcement).to_string())
    })
}
