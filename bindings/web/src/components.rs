//! A game's own components, written in JavaScript.

use crate::{Controls, Outcome, Thrown, car_fields, from_js, to_js};
use rewheel_core::geometry::Ray;
use rewheel_core::math::{Fx, Vec3};
use rewheel_core::vehicle::Input;
use rewheel_core::world::game::{self, Bytes, Game, RawComponent, Stage};
use rewheel_core::world::{BodyId, Car, Command, World};
use serde_json::json;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ptr::NonNull;
use wasm_bindgen::prelude::*;

/// The state is a row of 32-bit integers, which JavaScript's `| 0` keeps exact.
pub(crate) const VALUE_BYTES: usize = size_of::<i32>();

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    #[wasm_bindgen(typescript_type = "Component")]
    pub type Component;
    #[wasm_bindgen(method, indexing_getter)]
    fn get(this: &Component, key: &str) -> JsValue;

    #[derive(Clone)]
    type Method;
    #[wasm_bindgen(method, catch)]
    fn call(this: &Method, component: &Component, first: &JsValue, second: &JsValue) -> Result<JsValue, JsValue>;
}

const METHODS: [&str; 5] = ["start", "startCar", "before", "after", "allows"];

type Parts<'a, 'b, 'c> = (&'a mut game::Turn<'b>, &'a mut Bytes<'c>);
type Script = (Component, [Option<Method>; METHODS.len()]);

// JavaScript's objects belong to one thread, so a world's components hold only their keys.
thread_local! {
    static GAME: RefCell<Game> = RefCell::default();
    static SCRIPTS: RefCell<BTreeMap<(String, u32), Script>> = RefCell::default();
    static TURN: JsValue = Turn(()).into();
    static LENT: Cell<Option<NonNull<Parts<'static, 'static, 'static>>>> = const { Cell::new(None) };
    static THROWN: RefCell<Option<JsValue>> = const { RefCell::new(None) };
}

pub(crate) fn game() -> Game {
    GAME.with_borrow(Game::clone)
}

/// What a component threw first waits here, until the call that ran it is done.
pub(crate) fn rethrow() -> Outcome<()> {
    THROWN.take().map_or(Ok(()), |thrown| Err(Thrown(thrown)))
}

/// `None` if the component lacks the method, and an error if that threw.
fn call(key: &(String, u32), method: usize, arguments: impl FnOnce() -> [JsValue; 2]) -> Option<Result<JsValue, ()>> {
    let (component, method) =
        SCRIPTS.with_borrow(|scripts| scripts.get(key).and_then(|it| Some((it.0.clone(), it.1[method].clone()?))))?;
    let [first, second] = arguments();
    let result = method.call(&component, &first, &second);
    Some(result.map_err(|thrown| THROWN.with_borrow_mut(|first| _ = first.get_or_insert(thrown))))
}

/// Adds a component to all that is loaded afterwards; a scenario uses it by a table `[component.NAME]`. One with the
/// same name and version gets the new methods, and keeps its counts of values.
#[wasm_bindgen(js_name = addComponent)]
pub fn add_component(component: Component) -> Outcome<()> {
    if !component.is_object() {
        return Err(Thrown::new("a component must be an object"));
    }
    let count = |key| {
        let value = component.get(key);
        if value.is_undefined() { Ok(0) } else { from_js::<u16>(&value).map(usize::from) }
    };
    let key: (String, u32) = (from_js(&component.get("name"))?, from_js(&component.get("version"))?);
    let [world_bytes, car_bytes] = [count("worldValues")?, count("carValues")?].map(|count| count * VALUE_BYTES);
    let methods =
        METHODS.map(|name| Some(component.get(name)).filter(JsValue::is_function).map(JsCast::unchecked_into));
    SCRIPTS.with_borrow_mut(|scripts| scripts.insert(key.clone(), (component, methods)));

    let (in_tick, in_filter) = (key.clone(), key.clone());
    let tick = move |stage, turn: &mut game::Turn<'_>, bytes: &mut Bytes<'_>| {
        let (method, slot) = match stage {
            Stage::Start => (0, None),
            Stage::StartCar(slot) => (1, Some(slot)),
            Stage::Before => (2, None),
            Stage::After => (3, None),
            _ => return,
        };
        let mut parts: Parts<'_, '_, '_> = (turn, bytes);
        let outer = LENT.replace(Some(NonNull::from(&mut parts).cast()));
        call(&in_tick, method, || [TURN.with(JsValue::clone), slot.into()]);
        LENT.set(outer);
    };
    let raw = RawComponent::new(key.0, key.1, world_bytes, car_bytes, tick).with_filter(move |world, request| {
        let asker =
            json!({ "seats": request.seats, "isHost": request.is_host, "ownCar": request.is_for_own_car(world) });
        let answer = call(&in_filter, 4, || [json!(request.command), asker].map(|it| to_js(&it).unwrap_or_default()))?;
        // A filter that throws refuses.
        answer.map_or(Some(false), |answer| answer.as_bool())
    });
    GAME.set(game().with_raw(raw));
    Ok(())
}

/// One of the values that a component keeps: for the car in a slot, or for the world.
pub(crate) fn value_in(world: &World, component: &str, index: usize, slot: Option<usize>) -> Option<i32> {
    let bytes = world.component_bytes(world.definitions().content().component_index(component)?, slot)?;
    bytes.as_chunks().0.get(index).copied().map(i32::from_le_bytes)
}

/// What a component can do while one of its methods runs.
#[wasm_bindgen]
pub struct Turn(());

/// The turn is taken for the time, so that nothing which `act` runs can reach it too.
#[allow(unsafe_code, reason = "the pointer is set only while the parts that it points to are borrowed and unused")]
fn in_turn<T>(act: impl FnOnce(&mut game::Turn<'_>, &mut Bytes<'_>) -> Outcome<T>) -> Outcome<T> {
    let mut lent = LENT.take().ok_or_else(|| Thrown::new("a turn can be used only while a component's method runs"))?;
    let (turn, bytes) = unsafe { lent.as_mut() };
    let outcome = act(turn, bytes);
    LENT.set(Some(lent));
    outcome
}

fn car_in<'a>(turn: &game::Turn<'a>, slot: usize) -> Outcome<Car<'a>> {
    turn.world().car(slot).ok_or_else(|| Thrown::new(&format!("there is no car in slot {slot}")))
}

fn value<'a>(bytes: &'a mut Bytes<'_>, index: usize, slot: Option<usize>) -> Outcome<&'a mut [u8; VALUE_BYTES]> {
    let state = if let Some(slot) = slot { bytes.car(slot) } else { Some(bytes.world()) };
    let value = state.and_then(|state| state.as_chunks_mut().0.get_mut(index));
    value.ok_or_else(|| Thrown::new("there is no such car or value; see worldValues and carValues"))
}

#[wasm_bindgen]
impl Turn {
    /// The tick that this step reaches.
    #[wasm_bindgen(getter)]
    pub fn tick(&self) -> Outcome<u32> {
        in_turn(|turn, _| Ok(turn.world().tick()))
    }

    /// One of the component's values: for the car in a slot, or for the world. They are 0 at first, and roll back.
    pub fn get(&self, index: usize, slot: Option<usize>) -> Outcome<i32> {
        in_turn(|_, bytes| Ok(i32::from_le_bytes(*value(bytes, index, slot)?)))
    }

    /// Changes one.
    pub fn set(&self, index: usize, to: i32, slot: Option<usize>) -> Outcome<()> {
        in_turn(|_, bytes| value(bytes, index, slot).map(|value| *value = to.to_le_bytes()))
    }

    /// The cars for which the component is on.
    #[wasm_bindgen(unchecked_return_type = "Car[]")]
    pub fn cars(&self) -> Outcome<JsValue> {
        in_turn(|turn, _| to_js(&Vec::from_iter(turn.cars().map(car_fields))))
    }

    /// The prop with a name.
    #[wasm_bindgen(unchecked_return_type = "Prop | null")]
    pub fn prop(&self, name: &str) -> Outcome<JsValue> {
        in_turn(|turn, _| {
            let prop = turn.world().prop_named(name);
            to_js(&prop.map(|it| json!({ "id": it.id(), "pose": it.origin(), "velocity": it.velocity() })))
        })
    }

    /// What has happened in this tick so far.
    #[wasm_bindgen(unchecked_return_type = "WorldEvent[]")]
    pub fn events(&self) -> Outcome<JsValue> {
        in_turn(|turn, _| to_js(&turn.world().events()))
    }

    /// The first thing that a ray meets.
    #[wasm_bindgen(js_name = castRay, unchecked_return_type = "Hit | null")]
    pub fn cast_ray(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Vector")] origin: &JsValue,
        #[wasm_bindgen(unchecked_param_type = "Vector")] direction: &JsValue,
        length: f64,
    ) -> Outcome<JsValue> {
        let ray = Ray::new(from_js(origin)?, from_js(direction)?, from_js::<Fx>(&length.into())?);
        in_turn(|turn, _| {
            let hit = turn.world().cast_ray(&ray);
            to_js(
                &hit.map(
                    |it| json!({ "distance": it.distance, "point": it.point, "normal": it.normal, "body": it.body }),
                ),
            )
        })
    }

    /// A car's controls for this tick.
    #[wasm_bindgen(unchecked_return_type = "Required<Controls>")]
    pub fn controls(&self, slot: usize) -> Outcome<JsValue> {
        in_turn(|turn, _| to_js(&Controls::of(turn.input(car_in(turn, slot)?))))
    }

    /// Overrides them, in `before`.
    #[wasm_bindgen(js_name = setControls)]
    pub fn set_controls(
        &self,
        slot: usize,
        #[wasm_bindgen(unchecked_param_type = "Controls")] controls: &JsValue,
    ) -> Outcome<()> {
        let input: Input = from_js::<Controls>(controls)?.input();
        in_turn(|turn, _| car_in(turn, slot).map(|car| turn.set_input(car, input)))
    }

    /// Applies a force in newtons at a body's centre of mass, for one tick.
    pub fn push(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Id")] body: &JsValue,
        #[wasm_bindgen(unchecked_param_type = "Vector")] force: &JsValue,
    ) -> Outcome<()> {
        let (body, force): (BodyId, Vec3) = (from_js(body)?, from_js(force)?);
        in_turn(|turn, _| {
            turn.push(body, force);
            Ok(())
        })
    }

    /// Gives a command, which takes effect as the method returns.
    pub fn command(&self, #[wasm_bindgen(unchecked_param_type = "object")] command: &JsValue) -> Outcome<()> {
        let command: Command = from_js(command)?;
        in_turn(|turn, _| {
            turn.command(command);
            Ok(())
        })
    }

    /// Gives an event of kind `game`, about the car in a slot or about none.
    pub fn announce(&self, code: u16, value: i32, slot: Option<usize>) -> Outcome<()> {
        in_turn(|turn, _| {
            turn.announce(code, slot.and_then(|slot| turn.world().car(slot)), value.into());
            Ok(())
        })
    }

    /// 32 random bits, which roll back with the world.
    pub fn random(&self) -> Outcome<u32> {
        in_turn(|turn, _| Ok((turn.random().next_u64() >> 32) as u32))
    }
}
