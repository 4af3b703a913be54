//! Triggers that come, move and go while a world runs.

use super::{Trigger, Triggers};
use crate::body::{BodyId, LEVEL, Layers};
use crate::geometry::{Convex, Figure, Part, Shape};
use crate::math::{Fx, Pose, Vec3};
use crate::{Invalid, fx};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// A trigger to add to a running world.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TriggerSpawn {
    /// The number that events and commands will know it by. The game chooses it, from the count of the content's
    /// triggers up; [`World::free_trigger`](crate::world::World::free_trigger) gives the lowest.
    pub trigger: u16,
    /// A box, sphere or capsule. Its pose is in the world, or about the origin of `body`.
    pub part: Part,
    /// The [`Layers`] that it notices; cars by default.
    pub mask: u16,
    /// The body that carries it. It does not notice that body, and is removed with it.
    pub body: Option<BodyId>,
}

impl TriggerSpawn {
    /// One that stands still and notices cars.
    pub fn new(trigger: u16, part: Part) -> Self {
        Self { trigger, part, mask: Layers::CARS, body: None }
    }
}

/// Where a row's shape comes from.
struct Form;

impl Form {
    /// One of the content's, which is not in the world now.
    const REMOVED: u16 = 0;
    /// One of the content's, somewhere else.
    const CONTENT: u16 = 1;
    const BOX: u16 = 2;
    /// A capsule, or without length a sphere.
    const ROUND: u16 = 3;
}

/// A row of the state, for a trigger that is not as the content has it. Rows are in the order of their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct TriggerState {
    /// In the world, or about its body's origin.
    pub(crate) pose: Pose,
    /// A box's sides; or a round one's radius, length and 0.
    size: Vec3,
    pub(crate) number: u16,
    pub(crate) mask: u16,
    /// The slot of the body that carries it, or [`LEVEL`].
    pub(crate) body: u16,
    form: u16,
}

impl TriggerState {
    pub(crate) fn find(table: &[Self], number: u16) -> Option<&Self> {
        table.binary_search_by_key(&number, |row| row.number).ok().map(|index| &table[index])
    }

    pub(crate) fn spawned(spawn: &TriggerSpawn, body: u16) -> Result<Self, Invalid> {
        let (form, size) = match spawn.part.shape {
            Shape::Box { size } => (Form::BOX, size),
            Shape::Sphere { radius } => (Form::ROUND, Vec3::new(radius, Fx::ZERO, Fx::ZERO)),
            Shape::Capsule { radius, length } => (Form::ROUND, Vec3::new(radius, length, Fx::ZERO)),
            Shape::Hull { .. } => {
                return Err(Invalid::new("shape", "is a hull; list that among the content's triggers, and move it"));
            }
        };
        Convex::new(&spawn.part)?;
        Self { size, number: spawn.trigger, mask: spawn.mask, form, ..Self::zeroed() }.moved(spawn.part.pose, body)
    }

    pub(crate) fn of_content(number: u16, trigger: &Trigger) -> Self {
        Self { pose: trigger.part.pose, mask: trigger.mask, form: Form::CONTENT, ..Self::removed(number) }
    }

    pub(crate) fn removed(number: u16) -> Self {
        Self { pose: Pose::IDENTITY, number, body: LEVEL, form: Form::REMOVED, ..Self::zeroed() }
    }

    pub(crate) fn moved(self, pose: Pose, body: u16) -> Result<Self, Invalid> {
        /// How far it may be from a body that carries it, in m.
        const REACH: Fx = fx!(500);
        pose.validate()?;
        if body != LEVEL {
            pose.position.validate("position", REACH, "m from the body")?;
        }
        Ok(Self { pose: Pose { rotation: pose.rotation.normalized(), ..pose }, body, ..self })
    }

    pub(crate) fn is_removed(&self) -> bool {
        self.form == Form::REMOVED
    }

    /// Its shape, unless that is the content's.
    pub(crate) fn own_shape(&self) -> Option<Shape> {
        let Vec3 { x: radius, y: length, .. } = self.size;
        match self.form {
            Form::BOX => Some(Shape::Box { size: self.size }),
            Form::ROUND if length.is_zero() => Some(Shape::Sphere { radius }),
            Form::ROUND => Some(Shape::Capsule { radius, length }),
            _ => None,
        }
    }

    /// Its volume, with its own origin at `pose`.
    pub(crate) fn figure<'a>(&self, baked: &'a Triggers, content: &[Trigger], pose: &Pose) -> Figure<'a> {
        debug_assert!(!self.is_removed());
        let basis = pose.rotation.basis();
        match self.form {
            Form::BOX => Figure::Box { centre: pose.position, basis, half_size: self.size.map(Fx::half) },
            Form::ROUND => {
                let half = basis.y * self.size.y.half();
                Figure::Round { ends: [pose.position - half, pose.position + half], radius: self.size.x }
            }
            _ => {
                let (volume, _) = &baked.volumes[usize::from(self.number)];
                let middle = content[usize::from(self.number)].part.pose.to_local(volume.centre);
                volume.figure(pose.position + basis.to_world(middle), basis)
            }
        }
    }

    /// `fixed` is how many triggers the content has.
    pub(crate) fn validate(&self, fixed: usize) -> Result<(), Invalid> {
        let forms =
            if usize::from(self.number) < fixed { [Form::REMOVED, Form::CONTENT] } else { [Form::BOX, Form::ROUND] };
        Invalid::unless(forms.contains(&self.form), "form", "does not fit its number")?;
        Invalid::unless(!self.is_removed() || self.body == LEVEL, "body", "carries a trigger that was removed")?;
        self.moved(self.pose, self.body)?;
        self.own_shape().map_or(Ok(()), |shape| Convex::new(&Part::new(shape, self.pose)).map(drop))
    }
}
