//! What an app supplies to its node.

use std::pin::Pin;
use std::sync::Arc;

use easel_core::gateway;

use super::Result;

/// Private storage that outlives the app. Keys and values are short ASCII strings. Calls come from
/// a background thread and may block.
#[uniffi::export(foreign)]
pub trait SecretStore: Send + Sync {
    /// The value, or nothing if there is none. A store that is locked or unreadable must throw
    /// instead, or the device gets a new identity and has to be paired again.
    fn read(&self, key: String) -> Result<Option<String>>;

    /// Sets the value.
    fn write(&self, key: String, value: String) -> Result<()>;

    /// Removes the value, if there is one.
    fn remove(&self, key: String) -> Result<()>;
}

/// The platform's judgement of a certificate chain.
#[uniffi::export(foreign)]
pub trait PlatformTrust: Send + Sync {
    /// Returns if the chain (DER, leaf first) is trusted for a TLS server, and throws if not. Easel
    /// has already checked that the leaf names `host`. Called on a background thread; may block.
    fn verify(&self, chain: Vec<Vec<u8>>, host: String) -> Result<()>;
}

/// Answers the app's own commands.
#[uniffi::export(foreign)]
#[async_trait::async_trait]
pub trait NodeCommandHandler: Send + Sync {
    /// Returns the payload as JSON, if there is one. It is cancelled on a timeout, at the agent's
    /// request, or when the connection is lost.
    async fn handle(&self, command: String, params_json: Option<String>) -> Result<Option<String>>;
}

/// Adapts one of the app's objects to the core's trait of the same name. UniFFI cannot export those
/// traits themselves, because they take borrowed arguments.
pub struct App<T: ?Sized>(pub Arc<T>);

impl gateway::SecretStore for App<dyn SecretStore> {
    fn read(&self, key: &str) -> Result<Option<String>> {
        self.0.read(key.to_owned())
    }

    fn write(&self, key: &str, value: &str) -> Result<()> {
        self.0.write(key.to_owned(), value.to_owned())
    }

    fn remove(&self, key: &str) -> Result<()> {
        self.0.remove(key.to_owned())
    }
}

impl gateway::PlatformTrust for App<dyn PlatformTrust> {
    fn verify(&self, chain: &[Vec<u8>], host: &str) -> Result<()> {
        self.0.verify(chain.to_vec(), host.to_owned())
    }
}

impl gateway::CommandHandler for App<dyn NodeCommandHandler> {
    fn handle(
        &self,
        command: String,
        params_json: Option<String>,
    ) -> Pin<Box<dyn Future<Output = Result<Option<String>>> + Send>> {
        let handler = self.0.clone();
        Box::pin(async move { handler.handle(command, params_json).await })
    }
}
