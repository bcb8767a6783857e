//! Which entities a client predicts, and the changes that its predicted rules make to other entities.
//!
//! Such a *foreign change* is predicted too. The client undoes it before each snapshot, and makes it again until the server
//! has confirmed its tick. The server sends it together with the predicted entities, so a client never has only one half.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Header, World};
use crate::builtin::{CHUNK, CHUNK_LAYER, PARENT, PLAYER, POSITION, TELEPORT_TICK};
use crate::{EntityId, FieldId, Origin, SeenBy, Slot, Value};

/// An entity as the server last sent it.
struct Original {
    header: Header,
    values: Vec<(FieldId, Value)>,
}

#[derive(Default)]
pub(super) struct ForeignChanges {
    /// On a client, the entities that were changed.
    originals: BTreeMap<EntityId, Original>,
    /// On a client, the chunks that were added to the server's tile layers.
    new_chunks: Vec<EntityId>,
    /// On the server, the entities that were changed since the last snapshot. Each has the one player who predicts that,
    /// unless there may be several.
    predictors: FxHashMap<Slot, Option<EntityId>>,
}

impl ForeignChanges {
    pub fn forget_predictors(&mut self) {
        if !self.predictors.is_empty() {
            self.predictors = FxHashMap::default();
        }
    }
}

impl World {
    /// Whether the player's client should predict the entity. A child with no owner is predicted with its parent.
    #[inline]
    pub fn is_predicted_by(&self, slot: Slot, player: EntityId) -> bool {
        for ancestor in self.lineage(slot) {
            if self.schema.class(self.class(ancestor)).predicted {
                // These have no class, and are changed only as foreign entities.
                return ancestor != Slot::RESOURCES && !self.has(ancestor, CHUNK);
            }
            match self.owner(ancestor) {
                Some(owner) => return owner == player,
                None if self.replays_format_1 || self.has(ancestor, PLAYER) => break,
                None => {}
            }
        }
        false
    }

    /// Whether a rule has teleported the entity in the current tick.
    #[inline]
    pub fn has_teleported(&self, slot: Slot) -> bool {
        self.field(slot, TELEPORT_TICK) == Some(self.tick as f64)
    }

    /// Call it before a predicted rule changes one of the server's entities that is not predicted.
    pub(crate) fn keep_original(&mut self, slot: Slot) {
        if !self.foreign.originals.contains_key(&self.id(slot)) {
            let header = self.headers[slot.index()];
            let fields = header.components.iter().flat_map(|component| self.schema.fields(component));
            let values = fields.filter_map(|(field, _)| Some((field, self.value(slot, field)?))).collect();
            self.foreign.originals.insert(self.id(slot), Original { header, values });
        }
    }

    pub(crate) fn keep_new_chunk(&mut self, chunk: Slot) {
        self.foreign.new_chunks.push(self.id(chunk));
    }

    /// Starts to predict an entity that a foreign change has given to the player, such as a crate that was picked up.
    pub(crate) fn predict_if_taken(&mut self, slot: Slot) {
        let is_taken =
            |me| self.owner(slot) == Some(me) || self.has(slot, PARENT) && self.is_predicted_by(slot, me);
        if self.is_alive(slot) && self.me.is_some_and(is_taken) {
            self.set_predicted(slot, true);
        }
    }

    /// Puts every foreign entity back as the server last sent it. Returns whether there were any.
    pub fn undo_foreign_changes(&mut self) -> bool {
        let ForeignChanges { originals, new_chunks, .. } = std::mem::take(&mut self.foreign);
        let had_changes = !originals.is_empty() || !new_chunks.is_empty();
        for id in new_chunks {
            // If the call that added it has failed, another entity may have its id now.
            let layer = self.get::<Option<EntityId>>(id, CHUNK_LAYER).flatten();
            if let Some(chunk) = self.slot(id).filter(|_| layer.is_some_and(|layer| !layer.is_local())) {
                self.despawn(chunk);
            }
        }
        for (id, original) in originals {
            self.restore_original(id, original);
        }
        had_changes
    }

    fn restore_original(&mut self, id: EntityId, Original { header, mut values }: Original) {
        let own = self.schema.client_only_components();
        let slot = match self.slot(id) {
            Some(slot) => {
                // The client's own state has not been predicted, and may have changed since.
                values.retain(|(field, _)| self.schema.field(*field).seen_by != SeenBy::Client);
                let components = header.components.difference(own);
                if (self.class(slot), self.components(slot).difference(own)) != (header.class, components) {
                    let kept = self.components(slot).intersection(components).union(own);
                    self.reset(slot, header.class, components, kept);
                }
                slot
            }
            None => self.insert(id, header.class, header.components),
        };
        self.set_owner(slot, header.owner);
        self.set_predicted(slot, false);
        for (field, value) in values {
            self.store(slot, field, value);
        }
    }

    /// On a client, the foreign entities that its prediction has moved.
    pub fn moved_by_prediction(&self) -> impl Iterator<Item = Slot> {
        self.foreign.originals.iter().filter_map(|(&id, original)| {
            let slot = self.slot(id)?;
            let (_, position) = original.values.first().filter(|(field, _)| *field == POSITION)?;
            (self.value(slot, POSITION)? != *position).then_some(slot)
        })
    }

    /// On the server, notes that a rule which some client predicts changes another entity than its own.
    pub(crate) fn note_foreign_change(&mut self, slot: Slot, origin: Option<Origin>) {
        let predictor = match origin {
            Some(Origin { is_predicted: true, .. }) => None,
            Some(Origin { owner: Some(owner), .. }) => Some(owner),
            _ => return,
        };
        let known = self.foreign.predictors.entry(slot).or_insert(predictor);
        known.take_if(|known| Some(*known) != predictor);
    }

    /// On the server, whether the player may have predicted a foreign change to the entity since the last snapshot.
    #[inline]
    pub fn has_change_predicted_by(&self, slot: Slot, player: EntityId) -> bool {
        let predictors = &self.foreign.predictors;
        !predictors.is_empty()
            && predictors.get(&slot).is_some_and(|known| known.is_none_or(|known| known == player))
    }
}
