//! Turns a request into the one that a redirect asks for.

use ureq::http::{HeaderValue, Method, Response, header};

use crate::error::HttpError;
use crate::policy::Policy;
use crate::redactor::Redactor;
use crate::request::CheckedRequest;

pub(crate) const MAX_REDIRECTS: usize = 5;

pub(crate) fn location<T>(response: &Response<T>) -> Option<&HeaderValue> {
    let is_redirect = matches!(response.status().as_u16(), 301 | 302 | 303 | 307 | 308);
    response.headers().get(header::LOCATION).filter(|_| is_redirect)
}

pub(crate) fn follow(
    request: &mut CheckedRequest,
    status: u16,
    location: &HeaderValue,
    policy: &Policy,
) -> Result<(), HttpError> {
    let location = String::from_utf8_lossy(location.as_bytes());
    let url = request.url.join(&location).map_err(|_| HttpError::InvalidRedirect)?;
    if request.url.scheme() == "https" && url.scheme() == "http" {
        return Err(HttpError::InsecureRedirect);
    }
    let refused = |error| HttpError::Redirect(Box::new(error));
    policy.check_url(&url).map_err(refused)?;
    // Servers often copy the path and the query into the new URL.
    for name in &request.secrets {
        if Redactor::new([policy.secret(name)?]).finds_secret(url.as_str()) {
            policy.check_secret(name, &url).map_err(refused)?;
        }
    }

    let is_same_origin = url.origin() == request.url.origin();
    if !is_same_origin {
        request.headers.clear();
    }
    let asks_for_get = match status {
        301 | 302 => request.method == Method::POST,
        303 => request.method != Method::HEAD,
        _ => false,
    };
    // A PUT that had lost its body would empty what it was meant to write.
    if asks_for_get || !is_same_origin && request.body.is_some() {
        request.method = Method::GET;
        request.body = None;
        request.headers.remove(header::CONTENT_TYPE);
    }
    request.url = url;
    Ok(())
}
