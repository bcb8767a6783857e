//! What a game asks of the program that hosts and joins for it, and what that program answers.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SessionRequest {
    /// Opens the game that is being played alone to others.
    Host {
        /// Shown in the list of public games. It may be empty.
        title: String,
        is_public: bool,
        hides_addresses: bool,
    },
    /// Leaves this game for a friend's, once that one has loaded.
    Join {
        /// A code or a whole link, as it was typed.
        code: String,
        /// It may be empty.
        name: String,
    },
    /// Goes back to playing alone.
    Leave,
    Lock(bool),
    ListGames,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SessionState {
    #[default]
    Alone,
    Opening,
    Hosting,
    Joining,
    Joined,
    Reconnecting,
}

impl SessionState {
    pub const NAMED: [(&str, Self); 6] = [
        ("alone", Self::Alone),
        ("opening", Self::Opening),
        ("hosting", Self::Hosting),
        ("joining", Self::Joining),
        ("joined", Self::Joined),
        ("reconnecting", Self::Reconnecting),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Deserialize)]
pub struct PublicGame {
    pub code: String,
    pub title: String,
    pub players: u32,
    pub max_players: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SessionError {
    /// One of `no_relay`, `relay_unreachable`, `relay_full`, `bad_code`, `unknown_code`, `too_many_tries`, `wrong_host`,
    /// `locked`, `version`, `refused`, `ended` and `other`.
    pub kind: String,
    /// A sentence for the player, in English.
    pub message: String,
}

impl SessionError {
    /// `clause` is a message as the engine words them, with no capital letter and no full stop.
    pub fn new(kind: &str, clause: &str) -> Self {
        Self { kind: kind.into(), message: sentence(clause) }
    }
}

/// Gives a message a capital letter and a full stop.
pub fn sentence(clause: &str) -> String {
    let mut letters = clause.trim_end_matches('.').chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).chain(['.']).collect()
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SessionStatus {
    pub state: SessionState,
    /// The code and the link are empty when there is none.
    pub code: String,
    pub link: String,
    pub is_locked: bool,
    pub error: Option<SessionError>,
    /// `None` until a list has arrived.
    pub games: Option<Vec<PublicGame>>,
}
