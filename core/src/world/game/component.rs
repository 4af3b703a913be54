//! The trait that a game implements, and its adapter to the untyped code that a world runs.

use super::code::{Code, Recipe};
use super::{BotMemory, Bytes, ComponentVersion, SeatType, Stage, Turn};
use crate::Invalid;
use crate::math::Vec3;
use crate::vehicle::Input;
use crate::world::{BodyId, Car, Content, Request, Seat, World};
use alloc::boxed::Box;
use bytemuck::Pod;
use core::marker::PhantomData;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A game's own system, for the whole world, for each car, or both.
///
/// The implementing type holds its settings, which never change; all that changes goes into [`World`](Self::World) and
/// [`Car`](Self::Car). Its methods must be deterministic: no floats, clocks, hash-map order or state of their own.
///
/// It is on for the world and for every car until a [`Command::SwitchComponent`](crate::world::Command) says otherwise.
/// While it is off, its state stays as it is. Components run in the order of [`Content::components`].
#[allow(unused_variables, reason = "the defaults do nothing")]
pub trait Component: Default + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// How files name it: 1 to 32 of `a`–`z`, `0`–`9` and `_`, and not the name of one of a car's own systems.
    const NAME: &str;
    /// Raise it whenever the component would simulate differently, or its settings or state change their layout.
    const VERSION: u32;
    /// Its state for the whole world, zero at first; `()` for none. It must hold no `usize`.
    type World: Pod + Serialize;
    /// Its state for each car, zero when the car spawns; `()` for none.
    type Car: Pod + Serialize;
    /// The type of its state for each [`Seat`], such as `SeatType::of::<Stats>()`. That state is zero at first, and
    /// outlasts the seat's cars and holders. Nothing checks it in a snapshot, so any bytes must be safe.
    const SEAT: SeatType = SeatType::NONE;
    /// The names of the events that it [announces](Turn::announce), by their codes. The test kit counts them by name.
    const EVENTS: &[&str] = &[];

    /// Checks its settings, which may come from a stranger's file, when content is baked.
    fn validate(&self, content: &Content) -> Result<(), Invalid> {
        Ok(())
    }

    /// Checks state from a snapshot's bytes. Refuse whatever would make the other methods panic.
    fn check(&self, state: &Self::World) -> Result<(), Invalid> {
        Ok(())
    }

    /// The same for one car's state.
    fn check_car(&self, state: &Self::Car) -> Result<(), Invalid> {
        Ok(())
    }

    /// Runs once, when it is first on: usually as the world is made.
    fn start(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {}

    /// Runs once for each car, when it is first on for that car.
    fn start_car(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>, car: Car<'_>) {}

    /// Runs after the step's commands and before any car's systems. This is the place to read and override inputs,
    /// and to apply forces.
    fn before(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {}

    /// Runs after the axles and aids have written the wheels' demands, and before the wheels take them to the road.
    fn wheels(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {}

    /// Runs last, after damage and the race's rules, when [`World::events`] tells what happened in this tick.
    fn after(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {}

    /// Tells it the body of each car or prop that its own [`Turn::command`] has spawned.
    fn spawned(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>, body: BodyId) {}

    /// Judges a command that a player asks for, given the world before the step. Every peer of a match asks this, and
    /// so does a verifier that holds a recording to its event.
    ///
    /// One `Some(false)` refuses it, even to the host; otherwise one `Some(true)` allows it. With `None` from every
    /// component, the match's authority or the event's rules decide.
    #[doc(alias = "filter")]
    fn allows(&self, world: &World, request: &Request<'_>) -> Option<bool> {
        None
    }

    /// The game's own bot as a driver: the next input of a seat, or of a car slot, whose driver is
    /// [`Driver::Game`](crate::drivers::Driver::Game). The first component that gives one drives.
    ///
    /// It runs outside the tick and its inputs are recorded. Every peer of a match runs it, so it too must be
    /// deterministic.
    #[doc(alias = "bot")]
    fn drive(&self, world: &World, seat: usize, memory: &mut BotMemory) -> Option<Input> {
        None
    }

    /// Gives the ends of lines that show what it is doing, for a debug view. It changes nothing.
    fn debug_lines(&self, world: &World, line: &mut dyn FnMut(Vec3, Vec3)) {}
}

/// A component's state, while it runs.
pub struct State<'a, C> {
    bytes: Bytes<'a>,
    of: PhantomData<C>,
}

impl<C: Component> State<'_, C> {
    /// That of the whole world.
    pub fn world(&mut self) -> &mut C::World {
        typed_mut(self.bytes.world())
    }

    /// That of a car.
    ///
    /// # Panics
    /// If the car is of another world, and this one has no such slot.
    pub fn car(&mut self, car: Car<'_>) -> &mut C::Car {
        typed_mut(self.bytes.car(car.id().slot.into()).expect("the car is of the world that is being stepped"))
    }

    /// That of a seat. `T` is the type that [`Component::SEAT`] names.
    ///
    /// # Panics
    /// If the seat is of another world, and this one has no such seat.
    pub fn seat<T: Pod>(&mut self, seat: Seat<'_>) -> &mut T {
        const { assert!(size_of::<T>() == C::SEAT.bytes, "this is not the type that the component's `SEAT` names") };
        typed_mut(self.bytes.seat(seat.index).expect("the seat is of the world that is being stepped"))
    }
}

/// The bytes are as many as the type has, and begin at a word.
fn typed_mut<T: Pod>(bytes: &mut [u8]) -> &mut T {
    const { assert!(align_of::<T>() <= 8, "a component's state must not be aligned to more than 8 bytes") };
    bytemuck::from_bytes_mut(bytes)
}

struct Typed<C>(C);

impl<C: Component> Code for Typed<C> {
    fn sizes(&self) -> [usize; 2] {
        [size_of::<C::World>(), size_of::<C::Car>()]
    }

    fn seat_type(&self) -> SeatType {
        C::SEAT
    }

    fn event_names(&self) -> &'static [&'static str] {
        C::EVENTS
    }

    fn allows(&self, world: &World, request: &Request<'_>) -> Option<bool> {
        self.0.allows(world, request)
    }

    fn drive(&self, world: &World, seat: usize, memory: &mut BotMemory) -> Option<Input> {
        self.0.drive(world, seat, memory)
    }

    fn validate(&self, content: &Content) -> Result<(), Invalid> {
        self.0.validate(content)
    }

    fn check(&self, state: &[u8], of_a_car: bool) -> Result<(), Invalid> {
        if of_a_car { self.0.check_car(bytemuck::from_bytes(state)) } else { self.0.check(bytemuck::from_bytes(state)) }
    }

    fn run(&self, stage: Stage, turn: &mut Turn<'_>, bytes: Bytes<'_>) {
        let state = &mut State { bytes, of: PhantomData };
        match stage {
            Stage::Start => self.0.start(turn, state),
            Stage::StartCar(slot) => {
                if let Some(car) = turn.world().car(slot.into()) {
                    self.0.start_car(turn, state, car);
                }
            }
            Stage::Before => self.0.before(turn, state),
            Stage::Wheels => self.0.wheels(turn, state),
            Stage::After => self.0.after(turn, state),
            Stage::Spawned(body) => self.0.spawned(turn, state, body),
        }
    }

    fn debug_lines(&self, world: &World, line: &mut dyn FnMut(Vec3, Vec3)) {
        self.0.debug_lines(world, line);
    }

    #[cfg(feature = "std")]
    fn fields(&self, state: &[u8], of_a_car: bool) -> serde_json::Value {
        let named = match of_a_car {
            true => serde_json::to_value(bytemuck::from_bytes::<C::Car>(state)),
            false => serde_json::to_value(bytemuck::from_bytes::<C::World>(state)),
        };
        named.unwrap_or_else(|_| state.into())
    }
}

pub(super) fn read_settings<C: Component>(settings: &[u8]) -> Option<C> {
    postcard::take_from_bytes(settings).ok().filter(|(_, rest)| rest.is_empty()).map(|(component, _)| component)
}

/// Stands for a type of component in a [`Game`](super::Game).
pub(super) struct TypeOf<C>(pub(super) PhantomData<C>);

impl<C: Component> Recipe for TypeOf<C> {
    fn version(&self) -> ComponentVersion {
        ComponentVersion { name: C::NAME.into(), version: C::VERSION }
    }

    fn make(&self, settings: &[u8]) -> Option<Box<dyn Code>> {
        read_settings::<C>(settings).map(|component| Box::new(Typed(component)) as _)
    }

    #[cfg(feature = "import")]
    fn defaults(&self) -> serde_json::Value {
        serde_json::to_value(C::default()).unwrap_or_default()
    }

    #[cfg(feature = "import")]
    fn encode(&self, settings: serde_json::Value) -> Result<alloc::vec::Vec<u8>, alloc::string::String> {
        use alloc::string::ToString;
        let component: C = serde_json::from_value(settings).map_err(|error| error.to_string())?;
        postcard::to_allocvec(&component).map_err(|error| error.to_string())
    }
}
