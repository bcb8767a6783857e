//! An HTTP server on the loopback address.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;

use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

pub struct Mock {
    pub host: String,
    pub certificate: Option<Vec<u8>>,
    connections: Arc<Mutex<Vec<String>>>,
}

impl Mock {
    /// `handler` is given a request's whole text, and writes the response.
    pub fn http(handler: impl Fn(&str, &mut dyn Write) -> io::Result<()> + Send + Sync + 'static) -> Self {
        Self::start(None, handler)
    }

    pub fn https(handler: impl Fn(&str, &mut dyn Write) -> io::Result<()> + Send + Sync + 'static) -> Self {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
        let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
        #[expect(deprecated, reason = "the client uses ring too")]
        let config = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![made.cert.der().clone()], key.into())
            .unwrap();
        Self { certificate: Some(made.cert.der().to_vec()), ..Self::start(Some(Arc::new(config)), handler) }
    }

    fn start(
        tls: Option<Arc<ServerConfig>>,
        handler: impl Fn(&str, &mut dyn Write) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let host = listener.local_addr().unwrap().to_string();
        let connections = Arc::new(Mutex::new(Vec::new()));
        let (log, handler) = (connections.clone(), Arc::new(handler));
        thread::spawn(move || {
            for (index, stream) in listener.incoming().flatten().enumerate() {
                log.lock().unwrap().push(String::new());
                let (log, handler, tls) = (log.clone(), handler.clone(), tls.clone());
                thread::spawn(move || {
                    let mut stream: Box<dyn Stream> = match tls {
                        Some(tls) => Box::new(StreamOwned::new(ServerConnection::new(tls).unwrap(), stream)),
                        None => Box::new(stream),
                    };
                    let request = read_request(&mut stream)?;
                    log.lock().unwrap()[index] = request.clone();
                    handler(&request, &mut stream)?;
                    stream.flush()
                });
            }
        });
        Self { host, certificate: None, connections }
    }

    pub fn url(&self, path: &str) -> String {
        let scheme = if self.certificate.is_some() { "https" } else { "http" };
        format!("{scheme}://{}{path}", self.host)
    }

    /// One for each connection, which is empty if no request came through it.
    pub fn requests(&self) -> Vec<String> {
        self.connections.lock().unwrap().clone()
    }
}

trait Stream: Read + Write {}
impl<T: Read + Write> Stream for T {}

fn read_request(stream: impl Read) -> io::Result<String> {
    let (mut reader, mut request) = (BufReader::new(stream), String::new());
    while !request.ends_with("\r\n\r\n") && reader.read_line(&mut request)? > 0 {}
    let length = request.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    reader.take(length.unwrap_or(0)).read_to_string(&mut request)?;
    Ok(request)
}

/// Each of `headers` ends in a line break.
pub fn respond(out: &mut dyn Write, status: u16, headers: &str, body: impl AsRef<[u8]>) -> io::Result<()> {
    let length = body.as_ref().len();
    let head =
        format!("HTTP/1.1 {status} X\r\n{headers}connection: close\r\ncontent-length: {length}\r\n\r\n");
    out.write_all(&[head.as_bytes(), body.as_ref()].concat())
}

pub fn redirect(out: &mut dyn Write, status: u16, location: &str) -> io::Result<()> {
    respond(out, status, &format!("location: {location}\r\n"), "")
}

pub fn echo(request: &str, out: &mut dyn Write) -> io::Result<()> {
    respond(out, 200, "", request)
}

/// The path and the query.
pub fn target(request: &str) -> &str {
    request.split(' ').nth(1).unwrap()
}
