//! Baking an engine's scene into a scenario.

use crate::call::*;
use crate::{RwGame, RwPose, RwScenario};
use rewheel_core::import::{Model, SceneBuilder};
use std::ffi::c_char;

/// A scenario to which an engine adds its nodes, each as one table.
pub struct RwScene(SceneBuilder);

/// Begins with the scenario at `path` among the game's files in memory. It may be as short as "physics = 2".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_scene_new(game: *const RwGame, path: *const c_char, out: *mut *mut RwScene) -> RwStatus {
    call(|| give(out, RwScene(SceneBuilder::new(shared(game)?.files.clone().unwrap_or_default(), text(path)?)?)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_scene_free(scene: *mut RwScene) {
    free(scene);
}

/// Adds a file that a table can name, such as a terrain's heights.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_scene_add_file(
    scene: *mut RwScene,
    path: *const c_char,
    bytes: *const u8,
    length: usize,
) -> RwStatus {
    call(|| {
        exclusive(scene)?.0.files_mut().insert(text(path)?, items(bytes, length)?);
        Ok(())
    })
}

/// Adds a table to a list, such as "car" or "box". `keys` are its keys as TOML, but for those of the pose. Errors and
/// warnings about it begin with `node`. Unless `index_count` is 0, it gets a `file` with these triangles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_scene_add(
    scene: *mut RwScene,
    node: *const c_char,
    list: *const c_char,
    pose: RwPose,
    keys: *const c_char,
    positions: *const f32,
    vertex_count: usize,
    indices: *const u32,
    index_count: usize,
) -> RwStatus {
    call(|| {
        let (scene, node) = (&mut exclusive(scene)?.0, text(node)?);
        let (list, keys) = (text(list)?, text(keys)?);
        let at_node = |problem| invalid(format_args!("{node}: {problem}"));
        let pose = pose.fixed().map_err(|error| at_node(error.1))?;
        if index_count == 0 {
            scene.add(node, list, pose, keys);
        } else {
            let mesh =
                Model::from_slices(items(positions.cast::<[f32; 3]>(), vertex_count)?, items(indices, index_count)?);
            scene.add_mesh(node, list, pose, keys, &mesh.map_err(|error| at_node(error.to_string()))?);
        }
        Ok(())
    })
}

/// Loads it, with the game's components and meshes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_scene_load(
    scene: *const RwScene,
    game: *const RwGame,
    out: *mut *mut RwScenario,
) -> RwStatus {
    call(|| {
        let scene = &shared(scene)?.0;
        give(out, game.as_ref().unwrap_or(&RwGame::default()).load(|components| scene.load(components))?)
    })
}
