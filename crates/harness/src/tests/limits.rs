//! No script can stall the server or take it down.

use super::{collect_errors, game, passes};

#[test]
fn a_runaway_call_is_stopped_undone_and_reported_once() {
    for (runaway, message) in [
        ("while true do end", "budget"),
        ("while true do pcall(function() while true do end end) end", "budget"),
        ("pcall(function() while true do end end)", "budget"),
        ("xpcall(error, function() while true do end end)", "budget"),
        ("coroutine.resume(coroutine.create(function() while true do end end))", "budget"),
        ("while true do world.spawn('note') end", "budget"),
        ("while true do emit.Spark({}) end", "budget"),
        ("string.find(string.rep('a', 200), string.rep('a*', 20) .. 'b')", "budget"),
        ("table.move({}, 1, 2 ^ 31 - 2, 2)", "budget"),
        ("local t = table.create(1e5, 0); while true do table.find(t, 1) end", "budget"),
        ("local t = {}; while true do t[#t + 1] = string.rep('x', 1e6) .. #t end", "budget"),
        ("print(table.unpack(table.create(7000, string.rep('x', 1e6))))", "budget"),
        ("local s = string.rep('x', 2e5); local t = s .. 'y'; while s < t do end", "budget"),
        ("pcall(string.rep, 'x', 2 ^ 29)", "MiB of memory"),
        ("local function f() return 1 + f() end f()", "stack overflow"),
        ("local function f() string.gsub('a', 'a', f) end f()", "stack overflow"),
        ("error({})", "raised a table"),
    ] {
        let script = format!(
            "rule('runaway', {{ 'Shape' }}, function(e) e.Stats.long += 1; {runaway} end)
             each_tick('others', function() world.Round.count += 1 end)"
        );
        passes(
            &[("server/it.luau", &script)],
            &format!(
                "local things = {{ world.spawn('thing'), world.spawn('thing') }}
                 t.step(3)
                 assert(things[1].Stats.long == 0 and things[2].Stats.long == 0 and world.count({{}}) == 2)
                 assert(world.Round.count == 3)
                 reported('{message}')"
            ),
        );
    }
}

#[test]
fn an_overrun_skips_the_rules_remaining_entities_for_that_tick_only() {
    let rule = "rule('it', { 'Shape' }, function(e) while e.id == 2 and time.tick == 1 do end e.Stats.long += 1 end)";
    passes(
        &[("server/it.luau", rule)],
        "local things = { world.spawn('thing'), world.spawn('thing'), world.spawn('thing') }
         t.step(2)
         assert(things[1].Stats.long == 2 and things[2].Stats.long == 1 and things[3].Stats.long == 1)
         reported('server/it.luau:1: ran over its budget')",
    );
}

#[test]
fn one_players_runaway_command_costs_no_other_player_theirs() {
    passes(
        &[(
            "server/it.luau",
            "on.Say(function(command, player) while command.volume == 2 do end player.Stats.long += 1 end)",
        )],
        "local ann, bo = t.join('Ann'), t.join('Bo')
         for _ = 1, 5 do ann.send.Say({ volume = 2 }); bo.send.Say({}); t.step(1) end
         assert(bo.player.Stats.long == 5)
         reported('budget')",
    );
}

#[test]
fn among_many_failing_entities_the_sound_ones_go_on_and_all_recover_together() {
    let rule =
        "rule('it', { 'Shape' }, function(e) e.Stats.long += 1; assert(e.id == 3000 or time.tick > 3) end)";
    passes(
        &[("server/it.luau", rule)],
        "for _ = 1, 3000 do world.spawn('thing') end
         t.step(4)
         for _, e in world.all({}) do assert(e.Stats.long == if e.id == 3000 then 4 else 1) end
         reported('assertion failed')",
    );
}

#[test]
fn ten_thousand_failures_or_endless_loops_a_tick_make_one_report_and_bounded_work() {
    for (body, calls) in
        [("error(`no {e.id}`)", 12_200), ("e.Stats.byte = -e.id", 12_200), ("while true do end", 3)]
    {
        let script = format!(
            "on.SceneStarted(function() for _ = 1, 10000 do world.spawn('thing') end end)
             rule('it', {{ 'Stats' }}, function(e) {body} end)"
        );
        let mut server = game(&[("server/it.luau", &script)]).server().unwrap();
        let errors = collect_errors(&mut server.rules);
        (0..3).for_each(|_| server.tick(Default::default()));
        assert_eq!(errors.borrow().len(), 1);
        assert!(server.rules.stats().last().unwrap().failures <= calls);
    }
}
