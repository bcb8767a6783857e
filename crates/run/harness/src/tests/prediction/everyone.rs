//! `predict = "all"`, and the input delay.

use super::super::SETTINGS;
use super::{WALK, passes};

fn settings(network: &str) -> String {
    SETTINGS.replace("[network]", &format!("[network]\n{network}"))
}

#[test]
fn another_player_is_predicted_from_their_last_input_and_keeps_their_secrets() {
    let spend =
        "rule('press', { 'Input' }, function(e) if e.Input.fire_pressed then e.Stats.long += 1 end end)
                 each_tick('clock', function() world.Round.count += 1 end)";
    passes(
        &[WALK, ("shared/spend.luau", spend), ("game.toml", &settings("predict = 'all'"))],
        "t.network({ latency_ms = 100 })
         local ann, bo = t.join('Ann'), t.join('Bo')
         bo.player.Purse.coins = 77
         bo.player:add('Hand')
         bo.input.move = vec2(0, 1)
         bo.input.fire = true
         local seen, own = nil, bo.world.me()
         for tick = 1, 60 do
             t.step(1)
             seen = ann.world.get(bo.player.id)
             assert(not seen or seen.Stats.long <= 1)
         end
         local corrections = ann.net.corrections
         t.step(30)
         local ticks_apart = ann.world.Round.count - bo.world.Round.count
         local gap = seen.Transform.position.y - own.Transform.position.y
         assert(math.abs(gap - ticks_apart * 97 / 60) < 0.01 and math.abs(ticks_apart) <= 1, `{gap}, {ticks_apart}`)
         assert(ann.world.Round.count > world.Round.count + 4 and ann.net.corrections == corrections)
         assert(seen.Stats.long == 1 and seen.Purse.coins ~= 77 and not seen:has('Hand'))",
    );
}

#[test]
fn without_it_nobody_sees_another_players_input() {
    passes(
        &[],
        "local ann, bo = t.join('Ann'), t.join('Bo')
         bo.input.move = vec2(0, 1)
         t.step(30)
         assert(not ann.world.get(bo.player.id):has('Input'))",
    );
}

#[test]
fn an_input_delay_shrinks_corrections_and_never_exceeds_the_round_trip() {
    for (delay_ms, latency_ms, ticks, most_px) in [(0, 100, 1, 50), (100, 100, 7, 30), (100, 0, 1, 12)] {
        passes(
            &[WALK, ("game.toml", &settings(&format!("predict = 'all'\ninput_delay_ms = {delay_ms}")))],
            &format!(
                "t.network({{ latency_ms = {latency_ms} }})
                 local ann, bo = t.join('Ann'), t.join('Bo')
                 t.step(180)
                 bo.input.move = vec2(0, 1)
                 local ticks = 0
                 while bo.world.me().Transform.position.y == 0 do t.step(1) ticks += 1 end
                 t.step(30)
                 bo.input.move = vec2(0, -1)
                 t.step(30)
                 local px = ann.net.max_correction_px
                 assert(ticks == {ticks} and px < {most_px} and px >= {most_px} - 12, `{{ticks}} ticks, {{px}} px`)
                 assert(bo.net.max_correction_px == 0)"
            ),
        );
    }
}
