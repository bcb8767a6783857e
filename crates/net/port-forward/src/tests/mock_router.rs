//! A router on a loopback address of its own, which speaks NAT-PMP, PCP and UPnP from one table of mappings.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::num::NonZeroU16;
use std::sync::Arc;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream, UdpSocket};
use tokio::runtime::Runtime;
use tokio::sync::watch;

use crate::gateway::Gateway;
use crate::router::Protocol;
use crate::{ForwardError, ForwardedPort};

pub const PUBLIC_IP: Ipv4Addr = Ipv4Addr::new(203, 0, 113, 7);
pub const LOCAL_PORT: u16 = 7777;
const SERVICE: &str = "urn:schemas-upnp-org:service:WANIPConnection:1";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    NatPmp,
    Pcp,
    Upnp,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mapping {
    pub local_port: u16,
    pub seconds: u32,
    pub nonce: Vec<u8>,
}

/// How the router behaves, and what it has mapped.
pub struct State {
    pub speaks: Vec<Method>,
    pub refuses: Vec<(Method, Protocol)>,
    pub external_ip: Ipv4Addr,
    pub max_seconds: u32,
    pub only_permanent: bool,
    /// Sent in place of every answer to a NAT-PMP, PCP or SOAP request.
    pub garbage: Option<Vec<u8>>,
    /// Whether a mapping for the protocol and external port belongs to another machine.
    pub taken: fn(Protocol, u16) -> bool,
    pub mappings: BTreeMap<(Protocol, u16), Mapping>,
    pub http_address: SocketAddr,
}

type Shared = Arc<watch::Sender<State>>;

pub struct MockRouter {
    pub state: Shared,
    gateway: Gateway,
    runtime: Runtime,
}

impl MockRouter {
    pub fn new(speaks: &[Method]) -> Self {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let (state, gateway) = runtime.block_on(async {
            let (ip, pcp) = bind_free_address().await;
            let ssdp = UdpSocket::bind((ip, 0)).await.unwrap();
            let http = TcpListener::bind((ip, 0)).await.unwrap();
            let gateway =
                Gateway { ip, search_address: ssdp.local_addr().unwrap(), client: Ipv4Addr::LOCALHOST };
            let state = Arc::new(watch::Sender::new(State {
                speaks: speaks.to_vec(),
                refuses: Vec::new(),
                external_ip: PUBLIC_IP,
                max_seconds: u32::MAX,
                only_permanent: false,
                garbage: None,
                taken: |_, _| false,
                mappings: BTreeMap::new(),
                http_address: http.local_addr().unwrap(),
            }));
            tokio::spawn(serve_udp(pcp, state.clone(), State::answer_pcp_port));
            tokio::spawn(serve_udp(ssdp, state.clone(), State::answer_search));
            tokio::spawn(serve_http(http, state.clone()));
            (state, gateway)
        });
        Self { state, gateway, runtime }
    }

    pub fn set(&self, change: impl FnOnce(&mut State)) {
        self.state.send_modify(change);
    }

    pub fn open(&self) -> Result<ForwardedPort, ForwardError> {
        ForwardedPort::open_at(self.gateway, NonZeroU16::new(LOCAL_PORT).unwrap())
    }

    pub fn gateway(&self) -> Gateway {
        self.gateway
    }

    /// The protocol, the external port and the lease of each mapping.
    pub fn mappings(&self) -> Vec<(Protocol, u16, u32)> {
        let state = self.state.borrow();
        assert!(state.mappings.values().all(|mapping| mapping.local_port == LOCAL_PORT));
        state.mappings.iter().map(|(&(protocol, port), mapping)| (protocol, port, mapping.seconds)).collect()
    }

    pub fn wait_for(&self, condition: impl FnMut(&State) -> bool) {
        let mut states = self.state.subscribe();
        self.runtime.block_on(async {
            let limit = std::time::Duration::from_secs(30);
            tokio::time::timeout(limit, states.wait_for(condition))
                .await
                .expect("it never happened")
                .unwrap();
        });
    }

    /// Loses the mappings and moves the UPnP service to another port, as a restart does.
    pub fn restart(&self) {
        let http = self.runtime.block_on(TcpListener::bind((self.gateway.ip, 0))).unwrap();
        self.set(|state| {
            state.mappings.clear();
            state.http_address = http.local_addr().unwrap();
        });
        self.runtime.spawn(serve_http(http, self.state.clone()));
    }
}

/// NAT-PMP has a fixed port, so routers that run at once need different addresses.
async fn bind_free_address() -> (Ipv4Addr, UdpSocket) {
    for last in 1..=254 {
        let ip = Ipv4Addr::new(127, 53, 51, last);
        if let Ok(socket) = UdpSocket::bind((ip, crab_nat::GATEWAY_PORT)).await {
            return (ip, socket);
        }
    }
    panic!("no loopback address is free");
}

async fn serve_udp(socket: UdpSocket, state: Shared, answer: fn(&mut State, &[u8]) -> Option<Vec<u8>>) {
    let mut request = [0; 1500];
    loop {
        let Ok((length, from)) = socket.recv_from(&mut request).await else { continue };
        let mut response = None;
        state.send_modify(|state| response = answer(state, &request[..length]));
        if let Some(response) = response {
            _ = socket.send_to(&response, from).await;
        }
    }
}

async fn serve_http(listener: TcpListener, state: Shared) {
    while let Ok((stream, _)) = listener.accept().await {
        if state.borrow().http_address == listener.local_addr().unwrap() {
            tokio::spawn(answer_http(stream, state.clone()));
        }
    }
}

async fn answer_http(stream: TcpStream, state: Shared) -> std::io::Result<()> {
    let mut stream = BufReader::new(stream);
    let mut head = String::new();
    while stream.read_line(&mut head).await? > 2 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
    let mut request = vec![0; length.map_or(0, |length| length.parse().unwrap())];
    stream.read_exact(&mut request).await?;

    if !state.borrow().speaks.contains(&Method::Upnp) {
        return std::future::pending().await;
    }
    let mut body = Vec::new();
    if head.starts_with("GET /device") {
        body = format!(
            "<root><device><serviceList><service><serviceType>{SERVICE}</serviceType><SCPDURL>/schema</SCPDURL>\
             <controlURL>/control</controlURL></service></serviceList></device></root>"
        )
        .into();
    } else if head.starts_with("GET /schema") {
        let add =
            ["NewProtocol", "NewExternalPort", "NewInternalClient", "NewInternalPort", "NewLeaseDuration"];
        let actions = action("AddPortMapping", &add) + &action("DeletePortMapping", &add[..2]);
        body = format!("<scpd><actionList>{actions}</actionList></scpd>").into();
    } else {
        state.send_modify(|state| body = state.answer_soap(str::from_utf8(&request).unwrap()));
    }
    let head = format!("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
    stream.write_all(&[head.as_bytes(), &body].concat()).await
}

fn action(name: &str, arguments: &[&str]) -> String {
    let argument = |name| format!("<argument><name>{name}</name><direction>in</direction></argument>");
    let arguments: String = arguments.iter().map(argument).collect();
    format!("<action><name>{name}</name><argumentList>{arguments}</argumentList></action>")
}

fn soap_fault(code: u16) -> String {
    format!(
        "<Fault><detail><UPnPError><errorCode>{code}</errorCode>\
         <errorDescription>router text</errorDescription></UPnPError></detail></Fault>"
    )
}

fn u16_at(bytes: &[u8], at: usize) -> u16 {
    u16::from_be_bytes([bytes[at], bytes[at + 1]])
}

fn u32_at(bytes: &[u8], at: usize) -> u32 {
    u32::from_be_bytes(bytes[at..at + 4].try_into().unwrap())
}

impl State {
    fn answer_search(&mut self, _: &[u8]) -> Option<Vec<u8>> {
        let response = format!("HTTP/1.1 200 OK\r\nLOCATION: http://{}/device\r\n\r\n", self.http_address);
        self.speaks.contains(&Method::Upnp).then(|| response.into())
    }

    fn answer_pcp_port(&mut self, request: &[u8]) -> Option<Vec<u8>> {
        let (nat_pmp, pcp) = (self.speaks.contains(&Method::NatPmp), self.speaks.contains(&Method::Pcp));
        match request[0] {
            _ if self.garbage.is_some() => self.garbage.clone(),
            0 if nat_pmp => Some(self.answer_nat_pmp(request)),
            2 if pcp => Some(self.answer_pcp(request)),
            // Each version answers the other with "unsupported version".
            _ if nat_pmp => Some(vec![0, request[1] | 0x80, 0, 1, 0, 0, 0, 0]),
            _ if pcp => Some([&[2, request[1] | 0x80, 0, 1][..], &[0; 20]].concat()),
            _ => None,
        }
    }

    /// The layouts are in sections 3.2 and 3.3 of RFC 6886.
    fn answer_nat_pmp(&mut self, request: &[u8]) -> Vec<u8> {
        let mut response = vec![0, request[1] | 0x80, 0, 0, 0, 0, 0, 0];
        if request[1] == 0 {
            response.extend(self.external_ip.octets());
            return response;
        }
        let protocol = if request[1] == 1 { Protocol::Udp } else { Protocol::Tcp };
        let wanted =
            Mapping { local_port: u16_at(request, 4), seconds: u32_at(request, 8), nonce: Vec::new() };
        let (result, port, seconds) = self.assign(Method::NatPmp, protocol, u16_at(request, 6), wanted);
        response[3] = result;
        [&response, &request[4..6], &port.to_be_bytes(), &seconds.to_be_bytes()].concat()
    }

    /// The layouts are in sections 7 and 11.1 of RFC 6887.
    fn answer_pcp(&mut self, request: &[u8]) -> Vec<u8> {
        let protocol = if request[36] == 17 { Protocol::Udp } else { Protocol::Tcp };
        let nonce = request[24..36].to_vec();
        let wanted = Mapping { local_port: u16_at(request, 40), seconds: u32_at(request, 4), nonce };
        let (result, port, seconds) = self.assign(Method::Pcp, protocol, u16_at(request, 42), wanted);
        let ip = self.external_ip.to_ipv6_mapped().octets();
        let header = [2, 0x81, 0, result];
        [&header[..], &seconds.to_be_bytes(), &[0; 16], &request[24..42], &port.to_be_bytes(), &ip].concat()
    }

    /// Gives a result code, the next free port and a lease, by the rules that NAT-PMP and PCP share.
    fn assign(&mut self, method: Method, protocol: Protocol, port: u16, wanted: Mapping) -> (u8, u16, u32) {
        const NOT_AUTHORIZED: (u8, u16, u32) = (2, 0, 0);
        let old =
            self.mappings.iter().find(|(key, old)| key.0 == protocol && old.local_port == wanted.local_port);
        if self.refuses.contains(&(method, protocol)) || old.is_some_and(|(_, old)| old.nonce != wanted.nonce)
        {
            return NOT_AUTHORIZED;
        }
        let old_port = old.map(|(key, _)| key.1);
        self.mappings.remove(&(protocol, old_port.unwrap_or(0)));
        let seconds = wanted.seconds.min(self.max_seconds);
        if seconds == 0 {
            return (0, port, 0);
        }
        let free = (port..=u16::MAX).find(|&port| !(self.taken)(protocol, port));
        let Some(port) = old_port.or(free) else {
            return (if method == Method::NatPmp { 4 } else { 11 }, 0, 0);
        };
        self.mappings.insert((protocol, port), Mapping { seconds, ..wanted });
        (0, port, seconds)
    }

    fn answer_soap(&mut self, request: &str) -> Vec<u8> {
        if let Some(garbage) = &self.garbage {
            return garbage.clone();
        }
        let body = if request.contains("GetExternalIPAddress") {
            format!(
                "<GetExternalIPAddressResponse><NewExternalIPAddress>{}</NewExternalIPAddress>\
                 </GetExternalIPAddressResponse>",
                self.external_ip
            )
        } else {
            self.change_upnp_mapping(request).map_or_else(soap_fault, String::from)
        };
        format!("<Envelope><Body>{body}</Body></Envelope>").into()
    }

    fn change_upnp_mapping(&mut self, request: &str) -> Result<&'static str, u16> {
        let argument = |name: &str| {
            let (_, rest) = request.split_once(&format!("<{name}>")).unwrap();
            rest.split_once('<').unwrap().0
        };
        let protocol = if argument("NewProtocol") == "UDP" { Protocol::Udp } else { Protocol::Tcp };
        let port = argument("NewExternalPort").parse().unwrap();
        if request.contains("DeletePortMapping") {
            return self
                .mappings
                .remove(&(protocol, port))
                .map(|_| "<DeletePortMappingResponse/>")
                .ok_or(714);
        }
        let seconds = argument("NewLeaseDuration").parse().unwrap();
        if self.refuses.contains(&(Method::Upnp, protocol)) || argument("NewInternalClient") != "127.0.0.1" {
            return Err(606);
        }
        if (self.taken)(protocol, port) {
            return Err(718);
        }
        if self.only_permanent && seconds != 0 {
            return Err(725);
        }
        let local_port = argument("NewInternalPort").parse().unwrap();
        self.mappings.insert((protocol, port), Mapping { local_port, seconds, nonce: Vec::new() });
        Ok("<AddPortMappingResponse/>")
    }
}
