//! What the gateway says when it lets a client in, the same for protocols 3 and 4.

use std::time::Duration;

use serde_json::Value;

/// The `hello-ok` payload. It holds tokens, so it is not `Debug`.
pub(super) struct Hello {
    pub payload: Value,
    /// The gateway's clock when it sent its challenge, in milliseconds since 1970.
    pub gateway_time_ms: u64,
}

impl Hello {
    pub fn server_version(&self) -> &str {
        self.payload["server"]["version"].as_str().unwrap_or_default()
    }

    pub fn offers(&self, method: &str) -> bool {
        let methods = self.payload["features"]["methods"].as_array();
        methods.is_some_and(|methods| methods.iter().any(|offered| offered == method))
    }

    pub fn main_session_key(&self) -> &str {
        self.payload["snapshot"]["sessionDefaults"]["mainSessionKey"].as_str().unwrap_or("main")
    }

    pub fn device_token(&self) -> Option<&str> {
        self.payload["auth"]["deviceToken"].as_str()
    }

    pub fn max_payload(&self) -> usize {
        let stated = self.payload["policy"]["maxPayload"].as_u64();
        stated.and_then(|bytes| bytes.try_into().ok()).unwrap_or(25 << 20)
    }

    pub fn tick_interval(&self) -> Duration {
        let stated = self.payload["policy"]["tickIntervalMs"].as_u64();
        Duration::from_millis(stated.filter(|&interval| interval > 0).unwrap_or(30_000))
    }
}
