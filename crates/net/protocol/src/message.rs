//! The reliable messages: a tag byte, then the fields in order.

use std::time::Duration;

use gaggle_world::{EntityId, RandomKey};

use crate::values::{read_entity, write_entity};
use crate::wire::{Malformed, Reader, Write};

/// Changes whenever the meaning of any byte does. A first packet, a hello's version and a goodbye stay
/// readable by every version.
pub const VERSION: u64 = 6;

/// A connection that is silent for this long is taken as lost.
pub const TIMEOUT: Duration = Duration::from_secs(5);

const UNKNOWN: Malformed = Malformed("a message is of no known kind");

/// Who a client is.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Identity {
    /// It is only a label: two players may share one.
    pub name: String,
    /// The guest's secret. A client that presents it again is the same player.
    pub key: [u8; 32],
    /// The hash of the game that the client has loaded.
    pub game: [u8; 32],
    /// The code of the room that they want. Empty for any.
    pub room: String,
    /// A JWT that names their account, or empty.
    pub token: String,
}

/// Leaves the key and the token out.
impl std::fmt::Debug for Identity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Identity").field("name", &self.name).finish_non_exhaustive()
    }
}

/// A new guest, with a random key.
impl From<&str> for Identity {
    fn from(name: &str) -> Self {
        let mut key = [0; 32];
        getrandom::fill(&mut key).expect("the system gives random numbers");
        Self { name: name.to_owned(), key, ..Self::default() }
    }
}

impl Identity {
    /// The identity of a player at the server's own screen, who is identified by number and not by name.
    pub fn local(name: &str, number: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&number.to_le_bytes());
        Self { name: name.to_owned(), key, ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClientMessage<'a> {
    Hello(Identity),
    /// A hello in another protocol version, of which only the version can be read.
    OtherVersionHello {
        version: u64,
    },
    Goodbye,
    /// A command, in the encode layer's own format. If the client has predicted it, `tick` says for when. Otherwise it is 0.
    Command {
        tick: u64,
        bytes: &'a [u8],
    },
    /// Acks reliable events with the total number received. One follows each welcome.
    EventAck(u64),
}

impl<'a> ClientMessage<'a> {
    /// Room for the largest command, with all its fixed-size fields.
    pub const MAX_BYTES: usize = 64 << 10;

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        match self {
            Self::Hello(identity) => {
                out = Self::OtherVersionHello { version: VERSION }.to_bytes();
                out.sized(identity.name.as_bytes());
                out.extend(identity.key.iter().chain(&identity.game));
                for text in [&identity.room, &identity.token] {
                    out.sized(text.as_bytes());
                }
            }
            Self::OtherVersionHello { version } => {
                out.push(0);
                out.uint(*version);
            }
            Self::Goodbye => out.push(1),
            Self::Command { tick, bytes } => {
                out.push(2);
                out.uint(*tick);
                out.extend_from_slice(bytes);
            }
            Self::EventAck(count) => {
                out.push(3);
                out.uint(*count);
            }
        }
        out
    }

    pub fn read(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let mut reader = Reader(bytes);
        match reader.byte()? {
            0 => Ok(match reader.uint()? {
                VERSION => Self::Hello(Identity {
                    name: reader.text()?.to_owned(),
                    key: reader.array()?,
                    game: reader.array()?,
                    room: reader.text()?.to_owned(),
                    token: reader.text()?.to_owned(),
                }),
                version => Self::OtherVersionHello { version },
            }),
            1 => Ok(Self::Goodbye),
            2 => Ok(Self::Command { tick: reader.counter()?, bytes: reader.0 }),
            3 => Ok(Self::EventAck(reader.counter()?)),
            _ => Err(UNKNOWN),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Welcome {
    pub player: EntityId,
    pub tick: u64,
    /// If the player is reconnecting, how many commands the server has received from them.
    pub resumed: Option<u64>,
    /// How many reliable events the player has acked. Later ones are resent, unless the client acks more.
    pub events: u64,
    /// Seeds the random numbers of `shared/` rules.
    pub public_key: RandomKey,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ServerMessage<'a> {
    Welcome(Welcome),
    /// The connection is over, for this reason.
    Goodbye(&'a str),
    /// A state payload that is too big or too important for an unreliable packet.
    State(&'a [u8]),
    /// A tick's mean time in each of the server's five layers, for a client that asks.
    LayerTimes([Duration; 5]),
    /// The game has a new version. The client must load it and send another hello.
    Reload,
    /// The connection is over, and the client must connect to this address. Empty means the same address.
    Move(&'a str),
    /// The addresses of the fleet's servers, one a line. Any of them can route a player.
    Peers(&'a str),
    /// A sentence to show over the game for a few seconds.
    Toast(&'a str),
}

impl<'a> ServerMessage<'a> {
    /// One entity may hold all the strings and lists that a world can.
    pub const MAX_BYTES: usize = gaggle_world::limits::OUT_OF_LINE_BYTES;

    pub fn to_bytes(&self) -> Vec<u8> {
        match self {
            Self::Welcome(welcome) => {
                let mut out = vec![0];
                write_entity(&mut out, Some(welcome.player));
                out.uint(welcome.tick);
                out.uint(welcome.resumed.map_or(0, |commands| commands + 1));
                out.uint(welcome.events);
                for &half in &welcome.public_key.0 {
                    out.uint(half);
                }
                out
            }
            Self::Goodbye(reason) => [&[1], reason.as_bytes()].concat(),
            Self::State(bytes) => [&[2], *bytes].concat(),
            Self::Reload => vec![4],
            Self::Move(address) => [&[5], address.as_bytes()].concat(),
            Self::Peers(addresses) => [&[6], addresses.as_bytes()].concat(),
            Self::Toast(text) => [&[7], text.as_bytes()].concat(),
            Self::LayerTimes(times) => {
                let mut out = vec![3];
                for time in times {
                    out.uint(time.as_micros() as u64);
                }
                out
            }
        }
    }

    pub fn read(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let mut reader = Reader(bytes);
        let text = |rest| str::from_utf8(rest).map_err(|_| Malformed("a text is not UTF-8"));
        match reader.byte()? {
            0 => Ok(Self::Welcome(Welcome {
                player: read_entity(&mut reader)?.ok_or(Malformed("a welcome names no player"))?,
                tick: reader.counter()?,
                resumed: reader.counter()?.checked_sub(1),
                events: reader.counter()?,
                public_key: RandomKey([reader.uint()?, reader.uint()?]),
            })),
            1 => text(reader.0).map(Self::Goodbye),
            2 => Ok(Self::State(reader.0)),
            3 => {
                let mut time = || reader.counter().map(Duration::from_micros);
                Ok(Self::LayerTimes([time()?, time()?, time()?, time()?, time()?]))
            }
            4 => Ok(Self::Reload),
            5 => text(reader.0).map(Self::Move),
            6 => text(reader.0).map(Self::Peers),
            7 => text(reader.0).map(Self::Toast),
            _ => Err(UNKNOWN),
        }
    }
}
