use super::{ASPHALT, GRASS, SPIKES, Show, crash, model, on};
use rewheel_core::vehicle::Input;
use rewheel_core::view::{Cue, Sound, Synth, Viewpoint};
use rewheel_tests::{Pedals, assert_near, controls, pose};

const RATE: u32 = 22_050;

/// One second of these cues, heard looking along +Z from a place.
fn listen(synth: &mut Synth, cues: &[Cue], [x, z]: [f32; 2]) -> Vec<[f32; 2]> {
    let (position, target, up) = ([x, 0.0, z].into(), [x, 0.0, z + 1.0].into(), [0.0, 1.0, 0.0].into());
    let mut samples = vec![[0.0; 2]; RATE as usize];
    synth.hear(cues, &Viewpoint { position, target, up, field_of_view: 1.0 }, &[]);
    synth.render(&mut samples);
    samples
}

fn level(samples: &[[f32; 2]], side: usize) -> f64 {
    (samples.iter().map(|sample| f64::from(sample[side]).powi(2)).sum::<f64>() / samples.len() as f64).sqrt()
}

#[test]
fn the_engine_is_cued_by_rpm_and_load_with_its_turbo_and_shifts() {
    let mut show = Show::of(&on(ASPHALT, "sedan", 0.0));
    let idle = *show.hold(0.5, controls()).heard(Sound::Engine).last().unwrap();
    assert_near(idle.pitch.into(), model("sedan").engine.idle_rpm.to_f64() / 1000.0, 0.1);
    let pulling = *show.hold(8.0, controls().throttle(1.0)).heard(Sound::Engine).last().unwrap();
    assert!(pulling.pitch > 3.0 * idle.pitch && pulling.volume > idle.volume);
    assert_eq!(show.heard(Sound::Shift).len() as i8, show.world.car(0).unwrap().gear() - 1);
    assert!(show.heard(Sound::Turbo).iter().any(|cue| cue.volume > 0.8));
    assert!(!show.hold(0.5, controls()).heard(Sound::BlowOff).is_empty());
}

#[test]
fn wind_grows_with_speed_and_nitrous_hisses_while_it_flows() {
    let wind = |speed| Show::of(&on(ASPHALT, "coupe", speed)).hold(0.1, controls()).heard(Sound::Wind)[0].volume;
    assert!(wind(40.0) > 3.0 * wind(20.0));
    let mut show = Show::of(&on(ASPHALT, "coupe", 25.0));
    assert!(show.hold(0.5, controls().throttle(1.0)).heard(Sound::Nitrous).is_empty());
    assert!(!show.hold(0.5, Input { nitrous: 255, ..controls().throttle(1.0) }).heard(Sound::Nitrous).is_empty());
}

#[test]
fn a_skid_sounds_by_surface_and_is_louder_and_higher_with_slip() {
    let mut show = Show::of(&on(GRASS, "sedan", 20.0));
    let skid = show.hold(0.5, controls().handbrake(1.0).neutral()).heard(Sound::Skid(GRASS));
    let (first, last) = (skid[0], skid[skid.len() - 1]);
    assert!(last.volume > first.volume && last.pitch > first.pitch);
    assert!(show.heard(Sound::Skid(ASPHALT)).is_empty());
}

#[test]
fn each_tyre_bursts_once_and_then_flaps() {
    let mut show = Show::of(&on(SPIKES, "sedan", 10.0));
    assert_eq!(show.hold(0.5, controls()).heard(Sound::Burst).len(), 4);
    assert!(show.heard(Sound::FlatTyre).len() > 20);
}

#[test]
fn a_crash_between_two_cars_sounds_once_and_a_harder_one_louder() {
    let head_on = on(ASPHALT, "sedan", 5.0).car(model("sedan"), pose([0.0, 0.0, 6.0], [180.0, 0.0, 0.0]), 5.0);
    assert_eq!(Show::of(&head_on).hold(0.3, controls()).heard(Sound::Impact).len(), 1);
    let volume = |speed| Show::of(&crash(speed)).hold(0.6, controls()).heard(Sound::Impact)[0].volume;
    assert!(volume(18.0) > volume(6.0));
}

#[test]
fn a_synthesised_engine_is_strongest_at_its_firing_frequency() {
    let mut cue = Show::of(&on(ASPHALT, "sedan", 0.0)).hold(0.1, controls()).heard(Sound::Engine)[0];
    cue.pitch = 3.0;
    let samples = listen(&mut Synth::new(RATE), &[cue], [0.0, -5.0]);
    let strength = |&hertz: &u32| {
        let turn = std::f64::consts::TAU * f64::from(hertz) / f64::from(RATE);
        let part = |wave: fn(f64) -> f64| {
            (0..).zip(&samples).map(|(at, s)| wave(turn * f64::from(at)) * f64::from(s[0])).sum()
        };
        f64::hypot(part(f64::sin), part(f64::cos)) as u64
    };
    // Four cylinders at 3,000 rpm fire 100 times a second.
    assert_eq!((10..400).step_by(5).max_by_key(strength), Some(100));
}

#[test]
fn sound_comes_from_its_side_fades_with_distance_and_stops_with_its_cue() {
    let cue = Show::of(&on(ASPHALT, "sedan", 0.0)).hold(0.1, controls()).heard(Sound::Engine)[0];
    let mut synth = Synth::new(RATE);
    // +X is the listener's left, so from x = −20 the car is on the left.
    let [near, far] = [-20.0, -80.0].map(|x| listen(&mut synth, &[cue], [x, 0.0]));
    assert!(level(&near, 0) > 2.0 * level(&near, 1));
    assert_near(level(&far[2000..], 0), level(&near[2000..], 0) / 4.0, 0.1);
    assert!(level(&listen(&mut synth, &[], [0.0; 2])[10_000..], 0) < 1e-6);
}

#[test]
fn a_whole_crash_at_once_stays_in_range() {
    let mut show = Show::of(&crash(30.0));
    let samples = listen(&mut Synth::new(RATE), &show.hold(1.0, controls().handbrake(1.0)).cues, [0.0; 2]);
    assert!(samples.as_flattened().iter().all(|sample| sample.abs() <= 1.0) && level(&samples, 0) > 0.05);
}

#[test]
fn a_motor_whines_without_an_exhaust_and_tracks_clatter_as_fast_as_they_run() {
    let mut show = Show::of(&on(ASPHALT, "ev", 10.0));
    let whine = *show.hold(2.0, controls().throttle(1.0)).heard(Sound::Motor).last().unwrap();
    assert_near(whine.pitch.into(), show.world.car(0).unwrap().rpm().to_f64() / 1000.0, 0.001);
    assert!(show.heard(Sound::Engine).is_empty() && show.count(rewheel_core::view::ParticleKind::Smoke) == 0);
    assert!(show.car().dashboard.unwrap().charge.is_some_and(|charge| charge < 1.0));

    let mut show = Show::of(&on(ASPHALT, "tank", 5.0));
    let clatter = *show.hold(0.5, controls().neutral()).heard(Sound::Tracks).last().unwrap();
    assert_near(clatter.pitch.into(), show.world.car(0).unwrap().speed().to_f64(), 0.02);
    assert_near(show.car().tracks.unwrap()[0].into(), show.world.car(0).unwrap().pose().position.z.to_f64(), 0.03);
    for cue in [whine, clatter] {
        let mut near = cue;
        near.position = [0.0; 3].into();
        assert!(level(&listen(&mut Synth::new(RATE), &[near], [0.0; 2]), 0) > 0.01, "{cue:?}");
    }
}
