use super::*;

const YARD: &str = "o Yard\nv 0 0 0\nv 0 0 4.5\nv 4.5 0 4.5\nv 4.5 0 0\nusemtl Lawn\nf 1 2 3\nusemtl Path\nf 1 3 4\n";

fn load(text: impl AsRef<[u8]>) -> Result<Model, String> {
    load_as("yard.OBJ", text, &Selection::default())
}

#[test]
fn exporters_habits_give_the_same_mesh() {
    let respelt = |from, to| YARD.replace(from, to).into_bytes();
    let habits = [
        respelt("\n", "\r\n"),
        respelt("\n", "\r"),
        respelt(" ", "\t"),
        respelt(".", ","),
        respelt("v 0 0 4.5", "v 0\u{a0}0\u{a0}4.5"),
        respelt("o Yard", "\u{feff}# C:\\work\\\nmtllib not here.mtl\nvt 0.5\nvn nan nan nan\ns off"),
        respelt("v 0 0 0", "v 0 0 0 0.2 0.4 0.1 1 # painted"),
        respelt("f 1 2 3", "f 1/9 \\\n 2//7 3/1/1\nl 1 2\np 1"),
        respelt("f 1 3 4", "g\nf -4 -2 -1"),
        respelt("f 1 3 4", "v 0 0 0.00001\nf 5 3 4\nf 3 1 2\nf 1 1 2\nv 0.1 0 0.1\nf 1 6 3"),
        [b"# caf\xe9\n", YARD.as_bytes()].concat(),
        YARD.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    let clean = baked(&load(YARD).unwrap(), &[Placement::default()]).0;
    assert_eq!(clean.surfaces, [1, 0], "materials count without their file");
    for text in habits {
        assert_eq!(baked(&load(&text).unwrap(), &[Placement::default()]).0, clean, "{}", text.escape_ascii());
    }
}

#[test]
fn the_report_counts_what_was_dropped() {
    let (_, clean_up) = baked(&load(format!("{YARD}f 3 2 1\nf 1 1 2\nf 2 2 2\n")).unwrap(), &[Placement::default()]);
    assert_eq!((clean_up.triangles, clean_up.repeated, clean_up.flat), (5, 1, 2));
}

#[test]
fn a_concave_face_leaves_its_notch_open() {
    let ell = "v 2 0 0\nv 2 0 1\nv 1 0 1\nv 1 0 2\nv 0 0 2\nv 0 0 0\nf 1 2 3 4 5 6\nf 1 1 1\n";
    assert_eq!(area(&load(ell).unwrap()), 3.0);
}

#[test]
fn objects_and_groups_are_selected_by_name() {
    let text = format!("{YARD}o Tree.001\ng trunk solid\nf 1 2 4\ng leaves\nf 2 3 4\n");
    let count = |only: &[&str], exclude: &[&str]| {
        let [only, exclude] = [only, exclude].map(|names| names.iter().map(ToString::to_string).collect());
        load_as("park.obj", &text, &Selection { only, exclude }).map(|model| model.triangles.len())
    };
    assert_eq!([count(&[], &["tree*"]), count(&["Tree.001"], &["leaves"])], [Ok(2), Ok(1)]);
    assert_eq!(count(&["solid", "yard"], &[]), Ok(3));
    assert!(count(&[], &["laeves"]).unwrap_err().ends_with("did you mean `leaves`?"));
}

#[test]
fn faults_name_their_line() {
    let cases = [
        ("f 1 2 9", "10: a face uses vertex 9, but there are only 4"),
        ("f 0 1 2", "10: a face uses vertex 0"),
        ("f -9223372036854775808 1 2", "10: a face uses vertex -9223372036854775808"),
        ("f 1 2 x", "10: `f 1 2 x` cannot be read"),
        ("v 1 2", "10: `v 1 2` cannot be read"),
        ("v 1e30 0 0\nf 1 2 5", "10: the vertex [1e30, 0.0, 0.0] lies outside the world"),
        (&format!("f{}", " 1".repeat(5000)), "10: a face has 5000 corners"),
    ];
    for (line, expected) in cases {
        let error = load(format!("{YARD}{line}\n")).unwrap_err();
        assert!(error.contains(&format!("yard.OBJ:{expected}")), "{error}");
    }
    assert!(load("hello\n").unwrap_err().ends_with("has no triangles"));
}

#[test]
fn coordinates_keep_more_digits_than_a_float_has() {
    // Neighbouring `f32`s are 8 mm apart here.
    let model = load("v 100000.001 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3\n").unwrap();
    assert!((model.vertices()[0].x - fx!(100000.001)).abs() <= Fx::EPSILON);
}

#[test]
fn a_face_may_come_before_its_vertices() {
    assert_eq!(area(&load("f 1 2 3\nv 0 0 0\nv 0 0 2\nv 3 0 0\n").unwrap()), 3.0);
}

#[test]
fn each_material_lists_the_vertices_that_it_uses_in_order_of_use() {
    let model = load(format!("v 1e30 0 0\n{YARD}").replace("f 1 2 3", "f 4 2 3\nf 1 2").replace("f 1 3 4", "f 2 4 5"));
    let corners = model.unwrap().vertices().iter().map(|at| [at.x.floor(), at.z.floor()]).collect::<Vec<_>>();
    assert_eq!(corners, [[4, 4], [0, 0], [0, 4], [0, 0], [4, 4], [4, 0]]);
}

#[test]
fn from_physics_2_a_comment_is_no_part_of_a_materials_name() {
    let file = "v 0 0 0\nv 0 0 1\nv 1 0 0\nusemtl Lawn#2 # mown\nf 1 2 3\n";
    assert_eq!(load_under(Edition::Physics2, "yard.obj", file).materials(), ["Lawn#2"]);
    assert_eq!(load_under(Edition::Physics1, "yard.obj", file).materials(), ["Lawn#2 # mown"]);
}
