//! One tick of the world.

use gaggle_world::builtin::{
    INPUT, PLAYER, PLAYER_CONNECTED, PLAYER_JOINED, PLAYER_LAG_MS, PLAYER_LEFT, PLAYER_NAME, SCENE_STARTED,
};
use gaggle_world::{ClassId, EntityId, Event, Rules, Scene, Value, World, limits};

/// All that enters a tick from outside. The same game, keys and arrivals give the same world.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Arrivals {
    /// The names of the players who join.
    pub joins: Vec<String>,
    /// Players whose link was lost, or who are back.
    pub connections: Vec<(EntityId, bool)>,
    pub inputs: Vec<PlayerInput>,
    pub commands: Vec<Event>,
    pub leaves: Vec<EntityId>,
    /// Whether this tick stands still. Players still come, go and give commands.
    pub is_paused: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlayerInput {
    pub player: EntityId,
    /// Those of `Input`. With none, every action is at rest.
    pub fields: Vec<Value>,
    pub lag_ms: u8,
}

pub trait Simulate {
    /// Fills the empty world, before the first tick.
    fn start(&mut self, world: &mut World, rules: &mut Rules, scene: &Scene);

    /// Runs the tick that `world.tick` names. Returns an entity for each of the joins.
    fn tick(&mut self, world: &mut World, rules: &mut Rules, arrivals: &Arrivals) -> Vec<EntityId>;
}

/// Input, joins, commands and leaves, in that order, then every rule, and then any change of scene.
pub struct Simulation {
    pub player_class: ClassId,
}

impl Simulate for Simulation {
    fn start(&mut self, world: &mut World, rules: &mut Rules, scene: &Scene) {
        rules.attend(world);
        world.enter_scene(scene);
        rules.start_tick(world);
        rules.deliver(world, &Event::new(SCENE_STARTED, [scene.name.as_str().into(), false.into()]));
        world.record_past();
    }

    fn tick(&mut self, world: &mut World, rules: &mut Rules, arrivals: &Arrivals) -> Vec<EntityId> {
        world.set_paused(arrivals.is_paused);
        rules.start_tick(world);
        for &(player, is_connected) in &arrivals.connections {
            world
                .slot(player)
                .into_iter()
                .for_each(|slot| world.store(slot, PLAYER_CONNECTED, is_connected.into()));
        }
        arrivals.inputs.iter().for_each(|input| input.apply(world));
        let joined = arrivals.joins.iter().map(|name| self.join(world, rules, name)).collect();
        for command in &arrivals.commands {
            rules.deliver(world, command);
        }
        for &player in &arrivals.leaves {
            let Some(slot) = world.slot(player) else { continue };
            world.store(slot, PLAYER_CONNECTED, false.into());
            rules.deliver(world, &Event::new(PLAYER_LEFT, [player.into()]));
            world.despawn(slot);
        }
        rules.run_tick(world);
        match world.next_scene().cloned() {
            Some(scene) => self.start(world, rules, &scene),
            None => world.record_past(),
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
        if world.keeps_past() {
            world.store(slot, PLAYER_LAG_MS, f64::from(limits::REWIND_MS.min(self.lag_ms.into())).into());
        }
    }
}

impl Simulation {
    fn join(&self, world: &mut World, rules: &mut Rules, name: &str) -> EntityId {
        let slot = world.spawn(self.player_class);
        let player = world.id(slot);
        world.add(slot, PLAYER);
        world.add(slot, INPUT);
        world.store(slot, PLAYER_NAME, name.into());
        world.store(slot, PLAYER_CONNECTED, true.into());
        world.set_owner(slot, Some(player));
        rules.deliver(world, &Event::new(PLAYER_JOINED, [player.into()]));
        player
    }
}
