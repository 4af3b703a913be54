//! Loadouts, saved and loaded by name.

use rewheel_core::import::LoadoutStore;
use rewheel_core::vehicle::CarDef;
use rewheel_core::view::{Loadout, Look};

fn tuned() -> Loadout {
    let mut loadout = Loadout::new(Look::for_slot(4), Default::default());
    (loadout.look.wheel_style, loadout.upgrades.engine, loadout.upgrades.ride_height_mm) = (2, 1, -10);
    loadout
}

#[test]
fn a_loadout_comes_back_as_it_was_saved_until_it_is_deleted() {
    let folder = tempfile::tempdir().unwrap();
    let (store, coupe) = (LoadoutStore::new(folder.path().join("garage")), CarDef::built_in("coupe").unwrap());
    store.save("green", &tuned()).unwrap();
    assert_eq!((store.list().unwrap(), store.load("green", &coupe).unwrap()), (vec!["green".into()], tuned()));
    assert!(store.save("../green", &tuned()).is_err());
    store.delete("green").unwrap();
    assert!(store.load("green", &coupe).unwrap_err().to_string().contains("green.json"));
}

#[test]
fn a_newer_version_a_stray_key_and_an_upgrade_that_the_car_lacks_are_named() {
    let (text, coupe) = (LoadoutStore::to_json(&tuned()), CarDef::built_in("coupe").unwrap());
    for (old, new, cause) in [
        ("\"version\": 1", "\"version\": 2", "the newest is 1"),
        ("wheel_style", "wheel_stile", "wheel_style"),
        ("\"engine\": 1", "\"engine\": 14", "upgrades.engine"),
    ] {
        let error = LoadoutStore::from_json(text.replace(old, new).as_bytes(), &coupe).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
