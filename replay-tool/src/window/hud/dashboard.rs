//! The rev counter, with the speed, the gear, gauges and lamps.

use super::pen::{ACCENT, CENTRE, DIM, FAINT, LEFT, PANEL, Pen, RIGHT, disc, fill, stroke};
use macroquad::prelude::*;
use rewheel_core::vehicle::Gear;
use rewheel_core::view::Dashboard;
use rewheel_core::world::Car;

pub(super) const RADIUS: f32 = 88.0;
/// Segments in the rev counter's arc.
const SEGMENTS: usize = 36;

pub(super) fn draw(pen: &Pen, centre: Vec2, dashboard: &Dashboard, car: Car<'_>) {
    disc(centre, RADIUS, PANEL);
    for segment in 0..SEGMENTS {
        let share = (segment as f32 + 0.5) / SEGMENTS as f32;
        let toward = Vec2::from_angle((140.0 + 260.0 * share).to_radians());
        let colour = match (share * dashboard.max_rpm < dashboard.rpm, share > 0.88) {
            (true, true) => RED,
            (true, false) => ACCENT,
            (false, true) => RED.with_alpha(0.35),
            (false, false) => FAINT,
        };
        stroke(centre + toward * (RADIUS - 20.0), centre + toward * (RADIUS - 7.0), 6.0, colour);
    }
    let gear = match dashboard.gear {
        Gear::Park => "P".into(),
        Gear::Reverse => "R".into(),
        Gear::Number(number) => number.to_string(),
        _ => "N".into(),
    };
    pen.write(&format!("{:.0}", dashboard.speed * 3.6), centre + Vec2::Y * 10.0, 42.0, CENTRE, WHITE);
    pen.write("km/h", centre + Vec2::Y * 27.0, 12.0, CENTRE, DIM);
    pen.write(&gear, centre + Vec2::Y * 68.0, 30.0, CENTRE, ACCENT);
    let modes = [
        ("LOW", dashboard.low_range),
        ("LOCK", dashboard.locks[0]),
        ("AXLES", dashboard.locks[1]),
        ("RETARDER", dashboard.retarder),
    ];
    let modes: Vec<&str> = modes.into_iter().filter_map(|(name, is_on)| is_on.then_some(name)).collect();
    pen.write(&modes.join(" "), centre + Vec2::Y * 41.0, 11.0, CENTRE, ACCENT);
    let lit = |is_on: bool, colour| if is_on { colour } else { FAINT };
    for (text, x, colour) in [
        ("◀", -26.0, lit(dashboard.indicators[0], GREEN)),
        ("●", 0.0, if dashboard.beams[1] { SKYBLUE } else { lit(dashboard.beams[0], GREEN) }),
        ("▶", 26.0, lit(dashboard.indicators[1], GREEN)),
    ] {
        pen.write(text, centre + vec2(x, -36.0), 14.0, CENTRE, colour);
    }

    let damage = Some(car.damage().to_f32()).filter(|&damage| damage > 0.0);
    let worn = car.wheels().filter_map(|wheel| wheel.wear).max();
    let gauges = [
        ("fuel", dashboard.fuel, if dashboard.low_fuel { RED } else { WHITE }),
        ("charge", dashboard.charge, if dashboard.low_fuel { RED } else { GREEN }),
        ("tyres", worn.map(|wear| 1.0 - wear.to_f32()), WHITE),
        ("nitrous", dashboard.nitrous, SKYBLUE),
        ("boost", dashboard.boost, ACCENT),
        ("damage", damage, RED),
    ];
    let gauges: Vec<_> = gauges.iter().filter_map(|&(name, share, colour)| Some((name, share?, colour))).collect();
    let size = vec2(168.0, 50.0 + 17.0 * gauges.len() as f32);
    let corner = centre + vec2(-RADIUS - 10.0, RADIUS) - size;
    fill(corner, size, PANEL);
    let preset = car.preset().map_or("no preset", |preset| &preset.name);
    pen.write(
        &super::short(&format!("{} · {preset}", car.def().name), 22),
        corner + vec2(10.0, 19.0),
        12.0,
        LEFT,
        WHITE,
    );
    let lamps = [("ABS", dashboard.abs), ("TCS", dashboard.tcs), ("ESP", dashboard.esp), ("(P)", dashboard.handbrake)];
    for (index, (name, is_on)) in lamps.into_iter().enumerate() {
        pen.write(name, corner + vec2(10.0 + 41.0 * index as f32, 39.0), 12.0, LEFT, lit(is_on, ACCENT));
    }
    for (index, (name, share, colour)) in gauges.into_iter().enumerate() {
        let place = corner + vec2(68.0, 50.0 + 17.0 * index as f32);
        pen.write(name, place + vec2(-7.0, 7.0), 11.0, RIGHT, DIM);
        fill(place, vec2(90.0, 6.0), FAINT);
        fill(place, vec2(90.0 * share.clamp(0.0, 1.0), 6.0), colour);
    }
}
