//! Numbers as people type them, in their own digits and with their own separators.

use super::Locale;

/// The zero of each set of digits that a phone's keyboard offers: Arabic, Persian, Devanagari,
/// Bengali, Thai, Burmese and full-width. The other nine follow it.
const ZEROS: [char; 8] = ['0', '٠', '۰', '०', '০', '๐', '၀', '０'];
const ARABIC_POINT: char = '٫';

impl Locale {
    /// The mark between a number's whole part and its fraction, as it is typed with Latin digits.
    fn decimal_mark(&self) -> char {
        let half = self.reading(0.5).unwrap_or_default();
        if half.contains(',') { ',' } else { '.' }
    }

    /// A number in JSON's form, with this locale's decimal mark.
    pub(crate) fn number_to_edit(&self, plain: &str) -> String {
        let has_fraction = plain.contains('.') && plain.parse::<f64>().is_ok();
        if has_fraction {
            plain.replace('.', &self.decimal_mark().to_string())
        } else {
            plain.into()
        }
    }

    /// The number that the user typed, in Latin digits with a point and no grouping. Its sign and
    /// its leading zeros stay. `None` if it is not a number.
    pub(crate) fn read_number(&self, typed: &str) -> Option<String> {
        read_number_with(self.decimal_mark(), typed)
    }
}

/// As [`Locale::read_number`], where the decimal mark is `mark`.
pub(crate) fn read_number_with(mark: char, typed: &str) -> Option<String> {
    let other_mark = if mark == '.' { ',' } else { '.' };
    let latin = typed.trim().chars().map(|character| match character {
        '−' | '－' => '-',
        ARABIC_POINT => mark,
        '٬' | '\'' | '’' | '\u{a0}' | '\u{202f}' => ' ',
        _ => latin_digit(character).unwrap_or(character),
    });
    let latin: String = latin.collect();
    let (sign, digits) = latin.split_at(usize::from(latin.starts_with(['-', '+'])));
    // A keyboard may offer the other mark. Where that cannot be grouping, it is the point.
    let (whole, fraction) =
        [(mark, other_mark), (other_mark, mark)].into_iter().find_map(|(point, grouping)| {
            let (whole, fraction) = digits.split_once(point).unwrap_or((digits, ""));
            Some((ungrouped(whole, grouping)?, Some(fraction).filter(|text| is_digits(text))?))
        })?;
    match (whole.as_str(), fraction) {
        ("", "") => None,
        (_, "") => Some(format!("{sign}{whole}")),
        ("", _) => Some(format!("{sign}0.{fraction}")),
        _ => Some(format!("{sign}{whole}.{fraction}")),
    }
}

fn latin_digit(character: char) -> Option<char> {
    let digit = |zero: &char| char::from_digit(u32::from(character).checked_sub(*zero as u32)?, 10);
    ZEROS.iter().find_map(digit)
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The digits of a whole number, if any groups in it are thousands, or India's lakhs and crores.
fn ungrouped(text: &str, grouping: char) -> Option<String> {
    let groups: Vec<_> = text.split([grouping, ' ']).collect();
    let is_grouped_well = match groups.as_slice() {
        [first, middle @ .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && middle.iter().all(|group| matches!(group.len(), 2 | 3))
                && last.len() == 3
        }
        _ => true,
    };
    Some(groups.concat()).filter(|digits| is_grouped_well && is_digits(digits))
}
