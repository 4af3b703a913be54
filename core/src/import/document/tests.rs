use super::Node;
use crate::Invalid;
use crate::import::ImportError;
use crate::math::{Fx, Vec3};
use serde::{Deserialize, Serialize};
use std::string::{String, ToString};
use std::vec::Vec;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Cart {
    name: String,
    mass: Fx,
    size: Vec3,
    ratios: Vec<Fx>,
    braked: bool,
    wheel: Vec<Wheel>,
    spare: Option<Wheel>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Wheel {
    spoke_count: u8,
    rim: Rim,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Rim {
    #[default]
    Steel,
    Alloy,
}

fn parse(text: &str) -> Result<Node, ImportError> {
    Node::parse(text, "".as_ref(), &mut Vec::new())
}

fn cart(text: &str) -> Result<Cart, String> {
    parse(text).and_then(|node| node.entry("").get()).map_err(|error| error.to_string())
}

const CLEAN: &str = "name = \"a, 1,5\"\nmass = 0.5\nsize = [1.5, -2, 0.25]\nbraked = true\n\
                     [[wheel]]\nspoke_count = 5\nrim = \"alloy\"\n";

#[test]
fn other_spellings_give_the_same_values() {
    let respellings = [
        ("mass", "MASS"),
        ("spoke_count = 5", "Spoke-Count = 5.0"),
        ("alloy", "Alloy"),
        ("true", "TRUE"),
        ("0.5", ".5"),
        ("0.5", "\"0.5\""),
        ("0.5\nsize = [1.5, -2, 0.25]", "0,5\nsize = [1,5, -2, 0,25]"),
        ("0.5\nsize = [1.5, -2, 0.25]", "0,5\nsize = [1,5; -2; 0,25]"),
        ("-2", "\u{2212}2"),
        (" = 0.5", "\u{a0}=\u{a0}0.5"),
        ("\"alloy\"", "“alloy”"),
        ("[[wheel]]", "[wheel]"),
        ("name", "My cart\n\nname"),
    ];
    for (from, to) in respellings {
        assert_eq!(cart(&CLEAN.replace(from, to)), Ok(cart(CLEAN).unwrap()), "{to}");
    }
}

#[test]
fn errors_name_line_key_and_cure() {
    let cases = [
        (
            "\n[[wheel]]\nspoke_cuont = 1",
            "line 3: wheel[0].spoke_cuont is not a known key; did you mean `spoke_count`?",
        ),
        ("spare.rim = \"aloy\"", "line 1: spare.rim is `aloy`, which is no known choice; did you mean `alloy`?"),
        ("spare.spoke_count = 2.5", "line 1: spare.spoke_count is 2.5; it must be a whole number from 0 to 255"),
        ("size = [1, 2]", "line 1: size is a list of 2; it must be a list of 3"),
        ("size = [1,\n2, inf]", "line 2: size[2] is inf; it must be a number between"),
        ("mass = 1,400", "line 1: `1,400` may be a decimal or a whole number"),
        ("ratios = [3,5, 2,1]", "line 1: ratios may hold decimal commas"),
        ("mass = 0,5\nsize = [0,0,5]", "line 2: `0,0,5` may be a list or a decimal"),
        ("mass = 1\nMass = 2", "has the key `mass` twice"),
        ("mass = 1\nname = cart", "line 2: `name = cart` is not valid TOML"),
    ];
    for (text, expected) in cases {
        let error = cart(text).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn tables_merge_lists_replace_and_false_removes() {
    let base = || parse("ratios = [1, 2]\nmass = 3\n[spare]\nrim = \"alloy\"").unwrap();
    let merged: Cart = parse("ratios = [5]\nSPARE.spoke_count = 4").unwrap().over(base()).entry("").get().unwrap();
    assert_eq!((merged.ratios, merged.mass), (std::vec![Fx::from_int(5)], Fx::from_int(3)));
    assert_eq!(merged.spare, Some(Wheel { spoke_count: 4, rim: Rim::Alloy }));
    assert_eq!(parse("spare = false").unwrap().over(base()).entry("").get::<Cart>().unwrap().spare, None);
}

#[test]
fn a_validation_path_leads_to_its_line_or_to_the_nearest_table() {
    let node = parse("[[wheel]]\n\n[[wheel]]\nrim = \"steel\"").unwrap().over(Node::built_in(&Cart::default()));
    let line = |path| node.entry("").invalid(&Invalid::new(path, "is bent")).line;
    assert_eq!([line("wheel[1].rim"), line("wheel[1].spoke_count"), line("mass")], [Some(4), Some(3), None]);
}
