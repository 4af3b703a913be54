//! A game's component that uses seats, bots, the filter of commands and a result.

use rewheel_core::math::Fx;
use rewheel_core::vehicle::{CarId, Input};
use rewheel_core::world::game::{BotMemory, Component, SeatType, State, Turn};
use rewheel_core::world::{Command, EventKind, Holder, Request, RoundResult, World};
use serde::{Deserialize, Serialize};

/// Each seat scores the distance that its car goes, and its data's first byte as a head start. The sides are the even seats
/// and the odd ones.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Referee {
    /// The tick at which it ends the round; 0 for never.
    pub last_tick: u32,
    /// Whether the side that went less far wins.
    pub lowest_wins: bool,
}

impl Referee {
    fn result(&self, world: &World, state: &mut State<'_, Self>) -> RoundResult {
        let mut result = if self.lowest_wins { RoundResult::lowest_wins() } else { RoundResult::highest_wins() };
        for (parity, name) in [(0, "even"), (1, "odd")] {
            let seats: Vec<_> = world.seats().filter(|seat| seat.number() % 2 == parity).collect();
            let mut score = Fx::ZERO;
            for &seat in &seats {
                score += *state.seat::<Fx>(seat) + Fx::from_int(seat.data().first().map_or(0, |&byte| byte.into()));
            }
            result = result.with(name, seats.iter().map(|seat| seat.number()), score);
        }
        result
    }
}

impl Component for Referee {
    const NAME: &str = "referee";
    const VERSION: u32 = 1;
    type World = ();
    type Car = ();
    const SEAT: SeatType = SeatType::of::<Fx>();

    fn after(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {
        let world = turn.world();
        for seat in world.seats() {
            *state.seat::<Fx>(seat) += seat.car().map_or(Fx::ZERO, |car| car.speed().abs() * turn.seconds());
        }
        for event in world.events() {
            if let EventKind::SeatChanged { seat, holder: Holder::Nobody } = event.kind {
                turn.command(Command::SetHolder { seat, holder: Holder::Bot });
            }
        }
        if world.tick() == self.last_tick {
            // No car is taken out, so this is refused: a game must be told of that too.
            turn.command(Command::PutBack(CarId::at_start(0)));
            turn.end_round(self.result(world, state));
        }
    }

    /// Anybody may change their own tyres, and set the match's data.
    fn allows(&self, world: &World, request: &Request<'_>) -> Option<bool> {
        match request.command {
            Command::ChangeTyres(_) => Some(request.is_for_own_car(world)),
            Command::SetMatchData(_) => Some(true),
            _ => None,
        }
    }

    /// It weaves, by a count of ticks that only its memory holds.
    fn drive(&self, _: &World, seat: usize, memory: &mut BotMemory) -> Option<Input> {
        memory[0] = memory[0].wrapping_add(1 + seat as u8);
        Some(Input { throttle: 160, steer: (i16::from(memory[0]) - 128) * 60, ..Input::default() })
    }
}
