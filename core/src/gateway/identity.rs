//! The device's Ed25519 key, and the proof of it that opens each connection.

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use ring::digest::{SHA256, digest};
use ring::signature::{Ed25519KeyPair, KeyPair as _};

/// The key by which a gateway knows a device.
pub struct DeviceIdentity {
    key: Ed25519KeyPair,
    id: String,
}

/// What a client says about itself when it connects. All of it is signed.
#[derive(Clone, Copy)]
pub struct Claim<'a> {
    /// One of OpenClaw's client ids, such as `openclaw-ios`.
    pub client_id: &'a str,
    /// One of OpenClaw's client modes, such as `node`.
    pub client_mode: &'a str,
    /// `node` or `operator`.
    pub role: &'a str,
    /// The scopes asked for, in the order sent.
    pub scopes: &'a [&'a str],
    /// The time of signing, in milliseconds since 1970.
    pub signed_at_ms: u64,
    /// The token that is sent with the claim, or nothing.
    pub token: &'a str,
    /// The nonce of the gateway's challenge.
    pub nonce: &'a str,
    /// The operating system.
    pub platform: &'a str,
    /// The kind of device, or nothing.
    pub device_family: &'a str,
}

impl DeviceIdentity {
    /// The identity with this private key, or `None` unless it is 32 bytes long.
    pub fn from_seed(seed: &[u8]) -> Option<Self> {
        let key = Ed25519KeyPair::from_seed_unchecked(seed).ok()?;
        Some(Self { id: sha256_hex(key.public_key().as_ref()), key })
    }

    /// The device's id, which is also its node id: the SHA-256 of the public key, in hex.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The public key in base64url.
    pub fn public_key(&self) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(self.key.public_key())
    }

    /// The signature of the claim's `v3` text, in base64url.
    pub fn sign(&self, claim: &Claim<'_>) -> String {
        let text = [
            "v3",
            &self.id,
            claim.client_id,
            claim.client_mode,
            claim.role,
            &claim.scopes.join(","),
            &claim.signed_at_ms.to_string(),
            claim.token,
            claim.nonce,
            &claim.platform.trim().to_ascii_lowercase(),
            &claim.device_family.trim().to_ascii_lowercase(),
        ]
        .join("|");
        BASE64_URL_SAFE_NO_PAD.encode(self.key.sign(text.as_bytes()))
    }
}

pub(super) fn sha256_hex(bytes: &[u8]) -> String {
    digest(&SHA256, bytes).as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}
