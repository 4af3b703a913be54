//! The order of the race, the watched car's lap, and the starter's signals.

use super::Names;
use super::pen::{ACCENT, CENTRE, DIM, FAINT, LEFT, PANEL, Pen, RIGHT, clock, fill, page};
use macroquad::prelude::*;
use rewheel_core::view::Presenter;
use rewheel_core::world::race::Status;
use rewheel_core::world::{Car, World};

const MOST_ROWS: usize = 8;
const ROW: f32 = 24.0;
const WIDTH: f32 = 250.0;

pub(super) fn draw(pen: &Pen, corner: Vec2, world: &World, presenter: &Presenter, watched: usize, names: &Names) {
    let Some(course) = &world.definitions().content().course else { return };
    let slot = |car: &Car<'_>| usize::from(car.id().slot);
    let order = world.standings();
    let own = order.iter().position(|car| slot(car) == watched).unwrap_or(0);
    // The leaders, and the watched car in the last row if it is not among them.
    let places = (0..order.len().min(MOST_ROWS)).map(|row| if row + 1 == MOST_ROWS { own.max(row) } else { row });
    for (row, place) in places.enumerate() {
        let car = order[place];
        let at = corner + Vec2::Y * ROW * row as f32;
        let Some(racer) = car.racer() else { continue };
        fill(at, vec2(WIDTH, ROW - 1.0), PANEL);
        if place == own {
            fill(at, vec2(WIDTH, ROW - 1.0), FAINT);
        }
        fill(at + vec2(32.0, 4.0), vec2(5.0, ROW - 9.0), presenter.car(slot(&car)).map_or(GRAY, super::paint));
        let name = super::driver_of(&car, world, names);
        let state = match (racer.finish_time(), racer.status()) {
            (Some(time), _) => clock(time.to_f32()),
            (_, Status::Retired) => "out".into(),
            _ => format!("lap {}/{}", racer.laps() + 1, course.laps),
        };
        pen.write(&(place + 1).to_string(), at + vec2(25.0, 17.0), 14.0, RIGHT, ACCENT);
        pen.write(&super::short(&name, 13), at + vec2(45.0, 17.0), 14.0, LEFT, WHITE);
        pen.write(&state, at + vec2(WIDTH - 8.0, 17.0), 13.0, RIGHT, DIM);
    }

    let middle = page().x / 2.0;
    let time = world.race_clock().to_f32();
    let Some((car, racer)) = world.car(watched).and_then(|car| Some((car, car.racer()?))) else { return };
    if let Some(lap) = car.lap_time().or(racer.finish_time()) {
        fill(vec2(middle - 80.0, corner.y), vec2(160.0, 54.0), PANEL);
        let colour = if racer.is_lap_valid() { WHITE } else { RED };
        pen.write(&clock(lap.to_f32()), vec2(middle - 60.0, corner.y + 27.0), 24.0, LEFT, colour);
        let best = racer.best_lap().map_or("–".into(), |best| clock(best.to_f32()));
        pen.write(&format!("best {best}"), vec2(middle, corner.y + 46.0), 12.0, CENTRE, DIM);
    }
    let signal = vec2(middle, page().y * 0.36);
    if time < 0.0 {
        pen.banner(&format!("{:.0}", (-time).ceil()), signal, 64.0, ACCENT);
    } else if time < 1.0 && world.definitions().content().rules.countdown.is_positive() {
        pen.banner("GO", signal, 64.0, GREEN);
    } else if racer.is_going_the_wrong_way() {
        pen.banner("Wrong way", signal, 32.0, RED);
    }
}
