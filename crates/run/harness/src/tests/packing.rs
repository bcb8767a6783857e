//! Rigid bodies and tiles that change in every tick take few bytes, and still arrive right.

use std::time::Duration;

use gaggle_protocol::LinkConditions;
use gaggle_world::builtin::{BODY, BODY_ASLEEP, BODY_SPIN, BODY_VELOCITY, POSITION, ROTATION};
use gaggle_world::{EntityId, World};
use glam::Vec2;

use super::{game, passes};
use crate::Harness;

const BODIES: u64 = 120;

const CLASSES: [(&str, &str); 3] = [
    ("classes/wall.toml", "Transform = {}\nCollider = {}"),
    ("classes/crate.toml", "Transform = {}\nBody = {}\nCollider.size = [12, 12]"),
    (
        "classes/paddle.toml",
        "extends = 'wall'\nCollider.size = [160, 8]\nBody = { kind = 'kinematic', spin = 1 }",
    ),
];

/// A paddle stirs bodies in a tub. A few are large, and so have finer rotations.
const PILE: &str = "on.SceneStarted(function()
    world.spawn('wall', vec2(0, 150)).Collider.size = vec2(400, 100)
    world.spawn('wall', vec2(-170, -300)).Collider.size = vec2(100, 900)
    world.spawn('wall', vec2(170, -300)).Collider.size = vec2(100, 900)
    world.spawn('paddle', vec2(0, 0))
    for i = 0, 119 do
        local body = world.spawn('crate', vec2(i % 8 * 28 - 100 + i // 8 % 2 * 3, -20 - i // 8 * 28))
        body.Collider.shape = if i % 2 == 0 then 'rect' else 'circle'
        body.Collider.size = if i % 20 == 0 then vec2(26, 26) else vec2(12, 12)
    end
end)";

fn watch(files: &[(&str, &str)]) -> Harness {
    let settings = ("game.toml", "game.player = 'hero'\nphysics.gravity = [0, 600]");
    let game = game(&[&[settings], &CLASSES[..], files].concat());
    let mut server = game.server().unwrap();
    (server.settings.snapshot_rate, server.settings.bytes_per_second) = (60, usize::MAX);
    let mut harness = Harness::new(server, 0);
    harness.join(game.bot("A")).unwrap();
    harness
}

/// The bytes of an average tick, in each of which the client must hold its frame.
fn bytes_per_tick(harness: &mut Harness) -> u64 {
    harness.run(30);
    let before = harness.guests[0].bytes_received;
    for _ in 0..120 {
        harness.step();
        assert_eq!(harness.difference(0), None);
    }
    (harness.guests[0].bytes_received - before) / 120
}

#[test]
fn a_tumbling_body_takes_under_nine_bytes() {
    let bytes = bytes_per_tick(&mut watch(&[("server/pile.luau", PILE)]));
    assert!((5 * BODIES..9 * BODIES).contains(&bytes), "{bytes}");
}

#[test]
fn on_a_bad_link_a_body_is_always_in_a_state_that_the_server_had() {
    let state = |world: &World, id: EntityId| {
        let number = |field| world.get::<f32>(id, field);
        Some((number(ROTATION)?, world.get::<Vec2>(id, BODY_VELOCITY)?, number(BODY_SPIN)?))
    };
    let mut harness = watch(&[("server/pile.luau", PILE)]);
    let world = &harness.server.world;
    let ids =
        Vec::from_iter(world.entities().filter(|&slot| world.has(slot, BODY)).map(|slot| world.id(slot)));
    let (latency, jitter) = (Duration::from_millis(60), Duration::from_millis(80));
    let mut history = vec![Vec::new(); ids.len()];
    for tick in 0..240 {
        if tick == 5 {
            harness.set_conditions(LinkConditions { latency, jitter, loss: 0.3, duplication: 0.1 });
        }
        harness.step();
        for (&id, past) in ids.iter().zip(&mut history) {
            past.extend(state(&harness.server.world, id));
            let (rotation, velocity, spin) = state(&harness.guests[0].client.world, id).unwrap();
            let is_rounding_of = |truth: &(f32, Vec2, f32)| {
                (truth.0 - rotation).abs() <= 1.001 / 256.0
                    && truth.1.abs_diff_eq(velocity, 0.501)
                    && (truth.2 - spin).abs() <= 1.001 / 32.0
            };
            assert!(past.iter().any(is_rounding_of), "body {id} in tick {tick}");
        }
    }
    harness.set_conditions(LinkConditions::default());
    harness.run(60);
    assert_eq!(harness.difference(0), None);
}

#[test]
fn a_body_that_comes_to_rest_is_exact_and_free() {
    let drop = "on.SceneStarted(function()
        world.spawn('wall', vec2(0, 50)).Collider.size = vec2(400, 20)
        world.spawn('crate').Body.spin = 7
    end)";
    let mut harness = watch(&[("server/drop.luau", drop)]);
    harness.run(200);
    let (server, client, id) = (&harness.server.world, &harness.guests[0].client.world, EntityId(2));
    assert_eq!(client.get(id, BODY_ASLEEP), Some(true));
    assert_ne!(server.get::<f32>(id, ROTATION).unwrap() * 128.0 % 1.0, 0.0);
    assert_eq!(client.get::<f32>(id, ROTATION), server.get(id, ROTATION));
    assert!(
        client.get::<Vec2>(id, POSITION).unwrap().distance(server.get(id, POSITION).unwrap()) <= 1.0 / 16.0
    );
    let mut empty = watch(&[]);
    empty.run(200);
    assert_eq!(bytes_per_tick(&mut harness), bytes_per_tick(&mut empty));
}

#[test]
fn only_what_keeps_changing_on_a_body_that_is_not_predicted_is_rounded() {
    passes(
        &CLASSES,
        "local ann = t.join('Ann')
         local small, long, own = world.spawn('crate'), world.spawn('crate', vec2(0, 90)), world.spawn('crate', vec2(0, -90))
         long.Collider.size, own.owner = vec2(100, 4), ann.player
         local function seen(e) return ann.world.get(e.id) end
         local function push(e, speed) e.Body.velocity, e.Body.spin = vec2(speed, 0), 0.7 end
         for tick = 1, 12 do
             for _, e in { small, long, own } do push(e, 20.25 + tick) end
             t.step(1)
         end
         assert(seen(small).Body.velocity.x % 1 == 0 and seen(own).Body.velocity.x % 1 ~= 0)
         assert(seen(small).Transform.rotation * 128 % 1 == 0 and seen(small).Body.spin == small.Body.spin)
         t.step(8)
         assert(seen(small).Body.velocity == small.Body.velocity and small.Body.velocity.x % 1 ~= 0)
         local is_finer = false
         for _ = 1, 12 do
             t.step(1)
             assert(seen(long).Transform.rotation * 512 % 1 == 0)
             is_finer = is_finer or seen(long).Transform.rotation * 128 % 1 ~= 0
         end
         assert(is_finer)",
    );
}

#[test]
fn a_chunk_of_two_kinds_of_tile_takes_a_bit_for_each_cell() {
    let flicker = "on.SceneStarted(function() world.spawn('pit') end)
        each_tick('flicker', function()
            local pit = world.tilemap('pit')
            for at = 0, 32 * 32 - 1 do tiles.set(pit, vec2(at % 32, at // 32), math.random(0, 1)) end
        end)";
    let pit = ("classes/pit.toml", "Transform = {}\nTilemap = { source = 'a.png', name = 'pit' }");
    let bytes = bytes_per_tick(&mut watch(&[pit, ("server/flicker.luau", flicker)]));
    assert!((4 * 32..4 * 48).contains(&bytes), "{bytes}");
}
