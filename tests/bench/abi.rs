//! A tick through the C ABI beside the same tick through Rust. The call goes through a pointer, so it is never inlined.
#![allow(unsafe_code, reason = "it calls the bindings as C does, with pointers to its own locals")]

use rewheel_c::*;
use rewheel_core::import::Scenario;
use rewheel_core::vehicle::Input;
use std::ffi::CString;
use std::hint::black_box;
use std::ptr::{null, null_mut};
use std::time::Instant;

const TICKS: usize = 600;
const REPEATS: usize = 40;

fn microseconds(mut step: impl FnMut()) -> f64 {
    let start = Instant::now();
    (0..TICKS).for_each(|_| step());
    start.elapsed().as_secs_f64() * 1e6 / TICKS as f64
}

fn main() {
    println!("| cars | C ABI, µs | `World::step`, µs | ratio |\n| ---: | ---: | ---: | ---: |");
    for cars in [1, 8] {
        let car = |car| format!("[[car]]\nmodel = 'sedan'\nposition = [{}, 0, 0]\n", 200 * car);
        let text = format!("physics = 2\n[[plane]]\n{}", String::from_iter((0..cars).map(car)));
        let (scenario, text) = (Scenario::from_toml(&text, ".").unwrap(), CString::new(text).unwrap());
        let inputs = vec![Input { throttle: 90, steer: 9000, ..Input::default() }; cars];
        let (step, mut loaded, mut best) =
            (black_box(rw_simulation_step as unsafe extern "C" fn(_, _, _) -> _), null_mut(), [f64::MAX; 2]);
        assert_eq!(unsafe { rw_scenario_parse(null(), text.as_ptr(), &mut loaded) }, RwStatus::Ok);
        for _ in 0..REPEATS {
            let (mut world, mut simulation) = (scenario.world().unwrap(), null_mut());
            let mut info: RwWorldInfo = unsafe { std::mem::zeroed() };
            info.size = size_of::<RwWorldInfo>() as u32;
            unsafe {
                rw_simulation_new(loaded, &mut simulation);
                best[0] = best[0].min(microseconds(|| _ = step(simulation, inputs.as_ptr().cast(), cars)));
                rw_world_info(rw_simulation_world(simulation), &mut info);
                rw_simulation_free(simulation);
            }
            best[1] = best[1].min(microseconds(|| world.step(&inputs, &[])));
            assert_eq!(info.checksum, world.checksum().0);
        }
        println!("| {cars} | {:.2} | {:.2} | {:.3} |", best[0], best[1], best[0] / best[1]);
    }
}
