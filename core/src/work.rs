//! Counting what a tick costs, so that a stranger's content can be stopped before it takes the time or the memory.
//!
//! Each loop whose length the content decides tells the [`Meter`] how many things it is about to handle, at a price
//! from [`price`], and gives up once the budget is spent. The count feeds nothing in the state, so it changes no
//! checksum. It is the same on every machine.

use core::sync::atomic::{AtomicU32, Ordering};

/// What each thing costs, in units of work.
///
/// A unit is about a nanosecond of one core. Whatever stays in memory until the tick ends costs at least a unit a byte,
/// so one budget bounds both.
pub(crate) mod price {
    /// A row of a table, or an entry of a list, that is only compared or copied.
    pub(crate) const ROW: u32 = 3;
    /// One dot product, as in projecting a corner on an axis.
    pub(crate) const DOT: u32 = 4;
    /// A node or an item of a tree, tested against bounds.
    pub(crate) const NODE: u32 = 10;
    /// A node of a tree, or a patch of a terrain, tested against a ray.
    pub(crate) const RAY_NODE: u32 = 60;
    /// Two bodies whose roomy bounds overlap, when they are found and in each tick that they are kept.
    pub(crate) const PAIR: u32 = 20;
    /// A body's share of building the broad phase's tree.
    pub(crate) const TREE_ITEM: u32 = 250;
    /// A piece of the level that is kept near a body: twice its bytes, since a list's room doubles.
    pub(crate) const NEARBY_PIECE: u32 = 280;
    /// A triangle that is built from its mesh and tested against a ray or a wheel.
    pub(crate) const TRIANGLE: u32 = 140;
    /// The two triangles of a terrain's cell, with their edges.
    pub(crate) const TERRAIN_CELL: u32 = 1200;
    /// Setting one shape against another, before any axis is tried.
    pub(crate) const SHAPE_PAIR: u32 = 150;
    /// Trying one separating axis, beside the dot products.
    pub(crate) const AXIS: u32 = 60;
    /// A point of contact, before the points are reduced to manifolds.
    pub(crate) const TOUCH: u32 = 150;
    /// A manifold, with its constraint and its row of the state.
    pub(crate) const MANIFOLD: u32 = 1500;
    /// A manifold or a joint, in one substep.
    pub(crate) const CONSTRAINT_SUBSTEP: u32 = 600;
    /// A body in one tick, awake or not.
    pub(crate) const BODY: u32 = 150;
    /// A body in one substep.
    pub(crate) const BODY_SUBSTEP: u32 = 60;
    /// A car's systems in one tick.
    pub(crate) const CAR: u32 = 2000;
    /// A wheel in one substep.
    pub(crate) const WHEEL_SUBSTEP: u32 = 400;
    /// Lowering a wheel onto one face or round shape.
    pub(crate) const WHEEL_FACE: u32 = 400;
    /// A command, or a turn of a game's component, beside the tables that it searches.
    pub(crate) const COMMAND: u32 = 1000;
    /// Damaging a car by one impact.
    pub(crate) const IMPACT: u32 = 3000;
    /// An event.
    pub(crate) const EVENT: u32 = 150;
    /// A tick of an empty world.
    pub(crate) const TICK: u32 = 400;

    /// Baking a car, with its wheels and panels as debris.
    pub(crate) const BAKE_CAR: u32 = 1_500_000;
    /// Baking a shape, a checkpoint or a section of road, and hashing it.
    pub(crate) const BAKE_PART: u32 = 2000;
    /// Baking a triangle of a mesh: its normal, its edges and its place in the tree.
    pub(crate) const BAKE_TRIANGLE: u32 = 1200;
    /// Checking and hashing a vertex or a hull's point.
    pub(crate) const BAKE_POINT: u32 = 60;
    /// The height of a point above one facet of a growing hull.
    pub(crate) const HULL_HEIGHT: u32 = 20;
    /// Laying three of the AI's lanes through a section of a route.
    pub(crate) const ROUTE_SECTION: u32 = 60_000;
    /// The most that surveying the level across a section of a route may take, on average.
    pub(crate) const ROUTE_SURVEY: u32 = 500_000;
    /// A section of a route, when the AI searches for its place.
    pub(crate) const ROUTE_SEARCH: u32 = 30;
}

/// The work asked for is more than its budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it takes more work than its budget")]
#[non_exhaustive]
pub struct OverBudget;

/// A count that changes behind a shared reference, in a `World` that stays `Sync`. Only the thread that steps the world
/// writes it. It has two halves because some targets lack 64-bit atomics.
#[derive(Debug, Default)]
struct Counter {
    low: AtomicU32,
    high: AtomicU32,
}

impl Counter {
    #[inline]
    fn get(&self) -> u64 {
        u64::from(self.high.load(Ordering::Relaxed)) << 32 | u64::from(self.low.load(Ordering::Relaxed))
    }

    #[inline]
    fn add(&self, units: u64) -> u64 {
        let sum = self.get().saturating_add(units);
        self.low.store(sum as u32, Ordering::Relaxed);
        self.high.store((sum >> 32) as u32, Ordering::Relaxed);
        sum
    }
}

impl From<u64> for Counter {
    fn from(value: u64) -> Self {
        Self { low: AtomicU32::new(value as u32), high: AtomicU32::new((value >> 32) as u32) }
    }
}

impl Clone for Counter {
    fn clone(&self) -> Self {
        self.get().into()
    }
}

/// The work of the tick under way, and its budget. The default has no budget.
#[derive(Clone, Debug)]
pub(crate) struct Meter {
    spent: Counter,
    /// The bytes that caches keep from tick to tick. They come off each tick's budget.
    held: Counter,
    allowed: u64,
    running: bool,
}

impl Default for Meter {
    fn default() -> Self {
        Self { spent: Counter::default(), held: Counter::default(), allowed: u64::MAX, running: false }
    }
}

impl Meter {
    /// Starts a tick's count.
    #[inline]
    pub(crate) fn start(&mut self, budget: u64) {
        self.spent = Counter::default();
        self.allowed = budget.saturating_sub(self.held.get());
        self.running = true;
    }

    /// Ends it, and gives what was spent unless that is over the budget.
    #[inline]
    pub(crate) fn stop(&mut self) -> Option<u64> {
        let spent = (!self.is_exhausted()).then(|| self.spent());
        self.allowed = u64::MAX;
        self.running = false;
        spent
    }

    /// Whether a tick is under way.
    pub(crate) fn is_running(&self) -> bool {
        self.running
    }

    /// What has been counted since the last start.
    #[inline]
    pub(crate) fn spent(&self) -> u64 {
        self.spent.get()
    }

    /// Counts so many things at a price each, and says whether the budget covers them.
    ///
    /// Once it does not, the tick is lost. The caller then only has to end soon, without a panic, and leave no cache that
    /// claims to be complete.
    #[inline]
    #[must_use = "give up if the budget is spent, or call `charge`"]
    pub(crate) fn spend(&self, count: usize, price: u32) -> bool {
        self.spent.add((count as u64).saturating_mul(price.into())) <= self.allowed
    }

    /// As [`Meter::spend`], for work that is short or already done. A loop further out gives up.
    #[inline]
    pub(crate) fn charge(&self, count: usize, price: u32) {
        _ = self.spend(count, price);
    }

    /// Notes that a cache has grown for good, by so many entries of so many bytes.
    pub(crate) fn hold(&self, count: usize, bytes: u32) {
        self.held.add((count as u64).saturating_mul(bytes.into()));
    }

    /// Whether the budget is spent.
    #[inline]
    pub(crate) fn is_exhausted(&self) -> bool {
        self.spent.get() > self.allowed
    }
}
