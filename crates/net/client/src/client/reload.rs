//! Hot reload: switches to a new version of the game on the same connection.

use gaggle_protocol::{Absence, Change, ClientMessage};
use gaggle_ui::Ui;
use gaggle_world::Migration;

use super::{Client, Status};
use crate::commands::CommandQueue;

impl Client {
    /// Takes over the rules, layers and identity of `fresh`, a client that has not connected. The world and
    /// the last frame are kept. `keeps_sounds` says that the buses, graphs and sound files are unchanged.
    pub fn reload(&mut self, fresh: Self, keeps_sounds: bool) {
        let Self { mut world, mut rules, layers, identity, input_delay, .. } = fresh;
        self.apply_snapshots(self.now);
        if self.session.take().is_some() {
            // The last events of the old version are for its own handlers.
            self.run_local();
            if let Some(channel) = &mut self.channel {
                self.commands.send_all(channel);
            }
        }
        self.world.undo_foreign_changes();
        world.inherit(&self.world);
        self.input.reload(self.world.schema(), world.schema());
        world.with_cache(|ui: &mut Ui, _| self.with_ui(|old| ui.inherit(old)));
        let migration = Migration::new(self.world.schema(), world.schema());
        self.events = self.events.iter().filter_map(|event| migration.event(event)).collect();
        self.sounds.reload(keeps_sounds);
        std::mem::swap(&mut rules.on_error, &mut self.rules.on_error);
        self.stale = Some(world.entities().map(|slot| world.id(slot)).filter(|id| !id.is_local()).collect());
        self.world = world;
        self.rules = rules;
        self.layers = layers;
        self.identity = identity;
        self.input_delay = input_delay;
        self.commands = CommandQueue::new();
        self.snapshot = Default::default();
        self.list.looks = None;
        self.hud.clear();

        if self.status == Status::Outdated {
            self.status = Status::Joining;
            self.last_sent = None;
            let hello = ClientMessage::Hello(self.identity.clone()).to_bytes();
            if let Some(channel) = &mut self.channel {
                channel.send_message(&hello);
            }
        }
    }

    /// After a reload the server resends everything in view. When it has finished, this removes what it left out.
    pub(super) fn remove_stale(&mut self) {
        let Some(stale) = &mut self.stale else { return };
        for change in &self.snapshot.changes {
            if let Change::Appear(state) = change {
                stale.remove(&state.id);
            }
        }
        let has_begun = self.session.as_ref().is_some_and(|session| session.has_resources)
            && self.world.me.is_none_or(|me| !stale.contains(&me));
        if has_begun && self.snapshot.changes.iter().all(|change| !matches!(change, Change::Appear(_))) {
            let gone = self.stale.take().into_iter().flatten();
            self.snapshot.changes.extend(gone.map(|id| Change::Leave { id, why: Absence::Despawned }));
        }
    }
}
