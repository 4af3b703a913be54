//! One frame's worth of everything that is drawn and heard.

use super::motion::{Moment, Motion};
use super::space::{Vector, vector};
use super::switches::{Switches, check_name, names};
use super::{BodyView, CarFrame, CarView, Component, Cue, Effects, Line, Look, Presented, Profile};
use crate::Invalid;
use crate::body::{BodyId, BodyKind};
use crate::events::{News, Stage};
use crate::math;
use crate::vehicle::Switch;
use crate::world::{Car, EventKind, World};
use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use glam::{Quat, Vec3};

/// A longer frame counts as this long, in s, so that a hitch does not empty a cloud of particles at once.
const LONGEST_FRAME: f32 = 0.25;

enum Part {
    Unstarted,
    Started(Box<dyn Presented>),
    Refused,
}

/// What the game has chosen for a slot. It outlasts the car, which a rollback may take away for a moment.
#[derive(Default)]
struct Choices {
    profile: Option<Arc<Profile>>,
    switches: BTreeMap<String, bool>,
    look: Option<Look>,
}

struct Shown {
    view: CarView,
    /// One for each component.
    parts: Vec<Part>,
}

/// Derives what to draw and play from a world. It only ever reads the world.
///
/// Call [`update`](Self::update) once a frame, and read the rest.
pub struct Presenter {
    /// The particles and skid marks of all cars.
    pub effects: Effects,
    /// Where the camera is, for levels of detail. With `None`, every car is at level 0.
    pub eye: Option<Vector>,
    pub(super) origin: math::Vec3,
    components: Vec<Component>,
    profile: Profile,
    choices: BTreeMap<u16, Choices>,
    motions: Vec<Option<Motion>>,
    cars: Vec<Option<Shown>>,
    bodies: Vec<BodyView>,
    cues: Vec<Cue>,
    refusals: Vec<Invalid>,
}

impl Default for Presenter {
    fn default() -> Self {
        Self::around(math::Vec3::ZERO)
    }
}

impl Presenter {
    /// A presenter that subtracts `origin` from every place before it becomes a float. At 100 km from the origin a
    /// float has steps of 8 mm, which show.
    pub fn around(origin: math::Vec3) -> Self {
        Self {
            effects: Effects::default(),
            eye: None,
            origin,
            components: Component::built_in(),
            profile: Profile::default(),
            choices: BTreeMap::new(),
            motions: Vec::new(),
            cars: Vec::new(),
            bodies: Vec::new(),
            cues: Vec::new(),
            refusals: Vec::new(),
        }
    }

    /// Makes a frame. `news` is what has happened since the last one. `fraction`, from 0 to 1, is how far the clock has
    /// run toward the next tick, and `seconds` is the world's time since the last frame: 0 while it is paused.
    pub fn update(&mut self, world: &World, news: &News, fraction: f32, seconds: f32) {
        let within = |value: f32, most: f32| if value > 0.0 { value.min(most) } else { 0.0 };
        let moment = Moment {
            tick: world.tick(),
            fraction: within(fraction, 1.0),
            step: f32::from(world.definitions().content().tick_rate).recip(),
            seconds: within(seconds, LONGEST_FRAME),
            rolled_back: news.rolled_back,
        };
        self.refusals.clear();
        self.cues.clear();
        self.bodies.clear();
        self.effects.age(moment.seconds);
        self.forget_replaced_cars(world);
        self.forget_teleported_props(news);
        for body in world.bodies().filter(|body| !body.is_taken_out()) {
            let slot = usize::from(body.id().slot);
            self.motions.resize(self.motions.len().max(slot + 1), None);
            let car = body.car().filter(|_| body.kind() == BodyKind::Car).and_then(|car| world.car(car.slot.into()));
            let jumped = car.is_some_and(|car| self.has_jumped(&car, news));
            let mut motion = Motion::new(&body, self.origin, &moment);
            if let Some(last) = self.motions[slot].filter(|last| last.id == body.id() && !jumped) {
                motion.follow(&last, &moment);
            }
            self.motions[slot] = Some(motion);
            let shown = motion.shown();
            if let Some(car) = car {
                let entry = &mut self.cars[usize::from(car.id().slot)];
                let view = &mut entry.get_or_insert_with(|| Shown { view: CarView::new(&car), parts: Vec::new() }).view;
                view.jumped = jumped;
                view.place(&car, shown, &moment);
                self.run_components(world, car, news, moment.seconds);
            } else {
                let transform = shown.then(vector(body.pose().to_local(body.origin().position)), Quat::IDENTITY);
                self.bodies.push(BodyView { id: body.id(), kind: body.kind(), transform });
            }
        }
    }

    /// Forgets motion and effects, but no settings. Call it after a seek, or on changing to another world.
    pub fn reset(&mut self) {
        self.effects.clear();
        self.motions.clear();
        self.cars.clear();
    }

    /// Drops the view of each slot whose car has gone or been swapped.
    fn forget_replaced_cars(&mut self, world: &World) {
        self.cars.resize_with(world.car_slots(), || None);
        for (slot, shown) in self.cars.iter_mut().enumerate() {
            let car = world
                .car(slot)
                .filter(|car| !car.is_taken_out())
                .map(|car| (car.id(), car.model(), car.wheels().len()));
            shown.take_if(|Shown { view, .. }| car != Some((view.id, view.model, view.wheels.len())));
        }
    }

    /// Drops their motion, so that they jump instead of gliding to their new place.
    fn forget_teleported_props(&mut self, news: &News) {
        for event in news.events(Stage::Predicted) {
            if let EventKind::PropTeleported { body } = event.kind
                && let Some(motion) = self.motions.get_mut(usize::from(body.slot))
            {
                *motion = None;
            }
        }
    }

    fn has_jumped(&self, car: &Car<'_>, news: &News) -> bool {
        let is_moved = |slot: u16| slot == car.id().slot || car.towed_by() == Some(slot.into());
        self.cars[usize::from(car.id().slot)].is_none()
            || news.events(Stage::Predicted).any(|event| {
                matches!(event.kind, EventKind::Respawned { car } | EventKind::Teleported { car } if is_moved(car))
            })
    }

    fn run_components(&mut self, world: &World, car: Car<'_>, news: &News, seconds: f32) {
        let slot = car.id().slot;
        let Some(Shown { view, parts }) = &mut self.cars[usize::from(slot)] else { return };
        let choices = self.choices.entry(slot).or_default();
        let switches = choices.over(&self.profile);
        let distance = self.eye.map_or(0.0, |eye| Vec3::from(eye).distance(view.chassis.place()));
        let level = switches.profile.level(distance);
        (view.detail, view.look) = (level, choices.look.unwrap_or_else(|| Look::for_slot(slot)));
        parts.resize_with(self.components.len(), || Part::Unstarted);
        let (effects, cues) = (&mut self.effects, &mut self.cues);
        let mut frame = CarFrame { world, car, view, seconds, news, effects, cues, origin: self.origin };
        for (component, part) in
            self.components.iter().zip(parts).filter(|(component, _)| switches.runs(component, level))
        {
            if matches!(part, Part::Unstarted) {
                *part = (component.start)(&car).map(Part::Started).unwrap_or_else(|error| {
                    self.refusals.push(error.within(format_args!("car[{slot}].{}", component.name)));
                    Part::Refused
                });
            }
            if let Part::Started(part) = part {
                part.frame(&mut frame);
            }
        }
        frame.view.dress(&car);
    }

    /// Every car, by slot, but for those that are out of the world.
    pub fn cars(&self) -> impl Iterator<Item = &CarView> {
        self.cars.iter().flatten().map(|shown| &shown.view)
    }

    /// The car in a slot.
    pub fn car(&self, slot: usize) -> Option<&CarView> {
        self.cars.get(slot)?.as_ref().map(|shown| &shown.view)
    }

    /// Props and debris.
    pub fn bodies(&self) -> &[BodyView] {
        &self.bodies
    }

    /// All that is shown of the world that it was last given, in the order of [`cars`](Self::cars) and then of
    /// [`bodies`](Self::bodies): each body's id, with a car's slot and model. An engine's nodes change when this does.
    pub fn shown<'a>(&'a self, world: &'a World) -> impl Iterator<Item = (BodyId, Option<(u16, u16)>)> + 'a {
        let cars =
            self.cars().filter_map(|it| Some((world.car(it.id.slot.into())?.body(), Some((it.id.slot, it.model)))));
        cars.chain(self.bodies.iter().map(|body| (body.id, None)))
    }

    /// What sounds in this frame.
    pub fn cues(&self) -> &[Cue] {
        &self.cues
    }

    /// Why a component refused a car in this frame, as `car[1].horn.nitrous is missing`. Each comes once.
    pub fn refusals(&self) -> &[Invalid] {
        &self.refusals
    }

    /// Collision shapes, contacts and tyre forces at the world's latest tick, and the components' own lines.
    pub fn debug_lines(&self, world: &World) -> Vec<Line> {
        let mut lines = super::debug::of_world(world, self.origin);
        for Shown { view, parts } in self.cars.iter().flatten() {
            let switches = self.choices[&view.id.slot].over(&self.profile);
            for (component, part) in self.components.iter().zip(parts) {
                if let (Part::Started(part), true) = (part, switches.runs(component, view.detail)) {
                    part.debug(view, &mut lines);
                }
            }
        }
        lines
    }

    /// Adds a game's own component. It runs after those before it, and needs a name of its own.
    pub fn add(&mut self, component: Component) -> Result<(), Invalid> {
        if self.names().any(|name| name == component.name) {
            return Err(Invalid::new("name", format!("is {:?}, which is taken; choose another", component.name)));
        }
        self.components.push(component);
        Ok(())
    }

    /// The names of all groups and components.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        names(&self.components)
    }

    /// Sets the profile of every car that has none of its own.
    pub fn set_profile(&mut self, profile: Profile) -> Result<(), Invalid> {
        profile.validate(&self.components).map(|()| self.profile = profile)
    }

    /// Gives the cars in some slots a profile of their own.
    pub fn share_profile(&mut self, profile: Profile, slots: impl IntoIterator<Item = u16>) -> Result<(), Invalid> {
        profile.validate(&self.components)?;
        let profile = Arc::new(profile);
        slots.into_iter().for_each(|slot| self.choices.entry(slot).or_default().profile = Some(profile.clone()));
        Ok(())
    }

    /// Switches a component or group of the car in one slot, over what its profile says.
    pub fn switch(&mut self, slot: u16, name: &str, switch: Switch) -> Result<(), Invalid> {
        check_name("switch", name, self.names())?;
        let usually = self.components.iter().all(|component| component.name != name || component.enabled);
        let choices = self.choices.entry(slot).or_default();
        let is_on = choices.over(&self.profile).is_on(name, usually);
        match switch {
            Switch::Reset => choices.switches.remove(name),
            _ => choices.switches.insert(name.into(), switch == Switch::Enable || switch == Switch::Toggle && !is_on),
        };
        Ok(())
    }

    /// Whether a component or group is on for a slot, and its group too. Distance does not come into it.
    pub fn is_enabled(&self, slot: u16, name: &str) -> bool {
        let none = Choices::default();
        let switches = self.choices.get(&slot).unwrap_or(&none).over(&self.profile);
        match self.components.iter().find(|component| component.name == name) {
            Some(component) => switches.is_enabled(component),
            None => self.names().any(|known| known == name) && switches.is_on(name, true),
        }
    }

    /// Sets the paint and trim of the car in a slot. Until then, it has [`Look::for_slot`].
    pub fn set_look(&mut self, slot: u16, look: Look) {
        self.choices.entry(slot).or_default().look = Some(look);
    }
}

impl Choices {
    fn over<'a>(&'a self, usual: &'a Profile) -> Switches<'a> {
        Switches { own: &self.switches, profile: self.profile.as_deref().unwrap_or(usual) }
    }
}

impl core::fmt::Debug for Presenter {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Presenter").field("components", &self.components).finish_non_exhaustive()
    }
}
