//! Which names a clip or a save may have.

/// In bytes. File systems allow 255, and the extension takes some.
const LONGEST_NAME: usize = 200;
/// Characters that some file system gives a meaning, or refuses.
const RESERVED: &str = "/\\:*?\"<>|";
/// What [`is_safe_name`] asks, for an error message.
pub(crate) const NAME_RULES: &str =
    "use 1 to 200 bytes, none of /\\:*?\"<>|, no dot or space at either end, and no device's name such as CON";

/// Whether a file of this name stays in its folder, and every common file system takes it.
pub(crate) fn is_safe_name(name: &str) -> bool {
    (1..=LONGEST_NAME).contains(&name.len())
        && name.trim_matches(['.', ' ']) == name
        && !name.contains(|letter: char| letter.is_control() || RESERVED.contains(letter))
        && !is_device(name)
}

/// On Windows these names are devices in every folder, whatever their extension.
fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
    matches!(
        stem.as_bytes(),
        b"CON" | b"PRN" | b"AUX" | b"NUL" | [b'C', b'O', b'M', b'0'..=b'9'] | [b'L', b'P', b'T', b'0'..=b'9']
    )
}
