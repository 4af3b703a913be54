//! A content's components, each with its code and its place in the table of state.

use super::code::Code;
use super::memory::{Flags, Place};
use crate::Invalid;
use crate::frozen::format1::SYSTEM_NAMES;
use crate::vehicle::{CarState, Switch};
use crate::world::Content;
use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use bytemuck::cast_slice;

const MAX_COMPONENTS: usize = 32;
/// The most bytes of all components together: for the world, and for each car or seat.
const MAX_BYTES: [usize; 2] = [1 << 20, 4096];

pub(super) struct Fitted {
    pub(super) name: String,
    pub(super) code: Box<dyn Code>,
    pub(super) place: Place,
}

/// A content's components, ready to run. Clones share them.
#[derive(Clone, Default)]
pub(crate) struct Installed {
    fitted: Option<Arc<[Fitted]>>,
    /// The words of the world's row, and of a car's.
    rows: [usize; 2],
}

impl Installed {
    pub(crate) fn new(content: &Content) -> Result<Self, Invalid> {
        Invalid::count("components", content.components.len(), MAX_COMPONENTS)?;
        let mut fitted = Vec::<Fitted>::new();
        let mut rows = [0; 2];
        let mut seat_words = 0;
        let mut seat_room = MAX_BYTES[1];
        for (index, def) in content.components.iter().enumerate() {
            let name = &def.version().name;
            let spelt = name.bytes().all(|letter| matches!(letter, b'a'..=b'z' | b'0'..=b'9' | b'_'));
            let taken = SYSTEM_NAMES.contains(&name.as_str()) || fitted.iter().any(|other| other.name == *name);
            if !spelt || taken || !(1..=32).contains(&name.len()) {
                let problem = "needs a name of 1 to 32 of a-z, 0-9 and _, which no other component has";
                return Err(Invalid::new(format!("components[{index}]"), problem));
            }
            let within = |invalid: Invalid| invalid.within(format_args!("component.{name}"));
            let code = def.make().map_err(within)?;
            code.validate(content).map_err(within)?;
            let seats = content.rules.seats.into();
            let place =
                Place { first: rows, stride: 0, bytes: code.sizes(), seat_bytes: code.seat_type().bytes, seats };
            Invalid::range("seat_state", place.seat_bytes, 0, seat_room, "bytes").map_err(within)?;
            seat_room -= place.seat_bytes;
            for (part, path) in ["state", "car_state"].into_iter().enumerate() {
                let taken_words = rows[part] - index - if part == 0 { seat_words } else { 0 };
                let room = MAX_BYTES[part].saturating_sub(8 * taken_words);
                Invalid::range(path, place.bytes[part], 0, room, "bytes").map_err(within)?;
                rows[part] += 1 + place.bytes[part].div_ceil(8);
            }
            rows[0] += place.seat_words();
            seat_words += place.seat_words();
            fitted.push(Fitted { name: name.clone(), code, place });
        }
        for Fitted { place, .. } in &mut fitted {
            place.first[1] += rows[0];
            place.stride = rows[1];
        }
        Ok(Self { fitted: (!fitted.is_empty()).then(|| fitted.into()), rows })
    }

    pub(super) fn list(&self) -> &[Fitted] {
        self.fitted.as_deref().unwrap_or_default()
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.fitted.is_none()
    }

    /// As `clone_from`, but it leaves the shared count alone if it can: threads would fight over that in every save.
    #[inline]
    pub(crate) fn share(&mut self, other: &Self) {
        if self.fitted.as_ref().map(Arc::as_ptr) != other.fitted.as_ref().map(Arc::as_ptr) {
            *self = other.clone();
        }
    }

    fn row(&self, slot: usize) -> core::ops::Range<usize> {
        self.rows[0] + slot * self.rows[1]..self.rows[0] + (slot + 1) * self.rows[1]
    }

    /// Sizes the table for so many slots, and zeroes the row of one that a car has entered or left.
    pub(crate) fn reset_slot(&self, table: &mut Vec<u64>, slots: usize, slot: usize) {
        table.resize(self.row(slots).start, 0);
        table.get_mut(self.row(slot)).unwrap_or_default().fill(0);
    }

    /// Switches the component with an index: for the world, or for the car in a slot.
    pub(crate) fn switch(
        &self,
        table: &mut [u64],
        index: u8,
        car: Option<usize>,
        switch: Switch,
    ) -> Result<(), Invalid> {
        let fitted = self.list().get(usize::from(index));
        fitted.ok_or_else(|| Invalid::new("component", "is not in the content"))?.place.switch(table, car, switch);
        Ok(())
    }

    pub(crate) fn validate(&self, table: &[u64], cars: &[CarState]) -> Result<(), Invalid> {
        Invalid::unless(table.len() == self.row(cars.len()).start, "components", "have state of another size")?;
        let free = (0..cars.len()).filter(|&slot| !cars[slot].exists()).flat_map(|slot| &table[self.row(slot)]);
        Invalid::unless(free.copied().all(|word| word == 0), "components", "have state for a free slot")?;
        for Fitted { name, code, place } in self.list() {
            for car in owners(cars) {
                let flags = place.flags(table, car);
                let end = place.range(car).end;
                let mut filling = cast_slice::<_, u8>(table)[end..end.next_multiple_of(8)].iter();
                // State that has not started is zero, which a component's own check need not accept.
                let blank = !flags.contains(Flags::STARTED) && place.state(table, car).iter().all(|&byte| byte == 0);
                Invalid::unless(Flags::all().contains(flags) && filling.all(|&byte| byte == 0), "", "has stray bits")
                    .and_then(|()| if blank { Ok(()) } else { code.check(place.state(table, car), car.is_some()) })
                    .map_err(|invalid| invalid.within(format_args!("components.{name}")))
                    .map_err(|invalid| car.into_iter().fold(invalid, |it, slot| it.within(format!("cars[{slot}]"))))?;
            }
        }
        Ok(())
    }

    /// Each component's state and switches under its name, for the world or a car.
    #[cfg(feature = "std")]
    pub(crate) fn fields(&self, table: &[u64], car: Option<usize>) -> impl serde::Serialize + use<> {
        use serde_json::{Map, Value};
        let mut components = Map::new();
        let mut switches = Map::new();
        let mut of_seats = Map::new();
        for Fitted { name, code, place } in self.list() {
            components.insert(name.clone(), code.fields(place.state(table, car), car.is_some()));
            let words = ["on, not started", "off, not started", "on", "off"];
            switches.insert(name.clone(), words[place.flags(table, car).bits() as usize % 4].into());
            if car.is_none() && place.seat_words() > 0 {
                let states = (0..).map_while(|seat| place.seat_state(table, seat));
                of_seats.insert(name.clone(), states.map(code.seat_type().fields).collect());
            }
        }
        let parts =
            [("components", components), ("components_on", switches), ("seat_components", of_seats)].into_iter();
        Map::from_iter(parts.filter(|part| !part.1.is_empty()).map(|(key, map)| (key.into(), Value::Object(map))))
    }

    /// Without `std` there is nothing to name a game's fields with.
    #[cfg(not(feature = "std"))]
    pub(crate) fn fields(&self, table: &[u64], car: Option<usize>) -> impl serde::Serialize + use<> {
        let named = self.list().iter().map(|it| (it.name.clone(), it.place.state(table, car).to_vec()));
        alloc::collections::BTreeMap::from_iter(named)
    }
}

/// The world, and then each car.
fn owners(cars: &[CarState]) -> impl Iterator<Item = Option<usize>> {
    [None].into_iter().chain((0..cars.len()).filter(|&slot| cars[slot].exists()).map(Some))
}

impl core::fmt::Debug for Installed {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_list().entries(self.list().iter().map(|fitted| &fitted.name)).finish()
    }
}
