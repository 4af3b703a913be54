//! Events, each once as predicted and once as confirmed or cancelled.

use crate::call::*;
use crate::{RwBodyId, RwVec3};
use rewheel_core::events::{Announcement, Driven, Happening, News, Stage};
use rewheel_core::world::{Event, FlatEvent};
use serde_json::json;

/// What was announced in one frame.
#[derive(Default)]
pub struct RwNews(pub(crate) News);

/// It has happened on the screen: play the crash.
pub const RW_PREDICTED: u32 = 0;
/// It is certain: announce the lap.
pub const RW_CONFIRMED: u32 = 1;
/// It never happened.
pub const RW_CANCELLED: u32 = 2;

/// An event's fields. Those that its kind lacks are 0, or -1 for a car, a player or an index.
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
    pub normal: RwVec3,
    pub damage: f64,
    /// The kind's `model`, `preset`, `command`, `gear`, `wheel`, `panel`, `light`, `trailer`, `trigger`, `component`,
    /// `seat`, `seconds`, `checkpoint`, `sector` or `place`.
    pub index: i64,
    pub body: RwBodyId,
    pub other_body: RwBodyId,
    pub lap: u32,
    /// The kind's `valid`, `active` or `timed_out`; or its `holder`, one of `RW_HOLDER_`.
    pub state: u32,
    /// The player at this machine who drives `car`.
    pub player: i32,
    /// 1 if the AI does.
    pub is_ai: u32,
}

impl RwEvent {
    fn named(kind: &str, it: FlatEvent) -> Self {
        Self {
            size: 0,
            stage: RW_PREDICTED,
            id: 0,
            kind: short_text(kind),
            tick: 0,
            car: it.car.map_or(-1, i32::from),
            other_car: it.other_car.map_or(-1, i32::from),
            code: it.code.into(),
            value: it.value,
            point: it.point.into(),
            impulse: it.impulse.to_f64(),
            speed: it.speed.to_f64(),
            time: it.time.to_f64(),
            normal: it.normal.into(),
            damage: it.damage.to_f64(),
            index: it.index.unwrap_or(-1),
            body: it.body.unwrap_or_default().into(),
            other_body: it.other_body.unwrap_or_default().into(),
            lap: it.lap.into(),
            state: it.state.into(),
            player: -1,
            is_ai: 0,
        }
    }

    pub(crate) fn of(event: &Event) -> Self {
        let flat = FlatEvent::from(event);
        Self { tick: event.tick, ..Self::named(flat.kind, flat) }
    }
}

fn describe(announcement: &Announcement) -> RwEvent {
    let bare = |kind| RwEvent::named(kind, FlatEvent::default());
    let mut event = match announcement.happening {
        Happening::World(ref event) => RwEvent::of(event),
        Happening::PlayerCarChanged { player, car } => {
            RwEvent { player: player as i32, car: car.map_or(-1, i32::from), ..bare("player_car_changed") }
        }
        Happening::Message(_) => bare("message"),
        _ => bare("other"),
    };
    match announcement.driver {
        Some(Driven::Local(player)) => event.player = player as i32,
        Some(Driven::Ai) => event.is_ai = 1,
        _ => {}
    }
    let stage = match announcement.stage {
        Stage::Predicted => RW_PREDICTED,
        Stage::Confirmed => RW_CONFIRMED,
        Stage::Cancelled => RW_CANCELLED,
    };
    RwEvent { stage, id: announcement.id.0, ..event }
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

/// The event with an index as JSON, with its kind's own names for the fields, and a message's `text`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_news_event_json(news: *const RwNews, index: usize, out: *mut *mut RwBuffer) -> RwStatus {
    call(|| {
        let announcement = shared(news)?.0.announcements.get(index).ok_or_else(|| invalid("there is no such event"))?;
        let fields = match &announcement.happening {
            Happening::World(event) => json!(event),
            Happening::PlayerCarChanged { player, car } => {
                json!({ "kind": "player_car_changed", "player": player, "car": car })
            }
            Happening::Message(text) => json!({ "kind": "message", "text": text }),
            _ => json!({ "kind": "other" }),
        };
        give_bytes(out, fields.to_string())
    })
}
