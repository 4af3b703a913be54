//! Sound from cues, with no samples.

use super::space::{Noise, closing};
use super::{Cue, Sound, Viewpoint};
use crate::vehicle::Surface;
use alloc::vec::Vec;
use core::f32::consts::{PI, TAU};
use glam::Vec3;

/// The most sounds at once. A further one takes the place of the quietest, if it is louder.
const MOST_VOICES: usize = 48;
/// A source is at its full volume up to this far away, in m, and fades with the distance beyond.
const NEAR: f32 = 8.0;
/// How far volume and pitch lag behind their cues, in s. Without a lag, each frame would click.
const GLIDE: f32 = 0.02;
/// A voice that has faded below this is dropped: it is less than one step of a 16-bit sample.
const SILENT: f32 = 2e-5;
/// A four-stroke engine of four cylinders fires twice a turn: so many times a second at 1,000 rpm.
const FIRINGS: f32 = 2000.0 / 60.0;
/// A motor whines eight times a turn.
const WHINE: f32 = 8000.0 / 60.0;
/// So many links of a track meet the ground in a metre.
const LINKS: f32 = 6.0;

/// How a sound is made: a tone with overtones, and a band of noise.
#[derive(Clone, Copy, Debug)]
struct Recipe {
    /// The tone's frequency at pitch 1 in Hz, its level, and the level of each overtone to the one below.
    tone: [f32; 3],
    /// The band's middle in Hz, its level, and its width as a share of the middle.
    noise: [f32; 3],
    /// Whether the noise comes in beats of the tone. Otherwise it follows the pitch.
    beats: bool,
    /// How long a sound that is cued once takes to fade to 1/e, in s.
    decay: f32,
}

impl Recipe {
    fn of(sound: Sound, surfaces: &[Surface]) -> Option<Self> {
        let name = |surface: u8| surfaces.get(usize::from(surface)).and_then(|surface| surface.sound.as_deref());
        let (tone, noise, decay) = match sound {
            Sound::Engine => ([FIRINGS, 0.22, 0.7], [420.0, 0.2, 1.2], 0.0),
            Sound::Skid(surface) => match name(surface) {
                Some("squeal") => ([880.0, 0.07, 0.3], [1000.0, 0.22, 0.08], 0.0),
                Some("hiss") => ([0.0; 3], [4500.0, 0.1, 0.8], 0.0),
                Some("rustle") => ([0.0; 3], [1600.0, 0.15, 1.4], 0.0),
                _ => ([0.0; 3], [550.0, 0.25, 1.4], 0.0),
            },
            Sound::Turbo => ([3200.0, 0.012, 0.0], [3200.0, 0.02, 0.2], 0.0),
            Sound::Nitrous => ([0.0; 3], [3800.0, 0.12, 1.0], 0.0),
            Sound::Wind => ([0.0; 3], [450.0, 0.25, 1.5], 0.0),
            Sound::FlatTyre => ([1.0, 0.0, 0.0], [130.0, 0.6, 0.7], 0.0),
            Sound::Scrape => ([0.0; 3], [2100.0, 0.25, 0.35], 0.0),
            Sound::Impact => ([75.0, 0.6, 0.5], [900.0, 0.9, 1.6], 0.13),
            Sound::Glass => ([4300.0, 0.08, 0.0], [5200.0, 0.2, 0.2], 0.12),
            Sound::Shift => ([140.0, 0.15, 0.4], [1300.0, 0.15, 0.6], 0.025),
            Sound::BlowOff => ([0.0; 3], [2900.0, 0.2, 0.5], 0.14),
            Sound::Backfire => ([95.0, 0.4, 0.6], [500.0, 0.6, 1.5], 0.035),
            Sound::Burst => ([120.0, 0.4, 0.3], [1500.0, 0.9, 1.8], 0.07),
            Sound::Motor => ([WHINE, 0.06, 0.25], [WHINE * 2.0, 0.015, 0.3], 0.0),
            Sound::Tracks => ([LINKS, 0.0, 0.0], [1500.0, 0.45, 0.6], 0.0),
            Sound::Custom(_) => return None,
        };
        Some(Self { tone, noise, beats: matches!(sound, Sound::Engine | Sound::FlatTyre | Sound::Tracks), decay })
    }
}

#[derive(Clone, Debug)]
struct Voice {
    source: (u16, Sound),
    recipe: Recipe,
    /// The left gain, the right gain, the pitch and the cue's volume: now, and as cued.
    now: [f32; 4],
    cued: [f32; 4],
    /// In turns, over two periods of the tone.
    phase: f32,
    /// The low and band outputs of the noise's filter.
    filter: [f32; 2],
}

/// Turns cues into stereo samples. The same cues give the same samples.
#[derive(Clone, Debug)]
pub struct Synth {
    rate: f32,
    voices: Vec<Voice>,
    noise: Noise,
}

impl Synth {
    /// A silent synthesiser for so many samples a second. Fewer than 8,000 count as that.
    pub fn new(sample_rate: u32) -> Self {
        Self { rate: sample_rate.max(8000) as f32, voices: Vec::new(), noise: Noise::default() }
    }

    /// Takes a frame's cues as they are heard from a viewpoint. Sounds that last fade out if they are not among them.
    pub fn hear(&mut self, cues: &[Cue], listener: &Viewpoint, surfaces: &[Surface]) {
        self.hush();
        let ear = Vec3::from(listener.position);
        let right = (Vec3::from(listener.target) - ear).cross(listener.up.into()).normalize_or_zero();
        for cue in cues {
            let away = Vec3::from(cue.position) - ear;
            let distance = away.length().max(NEAR);
            let (gain, pan) = (cue.volume * NEAR / distance, 0.8 * away.dot(right) / distance);
            let cued = [gain * (1.0 - pan).sqrt(), gain * (1.0 + pan).sqrt(), cue.pitch, cue.volume];
            let source = (cue.car, cue.sound);
            let is_finite = cued.iter().all(|part| part.is_finite());
            let Some(recipe) = Recipe::of(cue.sound, surfaces).filter(|_| is_finite) else { continue };
            let silent = [0.0, 0.0, cue.pitch, cue.volume];
            let (now, cued) = if cue.sound.lasts() { (silent, cued) } else { (cued, silent) };
            match self.voices.iter_mut().find(|voice| voice.source == source && cue.sound.lasts()) {
                Some(voice) => voice.cued = cued,
                None => self.voices.push(Voice { source, recipe, now, cued, phase: 0.0, filter: [0.0; 2] }),
            }
        }
        if self.voices.len() > MOST_VOICES {
            self.voices.sort_by(|a, b| b.loudness().total_cmp(&a.loudness()));
            self.voices.truncate(MOST_VOICES);
        }
    }

    /// Lets every sound fade out, as a frame without cues does.
    pub fn hush(&mut self) {
        self.voices.iter_mut().for_each(|voice| voice.cued[..2].fill(0.0));
    }

    /// Fills in the next samples, left and right, each from −1 to 1.
    pub fn render(&mut self, samples: &mut [[f32; 2]]) {
        samples.fill([0.0; 2]);
        self.voices.iter_mut().for_each(|voice| voice.add_to(samples, self.rate, &mut self.noise));
        self.voices.retain(|voice| voice.loudness() > SILENT);
        // Squeezes a pile-up into range without the crackle of cutting it off.
        samples.as_flattened_mut().iter_mut().for_each(|sample| *sample = sample.tanh());
    }
}

impl Voice {
    fn loudness(&self) -> f32 {
        (self.now[0] + self.now[1]).max(self.cued[0] + self.cued[1])
    }

    fn add_to(&mut self, samples: &mut [[f32; 2]], rate: f32, noise: &mut Noise) {
        let Recipe { tone: [hertz, tone_level, overtones], noise: [middle, noise_level, width], beats, decay } =
            self.recipe;
        let glide = closing(rate.recip(), decay.max(GLIDE));
        // Chamberlin's state-variable filter, which is stable up to an eighth of the sample rate at these widths.
        let middle = (middle * if beats { 1.0 } else { self.now[2] }).clamp(1.0, rate / 8.0);
        let tuning = 2.0 * (PI * middle / rate).sin();
        // A narrow or low band lets less of the noise through.
        let noise_level = noise_level * (width / tuning).sqrt();
        for sample in samples {
            self.now.iter_mut().zip(self.cued).for_each(|(now, cued)| *now += (cued - *now) * glide);
            let ([left, right, pitch, volume], [low, band]) = (self.now, &mut self.filter);
            self.phase = (self.phase + hertz * pitch / rate) % 2.0;
            let (sine, cosine) = (TAU * self.phase).sin_cos();
            // Σ aᵏ⁻¹ sin kθ = sin θ / (1 − 2a cos θ + a²): an engine under load is brighter.
            let a = overtones * (0.6 + 0.4 * volume.min(1.0));
            let mut tone = sine * (1.0 - a * a) / (1.0 - 2.0 * a * cosine + a * a);
            *low += tuning * *band;
            *band += tuning * (noise.next() - *low - width * *band);
            let mut hiss = *band;
            if beats {
                // No two cylinders fire alike, which adds a growl at half the tone.
                tone += 0.4 * (PI * self.phase).sin();
                hiss *= cosine.max(0.0).powi(4);
            }
            let value = tone * tone_level + hiss * noise_level;
            *sample = [sample[0] + value * left, sample[1] + value * right];
        }
    }
}
