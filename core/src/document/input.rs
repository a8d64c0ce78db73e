//! What an agent gives to make a document.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Error, Kind, Surface};

/// A document to create.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NewDocument {
    /// Letters, digits and `._-`. A document with this id is replaced. By default, a new `cv_` id.
    pub id: Option<String>,
    /// What it holds.
    pub kind: Kind,
    /// Its title.
    pub title: Option<String>,
    /// The height that it would like, in CSS pixels.
    #[serde(default, deserialize_with = "height")]
    pub preferred_height: Option<f64>,
    /// Where it would like to be shown.
    pub surface: Option<Surface>,
    /// What is loaded first.
    pub entrypoint: Entrypoint,
    /// Files to copy in beside it.
    #[serde(default, deserialize_with = "null_as_empty")]
    pub assets: Vec<NewAsset>,
    /// Further fields for the manifest.
    #[serde(flatten)]
    pub extra: Map<String, Value>,
}

/// What a document loads first.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(tag = "type", content = "value", rename_all = "snake_case")]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
pub enum Entrypoint {
    /// The text of `index.html`.
    Html(#[cfg_attr(feature = "uniffi", uniffi(name = "html"))] String),
    /// A file inside the allowed roots, which is copied in.
    Path(#[cfg_attr(feature = "uniffi", uniffi(name = "path"))] String),
    /// An http(s) URL.
    Url(#[cfg_attr(feature = "uniffi", uniffi(name = "url"))] String),
}

/// A file to copy into a document.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record), uniffi(name = "DocumentAsset"))]
pub struct NewAsset {
    /// Its path within the document.
    pub logical_path: String,
    /// Where it is now, inside the allowed roots.
    pub source_path: String,
    /// Its type, which is only recorded.
    #[cfg_attr(feature = "uniffi", uniffi(default = None))]
    pub content_type: Option<String>,
}

impl NewDocument {
    /// A document with a new id and nothing optional.
    pub fn new(kind: Kind, entrypoint: Entrypoint) -> Self {
        Self {
            id: None,
            kind,
            title: None,
            preferred_height: None,
            surface: None,
            entrypoint,
            assets: Vec::new(),
            extra: Map::new(),
        }
    }

    /// Reads OpenClaw's JSON input, with or without a byte-order mark or a Markdown fence around it.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        serde_json::from_str(unfenced(text.trim_start_matches('\u{feff}'))).map_err(|error| {
            let summary = match error.to_string() {
                text if text.starts_with("missing field `entrypoint`") => "entrypoint required",
                _ => "input invalid",
            };
            Error::invalid(format!("canvas document {summary}: {error}"))
        })
    }
}

/// What is inside a code fence. The first line end stays, so that errors name the right line.
fn unfenced(text: &str) -> &str {
    let fenced = text.trim().strip_prefix("```").and_then(|text| text.strip_suffix("```"));
    fenced.map_or(text, |inside| inside.trim_start_matches(char::is_alphanumeric))
}

fn null_as_empty<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<NewAsset>, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}

/// Models often put the number in quotes.
fn height<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    let Some(value) = Option::<Value>::deserialize(from)? else { return Ok(None) };
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
    number.map(Some).ok_or_else(|| serde::de::Error::custom("preferredHeight is not a number"))
}
