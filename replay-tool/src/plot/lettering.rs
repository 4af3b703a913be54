//! Text as outlines, from the embedded DejaVu Sans.

use super::picture::Point;
use std::sync::LazyLock;
use tiny_skia::{Path, PathBuilder, Transform};
use ttf_parser::{Face, GlyphId, OutlineBuilder};

static FONT: LazyLock<Face> =
    LazyLock::new(|| Face::parse(dejavu::sans::regular(), 0).expect("the embedded font is whole"));

/// Which part of a text stands at its point.
#[derive(Clone, Copy)]
pub(super) enum Align {
    Left,
    Centre,
    Right,
}

/// A letter that the font lacks becomes its empty box.
fn glyph(letter: char) -> (GlyphId, f32) {
    let glyph = FONT.glyph_index(letter).unwrap_or_default();
    (glyph, FONT.glyph_hor_advance(glyph).unwrap_or_default().into())
}

fn scale(size: f32) -> f32 {
    size / f32::from(FONT.units_per_em())
}

/// The text, or as much of its beginning as fits in `room` pixels with an ellipsis.
pub(super) fn shortened(text: &str, size: f32, room: f32) -> String {
    let mut width = glyph('…').1;
    let overflows = |&(_, letter): &(usize, char)| {
        width += glyph(letter).1;
        width * scale(size) > room
    };
    text.char_indices().find(overflows).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

pub(super) fn outline(text: &str, [x, y]: Point, size: f32, align: Align) -> Option<Path> {
    let mut pen = Pen { path: PathBuilder::new(), advance: 0.0 };
    for (glyph, advance) in text.chars().map(glyph) {
        FONT.outline_glyph(glyph, &mut pen);
        pen.advance += advance;
    }
    let scale = scale(size);
    let share = match align {
        Align::Left => 0.0,
        Align::Centre => 0.5,
        Align::Right => 1.0,
    };
    pen.path.finish()?.transform(Transform::from_row(scale, 0.0, 0.0, -scale, x - pen.advance * scale * share, y))
}

/// Draws glyphs one after another, in the font's units.
struct Pen {
    path: PathBuilder,
    advance: f32,
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.advance + x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.advance + x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.path.quad_to(self.advance + x1, y1, self.advance + x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.path.cubic_to(self.advance + x1, y1, self.advance + x2, y2, self.advance + x, y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}
