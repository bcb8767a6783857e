//! The client's side. Everything that it sends is encrypted, and goes to a server that has been verified.

mod error;
mod http_client;
mod trust;
mod webtransport;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rustls::ClientConfig;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

pub use self::error::DialError;
pub use self::http_client::HttpClient;
use crate::connection::Side;
use crate::listener::PLAY_PATH;
use crate::network::{NetworkThread, OpenConnections};
use crate::{Connection, JoinLink, Transport, limits, websocket};

/// How long QUIC is tried alone, before a WebSocket races it.
const HEAD_START: Duration = Duration::from_millis(1500);

/// Connects to a server, or to others of its fleet, any number of times and from any thread.
pub struct Dialer {
    route: Arc<Route>,
    /// The route of the last successful connection. Resources are fetched from there.
    latest: Arc<Mutex<Arc<Route>>>,
    network: NetworkThread,
}

/// How to reach one server. The dialer's tasks share it.
struct Route {
    link: JoinLink,
    tls: ClientConfig,
    http: HttpClient,
    open: OpenConnections,
}

/// A connection attempt that is in progress.
pub struct PendingDial(oneshot::Receiver<Result<Connection, DialError>>);

impl PendingDial {
    /// Returns the outcome once, when it is ready. It does not block.
    pub fn poll(&mut self) -> Option<Result<Connection, DialError>> {
        match self.0.try_recv() {
            Ok(outcome) => Some(outcome),
            Err(oneshot::error::TryRecvError::Empty) => None,
            Err(closed) => Some(Err(DialError::broken(closed))),
        }
    }
}

impl Dialer {
    /// This sends nothing yet.
    pub fn new(link: JoinLink) -> Result<Self, DialError> {
        let tls = trust::config(link.pin)?;
        let network = NetworkThread::start().map_err(DialError::Thread)?;
        let route = Route::new(link, tls, network.open.clone());
        Ok(Self { latest: Arc::new(route.clone().into()), route, network })
    }

    pub fn link(&self) -> &JoinLink {
        &self.route.link
    }

    /// Downloads one of the server's resources, and blocks until it is done. Fails if it is larger than
    /// `max_bytes`.
    pub fn fetch(&self, name: &str, max_bytes: usize) -> Result<Vec<u8>, DialError> {
        let route = locked(&self.latest).clone();
        let name = name.to_owned();
        let secret = route.link.secret.map(|secret| secret.to_text());
        let download = async move { route.http.get(&name, secret.as_deref(), max_bytes).await };
        let task = self.network.runtime().spawn(download);
        self.network.runtime().block_on(task).map_err(DialError::broken)?
    }

    /// Without a `transport` it uses QUIC, or a WebSocket if UDP does not get through. Without an `address`
    /// it connects to the link's server.
    pub fn dial(&self, transport: Option<Transport>, address: Option<&str>) -> PendingDial {
        let own_route = self.route.clone();
        let latest = self.latest.clone();
        let (sender, outcome) = oneshot::channel();
        let other = address.map(|address| own_route.link.at(address));
        self.network.runtime().spawn(async move {
            let route = match other {
                None => own_route,
                Some(Ok(link)) => Route::new(link, own_route.tls.clone(), own_route.open.clone()),
                Some(Err(cause)) => {
                    sender.send(Err(DialError::broken(cause))).ok();
                    return;
                }
            };
            let connection = match transport {
                Some(Transport::Quic) => route.dial_quic().await,
                Some(Transport::WebSocket) => route.dial_websocket().await,
                None => route.dial_either().await,
            };
            if connection.is_ok() {
                *locked(&latest) = route;
            }
            sender.send(connection).ok();
        });
        PendingDial(outcome)
    }
}

impl Route {
    fn new(link: JoinLink, tls: ClientConfig, open: OpenConnections) -> Arc<Self> {
        let http = HttpClient::with_tls(link.base().clone(), Some(tls.clone()));
        Arc::new(Self { link, tls, http, open })
    }

    async fn dial_websocket(&self) -> Result<Connection, DialError> {
        let secret =
            self.link.secret.map(|secret| format!(", {}{}", websocket::SECRET_PREFIX, secret.to_text()));
        let protocols = format!("{}{}", websocket::PROTOCOL, secret.unwrap_or_default());
        let stream = self.http.upgrade(PLAY_PATH, Some(protocols)).await?;
        let (connection, task) = websocket::open(stream, Side::Client, &self.open);
        tokio::spawn(task);
        Ok(connection)
    }

    async fn dial_either(&self) -> Result<Connection, DialError> {
        let (quic_running, quic_failed) = oneshot::channel::<()>();
        let quic = async {
            let _quic_running = quic_running;
            self.dial_quic().await
        };
        let websocket = async {
            tokio::select! {
                () = sleep(HEAD_START) => {}
                _ = quic_failed => {}
            }
            self.dial_websocket().await
        };
        tokio::select! {
            biased;
            Ok(connection) = quic => Ok(connection),
            // A WebSocket's error says more than a UDP timeout does.
            outcome = websocket => outcome,
        }
    }
}

async fn with_timeout<T>(step: impl Future<Output = T>) -> Result<T, DialError> {
    timeout(limits::TIMEOUT, step).await.map_err(|_| DialError::Silent)
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
