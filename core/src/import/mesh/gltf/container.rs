//! The chunks of a GLB file. The `gltf` crate refuses a chunk of an unknown type, which a reader must pass over.

/// The JSON of a `.gltf` or `.glb` file, and a GLB's own buffer.
pub(super) fn split(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), &'static str> {
    const CUT_SHORT: &str = "it is cut short";
    let Some(rest) = bytes.strip_prefix(b"glTF") else { return Ok((bytes, None)) };
    let (version, rest) = word(rest).ok_or(CUT_SHORT)?;
    let (length, rest) = word(rest).ok_or(CUT_SHORT)?;
    if version != 2 {
        return Err("it is not of version 2; export it again");
    }
    if length > bytes.len() {
        return Err(CUT_SHORT);
    }
    let (b"JSON", json, mut rest) = chunk(rest).ok_or(CUT_SHORT)? else { return Err("its first chunk is not JSON") };
    while !rest.is_empty() {
        let (kind, content, after) = chunk(rest).ok_or(CUT_SHORT)?;
        if kind == b"BIN\0" {
            return Ok((json, Some(content)));
        }
        rest = after;
    }
    Ok((json, None))
}

fn word(bytes: &[u8]) -> Option<(usize, &[u8])> {
    bytes.split_first_chunk().map(|(word, rest)| (u32::from_le_bytes(*word) as usize, rest))
}

/// A chunk's type, its content, and what follows it.
fn chunk(bytes: &[u8]) -> Option<(&[u8; 4], &[u8], &[u8])> {
    let (length, rest) = word(bytes)?;
    let (kind, rest) = rest.split_first_chunk()?;
    rest.split_at_checked(length).map(|(content, after)| (kind, content, after))
}
