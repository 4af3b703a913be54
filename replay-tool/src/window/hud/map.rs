//! The course from above, with a dot for each car.

use super::pen::{DIM, PANEL, disc, fill, stroke};
use macroquad::prelude::*;
use rewheel_core::math;
use rewheel_core::view::{Presenter, Vector};
use rewheel_core::world::World;

pub(super) const SIDE: f32 = 176.0;
const MOST_POINTS: usize = 300;
/// Without a course, the map shows this far around the watched car, in m.
const REACH: f32 = 100.0;

pub(super) fn draw(corner: Vec2, world: &World, presenter: &Presenter, watched: usize, origin: math::Vec3) {
    let flat = |place: Vector| -Vec3::from(place).xz();
    let mut line = Vec::new();
    if let Some(course) = &world.definitions().content().course {
        let road = course.road.iter().step_by(course.road.len() / MOST_POINTS + 1).map(|section| section.centre());
        let gates = course.checkpoints.iter().map(|gate| gate.pose.position).filter(|_| course.road.is_empty());
        line.extend(road.chain(gates).map(|point| flat((point - origin).into())));
        line.extend(line.first().copied().filter(|_| course.closed));
    }
    let own = presenter.car(watched).map_or(Vec2::ZERO, |car| flat(car.chassis.position));
    let bounds =
        line.iter().map(|&point| [point; 2]).reduce(|[low, high], [point, _]| [low.min(point), high.max(point)]);
    let [low, high] = bounds.unwrap_or([own - REACH, own + REACH]);
    let zoom = (SIDE - 28.0) / (high - low).max_element().max(1.0);
    let shown = |point: Vec2| {
        corner + (SIDE / 2.0 + (point - (low + high) / 2.0) * zoom).clamp(Vec2::splat(6.0), Vec2::splat(SIDE - 6.0))
    };

    fill(corner, Vec2::splat(SIDE), PANEL);
    line.windows(2).for_each(|pair| stroke(shown(pair[0]), shown(pair[1]), 3.0, DIM));
    if let Some(&start) = line.first() {
        fill(shown(start) - 3.5, Vec2::splat(7.0), WHITE);
    }
    for car in presenter.cars().chain(presenter.car(watched)) {
        let place = shown(flat(car.chassis.position));
        let is_watched = usize::from(car.id.slot) == watched;
        disc(place, if is_watched { 6.5 } else { 5.0 }, if is_watched { WHITE } else { BLACK });
        disc(place, 4.0, super::paint(car));
    }
}
