//! What a client can work out is not sent, and nothing is sent beyond the budget.

use std::time::Duration;

use gaggle_protocol::LinkConditions;

use super::super::SETTINGS;
use super::{LINKS, game, passes};
use crate::Harness;

const FLY: &str = "rule('fly', { 'Shape' }, function(e, dt)
                       e.Stats.vector += vec2(math.sin(time.tick / 9 + e.id), math.random() - 0.5) * dt
                       e.Transform.position += e.Stats.vector * dt
                   end)";

/// The bytes that a player gets in a second, once 1,000 rafts have arrived.
fn bytes_per_second(files: &[(&str, &str)]) -> u64 {
    let spawn = "on.SceneStarted(function() for _ = 1, 1000 do world.spawn('raft') end end)";
    let game = game(&[files, &[("server/spawn.luau", spawn)]].concat());
    let mut harness = Harness::new(game.server().unwrap(), 0);
    harness
        .set_conditions(LinkConditions { latency: Duration::from_millis(20), ..LinkConditions::default() });
    let ann = harness.add(game.client("Ann").unwrap());
    harness.run(240);
    let before = harness.guests[ann].client.world.net.bytes_received;
    harness.run(300);
    assert!(harness.guests[ann].client.is_playing());
    (harness.guests[ann].client.world.net.bytes_received - before) / 5
}

#[test]
fn entities_that_follow_a_simple_shared_rule_cost_nothing() {
    let clamp = "rule('clamp', { 'Shape' }, function(e) if e.Stats.vector.x > 1e6 then e.Stats.vector = vec2(0, 0) end end)";
    let bytes = bytes_per_second(&[("shared/fly.luau", FLY), ("server/clamp.luau", clamp)]);
    assert!(bytes < 1000, "{bytes}");
}

#[test]
fn predicted_entities_and_reliable_events_keep_to_the_budget() {
    let settings = SETTINGS.replace("[network]", "[network]\nbytes_per_second = 40000");
    let shout = "each_tick('shout', function() emit.Shout({ text = string.rep('a', 200) }) end)";
    let bytes =
        bytes_per_second(&[("server/fly.luau", FLY), ("server/shout.luau", shout), ("game.toml", &settings)]);
    assert!((30_000..42_000).contains(&bytes), "{bytes}");
}

#[test]
fn extrapolation_agrees_with_the_server_whatever_else_changes_the_entities() {
    let meddle = "rule('meddle', { 'Shape' }, function(e)
                      if time.tick > 500 then return end
                      local roll = math.random(60)
                      if roll == 1 then e.Stats.vector = -e.Stats.vector
                      elseif roll == 2 then e.Stats.byte = 0
                      elseif roll == 3 then if e:has('Tag') then e:remove('Tag') else e:add('Tag') end
                      elseif roll == 4 then e.Stats.long -= e.Stats.long % 2 end
                  end)";
    let age = "rule('age', { 'Shape', 'Tag' }, function(e)
                   if time.tick > 600 then return end
                   e.Stats.byte = math.min(e.Stats.byte + 1, 200)
                   e.Stats.long += 1
                   if e.Stats.byte == 30 then e.Stats.short += 1; emit.Inner({}) end
               end)";
    let fly = FLY.replace("dt)\n", "dt) if time.tick > 600 then return end\n");
    for link in LINKS {
        passes(
            &[("shared/fly.luau", &fly), ("shared/age.luau", age), ("server/meddle.luau", meddle)],
            &format!(
                "for _ = 1, 30 do world.spawn('raft') end
                 t.network({{ {link} }})
                 local ann = t.join('Ann')
                 t.step(800)
                 for _, raft in world.all({{ 'Shape' }}) do
                     local seen = ann.world.get(raft.id)
                     assert(seen.Transform.position == raft.Transform.position and raft.Transform.position ~= vec2(0, 0))
                     for _, field in {{ 'vector', 'byte', 'short', 'long' }} do
                         assert(seen.Stats[field] == raft.Stats[field], field)
                     end
                 end"
            ),
        );
    }
}

#[test]
fn predicted_entities_that_fill_several_packets_are_confirmed_often_and_whole() {
    let count =
        "rule('count', { 'Shape' }, function(e) e.Stats.long += 1; e.Stats.double = math.random() end)";
    for (link, most_ticks) in [("latency_ms = 100", 15), ("latency_ms = 100, jitter_ms = 30, loss = 0.1", 30)]
    {
        passes(
            &[("server/count.luau", count)],
            &format!(
                "for _ = 1, 200 do world.spawn('raft') end
                 t.network({{ {link} }})
                 local ann = t.join('Ann')
                 t.step(120)
                 local corrections = ann.net.corrections
                 for _ = 1, 200 do
                     t.step(1)
                     local rafts = ann.world.all({{ 'Shape' }})
                     assert(rafts[1].Stats.long == rafts[200].Stats.long and ann.net.rollback_ticks <= {most_ticks})
                 end
                 assert(ann.net.corrections - corrections > 80, `{{ann.net.corrections - corrections}}`)"
            ),
        );
    }
}
