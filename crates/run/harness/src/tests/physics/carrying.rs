//! Colliders, bodies and movers that have a parent.

use super::{FLAT, TOP_DOWN, plays};

const HOLD: &str = "local function hold(child, parent, offset)
                        child:add('Parent')
                        child.Parent.entity, child.Parent.position = parent, offset
                    end ";

#[test]
fn what_a_mover_holds_never_moves_it() {
    for class in ["crate", "block"] {
        plays(
            &FLAT,
            &[],
            &format!(
                "{HOLD}
                 local hero = world.spawn('walker', vec2(100, 57))
                 local load, hat = world.spawn('{class}', vec2(80, 56)), world.spawn('block')
                 hold(hat, load, vec2(-8, 0))
                 for _, offset in {{ vec2(14, -2), vec2(6, -2), vec2(0, 10) }} do
                     hold(load, hero, offset)
                     t.step(10)
                     hero.Transform.scale *= vec2(-1, 1)
                     t.step(10)
                     assert(at(hero) == vec2(100, 57) and not hero.Mover.crushed, `{{at(hero)}}`)
                 end
                 run(hero, 60, 60)
                 near(at(hero), vec2(160, 57))"
            ),
        );
    }
}

#[test]
fn what_was_held_is_let_go_at_rest_and_can_be_thrown() {
    plays(
        &FLAT,
        &[],
        &format!(
            "{HOLD}
             local hero = world.spawn('walker', vec2(100, 57))
             local crate, friend = world.spawn('crate'), world.spawn('walker')
             hold(crate, hero, vec2(0, -40))
             hold(friend, hero, vec2(-30, -40))
             t.step(180)
             crate:remove('Parent')
             friend:remove('Parent')
             physics.impulse(crate, vec2(200, 0))
             t.step(1)
             near(crate.Body.velocity, vec2(200, 15))
             near(friend.Mover.velocity, vec2(0, 15))"
        ),
    );
}

#[test]
fn a_held_collider_does_not_push_its_body_but_pushes_others() {
    plays(
        &[""],
        &[TOP_DOWN],
        &format!(
            "{HOLD}
             local cart, ball = world.spawn('crate'), world.spawn('ball', vec2(60, 0))
             hold(world.spawn('block'), cart, vec2(10, 0))
             cart.Body.velocity = vec2(60, 0)
             t.step(60)
             near(at(cart), vec2(60, 0), 0.01)
             assert(at(ball).x > 84, `{{at(ball)}}`)"
        ),
    );
}
