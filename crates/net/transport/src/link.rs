//! The link that lets a player in: `http://HOST:PORT/#pin=PIN,secret=SECRET`.
//!
//! A browser never sends a URL's fragment to the server. The comma, unlike `&`, needs no quotes in a shell.

use std::fmt;
use std::str::FromStr;

use data_encoding::BASE64URL_NOPAD;
use ring::digest::{SHA256, digest};
use subtle::ConstantTimeEq;
use url::Url;

/// The SHA-256 of a server's public key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pin(pub [u8; 32]);

impl Pin {
    pub(crate) fn of(subject_public_key_info: &[u8]) -> Self {
        Self(digest(&SHA256, subject_public_key_info).as_ref().try_into().expect("SHA-256 has 32 bytes"))
    }
}

/// Whoever has it may download the game and play. It has no `Debug`, so that it cannot end up in a log.
#[derive(Clone, Copy)]
pub struct Secret(pub [u8; 16]);

impl Secret {
    pub fn from_text(text: &str) -> Option<Self> {
        BASE64URL_NOPAD.decode(text.as_bytes()).ok()?.try_into().ok().map(Self)
    }

    pub fn to_text(self) -> String {
        BASE64URL_NOPAD.encode(&self.0)
    }

    pub(crate) fn matches(self, text: &str) -> bool {
        self.to_text().as_bytes().ct_eq(text.as_bytes()).into()
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error("a link starts with http:// or https://, and has no user name or query")]
    NotALink,
    #[error("the link's {0} is damaged; copy the whole link again")]
    Damaged(&'static str),
    #[error("the link lacks its `#pin=`, without which the server cannot be checked; copy the whole link")]
    NoPin,
}

#[derive(Clone)]
pub struct JoinLink {
    /// The server's URL, which ends with `/`.
    base: Url,
    /// With a pin, the server is checked against that alone. Without one, it is checked against the system's
    /// root certificates.
    pub(crate) pin: Option<Pin>,
    pub(crate) secret: Option<Secret>,
    /// From `room=` and `token=` in the fragment, which a server never prints. Either may be empty.
    pub room: String,
    pub token: String,
}

impl JoinLink {
    pub fn new(mut base: Url, pin: Option<Pin>, secret: Option<Secret>) -> Result<Self, LinkError> {
        let has_extras = !base.username().is_empty() || base.password().is_some() || base.query().is_some();
        if !["http", "https"].contains(&base.scheme()) || has_extras {
            return Err(LinkError::NotALink);
        }
        if base.scheme() == "http" && pin.is_none() {
            return Err(LinkError::NoPin);
        }
        base.set_fragment(None);
        if !base.path().ends_with('/') {
            base.set_path(&format!("{}/", base.path()));
        }
        Ok(Self { base, pin, secret, room: String::new(), token: String::new() })
    }

    /// The link to another server of the same fleet, which must pass the same check.
    pub fn at(&self, address: &str) -> Result<Self, LinkError> {
        Self::new(address.parse().map_err(|_| LinkError::NotALink)?, self.pin, self.secret)
    }

    /// The link without its pin and its secret, which is safe to log.
    pub fn base(&self) -> &Url {
        &self.base
    }

    /// The identity that a connection verifies: the pin, or else the URL. No other server can prove the same
    /// one.
    pub fn identity(&self) -> &[u8] {
        self.pin.as_ref().map_or(self.base.as_str().as_bytes(), |pin| &pin.0)
    }
}

impl fmt::Display for JoinLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pin = self.pin.map(|pin| format!("pin={}", BASE64URL_NOPAD.encode(&pin.0)));
        let secret = self.secret.map(|secret| format!("secret={}", secret.to_text()));
        let fragment = Vec::from_iter(pin.into_iter().chain(secret)).join(",");
        write!(f, "{}{}{fragment}", self.base, if fragment.is_empty() { "" } else { "#" })
    }
}

impl FromStr for JoinLink {
    type Err = LinkError;

    fn from_str(text: &str) -> Result<Self, LinkError> {
        // Some chat programs escape these.
        let text = if text.contains('#') {
            text
        } else {
            &text.replace("%23", "#").replace("%2C", ",").replace("%3D", "=")
        };
        let url = Url::parse(text).map_err(|_| LinkError::NotALink)?;
        let fragment = url.fragment().unwrap_or_default();
        let pin = part(fragment, "pin")?.map(Pin);
        let secret = part(fragment, "secret")?.map(Secret);
        let text = |name| {
            fragment.split(',').find_map(|part| part.strip_prefix(name)).unwrap_or_default().to_owned()
        };
        Ok(Self { room: text("room="), token: text("token="), ..Self::new(url.clone(), pin, secret)? })
    }
}

fn part<const N: usize>(fragment: &str, name: &'static str) -> Result<Option<[u8; N]>, LinkError> {
    let decode =
        |rest: &str| BASE64URL_NOPAD.decode(rest.strip_prefix('=')?.as_bytes()).ok()?.try_into().ok();
    let found = fragment.split(',').find_map(|part| part.strip_prefix(name));
    found.map(|rest| decode(rest).ok_or(LinkError::Damaged(name))).transpose()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_reads_back_as_it_was_written() {
        let pin = Some(Pin([251; 32]));
        let secret = Some(Secret([255; 16]));
        for (base, pin, secret) in [
            ("http://127.0.0.1:7460/", pin, secret),
            ("http://[::1]:1/", pin, None),
            ("https://localhost/games/geese", None, secret),
            ("https://localhost/", None, None),
        ] {
            let text = JoinLink::new(base.parse().unwrap(), pin, secret).unwrap().to_string();
            let link: JoinLink = text.parse().unwrap();
            assert_eq!((link.to_string(), link.pin), (text, pin));
            assert_eq!(link.to_string().replace('#', "%23").parse::<JoinLink>().unwrap().pin, pin);
            assert_eq!(link.base().as_str().trim_end_matches('/'), base.trim_end_matches('/'));
        }
    }

    #[test]
    fn a_link_that_lost_a_part_is_refused_and_never_trusted_less() {
        for (text, error) in [
            ("localhost:7460", LinkError::NotALink),
            ("https://ann@localhost/", LinkError::NotALink),
            ("http://localhost/", LinkError::NoPin),
            ("https://localhost/#pin=AAAA", LinkError::Damaged("pin")),
            ("https://localhost/#pin", LinkError::Damaged("pin")),
            ("https://localhost/#secret=AAAA", LinkError::Damaged("secret")),
        ] {
            assert_eq!(text.parse::<JoinLink>().err(), Some(error), "{text}");
        }
    }
}
