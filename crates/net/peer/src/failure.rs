//! Why hosting or joining through a relay did not work.

use serde::{Deserialize, Serialize};

/// Each message is a sentence for the player, with a way on. The relay sends these too, so the order is part of the
/// protocol, and the first two keep their places in every version.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Failure {
    #[error("the relay runs a newer Gaggle; get a newer version of the game")]
    NewerRelay,
    #[error("the relay runs an older Gaggle; ask whoever runs it to update it")]
    OlderRelay,
    #[error("the relay is full; try again later, or use another relay")]
    RelayFull,
    #[error("the relay takes no more games from this address; close one of the others")]
    TooManyGames,
    #[error("no game has this code; check it, and that the host is still playing")]
    UnknownCode,
    #[error("too many wrong codes were tried from this address; wait a minute, and try again")]
    TooManyTries,
    #[error(
        "the relay has carried as much for this game as it allows; try again later, or use another relay"
    )]
    OverQuota,
    #[error("this connection sent too much, too fast, and was closed; join again")]
    Flood,
    #[error("this connection was silent for too long, and was closed; join again")]
    Silent,
    #[error("this connection sent something that makes no sense, and was closed; update the game")]
    Malformed,
    #[error("the host has ended the game")]
    Ended,
    #[error("another player has taken over as the host; join them with the game's code")]
    Superseded,
    #[error("this game is already hosted under the same code; close the other copy")]
    CodeTaken,
    #[error("the game's host is not the one that the link names; ask for a new link")]
    WrongHost,
    #[error("the host does not answer; ask them whether the game is still running")]
    HostSilent,
    #[error("the relay cannot be reached ({0}); check your connection and the relay's address")]
    RelayUnreachable(String),
    #[error(
        "a link starts with http, and a code has eight letters and digits but no U; check what you typed"
    )]
    BadCode,
    #[error("the link is damaged; copy the whole link again")]
    BadLink,
    #[error("a code works only with a relay, and none is set; use the host's link, or give --relay")]
    NoRelay,
}

impl Failure {
    /// The name by which a game's scripts tell failures apart.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::NewerRelay | Self::OlderRelay => "version",
            Self::RelayFull | Self::TooManyGames | Self::OverQuota => "relay_full",
            Self::UnknownCode => "unknown_code",
            Self::TooManyTries => "too_many_tries",
            Self::Flood | Self::Silent | Self::Malformed => "refused",
            Self::Ended | Self::HostSilent => "ended",
            Self::Superseded | Self::CodeTaken => "other",
            Self::WrongHost => "wrong_host",
            Self::RelayUnreachable(_) => "relay_unreachable",
            Self::BadCode | Self::BadLink => "bad_code",
            Self::NoRelay => "no_relay",
        }
    }

    /// Whether a peer that was in a game should give up, instead of trying again.
    pub fn is_final(&self) -> bool {
        matches!(
            self,
            Self::NewerRelay
                | Self::OlderRelay
                | Self::OverQuota
                | Self::Flood
                | Self::Malformed
                | Self::Ended
                | Self::Superseded
                | Self::WrongHost
        )
    }
}
