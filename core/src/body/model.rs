//! What is baked for each kind of body.

use super::MAX_SPIN;
use crate::geometry::{Convex, Part};
use crate::invalid::check_ranges;
use crate::math::{Fx, Vec3};
use crate::{Invalid, fx};
use alloc::vec::Vec;

/// How a body behaves where it touches another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Material {
    pub(crate) friction: Fx,
    pub(crate) restitution: Fx,
    /// What a wheel finds on it.
    pub(crate) surface: u8,
    pub(crate) layers: u16,
    pub(crate) mask: u16,
}

/// A body's shape and mass, about its centre of mass.
#[derive(Clone, Debug)]
pub(crate) struct BodyModel {
    pub(crate) parts: Vec<Convex>,
    pub(crate) material: Material,
    /// In kg; zero for a platform, which nothing can move.
    pub(crate) mass: Fx,
    /// Mass over the moment of inertia about each axis, in 1/m². Per unit of mass, a lorry's keeps as many digits as
    /// a kart's.
    pub(crate) inverse_inertia: Vec3,
    /// One over that.
    pub(crate) gyration: Vec3,
    /// The coefficients of Euler's equations, `(I₂ − I₃) / I₁` and so on round the axes; within ±1.
    pub(crate) asymmetry: Vec3,
    /// The longest lever that a push on it can have about each axis, in m.
    pub(crate) levers: Vec3,
    pub(crate) inverse_levers: Vec3,
    /// The radius of its largest sphere or capsule, in m; zero if it has none.
    pub(crate) rolling_radius: Fx,
    /// The fastest that it turns about each of its axes, in rad/s.
    pub(crate) most_spin: Fx,
    /// The centre of mass, seen from the origin of the definition.
    pub(crate) mass_centre: Vec3,
    /// The middle of a box around the parts, and around a car's wheels.
    pub(crate) middle: Vec3,
    /// Half the size of that box.
    pub(crate) half_size: Vec3,
}

impl BodyModel {
    const MAX_PARTS: usize = 64;
    /// How far a moving body may reach from its origin, in m.
    const MAX_REACH: Fx = fx!(500);
    /// The least square of a radius of gyration, in m². Smaller bodies turn as if they were this large.
    const LEAST_GYRATION: Fx = fx!(0.0004);
    /// The root of that, in m.
    const LEAST_LEVER: Fx = fx!(0.02);

    /// A body of even density. `mass_centre` is found from the parts unless it is given.
    pub(crate) fn new(
        parts: &[Part],
        mass: Fx,
        mass_centre: Option<Vec3>,
        material: Material,
    ) -> Result<Self, Invalid> {
        check_ranges!(material; friction: 0, 4, ""; restitution: 0, 1, "";);
        Invalid::range("parts.len", parts.len(), 1, Self::MAX_PARTS, "")?;
        let mut parts = Invalid::collect("parts", parts, |part| {
            let convex = Convex::new(part)?;
            let near = (convex.centre.abs() + convex.reach()).largest() <= Self::MAX_REACH;
            Invalid::unless(
                near,
                "",
                "reaches over 500 m from the body's origin; make it smaller or part of the level",
            )?;
            Ok(convex)
        })?;

        let volumes: Vec<Fx> = parts.iter().map(|part| (part.mass_spread().0 / 64).max(Fx::EPSILON)).collect();
        let total: Fx = volumes.iter().copied().sum();
        let mean = |parts: &[Convex], of: &dyn Fn(&Convex) -> Vec3| -> Vec3 {
            parts.iter().zip(&volumes).map(|(part, &volume)| of(part) * (volume / total)).sum()
        };
        let mass_centre = mass_centre.unwrap_or_else(|| mean(&parts, &|part| part.centre));
        parts.iter_mut().for_each(|part| part.centre -= mass_centre);
        let spread = mean(&parts, &|part| part.mass_spread().1 + part.centre.scale(part.centre));

        let mut model = Self {
            parts: Vec::new(),
            material,
            mass,
            inverse_inertia: Vec3::ZERO,
            gyration: Vec3::ZERO,
            asymmetry: Vec3::ZERO,
            levers: Vec3::ZERO,
            inverse_levers: Vec3::ZERO,
            rolling_radius: parts.iter().filter_map(Convex::radius).max().unwrap_or_default(),
            most_spin: MAX_SPIN,
            mass_centre,
            middle: parts[0].centre,
            half_size: Vec3::ZERO,
        };
        model.set_gyration(Vec3::new(spread.y + spread.z, spread.x + spread.z, spread.x + spread.y));
        parts.iter().for_each(|part| model.enclose(part.centre, part.reach()));
        Ok(Self { parts, ..model })
    }

    /// Sets the moments of inertia over the mass, in m².
    pub(crate) fn set_gyration(&mut self, gyration: Vec3) {
        self.gyration = gyration.max(Vec3::splat(Self::LEAST_GYRATION));
        self.inverse_inertia = self.gyration.map(Fx::recip);
        // No real body has one over 1. Slowing all three alike still keeps its energy and angular momentum.
        let Vec3 { x, y, z } = self.gyration;
        let asymmetry = Vec3::new((y - z) / x, (z - x) / y, (x - y) / z);
        self.asymmetry = asymmetry.map(|part| part / asymmetry.largest().max(Fx::ONE));
    }

    /// Grows the box around the body to hold another.
    pub(crate) fn enclose(&mut self, centre: Vec3, half_size: Vec3) {
        let low = (self.middle - self.half_size).min(centre - half_size);
        let high = (self.middle + self.half_size).max(centre + half_size);
        (self.middle, self.half_size) = ((low + high).map(Fx::half), (high - low).map(Fx::half));
        let Vec3 { x, y, z } = self.reach();
        self.levers = Vec3::new(y.hypot(z), z.hypot(x), x.hypot(y)).max(Vec3::splat(Self::LEAST_LEVER));
        self.inverse_levers = self.levers.map(Fx::recip);
    }

    /// How far its box reaches from the centre of mass along each of its own axes, in m.
    #[inline]
    pub(crate) fn reach(&self) -> Vec3 {
        self.middle.abs() + self.half_size
    }

    pub(crate) fn is_platform(&self) -> bool {
        self.mass.is_zero()
    }
}
