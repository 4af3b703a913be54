//! Reading components' state between ticks.

use super::installed::Fitted;
use super::memory::{Flags, Place};
use super::{BotMemory, Component};
use crate::math::Vec3;
use crate::vehicle::Input;
use crate::world::{Car, Request, Seat, World};

impl World {
    /// The place of a component, if it and the car exist.
    fn place_for(&self, index: u8, car: Option<usize>) -> Option<Place> {
        car.map_or(Some(()), |slot| self.car(slot).map(drop))?;
        self.definitions.components.list().get(usize::from(index)).map(|fitted| fitted.place)
    }

    /// Whether the component with an index is switched on: for the world, or for it and the car in a slot.
    pub fn is_component_on(&self, index: u8, car: Option<usize>) -> bool {
        let on = |place: Place| [None, car].iter().all(|&it| !place.flags(&self.state.game, it).contains(Flags::OFF));
        self.place_for(index, car).is_some_and(on)
    }

    /// The state of the component with an index as bytes: for the world, or for the car in a slot.
    pub fn component_bytes(&self, index: u8, car: Option<usize>) -> Option<&[u8]> {
        self.place_for(index, car).map(|place| place.state(&self.state.game, car))
    }

    /// The same for the seat with a number.
    pub fn component_seat_bytes(&self, index: u8, seat: usize) -> Option<&[u8]> {
        self.place_for(index, None)?.seat_state(&self.state.game, seat)
    }

    fn typed_state<C: Component, T: bytemuck::Pod>(&self, car: Option<usize>) -> Option<&T> {
        bytemuck::try_from_bytes(self.component_bytes(self.index_of::<C>()?, car)?).ok()
    }

    fn index_of<C: Component>(&self) -> Option<u8> {
        self.definitions.content().components.iter().position(|def| def.is::<C>()).map(|index| index as u8)
    }

    fn running_components(&self) -> impl Iterator<Item = &Fitted> {
        self.definitions.components.list().iter().filter(|fitted| fitted.place.is_running(&self.state.game, None))
    }

    /// What the [`Component::allows`] of the components that are on say together; `None` if none has a view.
    pub fn game_allows(&self, request: &Request<'_>) -> Option<bool> {
        self.running_components().filter_map(|fitted| fitted.code.allows(self, request)).reduce(|a, b| a && b)
    }

    /// The input that the first [`Component::drive`] gives.
    pub(crate) fn game_input(&self, seat: usize, memory: &mut BotMemory) -> Option<Input> {
        self.running_components().find_map(|fitted| fitted.code.drive(self, seat, memory))
    }

    /// The [`Component::EVENTS`] of the component with an index.
    pub fn event_names(&self, component: u8) -> &'static [&'static str] {
        self.definitions.components.list().get(usize::from(component)).map_or(&[], |fitted| fitted.code.event_names())
    }

    /// A component's state for the whole world, if the content has that component.
    pub fn state_of<C: Component>(&self) -> Option<&C::World> {
        self.typed_state::<C, _>(None)
    }

    /// Gives the ends of the [`Component::debug_lines`] of each component that is on.
    pub fn component_lines(&self, line: &mut dyn FnMut(Vec3, Vec3)) {
        for fitted in self.running_components() {
            fitted.code.debug_lines(self, line);
        }
    }
}

impl<'a> Car<'a> {
    /// A component's state for this car, if the content has that component.
    pub fn state_of<C: Component>(&self) -> Option<&'a C::Car> {
        self.world.typed_state::<C, _>(Some(self.slot))
    }
}

impl<'a> Seat<'a> {
    /// A component's state for this seat, if the content has that component. `T` is the type that
    /// [`Component::SEAT`] names.
    pub fn state_of<C: Component, T: bytemuck::Pod>(&self) -> Option<&'a T> {
        let place = self.world.place_for(self.world.index_of::<C>()?, None)?;
        bytemuck::try_from_bytes(place.seat_state(&self.world.state.game, self.index)?).ok()
    }
}
