//! A client's downloads, uploads and WebSockets, to one game's server or to a relay.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::client::conn::http1;
use hyper::http::request;
use hyper::upgrade::Upgraded;
use hyper::{Method, Request, Response, StatusCode, header};
use hyper_util::rt::TokioIo;
use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use url::Url;

use super::{DialError, locked, trust, with_timeout};
use crate::limits;
use crate::network::tune_tcp;
use crate::resource::{GZIP, gunzip};

/// The answer to an upload comes only once all of it has been sent.
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(600);

type Sender = http1::SendRequest<Full<Bytes>>;

pub struct HttpClient {
    /// An HTTP URL that ends with `/`.
    base: Url,
    tls: Option<Arc<ClientConfig>>,
    /// Connections that can take another request.
    idle: Mutex<Vec<Sender>>,
    /// Which of the host's addresses last answered, and this machine's address on that connection.
    reached: Mutex<Option<[SocketAddr; 2]>>,
}

impl HttpClient {
    /// It uses TLS for an `https` URL, and checks the server against the system's root certificates.
    pub fn new(base: &str) -> Result<Self, DialError> {
        let base = Url::parse(base).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        let base =
            base.ok_or_else(|| DialError::broken("its address must start with http:// or https://"))?;
        let tls = if base.scheme() == "https" { Some(trust::config(None)?) } else { None };
        Ok(Self::with_tls(base, tls))
    }

    pub(super) fn with_tls(base: Url, tls: Option<ClientConfig>) -> Self {
        Self { base, tls: tls.map(Arc::new), idle: Mutex::default(), reached: Mutex::default() }
    }

    pub fn server_address(&self) -> Option<SocketAddr> {
        locked(&self.reached).map(|[server, _]| server)
    }

    pub fn own_address(&self) -> Option<SocketAddr> {
        locked(&self.reached).map(|[_, own]| own)
    }

    /// The host and the port.
    pub(super) fn authority(&self) -> String {
        format!("{}:{}", self.host(), self.base.port_or_known_default().expect("HTTP has a default port"))
    }

    /// The host as a URL writes it, with brackets around an IPv6 address.
    fn host(&self) -> &str {
        self.base.host_str().expect("an HTTP URL has a host")
    }

    /// Fails if the body is larger than `max_bytes`.
    pub async fn get(&self, name: &str, token: Option<&str>, max_bytes: usize) -> Result<Vec<u8>, DialError> {
        let request = || self.request(Method::GET, name, token).header(header::ACCEPT_ENCODING, GZIP);
        self.exchange(request, Bytes::new(), max_bytes).await
    }

    pub async fn put(&self, name: &str, token: &str, body: Bytes) -> Result<(), DialError> {
        self.exchange(|| self.request(Method::PUT, name, Some(token)), body, 0).await.map(drop)
    }

    async fn exchange(
        &self,
        request: impl Fn() -> request::Builder,
        body: Bytes,
        max_bytes: usize,
    ) -> Result<Vec<u8>, DialError> {
        // The server may have closed an idle connection. If so, open a new one.
        let idle = locked(&self.idle).pop();
        let (sender, mut response) = if let Some(sender) = idle
            && let Ok(answered) = send_request(sender, request(), body.clone()).await
        {
            answered
        } else {
            send_request(self.connect().await?, request(), body).await?
        };
        if response.status() != StatusCode::OK {
            return Err(DialError::of_status(response.status()));
        }
        let mut bytes = Vec::new();
        while let Some(frame) = with_timeout(response.frame()).await? {
            bytes.extend_from_slice(&frame.map_err(DialError::broken)?.into_data().unwrap_or_default());
            if bytes.len() > max_bytes {
                return Err(DialError::TooLarge(max_bytes));
            }
        }
        locked(&self.idle).push(sender);
        if response.headers().get(header::CONTENT_ENCODING).is_some_and(|coding| coding == GZIP) {
            bytes = gunzip(&bytes, max_bytes.saturating_add(1)).map_err(DialError::broken)?;
        }
        if bytes.len() > max_bytes { Err(DialError::TooLarge(max_bytes)) } else { Ok(bytes) }
    }

    /// Opens a WebSocket, and offers these `protocols`.
    pub async fn upgrade(&self, name: &str, protocols: Option<String>) -> Result<Upgraded, DialError> {
        let key = generate_key();
        let mut request = self
            .request(Method::GET, name, None)
            .header(header::CONNECTION, "Upgrade")
            .header(header::UPGRADE, "websocket")
            .header(header::SEC_WEBSOCKET_VERSION, "13")
            .header(header::SEC_WEBSOCKET_KEY, &key);
        if let Some(protocols) = protocols {
            request = request.header(header::SEC_WEBSOCKET_PROTOCOL, protocols);
        }
        let (_, response) = send_request(self.connect().await?, request, Bytes::new()).await?;
        let accept = response.headers().get(header::SEC_WEBSOCKET_ACCEPT);
        if accept.is_none_or(|accept| *accept != derive_accept_key(key.as_bytes())) {
            return Err(DialError::of_status(response.status()));
        }
        with_timeout(hyper::upgrade::on(response)).await?.map_err(DialError::broken)
    }

    fn request(&self, method: Method, name: &str, token: Option<&str>) -> request::Builder {
        let request = Request::builder()
            .method(method)
            .uri(format!("{}{name}", self.base.path()))
            .header(header::HOST, self.base.authority());
        match token {
            Some(token) => request.header(header::AUTHORIZATION, format!("Bearer {token}")),
            None => request,
        }
    }

    async fn connect(&self) -> Result<Sender, DialError> {
        let stream = with_timeout(TcpStream::connect(self.authority())).await?.map_err(DialError::broken)?;
        tune_tcp(&stream).map_err(DialError::broken)?;
        *locked(&self.reached) = stream.peer_addr().ok().zip(stream.local_addr().ok()).map(Into::into);

        let Some(tls) = &self.tls else { return start_http(stream).await };
        let name = ServerName::try_from(self.host().trim_matches(['[', ']']).to_owned());
        let handshake = TlsConnector::from(tls.clone()).connect(name.map_err(DialError::broken)?, stream);
        start_http(with_timeout(handshake).await?.map_err(DialError::of_tls)?).await
    }
}

async fn start_http(
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
) -> Result<Sender, DialError> {
    let (sender, task) = http1::handshake(TokioIo::new(stream)).await.map_err(DialError::broken)?;
    tokio::spawn(task.with_upgrades());
    Ok(sender)
}

async fn send_request(
    mut sender: Sender,
    request: request::Builder,
    body: Bytes,
) -> Result<(Sender, Response<Incoming>), DialError> {
    let patience = if body.is_empty() { limits::TIMEOUT } else { UPLOAD_TIMEOUT };
    let request = request.body(Full::new(body)).map_err(DialError::broken)?;
    with_timeout(sender.ready()).await?.map_err(DialError::broken)?;
    let response = timeout(patience, sender.send_request(request)).await.map_err(|_| DialError::Silent)?;
    Ok((sender, response.map_err(DialError::broken)?))
}
