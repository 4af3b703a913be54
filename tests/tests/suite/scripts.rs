//! Scripted drivers.

use crate::circuit::{Entries, Race, model};
use rewheel_core::drivers::{Driver, Script};
use rewheel_core::fx;
use rewheel_core::math::{Fx, Pose};
use rewheel_core::vehicle::{Buttons, CarDef, Gear, GearboxMode, Input};
use serde_json::{Value, from_value, json};

fn scripted(def: CarDef, entries: Value) -> Race {
    let script = Script::new(from_value(entries).unwrap(), 60).unwrap();
    assert_eq!(postcard::from_bytes::<Script>(&postcard::to_allocvec(&script).unwrap()).unwrap(), script);
    Entries::on_a_plane(None).car(def, Pose::IDENTITY, Driver::Script(script)).start()
}

fn inputs(entries: Value, seconds: i32) -> Vec<Input> {
    let mut inputs = Vec::new();
    scripted(model("sedan"), entries).watch(seconds, |race| inputs.push(race.inputs[0]));
    inputs
}

#[test]
fn controls_hold_and_buttons_act_once_whatever_the_entries_order() {
    let script = json!([{ "at": 1, "gear": 2, "repair": true }, { "at": 0.5, "throttle": 1, "gear": "n" }]);
    let inputs = inputs(script, 2);
    assert_eq!([29, 30, 119].map(|tick| inputs[tick].throttle), [0, 255, 255]);
    assert_eq!([59, 119].map(|tick| Gear::from_code(inputs[tick].gear)), [Some(Gear::Neutral), Some(Gear::Number(2))]);
    assert_eq!([59, 60, 61].map(|tick| inputs[tick].buttons), [Buttons::NONE, Buttons::REPAIR, Buttons::NONE]);
}

#[test]
fn a_ramp_is_even_and_the_next_takes_over_from_where_it_is() {
    let inputs = inputs(json!([{ "at": 0, "steer": 1, "ramp": 2 }, { "at": 1, "steer": -0.5, "ramp": 1 }]), 3);
    for (tick, input) in inputs.iter().enumerate() {
        let time = (tick as f64 + 0.5) / 60.0;
        let expected = (time / 2.0).min(1.5 - time).max(-0.5);
        assert!((f64::from(input.steer) / 32767.0 - expected).abs() < 1e-4, "tick {tick}");
    }
}

#[test]
fn cruise_holds_its_speed_forward_and_backward_until_a_pedal_is_set() {
    let script = json!([
        { "at": 0, "cruise": 15 }, { "at": 40, "cruise": 6 }, { "at": 70, "cruise": 0 },
        { "at": 75, "gear": "R", "cruise": 2 }, { "at": 100, "brake": 0.2 },
    ]);
    for name in ["coupe", "truck"] {
        let mut race = scripted(model(name), script.clone());
        for (seconds, speed) in [(40, 15), (30, 6), (5, 0), (25, -2)] {
            race.run(seconds);
            assert!((race.car(0).speed() - Fx::from_int(speed)).abs() < fx!(0.15), "{name}: {}", race.car(0).speed());
        }
        race.run(1);
        assert_eq!((race.inputs[0].throttle, race.inputs[0].brake), (0, 51));
    }
}

#[test]
fn cruising_at_zero_does_not_reverse_an_automatic() {
    let mut def = model("sedan");
    def.gearbox.mode = GearboxMode::Automatic;
    let mut race = scripted(def, json!([{ "at": 0.05, "cruise": 0 }]));
    race.run(3);
    assert!(race.car(0).speed().abs() < fx!(0.01));
}

#[test]
fn a_bad_entry_names_its_key() {
    let fault = |entry: Value| Script::new(from_value(json!([{}, entry])).unwrap(), 60).unwrap_err().path;
    assert_eq!(fault(json!({ "steer": 2 })), "script[1].steer");
    assert_eq!(fault(json!({ "at": -1 })), "script[1].at");
    assert_eq!(fault(json!({ "cruise": 5, "brake": 1 })), "script[1].cruise");
}
