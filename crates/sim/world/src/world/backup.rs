//! What a server needs, beyond entities and their values, to back a world up and to restore it on another host.

use gaggle_catalog::{CHUNK_CELLS, CHUNK_SIDE, MAX_CELL};
use rustc_hash::FxHashSet;

use super::World;
use crate::builtin::*;
use crate::schedule::{Schedule, Tween};
use crate::{ClassId, ComponentSet, EntityId, Event, FieldId, Slot, Value};

/// How many consecutive entity ids make up one page of a backup.
const PAGE_IDS: u64 = 256;

/// The state of a restored world that is in no entity's fields.
pub struct RestoredState {
    pub placed: Vec<EntityId>,
    pub inactive_fields: Vec<(Slot, Vec<(FieldId, Value)>)>,
    /// See [`World::pending_events`].
    pub pending_events: Vec<Event>,
    /// See [`World::events_of_this_tick`].
    pub events_of_this_tick: Vec<Event>,
    /// The calls of `world.save` whose `Saved` has not come yet.
    pub saves_waiting: usize,
}

impl World {
    /// The number of the backup page that the entity belongs to.
    #[inline]
    pub fn page_of(&self, slot: Slot) -> u64 {
        self.id(slot).0 as u64 / PAGE_IDS
    }

    /// The pages that may have changed since the last call. The first call returns `None`, and starts tracking.
    pub fn take_changed_pages(&mut self) -> Option<FxHashSet<u64>> {
        self.note_changed_pages();
        self.changed_pages.replace(FxHashSet::default())
    }

    pub(super) fn note_changed_pages(&mut self) {
        let Some(mut pages) = self.changed_pages.take() else { return };
        let mut last = None;
        for &slot in self.changed.as_slice().iter().chain(self.displaced.as_slice()) {
            let page = self.page_of(slot);
            // Rules run in id order, so neighbours are usually on the same page.
            if last.replace(page) != Some(page) {
                pages.insert(page);
            }
        }
        self.changed_pages = Some(pages);
    }

    /// The events that have been raised and not handled yet.
    pub fn pending_events(&self) -> &[Event] {
        &self.events
    }

    /// The events that this tick has handled, which rules can ask for in the next.
    pub fn events_of_this_tick(&self) -> &[Event] {
        &self.recent.this_tick
    }

    /// Call it on a new world before inserting a backup's entities. They are not new to the game, so no hooks run
    /// until [`crate::Rules::register_hooks`].
    pub fn start_restore(&mut self) {
        self.lifecycle.hooked = ComponentSet::EMPTY;
    }

    /// Completes a world whose values each fit their field, and checks what the engine assumes beyond that. After an
    /// error the world must not be run.
    pub fn finish_restore(&mut self, state: RestoredState) -> Result<(), &'static str> {
        let is_chunk = |slot| self.has(slot, CHUNK);
        if state.placed.iter().filter_map(|&id| self.slot(id)).any(is_chunk) {
            return Err("a placement is a chunk of tiles");
        }
        for (slot, fields) in &state.inactive_fields {
            if is_chunk(*slot) || !fields.iter().all(|&(field, _)| self.is_public_field(field)) {
                return Err("an inactive field is impossible");
            }
        }
        for slot in self.alive.iter() {
            if is_chunk(slot) && !self.is_valid_chunk(slot) {
                return Err("a chunk of tiles is impossible");
            }
            let mut tweens = Schedule::all(self, slot).flat_map(|schedule| schedule.read::<Tween>(self));
            if !tweens.all(|tween| self.is_public_field(FieldId::from_bits(tween.field))) {
                return Err("a tween is of no field");
            }
        }
        for field in [PAUSED_AFTER, PAUSED_TICKS, SCENE_START] {
            let ticks = self.field::<f64>(Slot::RESOURCES, field).unwrap_or_default();
            if !(0.0..=self.tick as f64).contains(&ticks) {
                return Err("the scene's clock is impossible");
            }
        }
        if self.next_scene().is_some_and(|scene| scene.overlay.is_some()) {
            return Err("the next scene is an overlay");
        }

        self.placed = state.placed;
        for (slot, fields) in state.inactive_fields {
            self.swap_inactive_fields(self.id(slot), fields);
        }
        for event in state.pending_events {
            self.raise(event);
        }
        self.recent.this_tick = state.events_of_this_tick;
        self.saves_waiting = state.saves_waiting;
        self.record_positions();
        Ok(())
    }

    /// Whether the field exists, and is not one of the engine's private ones, whose names are in lower case.
    fn is_public_field(&self, field: FieldId) -> bool {
        self.schema.checked_field(field).is_some()
            && !self.schema.component(field.component).name.starts_with(char::is_lowercase)
    }

    fn is_valid_chunk(&self, chunk: Slot) -> bool {
        let is_near = |field| {
            let number = self.field::<f64>(chunk, field).unwrap_or_default();
            number.abs() <= f64::from(MAX_CELL / CHUNK_SIDE + 1)
        };
        let layer = self.field::<Option<EntityId>>(chunk, CHUNK_LAYER).flatten().and_then(|id| self.slot(id));
        self.class(chunk) == ClassId::EMPTY
            && self.components(chunk).len() == 1
            && self.elements(chunk, CHUNK_TILES).len() == CHUNK_CELLS
            && is_near(CHUNK_ROW)
            && is_near(CHUNK_COLUMN)
            && layer.is_some_and(|layer| self.has(layer, TILEMAP))
    }
}
