//! Converts field values between compiled code and the world, as `values.rs` does for the VM.

use gaggle_world::{Color, EntityId, FieldId, Record, Type, TypedValue, Value, cost, limits};

use super::frame::Frame;
use super::heap::Metatable;
use super::value::{Kind, Val};

impl Frame<'_> {
    #[inline(always)]
    pub(super) fn read_field(&mut self, id: EntityId, field: FieldId) -> Option<Val> {
        let value = self.call.value(id, field).ok()?;
        self.import(&self.schema.field(field).ty, &value)
    }

    #[inline(always)]
    pub(super) fn write_field(&mut self, id: EntityId, field: FieldId, value: Val) -> Option<()> {
        let value = self.export(&self.schema.field(field).ty, value)?;
        self.call.set(id, field, value).ok()
    }

    #[inline(always)]
    pub(crate) fn import(&mut self, ty: &Type, value: &Value) -> Option<Val> {
        Some(match *value {
            Value::Bool(flag) => flag.into(),
            Value::Number(number) => number.into(),
            Value::Vec2(vector) => vector.into(),
            Value::Entity(id) => id.into(),
            _ => return self.import_allocated(ty, value),
        })
    }

    fn import_allocated(&mut self, ty: &Type, value: &Value) -> Option<Val> {
        if let Value::Text(text) = value {
            return self.new_text(text.clone());
        }
        match ty.view(value) {
            TypedValue::Color(color) => self.new_text(color.to_string().into()),
            TypedValue::Choice(choices, index) => {
                Some(Val::in_heap(Kind::Text, *self.heap.names_in(choices)?.get(index as usize)?))
            }
            TypedValue::Record(record, items) => {
                let table = self.import_record(record, items)?;
                self.heap.tables[table.table()?].metatable = Metatable::Record;
                Some(table)
            }
            TypedValue::List(element, items) => {
                let table = self.new_table(items.len())?;
                for item in items.iter() {
                    let item = self.import(element, item).filter(|item| !item.is_nil())?;
                    self.heap.tables[table].list.push(item);
                }
                self.heap.tables[table].is_frozen = true;
                Some(Val::in_heap(Kind::Table, table))
            }
            _ => None,
        }
    }

    /// A frozen table with no metatable, as an event is.
    pub(crate) fn import_record(&mut self, record: &Record, items: &[Value]) -> Option<Val> {
        let table = self.new_table(items.len())?;
        for (index, (field, item)) in record.fields.iter().zip(items).enumerate() {
            let item = self.import(&field.ty, item)?;
            let key = self.heap.names_in(record)?[index];
            self.heap.tables[table].set_field(key, item);
        }
        self.heap.tables[table].is_frozen = true;
        Some(Val::in_heap(Kind::Table, table))
    }

    #[inline(always)]
    pub(super) fn export(&self, ty: &Type, value: Val) -> Option<Value> {
        match (ty, value.kind) {
            (Type::Number(_), _) => value.number().map(Value::Number),
            (Type::Vec2, _) => value.vector().map(Value::Vec2),
            (Type::Bool, Kind::True | Kind::False) => Some(Value::Bool(value.is_truthy())),
            (Type::Entity, Kind::Nil | Kind::Entity) => Some(Value::Entity(value.entity())),
            _ => self.export_allocated(ty, value),
        }
    }

    fn export_allocated(&self, ty: &Type, value: Val) -> Option<Value> {
        match ty {
            Type::Text => {
                let text = self.heap.text(value)?;
                self.charge((text.len() / cost::BYTES_PER_STEP) as i64)?;
                Some(Value::Text(text.clone()))
            }
            Type::Color => Color::parse(self.heap.text(value)?).map(Value::Color),
            Type::Choice(choices) => {
                self.heap.names_in(&**choices)?;
                choices.find(self.heap.text(value)?).map(Value::Choice)
            }
            Type::Record(record) => Some(Value::Items(self.export_record(record, value)?.into())),
            Type::Array(element) | Type::List(element) => {
                let list = self.heap.table(value)?.as_list().filter(|list| list.len() <= limits::MAX_LEN)?;
                self.charge(list.len() as i64)?;
                let items =
                    list.iter().map(|&item| self.export(element, item)).collect::<Option<Vec<_>>>()?;
                (items.iter().map(Value::weight).sum::<usize>() <= limits::VALUE_BYTES)
                    .then(|| ty.list_of(items))
            }
            _ => None,
        }
    }

    /// Fields that are left out take their defaults.
    pub(super) fn export_record(&self, record: &Record, value: Val) -> Option<Vec<Value>> {
        let table = self.heap.table(value)?;
        let mut unread = table.fields.len() + table.list.len();
        let mut values = Vec::with_capacity(record.fields.len());
        for (field, &key) in record.fields.iter().zip(self.heap.names_in(record)?) {
            values.push(match table.field(key) {
                Some(item) => {
                    unread -= 1;
                    self.export(&field.ty, item)?
                }
                None => {
                    self.charge((field.default.weight() / cost::BYTES_PER_STEP) as i64)?;
                    field.default.clone()
                }
            });
        }
        (unread == 0 && table.metatable != Metatable::Unknown).then_some(values)
    }
}
