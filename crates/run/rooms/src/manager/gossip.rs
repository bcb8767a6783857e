//! What the servers of a fleet tell each other between heartbeats: notices, lists of rooms and game-wide values.
//!
//! Any of it may be lost. Lists are repeated, and a server that has missed a change of the values asks for all of them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use gaggle_saves::SavePlan;
use gaggle_store_api::{HUB, StoreError};
use gaggle_world::{GameValues, RoomListing};
use serde::{Deserialize, Serialize};

use super::RoomManager;
use crate::connection::RoomConnection;
use crate::exchange::Notice;
use crate::executor::Task;

/// How often a server with nothing to send asks what has come, in a game that has messages and in any other.
const SHORT_INTERVAL: Duration = Duration::from_millis(20);
const LONG_INTERVAL: Duration = Duration::from_millis(250);
/// The least time between two lists of a server's rooms, and between two requests for all the values.
const LIST_INTERVAL: Duration = Duration::from_millis(100);
const REQUEST_INTERVAL: Duration = Duration::from_secs(1);
/// How often lists and the version of the values are repeated.
const REPEAT_INTERVAL: Duration = Duration::from_secs(1);
/// The most notices that wait while the store is down.
const MAX_OUTGOING: usize = 100_000;

/// The fence of the hub, and how many changes its server has sent.
type Version = (i64, u64);

#[derive(Serialize, Deserialize)]
enum Item {
    Notice(Notice),
    /// A server's id, and all its rooms.
    Rooms(u64, Vec<RoomListing>),
    /// Without a base, the changes are all the values.
    Values {
        base: Option<Version>,
        version: Version,
        changes: String,
    },
    WantsValues,
}

#[derive(Default)]
pub(super) struct Gossip {
    /// Tells this server's lists from the others'.
    id: Option<u64>,
    outgoing: Vec<Item>,
    exchange: Option<Task<Result<Vec<String>, StoreError>>>,
    next_exchange: Duration,
    next_repeat: Duration,
    own_rooms: Vec<RoomListing>,
    has_new_rooms: bool,
    next_list: Duration,
    /// Each other server's rooms, and when they came.
    other_rooms: BTreeMap<u64, (Duration, Vec<RoomListing>)>,
    /// The version of the values that this server has.
    version: Option<Version>,
    /// On the hub's server, the values of that version.
    sent_values: Option<GameValues>,
    next_request: Duration,
}

impl Gossip {
    pub fn send(&mut self, notice: Notice) {
        if self.outgoing.len() < MAX_OUTGOING {
            self.outgoing.push(Item::Notice(notice));
        }
    }

    pub fn listings(&self) -> impl Iterator<Item = &RoomListing> {
        self.other_rooms.values().flat_map(|(_, rooms)| rooms)
    }

    /// Whether another server has said that it has the room.
    pub fn lists(&self, room: &str) -> bool {
        self.listings().any(|listing| *listing.name == *room)
    }

    pub fn note_own_listings(&mut self, rooms: &[RoomListing]) {
        if self.id.is_some() && self.own_rooms != rooms {
            self.own_rooms = rooms.to_vec();
            self.has_new_rooms = true;
        }
    }

    pub fn forget_game_values(&mut self) {
        self.version = None;
        self.sent_values = None;
    }
}

impl<C: RoomConnection> RoomManager<C> {
    pub(super) fn gossip(&mut self, now: Duration) {
        // A browser is never in a fleet, and need not download this.
        let Some(timeout) = self.services.store.fleet_timeout().filter(|_| !cfg!(target_family = "wasm"))
        else {
            return;
        };
        if let Some(answer) = self.gossip.exchange.as_ref().and_then(Task::poll) {
            self.gossip.exchange = None;
            if let Err(cause) = &answer {
                self.note_store_result(Some(cause), now);
                self.gossip.next_exchange = now + LONG_INTERVAL;
            }
            // Those of a newer Gaggle may be unreadable.
            let batches =
                answer.into_iter().flatten().filter_map(|text| serde_json::from_str::<Vec<Item>>(&text).ok());
            for item in batches.flatten() {
                self.take_item(item, now);
            }
        }
        let count = self.gossip.other_rooms.len();
        self.gossip.other_rooms.retain(|_, (heard, _)| now < *heard + timeout.max(3 * REPEAT_INTERVAL));
        if self.gossip.other_rooms.len() != count {
            self.services.exchange.has_new_listings.store(true, Relaxed);
        }
        if self.gossip.exchange.is_none() {
            self.start_exchange(now);
        }
    }

    fn start_exchange(&mut self, now: Duration) {
        let repeats = now >= self.gossip.next_repeat;
        if repeats {
            self.gossip.next_repeat = now + REPEAT_INTERVAL;
        }
        // Before the notices, so that a room which hears from the hub sees the values that the hub had then.
        let mut items = Vec::from_iter(self.values_to_send(repeats));
        if self.gossip.id.is_none() {
            self.gossip.id = getrandom::u64().ok();
            self.gossip.own_rooms = self.own_listings();
        }
        let gossip = &mut self.gossip;
        if repeats || gossip.has_new_rooms && now >= gossip.next_list {
            items.push(Item::Rooms(gossip.id.unwrap_or_default(), gossip.own_rooms.clone()));
            gossip.has_new_rooms = false;
            gossip.next_list = now + LIST_INTERVAL;
        }
        items.append(&mut gossip.outgoing);
        if items.is_empty() && now < gossip.next_exchange {
            return;
        }
        gossip.next_exchange =
            now + if self.version.crosses_rooms() { SHORT_INTERVAL } else { LONG_INTERVAL };
        gossip.exchange = Some(self.services.with_store(move |store| {
            let text =
                (!items.is_empty()).then(|| serde_json::to_string(&items).expect("they are plain data"));
            store.exchange_notices(text.as_deref())
        }));
    }

    fn values_to_send(&mut self, repeats: bool) -> Option<Item> {
        let Some(fence) = self.room(HUB).map(|hub| hub.status.fence) else {
            self.gossip.sent_values = None;
            return None;
        };
        let (schema, values) = self.services.exchange.view().values.clone()?;
        let base = self.gossip.version.filter(|&(hub, _)| hub == fence);
        let sent = self.gossip.sent_values.replace(values.clone()).filter(|_| base.is_some());
        let is_unchanged = sent.as_ref().is_some_and(|sent| Arc::ptr_eq(sent, &values));
        if is_unchanged && !repeats {
            return None;
        }
        let version = (fence, base.map_or(0, |(_, count)| count) + 1);
        self.gossip.version = Some(version);
        let changes = SavePlan::write_changes(&schema, sent.as_deref(), &values);
        Some(Item::Values { base: base.filter(|_| sent.is_some()), version, changes })
    }

    fn take_item(&mut self, item: Item, now: Duration) {
        let has_hub = self.room(HUB).is_some();
        match item {
            Item::Notice(notice) => _ = self.announce(&notice, false),
            Item::Rooms(server, rooms) => {
                let old = self.gossip.other_rooms.insert(server, (now, rooms.clone()));
                if old.is_none_or(|(_, old)| old != rooms) {
                    self.services.exchange.has_new_listings.store(true, Relaxed);
                }
            }
            Item::WantsValues => self.gossip.sent_values = None,
            Item::Values { .. } if has_hub => {}
            Item::Values { base, version, changes } if base.is_none() || base == self.gossip.version => {
                self.gossip.version = Some(version);
                let schema = &self.version.schema;
                let old =
                    self.services.exchange.view().values.clone().filter(|(old, _)| Arc::ptr_eq(old, schema));
                let values =
                    SavePlan::apply_changes(schema, old.as_ref().map_or(&[], |(_, old)| old), &changes);
                self.services.exchange.view().values = Some((schema.clone(), values));
            }
            Item::Values { .. } if now >= self.gossip.next_request => {
                self.gossip.next_request = now + REQUEST_INTERVAL;
                self.gossip.outgoing.push(Item::WantsValues);
            }
            Item::Values { .. } => {}
        }
    }
}
