//! Tokens, and the store that knows which are alive.

use std::collections::HashMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::Serialize;
use subtle::ConstantTimeEq;

use super::{Scope, scoped_host_url};
use crate::clock::Clock;
use crate::lock;

/// How long a token lives after it was minted or last renewed. Using it does not extend it.
pub const TOKEN_LIFETIME: Duration = Duration::from_secs(10 * 60);

/// 18 random bytes as 24 base64url characters. It is compared in constant time and never printed.
#[derive(Clone)]
pub struct Token([u8; 24]);

impl Token {
    pub(crate) fn random() -> Self {
        let mut text = [0; 24];
        text.copy_from_slice(URL_SAFE_NO_PAD.encode(rand::random::<[u8; 18]>()).as_bytes());
        Self(text)
    }

    /// Reads a token's text. Whether it is alive is for [`Tokens`] to say.
    pub fn parse(text: &str) -> Option<Self> {
        text.as_bytes().try_into().ok().map(Self)
    }

    /// The secret itself.
    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default()
    }
}

impl PartialEq for Token {
    fn eq(&self, other: &Self) -> bool {
        self.0.ct_eq(&other.0).into()
    }
}

impl Eq for Token {}

impl Hash for Token {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write(&self.0);
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Token(***)")
    }
}

/// A live token with its terms.
#[derive(Clone, Debug)]
pub struct Grant {
    /// The token.
    pub token: Token,
    /// What it opens.
    pub scope: Scope,
    /// When it dies unless it is renewed.
    pub expires_at: SystemTime,
}

impl Grant {
    /// What a gateway whose canvas is at `host_url` tells its client, or `None` if that is no URL.
    pub fn advertise(&self, host_url: &str) -> Option<CapabilityRefresh> {
        let since_epoch =
            self.expires_at.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Some(CapabilityRefresh {
            canvas_capability: self.token.as_str().to_owned(),
            canvas_capability_expires_at_ms: since_epoch.as_millis().try_into().unwrap_or(u64::MAX),
            canvas_host_url: scoped_host_url(host_url, self.token.as_str())?,
        })
    }
}

/// The result of `node.canvas.capability.refresh`.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CapabilityRefresh {
    /// The token.
    pub canvas_capability: String,
    /// When it dies, in milliseconds since 1970.
    pub canvas_capability_expires_at_ms: u64,
    /// The host's URL with the token in it, which also goes into `hello-ok`.
    pub canvas_host_url: String,
}

/// The live tokens of one host.
pub struct Tokens {
    clock: Arc<dyn Clock>,
    // The map's hash has a secret key, so the time of a look-up says nothing about any token.
    entries: Mutex<HashMap<Token, Entry>>,
}

struct Entry {
    scope: Scope,
    /// On the clock that counts sleep.
    deadline: Duration,
}

/// The deadline of a token that is renewed without pause until it is revoked.
const HELD: Duration = Duration::MAX;

impl Tokens {
    /// An empty store.
    pub fn new(clock: Arc<dyn Clock>) -> Self {
        Self { clock, entries: Mutex::default() }
    }

    /// Makes a token that opens `scope` for ten minutes.
    pub fn mint(&self, scope: Scope) -> Grant {
        let token = self.insert(scope.clone(), self.clock.elapsed() + TOKEN_LIFETIME);
        self.grant(token, scope)
    }

    /// Gives a live token ten minutes from now. A dead one stays dead.
    pub fn renew(&self, token: &Token) -> Option<Grant> {
        let now = self.clock.elapsed();
        let mut entries = lock(&self.entries);
        let entry = entries.get_mut(token).filter(|entry| now < entry.deadline)?;
        entry.deadline = entry.deadline.max(now + TOKEN_LIFETIME);
        Some(self.grant(token.clone(), entry.scope.clone()))
    }

    /// Swaps a live token for a new one with the same scope. The old one dies at once.
    pub fn refresh(&self, token: &Token) -> Option<Grant> {
        let old = lock(&self.entries).remove(token)?;
        (self.clock.elapsed() < old.deadline).then(|| self.mint(old.scope))
    }

    /// Kills a token.
    pub fn revoke(&self, token: &Token) {
        lock(&self.entries).remove(token);
    }

    /// What a token opens, or `None` if it is unknown, revoked or expired.
    pub fn scope_of(&self, token: &Token) -> Option<Scope> {
        let entries = lock(&self.entries);
        let entry = entries.get(token)?;
        (entry.deadline == HELD || self.clock.elapsed() < entry.deadline)
            .then(|| entry.scope.clone())
    }

    /// Makes a token for an owner that keeps it renewed until it revokes it.
    ///
    /// Renewal by a timer would wake the device, and would come too late after it has slept.
    pub(crate) fn hold(&self, scope: Scope) -> Token {
        self.insert(scope, HELD)
    }

    fn insert(&self, scope: Scope, deadline: Duration) -> Token {
        let token = Token::random();
        let now = self.clock.elapsed();
        let mut entries = lock(&self.entries);
        // Sweeping only when the table would grow keeps minting at constant cost on average.
        if entries.len() == entries.capacity() {
            entries.retain(|_, entry| now < entry.deadline);
            let live = entries.len();
            entries.reserve(live);
        }
        entries.insert(token.clone(), Entry { scope, deadline });
        token
    }

    fn grant(&self, token: Token, scope: Scope) -> Grant {
        Grant { token, scope, expires_at: self.clock.now() + TOKEN_LIFETIME }
    }

    #[cfg(test)]
    pub(super) fn stored(&self) -> usize {
        lock(&self.entries).len()
    }
}
