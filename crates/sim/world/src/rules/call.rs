//! What one call of a rule may do to the world. Luau and Rust rules pass the same checks.

use std::cell::Cell;
use std::time::Duration;

use glam::Vec2;

use super::{Side, cost};
use crate::builtin::{CHUNK, INPUT, PLAYER, POSITION, TELEPORT, TELEPORT_TICK, TRANSFORM};
use crate::schedule::Schedule;
use crate::{
    ClassId, ComponentId, ComponentSet, Draws, EntityId, Event, Fault, FieldId, FromValue, Growth, RandomKey,
    Record, Role, Schema, SeenBy, Slot, Type, Value, World, limits,
};

/// State for a rule body that measures its own time. It is kept between calls while the rule runs over its
/// entities.
#[derive(Default)]
pub struct Timing {
    /// When the current timed interval began, if there is one.
    pub started: Cell<Option<Duration>>,
    /// The steps charged for that interval.
    pub steps: Cell<i64>,
    /// How many more checks are skipped before the clock is read.
    pub countdown: Cell<u32>,
    /// Whether another call comes straight after this one.
    pub is_followed: bool,
}

/// Who is calling, and what the call has used up.
pub struct CallState {
    pub side: Side,
    /// Seconds since the rule last ran.
    pub dt: f64,
    /// The rule's key for random draws.
    pub key: RandomKey,
    /// The entity of a rule or a hook, or the sender of a command.
    pub(super) subject: Option<(EntityId, Slot)>,
    pub(super) event: Option<Event>,
    /// How many handlers led to this call.
    pub(super) chain: u32,
    pub(super) draws: Cell<Draws>,
    pub(super) emitted: Cell<u64>,
    /// Steps left. Below zero, the call has overrun and cannot succeed.
    pub steps: Cell<i64>,
    pub timing: Timing,
    /// Whether the call changed anything other than its own entity.
    pub(super) changed_others: Cell<bool>,
    /// Whether the call's last [`Call::attempt`] succeeded.
    pub(super) is_compiled: Cell<bool>,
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
            emitted: Cell::new(0),
            steps: Cell::new(steps),
            timing: Timing::default(),
            changed_others: Cell::new(false),
            is_compiled: Cell::new(false),
        }
    }

    #[inline]
    pub fn charge(&self, steps: i64) -> Result<(), Fault> {
        self.steps.set(self.steps.get().saturating_sub(steps));
        if self.steps.get() < 0 { Err(Self::overrun()) } else { Ok(()) }
    }

    /// Whether the rule has been called for an entity in this tick.
    pub fn has_called(&self) -> bool {
        self.subject.is_some()
    }

    pub(super) fn next_serial(&self) -> i64 {
        self.draws.get().serial(self.emitted.replace(self.emitted.get() + 1))
    }

    #[cold]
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

/// A rule's access to the world. It checks types, bounds, sides and authority, and charges the budget.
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

    /// Runs a faster way to make this call. If that returns false or overruns, all that it did is undone, so that
    /// the call can be made anew.
    #[inline]
    pub fn attempt(&mut self, run: impl FnOnce(&mut Call) -> bool) -> bool {
        let state = self.state;
        let (steps, draws, emitted) = (state.steps.get(), state.draws.get(), state.emitted.get());
        let is_done = self.world.attempt(|world| run(&mut Call::new(world, state)) && state.steps.get() >= 0);
        if !is_done {
            state.steps.set(steps);
            state.draws.set(draws);
            state.emitted.set(emitted);
        }
        state.is_compiled.set(is_done);
        is_done
    }

    /// This client's own player, if it is in the world.
    pub fn me(&self) -> Result<Option<EntityId>, Fault> {
        self.state.side.require_client("world.me")?;
        Ok(self.world.me.filter(|&me| self.is_alive(me)))
    }

    /// Read access that skips the checks.
    #[inline]
    pub fn world(&self) -> &World {
        self.world
    }

    /// Write access that skips the checks, for built-in behaviours that have made their own. The changes are
    /// still undone if the call fails.
    pub fn unchecked(&mut self) -> &mut World {
        self.state.changed_others.set(true);
        self.world
    }

    /// See [`World::with_cache`]. What `use_it` does to the world is unchecked, and is undone if the call fails.
    pub fn with_cache<T: std::any::Any + Send + Default, R>(
        &mut self,
        use_it: impl FnOnce(&mut T, &mut World) -> R,
    ) -> R {
        self.world.with_cache(use_it)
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

    /// Whether the entity is alive and is not one of the engine's internal tile chunks.
    pub fn is_known(&self, id: EntityId) -> bool {
        self.is_alive(id) && self.world.slot(id).is_some_and(|slot| !self.world.has(slot, CHUNK))
    }

    /// Reads a field of an entity, or with [`EntityId::RESOURCES`] of a resource.
    pub fn get<T: FromValue>(&self, id: EntityId, field: FieldId) -> Result<T, Fault> {
        let mistyped = || {
            let name = self.schema().field_name(field);
            let wanted = std::any::type_name::<T>();
            Fault::new(format!("{name} is {}, not {wanted}", self.schema().field(field).ty.describe()))
        };
        T::from_value(self.value(id, field)?).ok_or_else(mistyped)
    }

    #[inline]
    pub fn value(&self, id: EntityId, field: FieldId) -> Result<Value, Fault> {
        self.state.charge(cost::FIELD)?;
        self.state.side.check_field(self.schema(), field)?;
        match self.world.value(self.slot(id)?, field) {
            Some(value) => Ok(self.nil_if_despawned(&self.schema().field(field).ty, value)),
            None => Err(self.missing_component(id, field.component)),
        }
    }

    /// A reference to a despawned entity reads as nil.
    #[inline]
    pub(super) fn nil_if_despawned(&self, ty: &Type, value: Value) -> Value {
        match value {
            Value::Entity(Some(target)) if !self.is_alive(target) => Value::Entity(None),
            Value::Items(items) if let Type::Record(record) = ty => {
                self.record_without_despawned(record, &items)
            }
            value => value,
        }
    }

    fn record_without_despawned(&self, record: &Record, items: &[Value]) -> Value {
        let fields = record.fields.iter().zip(items);
        Value::Items(fields.map(|(field, item)| self.nil_if_despawned(&field.ty, item.clone())).collect())
    }

    #[inline]
    pub fn set(&mut self, id: EntityId, field: FieldId, value: impl Into<Value>) -> Result<(), Fault> {
        self.state.side.check_write(self.schema(), field)?;
        let slot = self.slot(id)?;
        let declared = self.schema().field(field);
        if !self.world.has(slot, field.component) {
            return Err(self.missing_component(id, field.component));
        }
        let refused = |why| Fault::new(format!("{} {why}", self.schema().field_name(field)));
        let value = declared.admit(value.into()).map_err(refused)?;
        self.state.charge(cost::FIELD)?;
        if !declared.ty.is_inline() {
            self.charge_for_value(slot, field, value.weight())?;
        } else if self.world.has_long_undo_log() {
            self.world.check_memory(0, Growth::Transient)?;
        }
        if declared.seen_by == SeenBy::Client {
            self.state.changed_others.update(|changed| changed || self.subject() != Some(id));
            self.world.store(slot, field, value);
            return Ok(());
        }
        self.change(id, slot, |world, slot| world.store(slot, field, value))
    }

    /// Moves the entity, and marks the move as a jump that is never smoothed.
    pub fn teleport(&mut self, id: EntityId, position: Vec2) -> Result<(), Fault> {
        self.set(id, POSITION, position)?;
        self.reshape(id, |world, slot| {
            world.add(slot, TELEPORT);
            world.store(slot, TELEPORT_TICK, (world.tick as f64).into());
        })
    }

    pub fn has(&self, id: EntityId, component: ComponentId) -> Result<bool, Fault> {
        self.state.charge(cost::FIELD)?;
        self.state.side.check_component(self.schema(), component)?;
        Ok(self.world.has(self.slot(id)?, component))
    }

    /// Fails unless the entity has the component.
    #[inline]
    pub fn require(&self, id: EntityId, component: ComponentId) -> Result<(), Fault> {
        self.slot_with(id, component).map(drop)
    }

    /// The slot of an entity that must have the component.
    #[inline]
    pub(super) fn slot_with(&self, id: EntityId, component: ComponentId) -> Result<Slot, Fault> {
        self.state.charge(cost::FIELD)?;
        self.state.side.check_component(self.schema(), component)?;
        let slot = self.slot(id)?;
        if self.world.has(slot, component) { Ok(slot) } else { Err(self.missing_component(id, component)) }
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
        if let Some(owner) = owner {
            self.require_player(owner, "an owner")?;
        }
        self.reshape(id, |world, slot| world.set_owner(slot, owner))
    }

    pub fn spawn(&mut self, class: ClassId, position: Option<Vec2>) -> Result<EntityId, Fault> {
        self.state.charge(cost::RESHAPE)?;
        self.check_entity_limit()?;
        let declared = self.schema().class(class);
        self.charge_for_rows(declared.components())?;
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
        if let Some(position) = position {
            self.world.store(slot, POSITION, position);
        }
        let sender =
            self.event().and_then(|command| command.sender).filter(|_| self.state.side == Side::Shared);
        self.world.set_owner(slot, self.origin().and_then(|origin| origin.owner).or(sender));
        Ok(self.world.id(slot))
    }

    /// Does nothing if the entity is already gone.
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
        if !self.world.has(self.slot(id)?, component) {
            self.charge_for_rows(ComponentSet::from_iter([component]))?;
        }
        self.change_component(id, component, |world, slot| {
            if !world.has(slot, component) {
                world.add(slot, component);
                world.restore_inactive_fields(slot);
            }
        })
    }

    pub fn remove(&mut self, id: EntityId, component: ComponentId) -> Result<(), Fault> {
        self.check_optional(id, component)?;
        self.change_component(id, component, |world, slot| {
            world.remove(slot, component);
            Schedule::forget_component(world, slot, component);
        })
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
        self.charge_for_rows(declared.components())?;
        self.reshape(id, |world, slot| world.change_class(slot, class))
    }

    /// Fails unless the world can take one more entity.
    pub fn check_entity_limit(&self) -> Result<(), Fault> {
        if self.world.population() >= limits::ENTITIES {
            return Err(Fault::new(format!("a world holds at most {} entities", limits::ENTITIES)));
        }
        self.world.check_memory(0, Growth::Permanent)
    }

    /// Checks the memory limits and charges the budget for adding this many bytes of strings and lists.
    pub fn charge_for_memory(&self, bytes: usize) -> Result<(), Fault> {
        self.world.check_memory(bytes, Growth::Permanent)?;
        let is_over = |held: usize| held + bytes > limits::OUT_OF_LINE_BYTES;
        if is_over(self.world.memory_bytes()) && is_over(self.world.out_of_line_bytes()) {
            let max = limits::OUT_OF_LINE_BYTES >> 20;
            return Err(Fault::new(format!("a world holds at most {max} MiB of strings and lists")));
        }
        self.state.charge((bytes / cost::BYTES_PER_STEP) as i64)
    }

    /// Charges for writing a string, list or record. A full world still accepts one that is no larger than the
    /// old value.
    pub(super) fn charge_for_value(&self, slot: Slot, field: FieldId, bytes: usize) -> Result<(), Fault> {
        let is_no_larger = || self.world.value(slot, field).is_some_and(|old| bytes <= old.weight());
        match self.charge_for_memory(bytes) {
            Err(_) if is_no_larger() => {
                self.world.check_memory(0, Growth::Transient)?;
                self.state.charge((bytes / cost::BYTES_PER_STEP) as i64)
            }
            outcome => outcome,
        }
    }

    /// Charges for new component rows, beyond the ordinary size that [`cost::RESHAPE`] covers.
    fn charge_for_rows(&self, components: ComponentSet) -> Result<(), Fault> {
        let bytes = self.world.row_bytes(components);
        self.world.check_memory(bytes, Growth::Permanent)?;
        self.state.charge(((bytes / cost::BYTES_PER_STEP) as i64 - 2 * cost::RESHAPE).max(0))
    }

    /// Adds or removes a component. A client may do this with client-only components even on the server's
    /// entities.
    fn change_component(
        &mut self,
        id: EntityId,
        component: ComponentId,
        change: impl FnOnce(&mut World, Slot),
    ) -> Result<(), Fault> {
        if self.schema().component(component).seen_by != SeenBy::Client {
            return self.reshape(id, |world, slot| {
                // Adding or removing `Screen` changes which clock the entity's timers use.
                let before = world.clock_ms(slot);
                change(world, slot);
                Schedule::shift(world, slot, world.clock_ms(slot) - before);
            });
        }
        self.state.charge(cost::RESHAPE)?;
        let slot = self.slot(id)?;
        change(self.unchecked(), slot);
        Ok(())
    }

    fn reshape(&mut self, id: EntityId, change: impl FnOnce(&mut World, Slot)) -> Result<(), Fault> {
        self.state.charge(cost::RESHAPE)?;
        let slot = self.slot(id)?;
        if id == EntityId::RESOURCES {
            return Err(Fault::new("the world's resources are not an entity"));
        }
        if self.world.has_long_undo_log() {
            self.world.check_memory(0, Growth::Transient)?;
        }
        self.change(id, slot, change)
    }

    /// Makes a change, if this side has the authority. On a client, a predicted rule's change to one of the server's
    /// entities is predicted, even if that entity is not.
    #[inline]
    pub(super) fn change(
        &mut self,
        id: EntityId,
        slot: Slot,
        change: impl FnOnce(&mut World, Slot),
    ) -> Result<(), Fault> {
        let is_foreign = !self.may_change(id, slot)?;
        if is_foreign {
            if id.is_local() || !self.world.is_predicting() {
                return Ok(());
            }
            self.world.keep_original(slot);
        }
        if self.subject() != Some(id) {
            self.state.changed_others.set(true);
            if self.state.side == Side::Shared && self.world.role() == Role::Server {
                self.world.note_foreign_change(slot, self.origin());
            }
        }
        change(self.world, slot);
        if is_foreign {
            self.world.predict_if_taken(slot);
        }
        Ok(())
    }

    /// Checks this side's authority over the entity. `Ok(false)` means that a `shared/` rule on a client
    /// has reached an entity that the client does not simulate.
    #[inline]
    pub fn may_change(&self, id: EntityId, slot: Slot) -> Result<bool, Fault> {
        if self.world.simulates(slot) {
            Ok(true)
        } else if self.state.side == Side::Shared {
            Ok(false)
        } else if id == EntityId::RESOURCES {
            Err(Fault::new("a client cannot change a resource; send a command"))
        } else {
            Err(Fault::new(format!(
                "a client cannot change entity {id}, which the server decides on; send a command"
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

    pub(super) fn require_player(&self, id: EntityId, what: &str) -> Result<(), Fault> {
        if !self.is_player(id)? {
            return Err(Fault::new(format!("{what} must be a player, and entity {id} is not")));
        }
        Ok(())
    }

    #[inline]
    pub fn slot(&self, id: EntityId) -> Result<Slot, Fault> {
        match self.state.subject {
            Some((subject, slot)) if subject == id && self.world.is_alive(slot) => Ok(slot),
            _ => self.world.slot(id).ok_or_else(|| self.gone(id)),
        }
    }

    #[cold]
    fn gone(&self, id: EntityId) -> Fault {
        let or_unseen =
            if self.world.role() == Role::Client && !id.is_local() { " or out of view" } else { "" };
        Fault::new(format!("entity {id} is gone{or_unseen}; check `alive` first"))
    }

    #[cold]
    pub(super) fn missing_component(&self, id: EntityId, component: ComponentId) -> Fault {
        let name = &self.schema().component(component).name;
        Fault::new(format!("entity {id} has no {name}; check e:has(\"{name}\") first"))
    }
}
