//! Carries out one request, from its checks to its redacted answer.

use std::time::{Duration, Instant};

use gaggle_world::http::http_limits::MAX_BODY_BYTES;
use gaggle_world::http::{HttpRequest, HttpResponse};
use ureq::http::{Method, Request, Response};
use ureq::{Agent, AsSendBody, Body};
use url::Position;

use crate::error::HttpError;
use crate::hosts;
use crate::policy::Policy;
use crate::redactor::Redactor;
use crate::redirect::{self, MAX_REDIRECTS};
use crate::request::{CheckedRequest, MAX_HEADERS};

const MAX_HEADER_CHARS: usize = 256;

/// Blocks until there is an answer, or until the request's timeout has passed since `sent`.
pub(crate) fn run(
    agent: &Agent,
    policy: &Policy,
    request: HttpRequest,
    sent: Instant,
) -> Result<HttpResponse, String> {
    let deadline = sent + Duration::from_millis(request.timeout_ms.into());
    let redactor = policy.redactor();
    CheckedRequest::new(request, policy)
        .and_then(|request| fetch(agent, policy, request, deadline))
        .and_then(|response| redact(&response, &redactor))
        .map_err(|error| redactor.redact(&error.to_string()))
}

fn fetch(
    agent: &Agent,
    policy: &Policy,
    mut request: CheckedRequest,
    deadline: Instant,
) -> Result<Response<Vec<u8>>, HttpError> {
    for _ in 0..=MAX_REDIRECTS {
        let failed = |error| HttpError::from_ureq(error, hosts::pattern_for(&request.url));
        let response = match &request.body {
            Some(body) => call(agent, &request, body.as_str(), deadline),
            // Some servers refuse these without a length.
            None if matches!(request.method, Method::POST | Method::PUT | Method::PATCH) => {
                call(agent, &request, "", deadline)
            }
            None => call(agent, &request, (), deadline),
        }
        .map_err(failed)?;
        let Some(location) = redirect::location(&response) else {
            return read_body(response).map_err(failed);
        };
        redirect::follow(&mut request, response.status().as_u16(), location, policy)?;
    }
    Err(HttpError::TooManyRedirects)
}

fn call(
    agent: &Agent,
    request: &CheckedRequest,
    body: impl AsSendBody,
    deadline: Instant,
) -> Result<Response<Body>, ureq::Error> {
    let uri = &request.url[..Position::AfterQuery];
    let mut outgoing = Request::builder().method(&request.method).uri(uri).body(body)?;
    *outgoing.headers_mut() = request.headers.clone();
    // This timeout also covers the name's lookup and the reading of the body.
    let left = deadline.saturating_duration_since(Instant::now());
    agent.run(agent.configure_request(outgoing).timeout_global(Some(left)).build())
}

fn read_body(response: Response<Body>) -> Result<Response<Vec<u8>>, ureq::Error> {
    let (head, body) = response.into_parts();
    let bytes = body.into_with_config().limit(MAX_BODY_BYTES as u64).read_to_vec()?;
    Ok(Response::from_parts(head, bytes))
}

fn redact(response: &Response<Vec<u8>>, redactor: &Redactor) -> Result<HttpResponse, HttpError> {
    let text = |bytes: &[u8]| redactor.redact(&String::from_utf8_lossy(bytes));
    let body = text(response.body());
    // Decoding and redacting can both make it longer.
    if body.len() > MAX_BODY_BYTES {
        return Err(HttpError::LargeResponse);
    }
    // Cutting first could leave the start of a secret.
    let cut = |bytes: &[u8]| text(bytes).chars().take(MAX_HEADER_CHARS).collect();
    let headers = response.headers().iter().take(MAX_HEADERS);
    Ok(HttpResponse {
        status: response.status().as_u16(),
        headers: headers.map(|(name, value)| (cut(name.as_ref()), cut(value.as_bytes()))).collect(),
        body,
    })
}
