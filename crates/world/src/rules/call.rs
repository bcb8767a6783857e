//! What one call of a rule may do to the world. Luau and Rust rules pass the same checks.

use std::cell::Cell;
use std::sync::Arc;

use glam::Vec2;

use super::{Side, cost};
use crate::builtin::{self, INPUT, PLAYER, POSITION, TRANSFORM};
use crate::{
    Audience, ClassId, ComponentId, Draws, EntityId, Event, EventId, Fault, FieldId, FromValue, Query,
    RandomKey, Role, Schema, SeenBy, Slot, Type, Value, World, limits,
};

/// Who is calling, and what the call has used up.
pub struct CallState {
    pub side: Side,
    /// Seconds since the rule last ran.
    pub dt: f64,
    /// The rule's key for random draws.
    pub key: RandomKey,
    /// The entity of a rule, or the sender of a command.
    pub(super) subject: Option<(EntityId, Slot)>,
    pub(super) event: Option<Event>,
    /// How many handlers led to this call.
    pub(super) chain: u32,
    pub(super) draws: Cell<Draws>,
    /// Steps left. Below zero, the call has overrun and cannot succeed.
    pub steps: Cell<i64>,
    /// Whether the call changed anything but its own entity.
    pub(super) reached_out: Cell<bool>,
}

impl CallState {
    pub fn new(side: Side, key: RandomKey, steps: i64) -> Self {
        Self {
            side,
            dt: 0.0,
            key,
            subject: None,
            event: None,
            chain: 0,
            draws: Cell::new(Draws::new(key, 0, 0)),
            steps: Cell::new(steps),
            reached_out: Cell::new(false),
        }
    }

    #[inline]
    pub fn charge(&self, steps: i64) -> Result<(), Fault> {
        self.steps.set(self.steps.get().saturating_sub(steps));
        if self.steps.get() < 0 { Err(Self::overrun()) } else { Ok(()) }
    }

    pub fn overrun() -> Fault {
        Fault::new("ran over its budget of steps; is there an endless loop?")
    }

    /// Uniform in [0, 1).
    pub fn random(&self) -> f64 {
        let mut draws = self.draws.get();
        let unit = draws.unit();
        self.draws.set(draws);
        unit
    }
}

pub struct Call<'a> {
    pub(super) world: &'a mut World,
    pub state: &'a CallState,
}

impl<'a> Call<'a> {
    pub fn new(world: &'a mut World, state: &'a CallState) -> Self {
        Self { world, state }
    }

    #[inline]
    pub fn reborrow(&mut self) -> Call<'_> {
        Call { world: self.world, state: self.state }
    }

    /// Unchecked reading.
    #[inline]
    pub fn world(&self) -> &World {
        self.world
    }

    #[inline]
    pub fn schema(&self) -> &Schema {
        self.world.schema()
    }

    pub fn dt(&self) -> f64 {
        self.state.dt
    }

    pub fn subject(&self) -> Option<EntityId> {
        self.state.subject.map(|(id, _)| id)
    }

    pub fn event(&self) -> Option<&'a Event> {
        self.state.event.as_ref()
    }

    /// Uniform in [0, 1).
    pub fn random(&mut self) -> f64 {
        self.state.random()
    }

    #[inline]
    pub fn is_alive(&self, id: EntityId) -> bool {
        id != EntityId::RESOURCES && self.world.slot(id).is_some()
    }

    /// Reads a field of an entity, or with [`EntityId::RESOURCES`] of a resource.
    pub fn get<T: FromValue>(&self, id: EntityId, field: FieldId) -> Result<T, Fault> {
        let mistyped = || {
            let (name, wanted) = (self.schema().field_name(field), std::any::type_name::<T>());
            Fault::new(format!("{name} is {}, not {wanted}", self.schema().field(field).ty.describe()))
        };
        T::from_value(self.value(id, field)?).ok_or_else(mistyped)
    }

    #[inline]
    pub fn value(&self, id: EntityId, field: FieldId) -> Result<Value, Fault> {
        self.state.charge(cost::FIELD)?;
        self.state.side.check_field(self.schema(), field)?;
        match self.world.value(self.slot(id)?, field) {
            Some(Value::Items(items)) if matches!(self.schema().field(field).ty, Type::Record(_)) => {
                Ok(Value::Items(items.iter().map(|item| self.unless_gone(item.clone())).collect()))
            }
            Some(value) => Ok(self.unless_gone(value)),
            None => Err(self.lacks(id, field.component)),
        }
    }

    #[inline]
    fn unless_gone(&self, value: Value) -> Value {
        match value {
            Value::Entity(Some(target)) if !self.is_alive(target) => Value::Entity(None),
            value => value,
        }
    }

    #[inline]
    pub fn set(&mut self, id: EntityId, field: FieldId, value: impl Into<Value>) -> Result<(), Fault> {
        self.state.side.check_write(self.schema(), field)?;
        let (slot, declared) = (self.slot(id)?, self.schema().field(field));
        if !self.world.has(slot, field.component) {
            return Err(self.lacks(id, field.component));
        }
        let refused = |why| Fault::new(format!("{} {why}", self.schema().field_name(field)));
        let value = declared.admit(value.into()).map_err(refused)?;
        self.state.charge(cost::FIELD)?;
        if !declared.ty.is_inline() {
            self.charge_for_memory(value.weight())?;
        }
        if declared.seen_by == SeenBy::Client || self.may_change(id, slot)? {
            self.state.reached_out.update(|reached| reached || self.subject() != Some(id));
            self.world.store(slot, field, value);
        }
        Ok(())
    }

    pub fn has(&self, id: EntityId, component: ComponentId) -> Result<bool, Fault> {
        self.state.charge(cost::FIELD)?;
        self.state.side.check_component(self.schema(), component)?;
        Ok(self.world.has(self.slot(id)?, component))
    }

    /// Fails unless the entity has the component.
    #[inline]
    pub fn require(&self, id: EntityId, component: ComponentId) -> Result<(), Fault> {
        if self.has(id, component)? { Ok(()) } else { Err(self.lacks(id, component)) }
    }

    pub fn class(&self, id: EntityId) -> Result<ClassId, Fault> {
        Ok(self.world.class(self.slot(id)?))
    }

    pub fn owner(&self, id: EntityId) -> Result<Option<EntityId>, Fault> {
        Ok(self.world.owner(self.slot(id)?).filter(|&owner| self.is_alive(owner)))
    }

    pub fn set_owner(&mut self, id: EntityId, owner: Option<EntityId>) -> Result<(), Fault> {
        if self.state.side == Side::Client {
            return Err(Fault::new("only the server can set an entity's owner"));
        }
        if self.is_player(id)? && owner != Some(id) {
            return Err(Fault::new("a player owns itself; its owner cannot be changed"));
        }
        owner.map_or(Ok(()), |owner| self.require_player(owner, "an owner"))?;
        self.reshape(id, |world, slot| world.set_owner(slot, owner))
    }

    pub fn spawn(&mut self, class: ClassId, position: Option<Vec2>) -> Result<EntityId, Fault> {
        self.state.charge(cost::RESHAPE)?;
        if self.world.population() >= limits::ENTITIES {
            return Err(Fault::new(format!("a world holds at most {} entities", limits::ENTITIES)));
        }
        let declared = self.schema().class(class);
        if declared.components().contains(PLAYER) {
            return Err(Fault::new(format!(
                "class `{}` has Player, which only joining gives",
                declared.name
            )));
        }
        if position.is_some() && !declared.components().contains(TRANSFORM) {
            return Err(Fault::new(format!("class `{}` has no Transform to take a position", declared.name)));
        }
        let position = position.map(|position| self.schema().field(POSITION).admit(position.into()));
        let position = position.transpose().map_err(|why| Fault::new(format!("the position {why}")))?;

        let slot = self.world.spawn(class);
        position.into_iter().for_each(|position| self.world.store(slot, POSITION, position));
        if let (Side::Shared, Some((_, subject))) = (self.state.side, self.state.subject) {
            self.world.set_owner(slot, self.world.owner(subject));
        }
        Ok(self.world.id(slot))
    }

    /// Despawning what is gone already does nothing.
    pub fn despawn(&mut self, id: EntityId) -> Result<(), Fault> {
        if !self.is_alive(id) {
            return Ok(());
        }
        if self.is_player(id)? {
            return Err(Fault::new("a player cannot be despawned; use e:become(class)"));
        }
        self.reshape(id, World::despawn)
    }

    pub fn add(&mut self, id: EntityId, component: ComponentId) -> Result<(), Fault> {
        self.check_optional(id, component)?;
        self.reshape(id, |world, slot| world.add(slot, component))
    }

    pub fn remove(&mut self, id: EntityId, component: ComponentId) -> Result<(), Fault> {
        self.check_optional(id, component)?;
        self.reshape(id, |world, slot| world.remove(slot, component))
    }

    /// See [`World::change_class`].
    pub fn change_class(&mut self, id: EntityId, class: ClassId) -> Result<(), Fault> {
        let declared = self.schema().class(class);
        if declared.components().contains(PLAYER) && !self.is_player(id)? {
            return Err(Fault::new(format!(
                "class `{}` has Player, which only joining gives",
                declared.name
            )));
        }
        self.reshape(id, |world, slot| world.change_class(slot, class))
    }

    /// In id order.
    pub fn all(&mut self, query: &Query) -> Result<Vec<EntityId>, Fault> {
        let count = self.count(query)?;
        self.state.charge(count as i64)?;
        Ok(self.world.matching(query).iter().map(|&slot| self.world.id(slot)).collect())
    }

    pub fn count(&mut self, query: &Query) -> Result<usize, Fault> {
        self.state.charge(cost::SEARCH)?;
        self.state.side.check_query(self.schema(), query)?;
        Ok(self.world.count(query))
    }

    /// The matches whose position is at most `radius` away, in id order.
    pub fn near(&mut self, center: Vec2, radius: f64, query: &Query) -> Result<Vec<EntityId>, Fault> {
        let mut found: Vec<EntityId> = self.around(center, radius, query)?.map(|(id, _)| id).collect();
        found.sort_unstable();
        Ok(found)
    }

    /// Of two equally near, the one with the lower id.
    pub fn nearest(&mut self, center: Vec2, radius: f64, query: &Query) -> Result<Option<EntityId>, Fault> {
        let found = self.around(center, radius, query)?;
        Ok(found.min_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0))).map(|(id, _)| id))
    }

    fn around(
        &mut self,
        center: Vec2,
        radius: f64,
        query: &Query,
    ) -> Result<impl Iterator<Item = (EntityId, f64)>, Fault> {
        self.state.side.check_query(self.schema(), query)?;
        if !center.is_finite() || radius.is_nan() || radius < 0.0 {
            return Err(Fault::new(format!("cannot search within {radius} of {center}")));
        }
        let mut found = Vec::new();
        let work = self.world.each_near(center, radius, query, |slot, squared| found.push((slot, squared)));
        self.state.charge(cost::SEARCH + work as i64)?;
        Ok(found.into_iter().map(|(slot, squared)| (self.world.id(slot), squared)))
    }

    /// Emits an event to its declared audience, or else to the players in `to`.
    pub fn emit(
        &mut self,
        kind: EventId,
        fields: Vec<Value>,
        to: Option<Vec<EntityId>>,
    ) -> Result<(), Fault> {
        let declared = self.schema().event(kind);
        if declared.is_command() {
            let name = declared.name();
            return Err(Fault::new(format!("{name} is a command: a client sends it with send.{name}")));
        }
        if builtin::is_raised_by_engine(kind) {
            return Err(Fault::new(format!("only the engine raises {}", declared.name())));
        }
        if declared.audience == Audience::Display {
            self.state.side.require_client(declared.name())?;
        }
        if to.is_some() && self.state.side == Side::Client {
            return Err(Fault::new("only the server can emit an event to players"));
        }
        let mut event = Event::new(kind, self.admit_fields(kind, fields)?);
        event.to = match (to, declared.audience) {
            (Some(mut players), _) => {
                players.retain(|&player| self.is_alive(player));
                players.iter().try_for_each(|&player| self.require_player(player, "everyone in `to`"))?;
                Some(players)
            }
            // The owner is the one at this moment: the entity may not outlive the tick.
            (None, Audience::Owner(about)) => {
                let about = event.entity(about.into()).and_then(|id| self.world.last_slot(id));
                Some(about.and_then(|slot| self.world.owner(slot)).into_iter().collect())
            }
            (None, _) => None,
        };
        self.world.raise(event);
        Ok(())
    }

    /// Sends a command to the server.
    pub fn send(&mut self, kind: EventId, fields: Vec<Value>) -> Result<(), Fault> {
        let name = self.schema().event(kind).name();
        self.state.side.require_client("send")?;
        if !self.schema().event(kind).is_command() {
            return Err(Fault::new(format!("{name} is an event, not a command: use emit.{name}")));
        }
        let fields = self.admit_fields(kind, fields)?;
        if fields.iter().map(Value::weight).sum::<usize>() > limits::COMMAND_BYTES {
            return Err(Fault::new(format!(
                "{name} is over a command's limit of {} bytes",
                limits::COMMAND_BYTES
            )));
        }
        let mut names_local = false;
        fields.iter().for_each(|value| value.each_entity(&mut |id| names_local |= id.is_local()));
        if names_local {
            return Err(Fault::new(format!("{name} names a local entity, which the server does not have")));
        }
        self.world.raise(Event::new(kind, fields));
        Ok(())
    }

    fn admit_fields(&self, kind: EventId, values: Vec<Value>) -> Result<Arc<[Value]>, Fault> {
        let declared = self.schema().event(kind);
        let (name, fields) = (declared.name(), declared.fields());
        if self.state.chain >= limits::EVENT_CHAIN {
            return Err(Fault::new(format!(
                "{name} ends a chain of {} events; is it endless?",
                limits::EVENT_CHAIN
            )));
        }
        if values.len() != fields.len() {
            return Err(Fault::new(format!("{name} has {} fields, not {}", fields.len(), values.len())));
        }
        let weight: usize = values.iter().map(Value::weight).sum();
        self.state.charge(cost::EVENT + (weight / cost::BYTES_PER_STEP) as i64)?;
        let admitted = fields.iter().zip(values).map(|(field, value)| {
            field.admit(value).map_err(|why| Fault::new(format!("{name}.{} {why}", field.name)))
        });
        admitted.collect()
    }

    fn charge_for_memory(&self, bytes: usize) -> Result<(), Fault> {
        if bytes > 0 && self.world.out_of_line_bytes() + bytes > limits::OUT_OF_LINE_BYTES {
            let most = limits::OUT_OF_LINE_BYTES >> 20;
            return Err(Fault::new(format!("a world holds at most {most} MiB of strings and lists")));
        }
        self.state.charge((bytes / cost::BYTES_PER_STEP) as i64)
    }

    fn reshape(&mut self, id: EntityId, change: impl FnOnce(&mut World, Slot)) -> Result<(), Fault> {
        self.state.charge(cost::RESHAPE)?;
        let slot = self.slot(id)?;
        if id == EntityId::RESOURCES {
            return Err(Fault::new("the world's resources are not an entity"));
        }
        if self.may_change(id, slot)? {
            self.state.reached_out.update(|reached| reached || self.subject() != Some(id));
            change(self.world, slot);
        }
        Ok(())
    }

    /// `Ok(false)` means that the change is dropped, because the server makes it.
    #[inline]
    fn may_change(&self, id: EntityId, slot: Slot) -> Result<bool, Fault> {
        if self.world.simulates(slot) {
            Ok(true)
        } else if self.state.side == Side::Shared {
            Ok(false)
        } else if id == EntityId::RESOURCES {
            Err(Fault::new("a client cannot change a resource; send a command"))
        } else {
            Err(Fault::new(format!(
                "a client cannot change entity {id}, which is the server's; send a command"
            )))
        }
    }

    fn check_optional(&self, id: EntityId, component: ComponentId) -> Result<(), Fault> {
        self.state.side.check_component(self.schema(), component)?;
        let declared = self.schema().component(component);
        if declared.is_resource || component == PLAYER || component == INPUT && self.is_player(id)? {
            return Err(Fault::new(format!(
                "{} cannot be added to or removed from entity {id}",
                declared.name
            )));
        }
        Ok(())
    }

    fn is_player(&self, id: EntityId) -> Result<bool, Fault> {
        Ok(self.world.has(self.slot(id)?, PLAYER))
    }

    fn require_player(&self, id: EntityId, what: &str) -> Result<(), Fault> {
        let refusal = || Fault::new(format!("{what} must be a player, and entity {id} is not"));
        self.is_player(id)?.then_some(()).ok_or_else(refusal)
    }

    #[inline]
    fn slot(&self, id: EntityId) -> Result<Slot, Fault> {
        match self.state.subject {
            Some((subject, slot)) if subject == id && self.world.is_alive(slot) => Ok(slot),
            _ => self.world.slot(id).ok_or_else(|| self.gone(id)),
        }
    }

    fn gone(&self, id: EntityId) -> Fault {
        let or_unseen =
            if self.world.role() == Role::Client && !id.is_local() { " or out of view" } else { "" };
        Fault::new(format!("entity {id} is gone{or_unseen}; check `alive` first"))
    }

    fn lacks(&self, id: EntityId, component: ComponentId) -> Fault {
        let name = &self.schema().component(component).name;
        Fault::new(format!("entity {id} has no {name}; check e:has(\"{name}\") first"))
    }
}
