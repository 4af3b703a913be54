//! The rules. Blue defends the goal at −Z, and orange that at +Z. Whoever leads when the time is up wins; a draw goes on
//! until the next goal.

use crate::driving::{self, Motor};
use bytemuck::{Pod, Zeroable};
use rewheel_core::math::{Fx, Pose, Quat, Vec3};
use rewheel_core::vehicle::Input;
use rewheel_core::world::game::{BotMemory, Component, SeatType, State, Turn};
use rewheel_core::world::{Body, Car, Command, Content, EventKind, Holder, Request, RoundResult, Seat, World};
use rewheel_core::{Invalid, fx};
use serde::{Deserialize, Serialize};

pub const TEAMS: [&str; 2] = ["blue", "orange"];

/// What the game announces. The value of a goal is the team that gets it; its car is the one that last touched the ball.
/// The value of a demolition is the seat that did it.
#[derive(Clone, Copy, PartialEq)]
pub enum Call {
    KickOff,
    Goal,
    Overtime,
    Demolition,
    Pad,
    Jump,
    WallRide,
}

/// Lengths are in m, speeds in m/s and times in s.
pub const BALL_RADIUS: Fx = fx!(1.6);
pub const PAD_RADIUS: Fx = fx!(3);
const MOST_PADS: usize = 16;
const PAD_REST: Fx = fx!(6);
pub const COUNTDOWN: Fx = fx!(3);
const CELEBRATION: Fx = fx!(2);
/// Nothing flies higher, so nothing leaves the arena.
const CEILING: Fx = fx!(17);
/// A car that rams an opponent at this speed demolishes it, for this long.
const RAMMING_SPEED: Fx = fx!(21);
const TIME_OUT: Fx = fx!(3);

/// The settings, which an arena's `[component.football]` gives.
#[derive(Serialize, Deserialize)]
pub struct Football {
    /// The length of a match without overtime.
    pub seconds: Fx,
    /// How far each goal is from the centre.
    pub goal_line: Fx,
    /// The X and Z of each boost pad.
    pub pads: Vec<[Fx; 2]>,
}

impl Default for Football {
    fn default() -> Self {
        Self { seconds: fx!(180), goal_line: fx!(50), pads: Vec::new() }
    }
}

#[derive(Clone, Copy, Pod, Zeroable, Serialize)]
#[repr(C)]
pub struct Match {
    /// How long the ball has been in play.
    pub played: Fx,
    /// How long until it is in play again. The last [`COUNTDOWN`] of that is a kick-off.
    pub pause: Fx,
    /// For each pad, how long until it is charged.
    pub pads: [Fx; MOST_PADS],
    pub goals: [u16; 2],
    /// The seat that last touched the ball.
    last_touch: u32,
}

/// A seat's state, which stays when its player leaves and a bot takes over.
#[derive(Clone, Copy, Pod, Zeroable, Serialize)]
#[repr(C)]
pub struct Player {
    /// How long until its demolished car is back.
    pub time_out: Fx,
    pub team: u64,
}

pub fn ball(world: &World) -> Option<Body<'_>> {
    world.prop_named("ball")
}

pub fn team_of(seat: Seat<'_>) -> usize {
    seat.state_of::<Football, Player>().map_or(0, |player| player.team as usize % TEAMS.len())
}

/// Along Z: 1 for the team that attacks +Z, and −1 for the other.
pub fn attack_of(team: usize) -> Fx {
    if team == 0 { Fx::ONE } else { -Fx::ONE }
}

/// The team that a seat's player picked in the lobby.
fn wish_of(seat: Seat<'_>) -> Option<u64> {
    let team = seat.data().first().filter(|&&team| seat.holder() == Holder::Person && usize::from(team) < TEAMS.len());
    team.map(|&team| team.into())
}

/// Moves a player to the team that they picked, if anybody there does not mind swapping.
fn grant_wish(seat: Seat<'_>, world: &World, state: &mut State<'_, Football>) {
    let own = state.seat::<Player>(seat).team;
    let Some(wish) = wish_of(seat).filter(|&wish| wish != own) else { return };
    let mut is_willing = |other: &Seat<'_>| state.seat::<Player>(*other).team == wish && wish_of(*other) != Some(wish);
    if let Some(other) = world.seats().filter(&mut is_willing).min_by_key(|other| other.holder() == Holder::Person) {
        state.seat::<Player>(other).team = own;
        state.seat::<Player>(seat).team = wish;
    }
}

impl Football {
    /// Where a team's car stands for a kick-off: the first forward, and the others by the goal. It is a little different
    /// each time.
    fn spot(&self, team: usize, nth: usize, turn: &mut Turn<'_>) -> Pose {
        let back = if nth == 0 { self.goal_line.half() } else { self.goal_line - fx!(12) };
        let across = turn.random().between(fx!(-4), fx!(4)) + Fx::from_int(9 * nth as i32 - 4);
        let heading = if team == 0 { Fx::ZERO } else { Fx::PI };
        Pose::new(Vec3::new(across, Fx::ZERO, -back) * attack_of(team), Quat::from_axis_angle(Vec3::Y, heading))
    }

    fn line_up(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {
        let mut placed = [0; TEAMS.len()];
        for (seat, car) in turn.world().seats().filter_map(|seat| Some((seat, seat.car()?))) {
            let team = state.seat::<Player>(seat).team as usize % TEAMS.len();
            let pose = self.spot(team, placed[team], turn);
            placed[team] += 1;
            state.seat::<Player>(seat).time_out = Fx::ZERO;
            put_down(car, pose, turn, state);
        }
        if let Some(body) = ball(turn.world()).map(|ball| ball.id()) {
            turn.command(Command::TeleportBody { body, pose: Pose::at(Vec3::Y * BALL_RADIUS) });
            turn.command(Command::SetMotion { body, velocity: Vec3::ZERO, angular_velocity: Vec3::ZERO });
        }
        state.world().pads = Zeroable::zeroed();
    }

    /// Counts down a celebration and a kick-off.
    fn wait(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {
        let before = state.world().pause;
        let now = (before - turn.seconds()).max(Fx::ZERO);
        state.world().pause = now;
        if before > COUNTDOWN && now <= COUNTDOWN {
            self.line_up(turn, state);
        } else if now.is_zero() {
            turn.announce(Call::KickOff as u16, None, 0);
        }
    }

    fn referee(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {
        let world = turn.world();
        let game = state.world();
        let was_in_time = game.played < self.seconds;
        game.played += turn.seconds();
        let depth = ball(world).map_or(Fx::ZERO, |ball| ball.pose().position.z);
        if depth.abs() > self.goal_line + BALL_RADIUS {
            let team = usize::from(!depth.is_positive());
            game.goals[team] = game.goals[team].saturating_add(1);
            game.pause = CELEBRATION + COUNTDOWN;
            turn.announce(Call::Goal as u16, world.car_of_input(game.last_touch as usize), team as i64);
        }
        if game.played >= self.seconds && game.goals[0] != game.goals[1] {
            let seats = |team| world.seats().filter(move |&seat| team_of(seat) == team).map(|seat| seat.number());
            let add =
                |result: RoundResult, team: usize| result.with(TEAMS[team], seats(team), i32::from(game.goals[team]));
            turn.end_round((0..TEAMS.len()).fold(RoundResult::highest_wins(), add));
        } else if game.played >= self.seconds && was_in_time {
            game.pause = CELEBRATION + COUNTDOWN;
            turn.announce(Call::Overtime as u16, None, 0);
        }
    }

    fn charge_at_pads(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {
        for (index, &[x, z]) in self.pads.iter().enumerate() {
            let rest = &mut state.world().pads[index];
            *rest = (*rest - turn.seconds()).max(Fx::ZERO);
            let is_on_it = |car: &Car<'_>| {
                !car.is_taken_out() && (car.pose().position - Vec3::new(x, Fx::ZERO, z)).shorter_than(PAD_RADIUS)
            };
            if let Some(car) = turn.cars().find(is_on_it).filter(|_| rest.is_zero()) {
                *rest = PAD_REST;
                state.car(car).boost = Fx::ONE;
                turn.announce(Call::Pad as u16, Some(car), index as i64);
            }
        }
    }

    /// Notes who touched the ball, and who rammed whom.
    fn judge_impacts(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {
        let world = turn.world();
        let seat_of = |slot: u16| world.car(slot.into())?.seat();
        for impact in world.impacts() {
            let EventKind::Collision { car, other_car, other_body, normal, .. } = impact.event.kind else { continue };
            let Some(seat) = seat_of(car) else { continue };
            if other_body.is_some() && other_body == ball(world).map(|ball| ball.id()) {
                state.world().last_touch = seat.number().into();
            }
            let (Some(victim), Some(other)) = (other_car.and_then(seat_of), impact.other) else { continue };
            let is_rammed = -impact.own.velocity.dot(normal) > RAMMING_SPEED.max(other.velocity.dot(normal));
            if let Some(wreck) = victim.car().filter(|_| is_rammed && team_of(seat) != team_of(victim)) {
                state.seat::<Player>(victim).time_out = TIME_OUT;
                turn.command(Command::TakeOut(wreck.id()));
                turn.announce(Call::Demolition as u16, Some(wreck), seat.number().into());
            }
        }
    }

    fn bring_back_wrecks(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {
        for (seat, car) in turn.world().seats().filter_map(|seat| Some((seat, seat.car()?))) {
            let time_out = &mut state.seat::<Player>(seat).time_out;
            *time_out = (*time_out - turn.seconds()).max(Fx::ZERO);
            if car.is_taken_out() && time_out.is_zero() {
                let pose = self.spot(team_of(seat), 1, turn);
                put_down(car, pose, turn, state);
            }
        }
    }
}

fn put_down(car: Car<'_>, pose: Pose, turn: &mut Turn<'_>, state: &mut State<'_, Football>) {
    if car.is_taken_out() {
        turn.command(Command::PutBack(car.id()));
    }
    turn.command(Command::Teleport { car: car.id(), pose, speed: Fx::ZERO });
    *state.car(car) = Motor::FRESH;
}

fn bounce_off_the_ceiling(turn: &mut Turn<'_>) {
    for body in turn.world().bodies().filter(|body| body.pose().position.y > CEILING && body.velocity().y.is_positive())
    {
        let velocity = Vec3 { y: -body.velocity().y.half(), ..body.velocity() };
        turn.command(Command::SetMotion { body: body.id(), velocity, angular_velocity: body.angular_velocity() });
    }
}

impl Component for Football {
    const NAME: &str = "football";
    const VERSION: u32 = 1;
    type World = Match;
    type Car = Motor;
    const SEAT: SeatType = SeatType::of::<Player>();
    const EVENTS: &[&str] = &["kick_off", "goal", "overtime", "demolition", "pad", "jump", "wall_ride"];

    fn validate(&self, _: &Content) -> Result<(), Invalid> {
        let is_near = |length: &Fx| (fx!(-1000)..=fx!(1000)).contains(length);
        if self.pads.len() > MOST_PADS || !self.pads.iter().flatten().chain([&self.goal_line]).all(is_near) {
            return Err(Invalid::new("pads", format!("must be at most {MOST_PADS}, within 1 km as the goals must")));
        }
        Ok(())
    }

    fn start(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {
        let world = turn.world();
        for seat in world.seats() {
            state.seat::<Player>(seat).team = (usize::from(seat.number()) * TEAMS.len() / world.seats().len()) as u64;
        }
        for seat in world.seats() {
            grant_wish(seat, world, state);
        }
        state.world().pause = COUNTDOWN;
        self.line_up(turn, state);
    }

    fn before(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {
        let is_held = state.world().pause.is_positive() && state.world().pause <= COUNTDOWN;
        for car in turn.cars().filter(|car| !car.is_taken_out()) {
            if is_held {
                turn.set_input(car, Input { handbrake: u8::MAX, ..Input::default() });
            }
            driving::push(car, state.car(car), turn);
        }
    }

    fn wheels(&self, turn: &mut Turn<'_>, _: &mut State<'_, Self>) {
        for car in turn.cars() {
            driving::turn_wheels(car, turn);
        }
    }

    fn after(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {
        let world = turn.world();
        for event in world.events() {
            match event.kind {
                EventKind::SeatChanged { seat, holder: Holder::Nobody } => {
                    turn.command(Command::SetHolder { seat, holder: Holder::Bot });
                }
                EventKind::SeatChanged { seat, holder: Holder::Person } => {
                    if let Some(seat) = world.seat(seat.into()) {
                        grant_wish(seat, world, state);
                    }
                }
                _ => {}
            }
        }
        bounce_off_the_ceiling(turn);
        if world.is_over() {
            return;
        }
        if state.world().pause.is_positive() {
            return self.wait(turn, state);
        }
        self.judge_impacts(turn, state);
        self.bring_back_wrecks(turn, state);
        self.charge_at_pads(turn, state);
        self.referee(turn, state);
    }

    /// Nobody changes anything but by driving, not even the host.
    fn allows(&self, _: &World, _: &Request<'_>) -> Option<bool> {
        Some(false)
    }

    fn drive(&self, world: &World, seat: usize, memory: &mut BotMemory) -> Option<Input> {
        crate::bot::drive(self, world, world.seat(seat)?, memory)
    }
}
