//! Joints between props, cars and the level.

use super::props::NamedShape;
use super::{Reader, cars};
use crate::import::ImportError;
use crate::import::document::Entry;
use crate::math::{Fx, Vec3};
use crate::solver::{JointKind, JointMotor, JointSpawn};
use crate::world::{BodyId, Command, Edition};
use crate::{Invalid, fx};
use std::vec::Vec;

const KEYS: &[&str] =
    &["kind", "body", "other", "position", "axis", "collide", "break_force", "break_torque", "spawn_at"];
/// Each kind, with the keys that only it has.
const KINDS: [(&str, &[&str]); 3] = [("hinge", &["limits_deg", "motor"]), ("ball", &["swing_deg"]), ("fixed", &[])];

pub(super) fn motor(entry: &Entry<'_>) -> Result<JointMotor, ImportError> {
    let table = entry.table(&[&["speed", "torque", "angle_deg"]])?;
    let degrees: Option<Fx> = table.optional("angle_deg")?;
    let in_range = degrees.map_or(Ok(()), |degrees| Invalid::range("angle_deg", degrees, fx!(-180), fx!(180), "°"));
    let motor = JointMotor {
        speed: table.required("speed")?.get()?,
        torque: table.required("torque")?.get()?,
        angle: degrees.map(|degrees| degrees.to_radians().limit(Fx::PI)),
    };
    in_range.and(motor.check_ranges()).map_err(|invalid| table.invalid(&invalid)).map(|()| motor)
}

impl Reader<'_> {
    pub(super) fn joints(&mut self) -> Result<(), ImportError> {
        for entry in self.root.list("joint") {
            let chosen = entry.key("kind").map_or(Ok(0), |kind| kind.choice("kind of joint", &KINDS.map(|it| it.0)))?;
            let (name, own_keys) = KINDS[chosen];
            let table = entry.table(&[KEYS, own_keys])?;
            let newer = |key| table.key_since(Edition::Physics2, key);
            let angle = |path: &str, degrees: Fx, low: Fx, high: Fx| {
                Invalid::range(path, degrees, low, high, "°").map_err(|invalid| table.invalid(&invalid))?;
                Ok::<_, ImportError>(degrees.to_radians().limit(Fx::PI))
            };
            let kind = if name == "hinge" {
                let limits = table.optional("limits_deg")?.map(|[least, most]: [Fx; 2]| {
                    Ok([
                        angle("limits_deg[0]", least, fx!(-180), Fx::ZERO)?,
                        angle("limits_deg[1]", most, Fx::ZERO, fx!(180))?,
                    ])
                });
                JointKind::Hinge { limits: limits.transpose()? }
            } else if name == "fixed" {
                JointKind::Fixed
            } else {
                let swing = table.optional("swing_deg")?.map(|swing| angle("swing_deg", swing, Fx::ZERO, fx!(180)));
                JointKind::Ball { swing: swing.transpose()? }
            };
            let body = self.moving_body(&table.required("body")?)?;
            let other = table.key("other").map(|other| self.body(&other)).transpose()?.flatten();
            let (anchor, axis) = (table.required("position")?.get()?, table.optional("axis")?.unwrap_or(Vec3::Y));
            let joint = JointSpawn {
                collide: table.or_default("collide")?,
                motor: newer("motor")?.as_ref().map(motor).transpose()?,
                break_force: newer("break_force")?.map(|force| force.get()).transpose()?,
                break_torque: newer("break_torque")?.map(|torque| torque.get()).transpose()?,
                ..JointSpawn::new(body, other, kind, anchor, axis)
            };
            match newer("spawn_at")? {
                Some(time) => self.later(&time, &entry, Command::Join(joint))?,
                None => self.at_start(&entry, Command::Join(joint)),
            }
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
            NamedShape::Fixed => Ok(None),
            NamedShape::Prop(index) => Ok(Some(BodyId::at_start((cars + index).try_into().unwrap_or(u16::MAX)))),
            NamedShape::Later => Err(entry.expected("something that is there from the start, without `spawn_at`")),
        }
    }

    pub(super) fn moving_body(&self, entry: &Entry<'_>) -> Result<BodyId, ImportError> {
        self.body(entry)?.ok_or_else(|| entry.expected("something that can move; give it a `mass`"))
    }
}
