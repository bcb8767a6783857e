//! The names in a game's files that built-in fields choose from.

use std::collections::BTreeMap;

use super::ActionKind;

/// A kind of named thing that a field can refer to. Choice 0 is "", which means none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameKind {
    Material,
    Effect,
    Particles,
    CollisionLayer,
    Style,
    AudioGraph,
    Bus,
}

impl NameKind {
    pub const ALL: [Self; 7] = [
        Self::Material,
        Self::Effect,
        Self::Particles,
        Self::CollisionLayer,
        Self::Style,
        Self::AudioGraph,
        Self::Bus,
    ];

    pub fn noun(self) -> &'static str {
        ["material", "effect", "particle system", "collision layer", "style", "audio graph", "bus"]
            [self as usize]
    }
}

/// The names from a game's files that are needed to declare the built-ins.
#[derive(Clone, Debug, Default)]
pub struct GameNames {
    pub actions: Vec<(String, ActionKind)>,
    pub names_by_kind: BTreeMap<NameKind, Vec<String>>,
    /// Whether every class is predicted, and players see each other's input.
    pub predicts_all: bool,
}
