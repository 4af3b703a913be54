//! A game's rules in GDScript, inside the tick.

use crate::state::RewheelState;
use crate::values::*;
use crate::{Outcome, logged, succeeds};
use godot::prelude::*;
use rewheel_core::world::game::{Bytes, Game, RawComponent, Stage, Turn};
use rewheel_core::world::{Car, Command, Request, World};
use serde_json::json;
use std::ptr::NonNull;

/// The state is a row of GDScript's integers.
pub const VALUE_BYTES: usize = size_of::<i64>();

type Parts<'a, 'b, 'c> = (&'a mut Turn<'b>, &'a mut Bytes<'c>);

/// What rules can do while one of their callbacks runs.
#[derive(GodotClass)]
#[class(tool, init, base = RefCounted)]
pub struct RewheelTurn {
    /// The world, which stands still during the turn.
    #[var]
    #[init(val = RewheelState::new_gd())]
    state: Gd<RewheelState>,
    lent: Option<NonNull<Parts<'static, 'static, 'static>>>,
}

/// A `RewheelRules` node, as another thread could hold it. Only the main thread steps.
#[derive(Clone, Copy)]
struct Script {
    node: InstanceId,
    turn: InstanceId,
}

impl Script {
    /// Calls a method while the turn has the world, and the parts if there are any.
    fn call(
        self,
        method: &StringName,
        world: &World,
        parts: Option<&mut Parts<'_, '_, '_>>,
        arguments: &[Variant],
    ) -> Variant {
        let (Ok(mut node), Ok(turn)) =
            (Gd::<Object>::try_from_instance_id(self.node), Gd::<RewheelTurn>::try_from_instance_id(self.turn))
        else {
            godot_error!("Rewheel: a RewheelRules node was freed while its world runs");
            return Variant::nil();
        };
        let _loan = Loan::new(turn, world, parts);
        node.call(method, arguments)
    }
}

/// Takes the pointers back when it is dropped, also after a panic.
struct Loan(Gd<RewheelTurn>);

impl Loan {
    fn new(mut turn: Gd<RewheelTurn>, world: &World, parts: Option<&mut Parts<'_, '_, '_>>) -> Self {
        turn.bind_mut().lend(Some(world.into()), parts.map(|parts| NonNull::from(parts).cast()));
        Self(turn)
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.0.bind_mut().lend(None, None);
    }
}

fn component_of(node: &Gd<Node>) -> Outcome<RawComponent> {
    let number =
        |key: &str| node.get(key).try_to::<u32>().map_err(|_| format!("a rules node's {key} must be 0 or more"));
    let [world_bytes, car_bytes] =
        [number("world_values")?, number("car_values")?].map(|count| count as usize * VALUE_BYTES);
    let (name, version) = (node.get("rules_name").to_string(), number("version")?);
    // The editor runs no game's scripts, and baking needs none.
    let Ok(turn) = node.get("turn").try_to::<Gd<RewheelTurn>>() else {
        return Ok(RawComponent::new(name, version, world_bytes, car_bytes, |_, _, _| {}));
    };
    let script = Script { node: node.instance_id(), turn: turn.instance_id() };
    let method = |name: &str| node.has_method(name).then(|| StringName::from(name));
    let [start, start_car, before, after] = ["_start", "_start_car", "_before", "_after"].map(method);
    let tick = move |stage, turn: &mut Turn<'_>, bytes: &mut Bytes<'_>| {
        let (method, slot) = match stage {
            Stage::Start => (&start, None),
            Stage::StartCar(slot) => (&start_car, Some(slot)),
            Stage::Before => (&before, None),
            Stage::After => (&after, None),
            _ => return,
        };
        if let Some(method) = method {
            script.call(method, turn.world(), Some(&mut (turn, bytes)), slot.map(Variant::from).as_slice());
        }
    };
    let raw = RawComponent::new(name, version, world_bytes, car_bytes, tick);
    let Some(allows) = method("_allows") else { return Ok(raw) };
    Ok(raw.with_filter(move |world, request: &Request<'_>| {
        let asker =
            json!({ "seats": request.seats, "host": request.is_host, "own_car": request.is_for_own_car(world) });
        let arguments = [json!(request.command), asker].map(|fields| dictionary(&fields).to_variant());
        script.call(&allows, world, None, &arguments).try_to().ok()
    }))
}

/// The game whose components are these `RewheelRules` nodes.
pub fn game_of(nodes: &Array<Gd<Node>>) -> Outcome<Game> {
    nodes.iter_shared().try_fold(Game::default(), |game, node| Ok(game.with_raw(component_of(&node)?)))
}

pub fn command_from(fields: &AnyDictionary) -> Outcome<Command> {
    serde_json::from_value(to_json(&fields.to_variant())?).map_err(|error| format!("the command: {error}").into())
}

fn car_in<'a>(turn: &Turn<'a>, slot: i64) -> Outcome<Car<'a>> {
    Ok(turn.world().car(slot as usize).ok_or_else(|| format!("there is no car in slot {slot}"))?)
}

fn value_in<'a>(bytes: &'a mut Bytes<'_>, slot: Option<i64>, index: i64) -> Outcome<&'a mut [u8; VALUE_BYTES]> {
    let (state, key) = match slot {
        Some(slot) => {
            (bytes.car(slot as usize).ok_or_else(|| format!("there is no car in slot {slot}"))?, "car_values")
        }
        None => (bytes.world(), "world_values"),
    };
    let values = state.as_chunks_mut().0;
    let count = values.len();
    Ok(values.get_mut(index as usize).ok_or_else(|| format!("there is no value {index}, since {key} is {count}"))?)
}

#[godot_api]
impl RewheelTurn {
    /// The slots of the cars that these rules are on for.
    #[func]
    fn get_cars(&mut self) -> PackedInt32Array {
        logged(|| Ok(self.parts()?.0.cars().map(|car| i32::from(car.id().slot)).collect())).unwrap_or_default()
    }

    /// One of the world's values. They are 0 at first, and roll back.
    #[func]
    fn get_value(&mut self, index: i64) -> i64 {
        logged(|| Ok(i64::from_le_bytes(*value_in(self.parts()?.1, None, index)?))).unwrap_or_default()
    }

    #[func]
    fn set_value(&mut self, index: i64, value: i64) {
        succeeds(|| value_in(self.parts()?.1, None, index).map(|bytes| *bytes = value.to_le_bytes()));
    }

    #[func]
    fn get_car_value(&mut self, slot: i64, index: i64) -> i64 {
        logged(|| Ok(i64::from_le_bytes(*value_in(self.parts()?.1, Some(slot), index)?))).unwrap_or_default()
    }

    #[func]
    fn set_car_value(&mut self, slot: i64, index: i64, value: i64) {
        succeeds(|| value_in(self.parts()?.1, Some(slot), index).map(|bytes| *bytes = value.to_le_bytes()));
    }

    /// A car's input for this tick.
    #[func]
    fn get_input(&mut self, slot: i64) -> VarDictionary {
        let input = logged(|| self.parts().and_then(|(turn, _)| Ok(turn.input(car_in(turn, slot)?))));
        input.map(input_fields).unwrap_or_default()
    }

    /// Overrides it, in `_before`.
    #[func]
    fn set_input(&mut self, slot: i64, input: AnyDictionary) {
        succeeds(|| {
            let (turn, _) = self.parts()?;
            turn.set_input(car_in(turn, slot)?, input_from(&input)?);
            Ok(())
        });
    }

    /// Applies a force at a body's centre of mass, and a torque, for one tick and along the world's axes.
    #[func]
    fn push(&mut self, body: Vector2i, force: Vector3, torque: Vector3) {
        succeeds(|| {
            let (turn, _) = self.parts()?;
            turn.push(body_id(body), fixed_vector(force)?);
            turn.twist(body_id(body), fixed_vector(torque)?);
            Ok(())
        });
    }

    /// Gives a command, which takes effect as the turn ends.
    #[func]
    fn command(&mut self, command: AnyDictionary) {
        succeeds(|| {
            self.parts()?.0.command(command_from(&command)?);
            Ok(())
        });
    }

    /// Gives an event of kind "game", about the car in a slot, or about none for -1.
    #[func]
    fn announce(&mut self, code: u16, slot: i64, value: i64) {
        succeeds(|| self.parts().map(|(turn, _)| turn.announce(code, turn.world().car(slot as usize), value)));
    }

    /// A number from 0 to 2^63 - 1. These roll back with the world.
    #[func]
    fn random(&mut self) -> i64 {
        logged(|| self.parts().map(|(turn, _)| (turn.random().next_u64() >> 1) as i64)).unwrap_or_default()
    }

    /// How many things have happened in this tick so far.
    #[func]
    fn get_event_count(&mut self) -> i64 {
        logged(|| self.parts().map(|(turn, _)| turn.world().events().len() as i64)).unwrap_or_default()
    }

    #[func]
    fn get_event(&mut self, index: i64) -> VarDictionary {
        let event =
            logged(|| Ok(*self.parts()?.0.world().events().get(index as usize).ok_or("there is no such event")?));
        dictionary(&json!(event))
    }
}

impl RewheelTurn {
    fn lend(&mut self, world: Option<NonNull<World>>, parts: Option<NonNull<Parts<'static, 'static, 'static>>>) {
        self.state.bind_mut().lent = world;
        self.lent = parts;
    }

    #[allow(
        unsafe_code,
        reason = "a `Loan` takes the pointer back before the borrow ends, and no reference outlives a call"
    )]
    fn parts(&mut self) -> Outcome<Parts<'_, 'static, 'static>> {
        let mut lent = self.lent.ok_or("a turn can be used only while _start, _start_car, _before or _after runs")?;
        let (turn, bytes) = unsafe { lent.as_mut() };
        Ok((turn, bytes))
    }
}
