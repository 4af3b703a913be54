//! Height maps and their paint, from PNG and RAW files.

use super::{ImportError, file, limits};
use crate::geometry::Grid;
use png::{BitDepth, ColorType, Decoder, Transformations};
use std::format;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::string::String;
use std::vec::Vec;

/// An uncompressed picture of the largest size, with 16 bits in each of four channels, and room for its metadata.
const MOST_BYTES: u64 = 9 * (limits::IMAGE_SIDE as u64).pow(2);

const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
const JPEG_SIGNATURE: &[u8] = b"\xff\xd8\xff";

/// The heights in a grey PNG file of any depth: black is 0, white 65535. A picture in colour is an error.
///
/// A `.raw` or `.r16` file is a square of 16-bit little-endian heights, row by row, as Unity and Unreal export it.
pub fn load_heights(path: &Path) -> Result<Grid<u16>, ImportError> {
    if matches!(&file::extension(path)[..], "raw" | "r16") {
        let bytes = file::read(path, MOST_BYTES)?;
        if !bytes.starts_with(PNG_SIGNATURE) {
            return raw_heights(&bytes).map_err(|cause| ImportError::new(cause).in_file(path));
        }
    }
    let mut grey = true;
    let heights = pixels(path, |[red, green, blue, _]| {
        grey &= red == green && green == blue;
        red
    })?;
    let cause = if !grey {
        "is in colour; a height map must be grey"
    } else if heights.columns < 2 || heights.rows < 2 {
        "is too small; a height map needs at least 2 × 2 pixels"
    } else {
        return Ok(heights);
    };
    Err(ImportError::new(cause).in_file(path))
}

fn raw_heights(bytes: &[u8]) -> Result<Grid<u16>, String> {
    let side = (bytes.len() / 2).isqrt();
    if side < 2 || bytes.len() != 2 * side * side {
        let found = match bytes.len().isqrt() {
            side if side >= 2 && side * side == bytes.len() => "which is a square of 8-bit or 32-bit heights",
            _ => "which is no square of 16-bit heights",
        };
        return Err(format!("has {} bytes, {found}; export a square with a depth of 16 bits", bytes.len()));
    }
    if side > limits::IMAGE_SIDE as usize {
        return Err(format!("has {side} × {side} heights; the limit is {} a side", limits::IMAGE_SIDE));
    }
    let cells = bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
    Ok(Grid { columns: side as u32, rows: side as u32, cells })
}

/// A warning for heights that are far smoother with their bytes swapped.
pub(super) fn byte_order_warning(heights: &Grid<u16>) -> Option<&'static str> {
    let roughness = |read: fn(u16) -> u16| -> u64 {
        heights.cells.windows(2).map(|pair| u64::from(read(pair[0]).abs_diff(read(pair[1])))).sum()
    };
    // Heights of 8 bits, stored in the high byte, are 256 times as smooth when swapped, and right as they are.
    let uses_the_low_byte = heights.cells.iter().any(|height| height & 0xff != 0);
    (uses_the_low_byte && roughness(u16::swap_bytes) * 4 < roughness(|height| height))
        .then_some("seems to have its bytes the wrong way round; export it little-endian, which Unity calls Windows")
}

/// The surfaces that a PNG file paints: at each pixel, the layer of its strongest channel among R, G, B and A.
///
/// A picture without alpha has 0 there, the first of equal channels wins, and one past the `layers` gives `otherwise`.
pub fn load_paint(path: &Path, layers: &[u8], otherwise: u8) -> Result<Grid<u8>, ImportError> {
    pixels(path, |channels| {
        let strongest = (0..4).rev().max_by_key(|&channel| channels[channel]).unwrap_or_default();
        layers.get(strongest).copied().unwrap_or(otherwise)
    })
}

/// Makes a cell of each pixel's red, green, blue and alpha, each from 0 to 65535.
fn pixels<T>(path: &Path, mut cell: impl FnMut([u16; 4]) -> T) -> Result<Grid<T>, ImportError> {
    let fail = |cause| ImportError::new(cause).in_file(path);
    let broken = |error: png::DecodingError| fail(format!("is not a PNG file that can be read: {error}"));
    let mut source = BufReader::new(file::open(path, MOST_BYTES)?.0);
    if source.fill_buf().is_ok_and(|start| start.starts_with(JPEG_SIGNATURE)) {
        let advice = "export heights as a 16-bit grey PNG or a RAW file, and paint as a PNG";
        return Err(fail(format!("is a JPEG, whose losses would make the ground bumpy; {advice}")));
    }
    let mut decoder = Decoder::new(source);
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (columns, rows) = decoder.read_header_info().map_err(broken)?.size();
    if columns.max(rows) > limits::IMAGE_SIDE {
        return Err(fail(format!("has {columns} × {rows} pixels; the limit is {} a side", limits::IMAGE_SIDE)));
    }
    let mut reader = decoder.read_info().map_err(broken)?;
    let (colour, depth) = reader.output_color_type();
    let channel_bytes = if depth == BitDepth::Sixteen { 2 } else { 1 };
    let mut cells = Vec::new();
    let mut add = |bytes: &[u8]| {
        cells.extend(bytes.chunks_exact(colour.samples() * channel_bytes).map(|pixel| {
            // One byte is repeated, which takes 255 to 65535.
            let at = |channel: usize| {
                u16::from_be_bytes([pixel[channel * channel_bytes], pixel[(channel + 1) * channel_bytes - 1]])
            };
            cell(match colour {
                ColorType::Grayscale | ColorType::Indexed => [at(0), at(0), at(0), 0],
                ColorType::GrayscaleAlpha => [at(0), at(0), at(0), at(1)],
                ColorType::Rgb => [at(0), at(1), at(2), 0],
                ColorType::Rgba => [at(0), at(1), at(2), at(3)],
            })
        }));
    };
    if reader.info().interlaced {
        let mut frame = std::vec![0; reader.output_buffer_size().unwrap_or_default()];
        reader.next_frame(&mut frame).map_err(broken)?;
        add(&frame);
    } else {
        while let Some(row) = reader.next_row().map_err(broken)? {
            add(row.data());
        }
    }
    Ok(Grid { columns, rows, cells })
}

#[cfg(test)]
mod tests {
    use super::*;
    use tempfile::NamedTempFile;

    fn picture(side: u32, colour: ColorType, depth: BitDepth, pixels: &[u8]) -> NamedTempFile {
        let file = NamedTempFile::new().unwrap();
        let mut encoder = png::Encoder::new(file.as_file(), side, side);
        encoder.set_color(colour);
        encoder.set_depth(depth);
        if colour == ColorType::Indexed {
            encoder.set_palette(&[0, 0, 0, 51, 51, 51, 255, 255, 255][..]);
        }
        let mut writer = encoder.write_header().unwrap();
        if !pixels.is_empty() {
            writer.write_image_data(pixels).unwrap();
        }
        drop(writer);
        file
    }

    #[test]
    fn every_depth_and_colour_type_gives_the_same_heights() {
        let pictures = [
            picture(2, ColorType::Grayscale, BitDepth::Sixteen, &[0, 0, 51, 51, 255, 255, 0, 0]),
            picture(2, ColorType::Grayscale, BitDepth::Eight, &[0, 51, 255, 0]),
            picture(2, ColorType::Grayscale, BitDepth::Four, &[0x03, 0xf0]),
            picture(2, ColorType::GrayscaleAlpha, BitDepth::Eight, &[0, 9, 51, 9, 255, 9, 0, 9]),
            picture(2, ColorType::Rgb, BitDepth::Eight, &[0, 0, 0, 51, 51, 51, 255, 255, 255, 0, 0, 0]),
            picture(2, ColorType::Indexed, BitDepth::Eight, &[0, 1, 2, 0]),
        ];
        pictures.iter().for_each(|file| assert_eq!(load_heights(file.path()).unwrap().cells, [0, 65535 / 5, 65535, 0]));
    }

    #[test]
    fn the_strongest_channel_picks_the_layer() {
        let pixels = [9, 9, 0, 0, 1, 9, 2, 3, 1, 2, 9, 3, 1, 2, 3, 9];
        let file = picture(2, ColorType::Rgba, BitDepth::Eight, &pixels);
        assert_eq!(load_paint(file.path(), &[4, 5, 6], 0).unwrap().cells, [4, 5, 6, 0]);
        assert!(load_heights(file.path()).unwrap_err().cause.contains("must be grey"));
    }

    fn heights_in(name: &str, bytes: &[u8]) -> Result<Grid<u16>, String> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), bytes).unwrap();
        load_heights(&folder.path().join(name)).map_err(|error| error.cause)
    }

    #[test]
    fn a_raw_file_is_a_square_of_little_endian_heights() {
        for name in ["island.raw", "island.R16"] {
            let heights = heights_in(name, &[0, 0, 1, 0, 0, 1, 255, 255]).unwrap();
            assert_eq!((heights.columns, heights.rows, &heights.cells[..]), (2, 2, &[0, 1, 256, 65535][..]));
        }
        assert!(heights_in("island.raw", &[0; 9]).unwrap_err().contains("8-bit"));
        assert!(heights_in("island.raw", &[0; 12]).unwrap_err().contains("no square"));
        assert!(heights_in("island.raw", &[]).unwrap_err().contains("no square"));
    }

    #[test]
    fn swapped_bytes_and_a_jpeg_are_named() {
        let slope = |step: u16, write: fn(u16) -> [u8; 2]| {
            let bytes: Vec<_> = (0..64 * 64).flat_map(|cell| write(cell % 64 * step)).collect();
            byte_order_warning(&heights_in("slope.raw", &bytes).unwrap()).is_some()
        };
        assert!(slope(37, u16::to_be_bytes) && !slope(37, u16::to_le_bytes) && !slope(256, u16::to_le_bytes));
        assert!(heights_in("hills.png", b"\xff\xd8\xff\xe0\0\x10JFIF").unwrap_err().contains("16-bit grey PNG"));
    }

    #[test]
    fn an_oversized_picture_is_refused_from_its_header() {
        let file = picture(100_000, ColorType::Grayscale, BitDepth::Sixteen, &[]);
        assert!(load_heights(file.path()).unwrap_err().cause.contains("the limit is 8193"));
    }
}
