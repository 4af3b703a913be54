//! Reading a world.

use crate::runtime::RewheelRuntime;
use crate::values::*;
use crate::{Outcome, logged, rules};
use godot::prelude::*;
use rewheel_core::geometry::Ray;
use rewheel_core::math::Fx;
use rewheel_core::world::{Body, Car, World};
use serde_json::json;
use std::ptr::NonNull;

/// A world as it is whenever it is asked. What does not exist is an empty dictionary.
#[derive(GodotClass)]
#[class(tool, init, base = RefCounted)]
pub struct RewheelState {
    runtime: Option<Gd<RewheelRuntime>>,
    /// In place of that, the world that a callback was given, for as long as the callback runs.
    pub(crate) lent: Option<NonNull<World>>,
}

fn car_fields(car: Car<'_>) -> VarDictionary {
    let known = |value: Option<Fx>| value.map_or(Variant::nil(), |value| value.to_f64().to_variant());
    let racer = car.racer();
    vdict! {
        "id" => Vector2i::new(car.id().slot.into(), car.id().generation.into()),
        "body" => id(car.body()),
        "model" => car.def().name.as_str(),
        "transform" => transform(car.pose()),
        "velocity" => vector(car.velocity()),
        "angular_velocity" => vector(car.angular_velocity()),
        "speed" => car.speed().to_f64(),
        "rpm" => car.rpm().to_f64(),
        "gear" => car.gear(),
        "damage" => car.damage().to_f64(),
        "fuel" => &known(car.fuel()),
        "charge" => &known(car.charge()),
        "nitrous" => &known(car.nitrous()),
        "steering_torque" => car.steering_torque().to_f64(),
        "wheels" => car.wheels().len() as i64,
        "wheels_on_ground" => car.wheels().filter(|wheel| wheel.surface.is_some()).count() as i64,
        "seat" => car.seat().map_or(-1, |seat| i32::from(seat.number())),
        "laps" => racer.map_or(0, |racer| racer.laps()),
        "place" => car.place().unwrap_or(0) as i64,
        "lap_time" => &known(car.lap_time()),
        "best_lap" => &known(racer.and_then(|racer| racer.best_lap())),
        "finish_time" => &known(racer.and_then(|racer| racer.finish_time())),
    }
}

fn body_fields(body: Body<'_>) -> VarDictionary {
    vdict! {
        "id" => id(body.id()),
        "transform" => transform(body.origin()),
        "velocity" => vector(body.velocity()),
        "angular_velocity" => vector(body.angular_velocity()),
        "mass" => body.mass().to_f64(),
    }
}

#[godot_api]
impl RewheelState {
    #[func]
    fn of(runtime: Gd<RewheelRuntime>) -> Gd<Self> {
        Gd::from_object(Self { runtime: Some(runtime), lent: None })
    }

    #[func]
    fn get_tick(&self) -> u32 {
        self.read(World::tick)
    }

    #[func]
    fn get_tick_rate(&self) -> u16 {
        self.read(|world| world.definitions().content().tick_rate)
    }

    /// The one that `rewheel` prints.
    #[func]
    fn get_checksum(&self) -> String {
        self.read(|world| world.checksum().to_string())
    }

    /// Seconds since the start; negative during the countdown.
    #[func]
    fn get_race_clock(&self) -> f64 {
        self.read(|world| world.race_clock().to_f64())
    }

    /// The slots that have a car.
    #[func]
    fn get_cars(&self) -> PackedInt32Array {
        self.read(|world| world.cars().map(|car| i32::from(car.id().slot)).collect())
    }

    #[func]
    fn get_car(&self, slot: i64) -> VarDictionary {
        self.read(|world| world.car(slot as usize).map(car_fields).unwrap_or_default())
    }

    /// Of the car in a slot, in m/s. This makes no dictionary.
    #[func]
    fn get_speed(&self, slot: i64) -> f64 {
        self.read(|world| world.car(slot as usize).map_or(0.0, |car| car.speed().to_f64()))
    }

    #[func]
    fn get_body(&self, body: Vector2i) -> VarDictionary {
        self.read(|world| world.body(body_id(body)).map(body_fields).unwrap_or_default())
    }

    /// The prop with a name. A node's name is its path from the world.
    #[func]
    fn get_prop(&self, name: String) -> VarDictionary {
        self.read(|world| world.prop_named(&name).map(body_fields).unwrap_or_default())
    }

    /// The number of the trigger with a name, or -1.
    #[func]
    fn find_trigger(&self, name: String) -> i32 {
        self.read(|world| world.definitions().content().trigger_named(&name)).map_or(-1, i32::from)
    }

    /// A seat's `holder`, the slot of its `car` or -1, and its player's `data`.
    #[func]
    fn get_seat(&self, number: i64) -> VarDictionary {
        self.read(|world| {
            let fields = world.seat(number as usize).map(|seat| {
                let car = seat.car().map_or(-1, |car| i32::from(car.id().slot));
                json!({ "holder": seat.holder(), "car": car, "data": seat.data() })
            });
            dictionary(&fields.unwrap_or_default())
        })
    }

    #[func]
    fn get_match_data(&self) -> PackedByteArray {
        self.read(|world| world.match_data().into())
    }

    /// The result with which the rules have ended the round.
    #[func]
    fn get_result(&self) -> VarDictionary {
        self.read(|world| dictionary(&json!(world.result())))
    }

    /// The names of the `cars`, `props`, `presets` and `surfaces`, by the indices that commands and events use.
    #[func]
    fn get_names(&self) -> VarDictionary {
        self.read(|world| {
            let content = world.definitions().content();
            dictionary(&json!({
                "cars": Vec::from_iter(content.cars.iter().map(|it| &it.name)),
                "props": Vec::from_iter(content.props.iter().map(|it| &it.name)),
                "presets": Vec::from_iter(content.presets.iter().map(|it| &it.name)),
                "surfaces": Vec::from_iter(content.surfaces.iter().map(|it| &it.name)),
            }))
        })
    }

    /// The first thing that a ray meets: `distance`, `point`, `normal`, `surface`, and `body` unless it is the level.
    #[func]
    fn cast_ray(&self, origin: Vector3, direction: Vector3, length: f64) -> VarDictionary {
        let ray = || -> Outcome<_> { Ok(Ray::new(fixed_vector(origin)?, fixed_vector(direction)?, fixed(length)?)) };
        let hit = logged(ray).and_then(|ray| self.read(|world| world.cast_ray(&ray)));
        dictionary(&hit.map_or(json!({}), |hit| {
            json!({
                "distance": hit.distance, "point": hit.point, "normal": hit.normal, "surface": hit.surface,
                "body": hit.body,
            })
        }))
    }

    /// One of the values that the rules with a name keep: for the car in a slot, or for the world with -1.
    #[func]
    fn get_rules_value(&self, rules: String, slot: i64, index: i64) -> i64 {
        self.read(|world| {
            let component = world.definitions().content().component_index(&rules)?;
            let bytes = world.component_bytes(component, slot.try_into().ok())?;
            bytes.as_chunks::<{ rules::VALUE_BYTES }>().0.get(index as usize).map(|value| i64::from_le_bytes(*value))
        })
        .unwrap_or_default()
    }
}

impl RewheelState {
    /// The default, while there is no world.
    fn read<T: Default>(&self, read: impl FnOnce(&World) -> T) -> T {
        #[allow(unsafe_code, reason = "whoever lends the world takes it back before the borrow ends")]
        if let Some(world) = self.lent {
            return read(unsafe { world.as_ref() });
        }
        self.runtime.as_ref().and_then(|runtime| runtime.bind().world().map(read)).unwrap_or_default()
    }
}
