//! The save format. Later releases must be able to read it, so nothing here may change its meaning.
//!
//! ```text
//! "head"            scene, next_id, is_hub, own (the resources)
//! "SCENE/state"     clock_ms, own (the world's timers), gone
//! "SCENE/placed"    placed
//! "SCENE/N"         entities: those whose ids give N when divided by 512
//! "SCENE/dormant"   placed, gone, entities: of placements and tilesets that the scene no longer has
//! "SCENE/with-HASH" entities: those that are attached to an absent player
//! a player          own
//! ```
//!
//! Format 1 does not have the `with-` parts, an entity's `builtin`, `tilesets` and `is_stale`, and a placement's level.

use std::collections::BTreeMap;
use std::sync::Arc;

use gaggle_catalog::TilesetLabel;
use gaggle_world::{LevelLabel, PlacementId, PlacementLabel};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

/// A room's save: the JSON text of each part, by the part's name.
pub type SaveParts = BTreeMap<String, Arc<str>>;

pub(crate) const HEAD: &str = "head";
pub(crate) const DORMANT: &str = "dormant";

/// The parts of a room after a reset. Only `next_id` is kept, since players' saves may still name the old
/// entities.
pub fn reset_parts(parts: &BTreeMap<String, Json>) -> BTreeMap<String, Json> {
    let next_id = parts.get(HEAD).and_then(|head| head["next_id"].as_u64()).unwrap_or_default();
    [(HEAD.into(), Map::from_iter([("next_id".into(), next_id.into())]).into())].into()
}

/// A room's scene, and how many entities its parts hold.
pub fn summary(parts: &BTreeMap<String, Json>) -> (&str, usize) {
    let scene = parts.get(HEAD).and_then(|head| head["scene"].as_str()).unwrap_or_default();
    (scene, parts.values().filter_map(|part| part["entities"].as_array()).map(Vec::len).sum())
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// One part of a room, or one player.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Record {
    /// How many of the game's migrations have been applied to it.
    #[serde(skip_serializing_if = "is_default")]
    pub version: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub scene: String,
    #[serde(skip_serializing_if = "is_default")]
    pub next_id: u64,
    /// Set in the hub's head, which alone holds the game-wide resources.
    #[serde(skip_serializing_if = "is_default")]
    pub is_hub: bool,
    /// The scene's clock, which the timers in its other parts refer to. Dormant timers count from zero instead.
    #[serde(skip_serializing_if = "is_default")]
    pub clock_ms: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub own: Option<Entity>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub placed: Vec<Placed>,
    /// The placed entities that were despawned during play.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub gone: Vec<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub entities: Vec<Entity>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Entity {
    /// The entity's persistent number. Unlike an id in a running world, it survives a restart.
    #[serde(skip_serializing_if = "is_default")]
    pub id: u64,
    /// For a player, this only records the class that they had when they were saved.
    #[serde(skip_serializing_if = "is_default")]
    pub class: String,
    /// Whether it takes its placement's class, even if the scene has since changed that.
    #[serde(skip_serializing_if = "is_default")]
    pub as_placed: bool,
    /// The owner's persistent name. For a chunk of changed tiles, the name of its layer.
    #[serde(skip_serializing_if = "is_default")]
    pub owner: String,
    /// By `Component.field`.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub fields: Map<String, Json>,
    /// By component: the changed fields of [the built-in ones](crate::builtins), or null for one that has been removed.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub builtin: Map<String, Json>,
    /// Components with saved fields that it has and its class does not. `removed` is the opposite.
    #[serde(skip_serializing_if = "is_default")]
    pub added: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub removed: Vec<String>,
    /// Each timer's name, due time, period, and whether it belongs to a `shared/` rule.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub timers: Vec<(String, f64, f64, bool)>,
    /// Column, row and tile.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tiles: Vec<(i32, i32, u32)>,
    /// The tilesets that the numbers in `tiles` refer to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tilesets: Vec<TilesetLabel>,
    /// Set if play continued while these tiles could not be restored. A tile that was set since then wins.
    #[serde(skip_serializing_if = "is_default")]
    pub is_stale: bool,
}

/// A placement: its entity's number, key, class, layer, position and digest. One from a map also has its
/// level's name and digest.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Placed(
    pub u64,
    pub String,
    pub String,
    pub Option<String>,
    pub f32,
    pub f32,
    pub u32,
    #[serde(default, skip_serializing_if = "Option::is_none")] pub Option<(Arc<str>, u32)>,
);

impl Placed {
    pub fn new(id: u64, PlacementId { label, class, layer, position }: PlacementId) -> Self {
        let level = label.level.map(|level| (level.name, level.digest));
        Self(id, label.key, class, layer, position.x, position.y, label.digest, level)
    }

    pub fn placement_id(&self) -> PlacementId {
        let Self(_, key, class, layer, x, y, digest, level) = self.clone();
        let level = level.map(|(name, digest)| LevelLabel { name, digest });
        PlacementId { label: PlacementLabel { key, digest, level }, class, layer, position: [x, y].into() }
    }
}

impl Record {
    pub fn to_text(&self) -> Arc<str> {
        serde_json::to_string(self).expect("a record is plain data").into()
    }
}

impl Entity {
    /// Makes its timers' due times relative to `clock_ms`.
    pub fn counted_from(mut self, clock_ms: f64) -> Self {
        for (_, due_ms, ..) in &mut self.timers {
            *due_ms -= clock_ms;
        }
        self
    }
}
