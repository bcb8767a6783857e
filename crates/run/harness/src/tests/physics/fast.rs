//! Nothing is too fast to be stopped or noticed.

use super::{LOG, TOP_DOWN, plays};

#[test]
fn a_fast_ball_bounces_off_platforms_movers_and_other_bodies() {
    for wall in [
        "local wall = world.spawn('lift', vec2(200, 0)) wall.Stats.vector = vec2(-15, 20)",
        "local wall = world.spawn('walker', vec2(200, 0)) wall.Mover.velocity = vec2(0, 20)",
        "local wall = world.spawn('crate', vec2(200, 0)) wall.Body.kind, wall.Body.velocity = 'kinematic', vec2(0, 20)",
        "local wall = world.spawn('crate', vec2(200, 0)) wall.Body.mass = 1e6",
    ] {
        plays(
            &[""],
            &[TOP_DOWN],
            &format!(
                "for _, speed in {{ 600, 2500, 12000 }} do for start = 0, 4 do
                     {wall}
                     wall.Collider.size = vec2(2, 400)
                     local ball = world.spawn('ball', vec2(start * 2.7, 0))
                     ball.Collider.size, ball.Body.bounce, ball.Body.friction = vec2(4, 4), 1, 0
                     ball.Body.velocity = vec2(speed, 0)
                     t.step(25)
                     assert(at(ball).x < 200 and math.abs(ball.Body.velocity.x + speed) < 31, `{{speed}} {{ball.Body.velocity}}`)
                     ball:despawn() wall:despawn()
                 end end"
            ),
        );
    }
}

#[test]
fn two_fast_balls_meet_head_on_and_one_that_only_passes_a_corner_flies_straight() {
    plays(
        &[""],
        &[TOP_DOWN],
        "local left, right = world.spawn('ball', vec2(-333, 0)), world.spawn('ball', vec2(333, 0))
         left.Body.velocity, right.Body.velocity, left.Body.bounce = vec2(5000, 0), vec2(-4000, 0), 1
         local passer = world.spawn('ball', vec2(-333, 100))
         passer.Body.velocity = vec2(3000, 0)
         world.spawn('block', vec2(0, 117))
         t.step(10)
         near(left.Body.velocity, vec2(-4000, 0), 1)
         near(right.Body.velocity, vec2(5000, 0), 1)
         assert(passer.Body.velocity == vec2(3000, 0))",
    );
}

#[test]
fn a_ball_that_is_struck_hard_stays_on_its_side_of_a_thin_wall() {
    plays(
        &[""],
        &[TOP_DOWN],
        "local hammer, ball = world.spawn('ball', vec2(-30, 0)), world.spawn('ball')
         world.spawn('block', vec2(50, 0)).Collider.size = vec2(1, 400)
         hammer.Body.velocity, hammer.Body.mass = vec2(9000, 0), 3
         t.step(20)
         assert(at(ball).x < 50 and at(hammer).x < 50, `{at(ball)} {at(hammer)}`)",
    );
}

#[test]
fn a_rising_one_way_lift_catches_a_fast_ball() {
    plays(
        &[""],
        &[],
        "for start = 0, 9 do
             local lift, ball = world.spawn('lift', vec2(0, 100 + start * 1.3)), world.spawn('ball')
             lift.Collider.one_way, lift.Stats.vector, ball.Body.velocity = true, vec2(0, -60), vec2(0, 1500)
             t.step(20)
             near(at(ball), at(lift) - vec2(0, 12), 0.5)
             lift:despawn() ball:despawn()
         end",
    );
}

#[test]
fn fast_bodies_and_movers_set_off_a_thin_sensor_once() {
    for (class, component) in [("ball", "Body"), ("walker", "Mover")] {
        plays(
            &[""],
            &[TOP_DOWN, LOG],
            &format!(
                "local line = world.spawn('zone', vec2(200, 0))
                 line.Collider.size = vec2(1, 400)
                 for _, speed in {{ 700, 1500, 12000 }} do for start = 0, 4 do
                     local e = world.spawn('{class}', vec2(start * 2.7, 0))
                     e.Collider.size, e.Collider.sensor, e.{component}.velocity = vec2(4, 4), start == 4, vec2(speed, 0)
                     t.step(25)
                     logged(`+{{line.id}}:{{e.id}} +{{e.id}}:{{line.id}} -{{line.id}}:{{e.id}} -{{e.id}}:{{line.id}}`)
                     e:despawn()
                 end end"
            ),
        );
    }
}
