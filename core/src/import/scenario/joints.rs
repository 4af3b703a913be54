//! Joints between props, cars and the level.

use super::props::Named;
use super::{Reader, cars};
use crate::import::ImportError;
use crate::import::document::Entry;
use crate::math::{Fx, Vec3};
use crate::solver::{JointKind, JointSpawn};
use crate::world::{BodyId, Command};
use crate::{Invalid, fx};
use std::vec::Vec;

const KEYS: &[&str] = &["kind", "body", "other", "position", "axis", "collide"];

impl Reader<'_> {
    pub(super) fn joints(&mut self) -> Result<(), ImportError> {
        for entry in self.root.list("joint") {
            let is_hinge =
                entry.key("kind").map_or(Ok(0), |kind| kind.choice("kind of joint", &["hinge", "ball"]))? == 0;
            let table = entry.table(&[KEYS, &[if is_hinge { "limits_deg" } else { "swing_deg" }]])?;
            let angle = |path: &str, degrees: Fx, low: Fx, high: Fx| {
                Invalid::range(path, degrees, low, high, "°").map_err(|invalid| table.invalid(&invalid))?;
                Ok::<_, ImportError>(degrees.to_radians().limit(Fx::PI))
            };
            let kind = if is_hinge {
                let limits = table.optional("limits_deg")?.map(|[least, most]: [Fx; 2]| {
                    Ok([
                        angle("limits_deg[0]", least, fx!(-180), Fx::ZERO)?,
                        angle("limits_deg[1]", most, Fx::ZERO, fx!(180))?,
                    ])
                });
                JointKind::Hinge { limits: limits.transpose()? }
            } else {
                let swing = table.optional("swing_deg")?.map(|swing| angle("swing_deg", swing, Fx::ZERO, fx!(180)));
                JointKind::Ball { swing: swing.transpose()? }
            };
            let body = self.moving_body(&table.required("body")?)?;
            let other = table.key("other").map(|other| self.body(&other)).transpose()?.flatten();
            let (anchor, axis) = (table.required("position")?.get()?, table.optional("axis")?.unwrap_or(Vec3::Y));
            let joint = JointSpawn {
                collide: table.or_default("collide")?,
                ..JointSpawn::new(body, other, kind, anchor, axis)
            };
            self.at_start(&entry, Command::Join(joint));
        }
        Ok(())
    }

    /// The body that a prop's name or a car's number gives; `None` for a part of the level.
    fn body(&self, entry: &Entry<'_>) -> Result<Option<BodyId>, ImportError> {
        let cars = self.cars.bodies.len();
        if entry.text().is_err() {
            return Ok(Some(BodyId::at_start(cars::slot(entry, cars)?)));
        }
        let names: Vec<_> = self.bodies.iter().map(|(name, _)| name).collect();
        match self.bodies[entry.choice("shape's name", &names)?].1 {
            Named::Fixed => Ok(None),
            Named::Prop(index) => Ok(Some(BodyId::at_start((cars + index).try_into().unwrap_or(u16::MAX)))),
            Named::Later => Err(entry.expected("something that is there from the start, without `spawn_at`")),
        }
    }

    pub(super) fn moving_body(&self, entry: &Entry<'_>) -> Result<BodyId, ImportError> {
        self.body(entry)?.ok_or_else(|| entry.expected("something that can move; give it a `mass`"))
    }
}
