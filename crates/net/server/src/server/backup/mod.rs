//! Backs up all of a room's state, and restores it on another host that has the same game and engine.
//!
//! ```text
//! "head"        tick, next id, number of entities, random keys
//! "resources"   the values of the resources
//! "entities/N"  the entities whose ids are on page N
//! "placed"      the entity of each of the scene's placements
//! "inactive"    the inactive fields
//! "events"      the pending events, those of this tick, and the outgoing ones
//! "players"     the roster
//! "saving"      the requests and the departures that wait for a checkpoint
//! "names"       the persistent names, and the rest of the `SaveState`
//! "stash/NAME"  a part of the save of a scene that the room has left
//! ```
//!
//! A backup may come from anyone, so restoring checks everything that the engine would otherwise assume.

mod entities;
mod events;
mod players;
mod saves;

use gaggle_protocol::{Malformed, Reader, Write};
use gaggle_world::{EntityId, RandomKey, RestoredState};

pub(super) use self::entities::PageCache;
use self::events::{EventReader, write_events};
use super::Server;
use gaggle_protocol::Backup;

/// A restored world skips this many ids, since the old host may have given some out after the backup.
const SKIPPED_IDS: i64 = 1 << 24;
/// A script's handle to an entity holds ids up to twice this.
const MAX_ID: u64 = 1 << 39;
const MAX_TICK: u64 = 1 << 40;

impl Server {
    /// Call it between ticks. It encodes only the pages of entities that have changed since the last call.
    pub fn backup(&mut self) -> Backup {
        self.start();
        let mut backup = Backup::new();
        self.page_cache.write(&mut self.world, &mut backup);
        let world = &self.world;
        let mut add = |name: &str, write: &dyn Fn(&mut Vec<u8>)| {
            let mut out = Vec::new();
            write(&mut out);
            backup.push((name.into(), out.into()));
        };
        add("head", &|out| {
            out.uint(world.tick);
            out.uint(world.next_id().0 as u64);
            out.uint(world.population() as u64);
            for half in [world.keys.public.0, world.keys.private.0].concat() {
                out.uint(half);
            }
        });
        add("resources", &|out| entities::write_resources(out, world));
        add("placed", &|out| entities::write_placed(out, world));
        add("inactive", &|out| entities::write_inactive_fields(out, world));
        add("events", &|out| {
            for events in [world.pending_events(), world.events_of_this_tick(), &world.outbox] {
                write_events(out, world.schema(), events);
            }
        });
        add("players", &|out| self.write_players(out));
        add("saving", &|out| self.write_saving(out));
        saves::write_save_state(&self.save_state, &mut backup);
        backup
    }

    /// Starts this new server from a backup of the room, in place of its scene. No hook or handler runs, and every player
    /// is disconnected and in their grace period. After an error the server must be dropped.
    pub fn restore_backup(&mut self, room: &str, backup: &Backup) -> Result<(), String> {
        assert!(!std::mem::replace(&mut self.is_started, true), "only a new server can restore a backup");
        self.restore_world_and_players(backup).map_err(|why| why.to_string())?;
        self.restore_save_state(room, backup)?;
        self.rules.register_hooks(&mut self.world);
        self.is_just_restored = true;
        Ok(())
    }

    fn restore_world_and_players(&mut self, backup: &Backup) -> Result<(), Malformed> {
        let world = &mut self.world;
        let mut head = part(backup, "head")?;
        world.tick = head.below(MAX_TICK)?;
        let next_id = EntityId(head.below(MAX_ID)? as i64);
        let population = head.uint()?;
        world.keys.public = RandomKey([head.uint()?, head.uint()?]);
        world.keys.private = RandomKey([head.uint()?, head.uint()?]);
        head.finish()?;

        world.start_restore();
        world.skip_ids_to(next_id);
        entities::read_resources(part(backup, "resources")?, world)?;
        for (name, bytes) in backup {
            if name.starts_with(entities::PAGE_PREFIX) {
                entities::read_page(Reader(bytes), world)?;
            }
        }
        if world.population() as u64 != population {
            return Err(Malformed("some entities are missing"));
        }
        world.skip_ids_to(EntityId(next_id.0 + SKIPPED_IDS));
        let placed = entities::read_placed(part(backup, "placed")?)?;
        let inactive_fields = entities::read_inactive_fields(part(backup, "inactive")?, world)?;

        let mut event_reader = EventReader::new(world);
        let mut events = part(backup, "events")?;
        let pending_events = event_reader.read_events(&mut events)?;
        let events_of_this_tick = event_reader.read_events(&mut events)?;
        world.outbox = event_reader.read_events(&mut events)?;
        events.finish()?;

        self.read_players(part(backup, "players")?, &mut event_reader)?;
        self.read_saving(part(backup, "saving")?)?;
        let saves_waiting = self.saving.requests.len() + self.saving.confirmed.len();
        let state =
            RestoredState { placed, inactive_fields, pending_events, events_of_this_tick, saves_waiting };
        self.world.finish_restore(state).map_err(Malformed)
    }
}

fn part<'a>(backup: &'a Backup, name: &str) -> Result<Reader<'a>, Malformed> {
    let found = backup.iter().find(|(other, _)| other == name);
    found.map(|(_, bytes)| Reader(bytes)).ok_or(Malformed("a part is missing"))
}

fn read_id(reader: &mut Reader) -> Result<EntityId, Malformed> {
    gaggle_protocol::read_entity(reader)?.ok_or(Malformed("an entity has no id"))
}
