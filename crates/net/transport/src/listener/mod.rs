//! The server's side: one port number, for UDP and for TCP.

mod certificates;
mod http;
mod limiter;
mod sockets;
mod webtransport;

use std::collections::HashMap;
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::sync::{Arc, PoisonError, RwLock, mpsc};

use tokio::task::JoinHandle;

pub use self::certificates::{Certificates, new_server_key};
pub use self::limiter::{ConnectionLimiter, ConnectionPermit, origin_of};
pub use self::sockets::{bind_tcp, bind_tcp_and_udp, bind_udp, local_network_address};
use crate::network::{NetworkThread, OpenConnections};
use crate::{Connection, Resource, Secret, http_server, limits};

/// The last part of the path at which a connection is opened, over either transport.
pub(crate) const PLAY_PATH: &str = "play";

#[derive(Debug, thiserror::Error)]
pub enum ListenError {
    #[error("cannot listen on {address}: {cause}")]
    Bind { address: SocketAddr, cause: io::Error },
    #[error("cannot start the network's thread: {0}")]
    Thread(io::Error),
    #[error("{0}")]
    Unreadable(String),
    #[error("cannot read {} as PEM: {cause}", path.display())]
    Pem { path: PathBuf, cause: String },
    #[error("the certificate cannot be used with that key: {0}")]
    Certificate(rustls::Error),
    #[error("the server's key cannot be used: {0}")]
    Key(#[from] rcgen::Error),
}

/// What a [`Listener`] serves, where, and to whom.
pub struct ListenerConfig {
    /// Port 0 picks one that is free for both UDP and TCP.
    pub address: SocketAddr,
    pub certificates: Certificates,
    pub secret: Option<Secret>,
    /// Connections come from a proxy or a tunnel, so their addresses say nothing of who made them.
    pub is_proxied: bool,
    /// The resources by the last one or two segments of their paths, so that any prefix works. The page is
    /// `""`.
    pub resources: HashMap<String, Resource>,
}

pub struct Listener {
    address: SocketAddr,
    accepted: mpsc::Receiver<(Connection, Option<IpAddr>)>,
    state: Arc<ListenerState>,
    tasks: [JoinHandle<()>; 2],
    _network: NetworkThread,
}

/// The state that the tasks of one listener share.
struct ListenerState {
    settings: ListenerConfig,
    /// The resources of the settings, or those that have replaced them.
    resources: RwLock<HashMap<String, Resource>>,
    limiter: Arc<ConnectionLimiter>,
    accepted: mpsc::SyncSender<(Connection, Option<IpAddr>)>,
    open: OpenConnections,
}

impl Listener {
    pub fn open(mut settings: ListenerConfig) -> Result<Self, ListenError> {
        let network = NetworkThread::start().map_err(ListenError::Thread)?;
        let bind_error = |cause| ListenError::Bind { address: settings.address, cause };
        let (address, tcp, endpoint) = {
            let _runtime_guard = network.runtime().enter();
            let (tcp, udp) = bind_tcp_and_udp(settings.address).map_err(bind_error)?;
            let endpoint = webtransport::endpoint(udp, &settings.certificates).map_err(bind_error)?;
            (tcp.local_addr().map_err(bind_error)?, tcp, endpoint)
        };
        let (sender, accepted) = mpsc::sync_channel(limits::CONNECTIONS);
        let resources = std::mem::take(&mut settings.resources).into();
        let state = Arc::new(ListenerState {
            settings,
            resources,
            limiter: Arc::default(),
            accepted: sender,
            open: network.open.clone(),
        });
        let tasks = [
            network.runtime().spawn(http_server::serve(
                tcp,
                Some(&state.settings.certificates),
                state.limiter.clone(),
                state.clone(),
            )),
            network.runtime().spawn(webtransport::serve(endpoint, state.clone())),
        ];
        Ok(Self { address, accepted, state, tasks, _network: network })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn serve(&self, resources: HashMap<String, Resource>) {
        *self.state.resources.write().unwrap_or_else(PoisonError::into_inner) = resources;
    }

    /// The next connection that has presented the secret, with its address if that is known. It does not
    /// block.
    pub fn accept(&self) -> Option<(Connection, Option<IpAddr>)> {
        self.accepted.try_recv().ok()
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        for task in &self.tasks {
            task.abort();
        }
        while self.accepted.try_recv().is_ok() {}
    }
}

impl ListenerState {
    fn is_secret_valid(&self, offered: Option<&str>) -> bool {
        self.settings.secret.is_none_or(|secret| secret.matches(offered.unwrap_or_default()))
    }

    fn address_of(&self, peer: SocketAddr) -> Option<IpAddr> {
        (!self.settings.is_proxied).then(|| peer.ip().to_canonical())
    }

    fn queue_connection(&self, connection: Connection, peer: SocketAddr) {
        self.accepted.try_send((connection, self.address_of(peer))).ok();
    }
}
