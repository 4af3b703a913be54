//! A car's line seen from above, coloured by its speed, over the road.

use super::KMH;
use super::chart::{marks, round_step, span};
use super::lettering::{Align, shortened};
use super::picture::{Area, Colour, FAINT_INK, INK, PAPER, Picture, Point};
use super::trace::{Spot, Trace, from_above};
use rewheel_core::geometry::{Level, Shape};
use rewheel_core::math::{Fx, Vec3};

/// From slow to fast: stops of the colour map "plasma", which gets steadily lighter, short of its pale yellow.
const SPEED_COLOURS: [Colour; 6] =
    [[13, 8, 135], [92, 1, 166], [156, 23, 158], [204, 71, 120], [237, 121, 83], [253, 180, 47]];
/// The steps between them that a line is drawn in.
const SHADES: usize = 48;
const GROUND: Colour = [247, 248, 249];
const ROAD: Colour = [208, 212, 218];
const OBSTACLE: Colour = [150, 156, 165];
const OTHER_CARS: Colour = [168, 173, 181];
/// Room for a map's two lines of text, and around its lines, in pixels.
const HEADING: f32 = 48.0;
const PADDING: f32 = 30.0;
/// The least and greatest height of a map, in pixels.
const LEAST_HEIGHT: f32 = 240.0;
const GREATEST_HEIGHT: f32 = 560.0;
/// The least that a map shows across, in m, so that a parked car's tremor does not fill it.
const LEAST_EXTENT: f64 = 20.0;
/// A level with more triangles in view than this is left out: they would be smaller than pixels.
const MOST_TRIANGLES: usize = 60_000;

/// The part of the world that every map of a picture shows, and the speeds that its colours span.
pub(super) struct View {
    centre: Spot,
    pixels_a_metre: f64,
    width: f32,
    /// With the heading.
    pub height: f32,
    speeds: [f64; 2],
}

fn shade_colour(shade: usize) -> Colour {
    let place = shade as f32 / (SHADES - 1) as f32 * (SPEED_COLOURS.len() - 1) as f32;
    let stop = (place as usize).min(SPEED_COLOURS.len() - 2);
    let [from, to] = [stop, stop + 1].map(|stop| SPEED_COLOURS[stop].map(f32::from));
    [0, 1, 2].map(|part| (from[part] + (to[part] - from[part]) * (place - stop as f32)).round() as u8)
}

impl View {
    pub fn of(traces: &[Trace], width: f32) -> Self {
        let samples = || traces.iter().flat_map(Trace::samples);
        let [across, down] = [0, 1].map(|axis| span(samples().map(|sample| sample.spot[axis])));
        let size = [across, down].map(|[low, high]| (high - low).max(LEAST_EXTENT));
        let room = [width, GREATEST_HEIGHT].map(|length| f64::from(length - 2.0 * PADDING));
        let pixels_a_metre = (room[0] / size[0]).min(room[1] / size[1]);
        let [slowest, fastest] = span(samples().map(|sample| sample.speed * KMH));
        Self {
            centre: [across, down].map(|[low, high]| low.midpoint(high)),
            pixels_a_metre,
            width,
            height: ((size[1] * pixels_a_metre) as f32 + 2.0 * PADDING).max(LEAST_HEIGHT).round() + HEADING,
            speeds: [slowest, fastest.max(slowest + 1.0)],
        }
    }

    /// Draws the map of `traces[index]`, whose lines in the charts have this `colour`, from its top left corner.
    pub fn draw(&self, picture: &mut Picture, [x, y]: Point, traces: &[Trace], index: usize, colour: Colour) {
        let trace = &traces[index];
        let area = Area { x, y: y + HEADING, width: self.width, height: self.height - HEADING };
        let place = |spot: Spot| {
            let [right, down] = [0, 1].map(|axis| ((spot[axis] - self.centre[axis]) * self.pixels_a_metre) as f32);
            [area.x + area.width / 2.0 + right, area.y + area.height / 2.0 + down]
        };
        let outline = |corners: &[Vec3]| clipped(corners.iter().map(|&it| place(from_above(it))).collect(), area);

        picture.stroke([[[x + 2.0, y + 10.0], [x + 24.0, y + 10.0]]], 4.0, colour);
        picture.text(&shortened(&trace.title(), 17.0, self.width - 34.0), [x + 34.0, y + 16.0], 17.0, Align::Left, INK);
        let subtitle = shortened(&trace.subtitle(), 14.0, self.width - 34.0);
        picture.text(&subtitle, [x + 34.0, y + 37.0], 14.0, Align::Left, FAINT_INK);
        picture.fill([area.corners()], GROUND);
        draw_ground(picture, trace, &outline);

        let runs = |trace: &Trace| -> Vec<Vec<Point>> {
            let unbroken = trace.samples().chunk_by(|_, next| !next.jumped);
            unbroken.map(|run| run.iter().map(|sample| place(sample.spot)).collect()).collect()
        };
        picture.stroke(traces.iter().flat_map(runs), 1.0, OTHER_CARS);
        let shade = |pair: &[super::Sample]| {
            let share = (pair[1].speed * KMH - self.speeds[0]) / (self.speeds[1] - self.speeds[0]);
            (!pair[1].jumped).then_some((share * (SHADES - 1) as f64).round() as usize)
        };
        let pairs: Vec<_> = trace.samples().windows(2).collect();
        for stretch in pairs.chunk_by(|a, b| shade(a) == shade(b)) {
            let spots = [&stretch[0][0]].into_iter().chain(stretch.iter().map(|pair| &pair[1]));
            if let Some(shade) = shade(stretch[0]) {
                picture.stroke([spots.map(|sample| place(sample.spot)).collect::<Vec<_>>()], 3.5, shade_colour(shade));
            }
        }
        let first = place(trace.samples()[0].spot);
        picture.dot(first, 6.0, INK);
        picture.dot(first, 3.5, PAPER);
        self.draw_ruler(picture, area);
    }

    fn draw_ruler(&self, picture: &mut Picture, area: Area) {
        let metres = round_step(40.0 / self.pixels_a_metre);
        let left = area.x + 12.0;
        let y = area.bottom() - 11.5;
        let right = left + (metres * self.pixels_a_metre) as f32;
        picture.stroke([[[left, y - 4.0], [left, y], [right, y], [right, y - 4.0]]], 1.0, FAINT_INK);
        picture.text(&format!("{metres} m"), [right + 6.0, y + 2.0], 12.0, Align::Left, FAINT_INK);
    }

    /// Draws the key to the maps, from the middle of its top edge.
    pub fn draw_colour_scale(&self, picture: &mut Picture, [middle, y]: Point) {
        let bar = Area { x: middle - 4.0 * SHADES as f32, y, width: 8.0 * SHADES as f32, height: 12.0 };
        for shade in 0..SHADES {
            picture.fill([Area { x: bar.x + 8.0 * shade as f32, width: 8.0, ..bar }.corners()], shade_colour(shade));
        }
        let [low, high] = self.speeds;
        for (speed, text) in marks(self.speeds, round_step((high - low) / 8.0)) {
            let x = bar.x + bar.width * ((speed - low) / (high - low)) as f32;
            picture.stroke([[[x, bar.bottom()], [x, bar.bottom() + 4.0]]], 1.0, FAINT_INK);
            picture.text(&text, [x, bar.bottom() + 19.0], 13.0, Align::Centre, FAINT_INK);
        }
        picture.text("Speed, km/h", [bar.x - 14.0, y + 11.0], 14.0, Align::Right, INK);
        picture.dot([bar.right() + 46.0, y + 6.0], 6.0, INK);
        picture.dot([bar.right() + 46.0, y + 6.0], 3.5, PAPER);
        picture.text("start of the line", [bar.right() + 60.0, y + 11.0], 14.0, Align::Left, INK);
    }
}

/// The road, or without one the level's meshes; then the boxes. `outline` gives a convex polygon's part in view.
fn draw_ground(picture: &mut Picture, trace: &Trace, outline: &dyn Fn(&[Vec3]) -> Vec<Point>) {
    let content = trace.definitions().content();
    let Level { meshes, solids, .. } = &content.level;
    let road = trace.road();
    let closed = content.course.as_ref().is_some_and(|course| course.closed);
    if road.is_empty() {
        let triangles = meshes.iter().flat_map(|mesh| {
            mesh.triangles.iter().map(|corners| outline(&corners.map(|corner| mesh.vertices[corner as usize])))
        });
        let seen: Vec<_> = triangles.filter(|polygon| !polygon.is_empty()).take(MOST_TRIANGLES + 1).collect();
        picture.fill(seen.iter().filter(|_| seen.len() <= MOST_TRIANGLES), ROAD);
    } else {
        let pieces = road.iter().zip(road[1..].iter().chain(road.first().filter(|_| closed)));
        picture.fill(pieces.map(|(from, to)| outline(&[from.left, from.right, to.right, to.left])), ROAD);
    }
    let footprints = solids.iter().filter_map(|solid| {
        let Shape::Box { size } = solid.part.shape else { return None };
        let corner = |(x, z): (i32, i32)| Vec3::new(size.x.half() * x, Fx::ZERO, size.z.half() * z);
        Some(outline(&[(-1, -1), (1, -1), (1, 1), (-1, 1)].map(|signs| solid.part.pose.to_world(corner(signs)))))
    });
    picture.fill(footprints, OBSTACLE);
}

/// The part of a convex polygon within an area, wound clockwise. Sutherland and Hodgman: cut along each side in turn.
pub(super) fn clipped(mut polygon: Vec<Point>, area: Area) -> Vec<Point> {
    let edges = |polygon: &[Point]| -> Vec<(Point, Point)> {
        polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1)).collect()
    };
    for (axis, side, inward) in [(0, area.x, 1.0), (0, area.right(), -1.0), (1, area.y, 1.0), (1, area.bottom(), -1.0)]
    {
        let depth = |point: Point| (point[axis] - side) * inward;
        let cut = edges(&polygon).into_iter().flat_map(|(from, to)| {
            let crossing = || [0, 1].map(|at| from[at] + (to[at] - from[at]) * depth(from) / (depth(from) - depth(to)));
            [(depth(from) >= 0.0).then_some(from), ((depth(from) >= 0.0) != (depth(to) >= 0.0)).then(crossing)]
        });
        polygon = cut.flatten().collect();
    }
    let origin = polygon.first().copied().unwrap_or_default();
    let turn =
        |(a, b): &(Point, Point)| (a[0] - origin[0]) * (b[1] - origin[1]) - (b[0] - origin[0]) * (a[1] - origin[1]);
    if edges(&polygon).iter().map(turn).sum::<f32>() < 0.0 {
        polygon.reverse();
    }
    polygon
}
