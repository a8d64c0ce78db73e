//! The JSON frames of the gateway protocol. Unknown fields and frames are ignored.

use serde::Deserialize;
use serde_json::{Value, json};

use super::GatewayError;

/// A frame from the gateway.
#[derive(Deserialize)]
#[serde(tag = "type")]
pub(super) enum Frame {
    #[serde(rename = "res")]
    Response(Response),
    #[serde(rename = "event")]
    Event(Event),
}

#[derive(Deserialize)]
pub(super) struct Response {
    pub id: String,
    ok: bool,
    #[serde(default)]
    payload: Value,
    error: Option<Refusal>,
}

#[derive(Deserialize)]
pub(super) struct Event {
    #[serde(rename = "event")]
    pub name: String,
    #[serde(default)]
    pub payload: Value,
}

/// The gateway's "no" to a request.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Refusal {
    code: String,
    pub message: String,
    pub details: Box<Value>,
    pub retryable: bool,
    pub retry_after_ms: Option<u64>,
}

impl Frame {
    pub fn parse(text: &str) -> Option<Self> {
        let frame = serde_json::from_str(text).ok();
        if frame.is_none() {
            log::debug!("ignored a gateway frame of {} bytes in an unknown form", text.len());
        }
        frame
    }
}

impl Response {
    pub fn into_result(self) -> Result<Value, Refusal> {
        if self.ok { Ok(self.payload) } else { Err(self.error.unwrap_or_default()) }
    }
}

impl Refusal {
    /// The most specific code that the gateway gave.
    pub fn code(&self) -> &str {
        self.details["code"].as_str().unwrap_or(&self.code)
    }
}

impl From<Refusal> for GatewayError {
    fn from(refusal: Refusal) -> Self {
        Self::Rejected { code: refusal.code().to_owned(), reason: refusal.message }
    }
}

pub(super) fn request(id: &str, method: &str, params: &Value) -> String {
    format!(r#"{{"type":"req","id":{},"method":{},"params":{params}}}"#, json!(id), json!(method))
}

/// Drops an object's null fields, which the gateway's schemas refuse.
pub(super) fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}
