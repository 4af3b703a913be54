//! The skid pad (after ISO 4138, at constant speed), the step steer (after ISO 7401) and the slalom.

use super::ground::ProvingGround;
use super::straight::Bottoming;
use super::{Curve, G, KMH};
use anyhow::Result;
use rewheel_core::vehicle::Components;
use serde::Serialize;
use std::f64::consts::PI;

/// Of the skid pad and the step steer, in m/s. A slower car uses `SPEED_SHARE` of its top speed.
const SPEED: f64 = 80.0 / KMH;
const SPEED_SHARE: f64 = 0.6;
/// For the gearbox and the throttle to settle, in s.
const RUN_UP: f64 = 5.0;
/// The tyres are linear between these accelerations, in g.
const LINEAR_FROM: f64 = 0.1;
const LINEAR_TO: f64 = 0.4;

/// What ended the skid pad.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Limit {
    /// More steering gave no more grip.
    Understeer,
    Spin,
    Rollover,
    /// The steering ran out first.
    Lock,
}

/// At a constant speed, with the steering wound on slowly.
#[derive(Serialize)]
pub(crate) struct SkidPad {
    pub speed: f64,
    pub grip_g: f64,
    pub limit: Limit,
    /// How much more the road wheels must turn than those of a car whose tyres did not slip.
    pub understeer_deg_per_g: Option<f64>,
    pub roll_deg_per_g: Option<f64>,
    /// That extra angle in degrees, by g.
    #[serde(skip)]
    pub curve: Curve,
    /// The angle that was asked for, in radians, by g.
    #[serde(skip)]
    steering: Curve,
    /// At about three quarters of its grip.
    #[serde(skip)]
    pub(super) bottoming: Bottoming,
}

impl SkidPad {
    pub(super) fn measure(ground: &ProvingGround, top_speed: f64) -> Result<Self> {
        /// What the steering would add in a second if the tyres did not slip, in m/s².
        const JERK: f64 = 0.4;
        /// Each sample is a mean over so many seconds.
        const SAMPLE: f64 = 0.25;
        /// The test ends when the grip has not grown for so many samples.
        const PATIENCE: usize = 24;
        let speed = SPEED.min(top_speed * SPEED_SHARE).max(1.0);
        let wheelbase = ground.wheelbase();
        let mut run = ground.start(speed, Components::NONE)?;
        run.settle(speed, RUN_UP);
        let ticks = (SAMPLE / run.tick_length()).round();
        let [mut curve, mut steering, mut roll] = [const { Curve::new() }; 3];
        let mut bottomings = Vec::new();
        let mut best = 0;
        let mut angle = 0.0;
        let limit = loop {
            let mut g = 0.0;
            for _ in 0..ticks as u32 {
                angle += JERK * wheelbase / (speed * speed) * run.tick_length();
                run.cruise(speed, angle);
                g += run.sideways / G / ticks;
            }
            if run.has_tipped() {
                break Limit::Rollover;
            } else if run.has_spun() {
                break Limit::Spin;
            }
            let car = run.car();
            let extra = car.steering_angle().to_f64() - wheelbase * g * G / run.speed().max(0.1).powi(2);
            curve.push([g, extra.to_degrees()]);
            steering.push([g, angle]);
            roll.push([g, run.roll().to_degrees()]);
            bottomings.push((g, Bottoming::of(&run)));
            if g > curve[best][0] {
                best = curve.len() - 1;
            }
            if curve.len() > best + PATIENCE {
                break if steering[best][1] < car.steering_lock().to_f64() { Limit::Understeer } else { Limit::Lock };
            }
        };
        for line in [&mut curve, &mut steering, &mut roll] {
            line.truncate(best + 1);
        }
        let grip_g = curve.last().map_or(0.0, |point| point[0]);
        let bottoming = bottomings.into_iter().find(|(g, _)| *g > 0.75 * grip_g).unwrap_or_default().1;
        let [understeer_deg_per_g, roll_deg_per_g] = [&curve, &roll].map(|line| slope(line, grip_g));
        Ok(Self { speed, grip_g, limit, understeer_deg_per_g, roll_deg_per_g, curve, steering, bottoming })
    }
}

/// By least squares, over the part where the tyres are linear.
fn slope(line: &Curve, grip: f64) -> Option<f64> {
    let range = LINEAR_FROM.min(grip / 6.0)..LINEAR_TO.min(grip * 0.6);
    let points: Vec<_> = line.iter().filter(|point| range.contains(&point[0])).collect();
    let [x, y] = [0, 1].map(|axis| points.iter().map(|point| point[axis]).sum::<f64>() / points.len() as f64);
    let spread: f64 = points.iter().map(|point| (point[0] - x).powi(2)).sum();
    (spread > 0.0).then(|| points.iter().map(|point| (point[0] - x) * (point[1] - y)).sum::<f64>() / spread)
}

/// At the skid pad's speed, a sudden turn of the wheel to what gave 0.4 g there, or 60% of its grip if that is less.
#[derive(Default, Serialize)]
pub(crate) struct StepSteer {
    /// Until the yaw rate is 90% of what it settles at.
    pub response_time: Option<f64>,
    /// How far it goes past that, as a share.
    pub overshoot: Option<f64>,
    /// The yaw rate as a share of what it settles at, by time.
    #[serde(skip)]
    pub curve: Curve,
}

impl StepSteer {
    pub(super) fn measure(ground: &ProvingGround, pad: &SkidPad) -> Result<Self> {
        /// In s.
        const LENGTH: f64 = 4.0;
        let wanted = LINEAR_TO.min(0.6 * pad.grip_g);
        let Some(&[_, angle]) = pad.steering.iter().find(|point| point[0] > wanted) else { return Ok(Self::default()) };
        let mut run = ground.start(pad.speed, Components::NONE)?;
        run.settle(pad.speed, RUN_UP);
        let start = run.time();
        let mut curve = vec![[0.0; 2]];
        while run.time() < start + LENGTH {
            run.cruise(pad.speed, angle);
            curve.push([run.time() - start, run.car().yaw_rate().to_f64()]);
        }
        let settled = curve[curve.len() - 1][1];
        if run.has_spun() || run.has_tipped() || settled <= 0.0 {
            return Ok(Self::default());
        }
        curve.iter_mut().for_each(|point| point[1] /= settled);
        let response_time = curve.windows(2).find(|pair| pair[1][1] >= 0.9).map(|pair| {
            let [[early, low], [late, high]] = [pair[0], pair[1]];
            early + (late - early) * (0.9 - low) / (high - low)
        });
        let overshoot = curve.iter().map(|point| point[1] - 1.0).reduce(f64::max);
        Ok(Self { response_time, overshoot, curve })
    }
}

/// The highest speed at which some sine on the steering weaves the car past cones 18 m apart.
pub(super) fn slalom_speed(ground: &ProvingGround, top_speed: f64) -> Result<Option<f64>> {
    /// In m/s.
    const SLOWEST: f64 = 5.0;
    const FASTEST: f64 = 45.0;
    const HALVINGS: u32 = 8;
    let mut best = None;
    let [mut low, mut high] = [SLOWEST, FASTEST.min(top_speed)];
    for _ in 0..if high > low { HALVINGS } else { 0 } {
        let speed = low.midpoint(high);
        if clears_cones(ground, speed)? {
            low = speed;
            best = Some(speed);
        } else {
            high = speed;
        }
    }
    Ok(best)
}

/// Tries more and more steering, until the car swings wide enough, swings no wider, or loses control.
fn clears_cones(ground: &ProvingGround, speed: f64) -> Result<bool> {
    /// In m.
    const CONE_SPACING: f64 = 18.0;
    const CONE_RADIUS: f64 = 0.15;
    const CONES: f64 = 8.0;
    /// The steering grows over so many cones.
    const RAMP_CONES: f64 = 2.0;
    /// The swing is measured after so many.
    const SETTLING_CONES: f64 = 4.0;
    /// Each try steers more than the last by what that lacked, within these factors.
    const LEAST_GROWTH: f64 = 1.04;
    const MOST_GROWTH: f64 = 1.3;
    const MOST_TRIES: u32 = 12;
    let swing = ground.def().chassis.size.x.to_f64() / 2.0 + CONE_RADIUS;
    let curvature = swing * (PI / CONE_SPACING).powi(2);
    let mut amplitude = 0.8 * ground.wheelbase() * curvature;
    let mut most = 0.0;
    for _ in 0..MOST_TRIES {
        let mut run = ground.start(speed, Components::NONE)?;
        run.settle(speed, 1.0);
        // The part of the path's curvature that swings with the steering, by Fourier.
        let [mut sine, mut cosine] = [0.0; 2];
        let start = run.time();
        let mut cones = 0.0;
        while cones < CONES {
            run.cruise(speed, amplitude * (cones / RAMP_CONES).min(1.0) * (PI * cones).sin());
            if run.has_spun() || run.has_tipped() {
                return Ok(false);
            }
            cones = (run.time() - start) * speed / CONE_SPACING;
            if cones > SETTLING_CONES {
                let weight = 2.0 * run.sideways / speed * run.tick_length() / (CONE_SPACING * (CONES - SETTLING_CONES));
                sine += weight * (PI * cones).sin();
                cosine += weight * (PI * cones).cos();
            }
        }
        let reached = sine.hypot(cosine);
        if reached >= curvature || reached <= most {
            return Ok(reached >= curvature);
        }
        most = reached;
        amplitude *= (curvature / reached).clamp(LEAST_GROWTH, MOST_GROWTH);
    }
    Ok(false)
}
