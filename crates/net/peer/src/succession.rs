//! What makes a host, and how a successor inherits it.

use std::sync::Arc;

use gaggle_protocol::Backup;
use serde::{Deserialize, Serialize};

use crate::keys::guest_id;
use crate::wire::{decode, encode};
use crate::{GameInfo, HostSecret, PublicKey, public_key};

/// The names of the two parts of a backup that are not the rooms'.
const CONFIG_PART: &str = "host config";
const FILES_PART: &str = "game files";

#[derive(Clone, Serialize, Deserialize)]
pub struct HostConfig {
    pub secret: HostSecret,
    /// How many hosts the game has had before this one.
    pub epoch: u32,
    pub info: GameInfo,
    pub settings: HostSettings,
    /// Whether a guest takes over when this host goes.
    pub migrates: bool,
    /// The key with which the first host comes back as a guest, and the id of the player that it was.
    first_host: (PublicKey, String),
}

impl HostConfig {
    /// For the first host of a game, whose own player has the id `player_id`.
    pub fn new(
        secret: HostSecret,
        info: GameInfo,
        settings: HostSettings,
        migrates: bool,
        player_id: String,
    ) -> Self {
        let first_host = (public_key(&secret.first_host_key()), player_id);
        Self { secret, epoch: 0, info, settings, migrates, first_host }
    }

    /// The persistent id of the guest who has this key.
    pub fn player_id(&self, key: &PublicKey) -> String {
        let (first_host, id) = &self.first_host;
        if key == first_host { id.clone() } else { guest_id(key) }
    }
}

/// What the host's player has chosen.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct HostSettings {
    /// The game's id, and the title under which it is in the relay's public list, if it is.
    pub game: String,
    pub public_title: Option<String>,
    pub max_players: u32,
    pub hides_addresses: bool,
    /// A locked game is not listed. The rooms enforce the lock.
    pub is_locked: bool,
}

/// What a guest gets when it is promoted. The old host wrote all of it, so none of it can be trusted.
pub struct Succession {
    pub config: HostConfig,
    pub game_files: Arc<[u8]>,
    /// The last backup that the old host was given.
    pub parts: Backup,
}

impl Succession {
    pub(crate) fn into_parts(mut self) -> Backup {
        self.parts.push((CONFIG_PART.into(), encode(&self.config).into()));
        self.parts.push((FILES_PART.into(), self.game_files));
        self.parts
    }

    pub(crate) fn from_parts(mut parts: Backup, epoch: u32) -> Option<Self> {
        let mut take = |wanted| Some(parts.remove(parts.iter().position(|(name, _)| name == wanted)?).1);
        let config = HostConfig { epoch, ..decode(&take(CONFIG_PART)?)? };
        Some(Self { config, game_files: take(FILES_PART)?, parts })
    }
}
