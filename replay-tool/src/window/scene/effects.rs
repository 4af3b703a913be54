//! What can be seen through: skid marks, particles and the glow of lamps.

use super::batch::{Batch, Finish, Style};
use super::car::lamp_colour;
use super::level::finish_of;
use super::matrix;
use macroquad::prelude::*;
use rewheel_core::view::{Look, Particle, ParticleKind, Presenter, Viewpoint};
use rewheel_core::world::World;

/// A spark is drawn as the streak that it makes in this long, in s.
const STREAK: f32 = 0.025;

pub(super) fn marks(world: &World, presenter: &Presenter) -> Batch {
    let mut batch = Batch::default();
    let surfaces = &world.definitions().content().surfaces;
    for mark in presenter.effects.marks() {
        let is_rubber = surfaces[usize::from(mark.surface)].skid_mark.as_deref() == Some("rubber");
        let finish = Finish::matt(if is_rubber { [16, 16, 18] } else { [78, 60, 36] });
        let vertex =
            |corner: usize| finish.faded(0.65 * mark.strength[corner / 2]).vertex(mark.corners[corner].into(), Vec3::Y);
        batch.quad([0, 1, 2, 3].map(vertex));
    }
    batch
}

pub(super) fn particles(world: &World, presenter: &Presenter, viewpoint: &Viewpoint) -> Batch {
    let mut batch = Batch::default();
    let eye = Vec3::from(viewpoint.position);
    let ahead = (Vec3::from(viewpoint.target) - eye).normalize_or_zero();
    let right = ahead.cross(viewpoint.up.into()).normalize_or_zero();
    let facing = |size: f32| [right * size, right.cross(ahead) * size];

    // Blending needs the furthest first.
    let mut particles: Vec<(f32, &Particle)> =
        presenter.effects.particles().map(|it| ((Vec3::from(it.position) - eye).dot(ahead), it)).collect();
    particles.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (range, particle) in particles.into_iter().filter(|(range, _)| *range > 0.0) {
        let place = Vec3::from(particle.position);
        let size = particle.size;
        let opacity = particle.opacity();
        // Smoke thins out near the camera, which it would otherwise blind.
        let mut cloud = |colour, density: f32| {
            batch.puff(
                place + Vec3::Y * 0.5 * size,
                facing(1.5 * size),
                colour,
                density * opacity * (range / 6.0).min(1.0).powi(2),
            );
        };
        let spin = Mat4::from_rotation_translation(Quat::from_scaled_axis(Vec3::from(particle.velocity) * 2.0), place);
        match particle.kind {
            ParticleKind::Surface(surface) => {
                let surface = &world.definitions().content().surfaces[usize::from(surface)];
                let [red, green, blue, _] = finish_of(surface).colour.map(|part| part.saturating_add(30));
                cloud(if surface.particle.as_deref() == Some("smoke") { [232; 3] } else { [red, green, blue] }, 0.45);
            }
            ParticleKind::Spark => {
                let streak = Vec3::from(particle.velocity) * STREAK;
                let across = streak.cross(ahead).normalize_or_zero() * size * 0.6;
                let finish = Finish::styled([255, 150 + (90.0 * opacity) as u8, 70], Style::Glowing);
                batch.polygon(&[place + across, place - streak, place - across, place + streak * 0.2], finish);
            }
            ParticleKind::Debris(slot) => {
                batch.cuboid(spin, vec3(2.0, 0.3, 1.4) * size, Finish::glossy(Look::for_slot(slot).paint))
            }
            ParticleKind::Glass => batch.cuboid(spin, vec3(2.0, 0.2, 1.0) * size, Finish::glossy([220, 236, 244])),
            ParticleKind::Flame => cloud([255, 160, 40], 3.0),
            ParticleKind::NitrousFlame => cloud([90, 150, 255], 3.0),
            _ => cloud([150, 150, 156], 0.2),
        }
    }
    for car in presenter.cars() {
        let body = matrix(&car.body).inverse();
        for lamp in car.lamps.iter().filter(|lamp| lamp.lit) {
            let place = Vec3::from(lamp.position);
            let is_in_front = body.transform_point3(lamp.position.into()).z > 0.0;
            if is_in_front == (body.transform_point3(eye).z > 0.0) {
                batch.puff(
                    place + (eye - place).normalize_or_zero() * 0.3,
                    facing(0.22),
                    lamp_colour(lamp.kind, is_in_front),
                    0.55,
                );
            }
        }
    }
    batch
}
