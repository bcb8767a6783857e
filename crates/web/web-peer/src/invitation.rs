//! Reads a link or a typed code.

use gaggle_peer::{Failure, HostSecret, Invitation};
use wasm_bindgen::prelude::*;

pub(crate) fn describe(failure: &Failure) -> String {
    format!("{}\n{failure}", failure.kind())
}

#[wasm_bindgen]
pub struct PageInvitation(pub(crate) Invitation);

#[wasm_bindgen]
impl PageInvitation {
    /// `relay` is for a code.
    #[wasm_bindgen(constructor)]
    pub fn new(text: &str, relay: Option<String>) -> Result<Self, String> {
        let parsed =
            Invitation::parse(text, relay.as_deref()).and_then(|found| found.ok_or(Failure::BadLink));
        parsed.map(Self).map_err(|failure| describe(&failure))
    }

    /// The invitation of the host who has this secret of 32 bytes.
    #[wasm_bindgen(js_name = ofHost)]
    pub fn of_host(relay: &str, secret: &[u8]) -> Result<Self, JsError> {
        Ok(Self(Invitation::of_host(relay, &HostSecret(secret.try_into()?))))
    }

    /// From now on, only the host with this key is accepted.
    pub fn pin(&mut self, key: &[u8]) -> Result<(), JsError> {
        self.0.pin = Some(key.try_into()?);
        Ok(())
    }

    #[wasm_bindgen(getter)]
    pub fn relay(&self) -> String {
        self.0.relay.clone()
    }

    #[wasm_bindgen(getter)]
    pub fn code(&self) -> String {
        self.0.code.to_string()
    }

    #[wasm_bindgen(getter)]
    pub fn link(&self) -> String {
        self.0.to_string()
    }
}

/// The private key with which the host who has this secret comes back as a guest.
#[wasm_bindgen(js_name = firstHostKey)]
pub fn first_host_key(secret: &[u8]) -> Result<Vec<u8>, JsError> {
    Ok(HostSecret(secret.try_into()?).first_host_key().into())
}
