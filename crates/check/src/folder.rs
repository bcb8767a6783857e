//! The four folders of scripts, each of which has its own types.

use gaggle_world::{ComponentId, Fault, FieldId, Schema, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folder {
    Rules(Side),
    /// A test reaches the server's world and the clients', and so sees every field.
    Tests,
}

impl Folder {
    pub const SHARED: Self = Self::Rules(Side::Shared);
    pub const SERVER: Self = Self::Rules(Side::Server);
    pub const CLIENT: Self = Self::Rules(Side::Client);
    pub const ALL: [Self; 4] = [Self::SHARED, Self::SERVER, Self::CLIENT, Self::Tests];

    pub fn of(path: &str) -> Option<Self> {
        let (name, _) = path.split_once('/')?;
        Self::ALL.into_iter().find(|folder| folder.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Rules(side) => side.folder(),
            Self::Tests => "tests",
        }
    }

    /// Whether its rules are undone, predicted and replayed.
    pub fn is_simulation(self) -> bool {
        matches!(self, Self::SHARED | Self::SERVER)
    }

    pub fn check_component(self, schema: &Schema, id: ComponentId) -> Result<(), Fault> {
        match self {
            Self::Rules(side) => side.check_component(schema, id),
            Self::Tests => Ok(()),
        }
    }

    pub fn check_field(self, schema: &Schema, id: FieldId) -> Result<(), Fault> {
        match self {
            Self::Rules(side) => side.check_field(schema, id),
            Self::Tests => Ok(()),
        }
    }
}
