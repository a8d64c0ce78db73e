//! The protocol versions, and what the wire calls things in each.

use crate::value::{Map, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Version {
    V08,
    #[default]
    V09,
    V091,
    V1,
}

impl Version {
    /// Parses a version in any spelling that published messages use, such as `v0_9` or `1.0.0`.
    /// v0.10 was the draft name of 1.0.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        match text.trim().trim_start_matches(['v', 'V']).replace('_', ".").as_str() {
            "0.8" | "0.8.0" => Some(Self::V08),
            "0.9" | "0.9.0" => Some(Self::V09),
            "0.9.1" => Some(Self::V091),
            "1" | "1.0" | "1.0.0" | "0.10" => Some(Self::V1),
            _ => None,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::V08 => "v0.8",
            Self::V09 => "v0.9",
            Self::V091 => "v0.9.1",
            Self::V1 => "1.0",
        }
    }

    /// The version whose catalogs this one uses. v0.9.1 shares those of v0.9.
    pub(crate) fn family(self) -> Self {
        if self == Self::V091 { Self::V09 } else { self }
    }

    /// Wraps `body` under `key` as the JSON of a message to the agent. v0.8 has no `version`
    /// member.
    pub(crate) fn envelope(self, key: &str, body: Value) -> String {
        let mut message = Map::default();
        if self != Self::V08 {
            message.insert("version".into(), self.name().into());
        }
        message.insert(key.into(), body);
        Value::Map(message).to_json()
    }
}

/// The keys that make an object an A2UI message, each with the first and last version that has it.
pub(crate) const MESSAGE_KEYS: [(&str, Version, Version); 9] = [
    ("beginRendering", Version::V08, Version::V08),
    ("surfaceUpdate", Version::V08, Version::V08),
    ("dataModelUpdate", Version::V08, Version::V08),
    ("createSurface", Version::V09, Version::V1),
    ("updateComponents", Version::V09, Version::V1),
    ("updateDataModel", Version::V09, Version::V1),
    ("deleteSurface", Version::V08, Version::V1),
    ("callRendererFunction", Version::V1, Version::V1),
    ("agentFunctionResponse", Version::V1, Version::V1),
];
