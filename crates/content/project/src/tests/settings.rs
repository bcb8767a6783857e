//! `game.toml`, and resources that are set from the command line.

use std::sync::Arc;

use gaggle_assets::Memory;
use gaggle_present::{AxesSource, Bindings, ButtonSource, Key, MouseButton, Stick};
use gaggle_world::{ActionKind, Budget, ClassId, Limits};
use glam::Vec2;

use super::{check, game, load, messages, show};
use crate::{Project, Settings};

#[test]
fn an_empty_game_has_defaults() {
    let defaults = Settings {
        id: None,
        title: "Gaggle".into(),
        scene: "main".into(),
        player: ClassId::EMPTY,
        tick_rate: 60,
        window_size: [1280, 720],
        start_screen: true,
        loading: Default::default(),
        view: None,
        snapshot_rate: 60,
        max_players: None,
        bytes_per_second: None,
        grace_ms: None,
        idle_ms: 60_000,
        relay: None,
        migrate: false,
        hide_addresses: false,
        predicts_all: false,
        input_delay_ms: 0,
        accounts: None,
        budget: Budget::default(),
        script_memory_bytes: 256 << 20,
        limits: Limits { memory_bytes: 512 << 20, contacts: 200_000 },
        actions: Vec::new(),
    };
    assert_eq!(load("").settings, defaults);
    assert_eq!(load("== game.toml\ngame.tick_rate = 30").settings.snapshot_rate, 30);
}

#[test]
fn the_settings_for_playing_with_friends_are_read() {
    let settings = load(
        "== game.toml
        window.start_screen = false
        network = { relay = 'https://relay.example.com/geese', migrate = true, hide_addresses = true }",
    )
    .settings;
    assert_eq!(settings.relay.as_deref(), Some("https://relay.example.com/geese"));
    assert!(settings.migrate && settings.hide_addresses && !settings.start_screen);
}

#[test]
fn every_setting_is_read() {
    let project = load(
        "== game.toml
        game = { title = 'Héros', scene = 'z', player = 'hero', tick_rate = 120 }
        window.size = [640, 360]
        network = { view = [800.5, 600], snapshot_rate = 20, max_players = 8, bytes_per_second = 9000, grace_ms = 0 }
        limits = { steps = 1_000, script_memory_mib = 8, memory_mib = 64, contacts = 5000 }
== classes/coin.toml
== classes/hero.toml
== scenes/z.toml",
    );
    let expected = Settings {
        id: None,
        title: "Héros".into(),
        scene: "z".into(),
        player: project.schema.find_class("hero").unwrap(),
        tick_rate: 120,
        window_size: [640, 360],
        start_screen: true,
        loading: Default::default(),
        view: Some(Vec2::new(800.5, 600.0)),
        snapshot_rate: 20,
        max_players: Some(8),
        bytes_per_second: Some(9000),
        grace_ms: Some(0),
        idle_ms: 60_000,
        relay: None,
        migrate: false,
        hide_addresses: false,
        predicts_all: false,
        input_delay_ms: 0,
        accounts: None,
        budget: Budget { steps: 1000 },
        script_memory_bytes: 8 << 20,
        limits: Limits { memory_bytes: 64 << 20, contacts: 5000 },
        actions: Vec::new(),
    };
    assert_eq!(project.settings, expected);
    assert_eq!(project.first_scene().name, "z");
}

#[test]
fn wrong_settings() {
    check(
        "== game.toml
        title = 'x' #! `title` belongs under `[game]`
        [game]
        titel = 'x' #! unknown key `titel`; did you mean `title`?
        scene = 'mian' #! there is no scene `mian`; did you mean `main`?
        player = 'Hero' #! did you mean `hero`?
        tick_rate = 0 #! `tick_rate` must be a whole number from 1 to 240, not 0
        [window]
        size = [640.5, -1] #! not 640.5 #! not -1
        view = [1, 1] #! belongs under `[network]`
        [network]
        view = [0, inf] #! above 0, not 0 #! finite
        snapshot_rate = 100
        [limit] #! did you mean `limits`?
== classes/hero.toml",
    );
    check("== game.toml\ngame.id = ' ' #! `id` must not be empty");
    check("== game.toml\nnetwork.snapshot_rate = 61 #! at most the tick rate of 60\nwindow = 1 #! a table");
}

#[test]
fn the_first_scene_must_be_clear() {
    let advice = "which scene comes first? add a line such as `scene = \"a\"` under `[game]`";
    assert_eq!(messages(game("== scenes/a.toml")), [format!("game.toml: {advice}")]);
    check("== game.toml\ngame.scen = 'a' #! did you mean `scene`?\n== scenes/a.toml");

    let mistakes = Project::load(Arc::new(Memory::new([("game.toml", "game.scene = 'cave'")]))).unwrap_err();
    assert_eq!(mistakes[0].message, "a game needs a scene: add `scenes/cave.toml`, which may be empty");
}

#[test]
fn actions_keep_their_order() {
    let project = load(
        "== game.toml
        [input]
        walk = { axes = ['right_stick', { right = 'h', down = 'g', left = 'f', up = 't' }] }
        fire = { button = ['1', 'mouse_left'] }
        aim = { pointer = ['mouse'] }
        jump = { button = 'space' }
        look = { pointer = true }
        turn = { axes = 'left_stick' }",
    );
    let keys = AxesSource::Buttons([Key::T, Key::F, Key::G, Key::H].map(ButtonSource::Key));
    let fire = vec![ButtonSource::Key(Key::Digit1), ButtonSource::Mouse(MouseButton::Left)];
    let expected = [
        ("walk", ActionKind::Axes, Bindings::Axes(vec![AxesSource::Stick(Stick::Right), keys])),
        ("fire", ActionKind::Button, Bindings::Button(fire)),
        ("aim", ActionKind::Pointer, Bindings::Pointer),
        ("jump", ActionKind::Button, Bindings::Button(vec![ButtonSource::Key(Key::Space)])),
        ("look", ActionKind::Pointer, Bindings::Pointer),
        ("turn", ActionKind::Axes, Bindings::Axes(vec![AxesSource::Stick(Stick::Left)])),
    ];
    assert_eq!(project.settings.actions.len(), expected.len());
    for (at, (name, kind, bindings)) in expected.into_iter().enumerate() {
        let field = project.schema.find_field(&format!("Input.{name}")).unwrap();
        assert_eq!(project.schema.actions()[at], (kind, field));
        assert_eq!(project.settings.actions[at].bindings, bindings);
    }
}

#[test]
fn wrong_actions() {
    check(
        "== game.toml
        [input]
        jump_pressed = { axes = [] } #! the button `jump` adds it
        jump = { button = [] }
        a = { button = ['Space', 1] } #! did you mean `space`? #! must be a string, not 1
        b = { axes = ['wsad'] } #! did you mean `wasd`?
        c = { axes = [{ left = 'a', right = 'd' }] } #! these axes lack `up` and `down`
        d = { buttons = ['a'] } #! did you mean `button`?
        e = { button = ['a'], axes = ['wasd'] } #! exactly one of
        f = ['space'] #! `f` must be a table such as
        g = { pointer = false } #! must be \"mouse\"
        go-on = { pointer = true } #! cannot be a name",
    );
    let buttons: String = (0..200).map(|at| format!("b{at}.button = 'a'\n")).collect();
    let found = messages(game(&format!("== game.toml\n[input]\n{buttons}")));
    assert_eq!(found, ["game.toml: too many actions: the limit is 64, and a button counts as two"]);
}

#[test]
fn resources_are_set_from_text() {
    let project = load(
        "== schema.toml
        [resources.Round]
        count = 'u8'
        name = 'string'
        tint = 'color'
        home = 'vec2'
        art = 'asset'
        mode = { type = 'enum', of = ['easy', 'true'] }",
    );
    let cases = [
        ("Round.count=7", "7"),
        ("Round.count = 0x10 ", "16"),
        ("Round.name=a=b # c", "'a=b # c'"),
        ("Round.name=\"12\"", "'12'"),
        ("Round.name=12", "'12'"),
        ("Round.name=", "''"),
        ("Round.tint=#f00", "#ff0000"),
        ("Round.home=[1, 2]", "[1, 2]"),
        ("Round.mode=true", "1:true"),
        ("Round.count=300", "`Round.count` must be from 0 to 255, not 300"),
        ("Round.count=many", "`Round.count` must be a whole number, not the string \"many\""),
        ("Round.count=1 2", "`Round.count` must be a whole number, not the string \"1 2\""),
        ("Round.count=", "`Round.count` must be a whole number, not the string \"\""),
        ("Round.mode=esay", "`esay` is not one of the choices; did you mean `easy`?"),
        ("Round.art=a.png", "there is no file `assets/a.png`"),
        ("Round.cuont=1", "Round has no field `cuont`; did you mean `count`?"),
        ("Rund.count=1", "there is no resource `Rund`; did you mean `Round`?"),
        ("Shape.layer=1", "`Shape` is a component, not a resource"),
        ("camera.zoom=2", "there is no resource `camera`; the choices are `Atmosphere`, `Room`, `Round`"),
        ("count=1", "`count=1` should have the form `Resource.field=value`"),
    ];
    for (text, expected) in cases {
        let shown = project.parse_setting(text).map(|(id, value)| show(&project.schema.field(id).ty, &value));
        assert_eq!(shown.unwrap_or_else(|message| message), expected, "{text}");
    }
}
