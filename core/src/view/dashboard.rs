//! Needles and lamps.

use super::component::{CarFrame, Presented};
use super::space::closing;
use crate::vehicle::{Components, Gear, LightKind};

/// How far a needle lags behind, in s.
const NEEDLE_LAG: f32 = 0.06;
/// An aid's lamp stays on for this long after it has acted, in s, or a single tick could not be seen.
const LAMP_HOLD: f32 = 0.25;
/// The fuel lamp lights below this share of a tank.
const RESERVE: f32 = 0.12;

/// What a car's instruments show.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Dashboard {
    /// The speedometer's needle, in m/s; never negative.
    pub speed: f32,
    /// The rev counter's needle.
    pub rpm: f32,
    /// Where the rev limiter cuts in.
    pub max_rpm: f32,
    /// The gear that is in, or being taken: `Park`, `Reverse`, `Neutral` or a number.
    pub gear: Gear,
    /// How full the tank is, from 0 to 1, if there is one.
    pub fuel: Option<f32>,
    /// How full the battery is, from 0 to 1, if there is one.
    pub charge: Option<f32>,
    /// Whether the tank or the battery is nearly empty.
    pub low_fuel: bool,
    /// How full the nitrous tank is, from 0 to 1, if there is one.
    pub nitrous: Option<f32>,
    /// The turbo's boost, from 0 to 1, if there is one.
    pub boost: Option<f32>,
    /// Whether ABS has just acted.
    pub abs: bool,
    /// Whether TCS has just acted.
    pub tcs: bool,
    /// Whether ESP has just acted.
    pub esp: bool,
    /// Whether the handbrake is pulled.
    pub handbrake: bool,
    /// The left and right indicator lamps, which blink.
    pub indicators: [bool; 2],
    /// The low and high beam lamps.
    pub beams: [bool; 2],
    /// Whether it is in low range.
    pub low_range: bool,
    /// Whether the driver has locked the centre differential, and those of the axles.
    pub locks: [bool; 2],
    /// Whether the retarder brakes.
    pub retarder: bool,
}

#[derive(Default)]
pub(super) struct Instruments {
    /// Speed and rpm.
    needles: Option<[f32; 2]>,
    /// How long the lamps of ABS, TCS and ESP will stay on, in s.
    lamps: [f32; 3],
}

impl Presented for Instruments {
    fn frame(&mut self, frame: &mut CarFrame<'_>) {
        let (car, def) = (frame.car, frame.car.def());
        let truth = [car.speed().to_f32().abs(), car.rpm().to_f32()];
        let needles = self.needles.get_or_insert(truth);
        for (needle, truth) in needles.iter_mut().zip(truth) {
            *needle += (truth - *needle) * if frame.view.jumped { 1.0 } else { closing(frame.seconds, NEEDLE_LAG) };
        }
        for (lamp, aid) in self.lamps.iter_mut().zip([Components::ABS, Components::TCS, Components::ESP]) {
            *lamp = if car.acting().contains(aid) { LAMP_HOLD } else { (*lamp - frame.seconds).max(0.0) };
        }
        let [abs, tcs, esp] = self.lamps.map(|left| left > 0.0);
        let fuel = car.fuel().zip(def.fuel.as_ref()).map(|(litres, tank)| litres.to_f32() / tank.capacity.to_f32());
        let charge = car.charge().map(|share| share.to_f32());
        let blink = (frame.world.time() * 3).floor() % 2 == 0;
        frame.view.dashboard = Some(Dashboard {
            speed: needles[0],
            rpm: needles[1],
            max_rpm: def.max_rpm().to_f32(),
            gear: match car.gear() {
                ..0 => Gear::Reverse,
                0 if car.selector() == Gear::Park => Gear::Park,
                0 => Gear::Neutral,
                number => Gear::Number(number as u8),
            },
            fuel,
            charge,
            low_range: def.gearbox.low_range.is_some() && car.is_enabled(Components::LOW_RANGE),
            locks: [
                def.centre_differential.lockable && car.is_enabled(Components::CENTRE_LOCK),
                def.differential.iter().any(|each| each.lockable) && car.is_enabled(Components::AXLE_LOCKS),
            ],
            retarder: car.acting().contains(Components::RETARDER),
            low_fuel: fuel.or(charge).is_some_and(|share| share < RESERVE),
            nitrous: car.nitrous().map(|share| share.to_f32()),
            boost: def.turbo.as_ref().map(|_| car.boost().to_f32()),
            abs,
            tcs,
            esp,
            handbrake: car.input().handbrake > 0,
            indicators: [LightKind::Left, LightKind::Right].map(|side| blink && car.is_light_on(side)),
            beams: [LightKind::LowBeam, LightKind::HighBeam].map(|beam| car.is_light_on(beam)),
        });
    }
}
