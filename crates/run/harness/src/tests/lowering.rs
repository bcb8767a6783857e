//! A lowered rule and the VM are indistinguishable but for speed.

use std::time::Duration;

use gaggle_script::Options;
use gaggle_world::{Draws, RandomKey, RuleStats};

use super::{collect_errors, game};

pub const PRELUDE: &str = r#"
local LIMIT, HALF = 40, 40 / 2
local WIND = vec2(0.3, -1.7)
local TUNING = table.freeze({ drag = 0.93, twice = function(x) return x * 2 end })
local abs = math.abs
local WAYS, SPEEDS = { WIND, vec2(1, 0), 7 }, table.freeze({ calm = 1, angry = 2.5 })
local MOODS = table.freeze({ calm = table.freeze({ next = "angry", is_up = false }), angry = table.freeze({ next = "calm", is_up = true }) })
local THINGS = { "Shape" }
local function wrap(x, size)
	if x < 0 then return x + size elseif x > size then return x - size end
	return x
end
local function split(v) return v.x, v.y end
local function hurt(victim, amount)
	if victim.Stats.flag then return end
	victim.Stats.signed -= amount
end
on.SceneStarted(function()
	for i = 1, 150 do
		local e = world.spawn(({ "thing", "chest", "ghost" })[i % 7 % 3 + 1], vec2(math.random(-60, 60), i % 9))
		if e:has("Stats") then
			e.Stats.byte, e.Stats.single, e.Stats.flag = i, math.random() * 8 - 4, i % 3 == 0
			e.Stats.vector, e.Stats.mood = vec2(math.random(-2, 2), math.random() - 0.5), ({ "calm", "angry" })[i % 2 + 1]
		end
	end
end)
on.Inner(function() world.Round.count += 1 end)
"#;

/// Writes random rules. In a template, a capital after `$` asks for a number, a vector, and so on.
pub struct RuleGenerator(pub Draws, pub Grammar);

/// For a capital, the templates that end the recursion, and those that go on.
pub type Grammar = fn(&str) -> [&'static [&'static str]; 2];

impl RuleGenerator {
    const NUMBERS: [&[&str]; 2] = [
        &[
            "0",
            "1",
            "-1",
            "2",
            "0.5",
            "255",
            "1e300",
            "n",
            "m",
            "dt",
            "e.id",
            "time.tick",
            "LIMIT",
            "HALF",
            "math.pi",
            "e.Stats.byte",
            "e.Stats.single",
            "e.Stats.double",
            "e.Stats.signed",
            "e.Stats.fixed",
            "v.x",
            "v.y",
            "world.Round.speed",
            "world.Round.count",
            "TUNING.drag",
            "data.items.sword.damage",
            "math.random()",
        ],
        &[
            "($N + $N)",
            "($N - $N)",
            "($N * $N)",
            "($N / $N)",
            "($N % $N)",
            "($N // $N)",
            "(- $N)",
            "($N) ^ 2",
            "($N) ^ 3",
            "($N) ^ 0.5",
            "($N) ^ $N",
            "abs($N)",
            "math.fmod($N, $N)",
            "SPEEDS[$T]",
            "data.items.apple.heals[$N]",
            "math.sign($N)",
            "math.floor($N)",
            "math.ceil($N)",
            "math.round($N)",
            "math.sqrt($N)",
            "math.min($N, $N)",
            "math.max($N, $N, $N)",
            "math.clamp($N, $N, LIMIT)",
            "math.sin($N)",
            "math.cos($N)",
            "math.atan2($N, $N)",
            "math.exp($N)",
            "math.lerp($N, $N, $N)",
            "math.rad($N)",
            "math.deg($N)",
            "math.random(0, 9)",
            "math.random($N)",
            "($V).x",
            "($V).y",
            "vector.magnitude($V)",
            "vector.dot($V, $V)",
            "(if $C then $N else $N)",
            "($C and $N or $N)",
            "wrap($N, LIMIT)",
            "TUNING.twice($N)",
            "math.max(split($V))",
            "($E).Stats.single",
            "($E).Transform.position.x",
            "($E).id",
            "#$L",
            "world.count($Q)",
            "e.Purse.coins",
            "#world.near($V, 9, {})",
        ],
    ];
    const VECTORS: [&[&str]; 2] = [
        &["v", "WIND", "e.Transform.position", "e.Stats.vector", "vector.zero"],
        &[
            "vec2($N, $N)",
            "($V + $V)",
            "($V - $V)",
            "($V * $N)",
            "($N * $V)",
            "($V / $N)",
            "($V * $V)",
            "($V / $V)",
            "(- $V)",
            "vector.normalize($V)",
            "WAYS[math.random(#WAYS)]",
            "vector.abs($V)",
            "vector.sign($V)",
            "vector.floor($V)",
            "vector.ceil($V)",
            "vector.min($V, $V)",
            "vector.max($V, $V, $V)",
            "vector.clamp($V, -WIND * WIND, $V)",
            "vector.lerp($V, $V, $N)",
            "(if $C then $V else $V)",
        ],
    ];
    const CONDITIONS: [&[&str]; 2] = [
        &["e.Stats.flag", "e:has('Bag')", "e.id % 5 == 0", "e.id % 31 == time.tick", "true", "nil"],
        &[
            "$N < $N",
            "$N >= $N",
            "$N == $N",
            "$V ~= $V",
            "$T == $T",
            "not ($C)",
            "$E",
            "$E == $E",
            "MOODS[$T].is_up",
            "($E):has('Bag')",
            "($C and $C)",
            "($C or $C)",
        ],
    ];
    const TEXTS: [&[&str]; 2] =
        [&["'calm'", "'asleep'", "'#f80'", "e.Stats.mood"], &["(if $C then $T else $T)", "MOODS[$T].next"]];
    const STATEMENTS: [&[&str]; 2] = [
        &[
            "n = $N",
            "m += $N",
            "v = $V",
            "n, m = m, $N",
            "n, m = split($V)",
            "local n = $N",
            "e.Stats.single = $N",
            "e.Stats.double = $N",
            "e.Stats.byte = math.floor($N) % 300",
            "e.Stats.level = math.round($N)",
            "e.Stats.vector = $V",
            "e.Transform.position += $V",
            "e.Stats.reach = $V",
            "e.Stats.flag = not ($C)",
            "e.Stats.mood = $T",
            "best = $E",
            "e.Bag.friend = $E",
            "hurt(e, math.random(3))",
            "local own = e.Stats own.double *= $N",
        ],
        &[
            "$S\n$S",
            "$S\n$S\n$S",
            "if $C then\n$S\nend",
            "if $C then\n$S\nelseif $C then\n$S\nelse\n$S\nend",
            "if $C then\n$S\nreturn\nend",
            "do\n$S\nend",
            "for i, other in $L do\n$S\n$B\n$S\nend",
            "for _, other in ipairs($L) do\nm += other.Stats.single\n$S\nend",
            "for i = (if $C then math.floor($N) else $N) % 7 - 3, 3 do\n$S\n$B\nn += i\nend",
            "for i = 4, 0, -2 do\n$S\nend",
            "do local k = 0 while k < 3 and $C do\nk += 1\n$B\n$S\nend end",
            "for _, other in $L do\nif other ~= e and $C then best = other end\nend",
            "if $C then\n$X\nend",
            "if $C then\n$S\n$X\n$S\nend",
        ],
    ];
    const ENTITIES: [&[&str]; 2] = [
        &["e", "other", "other", "best", "(best or e)", "e.owner"],
        &[
            "world.nearest($V, 30, $Q)",
            "($L)[$N]",
            "($L)[1]",
            "(e:has('Bag') and e.Bag.friend or e)",
            "(if $C then $E else $E)",
        ],
    ];
    const LISTS: &[&str] = &[
        "world.near(e.Transform.position, 3, $Q)",
        "world.near($V, $N % 5, $Q)",
        "world.all({ 'Bag', 'Tag' })",
    ];
    const QUERIES: &[&str] =
        &["{ 'Stats' }", "{ 'Stats' }", "{ 'Tag' }", "{ 'Stats', without = { 'Bag' } }", "THINGS"];
    const JUMPS: &[&str] = &["", "if $C then break end", "if $C then continue end"];
    /// What a lowered rule cannot do, or what fails.
    const EXITS: &[&str] = &[
        "error('no')",
        "assert($C)",
        "e:despawn()",
        "world.spawn('thing', $V)",
        "emit.Inner({})",
        "e:remove('Stats')",
        "e.Stats.fixed = 1",
        "e.Stats.color = $T",
        "e.Purse.coins += 1",
        "world.Round.speed = $N",
        "n = $C and $N",
        "world.get(e.id).Stats.double = $N",
        "world.get(e.id + 1).Stats.single += 1",
        "world.get(e.id + 2):despawn()",
        "world.get(e.id + 1):add('Tag')",
        "e.Stats.double = world.get(e.id - 1).Transform.position.x",
    ];

    pub fn grammar(kind: &str) -> [&'static [&'static str]; 2] {
        match kind {
            "N" => Self::NUMBERS,
            "V" => Self::VECTORS,
            "C" => Self::CONDITIONS,
            "T" => Self::TEXTS,
            "S" => Self::STATEMENTS,
            "E" => Self::ENTITIES,
            "L" => [Self::LISTS; 2],
            "Q" => [Self::QUERIES; 2],
            "B" => [Self::JUMPS; 2],
            _ => [Self::EXITS; 2],
        }
    }

    pub fn write(&mut self, template: &str, depth: u32) -> String {
        let mut parts = template.split('$');
        let mut text = parts.next().unwrap().to_owned();
        for part in parts {
            let (kind, rest) = part.split_at(1);
            let [leaves, branches] = self.1(kind);
            let choices = if self.0.unit() * 6.0 < f64::from(depth) + 0.5 { leaves } else { branches };
            let choice = choices[(self.0.unit() * choices.len() as f64) as usize];
            text += &(self.write(choice, depth + 1) + rest);
        }
        text
    }
}

/// The world's hash after each tick, the errors, and the rule's counts.
fn play(rule: &str, options: Options) -> (Vec<u64>, Vec<String>, RuleStats) {
    let script = format!(
        "{PRELUDE}rule('it', {{ 'Transform', 'Stats', without = {{ 'Tag' }} }}, function(e, dt)\n{rule}\nend)"
    );
    let mut game = game(&[("server/it.luau", &script)]);
    game.scripts.options = options;
    let mut server = game.server().unwrap_or_else(|errors| panic!("{errors}"));
    let errors = collect_errors(&mut server.rules);
    let hashes = (0..4).map(|_| {
        server.tick(Duration::ZERO);
        server.world.hash()
    });
    let hashes = hashes.collect();
    (hashes, errors.take().iter().map(ToString::to_string).collect(), server.rules.stats().last().unwrap())
}

#[test]
fn generated_rules_give_the_same_worlds_and_errors_on_both_paths() {
    let mut author = RuleGenerator(Draws::new(RandomKey::from_seed(1), 0, 0), RuleGenerator::grammar);
    let (mut calls, mut lowered_calls) = (0, 0);
    for _ in 0..std::env::var("GAGGLE_FUZZ_RUNS").map_or(1000, |runs| runs.parse().unwrap()) {
        let rule = author
            .write("local n, m, v, other, best = 1, e.id, WIND, e\n$S\n$S\ne.Stats.long = math.floor(n + m + v.x) % 9", 1);
        let (hashes, errors, stats) = play(&rule, Options::default());
        let (vm_hashes, vm_errors, vm_stats) = play(&rule, Options { lowers: false, ..Options::default() });
        // Where a budget runs out is the one thing that may differ.
        if errors.iter().chain(&vm_errors).any(|error| error.contains("budget")) {
            continue;
        }
        assert_eq!((hashes, errors, stats.failures), (vm_hashes, vm_errors, vm_stats.failures), "\n{rule}\n");
        (calls, lowered_calls) = (calls + stats.calls, lowered_calls + stats.lowered_calls);
    }
    assert!(lowered_calls > calls / 3, "only {lowered_calls} of {calls} calls were lowered");
}

#[test]
fn ordinary_rules_are_lowered_and_others_say_why_not() {
    for (rule, expected) in [
        ("e.Transform.position += e.Stats.vector * world.Round.speed * dt", None),
        ("e.Stats.single = wrap(e.Stats.single + TUNING.drag, LIMIT) hurt(e, math.random(3))", None),
        ("e.Stats.mood = e.Stats.byte > 9 and 'angry' or 'calm'", None),
        ("if e.Stats.long > 0 then emit.Inner({}) e:despawn() end", None),
        (
            "e.Stats.mood = MOODS[e.Stats.mood].next e.Stats.vector = WAYS[math.random(2)] * SPEEDS[e.Stats.mood]",
            None,
        ),
        ("emit.Inner({})", Some("it calls emit")),
        (
            "for _, other in world.near(e.Transform.position, 5, THINGS) do e.Transform.position += other.Stats.vector end",
            None,
        ),
        (
            "local prey = world.nearest(e.Transform.position, 50, { 'Tag' }) if prey then e.Stats.long = prey.id end",
            None,
        ),
        ("for _, x in TUNING do end", Some("it has a loop over a table")),
    ] {
        let (.., stats) = play(rule, Options::default());
        let why = stats.why_not_lowered.as_deref().map(|why| why.split_once(": ").unwrap().1);
        assert_eq!(why, expected, "{rule}");
        assert_eq!(stats.lowered_calls, if expected.is_none() { stats.calls } else { 0 });
    }
}

#[test]
fn a_module_variable_is_never_taken_for_a_constant() {
    super::passes(
        &[(
            "server/it.luau",
            "local step, steps = 1, { by = 1 }
             rule('variable', { 'Stats' }, function(e) e.Stats.long += step end)
             rule('table', { 'Stats' }, function(e) e.Stats.short += steps.by end)
             each_tick('grow', function() step += 1; steps.by += 1 end)",
        )],
        "local e = world.spawn('thing'); t.step(3); assert(e.Stats.long == 6 and e.Stats.short == 6)",
    );
}
