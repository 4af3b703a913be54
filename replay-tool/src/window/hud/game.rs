//! The flat part of what a game draws: its scoreboard, its signal and its meters.

use super::pen::{ACCENT, CENTRE, FAINT, PANEL, Pen, fill, page};
use super::{MARGIN, short};
use crate::presentation::{Canvas, Meter};
use macroquad::prelude::*;

const SCORE_SIZE: f32 = 26.0;
const CELL_HEIGHT: f32 = 44.0;
/// The time line of a replay fits under the meters.
const ROOM_BELOW: f32 = MARGIN + 54.0;
const METER: Vec2 = vec2(220.0, 22.0);

fn opaque([red, green, blue]: [u8; 3]) -> Color {
    Color::from_rgba(red, green, blue, u8::MAX)
}

pub(super) fn draw(pen: &Pen, canvas: &Canvas) {
    let middle = page().x / 2.0;
    let cells: Vec<_> = canvas.board.iter().map(|(text, colour)| (short(text, 24), opaque(*colour))).collect();
    let width_of = |text: &str| pen.width(text, SCORE_SIZE).max(SCORE_SIZE).ceil() + SCORE_SIZE;
    let mut left = middle - cells.iter().map(|(text, _)| width_of(text)).sum::<f32>() / 2.0;
    for (text, colour) in &cells {
        fill(vec2(left, MARGIN), vec2(width_of(text), CELL_HEIGHT), colour.with_alpha(0.85));
        pen.write(text, vec2(left + width_of(text) / 2.0, MARGIN + 31.0), SCORE_SIZE, CENTRE, WHITE);
        left += width_of(text);
    }
    if let Some(signal) = &canvas.signal {
        pen.banner(&short(signal, 24), vec2(middle, page().y * 0.36), 56.0, ACCENT);
    }
    for (row, Meter { label, share, colour }) in canvas.meters.iter().enumerate() {
        let corner = vec2(middle - METER.x / 2.0, page().y - ROOM_BELOW - (METER.y + 4.0) * (row + 1) as f32);
        fill(corner, METER, PANEL);
        fill(corner, METER, FAINT);
        fill(corner, METER * vec2(share.clamp(0.0, 1.0), 1.0), opaque(*colour));
        pen.write(&short(label, 24), corner + vec2(METER.x / 2.0, 16.0), 13.0, CENTRE, WHITE);
    }
}
