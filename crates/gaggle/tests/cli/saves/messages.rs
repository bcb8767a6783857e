//! Messages, game-wide resources, lasting bans and large saves, on both stores. `KILLS=100` sets how often a server is killed.

use gaggle::world::{Draws, RandomKey};

use super::*;

on_both_stores! {
    killing_servers_never_changes_the_total_of_gold_in_the_mail,
    messages_and_bans_are_listed_exported_and_imported,
    a_large_map_is_saved_a_segment_at_a_time,
}

const MAIL_SCHEMA: &str = "[components.Purse]\ngold = { type = 'u32', saved = true }\n\
    [resources.Vault]\ngold = { type = 'u32', saved = true }\nhandled = { type = 'u32', saved = true }\n\
    disorders = { type = 'u32', saved = true }\n\
    sent = { type = 'map<string, u32>', saved = true }\nreceived = { type = 'map<string, u32>', saved = true }\n\
    [resources.Known]\nscope = 'game'\nis_minted = { type = 'bool', saved = true }\nplayers = { type = 'map<string, bool>', saved = true }\n\
    [messages.Mail]\ngold = 'u32'\nfrom = 'string'\nnumber = 'u32'\n[messages.Joined]\nid = 'string'";

/// Every room passes gold on to other rooms, to the hub and to players. Each numbers what it sends to each room.
const PASS_ON: &str = "return function()
    on.Mail(function(message, player)
        world.Vault.handled += 1
        if player then
            player.Purse.gold += message.gold
            return
        end
        world.Vault.gold += message.gold
        if message.number ~= (world.Vault.received[message.from] or 0) + 1 then world.Vault.disorders += 1 end
        world.Vault.received[message.from] = message.number
    end)
    each_tick('pass on', function()
        for _, player in world.all({ 'Player' }) do
            if time.tick % 15 == 0 then
                world.Vault.gold += player.Purse.gold
                player.Purse.gold = 0
            end
        end
        if world.Vault.gold == 0 then return end
        local gold = math.random(math.min(world.Vault.gold, 200))
        world.Vault.gold -= gold
        local players = {}
        for id in world.Known.players do table.insert(players, id) end
        if #players > 0 and math.random(20) == 1 then
            post.Mail({ gold = gold }, { player = players[math.random(#players)] })
        else
            local room = ({ 'hub', 'main', 'a', 'b', 'c', 'cave', 'cave/2' })[math.random(7)]
            world.Vault.sent[room] = (world.Vault.sent[room] or 0) + 1
            post.Mail({ gold = gold, from = world.Room.name, number = world.Vault.sent[room] }, if room == 'hub' then nil else { room = room })
        end
    end)
end";

const GOLD: u64 = 1_000_000;

fn gold_in(saves: &Json) -> u64 {
    let messages = saves["messages"].as_array().into_iter().flatten();
    let mailed: u64 = messages
        .map(|message| total(&serde_json::from_str(message["text"].as_str().unwrap()).unwrap(), "gold"))
        .sum();
    total(saves, "Vault.gold") + total(saves, "Purse.gold") + mailed
}

fn killing_servers_never_changes_the_total_of_gold_in_the_mail(bank: Bank) {
    bank.write("schema.toml", MAIL_SCHEMA);
    bank.write("shared/lib/pass_on.luau", PASS_ON);
    let greet = "on.PlayerJoined(function(event) post.Joined({ id = event.player.Player.id }) end)";
    bank.write("server/it.luau", &format!("require('../shared/lib/pass_on')() {greet}"));
    bank.write(
        "hub/it.luau",
        &format!(
            "require('../shared/lib/pass_on')()
            on.Joined(function(message) world.Known.players[message.id] = true end)
            on.SceneStarted(function() if not world.Known.is_minted then world.Known.is_minted, world.Vault.gold = true, {GOLD} end end)"
        ),
    );
    let start = || bank.serve(&["--lease-seconds", "2"]);
    let mut servers = Vec::from_iter((0..if bank.postgres.is_some() { 3 } else { 1 }).map(|_| start()));
    wait_until(|| gold_in(&bank.export()) > 0);
    let mut draws = Draws::new(RandomKey::from_seed(1), 0, 0);
    let mut below = |limit: usize| (draws.unit() * limit as f64) as usize;
    let mut players = Vec::new();
    for _ in 0..std::env::var("KILLS").map_or(4, |kills| kills.parse().unwrap()) {
        // One of three plays, and the others get their mail while they are offline.
        players.clear();
        let (name, room) = (["Ann", "Bo", "Cy"][below(3)], ["main", "a", "b"][below(3)]);
        players.extend(bank.join(&in_room(&servers[below(servers.len())], room), name));
        let handled = total(&bank.export(), "Vault.handled");
        wait_until(|| {
            let saves = bank.export();
            assert_eq!((gold_in(&saves), total(&saves, "Vault.disorders")), (GOLD, 0));
            total(&saves, "Vault.handled") > handled + 50
        });
        thread::sleep(Duration::from_millis(below(1500) as u64));
        let mut victim = servers.swap_remove(below(servers.len()));
        victim.process.signal("KILL");
        victim.process.exit_status();
        servers.push(start());
    }
    drop(players);
    servers.into_iter().for_each(stop);
    let saves = bank.export();
    assert_eq!((gold_in(&saves), total(&saves, "Vault.disorders")), (GOLD, 0));
    assert_eq!(bank.count("gaggle_messages WHERE is_set_aside = 1"), 0);
    assert!(total(&saves, "Vault.handled") > 200 && !saves["players"].as_object().unwrap().is_empty());
    println!("{} messages were handled", total(&saves, "Vault.handled"));
}

fn messages_and_bans_are_listed_exported_and_imported(bank: Bank) {
    bank.write("schema.toml", &format!("{SCHEMA}\n[messages.Mail]\ngold = 'u32'"));
    let script = "on.SceneStarted(function(event)
            if world.Bank.turns > 0 then return end
            world.Bank.turns = 1
            post.Mail({ gold = 5 }, { player = 'guest:away' })
            post.Mail({ gold = 7 }, { room = 'main' })
            world.ban('guest:rude', { reason = 'spam' })
        end)";
    bank.write("server/it.luau", &format!("{script} on.Mail(function() error('not yet') end)"));
    let mut server = bank.serve(&[]);
    server.process.wait_for("a message is set aside");
    stop(server);
    let list = bank.succeed(&["saves", "list", "game"]).stdout;
    for line in [
        "1 waiting for the player guest:away",
        "set aside for the room main",
        "not yet",
        "guest:rude  for ever: \"spam\"",
    ] {
        assert!(list.contains(line), "{list}");
    }

    bank.succeed(&["saves", "export", "game", "-o", "all.json"]);
    bank.succeed(&["saves", "reset", "game"]);
    assert_eq!([bank.count("gaggle_messages"), bank.count("gaggle_lasting_bans")], [0, 0]);
    let backup = bank.succeed(&["saves", "export", "game", "--backup", "1"]).stdout;
    assert_eq!(backup, fs::read_to_string(bank.machine.path("all.json")).unwrap());
    bank.succeed(&["saves", "import", "all.json", "game"]);
    bank.write(
        "server/it.luau",
        &format!("{script} on.Mail(function(message) print(`got {{message.gold}}`) end)"),
    );
    let mut server = bank.serve(&[]);
    server.process.wait_for("got 7");
    stop(server);
    assert_eq!([bank.count("gaggle_messages"), bank.count("gaggle_lasting_bans")], [1, 1]);
}

fn a_large_map_is_saved_a_segment_at_a_time(bank: Bank) {
    let map = "best = { type = 'map<string, u32>', max_len = 20000, saved = true }";
    bank.write("schema.toml", &format!("[components.Purse]\n{map}\n[resources.Board]\n{map}"));
    bank.write(
        "server/it.luau",
        "on.PlayerJoined(function(event)
            for _, board in { world.Board, event.player.Purse } do
                if not event.restored then for number = 1, 20000 do board.best[`p{number}`] = number end end
                board.best.p7 += 1
            end
            world.save(`{#world.Board.best} {world.Board.best.p7} {event.player.Purse.best.p7}`)
        end)
        on.Saved(function(event) print(event.name) end)",
    );
    for expected in ["20000 8 8", "20000 9 9"] {
        let mut server = bank.serve(&[]);
        let _ann = bank.join(&server.link, "Ann").unwrap();
        server.process.wait_for(expected);
        assert!(
            bank.count("gaggle_segments WHERE room = ''") > 10
                && bank.count("gaggle_segments WHERE room = 'main'") > 10
        );
        assert_eq!(bank.count("gaggle_parts WHERE length(data) > 10000"), 0);
        assert_eq!(total(&bank.export(), "p20000"), 40_000);
        server.process.signal("KILL");
        server.process.exit_status();
        bank.execute("DELETE FROM gaggle_servers");
    }
}

#[test]
fn a_fleet_shares_its_rooms_its_game_wide_values_its_chat_and_its_bans() {
    let bank = Bank::in_postgres();
    let board = "[resources.Board]\nscope = 'game'\nnames = 'list<string>'\n[messages.Joined]\nname = 'string'\nid = 'string'";
    bank.write("schema.toml", &format!("{SCHEMA}\n{board}"));
    bank.write(
        "hub/it.luau",
        "on.Joined(function(message)
            table.insert(world.Board.names, message.name)
            post.Joined(message, { all = true })
            if message.name == 'Rude' then world.ban(message.id, { reason = 'spam' }) end
        end)",
    );
    bank.write(
        "server/it.luau",
        "on.PlayerJoined(function(event) post.Joined({ name = event.player.Player.name, id = event.player.Player.id }) end)
        on.Joined(function(message) print(`heard of {message.name}`) end)
        each_tick('show', function()
            if time.tick % 10 == 0 then print(`{table.concat(world.Board.names, '+')} in {#world.rooms()} rooms`) end
        end)",
    );
    let mut first = bank.serve(&[]);
    let _ann = bank.join(&first.link, "Ann").unwrap();
    first.process.wait_for("Ann in 1 rooms");
    let mut second = bank.serve(&[]);
    let _bo = bank.join(&in_room(&second, "club"), "Bo").unwrap();
    second.process.wait_for("Ann+Bo in 2 rooms");
    first.process.wait_for("Ann+Bo in 2 rooms");
    let ending = bank.join(&in_room(&second, "club"), "Rude").map_or_else(|why| why, Player::ending);
    assert!(ending.contains("you are banned from this server: spam"), "{ending}");
    second.process.wait_for("heard of Rude");
    assert!(bank.join(&first.link, "Rude").err().unwrap().contains("spam"));
}
