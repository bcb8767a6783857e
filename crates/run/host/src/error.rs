//! Why a game did not start.

use std::io;
use std::path::PathBuf;

use gaggle_peer::{Failure, Invitation};
use gaggle_port_forward::ForwardError;
use gaggle_project::Diagnostics;
use gaggle_transport::{LinkError, ListenError};

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Game(#[from] Diagnostics),
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
    #[error("there is no home folder to keep keys in; set HOME")]
    NoHome,
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("cannot use the saves in {place}: {cause}")]
    Saves { place: String, cause: gaggle_store::StoreError },
    #[error("{0}")]
    Accounts(String),
    #[error("{0}")]
    Room(String),
    #[error("Agones's sidecar does not answer: {0}")]
    Agones(String),
    #[error(transparent)]
    Listen(#[from] ListenError),
    #[error("the public URL cannot be used: {0}")]
    PublicUrl(#[from] LinkError),
    #[error("cannot join {server}: {cause}")]
    Join { server: String, cause: String },
    #[error("cannot join {server}: {cause}")]
    Version { server: String, cause: &'static str },
    #[error(transparent)]
    Link(LinkError),
    #[error(transparent)]
    Relay(#[from] Failure),
    #[error("a game can be public or hide addresses only with a relay, and none is set")]
    NeedsRelay,
    #[error(transparent)]
    Forward(#[from] ForwardError),
    #[error("a router forwards only IPv4 ports; listen on an IPv4 address")]
    ForwardsOnlyIpv4,
    /// The game that was last hosted here is still being played. Join it as a guest.
    #[error("another player has taken over the game that was last hosted here; join them with the code {}", .0.code)]
    TakenOver(Box<Invitation>),
    #[error("cannot join: {0}")]
    Refused(String),
}
