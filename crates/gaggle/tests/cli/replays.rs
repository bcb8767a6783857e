//! `--record` and `gaggle replay`.

use super::processes::{Machine, RED};
use super::*;

#[test]
fn a_server_that_is_killed_leaves_a_recording_that_verifies_and_shows_each_players_view() {
    let machine = Machine::new();
    let tint = "rule('tint', { 'Player' }, function(e) if e.Player.name == 'Bo' then e.Transform.position = vec2(500, 0) end end)";
    fs::write(machine.path("game/server/tint.luau"), tint).unwrap();
    let mut server = machine.serve(&["--record", "match"]);
    let mut ann = machine.join(&server.link, &["--name", "Ann"]);
    ann.player();
    let _bo = machine.join(&server.link, &["--name", "Bo"]);
    ann.wait_for("2 players");
    (0..8).for_each(|_| _ = ann.player());
    server.process.signal("KILL");
    server.process.exit_status();

    // The recording has the scripts as they were.
    fs::write(machine.path("game/server/tint.luau"), "broken(").unwrap();
    let verified = machine.run(&["replay", "match", "--verify"]);
    assert!(verified.status == 0 && verified.stdout.contains("as they were recorded"), "{}", verified.stderr);
    for name in ["Ann", "Bo"] {
        let shown = machine.run(&[
            "replay",
            "match",
            "--headless",
            "--tick",
            "999999",
            "--player",
            name,
            "--frames",
            "9",
            "--screenshot",
            "shot.png",
        ]);
        assert_eq!(shown.status, 0, "{}", shown.stderr);
        assert_eq!(count_pixels(&image::open(machine.path("shot.png")).unwrap().into_rgba8(), RED), 64);
        assert!(
            shown.stderr.contains(&format!("I am {};", if name == "Ann" { 2 } else { 3 })),
            "{}",
            shown.stderr
        );
    }
    let stranger = machine.run(&["replay", "match", "--headless", "--player", "Anne"]);
    assert!(stranger.status == 1 && stranger.stderr.contains("did you mean `Ann`"), "{}", stranger.stderr);
    fs::rename(machine.path("game"), machine.path("moved")).unwrap();
    assert!(machine.run(&["replay", "match", "--verify"]).stderr.contains("--game"));
    assert_eq!(machine.run(&["replay", "match", "--verify", "--game", "moved"]).status, 0);
}

#[test]
fn a_script_error_leaves_a_recording_that_leads_to_it() {
    let machine = Machine::new();
    let run = || machine.run(&["run", "game", "--headless", "--frames", "120"]).stderr;
    assert!(!run().contains("gaggle replay"));
    let slip = "each_tick('slip', function() if time.tick == 30 then error(`at {math.random()}`) end end)";
    fs::write(machine.path("game/server/slip.luau"), slip).unwrap();
    let log = run();
    let (error, file) = (
        &log[log.find("at 0.").unwrap()..][..12],
        log.split("gaggle replay \"").nth(1).unwrap().split('"').next().unwrap(),
    );
    let replayed = machine.run(&["replay", file, "--verify"]);
    assert!(replayed.status == 0 && replayed.stderr.contains(error), "{}", replayed.stderr);
}

#[test]
fn a_file_that_is_no_recording_is_neither_replayed_nor_replaced() {
    let machine = Machine::new();
    assert!(machine.run(&["replay", "game/game.toml", "--verify"]).stderr.contains("not a recording"));
    let refused = machine.run(&["run", "game", "--headless", "--frames", "1", "--record", "game/game.toml"]);
    assert!(refused.status == 1 && refused.stderr.contains("not a recording"), "{}", refused.stderr);
}
