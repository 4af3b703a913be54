//! Baking a suspension: its defaults, and the limits within which `suspension.rs` is stable.

use super::rows::MOST_MOBILITY;
use crate::body::{BodyModel, GRAVITY};
use crate::math::{Fx, Vec3};
use crate::solver::Substep;
use crate::vehicle::{AxleDef, AxleModel, CarModel};
use crate::{Invalid, fx};
use alloc::format;

/// By default a tyre is this many times as stiff as its spring, and this many times its spring and bar in roll.
const TYRE_OVER_SPRING: i32 = 8;
const TYRE_OVER_ROLL: i32 = 4;
/// By default the load at rest squashes a tyre by at most this share of its radius.
const USUAL_SQUASH: Fx = fx!(0.1);
/// No tyre is squashed by more than this share of its radius at rest, nor by more than this many metres.
const MOST_SQUASH_SHARE: Fx = fx!(0.34);
const MOST_SQUASH: Fx = fx!(0.4);
/// The tyres' springs may swing the body through this much, squared, in a substep: in rad². At 4 it would diverge.
const MOST_SWING: Fx = fx!(0.8);
/// The stiffest tyre that the lanes hold, for a substep, in 1/s.
const STIFFEST_TYRE: i32 = 40;
/// A suspension is at most this many times as stiff as its tyre; in series, they then have this share of the tyre's rate.
const SPRING_OVER_TYRE: i32 = 4;
const MOST_SERIES_SHARE: Fx = fx!(0.8);

/// By default a wheel has this share of the mass that it carries.
const USUAL_UNSPRUNG: Fx = fx!(0.1);
/// The share of the body's inertia, in heave, pitch or roll, that its wheels may be: by default, and at most. The
/// hubs follow the body one substep late, which diverges at 1.
const USUAL_INERTIA_SHARE: Fx = fx!(0.3);
const MOST_INERTIA_SHARE: Fx = fx!(0.5);
/// The lightest wheel, as a share of the car's mass.
const LEAST_UNSPRUNG: Fx = fx!(0.002);
/// The most that the body gives way to all its wheels at once.
const MOST_BODY_MOBILITY: Fx = fx!(250);

/// Even without a damper, joints and seals give a suspension this share of critical damping.
const LEAST_DAMPING_RATIO: Fx = fx!(0.05);
/// A damper is at least its springs times this many substeps, which keeps stiff springs on a light wheel stable.
const DAMPER_SUBSTEPS: Fx = fx!(1.5);

/// The suspension of each wheel of one axle, per unit of the car's mass.
#[derive(Clone, Debug)]
pub(crate) struct Corner {
    pub(crate) unsprung_mass: Fx,
    pub(super) tyre_spring: Fx,
    tyre_compliance: Fx,
    pub(super) spring: Fx,
    /// The spring's force at rest height, in m/s².
    pub(super) preload: Fx,
    /// In bump and in rebound.
    pub(super) dampers: [Fx; 2],
    /// How far the tread moves outward for each metre that the hub rises.
    pub(super) scrub: Fx,
    /// How far the load at rest squashes the tyre, in m. Unloaded, the wheel reaches this much further down.
    pub(crate) squash: Fx,
    /// The least damper for each unit of spring, in s.
    damping_time: Fx,
}

impl Corner {
    /// The least damper beside an anti-roll bar.
    #[inline]
    pub(super) fn least_damper(&self, anti_roll: Fx) -> Fx {
        (self.spring + anti_roll * 2) * self.damping_time
    }

    /// How much further than at rest a load, in m/s², squashes the tyre.
    #[inline]
    pub(crate) fn squash_beyond_rest(&self, load: Fx) -> Fx {
        /// Beyond this many times its load at rest, a tyre is as flat as it gets.
        const MOST_OVERLOAD: i32 = 3;
        (load * self.tyre_compliance).clamp(Fx::ZERO, self.squash * MOST_OVERLOAD) - self.squash
    }

    /// How far a wheel rolls in a radian, under a load. Its belt hardly stretches, so that falls by only a third of
    /// what the tyre is squashed (Pacejka's effective rolling radius).
    #[inline]
    pub(super) fn rolling_radius(&self, radius: Fx, load: Fx) -> Fx {
        const THIRD: Fx = fx!(0.333333333);
        (radius - self.squash_beyond_rest(load) * THIRD).max(radius.half())
    }

    /// Where spring and tyre balance under a body that is held still, on ground that would lift a rigid wheel by `rise`.
    pub(crate) fn starting_travel(&self, def: &AxleDef, rise: Option<Fx>) -> Fx {
        let hanging = -(self.preload + self.unsprung_mass * GRAVITY).div_within(self.spring, def.droop);
        let balanced = |rise: Fx| rise * self.tyre_spring / (self.tyre_spring + self.spring);
        rise.map_or(hanging, balanced).clamp(hanging, def.bump)
    }
}

/// Checks and bakes a car's suspension, and makes room for its unloaded tyres in its `bodies`. `substep` is the longest.
pub(crate) fn bake_corners(car: &mut CarModel, bodies: &mut [BodyModel], substep: &Substep) -> Result<(), Invalid> {
    let mobility = body_mobility(car);
    check_inertia(car, mobility)?;
    let limits = Limits { mass: car.def.chassis.mass, mobility, axles: car.axles.len(), substep };
    for (index, (def, axle)) in car.def.axle.iter().zip(&car.axles).enumerate() {
        let corner = limits.bake(def, axle).map_err(|error| error.within(format_args!("axle[{index}]")))?;
        for bars in &mut car.bars {
            let in_roll = axle.spring + bars[index] * 2;
            let own = if def.tyre_spring.is_some() { in_roll } else { without_tyre(in_roll, corner.tyre_spring) };
            bars[index] = (own.min(corner.tyre_spring * SPRING_OVER_TYRE) - corner.spring).max(Fx::ZERO).half();
        }
        car.corners.push(corner);
    }
    enclose_unloaded_tyres(car, bodies);
    Ok(())
}

/// Grows the chassis's bounds downward, by as far as an unloaded tyre and the caster's jacking reach.
fn enclose_unloaded_tyres(car: &CarModel, bodies: &mut [BodyModel]) {
    let squash = car.corners.iter().map(|corner| corner.squash).fold(Fx::ZERO, Fx::max);
    let jacking = car.def.axle.iter().map(|axle| axle.scrub_radius.abs()).fold(Fx::ZERO, Fx::max);
    let has_caster = car.def.axle.iter().any(|axle| !axle.caster_deg.is_zero());
    let depth = squash + if has_caster { jacking } else { Fx::ZERO };
    for towed in [true, false] {
        let body = &mut bodies[usize::from(car.chassis(towed))];
        body.enclose(body.middle - Vec3::Y * depth, body.half_size);
        if car.chassis(true) == car.chassis(false) {
            break;
        }
    }
}

/// The rate that gives `combined` in series with a tyre, or as near as a suspension may come to that.
fn without_tyre(combined: Fx, tyre: Fx) -> Fx {
    let share = (combined / tyre).min(MOST_SERIES_SHARE);
    tyre * share / (Fx::ONE - share)
}

/// How much the body gives way when each wheel pushes with a unit impulse, in the mode in which it gives most: the
/// largest eigenvalue of heave and pitch together, or that of roll.
fn body_mobility(car: &CarModel) -> Fx {
    let sum = |of: &dyn Fn(Vec3) -> Fx| car.mounts.iter().map(|mount| of(mount.hub)).sum::<Fx>();
    let heave = sum(&|_| Fx::ONE);
    let pitch = sum(&|hub| hub.z.squared()) * car.inverse_inertia.x;
    let coupling = sum(&|hub| hub.z) * car.root_inverse_inertia.x;
    let roll = sum(&|hub| hub.x.squared()) * car.inverse_inertia.z;
    ((heave + pitch).half() + (heave - pitch).half().hypot(coupling)).max(roll)
}

/// Refuses a body that turns so easily that its own wheels would shake it.
fn check_inertia(car: &CarModel, mobility: Fx) -> Result<(), Invalid> {
    let chassis = &car.def.chassis;
    let turning = |hub: Vec3| {
        let (height, inverse) = (chassis.mass_height.squared(), car.inverse_inertia);
        (height * inverse.x + hub.x.squared() * inverse.y).max(height * inverse.z + hub.z.squared() * inverse.y)
    };
    let along_ground = car.mounts.iter().map(|mount| Fx::ONE + turning(mount.hub)).fold(Fx::ZERO, Fx::max);
    let excess = (mobility / MOST_BODY_MOBILITY).max(along_ground * car.mounts.len() as i32 / MOST_MOBILITY);
    if excess > Fx::ONE {
        let problem = format!(
            "is too small for wheels so far from the centre of mass; make it, or the chassis, {} times as large",
            excess.floor() + 1
        );
        return Err(Invalid::new("chassis.inertia", problem));
    }
    let spinning: Fx = car.mounts.iter().map(|mount| car.def.axle[mount.axle].wheel_inertia).sum();
    let most = (chassis.mass / car.inverse_inertia.x).half();
    let problem = format!(
        "must be at least {} kg·m² in pitch, which is twice that of all the wheels; raise it, or lower wheel_inertia",
        (spinning * 2).floor() + 1
    );
    Invalid::unless(spinning <= most, "chassis.inertia", &problem)
}

/// What limits a car's corners.
struct Limits<'a> {
    mass: Fx,
    /// As [`body_mobility`] gives it.
    mobility: Fx,
    axles: usize,
    substep: &'a Substep,
}

impl Limits<'_> {
    fn bake(&self, def: &AxleDef, axle: &AxleModel) -> Result<Corner, Invalid> {
        let tyre_spring = self.tyre_spring(def, axle)?;
        let unsprung_mass = self.unsprung_mass(def, axle, tyre_spring)?;
        let (spring, gain) = match def.tyre_spring {
            Some(_) => (axle.spring, Fx::ONE),
            None => {
                // The suspension then takes only a share of each movement, so its damper needs the square of that more.
                let spring = without_tyre(axle.spring, tyre_spring);
                (spring, (spring / axle.spring).squared())
            }
        };
        let least_damper = LEAST_DAMPING_RATIO * 2 * (spring * axle.rest_load / GRAVITY).sqrt();
        let damper = |own: Option<Fx>| (own.unwrap_or(def.damper) / self.mass * gain).max(least_damper);

        let reach = def.track.half();
        let unit = "m for this track, since side force would otherwise lift the car more than it turns it";
        Invalid::range("roll_centre", def.roll_centre, -reach, reach, unit)?;
        let most_inertia = self.mass * def.wheel_radius.squared().half();
        let unit = format!("kg·m² for this radius and a mass of {} kg", self.mass);
        Invalid::range("wheel_inertia", def.wheel_inertia, Fx::ZERO, most_inertia, &unit)?;
        Ok(Corner {
            unsprung_mass,
            tyre_spring,
            tyre_compliance: tyre_spring.recip(),
            spring,
            preload: axle.rest_load - unsprung_mass * GRAVITY,
            dampers: [damper(def.bump_damper), damper(def.rebound_damper)],
            scrub: def.roll_centre.div_within(reach, Fx::ONE),
            squash: axle.rest_load / tyre_spring,
            damping_time: DAMPER_SUBSTEPS * self.substep.seconds,
        })
    }

    fn tyre_spring(&self, def: &AxleDef, axle: &AxleModel) -> Result<Fx, Invalid> {
        let rate = self.substep.rate;
        let stiffest = (MOST_SWING * rate.squared() / self.mobility).min(rate * STIFFEST_TYRE);
        let softest = axle.rest_load / (def.wheel_radius * MOST_SQUASH_SHARE).min(MOST_SQUASH);
        let in_roll = axle.spring + axle.anti_roll * 2;
        let newtons = |rate: Fx| (rate * self.mass).floor();
        let too_stiff = |path: &str, what: &str, most: Fx| {
            let advice = format!("keep {what} under {} N/m, or raise tick_rate above 120", newtons(most));
            Err(Invalid::new(path, format!("is too stiff for this mass and inertia at this tick rate; {advice}")))
        };
        let Some(given) = def.tyre_spring else {
            if axle.spring > stiffest * MOST_SERIES_SHARE {
                return too_stiff("spring", "it", stiffest * MOST_SERIES_SHARE);
            }
            if in_roll > stiffest * MOST_SERIES_SHARE {
                return too_stiff("anti_roll", "spring + 2 · anti_roll / track²", stiffest * MOST_SERIES_SHARE);
            }
            let problem =
                "is too small for a tyre to carry this load at this tick rate; raise it, or tick_rate above 120";
            Invalid::unless(softest <= stiffest, "wheel_radius", problem)?;
            let by_load = axle.rest_load / (def.wheel_radius * USUAL_SQUASH);
            return Ok((axle.spring * TYRE_OVER_SPRING).max(in_roll * TYRE_OVER_ROLL).max(by_load).min(stiffest));
        };
        let given = given / self.mass;
        let stiffest = stiffest.min(rate.squared() / (8 * self.axles as i32));
        if given > stiffest {
            return too_stiff("tyre_spring", "it", stiffest);
        }
        let at_least = |least: Fx, reason: &str| {
            let problem = format!("is too soft: {reason}; raise it to {} N/m or more", newtons(least) + 1);
            Invalid::unless(given >= least, "tyre_spring", &problem)
        };
        at_least(softest, "the car's weight would squash the tyre flat")?;
        at_least(in_roll / SPRING_OVER_TYRE, "the car would bounce on its tyres, where no damper acts")?;
        Ok(given)
    }

    fn unsprung_mass(&self, def: &AxleDef, axle: &AxleModel, tyre_spring: Fx) -> Result<Fx, Invalid> {
        let usual = USUAL_INERTIA_SHARE / self.mobility;
        let most = MOST_INERTIA_SHARE / self.mobility;
        let mass = match def.wheel_mass {
            Some(given) => {
                let unit = "kg for this chassis, whose mass and inertia include the wheels'";
                Invalid::range("wheel_mass", given, Fx::ZERO, Fx::from_int((most * self.mass).floor() + 1), unit)?;
                (given / self.mass).min(most)
            }
            None => (axle.rest_load / GRAVITY * USUAL_UNSPRUNG).min(usual),
        };
        // A lighter wheel would hop on its tyre faster than a substep can follow.
        Ok(mass.max((tyre_spring * self.substep.seconds * self.substep.seconds).half()).max(LEAST_UNSPRUNG))
    }
}
