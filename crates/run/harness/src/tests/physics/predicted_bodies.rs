//! Bodies on clients. No corrections means that a client had the server's result bit for bit.

use super::{FLAT, SETTINGS, plays};

const PREDICTED: (&str, &str) = ("classes/crate.toml", "extends = 'block'\npredicted = true\nBody = {}");

const STEER: (&str, &str) = (
    "shared/steer.luau",
    "rule('steer', { 'Input' }, function(e)
         local mover = e.Mover
         mover.velocity = vec2(e.Input.move.x * 137, if e.Input.fire_pressed and mover.on_floor then -290 else mover.velocity.y)
         if mover.floor and mover.floor:has('Body') then e.Stats.long += 1 end
     end)",
);

/// Keeps count of contacts in predicted fields, so that a missed or repeated event is a correction.
const COUNT: (&str, &str) = (
    "shared/count.luau",
    "on.Touched(function(event) if event.entity:has('Body') then event.entity.Stats.short += 1 end end)
     on.Parted(function(event) if event.entity:has('Body') then event.entity.Stats.signed += 1 end end)",
);

const PEN: [&str; 5] = [
    "#                 #",
    "#                 #",
    "#         --      #",
    "#\\               /#",
    "###################",
];

const JOIN: &str = "t.network({ latency_ms = 100 })
                    local ann = t.join('Ann')
                    t.step(60)
                    local before = ann.net.corrections
                    local function corrected(times)
                        local count = ann.net.corrections - before
                        if count ~= times then error(`{count} corrections: {ann.net.mispredicted}`, 2) end
                    end ";

#[test]
fn dribbling_and_kicking_a_ball_is_never_corrected_and_each_touch_is_heard_once() {
    let rules = "rule('steer', { 'Input' }, function(e)
                     e.Mover.velocity = e.Input.move * 180
                     if e.Input.fire_pressed then physics.impulse(world.all({ 'Body' })[1], vec2(-90, 300)) end
                 end)";
    let ears = "on.SceneStarted(function() world.spawn('ghost'):add('Stats') end)
                on.Touched(function(event) if event.entity:has('Body') then world.all({})[1].Stats.long += 1 end end)";
    plays(
        &PEN,
        &[
            ("game.toml", &SETTINGS.replace("[0, 900]", "[0, 0]")),
            (
                "classes/hero.toml",
                "extends = 'walker'\nTransform.position = [40, 20]\nCollider.shape = 'circle'",
            ),
            ("shared/steer.luau", rules),
            ("client/ears.luau", ears),
            PREDICTED,
            COUNT,
        ],
        &format!(
            "local ball = world.spawn('ball', vec2(80, 22))
             ball.Body.bounce, ball.Body.damping = 0.5, 0.6
             world.spawn('block', vec2(150, -8)).Collider.size = vec2(300, 16)
             world.spawn('zone', vec2(120, 30)).Collider.size = vec2(2, 80)
             {JOIN}
             local me, seen = ann.world.me(), ann.world.get(ball.id)
             ann.input.fire = true
             t.step(2)
             assert(seen.Body.velocity.x < -50 and ball.Body.velocity == vector.zero)
             for tick = 1, 600 do
                 ann.input.move, ann.input.fire = vector.normalize(at(seen) - at(me)), tick % 90 == 0
                 t.step(1)
             end
             ann.input.move, ann.input.fire = vector.zero, false
             t.step(600)
             corrected(0)
             local heard = ann.world.all({{}})[1].Stats.long
             assert(ball.Stats.short > 10 and heard == ball.Stats.short, `{{heard}} of {{ball.Stats.short}}`)"
        ),
    );
}

/// With `is_disturbed`, the server keeps writing a field that physics does not read, so the client keeps rolling back.
fn romps_among_bodies(is_disturbed: bool) {
    let ferry = "rule('ferry', { 'Shape' }, function(e) e.Transform.position = vec2(240 + 20 * math.sin(time.tick / 40), 20) end)";
    plays(
        &PEN,
        &[PREDICTED, STEER, COUNT, ("shared/lifts.luau", ferry), ("classes/joint.toml", "predicted = true\nTransform = {}\nJoint = {}")],
        &format!(
            "local bodies = {{}}
             for i = 1, 12 do bodies[i] = world.spawn(if i % 4 == 0 then 'ball' else 'crate', vec2(60 + 50 * (i % 3) + i, 56 - 17 * (i // 3))) end
             world.spawn('lift', vec2(240, 20))
             bodies[13], bodies[14] = world.spawn('crate', vec2(240, 0)), world.spawn('ball', vec2(100, -40))
             local rope = world.spawn('joint').Joint
             rope.kind, rope.a, rope.anchor_b = 'rope', bodies[14], vec2(60, -40)
             for _, wall in {{ 8, 296 }} do world.spawn('block', vec2(wall, -100)).Collider.size = vec2(16, 200) end
             {JOIN}
             local me, past = ann.world.me(), {{}}
             local function state(find)
                 local all = {{ tostring(at(find(me.id))) }}
                 for _, body in bodies do
                     local e = find(body.id)
                     table.insert(all, `{{at(e)}} {{e.Transform.rotation}} {{e.Body.asleep}} {{e.Stats.short}} {{e.Stats.signed}}`)
                 end
                 return table.concat(all, ' ')
             end
             for tick = 1, 700 do
                 local rests = tick > 400 and tick < 600
                 ann.input.move = vec2(if rests then 0 else math.sign(math.sin(tick / 45)), 0)
                 ann.input.fire = not rests and tick % 37 == 0
                 if {is_disturbed} then ann.player.Stats.double += 1 end
                 t.step(1)
                 past[state(ann.world.get)] = true
                 assert(tick < 30 or past[state(world.get)], `the client never had the state of tick {{tick}}: {{ann.net.mispredicted}}`)
             end
             assert(ann.player.Stats.long > 10, 'it never stood on a body')
             if not {is_disturbed} then corrected(0) end"
        ),
    );
}

#[test]
fn pushing_and_climbing_a_heap_with_a_rope_and_a_ferry_is_never_corrected() {
    romps_among_bodies(false);
}

#[test]
fn a_rollback_in_every_tick_changes_nothing_that_was_predicted() {
    romps_among_bodies(true);
}

#[test]
fn an_owned_body_is_predicted_and_carries_its_owner() {
    plays(
        &[""],
        &[STEER],
        &format!(
            "local raft = world.spawn('crate', vec2(24, 30))
             raft.Body.kind, raft.Collider.size = 'kinematic', vec2(200, 8)
             {JOIN}
             raft.owner, raft.Body.velocity, raft.Body.spin = ann.player, vec2(53, -31), 0.05
             t.step(60)
             before = ann.net.corrections
             t.step(120)
             corrected(0)
             assert(ann.player.Mover.floor == raft and at(ann.world.get(raft.id)).x > at(raft).x + 3)"
        ),
    );
}

#[test]
fn local_bodies_collide_with_everything_and_disturb_nothing() {
    let debris = "on.SceneStarted(function()
                      for i = 1, 3 do world.spawn('crate', vec2(100, 20 - 20 * i)).Body.mass = 100 end
                      local lamp = world.spawn('crate', vec2(300, -50))
                      lamp:add('Joint')
                      lamp.Joint.kind, lamp.Joint.anchor_b = 'rope', vec2(300, -80)
                  end)";
    plays(
        &FLAT,
        &[PREDICTED, STEER, ("client/debris.luau", debris)],
        &format!(
            "local crate = world.spawn('crate', vec2(100, 56))
             {JOIN}
             local lowest = ann.world.all({{ 'Body' }})[1]
             assert(lowest.id < 0)
             near(at(lowest), vec2(100, 40), 1)
             near(at(ann.world.all({{ 'Joint' }})[1]), vec2(300, -50), 0.5)
             ann.input.move = vec2(1, 0)
             t.step(120)
             corrected(0)
             assert(at(crate).x > 150 and at(lowest).y > 50)"
        ),
    );
}

#[test]
fn shoving_a_predicted_mover_and_carrying_a_crate_are_never_corrected() {
    plays(
        &FLAT,
        &[
            PREDICTED,
            STEER,
            ("classes/hero.toml", "extends = 'walker'\nTransform.position = [24, 0]\nMover.blocks = true"),
            ("classes/cow.toml", "extends = 'walker'\npredicted = true\nMover = { blocks = true, mass = 2 }"),
        ],
        &format!(
            "local cow, crate = world.spawn('cow', vec2(60, 57)), world.spawn('crate')
             {JOIN}
             crate:add('Parent')
             crate.Parent.entity, crate.Parent.position = ann.player, vec2(0, -18)
             t.step(30)
             before = ann.net.corrections
             ann.input.move = vec2(1, 0)
             t.step(120)
             corrected(0)
             assert(at(cow).x > 120, `{{at(cow)}}`)"
        ),
    );
}
