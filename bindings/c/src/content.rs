//! Content: from files, from text, and from an engine's own arrays.

use crate::call::*;
use rewheel_core::import::{ImportError, MemoryFiles, MeshBuilder, Model, Placement, Scenario};
use rewheel_core::world::game::Game;
use std::ffi::c_char;

/// All that a game brings to its scenarios: files, meshes and components. Wherever one is asked for, null brings nothing.
#[derive(Default)]
pub struct RwGame {
    pub(crate) components: Game,
    pub(crate) files: Option<MemoryFiles>,
    meshes: Vec<(Model, Option<String>)>,
}

/// A level with its cars, rules and drivers, baked. What is made from it does not need it afterwards.
pub struct RwScenario(pub(crate) Scenario);

pub(crate) unsafe fn components_of(game: *const RwGame) -> Game {
    game.as_ref().map(|game| game.components.clone()).unwrap_or_default()
}

impl RwGame {
    pub(crate) fn load(&self, load: impl FnOnce(&Game) -> Result<Scenario, ImportError>) -> Outcome<RwScenario> {
        let mut scenario = match &self.files {
            Some(files) => files.in_place_of_the_disk(|| load(&self.components))?,
            None => load(&self.components)?,
        };
        if !self.meshes.is_empty() {
            let (mut content, mut builder) = (scenario.definitions.content().clone(), MeshBuilder::default());
            for (model, name) in &self.meshes {
                let named = content.surfaces.iter().position(|it| name.as_ref().is_none_or(|name| it.name == *name));
                let surface = named.ok_or_else(|| invalid(format_args!("the scenario has no surface {name:?}")))?;
                builder.add(model, &Placement::default(), |_| surface as u8)?;
            }
            content.level.meshes.push(builder.finish().0);
            scenario.definitions = self.components.bake(content)?;
        }
        Ok(RwScenario(scenario))
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_game_new(out: *mut *mut RwGame) -> RwStatus {
    call(|| give(out, RwGame::default()))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_game_free(game: *mut RwGame) {
    free(game);
}

/// Adds a file in memory. Once there is one, scenarios read only these, on any thread, and nothing from the disk.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_game_add_file(
    game: *mut RwGame,
    path: *const c_char,
    bytes: *const u8,
    length: usize,
) -> RwStatus {
    call(|| {
        let (path, bytes) = (text(path)?, items(bytes, length)?);
        exclusive(game)?.files.get_or_insert_default().insert(path, bytes);
        Ok(())
    })
}

/// The files that one in memory names and that have not been added, a line each. Add those that exist, and ask again
/// about each of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_game_missing_files(
    game: *const RwGame,
    path: *const c_char,
    out: *mut *mut RwBuffer,
) -> RwStatus {
    call(|| {
        let path = text(path)?;
        let missing = shared(game)?.files.iter().flat_map(|files| files.missing_for(path));
        give_bytes(out, String::from_iter(missing.map(|path| format!("{}\n", path.display()))))
    })
}

/// Adds triangles to the level of each scenario that is loaded afterwards. `positions` has three floats for each vertex,
/// and `indices` three for each triangle, wound either way. `surface` is a name, or null for the default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_game_add_mesh(
    game: *mut RwGame,
    positions: *const f32,
    vertex_count: usize,
    indices: *const u32,
    index_count: usize,
    surface: *const c_char,
) -> RwStatus {
    call(|| {
        let model =
            Model::from_slices(items(positions.cast::<[f32; 3]>(), vertex_count)?, items(indices, index_count)?)?;
        exclusive(game)?.meshes.push((model, optional_text(surface)?.map(String::from)));
        Ok(())
    })
}

/// Reads a scenario file, and all that it names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_scenario_load(
    game: *const RwGame,
    path: *const c_char,
    out: *mut *mut RwScenario,
) -> RwStatus {
    call(|| {
        let path = text(path)?;
        give(out, game.as_ref().unwrap_or(&RwGame::default()).load(|game| Scenario::load_for(path, game))?)
    })
}

/// The same from a file's text. Paths in it are relative to the working folder.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_scenario_parse(
    game: *const RwGame,
    toml: *const c_char,
    out: *mut *mut RwScenario,
) -> RwStatus {
    call(|| {
        let toml = text(toml)?;
        give(out, game.as_ref().unwrap_or(&RwGame::default()).load(|game| Scenario::from_toml_for(toml, "", game))?)
    })
}

/// Freezes a scenario into the bytes that `rewheel bake` writes, and tells for how many ticks it runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_scenario_bake(
    scenario: *const RwScenario,
    ticks: *mut u32,
    out: *mut *mut RwBuffer,
) -> RwStatus {
    call(|| {
        let scenario = &shared(scenario)?.0;
        put(ticks, scenario.ticks)?;
        give_bytes(out, scenario.rulebook().bake())
    })
}

/// A scenario from such bytes, to play for so many ticks or to verify against. They must be the game's own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_scenario_from_baked(
    game: *const RwGame,
    bytes: *const u8,
    length: usize,
    ticks: u32,
    out: *mut *mut RwScenario,
) -> RwStatus {
    call(|| give(out, RwScenario(Scenario::from_baked(items(bytes, length)?, ticks, &components_of(game))?)))
}

/// What looked like a slip in it, a line each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_scenario_warnings(scenario: *const RwScenario, out: *mut *mut RwBuffer) -> RwStatus {
    call(|| {
        give_bytes(out, shared(scenario)?.0.warnings.iter().map(|warning| format!("{warning}\n")).collect::<String>())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_scenario_free(scenario: *mut RwScenario) {
    free(scenario);
}
