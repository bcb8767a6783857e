//! Compiled code and the VM are indistinguishable but for speed.

use std::time::Duration;

use gaggle_script::Options;
use gaggle_world::{Draws, RandomKey, RuleStats};

use super::lowering::{PRELUDE, RuleGenerator};
use super::{SCHEMA, collect_errors, game, passes};

const MORE_SCHEMA: &str = r#"
[resources.Board]
scores = "map<string, u32>"
owned = "map<key<items>, Item>"
grid = { type = "list<list<u8>>", default = [[1, 2], [3]] }
best = "Item"
"#;

const HELPERS: &str = r#"
local NAMES, NESTED = { "ann", "bo", "sword" }, { { 1, 2 }, size = 2 }
local ODD = table.freeze({ 1, nil, 3, [true] = 4, act = print })
local function nothing() end
local function both(a, b) return b, a end
local function sum(list)
	local total = 0
	for _, value in list do total += value end
	return total
end
local function factorial(k) return if k <= 1 then 1 else k * factorial(k - 1) end
local function first_over(list, least)
	for i, value in ipairs(list) do
		if value > least then return i, value end
	end
end
local function note(text)
	if #world.Round.log > 20 then table.remove(world.Round.log, 1) end
	table.insert(world.Round.log, text)
	return text
end
on.SceneStarted(function()
	world.spawn("layer").Tilemap.name = "ground"
	for i, e in world.all({ "Stats" }) do
		if i > 12 then e:despawn() else e:add("Bag") e.Bag.items = { { kind = "apple", from = e }, {} } end
	end
end)
"#;

const WORDS: [&[&str]; 2] = [
    &[
        "word",
        "'ann'",
        "'sword'",
        "''",
        "e.Bag.label",
        "e.class",
        "e.Bag.held.kind",
        "e.Stats.color",
        "e.Bag.breed",
    ],
    &[
        "NAMES[$I]",
        "($W .. $W)",
        "($W .. $N)",
        "`{ $Y } and { $W }`",
        "tostring($Y)",
        "($R).kind",
        "note($W)",
        "$T",
    ],
];
const ARRAYS: [&[&str]; 2] = [
    &["list", "list", "e.Bag.numbers", "{}", "data.items.apple.heals", "world.Board.grid[1]"],
    &[
        "{ $I, $I }",
        "{ $I, both($I, $I) }",
        "{ $I, nothing() }",
        "table.clone($A)",
        "world.Board.grid[$I]",
        "NESTED[1]",
    ],
];
const RECORDS: [&[&str]; 2] = [
    &["item", "item", "e.Bag.held", "e.Bag.items[1]", "{ kind = 'apple' }", "world.Board.best"],
    &[
        "{ count = $I, from = $E }",
        "{ kind = $W }",
        "table.clone($R)",
        "e.Bag.items[$I]",
        "world.Board.owned[$W]",
        "{ $I }",
    ],
];
const POSITIONS: [&[&str]; 2] = [
    &["1", "1", "2", "3", "#list", "#list + 1", "#e.Bag.items", "e.id % 3 + 1"],
    &[
        "#$A",
        "#$W",
        "($R).count",
        "sum($A)",
        "factorial($I)",
        "(first_over($A, 1) or 0)",
        "($A)[$I] or 1",
        "0",
        "$N",
    ],
];
const ANYTHING: [&[&str]; 2] = [
    &["$I", "$W", "$C", "nil", "e.alive", "world.Board.scores[$W]", "e.Bag.held.from.Stats.byte"],
    &[
        "$R == $R",
        "$A == $A",
        "$W == $W",
        "ODD[$Y]",
        "($A)[$Y]",
        "($R)[$W]",
        "NESTED.size",
        "tiles.get(layer, $P)",
        "$N",
    ],
];
const CELLS: &[&str] = &["vec2($I, e.id)", "vec2(1, 1)", "tiles.cell_at(layer, $V)", "$V"];
const STATEMENTS: [&[&str]; 2] = [
    &[
        "word = $W",
        "word ..= $W",
        "list = table.clone($A)",
        "item = table.clone($R)",
        "list[$I] = $I",
        "list[$I] = nil",
        "list[1] += 1",
        "list.size = $Y",
        "item.count = $I",
        "item[$W] = nil",
        "table.insert(list, $I)",
        "table.insert(list, $I, $I)",
        "n = table.remove(list) or 0",
        "n = table.remove(list, $I) or 0",
        "n, m = both($I, $I)",
        "list[1], list[2] = both(list[1], $I)",
        "local a, b, c = first_over($A, $I) note(`{a} {b} {c}`)",
        "local a, b = assert($Y, 'why') note(`{b}`)",
        "note(`{ $Y }`)",
        "e.Bag.label = $W",
        "e.Bag.breed = $W",
        "e.Bag.picture = 'a.png'",
        "e.Bag.held = $R",
        "e.Bag.held.count += $I",
        "e.Bag.items = { $R, $R }",
        "e.Bag.items[$I] = $R",
        "e.Bag.items[$I].kind = $W",
        "e.Bag.items[#e.Bag.items] = nil",
        "e.Bag.items[1].from.Stats.long += 1",
        "table.insert(e.Bag.items, $R)",
        "table.insert(e.Bag.numbers, $I, $I)",
        "item = table.remove(e.Bag.items, $I) or item",
        "table.clear(e.Bag.numbers)",
        "e.Bag.numbers = $A",
        "e.Bag.friends = $L",
        "local bag = e.Bag bag.numbers[$I] = $I",
        "world.Board.scores[$W] = $I",
        "world.Board.scores[$W] = nil",
        "world.Board.owned[$W] = $R",
        "world.Board.grid[$I][$I] = $I",
        "table.insert(world.Board.grid, $A)",
        "tiles.set(layer, $P, $I)",
        "v = tiles.center_of(layer, $P)",
        "emit.Shout({ text = $W, who = $E })",
        "world.spawn('note').Bag.label = $W",
        "e:become('chest')",
        "e:teleport($V)",
        "local it = $E it.Stats.long += $I",
    ],
    &[
        "$K\n$K",
        "$K\n$K\n$K",
        "$S\n$K",
        "$K\n$X",
        "if $Y then\n$K\nelse\n$K\nend",
        "for i, x in $A do\nm += x * i\n$B\nif i > 4 then break end\n$K\nend",
        "for _, item in e.Bag.items do\n$K\nend",
        "for _, word in NAMES do\n$K\nif $C then return end\nend",
        "for i = $I, 0, -0.75 do\n$K\nif i > 4 then break end\nend",
        "do local k = 0 repeat k += 1 local is_over = k > 2\n$B\n$K\nuntil is_over end",
    ],
];

fn grammar(kind: &str) -> [&'static [&'static str]; 2] {
    match kind {
        "W" => WORDS,
        "A" => ARRAYS,
        "R" => RECORDS,
        "I" => POSITIONS,
        "Y" => ANYTHING,
        "P" => [CELLS; 2],
        "K" => STATEMENTS,
        _ => RuleGenerator::grammar(kind),
    }
}

/// Each way to have `act(e, dt)` called.
const CALLERS: [&str; 3] = [
    "rule('it', { 'Stats', 'Bag' }, function(e, dt) act(e, dt) end)",
    "rule('tell', { 'Stats', 'Bag' }, function(e) emit.Gesture({ who = e }) end)
    on.Gesture(function(event) act(event.who, #event.text) end)",
    "machine('Stats.mood', {
        calm = { update = act },
        angry = { enter = function(e, from) act(e, #(from or '')) end },
    })",
];

/// The world's hash after each tick, the errors, and the last rule's counts.
fn play(script: &str, options: Options) -> (Vec<u64>, Vec<String>, RuleStats) {
    let mut game = game(&[
        ("schema.toml", &format!("{SCHEMA}{MORE_SCHEMA}")),
        ("classes/layer.toml", "[Transform]\n[Tilemap]"),
        ("server/it.luau", &format!("{PRELUDE}{HELPERS}{script}")),
    ]);
    game.scripts.options = options;
    let mut server = game.server().unwrap_or_else(|errors| panic!("{errors}"));
    let errors = collect_errors(&mut server.rules);
    let hashes = Vec::from_iter((0..3).map(|_| {
        server.tick(Duration::ZERO);
        server.world.hash()
    }));
    (hashes, errors.take().iter().map(ToString::to_string).collect(), server.rules.stats().last().unwrap())
}

#[test]
fn generated_scripts_give_the_same_worlds_and_errors_compiled_and_in_the_vm() {
    const BODY: &str = "local n, m, v, other, best = 1, e.id, WIND, e
        local word, list, item, layer = 'bo', { 4, 5 }, { count = 2 }, world.tilemap('ground')
        $K
        note(`{word} {#list} {list[1]} {item.count} {item.kind} {math.floor(n + m + v.x) % 9 == 0}`)";
    let mut author = RuleGenerator(Draws::new(RandomKey::from_seed(1), 0, 0), grammar);
    let (mut succeeded, mut compiled) = (0, 0);
    for run in 0..std::env::var("GAGGLE_FUZZ_RUNS").map_or(600, |runs| runs.parse().unwrap()) {
        let body = author.write(BODY, 2);
        let script = format!("local function act(e, dt)\n{body}\nend\n{}", CALLERS[run % CALLERS.len()]);
        let (hashes, errors, stats) = play(&script, Options::default());
        let (vm_hashes, vm_errors, vm_stats) = play(&script, Options { lowers: false, ..Options::default() });
        // Where a budget runs out is the one thing that may differ.
        if errors.iter().chain(&vm_errors).any(|error| error.contains("budget")) {
            continue;
        }
        assert_eq!(
            (hashes, errors, stats.failures),
            (vm_hashes, vm_errors, vm_stats.failures),
            "\n{script}\n"
        );
        succeeded += stats.calls - stats.failures;
        compiled += stats.compiled_calls;
    }
    assert!(compiled > succeeded / 2, "only {compiled} of {succeeded} calls were compiled");
}

#[test]
fn ordinary_code_needs_no_vm() {
    for body in [
        "e.Bag.label = `{e.Bag.items[1].kind} {factorial(4)}`",
        "local copy = table.clone(e.Bag.items) copy[2] = { count = sum({ 1, 2 }) } e.Bag.items = copy",
        "world.Board.scores[NAMES[2]] = (world.Board.scores.bo or 0) + 1 note(e.class)",
        "local layer = world.tilemap('ground') tiles.set(layer, vec2(1, 2), tiles.get(layer, vec2(2, 1)))",
        "for _, other in world.near(e.Transform.position, 50, THINGS) do other.Stats.long += 1 end",
        "emit.Shout({ who = world.spawn('note') }) if e.id < 0 then print(e) end",
    ] {
        for caller in &CALLERS[..2] {
            let (_, errors, stats) =
                play(&format!("local function act(e)\n{body}\nend\n{caller}"), Options::default());
            assert_eq!((errors, stats.compiled_calls), (Vec::new(), 36), "{body}");
        }
    }
}

#[test]
fn a_call_that_bails_has_its_effects_once() {
    passes(
        &[(
            "server/it.luau",
            "each_tick('it', function()
                world.Round.count += 1
                table.insert(world.Round.log, 'once')
                world.spawn('note').Bag.label = string.rep('a', 2)
            end)",
        )],
        "local before = world.Round.count
        t.step(50)
        local count = world.Round.count
        assert(count == before + 50 and #world.Round.log == count and world.count({ 'Bag' }) == count)",
    );
}

#[test]
fn a_folded_constant_is_not_taken_for_a_later_local_of_the_same_name() {
    passes(
        &[(
            "server/it.luau",
            "local size = 2
            local DOUBLE = size * 2
            local size = math.max(world and 5, 0)
            each_tick('it', function() world.Round.count = DOUBLE + size end)",
        )],
        "t.step(1) assert(world.Round.count == 9)",
    );
}

#[test]
fn the_budget_grows_with_the_entities_that_a_rule_matches() {
    let rule =
        "rule('it', { 'Stats' }, function(e) for _ = 1, 150 do end e.Stats.long += #string.rep('a', 1) end)";
    passes(
        &[("server/it.luau", rule)],
        "local last
        for _ = 1, 40000 do last = world.spawn('thing') end
        t.step(1)
        assert(last.Stats.long == 1)",
    );
}

#[test]
fn compiled_code_is_charged_for_its_time_too() {
    let body = "x = math.sin(x) + math.exp(x / 9) ".repeat(400);
    let script =
        format!("each_tick('it', function(x) for _ = 1, 900000 do {body} end world.Round.speed = x end)");
    passes(
        &[("game.toml", "limits.steps = 1_000_000"), ("server/it.luau", &script)],
        "t.step(1) reported('ran over its budget')",
    );
}

#[test]
fn a_constant_table_that_is_too_large_to_copy_is_left_to_the_vm() {
    passes(
        &[(
            "server/it.luau",
            "local TEXTS = table.freeze(table.create(100000, string.rep('a', 1e6)))
            each_tick('it', function() world.Round.count = #TEXTS + #TEXTS[90000] end)",
        )],
        "t.step(1) assert(world.Round.count == 1100000)",
    );
}
