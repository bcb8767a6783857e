//! The reliable messages: a tag byte, then the fields in order.

use gaggle_world::{Color, EntityId, RandomKey};

use crate::values::{read_entity, write_entity};
use crate::wire::{Malformed, Reader, Write};

/// Changes whenever the meaning of any byte does.
pub const VERSION: u64 = 1;

const UNKNOWN: Malformed = Malformed("a message is of no known kind");

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hello {
    pub version: u64,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClientMessage<'a> {
    Hello(Hello),
    Goodbye,
    /// In the encoding layer's own format.
    Command(&'a [u8]),
}

impl<'a> ClientMessage<'a> {
    /// Room for the largest command, with all its fixed-size fields.
    pub const MAX_BYTES: usize = 64 << 10;

    pub fn to_bytes(&self) -> Vec<u8> {
        match self {
            Self::Hello(hello) => {
                let mut out = vec![0];
                out.uint(hello.version);
                out.sized(hello.name.as_bytes());
                out
            }
            Self::Goodbye => vec![1],
            Self::Command(bytes) => [&[2], *bytes].concat(),
        }
    }

    pub fn read(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let mut reader = Reader(bytes);
        match reader.byte()? {
            0 => Ok(Self::Hello(Hello { version: reader.uint()?, name: reader.text()?.to_owned() })),
            1 => Ok(Self::Goodbye),
            2 => Ok(Self::Command(reader.0)),
            _ => Err(UNKNOWN),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Welcome {
    pub player: EntityId,
    pub tick: u64,
    /// For the draws of `shared/` rules.
    pub public_key: RandomKey,
    pub scene: String,
    pub background: Color,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ServerMessage<'a> {
    Welcome(Welcome),
    /// The connection is over, for this reason.
    Goodbye(&'a str),
    /// What a packet's payload could hold, were it not too big or too important.
    State(&'a [u8]),
}

impl<'a> ServerMessage<'a> {
    /// One entity may hold all the strings and lists that a world can.
    pub const MAX_BYTES: usize = 2 * gaggle_world::limits::OUT_OF_LINE_BYTES;

    pub fn to_bytes(&self) -> Vec<u8> {
        match self {
            Self::Welcome(welcome) => {
                let mut out = vec![0];
                write_entity(&mut out, Some(welcome.player));
                out.uint(welcome.tick);
                welcome.public_key.0.iter().for_each(|&half| out.uint(half));
                out.sized(welcome.scene.as_bytes());
                out.extend(welcome.background.0);
                out
            }
            Self::Goodbye(reason) => [&[1], reason.as_bytes()].concat(),
            Self::State(bytes) => [&[2], *bytes].concat(),
        }
    }

    pub fn read(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let mut reader = Reader(bytes);
        match reader.byte()? {
            0 => Ok(Self::Welcome(Welcome {
                player: read_entity(&mut reader)?.ok_or(Malformed("a welcome names no player"))?,
                tick: reader.counter()?,
                public_key: RandomKey([reader.uint()?, reader.uint()?]),
                scene: reader.text()?.to_owned(),
                background: Color(reader.array()?),
            })),
            1 => str::from_utf8(reader.0).map(Self::Goodbye).map_err(|_| Malformed("a reason is not UTF-8")),
            2 => Ok(Self::State(reader.0)),
            _ => Err(UNKNOWN),
        }
    }
}
