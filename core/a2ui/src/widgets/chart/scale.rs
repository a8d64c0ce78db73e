//! A linear axis, with ticks at round numbers.

use super::plot::{EXTENT, Tick};
use crate::locale::Locale;
use crate::widgets::records::Format;

/// An axis is cut into at most this many parts, and one more where its ends are rounded.
const PARTS: f64 = 5.0;
/// Ticks of at least this size are shortened, as in 25k.
const SHORTENED_FROM: f64 = 1e4;

#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub low: f64,
    pub high: f64,
    /// Ticks are `digit` times ten to this power apart.
    power: i32,
    digit: f64,
}

impl Scale {
    /// From `low` to `high` exactly. Between `whole` numbers no tick is a fraction.
    pub fn new(low: f64, high: f64, are_whole: bool) -> Self {
        // Below this, the steps would be lost in the rounding of the numbers themselves.
        let size = low.abs().max(high.abs());
        let (low, high) = match high - low {
            span if span > size * 1e-12 && span > 1e-290 => (low, high),
            _ if size < 1e-280 => (0.0, 1.0),
            _ => (low - size / 10.0, high + size / 10.0),
        };
        let least = ((high - low) / PARTS).max(if are_whole { 1.0 } else { 0.0 });
        let power = least.log10().floor() as i32;
        let fits = |digit: &f64| digit * 10_f64.powi(power) >= least * (1.0 - 1e-9);
        match [1.0, 2.0, 5.0].into_iter().find(fits) {
            Some(digit) => Self { low, high, power, digit },
            None => Self { low, high, power: power + 1, digit: 1.0 },
        }
    }

    /// Widened to end at ticks.
    pub fn rounded(self) -> Self {
        let step = self.step();
        let (low, high) = ((self.low / step + 1e-9).floor(), (self.high / step - 1e-9).ceil());
        Self { low: low * step, high: high * step, ..self }
    }

    fn step(&self) -> f64 {
        self.digit * 10_f64.powi(self.power)
    }

    /// How far along the axis `value` is, out of [`EXTENT`].
    pub fn place(&self, value: f64) -> u16 {
        let share = (value - self.low) / (self.high - self.low);
        (share.clamp(0.0, 1.0) * f64::from(EXTENT)).round() as u16
    }

    pub fn ticks(&self, locale: &Locale, format: &Format) -> Vec<Tick> {
        let (step, size) = (self.step(), self.low.abs().max(self.high.abs()));
        let (first, last) = ((self.low / step - 1e-6).ceil(), (self.high / step + 1e-6).floor());
        let thousands = (size.log10() / 3.0).floor() as i32;
        let is_shortened = size >= SHORTENED_FROM
            && self.power >= 3 * thousands - 2
            && !matches!(format, Format::Percent { .. });
        let suffixes = match locale.language.split('-').next() {
            Some("en") => ["", "k", "M", "B", "T"],
            _ => ["", "k", "M", "G", "T"],
        };
        let label = |count: f64| {
            let thousands = if is_shortened && count != 0.0 { thousands } else { 0 };
            let power = self.power - 3 * thousands;
            let (Some(suffix), -8..) = (suffixes.get(thousands as usize), power) else {
                return format!("{}e{}", count * self.digit, self.power);
            };
            let number = count * self.digit * 10_f64.powi(power);
            let decimals = if count == 0.0 { 0 } else { -power as i16 };
            let mut text = format.write_tick(locale, number, decimals);
            let end = text.trim_end_matches(|sign: char| !sign.is_numeric()).len();
            text.insert_str(end, suffix);
            text
        };
        let counts = (0..=2 * PARTS as u8).map(|n| first + f64::from(n));
        let counts = counts.take_while(|count| *count <= last);
        counts.map(|count| Tick { at: self.place(count * step), label: label(count) }).collect()
    }
}
