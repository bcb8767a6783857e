//! Emitting events and sending commands from a rule.

use std::sync::Arc;

use super::{Call, Side, cost};
use crate::builtin::KICK;
use crate::{Audience, EntityId, Event, EventId, Fault, Growth, Origin, Slot, Value, limits};

impl Call<'_> {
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
        if declared.can_be_posted() {
            let name = declared.name();
            return Err(Fault::new(format!("{name} is a message between rooms: use post.{name}")));
        }
        if declared.is_raised_by_engine {
            return Err(Fault::new(format!("only the engine raises {}", declared.name())));
        }
        if declared.audience == Audience::Engine {
            self.state.side.require_client(declared.name())?;
        }
        if to.is_some() && self.state.side == Side::Client {
            return Err(Fault::new("only the server can emit an event to players"));
        }
        let mut event = Event::new(kind, self.admit_fields(kind, fields)?);
        event.to = match (to, declared.audience) {
            (Some(mut players), _) => {
                players.retain(|&player| self.is_alive(player));
                for &player in &players {
                    self.require_player(player, "everyone in `to`")?;
                }
                Some(players)
            }
            // Look the owner up now, because the entity may be gone by the end of the tick.
            (None, Audience::Owner(about)) => {
                let about = event.entity(about.into()).and_then(|id| self.world.last_slot(id));
                Some(about.and_then(|slot| self.world.owner(slot)).into_iter().collect())
            }
            (None, _) => None,
        };
        event.origin = self.origin().map(|origin| Origin { serial: self.state.next_serial(), ..origin });
        self.world.raise(event);
        Ok(())
    }

    /// The entity that a `shared/` call runs for, directly or through `shared/` handlers.
    pub(super) fn origin(&self) -> Option<Origin> {
        match (self.state.side, self.event(), self.state.subject) {
            (Side::Shared, Some(event), _) => event.origin,
            (Side::Shared, None, Some((_, slot))) => Some(self.world.origin_of(slot, 0)),
            (Side::Shared, None, None) if self.schema().predicts_all() => {
                Some(self.world.origin_of(Slot::RESOURCES, 0))
            }
            _ => None,
        }
    }

    /// The events of a kind that this side handled in the last tick, in order.
    pub fn last_events(&self, kind: EventId) -> Result<Vec<Event>, Fault> {
        if self.state.side == Side::Shared {
            return Err(Fault::new(
                "a client cannot predict what the last tick's events were, so shared/ cannot scan them",
            ));
        }
        let events = &self.world.recent.last_tick;
        self.state.charge(cost::SEARCH + events.len() as i64)?;
        Ok(events.iter().filter(|event| event.kind == kind).cloned().collect())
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
        for value in fields.iter() {
            value.each_entity(&mut |id| names_local |= id.is_local());
        }
        if names_local {
            return Err(Fault::new(format!("{name} names a local entity, which the server does not have")));
        }
        if self.world.net.commands_waiting + self.world.events.len() >= limits::COMMANDS_WAITING {
            return Err(Fault::new(format!(
                "{} commands are waiting to be sent already",
                limits::COMMANDS_WAITING
            )));
        }
        self.world.raise(Event::new(kind, fields));
        Ok(())
    }

    /// Disconnects the player at the end of this tick. A ban also stops them from coming back.
    pub fn kick(&mut self, player: EntityId, reason: &str, bans: bool) -> Result<(), Fault> {
        if self.state.side != Side::Server {
            return Err(Fault::new("only server/ can kick or ban a player"));
        }
        self.require_player(player, "who is kicked")?;
        let fields = self.admit_fields(KICK, vec![player.into(), reason.into(), bans.into()])?;
        self.world.raise(Event::new(KICK, fields));
        Ok(())
    }

    pub(super) fn admit_fields(&self, kind: EventId, values: Vec<Value>) -> Result<Arc<[Value]>, Fault> {
        let declared = self.schema().event(kind);
        let name = declared.name();
        let fields = declared.fields();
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
        self.world.check_memory(weight, Growth::Transient)?;
        let admitted = fields.iter().zip(values).map(|(field, value)| {
            field.admit(value).map_err(|why| Fault::new(format!("{name}.{} {why}", field.name)))
        });
        admitted.collect()
    }
}
