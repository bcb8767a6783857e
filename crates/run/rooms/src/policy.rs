//! Whom a room manager lets in, and to which rooms.

/// Checks a player's token. `Ok(None)` lets them in as a guest, and an error is a sentence for the player.
pub type Authenticator = Box<dyn Fn(&str) -> Result<Option<Account>, String> + Send>;

/// Who a token says that its holder is.
pub struct Account {
    /// The player's persistent id.
    pub id: String,
    pub name: Option<String>,
    /// A player who is already playing may go on with an expired token.
    pub has_expired: bool,
}

pub struct Policy {
    /// The limit for each room, in place of the game's own.
    pub max_players: Option<usize>,
    /// The most rooms that players can open. Scripts can always open more.
    pub max_rooms: usize,
    /// Whether a player's room code, or a full public room, opens another room.
    pub players_open_rooms: bool,
    /// Whether a full first room refuses players even so.
    pub has_one_public_room: bool,
    /// Whether the first room stays open while it is empty.
    pub keeps_first_room_open: bool,
    /// Whether only those who have played since the game started may join. It is for a game that a player hosts.
    pub is_locked: bool,
    /// Where a fleet sends players for this server's rooms.
    pub address: String,
    /// For a game with accounts. Players in this process are never checked.
    pub authenticator: Option<Authenticator>,
}

/// The first room and those that scripts send players to, as in a game that is played alone.
impl Default for Policy {
    fn default() -> Self {
        Self {
            max_players: None,
            max_rooms: 1,
            players_open_rooms: false,
            has_one_public_room: false,
            keeps_first_room_open: false,
            is_locked: false,
            address: String::new(),
            authenticator: None,
        }
    }
}
