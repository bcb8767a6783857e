//! What a predicted rule does to tiles and to other entities is predicted, and so are children.

use super::{COUNT_EVENTS, LINKS, WALK, passes};

#[test]
fn a_coin_goes_at_once_and_counts_once_even_when_the_budget_delays_other_entities() {
    let take = "rule('take', { 'Input' }, function(e)
                    for _, coin in world.near(e.Transform.position, 5, { 'Tag' }) do
                        coin:despawn()
                        world.Round.count += 1
                        e.Stats.long += 1
                    end
                end)";
    let crowd = "rule('jitter', { 'Shape' }, function(e) e.Stats.long += 1 end)";
    let hooks = "on.SceneStarted(function() world.spawn('note'):add('Stats') end)
                 hook('Tag.on_removed', function() world.all({})[1].Stats.long += 1 end)";
    let settings = super::super::SETTINGS.replace("view = [400, 300]", "bytes_per_second = 8000");
    for link in LINKS {
        passes(
            &[WALK, ("shared/when_near.luau", take), ("server/crowd.luau", crowd), ("client/hooks.luau", hooks), ("game.toml", &settings)],
            &format!(
                "for x = 1, 20 do world.spawn('ghost', vec2(x * 15, 0)) end
                 for _ = 1, 200 do world.spawn('thing', vec2(0, 50)) end
                 t.network({{ {link} }})
                 local ann = t.join('Ann')
                 t.step(240)
                 ann.input.move = vec2(1, 0)
                 local most = 0
                 for tick = 1, 300 do
                     t.step(1)
                     local me = ann.world.me()
                     local taken, left = me.Stats.long, ann.world.count({{ 'Tag' }})
                     assert(taken + left == 20 and ann.world.Round.count == taken, `tick {{tick}}: {{taken}} and {{left}}`)
                     assert(taken == math.min(20, (me.Transform.position.x + 5) // 15), `tick {{tick}}: {{taken}}`)
                 end
                 assert({lossy} or ann.net.corrections == 0 and ann.world.all({{}})[1].Stats.long == 20)",
                lossy = link.contains("loss")
            ),
        );
    }
}

#[test]
fn a_change_that_the_server_does_not_make_is_undone_whole() {
    let open = "rule('open', { 'Input' }, function(e)
                    if e.Input.fire_pressed and e.Purse.coins > 0 then
                        local chest, ghost = world.all({ 'Shape' })[1], world.all({ 'Tag' })[1]
                        chest.Bag.numbers = {}
                        chest.Transform.position = vec2(9, 9)
                        chest:remove('Stats')
                        ghost:despawn()
                    end
                end)";
    passes(
        &[("shared/open.luau", open)],
        "local chest, ghost = world.spawn('chest'), world.spawn('ghost', vec2(3, 4))
         chest.Stats.long = 7
         t.network({ latency_ms = 100 })
         local ann = t.join('Ann')
         t.step(60)
         ann.player.Purse.coins = 0
         ann.input.fire = true
         t.step(1)
         local seen = ann.world.get(chest.id)
         assert(#seen.Bag.numbers == 0 and not seen:has('Stats') and not ann.world.get(ghost.id))
         t.step(30)
         assert(#seen.Bag.numbers == 3 and seen.Stats.long == 7 and seen.Transform.position == vec2(0, 0))
         assert(ann.world.get(ghost.id).Transform.position == vec2(3, 4))",
    );
}

pub const GROUND: [(&str, &str); 2] = [
    ("assets/a.png.toml", "frame = [10, 10]"),
    (
        "classes/ground.toml",
        "Transform = {}\nCollider.shape = 'tiles'\nTilemap = { source = 'a.png', name = 'ground' }",
    ),
];

#[test]
fn a_shaft_is_dug_and_fallen_down_without_a_correction() {
    let dig = "rule('dig', { 'Input' }, function(e)
                   local ground = world.tilemap('ground')
                   if not ground or not e.Input.fire then return end
                   local below = tiles.cell_at(ground, e.Transform.position + vec2(0, 8))
                   if e.Mover.on_floor and tiles.get(ground, below) > 0 then
                       tiles.set(ground, below, 0)
                       tiles.set(ground, below + vec2(20, 0), 2)
                       e.Stats.long += 1
                   end
               end)";
    let settings = format!("{}\n[physics]\ngravity = [0, 900]", super::super::SETTINGS);
    let hero = "Transform.position = [5, -10]\nStats = {}\nCollider.size = [8, 8]\nMover = {}";
    passes(
        &[GROUND[0], GROUND[1], ("shared/dig.luau", dig), ("game.toml", &settings), ("classes/hero.toml", hero)],
        "tiles.fill(world.spawn('ground'), vec2(-2, 0), vec2(2, 40), 1)
         t.network({ latency_ms = 100 })
         local ann = t.join('Ann')
         t.step(90)
         local before = ann.net.corrections
         ann.input.fire = true
         t.step(1)
         assert(tiles.get(ann.world.tilemap('ground'), vec2(20, 0)) == 2 and ann.world.me().Stats.long == 1)
         t.step(240)
         assert(ann.player.Stats.long > 18 and ann.player.Transform.position.y > 170, `{ann.player.Stats.long}`)
         assert(ann.net.corrections == before, `{ann.net.mispredicted}`)",
    );
}

#[test]
fn a_child_is_predicted_with_its_parent_and_keeps_its_secrets() {
    let spin = "rule('count', { 'Parent', 'Stats' }, function(e)
                    e.Stats.long += 1
                    if e.Stats.long % 20 == 0 then emit.Shout({ who = e }) end
                end)";
    passes(
        &[WALK, COUNT_EVENTS, ("shared/spin.luau", spin)],
        "t.network({ latency_ms = 100 })
         local ann, bo = t.join('Ann'), t.join('Bo')
         local chest = world.spawn('chest')
         chest:add('Parent')
         chest.Parent.entity = ann.player
         chest.Parent.position = vec2(0, -20)
         chest.Purse.coins = 9
         tweens.start(chest.Stats, { single = 1 }, 3000)
         tweens.start(chest.Purse, { coins = 500 }, 3000)
         t.step(30)
         local corrections = ann.net.corrections
         ann.input.move = vec2(1, 0)
         local seen = ann.world.get(chest.id)
         for _ = 1, 100 do
             t.step(1)
             assert(seen.Transform.position == ann.world.me().Transform.position + vec2(0, -20))
             assert(seen.Purse.coins == 0 and not seen:has('Hand'))
         end
         assert(seen.Stats.long > chest.Stats.long and bo.world.get(chest.id).Stats.long < chest.Stats.long)
         assert(ann.world.all({})[1].Stats.long == seen.Stats.long // 20)
         assert(ann.net.corrections == corrections, `{ann.net.mispredicted}`)",
    );
}

#[test]
fn what_is_picked_up_follows_at_once_and_stays_where_it_is_dropped() {
    let carry = "rule('carry', { 'Input' }, function(e)
                     local crate = world.all({ 'Shape' })[1]
                     if not e.Input.fire_pressed then return end
                     if crate:has('Parent') then crate:remove('Parent') else
                         crate:add('Parent')
                         crate.Parent.entity = e
                     end
                 end)";
    passes(
        &[WALK, ("shared/carry.luau", carry)],
        "local crate = world.spawn('thing', vec2(40, 0))
         t.network({ latency_ms = 100 })
         local ann = t.join('Ann')
         t.step(60)
         local seen, me = ann.world.get(crate.id), ann.world.me()
         ann.input.move = vec2(1, 0)
         ann.input.fire = true
         for tick = 1, 40 do
             t.step(1)
             assert(seen.Transform.position == me.Transform.position, `tick {tick}`)
         end
         local dropped = me.Transform.position
         ann.input.fire = false
         ann.input.fire = true
         for tick = 1, 40 do
             t.step(1)
             assert(vector.magnitude(seen.Transform.position - dropped) < 0.1, `tick {tick}`)
         end
         assert(ann.net.corrections == 0, `{ann.net.mispredicted}`)",
    );
}
