//! A game's HTTP requests, their answers, and the settings that say where they may go.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::sync::Arc;

use crate::builtin::HTTP_ANSWERED;
use crate::{EntityId, Event, Map, Value};

pub mod http_limits {
    /// Applies to a request's body and to a response's.
    pub const MAX_BODY_BYTES: usize = 256 << 10;
    pub const MAX_TIMEOUT_MS: u32 = 30_000;
    pub const DEFAULT_TIMEOUT_MS: u32 = 10_000;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HttpText {
    Plain(String),
    /// Stands for `prefix` followed by the secret's value, which only the HTTP client knows.
    Secret {
        name: String,
        prefix: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HttpRequest {
    pub method: String,
    pub url: HttpText,
    pub query: Vec<(String, HttpText)>,
    pub headers: Vec<(String, HttpText)>,
    pub body: Option<String>,
    pub timeout_ms: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HttpResponse {
    pub status: u16,
    /// At most 64. Names are in lower case, and names and values are cut to 256 characters.
    pub headers: Vec<(String, String)>,
    pub body: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HttpSettings {
    /// The host patterns that requests may go to.
    pub hosts: Vec<String>,
    /// Each secret's name, with the one host pattern that it may be sent to.
    pub secrets: Vec<(String, String)>,
}

impl HttpSettings {
    /// Finds the plain mistakes in a request, so that they are reported with their line, in a test too. The client makes the
    /// full checks.
    pub fn check(&self, request: &HttpRequest) -> Result<(), String> {
        let texts = request.query.iter().chain(&request.headers).map(|(_, text)| text);
        for text in texts.chain([&request.url]) {
            if let HttpText::Secret { name, .. } = text
                && self.secrets.iter().all(|(declared, _)| declared != name)
            {
                return Err(format!(
                    "there is no secret `{name}`; add it to `secrets` under [http] in game.toml"
                ));
            }
        }
        let HttpText::Plain(url) = &request.url else { return Ok(()) };
        let url = url.to_ascii_lowercase();
        let rest = url.strip_prefix("https://").or(url.strip_prefix("http://"));
        let authority = rest
            .ok_or("the url must start with https:// or http://")?
            .split(['/', '?', '#'])
            .next()
            .unwrap_or_default();
        let name = authority.split(':').next().unwrap_or_default();
        let may_match = |pattern: &String| {
            let host = pattern.split(':').next().unwrap_or_default();
            host.strip_prefix('*').map_or(host == name, |parent| name.ends_with(parent))
        };
        if is_name(name) && !self.hosts.iter().any(may_match) {
            return Err(format!(
                "the game may not reach `{authority}`; add it to `hosts` under [http] in game.toml"
            ));
        }
        Ok(())
    }

    /// A pattern is a lower-case name, `*.example.com`, an IPv4 address or an IPv6 address in brackets, with or
    /// without `:port`.
    pub fn is_valid_host(pattern: &str) -> bool {
        let host = match pattern.rsplit_once(':') {
            Some((host, port)) if is_port(port) => host,
            _ => pattern,
        };
        if let Some(address) = host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            address.parse::<Ipv6Addr>().is_ok() && !address.bytes().any(|byte| byte.is_ascii_uppercase())
        } else if let Some(parent) = host.strip_prefix("*.") {
            parent.contains('.') && is_name(parent)
        } else {
            host.parse::<Ipv4Addr>().is_ok() || is_name(host)
        }
    }
}

/// The event that tells a room's rules how a request has ended.
pub fn answer(name: Arc<str>, entity: Option<EntityId>, outcome: Result<HttpResponse, String>) -> Event {
    let error = outcome.as_ref().err().map_or("", |why| &why[..why.floor_char_boundary(1000)]).into();
    let HttpResponse { status, headers, body } = outcome.unwrap_or_default();
    let headers =
        Map::from_iter(headers.iter().map(|(name, value)| (name.as_str().into(), value.as_str().into())));
    let is_ok = (200..300).contains(&status);
    let fields: [Value; 7] = [
        name.into(),
        entity.into(),
        is_ok.into(),
        u32::from(status).into(),
        body.as_str().into(),
        Value::Map(headers),
        error,
    ];
    Event::new(HTTP_ANSWERED, fields)
}

fn is_port(text: &str) -> bool {
    !text.starts_with(['+', '0']) && text.parse::<u16>().is_ok()
}

fn is_name(text: &str) -> bool {
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'))
    };
    // A URL's host that ends in a number is read as an address, as `127.1` and `0x7f000001` are.
    let last = text.rsplit('.').next().unwrap_or(text);
    let is_number = last.starts_with("0x") || last.bytes().all(|byte| byte.is_ascii_digit());
    text.len() <= 253 && text.split('.').all(is_label) && !is_number
}
