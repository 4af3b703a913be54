//! Stepping, saving and recording.

use crate::call::*;
use crate::{RwCarId, RwInput, RwNews, RwScenario, RwWorld, body_in, car_in, lend_world};
use rewheel_core::runner::{Runner, Saved};
use rewheel_core::world::{Command, Snapshot, World};
use std::ffi::c_char;

/// A scenario being played on this machine alone, or under a game's own rollback.
pub struct RwSimulation {
    runner: Runner,
    news: RwNews,
}

/// A simulation at one tick, with the memory of its drivers.
pub struct RwSaved(Saved);

/// Reads a command's JSON, and checks that what it acts on exists.
pub(crate) unsafe fn command_for(world: &World, json: *const c_char) -> Outcome<Command> {
    let command: Command =
        serde_json::from_str(text(json)?).map_err(|error| invalid(format_args!("the command: {error}")))?;
    command.car().map(|car| car_in(world, RwCarId::from(car))).transpose()?;
    // A join that names no body is queued, and refused by the step.
    if let Some(body) = command.body().filter(|_| !matches!(command, Command::Join(_))) {
        body_in(world, body.into())?;
    }
    Ok(command)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_simulation_new(scenario: *const RwScenario, out: *mut *mut RwSimulation) -> RwStatus {
    call(|| give(out, RwSimulation { runner: Runner::new(&shared(scenario)?.0)?, news: RwNews::default() }))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_simulation_free(simulation: *mut RwSimulation) {
    free(simulation);
}

/// Its world; null for null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_simulation_world(simulation: *const RwSimulation) -> *const RwWorld {
    lend_world(simulation.as_ref().map(|it| it.runner.world()))
}

/// 1 once the scenario's time is up or its race is over, and for null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_simulation_is_over(simulation: *const RwSimulation) -> u32 {
    simulation.as_ref().is_none_or(|it| it.runner.is_over()).into()
}

/// Advances one tick. `inputs` are by seat, and past the seats by car slot; the scenario's scripts and AI drive their own cars.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_simulation_step(
    simulation: *mut RwSimulation,
    inputs: *const RwInput,
    count: usize,
) -> RwStatus {
    call(|| {
        exclusive(simulation)?.runner.step(bytemuck::cast_slice(items(inputs, count)?));
        Ok(())
    })
}

/// Gives a command with the next step, such as `{"repair": {"slot": 0, "generation": 1}}`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_simulation_command(simulation: *mut RwSimulation, json: *const c_char) -> RwStatus {
    call(|| {
        let runner = &mut exclusive(simulation)?.runner;
        command_for(runner.world(), json).map(|command| runner.command(command))
    })
}

/// Holds back the confirmation of events for as many ticks as the game may roll back. It is 0 at first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_simulation_set_rollback_window(simulation: *mut RwSimulation, ticks: u32) -> RwStatus {
    call(|| exclusive(simulation).map(|it| it.runner.set_rollback_window(ticks)))
}

/// Takes what has been announced since the last call. Call it once a frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_simulation_take_news(simulation: *mut RwSimulation, out: *mut *const RwNews) -> RwStatus {
    call(|| {
        let it = exclusive(simulation)?;
        put(out, &raw const it.news).map(|()| it.news = RwNews(it.runner.take_news()))
    })
}

/// An empty place to save into, again and again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_saved_new(out: *mut *mut RwSaved) -> RwStatus {
    call(|| give(out, RwSaved(Saved::default())))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_saved_free(saved: *mut RwSaved) {
    free(saved);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_simulation_save(simulation: *const RwSimulation, saved: *mut RwSaved) -> RwStatus {
    call(|| {
        shared(simulation)?.runner.save_into(&mut exclusive(saved)?.0);
        Ok(())
    })
}

/// Goes back to a saved tick. A recording is cut back with it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_simulation_restore(simulation: *mut RwSimulation, saved: *const RwSaved) -> RwStatus {
    call(|| Ok(exclusive(simulation)?.runner.restore(&shared(saved)?.0)?))
}

/// Goes to the state that `rw_world_snapshot` gave. The drivers keep their memory, and a recording begins anew.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_simulation_load_snapshot(
    simulation: *mut RwSimulation,
    bytes: *const u8,
    length: usize,
) -> RwStatus {
    call(|| {
        let runner = &mut exclusive(simulation)?.runner;
        let snapshot = Snapshot::from_bytes(items(bytes, length)?, runner.world().definitions())?;
        Ok(runner.jump(|world| world.restore(&snapshot))?)
    })
}

/// Begins a recording at this tick, in place of any other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_simulation_record(simulation: *mut RwSimulation) -> RwStatus {
    call(|| exclusive(simulation).map(|it| it.runner.record()))
}

/// The recording so far, as a whole `.rwr` file. Unless `thin` is 0, it leaves the content out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_simulation_recording(
    simulation: *const RwSimulation,
    thin: u32,
    out: *mut *mut RwBuffer,
) -> RwStatus {
    call(|| {
        let recording = shared(simulation)?.runner.recording(thin != 0);
        give_bytes(out, recording.ok_or_else(|| invalid("nothing is recorded; call rw_simulation_record first"))?)
    })
}
