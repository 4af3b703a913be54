//! What the window shows of the game, and its keys. Floats are welcome here.

use crate::arenas::{GOAL_DEPTH, GOAL_HALF_WIDTH, GOAL_HEIGHT};
use crate::driving::{BOOST, JUMP};
use crate::rules::{BALL_RADIUS, COUNTDOWN, Call, Football, Match, PAD_RADIUS, TEAMS, attack_of, ball, team_of};
use rewheel::{Canvas, GameKey, Key, Presentation};
use rewheel_core::geometry::{Part, Shape};
use rewheel_core::math::{Fx, Pose, Vec3};
use rewheel_core::world::{Body, Event, EventKind, World};
use rewheel_core::{fx, vec3};

const PAINTS: [[u8; 3]; 2] = [[40, 110, 235], [245, 125, 25]];
const CHALK: [u8; 4] = [235, 240, 235, 255];
const FLAME: [u8; 3] = [255, 200, 60];

pub struct Looks;

fn tinted([red, green, blue]: [u8; 3], opacity: u8) -> [u8; 4] {
    [red, green, blue, opacity]
}

fn cuboid(size: Vec3, centre: Vec3) -> Part {
    Part::new(Shape::Box { size }, Pose::at(centre))
}

/// A flat disc that lies on the floor.
fn disc(centre: Vec3, radius: Fx, height: Fx) -> Part {
    let rim = (0..16).map(|step| (Fx::TAU * step / 16).sin_cos());
    let points = rim.flat_map(|(sin, cos)| [Fx::ZERO, height].map(|y| Vec3::new(sin * radius, y, cos * radius)));
    Part::new(Shape::Hull { points: points.collect() }, Pose::at(Vec3 { y: Fx::ZERO, ..centre }))
}

fn draw_pitch(rules: &Football, game: &Match, canvas: &mut Canvas) {
    canvas.shape(cuboid(vec3!(58, 0.06, 0.4), Vec3::ZERO), CHALK);
    for (team, paint) in PAINTS.into_iter().enumerate() {
        let line = -Vec3::Z * rules.goal_line * attack_of(team);
        let [width, height, depth] = [2 * GOAL_HALF_WIDTH, GOAL_HEIGHT, GOAL_DEPTH].map(Fx::from_int);
        let middle = line + Vec3::Y * height.half() - Vec3::Z * depth.half() * attack_of(team);
        canvas.shape(cuboid(Vec3::new(width, fx!(0.06), fx!(0.4)), line), CHALK);
        canvas.shape(cuboid(Vec3::new(width, height, depth) - vec3!(0.1, 0.1, 0.1), middle), tinted(paint, 70));
        canvas.shape(
            cuboid(Vec3::new(width + 2.into(), Fx::ONE, Fx::HALF), line + Vec3::Y * (height + Fx::HALF)),
            tinted(paint, 255),
        );
    }
    for (&[x, z], rest) in rules.pads.iter().zip(game.pads) {
        let opacity = if rest.is_zero() { 200 } else { 40 };
        canvas.shape(disc(Vec3::new(x, Fx::ZERO, z), PAD_RADIUS - Fx::ONE, fx!(0.08)), tinted(FLAME, opacity));
    }
}

fn draw_scoreboard(rules: &Football, game: &Match, canvas: &mut Canvas) {
    let left = (rules.seconds - game.played).to_f64();
    let seconds = if left > 0.0 { left.ceil() } else { -left } as u32;
    canvas.score(game.goals[0].to_string(), PAINTS[0]);
    canvas.score(format!("{}{}:{:02}", if left > 0.0 { "" } else { "+" }, seconds / 60, seconds % 60), [20, 26, 36]);
    canvas.score(game.goals[1].to_string(), PAINTS[1]);
    if game.pause.is_positive() && game.pause <= COUNTDOWN {
        canvas.signal(game.pause.to_f64().ceil().to_string());
    }
}

impl Presentation for Looks {
    fn draw(&self, world: &World, watched: usize, canvas: &mut Canvas) {
        let rules = world.definitions().content().components.iter().find_map(|def| def.settings::<Football>());
        let (Some(rules), Some(game), Some(ball)) = (rules, world.state_of::<Football>(), ball(world)) else { return };
        draw_pitch(&rules, game, canvas);
        draw_scoreboard(&rules, game, canvas);
        // A ring under the ball shows where it will come down.
        canvas.shape(disc(ball.pose().position, BALL_RADIUS, fx!(0.05)), [255, 255, 255, 50]);
        for (car, motor) in world.cars().filter_map(|car| Some((car, car.state_of::<Football>()?))) {
            if motor.is_burning != 0 && !car.is_taken_out() {
                let points =
                    vec![vec3!(0.4, 0.1, -2.2), vec3!(-0.4, 0.1, -2.2), vec3!(0, 0.6, -2.2), vec3!(0, 0.3, -4.4)];
                canvas.shape_on(car.body(), Part::new(Shape::Hull { points }, Pose::IDENTITY), tinted(FLAME, 190));
            }
            if usize::from(car.id().slot) == watched {
                canvas.meter("boost", motor.boost.to_f32(), [215, 140, 20]);
                // A dot that circles the car points to the ball, for when that is out of sight.
                let to_the_ball = Vec3 { y: Fx::ZERO, ..car.pose().to_local(ball.pose().position) };
                let place = Pose::at(to_the_ball.normalized().unwrap_or_default() * fx!(3) + vec3!(0, 0.5, 0));
                canvas.shape_on(car.body(), Part::new(Shape::Sphere { radius: fx!(0.12) }, place), CHALK);
            }
        }
    }

    fn paint(&self, world: &World, body: Body<'_>) -> Option<[u8; 3]> {
        match body.car() {
            Some(car) => Some(PAINTS[team_of(world.car(car.slot.into())?.seat()?)]),
            None => Some([240, 240, 235]),
        }
    }

    fn describe(&self, world: &World, event: &Event, name_of: &dyn Fn(u16) -> String) -> Option<String> {
        let EventKind::Game { code, car, value, .. } = event.kind else { return None };
        let who = car.and_then(|slot| world.car(slot.into())?.seat()).map(|seat| name_of(seat.number()));
        if code == Call::Goal as u16 {
            Some(format!("Goal for {}, off {}!", TEAMS.get(value as usize)?, who?))
        } else if code == Call::Demolition as u16 {
            Some(format!("{} demolished {}", name_of(value as u16), who?))
        } else {
            (code == Call::Overtime as u16).then(|| "Overtime: the next goal wins".into())
        }
    }

    fn keys(&self) -> Vec<GameKey> {
        vec![GameKey::new(Key::Space, JUMP, "jump"), GameKey::new(Key::Shift, BOOST, "boost")]
    }

    fn choices(&self) -> Vec<String> {
        TEAMS.map(String::from).into()
    }
}
