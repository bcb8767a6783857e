//! The channels between a host and the players in its own process.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::Sender;

use gaggle_peer::Failure;
use gaggle_project::Diagnostics;
use gaggle_rooms::LocalListener;
use gaggle_runtime::Game;
use gaggle_world::RuleError;

/// What a host reports to the players in its process.
pub enum HostEvent {
    /// The rooms are hot reloading this version, which clients know by the hash.
    Reloaded(Box<Game>, [u8; 32]),
    /// The files have changed, but have these mistakes, so the old version plays on.
    ReloadRefused(Diagnostics),
    /// What `gaggle check` finds in the version that is playing.
    Findings(Diagnostics),
    /// Why the game cannot be saved, or `None` once it can be saved again.
    SaveTrouble(Option<String>),
    /// Why the relay is lost, or `None` once it has the game again.
    RelayTrouble(Option<Failure>),
    /// A guest has taken the game over, while this host was cut off.
    Superseded,
}

/// The host's side of its channels to the players in its process.
#[derive(Clone)]
pub struct LocalClients {
    pub listener: LocalListener,
    pub events: Sender<HostEvent>,
    /// It is called with each distinct error of the server's scripts.
    pub on_error: Arc<dyn Fn(&RuleError) + Send + Sync>,
    /// The players set it once any script has failed, on either side, so that a recording is kept.
    pub has_errors: Arc<AtomicBool>,
}
