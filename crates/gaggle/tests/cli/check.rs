//! `gaggle check`, and what `new` and `export` take from it. The mistakes themselves are tested in `gaggle-check`.

use super::*;

const TYPO: &str = "rule(\"pay\", { \"Purse\" }, function(e)\n\te.Purse.coin += 1\nend)\n";

#[test]
fn an_error_shows_its_line_and_stops_an_export() {
    let (parent, game) = new_game();
    let clean = gaggle(&game, &["check"]);
    assert_eq!((clean.status, &*clean.stdout, &*clean.stderr), (0, "0 errors, 0 warnings\n", ""));

    fs::write(game.join("server/pay.luau"), TYPO).unwrap();
    let checked = gaggle(&game, &["check"]);
    assert_eq!(checked.status, 1);
    for wanted in [
        "Purse has no field `coin`; did you mean `coins`?",
        "server/pay.luau:2:10",
        "e.Purse.coin += 1",
        "1 error, 0 warnings",
    ] {
        assert!(checked.stdout.contains(wanted), "{}", checked.stdout);
    }

    let json: serde_json::Value = serde_json::from_str(&gaggle(&game, &["check", "--json"]).stdout).unwrap();
    let finding = serde_json::json!({
        "severity": "error", "path": "server/pay.luau", "line": 2, "column": 10,
        "message": "Purse has no field `coin`; did you mean `coins`?", "source": "\te.Purse.coin += 1",
    });
    assert_eq!(
        json,
        serde_json::json!({ "errors": 1, "warnings": 0, "findings": [finding], "declared": [] })
    );

    let exported = gaggle(&game, &["export", "--target", "web", "-o", "../out"]);
    assert!(exported.status == 1 && exported.stderr.contains("server/pay.luau:2:10"), "{}", exported.stderr);
    assert!(!parent.path().join("out").exists());

    fs::rename(game.join("server/pay.luau"), game.join("tests/pay.luau")).unwrap();
    assert_eq!(gaggle(&game, &["check"]).status, 1);
    assert_eq!(
        gaggle(&game, &["export", "--target", "server", "-o", "../out"]).status,
        0,
        "tests are not shipped"
    );
    let only = |text| gaggle(&game, &["test", "--only", text]).stdout;
    assert!(
        only("pay.luau").contains("tests/pay.luau") && only("pay.luau").ends_with("0 passed, 1 failed\n")
    );
}

#[test]
fn a_warning_passes_and_a_broken_toml_file_does_not() {
    let (_parent, game) = new_game();
    fs::write(game.join("client/quack.luau"), "on.Honked(function() audio.play('quack.wav') end)").unwrap();
    let warned = gaggle(&game, &["check"]);
    assert!(warned.status == 0 && warned.stdout.ends_with("0 errors, 1 warning\n"), "{}", warned.stdout);

    fs::write(game.join("classes/rich.toml"), "[Purse]\ncoin = 3").unwrap();
    let broken = gaggle(&game, &["check"]);
    assert!(broken.status == 1 && broken.stdout.contains("classes/rich.toml:2:1"), "{}", broken.stdout);
}

#[test]
fn fix_declares_fields_and_the_game_then_plays() {
    let (_parent, game) = new_game();
    let before = fs::read_to_string(game.join("schema.toml")).unwrap();
    let script = "rule('gems', { 'Purse' }, function(e)\n\te.Purse.home = vec2(1, 2)\n\te.Purse.last_home = e.Purse.home\nend)";
    fs::write(game.join("server/gems.luau"), script).unwrap();
    assert_eq!(gaggle(&game, &["check"]).status, 1);
    assert_eq!(fs::read_to_string(game.join("schema.toml")).unwrap(), before);

    let fixed = gaggle(&game, &["check", "--fix"]);
    assert!(
        fixed.status == 0 && fixed.stdout.starts_with("Declared Purse.home as \"vec2\""),
        "{}",
        fixed.stdout
    );
    let after = fs::read_to_string(game.join("schema.toml")).unwrap();
    assert_eq!(after.replace("home = \"vec2\"\nlast_home = \"vec2\"\n", ""), before);
    assert_eq!(gaggle(&game, &["test"]).status, 0);
}

#[test]
fn the_editors_files_follow_the_game_and_keep_the_authors_settings() {
    let parent = TempDir::new().unwrap();
    let (game, settings) = (parent.path(), parent.path().join(".vscode/settings.json"));
    fs::create_dir(game.join(".vscode")).unwrap();
    fs::write(&settings, "{\n  // Mine.\n  \"editor.tabSize\": 3\n}\n").unwrap();
    assert_eq!(gaggle(game, &["new", "."]).status, 0);
    let written = fs::read_to_string(&settings).unwrap();
    assert!(
        written.contains("// Mine.\n  \"editor.tabSize\": 3") && written.contains(".gaggle/game.d.luau"),
        "{written}"
    );
    let definitions = || fs::read_to_string(game.join(".gaggle/game.d.luau")).unwrap();
    assert!(definitions().contains("coins: number") && !definitions().contains("Hat"));

    let long_ago = std::time::UNIX_EPOCH + std::time::Duration::from_secs(86_400);
    fs::File::options().write(true).open(&settings).unwrap().set_modified(long_ago).unwrap();
    edit(game.join("schema.toml"), |schema| schema + "\n[components.Hat]\n");
    assert_eq!(gaggle(game, &["check"]).status, 0);
    assert!(definitions().contains("Hat"));
    assert_eq!(fs::metadata(&settings).unwrap().modified().unwrap(), long_ago);

    fs::write(&settings, "{ \"half\": ").unwrap();
    let checked = gaggle(game, &["check"]);
    assert!(checked.status == 0 && checked.stderr.contains(".vscode/settings.json"), "{}", checked.stderr);
    assert_eq!(fs::read_to_string(&settings).unwrap(), "{ \"half\": ");
}
