//! Opens a client's WebTransport session.

use std::future::ready;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::pin::Pin;

use tokio::net::lookup_host;
use wtransport::config::{DnsLookupFuture, DnsResolver};
use wtransport::error::ConnectingError;
use wtransport::tls::WEBTRANSPORT_ALPN;
use wtransport::{ClientConfig, Endpoint};

use super::{DialError, Route, with_timeout};
use crate::connection::Side;
use crate::listener::PLAY_PATH;
use crate::{Connection, quic};

impl Route {
    pub async fn dial_quic(&self) -> Result<Connection, DialError> {
        let server = self.server_address().await?;
        let socket = UdpSocket::bind((own_address(server.ip()), 0)).map_err(DialError::broken)?;
        let mut tls = self.tls.clone();
        tls.alpn_protocols = vec![WEBTRANSPORT_ALPN.to_vec()];
        let builder = ClientConfig::builder().with_bind_socket(socket);
        let config =
            builder.with_custom_tls_and_transport(tls, quic::config()).dns_resolver(Resolved(server));
        let endpoint = Endpoint::client(config.build()).map_err(DialError::broken)?;

        let query =
            self.link.secret.map(|secret| format!("?secret={}", secret.to_text())).unwrap_or_default();
        let url = format!("https://{}{}{PLAY_PATH}{query}", self.http.authority(), self.link.base().path());
        let session = match with_timeout(endpoint.connect(url)).await {
            Ok(Ok(session)) => session,
            Ok(Err(ConnectingError::SessionRejected)) => return Err(DialError::WrongSecret),
            Ok(Err(error)) => return Err(DialError::broken(error)),
            Err(_) => return Err(DialError::SilentOverUdp),
        };
        let (connection, task) = quic::open(session, Side::Client, &self.open);
        tokio::spawn(task);
        Ok(connection)
    }

    /// Prefers the address that answered over TCP. A name may have unreachable addresses, and over UDP only a
    /// timeout would show that.
    async fn server_address(&self) -> Result<SocketAddr, DialError> {
        if let Some(address) = self.http.server_address() {
            return Ok(address);
        }
        let mut addresses =
            with_timeout(lookup_host(self.http.authority())).await?.map_err(DialError::broken)?;
        addresses.next().ok_or_else(|| DialError::broken("the server's name has no address"))
    }
}

fn own_address(server: IpAddr) -> IpAddr {
    match server {
        _ if server.is_loopback() => server,
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    }
}

#[derive(Debug)]
struct Resolved(SocketAddr);

impl DnsResolver for Resolved {
    fn resolve(&self, _: &str) -> Pin<Box<dyn DnsLookupFuture>> {
        Box::pin(ready(Ok(Some(self.0))))
    }
}
