//! Reads a track file's rows of numbers, however it was saved.

use super::number;
use crate::import::ImportError;
use crate::import::error::excerpt;
use crate::math::Fx;
use csv::{ReaderBuilder, StringRecord, Trim};
use std::borrow::Cow;
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

/// The most rows in a file: 390 km at 0.2 m.
const MAX_ROWS: usize = 2_000_000;
/// The header is looked for in so many lines, of at most so many bytes.
const HEADER_LINES: usize = 200;
const HEADER_BYTES: usize = 10_000;

/// The columns of each layout, and how many of the first it must have.
const CENTRE: Layout = Layout {
    columns: &["x_m", "y_m", "w_tr_right_m", "w_tr_left_m", "z_m", "banking_rad", "banking_deg"],
    required: 4,
};
const BOUNDS: Layout = Layout {
    columns: &["right_bound_x", "right_bound_y", "left_bound_x", "left_bound_y", "right_bound_z", "left_bound_z"],
    required: 6,
};

#[derive(PartialEq)]
struct Layout {
    columns: &'static [&'static str],
    required: usize,
}

/// A row's numbers in the order of its layout's columns; 0 where the file has no such column.
pub(super) struct Row {
    pub(super) line: usize,
    pub(super) values: [Fx; 7],
}

pub(super) struct Table {
    /// Whether it gives both edges, rather than a centre line and widths.
    pub(super) has_bounds: bool,
    pub(super) rows: Vec<Row>,
    pub(super) warnings: Vec<String>,
}

struct Header {
    /// From 1.
    line: usize,
    separator: u8,
    layout: &'static Layout,
    cells: StringRecord,
    /// For each cell, which of the layout's columns it names.
    columns: Vec<Option<usize>>,
}

pub(super) fn read(text: &str) -> Result<Table, ImportError> {
    let header = Header::find(text)?;
    header.check().map_err(|cause| ImportError::new(cause).on_line(header.line))?;
    let body = text.splitn(header.line + 1, '\n').nth(header.line).unwrap_or_default();
    let body = spaced_once(body, header.separator);

    let decimal = header.decimal_mark(&body)?;
    let mut rows = Vec::new();
    header.each_row(&body, |line, record| {
        if rows.len() == MAX_ROWS {
            return Err(format!("has more than {MAX_ROWS} rows, which is the limit"));
        }
        rows.push(Row { line, values: header.values(record, decimal)? });
        Ok(())
    })?;
    let unknown =
        header.cells.iter().zip(&header.columns).filter(|(cell, column)| column.is_none() && !cell.is_empty());
    let warning = |(cell, _)| {
        format!("the column `{}` is ignored; those read are {}", excerpt(cell), header.layout.columns.join(", "))
    };
    Ok(Table { has_bounds: *header.layout == BOUNDS, rows, warnings: unknown.map(warning).collect() })
}

impl Header {
    /// The first line that has all the columns of a layout, or else the one with the most.
    fn find(text: &str) -> Result<Self, ImportError> {
        let mut best: Option<Self> = None;
        let lines = (1..).zip(text.lines()).take(HEADER_LINES).filter(|(_, line)| line.len() <= HEADER_BYTES);
        for (number, line) in lines {
            for (separator, layout) in b",;\t| ".iter().flat_map(|&byte| [(byte, &CENTRE), (byte, &BOUNDS)]) {
                let line = spaced_once(line.trim_start_matches(['#', ' ']), separator);
                let cells = reader(&line, separator).into_records().next().and_then(Result::ok).unwrap_or_default();
                let columns =
                    cells.iter().map(|cell| layout.columns.iter().position(|name| names(cell, name))).collect();
                let header = Self { line: number, separator, layout, cells, columns };
                if header.missing().is_none() {
                    return Ok(header);
                }
                if header.known() > best.as_ref().map_or(1, Self::known) {
                    best = Some(header);
                }
            }
        }
        best.ok_or_else(|| {
            let [centre, bounds] = [CENTRE, BOUNDS].map(|layout| layout.columns[..layout.required].join(","));
            ImportError::new(format!("has no track header; put `{centre}` or `{bounds}` above the rows"))
        })
    }

    fn known(&self) -> usize {
        self.columns.iter().flatten().count()
    }

    fn missing(&self) -> Option<&str> {
        (0..self.layout.required).find(|&at| !self.columns.contains(&Some(at))).map(|at| self.layout.columns[at])
    }

    fn check(&self) -> Result<(), String> {
        if let Some(name) = self.missing() {
            return Err(format!("the header lacks the column `{name}`; add it, or mend its spelling"));
        }
        let count = |column| self.columns.iter().filter(|&&named| named == Some(column)).count();
        if let Some(twice) = (0..self.layout.columns.len()).find(|&column| count(column) > 1) {
            return Err(format!("the header has the column `{}` twice; remove one", self.layout.columns[twice]));
        }
        if count(5) + count(6) > 1 && *self.layout == CENTRE {
            return Err("the header has both `banking_rad` and `banking_deg`; remove one".into());
        }
        Ok(())
    }

    /// Visits each row with its line number, but for empty rows, comments and repeats of the header.
    fn each_row(
        &self,
        body: &str,
        mut visit: impl FnMut(usize, &StringRecord) -> Result<(), String>,
    ) -> Result<(), ImportError> {
        let (mut reader, mut record) = (reader(body, self.separator), StringRecord::new());
        let (mut line, mut counted) = (self.line + 1, 0);
        while reader.read_record(&mut record).map_err(|error| ImportError::new(error.to_string()).on_line(line))? {
            // The reader's own line count leaves out the empty lines just before a row.
            let from = record.position().map_or(counted, |position| position.byte() as usize);
            let start = from + body.as_bytes()[from..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
            line += body.as_bytes()[counted..start].iter().filter(|&&byte| byte == b'\n').count();
            counted = start;
            if holds_data(&record) && record != self.cells {
                visit(line, &record).map_err(|cause| ImportError::new(cause).on_line(line))?;
            }
        }
        Ok(())
    }

    /// The cells of a row that are read, each with its column.
    fn cells<'a>(&'a self, record: &'a StringRecord) -> impl Iterator<Item = (usize, &'a str)> {
        let cell = |(at, column): (usize, &Option<usize>)| Some(((*column)?, record.get(at).unwrap_or_default()));
        self.columns.iter().enumerate().filter_map(cell)
    }

    /// Whether the file writes 1.5 or 1,5. A cell such as 1,234 does not say, so the others must.
    fn decimal_mark(&self, body: &str) -> Result<char, ImportError> {
        let (mut proven, mut doubtful) = (None, None);
        self.each_row(body, |line, record| {
            for (column, cell) in self.cells(record).take(if proven.is_none() { usize::MAX } else { 0 }) {
                // No width or banking runs to thousands.
                let small = *self.layout == CENTRE && !matches!(column, 0 | 1 | 4);
                let any_mark = cell.chars().rfind(|c| small && matches!(c, '.' | ','));
                proven = proven.or(any_mark).or(number::decimal_mark(cell));
                if cell.contains(',') && doubtful.is_none() {
                    doubtful = Some((line, excerpt(cell)));
                }
            }
            Ok(())
        })?;
        match (proven, doubtful) {
            (None, Some((line, cell))) => {
                let cause = format!("the comma in `{cell}` may mark decimals or thousands; write numbers as 1234.5");
                Err(ImportError::new(cause).on_line(line))
            }
            _ => Ok(proven.unwrap_or('.')),
        }
    }

    fn values(&self, record: &StringRecord, decimal: char) -> Result<[Fx; 7], String> {
        if record.iter().skip(self.cells.len()).any(|cell| !cell.is_empty() && !cell.starts_with('#')) {
            let hint = if self.separator == b',' { "; with decimal commas, separate the cells with `;`" } else { "" };
            return Err(format!("the row has {} cells, but the header has {}{hint}", record.len(), self.cells.len()));
        }
        let mut values = [Fx::ZERO; 7];
        for (column, cell) in self.cells(record) {
            let name = self.layout.columns[column];
            values[column] = number::parse(cell, decimal).ok_or_else(|| match cell {
                "" => format!("{name} is empty; give a number, or remove the row"),
                _ => format!("{name} is `{}`; it must be a number such as 12{decimal}5, within ±2·10⁹", excerpt(cell)),
            })?;
        }
        Ok(values)
    }
}

/// Whether a row is neither empty nor a comment. One that begins with a spreadsheet's `#N/A` or `####` is no comment.
fn holds_data(record: &StringRecord) -> bool {
    let mut cells = record.iter().filter(|cell| !cell.is_empty());
    let Some(first) = cells.next() else { return false };
    let Some(rest) = first.strip_prefix('#') else { return true };
    rest.starts_with(|c: char| c == '#' || c.is_uppercase())
        && cells.any(|cell| number::parse(cell, '.').or(number::parse(cell, ',')).is_some())
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).trim(Trim::All).delimiter(separator).from_reader(text.as_bytes())
}

/// Where spaces separate the cells, each run of them as one.
fn spaced_once(text: &str, separator: u8) -> Cow<'_, str> {
    if separator != b' ' {
        return text.into();
    }
    let words = text.lines().flat_map(|line| line.split_whitespace().flat_map(|word| [word, " "]).chain(["\n"]));
    words.collect::<String>().into()
}

/// Whether a header's cell names a column, in any case and with any punctuation: `X (m)` names `x_m`.
fn names(cell: &str, column: &str) -> bool {
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    letters(cell).eq_ignore_ascii_case(&letters(column))
}
