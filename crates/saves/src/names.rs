//! Lasting names for entities: `ROOM#NUMBER`, or a player's id.
//!
//! A restored entity has a new id in the running world. A name whose entity is not here, as with a player who is offline, gets an id
//! that no entity has. So it reads as nil, is saved again as it was, and is linked anew when its entity comes.

use std::sync::Arc;

use gaggle_world::{EntityId, Query, Readable, Value, World};
use rustc_hash::FxHashMap;

use crate::Plan;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Name {
    Number(u64),
    Other(Arc<str>),
}

/// From ids to names. It is cheap to clone.
#[derive(Clone, Default)]
pub(crate) struct Names {
    room: Arc<str>,
    /// An entity that was made in this run is numbered from here, by its id.
    base: u64,
    bound: Arc<FxHashMap<EntityId, Name>>,
}

impl Names {
    pub fn number(&self, id: EntityId) -> u64 {
        if let Some(&Name::Number(number)) = self.bound.get(&id) { number } else { self.base + id.0 as u64 }
    }

    pub fn text(&self, id: EntityId) -> String {
        match self.bound.get(&id) {
            Some(Name::Other(name)) => name.to_string(),
            _ => format!("{}#{}", self.room, self.number(id)),
        }
    }
}

/// And back.
#[derive(Default)]
pub(crate) struct Directory {
    pub names: Names,
    ids: FxHashMap<Name, EntityId>,
    /// The ids that names had before they were bound, each with the new one.
    replaced: FxHashMap<EntityId, EntityId>,
}

impl Directory {
    pub fn new(room: &str, base: u64) -> Self {
        Self { names: Names { room: room.into(), base, bound: Arc::default() }, ..Self::default() }
    }

    pub fn parse(&self, text: &str) -> Name {
        let number =
            text.strip_prefix(&*self.names.room).and_then(|rest| rest.strip_prefix('#')?.parse().ok());
        number.map_or_else(|| Name::Other(text.into()), Name::Number)
    }

    fn known(&self, name: &Name, world: &World) -> Option<EntityId> {
        let of_this_run = || match *name {
            Name::Number(number) => Some(number.checked_sub(self.names.base)?)
                .filter(|id| (1..world.next_id().0 as u64).contains(id)),
            Name::Other(_) => None,
        };
        self.ids.get(name).copied().or_else(|| of_this_run().map(|id| EntityId(id as i64)))
    }

    pub fn find(&mut self, text: &str, world: &mut World) -> EntityId {
        let name = self.parse(text);
        self.known(&name, world).unwrap_or_else(|| {
            let id = world.take_id();
            self.bind(name, id, world);
            id
        })
    }

    /// What named it before follows at the next [`Directory::relink`].
    pub fn bind(&mut self, name: Name, id: EntityId, world: &World) {
        let old = self.known(&name, world).filter(|&old| old != id);
        let bound = Arc::make_mut(&mut self.names.bound);
        old.inspect(|old| _ = bound.remove(old)).inspect(|&old| _ = self.replaced.insert(old, id));
        bound.insert(id, name.clone());
        self.ids.insert(name, id);
    }

    pub fn relink(&mut self, world: &mut World, plan: &Plan) {
        let replaced = std::mem::take(&mut self.replaced);
        if replaced.is_empty() {
            return;
        }
        let follow = |value: &Value| {
            let mut is_stale = false;
            value.each_entity(&mut |id| is_stale |= replaced.contains_key(&id));
            is_stale.then(|| value.with_entities(&|id| replaced.get(&id).copied().or(Some(id))))
        };
        for field in plan.references() {
            let holders = match world.schema().component(field.component).is_resource {
                true => vec![gaggle_world::Slot::RESOURCES].into(),
                false => world.matching(&Query::with([field.component])),
            };
            for &slot in holders.iter() {
                world
                    .value(slot, field)
                    .as_ref()
                    .and_then(follow)
                    .into_iter()
                    .for_each(|value| world.store(slot, field, value));
            }
        }
        for slot in world.with_shelves() {
            let shelf = world.shelf(slot).iter().filter(|(field, _)| !world.has(slot, field.component));
            let shelf = shelf
                .map(|(field, value)| (*field, follow(value).unwrap_or_else(|| value.clone())))
                .collect();
            world.store_or_shelve(slot, shelf);
        }
        let owners = world.owned().filter_map(|slot| Some((slot, *replaced.get(&world.owner(slot)?)?)));
        for (slot, owner) in
            Vec::from_iter(owners.filter(|&(slot, _)| crate::describe::is_kept(plan, world, slot)))
        {
            world.set_owner(slot, Some(owner));
        }
    }
}
