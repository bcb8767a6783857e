//! Hot reload: switches to a new version of the game while the players stay connected.

use std::time::Duration;

use gaggle_world::builtin::SCENE_NEXT;
use gaggle_world::{Migration, Slot};

use super::Server;
use crate::audience::Audiences;
use crate::seat::SeatState;

/// How long the world waits for its players' clients to load a new version. One that is slower joins it later.
const RELOAD_WAIT: Duration = Duration::from_secs(1);

impl Server {
    /// Takes over the rules, layers and settings of `fresh`, a server that has not started, and keeps the world's state.
    /// Each client is asked to load the game whose hash is in the new settings, and all continue from the next tick together.
    pub fn reload(&mut self, fresh: Self) {
        self.start();
        if self.last_snapshot != Some(self.world.tick) {
            self.frame_players();
            self.encode();
        }

        let Self { mut world, mut rules, layers, settings, .. } = fresh;
        world.inherit(&self.world);
        self.save_state.reload(&self.world, &mut world);
        let has_scenes = !world.schema().scenes().is_empty() && !world.outside.is_hub;
        if has_scenes && world.schema().find_scene(&world.scene_name()).is_err() {
            tracing::warn!("the scene `{}` is gone, so the first one starts", world.scene_name());
            world.store(Slot::RESOURCES, SCENE_NEXT, settings.scene.name.as_str().into());
        }
        std::mem::swap(&mut rules.on_error, &mut self.rules.on_error);
        let old = self.world.schema();
        let migration = Migration::new(old, world.schema());
        for guest in self.roster.guests.values_mut() {
            guest.commands.retain_mut(|command| {
                migration.event(&command.event).map(|event| command.event = event).is_some()
            });
            guest.events.migrate(&migration);
            guest.frame_while_away = None;
        }
        for seat in self.seats.values_mut() {
            if let SeatState::Playing(_) | SeatState::Admitted { .. } = seat.state {
                seat.ask_to_reload(Some(old.clone()));
                seat.channel.flush(usize::MAX);
            }
        }
        self.earlier_games.insert(self.settings.game);
        self.surroundings.game_values = Default::default();
        self.world = world;
        self.rules = rules;
        self.layers = layers;
        self.settings = settings;
        self.audiences = Audiences::default();
        self.waits_until = self.now + RELOAD_WAIT;
    }

    pub(super) fn awaits_reloads(&self) -> bool {
        self.now < self.waits_until
            && self
                .seats
                .values()
                .any(|seat| seat.guest.is_some() && matches!(seat.state, SeatState::Reloading(_)))
    }
}
