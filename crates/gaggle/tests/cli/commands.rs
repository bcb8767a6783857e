use std::fs;
use std::io::Write;
use std::path::Path;

use super::*;

const GRASS: [u8; 3] = [0x4f, 0x8f, 0x52];
const FEATHERS: [u8; 3] = [250, 250, 245];

fn screenshot(game: &Path, more: &[&str]) -> (image::RgbaImage, String) {
    let arguments = ["run", "--headless", "--frames", "20", "--seed", "1", "--screenshot", ".shot.png"];
    let run = gaggle(game, &[&arguments, more].concat());
    assert_eq!(run.status, 0, "{}", run.stderr);
    (image::open(game.join(".shot.png")).unwrap().to_rgba8(), run.stderr)
}

#[test]
fn every_example_passes_its_tests() {
    let examples = fs::read_dir(repository().join("examples")).unwrap().map(|entry| entry.unwrap().path());
    for example in examples.filter(|path| !path.ends_with("features")) {
        let tested = gaggle(&example, &["test"]);
        assert!(tested.status == 0 && tested.stdout.starts_with("ok"), "{}{}", tested.stdout, tested.stderr);
    }
}

#[test]
fn the_shared_games_pass_and_bench() {
    let games = repository().join("../shared/games");
    if !games.exists() {
        return drop(writeln!(std::io::stderr(), "skipped: there is no ../shared/games"));
    }
    assert!(gaggle(&games, &["test", "coins"]).stdout.ends_with("\n5 passed, 0 failed\n"));
    for (game, players, rule) in [("bunnies", "1", "hop"), ("crowd", "20", "drift")] {
        let bench = gaggle(&games, &["bench", game, "--players", players, "--ticks", "5", "--json"]);
        let report: serde_json::Value = serde_json::from_str(&bench.stdout).expect(&bench.stderr);
        assert_eq!(
            (report["rules"][0]["name"].as_str(), report["rules"][0]["lowered_share"].as_f64()),
            (Some(rule), Some(1.0))
        );
    }
}

#[test]
fn a_new_game_draws_the_same_however_its_files_are_saved() {
    let (_parent, game) = new_game();
    let (clean, log) = screenshot(&game, &[]);
    assert!(log.contains("plays Gänse & \"co\""), "{log}");
    assert_eq!(clean.dimensions(), (640, 360));
    assert!(count_pixels(&clean, GRASS) > 200_000 && count_pixels(&clean, FEATHERS) > 200);

    for file in ["game.toml", "schema.toml", "classes/goose.toml", "client/hud.luau", "shared/walk.luau"] {
        edit(game.join(file), |text| format!("\u{feff}{}", text.replace('\n', "\r\n")));
    }
    assert!(screenshot(&game, &[]).0 == clean);

    let (both, _) = screenshot(&game, &["--players", "2"]);
    assert_eq!(count_pixels(&both, FEATHERS), 4 * count_pixels(&clean, FEATHERS));
}

#[test]
fn a_script_error_is_logged_once_and_shown_over_the_running_game() {
    let (_parent, game) = new_game();
    let (clean, _) = screenshot(&game, &[]);
    edit(game.join("server/oops.luau"), |_| {
        "rule('oops', { 'Coin' }, function(e)\n\te.Purse.coins = 1\nend)".into()
    });
    let (broken, log) = screenshot(&game, &[]);
    assert_eq!(log.matches("server/oops.luau:2: entity 1 has no Purse").count(), 1, "{log}");
    assert!(count_pixels(&broken, GRASS) < count_pixels(&clean, GRASS) - 10_000);
    assert_eq!(count_pixels(&broken, FEATHERS), count_pixels(&clean, FEATHERS));

    let tested = gaggle(&game, &["test"]);
    assert!(tested.status == 1 && tested.stdout.ends_with("\n0 passed, 4 failed\n"), "{}", tested.stdout);
}

#[test]
fn faults_exit_with_1_and_wrong_usage_with_2() {
    let (parent, game) = new_game();
    let fails = |dir: &Path, arguments: &[&str], status, text: &str| {
        let outcome = gaggle(dir, arguments);
        assert!(
            outcome.status == status && outcome.stderr.contains(text),
            "{arguments:?}: {}",
            outcome.stderr
        );
        assert_eq!(outcome.stdout, "");
    };
    fails(&game, &["run"], 1, "--headless");
    fails(&game, &["new", "."], 1, "not empty");
    fails(&game, &["new", "other", "--template", "gese"], 2, "geese");
    fails(&game, &["run", "--players", "0"], 2, "--players");
    fails(&game, &["bench", "--set", "Round.x=1"], 2, "Round");
    fails(parent.path(), &["test"], 1, "gaggle new");
    edit(game.join("client/hud.luau"), |text| text.replace("local me =", "local me = ="));
    fails(&game, &["test"], 1, "client/hud.luau:2");
    edit(game.join("classes/coin.toml"), |text| text.replace("image", "imgae"));
    fails(&game, &["bench"], 1, "did you mean `image`?");
}

#[test]
fn with_no_graphics_adapter_the_message_says_what_to_install() {
    let (_parent, game) = new_game();
    let mut run = command(&game, &["run", "--headless", "--frames", "1"]);
    let outcome = finish(
        run.env("WGPU_BACKEND", "vulkan").env("VK_DRIVER_FILES", "none").env("VK_ICD_FILENAMES", "none"),
    );
    assert!(outcome.status == 1 && outcome.stderr.contains("mesa-vulkan-drivers"), "{}", outcome.stderr);
}

#[test]
fn a_bench_repeats_itself_unless_the_seed_changes() {
    let (_parent, game) = new_game();
    let bench = |more: &[&str]| {
        let outcome =
            gaggle(&game, &[&["bench", "--players", "3", "--ticks", "200", "--json"], more].concat());
        assert_eq!(outcome.stdout.lines().count(), 1, "{}", outcome.stderr);
        serde_json::from_str::<serde_json::Value>(&outcome.stdout).unwrap()
    };
    let report = bench(&[]);
    for figure in ["server_cpu_ms_per_tick", "bytes_per_player_per_tick", "client_cpu_ms_per_frame"] {
        assert!(report[figure].as_f64().unwrap() > 0.0, "{figure}");
    }
    assert_eq!(report["visible_per_player"], 8.0);
    assert_eq!(report["world_hash"], bench(&[])["world_hash"]);
    assert_ne!(report["world_hash"], bench(&["--seed", "2"])["world_hash"]);
}
