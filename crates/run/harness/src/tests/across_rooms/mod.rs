//! Messages, the hub, lists of rooms, bans, bots, the date and HTTP.

mod messages;
mod outside;
mod players;
mod replays;

use super::{SCHEMA, SETTINGS};

pub(super) const MORE_SCHEMA: &str = r#"
[messages.Scored]
name = "string"
points = "u32"

[messages.Mail]
gold = "u32"
note = "string"

[resources.Board]
scope = "game"
best = { type = "map<string, u32>", saved = true }
count = "u32"
secret = { type = "string", seen_by = "server" }

[resources.Vault]
gold = { type = "u32", saved = true }
notes = { type = "list<string>", max_len = 20000, saved = true }
"#;

const HUB: &str = "on.Scored(function(message)
    world.Board.best[message.name] = math.max(message.points, world.Board.best[message.name] or 0)
    world.Board.count += 1
    world.Board.secret = 'hidden'
end)";

const MAIL: &str = "on.Mail(function(message, player)
    if player then player.Purse.coins += message.gold else world.Vault.gold += message.gold end
    table.insert(world.Vault.notes, message.note)
end)";

fn settings() -> String {
    let network = "scene = \"main\"\n[http]\nhosts = [\"api.example.com\"]\nsecrets = { KEY = \"api.example.com\" }\n\
        [network]\nmax_players = 3\nidle_ms = 2000";
    SETTINGS.replace("[network]", network)
}

/// Runs a test of a game that has a hub, a cave and mail, and these files too.
#[track_caller]
fn passes(files: &[(&str, &str)], body: &str) {
    let (schema, settings) = (format!("{SCHEMA}{MORE_SCHEMA}"), settings());
    let standard = [
        ("schema.toml", &*schema),
        ("game.toml", &settings),
        ("scenes/cave.toml", ""),
        ("hub/it.luau", HUB),
        ("server/mail.luau", MAIL),
    ];
    let kept = standard.into_iter().filter(|(path, _)| files.iter().all(|(other, _)| path != other));
    super::passes(&Vec::from_iter(kept.chain(files.iter().copied())), body);
}
