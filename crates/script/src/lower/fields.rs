//! Reads and writes of fields. They make the checks of `Call`, and bail where it would fail.

use gaggle_world::{Color, ComponentId, Fault, FieldId, Type, Value};

use super::program::{Function, Op, Part, Reg, Stored};
use super::translator::{Translator, Unsupported, unsupported};
use super::value::Val;

fn or_refuse<T>(result: Result<T, Fault>) -> Result<T, Unsupported> {
    result.or_else(|fault| unsupported(format!("fails: {}", fault.message)))
}

impl Translator<'_, '_> {
    pub fn has(&mut self, name: &str) -> Result<(ComponentId, Reg), Unsupported> {
        let component = or_refuse(self.schema.find_component(name))?;
        or_refuse(self.side.check_component(self.schema, component))?;
        let has = match (self.query.with.contains(component), self.query.without.contains(component)) {
            (false, false) => self.code.push(Op::Has(component)),
            (is_required, _) => self.code.constant(is_required.into()),
        };
        Ok((component, has))
    }

    pub fn find_field(&self, component: ComponentId, name: &str) -> Result<FieldId, Unsupported> {
        let field = component.field(or_refuse(self.schema.component(component).find_field(name))?);
        or_refuse(self.side.check_field(self.schema, field))?;
        match &self.schema.field(field).ty {
            Type::Bool | Type::Number(_) | Type::Vec2 | Type::Color | Type::Choice(_) => Ok(field),
            ty => unsupported(format!("uses {}, which is {}", self.schema.field_name(field), ty.describe())),
        }
    }

    /// The field as it was before the call.
    pub fn load(&mut self, field: FieldId) -> Stored {
        self.load_with(field, Op::Field)
    }

    fn load_with(&mut self, field: FieldId, op: fn(FieldId, Part) -> Op) -> Stored {
        match self.schema.field(field).ty {
            Type::Number(_) => Stored::Number(self.code.push(op(field, Part::Number))),
            Type::Vec2 => Stored::Vec2([Part::X, Part::Y].map(|part| self.code.push(op(field, part)))),
            _ => Stored::Integer(self.code.push(op(field, Part::Integer))),
        }
    }

    pub fn read_own(&mut self, field: FieldId) -> Result<Val, Unsupported> {
        let stored = self.path.written.get(&field).copied().unwrap_or_else(|| self.load(field));
        self.read(field, stored)
    }

    pub fn read_resource(&mut self, field: FieldId) -> Result<Val, Unsupported> {
        let stored = self.load_with(field, Op::Resource);
        self.read(field, stored)
    }

    fn read(&mut self, field: FieldId, stored: Stored) -> Result<Val, Unsupported> {
        const MOST_CHOICES: usize = 1000;
        Ok(match (stored, &self.schema.field(field).ty) {
            (Stored::Number(number), _) => Val::Number(number),
            (Stored::Vec2([x, y]), _) => Val::Vector([x, y, self.code.constant(0.0)]),
            (Stored::Integer(flag), Type::Bool) => Val::Bool(flag),
            (Stored::Integer(choice), Type::Choice(choices)) if choices.names().len() <= MOST_CHOICES => {
                let strings = choices.names().map(|name| self.string(name)).collect();
                Val::Text(self.code.lookup(strings, choice))
            }
            _ => return unsupported(format!("reads {} as a string", self.schema.field_name(field))),
        })
    }

    pub fn write_own(&mut self, id: FieldId, value: Val) -> Result<(), Unsupported> {
        or_refuse(self.side.check_write(self.schema, id))?;
        let field = self.schema.field(id);
        let is_bounded = field.bounds.min.is_finite() || field.bounds.max.is_finite();
        let mut stored = match (&field.ty, value) {
            (Type::Bool, Val::Bool(flag)) => {
                self.path.written.insert(id, Stored::Integer(flag));
                return Ok(());
            }
            (Type::Number(_), Val::Number(number)) => Stored::Number(self.admit(id, number)),
            (Type::Vec2, Val::Vector([x, y, _])) if is_bounded => {
                Stored::Vec2([x, y].map(|axis| self.admit(id, axis)))
            }
            (Type::Vec2, Val::Vector([x, y, _])) => Stored::Vec2([x, y]),
            (Type::Color | Type::Choice(_), Val::Text(text)) => {
                let cell = |text: &String| match &field.ty {
                    Type::Choice(choices) => choices.find(text).map(u64::from),
                    _ => Color::parse(text).and_then(|color| Value::Color(color).cell()),
                };
                let cells =
                    self.strings.iter().map(|text| cell(text).map_or(f64::NAN, |cell| cell as f64)).collect();
                Stored::Integer(self.code.lookup(cells, text))
            }
            _ => {
                return unsupported(format!(
                    "may give {} a value of the wrong type",
                    self.schema.field_name(id)
                ));
            }
        };
        let is_refused = self.code.apply(Function::EitherNotFinite, stored.regs_mut());
        self.bail_if(is_refused);
        self.path.written.insert(id, stored);
        Ok(())
    }

    fn admit(&mut self, field: FieldId, number: Reg) -> Reg {
        self.code.push(Op::Admit { field, number, when: self.path.mask })
    }
}
