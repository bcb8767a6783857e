//! Brings the scene that is playing up to a new version of its file. Only what the author has changed is touched.

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::World;
use super::scene::with_ids;
use crate::builtin::{OVERLAY, OVERLAY_SCENE, SCENE_BACKGROUND};
use crate::{ClassId, ComponentSet, EntityId, FieldId, Migration, Placement, Query, Scene, Slot, Value};

impl World {
    /// `placed` is what each of the old version's placements had made.
    pub(super) fn restage(&mut self, migration: &Migration, placed: &[EntityId]) {
        let name = self.scene_name();
        let (Ok(old), Ok(new)) = (migration.from.find_scene(&name), migration.to.find_scene(&name)) else {
            return;
        };
        self.follow(Slot::RESOURCES, &migration.placement(&settings(old)), &settings(new));

        let old =
            Vec::from_iter(placed.iter().copied().zip(old.entities.iter().map(|it| migration.placement(it))));
        let (mut pairs, mut is_taken) = (vec![None; new.entities.len()], vec![false; old.len()]);
        let whole = |it: &Placement| (it.class, it.components, it.values.clone());
        pair_up(&old, &new.entities, whole, &mut pairs, &mut is_taken);
        let unchanged = pairs.clone();
        // One that was edited after play had removed it comes back, so that the author sees it.
        old.iter().zip(&mut is_taken).for_each(|((id, _), is_taken)| *is_taken |= self.slot(*id).is_none());
        pair_up(&old, &new.entities, |it| (it.class, it.components), &mut pairs, &mut is_taken);
        pair_up(&old, &new.entities, |it| it.class, &mut pairs, &mut is_taken);

        for ((id, _), _) in old.iter().zip(is_taken).filter(|&(_, is_taken)| !is_taken) {
            self.slot(*id).into_iter().for_each(|slot| self.despawn(slot));
        }
        for (placement, pair) in new.entities.iter().zip(&pairs) {
            let id = pair.map(|at| old[at].0).unwrap_or_else(|| {
                let slot = self.spawn(placement.class);
                self.id(slot)
            });
            self.placed.push(id);
        }
        for (at, placement) in new.entities.iter().enumerate().filter(|&(at, _)| unchanged[at].is_none()) {
            let blank = Placement::of(placement.class, []);
            if let Some(slot) = self.slot(self.placed[at]) {
                self.follow(slot, pairs[at].map_or(&blank, |pair| &old[pair].1), placement);
            }
        }
    }

    /// An overlay holds little that is worth keeping, so one that has changed is placed anew.
    pub(super) fn restage_overlays(&mut self, migration: &Migration) {
        for &overlay in self.matching(&Query::with([OVERLAY])).iter() {
            let name = self.field::<std::sync::Arc<str>>(overlay, OVERLAY_SCENE).unwrap_or_default();
            let (Ok(old), Ok(new)) = (migration.from.find_scene(&name), migration.to.find_scene(&name))
            else {
                continue;
            };
            let parts =
                |scene: &Scene| Vec::from_iter(scene.entities.iter().cloned().chain([settings(scene)]));
            if !parts(old).iter().map(|it| migration.placement(it)).eq(parts(new)) {
                self.clear_overlay(overlay);
                self.lay_over(overlay, new);
            }
        }
    }

    fn follow(&mut self, slot: Slot, old: &Placement, new: &Placement) {
        let (schema, class) = (self.schema.clone(), self.class(slot));
        let lost = old.components.difference(new.components).difference(schema.class(class).components());
        lost.iter().for_each(|component| self.remove(slot, component));
        new.components.difference(old.components).iter().for_each(|component| self.add(slot, component));
        for &(field, _) in old.values.iter().chain(&new.values) {
            let said = |placement: &Placement| -> Value {
                let own = placement.values.iter().rfind(|(own, _)| *own == field).map(|(_, value)| value);
                own.unwrap_or(&schema.initial(class, field.component)[usize::from(field.index)]).clone()
            };
            if said(old) != said(new) {
                let value = with_ids(&said(new), &|place| self.placed.get(place.0 as usize).copied());
                self.store(slot, field, value);
            }
        }
    }
}

/// What a scene sets of the resources, as if that were an entity of it.
fn settings(scene: &Scene) -> Placement {
    let background: (FieldId, Value) = (SCENE_BACKGROUND, scene.background.into());
    let values = scene.resources.iter().cloned().chain([background]).collect();
    Placement { class: ClassId::EMPTY, components: ComponentSet::EMPTY, values }
}

/// Gives each new placement that has no pair the first old one that is free and has the same key.
fn pair_up<K: Hash + Eq>(
    old: &[(EntityId, Placement)],
    new: &[Placement],
    key: impl Fn(&Placement) -> K,
    pairs: &mut [Option<usize>],
    is_taken: &mut [bool],
) {
    let mut free = FxHashMap::<K, VecDeque<usize>>::default();
    for (at, (_, placement)) in old.iter().enumerate().filter(|&(at, _)| !is_taken[at]) {
        free.entry(key(placement)).or_default().push_back(at);
    }
    for (placement, pair) in new.iter().zip(pairs).filter(|(_, pair)| pair.is_none()) {
        *pair = free.get_mut(&key(placement)).and_then(VecDeque::pop_front);
        pair.iter().for_each(|&at| is_taken[at] = true);
    }
}
