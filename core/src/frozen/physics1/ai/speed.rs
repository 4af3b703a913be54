//! Plans the speed: backward from as far as the car needs to stop, so that it brakes in time for every bend and crest.

use super::Decision;
use super::lanes::Point;
use super::lanes::{Route, SPACING};
use super::path::RoutePosition;
use crate::body::GRAVITY;
use crate::fx;
use crate::math::Fx;

/// The car aims for the planned speed this far ahead, in s.
const LEAD_TIME: Fx = fx!(0.3);
/// And at least this far ahead, in m.
const LEAST_LEAD: Fx = fx!(1.5);
/// No speed further above the present one than this, in m/s, needs planning: it means full throttle.
const HEADROOM: Fx = fx!(4);
/// It looks no further than so many points (1.6 km), which bounds the work on ice.
const HORIZON: i32 = 400;
/// A crest counts for more than its shape, since the springs unload early, and a dip for less.
const CREST_WEIGHT: Fx = fx!(1.4);
const DIP_WEIGHT: Fx = fx!(0.4);
/// The share of the banking that it counts on.
const BANK_TRUST: Fx = fx!(0.8);
/// The share of its braking that it keeps even at the limit of cornering.
const LEAST_BRAKING: Fx = fx!(0.1);
/// For so many points ahead it plans with the lane that it is in, and after them with the one that it is moving to.
const LANE_CHANGE_POINTS: usize = 8;
/// At an open route's end, a planned speed below this is a stop, in m/s.
const STOPPED: Fx = Fx::HALF;

pub(super) struct SpeedPlan {
    /// In m/s².
    pub(super) acceleration: Fx,
    /// Whether it has stopped at the end of an open route.
    pub(super) is_at_the_end: bool,
}

impl Decision<'_> {
    /// Plans to go no faster than `limit`, in m/s.
    pub(super) fn plan_speed(&self, route: &Route, place: &RoutePosition, limit: Fx) -> SpeedPlan {
        let points = route.points();
        let speed = self.motion.speed.max(Fx::ZERO);
        let blend = self.memory.lane.get().limit(Fx::ONE);
        let wanted = self.memory.wanted_lane.get().limit(Fx::ONE);
        let top = (speed + HEADROOM).squared();
        let spacing = points[place.index].lane(blend).length.max(Fx::HALF);

        // Braking into a bend or downhill is weaker, so it looks half as far again as it needs on a level straight.
        let reach = top.div_within(self.ability.braking * SPACING * fx!(1.3), Fx::from_int(HORIZON));
        let lead = (speed * LEAD_TIME).max(LEAST_LEAD);
        let aim = place.share + lead / spacing.max(SPACING.half());
        let mut last = place.index + (reach.floor().max(aim.floor()) + 2) as usize;
        let ends = !route.is_closed() && last >= points.len() - 1;
        if ends {
            last = points.len() - 1;
        }

        // Squares of speeds, at the point in hand and at the one after it.
        let mut here = if ends { Fx::ZERO } else { top };
        let mut after = here;
        let mut index = last % points.len();
        for step in (aim.floor() as usize..last - place.index).rev() {
            index = index.checked_sub(1).unwrap_or(points.len() - 1);
            after = here;
            here =
                self.fastest_at(&points[index], if step < LANE_CHANGE_POINTS { blend } else { wanted }, after).min(top);
        }
        let aimed = here.lerp(after, aim - Fx::from_int(aim.floor())).min(limit.squared());
        // v² = u² + 2·a·s. Slowing down takes the lead's time and not its least distance, or the car would never stop.
        let within = if aimed < speed.squared() { (speed * LEAD_TIME).max(fx!(0.05)) } else { lead };
        let acceleration = (aimed - speed.squared()) / (within * 2);
        SpeedPlan { acceleration, is_at_the_end: ends && aimed < STOPPED.squared() }
    }

    /// The square of the highest speed at a point from which the car can be down to the square `after` at the next.
    #[inline]
    fn fastest_at(&self, point: &Point, blend: Fx, after: Fx) -> Fx {
        let ability = &self.ability;
        let lane = point.lane(blend);
        // With b the banking toward the inside and p what presses the car down for each v², it holds while
        // v²·κ − g·b ≤ μ·(g + v²·(p + κ·b)).
        let bank = -point.bank.times_sign_of(lane.curvature) * BANK_TRUST;
        let hill = point.dip * if point.dip.is_negative() { CREST_WEIGHT } else { DIP_WEIGHT };
        let bend = lane.curvature.abs();
        let demand = bend - ability.friction * (hill + ability.downforce + bend * bank);
        let supply = (ability.cornering + GRAVITY * bank).max(ability.cornering / 4);
        let used = (after * demand).max(Fx::ZERO);
        if used >= supply {
            return (supply / demand).min(point.speed_limit.squared());
        }
        // Tyres that corner have less left for braking.
        let spare = (Fx::ONE - (used * supply.recip()).squared()).max(LEAST_BRAKING);
        let slowing = (ability.braking * spare + GRAVITY * point.slope).max(ability.braking * LEAST_BRAKING);
        let entry = after + slowing * lane.length * 2;
        (if entry * demand > supply { supply / demand } else { entry }).min(point.speed_limit.squared())
    }
}
