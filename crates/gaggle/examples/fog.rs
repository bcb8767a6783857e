//! A game with no Luau and no files: one rule, and framing and merge layers of its own.
//!
//! A boat sails past a player who sees only a circle around them. Their client keeps the boat where it was
//! last seen, as a strategy game's fog of war does.

use std::error::Error;
use std::sync::Arc;

use gaggle::Vec2;
use gaggle::client::{Client, Merge, Overwrite};
use gaggle::harness::Harness;
use gaggle::protocol::{Absence, Change, Frame, Snapshot};
use gaggle::server::{Framing, Server, ServerSettings};
use gaggle::world::builtin::{POSITION, TRANSFORM};
use gaggle::world::{Class, Component, Field, Query, Role, Rule, Rules, Scene, Schema, Side, Type, World};

const TICK_RATE: u32 = 30;
const SIGHT: f32 = 100.0;

/// Shows what is within a circle around the player.
struct CircleFraming;

impl Framing for CircleFraming {
    fn frame(&mut self, world: &World, frame: &mut Frame) {
        let center: Vec2 = world.get(frame.player(), POSITION).unwrap_or_default();
        frame.clear();
        world.each_within(center - SIGHT, center + SIGHT, |slot, position| {
            if position.distance(center) <= SIGHT {
                frame.show(slot);
            }
        });
    }
}

/// Keeps what goes out of view, as it was last seen.
struct RememberingMerge;

impl Merge for RememberingMerge {
    fn merge(&mut self, world: &mut World, snapshot: &Snapshot) {
        for change in &snapshot.changes {
            if !matches!(change, Change::Leave { why: Absence::OutOfView, .. }) {
                Overwrite::apply(world, change);
            }
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut schema = Schema::new(Arc::default(), Default::default());
    let sail = schema.add_component(Component::new("Sail", [Field::new("wind", Type::Vec2)]));
    let wind = sail.field(0);
    let (mut lookout, mut boat) = (Class::new("lookout"), Class::new("boat"));
    lookout.add(&schema, TRANSFORM);
    boat.set(&schema, POSITION, Vec2::new(-200.0, 60.0))?.set(&schema, wind, Vec2::new(100.0, 0.0))?;
    let (lookout, boat) = (schema.add_class(lookout), schema.add_class(boat));
    let schema = Arc::new(schema);

    let mut rules = Rules::default();
    rules.add(Rule::each("sail", Side::Server, Query::with([TRANSFORM, sail]), move |call, boat| {
        let step = call.get::<Vec2>(boat, wind)? * call.dt() as f32;
        call.set(boat, POSITION, call.get::<Vec2>(boat, POSITION)? + step)
    }));
    let mut world = World::new(schema.clone(), Role::Server, TICK_RATE);
    let slot = world.spawn(boat);
    let boat = world.id(slot);
    let mut server = Server::new(world, rules, ServerSettings::new(Scene::empty("sea"), lookout));
    server.layers.frame = Box::new(CircleFraming);

    let mut client = Client::new(World::new(schema, Role::Client, TICK_RATE), Rules::default(), "Ann");
    client.layers.merge = Box::new(RememberingMerge);

    let mut harness = Harness::new(server, 0);
    let ann = harness.join(client)?;
    let mut log = Vec::new();
    for second in 1..=4 {
        harness.run(TICK_RATE.into());
        let truth = harness.server.world.get::<Vec2>(boat, POSITION).map(|position| position.x.round());
        let known =
            harness.guests[ann].client.world.get::<Vec2>(boat, POSITION).map(|position| position.x.round());
        println!("after {second} s the boat is at x = {truth:?}, and Ann has it at {known:?}");
        log.push(known);
    }
    // The circle ends at x = 80 on the boat's course.
    assert!(matches!(log[..], [None, Some(0.0..=20.0), Some(76.0..=80.0), Some(76.0..=80.0)]));
    Ok(())
}

#[test]
fn the_boat_stays_where_it_was_last_seen() {
    main().unwrap();
}
