//! [`Value`] to and from JSON text.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};

use super::{List, Map, Str, Value};

impl Value {
    pub(in crate::a2ui) fn parse(text: &str) -> serde_json::Result<Self> {
        serde_json::from_str(text)
    }

    /// Fails if lists and objects nest deeper than `levels`.
    pub(in crate::a2ui) fn parse_within(text: &str, levels: usize) -> serde_json::Result<Self> {
        let mut parser = serde_json::Deserializer::from_str(text);
        let value = Builder::new(levels).deserialize(&mut parser)?;
        parser.end().map(|()| value)
    }

    pub(in crate::a2ui) fn to_json(&self) -> String {
        serde_json::to_string(self).expect("every key is a string")
    }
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
        Builder::new(usize::MAX).deserialize(deserializer)
    }
}

/// Members wait on shared stacks, so that each list and map is allocated once, at its final size.
struct Builder {
    items: Vec<Value>,
    entries: Vec<(Str, Value)>,
    levels_left: usize,
}

impl Builder {
    fn new(levels_left: usize) -> Self {
        Self { items: Vec::new(), entries: Vec::with_capacity(16), levels_left }
    }

    fn descend<E: Error>(&mut self) -> Result<(), E> {
        self.levels_left = self.levels_left.checked_sub(1).ok_or_else(|| E::custom("too deep"))?;
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Builder {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Builder {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E: Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E: Error>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Number(number.into()))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Value, E> {
        Ok(Value::Number(number.into()))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        self.descend()?;
        let first = self.items.len();
        while let Some(item) = items.next_element_seed(&mut *self)? {
            self.items.push(item);
        }
        self.levels_left += 1;
        Ok(Value::List(List::new(self.items.split_off(first))))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        self.descend()?;
        let first = self.entries.len();
        while let Some(key) = entries.next_key()? {
            let value = entries.next_value_seed(&mut *self)?;
            self.entries.push((key, value));
        }
        self.levels_left += 1;
        Ok(Value::Map(Map::new(self.entries.split_off(first))))
    }
}
