//! Opens a game to the network: its port or its place at a relay, its files and its link.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;

use gaggle_peer::{Succession, public_key};
use gaggle_port_forward::ForwardedPort;
use gaggle_relay_client::{FileSource, RelayClient};
use gaggle_rooms::{Authenticator, Policy, RestoredGame};
use gaggle_runtime::Game;
use gaggle_server::ServerSettings;
use gaggle_transport::{
    Certificates, JoinLink, LinkError, Listener, ListenerConfig, Secret, Url, local_network_address,
};

use crate::error::StartError;
use crate::game_link::GameLink;
use crate::home::Home;
use crate::relay_listener::{RelayListener, RelayOptions};
use crate::saves::Saves;
use crate::site::{Publication, Site};
use crate::token_keys::TokenKeys;

#[derive(Clone)]
pub struct Hosting {
    /// Port 0 picks one.
    pub address: SocketAddr,
    /// Where players reach the server, if not at `address`. With `https`, they verify it with their root certificates.
    pub public_url: Option<Url>,
    /// The files of a certificate and its key, in place of the server key that a link pins.
    pub certificate: Option<[PathBuf; 2]>,
    /// Whether anyone may join, with no secret in the link.
    pub is_open: bool,
    /// The limit for one room, in place of the game's own setting.
    pub max_players: Option<usize>,
    pub max_rooms: usize,
    /// The URL of this one server, if the public URL leads to any server of a fleet.
    pub own_url: Option<Url>,
    /// The keys that verify players' tokens, for a game with accounts.
    pub token_keys: Option<TokenKeys>,
    /// Whether to ask the router to forward the port, and put its public address in the link.
    pub forwards_port: bool,
    pub relay: Option<RelayOptions>,
    /// Whether a game at a relay listens on `address` too.
    pub keeps_port: bool,
}

impl Hosting {
    pub const DEFAULT_PORT: u16 = 7460;
    pub const MAX_ROOMS: u16 = 256;

    /// A game that a player hosts from its menu: at the relay or, without one, on the local network.
    pub fn of_player(relay: Option<String>) -> Self {
        let address = local_network_address().unwrap_or(Ipv4Addr::LOCALHOST.into());
        let relay = relay.map(|url| RelayOptions { url, ..RelayOptions::default() });
        Self { relay, max_rooms: 1, ..Self::at((address, Self::DEFAULT_PORT).into()) }
    }

    /// A server whose link has a secret and pins its key, on which players can open up to 256 rooms.
    pub fn at(address: SocketAddr) -> Self {
        Self {
            address,
            public_url: None,
            certificate: None,
            is_open: false,
            max_players: None,
            max_rooms: Self::MAX_ROOMS.into(),
            own_url: None,
            token_keys: None,
            forwards_port: false,
            relay: None,
            keeps_port: false,
        }
    }
}

/// An open port, a place at a relay, or both. Players who connect wait until a host takes it over.
pub struct ListenServer {
    /// The relay's invitation, if there is one.
    pub link: GameLink,
    pub(crate) port: Option<OpenPort>,
    pub(crate) relay: Option<RelayListener>,
    pub(crate) site: Site,
    pub(crate) game_hash: [u8; 32],
    pub(crate) policy: Policy,
    /// The game that a successor goes on with, and the id of the successor's own player.
    pub(crate) restored: Option<(RestoredGame, Arc<str>)>,
}

pub(crate) struct OpenPort {
    pub listener: Listener,
    link: JoinLink,
    _forwarded: Option<ForwardedPort>,
}

impl ListenServer {
    /// The servers that share `saves` also share a key and a secret, so that one link opens them all.
    pub fn open(
        game: &Game,
        hosting: Hosting,
        home: &Home,
        saves: Option<&Saves>,
    ) -> Result<Self, StartError> {
        let settings = &game.project.settings;
        let authenticator = authenticator(game, hosting.token_keys.clone())?;
        let mut policy = Policy {
            max_players: hosting.max_players,
            max_rooms: hosting.max_rooms,
            authenticator,
            ..Policy::default()
        };
        let has_port = hosting.relay.is_none() || hosting.keeps_port;
        let mut site = Site::default();
        site.is_relay_only = !has_port;
        site.packs_server_files =
            settings.migrate && hosting.relay.as_ref().is_some_and(|relay| !relay.is_dedicated);
        let publication = site.publish(&game.project)?;

        let port = has_port.then(|| OpenPort::open(game, &hosting, &publication, home, saves)).transpose()?;
        if let Some(OpenPort { link, .. }) = &port {
            let own_link = hosting.own_url.as_ref().map_or(Ok(link.clone()), |url| link.at(url.as_str()))?;
            policy.address = own_link.base().to_string();
        }
        let max_players = hosting
            .max_players
            .or(settings.max_players.map(|max| max as usize))
            .unwrap_or(ServerSettings::MAX_PLAYERS);
        let open_relay = |options| {
            RelayListener::open(
                game,
                &publication,
                options,
                max_players.saturating_mul(hosting.max_rooms),
                home,
            )
        };
        let relay = hosting.relay.clone().map(open_relay).transpose()?;
        let link = match (&relay, &port) {
            (Some(relay), _) => GameLink::Relay(relay.invitation.clone()),
            (None, port) => {
                GameLink::Direct(port.as_ref().expect("a game with no relay has a port").link.clone())
            }
        };
        Ok(Self { link, port, relay, site, game_hash: publication.hash, policy, restored: None })
    }

    /// Takes the place of a host that has gone, and returns its whole game too. That is a stranger's, so it gets the limits of a
    /// joined game, and is saved nowhere. `guest_key` is the private key with which this player had joined.
    pub fn take_over(
        client: Arc<RelayClient>,
        succession: Succession,
        files: FileSource,
        guest_key: [u8; 32],
    ) -> Result<(Game, Self), StartError> {
        let unpacked = gaggle_assets::unpack(&succession.game_files);
        let unpacked =
            unpacked.ok_or_else(|| StartError::Room("the host's copy of the game is damaged".into()))?;
        let game = Game::load_compiled(Arc::new(unpacked))?.distrusted();
        // The successor has no key for tokens.
        authenticator(&game, None)?;
        let restored = RestoredGame::read(&succession.parts, &game).map_err(StartError::Room)?;

        let config = &succession.config;
        let player_id = config.player_id(&public_key(&guest_key)).into();
        let max_players = Some(config.settings.max_players as usize);
        let policy = Policy { max_players, is_locked: config.settings.is_locked, ..Policy::default() };
        let game_hash = config.info.manifest;
        let relay = RelayListener::succeed(client, succession, files, guest_key);
        let server = Self {
            link: GameLink::Relay(relay.invitation.clone()),
            port: None,
            relay: Some(relay),
            site: Site::default(),
            game_hash,
            policy,
            restored: Some((restored, player_id)),
        };
        Ok((game, server))
    }

    /// Where it listens, unless it is only at a relay.
    pub fn address(&self) -> Option<SocketAddr> {
        self.port.as_ref().map(|port| port.listener.address())
    }

    /// What to tell the host, a line each: the link, then any code, then the link to any port beside the relay.
    pub fn lines(&self) -> Vec<String> {
        let port = self.port.as_ref().filter(|_| self.relay.is_some());
        [self.link.to_string()]
            .into_iter()
            .chain(self.link.code())
            .chain(port.map(|port| port.link.to_string()))
            .collect()
    }

    /// The hash by which clients know the game.
    pub fn game_hash(&self) -> [u8; 32] {
        self.game_hash
    }

    pub fn is_locked(&self) -> bool {
        self.policy.is_locked
    }

    /// The private key with which the host's player joins a guest who has taken over.
    pub fn guest_key(&self) -> Option<[u8; 32]> {
        self.relay.as_ref().map(|relay| relay.guest_key)
    }
}

impl OpenPort {
    fn open(
        game: &Game,
        hosting: &Hosting,
        publication: &Publication,
        home: &Home,
        saves: Option<&Saves>,
    ) -> Result<Self, StartError> {
        let Hosting { address, public_url, certificate, own_url, .. } = hosting;
        let shared_value = |name, own: String| match saves.filter(|saves| saves.store.is_shared()) {
            Some(saves) => saves.store.get_or_init_setting(name, &own).map_err(|cause| saves.failure(cause)),
            None => Ok(own),
        };
        let certificates = match certificate {
            Some([chain, key]) => Certificates::from_files(chain, key)?,
            None => Certificates::pinned(&shared_value("server key", home.server_key()?)?)?,
        };
        // An `https` URL with no certificate here means that something in front of the server has one.
        let is_proxied =
            certificate.is_none() && public_url.as_ref().is_some_and(|url| url.scheme() == "https");
        let pin = certificates.pin().filter(|_| !is_proxied);
        let secret = if hosting.is_open {
            None
        } else {
            let text =
                shared_value("link secret", home.link_secret(game.project.settings.identity())?.to_text())?;
            Some(Secret::from_text(&text).ok_or(LinkError::Damaged("secret"))?)
        };

        let resources = publication.resources.clone();
        let listener = Listener::open(ListenerConfig {
            address: *address,
            certificates,
            secret,
            is_proxied,
            resources,
        })?;
        let forwarded = match listener.address() {
            _ if !hosting.forwards_port => None,
            SocketAddr::V4(local) => Some(ForwardedPort::open(local)?),
            SocketAddr::V6(_) => return Err(StartError::ForwardsOnlyIpv4),
        };
        let reached_at = forwarded.as_ref().map_or(listener.address(), |forwarded| forwarded.public_address);
        let base = public_url
            .clone()
            .or(own_url.clone())
            .unwrap_or_else(|| url_of(reached_at, certificate.is_some()));
        Ok(Self { listener, link: JoinLink::new(base, pin, secret)?, _forwarded: forwarded })
    }
}

fn authenticator(game: &Game, token_keys: Option<TokenKeys>) -> Result<Option<Authenticator>, StartError> {
    match (game.project.settings.accounts.clone(), token_keys) {
        (Some(accounts), Some(keys)) => Ok(Some(Box::new(move |token| keys.check(&accounts, token)))),
        (None, None) => Ok(None),
        (Some(_), None) => Err(StartError::Accounts(
            "the game has accounts, so it needs --token-key or GAGGLE_TOKEN_SECRET".into(),
        )),
        (None, Some(_)) => {
            Err(StartError::Accounts("there is a key for tokens, but game.toml has no [accounts]".into()))
        }
    }
}

/// A browser would reject a pinned certificate, so a link with one uses plain HTTP.
fn url_of(address: SocketAddr, is_certified: bool) -> Url {
    let ip = match address.ip() {
        any if any.is_unspecified() => local_network_address().unwrap_or(Ipv4Addr::LOCALHOST.into()),
        ip => ip,
    };
    let scheme = if is_certified { "https" } else { "http" };
    format!("{scheme}://{}/", SocketAddr::new(ip, address.port())).parse().expect("an address makes a URL")
}
