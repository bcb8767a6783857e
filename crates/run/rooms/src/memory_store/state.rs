//! The leases of a store in memory, and what a checkpoint does to its entries.

use std::sync::Arc;

use gaggle_store_api::{
    Ban, Departure, Exit, Inbox, Journal, Leases, Login, OpenRoom, PlayerLease, PlayerRecord, RoomLease,
    SegmentedText, StoreError,
};

use super::entries::{CAME_FROM, Entries, PLAYER, ROOM, part_key, player_key};
use super::inboxes::Inboxes;

/// Only `entries` outlasts the process.
#[derive(Default)]
pub(super) struct StoreState {
    pub entries: Entries,
    pub inboxes: Inboxes,
    /// Whether changes have been taken from `entries`, and have not been confirmed as durable.
    pub is_writing: bool,
    /// The names and fences of the open rooms.
    pub rooms: Vec<(String, i64)>,
    /// The players who have joined since the store was opened, by their ids. Their rooms are in `entries`.
    pub players: Vec<(String, PlayerRecord)>,
    /// Ids and addresses.
    pub bans: Vec<String>,
    pub last_fence: i64,
}

impl StoreState {
    pub fn write(&mut self, journal: &mut Journal) -> Result<(), StoreError> {
        let batch = journal.since(journal.confirmed).ok_or(StoreError::Fenced)?;
        let has_lease = self.rooms.iter().any(|&(_, fence)| fence == journal.fence);
        if !has_lease || batch.players.iter().any(|(id, fence, _)| self.leased(id, *fence).is_none()) {
            return Err(StoreError::Fenced);
        }
        for (part, text) in batch.parts {
            self.entries.set_segmented(part_key(&journal.room, &part), text);
        }
        for (id, fence, text) in batch.players {
            self.save_player(&id, fence, text);
        }
        for departure in batch.departures {
            self.release(&journal.room, departure);
        }
        for action in batch.actions {
            self.carry_out(&journal.room, action);
        }
        journal.confirm(false);
        Ok(())
    }

    pub fn save_player(&mut self, id: &str, fence: i64, text: SegmentedText) {
        self.entries.set_segmented(player_key(PLAYER, id), Some(text));
        self.entries.set_for_player(CAME_FROM, id, None);
        if let Some(record) = self.leased(id, fence) {
            record.is_sent = false;
        }
    }

    pub fn close_room(&mut self, fence: i64) {
        self.rooms.retain(|&(_, other)| other != fence);
    }

    pub fn retire(&mut self) {
        self.rooms.clear();
        self.bans.clear();
    }

    pub fn release(&mut self, room: &str, Departure { id, fence, exit }: Departure) {
        let Some(record) = self.leased(&id, fence) else { return };
        record.room_fence = 0;
        record.fence = 0;
        match exit {
            Exit::Left => {}
            Exit::SentTo(destination) => {
                record.is_sent = true;
                return self.set_rooms(&id, Some(destination), Some(room.into()));
            }
            Exit::Kicked(banned) => {
                record.is_sent = false;
                self.bans.extend(banned);
                // With no room to return to, they start where a new player does.
                self.set_rooms(&id, None, Some(room.into()));
            }
        }
        // A player who has nothing saved leaves no trace.
        if self.entries.of_player(PLAYER, &id).is_none() {
            self.players.retain(|(other, _)| **other != *id);
            self.set_rooms(&id, None, None);
        }
    }

    fn set_rooms(&mut self, id: &str, room: Option<Arc<str>>, came_from: Option<Arc<str>>) {
        self.entries.set_for_player(ROOM, id, room);
        self.entries.set_for_player(CAME_FROM, id, came_from);
    }

    pub fn record(&mut self, id: &str) -> Option<&mut PlayerRecord> {
        self.players.iter_mut().find(|(other, _)| other == id).map(|(_, record)| record)
    }

    pub fn leased(&mut self, id: &str, fence: i64) -> Option<&mut PlayerRecord> {
        self.record(id).filter(|record| record.fence == fence)
    }

    fn next_fence(&mut self) -> i64 {
        self.last_fence += 1;
        self.last_fence
    }
}

impl Leases for StoreState {
    fn open_rooms(&mut self) -> Result<Vec<OpenRoom>, StoreError> {
        let mut rooms = Vec::new();
        for (name, fence) in &self.rooms {
            let players = self.players.iter().filter(|(_, record)| record.room_fence == *fence).count();
            rooms.push(OpenRoom { name: name.clone(), other_server: None, fence: *fence, players });
        }
        Ok(rooms)
    }

    fn player(&mut self, id: &str) -> Result<Option<PlayerRecord>, StoreError> {
        let record = self.record(id).cloned().unwrap_or_default();
        Ok(self.entries.of_player(ROOM, id).map(|room| PlayerRecord { room: room.to_string(), ..record }))
    }

    fn is_banned(&mut self, login: &Login) -> Result<bool, StoreError> {
        Ok(self.bans.contains(&login.id) || self.bans.contains(&login.address))
    }

    fn lasting_ban(&mut self, login: &Login) -> Result<Option<Ban>, StoreError> {
        Ok(self.inboxes.ban_of(login))
    }

    fn has_room(&mut self, room: &str) -> Result<bool, StoreError> {
        Ok(self.rooms.iter().any(|(name, _)| name == room)
            || !self.entries.parts_of(room).is_empty()
            || self.inboxes.has_messages(&Inbox::Room(room.into())))
    }

    fn lease_room(&mut self, room: &str) -> Result<RoomLease, StoreError> {
        let fence = self.next_fence();
        self.rooms.retain(|(name, _)| name != room);
        self.rooms.push((room.into(), fence));
        Ok(RoomLease { fence, parts: self.entries.parts_of(room) })
    }

    fn lease_player(
        &mut self,
        login: &Login,
        room: &str,
        room_fence: i64,
    ) -> Result<PlayerLease, StoreError> {
        let id = &login.id;
        let fence = self.next_fence();
        let record = PlayerRecord {
            code: login.code.clone(),
            credentials: login.credentials.clone(),
            room_fence,
            fence,
            is_sent: self.record(id).is_some_and(|record| record.is_sent),
            ..PlayerRecord::default()
        };
        self.players.retain(|(other, _)| other != id);
        self.players.push((id.clone(), record));

        let last_room = self.entries.of_player(CAME_FROM, id).or(self.entries.of_player(ROOM, id));
        let came_from = last_room.filter(|last| ***last != *room).cloned();
        self.set_rooms(id, Some(room.into()), came_from.clone());
        Ok(PlayerLease {
            fence,
            saved: self.entries.of_player(PLAYER, id).cloned(),
            came_from: came_from.as_deref().unwrap_or_default().into(),
        })
    }

    fn set_credentials(&mut self, login: &Login) -> Result<(), StoreError> {
        if let Some(record) = self.record(&login.id) {
            record.credentials.clone_from(&login.credentials);
        }
        Ok(())
    }
}
