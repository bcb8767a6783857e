//! A host's place at a relay: its code, its files, its listing, and the backups for its successor.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};

use gaggle_peer::{Failure, GameInfo, HostConfig, HostSecret, HostSettings, Invitation, Succession};
use gaggle_protocol::{Backup, Identity};
use gaggle_relay_client::{FileSource, RelayClient, RelayHost, RelaySocket};
use gaggle_rooms::RoomManager;
use gaggle_runtime::{EngineVersion, Game};
use gaggle_server::PlayerTicket;
use gaggle_transport::Resource;

use crate::connection::ClientConnection;
use crate::error::StartError;
use crate::home::Home;
use crate::site::{MANIFEST, Publication};
use crate::stored_secret::StoredSecret;

#[derive(Clone, Default)]
pub struct RelayOptions {
    pub url: String,
    /// The game is in the relay's public list under this title. If it is empty, the game's own is used.
    pub public_title: Option<String>,
    /// It adds to the game's own setting.
    pub hides_addresses: bool,
    /// A dedicated server keeps its code from run to run, and no guest ever takes over from it.
    pub is_dedicated: bool,
}

/// The resources of the version that is being played, and its hash.
type Files = Arc<RwLock<(HashMap<String, Resource>, [u8; 32])>>;

pub(crate) struct RelayListener {
    pub host: RelayHost,
    pub invitation: Invitation,
    /// The private key with which this host's player joins a successor.
    pub guest_key: [u8; 32],
    files: Files,
    /// Whether the secret is of no use once the game has ended here.
    forgets_secret: bool,
    stored: Option<StoredSecret>,
    listed_players: usize,
    has_left: bool,
}

impl RelayListener {
    /// Returns once the relay has taken the game.
    pub fn open(
        game: &Game,
        publication: &Publication,
        options: RelayOptions,
        max_players: usize,
        home: &Home,
    ) -> Result<Self, StartError> {
        let settings = &game.project.settings;
        let client = RelayClient::new(&options.url)?;
        let migrates = settings.migrate && !options.is_dedicated;
        let stored = StoredSecret::lock(home, settings.identity(), &client.url)?;
        let last = stored.as_ref().and_then(|_| home.last_host_secret(settings.identity(), &client.url));
        let has_crashed = stored.as_ref().is_some_and(StoredSecret::was_in_use);
        // One try is made to return to a game, so that a refusal does not keep this user from hosting.
        stored.iter().for_each(|stored| stored.set_in_use(false));
        let secret = match last {
            Some(last) if migrates && has_crashed => replace_unless_taken_over(&client, &last)?,
            Some(_) if migrates => HostSecret::random(),
            // Guests of a host that has crashed are still asking for its code.
            last => last.unwrap_or_else(HostSecret::random),
        };
        if let Some(stored) = &stored {
            stored.write(&secret)?;
            stored.set_in_use(true);
        }

        let host_settings = HostSettings {
            game: settings.identity().into(),
            public_title: options
                .public_title
                .map(|title| if title.is_empty() { settings.title.clone() } else { title }),
            max_players: max_players.try_into().unwrap_or(u32::MAX),
            hides_addresses: options.hides_addresses || settings.hide_addresses,
            is_locked: false,
        };
        let info = GameInfo { engine: EngineVersion::ours_as_json(), manifest: publication.hash };
        let own_id = PlayerTicket::of_guest(&Identity::local("", 1), true).id.to_string();
        let files = Files::default();
        let config = HostConfig::new(secret, info, host_settings, migrates, own_id);
        let listener = Self {
            invitation: Invitation::of_host(&client.url, &secret),
            host: RelayHost::start(client, config, source_of(files.clone())),
            guest_key: secret.first_host_key(),
            files,
            forgets_secret: !migrates && !options.is_dedicated,
            stored,
            listed_players: 0,
            has_left: false,
        };
        listener.publish(publication);
        listener.host.wait_until_registered()?;
        Ok(listener)
    }

    /// Takes the old host's place. `guest_key` is the one with which this player had joined.
    pub fn succeed(
        client: Arc<RelayClient>,
        succession: Succession,
        files: FileSource,
        guest_key: [u8; 32],
    ) -> Self {
        let Succession { config, game_files, .. } = succession;
        let invitation = Invitation::of_host(&client.url, &config.secret);
        let host = RelayHost::start(client, config, files);
        host.with_peer(|peer, _| peer.game_files = game_files);
        Self {
            host,
            invitation,
            guest_key,
            files: Files::default(),
            forgets_secret: false,
            stored: None,
            listed_players: 0,
            has_left: false,
        }
    }

    /// Offers guests this version of the game from now on.
    pub fn publish(&self, Publication { hash, resources, server_files }: &Publication) {
        *self.files.write().unwrap_or_else(PoisonError::into_inner) = (resources.clone(), *hash);
        let hash = *hash;
        let server_files = server_files.clone();
        self.host.with_peer(move |peer, _| {
            peer.config.info.manifest = hash;
            peer.game_files = server_files.unwrap_or_default();
        });
    }

    /// Call it after each advance of the manager.
    pub fn advance(&mut self, manager: &mut RoomManager<ClientConnection>) {
        let players = manager.player_count();
        if std::mem::replace(&mut self.listed_players, players) != players {
            self.host.with_peer(move |peer, _| peer.players = players as u32);
        }
        if let Some(backup) = manager.take_backup() {
            self.host.with_peer(|peer, now| peer.set_backup(now, backup));
        } else if self.host.wants_backup() {
            manager.request_backup();
        }
        if let Some(last) = manager.take_last_backup() {
            self.leave(Some(last));
        }
    }

    /// With a `last_backup`, a guest takes over. A second call does nothing.
    pub fn leave(&mut self, last_backup: Option<Backup>) {
        if !std::mem::replace(&mut self.has_left, true) {
            self.host.with_peer(|peer, now| peer.leave(now, last_backup));
        }
    }
}

impl Drop for RelayListener {
    fn drop(&mut self) {
        let Some(stored) = self.stored.take() else { return };
        stored.set_in_use(false);
        if self.forgets_secret {
            stored.forget();
        }
    }
}

/// A successor has had the old secret, so a new game gets a new one.
fn replace_unless_taken_over(client: &Arc<RelayClient>, last: &HostSecret) -> Result<HostSecret, StartError> {
    let invitation = Invitation::of_host(&client.url, last);
    match RelaySocket::ask(client.clone(), &invitation) {
        Ok(_) => Err(StartError::TakenOver(invitation.into())),
        Err(Failure::UnknownCode | Failure::HostSilent | Failure::Ended | Failure::WrongHost) => {
            Ok(HostSecret::random())
        }
        Err(failure) => Err(failure.into()),
    }
}

fn source_of(files: Files) -> FileSource {
    Arc::new(move |hash| {
        let (resources, manifest) = &*files.read().unwrap_or_else(PoisonError::into_inner);
        let name = if hash == manifest { MANIFEST.into() } else { hash.to_string() };
        resources.get(&name).map(|resource| resource.body().clone())
    })
}
