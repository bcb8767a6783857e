//! The STUN and TURN servers that peers are given, with credentials that expire.
//!
//! They follow the convention that coturn calls `use-auth-secret`: the user name starts with the time of expiry, and the
//! password is the name's HMAC.

use std::net::SocketAddr;
use std::time::{Duration, UNIX_EPOCH};

use data_encoding::BASE64;
use gaggle_peer::random_bytes;
use gaggle_peer::signal::IceServer;
use ring::hmac;

use crate::ExternalTurn;

const LIFETIME: Duration = Duration::from_secs(6 * 60 * 60);
/// How often a peer gets new ones.
pub(crate) const RENEWAL: Duration = Duration::from_secs(60 * 60);

#[derive(Clone)]
pub(crate) struct Credentials {
    stun_url: Option<String>,
    turn_urls: Vec<String>,
    key: hmac::Key,
    /// Whether they are for this relay's own TURN.
    is_own: bool,
}

impl Credentials {
    pub fn new(own: Option<SocketAddr>, external: Option<ExternalTurn>) -> Self {
        let is_own = external.is_none();
        let (turn_urls, secret) = match external {
            Some(ExternalTurn { urls, secret }) => (urls, secret.into_bytes()),
            None => (Vec::from_iter(own.map(|own| format!("turn:{own}"))), random_bytes::<32>().to_vec()),
        };
        let key = hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, &secret);
        Self { stun_url: own.map(|own| format!("stun:{own}")), turn_urls, key, is_own }
    }

    /// A user name crosses the network unencrypted, so it names the game by `game_number` and not by its code.
    pub fn issue(&self, game_number: u64, socket: u64) -> Vec<IceServer> {
        let username = format!("{}:{game_number}.{socket}", (since_1970() + LIFETIME).as_secs());
        let stun = self.stun_url.iter().map(|url| IceServer {
            url: url.clone(),
            username: String::new(),
            credential: String::new(),
        });
        let turn = self.turn_urls.iter().map(|url| IceServer {
            url: url.clone(),
            username: username.clone(),
            credential: self.sign(&username),
        });
        stun.chain(turn).collect()
    }

    /// `None` once the name has expired.
    pub fn password_of(&self, username: &str) -> Option<String> {
        let expiry: u64 = username.split_once(':')?.0.parse().ok()?;
        (self.is_own && since_1970().as_secs() < expiry).then(|| self.sign(username))
    }

    fn sign(&self, username: &str) -> String {
        BASE64.encode(hmac::sign(&self.key, username.as_bytes()).as_ref())
    }
}

pub(crate) fn game_number_of(username: &str) -> Option<u64> {
    username.split_once(':')?.1.split_once('.')?.0.parse().ok()
}

fn since_1970() -> Duration {
    UNIX_EPOCH.elapsed().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_is_good_only_until_its_name_expires() {
        let credentials = Credentials::new("192.0.2.1:3478".parse().ok(), None);
        let [stun, turn] = &credentials.issue(7, 8)[..] else { panic!() };
        assert_eq!([&*stun.url, &*turn.url], ["stun:192.0.2.1:3478", "turn:192.0.2.1:3478"]);
        assert_eq!(credentials.password_of(&turn.username).as_ref(), Some(&turn.credential));
        assert_eq!(game_number_of(&turn.username), Some(7));
        assert_eq!(credentials.password_of(&format!("{}:7.8", since_1970().as_secs() - 1)), None);
    }
}
