//! The secrets of hosts and guests, and what is derived from them.

use serde::{Deserialize, Serialize};
use snow::params::DHChoice;
use snow::resolvers::{CryptoResolver, DefaultResolver};

use crate::Code;

/// An X25519 key.
pub type PublicKey = [u8; 32];

pub fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system gives random numbers");
    bytes
}

pub fn public_key(private_key: &[u8; 32]) -> PublicKey {
    let mut pair = DefaultResolver.resolve_dh(&DHChoice::Curve25519).expect("the curve is compiled in");
    pair.set(private_key);
    pair.pubkey().try_into().expect("the curve's keys have 32 bytes")
}

/// A guest's persistent id. They prove it without giving away their private key, so no host can pose as them at another.
pub(crate) fn guest_id(key: &PublicKey) -> String {
    let hash = blake3::Hash::from(blake3::derive_key("gaggle peer", key));
    format!("guest:{}", &hash.to_hex()[..32])
}

/// Whoever has it is the host of one game: they can register its code, and pass its link's pin.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct HostSecret(pub [u8; 32]);

impl HostSecret {
    pub fn random() -> Self {
        Self(random_bytes())
    }

    pub fn code(&self) -> Code {
        Code::of_claim(&self.claim())
    }

    pub fn public_key(&self) -> PublicKey {
        public_key(&self.private_key())
    }

    /// The private key with which the first host comes back as a guest, once another has taken over.
    pub fn first_host_key(&self) -> [u8; 32] {
        blake3::derive_key("gaggle first host", &self.0)
    }

    /// The one part of it that the relay learns.
    pub(crate) fn claim(&self) -> [u8; 32] {
        blake3::derive_key("gaggle relay claim", &self.0)
    }

    pub(crate) fn private_key(&self) -> [u8; 32] {
        blake3::derive_key("gaggle host key", &self.0)
    }
}
