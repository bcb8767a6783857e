//! Starts a relay: binds its ports, and serves them on one thread.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use gaggle_transport::{NetworkThread, bind_tcp, bind_tcp_and_udp, bind_udp, http_server};
use tokio::sync::Semaphore;

use crate::RelayConfig;
use crate::credentials::Credentials;
use crate::http::RelayHandler;
use crate::state::{SharedState, State};
use crate::turn::TurnServer;

const SWEEP_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
pub enum RelayError {
    #[error("cannot listen on {address}: {cause}")]
    Bind { address: SocketAddr, cause: io::Error },
    #[error("cannot start the relay: {0}")]
    Start(#[from] io::Error),
}

/// It runs until it is dropped.
pub struct Relay {
    pub address: SocketAddr,
    /// Where players reach its STUN and TURN.
    pub udp_address: Option<SocketAddr>,
    _network: NetworkThread,
}

impl Relay {
    pub fn start(config: RelayConfig) -> Result<Self, RelayError> {
        let RelayConfig { address, certificates, is_proxied, udp, external_turn, limits, resources } = config;
        let network = NetworkThread::start()?;
        let runtime_guard = network.runtime().enter();
        let failed = |address| move |cause| RelayError::Bind { address, cause };
        let (tcp, udp_socket) = match udp.as_ref().map(|udp| udp.address) {
            Some(None) => {
                bind_tcp_and_udp(address).map(|(tcp, udp)| (tcp, Some(udp))).map_err(failed(address))?
            }
            other => {
                let udp = other.flatten().map(|address| bind_udp(address).map_err(failed(address)));
                (bind_tcp(address).map_err(failed(address))?, udp.transpose()?)
            }
        };
        let udp = udp_socket.zip(udp);
        let udp_address = match &udp {
            Some((socket, config)) => Some((config.public_ip, socket.local_addr()?.port()).into()),
            None => None,
        };

        let state =
            Arc::new(SharedState::new(State::new(limits, Credentials::new(udp_address, external_turn))));
        let turn = udp.map(|(socket, config)| TurnServer::new(socket, config, state.clone())).transpose()?;
        let upload_space = Semaphore::new(limits.cache_bytes / 1024);
        let handler = Arc::new(RelayHandler { state: state.clone(), resources, is_proxied, upload_space });
        let address = tcp.local_addr()?;
        tokio::spawn(http_server::serve(tcp, certificates.as_ref(), Arc::default(), handler));
        if let Some(turn) = turn.clone() {
            // A datagram that makes the library panic must not end STUN and TURN for everyone.
            tokio::spawn(async move {
                while tokio::spawn(turn.clone().serve()).await.is_err_and(|error| error.is_panic()) {}
            });
        }
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(SWEEP_INTERVAL).await;
                state.lock().sweep(state.now());
                if let Some(turn) = &turn {
                    turn.sweep();
                }
            }
        });
        drop(runtime_guard);
        Ok(Self { address, udp_address, _network: network })
    }
}
