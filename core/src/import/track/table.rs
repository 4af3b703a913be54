//! Reads a track file's rows of numbers, however it was saved.

use super::columns::{self, BANKINGS, HEIGHT, Kind, LEFT_WIDTH, Layout, MOST_COLUMNS, RIGHT_WIDTH};
use super::number;
use crate::import::ImportError;
use crate::import::error::excerpt;
use crate::math::Fx;
use crate::world::Edition;
use csv::{ReaderBuilder, StringRecord, Trim};
use std::borrow::Cow;
use std::cmp::Reverse;
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

/// The most rows in a file: 390 km at 0.2 m.
pub(super) const MAX_ROWS: usize = 2_000_000;
/// The header is looked for in so many lines, of at most so many bytes.
const HEADER_LINES: usize = 200;
const HEADER_BYTES: usize = 10_000;

/// A row's numbers in the order of its layout's columns; 0 where the file has no such column.
pub(super) struct Row {
    pub(super) line: usize,
    pub(super) values: [Fx; MOST_COLUMNS],
}

pub(super) struct Table {
    pub(super) kind: Kind,
    /// Which of its layout's columns it has.
    pub(super) has: [bool; MOST_COLUMNS],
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

pub(super) fn read(text: &str, edition: Edition) -> Result<Table, ImportError> {
    let header =
        if edition.import_rules().reads_any_track_file { Header::find(text)? } else { Header::find_strict(text)? };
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
        let known: Vec<_> = header.layout.names().collect();
        format!("the column `{}` is ignored; those read are {}", excerpt(cell), known.join(", "))
    };
    let has = std::array::from_fn(|column| header.has(column));
    Ok(Table { kind: header.layout.kind, has, rows, warnings: unknown.map(warning).collect() })
}

impl Header {
    /// Each of the first lines, read with each separator in each layout.
    fn candidates<'a>(text: &'a str, layouts: &'static [Layout]) -> impl Iterator<Item = Self> + 'a {
        let lines = (1..).zip(text.lines()).take(HEADER_LINES).filter(|(_, line)| line.len() <= HEADER_BYTES);
        let lines = lines.filter(|(_, line)| line.contains(char::is_alphabetic));
        lines.flat_map(|(number, line)| b",;\t| ".map(|separator| (number, line, separator))).flat_map(
            move |(number, line, separator)| {
                let line = spaced_once(line.trim_start_matches(['#', ' ']), separator);
                let cells = reader(&line, separator).into_records().next().and_then(Result::ok).unwrap_or_default();
                layouts.iter().map(move |layout| {
                    let columns = layout.columns_of(cells.iter());
                    Self { line: number, separator, layout, cells: cells.clone(), columns }
                })
            },
        )
    }

    /// The line that names the most columns; of several, a complete one with the fewest other cells, since a title may
    /// well speak of x and y.
    fn find(text: &str) -> Result<Self, ImportError> {
        let candidates = Self::candidates(text, &columns::LENIENT).filter(|header| header.known() > 1);
        let best = candidates.min_by_key(|it| (Reverse(it.known()), it.missing().is_some(), it.cells.len()));
        best.ok_or_else(|| ImportError::new("has no track header; put one such as `x_m,y_m` above the rows"))
    }

    /// The first line that has all the columns of a strict layout, or else the one with the most.
    fn find_strict(text: &str) -> Result<Self, ImportError> {
        let mut best: Option<Self> = None;
        for header in Self::candidates(text, &columns::STRICT) {
            if header.missing().is_none() {
                return Ok(header);
            }
            if header.known() > best.as_ref().map_or(1, Self::known) {
                best = Some(header);
            }
        }
        best.ok_or_else(|| {
            let [centre, bounds] = columns::STRICT.map(|it| it.names().take(it.required).collect::<Vec<_>>().join(","));
            ImportError::new(format!("has no track header; put `{centre}` or `{bounds}` above the rows"))
        })
    }

    fn known(&self) -> usize {
        self.columns.iter().flatten().count()
    }

    fn missing(&self) -> Option<&str> {
        // The widths come as a pair, and so do the heights of two bounds.
        let pair = if self.layout.kind == Kind::Bounds { [HEIGHT, HEIGHT + 1] } else { [RIGHT_WIDTH, LEFT_WIDTH] };
        let needed = (0..self.layout.required).chain(pair.into_iter().filter(|_| pair.iter().any(|&at| self.has(at))));
        needed.into_iter().find(|&at| !self.has(at)).map(|at| self.layout.name(at))
    }

    fn has(&self, column: usize) -> bool {
        self.columns.contains(&Some(column))
    }

    fn check(&self) -> Result<(), String> {
        if let Some(name) = self.missing() {
            return Err(format!("the header lacks the column `{name}`; add it, or mend its spelling"));
        }
        let count = |column| self.columns.iter().filter(|&&named| named == Some(column)).count();
        if let Some(twice) = (0..self.layout.columns.len()).find(|&column| count(column) > 1) {
            return Err(format!("the header has the column `{}` twice; remove one", self.layout.name(twice)));
        }
        if self.layout.kind != Kind::Bounds && BANKINGS.iter().all(|&column| self.has(column)) {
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
                // No width or angle runs to thousands.
                let small = match self.layout.kind {
                    Kind::Centre => !matches!(column, 0 | 1 | HEIGHT),
                    Kind::Degrees => column != HEIGHT,
                    Kind::Bounds => false,
                };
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

    fn values(&self, record: &StringRecord, decimal: char) -> Result<[Fx; MOST_COLUMNS], String> {
        if record.iter().skip(self.cells.len()).any(|cell| !cell.is_empty() && !cell.starts_with('#')) {
            let hint = if self.separator == b',' { "; with decimal commas, separate the cells with `;`" } else { "" };
            return Err(format!("the row has {} cells, but the header has {}{hint}", record.len(), self.cells.len()));
        }
        let mut values = [Fx::ZERO; MOST_COLUMNS];
        for (column, cell) in self.cells(record) {
            let name = self.layout.name(column);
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
