//! The syntax of a tyre property file: `[SECTION]`s of `NAME = value` lines, comments after `$` or `!`, and tables.
//!
//! A file has hundreds of terms, and each tool adds its own. So a line is judged only when its term is asked for.

use crate::import::ImportError;
use crate::import::error::excerpt;
use crate::math::Fx;
use std::collections::BTreeMap;
use std::format;
use std::ops::RangeInclusive;
use std::string::String;

/// A file's terms, by their names in upper case. Only those of `[UNITS]` depend on their section.
pub(super) struct Properties<'a> {
    units: BTreeMap<String, Term<'a>>,
    terms: BTreeMap<String, Term<'a>>,
}

#[derive(Clone, Copy)]
struct Term<'a> {
    line: usize,
    /// `None` if the name has no `=` after it.
    value: Option<&'a str>,
    /// A later line that gives it another value.
    contradicted_on: Option<usize>,
}

/// The size of a unit in SI, as an exact fraction.
#[derive(Clone, Copy)]
pub(super) struct Unit {
    numerator: i128,
    denominator: i128,
}

/// A kind of unit: its key in `[UNITS]`, and each unit with its spellings.
struct Dimension {
    key: &'static str,
    units: &'static [(&'static [&'static str], Unit)],
}

const LENGTH: Dimension = Dimension {
    key: "LENGTH",
    units: &[
        (&["meter", "metre", "m"], Unit::SI),
        (&["centimeter", "centimetre", "cm"], Unit::new(1, 100)),
        (&["millimeter", "millimetre", "mm"], Unit::new(1, 1000)),
        (&["inch", "inche", "in"], Unit::new(254, 10_000)),
        (&["foot", "feet", "ft"], Unit::new(3048, 10_000)),
    ],
};

const FORCE: Dimension = Dimension {
    key: "FORCE",
    units: &[
        (&["newton", "n"], Unit::SI),
        (&["kilonewton", "knewton", "kn"], Unit::new(1000, 1)),
        (&["kg_force", "kilogram_force", "kgf"], Unit::new(980_665, 100_000)),
        (&["pound_force", "lbf", "pound", "lb"], Unit::new(4_448_221_615, 1_000_000_000)),
    ],
};

impl Unit {
    /// For a number that has no unit, too.
    pub const SI: Self = Self::new(1, 1);

    const fn new(numerator: i128, denominator: i128) -> Self {
        Self { numerator, denominator }
    }

    pub fn per(self, other: Self) -> Self {
        Self::new(self.numerator * other.denominator, self.denominator * other.numerator)
    }

    fn to_si(self, number: Fx) -> Option<Fx> {
        i64::try_from(i128::from(number.to_bits()) * self.numerator / self.denominator).ok().map(Fx::from_bits)
    }
}

impl<'a> Properties<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut properties = Self { units: BTreeMap::new(), terms: BTreeMap::new() };
        let mut is_in_units = false;
        for (text, line) in text.lines().zip(1..) {
            let text = without_comment(text).trim();
            if let Some(section) = text.strip_prefix('[') {
                is_in_units = section.trim_end_matches(']').trim().eq_ignore_ascii_case("UNITS");
            } else if let Some((name, value)) = name_and_value(text) {
                let terms = if is_in_units { &mut properties.units } else { &mut properties.terms };
                let first =
                    terms.entry(name.to_ascii_uppercase()).or_insert(Term { line, value, contradicted_on: None });
                if !is_same(first.value, value) {
                    first.contradicted_on.get_or_insert(line);
                }
            }
        }
        properties
    }

    /// A term's value as it is written, without quotes.
    pub fn text(&self, name: &str) -> Result<Option<&'a str>, ImportError> {
        self.terms.get(name).map(|term| term.text(name)).transpose()
    }

    /// A term's value in SI, which must lie in `range`.
    pub fn number(&self, name: &str, unit: Unit, range: RangeInclusive<Fx>) -> Result<Option<Fx>, ImportError> {
        let Some(text) = self.text(name)? else { return Ok(None) };
        let shown = excerpt(text);
        let Some(number) = parse_number(text) else {
            let advice = if text.contains(',') { ", with a point for decimals and no commas" } else { "" };
            return Err(self.error(name, format!("{name} is `{shown}`; it must be a number{advice}")));
        };
        let number = Fx::from_f64(number).and_then(|number| unit.to_si(number)).filter(|number| range.contains(number));
        number.map(Some).ok_or_else(|| {
            let in_unit = if unit.numerator == unit.denominator { "" } else { " in N and m; check [UNITS]" };
            self.error(
                name,
                format!("{name} is {shown}; it must be from {} to {}{in_unit}", range.start(), range.end()),
            )
        })
    }

    /// An error on a term's line, or of the whole file if that lacks the term.
    pub fn error(&self, name: &str, cause: String) -> ImportError {
        ImportError { line: self.terms.get(name).map(|term| term.line), ..ImportError::new(cause) }
    }

    pub fn length_unit(&self) -> Result<Unit, ImportError> {
        self.unit(&LENGTH)
    }

    pub fn force_unit(&self) -> Result<Unit, ImportError> {
        self.unit(&FORCE)
    }

    fn unit(&self, Dimension { key, units }: &Dimension) -> Result<Unit, ImportError> {
        let Some(term) = self.units.get(*key) else { return Ok(Unit::SI) };
        let written = term.text(key)?;
        let word = written.to_ascii_lowercase().replace([' ', '-'], "_");
        let singular = word.strip_suffix('s').unwrap_or(&word);
        units.iter().find(|(names, _)| names.contains(&singular)).map(|(_, unit)| *unit).ok_or_else(|| {
            let known: std::vec::Vec<&str> = units.iter().map(|(names, _)| names[0]).collect();
            ImportError::new(format!("{key} is `{}`; it must be one of {}", excerpt(written), known.join(", ")))
                .on_line(term.line)
        })
    }
}

impl<'a> Term<'a> {
    fn text(&self, name: &str) -> Result<&'a str, ImportError> {
        if let Some(later) = self.contradicted_on {
            let cause = format!("{name} has another value on line {}; remove one of the two", self.line);
            return Err(ImportError::new(cause).on_line(later));
        }
        self.value.ok_or_else(|| ImportError::new(format!("{name} needs `=` and a value")).on_line(self.line))
    }
}

/// No term that is read has `$` or `!` in its value, so quotes need not be followed.
fn without_comment(line: &str) -> &str {
    line.split(['$', '!']).next().unwrap_or_default()
}

/// `None` for a row of a table, and for a term that is left blank, as fitting tools leave those that they did not fit.
fn name_and_value(line: &str) -> Option<(&str, Option<&str>)> {
    const QUOTES: [char; 6] = ['\'', '"', '‘', '’', '“', '”'];
    if !line.starts_with(|first: char| first.is_ascii_alphabetic()) {
        return None;
    }
    let (name, rest) = line.split_at(line.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(line.len()));
    let value = rest.trim_start().strip_prefix('=').map(|value| value.trim().trim_matches(QUOTES).trim());
    (value != Some("")).then_some((name, value))
}

/// Rust rounds a decimal correctly, without the platform's help. Fortran writes its exponents with `D`.
fn parse_number(text: &str) -> Option<f64> {
    text.replace(['D', 'd'], "e").replace('−', "-").parse().ok().filter(|number: &f64| number.is_finite())
}

fn is_same(one: Option<&str>, other: Option<&str>) -> bool {
    one == other || one.and_then(parse_number).is_some_and(|number| other.and_then(parse_number) == Some(number))
}
