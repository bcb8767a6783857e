//! Reads a store in memory for a backup, and fills a new one from a backup.

use std::sync::Arc;

use gaggle_store_api::{PlayerRecord, StoreContents, StoredPart, StoredPlayer};

use super::MemoryStore;
use super::entries::{CAME_FROM, NAME, PLAYER, ROOM, player_in};
use super::state::StoreState;
use crate::backup::RestoredRoom;

/// Beyond this many, absent players keep their saves and their rooms, but not the code that they last joined with.
const MAX_RECORDS: usize = 8192;

impl MemoryStore {
    /// The rooms and their players keep their fences. A player who is in two rooms is taken out of one's list.
    pub(crate) fn restored(contents: StoreContents, rooms: &mut [RestoredRoom], bans: &[String]) -> Self {
        let mut state = StoreState { bans: bans.to_vec(), ..StoreState::default() };
        for StoredPart { room, name, data } in contents.parts {
            state.entries.set_part(&room, &name, Some(data));
        }
        for player in contents.players {
            state.add_player(player);
        }
        contents.messages.into_iter().for_each(|message| state.add_message(message));
        contents.bans.into_iter().for_each(|ban| state.add_ban(ban));
        for room in rooms.iter_mut() {
            for action in std::mem::take(&mut room.players.actions) {
                state.carry_out(&room.name, action);
            }
            state.rooms.push((room.name.clone(), room.fence));
            state.last_fence = state.last_fence.max(room.fence);
            for (departure, saved) in std::mem::take(&mut room.players.unwritten) {
                // If the store has another fence for them, it has had this departure already.
                if let Some(saved) = saved.filter(|_| state.leased(&departure.id, departure.fence).is_some())
                {
                    state.save_player(&departure.id, departure.fence, saved.into());
                }
                state.release(&room.name, departure);
            }
        }
        for (_, record) in &mut state.players {
            // Until a room turns out to have them, a leased player counts as being on their way to it.
            record.is_sent |= record.room_fence != 0;
            record.room_fence = 0;
        }
        for RestoredRoom { name, fence: room_fence, players, .. } in rooms {
            players.leased.retain(|(id, fence)| state.claim(id, *fence, name, *room_fence));
        }
        Self(state.into())
    }
}

impl StoreState {
    pub(super) fn contents(&self) -> StoreContents {
        let (messages, bans) = (self.inboxes.messages(), self.inboxes.bans().to_vec());
        let mut contents = StoreContents { messages, bans, ..StoreContents::default() };
        let entries = &self.entries;
        for (key, text) in &entries.all {
            if let Some((room, name)) = key.split_once('\n') {
                contents.parts.push(StoredPart { room: room.into(), name: name.into(), data: text.clone() });
            }
            let unsaved = || player_in(key, ROOM).filter(|id| entries.of_player(PLAYER, id).is_none());
            let Some(id) = player_in(key, PLAYER).or_else(unsaved) else { continue };
            let own = |kind| entries.of_player(kind, id).map_or_else(String::new, |text| text.to_string());
            let record = self.players.iter().find(|(other, _)| other == id).map(|(_, record)| record.clone());
            contents.players.push(StoredPlayer {
                id: id.into(),
                name: own(NAME),
                record: PlayerRecord { room: own(ROOM), ..record.unwrap_or_default() },
                came_from: own(CAME_FROM),
                saved: entries.of_player(PLAYER, id).cloned(),
            });
        }
        contents
    }

    fn add_player(&mut self, StoredPlayer { id, name, record, came_from, saved }: StoredPlayer) {
        self.entries.set_for_player(PLAYER, &id, saved);
        for (kind, text) in [(NAME, &name), (ROOM, &record.room), (CAME_FROM, &came_from)] {
            self.entries.set_for_player(kind, &id, (!text.is_empty()).then(|| text.as_str().into()));
        }
        self.last_fence = self.last_fence.max(record.fence);
        let limit = match record.room_fence != 0 || record.is_sent {
            true => 2 * MAX_RECORDS,
            false if record.code.is_empty() => 0,
            false => MAX_RECORDS,
        };
        if self.players.len() < limit {
            self.players.push((id, record));
        }
    }

    /// Leases a player to the room whose backup has them. It fails if they have moved on since that room last answered,
    /// or if another room has them.
    fn claim(&mut self, id: &Arc<str>, fence: i64, room: &str, room_fence: i64) -> bool {
        if self.record(id).is_none() {
            self.players.push((id.to_string(), PlayerRecord::default()));
        }
        let is_free =
            |record: &&mut PlayerRecord| record.room_fence == 0 && [0, fence].contains(&record.fence);
        let Some(record) = self.record(id).filter(is_free) else { return false };
        record.room_fence = room_fence;
        record.fence = fence;
        record.is_sent = false;
        self.last_fence = self.last_fence.max(fence);
        self.entries.set_for_player(ROOM, id, Some(room.into()));
        true
    }
}
