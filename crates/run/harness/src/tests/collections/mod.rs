//! Lists, maps and records that nest, and are edited through paths.

mod network;
mod saves;
mod scripts;

use gaggle_runtime::Game;

const SCHEMA: &str = r#"
[components.Journal]
quests = { type = "map<string, Quest>", saved = true }
moods = { type = "map<enum, u8>", of = ["calm", "angry", "asleep"], saved = true }
ranks = { type = "map<i32, list<string>>", saved = true }
top = { type = "list<u8>", max_len = 3, clamp = true }
best = { type = "map<u8, u8>", max_len = 2, clamp = true }
few = { type = "map<string, bool>", max_len = 2 }
rules = { type = "list<string>", readonly = true, default = ["be kind"] }
diary = { type = "map<string, string>", seen_by = "owner" }
plans = { type = "list<string>", seen_by = "server" }
current = "Quest"
friends = "map<string, entity>"

[records.Quest]
kills = "map<string, u8>"
steps = "list<Step>"
giver = "entity"

[records.Step]
place = "vec2"
reward = "key<items>"
breed = "class"

[resources.Chat]
lines = { type = "list<string>", max_len = 100000, saved = true }
scores = { type = "map<string, u32>", max_len = 100000, saved = true }
zones = { type = "map<u8, list<u32>>", max_len = 100000, saved = true }

[commands.Note]
pages = "map<string, list<u8>>"
"#;

const FILES: [(&str, &str); 8] = [
    ("schema.toml", SCHEMA),
    ("classes/hero.toml", "[Transform]\n[Journal]"),
    ("classes/note.toml", "[Journal]\nquests.rats.kills = { brown = 2 }\nranks = { -1 = ['low'] }"),
    ("classes/ghost.toml", "[Transform]\n[Line]"),
    ("classes/thing.toml", "[Transform]"),
    ("classes/chest.toml", ""),
    ("classes/raft.toml", ""),
    ("migrations.toml", ""),
];

fn with_files<'a>(files: &[(&'a str, &'a str)]) -> Vec<(&'a str, &'a str)> {
    let kept = FILES.into_iter().filter(|(path, _)| files.iter().all(|(other, _)| path != other));
    kept.chain(files.iter().copied()).collect()
}

fn game(files: &[(&str, &str)]) -> Game {
    super::game(&with_files(files))
}

/// In `body`, `e` is an entity with a `Journal`, and `keys(...)` joins the keys that an iterator gives.
#[track_caller]
fn passes(files: &[(&str, &str)], body: &str) {
    let prelude = "local e = world.spawn('note') \
        local function keys(...) local all = {} for key in ... do table.insert(all, key) end return table.concat(all, ' ') end";
    super::passes(&with_files(files), &format!("{prelude} {body}"));
}
