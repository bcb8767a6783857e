//! Keeps the list of open rooms, and gives the game-wide resources their values until the hub runs.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use gaggle_saves::SavePlan;
use gaggle_store_api::{HUB, StoreError};
use gaggle_world::{Migration, RoomListing};

use super::RoomManager;
use crate::connection::RoomConnection;

impl<C: RoomConnection> RoomManager<C> {
    /// Reads the hub's save, so that the first room starts with the right values.
    pub(super) fn load_game_values(&self) -> Result<(), StoreError> {
        let schema = &self.version.schema;
        if schema.game_wide_fields().next().is_some() {
            let values = SavePlan::of(schema).saved_game_values(&self.services.store.parts_of(HUB)?);
            let values =
                values.map_err(|why| StoreError::Refused(format!("the hub cannot be loaded: {why}")))?;
            self.services.exchange.view().values = Some((schema.clone(), values));
        }
        Ok(())
    }

    /// Converts the values after a hot reload, for the rooms that open before the hub has reloaded.
    pub(super) fn migrate_game_values(&mut self) {
        let schema = &self.version.schema;
        let mut view = self.services.exchange.view();
        if let Some((old, values)) = &view.values {
            let migration = Migration::new(old, schema);
            let values = values.iter().filter_map(|(field, value)| migration.value(*field, value));
            view.values = Some((
                schema.clone(),
                values.filter(|(field, _)| schema.field(*field).is_game_wide).collect(),
            ));
        }
        self.gossip.forget_game_values();
    }

    /// The rooms of this process that scripts can list.
    pub(super) fn own_listings(&self) -> Vec<RoomListing> {
        let max_players =
            self.policy.max_players.unwrap_or(self.version.max_players).try_into().unwrap_or(u32::MAX);
        let listings = self.rooms.iter().filter_map(|room| room.status.listing().clone());
        listings.map(|listing| RoomListing { max_players, ..listing }).collect()
    }

    pub(super) fn update_listings(&mut self) {
        if !self.services.exchange.has_new_listings.swap(false, Relaxed) {
            return;
        }
        let own = self.own_listings();
        self.gossip.note_own_listings(&own);
        // A room that has just moved may be in two lists. The first one wins.
        let mut rooms = Vec::<RoomListing>::new();
        for listing in own.into_iter().chain(self.gossip.listings().cloned()) {
            if let Err(at) = rooms.binary_search_by(|other| other.name.cmp(&listing.name)) {
                rooms.insert(at, listing);
            }
        }
        self.services.exchange.view().rooms = Arc::from(rooms);
    }
}
