//! The set of entities and events that one player may see. Framing fills it in, and encoding sends nothing else.

use gaggle_catalog::CellRange;
use gaggle_world::builtin::{INPUT, PARENT, PLAYER, PREDICTORS_COMPONENTS};
use gaggle_world::{ComponentSet, EntityId, Event, FieldId, SeenBy, Slot, SlotBits, World};
use glam::Vec2;

use crate::prefetch::{MAX_PREFETCHES, prefetch, prefetch_end};

/// What a player is to an entity, which decides how much of it they see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ViewerKind {
    Public,
    /// The player predicts a child that has no owner, along with its parent.
    Predictor,
    Owner,
}

impl ViewerKind {
    /// The components that may be seen on any entity.
    pub fn allowed(self, world: &World) -> ComponentSet {
        let mut allowed =
            world.schema().visible_to(if self == Self::Owner { SeenBy::Owner } else { SeenBy::All });
        if self == Self::Predictor {
            allowed = allowed.union(PREDICTORS_COMPONENTS.into_iter().collect());
        }
        allowed
    }

    pub fn components(self, world: &World, slot: Slot) -> ComponentSet {
        world.components(slot).intersection(self.allowed(world))
    }

    /// The fields that are sent. A player's own `Input` is not, since it comes from them. Others may be sent what the player
    /// holds, but no press, since they would repeat it in each tick that they predict.
    pub fn fields(self, world: &World, slot: Slot) -> impl Iterator<Item = FieldId> {
        let schema = world.schema();
        let components = self.components(world, slot);
        let is_sent = move |id: FieldId, seen_by| match id.component {
            INPUT if components.contains(PLAYER) => {
                self != Self::Owner && schema.actions().iter().any(|&(_, held)| held == id)
            }
            component if PREDICTORS_COMPONENTS.contains(&component) => true,
            _ => seen_by == SeenBy::All || seen_by == SeenBy::Owner && self == Self::Owner,
        };
        let fields = components.iter().flat_map(|component| schema.fields(component));
        fields.filter(move |(id, field)| is_sent(*id, field.seen_by)).map(|(id, _)| id)
    }

    /// Whether the client may predict the entity, and so needs it bit for bit.
    pub fn is_exact(self, world: &World, slot: Slot) -> bool {
        self != Self::Public || world.schema().class(world.class(slot)).predicted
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
pub struct EventDelivery {
    pub event: Event,
    pub tick: u64,
    /// The entity that emitted it, if this player predicts that entity and so may have predicted the event.
    pub predicted_from: Option<EntityId>,
}

/// State for the framing layer: the tile chunks that it has shown, and what it chose them by.
#[derive(Default)]
pub struct FramedChunks {
    pub shown: Vec<Slot>,
    pub spans: Vec<(EntityId, CellRange)>,
    pub revision: u64,
}

/// What one player sees. An entity that the framing layer shows stays visible until it is hidden or
/// despawned. The resources and the player's own entity are always visible.
pub struct Frame {
    player: EntityId,
    player_slot: Slot,
    wanted: SlotBits,
    visible: SlotBits,
    len: usize,
    /// The calls of `show` and `hide` that are not in `wanted` yet. They wait so that their bits can be prefetched.
    requests: Vec<(Slot, bool)>,
    /// The entities whose visibility `seal` has to decide again.
    touched: Vec<Slot>,
    entered: Vec<Slot>,
    left: Vec<Slot>,
    is_first: bool,
    /// State for the framing layer: the centre of the last view.
    pub center: Option<Vec2>,
    pub chunks: FramedChunks,
    /// The events of this snapshot that the player gets, in order.
    pub events: Vec<EventDelivery>,
    /// How many of the player's commands the rules have had, up to the last one that the player predicted.
    pub commands_applied: u64,
}

impl Frame {
    pub fn new(player: EntityId, player_slot: Slot) -> Self {
        Self {
            player,
            player_slot,
            wanted: SlotBits::default(),
            visible: SlotBits::default(),
            len: 0,
            requests: Vec::new(),
            touched: vec![Slot::RESOURCES, player_slot],
            entered: Vec::new(),
            left: Vec::new(),
            is_first: true,
            center: None,
            chunks: FramedChunks::default(),
            events: Vec::new(),
            commands_applied: 0,
        }
    }

    pub fn player(&self) -> EntityId {
        self.player
    }

    pub fn player_slot(&self) -> Slot {
        self.player_slot
    }

    /// Whether nothing has been sent from this frame yet.
    pub fn is_first(&self) -> bool {
        self.is_first
    }

    #[inline]
    pub fn show(&mut self, slot: Slot) {
        self.requests.push((slot, true));
    }

    #[inline]
    pub fn hide(&mut self, slot: Slot) {
        self.requests.push((slot, false));
    }

    fn apply_requests(&mut self) {
        for (slot, is_wanted) in self.requests.drain(..) {
            if self.wanted.set(slot, is_wanted) {
                self.touched.push(slot);
            }
        }
    }

    /// Brings the frame into the CPU cache.
    #[inline]
    pub fn prefetch(&self) {
        prefetch(Some(&(self.center, self.chunks.revision, self.events.len(), self.entered.len(), self.len)));
    }

    /// Prefetches what `seal` needs.
    #[inline]
    pub fn prefetch_for_sealing(&mut self) {
        for list in [&mut self.touched, &mut self.entered, &mut self.left] {
            prefetch_end(list);
        }
        for &(slot, _) in self.requests.iter().take(MAX_PREFETCHES) {
            prefetch(Some(&(self.wanted.contains(slot), self.visible.contains(slot))));
        }
    }

    /// Hides everything, for a framing that starts afresh in each snapshot.
    pub fn clear(&mut self) {
        self.apply_requests();
        self.touched.extend(std::mem::take(&mut self.wanted).iter());
    }

    /// Whether the entity was visible at the last `seal`.
    #[inline]
    pub fn contains(&self, slot: Slot) -> bool {
        self.visible.contains(slot)
    }

    pub fn visible(&self) -> impl Iterator<Item = Slot> {
        self.visible.iter()
    }

    /// The visible entities, without the resources.
    pub fn population(&self) -> usize {
        self.len.saturating_sub(1)
    }

    #[inline]
    pub fn viewer_kind(&self, world: &World, slot: Slot) -> ViewerKind {
        if world.owner(slot) == Some(self.player) {
            ViewerKind::Owner
        } else if world.has(slot, PARENT)
            && !ViewerKind::Public.is_exact(world, slot)
            && world.is_predicted_by(slot, self.player)
        {
            ViewerKind::Predictor
        } else {
            ViewerKind::Public
        }
    }

    /// Finishes the frame's entities. `dead` were despawned since the last snapshot. `forced` overrides the
    /// framing layer, and is called for the entities that it touched and for those in `reviewed`.
    pub fn seal(
        &mut self,
        world: &World,
        dead: &[Slot],
        reviewed: &[Slot],
        forced: impl Fn(Slot) -> Option<bool>,
    ) {
        self.apply_requests();
        for &slot in dead {
            self.wanted.set(slot, false);
            if self.visible.set(slot, false) {
                self.left.push(slot);
            }
        }
        for slot in self.touched.drain(..).chain(reviewed.iter().copied()) {
            let is_own = slot == self.player_slot || slot == Slot::RESOURCES;
            let is_shown = is_own || forced(slot).unwrap_or_else(|| self.wanted.contains(slot));
            if world.is_alive(slot) && self.visible.set(slot, is_shown) {
                if is_shown { &mut self.entered } else { &mut self.left }.push(slot);
            }
        }
        self.len = self.len + self.entered.len() - self.left.len();
    }

    pub fn entered(&self) -> &[Slot] {
        &self.entered
    }

    pub fn left(&self) -> &[Slot] {
        &self.left
    }

    /// Starts the next snapshot.
    pub fn advance(&mut self) {
        self.entered.clear();
        self.left.clear();
        self.events.clear();
        self.is_first = false;
    }
}
