//! The sides that a rule can run on, and which fields each may use.

use crate::{ComponentId, Fault, FieldId, Query, Schema, SeenBy};

/// The variants are in the order in which their rules run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Shared,
    Server,
    Client,
    /// The rules of the hub, which is a room with no players.
    Hub,
}

impl Side {
    pub fn folder(self) -> &'static str {
        match self {
            Self::Shared => "shared",
            Self::Server => "server",
            Self::Client => "client",
            Self::Hub => "hub",
        }
    }

    #[inline]
    fn sees(self, seen_by: SeenBy) -> bool {
        match seen_by {
            SeenBy::All | SeenBy::Owner => true,
            SeenBy::Server => matches!(self, Self::Server | Self::Hub),
            SeenBy::Client => self == Self::Client,
        }
    }

    #[cold]
    fn cannot_use(self, name: &str, seen_by: SeenBy) -> Fault {
        let why = if seen_by == SeenBy::Client { "client only" } else { "seen by the server only" };
        Fault::new(format!("{name} is {why}, so {}/ cannot use it", self.folder()))
    }

    pub fn require_client(self, what: &str) -> Result<(), Fault> {
        if self == Self::Client { Ok(()) } else { Err(self.cannot_use(what, SeenBy::Client)) }
    }

    #[inline]
    pub fn check_component(self, schema: &Schema, id: ComponentId) -> Result<(), Fault> {
        let component = schema.component(id);
        if self.sees(component.seen_by) {
            Ok(())
        } else {
            Err(self.cannot_use(&component.name, component.seen_by))
        }
    }

    #[inline]
    pub fn check_field(self, schema: &Schema, id: FieldId) -> Result<(), Fault> {
        let seen_by = schema.field(id).seen_by;
        if self.sees(seen_by) { Ok(()) } else { Err(self.cannot_use(&schema.field_name(id), seen_by)) }
    }

    #[inline]
    pub fn check_write(self, schema: &Schema, id: FieldId) -> Result<(), Fault> {
        self.check_field(schema, id)?;
        let field = schema.field(id);
        if field.readonly {
            return Err(Fault::new(format!("{} is read-only", schema.field_name(id))));
        }
        if field.is_game_wide && self != Self::Hub {
            return Err(Fault::new(format!(
                "{} is game-wide, so only hub/ can change it; post a message",
                schema.field_name(id)
            )));
        }
        Ok(())
    }

    pub fn check_query(self, schema: &Schema, query: &Query) -> Result<(), Fault> {
        for component in query.with.union(query.without).iter() {
            self.check_component(schema, component)?;
        }
        Ok(())
    }
}
