//! What a guest needs to join through a relay. As a link it is `RELAY/#code=CODE,pin=PIN`.

use std::fmt;

use data_encoding::BASE64URL_NOPAD;

use crate::{Code, Failure, HostSecret, PublicKey};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invitation {
    /// The relay's URL, which ends with `/`.
    pub relay: String,
    pub code: Code,
    /// The host's key. Without it, the guest takes the relay's word for who the host is.
    pub pin: Option<PublicKey>,
    /// From `room=` and `token=` in the fragment, which a host never prints. Either may be empty.
    pub room: String,
    pub token: String,
}

/// A relay's URL in the form that an invitation has it.
pub fn relay_base(url: &str) -> String {
    format!("{}/", url.trim_end_matches("index.html").trim_end_matches('/'))
}

impl Invitation {
    pub fn of_host(relay: &str, secret: &HostSecret) -> Self {
        Self::new(relay, secret.code(), Some(secret.public_key()))
    }

    fn new(relay: &str, code: Code, pin: Option<PublicKey>) -> Self {
        Self { relay: relay_base(relay), code, pin, room: String::new(), token: String::new() }
    }

    /// Reads a link, or a code for `relay`. It gives `None` for a link that has no code, and so is not to a relay.
    pub fn parse(text: &str, relay: Option<&str>) -> Result<Option<Self>, Failure> {
        let text = text.trim();
        if !text.contains("://") {
            let code = text.parse()?;
            return Ok(Some(Self::new(relay.ok_or(Failure::NoRelay)?, code, None)));
        }
        // Some chat programs escape these.
        let text = text.replace("%23", "#").replace("%2C", ",").replace("%3D", "=");
        let Some((base, fragment)) = text.split_once('#') else { return Ok(None) };
        let find = |name| fragment.split(',').find_map(|part| part.strip_prefix(name));
        let Some(code) = find("code=") else { return Ok(None) };
        let read_pin =
            |rest: &str| BASE64URL_NOPAD.decode(rest.strip_prefix('=')?.as_bytes()).ok()?.try_into().ok();
        Ok(Some(Self {
            room: find("room=").unwrap_or_default().into(),
            token: find("token=").unwrap_or_default().into(),
            relay: relay_base(base.split('?').next().unwrap_or(base)),
            code: code.parse().map_err(|_| Failure::BadLink)?,
            pin: find("pin").map(|rest| read_pin(rest).ok_or(Failure::BadLink)).transpose()?,
        }))
    }
}

impl fmt::Display for Invitation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#code={}", self.relay, self.code)?;
        match &self.pin {
            Some(pin) => write!(f, ",pin={}", BASE64URL_NOPAD.encode(pin)),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_reads_back_even_if_it_was_escaped_and_is_refused_if_it_was_cut() {
        let invitation = Invitation::of_host("https://relay.example/geese", &HostSecret([7; 32]));
        let link = invitation.to_string();
        assert!(link.starts_with("https://relay.example/geese/#code="), "{link}");
        for text in [format!(" {link}\n"), link.replace('#', "%23"), link.replace('#', "?from=chat#")] {
            assert_eq!(Invitation::parse(&text, None), Ok(Some(invitation.clone())), "{text}");
        }
        assert_eq!(Invitation::parse(&link[..link.len() - 1], None), Err(Failure::BadLink));
        assert_eq!(Invitation::parse("http://localhost/#pin=AAAA,secret=BBBB", None), Ok(None));
    }

    #[test]
    fn a_code_needs_a_relay() {
        assert_eq!(Invitation::parse("k7q0 1mxp", None), Err(Failure::NoRelay));
        let typed = Invitation::parse("k7q0 1mxp", Some("http://localhost:1")).unwrap().unwrap();
        assert_eq!(typed.to_string(), "http://localhost:1/#code=K7Q01MXP");
    }
}
