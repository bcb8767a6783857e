//! Messages between rooms.
//!
//! A message enters its inbox in the transaction of its sender's checkpoint, and leaves it in that of its receiver's. So it
//! is always in exactly one of three places: the sender's state, the inbox, or the receiver's state.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// The name of the hub. No script or player can give a room this name.
pub const HUB: &str = "/hub";
/// The most messages that one read of an inbox returns.
pub const INBOX_PAGE: usize = 2000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Inbox {
    Room(String),
    /// By their persistent id.
    Player(String),
}

impl Inbox {
    /// A message is refused while this many are waiting.
    pub fn capacity(&self) -> usize {
        match self {
            Self::Room(name) if name == HUB => 100_000,
            Self::Room(_) => 10_000,
            Self::Player(_) => 1000,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredMessage {
    /// Orders an inbox.
    pub number: i64,
    /// A standby that has taken over may give a number again, so it takes this too to identify a message.
    pub posted_ms: i64,
    pub inbox: Inbox,
    pub text: Arc<str>,
    /// Whether it has come back to its sender from a full inbox.
    pub is_refused: bool,
    /// Why it has been set aside, if it has.
    pub problem: Option<String>,
}

/// Says that a room is done with a message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    pub inbox: Inbox,
    pub number: i64,
    pub posted_ms: i64,
    /// With a problem, the message is set aside and not deleted.
    pub problem: Option<String>,
}
