//! Persistent names for entities: `ROOM#NUMBER`, or a player's id.
//!
//! A restored entity gets a new id in the running world. A name whose entity is absent, such as an offline
//! player, gets an id that no entity has. A reference to it reads as nil, is saved again unchanged, and is
//! relinked when the entity arrives.

use std::sync::Arc;

use gaggle_world::builtin::{HIDDEN_FROM, HUB, SHOWN_TO, TILEMAP, VISIBILITY};
use gaggle_world::{EntityId, Query, ReadWorld, Value, World};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::plan::SavePlan;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum PersistentName {
    /// An entity of this room.
    Number(u64),
    /// A player, or an entity of another room.
    Other(Arc<str>),
}

/// Maps entity ids to persistent names. It is cheap to clone.
#[derive(Clone, Default)]
pub(crate) struct PersistentNames {
    room: Arc<str>,
    /// An entity that was created in this run has the number `base` plus its id.
    base: u64,
    bound: Arc<FxHashMap<EntityId, PersistentName>>,
}

impl PersistentNames {
    pub fn is_of_hub(&self) -> bool {
        *self.room == *HUB
    }

    pub fn number(&self, id: EntityId) -> u64 {
        if let Some(&PersistentName::Number(number)) = self.bound.get(&id) {
            number
        } else {
            self.base + id.0 as u64
        }
    }

    /// Whether the id is one of this room's entities, rather than a player or an entity of another room.
    pub fn is_of_room(&self, id: EntityId) -> bool {
        !matches!(self.bound.get(&id), Some(PersistentName::Other(_)))
    }

    /// The base, and every name that has been bound.
    pub fn to_list(&self) -> (u64, Vec<(EntityId, PersistentName)>) {
        (self.base, self.bound.iter().map(|(&id, name)| (id, name.clone())).collect())
    }

    pub fn text_of_number(&self, number: u64) -> String {
        format!("{}#{number}", self.room)
    }

    pub fn text(&self, id: EntityId) -> String {
        match self.bound.get(&id) {
            Some(PersistentName::Other(name)) => name.to_string(),
            _ => self.text_of_number(self.number(id)),
        }
    }
}

/// Maps in both directions between persistent names and entity ids.
#[derive(Default)]
pub(crate) struct NameTable {
    pub names: PersistentNames,
    ids: FxHashMap<PersistentName, EntityId>,
    /// Maps the old id of each rebound name to its new id, until the next `relink`.
    replaced: FxHashMap<EntityId, EntityId>,
    /// How many names were left when the unused ones were last forgotten.
    kept_names: usize,
}

impl NameTable {
    pub fn new(room: &str, base: u64) -> Self {
        Self { names: PersistentNames { room: room.into(), base, bound: Arc::default() }, ..Self::default() }
    }

    /// The inverse of [`PersistentNames::to_list`].
    pub fn from_list(room: &str, base: u64, names: Vec<(EntityId, PersistentName)>) -> Self {
        let mut table = Self::new(room, base);
        let bound = Arc::make_mut(&mut table.names.bound);
        for (id, name) in names {
            bound.insert(id, name.clone());
            table.ids.insert(name, id);
        }
        table
    }

    pub fn parse(&self, text: &str) -> PersistentName {
        let number =
            text.strip_prefix(&*self.names.room).and_then(|rest| rest.strip_prefix('#')?.parse().ok());
        number.map_or_else(|| PersistentName::Other(text.into()), PersistentName::Number)
    }

    fn known(&self, name: &PersistentName, world: &World) -> Option<EntityId> {
        let of_this_run = || match *name {
            PersistentName::Number(number) => Some(number.checked_sub(self.names.base)?)
                .filter(|id| (1..world.next_id().0 as u64).contains(id)),
            PersistentName::Other(_) => None,
        };
        self.ids.get(name).copied().or_else(|| of_this_run().map(|id| EntityId(id as i64)))
    }

    pub fn is_absent_player(&self, text: &str, world: &World) -> bool {
        let name = self.parse(text);
        matches!(name, PersistentName::Other(_))
            && self.known(&name, world).and_then(|id| world.slot(id)).is_none()
    }

    /// Drops names that nothing refers to, each time their number has doubled. It is only for a game that saves
    /// nothing, where just a `Visibility` can refer to an absent player.
    pub fn forget_unused(&mut self, world: &mut World) {
        const FEW: usize = 1024;
        if self.ids.len() < FEW.max(2 * self.kept_names) {
            return;
        }
        let mut listed = FxHashSet::default();
        for &slot in world.matching(&Query::with([VISIBILITY])).iter() {
            for player in [SHOWN_TO, HIDDEN_FROM].into_iter().flat_map(|field| world.elements(slot, field)) {
                player.each_entity(&mut |id| {
                    listed.insert(id);
                });
            }
        }
        let is_used = |id: &EntityId| listed.contains(id) || world.slot(*id).is_some();
        self.ids.retain(|_, id| is_used(id));
        Arc::make_mut(&mut self.names.bound).retain(|id, _| is_used(id));
        self.kept_names = self.ids.len();
    }

    pub fn find(&mut self, text: &str, world: &mut World) -> EntityId {
        let name = self.parse(text);
        self.known(&name, world).unwrap_or_else(|| {
            let id = world.take_id();
            self.bind(name, id, world);
            id
        })
    }

    /// Gives a name to an entity. References to the name's old id are updated by the next
    /// [`NameTable::relink`].
    pub fn bind(&mut self, name: PersistentName, id: EntityId, world: &World) {
        let old = self.known(&name, world).filter(|&old| old != id);
        let bound = Arc::make_mut(&mut self.names.bound);
        if let Some(old) = old {
            bound.remove(&old);
            self.replaced.insert(old, id);
        }
        bound.insert(id, name.clone());
        self.ids.insert(name, id);
    }

    /// Updates the references to every id that [`NameTable::bind`] has replaced.
    pub fn relink(&mut self, world: &mut World, plan: &SavePlan) {
        let replaced = std::mem::take(&mut self.replaced);
        if replaced.is_empty() {
            return;
        }
        let follow = |value: &Value| {
            let mut is_stale = false;
            value.each_entity(&mut |id| is_stale |= replaced.contains_key(&id));
            is_stale.then(|| value.with_entities(&|id| replaced.get(&id).copied().or(Some(id))))
        };
        // Visibility lists follow a returning player even if the entity is not saved.
        let audiences = [SHOWN_TO, HIDDEN_FROM].into_iter().filter(|_| !world.replays_format_1);
        for field in Vec::from_iter(plan.references().chain(audiences)) {
            let holders = if world.schema().component(field.component).is_resource {
                vec![gaggle_world::Slot::RESOURCES].into()
            } else {
                world.matching(&Query::with([field.component]))
            };
            for &slot in holders.iter() {
                if let Some(value) = world.value(slot, field).as_ref().and_then(follow) {
                    world.store(slot, field, value);
                }
            }
        }
        for slot in world.with_inactive_fields() {
            let inactive_fields =
                world.inactive_fields(slot).iter().filter(|(field, _)| !world.has(slot, field.component));
            let inactive_fields = inactive_fields
                .map(|(field, value)| (*field, follow(value).unwrap_or_else(|| value.clone())))
                .collect();
            world.store_saved_fields(slot, inactive_fields);
        }
        let owners = world.owned().filter_map(|slot| Some((slot, *replaced.get(&world.owner(slot)?)?)));
        let is_saved_layer =
            |slot| world.has(slot, TILEMAP) && plan.saves_scenes() && !world.replays_format_1;
        let is_saved = |slot| plan.saves_entity(world, slot) || is_saved_layer(slot);
        for (slot, owner) in Vec::from_iter(owners.filter(|&(slot, _)| is_saved(slot))) {
            world.set_owner(slot, Some(owner));
        }
    }
}
