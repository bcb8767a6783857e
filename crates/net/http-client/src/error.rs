//! Why a request failed, and what to do about it.

use gaggle_world::http::http_limits::{MAX_BODY_BYTES, MAX_TIMEOUT_MS};

use crate::limiter::{BURST, MAX_IN_FLIGHT, PER_SECOND};
use crate::redirect::MAX_REDIRECTS;
use crate::request::{MAX_HEAD_BYTES, MAX_HEADERS};
use crate::resolver::NoPublicAddress;

#[derive(Debug, thiserror::Error)]
pub(crate) enum HttpError {
    #[error("`{0}` is not a supported method; use GET, HEAD, POST, PUT, PATCH, DELETE or OPTIONS")]
    Method(String),
    #[error("the URL is not valid; write it in full, as in https://example.com/path")]
    InvalidUrl,
    #[error("the URL's scheme is not supported; use https or http")]
    Scheme,
    #[error("the URL has a user name or a password in it; send them in an `authorization` header instead")]
    UserInfo,
    #[error("`{0}` is not a listed host; add it to `hosts` under [http]")]
    UnlistedHost(String),
    #[error(
        "`{0}` has no public address; to allow it, add it to the environment variable GAGGLE_HTTP_PRIVATE_HOSTS"
    )]
    PrivateAddress(String),

    #[error("`{0}` is not a valid header name; use letters, digits and hyphens")]
    HeaderName(String),
    #[error(
        "the value of the header `{0}` is not valid; remove its line breaks and other control characters"
    )]
    HeaderValue(String),
    #[error("the header `{0}` is managed by the engine; leave it out")]
    ReservedHeader(String),
    #[error("a {0} request cannot have a body; leave it out, or use POST")]
    UnexpectedBody(String),

    #[error("the secret {0} is not declared; add it, with its host, to `secrets` under [http]")]
    UndeclaredSecret(String),
    #[error("the secret {0} has no value; set the environment variable GAGGLE_SECRET_{0}")]
    UnsetSecret(String),
    #[error("the secret {0} is not a URL; set GAGGLE_SECRET_{0} to a whole one, starting with https://")]
    SecretIsNotUrl(String),
    #[error("the secret {0} is used as the whole URL, so it cannot have a prefix; leave the prefix out")]
    PrefixedUrl(String),
    #[error(
        "the secret {name} may be sent only to `{pattern}`; send it there, or change its host in `secrets` under [http]"
    )]
    SecretHost { name: String, pattern: String },
    #[error(
        "the secret {name} would be sent unencrypted; use an https URL, or list `{host}` in GAGGLE_HTTP_PRIVATE_HOSTS"
    )]
    UnencryptedSecret { name: String, host: String },

    #[error("the server redirected more than {MAX_REDIRECTS} times; use the final URL")]
    TooManyRedirects,
    #[error("the server redirected from https to http; use an https URL that answers directly")]
    InsecureRedirect,
    #[error("the server redirected to a URL that is not valid; use a URL that answers directly")]
    InvalidRedirect,
    #[error("the server redirected, but {0}")]
    Redirect(Box<HttpError>),

    #[error("the timeout is out of range; use one from 1 to {MAX_TIMEOUT_MS} ms")]
    TimeoutRange,
    #[error("the request has over {MAX_HEADERS} headers, or over {} KiB of URL and headers; move data to the body", MAX_HEAD_BYTES >> 10)]
    LargeHead,
    #[error("the request's body is over {} KiB; send less at a time", MAX_BODY_BYTES >> 10)]
    LargeRequest,
    #[error("the response's body is over {} KiB; ask for less at a time", MAX_BODY_BYTES >> 10)]
    LargeResponse,
    #[error("{MAX_IN_FLIGHT} requests are already in flight; wait for an answer before sending another")]
    TooManyInFlight,
    #[error("requests are limited to {PER_SECOND} a second, after a burst of {BURST}; send them less often")]
    TooFrequent,
    #[error("the system refused a thread for the request; try again later")]
    NoThread,

    #[error("`{0}` did not answer in time; try again later, or allow a longer timeout")]
    Timeout(String),
    #[error("the address of `{0}` was not found; check the name and this machine's DNS")]
    HostNotFound(String),
    #[error(
        "no secure connection could be made to `{host}` ({cause}); check its certificate, and that this machine trusts the issuer"
    )]
    Tls { host: String, cause: String },
    #[error("the request to `{host}` failed ({cause}); check that the server is running, and try again")]
    Connection { host: String, cause: String },
}

impl HttpError {
    pub fn from_ureq(error: ureq::Error, host: String) -> Self {
        use ureq::Error;

        match error {
            Error::Timeout(_) => Self::Timeout(host),
            Error::HostNotFound => Self::HostNotFound(host),
            Error::BodyExceedsLimit(_) => Self::LargeResponse,
            Error::Http(_) | Error::BadUri(_) => Self::InvalidUrl,
            Error::Other(cause) if cause.is::<NoPublicAddress>() => Self::PrivateAddress(host),
            Error::Io(cause) if cause.get_ref().is_some_and(|inner| inner.is::<rustls::Error>()) => {
                Self::Tls { host, cause: cause.to_string() }
            }
            Error::Io(cause) => Self::Connection { host, cause: cause.to_string() },
            cause => Self::Connection { host, cause: cause.to_string() },
        }
    }
}
