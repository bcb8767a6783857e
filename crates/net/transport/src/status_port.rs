//! A plain HTTP port for monitoring a server, separate from the one that players use.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use bytes::Bytes;
use http_body_util::Full;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, header};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use crate::limits;
use crate::network::{LINGER, NetworkThread};

const MAX_CONNECTIONS: usize = 64;
/// The content type of Prometheus's text format.
const CONTENT_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

/// Takes a path, and returns a status and a text. It must not block.
type Handler = Arc<dyn Fn(&str) -> (u16, String) + Send + Sync>;

/// The port closes when this is dropped.
pub struct StatusPort {
    pub address: SocketAddr,
    _network: NetworkThread,
}

impl StatusPort {
    pub fn open(address: SocketAddr, handler: Handler) -> io::Result<Self> {
        let network = NetworkThread::start()?;
        let listener = network.runtime().block_on(TcpListener::bind(address))?;
        let address = listener.local_addr()?;
        network.runtime().spawn(serve(listener, handler));
        Ok(Self { address, _network: network })
    }
}

async fn serve(listener: TcpListener, handler: Handler) {
    let permits = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(permit) = permits.clone().acquire_owned().await {
        let Ok((stream, _)) = listener.accept().await else {
            sleep(LINGER).await;
            continue;
        };
        let handler = handler.clone();
        let service = service_fn(move |request: Request<_>| {
            let (status, text) = handler(request.uri().path());
            let response = Response::builder()
                .status(status)
                .header(header::CONTENT_TYPE, CONTENT_TYPE)
                .body(Full::<Bytes>::from(text));
            std::future::ready(Ok::<_, Infallible>(response.expect("the status is one of HTTP's")))
        });
        let connection = http1::Builder::new()
            .keep_alive(false)
            .max_buf_size(limits::REQUEST_BYTES)
            .serve_connection(TokioIo::new(stream), service);
        tokio::spawn(async move {
            timeout(limits::TIMEOUT, connection).await.ok();
            drop(permit);
        });
    }
}
