//! A server's answers on its TCP port: resources and WebSockets.

use std::sync::{Arc, PoisonError};

use http_body_util::Full;
use hyper::body::Incoming;
use hyper::{Method, Request, StatusCode, header};
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;

use super::{ListenerState, PLAY_PATH};
use crate::connection::Side;
use crate::http_server::{
    HttpHandler, HttpPeer, Response, bearer_token, error_response, header_text, last_segment,
    preflight_response, redirect_to_page, resource_names, resource_response, set_header,
};
use crate::{Resource, websocket};

const NEEDS_LINK: &str = "this game needs its whole link; ask its host for the link again";

impl HttpHandler for ListenerState {
    fn is_proxied(&self) -> bool {
        self.settings.is_proxied
    }

    async fn respond(self: Arc<Self>, request: Request<Incoming>, peer: Arc<HttpPeer>) -> Response {
        let path = request.uri().path();
        let name = last_segment(path);
        if name == PLAY_PATH {
            return self.upgrade(request, peer);
        }
        let is_authorized = self.is_secret_valid(bearer_token(&request));
        let resources = self.resources.read().unwrap_or_else(PoisonError::into_inner);
        let mut response = match resource_names(path).find_map(|name| resources.get(name)) {
            _ if request.method() == Method::OPTIONS => preflight_response("GET"),
            _ if ![Method::GET, Method::HEAD].contains(request.method()) => {
                error_response(StatusCode::METHOD_NOT_ALLOWED, "a game's files can only be read")
            }
            Some(resource) if is_authorized || !resource.needs_secret => {
                resource_response(resource, &request)
            }
            None if name == "certificates" => resource_response(&self.certificate_hashes(), &request),
            _ if let Some(redirect) = redirect_to_page(&request) => redirect,
            None if is_authorized => error_response(StatusCode::NOT_FOUND, "the game has no such file"),
            // Whether a file exists is secret too.
            _ => error_response(StatusCode::FORBIDDEN, NEEDS_LINK),
        };
        // An exported page is on another origin. No cookies are used, so that origin gains only what its link
        // gives.
        set_header(&mut response, header::ACCESS_CONTROL_ALLOW_ORIGIN, "*");
        if !is_authorized {
            set_header(&mut response, header::CONNECTION, "close");
        }
        response
    }
}

impl ListenerState {
    fn certificate_hashes(&self) -> Resource {
        Resource::new(format!("{:?}", self.settings.certificates.hashes()), "application/json")
    }

    fn upgrade(self: Arc<Self>, request: Request<Incoming>, peer: Arc<HttpPeer>) -> Response {
        let mut protocols = header_text(&request, header::SEC_WEBSOCKET_PROTOCOL).split(',').map(str::trim);
        if !self
            .is_secret_valid(protocols.find_map(|protocol| protocol.strip_prefix(websocket::SECRET_PREFIX)))
        {
            return redirect_to_page(&request)
                .unwrap_or_else(|| error_response(StatusCode::FORBIDDEN, NEEDS_LINK));
        }
        let Ok(mut response) = create_response_with_body(&request, Full::default) else {
            return error_response(StatusCode::UPGRADE_REQUIRED, websocket::NEEDS_UPGRADE);
        };
        set_header(&mut response, header::SEC_WEBSOCKET_PROTOCOL, websocket::PROTOCOL);
        tokio::spawn(async move {
            if let Ok(stream) = hyper::upgrade::on(request).await {
                let (connection, task) = websocket::open(stream, Side::Server, &self.open);
                self.queue_connection(connection, peer.address);
                task.await;
            }
        });
        response
    }
}
