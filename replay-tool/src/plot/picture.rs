//! A list of images and of filled and stroked paths, which becomes PNG or SVG.

use super::lettering::{self, Align};
use base64::prelude::*;
use std::fmt::Write;
use tiny_skia::{ColorU8, PixmapPaint};
use tiny_skia::{FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, PathSegment, Pixmap, Stroke, Transform};

pub(super) type Colour = [u8; 3];
pub(super) type Point = [f32; 2];

pub(super) const INK: Colour = [34, 38, 44];
pub(super) const FAINT_INK: Colour = [104, 110, 120];
pub(super) const RULE: Colour = [226, 229, 233];
pub(super) const PAPER: Colour = [255; 3];

#[derive(Clone, Copy, Debug)]
pub(super) struct Area {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl Area {
    pub fn right(self) -> f32 {
        self.x + self.width
    }

    pub fn bottom(self) -> f32 {
        self.y + self.height
    }

    pub fn corners(self) -> Vec<Point> {
        vec![[self.x, self.y], [self.right(), self.y], [self.right(), self.bottom()], [self.x, self.bottom()]]
    }
}

#[derive(Clone, Debug)]
enum Style {
    Fill,
    /// With this width.
    Stroke(f32),
    /// Filled outlines that spell this.
    Text(String),
    /// Fills the path's bounds, pixel for pixel.
    Image(Pixmap),
}

/// A finished drawing. Its text is drawn from an embedded font, so it looks the same everywhere.
#[derive(Clone, Debug)]
pub struct Picture {
    size: [u32; 2],
    marks: Vec<(Path, Colour, Style)>,
}

fn path_of(lines: impl IntoIterator<Item = impl AsRef<[Point]>>) -> Option<Path> {
    let mut path = PathBuilder::new();
    for line in lines {
        if let [[x, y], rest @ ..] = line.as_ref() {
            path.move_to(*x, *y);
            rest.iter().for_each(|&[x, y]| path.line_to(x, y));
        }
    }
    path.finish()
}

impl Picture {
    pub(super) fn blank(width: f32, height: f32) -> Self {
        let size = [width, height].map(|length| length.ceil() as u32);
        let mut picture = Self { size, marks: Vec::new() };
        picture.fill([Area { x: 0.0, y: 0.0, width: width.ceil(), height: height.ceil() }.corners()], PAPER);
        picture
    }

    /// Polygons that overlap must wind the same way.
    pub(super) fn fill(&mut self, polygons: impl IntoIterator<Item = impl AsRef<[Point]>>, colour: Colour) {
        self.marks.extend(path_of(polygons).map(|path| (path, colour, Style::Fill)));
    }

    pub(super) fn stroke(&mut self, lines: impl IntoIterator<Item = impl AsRef<[Point]>>, width: f32, colour: Colour) {
        self.marks.extend(path_of(lines).map(|path| (path, colour, Style::Stroke(width))));
    }

    pub(super) fn dot(&mut self, [x, y]: Point, radius: f32, colour: Colour) {
        self.marks.extend(PathBuilder::from_circle(x, y, radius).map(|path| (path, colour, Style::Fill)));
    }

    /// Fills an area of whole pixels with a colour for each, given how far right of and below its corner that is.
    pub(super) fn image(&mut self, area: Area, mut colour_at: impl FnMut([u32; 2]) -> Colour) {
        let width = area.width as u32;
        let Some(mut image) = Pixmap::new(width, area.height as u32) else { return };
        for (pixel, index) in image.pixels_mut().iter_mut().zip(0..) {
            let [red, green, blue] = colour_at([index % width, index / width]);
            *pixel = ColorU8::from_rgba(red, green, blue, u8::MAX).premultiply();
        }
        self.marks.extend(path_of([area.corners()]).map(|path| (path, PAPER, Style::Image(image))));
    }

    /// `at` lies on the baseline.
    pub(super) fn text(&mut self, text: &str, at: Point, size: f32, align: Align, colour: Colour) {
        self.marks
            .extend(lettering::outline(text, at, size, align).map(|path| (path, colour, Style::Text(text.into()))));
    }

    /// The bytes of a PNG file.
    pub fn to_png(&self) -> Vec<u8> {
        let mut pixels = Pixmap::new(self.size[0], self.size[1]).expect("the layout is a few thousand pixels at most");
        for (path, [red, green, blue], style) in &self.marks {
            let mut paint = Paint::default();
            paint.set_color_rgba8(*red, *green, *blue, u8::MAX);
            if let &Style::Stroke(width) = style {
                let stroke =
                    Stroke { width, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
                pixels.stroke_path(path, &paint, &stroke, Transform::identity(), None);
            } else if let Style::Image(image) = style {
                let [x, y] = [path.bounds().x(), path.bounds().y()].map(|place| place as i32);
                pixels.draw_pixmap(x, y, image.as_ref(), &PixmapPaint::default(), Transform::identity(), None);
            } else {
                pixels.fill_path(path, &paint, FillRule::Winding, Transform::identity(), None);
            }
        }
        png_of(&pixels)
    }

    /// The text of an SVG file. Its letters are outlines, titled with what they spell for searches and screen readers.
    pub fn to_svg(&self) -> String {
        let [width, height] = self.size;
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\n"
        );
        for (path, [red, green, blue], style) in &self.marks {
            let data = path_data(path);
            let colour = format!("#{red:02x}{green:02x}{blue:02x}");
            let _ = match style {
                Style::Fill => writeln!(svg, r#"<path fill="{colour}" d="{data}"/>"#),
                Style::Stroke(width) => {
                    writeln!(svg, r#"<path fill="none" stroke="{colour}" stroke-width="{width}" d="{data}"/>"#)
                }
                Style::Image(image) => {
                    let area = path.bounds();
                    let [x, y, width, height] = [area.x(), area.y(), area.width(), area.height()];
                    let source = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png_of(image)));
                    writeln!(svg, r#"<image x="{x}" y="{y}" width="{width}" height="{height}" href="{source}"/>"#)
                }
                Style::Text(text) => {
                    writeln!(svg, r#"<path fill="{colour}" d="{data}"><title>{}</title></path>"#, escaped(text))
                }
            };
        }
        svg + "</svg>\n"
    }
}

fn png_of(pixels: &Pixmap) -> Vec<u8> {
    pixels.encode_png().expect("encoding into memory cannot fail")
}

fn path_data(path: &Path) -> String {
    let mut data = String::new();
    for segment in path.segments() {
        let (letter, points) = match &segment {
            PathSegment::MoveTo(to) => ('M', &[to][..]),
            PathSegment::LineTo(to) => ('L', &[to][..]),
            PathSegment::QuadTo(via, to) => ('Q', &[via, to][..]),
            PathSegment::CubicTo(first, second, to) => ('C', &[first, second, to][..]),
            PathSegment::Close => ('Z', &[][..]),
        };
        let points: Vec<_> = points.iter().map(|point| format!("{:.2} {:.2}", point.x, point.y)).collect();
        let _ = write!(data, "{letter}{}", points.join(" "));
    }
    data
}

/// XML has no way to write most control characters, so those are left out.
fn escaped(text: &str) -> String {
    let legal = text.replace(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'), "");
    legal.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
