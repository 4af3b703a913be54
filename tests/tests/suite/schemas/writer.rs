//! Turns declarations into a JSON Schema of draft 7, which editors of TOML read.

use super::declarations::{self, Declarations, Member};
use rewheel_core::import::track::{CheckpointDef, CourseDef, TrackDef};
use rewheel_core::vehicle::Components;
use rewheel_core::world::{Edition, race::Rules};
use serde_json::{Map, Value, json};

pub struct Writer {
    declarations: Declarations,
    definitions: Map<String, Value>,
}

impl Writer {
    pub fn schema(root: &str, title: &str) -> Value {
        let mut declarations = Declarations::new();
        declarations::in_folder(concat!(env!("CARGO_MANIFEST_DIR"), "/../core/src").as_ref(), &mut declarations);
        for (name, more) in declarations::in_text(include_str!("tables.txt"), "") {
            declarations.entry(name).and_modify(|known| known.members.extend(more.members.clone())).or_insert(more);
        }
        let mut writer = Self { declarations, definitions: Map::new() };
        let mut schema = writer.table(root);
        schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
        schema["title"] = json!(title);
        schema["definitions"] = writer.definitions.into();
        schema
    }

    fn table(&mut self, name: &str) -> Value {
        let mut properties = Map::new();
        for field in self.fields(name) {
            properties.insert(field.name.clone(), self.property(name, &field));
        }
        json!({ "type": "object", "properties": properties, "additionalProperties": false })
    }

    /// Of two with one name, the later gives the type, and its documentation if it has any.
    fn fields(&self, name: &str) -> Vec<Member> {
        let mut fields: Vec<Member> = Vec::new();
        for member in &self.declarations[name].members {
            for field in member.name.strip_prefix("..").map_or_else(|| vec![member.clone()], |name| self.fields(name)) {
                match fields.iter_mut().find(|earlier| earlier.name == field.name) {
                    Some(earlier) if field.about.is_empty() => earlier.kind = field.kind,
                    Some(earlier) => *earlier = field,
                    None => fields.push(field),
                }
            }
        }
        fields
    }

    fn property(&mut self, owner: &str, field: &Member) -> Value {
        let mut schema = self.of_type(&field.kind);
        // Draft 7 passes over whatever stands beside a reference.
        if schema.get("$ref").is_some() {
            schema = json!({ "allOf": [schema] });
        }
        let mut about = field.about.clone();
        if let Some(range) = &field.range {
            let (low, high, unit): (Value, Value, String) = serde_json::from_str(range).unwrap();
            about = format!("{} From {low} to {high}{}.", about, format!(" {unit}").trim_end());
            schema["minimum"] = low;
            schema["maximum"] = high;
        }
        schema["description"] = about.into();
        let written = field.default.as_deref().map(|it| it.trim_start_matches("fx!(").trim_end_matches(')'));
        let default = written.and_then(|it| serde_json::from_str(it).ok());
        if let Some(default) = default.or_else(|| plain_default(owner, &field.name)) {
            schema["default"] = default;
        }
        schema
    }

    fn of_type(&mut self, kind: &str) -> Value {
        let inside = |outer: &str| kind.strip_prefix(outer)?.strip_prefix('<')?.strip_suffix('>');
        let numbers =
            |count: u8| json!({ "type": "array", "items": { "type": "number" }, "minItems": count, "maxItems": count });
        let either =
            kind.split_once(" | ").filter(|(first, _)| first.matches('<').count() == first.matches('>').count());
        if let Some((first, second)) = either {
            return json!({ "anyOf": [self.of_type(first), self.of_type(second)] });
        } else if let Some(item) = inside("Vec") {
            let item = self.of_type(item);
            let list = json!({ "type": "array", "items": item });
            // `[car]` does for `[[car]]`.
            return if item.get("$ref").is_some() { json!({ "anyOf": [list, item] }) } else { list };
        } else if let Some(present) = inside("Option") {
            return self.of_type(&format!("{present} | Off"));
        } else if let Some(value) = inside("Map") {
            return json!({ "type": "object", "additionalProperties": self.of_type(value) });
        } else if let Some(names) = inside("Hint") {
            return json!({ "anyOf": [{ "enum": built_in(names) }, { "type": "string" }] });
        }
        match kind {
            "Fx" => json!({ "type": "number" }),
            "u8" | "u16" | "u64" => json!({ "type": "integer", "minimum": 0 }),
            "i8" | "i16" => json!({ "type": "integer" }),
            "bool" => json!({ "type": "boolean" }),
            "String" => json!({ "type": "string" }),
            "Off" => json!({ "const": false }),
            "Any" => json!({}),
            "[Fx; 2]" => numbers(2),
            "Vec3" => numbers(3),
            "Curve" => json!({ "type": "array", "items": numbers(2) }),
            name => self.reference(name),
        }
    }

    fn reference(&mut self, name: &str) -> Value {
        if !self.definitions.contains_key(name) {
            let definition = match name {
                "Components" => self.of_type("Vec<Hint<Component>>"),
                "LayerSet" => {
                    json!({ "anyOf": [{ "type": "array", "items": { "enum": built_in("Layer") } }, { "type": "integer" }] })
                }
                _ if self.declarations.get(name).expect(name).is_enum => self.choice(name),
                _ => self.table(name),
            };
            self.definitions.insert(name.into(), definition);
        }
        json!({ "$ref": format!("#/definitions/{name}") })
    }

    fn choice(&self, name: &str) -> Value {
        let variants = self.declarations[name].members.iter().map(|variant| {
            let words = variant.name.chars().map(|it| if it.is_uppercase() { format!("_{it}") } else { it.into() });
            json!({ "const": words.collect::<String>()[1..].to_lowercase(), "description": variant.about })
        });
        json!({ "oneOf": variants.collect::<Vec<_>>() })
    }
}

/// Of a struct whose source does not give it beside the field.
fn plain_default(owner: &str, key: &str) -> Option<Value> {
    let defaults = match owner {
        "Rules" => json!(Rules::default()),
        "TrackDef" => json!(TrackDef::default()),
        "CourseDef" => json!(CourseDef::default()),
        "CheckpointDef" => json!(CheckpointDef::default()),
        _ => return None,
    };
    defaults.get(key).filter(|value| !value.is_array() && !value.is_null()).cloned()
}

fn built_in(kind: &str) -> Vec<String> {
    let content = Edition::NEWEST.content();
    match kind {
        "BuiltInCar" => Edition::NEWEST.car_names().iter().map(|&name| name.into()).collect(),
        "BuiltInPreset" => content.presets.into_iter().map(|preset| preset.name).collect(),
        "BuiltInSurface" => content.surfaces.into_iter().map(|surface| surface.name).collect(),
        "Component" => Components::names().map(Into::into).collect(),
        "Layer" => {
            let custom = (1..=12).map(|number| format!("custom{number}"));
            ["all", "level", "cars", "props", "debris"].map(Into::into).into_iter().chain(custom).collect()
        }
        _ => panic!("no names are known for {kind}"),
    }
}
