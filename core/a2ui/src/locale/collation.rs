//! The alphabetical order of texts in the user's language.
//!
//! ICU4X's collator would add a megabyte to every app. This one ignores case and accents, reads
//! digits as numbers, and knows the letters that a language's alphabet places apart. Scripts with no
//! alphabet stay in Unicode's order.

use icu_normalizer::properties::{CanonicalDecompositionBorrowed, Decomposed};
use icu_properties::CodePointMapData;
use icu_properties::props::GeneralCategory;

use super::Locale;

/// Texts that agree on this many characters count as equal.
const COMPARED_CHARACTERS: usize = 500;

/// For some languages, groups of a plain letter and then the letters that follow it.
const ALPHABETS: &[(&str, &str)] = &[
    ("az", "cç eə gğ hxı kq oö sş uü"),
    ("bs hr sl", "cčć dđ sš zž"),
    ("cs sk", "cč rř sš zž"),
    ("da nb nn no", "zæäøöå"),
    ("es gl", "nñ"),
    ("et", "sšzž wõäöü"),
    ("fi sv", "zåäæöø"),
    ("hu", "oöő uüű"),
    ("is", "aá dð eé ií oó uú yý zþæö"),
    ("lt", "cč iy sš zž"),
    ("lv", "cč gģ kķ lļ nņ sš zž"),
    ("pl", "aą cć eę lł nń oó sś zźż"),
    ("ro", "aăâ iî sș tț"),
    ("tr", "cç gğ hı oö sş uü"),
    ("vi", "aăâ dđ eê oôơ uư"),
];
/// The same for every language: letters of Cyrillic and Persian that Unicode has out of order.
const COMMON_ALPHABET: &str = "гґ дђ еє иіїйј лљ нњ тћ чџ بپ جچ زژ كکگ";

/// The first bytes of a key's parts. Letters are written as UTF-8, so these sort before them.
const SPACE: u8 = 1;
const SYMBOL: u8 = 2;
const NUMBER: u8 = 3;
/// No UTF-8 has this byte, so a letter that ends with it follows all words with the plain letter.
const LATER: u8 = 0xff;

pub(crate) struct Collator {
    /// Each letter that has a place of its own, the letter that it follows, and by how many places.
    letters: Vec<(char, char, u8)>,
    /// Whether the small form of `I` is `ı`.
    has_dotless_i: bool,
    moves_ascii: bool,
}

impl Locale {
    pub(crate) fn collator(&self) -> Collator {
        let language = self.tag.id.language.as_str();
        let own = ALPHABETS.iter().find(|(tags, _)| tags.split(' ').any(|tag| tag == language));
        let groups = own.into_iter().flat_map(|(_, groups)| groups.split(' '));
        let mut letters = Vec::new();
        for group in groups.chain(COMMON_ALPHABET.split(' ')) {
            let mut group = group.chars();
            let plain = group.next().unwrap_or_default();
            letters.extend(group.zip(0..).map(|(letter, step)| (letter, plain, step)));
        }
        let moves_ascii = letters.iter().any(|(letter, ..)| letter.is_ascii());
        Collator { letters, has_dotless_i: matches!(language, "tr" | "az"), moves_ascii }
    }
}

impl Collator {
    /// Appends bytes to `key` that compare as `text` does. None of them is 0.
    pub(crate) fn write_key(&self, text: &str, key: &mut Vec<u8>) {
        let mut characters = text.trim_start().chars().take(COMPARED_CHARACTERS).peekable();
        while let Some(character) = characters.next() {
            match character {
                '0'..='9' => {
                    // A longer number is larger, so its length goes before its digits.
                    key.extend([NUMBER, 1]);
                    let start = key.len();
                    let rest = std::iter::from_fn(|| characters.next_if(char::is_ascii_digit));
                    let digits = [character].into_iter().chain(rest);
                    key.extend(digits.skip_while(|digit| *digit == '0').map(|digit| digit as u8));
                    key[start - 1] = u8::try_from(key.len() - start + 1).unwrap_or(u8::MAX);
                }
                'I' if self.has_dotless_i => self.write_letter('ı', key),
                'a'..='z' | 'A'..='Z' if !self.moves_ascii => {
                    key.push(character.to_ascii_lowercase() as u8)
                }
                _ if character.is_whitespace() || character.is_control() => key.push(SPACE),
                _ => character.to_lowercase().for_each(|letter| self.write_letter(letter, key)),
            }
        }
    }

    fn write_letter(&self, letter: char, key: &mut Vec<u8>) {
        let mut write = |letter: char| key.extend(letter.encode_utf8(&mut [0; 4]).bytes());
        if let Some((_, plain, step)) = self.letters.iter().find(|(own, ..)| *own == letter) {
            write(*plain);
            return key.extend([LATER, step + 1]);
        }
        let plain = match letter {
            'ß' => "ss",
            'æ' => "ae",
            'œ' => "oe",
            'ø' => "o",
            'ł' => "l",
            'đ' | 'ð' => "d",
            'ı' => "i",
            'ς' => "σ",
            _ => "",
        };
        let category = CodePointMapData::<GeneralCategory>::new().get(letter);
        match CanonicalDecompositionBorrowed::new().decompose(letter) {
            _ if !plain.is_empty() => plain.chars().for_each(write),
            // A Korean syllable is in order as it is, and its parts are not accents.
            _ if ('가'..='힣').contains(&letter) => write(letter),
            Decomposed::Singleton(base) | Decomposed::Expansion(base, _) => {
                self.write_letter(base, key)
            }
            // Katakana sorts with hiragana.
            _ if ('ァ'..='ヶ').contains(&letter) => {
                char::from_u32(letter as u32 - 0x60).into_iter().for_each(write)
            }
            _ if letter.is_alphanumeric() => write(letter),
            _ if category == GeneralCategory::NonspacingMark => {}
            _ => key.extend([SYMBOL].into_iter().chain(letter.encode_utf8(&mut [0; 4]).bytes())),
        }
    }
}
