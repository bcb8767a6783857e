//! The page's WebSocket and WebRTC connections, which `page/network.js` implements.

use gaggle_peer::{Network, PathConfig, PathId, PathSignal};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type PageNetwork;

    #[wasm_bindgen(method, js_name = connectRelay)]
    fn js_connect_relay(this: &PageNetwork);
    #[wasm_bindgen(method, js_name = closeRelay)]
    fn js_close_relay(this: &PageNetwork);
    #[wasm_bindgen(method, js_name = sendToRelay)]
    fn js_send_to_relay(this: &PageNetwork, message: &[u8], may_be_lost: bool);
    /// Each server is three strings: its URL, the user name and the credential.
    #[wasm_bindgen(method, js_name = openPath)]
    fn js_open_path(
        this: &PageNetwork,
        path: PathId,
        servers: Vec<String>,
        makes_offer: bool,
        is_relay_only: bool,
    );
    #[wasm_bindgen(method, js_name = signalPath)]
    fn js_signal_path(this: &PageNetwork, path: PathId, is_description: bool, text: &str);
    #[wasm_bindgen(method, js_name = sendOnPath)]
    fn js_send_on_path(this: &PageNetwork, path: PathId, packet: &[u8]);
    #[wasm_bindgen(method, js_name = closePath)]
    fn js_close_path(this: &PageNetwork, path: PathId);

    /// Queues one of the peer's events for the page. What the other arguments mean depends on `kind`.
    #[wasm_bindgen(method)]
    pub fn emit(this: &PageNetwork, kind: &str, connection: u32, text: &str, bytes: &[u8]);
}

impl Network for PageNetwork {
    fn connect_relay(&mut self) {
        self.js_connect_relay();
    }

    fn close_relay(&mut self) {
        self.js_close_relay();
    }

    fn send_to_relay(&mut self, message: &[u8], may_be_lost: bool) {
        self.js_send_to_relay(message, may_be_lost);
    }

    fn open_path(&mut self, path: PathId, config: PathConfig) {
        let mut servers = Vec::new();
        for server in config.servers {
            if config.uses_turn || server.url.starts_with("stun") {
                servers.extend([server.url, server.username, server.credential]);
            }
        }
        self.js_open_path(path, servers, config.makes_offer, config.is_relay_only);
    }

    fn signal_path(&mut self, path: PathId, signal: PathSignal) {
        let (PathSignal::Description(text) | PathSignal::Candidate(text)) = &signal;
        self.js_signal_path(path, matches!(signal, PathSignal::Description(_)), text);
    }

    fn send_on_path(&mut self, path: PathId, packet: &[u8]) {
        self.js_send_on_path(path, packet);
    }

    fn close_path(&mut self, path: PathId) {
        self.js_close_path(path);
    }
}
