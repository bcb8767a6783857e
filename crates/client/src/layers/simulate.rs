//! One tick of the client's own rules.

use gaggle_world::builtin::INPUT;
use gaggle_world::{Event, Rules, Value, World};

pub trait Simulate {
    /// Runs the tick that `world.tick` names, with the player's `Input` fields and the events that arrived.
    fn tick(&mut self, world: &mut World, rules: &mut Rules, input: &[Value], events: &[Event]);
}

pub struct Simulation;

impl Simulate for Simulation {
    fn tick(&mut self, world: &mut World, rules: &mut Rules, input: &[Value], events: &[Event]) {
        rules.start_tick(world);
        if let Some(me) = world.me.and_then(|me| world.slot(me)) {
            (0..).zip(input).for_each(|(index, value)| world.store(me, INPUT.field(index), value.clone()));
        }
        events.iter().for_each(|event| rules.deliver(world, event));
        rules.run_tick(world);
    }
}
