//! Receives packets, and applies the server's messages and snapshots to the world.

use std::time::Duration;

use gaggle_protocol::{Absence, Change, Malformed, PacketChannel, ServerMessage, Snapshot, Welcome};
use gaggle_world::builtin::{
    CHUNK, NEXT_TO_LOAD, ONE_OFF_LASTING, PLAYER, POSITION, SCENE_RESTORED, SCENE_STARTED, VANISHED,
};
use gaggle_world::{EntityId, Event, MessageKind, Rules, Slot, World};
use rustc_hash::FxHashMap;

use super::{Client, GoodbyeState, Status, printable};
use crate::session::ServerSession;

const MAX_PEERS: usize = 64;

impl Client {
    /// Decodes a packet that arrived at `now`.
    pub fn receive(&mut self, now: Duration, packet: &[u8]) {
        let mut channel = self.open(now);
        self.world.net.bytes_received += packet.len() as u64;
        if let Err(error) =
            self.timed(|times| &mut times.decode, |this| this.decode(now, &mut channel, packet))
        {
            self.disconnect(&format!("the server could not be understood: {error}"));
        }
        self.channel = Some(channel);
    }

    fn decode(&mut self, now: Duration, channel: &mut PacketChannel, packet: &[u8]) -> Result<(), Malformed> {
        let payload = channel.receive(now, packet)?;
        while let Some(message) = channel.poll_message()? {
            match ServerMessage::read(&message)? {
                ServerMessage::Goodbye(reason) => {
                    self.world.net.stamps.queued(MessageKind::Goodbye, now);
                    self.handle_last_events(now);
                    self.end(reason);
                    self.goodbye = GoodbyeState::None;
                }
                _ if self.ended().is_some() => {}
                ServerMessage::Welcome(_) if self.session.is_some() => {
                    return Err(Malformed("a second welcome came"));
                }
                ServerMessage::Welcome(welcome) => {
                    self.welcome(now, &welcome, channel.round_trip().unwrap_or_default())
                }
                ServerMessage::State(state) => self.layers.decode.read(state, channel.newest_received())?,
                ServerMessage::Reload => {
                    channel.start_epoch();
                    self.status = Status::Outdated;
                    self.outdated_at = Some(now);
                }
                ServerMessage::Move(address) => {
                    self.handle_last_events(now);
                    self.status = Status::Lost;
                    self.destination = Some(address.to_owned());
                    self.moved_at.get_or_insert(now);
                }
                ServerMessage::Peers(addresses) => {
                    self.peers = addresses.lines().take(MAX_PEERS).map(str::to_owned).collect()
                }
                ServerMessage::Toast(text) => self.toast = Some(printable(text)),
                ServerMessage::LayerTimes(times) => self.overlay.server_times = times,
            }
        }
        if !payload.is_empty() && !matches!(self.status, Status::Outdated | Status::Ended(_)) {
            self.world.net.stamps.queued(MessageKind::Snapshot, now);
            self.layers.decode.read(payload, channel.newest_received())?;
        }
        Ok(())
    }

    /// No more ticks will run on this connection, so this runs one to handle the events that have arrived.
    fn handle_last_events(&mut self, now: Duration) {
        self.apply_snapshots(now);
        if self.is_playing() {
            self.run_local();
        }
    }

    /// A player who reconnects keeps their local entities. For a new player, the scene starts afresh.
    fn welcome(&mut self, now: Duration, welcome: &Welcome, round_trip: Duration) {
        let world = &mut self.world;
        world.undo_foreign_changes();
        // A new host may have the player in the room that they were in before, where their id can be the same. Each
        // room has its own key.
        let is_resuming = welcome.resumed.is_some()
            && world.me == Some(welcome.player)
            && world.keys.public == welcome.public_key;
        let is_replicated = |&slot: &Slot| {
            !world.id(slot).is_local() && world.id(slot) != welcome.player && !world.has(slot, CHUNK)
        };
        self.stale.take_if(|_| !is_resuming);
        if self.stale.is_none() {
            self.events.extend(
                world.entities().filter(is_replicated).map(|slot| vanished(world, slot, Absence::OutOfView)),
            );
            world.despawn_all(|world, slot| !is_resuming || !world.simulates(slot));
        }
        world.me = Some(welcome.player);
        world.tick = welcome.tick;
        world.keys.public = welcome.public_key;
        world.net.stamps.queued(MessageKind::Welcome, now);
        if !is_resuming {
            self.scene = None;
            self.events = Vec::new();
        }
        if is_resuming {
            self.layers.simulate.resume()
        } else {
            self.layers.simulate.reset()
        }
        self.event_acks.restart(welcome.events, is_resuming);
        self.layers.display.reset();
        self.commands.restart(welcome.resumed.unwrap_or(0), is_resuming);
        let series = self.input.welcome(welcome.tick, is_resuming);
        self.session = Some(ServerSession::new(now, welcome, world.tick_rate(), round_trip, series));
    }

    /// Validates and merges all that has been decoded. Every update starts with this.
    pub fn apply_snapshots(&mut self, now: Duration) {
        let is_live = self.ended().is_none();
        let Some(session) = self.session.as_mut().filter(|_| is_live) else { return };
        let last_tick = self.snapshot.tick;
        self.layers.decode.take(&mut self.snapshot);
        let Snapshot { tick, exact_tick, changes, events, reports, .. } = &self.snapshot;
        if *tick == last_tick
            && exact_tick.is_none()
            && changes.is_empty()
            && events.is_empty()
            && reports.is_empty()
        {
            return;
        }
        session.set_clocks(now, &self.snapshot);
        session.has_resources |= changes
            .iter()
            .any(|change| matches!(change, Change::Appear(state) if state.id == EntityId::RESOURCES));
        self.event_acks.count(self.world.schema(), events);
        let net = &mut self.world.net;
        net.snapshots += reports.len() as u64;
        net.stamps.received(MessageKind::Snapshot, now);
        for delivery in events {
            net.stamps.queued(MessageKind::Event(delivery.event.kind), now);
            net.stamps.received(MessageKind::Event(delivery.event.kind), now);
        }
        self.remove_stale();
        let result = self.timed(
            |times| &mut times.validate,
            |this| this.layers.validate.validate(&this.world, &mut this.snapshot),
        );
        match result {
            Ok(()) => {
                let before = self.times.merge;
                self.world.net.rollback_ticks = 0;
                self.timed(|times| &mut times.merge, Self::merge);
                self.world.net.rollback_time = self.times.merge - before;
            }
            Err(why) => self.disconnect(&format!("the server is not to be trusted: {why}")),
        }
    }

    fn merge(&mut self) {
        let Self { world, rules, layers, snapshot, .. } = self;
        layers.simulate.roll_back(world);
        layers.merge.merge(world, snapshot);
        if let Some((session, exact_tick)) = self.session.as_mut().zip(snapshot.exact_tick) {
            let earlier = std::mem::replace(&mut session.exact_tick, exact_tick);
            extrapolate(world, rules, snapshot, earlier, exact_tick);
        }
        if self.session.as_ref().is_some_and(|session| session.has_resources)
            && self.scene != Some(world.scene_number())
        {
            if self.scene.replace(world.scene_number()).is_some() {
                world
                    .despawn_all(|world, slot| world.id(slot).is_local() && !outlasts_the_scene(world, slot));
                world.store(Slot::RESOURCES, NEXT_TO_LOAD, "".into());
                self.events.clear();
                self.hud.clear();
            }
            let restored = world.field(Slot::RESOURCES, SCENE_RESTORED).unwrap_or(false);
            self.events.push(Event::new(SCENE_STARTED, [world.scene_name().into(), restored.into()]));
        }
        for change in &snapshot.changes {
            let &Change::Leave { id, why } = change else { continue };
            let slot = rules.handles(VANISHED).then(|| world.last_slot(id)).flatten();
            // Entities that went with their scene get no event of their own.
            let slot = slot.filter(|&slot| {
                world.has(slot, PLAYER) || !world.has(slot, CHUNK) && !world.is_from_earlier_scene(id)
            });
            self.events.extend(slot.map(|slot| vanished(world, slot, why)));
        }
        let corrections = layers.simulate.reconcile(world, rules, snapshot);
        self.sounds.correct(world, &corrections);
        layers.display.merged(world, snapshot, &corrections);
        world.forget_changes();
    }
}

/// Works out what the server has left out between two exact ticks. The display gets the new positions as if they had been sent.
fn extrapolate(world: &mut World, rules: &mut Rules, snapshot: &mut Snapshot, from: u64, until: u64) {
    let updated_at = FxHashMap::from_iter(snapshot.updated_at.iter().copied());
    let known_at = |world: &World, slot| updated_at.get(&world.id(slot)).copied().unwrap_or(from);
    for &slot in rules.extrapolate(world, until, known_at).as_slice() {
        let moved = |value| Change::Set { id: world.id(slot), field: POSITION, value };
        snapshot.changes.extend(world.value(slot, POSITION).map(moved));
    }
}

/// Players and their children survive a scene change, since no hook would tell a script to set them up again.
fn outlasts_the_scene(world: &World, slot: Slot) -> bool {
    world
        .field(slot, ONE_OFF_LASTING)
        .unwrap_or_else(|| world.lineage(slot).any(|slot| world.has(slot, PLAYER)))
}

fn vanished(world: &World, slot: Slot, why: Absence) -> Event {
    let class = &*world.schema().class(world.class(slot)).name;
    let position = world.position(slot).unwrap_or_default();
    Event::new(
        VANISHED,
        [world.id(slot).into(), (why == Absence::Despawned).into(), class.into(), position.into()],
    )
}
