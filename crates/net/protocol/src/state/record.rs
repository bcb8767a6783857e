//! The replicated state of one entity for one kind of viewer, with the tick at which each field changed.

use gaggle_world::builtin::{PARENT, POSITION};
use gaggle_world::{ClassId, ComponentSet, EntityId, FieldId, Slot, Type, Value, World, cell};
use glam::Vec2;

use super::arrays;
use super::bodies::BodyRecord;
use super::body_delta::is_body_field;
use super::format::{FieldNumbers, ItemKind};
use super::motion::{Motion, PositionDelta};
use super::patches::{self, PatchLog};
use crate::ViewerKind;
use crate::prefetch::prefetch;
use crate::values::{write_entity, write_value, write_vec2};
use crate::wire::Write;

#[derive(Clone, Copy, PartialEq, Eq)]
struct EntityShape {
    class: ClassId,
    owner: Option<EntityId>,
    components: ComponentSet,
}

impl EntityShape {
    fn of(world: &World, slot: Slot, viewer: ViewerKind) -> Self {
        Self {
            class: world.class(slot),
            owner: world.owner(slot),
            components: viewer.components(world, slot),
        }
    }
}

struct FieldRecord {
    field: FieldId,
    value: Value,
    /// For a built-in list, when each element changed.
    elements_changed_at: Vec<u64>,
    /// For any other container, once it has changed.
    patches: Option<Box<PatchLog>>,
}

/// Decides whether an entry is sent. These are stored apart, so that the search for changes stays in the cache.
#[derive(Clone, Copy)]
struct FieldChange {
    changed_at: u64,
    is_class_default: bool,
}

/// It is not among the entries, so that moving touches no other memory.
#[derive(Clone, Copy)]
struct ExactPosition {
    value: Vec2,
    change: FieldChange,
}

pub(super) struct EntityRecord {
    viewer: ViewerKind,
    shape: EntityShape,
    pub shaped_at: u64,
    pub changed_at: u64,
    /// The tick of the change before `changed_at`.
    changed_before: u64,
    /// The tick at which any entry last changed.
    entries_changed_at: u64,
    pub is_exact: bool,
    /// Whether clients work its latest change out by themselves.
    pub is_extrapolated: bool,
    pub has_parent: bool,
    position: Option<ExactPosition>,
    /// The position, unless it is exact.
    pub motion: Option<Motion>,
    /// For a rigid body that is not exact.
    pub body: Option<Box<BodyRecord>>,
    entries: Vec<FieldRecord>,
    changes: Vec<FieldChange>,
}

impl EntityRecord {
    pub fn new(world: &World, slot: Slot, viewer: ViewerKind) -> Self {
        let tick = world.tick;
        let is_exact = viewer.is_exact(world, slot);
        let motion = world.position(slot).filter(|_| !is_exact).map(|position| Motion::new(tick, position));
        let fields = viewer.fields(world, slot).filter(|&field| field != POSITION);
        let entries = fields.filter_map(|field| {
            Some(FieldRecord {
                field,
                value: world.value(slot, field)?,
                elements_changed_at: Vec::new(),
                patches: None,
            })
        });
        let entries: Vec<FieldRecord> = entries.collect();
        let changes =
            entries.iter().map(|entry| FieldChange::of(world, slot, entry.field, &entry.value)).collect();
        let position = world.position(slot).filter(|_| is_exact);
        let position = position.map(|value| ExactPosition {
            value,
            change: FieldChange::of(world, slot, POSITION, &value.into()),
        });
        Self {
            viewer,
            shape: EntityShape::of(world, slot, viewer),
            shaped_at: tick,
            changed_at: tick,
            changed_before: tick,
            entries_changed_at: tick,
            is_exact,
            is_extrapolated: false,
            has_parent: world.has(slot, PARENT),
            body: motion.as_ref().and_then(|_| BodyRecord::new(world, slot)).map(Box::new),
            position,
            motion,
            entries,
            changes,
        }
    }

    #[inline]
    pub fn prefetch_position(&self) {
        prefetch(Some(&(self.changed_at, self.position.is_some())));
    }

    #[inline]
    pub fn prefetch_entries(&self) {
        prefetch(self.changes.first());
        for entry in &self.entries {
            prefetch(Some(&entry.field));
        }
    }

    /// Updates only an exact position.
    #[inline]
    pub fn refresh_position(&mut self, world: &World, slot: Slot) {
        let Some((exact, value)) = self.position.as_mut().zip(world.position(slot)) else { return };
        if cell::from_vec2(exact.value) != cell::from_vec2(value) {
            // Comparing with the class would cost more than sending it.
            *exact = ExactPosition {
                value,
                change: FieldChange { changed_at: world.tick, is_class_default: false },
            };
            self.mark_changed(world.tick);
            self.is_extrapolated = world.follows_extrapolation(slot);
        }
    }

    /// Updates everything except the movement key.
    pub fn refresh(&mut self, world: &World, slot: Slot) {
        if world.reshaped().contains(slot) && self.shape != EntityShape::of(world, slot, self.viewer) {
            let motion = self.motion.take();
            let renewed = Self::new(world, slot, self.viewer);
            *self = Self { motion: renewed.motion.map(|fresh| motion.unwrap_or(fresh)), ..renewed };
            return;
        }
        self.refresh_position(world, slot);
        if let Some(body) = &mut self.body {
            body.refresh(world, slot);
        }
        for (entry, change) in self.entries.iter_mut().zip(&mut self.changes) {
            let rounded = self.body.as_ref().and_then(|body| body.value(entry.field));
            let value = rounded.or_else(|| world.value(slot, entry.field)).expect("the shape is unchanged");
            if !entry.update(world, value, self.shaped_at) {
                continue;
            }
            *change = FieldChange::of(world, slot, entry.field, &entry.value);
            self.entries_changed_at = world.tick;
        }
        if self.entries_changed_at == world.tick {
            self.mark_changed(world.tick);
        }
    }

    /// Has the entity sent even if it is unchanged, since its clients would take silence for an extrapolation.
    pub fn mark_departed(&mut self, tick: u64) {
        self.is_extrapolated = false;
        if self.changed_at == tick {
            return;
        }
        if let Some(exact) = &mut self.position {
            exact.change.changed_at = tick;
            self.mark_changed(tick);
        } else if let Some(change) = self.changes.first_mut() {
            change.changed_at = tick;
            self.entries_changed_at = tick;
            self.mark_changed(tick);
        }
    }

    /// Whether its viewers must be sent something of this snapshot.
    #[inline]
    pub fn has_news(&self, tick: u64) -> bool {
        self.changed_at == tick && !self.is_extrapolated
    }

    #[inline]
    pub fn mark_changed(&mut self, tick: u64) {
        if self.changed_at != tick {
            self.changed_before = std::mem::replace(&mut self.changed_at, tick);
        }
    }

    #[inline]
    pub fn has_rested_since(&self, tick: u64) -> bool {
        self.changed_at <= tick && self.motion.as_ref().is_none_or(|motion| !motion.key().moves())
    }

    /// Returns a tick that gives the same delta as `acked` does. Viewers with the same baseline share bytes.
    #[inline]
    pub fn baseline(&self, acked: Option<u64>) -> Option<u64> {
        acked.filter(|&acked| acked >= self.shaped_at).map(|acked| acked.min(self.changed_before))
    }

    /// Writes the body of an item with all that changed after `baseline`. Without a baseline, it writes all
    /// that differs from the class.
    pub fn write(
        &self,
        out: &mut Vec<u8>,
        world: &World,
        baseline: Option<u64>,
        numbers: &FieldNumbers,
    ) -> ItemKind {
        let schema = world.schema();
        let has_only_moved = baseline.filter(|&baseline| self.entries_changed_at <= baseline);
        if let Some(item) = baseline.and_then(|baseline| self.write_delta(out, baseline)) {
            return item;
        }
        let is_changed = |change: &FieldChange| {
            baseline.map_or(!change.is_class_default, |baseline| change.changed_at > baseline)
        };
        let changes = if has_only_moved.is_some() { &[] } else { &self.changes[..] };
        let mut entries = changes
            .iter()
            .zip(&self.entries)
            .filter(|(change, _)| is_changed(change))
            .map(|(_, entry)| entry)
            .peekable();
        let key = self.motion.as_ref().map(Motion::key).filter(|key| baseline.is_none_or(|at| key.tick > at));

        let position = self.position.filter(|exact| is_changed(&exact.change));
        if baseline.is_none() {
            out.uint(self.shape.class.0.into());
            write_entity(out, self.shape.owner);
            let class_components =
                schema.class(self.shape.class).components().intersection(self.viewer.allowed(world));
            let toggled = class_components.toggled(self.shape.components);
            let has_fields = key.is_some() || position.is_some() || entries.peek().is_some();
            let flags = u64::from(has_fields) << 1 | u64::from(self.viewer == ViewerKind::Owner);
            out.uint((toggled.len() as u64) << 2 | flags);
            out.extend(toggled.iter().map(|component| component.0));
        }
        if let Some(key) = key {
            out.uint(numbers.tag(POSITION) | FieldNumbers::KEY | u64::from(entries.peek().is_some()));
            key.write(out, world.tick);
        }
        if let Some(exact) = position {
            out.uint(numbers.tag(POSITION) | u64::from(entries.peek().is_some()));
            write_vec2(out, exact.value);
        }
        while let Some(entry) = entries.next() {
            out.uint(numbers.tag(entry.field) | u64::from(entries.peek().is_some()));
            entry.write(out, world, baseline);
        }
        if baseline.is_some() { ItemKind::Update } else { ItemKind::Appear }
    }

    /// Writes the changes as low bits, if they are all of the kinds that allow it.
    fn write_delta(&self, out: &mut Vec<u8>, baseline: u64) -> Option<ItemKind> {
        let motion = self.motion.as_ref()?;
        if self.entries_changed_at <= baseline {
            let moved = motion.moved_since(baseline)?;
            let delta = PositionDelta::that_fits(moved)?;
            delta.write(out, moved);
            return Some(delta.item);
        }
        let body = self.body.as_ref()?;
        let mut changed =
            self.changes.iter().zip(&self.entries).filter(|(change, _)| change.changed_at > baseline);
        changed
            .all(|(_, entry)| is_body_field(entry.field))
            .then(|| body.delta(motion, baseline))??
            .write(out);
        Some(ItemKind::BodyDelta)
    }
}

impl FieldChange {
    fn of(world: &World, slot: Slot, field: FieldId, value: &Value) -> Self {
        let initial = &world.schema().initial(world.class(slot), field.component)[usize::from(field.index)];
        let has_class_values = !world.schema().class(world.class(slot)).is_secret;
        Self { changed_at: world.tick, is_class_default: has_class_values && value == initial }
    }
}

impl FieldRecord {
    /// Takes the field's current value, and returns whether that is a change.
    #[inline]
    fn update(&mut self, world: &World, value: Value, shaped_at: u64) -> bool {
        if value == self.value {
            // An equal list that was built anew shares nothing with the old one, and would be read again each time.
            self.value = value;
            return false;
        }
        match (&world.schema().field(self.field).ty, &self.value, &value) {
            (Type::Array(_), Value::Items(old), Value::Items(new)) => {
                self.elements_changed_at.resize(new.len(), shaped_at);
                for (at, changed_at) in self.elements_changed_at.iter_mut().enumerate() {
                    if old.get(at) != new.get(at) {
                        *changed_at = world.tick;
                    }
                }
            }
            (ty, old, new) if ty.is_container() => {
                self.patches.get_or_insert_default().push(world.tick, ty, &ty.diff(old, new), new);
            }
            _ => {}
        }
        self.value = value;
        true
    }

    fn write(&self, out: &mut Vec<u8>, world: &World, baseline: Option<u64>) {
        let (element, items) = match (&world.schema().field(self.field).ty, &self.value) {
            (Type::Array(element), Value::Items(items)) => (element, items),
            (ty, value) if ty.is_container() => {
                return patches::write_update(out, ty, value, self.patches.as_deref(), baseline, world.tick);
            }
            (ty, value) => return write_value(out, ty, value),
        };
        let is_news = |&at: &usize| baseline.is_none_or(|baseline| self.elements_changed_at[at] > baseline);
        arrays::write_update(out, element, items, &Vec::from_iter((0..items.len()).filter(is_news)));
    }
}
