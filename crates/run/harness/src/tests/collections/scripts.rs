//! What a script can read and write through a path.

use super::passes;

#[test]
fn a_path_edits_its_field_and_a_value_that_was_read_stays_as_it_was() {
    passes(
        &[],
        "assert(e.Journal.quests.rats.kills.brown == 2 and e.Journal.ranks[-1][1] == 'low')
         e.Journal.quests.wolves = { kills = { grey = 0 } }
         local before = e.Journal.quests
         e.Journal.quests.wolves.kills.grey += 1
         assert(e.Journal.quests.wolves.kills.grey == 1 and before.wolves.kills.grey == 0)
         local journal = e.Journal
         journal.quests.wolves = nil
         journal.quests.never = nil
         assert(#journal.quests == 1 and #before == 2 and journal.quests.wolves == nil)

         table.insert(world.Chat.lines, 'b')
         table.insert(world.Chat.lines, 1, 'c')
         world.Chat.lines[#world.Chat.lines + 1] = 'a'
         world.Chat.lines[1] ..= '!'
         local lines = world.Chat.lines
         fails('readonly', function() table.insert(lines, 'x') end)
         table.sort(world.Chat.lines)
         assert(table.concat(world.Chat.lines) == 'abc!' and table.concat(lines) == 'c!ba')
         table.sort(world.Chat.lines, function(a, b) return a > b end)
         assert(table.remove(world.Chat.lines, 1) == 'c!' and table.remove(world.Chat.lines, 3) == nil)
         world.Chat.lines[#world.Chat.lines] = nil
         assert(table.remove(world.Chat.lines) == 'b' and table.remove(world.Chat.lines) == nil)
         table.clear(journal.quests)
         assert(next(journal.quests) == nil)",
    );
}

#[test]
fn records_and_built_in_lists_are_edited_through_paths() {
    passes(
        &[],
        "table.insert(e.Journal.current.steps, { place = vec2(1, 2) })
         e.Journal.current.steps[1].reward = 'apple'
         assert(e.Journal.current.steps[1].place.y == 2 and e.Journal.current.steps[1].reward:upper() == 'APPLE')
         assert(e.Journal.current == e.Journal.current and e.Journal.current ~= e.Journal.quests.rats)
         e.Journal.quests.rats = e.Journal.current
         assert(e.Journal.current == e.Journal.quests.rats)
         e.Journal.quests.rats.steps[1].place += vec2(1, 0)
         assert(e.Journal.current ~= e.Journal.quests.rats)

         local line = world.spawn('ghost').Line
         line.points = { vec2(0, 0), vec2(1, 1) }
         table.insert(line.points, 2, vec2(5, 5))
         line.points[1] += vec2(0, 3)
         assert(table.remove(line.points) == vec2(1, 1) and #line.points == 2 and line.points[1].y == 3)",
    );
}

#[test]
fn a_path_goes_on_through_an_entity() {
    passes(
        &[],
        "local other = world.spawn('note')
         e.Journal.friends.bo, e.Journal.current.giver = other, other
         e.Journal.friends.bo.Journal.quests.rats.kills.brown += 1
         table.insert(e.Journal.current.giver.Journal.top, 7)
         e.Journal.friends.bo.Journal.few = { yes = true }
         assert(other.Journal.quests.rats.kills.brown == 3 and #e.Journal.friends.bo.Journal.top == 1 and other.Journal.few.yes)
         other:despawn()
         local current, friends = e.Journal.current, e.Journal.friends
         assert(e.Journal.current.giver == nil and current.giver == nil)
         assert(e.Journal.friends.bo == other and friends.bo == other)
         e.Journal.current.giver, e.Journal.friends.bo = nil, nil
         assert(#e.Journal.friends == 0)",
    );
}

#[test]
fn a_missing_or_mistyped_key_reads_as_nil() {
    passes(
        &[],
        "e.Journal.top = { 5 }
         for _, key in { 0, 2, 1.5, -2, 0 / 0, '1', 'nope', '\\xff', true, {}, e } do
             assert(e.Journal.top[key] == nil and e.Journal.quests[key] == nil and e.Journal.moods[key] == nil)
             assert(e.Journal.ranks[key] == nil and e.Journal.current[key] == nil)
         end
         assert(e.Journal.top[nil] == nil and #e.Journal.current == 0)
         fails(\"attempt to index nil with 'kills'\", function() return e.Journal.quests.nope.kills.grey end)
         fails('attempt to get length of nil', function() return #e.Journal.quests.nope end)",
    );
}

#[test]
fn a_map_and_its_clone_iterate_in_the_order_of_their_keys() {
    passes(
        &[],
        "e.Journal.moods = { asleep = 1, calm = 2, angry = 3 }
         e.Journal.ranks = { [10] = {}, [2] = {}, [1] = {}, [-7] = {} }
         world.Chat.scores = { b = 1, B = 2, ['ä'] = 3, a = 4, ab = 5 }
         assert(keys(e.Journal.moods) == 'calm angry asleep' and keys(pairs(e.Journal.moods)) == 'calm angry asleep')
         assert(keys(e.Journal.ranks) == '-7 1 2 10' and keys(world.Chat.scores) == 'B a ab b ä')
         local seen = ''
         for name, score in pairs(world.Chat.scores) do
             seen ..= name .. score
             world.Chat.scores[name] = nil
         end
         assert(seen == 'B2a4ab5b1ä3' and #world.Chat.scores == 0)
         local clone = table.clone(e.Journal.ranks)
         clone[5], clone[1] = { 'five' }, nil
         assert(keys(clone) == '-7 2 5 10')
         e.Journal.ranks = clone
         assert(e.Journal.ranks[5][1] == 'five' and keys(pairs({ 'x', 'y' })) == '1 2')",
    );
}

#[test]
fn a_refused_write_names_its_path() {
    passes(
        &[],
        "local j = e.Journal
         fails('Journal.quests.rats.kills.brown must be from 0 to 255, not 302', function() j.quests.rats.kills.brown += 300 end)
         fails('Journal.quests.rats.kills[\"a b\"] must be a whole number', function() j.quests.rats.kills['a b'] = 'x' end)
         fails('Journal.quests.bats is nil', function() j.quests.bats.kills.grey = 1 end)
         fails('Journal.quests.bats is nil', function() table.insert(j.quests.bats.steps, {}) end)
         fails('did you mean `kills`?', function() j.quests.rats.kils = {} end)
         fails('Journal.moods has a key that cannot be \"clam\"', function() j.moods.clam = 1 end)
         fails('Journal.ranks has a key that must be a whole number', function() j.ranks[0.5] = {} end)
         fails('Journal.best has a key that must be from 0 to 255', function() j.best[256] = 1 end)
         fails('has a key that holds at most 256 characters', function() j.few[('x'):rep(257)] = true end)
         fails('Journal.ranks[-1][3] is past the end of a list of 1', function() j.ranks[-1][3] = 'x' end)
         fails('Chat.lines[1] holds at most 256 characters', function() table.insert(world.Chat.lines, ('x'):rep(257)) end)
         fails('positions are whole numbers from 1, not 0', function() j.top[0] = 1 end)
         fails('table.insert takes a list', function() table.insert(j.quests, {}) end)
         fails('Journal.rules is read-only', function() table.remove(j.rules) end)
         j.top, j.current = { 1, 2 }, { steps = { {} } }
         fails('a list has no gaps', function() j.top[1] = nil end)
         fails('assign a new vec2', function() j.current.steps[1].place.x = 1 end)
         j.few = { a = true, b = true }
         j.few.a = false
         fails('Journal.few holds at most 2 entries, not 3; raise its `max_len`', function() j.few.c = true end)",
    );
}

#[test]
fn with_clamp_a_full_collection_drops_its_last_element() {
    passes(
        &[],
        "e.Journal.top = { 1, 2, 3 }
         table.insert(e.Journal.top, 1, 999)
         table.insert(e.Journal.top, 4)
         assert(table.concat(e.Journal.top, ' ') == '255 1 2')
         e.Journal.best = { [3] = 0, [5] = 0 }
         e.Journal.best[1] = 0
         e.Journal.best[9] = 0
         assert(keys(e.Journal.best) == '1 3')",
    );
}

#[test]
fn a_failed_call_undoes_its_edits() {
    let rule = "rule('it', { 'Journal' }, function(e)
        local j = e.Journal
        for at = 1, 200 do table.insert(world.Chat.lines, 1, 'new') world.Chat.scores[`p{at}`] = at end
        j.quests.rats.kills.brown = 9
        j.quests = { bats = {} }
        j.quests.bats.kills.big = 1
        table.insert(j.top, 1, 9)
        table.remove(j.ranks[-1])
        j.ranks[-1] = nil
        e:remove('Journal')
        error('undone')
    end)";
    passes(
        &[("server/it.luau", rule)],
        "e.Journal.top, world.Chat.lines = { 1, 2, 3 }, { 'old' }
         t.step(1)
         reported('undone')
         assert(table.concat(world.Chat.lines) == 'old' and #world.Chat.scores == 0 and table.concat(e.Journal.top) == '123')
         assert(keys(e.Journal.quests) == 'rats' and e.Journal.quests.rats.kills.brown == 2 and e.Journal.ranks[-1][1] == 'low')",
    );
}

#[test]
fn edits_keep_to_the_memory_limit_and_a_full_world_can_still_shrink() {
    passes(
        &[("game.toml", "[limits]\nmemory_mib = 1")],
        "local line = ('x'):rep(200)
         fails('limit of 1 MiB', function() while true do table.insert(world.Chat.lines, line) end end)
         assert(#world.Chat.lines > 3000 and #world.Chat.lines < 5000)
         world.Chat.lines[1] = 'short'
         for _ = 1, 10 do table.remove(world.Chat.lines) end
         table.insert(world.Chat.lines, line)",
    );
}

#[test]
fn tables_with_the_names_of_fields_behave_as_in_luau() {
    passes(
        &[],
        "local function same(value) return value end
         local own, log = same({ lines = { 'a', 'b' }, top = { top = 1 }, few = 'abc' }), ''
         local function noted(word, ...) log ..= word return ... end
         noted('r', own).top[noted('k', 'top', 'extra')] += noted('v', 2, 3) * 2
         assert(own.top.top == 5 and log == 'rkv' and #own.few == 3 and `{own.lines[#own.lines]}{own.top.top}` == 'b5')
         local at = 1
         at, own.lines[at], own.other, own.lines[2] = 2, own.lines[2], 7, own.lines[1];(same)()
         assert(at == 2 and own.other == 7 and table.concat(own.lines) == 'ba')
         own.top.a, own.top.b = same(1)own.top.c = 3, noted('x')
         own.top.d = 4
         (same)()
         assert(own.top.a == 1 and own.top.b == nil and own.top.c == 3 and log == 'rkvx')
         own.top.run = function(...) own.top.a, own.top.b = ... return(own).top.b end
         function own.top.named(self) return self end
         assert(own.top.run(8, 9) == 9 and own.top:named() == own.top)
         table.insert(own.lines, unpack({ 1, 'c' }))
         assert(table.remove(own.lines, 1) == 'c' and select('#', table.remove(own.lines, 9)) == 0)
         own.lines = setmetatable({}, { __index = function(_, key) return key end, __len = function() return 42 end,
             __newindex = function(_, key, value) log = key .. value end })
         own.lines.x ..= 'y'
         assert(log == 'xxy' and #own.lines == 42)

         local held, name = { e.Journal, e }, 'top'
         held[1].top[1] = 5
         held[2].Journal[name][1] //= 2
         assert(e.Journal['top'][1] == 2 and held[1].top[1] == 2)",
    );
}

#[test]
fn an_error_after_a_path_of_several_lines_has_its_own_line() {
    let rule = "rule('it', { 'Journal' }, function(e)\ne.Journal -- a comment\n.quests\n[\n'rats'\n].kills.brown\n+=\n1\nlocal _ = e.Journal.quests.none.kills\nend)";
    passes(&[("server/it.luau", rule)], "t.step(1) reported('server/it.luau:9')");
}
