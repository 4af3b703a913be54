//! What wheels throw up, and what crashes do.

use super::{Particle, ParticleKind};
use crate::view::CarFrame;
use crate::view::space::{ramp, vector};
use crate::world::EventKind;
use glam::Vec3;

/// Particles a second from one wheel in a full skid.
const SPRAY_RATE: f32 = 45.0;
/// Sparks a second from one point that scrapes at full speed.
const SPARK_RATE: f32 = 220.0;
/// Sparks begin at the first of these sliding speeds, in m/s, and are at their most from the second.
const SPARK_SPEEDS: [f32; 2] = [2.0, 20.0];
/// Impacts throw things from the first of these closing speeds, in m/s, and the most from the second.
const IMPACT_SPEEDS: [f32; 2] = [3.0, 25.0];
/// Sparks or chips from the hardest impact.
const BURST: f32 = 60.0;
/// Pieces from a part that breaks.
const PIECES: f32 = 12.0;

pub(in crate::view) fn spray(frame: &mut CarFrame<'_>) {
    let (surfaces, velocity) = (&frame.world.definitions().content().surfaces, Vec3::from(frame.view.velocity));
    for (index, wheel) in frame.car.wheels().enumerate() {
        let skid = frame.skid(&wheel).filter(|&(surface, _)| surfaces[usize::from(surface)].particle.is_some());
        let (Some((surface, skid)), Some(view)) = (skid, frame.view.wheels.get(index)) else { continue };
        let tread = view.carrier.turn() * Vec3::Z * (wheel.spin * wheel.radius).to_f32();
        let (start, thrown) = (view.patch() + Vec3::Y * 0.15, velocity * 0.4 - tread * 0.2 + Vec3::Y * 0.8);
        let like =
            Particle { strength: 0.3 + 0.7 * skid, ..Particle::new(ParticleKind::Surface(surface), start, thrown) };
        frame.effects.stream(like, SPRAY_RATE * skid.sqrt() * frame.seconds, 0.9, velocity * frame.seconds);
    }
}

pub(in crate::view) fn sparks(frame: &mut CarFrame<'_>) {
    for scrape in frame.scrapes() {
        let rate = SPARK_RATE * ramp(scrape.velocity.length(), SPARK_SPEEDS[0], SPARK_SPEEDS[1]);
        let like = Particle::new(ParticleKind::Spark, scrape.point, scrape.velocity * 0.55 + scrape.normal + Vec3::Y);
        frame.effects.stream(like, rate * frame.seconds, 2.0, scrape.velocity * frame.seconds);
    }
    burst(frame, ParticleKind::Spark, 6.0);
}

pub(in crate::view) fn debris(frame: &mut CarFrame<'_>) {
    let (chip, def, body) = (ParticleKind::Debris(frame.view.id.slot), frame.car.def(), frame.view.body);
    burst(frame, chip, 3.5);
    for event in frame.events() {
        let piece = match event {
            EventKind::LightBroken { light, .. } => {
                def.light.get(usize::from(light)).map(|light| (ParticleKind::Glass, light.position))
            }
            EventKind::PartDetached { panel, .. } => {
                def.panel.get(usize::from(panel)).map(|panel| (chip, panel.position))
            }
            _ => None,
        };
        if let Some((kind, place)) = piece {
            let thrown = Vec3::from(frame.view.velocity) + Vec3::Y * 2.0;
            frame.effects.scatter(Particle::new(kind, body.point(place), thrown), PIECES, 2.5);
        }
    }
}

/// Throws particles from each of the car's new collisions, at up to `scatter` m/s.
fn burst(frame: &mut CarFrame<'_>, kind: ParticleKind, scatter: f32) {
    for event in frame.events() {
        let EventKind::Collision { point, normal, speed, .. } = event else { continue };
        let hardness = ramp(speed.to_f32(), IMPACT_SPEEDS[0], IMPACT_SPEEDS[1]);
        let thrown = Vec3::from(frame.view.velocity) * 0.6 + vector(normal) + Vec3::Y * scatter * 0.8;
        frame.effects.scatter(Particle::new(kind, frame.shown(point), thrown), BURST * hardness, scatter);
    }
}
