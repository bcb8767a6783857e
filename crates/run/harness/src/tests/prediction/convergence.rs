//! Whatever players do, and however bad their links are, each client ends with the server's state.

use std::time::Duration;

use gaggle_present::ActionState;
use gaggle_protocol::LinkConditions;
use glam::Vec2;
use proptest::prelude::*;

use super::super::{SETTINGS, collect_errors, seeded};
use super::foreign_changes::GROUND;
use super::game;
use crate::Harness;

/// Nothing changes after this tick, except that bodies come to rest.
const LAST_TICK: u64 = 400;

const SERVER: &str = "
    on.SceneStarted(function()
        tiles.fill(world.spawn('ground'), vec2(-30, 5), vec2(30, 6), 1)
        for i = 1, 6 do
            world.spawn('ghost', vec2(i * 20 - 70, 20))
            world.spawn('ball', vec2(i * 22 - 70, -25))
            world.spawn('raft').Stats.vector = vec2(i / 9, 0)
        end
    end)
    on.PlayerJoined(function(event) event.player.Transform.position = vec2(event.player.id % 5 * 20, 0) end)
    rule('surprise', { 'Stats' }, function(e)
        if time.tick < LAST_TICK and math.random(40) == 1 then e.Stats.byte = math.random(9) end
    end)";

const SHARED: &str = "
    rule('steer', { 'Input', 'Mover' }, function(e)
        e.Mover.velocity = e.Input.move * 120
        local ground = world.tilemap('ground')
        if e.Input.fire_pressed and ground then
            local cell = tiles.cell_at(ground, e.Transform.position + vec2(0, 25))
            tiles.set(ground, cell, if tiles.get(ground, cell) == 0 then 2 else 0)
            world.Round.count += 1
        end
        for _, coin in world.near(e.Transform.position, 14, { 'Tag' }) do
            coin:despawn()
            e.Stats.long += 1
        end
    end)
    rule('fly', { 'Shape', 'Stats' }, function(e)
        if time.tick < LAST_TICK then e.Transform.position += e.Stats.vector * e.Stats.byte / 9 end
    end)
    on.Say(function(command, player)
        local at, ground = player.Transform.position, world.tilemap('ground')
        local ball = world.nearest(at, 200, { 'Body' })
        if command.volume == 1 and ball then ball.Body.velocity = vec2(math.random(-90, 90), 40)
        elseif command.volume == 2 and ground then tiles.fill(ground, vec2(-20, -9), vec2(20, -8), player.Stats.byte % 3)
        elseif command.volume == 3 then world.spawn('ghost', at + vec2(30, 0))
        else player.Stats.short += player.Stats.byte + 1 end
    end)";

const CLIENT: &str = "
    each_tick('talk', function()
        if time.tick < LAST_TICK - 100 and math.random(15) == 1 then send.Say({ text = '', volume = math.random(4) }) end
    end)";

fn play(seed: u64, predict: &str, delay_ms: u32, link: LinkConditions, moves: &[(i8, i8, bool)]) {
    let settings =
        SETTINGS.replace("view = [400, 300]", &format!("predict = '{predict}'\ninput_delay_ms = {delay_ms}"));
    let [server, shared, client] =
        [SERVER, SHARED, CLIENT].map(|text| text.replace("LAST_TICK", &LAST_TICK.to_string()));
    let ball = "predicted = true\nTransform = {}\nCollider = { shape = 'circle', size = [10, 10] }\n\
                Body = { damping = 5, spin_damping = 5, bounce = 0.5 }";
    let game = game(&[
        GROUND[0],
        GROUND[1],
        ("game.toml", &settings),
        (
            "classes/hero.toml",
            "Transform = {}\nStats = {}\nCollider.size = [10, 10]\nMover = { blocks = true }",
        ),
        ("classes/ball.toml", ball),
        ("server/it.luau", &server),
        ("shared/it.luau", &shared),
        ("client/it.luau", &client),
    ])
    .with_seed(seed);
    let mut harness = Harness::new(game.server().unwrap(), seed);
    let mut errors = vec![collect_errors(&mut harness.server.rules)];
    harness.set_conditions(link);
    let guests = ["Ann", "Bo", "Cy"].map(|name| harness.add(game.client(name).unwrap()));
    errors.extend(guests.map(|guest| collect_errors(&mut harness.guests[guest].client.rules)));

    let mut presses = [0_u8; 3];
    for (turn, &(x, y, fires)) in moves.iter().enumerate() {
        let player = turn % 3;
        presses[player] += u8::from(fires);
        harness.guests[guests[player]].controls = vec![
            ActionState::Axes(Vec2::new(x.into(), y.into())),
            ActionState::Pointer(Vec2::ZERO),
            ActionState::Button { down: fires, presses: presses[player] },
        ];
        harness.run(LAST_TICK / moves.len() as u64);
    }
    for guest in guests {
        harness.guests[guest].controls[0] = ActionState::Axes(Vec2::ZERO);
    }
    harness.run(480);

    for guest in guests {
        assert_eq!(harness.difference(guest), None);
    }
    assert!(errors.iter().all(|errors| errors.borrow().is_empty()), "{errors:?}");
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn every_client_converges(
        seed in 0..1000_u64,
        predict in prop::sample::select(&["own", "all"][..]),
        delay_ms in prop::sample::select(&[0, 50][..]),
        (latency_ms, jitter_ms, loss) in (0..150_u64, 0..80_u64, 0.0..0.3),
        moves in prop::collection::vec((-1..=1_i8, -1..=1_i8, any::<bool>()), 40),
    ) {
        let [latency, jitter] = [latency_ms, jitter_ms].map(Duration::from_millis);
        play(seed, predict, delay_ms, LinkConditions { latency, jitter, loss, ..LinkConditions::default() }, &moves);
    }
}
