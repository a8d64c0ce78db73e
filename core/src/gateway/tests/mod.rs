//! A node on a real canvas, against a gateway that each test scripts.

mod actions;
mod capability;
mod commands;
mod connecting;
mod faults;
mod mock;
mod operator;
mod phone;
mod store;
mod timers;
mod tls;

use std::time::Duration;

use super::{GatewayError, RootCertificates, SecretStore};

/// Only a failing test waits this out.
const DEADLINE: Duration = Duration::from_secs(60);

async fn soon<T>(awaited: impl Future<Output = T>) -> T {
    tokio::time::timeout(DEADLINE, awaited).await.expect("it never happened")
}
