//! A real window on a virtual X server, with real key presses.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStderr, Stdio};

use super::processes::{Machine, Process, Server};
use super::shipping::Export;
use super::*;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// An X server of the test's own.
struct Desktop {
    display: String,
    _server: Running,
}

/// A game's window, and its log. The window ends itself, so no wait for a line is endless.
struct Window {
    log: Lines<BufReader<ChildStderr>>,
    process: Running,
}

impl Desktop {
    fn start() -> Self {
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-screen", "0", "800x600x24", "-nolisten", "tcp", "-noreset"]);
        let mut server =
            Running(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb is installed"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { display: format!(":{number}"), _server: server }
    }

    fn run(&self, program: &str, arguments: &[&str]) {
        let mut command = Command::new("timeout");
        command.args(["120", program]).args(arguments).env("DISPLAY", &self.display).env("LC_ALL", "C.UTF-8");
        assert!(command.status().unwrap().success(), "{program} {arguments:?}");
    }

    /// The game's folder is also the user's data folder.
    fn open(&self, game: &Path, title: &str) -> Window {
        let mut run = command(game, &["run", "--frames", "10000"]);
        run.env("DISPLAY", &self.display).env("XDG_DATA_HOME", game.join(".data"));
        let mut process = Running(run.stderr(Stdio::piped()).spawn().unwrap());
        self.run("xdotool", &["search", "--sync", "--onlyvisible", "--name", title, "windowfocus", "--sync"]);
        Window { log: BufReader::new(process.0.stderr.take().unwrap()).lines(), process }
    }
}

impl Window {
    #[track_caller]
    fn logs(&mut self, words: &str) {
        let mut passed = Vec::new();
        let is_found =
            self.log.by_ref().map(Result::unwrap).any(|line| passed.push_mut(line).contains(words));
        assert!(is_found, "no `{words}` in {passed:#?}");
    }
}

#[test]
fn a_held_key_walks_the_hero_onto_a_coin() {
    let (desktop, (_parent, game)) = (Desktop::start(), new_game());
    edit(game.join("client/report.luau"), |_| {
        "on.CoinTaken(function() print(`has {world.me().Purse.coins}`) end)".into()
    });
    let mut window = desktop.open(&game, "nse &");
    desktop.run("xdotool", &["keydown", "d"]);
    window.logs("has 1");
}

const FORM: &str = "
on.WindowResized(function(event) print(`resized to {event.size.x}, after 2001: {time.wall_ms > 1e12}`) end)
each_frame('form', function()
    local keys = ui.binding('move')
    if keys ~= world.Seen.keys then world.Seen.keys = keys print(`moves with {keys}`) end
    if ui.pressed('menu') then world.Seen.menu = true end
    if world.Seen.menu then
        ui.menu({ back = window.quit, style = 'gone', { 'Settings', ui.settings } })
    else
        local line, entered = ui.input('', nil, { anchor = 'top_left', margin = 0, width = '100%', height = '50%' })
        if entered then print(`said {line}.`) end
    end
end)";

fn primitive() -> TempDir {
    let settings = "game.title = 'Form'\nwindow.size = [320, 180]\ninput.move.axes = ['wasd']";
    let schema = "[resources.Seen]\nseen_by = 'client'\nkeys = 'string'\nmenu = 'bool'";
    art::game(&[("game.toml", settings), ("schema.toml", schema), ("client/form.luau", FORM)])
}

#[test]
fn a_text_input_is_clicked_typed_into_and_pasted_into() {
    let (desktop, game) = (Desktop::start(), primitive());
    let mut window = desktop.open(game.path(), "Form");
    desktop.run("xdotool", &["getwindowfocus", "windowmove", "0", "0", "windowsize", "480", "270"]);
    window.logs("resized to 480, after 2001: true");
    desktop.run("xdotool", &["mousemove", "100", "50", "click", "1", "type", "one two"]);
    desktop.run("xdotool", &["key", "ctrl+shift+Left", "ctrl+x", "Return"]);
    window.logs("said one .");
    desktop.run("xdotool", &["click", "1", "key", "ctrl+a", "ctrl+v"]);
    desktop.run("xdotool", &["key", "BackSpace", "Home", "exclam", "Return"]);
    window.logs("said !tw.");
}

#[test]
fn the_settings_show_the_players_layout_and_are_remembered() {
    let (desktop, game) = (Desktop::start(), primitive());
    desktop.run("setxkbmap", &["fr"]);
    let mut window = desktop.open(game.path(), "Form");
    window.logs("moves with ZQSD");
    // The last is X's number for the key on which a US keyboard has Q.
    desktop.run("xdotool", &["key", "Escape", "Return", "Down", "Return", "24"]);
    window.logs("there is no `styles/gone.toml`");
    window.logs("moves with AQSD");
    desktop.run("xdotool", &["key", "Escape", "Escape"]);
    assert!(
        window.log.all(|line| !line.unwrap().contains("gone.toml"))
            && window.process.0.wait().unwrap().success()
    );

    desktop.open(game.path(), "Form").logs("moves with AQSD");
    let file =
        fs::read_dir(game.path().join(".data/gaggle/settings")).unwrap().next().unwrap().unwrap().path();
    edit(file, |text| text[..text.len() / 2].into());
    let mut window = desktop.open(game.path(), "Form");
    window.logs("cannot be read, so the game has its usual settings");
    window.logs("moves with ZQSD");
}

/// The files are as Gaggle 0.1.0 named and wrote them.
#[test]
fn the_settings_that_the_first_release_kept_are_found_by_the_title_or_the_id() {
    const SETTINGS: &str = r#"{"fullscreen":false,"controls":[{"move.up":["q"]}],"volumes":{}}"#;
    let desktop = Desktop::start();
    for (lines, title, file) in [
        ("game.title = 'Form'", "Form", "form-3160dcac519b9212.json"),
        ("game.title = 'Better'\ngame.id = 'Form'", "Better", "form-3160dcac519b9212.json"),
        ("game.title = 'Form'\nsaves.name = 'Other'", "Form", "form-3160dcac519b9212.json"),
        ("", "Gaggle", "gaggle-17e87bc95f2c0cb2.json"),
    ] {
        let game = primitive();
        edit(game.path().join("game.toml"), |it| it.replace("game.title = 'Form'", lines));
        let folder = game.path().join(".data/gaggle/settings");
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(file), SETTINGS).unwrap();
        desktop.open(game.path(), title).logs("moves with QASD");
    }
}

#[test]
fn a_window_that_closes_takes_the_last_save_before_its_loop_returns() {
    let desktop = Desktop::start();
    let game = art::game(&[
        ("game.toml", "game.title = 'Brief'\nwindow.size = [64, 64]"),
        ("server/it.luau", "on.PlayerLeft(function() print('the room closes') end)"),
    ]);
    let mut run = command(game.path(), &["run", "--frames", "3"]);
    let outcome = finish(run.env("DISPLAY", &desktop.display));
    let closes = outcome.stderr.find("the room closes").expect(&outcome.stderr);
    assert!(
        outcome.status == 0 && outcome.stderr[closes..].contains("the window has closed"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn a_logout_that_ends_the_display_takes_the_last_save() {
    let desktop = Desktop::start();
    let game = art::game(&[
        ("game.toml", "game.title = 'Brief'\nwindow.size = [64, 64]\nsaves.interval_ms = 600000"),
        ("schema.toml", "[resources.Door]\nleaves = { type = 'u8', saved = true }"),
        ("server/it.luau", "on.PlayerLeft(function() world.Door.leaves += 1 end)"),
        ("client/it.luau", "each_frame('it', function() print('playing') end)"),
    ]);
    let mut run = command(game.path(), &["run"]);
    run.env("DISPLAY", &desktop.display);
    let mut run = Process::start(run);
    run.wait_for("playing");
    drop(desktop);
    run.exit_status();
    let saved = gaggle(game.path(), &["saves", "export"]).stdout;
    assert!(saved.contains("\"Door.leaves\": 1"), "{saved}{}", run.log());
}

impl Desktop {
    fn double_click(&self, export: &Export) -> Process {
        let mut command = export.command(&["--bind", "127.0.0.1:0"]);
        command.env("DISPLAY", &self.display);
        let process = Process::start(command);
        self.run(
            "xdotool",
            &["search", "--sync", "--onlyvisible", "--name", "A & B", "windowfocus", "--sync"],
        );
        process
    }

    fn press(&self, keys: &str) {
        self.run("xdotool", &Vec::from_iter(["key"].into_iter().chain(keys.split(' '))));
    }
}

#[test]
fn the_editor_opens_a_window_and_what_it_had_not_saved_outlasts_a_kill() {
    let (desktop, (parent, game)) = (Desktop::start(), new_game());
    fs::write(game.join("scenes/a.toml"), "[[entities]]\nTransform.position = [0, 0]\n").unwrap();
    edit(game.join("game.toml"), |text| {
        String::from_iter(
            text.lines().map(|it| {
                if it.starts_with("scene =") { "scene = \"a\"\n".into() } else { format!("{it}\n") }
            }),
        )
    });
    let open = |title| {
        let mut editor = command(&game, &["edit", "--mute"]);
        let editor = Running(
            editor.env("DISPLAY", &desktop.display).env("XDG_DATA_HOME", parent.path()).spawn().unwrap(),
        );
        desktop
            .run("xdotool", &["search", "--sync", "--onlyvisible", "--name", title, "windowfocus", "--sync"]);
        editor
    };
    let first = open(" - Gaggle$");
    desktop.press("ctrl+a Delete");
    desktop.run("xdotool", &["search", "--sync", "--name", "^\\* "]);
    drop(first);

    let _second = open("^\\* ");
    desktop.press("ctrl+s");
    desktop.run("xdotool", &["search", "--sync", "--name", "^[^*].* - Gaggle$"]);
    assert_eq!(fs::read_to_string(game.join("scenes/a.toml")).unwrap(), "");
}

#[test]
fn an_exports_start_screen_hosts_and_the_games_keys_work_after_it() {
    let (desktop, machine) = (Desktop::start(), Machine::new());
    let export = Export::of(&machine, "desktop", &[]);
    let mut host = desktop.double_click(&export);
    desktop.press("Up z o Down Down Return");
    let link = host.next_line_of_output();
    desktop.press("Return Down Return");
    host.wait_for("welcome zo");
    let mut guest = machine.join(&link, &[]);
    desktop.run("xdotool", &["keydown", "d"]);
    guest.wait_for("2 players; 1 moved");
    host.signal("TERM");
    assert_eq!((host.exit_status(), guest.exit_status()), (Some(0), Some(0)));
}

#[test]
fn an_exports_start_screen_outlasts_a_wrong_link_and_a_host_who_leaves() {
    let (desktop, machine) = (Desktop::start(), Machine::new());
    let (Server { process: server, link, .. }, export) =
        (machine.serve(&[]), Export::of(&machine, "desktop", &[]));
    let mut guest = desktop.double_click(&export);
    desktop.press("Down Down Return x Return");
    guest.wait_for("A link starts with http");
    desktop.press("ctrl+a");
    desktop.run("xdotool", &["type", &link]);
    desktop.press("Return");
    guest.wait_for("1 players");
    server.signal("TERM");
    guest.wait_for("The game has ended");
    desktop.press("Return");
    guest.wait_for("welcome Player 1");
}
