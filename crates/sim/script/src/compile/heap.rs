//! The strings and tables of compiled code. The constants come first, and all the rest is freed after each call.

use std::sync::Arc;

use gaggle_world::{ChoiceKind, ComponentId, FieldId, Record, Schema, Type};
use rustc_hash::FxHashMap;

use super::value::{Kind, Val};

/// A call that needed more tables, or a longer one, does not keep their memory.
const KEPT_CAPACITY: usize = 1024;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Metatable {
    #[default]
    None,
    /// It has only `__eq`.
    Record,
    /// It may have anything, or the table has keys that are neither strings nor positions.
    Unknown,
}

#[derive(Default)]
pub(super) struct Table {
    /// It has no nil.
    pub list: Vec<Val>,
    /// Sorted by their keys, which are constant strings.
    pub fields: Vec<(usize, Val)>,
    pub is_frozen: bool,
    pub metatable: Metatable,
}

impl Table {
    #[inline]
    pub fn field(&self, key: usize) -> Option<Val> {
        let at = self.fields.binary_search_by_key(&key, |&(key, _)| key).ok()?;
        Some(self.fields[at].1)
    }

    pub fn set_field(&mut self, key: usize, value: Val) {
        match (self.fields.binary_search_by_key(&key, |&(key, _)| key), value.is_nil()) {
            (Ok(at), false) => self.fields[at].1 = value,
            (Ok(at), true) => _ = self.fields.remove(at),
            (Err(at), false) => self.fields.insert(at, (key, value)),
            (Err(_), true) => {}
        }
    }

    /// Its elements, if it has nothing else.
    #[inline]
    pub fn as_list(&self) -> Option<&[Val]> {
        (self.fields.is_empty() && self.metatable == Metatable::None).then_some(&self.list)
    }
}

pub(super) struct Heap {
    texts: Vec<Arc<str>>,
    constants_by_text: FxHashMap<Arc<str>, usize>,
    /// Those past `table_count` are empty, and kept for their capacity.
    pub tables: Vec<Table>,
    table_count: usize,
    constant_tables: usize,
    /// The component that each constant string names.
    components: Vec<Option<ComponentId>>,
    field_names: Vec<Vec<usize>>,
    /// The names in each of the schema's choices and records, by its address.
    names: FxHashMap<usize, Vec<usize>>,
    bytes: usize,
    max_bytes: usize,
}

impl Heap {
    pub fn new(schema: &Schema, max_bytes: usize) -> Self {
        let mut heap = Self {
            texts: Vec::new(),
            constants_by_text: FxHashMap::default(),
            tables: Vec::new(),
            table_count: 0,
            constant_tables: 0,
            components: Vec::new(),
            field_names: Vec::new(),
            names: FxHashMap::default(),
            bytes: 0,
            max_bytes,
        };
        for (_, component) in schema.components() {
            let name = heap.intern(&component.name);
            heap.components[name] = schema.find_component(&component.name).ok();
            let names = component.fields.iter().map(|field| heap.intern(&field.name)).collect();
            heap.field_names.push(names);
            component.fields.iter().for_each(|field| heap.intern_names(&field.ty));
        }
        schema.events().for_each(|(_, event)| heap.intern_record(&event.record));
        heap
    }

    /// Assets are left out, so that using one bails. The VM logs their problems.
    fn intern_names(&mut self, ty: &Type) {
        match ty {
            Type::Choice(choices)
                if choices.kind != ChoiceKind::Asset && self.names_in(&**choices).is_none() =>
            {
                let names = choices.names().map(|name| self.intern(name)).collect();
                self.names.insert(Arc::as_ptr(choices).addr(), names);
            }
            Type::Record(record) => self.intern_record(record),
            Type::Array(element) | Type::List(element) => self.intern_names(element),
            Type::Map(key, element) => [key, element].into_iter().for_each(|ty| self.intern_names(ty)),
            _ => {}
        }
    }

    fn intern_record(&mut self, record: &Record) {
        if self.names_in(record).is_none() {
            let names = record.fields.iter().map(|field| self.intern(&field.name)).collect();
            self.names.insert(std::ptr::from_ref(record).addr(), names);
            record.fields.iter().for_each(|field| self.intern_names(&field.ty));
        }
    }

    /// The constant strings that name a record's fields, or some choices.
    #[inline]
    pub fn names_in<T>(&self, owner: &T) -> Option<&[usize]> {
        self.names.get(&std::ptr::from_ref(owner).addr()).map(Vec::as_slice)
    }

    /// Adds a constant string. It is for the compiler only.
    pub fn intern(&mut self, text: &str) -> usize {
        if let Some(&index) = self.constants_by_text.get(text) {
            return index;
        }
        let text = Arc::<str>::from(text);
        self.constants_by_text.insert(text.clone(), self.texts.len());
        self.texts.push(text);
        self.components.push(None);
        self.texts.len() - 1
    }

    /// Makes all the tables so far constants. It is for the compiler only.
    pub fn keep_tables(&mut self) {
        self.constant_tables = self.table_count;
        self.bytes = 0;
    }

    #[inline]
    pub fn text(&self, value: Val) -> Option<&Arc<str>> {
        self.texts.get(value.text()?)
    }

    /// The constant that equals this string, if there is one.
    #[inline]
    pub fn constant(&self, text: usize) -> Option<usize> {
        if self.is_constant(text) {
            Some(text)
        } else {
            self.constants_by_text.get(&self.texts[text]).copied()
        }
    }

    #[inline]
    pub fn is_constant(&self, text: usize) -> bool {
        text < self.components.len()
    }

    #[inline]
    pub fn component(&self, name: Val) -> Option<ComponentId> {
        self.components[self.constant(name.text()?)?]
    }

    #[inline]
    pub fn field(&self, component: ComponentId, name: Val) -> Option<FieldId> {
        let name = self.constant(name.text()?)?;
        let index = self.field_names[usize::from(component.0)].iter().position(|&field| field == name)?;
        Some(component.field(index as u8))
    }

    #[inline]
    pub fn table(&self, value: Val) -> Option<&Table> {
        self.tables.get(value.table()?)
    }

    /// Counts an allocation, and fails past the limit.
    #[inline]
    pub fn grow(&mut self, bytes: usize) -> Option<()> {
        self.bytes += bytes;
        (self.bytes <= self.max_bytes).then_some(())
    }

    #[inline]
    pub fn add_text(&mut self, text: Arc<str>) -> Val {
        self.texts.push(text);
        Val::in_heap(Kind::Text, self.texts.len() - 1)
    }

    #[inline]
    pub fn add_table(&mut self) -> usize {
        if self.table_count == self.tables.len() {
            self.tables.push(Table::default());
        }
        self.table_count += 1;
        self.table_count - 1
    }

    /// Frees all but the constants.
    #[inline]
    pub fn clear(&mut self) {
        if self.bytes > 0 {
            self.free();
        }
    }

    fn free(&mut self) {
        self.texts.truncate(self.components.len());
        self.texts.shrink_to(self.components.len() + KEPT_CAPACITY);
        self.tables.truncate(self.constant_tables + KEPT_CAPACITY);
        let used = self.table_count - self.constant_tables;
        for table in self.tables[self.constant_tables..].iter_mut().take(used) {
            table.list.clear();
            table.list.shrink_to(KEPT_CAPACITY);
            table.fields.clear();
            table.fields.shrink_to(KEPT_CAPACITY);
            table.is_frozen = false;
            table.metatable = Metatable::None;
        }
        self.table_count = self.constant_tables;
        self.bytes = 0;
    }
}
