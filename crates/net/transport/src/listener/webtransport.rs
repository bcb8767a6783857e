//! The UDP port: accepts WebTransport sessions.

use std::io;
use std::net::UdpSocket;
use std::sync::Arc;

use quinn_proto::RandomConnectionIdGenerator;
use tokio::time::timeout;
use wtransport::endpoint::IncomingSession;
use wtransport::endpoint::endpoint_side::Server;
use wtransport::tls::WEBTRANSPORT_ALPN;
use wtransport::{Endpoint, ServerConfig};

use super::limiter::ConnectionPermit;
use super::{Certificates, ListenerState, PLAY_PATH};
use crate::connection::Side;
use crate::http_server::last_segment;
use crate::{limits, quic};

/// The total buffer for data that arrives before its connection has been accepted.
const WAITING_BYTES: u64 = 8 << 20;

pub fn endpoint(socket: UdpSocket, certificates: &Certificates) -> io::Result<Endpoint<Server>> {
    let builder = ServerConfig::builder().with_bind_socket(socket);
    let mut config =
        builder.with_custom_tls_and_transport(certificates.tls(WEBTRANSPORT_ALPN), quic::config()).build();
    config.quic_config_mut().max_incoming(limits::CONNECTIONS).incoming_buffer_size_total(WAITING_BYTES);
    // The default ids have 24 random bits, and a retry's id is not checked against those in use. On a full
    // server, a joiner's packets would now and then go to another's connection until the joiner gave up.
    config.quic_endpoint_config_mut().cid_generator(|| Box::<RandomConnectionIdGenerator>::default());
    Endpoint::server(config)
}

pub async fn serve(endpoint: Endpoint<Server>, state: Arc<ListenerState>) {
    loop {
        let incoming = endpoint.accept().await;
        // Validate the address first, so that a forged one cannot use up the permits of the real one.
        if !incoming.remote_address_validated() {
            incoming.retry();
        } else if let Some(permit) = state.limiter.acquire(state.address_of(incoming.remote_address())) {
            tokio::spawn(run_session(incoming, state.clone(), permit));
        } else {
            incoming.refuse();
        }
    }
}

async fn run_session(incoming: IncomingSession, state: Arc<ListenerState>, _permit: ConnectionPermit) {
    let peer = incoming.remote_address();
    if let Ok(Some(session)) = timeout(limits::TIMEOUT, handshake(incoming, &state)).await {
        let (connection, task) = quic::open(session, Side::Server, &state.open);
        state.queue_connection(connection, peer);
        task.await;
    }
}

/// The secret is in the query, since a browser cannot set a header here. There is no proxy in between to log
/// it.
async fn handshake(incoming: IncomingSession, state: &ListenerState) -> Option<wtransport::Connection> {
    let request = incoming.await.ok()?;
    let (path, query) = request.path().split_once('?').unwrap_or((request.path(), ""));
    if last_segment(path) != PLAY_PATH {
        request.not_found().await;
    } else if !state.is_secret_valid(query.strip_prefix("secret=")) {
        request.forbidden().await;
    } else {
        return request.accept().await.ok();
    }
    None
}
