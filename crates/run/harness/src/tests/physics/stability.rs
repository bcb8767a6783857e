//! Bodies that should hold still, or keep their energy, do so.

use super::{FLAT, plays};

#[test]
fn a_tower_and_a_pyramid_stand_and_fall_asleep() {
    plays(
        &FLAT,
        &[],
        "local placed = {}
         local function place(x, y) placed[world.spawn('crate', vec2(x, y))] = vec2(x, y) end
         for level = 0, 9 do place(40, 56 - 16 * level) end
         for level = 0, 9 do for i = 0, 9 - level do place(200 + 17 * i + 8.5 * level, 56 - 16 * level) end end
         t.step(300)
         for crate, position in placed do
             near(at(crate), position, 2.5)
             assert(crate.Body.asleep, `{position}`)
         end",
    );
}

#[test]
fn a_tall_tower_that_is_stacked_unevenly_stands_until_it_is_hit() {
    plays(
        &FLAT,
        &[],
        "local crates = {}
         for level = 1, 20 do crates[level] = world.spawn('crate', vec2(300 + math.sin(5 * level), 72 - 16.5 * level)) end
         t.step(240)
         near(at(crates[20]), vec2(300, -240), 5)
         assert(crates[20].Body.asleep)
         physics.impulse(crates[8], vec2(600, 0))
         t.step(240)
         assert(at(crates[20]).y > -100, `{at(crates[20])}`)",
    );
}

#[test]
fn friction_holds_a_crate_on_a_slope_only_if_it_is_high_enough() {
    plays(
        &[""],
        &[],
        "local ramp = world.spawn('block')
         ramp.Collider.size, ramp.Transform.rotation = vec2(2000, 16), 0.4
         local function place(along, friction)
             local crate = world.spawn('crate', vec2(along * math.cos(0.4) + 16 * math.sin(0.4), along * math.sin(0.4) - 16 * math.cos(0.4)))
             crate.Transform.rotation, crate.Body.friction = 0.4, friction
             return crate, at(crate)
         end
         local held, start = place(-100, 0.5)
         local sliding = place(0, 0.2)
         t.step(60)
         near(at(held), start, 0.2)
         assert(held.Body.asleep)
         local speed = 900 * (math.sin(0.4) - 0.2 * math.cos(0.4))
         assert(math.abs(vector.magnitude(sliding.Body.velocity) - speed) < 2, `{sliding.Body.velocity}`)",
    );
}

#[test]
fn a_full_bounce_keeps_its_height_and_a_box_that_lands_flat_does_not_turn() {
    plays(
        &[""],
        &[],
        "world.spawn('block', vec2(0, 116)).Collider.size = vec2(400, 16)
         local ball, crate = world.spawn('ball'), world.spawn('crate', vec2(50, 0))
         ball.Body.bounce, crate.Body.bounce = 1, 0.5
         t.step(600)
         local highest = 100
         for _ = 1, 70 do t.step(1) highest = math.min(highest, at(ball).y) end
         assert(math.abs(highest) < 5, `{highest}`)
         near(at(crate), vec2(50, 100), 0.5)",
    );
}

#[test]
fn capsules_and_polygons_come_to_rest_on_each_other() {
    plays(
        &FLAT,
        &[],
        "local base, log, wedge = world.spawn('crate', vec2(100, 50)), world.spawn('crate', vec2(100, 30)), world.spawn('crate', vec2(100, 10))
         base.Collider.shape, base.Collider.size = 'capsule', vec2(60, 10)
         log.Collider.size = vec2(40, 10)
         wedge.Collider.shape, wedge.Collider.points = 'polygon', { vec2(-10, 0), vec2(0, -10), vec2(10, 0) }
         t.step(180)
         near(at(base), vec2(100, 59), 0.5)
         near(at(log), vec2(100, 49), 0.5)
         near(at(wedge), vec2(100, 44), 0.5)
         assert(wedge.Body.asleep)",
    );
}

#[test]
fn a_chain_with_a_weight_hardly_stretches() {
    plays(
        &[""],
        &[],
        "local last
         for i = 1, 12 do
             local link = world.spawn('crate', vec2(16 * i - 8, 0))
             link.Collider.size, link.Body.mass = vec2(16, 4), if i == 12 then 5 else 1
             link:add('Joint')
             link.Joint.kind, link.Joint.anchor_a, link.Joint.b = 'hinge', vec2(-8, 0), last
             last = link
         end
         local longest = 0
         for _ = 1, 300 do t.step(1) longest = math.max(longest, vector.magnitude(at(last))) end
         assert(longest < 184 * 1.03, `{longest}`)",
    );
}

#[test]
fn a_sleeper_wakes_when_a_far_joint_or_its_ground_changes_among_many_others() {
    plays(
        &FLAT,
        &[],
        "for i = 1, 20 do world.spawn('crate', vec2(20 * i, 56)) end
         local shelf, jar, lamp = world.spawn('block', vec2(100, -100)), world.spawn('crate', vec2(100, -116)), world.spawn('crate', vec2(200, -100))
         local nail = world.spawn('joint')
         nail.Joint.a = lamp
         t.step(90)
         assert(jar.Body.asleep and lamp.Body.asleep)
         shelf.Transform.position += vec2(500, 0)
         t.step(10)
         assert(at(jar).y > -110 and lamp.Body.asleep)
         nail:despawn()
         t.step(10)
         assert(at(lamp).y > -90)",
    );
}
