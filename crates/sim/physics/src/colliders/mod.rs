//! All of a world's colliders, kept up to date by watching what changes.

mod changes;
mod collider;
mod crowds;
mod grid;
mod tiles;

use std::ops::ControlFlow;

pub(crate) use changes::ColliderChanges;
pub(crate) use collider::{Collider, ColliderProperties, Driver, Geometry, is_hidden, read_pose};
use crowds::Crowds;
use gaggle_catalog::{Area, CHUNK_CELLS, CellRange, cell_of};
use gaggle_world::builtin::*;
use gaggle_world::{EntityId, Role, Slot, SlotSet, Watch, World};
use glam::Vec2;
use grid::{ALL_LEVELS, Grid, GridCell};
pub(crate) use tiles::Tiles;

use crate::fields::Fields;
use crate::geometry::Pose;
use crate::work::StepCounter;

/// Brings the colliders up to date, and calls `work` with them.
pub(crate) fn with_colliders<R>(world: &mut World, work: impl FnOnce(&mut Colliders, &mut World) -> R) -> R {
    world.with_cache(|colliders: &mut Colliders, world| {
        colliders.update(world);
        work(colliders, world)
    })
}

/// The changes that the index of contacts has not caught up with yet.
#[derive(Default)]
pub(crate) struct DirtyColliders {
    pub changed: SlotSet,
    pub gone: Vec<EntityId>,
    pub has_layer_changed: bool,
}

struct ColliderEntry {
    collider: Collider,
    /// `None` for a tile layer, which is not in the grid.
    place: Option<GridCell>,
    /// Its area and its revision when its load was last measured.
    measured: (Area, u64),
}

/// What decides where the grid has a collider.
type GridKey = (Option<GridCell>, ColliderProperties);

impl ColliderEntry {
    fn grid_key(&self) -> GridKey {
        (self.place, self.collider.properties)
    }

    fn update_place(&mut self, swept_areas: &mut [Area]) {
        let area = self.collider.swept_area();
        swept_areas[self.collider.slot.index()] = area;
        self.place = (!self.collider.is_tiles()).then(|| GridCell::of(area));
    }

    /// Whether it has changed enough to be measured again. A small move can only multiply its neighbours a few times.
    fn needs_measuring(&mut self) -> bool {
        let Collider { area, revision, .. } = &self.collider;
        let (old_area, old_revision) = self.measured;
        let moved = (area.min - old_area.min).abs().max((area.max - old_area.max).abs());
        let has_changed = *revision != old_revision || moved.cmpgt(area.size() / 4.0).any();
        if has_changed {
            self.measured = (*area, *revision);
        }
        has_changed
    }
}

#[derive(Clone, Copy)]
struct Watches {
    shapes: Watch,
    /// Most changes are only moves, after which the shape need not be read again.
    moves: Watch,
    chunks: Watch,
}

#[derive(Default)]
pub(crate) struct Colliders {
    watches: Option<Watches>,
    by_slot: Vec<Option<Box<ColliderEntry>>>,
    /// By slot. Every search tests these, so they are kept close together.
    swept_areas: Vec<Area>,
    grid: Grid,
    /// The tile layers that are not disabled.
    tile_layers: Vec<Slot>,
    count: usize,
    crowds: Crowds,
    /// The colliders that have been disabled or enabled, until the rigid bodies are updated.
    pub switched: SlotSet,
    /// The colliders whose `previous_pose` differs from their pose.
    moved: SlotSet,
    revisions: u64,
    pub dirty: DirtyColliders,
    /// For the server's or the local bodies, and for the predicted ones. Each starts when those first move.
    changes: [Option<ColliderChanges>; 2],
}

impl Colliders {
    pub fn get(&self, slot: Slot) -> Option<&Collider> {
        Some(&self.by_slot.get(slot.index())?.as_ref()?.collider)
    }

    pub fn find(&self, world: &World, id: EntityId) -> Option<&Collider> {
        self.get(world.slot(id)?)
    }

    pub fn tile_layers(&self) -> impl Iterator<Item = &Collider> {
        self.tile_layers.iter().filter_map(|&slot| self.get(slot))
    }

    /// The tile layers, and the shapes that are in an area or have just been through it, in no particular order. With a `viewer`,
    /// only those that it [notices](Traits::notices).
    pub fn each_near<'a>(
        &'a self,
        area: Area,
        viewer: Option<ColliderProperties>,
        work: &StepCounter,
        mut visit: impl FnMut(&'a Collider),
    ) -> ControlFlow<()> {
        const STEPS_PER_LAYER: usize = 10;
        let is_noticed = |properties| viewer.is_none_or(|viewer| viewer.notices(properties));
        self.grid.each_near(area, ALL_LEVELS, &mut |properties, slots| {
            let slots = if is_noticed(properties) { slots } else { &[] };
            work.add(1 + slots.len())?;
            // Which of them are near is hard to predict, so that is found without a branch for each.
            for slots in slots.chunks(u64::BITS as usize) {
                let mut near = 0_u64;
                for (at, slot) in slots.iter().enumerate() {
                    let Area { min, max } = self.swept_areas[slot.index()];
                    let is_near = (min.x <= area.max.x)
                        & (min.y <= area.max.y)
                        & (area.min.x <= max.x)
                        & (area.min.y <= max.y);
                    near |= u64::from(is_near) << at;
                }
                while near != 0 {
                    if let Some(collider) = self.get(slots[near.trailing_zeros() as usize]) {
                        visit(collider);
                    }
                    near &= near - 1;
                }
            }
            ControlFlow::Continue(())
        })?;
        for layer in self.tile_layers() {
            if is_noticed(layer.properties) {
                visit(layer);
            }
        }
        work.add(STEPS_PER_LAYER * self.tile_layers.len())
    }

    /// The solids near an area that can stop `me`, in no particular order.
    pub fn each_solid_near<'a>(
        &'a self,
        world: &World,
        me: &Collider,
        area: Area,
        work: &StepCounter,
        mut visit: impl FnMut(&'a Collider),
    ) {
        _ = self.each_near(area, Some(me.properties), work, |other| {
            if !other.properties.is_sensor && other.id != me.id && !is_hidden(world, other.slot) {
                visit(other);
            }
        });
    }

    /// What has changed since the running pass last asked.
    pub fn take_changes(&mut self, world: &World) -> ColliderChanges {
        let changes = &mut self.changes[usize::from(world.is_predicting())];
        // About as many will change again.
        let next =
            ColliderChanges::with_capacity(changes.as_ref().map_or(0, |changes| changes.slots().len()));
        changes.replace(next).unwrap_or_else(ColliderChanges::everywhere)
    }

    /// Call this while the running pass has no bodies, or its changes would pile up.
    pub fn stop_tracking_changes(&mut self, world: &World) {
        self.changes[usize::from(world.is_predicting())] = None;
    }

    /// Keeps the moves so far from carrying or pushing the bodies of the running pass.
    pub fn forget_moves(&mut self, world: &World) {
        if let Some(changes) = &mut self.changes[usize::from(world.is_predicting())] {
            changes.forget_poses();
        }
    }

    fn mark_changed_everywhere(&mut self) {
        for changes in self.changes.iter_mut().flatten() {
            changes.is_everywhere = true;
        }
    }

    /// Disables the colliders that put a crowd over the limit. Each system does this first.
    pub fn limit_crowds(&mut self, world: &mut World) {
        let mut crowds = std::mem::take(&mut self.crowds);
        crowds.update(world, self);
        self.crowds = crowds;
    }

    fn set_disabled(&mut self, world: &World, slot: Slot, is_disabled: bool) {
        let entry = self.by_slot[slot.index()].as_mut().expect("it has a collider");
        let before = entry.grid_key();
        entry.collider.properties.is_disabled = is_disabled;
        let after = entry.grid_key();
        self.move_in_grid(slot, Some(before), Some(after));
        if world.role() == Role::Server {
            self.switched.insert(slot);
        }
        self.dirty.changed.insert(slot);
        self.dirty.has_layer_changed |= after.0.is_none();
        self.mark_changed_everywhere();
    }

    /// The collider's level in the grid, which is a measure of its size.
    fn level_of(&self, slot: Slot) -> usize {
        self.by_slot[slot.index()].as_ref().and_then(|entry| entry.place).map_or(0, |place| place.level)
    }

    fn move_in_grid(&mut self, slot: Slot, before: Option<GridKey>, after: Option<GridKey>) {
        match before {
            Some((Some(place), properties)) => self.grid.remove(slot, place, properties),
            Some((None, _)) => {
                if let Some(at) = self.tile_layers.iter().rposition(|&layer| layer == slot) {
                    self.tile_layers.swap_remove(at);
                }
            }
            None => self.count += 1,
        }
        match after {
            Some((Some(place), properties)) => self.grid.insert(slot, place, properties),
            Some((None, properties)) if properties.is_disabled => {}
            Some((None, _)) => self.tile_layers.push(slot),
            None => self.count -= 1,
        }
    }

    /// Makes the current poses the previous ones, once the movers have seen every move.
    pub fn store_previous_poses(&mut self) {
        for slot in self.moved.as_slice() {
            if let Some(entry) = &mut self.by_slot[slot.index()] {
                entry.collider.previous_pose = Some(entry.collider.pose);
                self.swept_areas[slot.index()] = entry.collider.area;
            }
        }
        self.moved.clear();
    }

    pub fn set_previous_pose(&mut self, slot: Slot, pose: Pose) {
        let entry = self.by_slot[slot.index()].as_mut().expect("it has a collider");
        let before = entry.grid_key();
        entry.collider.previous_pose = Some(pose);
        entry.update_place(&mut self.swept_areas);
        let after = entry.grid_key();
        if before != after {
            self.move_in_grid(slot, Some(before), Some(after));
        }
        self.moved.insert(slot);
    }

    pub fn update(&mut self, world: &mut World) {
        let Watches { shapes, moves, chunks } = *self.watches.get_or_insert_with(|| Watches {
            shapes: world.watch(COLLIDER, [COLLIDER, TILEMAP, MAP_OBJECT].into_iter().collect()),
            moves: world.watch(COLLIDER, [TRANSFORM, BODY, PARENT].into_iter().collect()),
            chunks: world.watch(CHUNK, [CHUNK].into_iter().collect()),
        });
        world.drain_watch(shapes, |world, slot| self.refresh(world, slot));
        world.drain_watch(moves, |world, slot| self.refresh_pose(world, slot));
        world.drain_watch(chunks, |world, chunk| {
            self.mark_changed_everywhere();
            match world.role() {
                Role::Server => self.mark_tiles_dirty(world, chunk),
                // A chunk that a rollback has removed no longer says where it was.
                Role::Client => self.dirty.has_layer_changed = true,
            }
        });
    }

    /// Like [`Self::refresh`], when only the entity's `Transform`, `Body` or `Parent` has been written.
    fn refresh_pose(&mut self, world: &World, slot: Slot) {
        let entry = self.by_slot.get_mut(slot.index()).and_then(|entry| entry.as_deref_mut());
        let Some(entry) = entry.filter(|entry| entry.collider.has_same_form(world)) else {
            return self.refresh(world, slot);
        };
        for changes in self.changes.iter_mut().flatten() {
            changes.record(slot, Some(&entry.collider));
        }
        let pose = read_pose(world, slot, entry.collider.properties.driver);
        let has_moved = pose != entry.collider.pose;
        let area = if has_moved { entry.collider.geometry.area(pose) } else { Some(entry.collider.area) };
        let Some(area) = area else { return self.refresh(world, slot) };
        let before = entry.grid_key();
        entry.collider.pose = pose;
        entry.collider.area = area;
        entry.update_place(&mut self.swept_areas);
        let after = entry.grid_key();
        if entry.needs_measuring() || before != after {
            self.crowds.due.insert(slot);
        }
        if before != after {
            self.move_in_grid(slot, Some(before), Some(after));
        }
        if has_moved {
            self.moved.insert(slot);
            self.dirty.changed.insert(slot);
        }
    }

    fn refresh(&mut self, world: &World, slot: Slot) {
        self.by_slot.resize_with(self.by_slot.len().max(slot.index() + 1), || None);
        self.swept_areas.resize(self.by_slot.len(), Area::default());
        let old = self.by_slot[slot.index()].take();
        for changes in self.changes.iter_mut().flatten() {
            changes.record(slot, old.as_ref().map(|entry| &entry.collider));
        }
        let before =
            old.as_ref().map(|entry| (entry.collider.id, entry.collider.revision, entry.collider.pose));
        let old_key = old.as_ref().map(|entry| entry.grid_key());
        let mut new = self.updated_entry(world, slot, old.filter(|old| old.collider.id == world.id(slot)));
        let after =
            new.as_ref().map(|entry| (entry.collider.id, entry.collider.revision, entry.collider.pose));
        let new_key = new.as_ref().map(|entry| entry.grid_key());
        let needs_measuring = new.as_mut().is_some_and(|entry| entry.needs_measuring());
        self.by_slot[slot.index()] = new;

        if old_key != new_key {
            self.move_in_grid(slot, old_key, new_key);
        }
        if old_key != new_key || needs_measuring {
            self.crowds.due.insert(slot);
        }
        if before != after {
            self.moved.insert(slot);
        }
        let id_of = |(id, ..): (EntityId, _, _)| id;
        self.dirty.gone.extend(before.map(id_of).filter(|&id| Some(id) != after.map(id_of)));
        self.dirty.has_layer_changed |= before != after && matches!(new_key, Some((None, _)));
        if before != after || world.role() == Role::Server && world.reshaped().contains(slot) {
            self.dirty.changed.insert(slot);
        }
    }

    /// `None` if the entity has no collider now.
    fn updated_entry(
        &mut self,
        world: &World,
        slot: Slot,
        old: Option<Box<ColliderEntry>>,
    ) -> Option<Box<ColliderEntry>> {
        if !world.is_alive(slot) || !world.has(slot, COLLIDER) {
            return None;
        }
        let is_disabled = old.as_ref().is_some_and(|old| old.collider.properties.is_disabled);
        let properties = ColliderProperties { is_disabled, ..ColliderProperties::read(world, slot) };
        let pose = read_pose(world, slot, properties.driver);
        let geometry = Geometry::read(world, slot, old.as_ref().map(|old| &old.collider.geometry))?;
        let is_revised =
            geometry.is_some() || old.as_ref().is_some_and(|old| old.collider.properties != properties);
        let mut entry = match (old, geometry) {
            (Some(mut entry), Some(geometry)) => {
                entry.collider.geometry = geometry;
                entry
            }
            (Some(entry), None) => entry,
            (None, geometry) => {
                let id = world.id(slot);
                let geometry = geometry?;
                let area = Area::default();
                let collider =
                    Collider { id, slot, properties, geometry, pose, previous_pose: None, area, revision: 0 };
                Box::new(ColliderEntry { collider, place: None, measured: (area, 0) })
            }
        };
        let collider = &mut entry.collider;
        collider.area = collider.geometry.area(pose)?;
        collider.properties = properties;
        collider.pose = pose;
        if world.has_teleported(slot) {
            collider.previous_pose = Some(pose);
        }
        if is_revised {
            self.revisions += 1;
            collider.revision = self.revisions;
        }
        entry.update_place(&mut self.swept_areas);
        Some(entry)
    }

    fn mark_tiles_dirty(&mut self, world: &World, chunk: Slot) {
        let fields = Fields(world, chunk);
        let layer = fields.entity(CHUNK_LAYER).and_then(|layer| world.slot(layer));
        let Some(entry) = layer.and_then(|layer| self.by_slot.get_mut(layer.index())?.as_mut()) else {
            return;
        };
        let Collider { geometry: Geometry::Tiles(tiles), pose, revision, .. } = &mut entry.collider else {
            return;
        };
        self.revisions += 1;
        *revision = self.revisions;
        let key = (fields.number(CHUNK_ROW) as i32, fields.number(CHUNK_COLUMN) as i32);
        let area = tiles.area_of(*pose, CellRange::between(cell_of(key, 0), cell_of(key, CHUNK_CELLS - 1)));
        _ = self.grid.each_near(area.grown(Vec2::ONE), ALL_LEVELS, &mut |properties, slots| {
            if !properties.is_disabled {
                for &slot in slots {
                    self.dirty.changed.insert(slot);
                }
            }
            ControlFlow::Continue(())
        });
    }
}
