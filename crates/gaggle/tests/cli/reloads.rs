//! Files that are saved while a game is played.

use std::sync::Arc;
use std::time::Instant;

use gaggle::Game;
use gaggle::assets::Folder;
use gaggle::devtools::Inspector;
use gaggle::host::{Pacing, Session, Tools};
use gaggle::present::{AssetDelivery, ButtonSource, Key, MouseButton, Play, Signal, SoundCommand, UiShape};

use super::processes::{Machine, Process, wait_until};
use super::*;

const SAY: &str = "each_tick('say', function() if time.tick % 5 == 0 then print(`version one, player {world.me().id}`) end end)";

#[test]
fn a_save_reaches_the_host_and_a_guest_and_a_broken_one_does_not() {
    let machine = Machine::new();
    let script = machine.path("game/client/report.luau");
    fs::write(&script, SAY).unwrap();
    let mut host = Process::start(machine.command(&["host", "game", "--headless", "--bind", "127.0.0.1:0"]));
    let mut guest = machine.join(&host.next_line_of_output(), &[]);
    let player = guest.wait_for("version one").split(", ").last().unwrap().to_owned();

    fs::write(&script, &SAY[..60]).unwrap();
    host.wait_for("the old version plays on");
    host.wait_for("client/report.luau:1");
    host.wait_for("version one");
    // As vim saves, and then as most others that rename do.
    fs::rename(&script, machine.path("game/client/report.luau~")).unwrap();
    fs::write(&script, SAY.replace("one", "two")).unwrap();
    guest.wait_for(&format!("version two, {player}"));
    fs::write(machine.path("game/client/.report.tmp"), SAY.replace("one", "three")).unwrap();
    fs::rename(machine.path("game/client/.report.tmp"), &script).unwrap();
    guest.wait_for(&format!("version three, {player}"));
    host.wait_for("version three");
    assert_eq!(host.log().matches("welcome").count(), 2);
}

#[test]
fn a_server_reloads_only_when_it_is_asked() {
    let machine = Machine::new();
    let server = machine.serve(&[]);
    let mut guest = machine.join(&server.link, &[]);
    let player = guest.player();
    fs::write(machine.path("game/client/report.luau"), SAY).unwrap();
    (0..8).for_each(|_| _ = guest.player());
    assert!(!server.process.log().contains("reloaded"));
    server.process.signal("HUP");
    guest.wait_for(&format!("version one, player {player}"));
    machine.join(&server.link, &["--name", "Late"]).wait_for("version one");
}

#[test]
fn run_shows_what_check_finds_and_keeps_a_shader_that_compiled() {
    let machine = Machine::new();
    let slip = "on.PlayerLeft(function(event) event.player.Tag.txet = '' end)";
    fs::write(machine.path("game/server/slip.luau"), slip).unwrap();
    let outcome = machine.run(&["run", "game", "--headless", "--frames", "5"]);
    assert!(outcome.status == 0 && outcome.stderr.contains("did you mean `text`"), "{}", outcome.stderr);
    assert!(!machine.path("game/.vscode").exists());

    let example = repository().join("examples/features/shaders");
    assert!(
        Command::new("cp").arg("-r").arg(example).arg(machine.path("shaders")).status().unwrap().success()
    );
    let mut run = Process::start(machine.command(&["run", "shaders", "--headless"]));
    run.wait_for("drawing with");
    fs::write(machine.path("shaders/materials/jar.wgsl"), "fn broken(").unwrap();
    run.wait_for("the old version plays on");
}

/// `gaggle run`, less the window.
struct Author(Session, Instant);

impl Author {
    fn new(machine: &Machine) -> Self {
        let folder = machine.path("game");
        let game = Game::load(Arc::new(Folder::open(&folder).unwrap())).unwrap();
        let inspector = Inspector::default();
        let tools = Tools { folder, watches: true, probe: Some(inspector.probe()), ..Tools::default() };
        let mut author = Self(
            Session::alone(game, 1, Pacing::RealTime, Default::default(), tools)
                .unwrap()
                .with_overlay(inspector),
            Instant::now(),
        );
        author.play_until(|session| !session.view(0).instances.is_empty());
        author
    }

    #[track_caller]
    fn play_until(&mut self, mut condition: impl FnMut(&mut Session) -> bool) {
        wait_until(|| {
            self.0.advance(self.1.elapsed(), &[]).unwrap();
            condition(&mut self.0)
        });
    }

    /// Waits for a line of the inspector's that has these words.
    #[track_caller]
    fn read(&mut self, words: &str) -> String {
        let mut found = None;
        self.play_until(|session| {
            let texts = session.view(0).interface.shapes.iter().filter_map(|(_, shape)| match shape {
                UiShape::Text(text) => Some(text.text.to_string()),
                _ => None,
            });
            found = texts.into_iter().find(|text| text.contains(words));
            found.is_some()
        });
        found.unwrap()
    }

    fn press(&mut self, button: ButtonSource) {
        [true, false].into_iter().for_each(|is_down| self.0.signal(0, Signal::Button(button, is_down)));
    }
}

#[test]
fn art_and_sounds_are_loaded_again_and_halves_of_them_are_not() {
    let (machine, example) = (Machine::new(), repository().join("examples/features/sounds/assets"));
    fs::copy(example.join("chime.wav"), machine.path("game/assets/hum.wav")).unwrap();
    edit(machine.path("game/classes/hero.toml"), |text| text + "\nSound = { file = 'hum.wav', loop = true }");
    let mut author = Author::new(&machine);
    let delivers = |session: &mut Session| match session.supply().take() {
        Some(AssetDelivery::Loaded(asset, _)) => (session.supply().confirm(asset), true).1,
        _ => false,
    };
    author.play_until(delivers);

    let picture = machine.path("game/assets/red.png");
    let whole = fs::read(&picture).unwrap();
    fs::write(&picture, &whole[..whole.len() - 20]).unwrap();
    author.play_until(|session| session.notices().iter().any(|it| it.headline.starts_with("assets/red.png")));
    image::RgbImage::from_pixel(4, 4, [0, 0, 255].into()).save(&picture).unwrap();
    author.play_until(delivers);
    assert_eq!(author.0.notices(), []);

    let (sound, whole) = (machine.path("game/assets/hum.wav"), fs::read(example.join("fire.wav")).unwrap());
    fs::write(sound, &whole[..whole.len() / 2]).unwrap();
    author.play_until(|session| session.notices().iter().any(|it| it.headline.starts_with("assets/hum.wav")));
    let (mut sounds, length) =
        (Vec::new(), fs::copy(example.join("fire.wav"), machine.path("game/assets/hum.wav")).unwrap());
    author.play_until(|session| {
        sounds.extend(session.take_sounds());
        let is_new = |it: &&SoundCommand| matches!(it, SoundCommand::Load { bytes: Some(bytes), .. } if bytes.len() as u64 == length);
        sounds.iter().skip_while(|it| !is_new(it)).any(|it| matches!(it, SoundCommand::Play(..)))
    });
}

#[test]
fn the_inspector_pauses_steps_and_shows_what_is_clicked() {
    let machine = Machine::new();
    edit(machine.path("game/game.toml"), |text| text.replace("[64, 64]", "[640, 640]"));
    let mut author = Author::new(&machine);
    author.press(ButtonSource::Key(Key::F4));
    author.0.signal(0, Signal::Pointer(Some([320.0; 2].into())));
    author.press(ButtonSource::Mouse(MouseButton::Left));
    assert_eq!(author.read("word"), "  word = \"HIDDEN\"");
    author.read("server walk");

    author.press(ButtonSource::Key(Key::F5));
    let tick: u64 = author.read("paused").split(' ').nth(1).unwrap().parse().unwrap();
    (0..3).for_each(|_| author.press(ButtonSource::Key(Key::F6)));
    author.read(&format!("Tick {} of the scene, paused", tick + 3));
}
