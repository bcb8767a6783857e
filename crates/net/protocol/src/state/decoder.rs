//! Turns payloads, in whatever order they come, into changes that can be applied in order.

use std::collections::VecDeque;
use std::sync::Arc;

use gaggle_world::builtin::{BODY, POSITION};
use gaggle_world::{ClassId, ComponentId, ComponentSet, EntityId, FieldId, Schema, SeenBy, Type, Value};
use rustc_hash::FxHashMap;

use super::arrays::ArrayUpdate;
use super::body_delta::{self, BODY_FIELDS, FieldBits, is_body_field};
use super::format::{ClockReport, FieldNumbers, Header, ItemKind};
use super::fragments::PartialPayloads;
use super::low_bits::LowBits;
use super::motion::{MotionKey, PositionDelta, Steps};
use super::patches::Patches;
use crate::channel::REORDER_WINDOW;
use crate::values::{read_entity, read_event, read_value};
use crate::wire::{Malformed, Reader};
use crate::{Absence, EventDelivery};

/// A whole entity: a fresh instance of its class with these components, and then these values.
#[derive(Clone, Debug, PartialEq)]
pub struct EntityState {
    pub id: EntityId,
    pub class: ClassId,
    pub owner: Option<EntityId>,
    pub components: ComponentSet,
    pub values: Vec<(FieldId, Value)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// Adds the entity, or replaces it.
    Appear(EntityState),
    Set {
        id: EntityId,
        field: FieldId,
        value: Value,
    },
    Leave {
        id: EntityId,
        why: Absence,
    },
}

/// All that has arrived since the last snapshot was taken.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    /// The newest server tick that has arrived.
    pub tick: u64,
    /// The entities that this client owns or predicts are now exactly as they were after this tick.
    pub exact_tick: Option<u64>,
    /// How many of the player's commands had been applied by `exact_tick`, up to the last predicted one.
    pub commands_applied: u64,
    /// The entities with a `predicted` class that are in `changes`, with the tick of each change. Their state is that of
    /// the last of those ticks, and must be extrapolated to `exact_tick`.
    pub updated_at: Vec<(EntityId, u64)>,
    /// One for each of the server's snapshots that has come, with its tick.
    pub reports: Vec<(u64, ClockReport)>,
    pub changes: Vec<Change>,
    /// The entities that these events name are in `changes`, or arrived earlier.
    pub events: Vec<EventDelivery>,
}

/// The state that is needed to decode an entity's next update.
struct KnownEntity {
    tick: u64,
    class: ClassId,
    /// The values that an update may be relative to, where they differ from the class's.
    bases: Vec<(FieldId, Value)>,
    last_key: Steps,
    /// An entity that left is remembered until no older update can still arrive.
    has_left: bool,
}

struct WaitingEvent {
    /// The tick of the payload that carried the event.
    tick: u64,
    awaited: Vec<(EntityId, u64)>,
    delivery: EventDelivery,
}

enum Update {
    Value(Value),
    MotionKey(MotionKey),
    PositionDelta(LowBits),
    BodyField(FieldBits),
    Array(ArrayUpdate),
    Patches(Patches),
}

pub struct StateDecoder {
    schema: Arc<Schema>,
    numbers: FieldNumbers,
    known: FxHashMap<EntityId, KnownEntity>,
    /// The entities that left, with the tick and the packet at which they did.
    departures: VecDeque<(EntityId, u64, u64)>,
    moving: FxHashMap<EntityId, MotionKey>,
    /// The tick that `moving` was last extrapolated to.
    moved_to: u64,
    exact_tick: u64,
    partial: PartialPayloads,
    events: VecDeque<WaitingEvent>,
    snapshot: Snapshot,
    bytes_by_component: Vec<u64>,
}

impl StateDecoder {
    /// Ticks after which an event stops waiting for its entities.
    const EVENT_TIMEOUT: u64 = 600;
    const MAX_WAITING_EVENTS: usize = 1 << 20;

    pub fn new(schema: Arc<Schema>) -> Self {
        let bytes_by_component = vec![0; schema.components().len()];
        Self {
            numbers: FieldNumbers::new(&schema),
            known: FxHashMap::default(),
            departures: VecDeque::new(),
            moving: FxHashMap::default(),
            moved_to: 0,
            exact_tick: 0,
            partial: PartialPayloads::default(),
            events: VecDeque::new(),
            snapshot: Snapshot::default(),
            bytes_by_component,
            schema,
        }
    }

    /// Forgets all that was read, for a new connection.
    pub fn reset(&mut self) {
        *self = Self::new(self.schema.clone());
    }

    /// The bytes that each component's fields have taken so far.
    pub fn bytes_by_component(&self) -> &[u64] {
        &self.bytes_by_component
    }

    /// `packet` is the highest sequence number that the connection has received.
    pub fn read(&mut self, payload: &[u8], packet: u64) -> Result<(), Malformed> {
        let mut reader = Reader(payload);
        let header = Header::read(&mut reader)?;
        if !header.is_fragment {
            return self.read_items(header, reader, packet);
        }
        let Some(whole) = self.partial.add(header.tick, reader, packet)? else { return Ok(()) };
        let mut reader = Reader(&whole);
        self.read_items(Header::read(&mut reader)?, reader, packet)
    }

    fn read_items(&mut self, header: Header, mut reader: Reader, packet: u64) -> Result<(), Malformed> {
        let Header { tick, is_exact, report, commands_applied, .. } = header;
        self.snapshot.tick = self.snapshot.tick.max(tick);
        self.snapshot.reports.extend(report.map(|report| (tick, report)));
        if is_exact && tick > self.exact_tick {
            self.exact_tick = tick;
            self.snapshot.exact_tick = Some(tick);
            self.snapshot.commands_applied = commands_applied;
        }
        let mut id = EntityId(0);
        while !reader.is_empty() {
            match ItemKind::read(&mut reader, &mut id)? {
                ItemKind::Event => self.read_event(&mut reader, tick)?,
                ItemKind::Update => {
                    let updates = self.read_fields(&mut reader, tick)?;
                    self.update(id, tick, updates)?;
                }
                ItemKind::PositionDelta => {
                    self.read_position_delta(&mut reader, id, tick, PositionDelta::NARROW)?
                }
                ItemKind::WidePositionDelta => {
                    self.read_position_delta(&mut reader, id, tick, PositionDelta::WIDE)?
                }
                ItemKind::BodyDelta => self.read_body_delta(&mut reader, id, tick)?,
                ItemKind::Appear => self.read_appearance(&mut reader, id, tick)?,
                ItemKind::OutOfView => self.leave(id, tick, packet, Absence::OutOfView),
                ItemKind::Despawned => self.leave(id, tick, packet, Absence::Despawned),
            }
        }
        while let Some((id, tick, _)) = self.departures.pop_front_if(|(.., at)| *at + REORDER_WINDOW < packet)
        {
            if self.known.get(&id).is_some_and(|known| known.tick == tick) {
                self.known.remove(&id);
            }
        }
        Ok(())
    }

    /// Replaces the contents of `snapshot` with all that has arrived.
    pub fn take(&mut self, snapshot: &mut Snapshot) {
        let tick = self.snapshot.tick;
        if std::mem::replace(&mut self.moved_to, tick) != tick {
            let moved = |(&id, key): (&EntityId, &MotionKey)| Change::Set {
                id,
                field: POSITION,
                value: key.position_at(tick).into(),
            };
            self.snapshot.changes.extend(self.moving.iter().map(moved));
        }
        let has_arrived =
            |&(id, at): &(EntityId, u64)| self.known.get(&id).is_some_and(|known| known.tick >= at);
        let is_ready = |waiting: &mut WaitingEvent| {
            waiting.awaited.iter().all(has_arrived) || waiting.tick + Self::EVENT_TIMEOUT < tick
        };
        while let Some(waiting) = self.events.pop_front_if(is_ready) {
            self.snapshot.events.push(waiting.delivery);
        }
        std::mem::swap(snapshot, &mut self.snapshot);
        self.snapshot.tick = tick;
        self.snapshot.exact_tick = None;
        self.snapshot.updated_at.clear();
        self.snapshot.reports.clear();
        self.snapshot.changes.clear();
        self.snapshot.events.clear();
    }

    fn is_newer(&self, id: EntityId, tick: u64) -> bool {
        self.known.get(&id).is_none_or(|known| known.tick < tick)
    }

    /// Whether a later exact payload has brought the entity further, even without naming it. `class` is that of an appearance.
    fn is_overtaken(&self, id: EntityId, tick: u64, class: Option<ClassId>) -> bool {
        let is_extrapolated = |known: &KnownEntity| {
            !known.has_left && self.schema.class(class.unwrap_or(known.class)).predicted
        };
        tick < self.exact_tick && self.known.get(&id).is_some_and(is_extrapolated)
    }

    fn note_update(&mut self, id: EntityId, class: ClassId, tick: u64) {
        if self.schema.class(class).predicted {
            self.snapshot.updated_at.push((id, tick));
        }
    }

    fn leave(&mut self, id: EntityId, tick: u64, packet: u64, why: Absence) {
        if self.is_newer(id, tick) {
            let left = KnownEntity {
                tick,
                class: ClassId::EMPTY,
                bases: Vec::new(),
                last_key: None,
                has_left: true,
            };
            if self.known.insert(id, left).is_some_and(|known| !known.has_left) {
                self.moving.remove(&id);
                self.snapshot.changes.push(Change::Leave { id, why });
            }
            self.departures.push_back((id, tick, packet));
        }
    }

    fn read_appearance(&mut self, reader: &mut Reader, id: EntityId, tick: u64) -> Result<(), Malformed> {
        let class = ClassId(reader.below(self.schema.classes().len() as u64)? as u32);
        let owner = read_entity(reader)?;
        let head = reader.below(2048)?;
        let toggled = (0..head >> 2).map(|_| reader.byte().map(ComponentId)).collect::<Result<_, _>>()?;
        let allowed = self.schema.visible_to(if head & 1 == 1 { SeenBy::Owner } else { SeenBy::All });
        let components = self.schema.class(class).components().intersection(allowed).toggled(toggled);
        let updates = if head & 2 != 0 { self.read_fields(reader, tick)? } else { Vec::new() };
        if self.is_newer(id, tick) && !self.is_overtaken(id, tick, Some(class)) {
            self.known
                .insert(id, KnownEntity { tick, class, bases: Vec::new(), last_key: None, has_left: false });
            self.moving.remove(&id);
            self.note_update(id, class, tick);
            let values = updates
                .into_iter()
                .map(|(field, update)| Ok((field, self.resolve(id, field, update, None)?)));
            let values = values.collect::<Result<_, _>>()?;
            self.snapshot.changes.push(Change::Appear(EntityState { id, class, owner, components, values }));
        }
        Ok(())
    }

    fn read_position_delta(
        &mut self,
        reader: &mut Reader,
        id: EntityId,
        tick: u64,
        delta: PositionDelta,
    ) -> Result<(), Malformed> {
        let unread = reader.0.len();
        let low = delta.read(reader)?;
        self.bytes_by_component[usize::from(POSITION.component.0)] += (unread - reader.0.len()) as u64;
        self.update(id, tick, [(POSITION, Update::PositionDelta(low))])
    }

    fn read_body_delta(&mut self, reader: &mut Reader, id: EntityId, tick: u64) -> Result<(), Malformed> {
        let unread = reader.0.len();
        let (position, fields) = body_delta::read(reader)?;
        self.bytes_by_component[usize::from(BODY.0)] += (unread - reader.0.len()) as u64;
        let position = position.map(|low| (POSITION, Update::PositionDelta(low)));
        let fields = BODY_FIELDS
            .iter()
            .zip(fields)
            .filter_map(|(field, bits)| Some((field.id, Update::BodyField(bits?))));
        self.update(id, tick, position.into_iter().chain(fields))
    }

    fn update(
        &mut self,
        id: EntityId,
        tick: u64,
        updates: impl IntoIterator<Item = (FieldId, Update)>,
    ) -> Result<(), Malformed> {
        if self.is_newer(id, tick) && !self.is_overtaken(id, tick, None) {
            let known = self.known.get_mut(&id).filter(|known| !known.has_left);
            let known = known.ok_or(Malformed("an update is for an entity that never appeared"))?;
            let known_tick = std::mem::replace(&mut known.tick, tick);
            let class = known.class;
            self.note_update(id, class, tick);
            for (field, update) in updates {
                let value = self.resolve(id, field, update, Some(known_tick))?;
                self.snapshot.changes.push(Change::Set { id, field, value });
            }
        }
        Ok(())
    }

    fn read_fields(&mut self, reader: &mut Reader, tick: u64) -> Result<Vec<(FieldId, Update)>, Malformed> {
        let mut updates = Vec::new();
        loop {
            let unread = reader.0.len();
            let tag = reader.uint()?;
            let field = self.numbers.field(tag)?;
            let update = match &self.schema.field(field).ty {
                _ if field == POSITION && tag & FieldNumbers::KEY != 0 => {
                    Update::MotionKey(MotionKey::read(reader, tick)?)
                }
                Type::Array(element) => Update::Array(ArrayUpdate::read(
                    reader,
                    element,
                    self.schema.field(field).bounds.max_len,
                )?),
                ty if ty.is_container() => Update::Patches(Patches::read(reader, ty, tick)?),
                ty => Update::Value(read_value(reader, ty)?),
            };
            self.bytes_by_component[usize::from(field.component.0)] += (unread - reader.0.len()) as u64;
            updates.push((field, update));
            if tag & FieldNumbers::MORE == 0 {
                return Ok(updates);
            }
        }
    }

    /// The value that the next update of a container or a body field is applied to.
    fn base(&mut self, id: EntityId, field: FieldId) -> &mut Value {
        let known = self.known.get_mut(&id).expect("the entity has appeared");
        let at = known.bases.iter().position(|(own, _)| *own == field).unwrap_or_else(|| {
            let initial = &self.schema.initial(known.class, field.component)[usize::from(field.index)];
            known.bases.push((field, initial.clone()));
            known.bases.len() - 1
        });
        &mut known.bases[at].1
    }

    /// `known_tick` is the entity's tick before this update, unless it has just appeared.
    fn resolve(
        &mut self,
        id: EntityId,
        field: FieldId,
        update: Update,
        known_tick: Option<u64>,
    ) -> Result<Value, Malformed> {
        match update {
            Update::Value(value) => {
                if is_body_field(field) {
                    *self.base(id, field) = value.clone();
                }
                Ok(value)
            }
            Update::BodyField(bits) => {
                let value = self.base(id, field);
                *value = bits.apply(field, value);
                Ok(value.clone())
            }
            Update::PositionDelta(low) => {
                let last = self
                    .known
                    .get(&id)
                    .and_then(|known| known.last_key)
                    .ok_or(Malformed("a position delta has no key before it"))?;
                self.resolve(id, field, Update::MotionKey(MotionKey::nearest(low, last)), known_tick)
            }
            Update::MotionKey(key) => {
                if let Some(known) = self.known.get_mut(&id) {
                    known.last_key = key.steps();
                }
                if key.moves() {
                    self.moving.insert(id, key);
                } else {
                    self.moving.remove(&id);
                }
                Ok(key.position_at(self.snapshot.tick).into())
            }
            Update::Array(update) => {
                let value = self.base(id, field);
                let Value::Items(old) = &*value else { unreachable!("{value:?} is no built-in list") };
                *value = update.apply(old)?;
                Ok(value.clone())
            }
            Update::Patches(patches) => {
                let value = self.base(id, field);
                patches.apply(value, known_tick)?;
                Ok(value.clone())
            }
        }
    }

    fn read_event(&mut self, reader: &mut Reader, tick: u64) -> Result<(), Malformed> {
        let age = reader.below(tick + 1)?;
        let predicted_from = read_entity(reader)?;
        let awaited = (0..reader.count()?)
            .map(|_| Ok((EntityId(reader.counter()? as i64), tick - reader.below(tick + 1)?)));
        let awaited = awaited.collect::<Result<_, _>>()?;
        let delivery =
            EventDelivery { event: read_event(reader, &self.schema)?, tick: tick - age, predicted_from };
        self.events.push_back(WaitingEvent { tick, awaited, delivery });
        if self.events.len() > Self::MAX_WAITING_EVENTS {
            return Err(Malformed("too many events wait for their entities"));
        }
        Ok(())
    }
}
