//! A guest or a host, as `page/network.js` drives it.

use std::net::IpAddr;
use std::time::Duration;

use gaggle_peer::{
    GameInfo, GuestConfig, GuestEvent, GuestPeer, HostConfig, HostEvent, HostPeer, HostSecret, HostSettings,
    NetworkEvent, PathSignal, Peer, Purpose, Succession, public_key,
};
use gaggle_protocol::{pack_backup, unpack_backup};
use wasm_bindgen::prelude::*;

use crate::invitation::{PageInvitation, describe};
use crate::network::PageNetwork;

enum Role {
    Guest { peer: Box<GuestPeer<PageNetwork>>, key: [u8; 32], succession: Option<Box<Succession>> },
    Host(Box<HostPeer<PageNetwork>>),
}

#[wasm_bindgen]
pub struct PagePeer(Role);

/// What a page needs to start hosting.
#[wasm_bindgen(getter_with_clone)]
#[derive(Default)]
pub struct HostOptions {
    pub secret: Vec<u8>,
    pub engine: Vec<u8>,
    pub hash: Vec<u8>,
    pub game: String,
    #[wasm_bindgen(js_name = playerId)]
    pub player_id: String,
    #[wasm_bindgen(js_name = maxPlayers)]
    pub max_players: u32,
    #[wasm_bindgen(js_name = hidesAddresses)]
    pub hides_addresses: bool,
    /// With them, the game migrates.
    #[wasm_bindgen(js_name = gameFiles)]
    pub game_files: Option<Vec<u8>>,
}

#[wasm_bindgen]
impl HostOptions {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }
}

/// What a guest who has been promoted goes on from.
#[wasm_bindgen(getter_with_clone)]
pub struct Inheritance {
    #[wasm_bindgen(js_name = gameFiles)]
    pub game_files: Vec<u8>,
    pub backup: Vec<u8>,
    pub hash: Vec<u8>,
    #[wasm_bindgen(js_name = playerId)]
    pub player_id: String,
    #[wasm_bindgen(js_name = maxPlayers)]
    pub max_players: u32,
    #[wasm_bindgen(js_name = isLocked)]
    pub is_locked: bool,
    #[wasm_bindgen(js_name = publicTitle)]
    pub public_title: Option<String>,
}

fn from_ms(ms: f64) -> Duration {
    Duration::from_secs_f64(ms / 1000.0)
}

#[wasm_bindgen]
impl PagePeer {
    /// Unless it `plays`, it only asks which game the host has.
    pub fn guest(
        network: PageNetwork,
        invitation: &PageInvitation,
        key: &[u8],
        plays: bool,
    ) -> Result<Self, JsError> {
        let purpose = if plays { Purpose::Play { tries_paths: true, can_host: true } } else { Purpose::Ask };
        let key = key.try_into()?;
        let config = GuestConfig {
            code: invitation.0.code,
            pin: invitation.0.pin,
            private_key: key,
            purpose,
            is_native: false,
        };
        Ok(Self(Role::Guest { peer: GuestPeer::new(network, config).into(), key, succession: None }))
    }

    pub fn host(network: PageNetwork, options: HostOptions) -> Result<Self, JsError> {
        let HostOptions { secret, engine, hash, game, player_id, max_players, hides_addresses, game_files } =
            options;
        let info = GameInfo { engine, manifest: hash[..].try_into()? };
        let settings = HostSettings { game, max_players, hides_addresses, ..HostSettings::default() };
        let config = HostConfig::new(
            HostSecret(secret[..].try_into()?),
            info,
            settings,
            game_files.is_some(),
            player_id,
        );
        let mut peer = HostPeer::new(network, config, false);
        peer.game_files = game_files.unwrap_or_default().into();
        Ok(Self(Role::Host(peer.into())))
    }

    /// After the event `promoted`.
    pub fn inheritance(&self) -> Option<Inheritance> {
        let Role::Guest { key, succession: Some(succession), .. } = &self.0 else { return None };
        let config = &succession.config;
        Some(Inheritance {
            game_files: succession.game_files.to_vec(),
            backup: pack_backup(&succession.parts),
            hash: config.info.manifest.into(),
            player_id: config.player_id(&public_key(key)),
            max_players: config.settings.max_players,
            is_locked: config.settings.is_locked,
            public_title: config.settings.public_title.clone(),
        })
    }

    /// The host that a promoted guest becomes.
    pub fn succeed(&mut self, network: PageNetwork) -> Option<Self> {
        let Role::Guest { succession, .. } = &mut self.0 else { return None };
        let Succession { config, game_files, .. } = *succession.take()?;
        let mut peer = HostPeer::new(network, config, false);
        peer.game_files = game_files;
        Some(Self(Role::Host(peer.into())))
    }

    pub fn advance(&mut self, now: f64) {
        self.peer().advance(from_ms(now));
        self.emit_events();
    }

    #[wasm_bindgen(js_name = relayOpened)]
    pub fn relay_opened(&mut self, now: f64) {
        self.handle(now, NetworkEvent::RelayOpened);
    }

    #[wasm_bindgen(js_name = relayMessage)]
    pub fn relay_message(&mut self, now: f64, message: &[u8]) {
        self.handle(now, NetworkEvent::RelayMessage(message));
    }

    #[wasm_bindgen(js_name = relayClosed)]
    pub fn relay_closed(&mut self, now: f64, cause: &str) {
        self.handle(now, NetworkEvent::RelayClosed(cause));
    }

    pub fn signal(&mut self, now: f64, path: u32, is_description: bool, text: String) {
        let signal = if is_description { PathSignal::Description(text) } else { PathSignal::Candidate(text) };
        self.handle(now, NetworkEvent::Signal(path, signal));
    }

    #[wasm_bindgen(js_name = pathPacket)]
    pub fn path_packet(&mut self, now: f64, path: u32, packet: &[u8]) {
        self.handle(now, NetworkEvent::PathPacket(path, packet));
    }

    /// A guest has only one connection, and ignores its number.
    pub fn send(&mut self, now: f64, connection: u32, packet: &[u8]) {
        match &mut self.0 {
            Role::Guest { peer, .. } => peer.send(from_ms(now), packet),
            Role::Host(peer) => peer.send(from_ms(now), connection, packet),
        }
    }

    pub fn close(&mut self, connection: u32, reason: &str) {
        match &mut self.0 {
            Role::Guest { peer, .. } => peer.hang_up(),
            Role::Host(peer) => peer.close(connection, reason),
        }
    }

    pub fn dial(&mut self) {
        if let Role::Guest { peer, .. } = &mut self.0 {
            peer.dial();
        }
    }

    /// A guest closes at once. A host closes once any last `backup` has arrived.
    pub fn leave(&mut self, now: f64, backup: Option<Vec<u8>>) {
        match &mut self.0 {
            Role::Guest { peer, .. } => peer.close(),
            Role::Host(peer) => {
                peer.leave(from_ms(now), backup.and_then(|packed| unpack_backup(&packed).ok()))
            }
        }
    }

    #[wasm_bindgen(getter, js_name = isClosed)]
    pub fn is_closed(&self) -> bool {
        match &self.0 {
            Role::Guest { peer, .. } => peer.is_closed(),
            Role::Host(peer) => peer.is_closed(),
        }
    }

    /// Lets no more guests connect, and returns whether one will take over.
    #[wasm_bindgen(js_name = startLeaving)]
    pub fn start_leaving(&mut self) -> bool {
        let Role::Host(peer) = &mut self.0 else { return false };
        peer.start_leaving();
        peer.has_successor()
    }

    #[wasm_bindgen(js_name = markPlaying)]
    pub fn mark_playing(&mut self, connection: u32) {
        if let Role::Host(peer) = &mut self.0 {
            peer.mark_playing(connection);
        }
    }

    #[wasm_bindgen(js_name = lacksFile)]
    pub fn lacks_file(&mut self, hash: &[u8]) {
        if let (Role::Host(peer), Ok(hash)) = (&mut self.0, hash.try_into()) {
            peer.lacks_file(hash);
        }
    }

    /// Without a `public_title` the game is not listed.
    pub fn describe(&mut self, players: u32, public_title: Option<String>, is_locked: bool) {
        if let Role::Host(peer) = &mut self.0 {
            peer.players = players;
            peer.config.settings.public_title = public_title;
            peer.config.settings.is_locked = is_locked;
        }
    }

    #[wasm_bindgen(js_name = wantsBackup)]
    pub fn wants_backup(&self, now: f64) -> bool {
        matches!(&self.0, Role::Host(peer) if peer.wants_backup(from_ms(now)))
    }

    #[wasm_bindgen(js_name = setBackup)]
    pub fn set_backup(&mut self, now: f64, backup: &[u8]) {
        if let (Role::Host(peer), Ok(backup)) = (&mut self.0, unpack_backup(backup)) {
            peer.set_backup(from_ms(now), backup);
        }
    }
}

impl PagePeer {
    fn peer(&mut self) -> &mut dyn Peer {
        match &mut self.0 {
            Role::Guest { peer, .. } => &mut **peer,
            Role::Host(peer) => &mut **peer,
        }
    }

    fn handle(&mut self, now: f64, event: NetworkEvent) {
        self.peer().handle(from_ms(now), event);
        self.emit_events();
    }

    fn emit_events(&mut self) {
        match &mut self.0 {
            Role::Guest { peer, succession, .. } => {
                while let Some(event) = peer.poll() {
                    emit_guest_event(&peer.network, event, succession);
                }
            }
            Role::Host(peer) => {
                while let Some(event) = peer.poll() {
                    emit_host_event(&peer.network, event);
                }
            }
        }
    }
}

fn emit_guest_event(page: &PageNetwork, event: GuestEvent, succession: &mut Option<Box<Succession>>) {
    match event {
        GuestEvent::Packet(bytes) => page.emit("packet", 0, "", &bytes),
        GuestEvent::Info(GameInfo { engine, manifest }, key) => {
            page.emit("info", 0, "", &[&key, &manifest, &engine[..]].concat())
        }
        GuestEvent::Failed(failure) => {
            page.emit(if failure.is_final() { "ended" } else { "failed" }, 0, &describe(&failure), &[])
        }
        GuestEvent::Opened => page.emit("opened", 0, "", &[]),
        GuestEvent::Closed(reason) => page.emit("closed", 0, &reason.unwrap_or_default(), &[]),
        GuestEvent::Standby => page.emit("standby", 0, "", &[]),
        GuestEvent::Promoted(inherited) => {
            *succession = Some(inherited);
            page.emit("promoted", 0, "", &[]);
        }
    }
}

fn emit_host_event(page: &PageNetwork, event: HostEvent) {
    match event {
        HostEvent::Packet(connection, bytes) => page.emit("packet", connection, "", &bytes),
        HostEvent::Connected { connection, player_id, address } => {
            let address =
                if let Some(IpAddr::V6(address)) = address { address.octets().to_vec() } else { Vec::new() };
            page.emit("connected", connection, &player_id, &address);
        }
        HostEvent::Disconnected(connection) => page.emit("disconnected", connection, "", &[]),
        HostEvent::FileWanted { hash, ticket } => {
            page.emit("fileWanted", 0, "", &[&hash[..], &ticket].concat())
        }
        HostEvent::Registered => page.emit("registered", 0, "", &[]),
        HostEvent::RelayLost(failure) => page.emit("relayLost", 0, &describe(&failure), &[]),
        HostEvent::Failed(failure) => page.emit("failed", 0, &describe(&failure), &[]),
    }
}
