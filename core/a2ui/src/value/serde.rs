//! [`Value`] to and from JSON text.

use std::{fmt, io};

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::ser::{CompactFormatter, Formatter};

use super::{ALLOCATION_BYTES, List, Str, Value};
use crate::limits;

impl Value {
    pub(crate) fn parse(text: &str) -> serde_json::Result<Self> {
        Self::parse_within(text, usize::MAX)
    }

    /// Fails if lists and objects nest deeper than `levels`, or take more memory than a message may.
    pub(crate) fn parse_within(text: &str, levels: usize) -> serde_json::Result<Self> {
        Self::parse_in(text, levels, &mut { limits::MESSAGE_BYTES })
    }

    /// Takes the memory that the value needs from `room`, and fails if there is too little.
    pub(crate) fn parse_in(
        text: &str,
        levels: usize,
        room: &mut usize,
    ) -> serde_json::Result<Self> {
        let mut parser = serde_json::Deserializer::from_str(text);
        let value = Builder::build(&mut parser, levels, room)?;
        parser.end().map(|()| value)
    }

    pub(crate) fn to_json(&self) -> String {
        serde_json::to_string(self).expect("every key is a string")
    }
}

/// Appends `value` as compact JSON, with whole numbers written as JavaScript writes them.
pub(crate) fn write_json(out: impl io::Write, value: &impl Serialize) {
    struct NoTrailingZero;

    impl Formatter for NoTrailingZero {
        fn write_f64<W: ?Sized + io::Write>(&mut self, out: &mut W, number: f64) -> io::Result<()> {
            match Value::from(number) {
                Value::Number(whole) if !whole.is_f64() => {
                    CompactFormatter.write_i64(out, number as i64)
                }
                _ => CompactFormatter.write_f64(out, number),
            }
        }
    }
    let mut serializer = serde_json::Serializer::with_formatter(out, NoTrailingZero);
    value.serialize(&mut serializer).expect("every key is a string, and the output is in memory");
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Number(number) => number.serialize(serializer),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Embedded(embedded) => serializer.serialize_str(&embedded.0),
            Self::List(list) => serializer.collect_seq(list.items()),
            Self::Map(map) => serializer.collect_map(map.iter().map(|(key, value)| (key, value))),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Builder::build(deserializer, usize::MAX, &mut { usize::MAX })
    }
}

/// A list this long keeps the stack's memory, instead of being copied out of it.
const LONG_LIST: usize = 256;

/// Keys and values wait on shared stacks, so that each list and map is allocated once, at its
/// final size, and nothing is passed back through serde's layers, which costs more than parsing.
struct Builder {
    keys: Vec<Str>,
    values: Vec<Value>,
    levels_left: usize,
    bytes_left: usize,
}

impl Builder {
    fn build<'de, D: Deserializer<'de>>(
        from: D,
        levels_left: usize,
        room: &mut usize,
    ) -> Result<Value, D::Error> {
        let (keys, values) = (Vec::with_capacity(16), Vec::with_capacity(16));
        let mut builder = Self { keys, values, levels_left, bytes_left: *room };
        let built = from.deserialize_any(&mut builder);
        *room = builder.bytes_left;
        built?;
        Ok(builder.values.pop().unwrap_or_default())
    }

    #[inline]
    fn push<E: Error>(&mut self, value: Value) -> Result<(), E> {
        self.values.push(value);
        self.take_room(size_of::<Value>())
    }

    /// Texts are not counted, because they take no more than the input that they came from.
    #[inline]
    fn take_room<E: Error>(&mut self, bytes: usize) -> Result<(), E> {
        self.bytes_left = self.bytes_left.saturating_sub(bytes);
        if self.bytes_left == 0 { Err(too_many_values()) } else { Ok(()) }
    }

    fn descend<E: Error>(&mut self) -> Result<usize, E> {
        self.levels_left = self.levels_left.checked_sub(1).ok_or_else(|| E::custom("too deep"))?;
        self.take_room(ALLOCATION_BYTES).map(|()| self.values.len())
    }

    fn take_items(&mut self, first: usize) -> Vec<Value> {
        if self.values.len() - first < LONG_LIST.max(first) {
            return self.values.split_off(first);
        }
        let outer = self.values.drain(..first).collect();
        let mut items = std::mem::replace(&mut self.values, outer);
        items.shrink_to_fit();
        items
    }
}

#[cold]
fn too_many_values<E: Error>() -> E {
    E::custom(format!(
        "a message's values may take at most {} MiB of memory",
        limits::MESSAGE_BYTES >> 20
    ))
}

impl<'de> DeserializeSeed<'de> for &mut Builder {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Builder {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        self.push(Value::Null)
    }

    fn visit_bool<E: Error>(self, flag: bool) -> Result<(), E> {
        self.push(flag.into())
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<(), E> {
        self.push(Value::Number(number.into()))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<(), E> {
        self.push(Value::Number(number.into()))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<(), E> {
        self.push(number.into())
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        self.push(Value::Text(Str::new(text)))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let first = self.descend()?;
        while items.next_element_seed(&mut *self)?.is_some() {}
        self.levels_left += 1;
        let items = self.take_items(first);
        self.push(Value::List(List::new(items)))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let (first, first_key) = (self.descend()?, self.keys.len());
        while entries.next_key_seed(Keys(&mut self.keys))?.is_some() {
            entries.next_value_seed(&mut *self)?;
            // A large object is copied from the stacks and then indexed, which triples its keys.
            let is_large = self.keys.len() - first_key > LONG_LIST;
            self.take_room(size_of::<Str>() * if is_large { 6 } else { 1 })?;
        }
        self.levels_left += 1;
        let map = self.keys.drain(first_key..).zip(self.values.drain(first..)).collect();
        self.push(Value::Map(map))
    }
}

struct Keys<'a>(&'a mut Vec<Str>);

impl<'de> DeserializeSeed<'de> for Keys<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for Keys<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a key")
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<(), E> {
        self.0.push(Str::new(key));
        Ok(())
    }
}
