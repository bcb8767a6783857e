//! What a player joins with: a link to a server, or an invitation to a game at a relay.

use std::fmt;
use std::str::FromStr;

use gaggle_peer::Invitation;
use gaggle_transport::JoinLink;

use crate::error::StartError;

#[derive(Clone)]
pub enum GameLink {
    Direct(JoinLink),
    Relay(Invitation),
}

impl GameLink {
    /// Reads a link of either kind, or a code for `relay`.
    pub fn parse(text: &str, relay: Option<&str>) -> Result<Self, StartError> {
        match Invitation::parse(text, relay)? {
            Some(invitation) => Ok(Self::Relay(invitation)),
            None => text.trim().parse().map(Self::Direct).map_err(StartError::Link),
        }
    }

    /// What a friend can type in place of the link.
    pub fn code(&self) -> Option<String> {
        if let Self::Relay(invitation) = self { Some(invitation.code.to_string()) } else { None }
    }

    /// The address of the server or the relay, which is safe to log.
    pub fn base(&self) -> &str {
        match self {
            Self::Direct(link) => link.base().as_str(),
            Self::Relay(invitation) => &invitation.relay,
        }
    }

    /// The room that the player asks for, and their token. Either may be empty.
    pub fn room_and_token(&self) -> [&str; 2] {
        let (Self::Direct(JoinLink { room, token, .. }) | Self::Relay(Invitation { room, token, .. })) = self;
        [room, token]
    }

    pub fn room_and_token_mut(&mut self) -> [&mut String; 2] {
        let (Self::Direct(JoinLink { room, token, .. }) | Self::Relay(Invitation { room, token, .. })) = self;
        [room, token]
    }

    /// The link's text with its room. A token is left out, since it belongs to one player.
    pub fn with_room(&self) -> String {
        let text = self.to_string();
        match (self.room_and_token(), text.contains('#')) {
            (["", _], _) => text,
            ([room, _], true) => format!("{text},room={room}"),
            ([room, _], false) => format!("{text}#room={room}"),
        }
    }
}

impl From<JoinLink> for GameLink {
    fn from(link: JoinLink) -> Self {
        Self::Direct(link)
    }
}

impl FromStr for GameLink {
    type Err = StartError;

    fn from_str(text: &str) -> Result<Self, StartError> {
        Self::parse(text, None)
    }
}

impl fmt::Display for GameLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Direct(link) => link.fmt(f),
            Self::Relay(invitation) => invitation.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_keeps_its_room_and_loses_its_token() {
        let kept = |link: &str| link.parse::<GameLink>().unwrap().with_room();
        assert_eq!(kept("https://localhost/#token=mine,room=pond"), "https://localhost/#room=pond");
        let link = format!("https://localhost/#secret={},room=pond", "A".repeat(22));
        assert_eq!(kept(&link), link);
        assert_eq!(
            kept("https://localhost/#code=k7q01mxp,token=mine,room=pond"),
            "https://localhost/#code=K7Q01MXP,room=pond"
        );
    }
}
