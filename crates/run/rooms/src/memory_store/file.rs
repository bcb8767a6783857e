//! The saves as a file that a player can keep, in the format of `gaggle saves export`.

use gaggle_saves::SavePlan;
use gaggle_world::builtin::FIRST_ROOM;
use serde_json::{Value as Json, json};

use super::MemoryStore;
use super::entries::{CAME_FROM, Entries, FIRST_PLAYER, NAME, PLAYER, ROOM, SHAPE, player_in};
use super::state::StoreState;

const FILE_FORMAT: u64 = 2;
const NO_SAVE: &str = "it is not a save";

impl MemoryStore {
    /// Turns what [`MemoryStore::open`] takes into a file, whether or not it fits the game. `game` is the name that the
    /// saves are stored under.
    pub fn export(json: &str, game: &str) -> Result<String, String> {
        let mut state = StoreState { entries: Entries::read(json)?, ..StoreState::default() };
        state.index_entries(&str::to_owned)?;
        let StoreState { entries, inboxes, .. } = state;
        let shape = entries.all.get(SHAPE).map(|shape| &**shape);
        let mut file =
            json!({ "format": FILE_FORMAT, "game": game, "shape": shape, "rooms": {}, "players": {} });
        for (key, text) in &entries.all {
            // What is damaged stays a string, so that it can be repaired.
            let data = || serde_json::from_slice(text.as_bytes()).unwrap_or_else(|_| Json::from(&**text));
            if let Some((room, part)) = key.split_once('\n') {
                file["rooms"][room][part] = data();
            } else if let Some(id) = player_in(key, PLAYER) {
                let own = |kind, default| entries.of_player(kind, id).map_or(default, |text| &**text);
                file["players"][id] = json!({
                    "name": own(NAME, ""),
                    "room": own(ROOM, FIRST_ROOM),
                    "came_from": own(CAME_FROM, ""),
                    "data": data(),
                });
            }
        }
        for (key, list) in [("messages", json!(inboxes.messages())), ("bans", json!(inboxes.bans()))] {
            if list[0].is_object() {
                file[key] = list;
            }
        }
        Ok(file.to_string())
    }

    /// Turns such a file into what [`MemoryStore::open`] takes. It fails unless the file is this game's and all of it fits.
    pub fn import(file: &str, game: &str, plan: &SavePlan) -> Result<String, String> {
        let file: Json = serde_json::from_slice(file.as_bytes()).map_err(|_| NO_SAVE)?;
        if !(1..=FILE_FORMAT).contains(&file["format"].as_u64().ok_or(NO_SAVE)?) {
            return Err("it needs a newer Gaggle".into());
        }
        if file["game"].as_str().is_some_and(|other| other != game) {
            return Err("it is another game's save".into());
        }
        let rooms = file["rooms"].as_object().ok_or(NO_SAVE)?;
        let players = file["players"].as_object().ok_or(NO_SAVE)?;
        if rooms.keys().chain(players.keys()).any(|name| name.contains('\n')) {
            return Err(NO_SAVE.into());
        }
        if rooms.is_empty() && players.is_empty() && file["messages"].is_null() && file["bans"].is_null() {
            return Err("it is empty".into());
        }

        let mut entries = Entries::read("{}")?;
        let text_of = |data: &Json| data.as_str().map_or_else(|| data.to_string().into(), Into::into);
        entries.set(SHAPE.into(), file["shape"].as_str().map(Into::into));
        for (room, parts) in rooms {
            for (part, data) in parts.as_object().ok_or(NO_SAVE)? {
                entries.set_part(room, part, Some(text_of(data)));
            }
        }
        for (id, player) in players {
            entries.set_for_player(PLAYER, id, Some(text_of(&player["data"])));
            for (kind, field) in [(NAME, "name"), (ROOM, "room"), (CAME_FROM, "came_from")] {
                let text = player[field].as_str().filter(|text| !text.is_empty());
                // Only the first player may go without a name, and be given one later.
                let fallback = (kind == NAME && id != FIRST_PLAYER).then_some(id.as_str());
                entries.set_for_player(kind, id, text.or(fallback).map(Into::into));
            }
        }
        entries.verify(plan)?;
        let mut state = StoreState { entries, ..StoreState::default() };
        let list = |key: &str| file[key].as_array().into_iter().flatten().map(Json::to_string);
        for message in list("messages") {
            state.add_message(serde_json::from_slice(message.as_bytes()).map_err(|_| NO_SAVE)?);
        }
        for ban in list("bans") {
            state.add_ban(serde_json::from_slice(ban.as_bytes()).map_err(|_| NO_SAVE)?);
        }
        Ok(state.entries.to_json())
    }
}
