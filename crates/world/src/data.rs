//! What a game's files hold beside the schema: constant tables and scenes.

use crate::{ClassId, Color, ComponentSet, FieldId, Value};

/// A value of a data table.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Constant>),
    /// Keys in the order in which they were written.
    Table(Vec<(String, Constant)>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    pub name: String,
    pub background: Color,
    pub entities: Vec<Placement>,
}

impl Scene {
    pub fn empty(name: &str) -> Self {
        Self { name: name.to_owned(), background: Color::BLACK, entities: Vec::new() }
    }
}

/// An entity placed in a scene: its class, and what it has that the class does not say.
#[derive(Clone, Debug, PartialEq)]
pub struct Placement {
    pub class: ClassId,
    /// Every component that the placement mentions, whether or not the class has it.
    pub components: ComponentSet,
    pub values: Vec<(FieldId, Value)>,
}
