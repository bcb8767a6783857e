//! One entity as one kind of viewer was last told it, with the tick at which each part changed.

use gaggle_world::builtin::POSITION;
use gaggle_world::{ClassId, ComponentSet, EntityId, FieldId, Schema, Slot, Type, Value, World};

use super::format::{FieldNumbers, Item};
use super::motion::Motion;
use crate::Sight;
use crate::values::{write_entity, write_value};
use crate::wire::Write;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Shape {
    class: ClassId,
    owner: Option<EntityId>,
    components: ComponentSet,
}

impl Shape {
    fn of(world: &World, slot: Slot, sight: Sight) -> Self {
        Self { class: world.class(slot), owner: world.owner(slot), components: sight.components(world, slot) }
    }
}

struct Entry {
    field: FieldId,
    value: Value,
    changed_at: u64,
    /// For a list, when each element changed.
    elements_changed_at: Vec<u64>,
}

pub(super) struct Record {
    sight: Sight,
    shape: Shape,
    shaped_at: u64,
    pub changed_at: u64,
    pub is_exact: bool,
    /// The position, unless it is exact and so among the entries.
    pub motion: Option<Motion>,
    entries: Vec<Entry>,
}

impl Record {
    pub fn new(world: &World, slot: Slot, sight: Sight) -> Self {
        let (tick, is_exact) = (world.tick, sight.is_exact(world, slot));
        let motion = world.position(slot).filter(|_| !is_exact).map(|position| Motion::new(tick, position));
        let fields = sight.fields(world, slot).filter(|&field| is_exact || field != POSITION);
        let entries = fields.filter_map(|field| {
            let value = world.value(slot, field)?;
            Some(Entry { field, value, changed_at: tick, elements_changed_at: Vec::new() })
        });
        let (shape, entries) = (Shape::of(world, slot, sight), entries.collect());
        Self { sight, shape, shaped_at: tick, changed_at: tick, is_exact, motion, entries }
    }

    /// Catches up with all but the movement key.
    pub fn refresh(&mut self, world: &World, slot: Slot) {
        if world.reshaped().contains(slot) && self.shape != Shape::of(world, slot, self.sight) {
            let (motion, renewed) = (self.motion, Self::new(world, slot, self.sight));
            *self = Self { motion: renewed.motion.map(|fresh| motion.unwrap_or(fresh)), ..renewed };
            return;
        }
        for entry in &mut self.entries {
            let value = world.value(slot, entry.field).expect("the shape is unchanged");
            if value == entry.value {
                continue;
            }
            if let (Value::Items(old), Value::Items(new)) = (&entry.value, &value) {
                entry.elements_changed_at.resize(new.len(), self.shaped_at);
                for (at, changed_at) in entry.elements_changed_at.iter_mut().enumerate() {
                    if old.get(at) != new.get(at) {
                        *changed_at = world.tick;
                    }
                }
            }
            (entry.value, entry.changed_at, self.changed_at) = (value, world.tick, world.tick);
        }
    }

    /// The latest tick that gives the same item as `acked` does. Viewers that agree on it share bytes.
    pub fn baseline(&self, acked: Option<u64>) -> Option<u64> {
        let acked = acked.filter(|&acked| acked >= self.shaped_at)?;
        let has_lists = self.entries.iter().any(|entry| !entry.elements_changed_at.is_empty());
        let changes =
            self.entries.iter().map(|entry| entry.changed_at).chain(self.motion.map(|m| m.key.tick));
        Some(if has_lists {
            acked
        } else {
            changes.filter(|&at| at <= acked).max().unwrap_or(self.shaped_at)
        })
    }

    /// Writes all that changed after `baseline`, or with none, all that differs from the class.
    pub fn write(
        &self,
        out: &mut Vec<u8>,
        world: &World,
        id: EntityId,
        baseline: Option<u64>,
        numbers: &FieldNumbers,
    ) {
        let schema = world.schema();
        let is_news = |entry: &&Entry| match baseline {
            Some(baseline) => entry.changed_at > baseline,
            None => {
                entry.value
                    != schema.initial(self.shape.class, entry.field.component)[usize::from(entry.field.index)]
            }
        };
        let mut entries = self.entries.iter().filter(is_news).peekable();
        let key = self.motion.map(|motion| motion.key).filter(|key| baseline.is_none_or(|at| key.tick > at));

        if baseline.is_some() {
            Item::Update.write(out, id);
        } else {
            let has_fields = key.is_some() || entries.peek().is_some();
            if has_fields { Item::Appear } else { Item::AppearAsClass }.write(out, id);
            out.uint(self.shape.class.0.into());
            write_entity(out, self.shape.owner);
            let usual = schema.class(self.shape.class).components().intersection(self.sight.allowed(world));
            let toggled = usual.toggled(self.shape.components);
            out.uint((toggled.len() as u64) << 1 | u64::from(self.sight == Sight::Owner));
            out.extend(toggled.iter().map(|component| component.0));
        }
        if let Some(key) = key {
            out.uint(numbers.tag(POSITION) | FieldNumbers::KEY | u64::from(entries.peek().is_some()));
            key.write(out, world.tick);
        }
        while let Some(entry) = entries.next() {
            out.uint(numbers.tag(entry.field) | u64::from(entries.peek().is_some()));
            entry.write(out, schema, baseline);
        }
    }
}

impl Entry {
    /// A list is its length and a count, then that many elements, each after the number skipped before it.
    fn write(&self, out: &mut Vec<u8>, schema: &Schema, baseline: Option<u64>) {
        let ty = &schema.field(self.field).ty;
        let (Type::List(element), Value::Items(items)) = (ty, &self.value) else {
            return write_value(out, ty, &self.value);
        };
        let is_news = |&at: &usize| baseline.is_none_or(|baseline| self.elements_changed_at[at] > baseline);
        out.uint(items.len() as u64);
        out.uint((0..items.len()).filter(is_news).count() as u64);
        let mut next = 0;
        for at in (0..items.len()).filter(is_news) {
            out.uint((at - next) as u64);
            write_value(out, element, &items[at]);
            next = at + 1;
        }
    }
}
