//! Keys by their places, and a line that is being typed.
//!
//! The code names a letter key by what it bears on a QWERTY keyboard, so WASD is ZQSD on a French one. Windows and macOS
//! report keys that way. X11 reports what a key bears, so its server is asked what each place bears. Wayland without
//! X11 tells neither, and keys there go by their letters.

use macroquad::prelude::*;

/// The longest line, in letters.
const MOST_LETTERS: usize = 120;

macro_rules! keys {
    ($($key:ident)+) => { [$(KeyCode::$key),+] };
}

const ALPHABET: [KeyCode; 26] = keys!(A B C D E F G H I J K L M N O P Q R S T U V W X Y Z);

#[derive(Default)]
pub(super) struct Keyboard {
    /// For the places of `A` to `Z`, what the key there bears; empty where keys are reported by their places.
    layout: Vec<char>,
    /// While a line is being typed, no key does anything else.
    pub line: Option<String>,
    /// Whether a line ended in this frame. The key that ended it does nothing else either.
    has_just_typed: bool,
}

fn key_bearing(letter: char) -> Option<KeyCode> {
    match letter {
        'A'..='Z' => Some(ALPHABET[usize::from(letter as u8 - b'A')]),
        ',' => Some(KeyCode::Comma),
        '.' => Some(KeyCode::Period),
        ';' => Some(KeyCode::Semicolon),
        '\'' => Some(KeyCode::Apostrophe),
        _ => None,
    }
}

#[cfg(target_os = "linux")]
fn layout() -> Option<Vec<char>> {
    use x11rb::protocol::xproto::ConnectionExt;
    /// The rows of a QWERTY keyboard, each with the code that X11 gives its first key.
    const ROWS: [(u8, &str); 3] = [(24, "QWERTYUIOP"), (38, "ASDFGHJKL"), (52, "ZXCVBNM")];
    const FIRST_CODE: u8 = 24;
    const CODES: u8 = 35;

    let (server, _) = x11rb::connect(None).ok()?;
    let mapping = server.get_keyboard_mapping(FIRST_CODE, CODES).ok()?.reply().ok()?;
    let borne = |place: char| {
        let code = ROWS.iter().find_map(|(first, row)| Some(first + row.find(place)? as u8))?;
        let symbol = mapping.keysyms.get(usize::from(code - FIRST_CODE) * usize::from(mapping.keysyms_per_keycode))?;
        Some(char::from_u32(*symbol)?.to_ascii_uppercase()).filter(|&letter| key_bearing(letter).is_some())
    };
    Some(('A'..='Z').map(|place| borne(place).unwrap_or(place)).collect())
}

#[cfg(not(target_os = "linux"))]
fn layout() -> Option<Vec<char>> {
    None
}

impl Keyboard {
    pub fn new() -> Self {
        Self { layout: layout().unwrap_or_default(), ..Self::default() }
    }

    /// The key at a place, unless a line is being typed.
    fn at(&self, place: KeyCode) -> Option<KeyCode> {
        let borne = ALPHABET.iter().position(|&key| key == place).and_then(|index| self.layout.get(index));
        let key = borne.and_then(|&letter| key_bearing(letter)).unwrap_or(place);
        (self.line.is_none() && !self.has_just_typed).then_some(key)
    }

    /// Whether the key at a place went down in this frame.
    pub fn is_pressed(&self, place: KeyCode) -> bool {
        self.at(place).is_some_and(is_key_pressed)
    }

    /// Whether it is down, or was for a moment in this frame.
    pub fn is_held(&self, place: KeyCode) -> bool {
        self.at(place).is_some_and(|key| is_key_down(key) || is_key_pressed(key))
    }

    /// Names of keys, such as `Arrows, WASD`, with each word of capitals as this keyboard has it.
    pub fn label(&self, keys: &str) -> String {
        let borne = |place: char| self.layout.get(usize::from(place as u8 - b'A')).copied().unwrap_or(place);
        let word = |word: &str| match word.bytes().all(|letter| letter.is_ascii_uppercase()) {
            true => word.chars().map(borne).collect(),
            false => word.to_owned(),
        };
        keys.split(", ").map(word).collect::<Vec<String>>().join(", ")
    }

    /// Takes in what was typed since the last frame, and gives the line if Enter has ended it. Esc drops it.
    pub fn read(&mut self) -> Option<String> {
        let letters = Vec::from_iter(std::iter::from_fn(get_char_pressed));
        let is_entered = is_key_pressed(KeyCode::Enter);
        self.has_just_typed = self.line.is_some() && (is_entered || is_key_pressed(KeyCode::Escape));
        let line = self.line.as_mut()?;
        let room = MOST_LETTERS.saturating_sub(line.chars().count());
        line.extend(letters.into_iter().filter(|letter| !letter.is_control()).take(room));
        if is_key_pressed(KeyCode::Backspace) {
            line.pop();
        }
        self.line.take_if(|_| self.has_just_typed).filter(|line| is_entered && !line.trim().is_empty())
    }
}
