//! The levels: a pitch whose floor curves up into its walls, with a goal at each end.
//!
//! They are written in fixed point, so that every machine has the same content and can verify against it.

use crate::rules::BALL_RADIUS;
use rewheel_core::import::{ImportError, MemoryFiles, Scenario};
use rewheel_core::math::{Fx, Vec3};
use rewheel_core::vec3;

/// In m.
pub const GOAL_HALF_WIDTH: i32 = 9;
pub const GOAL_HEIGHT: i32 = 7;
pub const GOAL_DEPTH: i32 = 7;
const WALL_HEIGHT: i32 = 20;
/// A quarter circle is made of so many flat faces.
const FACETS: i32 = 8;

/// Lengths are in m. The goals are at either end of Z.
pub struct Arena {
    pub name: &'static str,
    half_width: i32,
    half_length: i32,
    /// The radius of the corners, seen from above.
    corner: i32,
    /// The radius with which the floor curves up.
    ramp: i32,
    ball_gravity: &'static str,
}

pub const ALL: [Arena; 2] = [
    Arena { name: "stadium", half_width: 36, half_length: 50, corner: 16, ramp: 7, ball_gravity: "0.8" },
    Arena { name: "bowl", half_width: 40, half_length: 44, corner: 28, ramp: 11, ball_gravity: "0.45" },
];

/// The sine and cosine at each edge of a quarter circle's faces.
fn quarter_circle() -> impl Iterator<Item = (Fx, Fx)> {
    (0..=FACETS).map(|step| (Fx::HALF_PI * step / FACETS).sin_cos())
}

fn point(x: i32, y: i32, z: i32) -> Vec3 {
    Vec3::new(x.into(), y.into(), z.into())
}

impl Arena {
    pub fn load(&self) -> Result<Scenario, ImportError> {
        let mut files = MemoryFiles::default();
        files.insert(self.mesh_name(), self.mesh_text().into_bytes());
        files.in_place_of_the_disk(|| Scenario::from_toml_for(&self.scenario_text(), "", &crate::game()))
    }

    pub fn scenario_text(&self) -> String {
        let Self { half_width, half_length, ramp, ball_gravity, .. } = *self;
        let [wing, back] = [half_width - ramp - 4, half_length - 22];
        let pads = [(wing, 0), (wing - 4, back), (0, back - 10)].map(|(x, z)| [[x, z], [-x, -z], [-x, z], [x, -z]]);
        let mut pads = pads.concat();
        pads.sort_unstable();
        pads.dedup();
        // The first kick-off puts them in their places.
        let cars = [-6, -2, 2, 6].map(|x| format!("[[car]]\nposition = [{x}, 0, 9]\n{CAR}"));
        format!(
            "physics = 2
            rules = {{ seats = 4, drawn_seed = true, respawn = false, repair = false }}
            component.football = {{ goal_line = {half_length}, pads = {pads:?} }}
            surface = [
                {{ name = 'asphalt', forward_grip = 1.7, sideways_grip = 1.7 }},
                {{ name = 'grass', base = 'asphalt', forward_grip = 1.7, sideways_grip = 1.7 }},
            ]
            plane = [{{ surface = 'grass' }}]
            mesh = [{{ file = '{}' }}]

            [[sphere]]
            name = 'ball'
            position = [0, {BALL_RADIUS}, 0]
            radius = {BALL_RADIUS}
            mass = 60
            restitution = 0.65
            damping = 0.2
            gravity_scale = {ball_gravity}

            {}",
            self.mesh_name(),
            cars.concat(),
        )
    }

    pub fn mesh_name(&self) -> String {
        format!("{}.obj", self.name)
    }

    /// A quarter of the walls, mirrored four times, as an OBJ file.
    pub fn mesh_text(&self) -> String {
        let quarter = self.quarter_of_the_walls();
        let mut text = String::new();
        for mirror in [vec3!(1, 1, 1), vec3!(-1, 1, 1), vec3!(1, 1, -1), vec3!(-1, 1, -1)] {
            for face in &quarter {
                for Vec3 { x, y, z } in face.iter().map(|corner| corner.scale(mirror)) {
                    text += &format!("v {x:.3} {y:.3} {z:.3}\n");
                }
                text += if face.len() == 3 { "f -3 -2 -1\n" } else { "f -4 -3 -2 -1\n" };
            }
        }
        text
    }

    /// The faces from the middle of a side, round a corner, to the middle of a goal.
    fn quarter_of_the_walls(&self) -> Vec<Vec<Vec3>> {
        let Self { half_width, half_length, corner, ramp, .. } = *self;
        // A line up the wall, from the floor to the top, at a place on the outline that faces along `outward`.
        let rib = |place: Vec3, outward: Vec3| -> Vec<Vec3> {
            let curve = quarter_circle()
                .map(|(sin, cos)| (outward * (sin - Fx::ONE) + Vec3::Y * (Fx::ONE - cos)) * ramp.into());
            curve.chain([point(0, WALL_HEIGHT, 0)]).map(|offset| place + offset).collect()
        };
        let centre = point(half_width - corner, 0, half_length - corner);
        let round_the_corner = quarter_circle().map(|(sin, cos)| Vec3::new(cos, Fx::ZERO, sin));
        let post = point(GOAL_HALF_WIDTH, 0, half_length);
        let mut ribs = vec![rib(point(half_width, 0, 0), Vec3::X)];
        ribs.extend(round_the_corner.map(|outward| rib(centre + outward * corner.into(), outward)));
        ribs.push(rib(post, Vec3::Z));

        let mut faces = Vec::new();
        for (near, far) in ribs.iter().zip(&ribs[1..]) {
            faces.extend((1..near.len()).map(|up| vec![near[up - 1], far[up - 1], far[up], near[up]]));
        }
        let ramps_end = &ribs[ribs.len() - 1][..=FACETS as usize];
        faces.extend(ramps_end.windows(2).map(|edge| vec![post, edge[0], edge[1]]));
        let [bar, net, middle] = [point(0, GOAL_HEIGHT, 0), point(0, 0, GOAL_DEPTH), point(-GOAL_HALF_WIDTH, 0, 0)];
        let rectangle = |from: Vec3, a: Vec3, b: Vec3| vec![from, from + a, from + a + b, from + b];
        faces.extend([
            rectangle(post + bar, middle, point(0, WALL_HEIGHT - GOAL_HEIGHT, 0)),
            rectangle(post, bar, net),
            rectangle(post + bar, middle, net),
            rectangle(post + net, middle, bar),
        ]);
        faces
    }
}

/// A coupe that is short enough to take the ramps, with its weight so low that it corners hard without rolling over. The
/// game drives its wheels itself.
const CAR: &str = "
    disable = ['powertrain', 'damage']
    driver = 'game'

    [car.model]
    base = 'coupe'
    name = 'striker'
    chassis = { size = [1.86, 1.05, 3.6], clearance = 0.26, mass_height = 0.34 }
    gearbox.mode = 'manual'
    nitrous = false
    panel = []
    light = []
";
