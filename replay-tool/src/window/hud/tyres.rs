//! The tuner's overlay: each tyre's force in its friction circle, and its suspension's travel.

use super::pen::{ACCENT, CENTRE, DIM, FAINT, PANEL, Pen, disc, fill, stroke};
use macroquad::prelude::*;
use rewheel_core::world::{Car, Wheel};

/// Of one wheel's cell.
const CELL: Vec2 = vec2(124.0, 104.0);
/// Of the circle of a wheel that carries an even share of the car's weight, and of any.
const RADIUS: f32 = 24.0;
const LARGEST: f32 = 40.0;
/// The axles that there is room for, from the front.
const MOST_AXLES: u8 = 3;

/// `middle` is that of its left edge.
pub(super) fn draw(pen: &Pen, middle: Vec2, car: Car<'_>) {
    let axles = &car.def().axle;
    let size = CELL * vec2(2.0, axles.len().min(MOST_AXLES.into()) as f32) + Vec2::Y * 26.0;
    let corner = middle - Vec2::Y * size.y / 2.0;
    fill(corner, size, PANEL);
    pen.write("load and force, kN; travel, mm", corner + vec2(CELL.x, 17.0), 11.0, CENTRE, DIM);
    let even_share = car.def().chassis.mass.to_f32() * 9.81 / car.wheels().len() as f32;
    for wheel in car.wheels().filter(|wheel| wheel.axle < MOST_AXLES) {
        let axle = &axles[usize::from(wheel.axle)];
        let column = if axle.wheel_count() == 1 { 0.5 } else { f32::from(wheel.hub.x.is_negative()) };
        let cell = corner + CELL * vec2(column, wheel.axle.into()) + Vec2::Y * 22.0;
        draw_force(pen, cell + vec2(48.0, 44.0), &wheel, RADIUS / even_share);
        draw_travel(
            pen,
            cell + vec2(100.0, 10.0),
            wheel.travel.to_f32(),
            [axle.droop, axle.bump].map(|it| it.to_f32()),
        );
    }
}

/// The circle's radius is the load, so a force that reaches it has a friction coefficient of 1. Forward is up.
fn draw_force(pen: &Pen, centre: Vec2, wheel: &Wheel, units_a_newton: f32) {
    /// A tyre with more slip than this has let go.
    const SLIDING: f32 = 0.25;
    let load = wheel.load.to_f32();
    let force = -vec2(wheel.force[1].to_f32(), wheel.force[0].to_f32());
    let colour = if wheel.slip.to_f32() > SLIDING { RED } else { GREEN };
    let scale = units_a_newton.min(LARGEST / load.max(force.length()).max(1.0));
    disc(centre, load * scale, FAINT);
    stroke(centre, centre + force * scale, 3.0, colour);
    disc(centre + force * scale, 3.5, colour);
    let text = format!("{:.1}  {:.1}", load / 1000.0, force.length() / 1000.0);
    pen.write(&text, centre + Vec2::Y * 52.0, 12.0, CENTRE, WHITE);
}

/// A bar from rest height, up toward the bump stop or down toward full droop.
fn draw_travel(pen: &Pen, corner: Vec2, travel: f32, [droop, bump]: [f32; 2]) {
    const SIZE: Vec2 = vec2(8.0, 68.0);
    let depth = |travel: f32| SIZE.y * ((bump - travel) / (bump + droop)).clamp(0.0, 1.0);
    let [rest, now] = [0.0, travel].map(depth);
    fill(corner, SIZE, FAINT);
    fill(corner + Vec2::Y * rest.min(now), vec2(SIZE.x, (rest - now).abs()), if travel >= bump { RED } else { ACCENT });
    stroke(corner + vec2(-3.0, rest), corner + vec2(SIZE.x + 3.0, rest), 1.0, WHITE);
    pen.write(&format!("{:+.0}", (travel * 1000.0).round() + 0.0), corner + vec2(4.0, 86.0), 12.0, CENTRE, WHITE);
}
