//! A line chart with round numbers on its axes.

use super::lettering::Align;
use super::picture::{Area, Colour, FAINT_INK, INK, Picture, RULE};

/// The least room between two rules, in pixels.
const RULE_SPACING_ACROSS: f32 = 90.0;
const RULE_SPACING_UP: f32 = 28.0;

pub(super) struct Chart {
    pub title: String,
    pub height: f32,
    /// The values that it shows even if no line reaches them.
    pub least_range: [f64; 2],
    pub lines: Vec<(Colour, Vec<[f64; 2]>)>,
}

/// The least and the greatest, if there are any.
pub(super) fn extent(values: impl Iterator<Item = f64>) -> Option<[f64; 2]> {
    values.map(|value| [value; 2]).reduce(|[low, high], [value, _]| [low.min(value), high.max(value)])
}

/// As [`extent`], but never empty.
pub(super) fn span(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let [low, high] = extent(values).unwrap_or_default();
    [low, if high - low > 1e-6 { high } else { low + 1.0 }]
}

/// The least of 1, 2, 5, 10, 20, … (and their tenths) that is not below `least`.
pub(super) fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power).find(|&step| step >= least).unwrap_or(10.0 * power)
}

/// The multiples of `step` within a range, each with its text.
pub(super) fn marks([low, high]: [f64; 2], step: f64) -> impl Iterator<Item = (f64, String)> {
    let decimals = (-step.log10()).ceil().max(0.0) as usize;
    let first = (low / step - 1e-9).ceil() as i64;
    let last = (high / step + 1e-9).floor() as i64;
    (first..=last)
        .map(move |index| index as f64 * step)
        .map(move |value| (value, format!("{value:.decimals$}").replace('-', "−")))
}

impl Chart {
    /// `across` is the range from left to right, which only the `last` chart of a stack labels.
    pub fn draw(&self, picture: &mut Picture, area: Area, across: [f64; 2], last: bool) {
        let [low, high] =
            span(self.lines.iter().flat_map(|(_, line)| line).map(|point| point[1]).chain(self.least_range));
        let step = round_step((high - low) * f64::from(RULE_SPACING_UP / area.height));
        // A line that dips a hair below a rule does not earn a whole further step.
        let up = [((low / step + 0.02).floor() * step).min(low), ((high / step - 0.02).ceil() * step).max(high)];
        let share = |value: f64, [low, high]: [f64; 2]| ((value - low) / (high - low)) as f32;
        let to_x = |value| area.x + area.width * share(value, across);
        let to_y = |value| area.bottom() - area.height * share(value, up);

        picture.text(&self.title, [area.x, area.y - 10.0], 15.0, Align::Left, INK);
        for (value, text) in marks(up, step) {
            let y = to_y(value).round() + 0.5;
            picture.stroke([[[area.x, y], [area.right(), y]]], 1.0, RULE);
            picture.text(&text, [area.x - 8.0, y + 4.5], 13.0, Align::Right, FAINT_INK);
        }
        for (value, text) in
            marks(across, round_step((across[1] - across[0]) * f64::from(RULE_SPACING_ACROSS / area.width)))
        {
            let x = to_x(value).round() + 0.5;
            picture.stroke([[[x, area.y], [x, area.bottom()]]], 1.0, RULE);
            if last {
                picture.text(&text, [x, area.bottom() + 20.0], 13.0, Align::Centre, FAINT_INK);
            }
        }
        // The first line is the reference, so it lies on top.
        for (colour, line) in self.lines.iter().rev() {
            picture.stroke([line.iter().map(|&[x, y]| [to_x(x), to_y(y)]).collect::<Vec<_>>()], 1.6, *colour);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_are_round_numbers_within_the_range() {
        let texts = |range, least| marks(range, round_step(least)).map(|(_, text)| text).collect::<Vec<_>>();
        assert_eq!(texts([-0.3, 0.45], 0.13), ["−0.2", "0.0", "0.2", "0.4"]);
        assert_eq!(texts([0.0, 2000.0], 501.0), ["0", "1000", "2000"]);
    }
}
