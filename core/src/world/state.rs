//! All that one tick hands to the next: tables of plain rows.

use super::definitions::Definitions;
use super::race::{Lap, Racer};
use super::round::{EndingRow, SeatRow, SideRow};
use crate::body::{BodyState, SettingsState, TargetState};
use crate::collision::{ManifoldState, Overlap, TriggerState};
use crate::damage::{DamageRow, DamageState, DamageTables, FurtherWheelsRow};
use crate::frozen::physics1::ContactState;
use crate::math::{Random, Vec3};
use crate::solver::{DriveState, JointState};
use crate::vehicle::{CarModel, CarState, HubState, RetarderState, Setup, TyreState, WheelState};
use alloc::vec::Vec;
use bytemuck::{Pod, Zeroable, cast_slice};
use core::ops::Range;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Header {
    pub(crate) random: Random,
    pub(crate) tick: u32,
    /// The generations last given out.
    pub(crate) cars_spawned: u16,
    pub(crate) bodies_spawned: u16,
    pub(crate) preset: u64,
}

/// Declares the state. Saving, restoring and hashing all come from this one list, so no table can be forgotten. A
/// table's number goes into the checksum and never changes; an empty table adds nothing, so a new one alters no
/// old checksum, snapshot or signature.
macro_rules! tables {
    ($($(#[$doc:meta])* $number:literal $table:ident: $row:ty,)+) => {
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        pub(crate) struct State {
            pub(crate) header: Header,
            $($(#[$doc])* pub(crate) $table: Vec<$row>,)+
        }

        impl State {
            /// Becomes a copy of `source`, with as much room, so that it allocates only when that has.
            pub(crate) fn copy_from(&mut self, source: &Self) {
                self.header = source.header;
                $(
                    self.$table.clear();
                    self.$table.reserve_exact(source.$table.capacity());
                    self.$table.extend_from_slice(&source.$table);
                )+
            }

            fn tables(&self) -> [(u64, &[u8]); 1 + [$($number),+].len()] {
                [(0, bytemuck::bytes_of(&self.header)), $(($number, cast_slice(&self.$table))),+]
            }

            /// Fills the table with a number, if there is one and these are whole rows of it.
            fn fill(&mut self, number: u64, bytes: &[u8]) -> Option<()> {
                match number {
                    0 => self.header = bytemuck::try_pod_read_unaligned(bytes).ok()?,
                    $($number if bytes.len().is_multiple_of(size_of::<$row>()) => {
                        self.$table = bytes.chunks(size_of::<$row>()).map(bytemuck::pod_read_unaligned).collect();
                    })+
                    _ => return None,
                }
                Some(())
            }
        }
    };
}

tables! {
    /// By slot, ending with the last that is in use.
    1 bodies: BodyState,
    /// By slot, ending with the last that is in use.
    2 cars: CarState,
    /// Each car's, in the order of the cars.
    3 wheels: WheelState,
    /// What physics 1 has in place of `manifolds`.
    4 contacts: ContactState,
    /// Oldest first, with hitches and locks.
    5 joints: JointState,
    /// The bodies that are in triggers.
    6 overlaps: Overlap,
    /// Of the cars that have any.
    7 damage: DamageRow,
    /// By car slot.
    8 racers: Racer,
    /// Of all cars, as they were completed.
    9 laps: Lap,
    /// The state of a game's own components.
    10 game: u64,
    /// One for each row of `wheels`.
    11 hubs: HubState,
    /// The damage of wheels past a car's eighth.
    12 further_wheels: FurtherWheelsRow,
    /// One for each wheel of the cars whose tyres heat or wear.
    13 tyres: TyreState,
    /// Of the cars that have one.
    14 retarders: RetarderState,
    /// The last tick's contacts.
    15 manifolds: ManifoldState,
    /// Of the bodies that have any.
    20 settings: SettingsState,
    /// Of the joints that have a motor or can break.
    21 drives: DriveState,
    /// One row while gravity is not the content's.
    22 changed_gravity: Vec3,
    /// Of the platforms that are on their way to one.
    23 targets: TargetState,
    /// Those that were spawned, moved or removed.
    24 triggers: TriggerState,
    /// As many as the rules have.
    30 seats: SeatRow,
    /// The game's own bytes for each seat, and then for the match.
    31 lobby_data: u8,
    /// One row once a game has ended the round.
    32 ending: EndingRow,
    /// Those of the round's result.
    33 sides: SideRow,
}

impl State {
    /// The hash of each table's number and hash.
    pub(crate) fn checksum(&self) -> u64 {
        let tables = self.tables();
        let mut hashes = tables.map(|_| [0; 2]);
        let mut count = 0;
        for (number, bytes) in tables.into_iter().filter(|table| !table.1.is_empty()) {
            hashes[count] = [number, xxh3_64(bytes)];
            count += 1;
        }
        xxh3_64(cast_slice(&hashes[..count]))
    }

    /// The number and bytes of each table that is not empty, in order.
    pub(crate) fn stored(&self) -> Vec<(u64, &[u8])> {
        self.tables().into_iter().filter(|table| !table.1.is_empty()).collect()
    }

    /// The state that gives just these as [`State::stored`], if any does.
    pub(crate) fn from_stored(tables: &[(u64, &[u8])]) -> Option<Self> {
        let mut state = Self::default();
        tables.iter().try_for_each(|&(number, bytes)| state.fill(number, bytes))?;
        (state.stored() == tables).then_some(state)
    }

    pub(crate) fn byte_len(&self) -> usize {
        self.tables().iter().map(|table| table.1.len()).sum()
    }
}

/// The rows that belong to a slot, in a table that is in the order of its rows' slots.
fn rows_of<T>(table: &[T], slot: usize, slot_of: fn(&T) -> u32) -> Range<usize> {
    let slot = slot as u32;
    table.partition_point(|row| slot_of(row) < slot)..table.partition_point(|row| slot_of(row) <= slot)
}

/// Look-ups. Those that take a `slot` and return no `Option` need a car in it.
impl State {
    /// The index of the world's preset.
    #[inline]
    pub(crate) fn preset(&self) -> u8 {
        self.header.preset as u8
    }

    #[inline]
    pub(crate) fn gravity(&self, definitions: &Definitions) -> Vec3 {
        self.changed_gravity.first().copied().unwrap_or(definitions.content().gravity)
    }

    /// Whether the trigger with a number is in the world.
    pub(crate) fn has_trigger(&self, definitions: &Definitions, number: u16) -> bool {
        let in_content = usize::from(number) < definitions.content().triggers.len();
        TriggerState::find(&self.triggers, number).map_or(in_content, |row| !row.is_removed())
    }

    /// Whether the step under way begins before the race does.
    #[inline]
    pub(crate) fn is_on_the_grid(&self, definitions: &Definitions) -> bool {
        let content = definitions.content();
        self.header.tick <= content.rules.start_tick(content.tick_rate)
    }

    #[inline]
    pub(crate) fn car(&self, slot: usize) -> Option<&CarState> {
        self.cars.get(slot).filter(|car| car.exists())
    }

    #[inline]
    pub(crate) fn chassis(&self, slot: usize) -> &BodyState {
        debug_assert!(self.cars[slot].exists());
        &self.bodies[usize::from(self.cars[slot].body)]
    }

    #[inline]
    pub(crate) fn model<'a>(&self, definitions: &'a Definitions, slot: usize) -> &'a CarModel {
        debug_assert!(self.cars[slot].exists());
        &definitions.catalogue.cars[usize::from(self.cars[slot].model)]
    }

    /// A car's model, as its preset, switches and upgrades change it.
    #[inline]
    pub(crate) fn setup<'a>(&self, definitions: &'a Definitions, slot: usize) -> Setup<'a> {
        definitions.catalogue.setup(&self.cars[slot], self.preset())
    }

    /// Where a car's wheels are in their table.
    pub(crate) fn wheel_rows(&self, definitions: &Definitions, slot: usize) -> Range<usize> {
        self.cars[slot].wheels(self.model(definitions, slot))
    }

    /// Where the tyres of the car in a slot are in their table, or would go.
    pub(crate) fn tyre_rows(&self, slot: usize) -> Range<usize> {
        rows_of(&self.tyres, slot, |tyre| tyre.car)
    }

    /// The same for its retarder.
    pub(crate) fn retarder_rows(&self, slot: usize) -> Range<usize> {
        rows_of(&self.retarders, slot, |retarder| retarder.car)
    }

    /// The slot of the trailer that a car tows.
    pub(crate) fn trailer_of(&self, slot: usize) -> Option<usize> {
        self.cars.iter().position(|car| usize::from(car.towed_by) == slot + 1)
    }

    /// Drops all that is remembered of a body's contacts.
    pub(crate) fn forget_contacts(&mut self, body: u16) {
        self.contacts.retain(|contact| !contact.bodies.contains(&body));
        self.manifolds.retain(|manifold| !manifold.bodies.contains(&body));
    }

    #[inline]
    pub(crate) fn damage_tables(&self) -> DamageTables<'_> {
        DamageTables { rows: &self.damage, further_wheels: &self.further_wheels }
    }

    /// A car's damage, unless it is intact.
    #[inline]
    pub(crate) fn damage_of(&self, car: usize) -> Option<DamageState> {
        self.damage_tables().of(car)
    }

    pub(crate) fn set_damage(&mut self, damage: DamageState) {
        damage.store(&mut self.damage, &mut self.further_wheels);
    }
}
