//! The page's connection to a server, which `page/socket.js` implements.

use std::time::Duration;

use gaggle_present::{Socket, SocketEvent};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    pub type PageSocket;

    #[wasm_bindgen(method, js_name = dial)]
    fn js_dial(this: &PageSocket, address: Option<&str>);
    #[wasm_bindgen(method, js_name = hangUp)]
    fn js_hang_up(this: &PageSocket);
    #[wasm_bindgen(method, js_name = poll)]
    fn js_poll(this: &PageSocket) -> Option<PageSocketEvent>;
    #[wasm_bindgen(method, js_name = send)]
    fn js_send(this: &PageSocket, packet: &[u8]);

    type PageSocketEvent;

    #[wasm_bindgen(method, getter)]
    fn kind(this: &PageSocketEvent) -> PageSocketEventKind;
    #[wasm_bindgen(method, getter)]
    fn text(this: &PageSocketEvent) -> String;
    #[wasm_bindgen(method, getter)]
    fn bytes(this: &PageSocketEvent) -> Vec<u8>;
    #[wasm_bindgen(method, getter)]
    fn arrived(this: &PageSocketEvent) -> f64;
}

#[wasm_bindgen]
enum PageSocketEventKind {
    Failed = "failed",
    Ended = "ended",
    Opened = "opened",
    Packet = "packet",
    Closed = "closed",
}

impl Socket for PageSocket {
    fn dial(&mut self, address: Option<&str>) {
        self.js_dial(address);
    }

    fn hang_up(&mut self) {
        self.js_hang_up();
    }

    fn poll(&mut self) -> Option<SocketEvent> {
        let event = self.js_poll()?;
        Some(match event.kind() {
            PageSocketEventKind::Packet => {
                SocketEvent::Packet { arrived: from_ms(event.arrived()), bytes: event.bytes() }
            }
            PageSocketEventKind::Opened => SocketEvent::Opened,
            PageSocketEventKind::Closed => {
                SocketEvent::Closed(Some(event.text()).filter(|reason| !reason.is_empty()))
            }
            PageSocketEventKind::Ended => SocketEvent::Failed { cause: event.text(), is_final: true },
            // A browser does not say why a connection to a server failed, so it is always worth retrying.
            _ => SocketEvent::Failed { cause: event.text(), is_final: false },
        })
    }

    fn send(&mut self, packet: &[u8]) {
        self.js_send(packet);
    }
}

pub fn from_ms(ms: f64) -> Duration {
    Duration::from_secs_f64(ms / 1000.0)
}
