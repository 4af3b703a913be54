//! A map of a scenario's level, with the coordinates that its file would use.

use super::chart::{extent, marks, round_step};
use super::lettering::{Align, shortened};
use super::map::clipped;
use super::picture::{Area, Colour, FAINT_INK, INK, PAPER, Picture, Point};
use super::trace::{Spot, from_above};
use super::{MARGIN, SERIES};
use rewheel_core::drivers::Route;
use rewheel_core::geometry::{Level, Ray, Shape};
use rewheel_core::math::{Fx, Pose, Vec3};
use rewheel_core::view::surface_colour;
use rewheel_core::world::World;
use std::collections::BTreeSet;

/// The most that the map takes, in pixels: across and down.
const ROOM: [f64; 2] = [1400.0, 1100.0];
/// Room for the coordinates left of the map, the title above it, and the coordinates and key below.
const LEFT: f32 = 84.0;
const TOP: f32 = 60.0;
const BELOW: f32 = 96.0;
/// The least that a map shows along each axis, in m.
const LEAST_EXTENT: f64 = 40.0;
/// Rays start this far above the highest thing and end as far below the lowest, in m.
const CLEARANCE: f64 = 100.0;
/// A triangle whose normal has less than this upward is a wall, which a ray from above would miss.
const WALL: f64 = 0.3;
/// With more walls in view than this, they are left out: they would be smaller than pixels.
const MOST_WALLS: usize = 200_000;
const PROP: Colour = [230, 159, 0];
const GRID: Colour = [176, 190, 206];

/// Which part of the world lies where in the picture.
struct Frame {
    area: Area,
    /// The least x and z.
    corner: Spot,
    pixels_a_metre: f64,
}

impl Frame {
    fn new(ranges: [[f64; 2]; 2]) -> Self {
        let size = ranges.map(|[low, high]| high - low);
        let pixels_a_metre = (ROOM[0] / size[0]).min(ROOM[1] / size[1]);
        // A long, thin level gets room beside it.
        let pixels = [0, 1].map(|axis| (size[axis] * pixels_a_metre).max(ROOM[axis] / 2.0).round());
        let corner = [0, 1].map(|axis| ranges[axis][0].midpoint(ranges[axis][1]) - pixels[axis] / pixels_a_metre / 2.0);
        Self {
            area: Area { x: LEFT, y: TOP, width: pixels[0] as f32, height: pixels[1] as f32 },
            corner,
            pixels_a_metre,
        }
    }

    fn place(&self, spot: Spot) -> Point {
        let [right, down] = [0, 1].map(|axis| ((spot[axis] - self.corner[axis]) * self.pixels_a_metre) as f32);
        [self.area.x + right, self.area.y + down]
    }

    fn place_in_view(&self, point: Vec3) -> Option<Point> {
        let [x, y] = self.place(from_above(point));
        let Area { x: left, y: top, .. } = self.area;
        ((left..=self.area.right()).contains(&x) && (top..=self.area.bottom()).contains(&y)).then_some([x, y])
    }
}

impl Picture {
    /// Draws a world's level from above with its checkpoints and cars, and the AI's line if there is a `route`.
    /// `within` are two opposite corners `[x, z]` of the part to show, in m.
    pub fn of_level(world: &World, route: Option<&Route>, title: &str, within: Option<[[f64; 2]; 2]>) -> Self {
        let landmarks = landmarks(world, route);
        let range = |part: fn(&Vec3) -> Fx| extent(landmarks.iter().map(|it| part(it).to_f64())).unwrap_or_default();
        let padded = |[low, high]: [f64; 2]| {
            let padding = ((high - low) * 0.04).max((LEAST_EXTENT - (high - low)) / 2.0);
            [low - padding, high + padding]
        };
        let frame = Frame::new(match within {
            Some([a, b]) => {
                [0, 1].map(|axis| [a[axis].min(b[axis]), a[axis].max(b[axis]).max(a[axis].min(b[axis]) + 1.0)])
            }
            None => [range(|point| point.x), range(|point| point.z)].map(padded),
        });
        let area = frame.area;
        let mut picture = Self::blank(area.right() + MARGIN, area.bottom() + BELOW);
        let seen = draw_ground(&mut picture, &frame, world, range(|point| point.y));
        draw_coordinates(&mut picture, &frame);
        draw_walls(&mut picture, &frame, &world.definitions().content().level);
        draw_race(&mut picture, &frame, world, route);
        picture.text(&shortened(title, 18.0, area.width), [LEFT, 28.0], 18.0, Align::Left, INK);
        let heights = seen.heights.map_or("no ground".into(), |[low, high]| format!("y from {low:.1} to {high:.1} m"));
        picture.text(&format!("Seen from above; {heights}"), [LEFT, 48.0], 14.0, Align::Left, FAINT_INK);
        draw_key(&mut picture, area, world, &seen.surfaces);
        picture
    }
}

/// Points that the whole map takes in.
fn landmarks(world: &World, route: Option<&Route>) -> Vec<Vec3> {
    let content = world.definitions().content();
    let Level { meshes, solids, terrains, .. } = &content.level;
    let mut points: Vec<Vec3> = world.bodies().map(|body| body.pose().position).collect();
    for mesh in meshes {
        let extreme = |pick: fn(Fx, Fx) -> Fx| {
            let each = |a: Vec3, b: Vec3| Vec3::new(pick(a.x, b.x), pick(a.y, b.y), pick(a.z, b.z));
            mesh.vertices.iter().copied().reduce(each)
        };
        points.extend([extreme(Fx::min), extreme(Fx::max)].into_iter().flatten());
    }
    for solid in solids {
        points.extend(corners(&solid.part.shape).into_iter().map(|corner| solid.part.pose.to_world(corner)));
    }
    for terrain in terrains {
        let half = Vec3::new(terrain.size.x.half(), Fx::ZERO, terrain.size.z.half());
        points.extend([terrain.position - half, terrain.position + half + Vec3::Y * terrain.size.y]);
    }
    points.extend(content.course.iter().flat_map(|course| &course.checkpoints).map(|gate| gate.pose.position));
    points.extend(route.into_iter().flat_map(Route::racing_line));
    points
}

/// Points whose hull holds a shape. A box's first four go round its top.
fn corners(shape: &Shape) -> Vec<Vec3> {
    let half = match shape {
        Shape::Box { size } => size.map(Fx::half),
        Shape::Sphere { radius } => Vec3::splat(*radius),
        Shape::Capsule { radius, length } => Vec3::splat(*radius) + Vec3::Y * length.half(),
        Shape::Hull { points } => return points.clone(),
        _ => Vec3::ZERO,
    };
    let around = |y| [(-1, -1), (1, -1), (1, 1), (-1, 1)].map(|(x, z)| Vec3::new(half.x * x, half.y * y, half.z * z));
    [around(1), around(-1)].concat()
}

/// What the rays found.
#[derive(Default)]
struct Seen {
    surfaces: BTreeSet<u8>,
    heights: Option<[f64; 2]>,
}

/// Casts a ray down through each pixel, so that every kind of ground is drawn as the wheels would find it.
fn draw_ground(picture: &mut Picture, frame: &Frame, world: &World, [lowest, highest]: [f64; 2]) -> Seen {
    let colours: Vec<_> = world.definitions().content().surfaces.iter().map(|it| surface_colour(&it.name)).collect();
    let range = Pose::RANGE.to_f64();
    let fixed = |value: f64| Fx::from_f64(value.clamp(-range, range)).unwrap_or_default();
    let mut seen = Seen::default();
    picture.image(frame.area, |pixel| {
        let [x, z] = [0, 1].map(|axis| frame.corner[axis] + (f64::from(pixel[axis]) + 0.5) / frame.pixels_a_metre);
        let origin = Vec3::new(fixed(x), fixed(highest + CLEARANCE), fixed(z));
        let ray = Ray::new(origin, -Vec3::Y, fixed(highest - lowest + 2.0 * CLEARANCE));
        let Some(hit) = world.cast_ray_where(&ray, |body| body.car().is_none()) else { return PAPER };
        if hit.body.is_some() {
            return PROP;
        }
        let height = hit.point.y.to_f64();
        seen.heights = extent(seen.heights.into_iter().flatten().chain([height]));
        seen.surfaces.insert(hit.surface);
        // Lit from the top left, as relief maps are, and lighter the higher it lies.
        let relief = 1.0 - 0.9 * (hit.normal.x + hit.normal.z).to_f64();
        let altitude = 0.15 * ((height - lowest) / (highest - lowest).max(10.0)).clamp(0.0, 1.0);
        pale(colours[usize::from(hit.surface)])
            .map(|part| (f64::from(part) * (relief.clamp(0.55, 1.2) + altitude)) as u8)
    });
    seen
}

/// Light enough for lines and numbers to stand out on it.
fn pale(colour: Colour) -> Colour {
    colour.map(|part| part / 2 + 105)
}

fn draw_coordinates(picture: &mut Picture, frame: &Frame) {
    let area = frame.area;
    let step = round_step(70.0 / frame.pixels_a_metre);
    let range =
        |axis: usize, pixels: f32| [0.0, f64::from(pixels) / frame.pixels_a_metre].map(|m| frame.corner[axis] + m);
    for (x, text) in marks(range(0, area.width), step) {
        let x = frame.place([x, 0.0])[0].round() + 0.5;
        picture.stroke([[[x, area.y], [x, area.bottom() + 4.0]]], 0.7, GRID);
        picture.text(&text, [x, area.bottom() + 20.0], 13.0, Align::Centre, FAINT_INK);
    }
    for (z, text) in marks(range(1, area.height), step) {
        let y = frame.place([0.0, z])[1].round() + 0.5;
        picture.stroke([[[area.x - 4.0, y], [area.right(), y]]], 0.7, GRID);
        picture.text(&text, [area.x - 8.0, y + 4.5], 13.0, Align::Right, FAINT_INK);
    }
    picture.text("x, m", [area.x + area.width / 2.0, area.bottom() + 42.0], 15.0, Align::Centre, INK);
    picture.text("z, m", [area.x - 30.0, area.y - 12.0], 15.0, Align::Right, INK);
}

fn draw_walls(picture: &mut Picture, frame: &Frame, level: &Level) {
    let triangles = level
        .meshes
        .iter()
        .flat_map(|mesh| mesh.triangles.iter().map(|corners| corners.map(|corner| mesh.vertices[corner as usize])));
    let is_wall = |[a, b, c]: &[Vec3; 3]| {
        let [u, v] = [*b - *a, *c - *a].map(|edge| glam::DVec3::from([edge.x, edge.y, edge.z].map(Fx::to_f64)));
        u.cross(v).normalize().y.abs() < WALL
    };
    let boxes = level.solids.iter().filter(|solid| matches!(solid.part.shape, Shape::Box { .. }));
    let tops =
        boxes.map(|solid| corners(&solid.part.shape)[..4].iter().map(|&it| solid.part.pose.to_world(it)).collect());
    let outline = |corners: Vec<Vec3>| {
        let mut line = clipped(corners.into_iter().map(|it| frame.place(from_above(it))).collect(), frame.area);
        line.push(*line.first()?);
        Some(line)
    };
    let walls = triangles.filter(is_wall).map(Vec::from).chain(tops);
    let seen: Vec<_> = walls.filter_map(outline).take(MOST_WALLS + 1).collect();
    picture.stroke(seen.iter().filter(|_| seen.len() <= MOST_WALLS), 0.8, INK);
}

fn draw_race(picture: &mut Picture, frame: &Frame, world: &World, route: Option<&Route>) {
    if let Some(route) = route {
        let line = route.racing_line().chain(route.racing_line().take(route.is_closed().into()));
        let line: Vec<_> = line.map(|point| frame.place_in_view(point)).collect();
        let runs = line.split(Option::is_none).map(|run| run.iter().flatten().copied().collect::<Vec<_>>());
        picture.stroke(runs, 1.2, SERIES[0]);
    }
    // A number is left out where it would cover another.
    let mut numbered = Vec::<Point>::new();
    let mut number = |picture: &mut Picture, index: usize, [x, y]: Point, colour| {
        if numbered.iter().all(|other| (other[0] - x).abs() > 26.0 || (other[1] - y).abs() > 14.0) {
            picture.text(&index.to_string(), [x + 5.0, y - 5.0], 13.0, Align::Left, colour);
            numbered.push([x, y]);
        }
    };
    let gates = world.definitions().content().course.iter().flat_map(|course| &course.checkpoints);
    for (index, gate) in gates.enumerate() {
        let post = |side: i32| frame.place_in_view(gate.pose.to_world(Vec3::X * (gate.width.half() * side)));
        if let (Some(left), Some(right)) = (post(1), post(-1)) {
            picture.stroke([[left, right]], if index == 0 { 4.0 } else { 2.0 }, SERIES[1]);
            // A number stands above and to the right of its place, so this post keeps it off the road.
            number(picture, index, if left[0] - left[1] > right[0] - right[1] { left } else { right }, SERIES[1]);
        }
    }
    for car in world.cars() {
        let Some([x, y]) = frame.place_in_view(car.pose().position) else { continue };
        let [across, down] = from_above(car.pose().rotation.basis().z).map(|part| part as f32);
        let size = (car.def().chassis.size.z.to_f64() * frame.pixels_a_metre / 2.0).max(5.0) as f32;
        let at = |ahead: f32, aside: f32| {
            [x + size * (across * ahead + down * aside), y + size * (down * ahead - across * aside)]
        };
        picture.fill([[at(1.0, 0.0), at(-1.0, 0.55), at(-1.0, -0.55)]], INK);
        number(picture, car.id().slot.into(), [x + size / 2.0, y], INK);
    }
}

fn draw_key(picture: &mut Picture, area: Area, world: &World, surfaces: &BTreeSet<u8>) {
    let names = surfaces.iter().map(|&index| &world.definitions().content().surfaces[usize::from(index)].name[..]);
    let marks = [("checkpoint", SERIES[1]), ("AI's line", SERIES[0]), ("car, wall", INK), ("prop", PROP)];
    let entries = marks.into_iter().chain(names.map(|name| (name, pale(surface_colour(name)))));
    let places = (0u8..).map(|column| area.x + 116.0 * f32::from(column)).take_while(|x| x + 100.0 < area.right());
    for ((name, colour), x) in entries.zip(places) {
        picture.fill([Area { x, y: area.bottom() + 62.0, width: 14.0, height: 14.0 }.corners()], colour);
        picture.text(&shortened(name, 13.0, 92.0), [x + 20.0, area.bottom() + 74.0], 13.0, Align::Left, INK);
    }
}
