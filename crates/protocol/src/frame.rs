//! What one player may see. Framing fills it in, and encoding sends nothing else.

use gaggle_world::builtin::{INPUT, PLAYER};
use gaggle_world::{ComponentSet, EntityId, Event, FieldId, SeenBy, Slot, SlotSet, World};

/// How much of an entity a player sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sight {
    Public,
    Owner,
}

impl Sight {
    fn seen_by(self) -> SeenBy {
        if self == Self::Owner { SeenBy::Owner } else { SeenBy::All }
    }

    /// The components that may be seen on any entity.
    pub fn allowed(self, world: &World) -> ComponentSet {
        world.schema().visible_to(self.seen_by())
    }

    pub fn components(self, world: &World, slot: Slot) -> ComponentSet {
        world.components(slot).intersection(self.allowed(world))
    }

    /// The fields that are sent. A player's `Input` is not: it comes from that player.
    pub fn fields(self, world: &World, slot: Slot) -> impl Iterator<Item = FieldId> {
        let mut components = self.components(world, slot);
        if components.contains(PLAYER) {
            components.remove(INPUT);
        }
        let fields = components.iter().flat_map(|component| world.schema().fields(component));
        fields.filter(move |(_, field)| field.seen_by <= self.seen_by()).map(|(id, _)| id)
    }

    /// Whether the client may predict the entity, and so needs it bit for bit.
    pub fn is_exact(self, world: &World, slot: Slot) -> bool {
        self == Self::Owner || world.schema().class(world.class(slot)).predicted
    }
}

/// Why an entity is no longer in a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Absence {
    OutOfView,
    Despawned,
}

/// An entity stays in the frame from `show` until `clear`, or until it is despawned. The resources and the
/// player itself are always in it.
pub struct Frame {
    player: EntityId,
    visible: SlotSet,
    /// What was visible before this snapshot's `clear`.
    previous: SlotSet,
    entered: Vec<Slot>,
    left: Vec<Slot>,
    is_cleared: bool,
    is_first: bool,
    /// The events of this snapshot that the player gets, in order.
    pub events: Vec<Event>,
}

impl Frame {
    pub fn new(player: EntityId) -> Self {
        let (visible, previous, entered, left, events) = Default::default();
        Self { player, visible, previous, entered, left, is_cleared: false, is_first: true, events }
    }

    pub fn player(&self) -> EntityId {
        self.player
    }

    /// Whether nothing has been sent from this frame yet.
    pub fn is_first(&self) -> bool {
        self.is_first
    }

    /// Empties the frame, to be filled afresh. It must come before this snapshot's first `show`.
    pub fn clear(&mut self) {
        assert!(!self.is_cleared && self.entered.is_empty(), "a frame is cleared once, before it is filled");
        self.is_cleared = true;
        std::mem::swap(&mut self.visible, &mut self.previous);
    }

    #[inline]
    pub fn show(&mut self, slot: Slot) {
        if self.visible.insert(slot) && !self.previous.contains(slot) {
            self.entered.push(slot);
        }
    }

    #[inline]
    pub fn contains(&self, slot: Slot) -> bool {
        self.visible.contains(slot)
    }

    /// Whether the entity is in the frame, or was in the last snapshot's.
    pub fn has_seen(&self, slot: Slot) -> bool {
        self.visible.contains(slot) || self.previous.contains(slot)
    }

    pub fn visible(&self) -> &[Slot] {
        self.visible.as_slice()
    }

    #[inline]
    pub fn sight(&self, world: &World, slot: Slot) -> Sight {
        if world.owner(slot) == Some(self.player) { Sight::Owner } else { Sight::Public }
    }

    /// Ends the framing of entities. `dead` are those that ended since the last snapshot.
    pub fn seal(&mut self, world: &World, dead: &[Slot]) {
        world.slot(self.player).into_iter().chain([Slot::RESOURCES]).for_each(|slot| self.show(slot));
        let mut has_dead = false;
        for &slot in dead.iter().filter(|&&slot| self.visible.contains(slot)) {
            has_dead = true;
            if !self.entered.contains(&slot) {
                self.previous.insert(slot);
            }
        }
        if has_dead {
            self.visible.retain(|slot| world.is_alive(slot));
            self.entered.retain(|&slot| world.is_alive(slot));
        }
        self.left.extend(self.previous.as_slice().iter().filter(|&&slot| !self.visible.contains(slot)));
    }

    pub fn entered(&self) -> &[Slot] {
        &self.entered
    }

    pub fn left(&self) -> &[Slot] {
        &self.left
    }

    /// Starts the next snapshot.
    pub fn advance(&mut self) {
        self.previous.clear();
        self.entered.clear();
        self.left.clear();
        self.events.clear();
        (self.is_cleared, self.is_first) = (false, false);
    }
}
