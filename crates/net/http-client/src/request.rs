//! Checks a game's request, and fills in its secrets.

use gaggle_world::http::http_limits::{MAX_BODY_BYTES, MAX_TIMEOUT_MS};
use gaggle_world::http::{HttpRequest, HttpText};
use ureq::http::{HeaderMap, HeaderName, HeaderValue, Method};
use url::{Url, form_urlencoded};

use crate::error::HttpError;
use crate::policy::Policy;

pub(crate) const MAX_HEADERS: usize = 64;
/// For the URL and the headers together.
pub(crate) const MAX_HEAD_BYTES: usize = 16 << 10;

const METHODS: [Method; 7] =
    [Method::GET, Method::HEAD, Method::POST, Method::PUT, Method::PATCH, Method::DELETE, Method::OPTIONS];

/// These change the framing or the connection. A compressed response could not be searched for secrets.
const RESERVED_HEADERS: [&str; 11] = [
    "accept-encoding",
    "connection",
    "content-length",
    "expect",
    "host",
    "keep-alive",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

pub(crate) struct CheckedRequest {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Option<String>,
    /// The names of the secrets that the game put in it.
    pub secrets: Vec<String>,
}

impl CheckedRequest {
    pub fn new(request: HttpRequest, policy: &Policy) -> Result<Self, HttpError> {
        let HttpRequest { method, url, query, headers, body, timeout_ms } = request;
        if !(1..=MAX_TIMEOUT_MS).contains(&timeout_ms) {
            return Err(HttpError::TimeoutRange);
        }
        let method = METHODS
            .into_iter()
            .find(|known| known.as_str().eq_ignore_ascii_case(&method))
            .ok_or(HttpError::Method(method))?;
        if body.is_some() && matches!(method, Method::GET | Method::HEAD) {
            return Err(HttpError::UnexpectedBody(method.to_string()));
        }
        if body.as_ref().is_some_and(|body| body.len() > MAX_BODY_BYTES) {
            return Err(HttpError::LargeRequest);
        }
        if headers.len() > MAX_HEADERS {
            return Err(HttpError::LargeHead);
        }

        let values = query.iter().chain(&headers).map(|(_, value)| value);
        let secrets: Vec<String> = values.chain([&url]).filter_map(secret_name).cloned().collect();
        let mut url = parse_url(&url, policy)?;
        policy.check_url(&url)?;
        for name in &secrets {
            policy.check_secret(name, &url)?;
        }
        append_query(&mut url, &query, policy)?;
        let headers = header_map(&headers, policy)?;
        let header_bytes: usize = headers.iter().map(|(name, value)| name.as_str().len() + value.len()).sum();
        if url.as_str().len() + header_bytes > MAX_HEAD_BYTES {
            return Err(HttpError::LargeHead);
        }
        Ok(Self { method, url, headers, body, secrets })
    }
}

fn secret_name(text: &HttpText) -> Option<&String> {
    match text {
        HttpText::Plain(_) => None,
        HttpText::Secret { name, .. } => Some(name),
    }
}

fn reveal(text: &HttpText, policy: &Policy) -> Result<String, HttpError> {
    match text {
        HttpText::Plain(text) => Ok(text.clone()),
        HttpText::Secret { name, prefix } => Ok(format!("{prefix}{}", policy.secret(name)?)),
    }
}

fn parse_url(text: &HttpText, policy: &Policy) -> Result<Url, HttpError> {
    match text {
        HttpText::Plain(text) => Url::parse(text).map_err(|_| HttpError::InvalidUrl),
        HttpText::Secret { name, prefix } if !prefix.is_empty() => Err(HttpError::PrefixedUrl(name.clone())),
        HttpText::Secret { name, .. } => {
            Url::parse(policy.secret(name)?).map_err(|_| HttpError::SecretIsNotUrl(name.clone()))
        }
    }
}

fn append_query(url: &mut Url, query: &[(String, HttpText)], policy: &Policy) -> Result<(), HttpError> {
    let mut pairs: Vec<String> =
        url.query().filter(|it| !it.is_empty()).map(str::to_owned).into_iter().collect();
    for (name, value) in query {
        pairs.push(format!("{}={}", percent_encode(name), percent_encode(&reveal(value, policy)?)));
    }
    if !pairs.is_empty() {
        url.set_query(Some(&pairs.join("&")));
    }
    Ok(())
}

/// Not every server reads a form's `+` as a space.
fn percent_encode(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20")
}

fn header_map(headers: &[(String, HttpText)], policy: &Policy) -> Result<HeaderMap, HttpError> {
    let mut map = HeaderMap::new();
    for (name, value) in headers {
        let key = HeaderName::try_from(name).map_err(|_| HttpError::HeaderName(name.clone()))?;
        if RESERVED_HEADERS.contains(&key.as_str()) {
            return Err(HttpError::ReservedHeader(name.clone()));
        }
        let value = reveal(value, policy)?;
        map.append(key, HeaderValue::try_from(value).map_err(|_| HttpError::HeaderValue(name.clone()))?);
    }
    Ok(map)
}
