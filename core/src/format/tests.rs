//! One struct as two releases declare it: `first::Spring` before, and `next::Spring` after it gained a setting and had
//! one range widened and one tightened.

use super::{DecodeError, Embedded, Format, Stored, decode_postcard, encode_postcard};
use crate::definition::definition;
use crate::frozen::format1::{self, Mirrored};
use crate::math::{Curve, Fx, Pose};
use crate::solver::JointSpawn;
use crate::vehicle::{CarDef, CarId, Components, Switch};
use crate::world::{CarSpawn, Command, Content, Edition};
use crate::{Invalid, fx};
use alloc::string::ToString;
use alloc::vec;
use alloc::vec::Vec;

mod first {
    use super::*;

    definition! {
        pub struct Spring {
            rate: Fx = fx!(5) => [1, 10, "N/m"],
            travel: Fx = fx!(1) => [0, 4, "m"],
        }
    }
}

mod next {
    use super::*;

    definition! {
        pub struct Spring {
            travel: Fx = fx!(1) => [0, 2, "m"],
            preload: Fx = fx!(3) => [0, 9, "N"],
            rate: Fx = fx!(5) => [1, 100, "N/m"],
        }
    }
}

const RANGES: &[(&str, Fx, Fx)] = &[("rate", fx!(1), fx!(10)), ("travel", fx!(0), fx!(4))];

impl Mirrored for first::Spring {
    const FORMAT_1_FIELDS: &'static [&'static str] = &["rate", "travel"];
    const PHYSICS_1_RANGES: &'static [(&'static str, Fx, Fx)] = RANGES;
}

impl Mirrored for next::Spring {
    const FORMAT_1_FIELDS: &'static [&'static str] = &["rate", "travel"];
    const PHYSICS_1_RANGES: &'static [(&'static str, Fx, Fx)] = RANGES;
}

const OLD: first::Spring = first::Spring { rate: fx!(7), travel: fx!(2) };
const SAME: next::Spring = next::Spring { rate: fx!(7), travel: fx!(2), preload: fx!(3) };
const PRELOADED: next::Spring = next::Spring { preload: fx!(4), ..SAME };

#[test]
fn a_new_setting_at_its_default_changes_no_bytes_in_either_format() {
    for format in [Format::Positional, Format::Tagged] {
        assert_eq!(format.encode(&SAME), format.encode(&OLD));
        assert_eq!(format.decode(&format.encode(&OLD), 0), Ok(SAME));
    }
    assert_eq!(Format::Positional.encode(&SAME), encode_postcard(&(fx!(7), fx!(2))));
    assert_eq!(Format::Tagged.encode(&SAME), encode_postcard(&(2u8, "rate", fx!(7), "travel", fx!(2))));
    assert_eq!(Format::Tagged.encode(&next::Spring::default()), [0]);
}

#[test]
fn an_older_reader_names_the_setting_that_it_does_not_know() {
    let bytes = Format::Tagged.encode(&PRELOADED);
    assert_eq!(Format::Tagged.decode(&bytes, 0), Ok(PRELOADED));
    let unknown = DecodeError::Unknown { owner: "Spring", name: "preload".into() };
    assert_eq!(Format::Tagged.decode::<first::Spring>(&bytes, 0), Err(unknown));
}

#[test]
fn format_1_refuses_a_new_setting_rather_than_lose_it() {
    assert!(postcard::to_allocvec(&PRELOADED).is_err());
}

#[cfg(feature = "std")]
#[test]
fn json_has_a_new_setting_only_where_it_is_set() {
    assert_eq!(serde_json::to_string(&SAME).unwrap(), r#"{"rate":7.0,"travel":2.0}"#);
    let text = serde_json::to_string(&PRELOADED).unwrap();
    assert_eq!(serde_json::from_str::<next::Spring>(&text).unwrap(), PRELOADED);
    let error = |text| serde_json::from_str::<first::Spring>(text).unwrap_err().to_string();
    assert!(error(&text).contains("unknown field `preload`"));
    assert!(error(r#"{"rate":1,"rate":2}"#).contains("duplicate field `rate`"));
}

#[test]
fn physics_1_refuses_a_new_setting_and_says_where_it_is() {
    let springs = vec![None, Some(PRELOADED)];
    let invalid = Edition::Physics1.check(&springs).unwrap_err().within("spring");
    assert_eq!(invalid.path, "spring[1].preload");
    assert!(invalid.problem.contains("add `physics = 2`"));
    assert_eq!(Edition::Physics2.check(&springs), Ok(()));
}

#[test]
fn each_edition_keeps_its_own_ranges() {
    let validate = |edition: Edition, rate, travel| {
        let spring = next::Spring { rate: Fx::from_int(rate), travel: Fx::from_int(travel), ..SAME };
        edition.check(&spring).and_then(|()| spring.check_ranges()).map_err(|invalid: Invalid| invalid.to_string())
    };
    assert_eq!(validate(Edition::Physics1, 10, 4), Ok(()));
    assert_eq!(validate(Edition::Physics2, 100, 2), Ok(()));
    assert_eq!(validate(Edition::Physics2, 10, 4).unwrap_err(), "travel is 4; it must be from 0 to 2 m");
    let too_stiff = validate(Edition::Physics1, 11, 2).unwrap_err();
    assert_eq!(too_stiff, "rate is 11; it must be from 1 to 10 N/m, or add `physics = 2`");
    assert!(validate(Edition::Physics1, 101, 2).is_err() && validate(Edition::Physics1, 10, 5).is_err());
    assert_eq!(OLD.check_ranges(), Ok(()));
}

#[test]
fn fields_out_of_order_twice_or_with_odd_names_are_malformed() {
    let long = "a".repeat(1000);
    for [one, other] in [["travel", "rate"], ["rate", "rate"], ["\u{1b}[2J", "rate"], ["", "rate"], [&long, "rate"]] {
        let bytes = encode_postcard(&(2u8, one, fx!(1), other, fx!(1)));
        assert_eq!(Format::Tagged.decode::<first::Spring>(&bytes, 0), Err(DecodeError::Malformed));
    }
}

#[test]
fn unknown_commands_and_systems_are_named() {
    let decode = |bytes: Vec<u8>| Format::Tagged.decode::<Command>(&bytes, 1000);
    let unknown = |owner, name: &str| Err(DecodeError::Unknown { owner, name: name.into() });
    assert_eq!(decode(encode_postcard("Levitate")), unknown("Command", "Levitate"));
    let switch = |system| encode_postcard(&("Switch", CarId::at_start(0), vec![system], "Toggle"));
    assert_eq!(decode(switch("wings")), unknown("Components", "wings"));
    let toggle = Command::Switch { car: CarId::at_start(0), components: Components::ABS, switch: Switch::Toggle };
    assert_eq!(decode(switch("abs")), Ok(toggle));
}

#[test]
fn a_command_that_format_1_cannot_hold_travels_embedded() {
    const EMBEDDING_VARIANT: u8 = 19;
    let command = Command::from(CarSpawn::new(3, Pose::IDENTITY));
    let bytes = encode_postcard(&(EMBEDDING_VARIANT, Embedded::new("Command", &command)));
    assert_eq!(decode_postcard(&bytes, 0), Ok(command));
    let newer = encode_postcard(&(EMBEDDING_VARIANT, encode_postcard("Levitate")));
    assert!(matches!(decode_postcard::<Command>(&newer, 0), Err(DecodeError::Unknown { owner: "Command", .. })));
}

#[test]
fn what_defaults_allocate_is_charged() {
    const CARS: usize = 100;
    let content = Content { cars: vec![CarDef::default(); CARS], ..Edition::Physics2.content() };
    let car = CarDef::default();
    let axles = car.axle.len() * size_of_val(&car.axle[0]);
    assert!(car.heap_bytes() > axles);
    let least = CARS * (size_of::<CarDef>() + car.heap_bytes());
    for format in [Format::Positional, Format::Tagged] {
        let bytes = format.encode(&content);
        assert_eq!(format.decode::<Content>(&bytes, least), Err(DecodeError::TooLarge));
        assert_eq!(format.decode(&bytes, 2 * least).as_ref(), Ok(&content));
    }
}

#[test]
fn a_curve_and_both_halves_of_a_pair_count_their_memory() {
    let points = [0, 1, 2].map(|x| [Fx::from_int(x); 2]);
    assert!(Curve::new(points.to_vec()).heap_bytes() >= size_of_val(&points));
    assert_eq!((vec![Fx::ONE; 5], vec![Fx::ONE; 3]).heap_bytes(), 8 * size_of::<Fx>());
}

#[test]
#[cfg(feature = "std")]
fn a_short_list_of_fields_is_refused_only_where_some_are_required() {
    assert_eq!(serde_json::from_str::<first::Spring>("[]").unwrap(), first::Spring::default());
    assert!(serde_json::from_str::<JointSpawn>("[]").is_err());
}

#[test]
fn a_list_that_promises_more_than_its_bytes_is_malformed() {
    let bytes = encode_postcard(&(u32::MAX, 0u8));
    assert_eq!(Format::Tagged.decode::<Vec<CarDef>>(&bytes, usize::MAX), Err(DecodeError::Malformed));
}

#[test]
fn the_reserved_names_are_those_of_the_first_31_systems() {
    assert!(Components::names().take(31).eq(format1::SYSTEM_NAMES));
}
