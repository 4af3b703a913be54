//! Text and panels, measured as if the window were 720 high.

use anyhow::{Result, anyhow};
use macroquad::prelude::*;

pub(super) const DIM: Color = Color::new(0.72, 0.76, 0.82, 1.0);
pub(super) const ACCENT: Color = Color::new(1.0, 0.76, 0.2, 1.0);
pub(super) const PANEL: Color = Color::new(0.04, 0.06, 0.09, 0.66);
pub(super) const FAINT: Color = Color::new(1.0, 1.0, 1.0, 0.18);

/// How much of a text lies left of its place.
pub(super) const LEFT: f32 = 0.0;
pub(super) const CENTRE: f32 = 0.5;
pub(super) const RIGHT: f32 = 1.0;

pub(super) struct Pen(Font);

/// Pixels to a unit. A narrow window is measured by its width, so that nothing overlaps.
pub(super) fn scale() -> f32 {
    (screen_height() / 720.0).min(screen_width() / 1100.0)
}

/// The window's width and height.
pub(super) fn page() -> Vec2 {
    vec2(screen_width(), screen_height()) / scale()
}

pub(super) fn fill(corner: Vec2, size: Vec2, colour: Color) {
    let corner = corner * scale();
    let size = size * scale();
    draw_rectangle(corner.x, corner.y, size.x, size.y, colour);
}

pub(super) fn stroke(from: Vec2, to: Vec2, width: f32, colour: Color) {
    let from = from * scale();
    let to = to * scale();
    draw_line(from.x, from.y, to.x, to.y, width * scale(), colour);
}

pub(super) fn disc(centre: Vec2, radius: f32, colour: Color) {
    draw_poly(centre.x * scale(), centre.y * scale(), 48, radius * scale(), 0.0, colour);
}

/// `1:02.345`.
pub(super) fn clock(seconds: f32) -> String {
    let millis = (seconds.max(0.0) * 1000.0).round() as u64;
    format!("{}:{:02}.{:03}", millis / 60_000, millis / 1000 % 60, millis % 1000)
}

impl Pen {
    pub fn new() -> Result<Self> {
        load_ttf_font_from_bytes(dejavu::sans::bold())
            .map(Self)
            .map_err(|error| anyhow!("the font is damaged: {error}"))
    }

    fn pixels(size: f32) -> u16 {
        (size * scale()).round().max(1.0) as u16
    }

    pub fn width(&self, text: &str, size: f32) -> f32 {
        measure_text(text, Some(&self.0), Self::pixels(size), 1.0).width / scale()
    }

    /// `place` is on the baseline.
    pub fn write(&self, text: &str, place: Vec2, size: f32, anchor: f32, color: Color) {
        let place = ((place - Vec2::X * anchor * self.width(text, size)) * scale()).round();
        let params = TextParams { font: Some(&self.0), font_size: Self::pixels(size), color, ..TextParams::default() };
        draw_text_ex(text, place.x, place.y, params);
    }

    /// One centred line on a panel.
    pub fn banner(&self, text: &str, place: Vec2, size: f32, colour: Color) {
        let width = self.width(text, size) + size;
        fill(place - vec2(width / 2.0, size * 1.1), vec2(width, size * 1.5), PANEL);
        self.write(text, place, size, CENTRE, colour);
    }
}
