//! From an asset and the level's meshes to a scenario.

use crate::{RewheelGame, ScenarioAsset, Simulation};
use bevy::asset::LoadState;
use bevy::ecs::system::SystemParam;
use bevy::mesh::PrimitiveTopology;
use bevy::prelude::*;
use rewheel_core::import::{ImportError, Model, Scenario, SceneBuilder};
use rewheel_core::math::Pose;

/// Makes an entity's `Mesh3d` part of the level of each scenario that is built while it exists.
///
/// Its vertices pass through floats. Peers of a match get the host's result, so they agree; for a leaderboard, bake the
/// scenario once and ship that.
#[derive(Component, Clone, Debug, Default)]
#[require(Transform)]
#[non_exhaustive]
pub struct LevelMesh {
    /// The name of a surface; `None` for asphalt.
    pub surface: Option<String>,
}

impl LevelMesh {
    /// One with a surface, such as `grass`.
    pub fn of(surface: impl Into<String>) -> Self {
        Self { surface: Some(surface.into()) }
    }
}

/// Insert this to start a [`Simulation`], once the asset and the level's meshes have loaded. An error goes to the log.
/// Either way, the resource is then removed.
#[derive(Resource, Clone, Debug)]
pub struct StartScenario(pub Handle<ScenarioAsset>);

type LevelEntity = (NameOrEntity, &'static LevelMesh, &'static Mesh3d, &'static GlobalTransform);

/// Bakes scenarios with the game's components and the entities that have a [`LevelMesh`].
#[derive(SystemParam)]
pub struct ScenarioBuilder<'w, 's> {
    game: Res<'w, RewheelGame>,
    server: Res<'w, AssetServer>,
    scenarios: Res<'w, Assets<ScenarioAsset>>,
    meshes: Option<Res<'w, Assets<Mesh>>>,
    level: Query<'w, 's, LevelEntity>,
}

impl ScenarioBuilder<'_, '_> {
    /// `None` while the asset or a mesh is loading. The meshes stand where their `GlobalTransform`s have them.
    pub fn build(&self, handle: &Handle<ScenarioAsset>) -> Option<Result<Scenario, ImportError>> {
        let mut ids = self.level.iter().map(|(_, _, mesh, _)| mesh.id().untyped()).chain([handle.id().untyped()]);
        let is_loading = ids.any(|id| matches!(self.server.load_state(id), LoadState::Loading));
        (!is_loading).then(|| self.build_now(handle))
    }

    fn build_now(&self, handle: &Handle<ScenarioAsset>) -> Result<Scenario, ImportError> {
        let asset = self.scenarios.get(handle).ok_or_else(|| ImportError::new("the scenario's asset did not load"))?;
        let mut scene = SceneBuilder::new(asset.files.clone(), &asset.path)?;
        for (name, part, mesh, transform) in self.level.iter().sort_by_key::<Entity, _>(|entity| entity.index_u32()) {
            let name = name.to_string();
            let mesh = self.meshes.as_ref().and_then(|meshes| meshes.get(mesh));
            let model = model_of(mesh, transform).map_err(|error| error.in_file(name.as_ref()))?;
            let keys = part.surface.as_ref().map(|surface| format!("surface = {surface:?}")).unwrap_or_default();
            scene.add_mesh(&name, "mesh", Pose::IDENTITY, &keys, &model);
        }
        scene.load(&self.game.0)
    }
}

fn model_of(mesh: Option<&Mesh>, transform: &GlobalTransform) -> Result<Model, ImportError> {
    let unusable = || ImportError::new("its mesh must be a list of triangles, and keep RenderAssetUsages::MAIN_WORLD");
    let mesh = mesh.filter(|mesh| mesh.primitive_topology() == PrimitiveTopology::TriangleList).ok_or_else(unusable)?;
    let positions =
        mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok().and_then(|it| it.as_float3()).ok_or_else(unusable)?;
    let positions = Vec::from_iter(positions.iter().map(|&at| transform.transform_point(at.into()).to_array()));
    let indices = match mesh.indices() {
        Some(indices) => Vec::from_iter(indices.iter().map(|index| index as u32)),
        None => Vec::from_iter(0..positions.len() as u32),
    };
    Model::from_slices(&positions, &indices)
}

pub(crate) fn start_scenario(mut commands: Commands, start: Res<StartScenario>, builder: ScenarioBuilder) {
    let Some(built) = builder.build(&start.0) else { return };
    commands.remove_resource::<StartScenario>();
    let started = built.map_err(BevyError::from).and_then(|scenario| {
        scenario.warnings.iter().for_each(|warning| warn!("{warning}"));
        Ok(Simulation::new(&scenario)?)
    });
    match started {
        Ok(simulation) => commands.insert_resource(simulation),
        Err(error) => error!("the scenario cannot start: {error}"),
    }
}
