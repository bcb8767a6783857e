//! Runs one tick of the world.

use std::sync::Arc;

use gaggle_saves::SaveState;
use gaggle_world::builtin::*;
use gaggle_world::{
    ClassId, EntityId, Event, Message, Rules, Scene, Slot, Surroundings, Value, World, limits,
};

/// The arguments of a rule's call of `world.save`.
pub type SaveRequest = (Arc<str>, Option<EntityId>);

/// All that enters a tick from outside. The same game, keys and arrivals give the same world.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Arrivals {
    pub joins: Vec<Join>,
    /// Players whose connection was lost (`false`) or restored (`true`).
    pub connections: Vec<(EntityId, bool)>,
    pub inputs: Vec<PlayerInput>,
    pub commands: Vec<Event>,
    pub leaves: Vec<(EntityId, Leave)>,
    /// The requests whose saves have become durable.
    pub saved: Vec<SaveRequest>,
    /// Whether the world is paused in this tick. Players still join, leave and send commands.
    pub is_paused: bool,
    pub surroundings: Surroundings,
    /// The messages from other rooms.
    pub messages: Vec<Message>,
    /// The events that answer the rules' requests, such as `HttpAnswered`.
    pub answers: Vec<Event>,
}

/// Why a player has left, in the order of `PlayerLeft`'s choices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leave {
    Quit,
    Lost,
    Kicked,
    Sent,
    Stopped,
}

impl Leave {
    pub const ALL: [Self; 5] = [Self::Quit, Self::Lost, Self::Kicked, Self::Sent, Self::Stopped];
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Join {
    pub name: String,
    /// This and the next two fields come from the player's [`crate::PlayerTicket`].
    pub id: Arc<str>,
    pub saved: Option<Arc<str>>,
    pub from: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlayerInput {
    pub player: EntityId,
    /// The values of the fields of `Input`. If it is empty, every action is at rest.
    pub fields: Vec<Value>,
    pub lag_ms: u8,
}

pub trait Simulate {
    /// Fills the empty world, before the first tick.
    fn start(&mut self, world: &mut World, rules: &mut Rules, save_state: &mut SaveState, scene: &Scene);

    /// Runs the tick that `world.tick` names. Returns an entity for each of the joins.
    fn tick(
        &mut self,
        world: &mut World,
        rules: &mut Rules,
        save_state: &mut SaveState,
        arrivals: &Arrivals,
    ) -> Vec<EntityId>;
}

/// Applies input, joins, `Saved` events, answers, messages, commands and leaves, in that order. Then it runs every rule, and any change of scene.
pub struct Simulation {
    pub player_class: ClassId,
}

impl Simulate for Simulation {
    fn start(&mut self, world: &mut World, rules: &mut Rules, save_state: &mut SaveState, scene: &Scene) {
        rules.register_hooks(world);
        let is_restored = save_state.enter_scene(world, scene);
        world.store(Slot::RESOURCES, SCENE_RESTORED, is_restored.into());
        rules.start_tick(world);
        rules.deliver(world, &Event::new(SCENE_STARTED, [scene.name.as_str().into(), is_restored.into()]));
        save_state.note_room_state(world);
        world.record_positions();
    }

    fn tick(
        &mut self,
        world: &mut World,
        rules: &mut Rules,
        save_state: &mut SaveState,
        arrivals: &Arrivals,
    ) -> Vec<EntityId> {
        world.set_paused(arrivals.is_paused);
        world.observe(&arrivals.surroundings);
        rules.start_tick(world);
        for &(player, is_connected) in &arrivals.connections {
            if let Some(slot) = world.slot(player) {
                world.store(slot, PLAYER_CONNECTED, is_connected.into());
            }
        }
        for input in &arrivals.inputs {
            input.apply(world);
        }
        world.press_bots_buttons();
        let joined = arrivals.joins.iter().map(|join| self.join(world, rules, save_state, join)).collect();
        for (name, entity) in &arrivals.saved {
            rules.deliver(world, &Event::new(SAVED, [name.clone().into(), (*entity).into()]));
        }
        for answer in &arrivals.answers {
            rules.deliver(world, answer);
        }
        rules.deliver_messages(world, &arrivals.messages);
        rules.deliver_commands(world, &arrivals.commands);
        for &(player, why) in &arrivals.leaves {
            let Some(slot) = world.slot(player) else { continue };
            world.store(slot, PLAYER_CONNECTED, false.into());
            rules.deliver(world, &Event::new(PLAYER_LEFT, [player.into(), Value::Choice(why as u32)]));
            if !world.has(slot, BOT) {
                save_state.save_leaving_player(world, slot);
            }
            world.despawn(slot);
        }
        rules.run_tick(world);
        match world.next_scene().cloned() {
            Some(scene) => self.start(world, rules, save_state, &scene),
            None => world.record_positions(),
        }
        joined
    }
}

impl PlayerInput {
    fn apply(&self, world: &mut World) {
        let Some(slot) = world.slot(self.player) else { return };
        for index in 0..world.schema().defaults(INPUT).len() {
            let value = self.fields.get(index).unwrap_or(&world.schema().defaults(INPUT)[index]).clone();
            world.store(slot, INPUT.field(index as u8), value);
        }
        if world.has_position_history() {
            world.store(slot, PLAYER_LAG_MS, f64::from(limits::REWIND_MS.min(self.lag_ms.into())).into());
        }
    }
}

impl Simulation {
    fn join(
        &self,
        world: &mut World,
        rules: &mut Rules,
        save_state: &mut SaveState,
        Join { name, id, saved, from }: &Join,
    ) -> EntityId {
        let slot = save_state.spawn_player(world, self.player_class, id, saved.as_deref());
        let player = world.id(slot);
        world.add(slot, PLAYER);
        world.add(slot, INPUT);
        world.store(slot, PLAYER_NAME, name.as_str().into());
        world.store(slot, PLAYER_ID, id.clone().into());
        world.store(slot, PLAYER_CONNECTED, true.into());
        world.set_owner(slot, Some(player));
        rules.deliver(
            world,
            &Event::new(PLAYER_JOINED, [player.into(), saved.is_some().into(), from.as_str().into()]),
        );
        player
    }
}
