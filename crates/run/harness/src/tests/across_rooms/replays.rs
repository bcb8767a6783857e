//! A recording has all that came from outside its room.

use std::sync::Arc;
use std::time::Duration;

use gaggle_assets::{Memory, Source};
use gaggle_runtime::{Playback, Recorder, Recording};
use gaggle_world::Slot;
use gaggle_world::http::HttpResponse;

use super::*;
use crate::Harness;
use crate::tests::{PNG, game};

const BUSY: &str = "on.SceneStarted(function() world.Round.answer = tostring(time.utc_ms) end)
    each_tick('ask', function()
        if world.Room.name ~= 'main' or time.tick % 20 ~= 0 then return end
        post.Scored({ name = `n{time.tick % 3}`, points = time.tick })
        post.Mail({ gold = 1, note = if time.tick == 100 then 'bad' else '' }, { room = 'main' })
        for _, e in world.all({ 'Player' }) do post.Mail({ gold = 2 }, if e.Player.is_bot then { all = true } else { player = e }) end
        http.request({ url = 'https://api.example.com/' })
        world.create_room()
        if time.tick == 40 then world.add_bot('Robo') elseif time.tick == 120 then world.all({ 'Player' })[2]:kick() end
        table.insert(world.Round.log, `{#world.rooms()} {time.utc_ms} {world.Board.best.n1}`)
    end)
    on.Mail(function(message) assert(message.note ~= 'bad') end)
    on.RoomCreated(function(event) table.insert(world.Round.log, event.room) end)
    on.HttpAnswered(function(event) table.insert(world.Round.log, event.body) end)";

#[test]
fn messages_the_date_rooms_bots_and_answers_are_replayed() {
    let (schema, settings) = (format!("{SCHEMA}{MORE_SCHEMA}"), settings());
    let scripts = [("hub/it.luau", HUB), ("server/mail.luau", MAIL), ("server/it.luau", BUSY)];
    let game = game(&[&[("schema.toml", &*schema), ("game.toml", &settings)], &scripts[..]].concat());
    let mut harness = Harness::with_rooms(&game, 1).unwrap();
    harness.server.rules.on_error = Box::new(|_| {});
    let mut recorder = Recorder::new(&game, "", "main", Default::default());
    recorder.record_start(&mut harness.server);
    harness.add(game.client("Ann").unwrap());
    for _ in 0..200 {
        harness.step();
        recorder.record_tick(&mut harness.server);
        for (number, _) in harness.outside.take_requests() {
            let response = HttpResponse {
                status: 200,
                headers: vec![("a".into(), "b".into())],
                body: number.to_string(),
            };
            harness.outside.answer(number, Ok(response)).unwrap();
        }
    }

    let art: Arc<dyn Source> =
        Arc::new(Memory::default().with("assets/a.png", PNG).with("assets/b.png", PNG));
    let mut playback =
        Playback::new(Recording::parse(&recorder.bytes).unwrap().into(), Some(art), Box::new(|_| {}))
            .unwrap();
    while !playback.is_over() {
        playback.step(Duration::ZERO).unwrap();
    }
    assert_eq!(playback.difference, None);
    let [live, replayed] = [&harness.server.world, &playback.server.world];
    assert_eq!(replayed.stable_hash(), live.stable_hash());
    assert!(
        live.field::<u32>(Slot::RESOURCES, live.schema().find_field("Vault.gold").unwrap()).unwrap() > 10
    );
}
