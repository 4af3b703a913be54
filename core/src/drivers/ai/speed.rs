//! Plans the speed: backward from as far as the car needs to stop, so that it brakes in time for every bend and crest.

use super::Decision;
use super::path::Place;
use crate::body::GRAVITY;
use crate::drivers::Route;
use crate::drivers::route::Point;
use crate::fx;
use crate::math::Fx;

/// The car aims for the planned speed this far ahead, in s and at least in m.
const LEAD_TIME: Fx = fx!(0.3);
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

impl Decision<'_> {
    /// The acceleration that it wants, in m/s², going no faster than `limit`; and whether it is at the route's end.
    pub(super) fn plan_speed(&self, route: &Route, place: &Place, limit: Fx) -> (Fx, bool) {
        let (points, speed) = (route.points(), self.motion.speed.max(Fx::ZERO));
        let blend = self.memory.lane.get().limit(Fx::ONE);
        let wanted = self.memory.wanted_lane.get().limit(Fx::ONE);
        let top = (speed + HEADROOM).squared();
        let spacing = points[place.index].lane(blend).length.max(Fx::HALF);

        // Braking into a bend or downhill is weaker, so it looks half as far again as it needs on a level straight.
        let reach = top.div_within(self.ability.braking * Route::SPACING * fx!(1.3), Fx::from_int(HORIZON));
        let lead = (speed * LEAD_TIME).max(LEAST_LEAD);
        let aim = place.share + lead / spacing.max(Route::SPACING.half());
        let mut last = place.index + (reach.floor().max(aim.floor()) + 2) as usize;
        let ends = !route.is_closed() && last >= points.len() - 1;
        if ends {
            last = points.len() - 1;
        }

        // Squares of speeds, at the point in hand and at the one after it.
        let mut here = if ends { Fx::ZERO } else { top };
        let (mut after, mut index) = (here, last % points.len());
        for step in (aim.floor() as usize..last - place.index).rev() {
            index = index.checked_sub(1).unwrap_or(points.len() - 1);
            after = here;
            // The car is in the lane that it wants within a couple of seconds, but not yet.
            here = self.fastest_at(&points[index], if step < 8 { blend } else { wanted }, after).min(top);
        }
        let aimed = here.lerp(after, aim - Fx::from_int(aim.floor())).min(limit.squared());
        // v² = u² + 2·a·s. Slowing down takes the lead's time and not its least distance, or the car would never stop.
        let within = if aimed < speed.squared() { (speed * LEAD_TIME).max(fx!(0.05)) } else { lead };
        let acceleration = (aimed - speed.squared()) / (within * 2);
        (acceleration, ends && aimed < fx!(0.25))
    }

    /// The square of the highest speed at a point from which the car can be down to the square `after` at the next.
    #[inline]
    fn fastest_at(&self, point: &Point, blend: Fx, after: Fx) -> Fx {
        let (ability, lane) = (&self.ability, point.lane(blend));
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
