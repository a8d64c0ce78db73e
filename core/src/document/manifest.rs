//! `manifest.json`, with OpenClaw's fields in OpenClaw's order.

use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};

/// What a document holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A page with its assets.
    HtmlBundle,
    /// A page that lives elsewhere.
    UrlEmbed,
    /// A file to read. A PDF gets a wrapper page.
    Document,
    /// An image. A local one gets a wrapper page.
    Image,
    /// A video. A local one gets a wrapper page.
    VideoAsset,
    /// A kind that another program wrote. It can be read but not created.
    #[serde(untagged)]
    Other(String),
}

/// Where the agent would like a document shown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Surface {
    /// Within the assistant's message.
    AssistantMessage,
    /// On the card of a tool call.
    ToolCard,
    /// Pinned at the side.
    Sidebar,
    /// A surface that another program wrote. It can be read but not created.
    #[serde(untagged)]
    Other(String),
}

/// The description of a stored document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    /// The name of its directory.
    pub id: String,
    /// What it holds.
    pub kind: Kind,
    /// Its title.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The height that it would like, in CSS pixels, just as the agent gave it.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "as_javascript_number")]
    pub preferred_height: Option<f64>,
    /// Where it would like to be shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub surface: Option<Surface>,
    /// The fields that Easel does not know.
    #[serde(flatten)]
    pub extra: Map<String, Value>,
    /// When it was created or last replaced, in RFC 3339 form.
    pub created_at: String,
    /// What to load: an unscoped path on the host, or an http(s) URL.
    pub entry_url: String,
    /// The file behind `entry_url`, if it is a local one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub local_entrypoint: Option<String>,
    /// The URL that it was made from, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub external_url: Option<String>,
    /// The files that were copied in beside the entry point.
    #[serde(default)]
    pub assets: Vec<Asset>,
}

/// A file of a stored document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Asset {
    /// Its path within the document.
    pub logical_path: String,
    /// The type that the agent declared. Files are served by their extension regardless.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content_type: Option<String>,
    /// The fields that Easel does not know.
    #[serde(flatten)]
    pub extra: Map<String, Value>,
}

impl Manifest {
    pub(super) const FIELDS: [&str; 10] = [
        "id",
        "kind",
        "title",
        "preferredHeight",
        "surface",
        "createdAt",
        "entryUrl",
        "localEntrypoint",
        "externalUrl",
        "assets",
    ];

    /// The manifest as it is stored, without the final line end.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default()
    }

    pub(super) fn created(&self) -> Option<jiff::Timestamp> {
        self.created_at.parse().ok()
    }
}

/// Writes `320` and not `320.0`.
fn as_javascript_number<S: Serializer>(number: &Option<f64>, to: S) -> Result<S::Ok, S::Error> {
    match *number {
        Some(number) if number as i64 as f64 == number => to.serialize_i64(number as i64),
        other => other.serialize(to),
    }
}
