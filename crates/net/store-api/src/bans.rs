//! Bans that outlast the server.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ban {
    /// The player's persistent id.
    pub player: String,
    /// Empty if it covers no address.
    pub address: String,
    pub reason: String,
    /// Milliseconds since 1970, or [`i64::MAX`] for ever.
    pub until_ms: i64,
}
