//! What `print` writes to the log.

use std::fs;

use super::{gaggle, new_game};

#[test]
fn printing_can_neither_flood_the_log_nor_forge_its_lines() {
    let (_parent, game) = new_game();
    let script = "each_tick('chatter', function()
                      if time.tick == 1 then print('hello\\r\\nERROR forged') end
                      for _ = 1, 100 do print(string.rep('x', 924)) end
                  end)";
    fs::write(game.join("server/chatter.luau"), script).unwrap();
    fs::write(game.join("tests/chatter.luau"), "test('chatter', function(t) t.step(700) end)").unwrap();
    let outcome = gaggle(&game, &["test", "--only", "chatter"]);
    assert_eq!(outcome.status, 0, "{}", outcome.stdout);
    let count = |text| outcome.stderr.lines().filter(|line| line.contains(text)).count();
    assert_eq!((count("xxxx"), count("is left out")), (2 * 1024, 2));
    assert!(outcome.stderr.contains("hello\n  ERROR forged"));
}
