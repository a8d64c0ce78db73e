//! What JSON allows next, byte by byte, so that a broken message is noticed where it breaks.

/// What must come next. The content of strings is left to the parser.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Expected {
    /// A value, or the `]` of a list.
    Value,
    /// A key, or the `}` of an object.
    Key,
    Colon,
    /// A comma or a closing bracket.
    Separator,
    /// Nothing is checked: between messages, and after a fault.
    #[default]
    Anything,
}

impl Expected {
    /// What follows a token that starts with `byte`, or `None` if no such token may come here.
    ///
    /// A closing bracket may follow a comma, because trailing commas are tolerated.
    #[inline]
    pub(super) fn after(self, byte: u8, in_list: bool) -> Option<Self> {
        Some(match (self, byte) {
            (Self::Anything, _) => Self::Anything,
            (Self::Key, b'"') => Self::Colon,
            (Self::Colon, b':') | (Self::Value, b'[') => Self::Value,
            (Self::Separator, b',') if in_list => Self::Value,
            (Self::Separator, b',') | (Self::Value, b'{') => Self::Key,
            (Self::Value, b']') if in_list => Self::Separator,
            (Self::Key, b'}') | (Self::Separator, b'}' | b']') => Self::Separator,
            (Self::Value, _) if byte == b'"' || Scalar::starting_with(byte).is_some() => {
                Self::Separator
            }
            _ => return None,
        })
    }
}

/// How far a number, `true`, `false` or `null` has got.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Scalar {
    /// These letters are still to come.
    Word(&'static [u8]),
    Minus,
    Zero,
    Integer,
    Point,
    Fraction,
    E,
    ExponentSign,
    Exponent,
}

impl Scalar {
    pub(super) fn starting_with(byte: u8) -> Option<Self> {
        match byte {
            b't' => Some(Self::Word(b"rue")),
            b'f' => Some(Self::Word(b"alse")),
            b'n' => Some(Self::Word(b"ull")),
            b'-' => Some(Self::Minus),
            _ => Self::Minus.after(byte),
        }
    }

    /// `None` if `byte` is no part of it.
    pub(super) fn after(self, byte: u8) -> Option<Self> {
        Some(match (self, byte) {
            (Self::Word([next, rest @ ..]), _) if *next == byte => Self::Word(rest),
            (Self::Minus, b'0') => Self::Zero,
            (Self::Minus | Self::Integer, b'0'..=b'9') => Self::Integer,
            (Self::Zero | Self::Integer, b'.') => Self::Point,
            (Self::Point | Self::Fraction, b'0'..=b'9') => Self::Fraction,
            (Self::Zero | Self::Integer | Self::Fraction, b'e' | b'E') => Self::E,
            (Self::E, b'+' | b'-') => Self::ExponentSign,
            (Self::E | Self::ExponentSign | Self::Exponent, b'0'..=b'9') => Self::Exponent,
            _ => return None,
        })
    }

    pub(super) fn is_complete(self) -> bool {
        matches!(
            self,
            Self::Word([]) | Self::Zero | Self::Integer | Self::Fraction | Self::Exponent
        )
    }
}
