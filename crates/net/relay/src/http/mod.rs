//! The relay's answers on its HTTP port. Every path works under any prefix, and from any origin.

mod transfers;

use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr};
use std::ops::ControlFlow;
use std::sync::Arc;

use gaggle_peer::signal;
use gaggle_transport::http_server::{
    HttpHandler, HttpPeer, Response, error_response, last_segment, preflight_response, redirect_to_page,
    resource_names, resource_response, set_header,
};
use gaggle_transport::{MessageSocket, Resource, message_queue, origin_of};
use hyper::body::Incoming;
use hyper::{Method, Request, StatusCode, header};
use tokio::sync::Semaphore;

use crate::metrics;
use crate::state::SharedState;

/// How many messages can wait for one peer. A host's socket carries those of all its guests.
const QUEUE_CAPACITY: usize = 8192;
const MAX_LISTED_GAMES: usize = 100;
const TEXT: &str = "text/plain; charset=utf-8";

pub(crate) struct RelayHandler {
    pub state: Arc<SharedState>,
    pub resources: HashMap<String, Resource>,
    pub is_proxied: bool,
    /// One permit for each KiB of the uploads that are in progress.
    pub upload_space: Semaphore,
}

impl HttpHandler for RelayHandler {
    fn is_proxied(&self) -> bool {
        self.is_proxied
    }

    async fn respond(self: Arc<Self>, request: Request<Incoming>, peer: Arc<HttpPeer>) -> Response {
        let origin = self.origin_of(&request, &peer);
        let path = request.uri().path();
        let file =
            resource_names(path).find_map(|name| blake3::Hash::from_hex(name.strip_prefix("files/")?).ok());
        let text =
            |body: String, content_type| resource_response(&Resource::new(body, content_type), &request);
        let mut response = match (request.method(), last_segment(path), file) {
            (&Method::OPTIONS, ..) => preflight_response("GET, PUT"),
            (&Method::PUT, _, Some(hash)) => self.upload(request, origin, hash).await,
            (&Method::GET, _, Some(hash)) => self.download(&request, origin, hash).await,
            (&Method::GET, signal::PATH, _) => return self.upgrade(request, origin, peer),
            (&Method::GET | &Method::HEAD, "healthz", _) => text("ok\n".into(), TEXT),
            (&Method::GET, "metrics", _) => {
                text(metrics::to_text(&self.state.lock()), "text/plain; version=0.0.4; charset=utf-8")
            }
            (&Method::GET, "games", _) => text(self.list_games(request.uri().query()), "application/json"),
            (&Method::GET | &Method::HEAD, ..) => match resource_names(path)
                .find_map(|name| self.resources.get(name))
            {
                Some(resource) => resource_response(resource, &request),
                None => redirect_to_page(&request)
                    .unwrap_or_else(|| error_response(StatusCode::NOT_FOUND, "the relay has no such page")),
            },
            _ => error_response(StatusCode::METHOD_NOT_ALLOWED, "the relay's pages can only be read"),
        };
        set_header(&mut response, header::ACCESS_CONTROL_ALLOW_ORIGIN, "*");
        response
    }
}

impl RelayHandler {
    /// Only a proxy on this machine or its private network is believed. If it names no client, they all share its limits.
    fn origin_of(&self, request: &Request<Incoming>, peer: &HttpPeer) -> IpAddr {
        let direct = peer.address.ip().to_canonical();
        let is_private = match direct {
            IpAddr::V4(address) => address.is_loopback() || address.is_private(),
            IpAddr::V6(address) => address.is_loopback() || address.is_unique_local(),
        };
        let address = if self.is_proxied && is_private {
            let header = request.headers().get_all("x-forwarded-for").iter().next_back();
            let last = header
                .and_then(|value| value.to_str().ok()?.rsplit(',').next()?.trim().parse::<IpAddr>().ok());
            last.unwrap_or(Ipv4Addr::UNSPECIFIED.into()).to_canonical()
        } else {
            direct
        };
        if address.is_loopback() { address } else { origin_of(address) }
    }

    fn upgrade(&self, request: Request<Incoming>, origin: IpAddr, peer: Arc<HttpPeer>) -> Response {
        let (response, upgrade) = MessageSocket::answer(request);
        let state = self.state.clone();
        tokio::spawn(async move {
            let _peer = peer;
            let socket = MessageSocket::accept(upgrade?, signal::MAX_MESSAGE_BYTES).await?;
            let (sender, queue) = message_queue(QUEUE_CAPACITY);
            let id = state.lock().add_socket(state.now(), sender, origin);
            let on_message = |bytes: bytes::Bytes| {
                let is_open = state.lock().receive(state.now(), id, &bytes);
                if is_open { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            };
            socket.run(queue, on_message, || state.lock().remove_socket(state.now(), id)).await;
            Some(())
        });
        response
    }

    /// The public games that have space, fullest first. `?game=ID` keeps only those of one game.
    fn list_games(&self, query: Option<&str>) -> String {
        let mut pairs = url::form_urlencoded::parse(query.unwrap_or_default().as_bytes());
        let wanted = pairs.find(|(name, _)| name == "game").map(|(_, id)| id);
        let state = self.state.lock();
        let mut listed = Vec::new();
        for (code, game) in &state.games {
            if let Some(listing) = &game.listing
                && listing.players < listing.max_players
                && wanted.as_ref().is_none_or(|id| *id == listing.game)
            {
                listed.push((game.number, code, listing));
            }
        }
        listed.sort_by_key(|&(number, _, listing)| (std::cmp::Reverse(listing.players), number));
        let entries = listed.into_iter().take(MAX_LISTED_GAMES).map(|(_, code, listing)| {
            serde_json::json!({
                "code": code.to_string(),
                "title": listing.title,
                "players": listing.players,
                "max_players": listing.max_players,
            })
        });
        serde_json::Value::from_iter(entries).to_string()
    }
}
