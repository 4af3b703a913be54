//! Where every body is and where it is going, worked out once a tick.

use crate::body::{BodyKind, BodyModel, BodyState, GRAVITY, Ghost, SettingsState};
use crate::fx;
use crate::geometry::{Bounds, Scenery};
use crate::math::{Basis, Fx, Vec3};
use crate::work::Meter;

/// One body at the start of a tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    pub(crate) basis: Basis,
    /// How far its present velocity carries it in the tick.
    pub(crate) travel: Vec3,
    /// How far its present spin turns it, about its own axes.
    pub(crate) turn: Vec3,
    /// How near something must come to its straight path to count, since it also falls and turns.
    pub(crate) margin: Fx,
    /// Around all that it may touch in the tick.
    pub(crate) bounds: Bounds,
}

impl Placement {
    pub(crate) const NOWHERE: Self =
        Self { basis: Basis::IDENTITY, travel: Vec3::ZERO, turn: Vec3::ZERO, margin: Fx::ZERO, bounds: Bounds::EMPTY };

    /// Keeps a resting contact alive while the bodies are a hair apart, in m.
    const LEAST_MARGIN: Fx = fx!(0.015);
    /// A wider margin, in m, would make contacts with things that a spinning body never meets.
    const MOST_SWING: Fx = fx!(0.5);

    #[inline]
    pub(crate) fn new(body: &BodyState, model: &BodyModel, tick: Fx) -> Self {
        let basis = body.pose.rotation.basis();
        let travel = body.velocity * tick;
        let spin = body.spin.abs();
        let arm = model.reach();
        let swing = spin.dot(Vec3::new(arm.y.max(arm.z), arm.x.max(arm.z), arm.x.max(arm.y))) * tick;
        let margin = Self::LEAST_MARGIN + GRAVITY * tick * tick + swing.min(Self::MOST_SWING);
        let centre = body.pose.position + basis.to_world(model.middle);
        let reach = basis.reach(model.half_size);
        let bounds = Bounds::swept(centre, reach + Vec3::splat(margin), travel);
        Self { basis, travel, turn: body.spin * tick, margin, bounds }
    }

    /// With a margin that is wider by so much, in m.
    pub(crate) fn widened(self, extra: Fx) -> Self {
        Self { margin: self.margin + extra, bounds: self.bounds.grown(extra, Vec3::ZERO), ..self }
    }
}

/// All that a query may meet.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub(crate) scenery: Scenery<'a>,
    pub(crate) models: &'a [BodyModel],
    pub(crate) bodies: &'a [BodyState],
    pub(crate) settings: &'a [SettingsState],
    pub(crate) placements: &'a [Placement],
    /// Whether the rules let cars touch each other.
    pub(crate) cars_touch: bool,
}

impl<'a> Scene<'a> {
    /// The meter that queries are charged to.
    #[inline]
    pub(crate) fn work(&self) -> &'a Meter {
        self.scenery.work
    }

    #[inline]
    pub(crate) fn body(&self, slot: u16) -> (&'a BodyState, &'a BodyModel, &'a Placement) {
        let body = &self.bodies[usize::from(slot)];
        (body, &self.models[usize::from(body.model)], &self.placements[usize::from(slot)])
    }

    #[inline]
    pub(crate) fn model(&self, slot: u16) -> &'a BodyModel {
        &self.models[usize::from(self.bodies[usize::from(slot)].model)]
    }

    /// In kg; zero for a platform. A game may have changed this, and the next two, from the model's.
    #[inline]
    pub(crate) fn mass(&self, slot: u16) -> Fx {
        SettingsState::find(self.settings, slot).and_then(SettingsState::mass).unwrap_or(self.model(slot).mass)
    }

    /// The layers that a body is on.
    #[inline]
    pub(crate) fn layers(&self, slot: u16) -> u16 {
        SettingsState::find(self.settings, slot).map_or(self.model(slot).material.layers, |row| row.layers)
    }

    /// The layers that a body meets.
    #[inline]
    pub(crate) fn mask(&self, slot: u16) -> u16 {
        SettingsState::find(self.settings, slot).map_or(self.model(slot).material.mask, |row| row.mask)
    }

    /// Whether one body is a car, and the other has come off it.
    pub(crate) fn is_own_debris(&self, a: u16, b: u16) -> bool {
        let [a, b] = [a, b].map(|slot| &self.bodies[usize::from(slot)]);
        a.is(BodyKind::Car) != b.is(BodyKind::Car) && (a.car, a.car_generation) == (b.car, b.car_generation)
    }

    /// Whether layers, ghosts and the rules let two bodies touch.
    pub(crate) fn may_touch(&self, a: u16, b: u16) -> bool {
        let layers_meet = self.layers(a) & self.mask(b) != 0 && self.layers(b) & self.mask(a) != 0;
        let (a, model_a, _) = self.body(a);
        let (b, model_b, _) = self.body(b);
        let apart = if a.is(BodyKind::Car) && b.is(BodyKind::Car) {
            !self.cars_touch || a.ghost != Ghost::NO || b.ghost != Ghost::NO
        } else {
            // Debris starts out inside the car that it came off.
            a.car_generation != 0 && (a.car, a.car_generation) == (b.car, b.car_generation)
        };
        !apart && layers_meet && !(model_a.is_platform() && model_b.is_platform())
    }
}
