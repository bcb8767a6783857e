//! Where a joined game comes from: a server of its own, or a host behind a relay.

use std::sync::Arc;

use gaggle_assets::{Entry, MAX_MANIFEST_BYTES};
use gaggle_host::{GameLink, MANIFEST, StartError};
use gaggle_peer::{Failure, Invitation};
use gaggle_present::{Socket, SocketEvent};
use gaggle_relay_client::{RelayClient, RelaySocket};
use gaggle_runtime::EngineVersion;
use gaggle_transport::{DialError, Dialer, NativeSocket, Transport};

#[derive(Clone)]
pub(super) enum Origin {
    Server(Arc<Dialer>),
    /// The invitation has the host's key once the host has answered, even if it began as a typed code.
    Relay(Arc<RelayClient>, Invitation),
}

impl Origin {
    /// This sends nothing yet.
    pub fn of(link: GameLink) -> Result<Self, StartError> {
        let server = link.base().to_owned();
        match link {
            GameLink::Direct(link) => match Dialer::new(link) {
                Ok(dialer) => Ok(Self::Server(dialer.into())),
                Err(error) => Err(StartError::Join { server, cause: error.to_string() }),
            },
            GameLink::Relay(invitation) => Ok(Self::Relay(RelayClient::new(&invitation.relay)?, invitation)),
        }
    }

    pub fn link(&self) -> GameLink {
        match self {
            Self::Server(dialer) => GameLink::Direct(dialer.link().clone()),
            Self::Relay(_, invitation) => GameLink::Relay(invitation.clone()),
        }
    }

    pub fn failure(&self, cause: impl ToString) -> StartError {
        StartError::Join { server: self.link().base().into(), cause: cause.to_string() }
    }

    /// Checks that the host has this version of Gaggle, and returns the list of its game's files, as JSON.
    pub fn fetch_manifest(&mut self) -> Result<Vec<u8>, StartError> {
        let expected = match self {
            Self::Server(dialer) => {
                let dialer = dialer.clone();
                let version = dialer
                    .fetch(EngineVersion::RESOURCE, EngineVersion::MAX_BYTES)
                    .map_err(|error| self.failure(error))?;
                self.check_version(&version)?;
                return dialer.fetch(MANIFEST, MAX_MANIFEST_BYTES).map_err(|error| self.failure(error));
            }
            Self::Relay(client, invitation) => {
                let (info, key) = RelaySocket::ask(client.clone(), invitation)?;
                invitation.pin = Some(key);
                self.check_version(&info.engine)?;
                blake3::Hash::from(info.manifest)
            }
        };
        let json = self
            .fetch_by_hash(&expected, MAX_MANIFEST_BYTES)
            .map_err(|error| self.failure(self.explain(error)))?;
        if blake3::hash(&json) == expected { Ok(json) } else { Err(Failure::WrongHost.into()) }
    }

    fn check_version(&self, json: &[u8]) -> Result<(), StartError> {
        EngineVersion::check_server_version(json)
            .map_err(|cause| StartError::Version { server: self.link().base().into(), cause })
    }

    /// The caller checks the file's hash.
    pub fn fetch_file(&self, entry: &Entry) -> Result<Vec<u8>, DialError> {
        self.fetch_by_hash(&entry.hash, entry.size)
    }

    fn fetch_by_hash(&self, hash: &blake3::Hash, max_bytes: usize) -> Result<Vec<u8>, DialError> {
        match self {
            Self::Server(dialer) => dialer.fetch(&hash.to_string(), max_bytes),
            Self::Relay(client, invitation) => client.fetch(invitation.code, hash, max_bytes),
        }
    }

    pub fn explain(&self, error: DialError) -> String {
        match (self, error) {
            (Self::Relay(..), DialError::Status(status)) if status.as_u16() == 429 => {
                Failure::OverQuota.to_string()
            }
            (Self::Relay(..), DialError::Status(_)) => {
                "the host has not sent it to the relay; try again".into()
            }
            (_, error) => error.to_string(),
        }
    }
}

pub enum RemoteSocket {
    Server(NativeSocket),
    Relay(RelaySocket),
}

impl RemoteSocket {
    /// What carries the packets at the moment: `quic`, `webrtc` or `websocket`.
    pub fn transport_name(&self) -> Option<&'static str> {
        match self {
            Self::Server(socket) => socket.transport().map(|transport| match transport {
                Transport::Quic => "quic",
                Transport::WebSocket => "websocket",
            }),
            Self::Relay(socket) => Some(if socket.uses_path() { "webrtc" } else { "websocket" }),
        }
    }

    fn inner(&mut self) -> &mut dyn Socket {
        match self {
            Self::Server(socket) => socket,
            Self::Relay(socket) => socket,
        }
    }
}

impl Socket for RemoteSocket {
    fn dial(&mut self, address: Option<&str>) {
        self.inner().dial(address);
    }

    fn hang_up(&mut self) {
        self.inner().hang_up();
    }

    fn poll(&mut self) -> Option<SocketEvent> {
        self.inner().poll()
    }

    fn send(&mut self, packet: &[u8]) {
        self.inner().send(packet);
    }
}
