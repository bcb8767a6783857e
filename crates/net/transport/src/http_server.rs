//! Serves HTTP/1.1 on a TCP port, with or without TLS. A game's server and a relay each give it their own handler.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::header::{self, HeaderName, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutStream;
use tokio_rustls::TlsAcceptor;

use crate::listener::{ConnectionLimiter, ConnectionPermit};
use crate::network::tune_tcp;
use crate::resource::GZIP;
use crate::{Certificates, Resource, limits};

/// The first byte of a TLS handshake, with which no HTTP request starts.
const TLS_HANDSHAKE: u8 = 0x16;
/// How long to wait after a failure to accept, as when there are no file descriptors left.
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(100);

pub type Response = hyper::Response<Full<Bytes>>;

pub trait HttpHandler: Send + Sync + 'static {
    /// Whether connections come from a proxy or a tunnel, so that their addresses say nothing of who made them.
    fn is_proxied(&self) -> bool;

    fn respond(
        self: Arc<Self>,
        request: Request<Incoming>,
        client: Arc<HttpPeer>,
    ) -> impl Future<Output = Response> + Send;
}

/// The other end of a TCP connection, which counts against the limits for as long as this is held.
pub struct HttpPeer {
    pub address: SocketAddr,
    _permit: ConnectionPermit,
}

/// Without `certificates` it serves only plain HTTP.
pub fn serve<H: HttpHandler>(
    listener: TcpListener,
    certificates: Option<&Certificates>,
    limiter: Arc<ConnectionLimiter>,
    handler: Arc<H>,
) -> impl Future<Output = ()> + use<H> {
    let tls = certificates.map(|certificates| TlsAcceptor::from(Arc::new(certificates.tls(b"http/1.1"))));
    async move {
        loop {
            let Ok((stream, address)) = listener.accept().await else {
                sleep(ACCEPT_RETRY_DELAY).await;
                continue;
            };
            if let Some(permit) =
                limiter.acquire((!handler.is_proxied()).then(|| address.ip().to_canonical()))
            {
                let peer = Arc::new(HttpPeer { address, _permit: permit });
                tokio::spawn(run(stream, tls.clone(), peer, handler.clone()));
            }
        }
    }
}

async fn run(
    stream: TcpStream,
    tls: Option<TlsAcceptor>,
    peer: Arc<HttpPeer>,
    handler: Arc<impl HttpHandler>,
) -> io::Result<()> {
    tune_tcp(&stream)?;
    let mut first = [0];
    timeout(limits::TIMEOUT, stream.peek(&mut first)).await??;
    let mut stream = TimeoutStream::new(stream);
    stream.set_write_timeout(Some(limits::TIMEOUT));
    let stream = Box::pin(stream);
    match tls.filter(|_| first == [TLS_HANDSHAKE]) {
        Some(tls) => serve_http(timeout(limits::TIMEOUT, tls.accept(stream)).await??, peer, handler).await,
        None => serve_http(stream, peer, handler).await,
    }
}

async fn serve_http(
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    peer: Arc<HttpPeer>,
    handler: Arc<impl HttpHandler>,
) -> io::Result<()> {
    let service = service_fn(move |request| {
        let response = handler.clone().respond(request, peer.clone());
        async { Ok::<_, Infallible>(response.await) }
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(limits::TIMEOUT).max_buf_size(limits::REQUEST_BYTES);
    http.serve_connection(TokioIo::new(stream), service).with_upgrades().await.map_err(io::Error::other)
}

/// It is empty if the header is missing.
pub fn header_text<B>(request: &Request<B>, name: HeaderName) -> &str {
    request.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

pub fn bearer_token<B>(request: &Request<B>) -> Option<&str> {
    header_text(request, header::AUTHORIZATION).strip_prefix("Bearer ")
}

pub fn last_segment(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// The names by which a path may ask for a resource: its last segment and its last two, so that any prefix works.
pub fn resource_names(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').take(2).map(|(at, _)| &path[at + 1..])
}

/// Answers the CORS preflight that a browser makes before it sends a secret to another origin.
pub fn preflight_response(methods: &'static str) -> Response {
    let mut response = Response::default();
    set_header(&mut response, header::ACCESS_CONTROL_ALLOW_METHODS, methods);
    set_header(&mut response, header::ACCESS_CONTROL_ALLOW_HEADERS, "authorization");
    set_header(&mut response, header::ACCESS_CONTROL_MAX_AGE, "86400");
    response
}

pub fn resource_response<B>(resource: &Resource, request: &Request<B>) -> Response {
    let takes_gzip =
        header_text(request, header::ACCEPT_ENCODING).split(',').any(|coding| coding.trim() == GZIP);
    let gzipped = resource.gzipped.as_ref().filter(|_| takes_gzip);
    let mut response = Response::new(gzipped.unwrap_or(&resource.body).clone().into());
    if gzipped.is_some() {
        set_header(&mut response, header::CONTENT_ENCODING, GZIP);
    }
    set_header(&mut response, header::VARY, "accept-encoding");
    let caching = if resource.is_immutable { "private, max-age=31536000, immutable" } else { "no-store" };
    set_header(&mut response, header::CACHE_CONTROL, caching);
    set_header(&mut response, header::CONTENT_TYPE, resource.content_type);
    set_header(&mut response, header::X_CONTENT_TYPE_OPTIONS, "nosniff");
    response
}

/// Takes a browser that has opened a wrong path to the page. If a chat program has escaped the link's `#`, it gets the
/// fragment back. It gives `None` for any other request.
pub fn redirect_to_page<B>(request: &Request<B>) -> Option<Response> {
    if !header_text(request, header::ACCEPT).contains("text/html") || request.uri().path().ends_with('/') {
        return None;
    }
    let fragment = last_segment(request.uri().path()).split_once("%23").map(|(_, rest)| rest);
    let fragment = fragment.map(|rest| format!("#{}", rest.replace("%2C", ",").replace("%3D", "=")));
    let location = HeaderValue::from_str(&format!("./{}", fragment.unwrap_or_default())).ok()?;
    let mut response = error_response(StatusCode::SEE_OTHER, "the game is one step up from this address");
    response.headers_mut().insert(header::LOCATION, location);
    Some(response)
}

/// `advice` is a sentence for whoever sees the response.
pub fn error_response(status: StatusCode, advice: &str) -> Response {
    let mut response = Response::new(format!("{status}: {advice}\n").into());
    *response.status_mut() = status;
    set_header(&mut response, header::CONTENT_TYPE, "text/plain; charset=utf-8");
    set_header(&mut response, header::CONNECTION, "close");
    response
}

pub fn set_header(response: &mut Response, name: HeaderName, value: &'static str) {
    response.headers_mut().insert(name, HeaderValue::from_static(value));
}
