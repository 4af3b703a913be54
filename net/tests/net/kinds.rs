//! Every kind of vehicle in one match.

use rewheel_core::import::Scenario;
use rewheel_core::replay::Verdict;
use rewheel_net::Setup;

use crate::scene::*;

#[test]
fn a_pack_of_mixed_kinds_finishes_a_race_that_verifies() {
    let models = ["formula", "motorcycle", "ev", "kart", "offroader", "tank", "tractor"];
    let cars: String = (0..)
        .zip(models)
        .map(|(row, model)| {
            format!("[[car]]\nmodel = '{model}'\nposition = [{}, 0, {}]\n", row % 2 * 6 - 3, -10 - 9 * row)
        })
        .collect();
    let text = format!(
        "physics = 2\nseconds = 90\n[[plane]]\n{cars}[[car]]\nmodel = 'semi_trailer'\ntowed_by = 6\n[course]\nclosed = false\n\
         checkpoint = [{{ position = [0, 0] }}, {{ position = [0, 60] }}, {{ position = [60, 150] }}]\n\
         waypoint = [{{ position = [0, -90], width = 16 }}, {{ position = [0, 90], width = 16 }}, {{ position = [260, 350], width = 16 }}]"
    );
    let setup = Setup::from(&Scenario::from_toml(&text, "").unwrap());
    let mut simulation = gather(link(120, 0.05), setup.clone(), &[player(1), player(5), player(2)]);
    let outcome = finish(&mut simulation, 0..3);
    let report =
        verifier_of(&setup).trusting(outcome.signers.iter().copied()).verify(&simulation.peers()[0].recordings[0][..]);
    assert_eq!(report.verdict, Verdict::Verified, "{:?}", report.reason);
    let world = simulation.peers()[0].session.confirmed_world().unwrap();
    assert!(world.cars().take(models.len()).all(|car| car.finished()));
    assert!(simulation.peers().iter().all(|peer| peer.session.stats().rollbacks > 0));
}
