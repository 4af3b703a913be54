//! The ride of [`sprung_car`] in floats and very short steps: heave, pitch, roll and four hubs. It is written the usual
//! way, with a sprung body and separate wheels, and shares no step with the product.

use super::{TYRE_SPRING, WHEEL_MASS, rest_load};
use rewheel_tests::PLAIN;

const STEP: f64 = 1.0 / 6000.0;
const TYRE_DAMPER: f64 = 0.001 * TYRE_SPRING;
const BLOW_OFF: f64 = 3.0;

/// The whole car's rise in m, and its pitch and roll in degrees, at one tick.
#[derive(Clone, Copy, Debug)]
pub struct Attitude {
    pub rise: f64,
    pub pitch_deg: f64,
    pub roll_deg: f64,
}

/// How far a profile lifts a disc whose hub is at `z`.
fn lift(height: impl Fn(f64) -> f64, z: f64) -> f64 {
    let radius = PLAIN.wheel_radius;
    let touch = |ahead: f64| height(z + ahead) + (radius * radius - ahead * ahead).sqrt() - radius;
    (-90..=90).map(|step| touch(f64::from(step) * 0.002)).fold(f64::MIN, f64::max)
}

/// The car's attitude 60 times a second, from `start` at a steady speed over the ground `height(x, z)`.
pub fn ride(height: impl Fn(f64, f64) -> f64, start: f64, speed: f64, seconds: f64) -> Vec<Attitude> {
    let places = [0, 1, 2, 3].map(|wheel| (PLAIN.track * [0.5, -0.5][wheel % 2], PLAIN.offsets[wheel / 2]));
    // The body without its wheels has its own centre of mass, a little off the whole car's.
    let mass = PLAIN.mass - 4.0 * WHEEL_MASS;
    let centre = -places.iter().map(|place| place.1 * WHEEL_MASS).sum::<f64>() / mass;
    let wheels_inertia =
        |arm: fn(&(f64, f64)) -> f64| places.iter().map(|place| WHEEL_MASS * arm(place).powi(2)).sum::<f64>();
    let inertia = [
        mass,
        PLAIN.inertia[0] - wheels_inertia(|place| place.1) - mass * centre * centre,
        PLAIN.inertia[2] - wheels_inertia(|place| place.0),
    ];
    let levers = places.map(|(x, z)| [1.0, z - centre, x]);
    let at_mount = |wheel: usize, body: [f64; 3]| (0..3).map(|mode| levers[wheel][mode] * body[mode]).sum::<f64>();

    let (mut body, mut body_speed, mut hubs, mut hub_speeds, mut last_lift) =
        ([0.0; 3], [0.0; 3], [0.0; 4], [0.0; 4], [0.0; 4]);
    let mut attitudes = Vec::new();
    for step in 0..(seconds / STEP) as usize {
        if step % 100 == 0 {
            let [rise, pitch, roll] = body;
            attitudes.push(Attitude {
                rise: rise - pitch * centre,
                pitch_deg: f64::to_degrees(pitch),
                roll_deg: f64::to_degrees(roll),
            });
        }
        let travels = [0, 1, 2, 3].map(|wheel| hubs[wheel] - at_mount(wheel, body));
        let rates = [0, 1, 2, 3].map(|wheel| hub_speeds[wheel] - at_mount(wheel, body_speed));
        for (wheel, (x, z)) in places.into_iter().enumerate() {
            let axle = wheel / 2;
            let ground = lift(|z| height(x, z), start + z + speed * STEP * step as f64);
            let squashing = (ground - last_lift[wheel]) / STEP - hub_speeds[wheel];
            last_lift[wheel] = ground;
            let pressed = rest_load(axle) + TYRE_SPRING * (ground - hubs[wheel]);
            let tyre = if pressed > 0.0 { (pressed + TYRE_DAMPER * squashing).max(0.0) } else { 0.0 };
            let bar = PLAIN.anti_roll[axle] / PLAIN.track.powi(2) * (travels[wheel] - travels[wheel ^ 1]);
            let suspension =
                PLAIN.springs[axle] * travels[wheel] + bar + PLAIN.dampers[axle] * rates[wheel].min(BLOW_OFF);
            hub_speeds[wheel] += (tyre - rest_load(axle) - suspension) / WHEEL_MASS * STEP;
            for mode in 0..3 {
                body_speed[mode] += suspension * levers[wheel][mode] / inertia[mode] * STEP;
            }
        }
        (0..4).for_each(|wheel| hubs[wheel] += hub_speeds[wheel] * STEP);
        (0..3).for_each(|mode| body[mode] += body_speed[mode] * STEP);
    }
    attitudes
}
