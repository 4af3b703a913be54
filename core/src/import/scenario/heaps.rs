//! Warnings about scenarios that cost far more to run than was meant, or than a verifier admits.

use super::blame::Blame;
use crate::import::ImportError;
use crate::import::document::Entry;
use crate::math::{Fx, Vec3};
use crate::replay::Limits;
use crate::world::{Body, Command, Start, World};
use std::format;
use std::vec::Vec;

/// So many bodies inside each other are a heap. Two or three may well be meant.
const LEAST_HEAP: usize = 8;
/// How many heaps are reported, and how many bodies of each are named.
const HEAPS_NAMED: usize = 5;
const BODIES_NAMED: usize = 6;

pub(super) fn warnings(world: &World, start: &Start, blame: &Blame<'_>, root: &Entry<'_>) -> Vec<ImportError> {
    // At the start, bodies take the slots in the order of the commands that spawn them.
    let spawns = start.commands.iter().enumerate();
    let spawns = spawns.filter(|(_, command)| matches!(command, Command::SpawnCar(_) | Command::SpawnProp(_)));
    let entries: Vec<_> = spawns.map(|(index, _)| blame.entry(&format!("commands[{index}]"))).collect();
    let describe = |heap: Vec<usize>| {
        let members: Vec<_> = heap.iter().filter_map(|&slot| *entries.get(slot)?).collect();
        let (first, others) = members.split_first()?;
        let named: Vec<_> = others.iter().take(BODIES_NAMED).map(|entry| entry.path()).collect();
        Some(first.error(format_args!(
            "starts in one heap with {} other bodies: {}{}. Each pair of them collides, which is slow; give each a \
             `position` of its own",
            others.len(),
            named.join(", "),
            if others.len() > named.len() { format!(" and so on, to {}", others.last()?.path()) } else { "".into() },
        )))
    };
    let mut warnings: Vec<_> = find_heaps(world).into_iter().filter_map(describe).take(HEAPS_NAMED).collect();

    let limits = Limits::default();
    let mut warn = |what: &str, flag: &str| {
        warnings.push(root.error(format_args!(
            "takes more work {what} than guests and verifiers admit by default; they will need {flag}"
        )));
    };
    if world.definitions().content().bake_work() > limits.load_work {
        warn("to load", "--max-load-work");
    }
    if world.clone().step_within(&[], &[], limits.tick_work).is_err() {
        warn("in its first tick", "--max-tick-work");
    }
    warnings
}

/// The slots of each group of bodies that start inside each other, in order.
fn find_heaps(world: &World) -> Vec<Vec<usize>> {
    let mut bodies: Vec<Member<'_>> = world.bodies().filter(|body| !body.is_platform()).map(Member::new).collect();
    bodies.sort_by_key(|member| member.centre.x);
    let mut is_taken = std::vec![false; bodies.len()];
    let mut heaps = Vec::new();
    for (index, first) in bodies.iter().enumerate() {
        if is_taken[index] {
            continue;
        }
        let near = (index..bodies.len()).take_while(|&other| bodies[other].centre.x - first.centre.x <= first.reach);
        let inside = |&other: &usize| other == index || !is_taken[other] && first.is_heaped_with(&bodies[other], world);
        let heap: Vec<usize> = near.filter(inside).collect();
        if heap.len() >= LEAST_HEAP {
            heap.iter().for_each(|&member| is_taken[member] = true);
            let mut slots: Vec<usize> = heap.iter().map(|&member| bodies[member].body.id().slot.into()).collect();
            slots.sort_unstable();
            heaps.push(slots);
        }
    }
    heaps.sort_unstable();
    heaps
}

struct Member<'a> {
    body: Body<'a>,
    centre: Vec3,
    /// Half of its longest side, in m.
    reach: Fx,
}

impl<'a> Member<'a> {
    fn new(body: Body<'a>) -> Self {
        Self { body, centre: body.pose().position, reach: body.size().largest().half() }
    }

    /// Whether each has its centre inside the other's box, and they collide.
    fn is_heaped_with(&self, other: &Self, world: &World) -> bool {
        let holds = |outer: &Self, inner: &Self| {
            let outside = outer.body.pose().to_local(inner.centre).abs() - outer.body.size().map(Fx::half);
            outside.max(Vec3::ZERO) == Vec3::ZERO
        };
        let are_cars = self.body.car().is_some() && other.body.car().is_some();
        (other.centre - self.centre).largest() <= self.reach * 2
            && self.body.meets(&other.body)
            && (!are_cars || world.definitions().content().rules.contact)
            && holds(self, other)
            && holds(other, self)
    }
}
