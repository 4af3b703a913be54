//! Presented components: ours and a game's, alike.

use super::space::{Vector, ramp, vector};
use super::{CarView, Cue, Effects, Line, Sound, audio, car, dashboard, effects};
use crate::Invalid;
use crate::events::{News, Stage};
use crate::math;
use crate::world::{Car, EventKind, Wheel, World};
use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use glam::Vec3;

/// Slip this far above a surface's threshold is a full skid.
const FULL_SKID: f32 = 0.5;
/// A skid fades in between these speeds of the tread or the car, in m/s. At a crawl, slip means little.
const SKID_SPEEDS: [f32; 2] = [0.5, 5.0];

/// The part of a presented component that belongs to one car. A closure over a [`CarFrame`] is one.
pub trait Presented: Send {
    /// Runs once a frame while it is enabled and the car is near enough.
    fn frame(&mut self, frame: &mut CarFrame<'_>);

    /// Adds its own debug lines.
    fn debug(&self, _car: &CarView, _lines: &mut Vec<Line>) {}
}

impl<F: FnMut(&mut CarFrame<'_>) + Send> Presented for F {
    fn frame(&mut self, frame: &mut CarFrame<'_>) {
        self(frame);
    }
}

/// Components that are switched together. A group's name is its own in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Group {
    /// Particles, skid marks and exhausts.
    Effects,
    /// All that gives cues.
    Sound,
}

impl Group {
    pub(super) const NAMES: [&str; 2] = ["effects", "sound"];
}

type Starter = dyn Fn(&Car<'_>) -> Result<Box<dyn Presented>, Invalid> + Send;

/// A kind of presented component.
#[non_exhaustive]
pub struct Component {
    /// What switches call it.
    pub name: String,
    /// The group that it is switched with.
    pub group: Option<Group>,
    /// It runs only while a car's level of detail is at or below this; at any distance if `None`.
    pub detail: Option<u8>,
    /// Whether it is on unless something says otherwise.
    pub enabled: bool,
    pub(super) start: Box<Starter>,
}

impl Component {
    /// A component that is on, in no group, at any distance.
    ///
    /// `start` is called for a car when the component first runs on it, and again if the car is swapped. It may refuse
    /// a car that it does not suit: the car then goes without, and [`Presenter::refusals`](super::Presenter::refusals) says why.
    pub fn new<P: Presented + 'static>(
        name: impl Into<String>,
        start: impl Fn(&Car<'_>) -> Result<P, Invalid> + Send + 'static,
    ) -> Self {
        let start = Box::new(move |car: &Car<'_>| start(car).map(|part| Box::new(part) as Box<dyn Presented>));
        Self { name: name.into(), group: None, detail: None, enabled: true, start }
    }

    /// The same in a group.
    #[must_use]
    pub fn in_group(self, group: Group) -> Self {
        Self { group: Some(group), ..self }
    }

    /// The same with a detail index.
    #[must_use]
    pub fn up_to_detail(self, detail: u8) -> Self {
        Self { detail: Some(detail), ..self }
    }

    pub(super) fn built_in() -> Vec<Self> {
        let effect = |component: Self, detail| component.in_group(Group::Effects).up_to_detail(detail);
        let sound = |component: Self, detail| component.in_group(Group::Sound).up_to_detail(detail);
        vec![
            Self::new("body_lean", |_| Ok(car::BodyLean::default())).up_to_detail(1),
            Self::new("wheel_blur", |_| Ok(car::wheel_blur)).up_to_detail(1),
            Self::new("dashboard", |_| Ok(dashboard::Instruments::default())),
            effect(Self::new("particles", |_| Ok(effects::spray)), 2),
            effect(Self::new("sparks", |_| Ok(effects::sparks)), 1),
            effect(Self::new("debris", |_| Ok(effects::debris)), 1),
            effect(Self::new("skid_marks", |_| Ok(effects::Marker::default())), 2),
            effect(Self::new("exhaust", |_| Ok(effects::Exhaust::default())), 1),
            sound(Self::new("engine_sound", |_| Ok(audio::EngineSound::default())), 2),
            sound(Self::new("tyre_sound", |_| Ok(audio::tyres)), 1),
            sound(Self::new("impact_sound", |_| Ok(audio::impacts)), 2),
            sound(Self::new("wind_sound", |_| Ok(audio::wind)), 0),
        ]
    }
}

impl core::fmt::Debug for Component {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Component").field("name", &self.name).finish_non_exhaustive()
    }
}

/// What a presented component reads and writes, for one car in one frame.
#[derive(Debug)]
#[non_exhaustive]
pub struct CarFrame<'a> {
    /// The world at its latest tick.
    pub world: &'a World,
    /// The car there.
    pub car: Car<'a>,
    /// The car as it will be drawn.
    pub view: &'a mut CarView,
    /// The time since the last frame.
    pub seconds: f32,
    /// All that was announced in this frame, about any car.
    pub news: &'a News,
    /// The particles and skid marks of all cars.
    pub effects: &'a mut Effects,
    pub(super) cues: &'a mut Vec<Cue>,
    pub(super) origin: math::Vec3,
}

/// Bodywork that slides along something.
pub(super) struct Scrape {
    pub(super) point: Vec3,
    /// Toward the car.
    pub(super) normal: Vec3,
    /// The car's, against what it touches.
    pub(super) velocity: Vec3,
}

impl<'a> CarFrame<'a> {
    /// This car's events that have just been predicted. Each comes once, however often its tick is simulated.
    pub fn events(&self) -> impl Iterator<Item = EventKind> + use<'a> {
        let slot = self.car.id().slot;
        self.news.events(Stage::Predicted).map(|event| event.kind).filter(move |kind| kind.car() == Some(slot))
    }

    /// Where a point of the world is drawn.
    pub fn shown(&self, point: math::Vec3) -> Vector {
        (point - self.origin).into()
    }

    /// Gives a cue at the car, unless it would be silent.
    pub fn play(&mut self, sound: Sound, volume: f32, pitch: f32) {
        if volume > 0.0 {
            let (car, position) = (self.view.id.slot, self.view.chassis.position);
            self.cues.push(Cue { sound, car, position, volume, pitch });
        }
    }

    /// The surface that a wheel skids on, and how hard, above 0 and up to 1.
    pub(super) fn skid(&self, wheel: &Wheel) -> Option<(u8, f32)> {
        let surface = wheel.surface?;
        let threshold = self.world.definitions().content().surfaces[usize::from(surface)].slip_threshold.to_f32();
        let speed = (wheel.spin * wheel.radius).to_f32().abs().max(vector(self.car.velocity()).length());
        let skid = ramp(wheel.slip.to_f32() - threshold, 0.0, FULL_SKID) * ramp(speed, SKID_SPEEDS[0], SKID_SPEEDS[1]);
        (skid > 0.0).then_some((surface, skid))
    }

    pub(super) fn scrapes(&self) -> impl Iterator<Item = Scrape> + use<'a> {
        let (world, own) = (self.world, self.car.body());
        // The chassis is drawn up to a tick behind the world, and its contacts with it.
        let (pose, chassis) = (self.car.pose(), self.view.chassis);
        world.contacts().filter(move |contact| contact.body == own || contact.other == Some(own)).map(move |contact| {
            let at = |body| {
                world.body(body).map_or(Vec3::ZERO, |body| {
                    let arm = vector(contact.point - body.pose().position);
                    vector(body.velocity()) + vector(body.angular_velocity()).cross(arm)
                })
            };
            let side = if contact.body == own { 1.0 } else { -1.0 };
            let (velocity, normal) = (at(contact.body) - contact.other.map_or(Vec3::ZERO, at), vector(contact.normal));
            let point = chassis.at(vector(pose.to_local(contact.point)));
            Scrape { point, normal: normal * side, velocity: velocity.reject_from_normalized(normal) * side }
        })
    }
}
