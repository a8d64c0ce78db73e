use serde::Serialize;

use crate::decode::is_color;
use crate::urls;
use crate::value::Value;

/// The top node of a surface, with the agent's theme. Its one child is the root component.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Surface {
    /// The surface's id.
    pub id: String,
    /// As `#rrggbb`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub primary_color: Option<String>,
    /// The name of a font family.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub font: Option<String>,
    /// The agent's picture.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub icon_url: Option<String>,
    /// The agent's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_display_name: Option<String>,
}

impl Surface {
    /// Leaves out each value of `theme` that would not be safe in a style or as an address.
    pub(super) fn new(id: &str, theme: &Value) -> Self {
        let safe = |key, is_safe: fn(&str) -> bool| {
            theme.get_str(key).filter(|text| is_safe(text)).map(String::from)
        };
        let is_font = |name: &str| {
            name.chars().all(|letter| letter.is_alphanumeric() || " -_,".contains(letter))
        };
        Self {
            id: id.into(),
            primary_color: safe("primaryColor", is_color),
            font: safe("font", is_font),
            icon_url: safe("iconUrl", urls::is_media),
            agent_display_name: safe("agentDisplayName", |_| true),
        }
    }
}
