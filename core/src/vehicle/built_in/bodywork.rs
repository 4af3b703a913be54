//! Panels and lamps for the built-in cars, fitted to their boxes.

use crate::fx;
use crate::math::{Fx, Vec3};
use crate::vehicle::{CarDef, LightDef, LightKind, PanelDef, PanelKind};

/// The faces of a car's collision box, with the ends of its hull if it has one.
struct Outline {
    half_width: Fx,
    floor: Fx,
    height: Fx,
    nose: Fx,
    tail: Fx,
}

impl Outline {
    fn of(car: &CarDef) -> Self {
        let size = car.chassis.size;
        let middle = car.middle_offset();
        let ends = car.chassis.hull.iter().map(|point| point.z);
        let nose = ends.clone().max().unwrap_or(middle + size.z.half());
        let tail = ends.min().unwrap_or(middle - size.z.half());
        Self { half_width: size.x.half(), floor: car.chassis.clearance, height: size.y.min(fx!(1.5)), nose, tail }
    }

    /// A place by its share of the half width and of the height.
    fn at(&self, across: Fx, up: Fx, z: Fx) -> Vec3 {
        Vec3::new(self.half_width * across, self.floor + self.height * up, z)
    }
}

/// Adds tail, brake and reversing lamps and indicators; and headlamps, if it is powered.
pub(crate) fn with_lights(mut car: CarDef) -> CarDef {
    let (mut outline, mut up) = (Outline::of(&car), fx!(0.4));
    // A two-wheeler's are close together, above its wheels.
    if car.rider.is_some() {
        (outline.half_width, outline.nose, up) = (fx!(0.08), outline.nose - fx!(0.08), fx!(0.52));
    }
    let has_headlamps = car.is_powered();
    for (side, indicator) in [(Fx::ONE, LightKind::Left), (-Fx::ONE, LightKind::Right)] {
        let front = [(LightKind::LowBeam, fx!(0.7)), (LightKind::HighBeam, fx!(0.5)), (indicator, fx!(0.9))];
        let rear = [
            (LightKind::LowBeam, fx!(0.75)),
            (LightKind::Brake, fx!(0.6)),
            (LightKind::Reverse, fx!(0.45)),
            (indicator, fx!(0.9)),
        ];
        let front = front.map(|lamp| (lamp, outline.nose)).into_iter().filter(|_| has_headlamps);
        for ((kind, across), z) in front.chain(rear.map(|lamp| (lamp, outline.tail))) {
            car.light.push(LightDef { kind, position: outline.at(side * across, up, z), unbreakable: false });
        }
    }
    car
}

/// Adds two bumpers, a bonnet, a boot lid and two doors.
pub(crate) fn with_panels(mut car: CarDef) -> CarDef {
    let outline = Outline::of(&car);
    let (width, thin, lid) = (outline.half_width * 2, fx!(0.06), fx!(1));
    let mut add = |kind, position, size, mass: i32, (hinge, hinge_axis), swing: i32| {
        let (mass, swing_deg) = (mass.into(), swing.into());
        car.panel.push(PanelDef { kind, position, size, mass, hinge, hinge_axis, swing_deg, ..PanelDef::default() });
    };
    for (z, outward, kind) in [(outline.nose, Fx::ONE, PanelKind::Bonnet), (outline.tail, -Fx::ONE, PanelKind::Boot)] {
        let place = outline.at(Fx::ZERO, fx!(0.14), z - outward * fx!(0.08));
        let hangs_by_one_end = (Vec3::X * outline.half_width, Vec3::Z);
        add(PanelKind::Bumper, place, Vec3::new(width, fx!(0.24), fx!(0.16)), 8, hangs_by_one_end, 8);
        let place = outline.at(Fx::ZERO, fx!(0.55), z - outward * lid * fx!(0.55));
        let lifts_at_the_outer_edge = (Vec3::Z * (-outward * lid.half()), Vec3::X * -outward);
        add(kind, place, Vec3::new(width * fx!(0.85), thin, lid), 14, lifts_at_the_outer_edge, 35);
    }
    for side in [Fx::ONE, -Fx::ONE] {
        let place = outline.at(side, fx!(0.32), (outline.nose + outline.tail).half() + fx!(0.1));
        let opens_outward = (Vec3::Z * fx!(0.55), Vec3::Y * -side);
        add(PanelKind::Door, place, Vec3::new(thin, outline.height * fx!(0.45), fx!(1.1)), 22, opens_outward, 45);
    }
    car
}
