//! The columns that a track's CSV file may have.

use std::string::String;
use std::vec::Vec;

/// One way to give a track.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Layout {
    pub(super) kind: Kind,
    /// Each column's own name, and then the others that it goes by.
    pub(super) columns: &'static [&'static [&'static str]],
    /// How many of the first it must have.
    pub(super) required: usize,
    /// Whether a column goes by its own name alone.
    is_strict: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Centre,
    Bounds,
    Degrees,
}

/// Places in a row of [`Kind::Centre`] or [`Kind::Degrees`].
pub(super) const RIGHT_WIDTH: usize = 2;
pub(super) const LEFT_WIDTH: usize = 3;
pub(super) const HEIGHT: usize = 4;
pub(super) const BANKINGS: [usize; 2] = [5, 6];
pub(super) const WHOLE_WIDTH: usize = 7;
pub(super) const MOST_COLUMNS: usize = 8;

const CENTRE: [&[&str]; MOST_COLUMNS] = [
    &["x_m", "x", "pos_x", "position_x", "center_x", "centre_x", "x_ref"],
    &["y_m", "y", "pos_y", "position_y", "center_y", "centre_y", "y_ref"],
    &["w_tr_right_m", "w_tr_right", "right_width", "width_right", "w_right", "right"],
    &["w_tr_left_m", "w_tr_left", "left_width", "width_left", "w_left", "left"],
    &["z_m", "z", "pos_z", "position_z", "center_z", "centre_z", "height", "elevation", "ele", "altitude", "alt"],
    &["banking_rad", "bank_rad"],
    &["banking_deg", "bank_deg"],
    &["width_m", "width", "track_width", "road_width", "w"],
];

const DEGREES: [&[&str]; MOST_COLUMNS] = {
    let mut columns = CENTRE;
    columns[0] = &["longitude", "lon", "lng", "long", "gps_longitude"];
    columns[1] = &["latitude", "lat", "gps_latitude"];
    columns
};

const BOUNDS: [&[&str]; 6] = [
    &["right_bound_x", "right_x", "x_right"],
    &["right_bound_y", "right_y", "y_right"],
    &["left_bound_x", "left_x", "x_left"],
    &["left_bound_y", "left_y", "y_left"],
    &["right_bound_z", "right_z", "z_right"],
    &["left_bound_z", "left_z", "z_left"],
];

/// The layouts whose columns go by their own names alone, and must include the widths or both heights.
pub(super) const STRICT: [Layout; 2] = [
    Layout { kind: Kind::Centre, columns: CENTRE.split_at(WHOLE_WIDTH).0, required: 4, is_strict: true },
    Layout { kind: Kind::Bounds, columns: &BOUNDS, required: 6, is_strict: true },
];

/// The layouts that take any of a column's names. Of those that a header suits equally well, the first is taken.
pub(super) const LENIENT: [Layout; 3] = [
    Layout { kind: Kind::Centre, columns: &CENTRE, required: 2, is_strict: false },
    Layout { kind: Kind::Bounds, columns: &BOUNDS, required: 4, is_strict: false },
    Layout { kind: Kind::Degrees, columns: &DEGREES, required: 2, is_strict: false },
];

impl Layout {
    pub(super) fn name(&self, column: usize) -> &'static str {
        self.columns[column][0]
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.columns.iter().map(|names| names[0])
    }

    /// For each cell of a header, which column it names, in any case and with any punctuation: `X (m)` names `x_m`.
    /// Another name counts only where no cell has the column's own.
    pub(super) fn columns_of<'a>(&self, cells: impl Iterator<Item = &'a str>) -> Vec<Option<usize>> {
        let cells: Vec<_> = cells.map(letters).collect();
        let mut columns = std::vec![None; cells.len()];
        for (column, names) in self.columns.iter().enumerate() {
            let is_exact = self.is_strict || cells.contains(&letters(names[0]));
            let units: &[&str] = if is_exact { &[""] } else { &["", "m", "deg"] };
            for name in if is_exact { &names[..1] } else { &names[..] } {
                let name = letters(name);
                for (cell, found) in cells.iter().zip(&mut columns) {
                    if cell.strip_prefix(&name).is_some_and(|unit| units.contains(&unit)) {
                        found.get_or_insert(column);
                    }
                }
            }
        }
        columns
    }
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase()).collect()
}
