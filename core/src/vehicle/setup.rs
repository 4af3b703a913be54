//! One car as it is set up now. Each system adds the methods that are its own.

use super::preset::PresetModel;
use super::upgrades::Fitted;
use super::{CarDef, CarModel, Components, TyreModel};
use crate::math::{Fx, Vec3};

/// One car as its definition, preset, switches and upgrades make it now.
#[derive(Clone, Copy)]
pub(crate) struct Setup<'a> {
    pub(crate) def: &'a CarDef,
    pub(crate) model: &'a CarModel,
    pub(crate) preset: &'a PresetModel,
    pub(crate) preset_index: usize,
    /// The switches that are on, whatever their groups are.
    pub(crate) switches: Components,
    /// The components that run.
    pub(crate) running: Components,
    pub(crate) fitted: Fitted,
}

impl<'a> Setup<'a> {
    #[inline]
    pub(crate) fn tyre(&self, axle: usize) -> &'a TyreModel {
        self.preset.tyre(&self.model.axles[axle])
    }

    #[inline]
    pub(crate) fn anti_roll(&self, axle: usize) -> Fx {
        if self.running.contains(Components::ANTI_ROLL) { self.model.bars[self.preset_index][axle] } else { Fx::ZERO }
    }

    /// A wheel's hub at rest, from the centre of mass.
    #[inline]
    pub(crate) fn hub(&self, wheel: usize) -> Vec3 {
        let hub = self.model.mounts[wheel].hub;
        Vec3 { y: hub.y - self.fitted.lift, ..hub }
    }

    /// A wheel's radius.
    #[inline]
    pub(crate) fn radius(&self, wheel: usize, flat: bool) -> Fx {
        let mount = &self.model.mounts[wheel];
        let axle = &self.def.axle[mount.axle];
        let radius = axle.wheel_radius * self.fitted.wheels.radius;
        if flat { radius * axle.flat_radius[mount.side.index()] } else { radius }
    }

    /// A wheel's load at rest, in m/s².
    pub(crate) fn rest_load(&self, wheel: usize) -> Fx {
        self.model.axles[self.model.mounts[wheel].axle].rest_load
    }

    /// The height of the centre of mass above level ground at rest.
    pub(crate) fn rest_height(&self) -> Fx {
        self.radius(0, false) - self.hub(0).y
    }
}
