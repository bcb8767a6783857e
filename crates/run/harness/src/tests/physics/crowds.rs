//! No crowd of colliders can stall a room or take its memory.

use super::{FLAT, TOP_DOWN, free_some_slots, game_on, plays};
use crate::Harness;
use crate::tests::collect_errors;

/// `Round.count` is the number of `Touched` less that of `Parted`.
const COUNT: (&str, &str) = (
    "server/count.luau",
    "on.Touched(function() world.Round.count += 1 end) on.Parted(function() world.Round.count -= 1 end)",
);

const SMALL_LIMIT: (&str, &str) = ("game.toml", "physics.layers = ['player']\nlimits.contacts = 5000");

#[test]
fn of_a_pile_of_sensors_the_oldest_work_and_the_rest_come_back_as_it_shrinks() {
    plays(
        &[""],
        &[TOP_DOWN, COUNT],
        "local pile = {}
         for i = 1, 4000 do pile[i] = world.spawn('zone', vec2(300, -200)) end
         local far, walker = world.spawn('zone', vec2(900, 0)), world.spawn('walker', vec2(900, 0))
         t.step(3)
         reported('classes/zone.toml: class `zone` at (300, -200) in the scene `main` is in too large a crowd')
         assert(#pile[1].Collider.touching == 60 and #pile[61].Collider.touching == 60 and #pile[62].Collider.touching == 0)
         assert(far.Collider.touching[1] == walker and world.Round.count == 61 * 60 + 2)
         assert(#physics.overlapping(pile[4000]) == 3999)

         walker.Transform.position = vec2(300, -200)
         t.step(1)
         assert(#walker.Collider.touching == 61)
         walker:despawn()
         for i = 1, 3990 do pile[i]:despawn() end
         t.step(5)
         for i = 3991, 4000 do assert(#pile[i].Collider.touching == 9) end
         local next = {}
         for i = 1, 200 do next[i] = world.spawn('zone', vec2(0, -500)) end
         t.step(1)
         assert(#next[1].Collider.touching == 199 and #next[200].Collider.touching == 199)",
    );
}

#[test]
fn a_pile_of_bodies_comes_apart_a_few_at_a_time_while_others_fall_as_ever() {
    plays(
        &FLAT,
        &[("game.toml", "physics = { gravity = [0, 900], layers = ['player'] }\nlimits.contacts = 5000")],
        "local pile = {}
         for i = 1, 100 do pile[i] = world.spawn('ball', vec2(-500, 0)) end
         local crate = world.spawn('crate', vec2(100, 0))
         t.step(1)
         reported('class `ball` at (-500, 0) in the scene `main` is in too large a crowd')
         assert(at(pile[1]) ~= vec2(-500, 0) and at(pile[100]) == vec2(-500, 0))
         t.step(300)
         near(at(crate), vec2(100, 56), 0.5)
         for _, ball in pile do assert(at(ball).y > 100) end",
    );
}

#[test]
fn movers_that_are_left_out_still_walk_and_stop_at_walls() {
    plays(
        &FLAT,
        &[("game.toml", "physics = { gravity = [0, 900], layers = ['player'] }\nlimits.contacts = 5000")],
        "local pile = {}
         for i = 1, 300 do pile[i] = world.spawn('walker', vec2(20, 40)) pile[i].Mover.velocity = vec2(120, 0) end
         world.spawn('block', vec2(100, 56))
         t.step(60)
         reported('class `walker`')
         for _, e in pile do near(at(e), vec2(87, 57)) end",
    );
}

#[test]
fn what_has_few_pairs_is_no_crowd_however_many_there_are() {
    plays(
        &[""],
        &[TOP_DOWN, COUNT],
        "for _ = 1, 4000 do
             local shot = world.spawn('zone', vec2(0, -900)).Collider
             shot.layer, shot.ignores = 'player', { 'player' }
             world.spawn('block', vec2(0, -800))
         end
         t.step(1)
         local huge = world.spawn('zone', vec2(3000, 3000))
         huge.Collider.size = vec2(6000, 6000)
         for i = 0, 19999 do world.spawn('block', vec2(i % 200, i // 200) * 20 + vec2(100, 100)) end
         t.step(1)
         huge.Transform.position += vec2(1, 0)
         t.step(1)
         assert(#huge.Collider.touching == 20000 and world.Round.count == 20000)",
    );
}

#[test]
fn a_heap_of_large_colliders_that_lands_on_many_small_ones_is_a_crowd() {
    plays(
        &[""],
        &[SMALL_LIMIT, COUNT],
        "for i = 0, 399 do world.spawn('block', vec2(i % 20, i // 20) * 20) end
         t.step(1)
         for _ = 1, 80 do world.spawn('zone', vec2(200, 200)).Collider.size = vec2(500, 500) end
         t.step(5)
         reported('class `zone` at (200, 200) in the scene `main` is in too large a crowd', 'contacts are not kept up')
         -- Under so small a limit, each of 480 colliders has 32 overlaps of its own.
         assert(world.Round.count == 31 * (30 + 400))",
    );
}

#[test]
fn a_polygon_counts_by_its_pieces() {
    plays(
        &[""],
        &[TOP_DOWN],
        "local points, stars = {}, {}
         for i = 1, 256 do points[i] = vec2(math.cos(i * math.pi / 128), math.sin(i * math.pi / 128)) * (20 + i % 2 * 80) end
         for i = 1, 50 do
             stars[i] = world.spawn('crate', vec2(0, -500))
             stars[i].Collider.shape, stars[i].Collider.points = 'polygon', points
         end
         t.step(2)
         reported('class `crate` at (0, -500) in the scene `main` is in too large a crowd')
         assert(#stars[50].Collider.touching == 0)",
    );
}

#[test]
fn a_mover_with_too_much_in_its_way_stays_where_it_is_and_holds_up_no_other() {
    plays(
        &[" "],
        &[SMALL_LIMIT],
        "tiles.fill(ground, vec2(0, 10), vec2(199, 209), 1)
         local giant, walker = world.spawn('walker', vec2(1600, 1700)), world.spawn('walker', vec2(0, -100))
         giant.Collider.size, giant.Mover.velocity, walker.Mover.velocity = vec2(1500, 1500), vec2(60, 0), vec2(60, 0)
         t.step(10)
         reported('class `walker` at (1600, 1700) in the scene `main` has too many colliders or tiles in its way', 'not kept up', 'not kept up')
         assert(at(giant) == vec2(1600, 1700))
         near(at(walker), vec2(10, -100))
         tiles.fill(ground, vec2(0, 10), vec2(199, 209), 0)
         t.step(10)
         near(at(giant), vec2(1610, 1700))",
    );
}

#[test]
fn tile_layers_are_limited() {
    let layer = ("classes/layer.toml", "Transform = {}\nTilemap.source = 'a.tmx'\nCollider.shape = 'tiles'");
    plays(
        &[" "],
        &[("game.toml", "physics.layers = ['player']\nlimits.contacts = 1000"), layer],
        "for _ = 1, 500 do world.spawn('layer') end
         t.step(1)
         reported('class `layer` at (0, 0) in the scene `main` is in too large a crowd')",
    );
}

#[test]
fn joints_beyond_what_one_entity_may_have_hold_once_others_go() {
    plays(
        &[""],
        &[SMALL_LIMIT],
        "local hub, balls = world.spawn('block', vec2(0, -500)), {}
         for i = 1, 13 do
             balls[i] = world.spawn('ball', vec2(30 * i, 0))
             balls[i]:add('Joint')
             balls[i].Joint.b, balls[i].Body.velocity = hub, vec2(0, 60)
         end
         t.step(30)
         reported('class `block` at (0, -500) in the scene `main` has too many joints')
         near(at(balls[12]), vec2(360, 0), 1)
         near(at(balls[13]), vec2(390, 30), 1)
         balls[1]:despawn()
         t.step(30)
         near(at(balls[13]), vec2(390, 30), 1)",
    );
}

#[test]
fn who_is_left_out_does_not_depend_on_how_the_world_is_stored() {
    let script = "each_tick('pour', function() for i = 1, 20 do
                      local e = world.spawn(({ 'zone', 'ball', 'walker' })[i % 3 + 1], vec2(math.random(), math.random()) * 30)
                      e.Collider.size = vec2(1, 1) * math.random(8, 50)
                  end end)";
    let game = game_on(&FLAT, &[SMALL_LIMIT, ("server/pour.luau", script)]);
    let hashes = [false, true].map(|shuffles| {
        let mut server = game.server().unwrap();
        let errors = collect_errors(&mut server.rules);
        free_some_slots(&mut server.world, shuffles);
        let mut harness = Harness::new(server, 1);
        harness.run(40);
        assert!(!errors.borrow().is_empty());
        (harness.server.world.hash(), errors.take())
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn a_clients_own_pile_is_thinned_too() {
    let script = "on.SceneStarted(function() for _ = 1, 4000 do world.spawn('zone', vec2(0, -300)) end end)
                  on.Touched(function(event) event.entity.Stats.long += 1 end)";
    plays(
        &[""],
        &[TOP_DOWN, ("client/pile.luau", script)],
        "local ann = t.join('Ann')
         t.step(5)
         reported('class `zone` at (0, -300)')
         local pile = ann.world.all({ 'Tag' })
         assert(pile[1].Stats.long == 60 and pile[4000].Stats.long == 0)",
    );
}
