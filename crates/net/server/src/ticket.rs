//! What a room is told about a player who has been routed to it.

use std::sync::Arc;

use gaggle_protocol::Identity;

/// Who a player is. The room trusts whoever made the ticket.
#[derive(Clone, Debug, Default)]
pub struct PlayerTicket {
    /// Their persistent id.
    pub id: Arc<str>,
    /// Replaces the name that their client gave.
    pub name: Option<String>,
    /// Whether the room has them already. If it turns out not to, they are told to connect again.
    pub is_back: bool,
    /// Their save, which must have been verified.
    pub saved: Option<Arc<str>>,
    /// The room that they were last in, if it is another.
    pub from: String,
    /// Whether they get in while the room refuses new players, as one does whom a script has sent here.
    pub has_place: bool,
    /// A sentence that they are shown once they have joined.
    pub toast: Option<String>,
}

impl PlayerTicket {
    /// The ticket of a player who has no account. Local ids have their own prefix, so no remote key opens a local save.
    pub fn of_guest(identity: &Identity, is_local: bool) -> Self {
        let id = if is_local {
            format!("local:{}", u64::from_le_bytes(std::array::from_fn(|at| identity.key[at])))
        } else {
            let hash = blake3::Hash::from(blake3::derive_key("gaggle guest", &identity.key));
            format!("guest:{}", &hash.to_hex()[..32])
        };
        Self { id: id.into(), ..Self::default() }
    }
}
