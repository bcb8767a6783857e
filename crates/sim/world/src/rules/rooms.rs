//! Requests from a rule to the server: saving, refusing new players, and sending a player to another room.

use super::{Call, Side};
use crate::builtin::{ASK_SAVE, BOT, FIRST_ROOM, MAX_ROOM_CHARS, ROOM_REFUSAL, SEND_TO};
use crate::{EntityId, Event, Fault, Scene, Schema, Slot, cost, limits};

const DEFAULT_REFUSAL: &str = "the game has already started; ask its host to let you in";

impl Call<'_> {
    /// Asks for a checkpoint after this tick, and for a `Saved` event once it is durable.
    pub fn save(&mut self, name: &str, entity: Option<EntityId>) -> Result<(), Fault> {
        if !matches!(self.state.side, Side::Server | Side::Hub) {
            return Err(Fault::new("only server/ can ask for a save"));
        }
        if self.world.saves_waiting >= limits::SAVES_WAITING {
            let max = limits::SAVES_WAITING;
            return Err(Fault::new(format!(
                "{max} calls of world.save are waiting for a checkpoint already"
            )));
        }
        let fields = self.admit_fields(ASK_SAVE, vec![name.into(), entity.into()])?;
        self.world.raise(Event::new(ASK_SAVE, fields));
        Ok(())
    }

    /// Turns away the players who are new to the room, until [`Call::allow_joins`]. An empty reason gives the default one.
    pub fn refuse_joins(&mut self, reason: &str) -> Result<(), Fault> {
        self.set_refusal(if reason.trim().is_empty() { DEFAULT_REFUSAL } else { reason })
    }

    pub fn allow_joins(&mut self) -> Result<(), Fault> {
        self.set_refusal("")
    }

    fn set_refusal(&mut self, reason: &str) -> Result<(), Fault> {
        if self.state.side != Side::Server {
            return Err(Fault::new("only server/ can refuse or allow joins"));
        }
        let reason = self.schema().field(ROOM_REFUSAL).admit(reason.into());
        let reason = reason.map_err(|why| Fault::new(format!("the reason {why}")))?;
        self.state.charge(cost::FIELD)?;
        self.charge_for_value(Slot::RESOURCES, ROOM_REFUSAL, reason.weight())?;
        self.world.store(Slot::RESOURCES, ROOM_REFUSAL, reason);
        Ok(())
    }

    /// Sends a player to another room at the end of this tick.
    pub fn send_to(&mut self, player: EntityId, room: &str) -> Result<(), Fault> {
        if self.state.side != Side::Server {
            return Err(Fault::new("only server/ can send a player to a room"));
        }
        self.require_player(player, "who is sent")?;
        if self.world.has(self.slot(player)?, BOT) {
            return Err(Fault::new("a bot cannot be sent to another room; check `Player.is_bot` first"));
        }
        let room = self.schema().normal_room_name(room)?;
        let fields = self.admit_fields(SEND_TO, vec![player.into(), room.as_str().into()])?;
        self.world.raise(Event::new(SEND_TO, fields));
        Ok(())
    }
}

impl Schema {
    /// Checks a room's name. A room code is case-insensitive, and its normal form is in lower case.
    pub fn normal_room_name(&self, room: &str) -> Result<String, Fault> {
        Ok(if self.scene_of_room(room)?.is_some() { room.to_owned() } else { room.to_ascii_lowercase() })
    }

    /// Returns the scene of a zone, which is a room named `SCENE` or `SCENE/ANYTHING`. Any other room gives
    /// `None`, and starts in the game's first scene.
    pub fn scene_of_room(&self, room: &str) -> Result<Option<&Scene>, Fault> {
        if !(1..=MAX_ROOM_CHARS).contains(&room.chars().count()) || room.contains(char::is_control) {
            return Err(Fault::new(format!(
                "a room's name has from 1 to {MAX_ROOM_CHARS} characters, and is one line"
            )));
        }
        let name = room.split('/').next().unwrap_or_default();
        match self.scenes().iter().find(|scene| scene.name == name) {
            _ if room == FIRST_ROOM => Ok(None),
            Some(scene) if scene.overlay.is_some() => {
                Err(Fault::new(format!("`{name}` is an overlay, which no room can start in")))
            }
            None if name != room => self.find_scene(name).map(Some),
            scene => Ok(scene),
        }
    }
}
