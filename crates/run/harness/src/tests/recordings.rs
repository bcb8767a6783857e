//! What was played over a bad link comes out the same again.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use gaggle_assets::{Folder, Memory, Source};
use gaggle_present::{ActionState, Bindings};
use gaggle_runtime::{Game, Playback, Recorder, Recording};
use gaggle_world::{Draws, RandomKey};
use glam::Vec2;

use super::reloads::{LOSSY, follow, reload_server};
use super::{PNG, SCHEMA, game};
use crate::Harness;

const TICKS: u64 = 900;

/// Three players press at random. One's link is cut for a while, one leaves, and halfway `next` is loaded.
fn record(first: &Game, next: &Game) -> (Vec<u8>, Harness) {
    let (mut recorder, mut harness) =
        (Recorder::new(first, "", "main", Default::default()), Harness::new(first.server().unwrap(), 1));
    let mut draws = Draws::new(RandomKey::from_seed(3), 0, 0);
    harness.set_conditions(LOSSY);
    for step in 0..TICKS {
        match step {
            0 | 20 | 200 => _ = harness.add(first.client(&*format!("P{step}")).unwrap()),
            260 => harness.guests[1].is_cut = true,
            330 => harness.reconnect(1),
            450 => (reload_server(&mut harness, next), recorder.reload(next)).1,
            800 => harness.guests[2].client.leave(),
            _ => {}
        }
        for guest in harness.guests.iter_mut().filter(|_| step % 10 == 0) {
            let press = |bindings: &Bindings| match (bindings, draws.unit() as f32) {
                (Bindings::Axes(_), luck) => ActionState::Axes(Vec2::from_angle(4.0 * luck - 2.0)),
                (Bindings::Pointer, luck) => ActionState::Pointer(Vec2::splat(200.0 * luck)),
                (_, luck) => ActionState::Button { down: luck < 0.5, presses: (step / 30) as u8 },
            };
            guest.controls =
                first.project.settings.actions.iter().map(|action| &action.bindings).map(press).collect();
        }
        harness.step();
        recorder.record_tick(&mut harness.server);
        follow(&mut harness, next);
    }
    (recorder.bytes, harness)
}

fn replay(bytes: &[u8], art: &Arc<dyn Source>) -> Result<Playback, String> {
    let mut playback = Playback::new(Recording::parse(bytes)?.into(), Some(art.clone()), Box::new(|_| {}))?;
    while !playback.is_over() {
        playback.step(Duration::ZERO)?;
    }
    Ok(playback)
}

#[test]
fn a_recording_of_each_example_verifies() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../examples");
    let folders = [examples.clone(), examples.join("features")].map(|folder| folder.read_dir().unwrap());
    let games = Vec::from_iter(
        folders.into_iter().flatten().map(|it| it.unwrap().path()).filter(|it| it.join("game.toml").exists()),
    );
    assert!(games.len() > 20);
    for path in games {
        let source: Arc<dyn Source> = Arc::new(Folder::open(&path).unwrap());
        let game = Game::load(source.clone()).unwrap().with_seed(5);
        let (bytes, harness) = record(&game, &game);
        let playback = replay(&bytes, &source).unwrap();
        let worlds = [&playback.server.world, &harness.server.world].map(|world| (world.tick, world.hash()));
        assert!(
            playback.difference.is_none() && worlds[0] == worlds[1],
            "{path:?} {:?} {worlds:?}",
            playback.difference
        );
        assert!(worlds[0].0 > TICKS - 60, "{path:?}");
    }
}

fn versions() -> [Game; 2] {
    let walk = (
        "shared/it.luau",
        "rule('walk', { 'Input' }, function(e) e.Transform.position += e.Input.move * 3 end)",
    );
    let say = (
        "client/it.luau",
        "each_tick('say', function() if time.tick % 50 == 0 then send.Say({ text = `{time.tick}`, volume = 1 }) end end)",
    );
    let hear = (
        "server/it.luau",
        "on.Say(function(command, player) player.Bag.label = command.text .. math.random() end)",
    );
    let schema = SCHEMA.replace("[components.Stats]", "[commands.Ask]\n[components.Stats]\nfresh = 'u8'");
    [game(&[walk, say, hear]), game(&[say, hear, ("schema.toml", &schema)])]
}

#[test]
fn a_recording_that_is_cut_off_or_damaged_gives_what_it_can() {
    let [first, next] = versions();
    let (bytes, harness) = record(&first, &next);
    let art = &first.project.source;
    assert_eq!(replay(&bytes, art).unwrap().server.world.hash(), harness.server.world.hash());

    let cut = replay(&[&bytes[..bytes.len() - 3]].concat(), art).unwrap();
    assert_eq!((cut.server.world.tick + 1, cut.difference), (harness.server.world.tick, None));
    assert!(replay(&[&bytes[..], &[0; 99]].concat(), art).unwrap().difference.is_none());
    let mut draws = Draws::new(RandomKey::from_seed(3), 0, 0);
    let noticed = (0..100).filter(|_| {
        let mut damaged = bytes.clone();
        damaged[(draws.unit() * bytes.len() as f64) as usize] = (draws.unit() * 256.0) as u8;
        replay(&damaged, art)
            .map_or(true, |it| it.difference.is_some() || it.server.world.tick < harness.server.world.tick)
    });
    // The rest change what the world does not show, such as a pointer that no rule reads.
    assert!(noticed.count() > 50);
}

#[test]
fn the_first_tick_that_differs_is_named() {
    let drift = |speed: u8| {
        format!(
            "each_tick('drift', function() if time.tick >= 123 then world.Round.count += {speed} end end)"
        )
    };
    let game = game(&[("server/it.luau", &drift(1))]);
    let mut bytes = record(&game, &game).0;
    let at = bytes.windows(drift(1).len()).position(|it| it == drift(1).as_bytes()).unwrap();
    bytes[at..][..drift(2).len()].copy_from_slice(drift(2).as_bytes());
    assert_eq!(replay(&bytes, &game.project.source).unwrap().difference, Some([123, 122]));
}

#[test]
fn in_a_recording_of_format_1_empty_chunks_are_kept_and_so_ids_come_out_alike() {
    let blink = "each_tick('blink', function()
                     tiles.set(world.tilemap('cave') or world.spawn('cave'), vec2(0, 0), time.tick // 3 % 2)
                 end)";
    let cave = "Transform = {}\nTilemap = { source = 'a.png', name = 'cave' }";
    let game = game(&[("server/it.luau", blink), ("classes/cave.toml", cave)]);
    let (mut recorder, mut server) =
        (Recorder::new(&game, "", "main", Default::default()), game.server().unwrap());
    server.world.replays_format_1 = true;
    for _ in 0..20 {
        server.tick(Duration::ZERO);
        recorder.record_tick(&mut server);
    }
    let mut bytes = recorder.bytes;
    assert!(replay(&bytes, &game.project.source).unwrap().difference.is_some());
    bytes["Gaggle recording ".len()] = b'1';
    assert_eq!(replay(&bytes, &game.project.source).unwrap().difference, None);
}

/// What a release has written must replay in every later one. A new format gets a new file, and this one stays.
#[test]
fn a_recording_of_format_1_verifies() {
    let [first, _] = versions();
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/tests/format-1.recording");
    let playback = replay(&std::fs::read(path).unwrap(), &first.project.source).unwrap();
    assert!(
        playback.difference.is_none() && playback.reloads == 1 && playback.server.world.tick > TICKS - 60
    );
}

/// It guesses at a chest, respawns a layer, has a player rejoin, and reloads an edited scene.
#[test]
fn a_recording_of_format_1_verifies_by_the_rules_that_it_was_made_with() {
    let bytes = include_bytes!("format-1-saves.recording");
    let art: Arc<dyn Source> = Arc::new(Memory::default().with("assets/a.png", PNG));
    let playback = replay(bytes, &art).unwrap();
    assert_eq!((playback.difference, playback.reloads), (None, 1));

    let mut relabelled = bytes.to_vec();
    relabelled["Gaggle recording ".len()] = b'2';
    assert!(replay(&relabelled, &art).map_or(true, |playback| playback.difference.is_some()));
}

/// It has a heap, a rope, a carried crate and two movers that block each other, all as they were with rapier.
#[test]
fn a_recording_of_format_1_with_bodies_verifies() {
    let art: Arc<dyn Source> = Arc::new(Memory::default());
    let playback = replay(include_bytes!("format-1-bodies.recording"), &art).unwrap();
    assert!(playback.difference.is_none() && playback.server.world.tick > 100);
}

/// It starts from a save of format 2, with each thing that that format has added, after its map has gained a tileset.
#[test]
fn a_recording_of_format_2_verifies() {
    let art: Arc<dyn Source> = Arc::new(Memory::default().with("assets/a.png", PNG));
    let playback = replay(include_bytes!("format-2.recording"), &art).unwrap();
    assert_eq!((playback.difference, playback.server.world.tick), (None, 19));
}
