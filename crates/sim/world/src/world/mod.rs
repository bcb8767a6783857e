//! Storage for entities and their values. It checks no permissions: that is [`crate::Call`]'s job.

mod backup;
mod derived;
mod extrapolation;
mod hash;
mod inherit;
mod lifecycle;
mod memory;
mod position_history;
mod predicted_states;
mod prediction;
mod reload_scene;
mod save_snapshot;
mod scene;
mod search;
mod secret_tiles;
mod structure;
mod tiles;
mod undo;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use backup::RestoredState;
use derived::Derived;
pub use derived::Watch;
use extrapolation::Extrapolation;
use gaggle_catalog::LoadProgress;
use glam::Vec2;
pub use lifecycle::ComponentChange;
use lifecycle::Lifecycle;
use memory::Memory;
pub use memory::{Growth, Limits};
use position_history::PositionHistory;
pub use predicted_states::{PredictedState, PredictedStates};
use prediction::ForeignChanges;
use rustc_hash::{FxHashMap, FxHashSet};
pub use save_snapshot::{ReadWorld, SaveSnapshot};
pub use scene::PlacementOverride;
use tiles::ChunkIndex;
use undo::Undo;

use crate::builtin::{CHUNK, CHUNK_TILES, PARENT, POSITION};
use crate::event::RecentEvents;
use crate::query::QueryCache;
use crate::spatial::Grid;
use crate::table::Table;
use crate::value::VALUE_BYTES;
use crate::{
    BadPath, Cells, ClassId, ComponentId, ComponentSet, Edit, EntityId, Event, Fault, FieldId, FromValue,
    Net, Origin, RandomKeys, Schema, Slot, SlotBits, SlotSet, Value, cell,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Server,
    Client,
}

/// What an entity is, apart from its fields.
#[derive(Clone, Copy)]
struct Header {
    components: ComponentSet,
    class: ClassId,
    owner: Option<EntityId>,
    is_alive: bool,
    /// On a client: whether `shared/` rules run for it ahead of the server.
    is_predicted: bool,
}

/// Saved fields whose component the entity does not have now. They are restored if it gets the component again.
type InactiveFields = Vec<(FieldId, Value)>;

pub struct World {
    schema: Arc<Schema>,
    role: Role,
    tick_rate: u32,
    /// The ticks that the world has run.
    pub tick: u64,
    pub keys: RandomKeys,
    pub limits: Limits,
    /// On a client, its own player.
    pub me: Option<EntityId>,
    pub net: Net,
    pub outside: crate::Outside,
    /// On a client, the progress of asset loading. Like `net`, it is not simulation state.
    pub progress: Option<LoadProgress>,
    /// Set while a recording of format 1 is replayed. The engine then behaves as the version that made the
    /// recording did.
    pub replays_format_1: bool,
    pub(crate) is_predicting: bool,

    ids: Vec<EntityId>,
    headers: Vec<Header>,
    /// Copies of two header fields as bit sets, for loops over many entities.
    alive: SlotBits,
    owned: SlotBits,
    tables: Vec<Table>,
    inactive_by_entity: BTreeMap<EntityId, InactiveFields>,
    slots: FxHashMap<EntityId, Slot>,
    /// The entities that were despawned since the last `forget_changes`.
    dead: FxHashMap<EntityId, Slot>,
    memory: Memory,
    next_id: EntityId,
    free_slots: Vec<Slot>,
    /// The entity that each of the scene's placements made.
    placed: Vec<EntityId>,

    /// Events that were emitted and are not handled yet.
    pub(crate) events: Vec<Event>,
    /// Events that were handled, and are waiting to go to the other side or to the display.
    pub outbox: Vec<Event>,
    pub(crate) saves_waiting: usize,
    /// The errors that the running system has reported.
    pub(crate) faults: Vec<(ClassId, Fault)>,

    undo: Vec<Undo>,
    in_transaction: bool,
    /// The first id that the running transaction gave out.
    first_new_id: EntityId,
    changed: SlotSet,
    displaced: SlotSet,
    reshaped: SlotSet,
    /// Entities whose grid position is out of date. `None` until the grid is first needed.
    moved: Option<SlotSet>,
    /// Entities whose header or out-of-line values the [`SaveSnapshot`] must copy again. `None` until there is
    /// a snapshot.
    snapshot_dirty: Option<SlotSet>,
    /// The pages of a backup that are out of date. `None` until there is a backup.
    changed_pages: Option<FxHashSet<u64>>,
    grid: Grid,
    chunks: ChunkIndex,
    queries: QueryCache,
    /// Predicted entities, in the order that the server will use: server ids first, then predicted spawns.
    predicted: BTreeMap<u64, Slot>,
    foreign: ForeignChanges,
    pub(crate) extrapolation: Extrapolation,
    history: Option<PositionHistory>,
    derived: Derived,
    pub(crate) lifecycle: Lifecycle,
    pub(crate) recent: RecentEvents,
}

impl World {
    pub fn new(schema: Arc<Schema>, role: Role, tick_rate: u32) -> Self {
        assert!(tick_rate > 0, "a world must tick");
        let mut world = Self {
            role,
            tick_rate,
            tick: 0,
            keys: RandomKeys::default(),
            limits: Limits::default(),
            me: None,
            net: Net::default(),
            outside: crate::Outside::default(),
            progress: None,
            replays_format_1: false,
            is_predicting: false,
            predicted: BTreeMap::new(),
            foreign: ForeignChanges::default(),
            extrapolation: Extrapolation::default(),
            history: None,
            derived: Derived::default(),
            lifecycle: Lifecycle::default(),
            recent: RecentEvents::default(),
            ids: Vec::new(),
            headers: Vec::new(),
            alive: SlotBits::default(),
            owned: SlotBits::default(),
            tables: schema.components().map(|(_, component)| Table::new(component)).collect(),
            inactive_by_entity: BTreeMap::new(),
            slots: FxHashMap::default(),
            dead: FxHashMap::default(),
            memory: Memory::default(),
            next_id: if role == Role::Server { EntityId(1) } else { EntityId::FIRST_LOCAL },
            free_slots: Vec::new(),
            placed: Vec::new(),
            events: Vec::new(),
            outbox: Vec::new(),
            saves_waiting: 0,
            faults: Vec::new(),
            undo: Vec::new(),
            in_transaction: false,
            first_new_id: EntityId::RESOURCES,
            changed: SlotSet::default(),
            displaced: SlotSet::default(),
            reshaped: SlotSet::default(),
            moved: None,
            snapshot_dirty: None,
            changed_pages: None,
            grid: Grid::default(),
            chunks: ChunkIndex::default(),
            queries: QueryCache::default(),
            schema,
        };
        let resources = world.schema.components().filter(|(_, component)| component.is_resource);
        let resources = resources.map(|(id, _)| id).collect();
        world.insert(EntityId::RESOURCES, ClassId::EMPTY, resources);
        world
    }

    #[inline]
    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    #[inline]
    pub fn role(&self) -> Role {
        self.role
    }

    pub fn tick_rate(&self) -> u32 {
        self.tick_rate
    }

    /// The length of a tick in seconds.
    pub fn dt(&self) -> f64 {
        1.0 / f64::from(self.tick_rate)
    }

    /// The number of living entities.
    pub fn population(&self) -> usize {
        self.slots.len() - 1
    }

    /// One more than the highest slot's index.
    pub fn slot_count(&self) -> usize {
        self.ids.len()
    }

    /// `None` once the entity is gone.
    #[inline]
    pub fn slot(&self, id: EntityId) -> Option<Slot> {
        self.slots.get(&id).copied()
    }

    /// Like [`World::slot`], but also finds an entity that was despawned since the last `forget_changes`.
    pub fn last_slot(&self, id: EntityId) -> Option<Slot> {
        self.slot(id).or_else(|| self.dead.get(&id).copied())
    }

    /// Whether the rules that are running now may change the entity.
    #[inline]
    pub fn simulates(&self, slot: Slot) -> bool {
        let is_predicted = self.headers[slot.index()].is_predicted;
        self.role == Role::Server
            || if self.is_predicting { is_predicted } else { self.id(slot).is_local() && !is_predicted }
    }

    /// Whether [`World::simulates`] holds for all these slots, which must be in id order.
    pub fn simulates_all(&self, slots: &[Slot]) -> bool {
        let has_predicted_spawns =
            self.predicted.last_key_value().is_some_and(|(&id, _)| EntityId(id as i64).is_local());
        let are_local = !self.is_predicting
            && !has_predicted_spawns
            && slots.last().is_some_and(|&last| self.id(last).is_local());
        are_local || slots.iter().all(|&slot| self.simulates(slot))
    }

    /// The slot with this [`Slot::index`], if there is one.
    #[inline]
    pub fn slot_at(&self, index: i32) -> Option<Slot> {
        Some(Slot(index as u32)).filter(|slot| slot.index() < self.ids.len())
    }

    /// On a client, whether the entity is marked as predicted.
    #[inline]
    pub fn is_predicted(&self, slot: Slot) -> bool {
        self.headers[slot.index()].is_predicted
    }

    pub fn predicted(&self) -> impl Iterator<Item = Slot> {
        self.predicted.values().copied()
    }

    /// The id that the next new entity will get.
    pub fn next_id(&self) -> EntityId {
        self.next_id
    }

    /// Advances the next id to this one, unless it is already higher.
    pub fn skip_ids_to(&mut self, id: EntityId) {
        self.next_id = self.next_id.max(id);
    }

    #[inline]
    pub fn id(&self, slot: Slot) -> EntityId {
        self.ids[slot.index()]
    }

    #[inline]
    pub fn is_alive(&self, slot: Slot) -> bool {
        self.alive.contains(slot)
    }

    #[inline]
    pub fn class(&self, slot: Slot) -> ClassId {
        self.headers[slot.index()].class
    }

    /// The owner as last set, who may have left since.
    #[inline]
    pub fn owner(&self, slot: Slot) -> Option<EntityId> {
        if self.owned.contains(slot) { self.headers[slot.index()].owner } else { None }
    }

    #[inline]
    pub fn components(&self, slot: Slot) -> ComponentSet {
        self.headers[slot.index()].components
    }

    #[inline]
    pub fn has(&self, slot: Slot, component: ComponentId) -> bool {
        self.table(component).row(slot).is_some()
    }

    /// Whether no entity has ever had the component.
    #[inline]
    pub fn is_unused(&self, component: ComponentId) -> bool {
        self.table(component).is_unused()
    }

    /// On a client: whether the rules that run now are predicting, and not running for local entities.
    #[inline]
    pub fn is_predicting(&self) -> bool {
        self.is_predicting
    }

    /// `None` if the entity does not have the component, or the field is not a `T`.
    #[inline]
    pub fn field<T: FromValue>(&self, slot: Slot, field: FieldId) -> Option<T> {
        T::from_value(self.value(slot, field)?)
    }

    /// `None` if the entity lacks the component.
    #[inline]
    pub fn value(&self, slot: Slot, field: FieldId) -> Option<Value> {
        let table = self.table(field.component);
        Some(table.read(field.index.into(), table.row(slot)?, &self.schema.field(field).ty))
    }

    /// `None` if the entity is gone, does not have the component, or the field is not a `T`.
    pub fn get<T: FromValue>(&self, id: EntityId, field: FieldId) -> Option<T> {
        T::from_value(self.value(self.slot(id)?, field)?)
    }

    /// Borrows a string, a list, a map or a record. `None` if the entity lacks the component, or the field has
    /// another type.
    #[inline]
    pub fn stored(&self, slot: Slot, field: FieldId) -> Option<&Value> {
        self.table(field.component).stored(field.index.into(), slot)
    }

    /// A built-in list's elements. There are none if the entity lacks the component. Use [`World::stored`] for a
    /// game's list.
    #[inline]
    pub fn elements(&self, slot: Slot, field: FieldId) -> &[Value] {
        self.table(field.component).elements(field.index.into(), slot).unwrap_or_default()
    }

    #[inline]
    pub fn cells(&self, field: FieldId) -> Cells<'_> {
        self.table(field.component).cells(field.index.into())
    }

    #[inline]
    pub fn position(&self, slot: Slot) -> Option<Vec2> {
        self.cells(POSITION).get(slot).map(cell::to_vec2)
    }

    /// Stores a value that the field [holds](crate::Field::holds), if the entity has the component.
    #[inline]
    pub fn store(&mut self, slot: Slot, field: FieldId, value: Value) {
        let table = &mut self.tables[usize::from(field.component.0)];
        let Some(row) = table.row(slot) else { return };
        let old = table.read(field.index.into(), row, &self.schema.field(field).ty);
        if old == value {
            return;
        }
        let before = table.weight;
        table.write(field.index.into(), row, value);
        let after = table.weight;
        self.mark_written(slot, field);
        let is_logged = self.logs_writes_to(slot);
        if let Value::Text(_) | Value::Items(_) | Value::List(_) | Value::Map(_) = old {
            self.mark_snapshot_dirty(slot);
            self.memory.permanent = self.memory.permanent + after - before;
            if is_logged {
                self.memory.undo += old.weight();
            }
        }
        if is_logged {
            self.log(Undo::Wrote { slot, field, old });
        }
    }

    /// Edits a field in place. The field must [hold](crate::Field::holds) the result.
    pub fn edit(&mut self, slot: Slot, field: FieldId, edit: Edit) -> Result<(), BadPath> {
        let table = &mut self.tables[usize::from(field.component.0)];
        let before = table.weight;
        let operation = table.edit(field.index.into(), slot, &edit)?;
        self.memory.permanent = self.memory.permanent + table.weight - before;
        if operation == edit.operation {
            return Ok(());
        }
        self.mark_written(slot, field);
        self.mark_snapshot_dirty(slot);
        if self.logs_writes_to(slot) {
            let held = edit.path.iter().chain(operation.value());
            self.memory.undo += held.map(|value| VALUE_BYTES + value.weight()).sum::<usize>();
            self.log(Undo::Edited { slot, field, inverse: Edit { path: edit.path, operation } });
        }
        Ok(())
    }

    /// Stores already validated cells for many entities at once, outside any transaction.
    pub fn store_cells(&mut self, field: FieldId, slots: &[Slot], cells: &[u64]) {
        assert!(!self.in_transaction, "writes in bulk cannot be undone");
        let table = &mut self.tables[usize::from(field.component.0)];
        // Only a server's changes are sent anywhere.
        let mut sent = (self.role == Role::Server).then_some(if field == POSITION {
            &mut self.displaced
        } else {
            &mut self.changed
        });
        let mut moved = self.moved.as_mut().filter(|_| field == POSITION);
        let mut departed = self.extrapolation.departures();
        let note = (sent.is_some() || moved.is_some()).then_some(|slot| {
            if let Some(departed) = &mut departed {
                departed.insert(slot);
            }
            if let Some(sent) = &mut sent {
                sent.insert(slot);
            }
            if let Some(moved) = &mut moved {
                moved.insert(slot);
            }
        });
        table.scatter(field.index.into(), slots, cells, note);
        if self.derived.watched.contains(field.component) {
            self.mark_written_dirty(slots, field.component);
        }
    }

    /// Queues an event for the handlers. Its values must be valid for its fields.
    pub fn raise(&mut self, event: Event) {
        self.memory.events[0] += memory::event_bytes(&event);
        self.events.push(event);
        self.log(Undo::Raised);
    }

    /// Queues a request for the room to carry out.
    pub(crate) fn add_request(&mut self, request: crate::Request, bytes: usize) {
        self.memory.events[0] += bytes;
        self.outside.requests.push(request);
        self.log(Undo::Requested { bytes });
    }

    /// How many events have been raised and not yet handled.
    pub fn events_waiting(&self) -> usize {
        self.events.len()
    }

    /// Lets a system report a game's mistake like a rule's error. The message starts with the entity's class
    /// and position, and `problem` completes the sentence.
    #[cold]
    pub fn report(&mut self, slot: Slot, problem: &str) {
        // An error is logged only once, so one for each class is enough.
        if self.faults.iter().any(|&(class, _)| class == self.class(slot)) {
            return;
        }
        let class = self.schema.class(self.class(slot));
        let position = self.position(slot).map(|at| format!(" at ({:.0}, {:.0})", at.x, at.y));
        let position = position.unwrap_or_default();
        let scene = self.scene_name();
        let place = match &*class.name {
            "" => format!("scenes/{scene}.toml"),
            name => format!("classes/{name}.toml"),
        };
        let message = format!("{}{position} in the scene `{scene}` {problem}", class.describe());
        self.faults.push((self.class(slot), Fault { place: Some(place), ..Fault::new(message) }));
    }

    /// The origin of an event that the engine raises for an entity. It is the same on the server and in
    /// prediction. `salt` distinguishes the entity's events.
    pub fn origin_of(&self, slot: Slot, salt: i64) -> Origin {
        let entity = self.id(slot);
        let is_predicted = self.schema.class(self.class(slot)).predicted || self.has(slot, PARENT);
        Origin {
            entity,
            tick: self.tick,
            owner: self.owner(slot),
            is_predicted,
            serial: entity.0 ^ salt << 44,
        }
    }

    /// The entities that may differ, in more than their position, from what they were at the last
    /// `forget_changes`. A client leaves out what it wrote in bulk.
    pub fn changed(&self) -> &SlotSet {
        &self.changed
    }

    /// The entities whose position was written since the last `forget_changes`.
    pub fn displaced(&self) -> &SlotSet {
        &self.displaced
    }

    /// The entities that may have been spawned or despawned, or changed their components, class or owner, since
    /// the last `forget_changes`.
    pub fn reshaped(&self) -> &SlotSet {
        &self.reshaped
    }

    /// Clears the change sets, and frees the slots and values of despawned entities.
    pub fn forget_changes(&mut self) {
        assert!(!self.in_transaction, "an undo may need the despawned entities");
        self.note_changed_pages();
        while let Some(slot) = self.reshaped.pop() {
            let header = &mut self.headers[slot.index()];
            if header.is_alive {
                continue;
            }
            for component in std::mem::take(&mut header.components).iter() {
                let row = self.table_mut(component).unlink(slot);
                self.free_row(component, row);
            }
            self.free_slots.push(slot);
        }
        self.changed.clear();
        self.displaced.clear();
        self.extrapolation.forget_departures();
        self.foreign.forget_predictors();
        if !self.dead.is_empty() {
            let count = self.dead.len();
            self.dead.clear();
            // Clearing a map takes time in proportion to its capacity.
            self.dead.shrink_to(4 * count + 64);
        }
    }

    /// Roughly the bytes in all strings, records and lists.
    pub fn out_of_line_bytes(&self) -> usize {
        self.tables.iter().map(|table| table.weight).sum()
    }

    #[inline]
    fn table(&self, component: ComponentId) -> &Table {
        &self.tables[usize::from(component.0)]
    }

    fn table_mut(&mut self, component: ComponentId) -> &mut Table {
        &mut self.tables[usize::from(component.0)]
    }

    #[inline]
    fn mark_written(&mut self, slot: Slot, field: FieldId) {
        self.extrapolation.depart(slot);
        if self.derived.watched.contains(field.component) {
            self.mark_written_dirty(&[slot], field.component);
        }
        if field == POSITION {
            self.displaced.insert(slot);
            if let Some(moved) = &mut self.moved {
                moved.insert(slot);
            }
        } else {
            self.changed.insert(slot);
            if field.component == CHUNK && field != CHUNK_TILES {
                self.index_chunk(slot);
            }
        }
    }
}
