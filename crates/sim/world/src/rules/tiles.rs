//! Reading and changing tiles from a rule, and changing the scene.

use gaggle_catalog::{CHUNK_CELLS, CellRange, MAX_CELL, Tile, TileLayer};
use glam::{IVec2, Vec2};

use super::{Call, Side, cost};
use crate::builtin::{NEXT_TO_LOAD, SCENE_NEXT, TILEMAP, TILEMAP_NAME};
use crate::value::VALUE_BYTES;
use crate::{EntityId, Fault, Growth, Query, Role, Slot, did_you_mean};

impl Call<'_> {
    /// Finds the oldest layer with this name. A missing layer is not an error, since a client may not have
    /// received it yet, unless a name differs only in case.
    pub fn find_tilemap(&mut self, name: &str) -> Result<Option<EntityId>, Fault> {
        let layers = self.all(&Query::with([TILEMAP]))?;
        let names = Vec::from_iter(
            layers.iter().filter_map(|&id| self.world.get::<std::sync::Arc<str>>(id, TILEMAP_NAME)),
        );
        let found = names.iter().position(|known| **known == *name).map(|at| layers[at]);
        if found.is_none()
            && let Some(similar) = names.iter().find(|known| known.eq_ignore_ascii_case(name))
        {
            return Err(Fault::new(format!(
                "there is no layer `{name}`{}",
                did_you_mean(name, [&**similar])
            )));
        }
        Ok(found)
    }

    #[inline]
    pub fn tile_layer(&self, id: EntityId) -> Result<(Slot, TileLayer<'_>), Fault> {
        let slot = self.slot_with(id, TILEMAP)?;
        Ok((slot, self.world.tile_layer(slot).expect("it has a Tilemap")))
    }

    #[inline]
    pub fn tile(&self, id: EntityId, cell: IVec2) -> Result<Tile, Fault> {
        Ok(self.world.tile(self.slot_with(id, TILEMAP)?, cell))
    }

    /// The cell under a point of the world.
    pub fn cell_at(&self, id: EntityId, point: Vec2) -> Result<IVec2, Fault> {
        let (slot, tiles) = self.tile_layer(id)?;
        Ok(tiles.layer.grid.cell_at(self.world.layer_transform(slot).inverse().transform_point2(point)))
    }

    pub fn cell_center(&self, id: EntityId, cell: IVec2) -> Result<Vec2, Fault> {
        let (slot, tiles) = self.tile_layer(id)?;
        Ok(self.world.layer_transform(slot).transform_point2(tiles.layer.grid.center(cell)))
    }

    pub fn tile_bounds(&self, id: EntityId) -> Result<Option<CellRange>, Fault> {
        self.world.tile_bounds(self.tile_layer(id)?.0, |steps| self.state.charge(steps))
    }

    pub fn fill_tiles(&mut self, id: EntityId, cells: CellRange, tile: Tile) -> Result<(), Fault> {
        let (slot, tiles) = self.tile_layer(id)?;
        if tile.number() > Tile::MAX_NUMBER || !tiles.takes(tile.number()) {
            return Err(Fault::new(format!("this layer's tilesets have no tile {}", tile.number())));
        }
        if cells.first.min_element() < -MAX_CELL || cells.last.max_element() > MAX_CELL {
            return Err(Fault::new(format!("a cell is at most {MAX_CELL} from the origin")));
        }
        let is_predicted = self.world.is_predicting();
        // A layer that was spawned in prediction is replaced by the server's, which has other chunks.
        let is_skipped = if is_predicted { id.is_local() } else { !self.may_change(id, slot)? };
        if is_skipped {
            return Ok(());
        }
        self.state.changed_others.set(true);
        let tile = if tile.number() == 0 { Tile::EMPTY } else { tile };
        for cell in cells.cells() {
            self.state.charge(cost::TILE)?;
            let old_chunk = self.world.chunk_at(slot, cell);
            if old_chunk.is_none() && self.world.tile(slot, cell) != tile {
                self.check_entity_limit()?;
                self.charge_for_memory(CHUNK_CELLS * VALUE_BYTES)?;
            } else if self.world.has_long_undo_log() {
                self.world.check_memory(0, Growth::Transient)?;
            }
            if self.state.side == Side::Shared {
                self.set_shared_tile(slot, cell, tile, old_chunk);
            } else {
                self.world.set_tile(slot, cell, tile);
            }
        }
        Ok(())
    }

    /// A chunk is never a predicted entity, so an edit that is predicted is a foreign change.
    fn set_shared_tile(&mut self, layer: Slot, cell: IVec2, tile: Tile, old_chunk: Option<Slot>) {
        let is_predicted = self.world.is_predicting();
        if let Some(chunk) = old_chunk.filter(|&chunk| is_predicted && !self.world.id(chunk).is_local()) {
            self.world.keep_original(chunk);
        }
        self.world.set_tile(layer, cell, tile);
        let Some(chunk) = old_chunk.or_else(|| self.world.chunk_at(layer, cell)) else { return };
        if self.world.role() == Role::Server {
            self.world.note_foreign_change(chunk, self.origin());
        } else if is_predicted && old_chunk.is_none() {
            self.world.set_predicted(chunk, false);
            self.world.keep_new_chunk(chunk);
        }
    }

    /// Changes the scene after this tick's rules have run.
    pub fn change_scene(&mut self, name: &str) -> Result<(), Fault> {
        if self.state.side != Side::Server {
            return Err(Fault::new("only server/ can change the scene"));
        }
        if self.schema().find_scene(name)?.overlay.is_some() {
            return Err(Fault::new(format!(
                "`{name}` is an overlay: a client shows it with world.push_scene"
            )));
        }
        self.set(EntityId::RESOURCES, SCENE_NEXT, name)
    }

    /// Makes a client load a scene's assets ahead of time. `None` cancels that.
    pub fn preload_scene(&mut self, name: Option<&str>) -> Result<(), Fault> {
        self.state.side.require_client("assets.preload")?;
        if let Some(name) = name {
            self.schema().find_scene(name)?;
        }
        self.set(EntityId::RESOURCES, NEXT_TO_LOAD, name.unwrap_or_default())
    }
}
