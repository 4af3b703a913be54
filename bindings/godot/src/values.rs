//! Between Godot's values and Rewheel's. The axes are the same: +Y is up, and a model faces +Z.

use crate::Outcome;
use godot::prelude::*;
use rewheel_core::math::{Fx, Pose, Quat, Vec3};
use rewheel_core::vehicle::{Buttons, Input};
use rewheel_core::view;
use rewheel_core::world::BodyId;
use serde_json::{Value, json};

/// Dictionaries may contain themselves.
const MOST_DEPTH: u32 = 32;

pub fn fixed(value: impl Into<f64>) -> Outcome<Fx> {
    let value = value.into();
    Ok(Fx::from_f64(value).ok_or_else(|| format!("{value} is not a number within ±2147483647"))?)
}

pub fn fixed_vector(vector: Vector3) -> Outcome<Vec3> {
    Ok(Vec3::new(fixed(vector.x)?, fixed(vector.y)?, fixed(vector.z)?))
}

/// A scale is left out.
pub fn fixed_pose(transform: Transform3D) -> Outcome<Pose> {
    if !transform.is_finite() || transform.basis.determinant() == 0.0 {
        return Err("its transform is flat or not finite; give it a scale above 0".into());
    }
    let turn = transform.basis.get_quaternion();
    let rotation = Quat { x: fixed(turn.x)?, y: fixed(turn.y)?, z: fixed(turn.z)?, w: fixed(turn.w)? };
    Ok(Pose::new(fixed_vector(transform.origin)?, rotation.normalized()))
}

pub fn vector(vector: impl Into<view::Vector>) -> Vector3 {
    Vector3::from_array(vector.into().into())
}

pub fn transform(transform: impl Into<view::Transform>) -> Transform3D {
    let transform = transform.into();
    let [x, y, z, w] = transform.rotation.into();
    Transform3D::new(Basis::from_quaternion(Quaternion::new(x, y, z, w)), vector(transform.position))
}

/// An id is a slot and a generation.
pub fn id(BodyId { slot, generation }: BodyId) -> Vector2i {
    Vector2i::new(slot.into(), generation.into())
}

pub fn body_id(id: Vector2i) -> BodyId {
    BodyId { slot: id.x as u16, generation: id.y as u16 }
}

/// A pedal or a stick that is not a number is not touched.
pub fn input(steer: f64, pedals: [f64; 5], gear: u8, buttons: u16, custom: u32) -> Input {
    let number = |value: f64| Fx::from_f64(value.clamp(-1.0, 1.0)).unwrap_or_default();
    let [throttle, brake, handbrake, clutch, nitrous] = pedals.map(|pedal| Input::pedal_from(number(pedal)));
    Input {
        steer: Input::steer_from(number(steer)),
        throttle,
        brake,
        handbrake,
        clutch,
        nitrous,
        gear,
        buttons: Buttons(buttons),
        custom: custom.to_le_bytes(),
    }
}

pub fn input_fields(input: Input) -> VarDictionary {
    let pedal = |pedal| Input::pedal_value(pedal).to_f64();
    vdict! {
        "steer" => Input::steer_value(input.steer).to_f64(),
        "throttle" => pedal(input.throttle),
        "brake" => pedal(input.brake),
        "handbrake" => pedal(input.handbrake),
        "clutch" => pedal(input.clutch),
        "nitrous" => pedal(input.nitrous),
        "gear" => input.gear,
        "buttons" => input.buttons.0,
        "custom" => u32::from_le_bytes(input.custom),
    }
}

/// Keys that are left out are 0.
pub fn input_from(fields: &AnyDictionary) -> Outcome<Input> {
    let fields = to_json(&fields.to_variant())?;
    let number = |key: &str| fields[key].as_f64().unwrap_or_default();
    let pedals = ["throttle", "brake", "handbrake", "clutch", "nitrous"].map(number);
    Ok(input(number("steer"), pedals, number("gear") as u8, number("buttons") as u16, number("custom") as u32))
}

/// As commands and settings have it: a `Vector2i` is an id, and a `Transform3D` a pose.
pub fn to_json(value: &Variant) -> Outcome<Value> {
    json_within(value, MOST_DEPTH)
}

fn json_within(value: &Variant, depth: u32) -> Outcome<Value> {
    let depth = depth.checked_sub(1).ok_or("a dictionary or an array is nested too deeply")?;
    Ok(match value.get_type() {
        VariantType::NIL => Value::Null,
        VariantType::BOOL => json!(value.to::<bool>()),
        VariantType::INT => json!(value.to::<i64>()),
        VariantType::FLOAT => json!(value.to::<f64>()),
        VariantType::STRING | VariantType::STRING_NAME => json!(value.to_string()),
        VariantType::VECTOR2I => json!(body_id(value.to())),
        VariantType::VECTOR3 => json!(fixed_vector(value.to())?),
        VariantType::TRANSFORM3D => json!(fixed_pose(value.to())?),
        VariantType::PACKED_BYTE_ARRAY => json!(value.to::<PackedByteArray>().as_slice()),
        VariantType::ARRAY => {
            let items = value.to::<AnyArray>();
            Value::Array(items.iter_shared().map(|item| json_within(&item, depth)).collect::<Outcome<_>>()?)
        }
        VariantType::DICTIONARY => {
            let pairs = value.to::<AnyDictionary>();
            let pairs = pairs.iter_shared().map(|(key, item)| Ok((key.to_string(), json_within(&item, depth)?)));
            Value::Object(pairs.collect::<Outcome<_>>()?)
        }
        other => return Err(format!("a value of type {other:?} cannot be used here").into()),
    })
}

/// The reverse. Which lists are vectors or bytes is told by their keys.
pub fn from_json(key: &str, value: &Value) -> Variant {
    match value {
        Value::Null => Variant::nil(),
        Value::Bool(flag) => flag.to_variant(),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => whole.to_variant(),
            None => number.as_f64().unwrap_or_default().to_variant(),
        },
        Value::String(text) => text.to_variant(),
        Value::Array(items) => {
            let numbers = || items.iter().map(|item| item.as_f64().unwrap_or_default());
            match key {
                "point" | "normal" => {
                    let mut parts = numbers().map(|part| part as f32);
                    Vector3::from_array([(); 3].map(|()| parts.next().unwrap_or_default())).to_variant()
                }
                "bytes" | "data" => PackedByteArray::from_iter(numbers().map(|byte| byte as u8)).to_variant(),
                _ => VarArray::from_iter(items.iter().map(|item| from_json("", item))).to_variant(),
            }
        }
        Value::Object(_) => match serde_json::from_value::<BodyId>(value.clone()) {
            Ok(body) => id(body).to_variant(),
            Err(_) => dictionary(value).to_variant(),
        },
    }
}

pub fn dictionary(object: &Value) -> VarDictionary {
    let mut fields = VarDictionary::new();
    for (key, value) in object.as_object().into_iter().flatten() {
        fields.set(key.as_str(), &from_json(key, value));
    }
    fields
}
