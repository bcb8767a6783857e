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

/// An event on its way to one player.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delivery {
    pub event: Event,
    /// Of the snapshot that took it.
    pub tick: u64,
    /// Whether it came from an entity that this player predicts, so that their client may have had it.
    pub is_foreseen: bool,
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
    pub events: Vec<Delivery>,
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

    /// After `clear`, or once sealed: whether the entity was in the last snapshot's frame and may have left.
    #[inline]
    pub fn had(&self, slot: Slot) -> bool {
        self.previous.contains(slot)
    }

    pub fn visible(&self) -> &[Slot] {
        self.visible.as_slice()
    }

    #[inline]
    pub fn sight(&self, world: &World, slot: Slot) -> Sight {
        if world.owner(slot) == Some(self.player) { Sight::Owner } else { Sight::Public }
    }

    /// Ends the framing of entities, and takes out those that are `barred`, such as the dead.
    pub fn seal(&mut self, world: &World, barred: impl Iterator<Item = Slot>) {
        world.slot(self.player).into_iter().chain([Slot::RESOURCES]).for_each(|slot| self.show(slot));
        let mut barred: Vec<Slot> = barred.filter(|&slot| self.visible.contains(slot)).collect();
        if !barred.is_empty() {
            barred.sort_unstable();
            let is_barred = |slot: &Slot| barred.binary_search(slot).is_ok();
            let mut never_seen: Vec<Slot> = self.entered.extract_if(.., |slot| is_barred(slot)).collect();
            never_seen.sort_unstable();
            for &slot in barred.iter().filter(|slot| never_seen.binary_search(slot).is_err()) {
                self.previous.insert(slot);
            }
            self.visible.retain(|slot| !is_barred(&slot));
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
