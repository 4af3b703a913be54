//! The colours of surfaces.

/// A surface's colour in sRGB. The built-in ones look like what they are; a game's get a dull colour from their name.
pub fn surface_colour(name: &str) -> [u8; 3] {
    match name {
        "asphalt" => [84, 85, 90],
        "grass" => [92, 132, 62],
        "sand" => [212, 188, 134],
        "platform" => [126, 138, 156],
        "spikes" => [176, 56, 44],
        "ice" => [186, 216, 232],
        _ => {
            let hue = name.bytes().fold(0u8, |hue, letter| hue.wrapping_mul(31).wrapping_add(letter));
            let wave = |turn: f32| (core::f32::consts::TAU * (f32::from(hue) / 256.0 - turn)).cos();
            [0.0, 1.0 / 3.0, 2.0 / 3.0].map(|turn| (115.0 + 26.0 * wave(turn)) as u8)
        }
    }
}
