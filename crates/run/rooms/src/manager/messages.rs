//! Tells rooms of their messages, and opens the rooms that rules need: the hub, those that have messages, and new ones.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use gaggle_store_api::{HUB, Inbox, Leases, RoomLease, RoomStore, StoreError};
use gaggle_world::builtin::ROOM_CREATED;
use gaggle_world::{Draws, Event, RandomKey};

use super::RoomManager;
use crate::connection::RoomConnection;
use crate::exchange::{Notice, RoomOrder};
use crate::executor::Task;
use crate::room::{Occupancy, RoomCommand, RoomStatus};

/// How often the store is asked for messages of which no notice has come, such as those of a server that has crashed.
const SWEEP_INTERVAL: Duration = Duration::from_secs(1);
/// How long a room that could not start is left alone.
const FAILURE_PAUSE: Duration = Duration::from_secs(30);
/// Rules can open rooms until there are this many more than players may open, or than [`MIN_ROOMS`].
const EXTRA_ROOMS: usize = 64;
const MIN_ROOMS: usize = 256;
/// The most rooms that one transaction leases.
const LEASES_AT_ONCE: usize = 16;
const MAX_ORDERS: usize = 1024;
/// No vowels, so that a code spells no word, and no letters that look alike.
const CODE_LETTERS: &[u8] = b"bcdfghjkmnpqrstvwxz";
const CODE_LENGTH: usize = 5;

type Leased = Result<Vec<(String, RoomLease)>, StoreError>;

#[derive(Default)]
pub(super) struct Messaging {
    /// The rooms to open, unless another server has them.
    wanted: BTreeSet<String>,
    orders: VecDeque<RoomOrder>,
    /// The transaction that is leasing rooms, and the order that it is for.
    leasing: Option<(Task<Leased>, Option<RoomOrder>)>,
    codes_drawn: u64,
    sweep: Option<Task<Result<Vec<Inbox>, StoreError>>>,
    next_sweep: Duration,
    /// Whether the messages that were set aside have had another chance under this version of the game.
    pub has_retried: bool,
    /// The rooms that could not start, and when each may be tried again.
    failed: BTreeMap<String, Duration>,
}

impl Messaging {
    /// Players are not routed meanwhile, or each of the two could take the other's new lease.
    pub fn is_leasing(&self) -> bool {
        self.leasing.is_some()
    }

    pub fn note_end(&mut self, room: &RoomStatus, now: Duration) {
        // It has not read what came while it was closing.
        self.next_sweep = now;
        if room.has_failed.load(Relaxed) {
            self.failed.retain(|_, retry_at| *retry_at > now);
            self.failed.insert(room.name.clone(), now + FAILURE_PAUSE);
        }
    }

    pub fn note_new_version(&mut self) {
        self.has_retried = false;
        self.failed.clear();
    }
}

impl<C: RoomConnection> RoomManager<C> {
    pub(super) fn pass_messages(&mut self, now: Duration) {
        let mut notices = Vec::new();
        while let Some(notice) = self.services.exchange.notices.pop() {
            // Many rooms post to one inbox.
            if !matches!(notice, Notice::Mail(_)) || notices.last() != Some(&notice) {
                notices.push(notice);
            }
        }
        for notice in notices {
            if !self.announce(&notice, true) && self.services.is_in_fleet() {
                self.gossip.send(notice);
            }
        }
        while let Some(order) = self.services.exchange.orders.pop() {
            match self.messaging.orders.len() {
                MAX_ORDERS.. => answer(&order, Err("too many rooms are waiting to be created")),
                _ => self.messaging.orders.push_back(order),
            }
        }
        if self.version.crosses_rooms() && self.close_reason().is_none() {
            self.sweep(now);
        }
        self.lease_wanted_rooms(now);
    }

    pub(super) fn lease_wanted_rooms(&mut self, now: Duration) {
        if self.finish_leasing(now) && self.has_pending_connections() {
            return; // It is the players' turn.
        }
        if self.query.is_none() && !self.messaging.is_leasing() && !self.backups.holds_routing() {
            self.start_leasing(now);
            self.finish_leasing(now);
        }
    }

    /// Tells the rooms of this process. Returns whether no other server needs to hear it. A message's room is opened by the
    /// server from which it comes, which is this one if it `is_own`.
    pub(super) fn announce(&mut self, notice: &Notice, is_own: bool) -> bool {
        let Notice::Mail(inbox) = notice else {
            for room in self.rooms.iter().filter(|room| !room.is_hub()) {
                room.commands.push(RoomCommand::Notice(notice.clone()));
            }
            return false;
        };
        if let Some(room) = self.rooms.iter().find(|room| room.status.fence_of(inbox).is_some()) {
            room.commands.push(RoomCommand::Notice(notice.clone()));
            return true;
        }
        // The sweep looks after the hub.
        if let Inbox::Room(name) = inbox
            && is_own
            && name != HUB
            && !self.gossip.lists(name)
        {
            self.messaging.wanted.insert(name.clone());
        }
        false
    }

    fn sweep(&mut self, now: Duration) {
        if self.messaging.sweep.is_none() && now >= self.messaging.next_sweep {
            let retries = !std::mem::replace(&mut self.messaging.has_retried, true);
            self.messaging.next_sweep = now + SWEEP_INTERVAL;
            self.messaging.sweep = Some(self.services.with_store(move |store| {
                if retries {
                    store.retry_messages()?;
                }
                store.waiting_inboxes()
            }));
            if self.version.has_hub() {
                self.messaging.wanted.insert(HUB.into());
            }
        }
        let Some(answer) = self.messaging.sweep.as_ref().and_then(Task::poll) else { return };
        self.messaging.sweep = None;
        // A store that can be read may still refuse writes, so this does not show that it is back.
        if let Err(cause) = &answer {
            self.note_store_result(Some(cause), now);
        }
        for inbox in answer.unwrap_or_default() {
            // Another server's list of rooms outlasts a crash of that server.
            if let (false, Inbox::Room(name)) = (self.announce(&Notice::Mail(inbox.clone()), false), inbox) {
                self.messaging.wanted.insert(name);
            }
        }
    }

    fn start_leasing(&mut self, now: Duration) {
        let Messaging { wanted, orders, failed, .. } = &mut self.messaging;
        wanted.retain(|name| {
            self.rooms.iter().all(|room| room.status.name != *name)
                && failed.get(name).is_none_or(|&retry_at| now >= retry_at)
        });
        if wanted.is_empty() && orders.is_empty() {
            return;
        }
        if self.shutdown.is_some() || self.version.game.is_none() {
            wanted.clear();
            return orders.drain(..).for_each(|order| answer(&order, Err("this server opens no more rooms")));
        }
        let limit = self.policy.max_rooms.max(MIN_ROOMS).saturating_add(EXTRA_ROOMS);
        let space = limit.saturating_sub(self.rooms.len()).min(LEASES_AT_ONCE);
        if space == 0 && !wanted.contains(HUB) {
            return self.close_an_empty_room();
        }
        let order = orders.pop_front_if(|_| space > 0);
        let task = if order.is_some() {
            self.messaging.codes_drawn += 1;
            let key =
                self.version.game.as_ref().map(|game| game.key.derive("room codes")).unwrap_or_default();
            let serial = self.messaging.codes_drawn;
            let scenes = Vec::from_iter(self.version.schema.scenes().iter().map(|scene| scene.name.clone()));
            self.services
                .with_store(move |store| lease_with(store, &|leases| lease_new(leases, key, serial, &scenes)))
        } else {
            let hub = wanted.take(HUB);
            let names =
                Vec::from_iter(hub.into_iter().chain(std::iter::from_fn(|| wanted.pop_first()).take(space)));
            self.services.with_store(move |store| lease_with(store, &|leases| lease_free(leases, &names)))
        };
        self.messaging.leasing = Some((task, order));
    }

    /// Makes space at the limit of rooms. If none can close, messages wait and orders fail.
    fn close_an_empty_room(&mut self) {
        if self.rooms.iter().any(|room| room.occupancy() == Occupancy::Closing) {
            return;
        }
        let empty = self.rooms.iter().filter_map(|room| match room.occupancy() {
            Occupancy::EmptySince(since) => Some((since, room)),
            _ => None,
        });
        match empty.min_by_key(|&(since, _)| since) {
            Some((_, room)) => room.commands.push(RoomCommand::CloseIfEmpty),
            None => self
                .messaging
                .orders
                .drain(..)
                .for_each(|order| answer(&order, Err("the server can open no more rooms"))),
        }
    }

    /// Returns whether a transaction has finished.
    fn finish_leasing(&mut self, now: Duration) -> bool {
        let Some(leased) = self.messaging.leasing.as_ref().and_then(|(task, _)| task.poll()) else {
            return false;
        };
        let order = self.messaging.leasing.take().and_then(|(_, order)| order);
        self.note_store_result(leased.as_ref().err(), now);
        let mut created = None;
        for (name, lease) in leased.unwrap_or_default() {
            if self.shutdown.is_some() {
                self.services.release_room(name, lease.fence);
                continue;
            }
            let config = self.add_room(&name, lease);
            self.inline_rooms.extend((self.launcher)(config));
            created = Some(name);
        }
        if let Some(order) = order {
            // The answer's handler must find the room in the list.
            self.services.exchange.has_new_listings.store(true, Relaxed);
            self.update_listings();
            answer(&order, created.as_deref().ok_or("the room could not be opened; try again later"));
        }
        true
    }
}

fn answer(RoomOrder { asker, name, entity }: &RoomOrder, outcome: Result<&str, &str>) {
    let [room, error] = [outcome.ok(), outcome.err()].map(|text| text.unwrap_or_default().into());
    asker.answers.push(Event::new(ROOM_CREATED, [name.clone().into(), (*entity).into(), room, error]));
}

fn lease_with(store: &dyn RoomStore, work: &dyn Fn(&mut dyn Leases) -> Leased) -> Leased {
    let mut leased = Vec::new();
    store.with_leases(&mut |leases| work(leases).map(|rooms| leased = rooms))?;
    Ok(leased)
}

/// Leases those of the rooms that no other server has.
fn lease_free(leases: &mut dyn Leases, names: &[String]) -> Leased {
    let open = leases.open_rooms()?;
    let is_free =
        |name: &&String| !open.iter().any(|room| room.name == **name && room.other_server.is_some());
    names.iter().filter(is_free).map(|name| Ok((name.clone(), leases.lease_room(name)?))).collect()
}

/// Leases a room with a code that is not in use. Codes get longer if many are.
fn lease_new(leases: &mut dyn Leases, key: RandomKey, serial: u64, scenes: &[String]) -> Leased {
    const TRIES_FOR_EACH_LENGTH: usize = 4;
    let mut draws = Draws::new(key, serial, 0);
    for tries in 0.. {
        let letter = |_| char::from(CODE_LETTERS[(draws.unit() * CODE_LETTERS.len() as f64) as usize]);
        let code = String::from_iter((0..CODE_LENGTH + tries / TRIES_FOR_EACH_LENGTH).map(letter));
        if !scenes.contains(&code) && !leases.has_room(&code)? {
            return Ok(vec![(code.clone(), leases.lease_room(&code)?)]);
        }
    }
    unreachable!("some code is long enough")
}
