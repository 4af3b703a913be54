//! A world's cars, presets and surfaces, baked.

use super::components::Overrides;
use super::preset::PresetModel;
use super::upgrades::Fitted;
use super::{
    AxleModel, BakeWheels, Behavior, CarDef, CarModel, CarState, Components, Preset, Setup, Surface, TyreModel,
    Upgrades,
};
use crate::Invalid;
use crate::body::BodyModel;
use alloc::vec::Vec;

/// All the cars, presets and surfaces of a world, baked.
#[derive(Clone, Debug)]
pub(crate) struct Catalogue {
    pub(crate) cars: Vec<CarModel>,
    /// The content's, then one that changes nothing.
    presets: Vec<PresetModel>,
    pub(crate) surfaces: Vec<Surface>,
    /// Whether any of the cars can be towed.
    pub(crate) has_trailers: bool,
    /// Whether any of them feels the wake of others.
    pub(crate) has_slipstream: bool,
}

impl Catalogue {
    pub(crate) fn new(
        (cars, presets, surfaces): (&[CarDef], &[Preset], &[Surface]),
        tick_rate: u16,
        bodies: &mut Vec<BodyModel>,
        bake_wheels: BakeWheels,
    ) -> Result<Self, Invalid> {
        Invalid::each("surfaces", surfaces, Surface::check_ranges)?;
        Invalid::range("presets.len", presets.len(), 1, Preset::MAX_COUNT, "")?;
        let mut presets = Invalid::collect("presets", presets, Preset::bake)?;
        presets.push(Preset::default().bake()?);
        let cars = Invalid::collect("cars", cars, |car| CarModel::new(car, tick_rate, &presets, bodies, bake_wheels))?;
        let has_trailers = cars.iter().any(|car| car.def.coupling.is_some());
        let has_slipstream = cars.iter().any(|car| car.def.aero.slipstream.is_positive());
        Ok(Self {
            cars,
            presets,
            has_trailers,
            has_slipstream,
            surfaces: surfaces.iter().map(Surface::simulated).collect(),
        })
    }

    /// Lays a car's switches over its definition's, and those over its preset's.
    #[inline]
    pub(crate) fn setup(&self, car: &CarState, world_preset: u8) -> Setup<'_> {
        let preset_index = match Behavior::from_code(car.behavior) {
            Behavior::World => world_preset.into(),
            Behavior::Ignore => self.presets.len() - 1,
            Behavior::Own(preset) => preset.into(),
        };
        let (model, preset) = (&self.cars[usize::from(car.model)], &self.presets[preset_index]);
        let def = &model.def;
        let has_aids = preset.enables != Components::NONE;
        let usual = Components::USUAL | preset.enables | model.brings[usize::from(has_aids)];
        let by_definition = Overrides { enabled: def.enable, disabled: def.disable }.over(usual);
        let switches = car.switches.over(by_definition);
        let upgraded = car.upgrades != Upgrades::default() && switches.contains(Components::UPGRADES);
        let fitted = if upgraded { def.upgrades.fit(&car.upgrades) } else { Fitted::NOTHING };
        Setup { def, model, preset, preset_index, switches, running: switches.running().without(model.lacks), fitted }
    }

    /// The tyre on one axle of a car under a preset.
    #[inline]
    pub(crate) fn tyre<'a>(&'a self, axle: &'a AxleModel, preset: usize) -> &'a TyreModel {
        self.presets[preset].tyre(axle)
    }
}
