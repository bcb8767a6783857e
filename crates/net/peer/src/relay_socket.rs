//! A peer's WebSocket to the relay, which is kept alive and opened again whenever it is lost.

use std::time::Duration;

use crate::signal::{ToRelay, VERSION};
use crate::{Network, random_bytes};

const PING_INTERVAL: Duration = Duration::from_millis(500);
const TIMEOUT: Duration = Duration::from_secs(8);
const FIRST_PAUSE: Duration = Duration::from_millis(200);
const MAX_PAUSE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq)]
enum SocketState {
    Paused { until: Duration },
    Connecting,
    Open,
    Closed,
}

pub(crate) struct RelaySocket {
    state: SocketState,
    pause: Duration,
    last_heard: Duration,
    last_ping: Duration,
}

impl RelaySocket {
    pub fn new() -> Self {
        Self {
            state: SocketState::Paused { until: Duration::ZERO },
            pause: FIRST_PAUSE,
            last_heard: Duration::ZERO,
            last_ping: Duration::ZERO,
        }
    }

    /// `greeting` says what this peer wants.
    pub fn opened(&mut self, now: Duration, network: &mut dyn Network, greeting: &ToRelay) {
        self.state = SocketState::Open;
        self.last_heard = now;
        self.send(network, &ToRelay::Version(VERSION));
        self.send(network, greeting);
    }

    pub fn heard(&mut self, now: Duration) {
        self.last_heard = now;
    }

    /// Notes that the relay has accepted this peer.
    pub fn accepted(&mut self) {
        self.pause = FIRST_PAUSE;
    }

    pub fn send(&self, network: &mut dyn Network, message: &ToRelay) {
        if self.state == SocketState::Open {
            network.send_to_relay(&message.to_bytes(), false);
        }
    }

    /// Closes it, and opens it again after a pause. Random jitter keeps all peers from returning to a relay at once.
    pub fn retry(&mut self, now: Duration, network: &mut dyn Network) {
        if matches!(self.state, SocketState::Connecting | SocketState::Open) {
            network.close_relay();
            let [random] = random_bytes();
            self.state = SocketState::Paused { until: now + self.pause * (256 + u32::from(random)) / 512 };
            self.pause = MAX_PAUSE.min(2 * self.pause);
        }
    }

    pub fn close(&mut self, network: &mut dyn Network) {
        network.close_relay();
        self.state = SocketState::Closed;
    }

    pub fn is_closed(&self) -> bool {
        self.state == SocketState::Closed
    }

    /// Returns false if the relay has been silent for too long. A host pings often, since the relay lets a guest take over
    /// from a silent one.
    pub fn advance(&mut self, now: Duration, network: &mut dyn Network, is_host: bool) -> bool {
        match self.state {
            SocketState::Paused { until } if now >= until => {
                self.state = SocketState::Connecting;
                self.last_heard = now;
                network.connect_relay();
            }
            SocketState::Connecting | SocketState::Open if now > self.last_heard + TIMEOUT => return false,
            SocketState::Open if now >= self.last_ping + PING_INTERVAL * if is_host { 1 } else { 4 } => {
                self.last_ping = now;
                self.send(network, &ToRelay::Ping);
            }
            _ => {}
        }
        true
    }
}
