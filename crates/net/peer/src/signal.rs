//! What a peer and the relay say to each other, one message in each binary message of a WebSocket.
//!
//! A peer first sends `Version`, and then `Host` or `Join`. The first variant of each enum stays readable by every version.

use serde::{Deserialize, Serialize};

pub use crate::wire::Payload;
use crate::wire::{decode, encode};
use crate::{Code, Failure, PublicKey};

/// Changes whenever the meaning of any byte of this crate's messages does.
pub const VERSION: u32 = 1;
/// The last part of the WebSocket's path.
pub const PATH: &str = "signal";
pub const MAX_MESSAGE_BYTES: usize = 4 << 10;
pub const MAX_TITLE_CHARS: usize = 64;

/// A random number that a guest chooses. It names their link, and outlasts their WebSocket.
pub type GuestId = u64;
pub type FileHash = [u8; 32];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ToRelay<'a> {
    Version(u32),
    Host(Registration),
    Join {
        code: Code,
        guest: GuestId,
    },
    /// A guest's packets go to the host, whatever `guest` is.
    Packet {
        guest: GuestId,
        #[serde(borrow)]
        payload: Payload<'a>,
    },
    Ping,
    /// From the host: shows the game in the public list, or takes it off.
    List(Option<Listing>),
    /// From the host: closes a guest's WebSocket.
    Kick(GuestId, Failure),
    /// From the host: it does not have a file that the relay wants.
    NoFile(FileHash),
    /// From the host, last. If it `hands_over`, the guests wait for a successor.
    Leave {
        hands_over: bool,
    },
    /// From the host: the guests who hold its backups, and so may take over.
    Standbys(Vec<GuestId>),
    /// From a standby who no longer hears the host.
    TakeOver,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FromRelay<'a> {
    /// The last message before the relay closes the WebSocket.
    Refused(Failure),
    /// The game is registered. The ticket lets its host upload the files that the relay wants.
    Hosting {
        ticket: [u8; 16],
    },
    /// To a guest, whenever the game has a host who was not there before.
    Joined {
        key: PublicKey,
        instance: u64,
    },
    /// To a guest: the game has no host at the moment.
    HostAway,
    /// It comes first, and again before its credentials expire.
    IceServers(Vec<IceServer>),
    Packet {
        guest: GuestId,
        #[serde(borrow)]
        payload: Payload<'a>,
    },
    Pong,
    /// `address` is a pseudonym of the guest's IP address, for bans.
    GuestJoined {
        guest: GuestId,
        address: Option<[u8; 16]>,
    },
    GuestLeft(GuestId),
    WantFile(FileHash),
    /// The answer to `TakeOver`, once the host is gone.
    Promoted {
        backup_key: [u8; 32],
        epoch: u32,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Registration {
    /// The game's code is derived from it.
    pub claim: [u8; 32],
    pub key: PublicKey,
    /// How many times the game has changed hosts. The relay keeps the host with the highest.
    pub epoch: u32,
    /// A random number that tells a host who has only reconnected from a new one.
    pub instance: u64,
    /// The relay has the key of the backups, and the standbys have the backups. So neither can read them until the relay
    /// hands the key over.
    pub backup_key: Option<[u8; 32]>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listing {
    /// The game's id, by which its players find it.
    pub game: String,
    pub title: String,
    pub players: u32,
    pub max_players: u32,
}

/// A STUN or TURN server, as WebRTC names one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct IceServer {
    pub url: String,
    pub username: String,
    pub credential: String,
}

impl<'a> ToRelay<'a> {
    pub fn to_bytes(&self) -> Vec<u8> {
        encode(self)
    }

    pub fn read(bytes: &'a [u8]) -> Option<Self> {
        decode(bytes)
    }
}

impl<'a> FromRelay<'a> {
    pub fn to_bytes(&self) -> Vec<u8> {
        encode(self)
    }

    pub fn read(bytes: &'a [u8]) -> Option<Self> {
        decode(bytes)
    }
}
