//! The cells of a CSV file.

use crate::math::Fx;
use std::format;
use std::string::String;
use std::vec::Vec;

/// Appends a comma, and the number if there is one.
pub(super) fn push_cell(row: &mut Vec<u8>, number: Option<Fx>) {
    match number {
        Some(number) => push_number(row, number),
        None => row.push(b','),
    }
}

/// Appends a comma and the number. A row has dozens, so this avoids the general formatting machinery.
pub(super) fn push_number(row: &mut Vec<u8>, number: Fx) {
    /// Room for ten whole digits, the point and six decimals. It is filled from the right.
    const WIDTH: usize = 17;
    const POINT: usize = WIDTH - 7;
    let mut millionths = ((u128::from(number.to_bits().unsigned_abs()) * 1_000_000 + (1 << 31)) >> 32) as u64;
    row.extend_from_slice(if number.is_negative() && millionths > 0 { b",-" } else { b"," });
    let mut digits = [b'.'; WIDTH];
    let mut first = WIDTH;
    while millionths > 0 || first >= POINT {
        first -= 1;
        if first != POINT {
            digits[first] = b'0' + (millionths % 10) as u8;
            millionths /= 10;
        }
    }
    row.extend_from_slice(&digits[first..]);
}

/// A name that stays one cell of text, also in a spreadsheet, which would run a formula.
pub(super) fn text_cell(name: &str) -> String {
    let guard =
        if name.trim_start().starts_with(['=', '+', '-', '@']) || name.starts_with(['\t', '\r']) { "'" } else { "" };
    if name.contains([',', ';', '"', '\n', '\r', '\t']) {
        format!("\"{guard}{}\"", name.replace('"', "\"\""))
    } else {
        format!("{guard}{name}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn numbers_are_right_to_six_decimals(bits in any::<i64>(), shift in 0..64) {
            let (number, mut cell) = (Fx::from_bits(bits >> shift), Vec::new());
            push_number(&mut cell, number);
            let text = core::str::from_utf8(&cell[1..]).unwrap();
            prop_assert_eq!(text.split_once('.').unwrap().1.len(), 6);
            prop_assert_ne!(text, "-0.000000");
            let exact = number.to_f64();
            prop_assert!((text.parse::<f64>().unwrap() - exact).abs() <= 5.001e-7 + exact.abs() * 1e-15);
        }
    }

    #[test]
    fn a_name_can_neither_split_a_row_nor_run_as_a_formula() {
        assert_eq!(text_cell("wet grass"), "wet grass");
        assert_eq!(text_cell("a,\"b\"\n"), "\"a,\"\"b\"\"\n\"");
        assert_eq!(text_cell("=1+1"), "'=1+1");
    }
}
