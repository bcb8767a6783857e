//! What a rule can read of the outside, and ask of it: the date, messages, other rooms, lasting bans and HTTP.

use std::sync::Arc;

use super::{Call, Side, cost};
use crate::builtin::{FIRST_ROOM, PLAYER_ID, ROOM_CREATED, ROOM_NAME};
use crate::http::{HttpRequest, HttpSettings, HttpText, http_limits};
use crate::{Address, EntityId, Event, EventId, Fault, Growth, Request, RoomListing, Slot, Value, limits};

/// The steps of a request, which costs far more outside the tick than an event does.
const REQUEST_STEPS: i64 = 10 * cost::EVENT;
/// What a request weighs beside its texts.
const REQUEST_BYTES: usize = 256;

impl Call<'_> {
    /// Milliseconds since 1970.
    pub fn utc_ms(&mut self, what: &str) -> Result<i64, Fault> {
        self.state.side.require_server(what)?;
        self.world.outside.has_read_date = true;
        Ok(self.world.outside.surroundings.utc_ms)
    }

    /// The open rooms of the whole game, sorted by name.
    pub fn rooms(&mut self, what: &str) -> Result<Arc<[RoomListing]>, Fault> {
        self.state.side.require_server(what)?;
        self.state.charge(cost::SEARCH)?;
        self.world.outside.has_read_rooms = true;
        Ok(self.world.outside.surroundings.rooms.clone())
    }

    /// Finds an open room. Any text may be asked for, such as a code that a player has typed.
    pub fn find_room(&mut self, name: &str) -> Result<Option<RoomListing>, Fault> {
        let rooms = self.rooms("world.find_room")?;
        let Ok(name) = self.schema().normal_room_name(name.trim()) else { return Ok(None) };
        Ok(rooms.binary_search_by(|room| (*room.name).cmp(&name)).ok().map(|at| rooms[at].clone()))
    }

    pub fn post(&mut self, kind: EventId, fields: Vec<Value>, to: Address) -> Result<(), Fault> {
        self.state.side.require_server("post")?;
        let declared = self.schema().event(kind);
        let name = declared.name().to_owned();
        if !declared.is_message() || declared.is_raised_by_engine {
            return Err(Fault::new(format!(
                "only a message can be posted, and {name} is not under [messages]"
            )));
        }
        let to = match to {
            Address::Hub if !self.world.outside.has_hub => {
                return Err(Fault::new(format!(
                    "{name} is posted to the hub, and the game has no script in hub/"
                )));
            }
            Address::Room(room) => Address::Room(self.schema().normal_room_name(&room)?),
            Address::Player(id) => Address::Player(check_player_id(&id)?),
            to => to,
        };
        let message = Event::new(kind, self.admit_fields(kind, fields)?);
        let bytes = message.fields.iter().map(Value::weight).sum();
        if bytes > limits::MESSAGE_BYTES {
            return Err(Fault::new(format!(
                "{name} is over a message's limit of {} bytes",
                limits::MESSAGE_BYTES
            )));
        }
        self.store_later(Request::Post { to, message }, bytes)
    }

    /// Asks for a new room with a code that is not in use. `RoomCreated` answers it.
    pub fn create_room(&mut self, name: &str, entity: Option<EntityId>) -> Result<(), Fault> {
        self.state.side.require_server("world.create_room")?;
        self.request(Request::CreateRoom { name: self.request_name(name)?, entity }, name.len())
    }

    /// Deletes a room's save, and sends its players to the first room. Without a name, it is this room.
    pub fn delete_room(&mut self, room: Option<&str>) -> Result<(), Fault> {
        self.state.side.require_server("world.delete_room")?;
        let own: Arc<str> = self.world.field(Slot::RESOURCES, ROOM_NAME).unwrap_or_default();
        if room.is_none() && self.world.outside.is_hub {
            return Err(Fault::new("the hub cannot be deleted"));
        }
        let room = self.schema().normal_room_name(room.unwrap_or(&own))?;
        if room == FIRST_ROOM {
            return Err(Fault::new(format!("the first room, `{FIRST_ROOM}`, cannot be deleted")));
        }
        self.store_later(Request::DeleteRoom(room), 0)
    }

    /// Sends all the players, or none of them if the room is locked or lacks space. Returns whether they are sent.
    pub fn send_party(&mut self, players: &[EntityId], room: &str) -> Result<bool, Fault> {
        let is_closed_to_them = |room: RoomListing| {
            room.is_locked || room.players as usize + players.len() > room.max_players as usize
        };
        if self.find_room(room)?.is_some_and(is_closed_to_them) {
            return Ok(false);
        }
        players.iter().try_for_each(|&player| self.send_to(player, room)).map(|()| true)
    }

    /// The persistent id of a player.
    pub fn player_id(&self, player: EntityId) -> Result<Arc<str>, Fault> {
        self.require_player(player, "the entity")?;
        self.get(player, PLAYER_ID)
    }

    /// Bans a player from every room, for this long or for ever.
    pub fn ban(&mut self, id: &str, reason: &str, ms: Option<f64>) -> Result<(), Fault> {
        let now = self.utc_ms("world.ban")?;
        let until_ms = match ms {
            None => i64::MAX,
            Some(ms) if ms > 0.0 => now.saturating_add(ms.ceil() as i64),
            Some(ms) => return Err(Fault::new(format!("a ban must last more than 0 ms, not {ms}"))),
        };
        let reason =
            reason.chars().filter(|letter| !letter.is_control()).take(limits::DEFAULT_MAX_LEN).collect();
        self.store_later(Request::Ban { player: check_player_id(id)?, reason, until_ms }, 0)
    }

    pub fn unban(&mut self, id: &str) -> Result<(), Fault> {
        self.state.side.require_server("world.unban")?;
        self.store_later(Request::Unban(check_player_id(id)?), 0)
    }

    /// `HttpAnswered` answers it.
    pub fn request_http(
        &mut self,
        name: &str,
        entity: Option<EntityId>,
        request: HttpRequest,
    ) -> Result<(), Fault> {
        self.state.side.require_server("http.request")?;
        let settings = self.schema().attached::<Arc<HttpSettings>>().cloned().unwrap_or_default();
        settings.check(&request).map_err(|why| Fault::new(format!("http.request: {why}")))?;
        let len = |text: &HttpText| match text {
            HttpText::Plain(text) | HttpText::Secret { prefix: text, .. } => text.len(),
        };
        let pairs = request.query.iter().chain(&request.headers).map(|(key, text)| key.len() + len(text));
        let body = request.body.as_ref().map_or(0, String::len);
        if body > http_limits::MAX_BODY_BYTES {
            return Err(Fault::new(format!(
                "http.request: a body has at most {} KiB",
                http_limits::MAX_BODY_BYTES >> 10
            )));
        }
        let bytes = len(&request.url) + pairs.sum::<usize>() + body;
        self.request(Request::Http { name: self.request_name(name)?, entity, request: request.into() }, bytes)
    }

    fn request_name(&self, name: &str) -> Result<Arc<str>, Fault> {
        let field = &self.schema().event(ROOM_CREATED).fields()[0];
        field.admit(name.into()).map(|_| name.into()).map_err(|why| Fault::new(format!("the name {why}")))
    }

    /// Makes a request that waits for the room's next checkpoint.
    fn store_later(&mut self, request: Request, bytes: usize) -> Result<(), Fault> {
        if self.world.outside.surroundings.is_outbox_full {
            return Err(Fault::new(
                "too many of this room's messages are waiting to be saved; is the database down?",
            ));
        }
        self.request(request, bytes)
    }

    fn request(&mut self, request: Request, bytes: usize) -> Result<(), Fault> {
        self.state.charge(REQUEST_STEPS + (bytes / cost::BYTES_PER_STEP) as i64)?;
        self.world.check_memory(REQUEST_BYTES + bytes, Growth::Transient)?;
        self.world.add_request(request, REQUEST_BYTES + bytes);
        Ok(())
    }
}

fn check_player_id(id: &str) -> Result<String, Fault> {
    let is_plain = id.chars().count() <= limits::DEFAULT_MAX_LEN && !id.contains(char::is_control);
    match id.split_once(':') {
        Some(("bot", _)) => {
            Err(Fault::new("a bot has no inbox, and cannot be banned; check `Player.is_bot` first"))
        }
        Some(_) if is_plain => Ok(id.into()),
        _ => {
            let shown = id[..id.floor_char_boundary(60)].escape_debug();
            Err(Fault::new(format!("\"{shown}\" is not a player's id; give the value of their `Player.id`")))
        }
    }
}

impl Side {
    /// Fails unless the rule runs only on the server.
    pub fn require_server(self, what: &str) -> Result<(), Fault> {
        match self {
            Self::Server | Self::Hub => Ok(()),
            _ => Err(Fault::new(format!(
                "{what} is for server/ and hub/, so {}/ cannot use it",
                self.folder()
            ))),
        }
    }
}
