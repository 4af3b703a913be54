//! The smallest loop: one car on a plane, for five seconds.

use rewheel_core::import::Scenario;
use rewheel_core::vehicle::Input;

fn main() -> anyhow::Result<()> {
    let mut world = Scenario::from_toml("physics = 2\n[[plane]]\n[[car]]\nmodel = 'coupe'", ".")?.world()?;
    while world.tick() < 300 {
        world.step(&[Input { throttle: 255, steer: 2000, ..Input::default() }], &[]);
    }
    for car in world.cars() {
        println!("{:.1} m/s in gear {}", car.speed().to_f64(), car.gear());
    }
    println!("checksum {}, on every machine", world.checksum());
    Ok(())
}
