//! Decides which entities each player sees.

use gaggle_protocol::Frame;
use gaggle_world::builtin::{TRANSFORM, VISIBILITY};
use gaggle_world::{EntityId, Slot, SlotSet, World};
use glam::Vec2;
use rustc_hash::FxHashMap;

/// Whatever a framing shows, `seen_by` still holds for the entity's components and fields.
pub trait Framing {
    /// Runs once for each snapshot, before the players are framed. The spatial index is up to date.
    fn prepare(&mut self, _world: &World) {}

    /// Brings one player's frame up to date.
    fn frame(&mut self, world: &World, frame: &mut Frame);

    /// Whether the player would see this entity, which has ended since the last snapshot. It decides who gets
    /// the events about one that lived too briefly to be framed.
    fn would_show(&self, _world: &World, _player: EntityId, _slot: Slot) -> bool {
        false
    }
}

/// Shows a rectangle around the player, what the player owns, and what has no position. Or everything.
pub struct ViewFraming {
    view: Option<Vec2>,
    /// The entities that some player sees wherever they are.
    exempt: SlotSet,
    placeless: Vec<Slot>,
    /// With no view: what may be missing from a frame.
    news: Vec<Slot>,
    owned: FxHashMap<EntityId, Vec<Slot>>,
}

impl ViewFraming {
    /// What is in view stays until it is this part of the view's shorter side beyond the edge.
    const HYSTERESIS: f32 = 1.0 / 30.0;

    /// `view` is the rectangle's full width and height.
    pub fn new(view: Option<Vec2>) -> Self {
        Self {
            view,
            exempt: SlotSet::default(),
            placeless: Vec::new(),
            news: Vec::new(),
            owned: FxHashMap::default(),
        }
    }
}

impl Framing for ViewFraming {
    fn would_show(&self, world: &World, player: EntityId, slot: Slot) -> bool {
        let is_inside =
            |(view, position): (Vec2, Vec2)| (position - center(world, player)).abs().cmple(view / 2.0).all();
        world.owner(slot) == Some(player) || self.view.zip(world.position(slot)).is_none_or(is_inside)
    }

    fn prepare(&mut self, world: &World) {
        if self.view.is_none() {
            let is_news = |slot| {
                world.is_alive(slot) && (world.reshaped().contains(slot) || world.has(slot, VISIBILITY))
            };
            self.news.clear();
            return self.news.extend(world.changed().as_slice().iter().filter(|&&slot| is_news(slot)));
        }
        let is_exempt =
            |slot| world.is_alive(slot) && (world.owner(slot).is_some() || !world.has(slot, TRANSFORM));
        let mut is_stale = false;
        for &slot in world.reshaped().as_slice() {
            if self.exempt.contains(slot) || is_exempt(slot) {
                self.exempt.insert(slot);
                is_stale = true;
            }
        }
        if !is_stale {
            return;
        }
        self.exempt.retain(is_exempt);
        self.placeless.clear();
        self.owned.values_mut().for_each(Vec::clear);
        for &slot in self.exempt.as_slice() {
            match world.owner(slot).filter(|_| world.has(slot, TRANSFORM)) {
                Some(owner) => self.owned.entry(owner).or_default().push(slot),
                None => self.placeless.push(slot),
            }
        }
        self.owned.retain(|_, slots| !slots.is_empty());
    }

    fn frame(&mut self, world: &World, frame: &mut Frame) {
        let Some(view) = self.view else {
            if frame.is_first() {
                world.entities().for_each(|slot| frame.show(slot));
            }
            return self.news.iter().for_each(|&slot| frame.show(slot));
        };
        frame.clear();
        let center = center(world, frame.player());
        let (inner, outer) = (view / 2.0, view / 2.0 + view.min_element() * Self::HYSTERESIS);
        world.each_within(center - outer, center + outer, |slot, position| {
            if (position - center).abs().cmple(inner).all() || frame.had(slot) {
                frame.show(slot);
            }
        });
        let owned = self.owned.get(&frame.player()).into_iter().flatten();
        self.placeless.iter().chain(owned).for_each(|&slot| frame.show(slot));
    }
}

fn center(world: &World, player: EntityId) -> Vec2 {
    world.slot(player).and_then(|slot| world.position(slot)).unwrap_or_default()
}
