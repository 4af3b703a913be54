use super::{ASPHALT, Show, crash, model, on};
use rewheel_core::Invalid;
use rewheel_core::vehicle::Switch;
use rewheel_core::view::{Camera, CarFrame, Component, Group, Look, ParticleKind, Profile, Sound};
use rewheel_tests::{Pedals, at, controls};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

#[test]
fn no_presentation_setting_changes_a_checksum() {
    let (scene, input) = (crash(25.0), controls().handbrake(1.0).steer(0.3));
    let unseen = scene.drive().hold(1.0, input).world.checksum();
    let names: Vec<String> = Show::of(&scene).presenter.names().map(Into::into).collect();
    for (index, name) in names.iter().enumerate() {
        let (mut show, mut camera) = (Show::of(&scene), Camera::default());
        show.presenter.switch(0, name, Switch::Disable).unwrap();
        show.presenter.set_look(0, Look::for_slot(index as u16));
        show.presenter.eye = Some([index as f32 * 30.0, 0.0, 0.0].into());
        for _ in 0..60 {
            show.step(input, &[]);
            camera.mode = camera.mode.next();
            camera.follow(&show.presenter, &show.world, 0, 0.01).unwrap();
        }
        assert_eq!(show.world.checksum(), unseen, "without {name}");
    }
}

#[test]
fn a_group_silences_its_members_and_brings_back_those_that_were_on() {
    let (mut show, skid) = (Show::of(&on(ASPHALT, "sedan", 25.0)), controls().handbrake(1.0));
    for name in ["skid_marks", "effects", "sound"] {
        show.presenter.switch(0, name, Switch::Disable).unwrap();
    }
    show.hold(0.5, skid);
    assert!(show.emitted.is_empty() && show.cues.is_empty() && !show.presenter.is_enabled(0, "particles"));
    show.presenter.switch(0, "effects", Switch::Toggle).unwrap();
    assert!(show.hold(0.5, skid).count(ParticleKind::Surface(ASPHALT)) > 0);
    assert_eq!((show.presenter.effects.marks().len(), show.cues.len()), (0, 0));
    show.presenter.switch(0, "skid_marks", Switch::Reset).unwrap();
    assert!(show.hold(0.5, skid).presenter.effects.marks().len() > 0);
}

#[test]
fn distance_switches_components_by_their_detail_index_and_a_shared_profile() {
    let far = |scene: rewheel_tests::Scene, x| scene.car(model("sedan"), at([x, 0.0, 0.0]), 20.0);
    let mut show = Show::of(&[50.0, 500.0, 510.0].into_iter().fold(on(ASPHALT, "sedan", 20.0), far));
    show.presenter.eye = Some([0.0; 3].into());
    let mut sharp = Profile::default();
    sharp.detail.insert("engine_sound".into(), 3);
    show.presenter.share_profile(sharp, [3]).unwrap();
    show.step(controls(), &[]);
    assert_eq!(show.presenter.cars().map(|car| car.detail).collect::<Vec<_>>(), [0, 1, 3, 3]);
    let cars = |sound| show.heard(sound).iter().map(|cue| cue.car).collect::<Vec<_>>();
    assert_eq!((cars(Sound::Wind), cars(Sound::Engine)), (vec![0], vec![0, 1, 3]));
}

#[test]
fn a_games_component_starts_when_first_enabled_and_may_refuse_a_car() {
    let mut show = Show::of(&on(ASPHALT, "coupe", 0.0).car(model("sedan"), at([5.0, 0.0, 0.0]), 0.0));
    let starts = Arc::new(AtomicU32::new(0));
    let counter = starts.clone();
    let mut horn = Component::new("horn", move |car| {
        counter.fetch_add(1, Relaxed);
        car.nitrous().ok_or(Invalid::new("nitrous", "is missing"))?;
        Ok(|frame: &mut CarFrame<'_>| frame.play(Sound::Custom(7), 1.0, 1.0))
    });
    horn.enabled = false;
    show.presenter.add(horn.in_group(Group::Sound)).unwrap();
    show.hold(0.1, controls());
    assert_eq!(starts.load(Relaxed), 0);

    let mut profile = Profile::default();
    profile.switches.insert("horn".into(), true);
    show.presenter.set_profile(profile).unwrap();
    assert_eq!(show.hold(1.0 / 60.0, controls()).presenter.refusals()[0].to_string(), "car[1].horn.nitrous is missing");
    assert!(show.hold(1.0 / 60.0, controls()).presenter.refusals().is_empty());
    assert_eq!((starts.load(Relaxed), show.heard(Sound::Custom(7)).len()), (2, 2));
}

#[test]
fn unknown_and_taken_names_are_refused() {
    let mut presenter = Show::of(&crash(0.0)).presenter;
    assert!(presenter.switch(0, "smoke", Switch::Enable).unwrap_err().to_string().contains("particles"));
    assert!(presenter.add(Component::new("sound", |_| Ok(|_: &mut CarFrame<'_>| {}))).is_err());
    let mut profile = Profile::default();
    profile.distances = vec![50.0, 10.0];
    assert_eq!(presenter.set_profile(profile).unwrap_err().path, "distances");
}
