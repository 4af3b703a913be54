//! Events, field by field.

use super::digest::{Digest, Value};
use rewheel_core::world::race::RaceEvent;
use rewheel_core::world::{Event, EventKind};

/// Adds the name and fields of a variant. One that a later release brings adds only that it happened.
macro_rules! add_variant {
    ($digest:ident, $value:expr, $enum:ident: $($variant:ident { $($field:ident),* })+) => {
        match $value {
            $($enum::$variant { $($field),* } => $digest.add(stringify!($variant))$(.add($field))*,)+
            _ => $digest.add("unknown"),
        }
    };
}

impl Value for Event {
    fn add_to(self, digest: &mut Digest) {
        digest.add(self.tick).add(self.kind.car());
        if let EventKind::Race(event) = self.kind {
            add_variant! { digest, event, RaceEvent:
                Countdown { seconds }
                Started {}
                Checkpoint { car, checkpoint }
                CheckpointMissed { car, checkpoint }
                Sector { car, lap, sector, time }
                Lap { car, lap, time, valid }
                LapInvalidated { car, lap }
                WrongWay { car, active }
                Finished { car, place, time }
                Retired { car, timed_out }
                RaceOver {}
            };
            return;
        }
        add_variant! { digest, self.kind, EventKind:
            Spawned { car, model }
            Despawned { car }
            PropSpawned { body, model }
            PropDespawned { body }
            CarChanged { car, model }
            Teleported { car }
            Respawned { car }
            PresetChanged { car, preset }
            CommandRefused { command }
            GearChanged { car, gear }
            EngineStarted { car }
            EngineStopped { car }
            TyreDeflated { car, wheel }
            Hitched { car, trailer }
            Unhitched { car, trailer }
            Collision { car, other_car, other_body, point, normal, impulse, speed }
            PropCollision { body, other_body, point, impulse, speed }
            Damaged { car, damage }
            PartLoose { car, panel }
            PartDetached { car, panel, body }
            WheelDetached { car, wheel, body }
            LightBroken { car, light }
            Repaired { car }
            TriggerEntered { trigger, body, car }
            TriggerLeft { trigger, body, car }
            Game { component, code, car, value }
            GameCommandRefused { component }
        };
    }
}
