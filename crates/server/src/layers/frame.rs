//! Decides which entities each player sees.

use gaggle_protocol::Frame;
use gaggle_world::builtin::TRANSFORM;
use gaggle_world::{EntityId, Slot, SlotSet, World};
use glam::Vec2;
use rustc_hash::FxHashMap;

/// Whatever a framing shows, `seen_by` still holds for the entity's components and fields.
pub trait Framing {
    /// Runs once for each snapshot, before the players are framed. The spatial index is up to date.
    fn prepare(&mut self, _world: &World) {}

    /// Brings one player's frame up to date.
    fn frame(&mut self, world: &World, frame: &mut Frame);
}

/// Shows a rectangle around the player, what the player owns, and what has no position. Or everything.
pub struct ViewFraming {
    view: Option<Vec2>,
    /// The entities that some player sees wherever they are.
    exempt: SlotSet,
    placeless: Vec<Slot>,
    owned: FxHashMap<EntityId, Vec<Slot>>,
}

impl ViewFraming {
    /// `view` is the rectangle's full width and height.
    pub fn new(view: Option<Vec2>) -> Self {
        Self { view, exempt: SlotSet::default(), placeless: Vec::new(), owned: FxHashMap::default() }
    }
}

impl Framing for ViewFraming {
    fn prepare(&mut self, world: &World) {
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
            let alive = world.reshaped().as_slice().iter().filter(|&&slot| world.is_alive(slot));
            return alive.for_each(|&slot| frame.show(slot));
        };
        frame.clear();
        let center = world.slot(frame.player()).and_then(|slot| world.position(slot)).unwrap_or_default();
        world.each_within(center - view / 2.0, center + view / 2.0, |slot, _| frame.show(slot));
        let owned = self.owned.get(&frame.player()).into_iter().flatten();
        self.placeless.iter().chain(owned).for_each(|&slot| frame.show(slot));
    }
}
