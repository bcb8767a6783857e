//! Art in a running game: how it looks, how it loads, and what is said when it cannot.

use std::sync::Arc;
use std::time::Duration;

use gaggle::Game;
use gaggle::assets::Folder;
use gaggle::host::{Pacing, Session};
use gaggle::present::Play;
use gaggle_render::{Layout, Renderer, Screen};
use image::RgbaImage;

use super::*;

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const MAGENTA: [u8; 3] = [255, 0, 255];

const SETTINGS: &str = "game.scene = 'main'\nwindow.size = [160, 80]\n";
/// A red tile, a green one with a blue corner that is turned to the bottom left, and one that alternates.
const MAP: &str = r#"<map orientation="orthogonal" width="3" height="1" tilewidth="10" tileheight="10">
 <tileset firstgid="1" tilewidth="10" tileheight="10"><image source="sheet.png"/>
  <tile id="2"><animation><frame tileid="0" duration="500"/><frame tileid="2" duration="9000"/></animation></tile></tileset>
 <layer name="Ground" width="3" height="1"><data encoding="csv">1,536870914,3</data></layer></map>"#;

/// With three red, green and blue frames in `sheet.png`, a map of those, and a blue `far.png`.
pub fn game(files: &[(&str, &str)]) -> TempDir {
    let dir = TempDir::new().unwrap();
    let usual = [
        ("game.toml", SETTINGS),
        ("scenes/main.toml", ""),
        ("assets/a.tmx", MAP),
        ("assets/sheet.png.toml", "frame = [10, 10]"),
    ];
    for (path, text) in usual.iter().chain(files) {
        fs::create_dir_all(dir.path().join(path).parent().unwrap()).unwrap();
        fs::write(dir.path().join(path), text).unwrap();
    }
    let color = |x: u32, y: u32| if (x, y) == (19, 0) { BLUE } else { [RED, GREEN, BLUE][x as usize / 10] };
    image::RgbImage::from_fn(30, 10, |x, y| color(x, y).into())
        .save(dir.path().join("assets/sheet.png"))
        .unwrap();
    image::RgbImage::from_pixel(4, 4, BLUE.into()).save(dir.path().join("assets/far.png")).unwrap();
    dir
}

/// The picture and the log.
pub fn screenshot(game: &Path, frames: u32) -> (RgbaImage, String) {
    let outcome =
        gaggle(game, &["run", "--headless", "--frames", &frames.to_string(), "--screenshot", "shot.png"]);
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    (image::open(game.join("shot.png")).unwrap().into_rgba8(), outcome.stderr)
}

const SCENE: &str = "map = 'a.tmx'
entities = [
  { Transform.position = [-50, 0], Sprite = { image = 'sheet.png', frame = 4 } },
  { Transform.position = [5000, 0], Sprite.image = 'far.png' },
]";

#[test]
fn every_way_of_loading_gives_the_same_picture_on_every_back_end() {
    let game = game(&[("scenes/main.toml", SCENE)]);
    let (first, _) = screenshot(game.path(), 1);
    assert_eq!([RED, GREEN, BLUE].map(|color| count_pixels(&first, color)), [300, 99, 1]);
    assert_eq!(first[(90, 49)].0[..3], BLUE);
    let (later, _) = screenshot(game.path(), 40);
    assert_eq!([RED, GREEN, BLUE].map(|color| count_pixels(&later, color)), [200, 99, 101]);

    for loading in ["deferred", "synchronous"] {
        fs::write(game.path().join("game.toml"), format!("{SETTINGS}assets.loading = '{loading}'")).unwrap();
        assert!(screenshot(game.path(), 40).0 == later, "{loading}");
    }
    let arguments = ["run", "--headless", "--frames", "40", "--screenshot", "gl.png"];
    assert_eq!(finish(command(game.path(), &arguments).env("WGPU_BACKEND", "gl")).status, 0);
    assert!(image::open(game.path().join("gl.png")).unwrap().into_rgba8() == later);
}

#[test]
fn scripts_see_each_state_and_a_change_of_scene_releases_the_rest() {
    let client = "each_frame('watch', function()
                      local info = assets.info('sheet.png')
                      assert(info.frames == 3 and info.size == vec2(10, 10) and assets.info('gone.png') == nil)
                      print(world.scene(), assets.progress, assets.state('sheet.png'), assets.state('far.png'), assets.state('gone.png'))
                  end)";
    let game = game(&[
        ("game.toml", &format!("{SETTINGS}assets.loading = 'synchronous'")),
        ("scenes/main.toml", SCENE),
        ("scenes/next.toml", "preload = 'far.png'"),
        (
            "server/next.luau",
            "each_tick('go', function() if time.tick == 10 and world.scene() == 'main' then world.change_scene('next') end end)",
        ),
        ("client/watch.luau", client),
    ]);
    let (_, log) = screenshot(game.path(), 20);
    let mut seen = Vec::from_iter(
        log.lines().filter_map(|line| Some(line.split_once("watch.luau:4: ")?.1.replace('\t', " "))),
    );
    seen.dedup();
    let expected =
        ["main 0 not_begun not_begun", "main 1 ready ready", "next 0 ready ready", "next 1 not_begun ready"];
    assert_eq!(seen, expected.map(|line| format!("{line} failed")), "{log}");
}

#[test]
fn what_is_missing_or_broken_shows_a_placeholder_and_is_logged_once() {
    let scene = "entities = [{ class = 'cut', Transform.position = [-60, 0] }, { class = 'cut' }]";
    let game = game(&[
        ("scenes/main.toml", scene),
        ("classes/cut.toml", "Transform = {}\nSprite.image = 'far.png'"),
        (
            "client/a.luau",
            "on.SceneStarted(function() for _ = 1, 2 do world.spawn('cut', vec2(50, 0)).Sprite.image = 'Sheet.png' end end)",
        ),
    ]);
    let whole = fs::read(game.path().join("assets/far.png")).unwrap();
    fs::write(game.path().join("assets/far.png"), &whole[..whole.len() - 24]).unwrap();
    let (picture, log) = screenshot(game.path(), 30);
    assert_eq!(count_pixels(&picture, MAGENTA), (2 * 4 * 4 + 32 * 32) / 2);
    for message in [
        "class `cut` wants `assets/far.png`, which is a damaged image",
        "client/a.luau:1: there is no asset `Sheet.png`; `sheet.png` differs in letter case",
    ] {
        assert_eq!(log.matches(message).count(), 1, "{log}");
    }
}

#[test]
fn after_a_lost_device_everything_comes_back() {
    let dir = game(&[("scenes/main.toml", SCENE)]);
    let game = Game::load(Arc::new(Folder::open(dir.path()).unwrap())).unwrap();
    let mut session =
        Session::alone(game, 1, Pacing::InStep, Default::default(), Default::default()).unwrap();
    session.advance(Duration::ZERO, &[]).unwrap();
    let [before, after] = [(); 2].map(|()| {
        let (mut renderer, supply) = (pollster::block_on(Renderer::offscreen()).unwrap(), session.supply());
        renderer.attach(supply.clone()).unwrap();
        while !supply.await_view() {
            renderer.take_deliveries().unwrap();
        }
        let layout = Layout::natural([160, 80].into(), 1);
        renderer
            .prepare(&Screen { layout, views: &|seat| session.view(seat), keyboard_seat: None, notices: &[] })
            .unwrap();
        RgbaImage::from_raw(160, 80, renderer.capture().unwrap().rgba).unwrap()
    });
    assert!(count_pixels(&before, RED) == 300 && before == after);
}

#[test]
#[cfg(unix)]
fn a_remote_player_fetches_only_the_art_that_is_wanted() {
    let (machine, game) = (super::processes::Machine::new(), game(&[("scenes/main.toml", "map = 'a.tmx'")]));
    let server = super::processes::Server::start(machine.command(&[
        "serve",
        &game.path().to_string_lossy(),
        "--bind",
        "127.0.0.1:0",
    ]));
    let outcome =
        machine.run(&["join", &server.link, "--headless", "--frames", "20", "--screenshot", "shot.png"]);
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    assert_eq!(count_pixels(&image::open(machine.path("shot.png")).unwrap().into_rgba8(), GREEN), 99);
    let is_cached = |name: &str| {
        let hash =
            gaggle::assets::Entry::of("", &fs::read(game.path().join("assets").join(name)).unwrap()).hash;
        machine.path(&format!("cache/gaggle/files/{hash}")).exists()
    };
    assert_eq!(["sheet.png", "far.png", "a.tmx"].map(is_cached), [true, false, false]);
}

#[test]
fn render_draws_a_file_alone_or_says_why_not() {
    let game =
        game(&[("assets/cut.tmx", "<map"), ("assets/lacking.tmx", &MAP.replace("sheet.png", "Sheet.png"))]);
    let render = |file: &str| gaggle(game.path(), &["render", file, "-o", "out.png"]);
    assert_eq!(render("assets/a.tmx").status, 0);
    let picture = image::open(game.path().join("out.png")).unwrap().into_rgba8();
    assert_eq!((picture.dimensions(), count_pixels(&picture, RED)), ((30, 10), 200));
    for (file, status, message) in [
        (
            "assets/lacking.tmx",
            0,
            "wants `Sheet.png`, which does not exist; `sheet.png` differs in letter case",
        ),
        ("assets/cut.tmx", 1, "is not valid XML"),
        ("gone.png", 1, "does not exist"),
        ("game.toml", 1, "is not in the `audio/` of a game"),
        ("out.png", 2, "would replace"),
    ] {
        let outcome = render(file);
        assert!(outcome.status == status && outcome.stderr.contains(message), "{file}: {}", outcome.stderr);
    }
}
