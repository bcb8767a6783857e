//! The heartbeat of a server that shares its store with others.

use std::sync::Arc;
use std::time::Duration;

use gaggle_store_api::{Eviction, FleetMember, Heartbeat, StoreError};

use super::RoomManager;
use crate::connection::RoomConnection;
use crate::executor::Task;
use crate::room::RoomCommand;

const MAX_INTERVAL: Duration = Duration::from_secs(1);
const HEARTBEATS_PER_TIMEOUT: u32 = 5;

#[derive(Default)]
pub(super) struct Fleet {
    /// The addresses of the other servers.
    peers: Vec<String>,
    /// Those and this server's, one on each line, as players are sent them.
    pub addresses: Option<Arc<str>>,
    heartbeat: Option<Task<Result<Heartbeat, StoreError>>>,
    next_heartbeat: Duration,
    /// Whether `peers` is waiting for the answer to a heartbeat that was asked for.
    pub is_refreshing: bool,
}

impl Fleet {
    pub fn random_peer(&self) -> Option<&str> {
        let index = (getrandom::u32().unwrap_or_default() as usize).checked_rem(self.peers.len())?;
        Some(&self.peers[index])
    }

    pub fn refresh(&mut self, now: Duration) {
        self.next_heartbeat = now;
        self.is_refreshing = true;
    }

    /// Whether no heartbeat is under way, which would renew the leases after they were given up.
    pub fn is_idle(&mut self) -> bool {
        self.heartbeat.take_if(|task| task.poll().is_some());
        self.heartbeat.is_none()
    }
}

impl<C: RoomConnection> RoomManager<C> {
    pub(super) fn max_rooms(&self) -> usize {
        if self.shutdown.is_some() { 0 } else { self.policy.max_rooms }
    }

    pub(super) fn fleet_member(&self) -> FleetMember {
        FleetMember { address: self.policy.address.clone(), max_rooms: self.max_rooms() }
    }

    pub(super) fn send_heartbeat(&mut self, now: Duration) {
        let Some(timeout) = self.services.store.fleet_timeout() else { return };
        if self.fleet.heartbeat.is_none() && now >= self.fleet.next_heartbeat {
            let member = self.fleet_member();
            self.fleet.next_heartbeat = now + MAX_INTERVAL.min(timeout / HEARTBEATS_PER_TIMEOUT);
            self.fleet.heartbeat = Some(self.services.with_store(move |store| store.heartbeat(&member)));
        }
        let Some(answer) = self.fleet.heartbeat.as_ref().and_then(Task::poll) else { return };
        self.fleet.heartbeat = None;
        self.fleet.is_refreshing = false;
        self.note_store_result(answer.as_ref().err(), now);
        if let Ok(Heartbeat { peers, evictions }) = answer {
            for eviction in evictions {
                self.evict(eviction);
            }
            self.set_peers(peers);
        }
    }

    fn evict(&self, Eviction { id, room, room_fence }: Eviction) {
        match self.room_with_fence(&room, room_fence) {
            Some(room) => room.commands.push(RoomCommand::Evict(id)),
            // The answer that admission is waiting for may be this very lease.
            None if self.query.is_some() || self.messaging.is_leasing() => {}
            // The room has closed, and the store has not heard of that, or has lost it.
            None => _ = self.services.release_room(room, room_fence),
        }
    }

    fn set_peers(&mut self, peers: Vec<String>) {
        if peers == self.fleet.peers {
            return;
        }
        let mut addresses = peers.clone();
        addresses.push(self.policy.address.clone());
        let addresses: Arc<str> = addresses.join("\n").into();
        for room in &self.rooms {
            room.commands.push(RoomCommand::SetPeers(addresses.clone()));
        }
        self.fleet.peers = peers;
        self.fleet.addresses = Some(addresses);
    }
}
