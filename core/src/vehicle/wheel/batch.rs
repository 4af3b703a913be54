//! The wheels of some cars through the substeps of one tick.
//!
//! All wheels are solved side by side from the same velocities, so neither side of a car is favoured, and a car's
//! outcome does not depend on which others share its batch.

use super::belts::{self, Belts};
use super::bumps::Bumps;
use super::bundle::{Bundle, IMPULSE};
use super::support::Support;
use super::{curves, packing, patch, rows, shafts, suspension};
use crate::buffer::grow;
use crate::collision::{Profile, Sampling, Scene};
use crate::fx;
use crate::math::lanes::{Backend, Cursor, Kernel, LANES};
use crate::math::{CoarseBasis, Fx, Lanes, Vec3};
use crate::solver::{Motion, Substep, Wheels};
use crate::vehicle::{CarDemand, Catalogue, Clock, Surface};
use alloc::vec::Vec;
use core::ops::Range;

/// Cars whose wheels are on the lanes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Batch {
    pub(super) cars: Vec<Member>,
    pub(super) bundles: Vec<Bundle>,
    /// By lane.
    pub(super) treads: Vec<Tread>,
    pub(super) bumps: Vec<Bumps>,
    pub(super) supports: Vec<Support>,
    pub(super) belts: Vec<Belts>,
}

/// What all cars of a batch share.
pub(crate) struct Surroundings<'a> {
    pub(crate) scene: &'a Scene<'a>,
    pub(crate) surfaces: &'a [Surface],
    pub(crate) profiles: &'a [Profile],
    pub(crate) substep: &'a Substep,
    pub(crate) clock: Clock,
}

/// One car of a batch.
#[derive(Clone, Debug)]
pub(super) struct Member {
    pub(super) slot: usize,
    pub(super) body: usize,
    pub(super) model: usize,
    pub(super) preset: usize,
    /// Each of its axles has two lanes, from here.
    pub(super) first_lane: usize,
    pub(super) lane_count: usize,
    pub(super) basis: CoarseBasis,
}

impl Member {
    pub(super) fn lanes(&self) -> Range<usize> {
        self.first_lane..self.first_lane + self.lane_count
    }
}

/// What the drivetrain needs of a wheel beside its lane.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tread {
    /// The rolling radius, and one over it.
    pub(super) radius: Fx,
    pub(super) inverse_radius: Fx,
    pub(super) slip_threshold: Fx,
}

/// The bundle that holds a lane.
#[inline(always)]
pub(super) fn bundle_of(bundles: &mut [Bundle], lane: usize) -> &mut Bundle {
    &mut bundles[lane / LANES]
}

/// A body's velocity, and its spin about its own axes.
#[derive(Clone, Copy)]
pub(super) struct Speeds {
    pub(super) velocity: Vec3,
    pub(super) spin: Vec3,
}

impl Speeds {
    #[inline(always)]
    pub(super) fn now(motion: &Motion) -> Self {
        Self { velocity: motion.velocity, spin: motion.spin }
    }

    /// As the last substep left them. A substep begins by adding gravity and the other steady pushes.
    #[inline(always)]
    fn before(motion: &Motion, substep: &Substep) -> Self {
        Self {
            velocity: motion.velocity - motion.acceleration * substep.seconds,
            spin: motion.spin - motion.angular_acceleration * substep.seconds,
        }
    }

    /// With the velocity along a car's axes, and both within the lanes' range.
    #[inline(always)]
    pub(super) fn along(self, basis: &CoarseBasis) -> Self {
        const MOST_SPEED: Fx = fx!(800);
        const MOST_SPIN: Fx = fx!(100);
        Self {
            velocity: basis.to_local::<22>(self.velocity.map(|part| part.limit(MOST_SPEED))),
            spin: self.spin.map(|part| part.limit(MOST_SPIN)),
        }
    }

    /// How fast a point of the body rises, once they are along its axes.
    #[inline(always)]
    pub(super) fn rise_at(&self, point: Vec3) -> Fx {
        self.velocity.y + self.spin.z * point.x - self.spin.x * point.z
    }
}

/// No car goes further than this in a tick, in m.
const MOST_DISTANCE: Fx = fx!(14);

/// A distance within the lanes' range.
#[inline(always)]
pub(super) fn within_reach(moved: Vec3) -> Vec3 {
    moved.map(|part| part.limit(MOST_DISTANCE))
}

/// Beyond this, in radians, a turn within a tick is no longer small. It only happens in a crash.
const MOST_TURN: Fx = fx!(0.25);

#[inline(always)]
pub(super) fn small_turn(turned: Vec3) -> Vec3 {
    turned.map(|part| part.limit(MOST_TURN))
}

impl Batch {
    /// Takes the memory for so many cars and wheels.
    pub(crate) fn reserve(&mut self, cars: usize, wheels: usize) {
        grow(&mut self.cars, cars);
        grow(&mut self.bundles, wheels.div_ceil(LANES));
        grow(&mut self.treads, wheels);
        grow(&mut self.bumps, wheels);
        grow(&mut self.supports, wheels);
        grow(&mut self.belts, cars);
    }

    pub(crate) fn clear(&mut self) {
        self.cars.clear();
        self.bundles.clear();
        self.treads.clear();
        self.bumps.clear();
        self.supports.clear();
        self.belts.clear();
    }

    /// How many lanes its cars take.
    pub(crate) fn lane_count(&self) -> usize {
        self.treads.len()
    }

    /// Works out how hard each wheel may push the body under it, once all cars are in.
    pub(crate) fn weigh_supports(&mut self, motions: &[Motion], substep: &Substep) {
        self.supports.sort_unstable_by_key(|support| (support.ground, support.lane));
        for on_one_body in self.supports.chunk_by_mut(|a, b| a.ground == b.ground) {
            let count = on_one_body.len() as i32;
            for support in on_one_body {
                support.weigh(&mut self.bundles, motions, count, substep);
            }
        }
    }

    pub(super) fn run(&mut self, lanes: Lanes, phase: impl Phase, substep: &Substep) {
        let used = self.lane_count();
        lanes.run(Sweep { bundles: &mut self.bundles, used, phase, substep });
    }

    /// Writes each car's speeds into its lanes.
    #[inline(always)]
    fn write_speeds(&mut self, motions: &[Motion], substep: &Substep, speeds_of: impl Fn(&Motion) -> Speeds) {
        for car in &self.cars {
            let motion = &motions[car.body];
            let speeds = speeds_of(motion).along(&car.basis);
            let end_yaw = (motion.turned.y + speeds.spin.y * substep.seconds).limit(MOST_TURN);
            for first in car.lanes().step_by(2) {
                let body = &mut bundle_of(&mut self.bundles, first).body;
                body.velocity.set_pair(first, speeds.velocity);
                body.spin.set_pair(first, speeds.spin);
                body.end_yaw.set_pair(first, end_yaw);
            }
        }
        for support in &self.supports {
            let speeds = [speeds_of(&motions[support.car]), speeds_of(&motions[support.ground])];
            support.write_speeds(&mut self.bundles, motions, speeds, substep);
        }
    }

    /// Writes how far each car has come in this tick into its lanes.
    fn write_distances(&mut self, motions: &[Motion], substep: &Substep) {
        for car in &self.cars {
            let motion = &motions[car.body];
            let moved = car.basis.to_local::<28>(within_reach(motion.moved));
            let turned = small_turn(motion.turned);
            let middle_yaw = (turned.y + motion.spin.y * substep.seconds.half()).limit(MOST_TURN);
            for first in car.lanes().step_by(2) {
                let body = &mut bundle_of(&mut self.bundles, first).body;
                body.moved.set_pair(first, moved);
                body.turned.set_pair(first, turned);
                body.middle_yaw.set_pair(first, middle_yaw);
            }
        }
        for support in &self.supports {
            support.write_distances(&mut self.bundles, motions);
        }
    }

    /// Gives each car the sum of its wheels' pushes, and each body under a wheel the opposite.
    fn push(&mut self, motions: &mut [Motion]) {
        for car in &self.cars {
            let (mut linear, mut angular) = (Vec3::ZERO, Vec3::ZERO);
            for first in car.lanes().step_by(2) {
                let push = &bundle_of(&mut self.bundles, first).push;
                linear += push.linear.pair_sum(first);
                angular += push.angular.pair_sum(first);
            }
            let motion = &mut motions[car.body];
            motion.velocity += car.basis.to_world::<IMPULSE>(linear);
            motion.spin += angular.scale(motion.inverse_inertia);
        }
        for support in &self.supports {
            support.push_back(&mut self.bundles, motions);
        }
    }
}

/// A batch while the solver steps it, with what its substeps read and write.
pub(crate) struct Rolling<'a> {
    batch: &'a mut Batch,
    catalogue: &'a Catalogue,
    /// By car slot.
    demands: &'a mut [CarDemand],
    sampling: &'a Sampling,
    lanes: Lanes,
    /// How many substeps have begun.
    begun: usize,
}

impl<'a> Rolling<'a> {
    pub(crate) fn new(
        batch: &'a mut Batch,
        catalogue: &'a Catalogue,
        demands: &'a mut [CarDemand],
        sampling: &'a Sampling,
        lanes: Lanes,
    ) -> Self {
        Self { batch, catalogue, demands, sampling, lanes, begun: 0 }
    }

    fn run(&mut self, phase: impl Phase, substep: &Substep) {
        self.batch.run(self.lanes, phase, substep);
    }
}

impl Wheels for Rolling<'_> {
    fn warm_start(&mut self, motions: &mut [Motion], substep: &Substep) {
        if self.batch.cars.is_empty() {
            return;
        }
        self.batch.write_speeds(motions, substep, |motion| Speeds::before(motion, substep));
        self.batch.write_distances(motions, substep);
        for bumps in &self.batch.bumps {
            bumps.write(&mut self.batch.bundles, self.begun, self.sampling, substep);
        }
        if self.begun == 0 {
            self.run(Prepare, substep);
        }
        self.begun += 1;
        self.run(Suspend, substep);
        for support in &mut self.batch.supports {
            support.soften(&mut self.batch.bundles, motions);
        }
        self.batch.push(motions);
    }

    fn solve(&mut self, motions: &mut [Motion], substep: &Substep) {
        if self.batch.cars.is_empty() {
            return;
        }
        self.batch.write_speeds(motions, substep, Speeds::now);
        self.run(MeasureSlip, substep);
        curves::read(self.batch, self.catalogue, substep);
        self.run(MakeLaw, substep);
        shafts::drive(self.batch, self.catalogue, self.demands, substep);
        belts::drive(self.batch, self.catalogue, self.demands, substep);
        self.run(Roll, substep);
        belts::even_out(self.batch);
        self.batch.push(motions);
    }
}

/// A part of a tick that runs on the lanes. Each is a kernel of its own, which keeps only its own constants at hand.
pub(super) trait Phase {
    fn run<B: Backend>(&self, at: Cursor<B>, bundle: &mut Bundle, substep: &Substep);
}

macro_rules! phases {
    ($($name:ident($at:ident, $bundle:ident, $substep:pat) $body:block)*) => {$(
        struct $name;

        impl Phase for $name {
            #[inline(always)]
            fn run<B: Backend>(&self, $at: Cursor<B>, $bundle: &mut Bundle, $substep: &Substep) $body
        }
    )*};
}

phases! {
    Prepare(at, bundle, substep) {
        packing::unpack(at, bundle, substep);
        suspension::prepare(at, bundle);
        rows::build(at, bundle);
        patch::prepare(at, bundle);
    }
    Suspend(at, bundle, substep) { suspension::step(at, bundle, substep) }
    MeasureSlip(at, bundle, substep) { patch::measure_slip(at, bundle, substep) }
    MakeLaw(at, bundle, _) { patch::make_law(at, bundle) }
    Roll(at, bundle, substep) { patch::roll(at, bundle, substep) }
}

/// One phase for the first `used` lanes.
struct Sweep<'a, P> {
    bundles: &'a mut [Bundle],
    used: usize,
    phase: P,
    substep: &'a Substep,
}

impl<P: Phase> Kernel for Sweep<'_, P> {
    type Output = ();

    #[inline(always)]
    fn run<B: Backend>(self, backend: B) {
        let mut left = self.used;
        for bundle in self.bundles {
            for part in 0..Cursor::<B>::count(left) {
                self.phase.run(Cursor::new(backend, part), bundle, self.substep);
            }
            left = left.saturating_sub(LANES);
        }
    }
}
