//! Tables in the middle of the window: the lobby, and the results of a round.

use super::pen::{ACCENT, DIM, LEFT, PANEL, Pen, RIGHT, clock, fill, page};
use super::{Names, driver_of, name_of, short};
use macroquad::prelude::*;
use rewheel_core::world::race::Status;
use rewheel_core::world::{Car, World};

const PADDING: f32 = 20.0;
const TITLE_SIZE: f32 = 22.0;
const COLUMN_GAP: f32 = 28.0;
/// A table of results lists so many, and a cell is cut to so many letters.
const MOST_RESULTS: usize = 16;
const MOST_LETTERS: usize = 84;

#[derive(Clone, Copy)]
pub(in crate::window) enum Tone {
    Plain,
    Good,
    Dim,
    Hint,
}

/// A title over rows. A row of one cell spans the panel; in others, the cells after the first are set to the right.
pub(in crate::window) struct Panel {
    title: String,
    rows: Vec<(Tone, Vec<String>)>,
}

impl Tone {
    fn size(self) -> f32 {
        match self {
            Self::Plain | Self::Good => 15.0,
            Self::Dim => 14.0,
            Self::Hint => 12.0,
        }
    }

    fn colour(self) -> Color {
        match self {
            Self::Plain => WHITE,
            Self::Good => Color::new(0.5, 0.92, 0.55, 1.0),
            Self::Dim => DIM,
            Self::Hint => ACCENT,
        }
    }
}

fn height_of((tone, cells): &(Tone, Vec<String>)) -> f32 {
    if cells.is_empty() { 10.0 } else { tone.size() * 1.5 }
}

impl Panel {
    pub fn new(title: impl AsRef<str>) -> Self {
        Self { title: short(title.as_ref(), MOST_LETTERS / 2), rows: Vec::new() }
    }

    pub fn add(&mut self, tone: Tone, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.rows.push((tone, cells.into_iter().map(|cell| short(cell.as_ref(), MOST_LETTERS)).collect()));
    }

    pub fn add_gap(&mut self) {
        self.rows.push((Tone::Plain, Vec::new()));
    }

    /// The width of each column of the rows that have several.
    fn columns(&self, pen: &Pen) -> Vec<f32> {
        let mut widths = Vec::new();
        for (tone, cells) in self.rows.iter().filter(|(_, cells)| cells.len() > 1) {
            widths.resize(widths.len().max(cells.len()), 0.0_f32);
            for (width, cell) in widths.iter_mut().zip(cells) {
                *width = width.max(pen.width(cell, tone.size()) + COLUMN_GAP);
            }
        }
        widths
    }

    fn size(&self, pen: &Pen) -> Vec2 {
        let first_cells = self.rows.iter().filter_map(|(tone, cells)| Some(pen.width(cells.first()?, tone.size())));
        let least = pen.width(&self.title, TITLE_SIZE).max(self.columns(pen).iter().sum());
        vec2(first_cells.fold(least, f32::max), TITLE_SIZE * 1.5 + self.rows.iter().map(height_of).sum::<f32>())
            + 2.0 * PADDING
    }

    fn draw(&self, pen: &Pen, corner: Vec2) {
        let size = self.size(pen);
        let columns = self.columns(pen);
        fill(corner, size, PANEL.with_alpha(0.9));
        let mut baseline = corner + vec2(PADDING, PADDING + TITLE_SIZE);
        pen.write(&self.title, baseline, TITLE_SIZE, LEFT, ACCENT);
        baseline.y += 6.0;
        for row @ (tone, cells) in &self.rows {
            baseline.y += height_of(row);
            for (column, cell) in cells.iter().enumerate() {
                let from_the_right: f32 = columns.iter().skip(column + 1).sum();
                let (across, anchor) =
                    if column == 0 { (0.0, LEFT) } else { (size.x - 2.0 * PADDING - from_the_right, RIGHT) };
                pen.write(cell, baseline + Vec2::X * across, tone.size(), anchor, tone.colour());
            }
        }
    }
}

/// Side by side, a little above the middle.
pub(super) fn draw_side_by_side(pen: &Pen, panels: &[&Panel]) {
    let sizes: Vec<Vec2> = panels.iter().map(|panel| panel.size(pen)).collect();
    let whole =
        sizes.iter().fold(Vec2::NEG_X * PADDING, |whole, size| vec2(whole.x + size.x + PADDING, whole.y.max(size.y)));
    let mut corner = ((page() - whole) * vec2(0.5, 0.3)).max(Vec2::ZERO);
    for (panel, size) in panels.iter().zip(sizes) {
        panel.draw(pen, corner);
        corner.x += size.x + PADDING;
    }
}

/// The table of a round that is over: the game's result, or else the race's. `None` if it had neither.
pub(in crate::window) fn results(world: &World, names: &Names) -> Option<Panel> {
    let mut panel = Panel::new("Results");
    if let Some(result) = world.result() {
        for side in result.standings().into_iter().take(MOST_RESULTS) {
            let players: Vec<_> = side.seats.iter().map(|&seat| short(&name_of(seat, world, names), 12)).collect();
            let who = if side.name.is_empty() {
                players.join(", ")
            } else {
                format!("{}: {}", side.name, players.join(", "))
            };
            panel.add(Tone::Plain, [format!("{}. {}", side.place, short(&who, 40)), side.score.to_string()]);
        }
        return Some(panel);
    }
    let row = |car: &Car<'_>| {
        let racer = car.racer()?;
        let time = match (racer.finish_time(), racer.status()) {
            (Some(time), _) => clock(time.to_f32()),
            (None, Status::Retired) => "out".into(),
            (None, _) => format!("lap {}", racer.laps() + 1),
        };
        let best = racer.best_lap().map_or("–".into(), |best| clock(best.to_f32()));
        Some([format!("{}. {}", car.place()?, short(&driver_of(car, world, names), 16)), time, best])
    };
    panel.add(Tone::Dim, ["", "time", "best lap"]);
    for cells in world.standings().iter().filter_map(row).take(MOST_RESULTS) {
        panel.add(Tone::Plain, cells);
    }
    world.definitions().content().course.is_some().then_some(panel)
}
