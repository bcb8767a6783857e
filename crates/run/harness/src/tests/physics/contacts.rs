//! `Touched`, `Parted` and `Collider.touching`.

use super::{FLAT, LOG, TOP_DOWN, plays};

#[test]
fn each_side_that_reports_is_told_once_of_a_contact_and_once_of_its_end() {
    plays(
        &FLAT,
        &[LOG],
        "local e, zone = world.spawn('walker', vec2(10, 50)), world.spawn('zone', vec2(60, 56))
         world.spawn('block', vec2(300, 56))
         t.step(20)
         logged('+2:1')
         run(e, 120, 25)
         logged('+2:3 +3:2')
         assert(#e.Collider.touching == 2 and e.Collider.touching[2] == zone and zone.Collider.touching[1] == e)
         assert(#ground.Collider.touching == 0 and physics.touching(e)[1] == ground and physics.overlapping(e)[1] == zone)
         run(e, 120, 130)
         logged('-2:3 -3:2 +2:4')
         world.get(4):despawn()
         t.step(1)
         logged('-2:4')
         e:become('walker') e.Transform.position = vec2(10, 57)
         t.step(1)
         logged('')
         assert(e.Collider.touching[1] == ground)
         e:remove('Mover')
         t.step(1)
         assert(#e.Collider.touching == 0)",
    );
}

#[test]
fn a_fast_mover_skips_no_thin_sensor_and_the_normal_says_how_it_came() {
    plays(
        &[""],
        &[
            LOG,
            TOP_DOWN,
            ("server/normal.luau", "on.Touched(function(it) it.entity.Stats.vector = it.normal end)"),
        ],
        "local e, wire = world.spawn('walker', vec2(0, 0)), world.spawn('zone', vec2(700, 0))
         wire.Collider.size, e.Mover.velocity = vec2(1, 100), vec2(90000, 0)
         t.step(1)
         logged('+2:3 +3:2 -2:3 -3:2')
         assert(at(e).x == 1500 and e.Stats.vector == vec2(-1, 0) and wire.Stats.vector == vec2(1, 0))",
    );
}

#[test]
fn a_tile_layer_can_be_a_sensor_and_its_changes_are_felt_by_what_stands_still() {
    plays(
        &["", "  ##"],
        &[LOG, TOP_DOWN],
        "ground.Collider.sensor = true
         local e = world.spawn('walker', vec2(0, 24))
         run(e, 120, 24)
         logged('+1:2 +2:1')
         run(e, 0, 5)
         tiles.fill(ground, vec2(2, 1), vec2(3, 1), 0)
         t.step(1)
         logged('-1:2 -2:1')
         tiles.set(ground, vec2(3, 1), 1)
         t.step(1)
         logged('+1:2 +2:1')
         ground.Transform.position = vec2(0, 500)
         t.step(1)
         logged('-1:2 -2:1')",
    );
}

#[test]
fn what_a_server_rule_moves_is_reported_in_the_same_tick_and_a_failed_rule_touches_nothing() {
    let rules = "rule('fly', { 'Tag' }, function(e)
                     e.Transform.position += vec2(10, 0)
                     assert(#physics.overlapping(e) == 0 or not e.Stats.flag, 'no entry')
                 end)";
    plays(
        &[""],
        &[LOG, ("server/fly.luau", rules)],
        "local shot, wall = world.spawn('zone'), world.spawn('block', vec2(30, 0))
         shot.Stats.flag = true
         t.step(5)
         reported('no entry') logged('')
         shot.Stats.flag = false
         t.step(1)
         logged('+2:3')
         wall.Collider.layer, shot.Collider.ignores = 'enemy', { 'enemy' }
         t.step(1)
         logged('-2:3')",
    );
}

#[test]
fn a_contact_lasts_while_a_mover_rides_what_the_server_moves_or_pushes_a_body() {
    let sink = "rule('sink', { 'Bag' }, function(e) e.Transform.position += vec2(0, 1.5) end)";
    plays(
        &FLAT,
        &[LOG, ("server/sink.luau", sink)],
        "local e, floor = world.spawn('walker', vec2(20, -100)), world.spawn('block', vec2(20, -85))
         t.step(5)
         floor:add('Bag')
         t.step(60)
         logged('+2:3')
         t.step(60)
         logged('-2:3 +2:1')
         world.spawn('crate', vec2(60, 56))
         run(e, 100, 120)
         logged('+4:1 +2:4 +4:2')
         assert(at(e).x > 150)",
    );
}

#[test]
fn turned_rectangles_and_circles_touch_just_what_a_query_finds() {
    plays(
        &[""],
        &[TOP_DOWN],
        "local all, count = {}, 0
         for i = 1, 60 do
             local e = world.spawn(if i % 5 == 0 then 'zone' else 'crate', vec2(i % 8, i // 8) * 15)
             if e:has('Body') then e.Body.kind = 'kinematic' end
             e.Collider.shape = if i % 3 == 0 then 'circle' else 'rect'
             e.Collider.size, e.Collider.offset = vec2(math.random(4, 24), math.random(4, 24)), vec2(i % 4, i % 3)
             table.insert(all, e)
         end
         for tick = 1, 200 do
             for i, e in all do
                 e.Transform.position += vec2(math.random() - 0.5, math.random() - 0.5) * 0.4
                 if i % 4 ~= 0 then e.Transform.rotation += i / 1000 end
             end
             t.step(1)
             for _, e in all do
                 local wanted, listed = physics.touching(e), e.Collider.touching
                 assert(#listed == #wanted, `{e.id} in {tick}: {#listed}, not {#wanted}`)
                 for i, other in wanted do assert(listed[i] == other) end
                 count += #wanted
             end
         end
         assert(count > 10000, `{count}`)",
    );
}
