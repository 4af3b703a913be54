//! Reading components' state between ticks.

use super::Component;
use super::memory::{Flags, Place};
use crate::math::Vec3;
use crate::world::car::Car;
use crate::world::instance::World;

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

    fn typed_state<C: Component, T: bytemuck::Pod>(&self, car: Option<usize>) -> Option<&T> {
        let index = self.definitions.content().components.iter().position(|def| def.is::<C>())?;
        bytemuck::try_from_bytes(self.component_bytes(index as u8, car)?).ok()
    }

    /// A component's state for the whole world, if the content has that component.
    pub fn state_of<C: Component>(&self) -> Option<&C::World> {
        self.typed_state::<C, _>(None)
    }

    /// Gives the ends of the [`Component::debug_lines`] of each component that is on.
    pub fn component_lines(&self, line: &mut dyn FnMut(Vec3, Vec3)) {
        let on =
            self.definitions.components.list().iter().filter(|fitted| fitted.place.is_running(&self.state.game, None));
        on.for_each(|fitted| fitted.code.debug_lines(self, line));
    }
}

impl<'a> Car<'a> {
    /// A component's state for this car, if the content has that component.
    pub fn state_of<C: Component>(&self) -> Option<&'a C::Car> {
        self.world.typed_state::<C, _>(Some(self.slot))
    }
}
