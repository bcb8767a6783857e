//! Movers that shove each other.

use super::{FLAT, TOP_DOWN, plays};

const BLOCKER: &str = "local function blocker(position, mass)
                           local e = world.spawn('walker', position)
                           e.Mover.blocks, e.Mover.mass = true, mass
                           return e
                       end ";

#[test]
fn a_mover_shoves_another_by_its_share_of_their_mass() {
    for (rows, files) in [(&FLAT[..], &[][..]), (&[""], &[TOP_DOWN])] {
        plays(
            rows,
            files,
            &format!(
                "{BLOCKER}
                 for mass, distance in {{ [0.5] = 80, [1] = 60, [3] = 30, [10] = 0 }} do
                     local a, b = blocker(vec2(100, 57), 1), blocker(vec2(110, 57), mass)
                     run(a, 120, 60)
                     near(at(a), vec2(100 + distance, 57), 0.01)
                     near(at(b), vec2(110 + distance, 57), 0.01)
                     t.step(5)
                     a:despawn() b:despawn()
                 end"
            ),
        );
    }
}

#[test]
fn a_shove_ends_at_a_wall_or_an_equal_opponent_and_needs_both_to_block() {
    plays(
        &["", "", "", "          #", "########################################"],
        &[],
        &format!(
            "{BLOCKER}
             local a, b = blocker(vec2(100, 57), 5), blocker(vec2(120, 57), 1)
             run(a, 120, 60)
             near(at(a), vec2(145, 57))
             near(at(b), vec2(155, 57))
             local c, d = blocker(vec2(300, 57), 1), blocker(vec2(310, 57), 1)
             run(c, 120, 60, function() d.Mover.velocity = vec2(-120, 0) end)
             near(at(c), vec2(300, 57), 1.1)
             local was = at(d)
             c.Mover.blocks, d.Mover.velocity = false, vector.zero
             run(c, 120, 30)
             near(at(d), was)"
        ),
    );
}
