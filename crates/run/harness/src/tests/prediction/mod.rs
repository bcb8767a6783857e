//! What a player owns feels local, whatever the link.

mod bandwidth;
mod commands;
mod convergence;
mod everyone;
mod foreign_changes;

use std::time::Duration;

use gaggle_present::ActionState;
use gaggle_protocol::LinkConditions;
use gaggle_world::Slot;
use gaggle_world::builtin::POSITION;
use glam::Vec2;

use super::{game, passes};
use crate::Harness;

const WALK: (&str, &str) = (
    "shared/walk.luau",
    "rule('walk', { 'Input' }, function(e, dt) e.Transform.position += e.Input.move * 97 * dt end)",
);

const SHOOT: (&str, &str) = (
    "shared/shoot.luau",
    "rule('shoot', { 'Input' }, function(e)
         if e.Input.fire_pressed then
             world.spawn('thing', e.Transform.position).Stats.vector = vec2(3, math.random())
             emit.Shout({ who = e })
             emit.Inner({ who = e })
         end
     end)
     rule('fly', { 'Shape' }, function(e)
         e.Transform.position += e.Stats.vector
         e.Stats.byte += 1
         if e.Stats.byte == 40 then e:despawn() end
     end)",
);

/// The arguments of `t.network`, from a clean link to a very bad one.
const LINKS: [&str; 3] = ["latency_ms = 100", "latency_ms = 60, jitter_ms = 50, loss = 0.3", ""];

/// Counts the shouts and the inner events in a local entity.
const COUNT_EVENTS: (&str, &str) = (
    "client/ears.luau",
    "on.SceneStarted(function() world.spawn('note'):add('Stats') end)
     on.Shout(function() world.all({})[1].Stats.long += 1 end)
     on.Inner(function() world.all({})[1].Stats.short += 1 end)",
);

#[test]
fn own_movement_shows_on_the_next_tick_over_a_lossy_link() {
    passes(
        &[WALK],
        "t.network({ latency_ms = 100, loss = 0.1 })
         local ann = t.join('Ann')
         t.step(300)
         for turn = 1, 40 do
             local before, way = ann.world.me().Transform.position.x, if turn % 2 == 0 then 1 else -1
             ann.input.move = vec2(way, 0)
             t.step(1)
             assert((ann.world.me().Transform.position.x - before) * way > 1, `turn {turn}`)
             t.step(9)
         end
         ann.input.move = vec2(0, 0)
         t.step(60)
         assert(ann.world.me().Transform.position == ann.player.Transform.position)
         assert(math.abs(ann.net.round_trip_ms - 220) < 25 and math.abs(ann.net.loss - 0.1) < 0.06)",
    );
}

#[test]
fn without_loss_neither_walking_nor_riding_a_predicted_platform_is_ever_corrected() {
    let ride = "rule('a: float', { 'Shape' }, function(e)
                    e.Stats.vector = vec2(math.cos(time.scene_ms / 700), math.sin(time.tick / 9)) * 0.7
                    e.Transform.position += e.Stats.vector
                end)
                rule('b: ride', { 'Input' }, function(e)
                    local raft = world.nearest(e.Transform.position, 60, { 'Shape' })
                    if raft then e.Transform.position += raft.Stats.vector; e.Stats.long += 1 end
                end)";
    for (before, after) in
        [("t.network({ latency_ms = 100 })", ""), ("", "t.network({ latency_ms = 100 }); t.step(40)")]
    {
        passes(
            &[WALK, ("shared/ride.luau", ride)],
            &format!(
                "world.spawn('raft') {before}
                 local ann = t.join('Ann') {after}
                 for turn = 1, 200 do
                     ann.input.move = vec2(math.cos(turn), math.sin(turn))
                     t.step(3)
                 end
                 assert(ann.player.Stats.long > 500 and ann.net.corrections == 0, `{{ann.net.mispredicted}}`)"
            ),
        );
    }
}

#[test]
fn a_correction_is_counted_named_and_replayed_to_the_present() {
    passes(
        &[WALK],
        "t.network({ latency_ms = 100 })
         local ann = t.join('Ann')
         ann.input.move = vec2(1, 0)
         t.step(60)
         local lead = ann.world.me().Transform.position.x - ann.player.Transform.position.x
         ann.player.Transform.position += vec2(0, 30)
         t.step(10)
         local gap = ann.world.me().Transform.position - ann.player.Transform.position
         assert(lead > 9 and math.abs(gap.x - lead) < 0.01 and gap.y == 0)
         assert(ann.net.corrections == 1 and ann.net.mispredicted == 'Transform.position')",
    );
}

#[test]
fn a_predicted_spawn_is_never_doubled_and_its_events_come_once() {
    for (link, shoves) in [
        ("latency_ms = 100", false),
        ("latency_ms = 100", true),
        ("latency_ms = 60, jitter_ms = 50, loss = 0.3", true),
        ("", true),
    ] {
        passes(
            &[WALK, SHOOT, COUNT_EVENTS],
            &format!(
                "t.network({{ {link} }})
                 local ann, bo = t.join('Ann'), t.join('Bo')
                 t.step(30)
                 for shot = 1, 30 do
                     ann.input.fire = true
                     ann.input.fire = false
                     for tick = 1, 70 do
                         if {shoves} and tick % 3 == 1 then ann.player.Transform.position += vec2(0, 0.1) end
                         t.step(1)
                         local bullets = ann.world.count({{ 'Shape' }})
                         assert(bullets <= 1, 'doubled')
                         assert({lossy} or bullets == if tick < 40 then 1 else 0, `{{bullets}} at tick {{tick}}`)
                     end
                     local heard = ann.world.all({{}})[1].Stats
                     assert(heard.long == shot and heard.short == shot, `shot {{shot}}: {{heard.long}}, {{heard.short}}`)
                 end
                 t.step(60)
                 local heard = bo.world.all({{}})[1].Stats
                 assert(heard.long == 30 and heard.short == 0)
                 assert({shoves} or ann.net.corrections == 0, `{{ann.net.mispredicted}}`)",
                lossy = link.contains("loss"),
            ),
        );
    }
}

#[test]
fn rapid_fire_under_constant_correction_loses_and_doubles_no_event() {
    passes(
        &[WALK, SHOOT, COUNT_EVENTS],
        "t.network({ latency_ms = 100, jitter_ms = 10, loss = 0.05 })
         local ann = t.join('Ann')
         t.step(200)
         for _ = 1, 200 do
             ann.input.fire = true
             ann.input.fire = false
             ann.player.Transform.position += vec2(0, 0.1)
             t.step(4)
         end
         t.step(90)
         local heard = ann.world.all({})[1].Stats
         assert(heard.long == 200 and heard.short == 200, `{heard.long}, {heard.short}`)
         assert(ann.world.count({ 'Shape' }) == 0)",
    );
}

#[test]
fn an_event_that_the_client_could_not_predict_still_comes() {
    let shout = "rule('shout', { 'Input' }, function(e) if e.Stats.flag then e.Stats.flag = false; emit.Shout({}) end end)";
    passes(
        &[("shared/it.luau", shout), COUNT_EVENTS],
        "t.network({ latency_ms = 100 })
         local ann = t.join('Ann')
         for _ = 1, 5 do ann.player.Stats.flag = true; t.step(5) end
         t.step(30)
         assert(ann.world.all({})[1].Stats.long == 5)",
    );
}

#[test]
fn an_event_comes_once_after_an_outage_or_with_rare_snapshots() {
    for (snapshot_rate, outage) in [(60, 100), (1, 0)] {
        let settings =
            super::SETTINGS.replace("[network]", &format!("[network]\nsnapshot_rate = {snapshot_rate}"));
        passes(
            &[SHOOT, COUNT_EVENTS, ("game.toml", &settings)],
            &format!(
                "t.network({{ latency_ms = 100 }})
                 local ann = t.join('Ann')
                 for _ = 1, 6 do
                     t.step(131)
                     t.network({{ latency_ms = 100, loss = math.sign({outage}) }})
                     ann.input.fire = true
                     ann.input.fire = false
                     t.step({outage})
                     t.network({{ latency_ms = 100 }})
                 end
                 t.step(200)
                 assert(ann.world.all({{}})[1].Stats.long == 6)"
            ),
        );
    }
}

#[test]
fn predicted_entities_keep_their_events_apart_and_their_plain_spawns_do_not_jump_back() {
    let shared = "rule('beep', { 'Shape' }, function(e)
                      if time.tick == e.Stats.long then emit.Shout({ text = `{e.id}` }); world.spawn('ghost') end
                  end)
                  rule('fly', { 'Tag' }, function(e) e.Transform.position += vec2(1, 0) end)";
    let client = "on.SceneStarted(function() world.spawn('note') end)
                  on.Shout(function(event) world.all({})[1].Bag.label ..= event.text end)";
    passes(
        &[("shared/it.luau", shared), ("client/it.luau", client)],
        "world.spawn('raft').Stats.long = 100
         world.spawn('raft', vec2(5000, 0)).Stats.long = 95
         t.network({ latency_ms = 100 })
         local ann, x = t.join('Ann'), 0
         while time.tick < 130 do
             t.step(1)
             for _, ghost in ann.world.all({ 'Tag' }) do assert(ghost.id > 0); x = ghost.Transform.position.x end
         end
         assert(x > 0 and ann.world.all({})[1].Bag.label == '12' and ann.net.corrections == 0)",
    );
}

/// Where Ann draws herself, and where Bo draws her, in the frames after the server moves her.
fn drawn_after_a_shove(pixels: f32) -> Vec<[f32; 2]> {
    let game = game(&[WALK, ("classes/hero.toml", "[Transform]\n[Shape]")]);
    let mut server = game.server().unwrap();
    server.settings.snapshot_rate = 20;
    let mut harness = Harness::new(server, 0);
    harness
        .set_conditions(LinkConditions { latency: Duration::from_millis(50), ..LinkConditions::default() });
    let guests = ["Ann", "Bo"].map(|name| harness.join(game.client(name).unwrap()).unwrap());
    harness.run(30);
    let ann: Slot = harness.server.world.entities().next().unwrap();
    harness.server.world.store(ann, POSITION, Vec2::new(pixels, 0.0).into());
    let frames = (0..40).map(|_| {
        harness.step();
        guests.map(|guest| harness.guests[guest].client.view().instances[0].position.x)
    });
    frames.collect()
}

#[test]
fn a_small_correction_is_smoothed_and_a_teleport_does_not_slide() {
    let smoothed = drawn_after_a_shove(20.0);
    for viewer in [0, 1] {
        let steps = smoothed.windows(2).map(|pair| pair[1][viewer] - pair[0][viewer]);
        assert!(steps.clone().all(|step| (0.0..9.0).contains(&step)), "{:?}", steps.collect::<Vec<_>>());
    }
    assert_eq!(smoothed.last(), Some(&[20.0; 2]));
    let teleported = drawn_after_a_shove(90.0);
    assert!(
        teleported.iter().flatten().all(|x| [0.0, 90.0].contains(x)) && teleported.last() == Some(&[90.0; 2])
    );
}

/// Where Ann and Bo draw a raft in each frame, once `change` has run on the server.
fn drawn_after(change: &str, class: &str) -> Vec<[f32; 2]> {
    let server = format!(
        "on.SceneStarted(function() world.spawn('{class}') end)
         rule('change', {{ 'Shape' }}, function(e) if time.tick == 120 then {change} end end)"
    );
    let fly = "rule('fly', { 'Shape' }, function(e) e.Transform.position += e.Stats.vector end)";
    let game = game(&[("server/it.luau", &server), ("shared/fly.luau", fly)]);
    let mut harness = Harness::new(game.server().unwrap(), 0);
    harness
        .set_conditions(LinkConditions { latency: Duration::from_millis(100), ..LinkConditions::default() });
    let guests = ["Ann", "Bo"].map(|name| harness.join(game.client(name).unwrap()).unwrap());
    harness.run(119 - harness.server.world.tick);
    let frames = (0..24).map(|_| {
        harness.step();
        guests.map(|guest| harness.guests[guest].client.view().instances[0].position.x)
    });
    frames.collect()
}

#[test]
fn a_kicked_ball_slides_to_its_place_and_a_marked_teleport_jumps_however_short() {
    let kicked = drawn_after("e.Stats.vector = vec2(6, 0)", "raft");
    let steps = Vec::from_iter(kicked.windows(2).map(|pair| pair[1][0] - pair[0][0]));
    assert!(steps.iter().all(|step| (0.0..20.0).contains(step)) && kicked[23][0] > 150.0, "{steps:?}");
    for class in ["raft", "thing"] {
        let teleported = drawn_after("e:teleport(vec2(20, 0))", class);
        assert!(teleported.iter().flatten().all(|x| [0.0, 20.0].contains(x)), "{teleported:?}");
        assert_eq!(teleported[23], [20.0; 2]);
    }
}

#[test]
fn the_size_of_a_correction_is_reported_and_a_teleport_has_none() {
    passes(
        &[WALK],
        "t.network({ latency_ms = 100 })
         local ann = t.join('Ann')
         for _, shove in { 30, 4 } do
             t.step(30)
             ann.player.Transform.position += vec2(0, shove)
         end
         t.step(30)
         assert(ann.net.correction_px == 4)
         ann.player:teleport(vec2(0, 70))
         t.step(30)
         assert(ann.net.corrections == 3 and ann.net.correction_px == 0 and ann.net.max_correction_px == 30)",
    );
}

#[test]
fn a_teleport_pushes_nothing_on_its_way() {
    for class in ["Collider = {}", "Collider = {}\nBody = {}"] {
        passes(
            &[
                ("classes/hero.toml", "Transform.position = [50, 0]\nCollider = {}\nMover = {}"),
                ("classes/block.toml", &format!("Transform = {{}}\nTag = {{}}\n{class}")),
                ("shared/jump.luau", "rule('jump', { 'Tag' }, function(e) if time.tick == 30 then e:teleport(vec2(100, 0)) end end)"),
            ],
            "local ann, block = t.join('Ann'), world.spawn('block')
             t.step(40)
             assert(block.Transform.position == vec2(100, 0) and ann.player.Transform.position == vec2(50, 0))",
        );
    }
}

#[test]
fn an_axis_of_minus_zero_is_no_correction() {
    passes(
        &[("shared/it.luau", "rule('copy', { 'Input' }, function(e) e.Stats.vector = e.Input.move end)")],
        "t.network({ latency_ms = 100 })
         local ann = t.join('Ann')
         for _, move in { vec2(1, 0), -vec2(-1, 0) } do
             ann.input.move = move
             t.step(40)
         end
         assert(ann.net.corrections == 0)",
    );
}

#[test]
fn the_delay_follows_the_jitter() {
    passes(
        &[],
        "local ann = t.join('Ann')
         t.network({ latency_ms = 100 })
         t.step(900)
         local calm = ann.net.delay_ms
         t.network({ latency_ms = 100, jitter_ms = 60 })
         t.step(300)
         local rough = ann.net.delay_ms
         t.network({ latency_ms = 100 })
         t.step(900)
         assert(calm < 20 and rough > 70 and ann.net.delay_ms < 20, `{calm}, {rough}, {ann.net.delay_ms}`)",
    );
}

/// Plays with a client whose clock runs at `pace`, and with a stall on one side. Returns the corrections in
/// the last ten seconds, and how many ticks the client ends ahead.
fn after_clock_trouble(pace: f64, client_stall: u64, server_stall: u64) -> (u64, u64) {
    let game = game(&[WALK]);
    let mut harness = Harness::new(game.server().unwrap(), 0);
    harness
        .set_conditions(LinkConditions { latency: Duration::from_millis(50), ..LinkConditions::default() });
    harness.add(game.client("Ann").unwrap());
    let mut earlier = 0;
    for step in 0..1800u64 {
        let now = harness.start_step();
        let (guest, is_awake) = (&mut harness.guests[0], !(600..600 + client_stall).contains(&step));
        guest.controls = vec![ActionState::Axes(Vec2::from_angle((step / 7) as f32))];
        guest.clock_pace = pace;
        if is_awake {
            guest.act(now);
        }
        harness.deliver_to_server();
        if !(600..600 + server_stall).contains(&step) {
            harness.server.tick(now);
        }
        harness.take_from_server();
        if is_awake {
            harness.guests[0].listen(now);
        }
        earlier = if step == 1200 { harness.guests[0].client.world.net.corrections } else { earlier };
    }
    let client = &harness.guests[0].client.world;
    (client.net.corrections - earlier, client.tick - harness.server.world.tick)
}

#[test]
fn the_clock_survives_drift_and_stalls_on_either_side() {
    for trouble @ (pace, client_stall, server_stall) in
        [(1.002, 0, 0), (0.998, 0, 0), (1.0, 200, 0), (1.0, 0, 20), (1.0, 0, 240)]
    {
        let (corrections, lead) = after_clock_trouble(pace, client_stall, server_stall);
        assert!(
            corrections == 0 && (3..=8).contains(&lead),
            "{trouble:?}: {corrections} corrections, {lead} ahead"
        );
    }
}
