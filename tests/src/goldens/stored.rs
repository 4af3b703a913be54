//! What a stored file gives when it is opened.

use super::{Outcome, game};
use rewheel_core::drivers::Drivers;
use rewheel_core::import::{DamageStore, LoadoutStore, MemoryFiles, Scenario};
use rewheel_core::replay::{Limits, Rulebook, Verdict, Verifier};
use rewheel_core::world::{Command, Snapshot, World};

/// The baked content of a folder's snapshot and thin recording. Its saved damage and loadout are the last car's.
pub const BAKED: &str = "race.baked";

/// What one of a folder's files gives: a scenario or baked content its hash, and anything else a checksum.
pub fn outcome_of(name: &str, files: &[(&str, &[u8])]) -> Outcome<String> {
    let bytes = |name: &str| files.iter().find(|file| file.0 == name).map(|file| file.1).ok_or("a file is missing");
    let rulebook = || -> Outcome<Rulebook> { Ok(Rulebook::from_baked::<Drivers>(bytes(BAKED)?, &Limits::default())?) };
    let start = || -> Outcome<World> { Ok(World::new(rulebook()?.definitions().clone(), rulebook()?.start())?) };
    let a_second_after = |mut world: World, commands: &[Command]| {
        (0..60).for_each(|tick| world.step(&[], if tick == 0 { commands } else { &[] }));
        world.checksum().to_string()
    };
    Ok(match name.split_once('.').map_or("", |parts| parts.1) {
        "toml" => {
            let mut memory = MemoryFiles::default();
            files.iter().for_each(|&(name, bytes)| memory.insert(name, bytes));
            memory.in_place_of_the_disk(|| Scenario::load(name))?.definitions.hash().to_string()
        }
        "baked" => rulebook()?.definitions().hash().to_string(),
        ending @ ("rwr" | "thin.rwr") => {
            let verifier = Verifier::new(Limits::default()).for_game(&game());
            let report = if ending == "rwr" { verifier } else { verifier.against(rulebook()?) }.verify(bytes(name)?);
            report.checksum.filter(|_| report.verdict == Verdict::Verified).ok_or(format!("{report:?}"))?.to_string()
        }
        "snapshot" => {
            let definitions = rulebook()?.definitions().clone();
            let snapshot = Snapshot::from_bytes(bytes(name)?, &definitions)?;
            a_second_after(World::from_snapshot(definitions, &snapshot)?, &[])
        }
        ending @ ("damage.json" | "loadout.json") => {
            let world = start()?;
            let (car, def) = world.cars().last().map(|car| (car.id(), car.def())).ok_or("there is no car")?;
            if ending == "damage.json" {
                let damage = Box::new(DamageStore::from_json(bytes(name)?, def)?);
                return Ok(a_second_after(world, &[Command::SetDamage { car, damage }]));
            }
            let loadout = LoadoutStore::from_json(bytes(name)?, def)?;
            let checksum = a_second_after(world, &[Command::SetUpgrades { car, upgrades: loadout.upgrades }]);
            format!("{checksum} {:?} {}", loadout.look.paint, loadout.look.wheel_style)
        }
        _ => return Err("no such kind of file is known".into()),
    })
}
