//! Colliders, casts, the character mover, rigid bodies and paths.

use gaggle_world::{Role, Rule};

/// What runs after the scripts of its side: `shared/` for what is predicted, and `server/` for the rest.
pub fn systems(_role: Role) -> Vec<Rule> {
    Vec::new()
}
